"""Floors and properties on GCC's own sources, with no compiler to ask."""

import random
from collections import Counter

import pytest

from debian_sources import gcc_tree  # noqa: F401
from marked import db_of
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.facts import Form
from xrefd.model.symbols import Certainty, Kind
from xrefd.workspace.indexer import Indexer
from xrefd.workspace.workspace import Workspace

FILES = ("cfgloopmanip.cc", "tree-ssa-dom.cc", "lra-lives.cc", "cgraphclones.cc", "cp/lambda.cc")


@pytest.fixture(scope="module")
def gcc(gcc_tree, tmp_path_factory):  # noqa: F811
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XREFD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        project = Project(Workspace(str(gcc_tree)))
    Indexer(project.workspace).run(quick=True)
    paths = [f"{gcc_tree}/gcc/{name}" for name in FILES]
    for path in paths:
        db_of(project).file(path).facts.complete()
    return project, paths


def test_files_parse_and_members_bind(gcc):
    project, paths = gcc
    counts = Counter()
    for path in paths:
        file = db_of(project).file(path)
        assert not file.facts.errors, path
        for use in list(file.uses):
            if use.form in (Form.DOT, Form.ARROW):
                counts[project.semantics.meaning_at(path, use.offset).certainty] += 1
    assert counts.total() > 1000
    assert counts[Certainty.BOUND] >= 0.98 * counts.total(), counts


def test_references_are_symmetric(gcc):
    project, paths = gcc
    chance, compared = random.Random(1), 0

    def asked_at(path, offset):
        symbol = project.semantics.symbols_at(path, offset)[0]
        return symbol, find_references(project, symbol, within=paths).occurrences

    for path in paths:
        for offset in chance.sample(sorted(db_of(project).file(path).facts.use_index), 40):
            symbol, rows = asked_at(path, offset)
            bound = [row for row in rows if row.certainty is Certainty.BOUND]
            if symbol.kind is Kind.UNKNOWN:
                continue
            for row in chance.sample(bound, min(2, len(bound))):
                if len(project.semantics.symbols_at(row.path, row.offset)) == 1:
                    assert asked_at(row.path, row.offset)[1] == rows, (symbol, row)
                    compared += 1
    assert compared > 250
