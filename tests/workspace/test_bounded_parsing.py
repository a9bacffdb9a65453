"""No file can take a server's time or memory without bound, and what that costs is said."""

import pytest

from faulty_workers import let_no_worker_start, make_workers_faulty
from marked import check, open_tree
from xrefd.cpp.syntax import grammars
from xrefd.features.references import find_references
from xrefd.workspace import facts_cache, pool

TREE = """
--- a.h
extern int «x:limit»;
--- table.cpp
#include "a.h"
int table[] = {{ {padding} «x:limit» }};
"""
FILLER = "1, " * 2000


@pytest.mark.parametrize("has_workers", [True, False])
def test_a_large_body_is_parsed_whole(tmp_path, monkeypatch, has_workers):
    if not has_workers:
        let_no_worker_start(monkeypatch)
    monkeypatch.setattr(facts_cache, "LARGEST_PARSE", 1000)
    check(tmp_path, TREE.format(padding=FILLER))


def test_a_small_one_needs_no_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "Worker", lambda *_: pytest.fail("a worker was started"))
    check(tmp_path, TREE.format(padding=FILLER))


@pytest.mark.parametrize("fault", ["crash", "spin"])
def test_one_that_ends_its_worker_is_named_in_the_answer(tmp_path, monkeypatch, fault):
    make_workers_faulty(monkeypatch)
    monkeypatch.setattr(facts_cache, "LARGEST_PARSE", 1000)
    monkeypatch.setattr(facts_cache, "PATIENCE", 0.1)
    project, marks = open_tree(tmp_path, TREE.format(padding=f"{FILLER} /* {fault} */"))
    [symbol] = project.semantics.symbols_at(*marks["x"][0][:2])
    assert find_references(project, symbol).notes == [
        f"{tmp_path}/table.cpp may hold limit, but was skipped: it crashed or stalled the parser"
    ]


def test_a_parser_that_runs_out_of_time_costs_certainty_or_a_note(tmp_path, monkeypatch):
    declarations = "".join(f"int n{n};" for n in range(500))
    body = f"struct S {{ int size; }} s; int f() {{ {declarations} return (s).size + «x:limit»; }}"
    fixture = f"--- a.h\nint «x:limit»; {body}\n--- b.cpp\n{declarations} extern int limit;"
    project, marks = open_tree(tmp_path, fixture)
    [symbol] = project.semantics.symbols_at(*marks["x"][0][:2])
    monkeypatch.setattr(grammars, "_SECONDS", -1)
    answer = find_references(project, symbol)
    assert [row.offset for row in answer.occurrences] == [mark.offset for mark in marks["x"]]
    assert project.workspace.facts(marks["x"][0].path).errors
    assert [note.partition(" ")[0] for note in answer.notes] == [f"{tmp_path}/b.cpp"]
