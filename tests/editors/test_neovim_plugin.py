"""The Neovim plugin, in a real Neovim, against the installed server."""

import json
import shutil
from pathlib import Path

import pytest
from editor_setting import (
    LONG_TO_LINK,
    TWO_POPS,
    WIDE_LINE,
    crashing_program,
    eventually,
    hanging_program,
    write_tree,
)
from neovim_driver import PLUGIN, neovim

WRITE_COLUMN = WIDE_LINE.encode().index(b"Size") + 1
HEADING = "Block::Size: 5 references in 2 files, 1 undecided"


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "a tree")


@pytest.fixture
def vim(tree, tmp_path):
    with neovim(tree, tmp_path / "home") as editor:
        yield editor


@pytest.fixture
def on_size(vim):
    vim.edit("Block.cpp")
    vim.point_at("Size = 0")
    return vim


@pytest.fixture
def in_list(on_size):
    on_size.listed("Xrefd refs")
    return on_size


def test_plain_lsp_references_have_byte_columns(on_size):
    on_size.lua("vim.lsp.buf.references()")
    places = {(item["lnum"], item["col"]) for item in on_size.quickfix()}
    assert places == {(4, WRITE_COLUMN), (8, 20), (10, 18), (2, 12), (3, 33)}


def test_the_list_groups_rows_by_file_and_function(in_list):
    assert in_list.listed() == [
        HEADING,
        "Block.cpp (3)",
        "reset() (1)",
        "4 write /* größe 😀 */ B.Size = 0;",
        "total() (2)",
        "8 read unsigned Sum = A.Size;",
        "10 read return Sum + B.Size;",
        "Block.h (2)",
        "Block (1)",
        "2 def unsigned Size;",
        "isEmpty() (1)",
        "3 read bool isEmpty() const { return Size == 0; }",
        "Undecided (1)",
        "Block.cpp (1)",
        "guess() (1)",
        "13 read unsigned guess() { return undeclared().Size; }",
    ]
    folded = [line for line in range(1, 17) if in_list.api.funcs.foldclosed(line) != -1]
    assert folded == [13, 14, 15, 16]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_matches_are_highlighted_and_reached_in_either_encoding(vim, encoding):
    capabilities = {"general": {"positionEncodings": [encoding]}}
    vim.lua("vim.lsp.config('xrefd', ...)", {"capabilities": capabilities})
    vim.edit("Block.cpp")
    assert vim.lua("return vim.lsp.get_clients()[1].offset_encoding") == encoding
    vim.point_at("Size = 0")
    vim.listed("Xrefd refs")
    matches = [
        vim.api.api.buf_get_text(0, line, start, line, details["end_col"], {})
        for _, line, start, details in vim.api.api.buf_get_extmarks(0, -1, 0, -1, {"details": True})
        if details.get("hl_group") == "XrefdMatch"
    ]
    assert matches == [["Size"]] * 6
    vim.keys("4G<CR>")
    assert vim.place() == ("Block.cpp", 4, "Size = 0;")


def test_enter_folds_a_heading_and_jumps_to_a_row(in_list):
    in_list.keys("2G<CR>")
    assert in_list.api.funcs.foldclosedend(2) == 7
    in_list.keys("12G<CR>")
    assert in_list.place() == ("Block.h", 3, "Size == 0; }")
    in_list.keys("<C-o>")
    assert in_list.place() == ("Block.cpp", 4, "Size = 0;")


def test_the_preview_follows_the_cursor_and_opens_no_file(in_list):
    def previewed():
        floats = [w for w in in_list.api.windows if w.api.get_config()["relative"]]
        return [window.buffer[window.cursor[0] - 1] for window in floats]

    in_list.keys("4Gp")
    assert previewed() == [WIDE_LINE]
    in_list.api.input("10G")
    eventually(lambda: previewed() == ["  unsigned Size;"])
    assert not in_list.api.funcs.bufexists("Block.h")
    in_list.keys("q")
    assert len(in_list.api.windows) == 1


def test_next_and_previous_go_round_even_with_the_list_closed(in_list):
    in_list.keys("<Plug>(xrefd-next)<Plug>(xrefd-next)")
    assert in_list.place() == ("Block.cpp", 8, "Size;")
    in_list.keys("<Plug>(xrefd-toggle)<Plug>(xrefd-previous)<Plug>(xrefd-previous)")
    assert in_list.place() == ("Block.cpp", 13, "Size; }")
    in_list.keys("<Plug>(xrefd-toggle)")
    assert in_list.api.current.window.cursor[0] == 16


def test_filters_say_what_they_hide(on_size):
    assert on_size.listed("Xrefd refs write")[:3] == [
        "Block::Size: 1 reference in 1 file",
        "Filter (write) hides 5 of 6 rows",
        "Block.cpp (1)",
    ]
    assert "[filtered]" in on_size.lua("return require('xrefd.list').winbar()")
    assert on_size.listed("Xrefd roles")[0] == HEADING
    assert on_size.listed("Xrefd paths block -*.cpp")[1:3] == [
        "Filter (path block -*.cpp) hides 4 of 6 rows",
        "Block.h (2)",
    ]


def test_the_quickfix_list_names_functions(on_size):
    on_size.command("Xrefd! refs")
    items = on_size.quickfix()
    assert (items[0]["lnum"], items[0]["col"]) == (4, WRITE_COLUMN)
    assert items[1]["text"] == "total(): unsigned Sum = A.Size;"
    assert items[-1]["text"].startswith("guess(): [undecided] ")


def test_jumps_and_refresh_follow_unsaved_edits(in_list):
    source = in_list.api.buffers[1]
    source.append(["void grow(Block &B) {", "  B.Size++;", "}"], 1)
    in_list.keys("6G<CR>")
    assert in_list.place() == ("Block.cpp", 11, "Size;")
    assert "grow() (1)" in in_list.listed("Xrefd refresh")
    source[6] = "  Section S; S.Size = 0;"  # the line that was asked from
    assert in_list.listed("Xrefd refresh")[0] == HEADING


def unmarked(marked):
    [line] = [number for number, text in enumerate(marked) if "«" in text]
    before, name, _ = marked[line].replace("»", "«").encode().split("«".encode())
    spot = {"line": line + 1, "first": len(before), "last": len(before + name)}
    return spot, [text.replace("«", "").replace("»", "") for text in marked]


def test_names_are_followed_as_in_vs_code(vim):
    for case in json.loads(Path(__file__).with_name("moved_names.json").read_bytes()):
        (spot, before), (moved, now) = unmarked(case["before"]), unmarked(case["now"])
        origin = spot | {"lines": before, "text": before[spot["line"] - 1]}
        found = vim.lua("return require('xrefd.spots').follow(...)", origin, now)
        assert found == moved | {"fate": case["fate"]}, case["name"]


def test_identical_lines_are_told_apart_through_edits_and_refreshes(vim):
    vim.edit("Twins.cpp")
    source = vim.api.current.buffer
    vim.api.current.window.cursor = (6, 11)
    vim.listed("Xrefd refs")
    source.append([""] * 30, 0)
    vim.keys("/6 read<CR><CR>")
    assert vim.place() == ("Twins.cpp", 36, "Left;")
    vim.command("Xrefd quickfix | cclose")
    assert [item["lnum"] for item in vim.quickfix()] == [0, 31, 33, 36, 38]
    vim.listed("Xrefd refresh")
    vim.command("Xrefd previous")
    assert vim.place() == ("Twins.cpp", 33, "Left;")
    source[32] = source[35] = "  return 0;"
    assert vim.listed("Xrefd refresh")[0] == "Pair::Left: 2 references in 1 file"
    vim.command("Xrefd next")
    assert vim.place() == ("Twins.cpp", 38, "Left; }")


def test_changes_on_disk_are_noticed_and_followed(vim, tree):
    vim.edit("queue/push.cpp")
    assert vim.listed("Xrefd search Queue::Depth")[0] == "Queue::Depth: 4 references in 3 files"
    assert vim.changes() == []
    (tree / "queue/pop.cpp").write_text('#include "Queue.h"\n\n\n\n' + TWO_POPS)
    (tree / "queue/push.cpp").unlink()
    assert vim.listed("doautocmd FocusGained")[0] == "Queue::Depth: 3 references in 2 files"
    assert vim.changes() == [
        "Sources were edited since this search: refresh to see the changes",
        "Left out: 1 deleted file",
    ]
    vim.keys("/6 write<CR><CR>")
    assert vim.place() == ("pop.cpp", 9, "Depth--;")
    assert vim.listed("Xrefd refresh")[0] == "Queue::Depth: 3 references in 2 files"
    assert vim.changes() == ["Left out: 1 deleted file"]


def test_only_an_edit_makes_the_list_stale(in_list):
    in_list.keys("4G<CR>:write<CR>")
    in_list.command("Xrefd next")
    assert in_list.changes() == []
    in_list.api.input("ox<Esc>")
    eventually(in_list.changes)
    assert "[stale]" in in_list.lua("return require('xrefd.list').winbar()")


def test_a_search_by_path_lists_files(vim):
    files = ["queue/Queue.h", "queue/pop.cpp", "queue/push.cpp"]
    assert vim.listed("Xrefd search path:queue") == ["path:queue: 3 files", *files]
    vim.command("Xrefd previous")
    assert vim.place()[0] == "push.cpp"
    vim.command("Xrefd quickfix")
    assert [item["text"] for item in vim.quickfix()] == files


def test_search_works_before_any_file_is_open(vim):
    assert vim.listed("Xrefd search Block::Size")[0] == HEADING
    assert (
        vim.listed("Xrefd search Size")[0]
        == "Size (2 symbols): 7 references in 2 files, 1 undecided"
    )
    assert "total() (3)" in vim.listed("Xrefd search refs:Sum")
    vim.lua("vim.ui.select = function(items, _, choose) choose(items[#items]) end")
    assert vim.listed("Xrefd history")[0] == HEADING


def test_mistakes_get_one_line(on_size):
    on_size.command("normal! 2G")
    assert on_size.notice("Xrefd refs") == "xrefd: no name here"
    assert 'no role "wrote"' in on_size.notice("Xrefd refs wrote")
    assert 'no command "ref"' in on_size.notice("Xrefd ref")
    assert "\n" not in on_size.notice("Xrefd search refs:(Size")
    assert on_size.listed() == []


def test_labels_and_notes_reach_the_list_and_the_quickfix_list(vim):
    place = {"line": 0, "character": 0}
    row = {"range": {"start": place, "end": place}, "text": "f();", "certainty": "likely"}
    group = {"rows": [row | {"viaMacro": "CALL", "viaBase": "Base"}]}
    file = {"uri": "file:///a.c", "path": "a.c", "groups": [group]}
    result = {
        "title": "f",
        "files": [file],
        "undecided": [],
        "related": [],
        "notes": ["b.c is too large"],
    }
    answer = {"title": "f", "results": [result], "encoding": "utf-8"}
    answer["filter"] = {"roles": [], "paths": []}
    answer["snapshot"] = {"deleted": {}}
    vim.lua("require('xrefd.list').show(...); require('xrefd.quickfix').show(...)", answer)
    labelled = "[likely] [via macro CALL] [via base Base] f();"
    assert vim.listed() == [
        "f: 1 reference in 1 file (1 likely)",
        "Note: b.c is too large",
        "a.c (1)",
        "(top level) (1)",
        f"1 {labelled}",
    ]
    texts = [item["text"] for item in vim.quickfix()]
    assert texts == ["Note: b.c is too large", f"(top level): {labelled}"]


def test_a_flag_is_searched_and_its_faces_are_listed(vim, tree):
    (tree / "flag.cpp").write_text('cl::opt<bool> Fast("go-fast");\nbool f() { return Fast; }\n')
    vim.edit("flag.cpp")
    listed = vim.listed("Xrefd search -go-fast")
    assert listed[0] == "Fast: 2 references in 1 file"
    assert listed[-2:] == ["Also (1)", "spelling -go-fast"]


def test_compiler_files_are_served_and_their_namesakes_are_not(vim):
    served = {
        "Registers.td": "tablegen",
        "Kinds.def": "cpp",
        "Table.inc": "cpp",
        "toy.md": "gccmd",
        "toy.opt": "gccopt",
        "match.pd": "gccpd",
    }
    for name, filetype in served.items():
        vim.edit(name)
        assert vim.api.eval("&filetype") == filetype
    for name, filetype in {"README.md": "markdown", "page.inc": "php"}.items():
        vim.command(f"edit {name}")
        assert vim.api.eval("&filetype") == filetype
        assert "are not read" in vim.notice("Xrefd refs")
        assert not vim.is_attached()


def test_header_switches(on_size):
    on_size.command("Xrefd header")
    eventually(lambda: on_size.place()[0] == "Block.h")


def test_a_feature_can_be_left_to_another_server(vim):
    settings = {"xrefd": {"features": {"hover": False}}}
    vim.lua("vim.lsp.config('xrefd', ...)", {"settings": settings})
    vim.edit("Block.cpp")
    offers = "return vim.lsp.get_clients()[1]:supports_method(...)"
    eventually(lambda: vim.lua(offers, "textDocument/definition"))
    assert not vim.lua(offers, "textDocument/hover")


def test_health_reports_the_server(on_size):
    on_size.command("checkhealth xrefd")
    report = "\n".join(on_size.api.current.buffer)
    assert "OK xrefd " in report
    assert "Running for" in report
    assert "ERROR" not in report


def test_a_missing_server_is_explained(vim):
    vim.lua("vim.lsp.config('xrefd', { cmd = { 'xrefd-is-absent', 'serve' } })")
    assert "pipx install" in vim.notice("Xrefd search Size")
    vim.command("checkhealth xrefd")
    assert 'Cannot find "xrefd-is-absent"' in "\n".join(vim.api.current.buffer)


def test_a_program_that_crashes_or_hangs_is_explained_and_can_be_corrected(vim, tmp_path):
    def choose(program):
        vim.lua("vim.lsp.config('xrefd', { cmd = { ..., 'serve' } })", program)

    crashes, (hangs, is_hanging) = crashing_program(tmp_path), hanging_program(tmp_path)
    choose(crashes)
    vim.command("Xrefd search Size")
    told = f"xrefd: {crashes} stopped before it answered; :checkhealth xrefd says why"
    eventually(lambda: told in vim.lua("return _G.notices"))
    vim.command("checkhealth xrefd")
    assert "No module named xrefd" in "\n".join(vim.api.current.buffer)
    choose(hangs)
    vim.command("enew | Xrefd search Size")
    eventually(is_hanging)
    assert vim.notice("Xrefd cancel") == "xrefd: cancelled"
    choose("xrefd")
    assert vim.listed("Xrefd search Block::Size")[0] == HEADING
    eventually(lambda: not is_hanging())


def test_help_and_completion_know_every_command(vim, tmp_path):
    shutil.copytree(PLUGIN / "doc", tmp_path / "plugin" / "doc")
    vim.command(f"set runtimepath+={tmp_path}/plugin | helptags {tmp_path}/plugin/doc")
    vim.command("help xrefd-list")
    text = "\n".join(vim.api.current.buffer).replace("[!]", "")
    commands = vim.api.funcs.getcompletion("Xrefd ", "cmdline")
    assert "refs" in commands
    assert [name for name in commands if f":Xrefd {name}" not in text] == []
    assert vim.api.funcs.getcompletion("Xrefd refs de", "cmdline") == ["declaration", "definition"]


def test_the_status_shows_the_share_while_the_server_links(vim, tree):
    (tree / "long.cpp").write_text(LONG_TO_LINK)
    vim.edit("Block.cpp")
    assert eventually(lambda: vim.lua("return require('xrefd').status()")) == "xrefd: linking 0%"
    eventually(lambda: vim.lua("return require('xrefd').status()") == "")


def program_tree(vim, command):
    version = "return vim.fn.getbufvar('xrefd://program', 'changedtick')"
    before = vim.lua(version)
    vim.command(command)
    eventually(lambda: vim.lua(version) != before)
    return vim.api.funcs.getbufline("xrefd://program", 1, "$")


def test_questions_about_the_program_are_trees_that_lead_to_the_code(vim):
    vim.edit("Calls.cpp")
    vim.point_at("main")
    assert program_tree(vim, "Xrefd callees") == [
        "Callees of main",
        "function main()  Calls.cpp:6  1 callee",
        "  order()  Calls.cpp:6",
        "    Set::operator<()  Calls.cpp:5  [implicit]",
    ]
    vim.keys("G<CR>")
    assert vim.place() == ("Calls.cpp", 5, "< A; }")
    vim.point_at("main")
    chain = program_tree(vim, "Xrefd chains Set::Count write")
    assert chain[0] == "main → Set::Count: 1 shortest chain of 3 steps"
    vim.keys("G<CR>")
    assert vim.place() == ("Calls.cpp", 3, "Count; }")
    assert program_tree(vim, "Xrefd callers 3 write")[-1] == "      main()  Calls.cpp:6"
    vim.keys("q")
    assert program_tree(vim, "Xrefd unused")[-1] == "    member Set::Spare  Calls.cpp:2"
    impact = program_tree(vim, "Xrefd impact calls.diff")
    assert impact[0] == "Impact: 1 symbol, 1 use outside the diff, 0 broken"
    assert "not a unified diff" in vim.notice("Xrefd impact Calls.cpp")
