"""Test programs that include nothing of the product are not parsed until something needs them."""

import pytest
from scratch_trees import SAMPLE

from faulty_workers import let_no_worker_start, make_workers_faulty
from xrefd.features import declared_names
from xrefd.features.class_hierarchy import subtypes
from xrefd.features.declared_names import DeclaredNames
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.features.workspace_symbols import workspace_symbols

ALONE = "struct Base { int size; };\nstruct Heir : Base { int get() { return size; } };\n"
TESTS = {
    "test/alone.cpp": ALONE,
    "test/unit.cpp": '#include "inc/block.h"\nint check(Block b) { return b.size; }\n',
}


def test_only_tests_of_the_product_are_parsed_and_no_answer_changes(tree):
    assert tree.write(SAMPLE | TESTS).index().parsed == len(SAMPLE) + 1
    project = Project(tree.open())

    def users(name, offset):
        (symbol,) = project.semantics.symbols_at(tree[name], offset)
        return tree.names(row.path for row in find_references(project, symbol).occurrences)

    assert users("test/alone.cpp", ALONE.index("size")) == ["test/alone.cpp"] * 2
    assert users("inc/block.h", 19) == ["inc/block.h", "lib/pass.cpp", "test/unit.cpp"]
    (base,) = project.semantics.symbols_at(tree["test/alone.cpp"], ALONE.index("Base"))
    assert [heir.name for heir in subtypes(project, base)] == ["Heir"]


def test_a_search_for_symbols_does_not_wait_for_them_and_says_so(tree, monkeypatch):
    monkeypatch.setattr(declared_names, "_FILES_A_PAGE", 3)
    tree.write(SAMPLE | {f"test/{n}.c": f"int probe{n};" for n in range(6)})
    project = Project(tree.indexed())
    names = DeclaredNames(project)

    def search(query):
        found = workspace_symbols(project, names, query)
        return [symbol.name for symbol in found.symbols], found.unread

    assert search("gro") == (["grow"], 6)
    assert search("probe4") == (["probe4"], 5)
    while names.step():
        pass
    assert search("probe") == ([f"probe{n}" for n in range(6)], 0)


@pytest.mark.parametrize("has_workers", [True, False])
def test_one_that_crashes_a_worker_costs_only_its_own_names(tree, monkeypatch, has_workers):
    tree.write(
        {"test/a.c": "int probeA;", "test/b.c": "int probeB, crash;", "test/c.c": "int probeC;"}
    )
    project = Project(tree.indexed())
    (make_workers_faulty if has_workers else let_no_worker_start)(monkeypatch)
    found = workspace_symbols(project, DeclaredNames(project), "probe")
    names, skipped = [symbol.name for symbol in found.symbols], project.workspace.skipped()
    if has_workers:
        assert (names, tree.names(skipped)) == (["probeA", "probeC"], ["test/b.c"])
    else:
        assert (names, skipped) == (["probeA", "probeB", "probeC"], {})
