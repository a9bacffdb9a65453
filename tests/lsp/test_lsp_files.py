"""Buffers, encodings, URIs, folders and changes on disk."""

import os
import signal
import sys
from pathlib import Path

import pytest
from fake_editor import CAPABILITIES, at, document, places, position, uri

from marked import write_tree

HEADER_AND_USER = """
--- a.h
extern int «v:value»;
--- sub/a.cpp
#include "../a.h"
int f() { return «v:value»; }
"""
ANOTHER_USER = '#include "a.h"\nint g() { return value; }\n'


def names(locations):
    return [os.path.basename(location["uri"]) for location in locations]


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 15), ("utf-16", 12), ("utf-32", 11)])
def test_columns_count_in_the_agreed_encoding(start_editor, tmp_path, encoding, column):
    capabilities = {"general": {"positionEncodings": ["latin-1", encoding, "utf-16"]}}
    editor, path = start_editor().initialize(tmp_path, capabilities), tmp_path / "a.cpp"
    assert editor.capabilities["positionEncoding"] == encoding
    editor.open(path, "/*😀é*/ int x;\r\n\f\r\nint y = yx;\r\n")
    editor.edit(path, (0, column), (0, column), "y")
    assert editor.starts(path, 2, 8) == [(0, column), (2, 8)]


def test_unsaved_text_counts_until_it_is_closed(editor, tmp_path):
    marks = editor.add_tree(tmp_path, HEADER_AND_USER)
    editor.open(tmp_path / "new.cpp", ANOTHER_USER)
    assert names(editor.references(at(marks["v"][0]))) == ["a.h", "new.cpp", "a.cpp"]
    editor.close(tmp_path / "new.cpp")
    assert places(editor.references(at(marks["v"][0]))) == places(marks["v"])


def test_an_open_file_counts_if_the_editor_calls_it_c_or_cpp(editor, tmp_path):
    marks = editor.add_tree(tmp_path, HEADER_AND_USER + "--- .gitignore\nignored*\n")
    for name, language in [("ignored.tpp", ""), ("odd.in", "c"), ("bare", "cpp"), ("x.py", "py")]:
        editor.open(tmp_path / name, ANOTHER_USER, language)
    found = names(editor.references(at(marks["v"][0])))
    assert found == ["a.h", "bare", "ignored.tpp", "odd.in", "a.cpp"]


def test_an_edit_to_a_header_rebinds_other_files(editor, tmp_path):
    marks = editor.add_tree(
        tmp_path,
        """
        --- t.h
        typedef struct A T;
        struct A { int «a:m»; };
        struct B { int «b:m»; };
        --- t.cpp
        #include "t.h"
        int f(T t) { return t.«use:m»; }
        """,
    )
    use = at(marks["use"][0])
    assert places(editor.request("textDocument/definition", use)) == places(marks["a"])
    editor.open(tmp_path / "t.h")
    editor.edit(tmp_path / "t.h", (0, 15), (0, 16), "B")
    assert places(editor.request("textDocument/definition", use)) == places(marks["b"])


def test_the_clients_file_events_are_followed(editor, tmp_path):
    declaration = at(editor.add_tree(tmp_path / "tree", HEADER_AND_USER)["v"][0])
    for _ in range(2):  # the tree is watched by then
        assert names(editor.references(declaration)) == ["a.h", "a.cpp"]
    os.link(tmp_path / "tree/sub/a.cpp", tmp_path / "unwatched")
    (tmp_path / "unwatched").write_text("")
    editor.files_changed(tmp_path / "tree/sub/a.cpp")
    assert names(editor.references(declaration)) == ["a.h"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
def test_the_server_sees_a_change_that_came_after_its_events_overflowed(start_editor, tmp_path):
    declaration = at(write_tree(tmp_path, HEADER_AND_USER)["v"][0])
    editor = start_editor()
    editor.refuses = {"client/registerCapability"}
    editor.initialize(tmp_path, CAPABILITIES)
    editor.wait(lambda message: message.get("params", {}).get("value") == {"kind": "end"})
    assert names(editor.references(declaration)) == ["a.h", "a.cpp"]
    editor.process.send_signal(signal.SIGSTOP)
    try:
        os.waitpid(editor.process.pid, os.WUNTRACED)
        for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
            (tmp_path / "log").touch()
            (tmp_path / "other log").touch()
        (tmp_path / "b.cpp").write_text(ANOTHER_USER)
    finally:
        editor.process.send_signal(signal.SIGCONT)
    assert names(editor.references(declaration)) == ["a.h", "b.cpp", "a.cpp"]


def test_each_folder_is_a_tree_of_its_own(editor, tmp_path):
    one = editor.add_tree(tmp_path / "one", HEADER_AND_USER)
    two = editor.add_tree(tmp_path / "two", HEADER_AND_USER)
    editor.folders(added=[tmp_path / "one" / "sub"])
    assert places(editor.references(at(one["v"][1]))) == places(one["v"])
    assert places(editor.references(at(two["v"][1]))) == places(two["v"])
    assert len(editor.request("workspace/symbol", {"query": "value"})) == 2
    editor.folders(removed=[tmp_path / "one" / "sub", tmp_path / "one"])
    [symbol] = editor.request("workspace/symbol", {"query": "value"})
    assert places([symbol["location"]]) == places(two["v"][:1])


def test_a_lone_file_sees_its_own_folder_and_a_stray_one_its_project(editor, tmp_path):
    lone = write_tree(tmp_path / "lone", HEADER_AND_USER)["v"]
    stray = write_tree(tmp_path / "project", HEADER_AND_USER)["v"]
    (tmp_path / "project" / ".git").mkdir()
    editor.open(lone[0].path)
    editor.open(stray[1].path)
    assert places(editor.references(at(lone[0]))) == places(lone[:1])
    assert places(editor.references(at(stray[1]))) == places(stray)


def test_odd_characters_in_paths(editor, tmp_path):
    marks = editor.add_tree(tmp_path / "a b#c%20é;?", HEADER_AND_USER)
    assert places(editor.references(at(marks["v"][1]))) == places(marks["v"])


def test_a_name_that_is_not_unicode(editor, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.cpp")
    path.write_text("int x; int y = x;")
    editor.folders(added=[tmp_path])
    reply = editor.request("xrefd/references", document(path) | {"position": position(0, 4)})
    assert [file["uri"] for file in reply["results"][0]["files"]] == [uri(path)]


def test_a_symlinked_root_keeps_its_spelling(editor, tmp_path):
    real = write_tree(tmp_path / "real", HEADER_AND_USER)["v"]
    (tmp_path / "link").symlink_to(tmp_path / "real")
    editor.folders(added=[tmp_path / "link"])
    found = editor.references(at(real[0]))
    assert [one["uri"] for one in found] == [
        uri(tmp_path / "link" / name) for name in ("a.h", "sub/a.cpp")
    ]


def test_windows_uris_are_one_file_however_spelled(editor):
    opened = "file:///c%3A/No%20Such/a.cpp"
    editor.open(opened, "int x;\r\nint y = x;\r\n")
    found = editor.references(document("file:///C:/No Such/a.cpp") | {"position": position(0, 4)})
    assert places(found) == [(opened, 0, 4), (opened, 1, 8)]


def test_a_bad_settings_file_is_reported(editor, tmp_path):
    editor.add_tree(tmp_path, "--- .xrefd.toml\nno_such_key = 1\n")
    shown = editor.wait(lambda message: message.get("method") == "window/showMessage")
    assert ".xrefd.toml:1" in shown["params"]["message"]
