"""What only a process of its own can show: pipes, terminals and start-up."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from xrefd import __version__

pytestmark = pytest.mark.slow

XREFD = [sys.executable, "-m", "xrefd"]


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with subprocess.Popen([*XREFD, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_colour_unless_no_color_is_set(xrefd):
    xrefd.write("int count;")
    assert "\x1b[" in on_a_terminal("refs", "count")
    plain = on_a_terminal("refs", "count", NO_COLOR="1")
    assert "int count;" in plain
    assert "\x1b[" not in plain


def test_indexing_shows_a_bar_on_a_terminal_only(xrefd):
    xrefd.write("int count;")
    shown = on_a_terminal("index")
    assert "Reading declarations" in shown
    assert "Linking" in shown
    assert "1/1" in shown
    xrefd("clean")
    assert xrefd("index", "--quick").err == ""


def test_a_closed_pipe_is_quiet(xrefd):
    xrefd.write("int count;")
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*XREFD, "refs", "count"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux")
def test_a_full_disk_is_one_line(xrefd):
    xrefd.write("int count;")
    with open("/dev/full", "wb") as full:
        ran = subprocess.run([*XREFD, "refs", "count"], stdout=full, stderr=subprocess.PIPE)
    assert (ran.returncode, ran.stderr) == (2, b"xrefd: No space left on device\n")


def test_start_up_loads_only_what_the_command_needs(xrefd):
    def loaded(*arguments):
        command = [sys.executable, "-X", "importtime", *XREFD[1:], *arguments]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return {line.rpartition("|")[2].strip() for line in lines.splitlines()}

    xrefd.write("int count;")
    assert not loaded("--help") & {"msgspec", "xrefd.workspace"}
    unneeded = {"pygls", "lsprotocol", "regex", "inotify_simple", "psutil", "xrefd.workspace.pool"}
    assert not loaded("refs", "main.cpp:1:5") & unneeded


def test_serve_ends_when_its_input_does(xrefd):
    ran = subprocess.run([*XREFD, "serve", "--stdio"], input=b"", capture_output=True, timeout=60)
    assert ran.stdout == b""
    assert b"xrefd: " not in ran.stderr
    assert b"Traceback" not in ran.stderr


def test_version_and_help(xrefd):
    assert xrefd("--version") == (0, f"xrefd {__version__}\n", "")
    for command in ("refs", "def", "search", "callers", "outline", "explain", "doctor", "index"):
        assert f"  {command} " in xrefd().out
        assert f"    xrefd {command}" in xrefd(command, "--help").out


def test_completion(xrefd, monkeypatch):
    assert "_XREFD_COMPLETE=bash_complete" in xrefd("completion", "bash").out
    monkeypatch.setenv("_XREFD_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "xrefd refs X --role w")
    monkeypatch.setenv("COMP_CWORD", "4")
    assert xrefd().out.split() == ["plain,write"]
