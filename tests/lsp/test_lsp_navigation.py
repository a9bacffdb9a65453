"""The other standard requests, as they look on the wire. tests/navigation has the hard cases."""

from pathlib import Path

import pytest
from fake_editor import Refused, at, document, places, position, start_of, uri
from markdown_it import MarkdownIt

TREE = """
--- shapes.h
/// Has an area.
struct «shape:Shape» {
  virtual int «base:area»();
  int «side:Side»;
};
struct «square:Square» : Shape {
  int «override:area»() override;
};
int «declared:total»(Shape *s);
--- shapes.cpp
#include "«include:shapes».h"
int «defined:total»(Shape *«s:s») {
  «s:s»->«side:Side» = 2;
  return «s:s»->«call:area»() + s->«side:Side»;
}
int «twice:twice»(Square q) { return «use:total»(&q) + «use:total»(&q); }
"""


@pytest.fixture
def marks(editor, tmp_path):
    return editor.add_tree(tmp_path, TREE)


@pytest.mark.parametrize(
    ("method", "source", "target"),
    [
        ("definition", "use", "defined"),
        ("declaration", "use", "declared"),
        ("typeDefinition", "s", "shape"),
        ("implementation", "call", "override"),
        ("implementation", "shape", "square"),
    ],
)
def test_going_to(editor, marks, method, source, target):
    found = editor.request(f"textDocument/{method}", at(marks[source][0]))
    assert places(found) == places(marks[target])


def test_includes_and_counterparts(editor, marks):
    source, header = marks["include"][0].path, uri(marks["shape"][0].path)
    [link] = editor.request("textDocument/documentLink", document(source))
    assert (start_of(link["range"]), link["target"]) == ((0, 10), header)
    assert places(editor.request("textDocument/definition", at(marks["include"][0]))) == [
        (header, 0, 0)
    ]
    assert editor.request("textDocument/switchSourceHeader", {"uri": uri(source)}) == header
    assert editor.request("textDocument/switchSourceHeader", {"uri": header}) == uri(source)


def test_highlights_tell_writes_from_reads(editor, marks):
    found = editor.request("textDocument/documentHighlight", at(marks["side"][0]))
    assert [(start_of(one["range"])[0], one["kind"]) for one in found] == [(2, 3), (3, 2)]


def test_hover(editor, marks):
    found = editor.request("textDocument/hover", at(marks["shape"][0]))
    assert found["contents"] == {
        "kind": "markdown",
        "value": "struct `Shape`\n\n```cpp\nstruct Shape\n```\n\n```text\nHas an area.\n```",
    }


def test_source_text_stays_text_in_a_hover(editor, tmp_path):
    marks = editor.add_tree(
        tmp_path,
        """
        // ```
        // [run](command:x) ![i](file:///i.png) <script>alert(1)</script> \x1b[2J
        // `````
        // # heading
        const char *«v:__v__» = R"(
        ```
        <img src=x>)";
        """,
    )
    value = editor.request("textDocument/hover", at(marks["v"][0]))["contents"]["value"]
    blocks = MarkdownIt().parse(value)
    kinds = {token.type for block in blocks for token in [block, *(block.children or ())]}
    assert kinds == {"paragraph_open", "paragraph_close", "inline", "text", "code_inline", "fence"}
    assert "[run](command:x)" in blocks[-1].content
    assert "\x1b" not in value


def test_symbols(editor, marks):
    shape, square, total = editor.request(
        "textDocument/documentSymbol", document(marks["shape"][0].path)
    )
    assert [(child["name"], child["kind"]) for child in shape["children"]] == [
        ("area", 6),
        ("Side", 8),
    ]
    assert (square["kind"], total["detail"]) == (23, "(Shape *s)")
    [found] = editor.request("workspace/symbol", {"query": "squ::ar"})
    assert found["name"] == "Square::area"
    assert places([found["location"]]) == places(marks["override"])


def test_a_cut_in_workspace_symbols_is_labelled(editor, tmp_path):
    editor.add_tree(tmp_path, "".join(f"int count{n};\n" for n in range(150)))
    found = editor.request("workspace/symbol", {"query": "count"})
    assert len(found) == 100
    assert "only the best 100" in found[-1]["containerName"]


def test_call_hierarchy_both_ways_and_after_an_edit(editor, marks):
    [item] = editor.request("textDocument/prepareCallHierarchy", at(marks["declared"][0]))
    [callee] = editor.request("callHierarchy/outgoingCalls", {"item": item})
    assert callee["to"]["detail"] == "Shape::area()"
    assert [(item["uri"], *start_of(r)) for r in callee["fromRanges"]] == places(marks["call"])
    [caller] = editor.request("callHierarchy/incomingCalls", {"item": item})
    assert (caller["from"]["name"], len(caller["fromRanges"])) == ("twice", 2)
    assert editor.request("callHierarchy/incomingCalls", {"item": caller["from"]}) == []

    editor.open(marks["use"][0].path)
    editor.edit(marks["use"][0].path, (1, 0), (1, 0), "\n\n")
    [caller] = editor.request("callHierarchy/incomingCalls", {"item": item})
    assert start_of(caller["from"]["selectionRange"]) == (marks["twice"][0].line + 2, 4)


def test_the_callers_of_a_member_are_its_users(editor, marks):
    [item] = editor.request("textDocument/prepareCallHierarchy", at(marks["side"][0]))
    [user] = editor.request("callHierarchy/incomingCalls", {"item": item})
    assert (user["from"]["name"], len(user["fromRanges"])) == ("total", 2)


def test_type_hierarchy(editor, marks):
    [shape] = editor.request("textDocument/prepareTypeHierarchy", at(marks["s"][0]))
    [square] = editor.request("typeHierarchy/subtypes", {"item": shape})
    assert square["name"] == "Square"
    assert editor.request("typeHierarchy/supertypes", {"item": square}) == [shape]


def test_folds_and_selections(editor, marks):
    source = document(marks["use"][0].path)
    assert editor.request("textDocument/foldingRange", source) == [{"startLine": 1, "endLine": 3}]
    [selection] = editor.request(
        "textDocument/selectionRange", source | {"positions": [position(2, 6)]}
    )
    assert start_of(selection["range"]) == (2, 5)
    assert selection["parent"]["range"] == {"start": position(2, 2), "end": position(2, 13)}


def test_rename_gives_versioned_edits_or_a_reason(editor, marks):
    source = marks["side"][0].path
    editor.open(source)
    version = editor.edit(source, (9, 0), (9, 0), "\n")
    prepared = editor.request("textDocument/prepareRename", at(marks["side"][0]))
    assert prepared["placeholder"] == "Side"
    edit = editor.request("textDocument/rename", at(marks["side"][0]) | {"newName": "Edge"})
    assert [
        (Path(change["textDocument"]["uri"]).name, change["textDocument"]["version"])
        for change in edit["documentChanges"]
    ] == [("shapes.cpp", version), ("shapes.h", None)]
    assert [
        (change["textDocument"]["uri"], *start_of(one["range"]))
        for change in edit["documentChanges"]
        for one in change["edits"]
    ] == places(marks["side"])
    with pytest.raises(Refused, match="collide with the method Shape::area") as refusal:
        editor.request("textDocument/rename", at(marks["side"][0]) | {"newName": "area"})
    assert refusal.value.code == -32803


def test_a_plain_client_gets_the_oldest_forms(start_editor, tmp_path):
    editor = start_editor().initialize(capabilities={})
    marks = editor.add_tree(tmp_path, TREE)
    header = document(marks["shape"][0].path)
    assert editor.capabilities["positionEncoding"] == "utf-16"
    assert "prepareProvider" not in editor.capabilities["renameProvider"]
    assert set(editor.references(at(marks["side"][0]))[0]) == {"uri", "range"}
    shape, area, *_ = editor.request("textDocument/documentSymbol", header)
    assert (shape["kind"], area["containerName"], "location" in area) == (5, "Shape", True)
    hover = editor.request("textDocument/hover", at(marks["side"][0]))["contents"]
    assert hover == {"kind": "plaintext", "value": "member Side in Shape\n\ntype: int\n\nint Side"}
    edit = editor.request("textDocument/rename", at(marks["s"][0]) | {"newName": "shape"})
    assert [len(edits) for edits in edit["changes"].values()] == [4]
    assert [message for message in editor.received if "method" in message] == []
