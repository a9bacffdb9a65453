"""With no index, workers share a long scan for a word. No answer depends on them."""

import pytest
from scratch_trees import assert_true_to_disk

from faulty_workers import let_no_worker_start
from xrefd.workspace import pool, words

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("workers", ["work", "do not start", "are killed"])
def test_a_shared_scan_finds_what_is_on_disk_and_in_buffers(tree, monkeypatch, workers):
    monkeypatch.setattr(words, "BATCHES_WORTH_WORKERS", 1)
    monkeypatch.setattr(words, "_FILES_A_BATCH", 3)
    monkeypatch.setattr(words, "core_count", lambda: 2)
    words._pool().end_idle()
    started, start = [], pool.Pool._start

    def noting(self, *arguments):
        started.append(worker := start(self, *arguments))
        if workers == "are killed":
            worker.process.kill()
        return worker

    monkeypatch.setattr(pool.Pool, "_start", noting)
    if workers == "do not start":
        let_no_worker_start(monkeypatch)
    workspace, buffers = tree.write_many(30).open(), {tree["many/7.cpp"]: b"int typed;\n"}
    workspace.set_buffer(*next(iter(buffers.items())))
    assert_true_to_disk(workspace, ["size", "step7", "step29", "typed"], buffers)
    assert started
