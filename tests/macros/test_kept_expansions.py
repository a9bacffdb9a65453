"""An expansion is kept across edits and runs, but never past a change to what it rests on."""

import pytest

from marked import open_tree
from xrefd.cpp.binding import expansions
from xrefd.cpp.macros import sites
from xrefd.features.project import Project
from xrefd.workspace.workspace import Workspace

TREE = """
--- macros.h
--- kinds.def
KIND(«entry:Add»)
--- main.cpp
#include "macros.h"
enum Kind {
#include "kinds.def"
};
int f() { return «use:KAdd»; }
"""
MACRO = "#define KIND(name) K##name,\n"


@pytest.fixture
def runs(monkeypatch):
    """One entry for each expansion. All are stored, however small."""
    done, expand = [], sites.expand_site
    monkeypatch.setattr(sites, "expand_site", lambda *given: done.append(1) or expand(*given))
    monkeypatch.setattr(expansions, "_WORTH_STORING", 0)
    return done


def origin(project, marks):
    (use,) = marks["use"]
    symbols = project.semantics.symbols_at(use.path, use.offset)
    return [(place.path, place.offset) for symbol in symbols for place in symbol.origins[:1]]


def test_a_second_run_expands_nothing(tmp_path, runs):
    project, marks = open_tree(tmp_path, TREE.replace("--- kinds", MACRO + "--- kinds"))
    assert origin(project, marks) == [marks["entry"][0][:2]] and runs
    runs.clear()
    assert origin(Project(Workspace(str(tmp_path))), marks) == [marks["entry"][0][:2]]
    assert not runs


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_macro_that_comes_and_goes_in_a_header(tmp_path, runs, is_restarted):
    """The first expansion does not read the header, since it finds no macro there."""
    tree = TREE.replace("--- kinds.def\n", "--- kinds.def\nKAdd_KAdd, KAdd2 = sizeof(KAdd),\n")
    project, marks = open_tree(tmp_path, tree)
    for text in "", MACRO, MACRO.replace("K##", "L##"), MACRO:
        (tmp_path / "macros.h").write_text(text)
        project.workspace.refresh()
        if is_restarted:
            project = Project(Workspace(str(tmp_path)))
        assert origin(project, marks) == ([marks["entry"][0][:2]] if text == MACRO else [])
        assert runs


CALLS = """
--- switch.def
--- macros.h
#include "switch.def"
#ifdef WIDE
#define COUNTER(name) int wide_##name; const char *name##_label = #name;
#else
#define COUNTER(name) int narrow_##name; const char *name##_label = #name;
#endif
--- main.cpp
#include "macros.h"
COUNTER(hits)
COUNTER(«entry:misses»)
int f() { return «bare:misses» + «first:narrow_hits» + «use:narrow_misses»; }
"""


def test_a_call_that_did_not_spell_one_name_is_still_read_for_another(tmp_path):
    project, marks = open_tree(tmp_path, CALLS)
    assert origin(project, {"use": marks["bare"]}) == []
    assert origin(project, marks) == [marks["entry"][0][:2]]


def test_each_call_rests_on_what_its_header_read_for_the_first(tmp_path, runs):
    project, marks = open_tree(tmp_path, CALLS)
    assert origin(project, {"use": marks["first"]}) and origin(project, marks)
    (tmp_path / "switch.def").write_text("#define WIDE\n")
    assert origin(Project(Workspace(str(tmp_path))), marks) == []
