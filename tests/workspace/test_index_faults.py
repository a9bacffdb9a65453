import os
import random
import shutil
import signal
import subprocess

import pytest
from scratch_trees import (
    SAMPLE,
    assert_true_to_disk,
    obeying_permissions,
    python_command,
    run_python,
)

from faulty_workers import is_stopped, let_no_worker_start, make_workers_faulty
from xrefd.model.errors import UserError
from xrefd.store.schema import FILE_NAME
from xrefd.workspace import indexer, pool
from xrefd.workspace.indexer import Indexer, Stage

pytestmark = pytest.mark.slow

WORDS = ["Block", "size", "grow", "step7"]
INDEX_AND_CHECK = f"""
    trouble = Indexer(workspace).run().trouble
    assert workspace.exporters("Block")
    assert_true_to_disk(workspace, {WORDS})
    print(trouble)
"""


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "it ended a worker"),
        ("spin", "it takes too long to parse"),
        ("hang", "it ended a worker"),
        ("swell", "needs too much memory"),
        ("raise", "the reader failed: KeyError('\\x1b')"),
    ],
)
def test_a_file_that_fails_a_worker_costs_that_file_once(tree, monkeypatch, fault, reason):
    make_workers_faulty(monkeypatch)
    if fault == "spin":
        monkeypatch.setattr(indexer, "PATIENCE", 0.3)
    if fault == "hang":  # only a stopped worker runs out of time, however slow the machine is
        monkeypatch.setattr(pool, "_is_hung", is_stopped)
    workspace = tree.write(SAMPLE | {"lib/bad.c": f"int size, {fault};"}).indexed()
    assert tree.names(workspace.exporters("grow")) == ["lib/pass.cpp"]
    ((path, why),) = workspace.skipped_with_word("size").items()
    assert path == tree["lib/bad.c"] and why.startswith(reason)
    assert not workspace.skipped_with_word("grow")
    assert not tree.open().facts(path).exports
    os.rename(path, tree["lib/moved.c"])
    assert tree.index().parsed == 0
    assert not tree.write({"lib/moved.c": "int mended;"}).indexed().skipped()


def test_a_worker_killed_from_outside_costs_nothing(tree, monkeypatch):
    start, victims = pool.Pool._start, []

    def start_then_kill(*arguments):
        worker = start(*arguments)
        if not victims:
            victims.append(worker.process.pid)
            os.kill(worker.process.pid, signal.SIGKILL)
        return worker

    monkeypatch.setattr(pool.Pool, "_start", start_then_kill)
    workspace = tree.write_many(30).indexed()
    assert victims and workspace.exporters("Block") and not workspace.skipped()
    assert_true_to_disk(workspace, WORDS)


def test_a_worker_that_cannot_start_blames_no_file(tree, monkeypatch):
    with monkeypatch.context() as patch:
        let_no_worker_start(patch)
        with pytest.raises(UserError, match="failed to start"):
            tree.write(SAMPLE).index()
    assert tree.index().parsed == 3


@pytest.mark.parametrize("writes", [1, 2, 3, 6, 20])
def test_kill_9_in_the_middle_of_any_write(tree, writes):
    script = f"""
        import contextlib, itertools
        from xrefd.workspace import indexer
        indexer._SECONDS_A_COMMIT = -1
        transaction, count = workspace.store._transaction, itertools.count(1)

        @contextlib.contextmanager
        def dying_transaction():
            with transaction() as connection:
                yield connection
                if next(count) == {writes}:
                    os.kill(os.getpid(), 9)

        workspace.store._transaction = dying_transaction
        Indexer(workspace).run()
    """
    tree.write_many(40)
    # Workers share the pipe, so this returns only if they end with their parent.
    killed = subprocess.run([*python_command(script), tree.root], capture_output=True, timeout=300)
    assert (killed.returncode, killed.stderr) == (-signal.SIGKILL, b"")
    assert_true_to_disk(tree.open(), WORDS)
    assert tree.index().parsed == 43 - max(0, writes - 5)
    assert_true_to_disk(tree.open(), WORDS)


@pytest.mark.parametrize("ending", ["indexer.stop()", "os.kill(os.getpid(), 9)"])
def test_no_process_outlives_a_server(tree, ending):
    script = f"""
        import queue
        from xrefd.workspace.background import BackgroundIndexer
        reports = queue.Queue()
        indexer = BackgroundIndexer(workspace, reports.put)
        indexer.start()
        while reports.get().stage.name != "FACTS":
            pass
        {ending}
    """
    # Every descendant shares the pipe, so this returns only once all have ended.
    command = [*python_command(script), tree.write_many(200).root]
    assert subprocess.run(command, capture_output=True, timeout=300).stderr == b""
    assert_true_to_disk(tree.open(), WORDS)


def test_any_damage_to_the_database_leaves_answers_right(tree, cache):
    workspace = tree.write_many(12).open()
    Indexer(workspace).run()
    workspace.store.close()
    database, chance = cache / FILE_NAME, random.Random(0)
    sound = database.read_bytes()
    damaged = [b"", b"not a database" * 99, sound[:100], sound[: len(sound) // 2]]
    for size in [1, 8, 300] * 15:
        at = chance.randrange(chance.choice([100, len(sound)]))
        damaged.append(sound[:at] + chance.randbytes(size) + sound[at + size :])
    for number, content in enumerate(damaged):
        shutil.rmtree(cache)
        cache.mkdir()
        database.write_bytes(content)
        workspace = tree.open()
        assert_true_to_disk(workspace, WORDS)
        assert not Indexer(workspace).run(quick=number > 3).trouble
        assert tree.open().includers("block.h")
        workspace.store.close()


def test_an_index_lost_under_a_workspace_is_asked_for_again(tree):
    workspace, asked = tree.write(SAMPLE).indexed(), []
    workspace.on_stale = asked.append
    workspace.paths()
    other = tree.open().store
    other.delete([key for key in other.sizes() if key.startswith(b"p")])
    assert_true_to_disk(workspace, WORDS)
    assert asked and Indexer(workspace).run().scanned == 3


def test_an_index_cleaned_in_the_middle_of_a_run_is_made_again(tree):
    stages = []

    def clean_once(progress):
        if progress.stage is Stage.READY and Stage.READY not in stages:
            tree.open().store.remove()
        stages.append(progress.stage)

    Indexer(tree.write(SAMPLE).open(), clean_once).run()
    assert tree.open().exporters("Block") and tree.open().includers("block.h")


def test_a_full_disk(tree, cache):
    cache.mkdir()
    mount = 'mount -t tmpfs -o size=96k none "$XREFD_CACHE_DIR" && exec "$@"'
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if not shutil.which("unshare") or subprocess.run([*small_disk, "true"]).returncode:
        pytest.skip("cannot make a small file system here")
    assert "disk is full" in run_python(tree.write_many(200), INDEX_AND_CHECK, small_disk)


def test_a_quota(tree):
    quota = """
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))"""
    assert "cannot write" in run_python(tree.write_many(200), quota + INDEX_AND_CHECK)
    assert_true_to_disk(tree.open(), WORDS)
    assert not tree.index().trouble


@pytest.mark.parametrize("filled", [False, True])
def test_a_read_only_cache(tree, cache, filled):
    cache.mkdir()
    if filled:
        run_python(tree.write(SAMPLE), "Indexer(workspace).run(quick=True)")
        (cache / FILE_NAME).chmod(0o444)
    cache.chmod(0o555)
    try:
        under = obeying_permissions()
        assert "cannot write" in run_python(tree.write_many(9), INDEX_AND_CHECK, under)
    finally:
        cache.chmod(0o755)


def test_three_processes_on_one_index(tree):
    command = [*python_command(INDEX_AND_CHECK), tree.write_many(100).root]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert [(p.communicate(timeout=300)[0], p.returncode) for p in processes] == [(b"\n", 0)] * 3
    assert tree.index()[1:3] == (0, 0)
