"""The standard references request, and our own two."""

import pytest
from fake_editor import Refused, at, document, places, position, start_of, uri

TREE = """
--- pass.h
namespace opt {
struct Pass {
  int «size:Size»;
  void grow();
};
struct Other { int Size; };
}
#define SIZE_OF(p) (static_cast<opt::Pass *>(p)->«size:Size»)
--- pass.cpp
#include "pass.h"
void opt::Pass::grow() {
  «size:Size» = 1;
  struct Local { int get(Pass p) { return p.«inner:Size»; } };
  int twice = 2 * «size:Size»;
}
void reset(void *p) { ++«call:SIZE_OF»(p); }
template <class T> int any(T t) { return t.«unsure:Size»; }
"""


@pytest.fixture
def marks(editor, tmp_path):
    return editor.add_tree(tmp_path, TREE)


def test_the_list_is_in_group_order_and_names_containers(editor, marks):
    found = editor.references(at(marks["size"][0]))
    assert places(found) == places([*marks["size"][:2], *marks["inner"], *marks["size"][2:]])
    assert [location["containerName"] for location in found] == [
        "opt::Pass::grow",
        "opt::Pass::grow",
        "opt::Pass::grow::Local::get",
        "opt::Pass",
        "SIZE_OF",
    ]


def test_declarations_are_left_out_on_request(editor, marks):
    found = places(editor.references(at(marks["size"][0]), declarations=False))
    assert len(found) == 4
    assert places(marks["size"])[2] not in found


def test_undecided_uses_are_counted_or_else_included(editor, marks):
    [unsure] = places(marks["unsure"])
    assert unsure not in places(editor.references(at(marks["size"][0])))
    [message] = editor.messages()
    assert "1 undecided use of Size was left out" in message
    editor.configure(includeUndecided=True)
    assert unsure in places(editor.references(at(marks["size"][0])))
    assert editor.messages() == [message]


def test_a_name_with_no_declaration_says_so(editor, tmp_path):
    marks = editor.add_tree(tmp_path, "void f() { «p:puts»(0); «p:puts»(0); }")
    assert places(editor.references(at(marks["p"][0]))) == places(marks["p"])
    assert "no declaration of puts" in editor.messages()[0]


def test_our_request_gives_groups_roles_and_macro_calls(editor, marks):
    [result] = editor.request("xrefd/references", at(marks["size"][0]))["results"]
    assert result["title"] == "opt::Pass::Size"
    assert result["symbol"]["kind"] == "member"
    assert places([result["symbol"]["location"]]) == places(marks["size"][2:3])
    assert [
        (file["path"], group["name"], [row["role"] for row in group["rows"]])
        for file in result["files"]
        for group in file["groups"]
    ] == [
        ("pass.cpp", "grow", ["write", "read"]),
        ("pass.cpp", "get", ["read"]),
        ("pass.cpp", "reset", ["write"]),
        ("pass.h", "Pass", ["definition"]),
        ("pass.h", "SIZE_OF", ["read"]),
    ]
    [call] = result["files"][0]["groups"][2]["rows"]
    assert (call["viaMacro"], call["text"]) == (
        "SIZE_OF",
        "void reset(void *p) { ++SIZE_OF(p); }",
    )
    [unsure] = result["undecided"][0]["groups"][0]["rows"]
    assert unsure["certainty"] == "undecided"
    assert start_of(unsure["range"]) == places(marks["unsure"])[0][1:]


def test_our_request_filters_by_role(editor, marks):
    reply = editor.request("xrefd/references", at(marks["size"][0]) | {"roles": ["write"]})
    [file] = reply["results"][0]["files"]
    assert [group["name"] for group in file["groups"]] == ["grow", "reset"]


def test_no_name_gives_null(editor, marks):
    nowhere = document(marks["size"][0].path) | {"position": position(2, 0)}
    assert editor.request("xrefd/references", nowhere) is None
    assert editor.references(nowhere) is None


def test_search_takes_a_name_or_a_query(editor, marks):
    def titles(query):
        return [r["title"] for r in editor.request("xrefd/search", {"query": query})["results"]]

    assert titles("Size") == ["opt::Pass::Size", "opt::Other::Size"]
    assert titles("Other::Size") == ["opt::Other::Size"]
    query = {"query": "refs:twice", "textDocument": {"uri": uri(marks["size"][0].path)}}
    [result] = editor.request("xrefd/search", query)["results"]
    [group] = result["files"][0]["groups"]
    assert (result["symbol"], group["name"], group["rows"][0]["certainty"]) == (None, "grow", None)
    [result] = editor.request("xrefd/search", {"query": "path:pass.h"})["results"]
    assert [file["path"] for file in result["files"]] == ["pass.h"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [("refs:(a", "query"), ("", "empty"), ("Pass::Sise", "Pass::Size"), ("x" * 5000, "length")],
)
def test_a_bad_search_is_refused_in_one_line(editor, marks, query, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        editor.request("xrefd/search", {"query": query})
    assert "\n" not in str(refusal.value)


def test_a_cut_in_the_number_of_symbols_is_told(editor, tmp_path):
    editor.add_tree(tmp_path, "".join(f"struct S{n} {{ int m; }};\n" for n in range(25)))
    results = editor.request("xrefd/search", {"query": "m"})["results"]
    assert len(results) == 20
    assert "only 20 of 25 symbols" in results[0]["notes"][0]
