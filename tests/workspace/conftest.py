import pytest
from scratch_trees import Tree

from xrefd.workspace import reading


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path / "tree")


@pytest.fixture
def settled(monkeypatch):
    """Stamps are trusted at once, as those of old files are."""
    monkeypatch.setattr(reading, "SETTLING_SECONDS", -1.0)
