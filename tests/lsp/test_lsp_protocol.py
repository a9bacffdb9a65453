"""The replies that LSP 3.17 lays down for bad or badly timed messages, and the server's end."""

import json
import subprocess
import sys
import time

import psutil
import pytest
from fake_editor import PATIENCE, Refused, at, document, places, position

from xrefd.lsp.methods import METHODS

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, CANCELLED = -32002, -32800
TREE = "int «x:x»;\nint f() { return «x:x»; }\n"


def code_of(editor, method, params):
    with pytest.raises(Refused) as refusal:
        editor.request(method, params)
    return refusal.value.code


def test_the_order_of_life(start_editor, tmp_path):
    editor, path = start_editor(), tmp_path / "a.cpp"
    editor.open(path, "int early;")
    assert code_of(editor, "textDocument/hover", {}) == NOT_INITIALIZED
    assert code_of(editor, "shutdown", None) == NOT_INITIALIZED
    assert code_of(editor, "initialize", {"rootUri": 7}) == INVALID_PARAMS
    editor.initialize(tmp_path)
    assert editor.request("textDocument/documentSymbol", document(path)) == []
    assert code_of(editor, "initialize", {}) == INVALID_REQUEST
    pending = editor.ask("workspace/symbol", {"query": "a"})
    assert editor.request("shutdown", None) is None
    assert editor.result(pending) == []
    assert code_of(editor, "workspace/symbol", {"query": ""}) == INVALID_REQUEST
    editor.notify("exit", None)
    assert editor.process.wait(PATIENCE) == 0


def test_exit_without_shutdown_is_a_failure(start_editor):
    editor = start_editor()
    editor.notify("exit", None)
    assert editor.process.wait(PATIENCE) == 1


@pytest.mark.parametrize(
    ("body", "request_id", "code"),
    [
        (b'{"jsonrpc": "2.0", "id": 1,', None, PARSE_ERROR),
        (b'"\xff\xfe\xfd"', None, PARSE_ERROR),
        (b"[" * 100_000, None, PARSE_ERROR),
        (b"[]", None, INVALID_REQUEST),
        (b'{"id": "a", "method": "shutdown"}', "a", INVALID_REQUEST),
        (b'{"jsonrpc": "2.0", "id": "b", "method": 5}', "b", INVALID_REQUEST),
        (b'{"jsonrpc": "2.0", "id": [1], "method": "shutdown"}', None, INVALID_REQUEST),
        (b'{"jsonrpc": "2.0", "id": 0, "method": "$/unknown"}', 0, NO_METHOD),
        (b'{"jsonrpc": "2.0", "id": "\\ud800", "method": "\\udc00"}', "\ud800", NO_METHOD),
        (b'{"jsonrpc": "2.0", "id": "c", "method": "textDocument/hover"}', "c", INVALID_PARAMS),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_malformed_message_gets_its_error(editor, body, request_id, code):
    editor.send_body(body)
    reply = editor.wait(lambda message: "error" in message)
    assert (reply["id"], reply["error"]["code"]) == (request_id, code)
    assert editor.request("workspace/symbol", {"query": "x"}) == []


@pytest.mark.parametrize(
    "frame",
    [
        b"content-length:%d\r\n\r\n%b",
        b"Content-Type: application/vscode-jsonrpc\r\nContent-Length: %d\r\nX: y\r\n\r\n%b",
        b"noise\r\n\r\n{}Content-Length: %d\r\n\r\n%b",
        b"Content-Length: 0\r\n\r\nContent-Length: %d\r\n\r\n%b",
        b"Content-Length: 99999999999999\r\n\r\n{}Content-Length: %d\r\n\r\n%b",
    ],
)
def test_the_next_message_is_found_after_odd_framing(editor, frame):
    request = {"jsonrpc": "2.0", "id": "f", "method": "workspace/symbol", "params": {"query": ""}}
    body = json.dumps(request).encode()
    editor.write(frame % (len(body), body))
    assert editor.result("f") == []


def test_a_bad_parameter_is_named(editor, tmp_path):
    with pytest.raises(Refused, match=r"position\.line"):
        editor.request("textDocument/hover", document(tmp_path) | {"position": position(-1, 0)})


def test_bad_notifications_and_stray_replies_get_no_reply(editor, tmp_path):
    marks = editor.add_tree(tmp_path, TREE)
    editor.edit(marks["x"][0].path, (0, 0), (1, 0), "")  # it is not open
    editor.close(marks["x"][0].path)
    editor.notify("textDocument/didOpen", {"textDocument": 5})
    editor.notify("$/cancelRequest", {"id": 123456})
    editor.notify("$/setTrace", {"value": "off"})
    editor.notify("no/such/method", None)
    editor.send(id="never asked", result=None)
    assert places(editor.references(at(marks["x"][0]))) == places(marks["x"])
    assert len([message for message in editor.received if "method" not in message]) == 1


def test_a_position_past_the_end_means_the_end(editor, tmp_path):
    path = editor.add_tree(tmp_path, "int «x:x»\n= 1;\n")["x"][0].path
    assert editor.starts(path, 0, 2**31 - 1) == [(0, 4)]
    assert editor.starts(path, 2**31 - 1, 0) == []


@pytest.mark.parametrize("name", ["untitled:Untitled-1", "missing.cpp", "", "a%00.cpp", "no.td"])
def test_every_request_copes_with_what_is_no_source_file(editor, tmp_path, name):
    editor.add_tree(tmp_path, TREE)
    target = name if ":" in name else f"{tmp_path.as_uri()}/{name}"
    here = position(3, 3)
    item = {"uri": target, "selectionRange": {"start": here, "end": here}}
    params = document(target) | {"uri": target, "position": here, "positions": [], "item": item}
    params["to"] = "x"
    for method in METHODS.keys() - {"xrefd/search", "xrefd/impact", "xrefd/unused"}:
        try:
            assert not editor.request(method, params | {"query": "zz", "newName": "y"}), method
        except Refused as refusal:
            assert "no name here" in str(refusal), method


def test_a_storm_of_edits_and_cancellations(editor, tmp_path):
    path = editor.add_tree(tmp_path, TREE)["x"][0].path
    editor.open(path)
    asked = []
    for number in range(1, 301):
        editor.edit(path, (0, 0), (0, 0), "\n")
        params = document(path) | {"position": position(number, 4)}
        asked.append(editor.ask("textDocument/references", params))
        if number % 3:
            editor.notify("$/cancelRequest", {"id": asked[-1]})
    for number, request_id in enumerate(asked, 1):
        try:
            assert [place[1] for place in places(editor.result(request_id))] == [number, number + 1]
        except Refused as refusal:
            assert (refusal.code, bool(number % 3)) == (CANCELLED, True)
    assert sorted(m["id"] for m in editor.received if "method" not in m) == asked


@pytest.mark.parametrize("how", ["input ends", "process dies"])
def test_no_process_outlives_the_editor(start_editor, tmp_path, how):
    for number in range(200):
        (tmp_path / f"{number}.cpp").write_text(f"int f{number}(int a) {{ return a; }}\n" * 500)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stand_in:
        editor = start_editor().initialize(tmp_path, processId=stand_in.pid)
        workers = []
        while not workers and '"end"' not in json.dumps(editor.received):
            time.sleep(0.02)
            workers = psutil.Process(editor.process.pid).children(recursive=True)
        if how == "input ends":
            editor.process.stdin.close()
        else:
            stand_in.kill()
            stand_in.wait()
        assert editor.process.wait(PATIENCE) == 1
        stand_in.kill()
    assert workers
    assert psutil.wait_procs(workers, PATIENCE)[1] == []
