"""What the plugins need of the server, with no editor in between."""

from types import SimpleNamespace

import pytest

from xrefd.lsp import grouped, params
from xrefd.lsp import query as query_module
from xrefd.lsp.client import Client, WorkDone
from xrefd.lsp.folders import Folders
from xrefd.lsp.query import Query
from xrefd.lsp.settings import Settings

FILES = {
    "one/a.h": "struct A { int m; };\nstruct B { int m; };\n",
    "one/a.cpp": '#include "a.h"\nint f(A a, B b) { return a.m + b.m; }\n',
    "one/arm.cpp": "",
    "two/c.cpp": "struct C { int m; };\n",
}


@pytest.fixture
def reports():
    return []


@pytest.fixture
def client(reports):
    return Client(SimpleNamespace(notify=lambda _, sent: reports.append(sent["value"])), {})


@pytest.fixture
def search(client, tmp_path, monkeypatch):
    monkeypatch.setattr(query_module, "_SECONDS_A_TURN", 0)  # a report for every file
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    folders = Folders(client, SimpleNamespace(is_cancelled=bool, take_turns=bool), bool)
    folders.set_roots([str(tmp_path / "one"), str(tmp_path / "two")])

    def results(text):
        request = params.Search(query=text, work_done_token="w")
        query = Query(1, request, client, Settings(), {}, folders)
        query.begin_attempt()
        return grouped.search(query, request)["results"]

    yield results
    folders.stop()


def test_one_count_of_files_runs_through_all_symbols_and_trees(search, reports):
    assert [result["title"] for result in search("m")] == ["A::m", "B::m", "C::m"]
    assert [report["message"] for report in reports[1:]] == [
        "1/4 files",
        "2/4 files",
        "3/5 files",
        "4/5 files",
        "5/5 files",
        "6/6 files",  # once more, for braced lists
    ]


def test_a_bar_holds_its_place_when_the_work_starts_over(client, reports):
    bar = WorkDone(client, "Indexing", "w")
    for percentage in (40, 0, 70):
        bar.report("", percentage)
    assert [report["percentage"] for report in reports] == [0, 40, 40, 70]


def test_each_result_names_its_tree_and_keeps_files_that_match_by_path(search, tmp_path):
    one, two = search("path:arm OR defs:f")
    assert (one["root"], two["root"]) == ((tmp_path / "one").as_uri(), (tmp_path / "two").as_uri())
    assert [(file["path"], len(file["groups"])) for file in one["files"]] == [
        ("a.cpp", 1),
        ("arm.cpp", 0),
    ]
