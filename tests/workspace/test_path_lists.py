from hypothesis import given, settings
from hypothesis import strategies as st

from xrefd.model.paths import starting_with, under
from xrefd.model.sources import is_test, outside_tests

PARTS = st.sampled_from(["a", "a.h", "a-b", "é", "test", "tests", "testing"])
PATHS = st.lists(PARTS, min_size=1, max_size=4).map(lambda parts: "/r/" + "/".join(parts))


@settings(derandomize=True, database=None, deadline=None)
@given(st.sets(PATHS).map(sorted), st.sampled_from(["/r/", "/r/a", "/r/a/"]), st.integers(0, 2))
def test_bisecting_equals_filtering(paths, prefix, depth):
    starting = [path for path in paths if path.startswith(prefix)]
    assert starting_with(paths, prefix) == starting
    shallow = [path for path in starting if path.count("/", len(prefix)) <= depth]
    assert list(under(paths, prefix, depth)) == shallow
    assert outside_tests(paths, "/r") == [path for path in paths if not is_test(path, "/r")]
