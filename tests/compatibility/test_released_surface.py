"""A script written against commit 527e7a3 still works: keys may be added, but none may change."""

import json
import os
import pty
import signal
import subprocess
import sys
from functools import partial

import pytest
import released_script as script

RECORDED = json.loads(script.RECORDED.read_text())
XREFD = [sys.executable, "-m", "xrefd"]
# Words for people, sizes, and the token that a client hands back: only their types are promised.
FREE_KEYS = {"notes", "problems", "value", "detail", "bytes"}
OPAQUE_KEYS = {"data"}
GROWING_LISTS = {"xrefd"}  # our own requests


def broken_promises(old, new, where="", key=""):
    if key in OPAQUE_KEYS:
        return []
    if type(old) is not type(new) and {type(old), type(new)} != {int, float}:
        return [f"{where}: {old!r} became {new!r}"]
    if key in FREE_KEYS or (key in GROWING_LISTS and set(old) <= set(new)):
        return []
    if isinstance(old, dict):
        found = [f"{where}.{name} is gone" for name in old if name not in new]
        for name in old.keys() & new.keys():
            found += broken_promises(old[name], new[name], f"{where}.{name}", name)
        return found
    if isinstance(old, list) and len(old) == len(new):
        pairs = enumerate(zip(old, new, strict=True))
        return [line for at, pair in pairs for line in broken_promises(*pair, f"{where}[{at}]")]
    return [] if old == new else [f"{where}: {old!r} became {new!r}"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, value in script.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    return tmp_path


def test_commands_flags_formats_and_settings(folder):
    script.write(folder)
    assert broken_promises(RECORDED["commands"], script.run_commands(folder)) == []


def test_the_language_server(folder):
    marks = script.write(folder)
    assert broken_promises(RECORDED["editor"], script.run_editor(folder, marks)) == []


# The script's call of `trace` is read as statements without that setting too.
@pytest.mark.parametrize("setting", [s for s in script.SETTINGS if "macros.statement" not in s])
def test_a_setting_that_lost_its_effect_would_be_noticed(folder, setting):
    others = [line for line in script.SETTINGS if line != setting]
    script.write(folder, others + ['profile = "none"'] * setting.startswith("profile"))
    command = script.SETTINGS[setting]
    recorded = RECORDED["commands"][f"{script.COMMANDS.index(command)} {command}"]
    assert broken_promises(recorded, script.ask(folder, command))


@pytest.mark.parametrize(
    ("new", "is_broken"),
    [
        ({"rows": [{"line": 1, "added": 2}], "notes": ["new"], "more": 3}, False),
        ({"rows": [{"row": 1}], "notes": []}, True),
        ({"rows": [{"line": 0}], "notes": []}, True),
        ({"rows": [{"line": True}], "notes": []}, True),
        ({"rows": [], "notes": []}, True),
        ({"rows": [{"line": 1}], "notes": ""}, True),
    ],
)
def test_only_an_added_key_passes(new, is_broken):
    assert bool(broken_promises({"rows": [{"line": 1}], "notes": []}, new)) == is_broken


def start(folder, *arguments, stdout=subprocess.PIPE, **variables):
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    return subprocess.Popen(
        [*XREFD, *arguments], cwd=folder / "tree", env=environment, stdout=stdout
    )


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_no_color(folder, no_color, has_colour):
    script.write(folder)
    screen, terminal = pty.openpty()
    assert start(folder, "def", "twice", stdout=terminal, NO_COLOR=no_color).wait() == 0
    assert (b"\x1b[" in os.read(screen, 4096)) == has_colour
    os.close(screen)
    os.close(terminal)


def test_an_installed_completion_script(folder):
    script.write(folder)
    words = {"_XREFD_COMPLETE": "bash_complete", "COMP_WORDS": "xrefd outl", "COMP_CWORD": "1"}
    assert start(folder, **words).communicate()[0] == b"plain,outline\n"


def test_the_exit_code_of_a_closed_pipe(folder):
    script.write(folder)
    reader, writer = os.pipe()
    os.close(reader)
    assert start(folder, "def", "twice", stdout=writer).wait() == 141
    os.close(writer)


def test_the_exit_code_of_an_interruption(folder):
    # A shell's background jobs ignore the signal, and their children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*XREFD, "serve"], preexec_fn=heed, **pipes) as server:
        server.stdin.write(b"Content-Length: 1\r\n\r\n?")
        server.stdin.flush()
        server.stdout.readline()  # so it has started
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=60) == 130


def test_xrefd_debug_shows_an_internal_error(folder, monkeypatch):
    script.write(folder)
    monkeypatch.setattr(os, "scandir", lambda path: 1 / 0)
    monkeypatch.delenv("XREFD_DEBUG", raising=False)
    assert script.ask(folder, "status") == {"exit": 2}
    monkeypatch.setenv("XREFD_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        script.ask(folder, "status")
