"""Finding declarations by parts of their names."""

import pytest

from marked import open_tree
from xrefd.features import workspace_symbols as module
from xrefd.features.declared_names import DeclaredNames
from xrefd.features.project import Project
from xrefd.features.workspace_symbols import workspace_symbols
from xrefd.workspace.indexer import Indexer
from xrefd.workspace.workspace import Workspace

TREE = """
--- ir.h
namespace ir {
struct Instr { Block *getParent(); int parent; enum class Kind { Parent }; };
struct InstrList { void getParent(); };
void forgetParentLinks();
}
--- ir.cpp
#include "ir.h"
Block *ir::Instr::getParent() { int getParentLocal; }
--- test/t.cpp
int getParentInTest;
"""


def found(project, names, query):
    symbols = workspace_symbols(project, names, query).symbols
    return [f"{symbol.scope}::{symbol.name}".removeprefix("ir::") for symbol in symbols]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_matching_and_ranking(tmp_path, is_indexed):
    project, _ = open_tree(tmp_path, TREE)
    if is_indexed:
        Indexer(project.workspace, workers=1).run()
    names = DeclaredNames(project)
    methods = ["Instr::getParent", "InstrList::getParent", "Instr::getParent"]
    assert found(project, names, "getparent") == [
        *methods,
        "::getParentInTest",
        "forgetParentLinks",
    ]
    assert found(project, names, "Parent")[:2] == ["Instr::Kind::Parent", "Instr::parent"]
    assert found(project, names, "fPL") == ["forgetParentLinks"]
    assert found(project, names, "Instr::get") == [methods[0], methods[2], methods[1]]
    assert found(project, names, "ir::InstrList::") == [methods[1]]
    assert found(project, names, "]\\^(") == []


def test_stored_names_follow_edits(tmp_path):
    project, _ = open_tree(tmp_path, TREE)
    Indexer(project.workspace, workers=1).run()
    header = str(tmp_path / "ir.h")
    for is_edited_first in (True, False, False):  # a page made beside an edit is not kept
        project = Project(Workspace(str(tmp_path)))
        names = DeclaredNames(project)
        if not is_edited_first:
            assert found(project, names, "Links") == ["forgetParentLinks"]
        project.workspace.set_buffer(header, b"int newLinks;")
        assert found(project, names, "Links") == ["::newLinks"]
        project.workspace.drop_buffer(header)
        assert found(project, names, "Links") == ["forgetParentLinks"]


def test_with_no_index_the_files_left_unread_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_BYTES_PARSED_A_QUERY", 100)
    project, _ = open_tree(tmp_path, "".join(f"--- {n}.cpp\nint name{n};\n" for n in range(150)))
    result = workspace_symbols(project, DeclaredNames(project), "name99")
    assert [symbol.name for symbol in result.symbols] == ["name99"]
    assert result.unread > 100
