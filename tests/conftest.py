import pytest

_SLOW_FOLDERS = {"compatibility", "editors", "packaging"}
_SLOW_FIXTURES = {"gcc_built_headers", "gcc_tree", "start_editor"}


def pytest_configure(config):
    import marked

    marked.IS_QUICK_RUN = config.option.markexpr == "not slow"


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in _SLOW_FOLDERS or _SLOW_FIXTURES & {*item.fixturenames}:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True, scope="session")
def _keep_out_of_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XREFD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XREFD_SYSROOT", str(tmp_path_factory.mktemp("nothing-installed")))
        yield
