"""No file can take a server's time or memory without bound, and what that costs is said."""

import os
import signal
import sys

import pytest

from marked import check, open_tree
from xrefd.cpp.syntax import grammars, reader
from xrefd.features.locate import symbols_at
from xrefd.features.references import find_references
from xrefd.workspace import facts_cache

TREE = """
--- a.h
extern int «x:limit»;
--- table.cpp
#include "a.h"
int table[] = {{ {padding} «x:limit» }};
"""
FILLER = "1, " * 2000


def test_a_large_body_is_parsed_in_another_process(tmp_path, monkeypatch):
    monkeypatch.setattr(facts_cache, "LARGEST_PARSE", 1000)
    check(tmp_path, TREE.format(padding=FILLER))


@pytest.mark.skipif(sys.platform != "linux", reason="copies are made only on Linux")
def test_one_that_ends_that_process_is_named_in_the_answer(tmp_path, monkeypatch):
    def read_body(*_):
        os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr(facts_cache, "LARGEST_PARSE", 1000)
    project, marks = open_tree(tmp_path, TREE.format(padding=FILLER))
    [symbol] = symbols_at(project, *marks["x"][0][:2])
    monkeypatch.setattr(reader.Reader, "read_body", read_body)
    assert find_references(project, symbol).notes == [
        f"{tmp_path}/table.cpp may hold limit, but was skipped: it crashed or stalled the parser"
    ]


def test_a_parser_that_runs_out_of_time_costs_certainty_or_a_note(tmp_path, monkeypatch):
    declarations = "".join(f"int n{n};" for n in range(500))
    body = f"struct S {{ int size; }} s; int f() {{ {declarations} return (s).size + «x:limit»; }}"
    fixture = f"--- a.h\nint «x:limit»; {body}\n--- b.cpp\n{declarations} extern int limit;"
    project, marks = open_tree(tmp_path, fixture)
    [symbol] = symbols_at(project, *marks["x"][0][:2])
    monkeypatch.setattr(grammars, "_SECONDS", -1)
    answer = find_references(project, symbol)
    assert [row.offset for row in answer.occurrences] == [mark.offset for mark in marks["x"]]
    assert project.workspace.facts(marks["x"][0].path).errors
    assert [note.partition(" ")[0] for note in answer.notes] == [f"{tmp_path}/b.cpp"]
