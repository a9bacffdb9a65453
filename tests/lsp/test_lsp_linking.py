"""A real server links in the background, as a good guest."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from fake_editor import CAPABILITIES, COMMAND, PATIENCE, at, places
from filelock import FileLock

from marked import indexed, write_tree
from xrefd.features.project import Project
from xrefd.workspace import background_linking
from xrefd.workspace.background_linking import BackgroundLinker, Linking
from xrefd.workspace.workspace import Workspace

HEADER = "--- s.h\nstruct S { int «n:count»; };\n"
USES = [
    f'--- u{n}.cpp\n#include "s.h"\nint f{n}(S s) {{ return s.«n:count»; }}\n' for n in range(20)
]


def status_of(root, cache):
    command = [*COMMAND[:3], "status", "--format", "json", "--root", root]
    environment = os.environ | {"XREFD_CACHE_DIR": str(cache)}
    return json.loads(subprocess.run(command, env=environment, capture_output=True).stdout)


def test_a_server_links_once_it_may_and_tells_the_share_without_progress(start_editor, tmp_path):
    marks, editor = write_tree(tmp_path, HEADER + "".join(USES))["n"], start_editor()
    capabilities = CAPABILITIES | {"experimental": {"xrefdStatus": True}}
    editor.initialize(tmp_path, capabilities, initializationOptions={"link": False})
    time.sleep(background_linking.QUIET_SECONDS + 3)
    assert status_of(tmp_path, editor.cache)["linked"] == 0
    since = len(editor.received)
    editor.configure(link=True)
    editor.wait(lambda m: m.get("method") == "xrefd/status" and m["params"]["linked"] == 1)
    told = [m["params"] for m in editor.received[since:] if m.get("method") == "xrefd/status"]
    root = tmp_path.as_uri()
    assert told[0] == {"root": root, "linked": 0, "linking": True}
    assert told[-1] == {"root": root, "linked": 1, "linking": False}
    assert not [m for m in editor.received[since:] if m.get("method") == "$/progress"]
    status = status_of(tmp_path, editor.cache)
    assert (status["stage"], status["linked"]) == ("done", 1)
    assert places(editor.request("textDocument/references", at(marks[0]))) == places(marks)


def tell_priority(workspace, on_progress, workers):
    """Stands for linking. It reports only if it is as polite as it should be."""
    is_idle = sys.platform != "linux" or os.sched_getscheduler(0) == os.SCHED_IDLE
    on_progress(is_idle and workers == min(max(len(psutil.Process().cpu_affinity()) // 4, 1), 4), 2)


@pytest.mark.slow
@pytest.mark.parametrize("obstacle", ["a battery", "another linker"])
def test_it_waits_for_the_mains_and_for_its_turn(tmp_path, monkeypatch, obstacle):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))  # for `tell_priority`
    monkeypatch.setattr(background_linking, "QUIET_SECONDS", 0)
    monkeypatch.setattr(background_linking, "SECONDS_BETWEEN_TRIES", 0.1)
    write_tree(tmp_path / "tree", HEADER)
    workspace = indexed(Project(Workspace(str(tmp_path / "tree")))).workspace
    on_battery, lock, told = [obstacle == "a battery"], FileLock(tmp_path / "cache/linker.lock"), []
    monkeypatch.setattr(background_linking, "is_on_battery", lambda: on_battery[0])
    if obstacle == "another linker":
        lock.acquire()
    linker = BackgroundLinker(workspace, tell_priority, told.append)
    linker.start()
    try:
        linker.follow_indexing(True)
        time.sleep(3)
        assert told == []
        on_battery[0] = False
        lock.release()
        deadline = time.monotonic() + PATIENCE
        while len(told) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
    finally:
        linker.stop()
    assert told == [Linking(0.5, True), Linking(0.5, False)]
