"""Workspace folders that are not the same as projects."""

import pytest
from fake_editor import at, places, uri

from marked import write_tree

LIBRARY = """
--- {lib}/s.h
struct S {{ int «m:count»; }};
--- {lib}/s.cpp
#include "s.h"
int own(S s) {{ return s.«m:count»; }}
--- {app}/main.cpp
#include {spelling}
int use(S s) {{ return s.«m:count»; }}
"""


def assert_all_found(editor, marks):
    for mark in marks:
        assert sorted(places(editor.references(at(mark)))) == sorted(places(marks))
    edit = editor.request("textDocument/rename", at(marks[-1]) | {"newName": "total"})
    edited = [change["textDocument"]["uri"] for change in edit["documentChanges"]]
    assert sorted(edited) == sorted(uri(mark.path) for mark in marks)
    assert len(editor.request("workspace/symbol", {"query": "count"})) == 1


@pytest.fixture
def open_folders(editor, tmp_path):
    opened = []

    def open_them(*names):
        opened.extend(tmp_path / name for name in names)
        editor.folders(added=opened)

    yield open_them
    editor.folders(removed=opened)


@pytest.mark.parametrize("folders", [["R", "R/deps/l"], ["R/deps/l"]])
def test_a_folder_counts_though_its_project_ignores_it(editor, tmp_path, open_folders, folders):
    fixture = LIBRARY.format(lib="R/deps/l", app="R", spelling='"deps/l/s.h"')
    fixture += '--- R/.gitignore\n/deps/\n--- R/.xrefd.toml\n--- R/deps/x.cpp\n#include "l/s.h"\n'
    marks = write_tree(tmp_path, fixture + "int ignored(S s) { return s.count; }\n")
    open_folders(*folders)
    assert_all_found(editor, marks["m"])


@pytest.mark.parametrize("marker", [".xrefd.toml", ".git/description"])
def test_a_folder_stands_for_the_project_above_it(editor, tmp_path, open_folders, marker):
    fixture = LIBRARY.format(lib="R/lib", app="R/app", spelling='"lib/s.h"')
    marks = write_tree(tmp_path, f"{fixture}--- R/{marker}\n")
    open_folders("R/lib")
    assert_all_found(editor, marks["m"])


@pytest.mark.parametrize(
    ("spelling", "settings"),
    [('"../lib/s.h"', ""), ("<lib/s.h>", ""), ("<s.h>", 'include_folders = ["../lib"]')],
)
def test_an_include_joins_two_folders(editor, tmp_path, open_folders, spelling, settings):
    fixture = LIBRARY.format(lib="lib", app="app", spelling=spelling)
    marks = write_tree(tmp_path, f"{fixture}--- app/.xrefd.toml\n{settings}\n")["m"]
    open_folders("lib", "app")
    assert_all_found(editor, marks)
    editor.open(marks[0].path)
    editor.edit(marks[0].path, (1, 0), (1, 0), "\n")
    assert (uri(marks[0].path), 2, marks[0].column) in places(editor.references(at(marks[1])))
    editor.close(marks[0].path)
    editor.folders(removed=[tmp_path / "app"])
    assert sorted(places(editor.references(at(marks[1])))) == sorted(places(marks[1:]))


def test_folders_that_may_belong_together_are_said_to_be_apart(editor, tmp_path, open_folders):
    marks = write_tree(tmp_path, LIBRARY.format(lib="lib", app="app", spelling='"s.h"'))["m"]
    open_folders("lib", "app")
    assert sorted(places(editor.references(at(marks[1])))) == sorted(places(marks[1:]))
    [message] = editor.messages()
    assert "searched apart" in message and "includes s.h" in message
