"""The command-line arguments that LSP recommends for a server."""

import json
import socket
import subprocess
import sys

import pytest
from fake_editor import PATIENCE

pytestmark = pytest.mark.slow

SERVE = [sys.executable, "-m", "xrefd", "serve"]


@pytest.mark.parametrize("is_initialized", [False, True])
def test_the_server_ends_with_the_client_process(start_editor, is_initialized):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
        editor = start_editor(f"--clientProcessId={client.pid}")
        if is_initialized:
            assert editor.initialize().request("workspace/symbol", {"query": "x"}) == []
        else:
            editor.ask("shutdown", None)
            editor.wait(lambda message: "error" in message)
        client.kill()  # and nobody reaps it, nor closes the server's input
        assert editor.process.wait(PATIENCE) == 1


@pytest.mark.parametrize("arguments", ["--pipe={}", "--socket {}", "--socket --port={}"])
def test_the_server_connects_to_the_editor(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    is_file = "pipe" in arguments
    with socket.socket(socket.AF_UNIX if is_file else socket.AF_INET) as listener:
        listener.settimeout(PATIENCE)
        listener.bind("editor" if is_file else ("127.0.0.1", 0))
        listener.listen()
        address = "editor" if is_file else listener.getsockname()[1]
        with subprocess.Popen([*SERVE, *arguments.format(address).split()]) as server:
            with listener.accept()[0] as channel, channel.makefile("rb") as replies:
                request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}
                body = json.dumps(request).encode()
                channel.sendall(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
                length = int(replies.readline().split(b":")[1])
                reply = json.loads(replies.read(length + 2))
            assert reply["result"]["serverInfo"]["name"] == "xrefd"
            assert server.wait(PATIENCE) == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--clientProcessId 99999999999", "is not running"),
        ("--pipe nothing", "no editor listens at nothing"),
        ("--socket", "needs a port"),
        ("--stdio --pipe nothing", "only one of"),
    ],
)
def test_a_wrong_argument_is_one_line(tmp_path, arguments, complaint):
    command = [*SERVE, *arguments.split()]
    done = subprocess.run(command, input="", capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert complaint in done.stderr
