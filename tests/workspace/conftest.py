import os

import pytest
from scratch_trees import Tree

from xrefd.workspace import reading


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user with no settings for git."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_CONFIG"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Tree(tmp_path / "home")


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path / "tree")


@pytest.fixture
def settled(monkeypatch):
    """Stamps are trusted at once, as those of old files are."""
    monkeypatch.setattr(reading, "SETTLING_SECONDS", -1.0)
