import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
