"""An edit drops all that it can have changed, and little else."""

import random
import re

import pytest

from edited_tree import EDITS, NAMES, TREE
from marked import indexed, open_tree
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.semantics import file_meanings
from xrefd.workspace.workspace import Workspace


def answers(project):
    def summary(symbol):
        answer = find_references(project, symbol)
        return answer.symbol, answer.occurrences, answer.related, answer.notes

    return [summary(symbol) for name in NAMES for symbol in project.semantics.symbols_named(name)]


def afresh(project, *, has_index=False):
    fresh = Project(Workspace(project.workspace.root))
    for path in project.workspace.open_paths():
        fresh.workspace.set_buffer(path, project.workspace.text(path))
    return indexed(fresh) if has_index else fresh


def edit(project, name, old, new):
    path = f"{project.workspace.root}/{name}"
    text = project.workspace.text(path)
    project.workspace.set_buffer(path, text.replace(old.encode(), new.encode(), 1))
    return old.encode() in text


@pytest.fixture
def bound(monkeypatch):
    """The names of the files that searches bind."""
    paths, meanings_at = set(), file_meanings.meanings_at

    def noting(db, path, *rest):
        paths.add(path.rpartition("/")[2])
        return meanings_at(db, path, *rest)

    monkeypatch.setattr(file_meanings, "meanings_at", noting)
    return paths


@pytest.mark.parametrize("change", EDITS, ids=lambda change: re.sub(r"\W+", " ", change[2])[:30])
def test_each_kind_of_edit_is_followed(tmp_path, change):
    project, _ = open_tree(tmp_path, TREE)
    before = answers(project)
    assert edit(project, *change)
    assert answers(project) == answers(afresh(project)) != before


@pytest.mark.parametrize("seed", range(4))
def test_after_random_edits_the_answers_are_those_with_and_without_an_index(
    tmp_path, seed, monkeypatch
):
    chance, (project, _) = random.Random(seed), open_tree(tmp_path / "tree", TREE)
    indexed(project)
    for _ in range(10):
        answers(project)
        for name, *texts in chance.sample(EDITS, chance.randint(1, 3)):
            _ = edit(project, name, *texts) or (texts[1] and edit(project, name, *reversed(texts)))
        with monkeypatch.context() as patch:
            patch.setenv("XREFD_CACHE_DIR", str(tmp_path / "no index"))
            plain = afresh(project)
        assert not plain.workspace.is_ready() and project.workspace.is_done()
        assert answers(project) == answers(plain)


@pytest.mark.parametrize(
    ("change", "rebound"),
    [
        (("ir.h", "// An instruction.", "// An opcode."), {"ir.h"}),
        (("ir.h", "return parent();", "return nullptr;"), {"ir.h"}),
        (
            (
                "ir.h",
                "  Block first;",
                "  public: template <class T> void unrelated(T);\n  Block first;",
            ),
            {"ir.h"},
        ),
        (("far.cpp", "return o.size;", "return 1 + o.size;"), {"far.cpp"}),
        (("far.cpp", "int far(", "static int parent;\nint far("), {"far.cpp"}),
        (("ir.h", "using Handle", "using Unused = int;\nusing Handle"), {"ir.h"}),
    ],
)
def test_an_edit_that_changes_nothing_elsewhere_costs_only_its_file(
    tmp_path, bound, change, rebound
):
    project, _ = open_tree(tmp_path, TREE)
    answers(indexed(project))
    bound.clear()
    assert edit(project, *change)
    after = answers(project)
    assert bound == rebound
    assert after == answers(afresh(project))


def test_a_name_that_one_source_file_reads_costs_only_that_file(tmp_path, bound):
    project, _ = open_tree(
        tmp_path, TREE + '--- own.cpp\n#include "ir.h"\nint f() { return rare()->size; }'
    )
    answers(indexed(project))
    bound.clear()
    edit(project, "ir.h", "enum Kind", "Block *rare();\nenum Kind")
    answers(project)
    assert bound == {"ir.h", "own.cpp"}


def test_a_comment_in_a_file_that_sought_a_generated_name_costs_only_that_file(tmp_path, bound):
    more = '--- Ops.td\ninclude "mlir/IR/OpBase.td"\n--- a.cpp\n#include "ir.h"\n'
    project, _ = open_tree(tmp_path, TREE + more + "int f() { return UnknownOp::make()->size; }")
    answers(indexed(project))
    bound.clear()
    edit(project, "a.cpp", "int f", "/* Why. */ int f")
    answers(project)
    assert bound == {"a.cpp"}
