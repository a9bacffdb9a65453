import pytest

from marked import InProcess
from xrefd.semantics import analysis, file_meanings
from xrefd.semantics.linking import linker, table


@pytest.fixture(autouse=True)
def _small_trees_use_the_table(tmp_path, monkeypatch):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(analysis, "FILES_WORTH_THE_TABLE", 0)
    monkeypatch.setattr(table, "FILES_A_CHANGE", 0)


@pytest.fixture
def in_process(monkeypatch):
    """The same work, without the second that a worker takes to start."""
    monkeypatch.setattr(linker, "Pool", InProcess)


@pytest.fixture(params=[1, 1 << 20], ids=["a shard for each file", "one shard"])
def shard_size(request, monkeypatch):
    monkeypatch.setattr(linker, "BYTES_A_SHARD", request.param)


@pytest.fixture
def bound(monkeypatch):
    """The names of the files that searches bind for themselves."""
    names, meanings_at = set(), file_meanings.meanings_at

    def noting(db, path, *rest):
        names.add(path.rpartition("/")[2])
        return meanings_at(db, path, *rest)

    monkeypatch.setattr(file_meanings, "meanings_at", noting)
    return names
