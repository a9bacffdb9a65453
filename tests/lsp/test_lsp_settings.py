"""Switching features off and on."""

from fake_editor import at, document, position

from xrefd.lsp.methods import METHODS
from xrefd.lsp.settings import FEATURES

TREE = "int «x:x»;\n"


def test_each_feature_can_be_switched_off(editor, tmp_path):
    mark = editor.add_tree(tmp_path, TREE)["x"][0]
    here = position(mark.line, mark.column)
    item = {"uri": document(mark.path)["textDocument"]["uri"]}
    params = at(mark) | item | {"positions": [here], "query": "x", "newName": "y"}
    params |= {"to": "x", "diff": ""}
    params["item"] = item | {"selectionRange": {"start": here, "end": here}}
    editor.configure(features=dict.fromkeys(FEATURES, False))
    answered = [method for method in METHODS if editor.request(method, params) is not None]
    assert answered == [method for method in METHODS if method.startswith("xrefd/")]


def test_bad_settings_are_named_and_change_nothing(editor, tmp_path):
    mark = editor.add_tree(tmp_path, TREE)["x"][0]
    editor.configure(features={"hover": "no"})
    editor.configure(features={"hovre": False})
    editor.configure(features=[], serverPath="ignored")  # Lua's empty table
    assert editor.request("textDocument/hover", at(mark))
    first, second = editor.messages()
    assert "Expected `bool`" in first
    assert "hovre" in second


def test_a_feature_that_starts_off_is_registered_when_switched_on(start_editor, tmp_path):
    editor = start_editor()
    editor.initialize(initializationOptions={"features": {"hover": False, "rename": False}})
    mark = editor.add_tree(tmp_path, TREE)["x"][0]
    assert {"hoverProvider", "renameProvider"}.isdisjoint(editor.capabilities)
    assert editor.capabilities["definitionProvider"] is True
    editor.wait(lambda message: message.get("method") == "workspace/configuration")
    assert editor.request("textDocument/hover", at(mark)) is None

    editor.settings = {"features": {"hover": True, "rename": True}}
    editor.notify("workspace/didChangeConfiguration", {"settings": None})
    editor.wait(lambda message: "'method': 'textDocument/hover'" in str(message))
    assert editor.request("textDocument/hover", at(mark))
    assert editor.messages() == ["xrefd: restart the server to switch rename on"]

    editor.configure(features={"hover": False})
    editor.wait(lambda message: message.get("method") == "client/unregisterCapability")
    assert editor.request("textDocument/hover", at(mark)) is None
