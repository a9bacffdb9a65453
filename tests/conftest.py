import pytest


@pytest.fixture(autouse=True, scope="session")
def _keep_out_of_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XREFD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
