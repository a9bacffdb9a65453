"""Libraries in a running server."""

import pytest
from fake_editor import Refused, at, places

from marked import write_tree

LIBRARY = """
--- include/pass.h
struct Pass {
  /// Runs it.
  virtual void «run:run»();
  void again() { «inner:run»(); }
};
"""
TREE = """
--- mine.cpp
#include <pass.h>
struct Mine : Pass { void «override:run»() override; };
void go(Pass *pass) { pass->«use:run»(); }
"""


@pytest.fixture
def marks(editor, tmp_path):
    found = write_tree(tmp_path / "library", LIBRARY) | editor.add_tree(tmp_path / "tree", TREE)
    editor.settings = {"libraries": ["../library"]}  # the server may yet ask for them
    editor.configure(**editor.settings)
    yield found
    editor.settings = None
    editor.configure()


def test_navigation_leads_in_and_references_come_back(editor, marks):
    [use], [declaration] = marks["use"], marks["run"]
    assert places(editor.request("textDocument/definition", at(use))) == places([declaration])
    assert "Runs it." in str(editor.request("textDocument/hover", at(use)))
    editor.open(declaration.path)
    for mark in use, declaration, marks["inner"][0]:
        assert sorted(places(editor.references(at(mark)))) == sorted(places([declaration, use]))
    assert len(editor.request("textDocument/documentHighlight", at(declaration))) == 2
    editor.close(declaration.path)


def test_the_librarys_own_uses_come_on_request(editor, marks):
    def listed(**more):
        [result] = editor.request("xrefd/references", at(marks["use"][0]) | more)["results"]
        assert result["symbol"]["location"] is None
        assert places([result["symbol"]["libraryLocation"]]) == places(marks["run"])
        return {file["path"]: len(file["groups"]) for file in result["files"]}

    assert listed() == {"<pass.h>": 1, "mine.cpp": 1}
    assert listed(libraryUses=True) == {"<pass.h>": 2, "mine.cpp": 1}
    editor.configure(libraries=["../library"], includeLibraryUses=True)
    assert len(editor.references(at(marks["use"][0]))) == 3


@pytest.mark.parametrize(
    ("label", "cause"),
    [("use", "it is declared"), ("run", "it is declared"), ("override", "it overrides Pass::run")],
)
def test_rename_never_edits_a_library(editor, marks, label, cause):
    with pytest.raises(Refused, match=f"{cause}.* a library is never edited"):
        editor.request("textDocument/rename", at(marks[label][0]) | {"newName": "start"})


def test_a_changed_library_is_noticed_untold(editor, marks, tmp_path):
    assert len(editor.references(at(marks["use"][0]))) == 2
    moved = write_tree(tmp_path / "library", LIBRARY.replace("struct", "int added();\nstruct"))
    found = editor.request("textDocument/definition", at(marks["use"][0]))
    assert places(found) == places(moved["run"]) != places(marks["run"])


def test_a_library_that_was_missing_is_found_once_it_is_there(editor, tmp_path):
    user = '#include "llvm/ADT/StringRef.h"\nint f(llvm::StringRef s) { return s.«use:size»(); }'
    [use] = editor.add_tree(tmp_path / "tree", user)["use"]
    assert not editor.request("textDocument/definition", at(use))
    editor.wait(lambda message: "llvm/ADT/StringRef.h was not found" in str(message))
    header = "--- llvm/ADT/StringRef.h\nnamespace llvm { struct StringRef { int «size:size»(); }; }"
    marks = write_tree(tmp_path / "llvm-project/llvm/include", header)
    assert places(editor.request("textDocument/definition", at(use))) == places(marks["size"])
