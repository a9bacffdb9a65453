"""Progress, partial results, cancellation, and what happens while a query runs."""

import pytest
from fake_editor import Refused, at, document, places, position

pytestmark = pytest.mark.slow

FILES, USES = 120, 150
CANCELLED = -32800


@pytest.fixture
def member(editor, tmp_path):
    """One whose references take many turns to find."""
    body = "  s.m++;\n" * USES
    for number in range(FILES):
        text = f'#include "s.h"\nstatic void f{number}(S s) {{\n{body}}}\n'
        (tmp_path / f"{number:03}.cpp").write_text(text)
    return editor.add_tree(tmp_path, "--- s.h\nstruct S { int «m:m»; };\n")["m"][0]


def start_search(editor, member, **tokens):
    """Returns once the query is running."""
    asked = editor.ask("textDocument/references", at(member) | {"workDoneToken": "w"} | tokens)
    editor.wait(lambda message: message.get("params", {}).get("token") == "w")
    return asked


def replies(editor):
    return [message["id"] for message in editor.received if "method" not in message]


def test_progress_and_partial_results(editor, member):
    assert editor.result(start_search(editor, member, partialResultToken="p")) == []
    parts = editor.progress("p")
    streamed = places([location for part in parts for location in part])
    assert len(parts) > 1
    assert len(set(streamed)) == len(streamed) == FILES * USES + 1
    begin, *reports, end = editor.progress("w")
    assert (begin["kind"], begin["title"], end["kind"]) == (
        "begin",
        "Finding references to m",
        "end",
    )
    assert reports[-1]["message"].endswith(f"/{FILES + 1} files")


@pytest.mark.parametrize("method", ["$/cancelRequest", "window/workDoneProgress/cancel"])
def test_a_running_query_can_be_cancelled(editor, member, method):
    asked = start_search(editor, member)
    editor.notify(method, {"id": asked, "token": "w"})
    with pytest.raises(Refused) as refusal:
        editor.result(asked)
    assert refusal.value.code == CANCELLED
    assert editor.progress("w")[-1] == {"kind": "end"}
    assert len(editor.request("textDocument/documentHighlight", at(member))) == 1


def test_each_request_sees_the_text_as_it_was_when_asked(editor, member):
    long = start_search(editor, member)
    editor.open(member.path)
    editor.edit(member.path, (0, 15), (0, 16), "renamed")
    short = editor.ask("textDocument/hover", document(member.path) | {"position": position(0, 16)})
    assert "renamed" in editor.result(short)["contents"]["value"]
    assert len(editor.result(long)) == FILES * USES + 1
    assert replies(editor) == [short, long]
    assert len(editor.request("textDocument/documentHighlight", at(member))) == 1


def test_a_change_on_disk_during_a_query_is_in_its_answer(editor, member, tmp_path):
    asked = start_search(editor, member)
    (tmp_path / "000.cpp").write_text("")
    editor.files_changed(tmp_path / "000.cpp")
    assert len(editor.result(asked)) == (FILES - 1) * USES + 1


def test_indexing_reports_progress_once_the_token_is_accepted(editor, member):
    created = editor.wait(lambda m: m.get("method") == "window/workDoneProgress/create")
    token = created["params"]["token"]
    editor.wait(lambda m: m.get("params") == {"token": token, "value": {"kind": "end"}})
    begin, *reports, _ = editor.progress(token)
    assert begin["title"] == "Indexing"
    percentages = [report["percentage"] for report in reports]
    assert percentages == sorted(percentages)


def test_a_half_typed_table_does_not_hold_up_other_files(start_editor, tmp_path):
    rows = "".join(f'  {{ K, "row", {number} }},\n' for number in range(30_000))
    (tmp_path / "small.c").write_text("int one;")
    editor = start_editor().initialize(tmp_path)
    editor.open(tmp_path / "table.c", f"enum {{ K }};\nstruct E table[] = {{ {{ K, f(\n{rows}")

    def highlights(name, column):
        params = document(tmp_path / name) | {"position": position(0, column)}
        return editor.ask("textDocument/documentHighlight", params)

    slow, quick = highlights("table.c", 7), highlights("small.c", 4)
    assert (len(editor.result(slow)), len(editor.result(quick))) == (30_002, 1)
    assert [reply["id"] for reply in editor.received if "result" in reply][-2:] == [quick, slow]
