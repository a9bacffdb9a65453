"""Rename, with its edits applied to the files as an editor would apply them."""

import pytest
from fake_editor import CAPABILITIES, Refused, document, position, uri

HEADER = "struct S { int count; };\n"
UTF16_CLIENT = CAPABILITIES | {"general": {"positionEncodings": ["utf-16"]}}


def rename_count(editor, root):
    params = document(root / "s.h") | {"position": position(0, HEADER.index("count"))}
    return editor.request("textDocument/rename", params | {"newName": "total"})["documentChanges"]


def applied(changes, path, codec):
    """For a client that counts UTF-16 units, and a text with no astral character."""
    lines = path.read_bytes().decode(codec).splitlines(keepends=True)
    [edits] = [each["edits"] for each in changes if each["textDocument"]["uri"] == uri(path)]
    for edit in reversed(edits):
        start, end = edit["range"]["start"], edit["range"]["end"]
        line = lines[start["line"]]
        lines[start["line"]] = line[: start["character"]] + "total" + line[end["character"] :]
    return "".join(lines)


def write_user(root, body, codec):
    (root / "s.h").write_text(HEADER)
    text = f'#include "s.h"\nint f(S s) {{\n{body}\n}}\n'
    (root / f"{codec}.cpp").write_bytes(text.encode(codec))
    return root / f"{codec}.cpp", text.replace("s.count", "s.total")


@pytest.mark.parametrize(
    ("comment", "codec"),
    [("偏移量", "gbk"), ("오프셋", "euc_kr"), ("暫存器", "big5"), ("変更可能", "shift_jis")],
)
def test_a_guessed_column_is_refused_until_the_encoding_is_named(
    start_editor, tmp_path, comment, codec
):
    path, expected = write_user(tmp_path, f"/* {comment} */ return s.count + 1;", codec)
    editor = start_editor().initialize(tmp_path, UTF16_CLIENT)
    with pytest.raises(Refused, match=rf"{codec}\.cpp:3 .* set `encoding` in \.xrefd\.toml"):
        rename_count(editor, tmp_path)
    (tmp_path / ".xrefd.toml").write_text(f'encoding = "{codec}"')
    assert applied(rename_count(editor, tmp_path), path, codec) == expected


def test_columns_that_no_guess_can_move_are_edited(start_editor, tmp_path):
    bodies = {
        "shift_jis": "// 変更可能\nreturn s.count;",
        "cp932": "// 表\nreturn s.count;",
        "gbk": "return s.count; /* 偏移量 */",
        "latin-1": "/* Größe à côté */ return s.count + s.count;",
        "utf-16": "/* 偏移量 */ return s.count;\r",
        "utf-8-sig": "/* 偏移量 */ return s.count;",
    }
    written = {codec: write_user(tmp_path, body, codec) for codec, body in bodies.items()}
    changes = rename_count(start_editor().initialize(tmp_path, UTF16_CLIENT), tmp_path)
    for codec, (path, expected) in written.items():
        assert applied(changes, path, codec) == expected


def test_a_use_that_a_wrong_guess_hides_is_told_of(start_editor, tmp_path):
    path, expected = write_user(tmp_path, 'puts("表"); return s.count;', "shift_jis")
    editor = start_editor().initialize(tmp_path, UTF16_CLIENT)
    for _ in range(2):  # the second answer is a remembered one
        editor.starts(tmp_path / "s.h", 0, HEADER.index("count"))
        assert f"{path} may hold more uses of count" in editor.messages()[-1]
        editor.received.clear()
    with pytest.raises(Refused, match=r"may hold more uses of count, .* set `encoding`"):
        rename_count(editor, tmp_path)
    (tmp_path / ".xrefd.toml").write_text('encoding = "shift_jis"')
    assert applied(rename_count(editor, tmp_path), path, "shift_jis") == expected


def test_changes_that_nobody_reported_are_seen(start_editor, tmp_path):
    path, _ = write_user(tmp_path, "return s.count;", "ascii")
    editor = start_editor().initialize(tmp_path, UTF16_CLIENT)  # it promises events, and sends none
    assert len(rename_count(editor, tmp_path)) == 2
    _, moved = write_user(tmp_path, "int a = 0;\nreturn a + s.count;", "ascii")
    new_path, new = write_user(tmp_path, "return -s.count;", "utf-8")
    changes = rename_count(editor, tmp_path)
    assert (applied(changes, path, "ascii"), applied(changes, new_path, "utf-8")) == (moved, new)


def test_a_local_in_a_closed_file_is_renamed_as_the_file_is_now(start_editor, tmp_path):
    path = tmp_path / "a.c"
    path.write_text("int f(int count) { return count; }")
    editor = start_editor().initialize(tmp_path, UTF16_CLIENT)
    assert len(editor.starts(path, 0, 10)) == 2
    path.write_text("int f(int count) { return 1 + count; }")
    params = document(path) | {"position": position(0, 10), "newName": "total"}
    changes = editor.request("textDocument/rename", params)["documentChanges"]
    assert applied(changes, path, "ascii") == "int f(int total) { return 1 + total; }"


def test_a_mistake_in_the_settings_is_part_of_the_answer(start_editor, tmp_path):
    write_user(tmp_path, "return s.count;", "ascii")
    (tmp_path / ".xrefd.toml").write_text('include_folders = "../ext"')
    with pytest.raises(Refused, match=r":1: include_folders: expected .* \(this is left out\)"):
        rename_count(start_editor().initialize(tmp_path), tmp_path)


def test_a_doubtful_use_is_an_edit_to_confirm_or_else_a_refusal(start_editor, tmp_path):
    (tmp_path / "s.h").write_text(HEADER + "template <class T> int f(T t) { return t.count; }\n")
    edits = {"documentChanges": True, "changeAnnotationSupport": {}}
    asking, plain = start_editor(), start_editor()
    asking.initialize(tmp_path, CAPABILITIES | {"workspace": {"workspaceEdit": edits}})
    plain.initialize(tmp_path)
    params = document(tmp_path / "s.h") | {"position": position(0, HEADER.index("count"))}
    reply = asking.request("textDocument/rename", params | {"newName": "total"})
    sure, doubtful = reply["documentChanges"][0]["edits"]
    assert "annotationId" not in sure and doubtful["range"]["start"]["line"] == 1
    assert reply["changeAnnotations"][doubtful["annotationId"]]["needsConfirmation"]
    with pytest.raises(Refused, match="1 use is only likely"):
        rename_count(plain, tmp_path)
