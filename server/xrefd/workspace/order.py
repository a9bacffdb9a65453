"""Which files get their facts first, and which only when a query needs them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence

from xrefd.model.paths import ending_of, folded, name_in, name_of, with_ending
from xrefd.model.sources import is_header, is_test, is_test_program
from xrefd.store.tree_index import TreeIndex


def in_order_of_need(
    paths: Collection[str], root: str, index: TreeIndex, open_paths: Callable[[], Sequence[str]]
) -> Iterator[str]:
    """Open files and what they include, whenever they open; then headers, sources and tests."""
    waiting = set(paths)
    named = defaultdict(list)
    for path in paths:
        named[folded(name_of(path))].append(path)
    followed: set[str] = set()
    for path in sorted(paths, key=lambda path: (is_test(path, root), not is_header(path), path)):
        urgent = [*open_paths()]
        for other in urgent:  # it grows, breadth first
            if other not in followed:
                followed.add(other)
                if other in waiting:
                    waiting.remove(other)
                    yield other
                urgent += _included_by(other, index, named)
        if path in waiting:
            waiting.remove(path)
            yield path


def _included_by(path: str, index: TreeIndex, named: dict[str, list[str]]) -> list[str]:
    """A guess by name is enough here: a wrong one only changes the order."""
    place = index.find(path)
    return [
        header
        for include in (index.includes(*place) if place else ())
        for header in with_ending(
            named.get(folded(name_in(include.spelling)), ()), ending_of(include.spelling)
        )
    ]


def is_standalone_test(root: str, index: TreeIndex) -> Callable[[str], bool]:
    """Tells test programs that include nothing of the product. A compiler has tens of thousands,
    and a query seldom needs one, so each is parsed only when one does."""
    product_headers = {
        folded(name_of(path))
        for segment in index.segments
        for path in segment.paths
        if is_header(path) and not is_test(path, root)
    }

    def is_standalone(path: str) -> bool:
        place = index.find(path) if is_test_program(path, root) else None
        return place is not None and not any(
            folded(name_in(include.spelling)) in product_headers
            for include in index.includes(*place)
            if not include.angled or "/" in include.spelling
        )

    return is_standalone
