"""The packaged extension, in a real VS Code, against the installed server.

A window takes long to open, so the tests share one. Each starts from a search of its own.
"""

import json

import pytest
from editor_setting import (
    FILES,
    LONG_TO_LINK,
    TWO_POPS,
    WIDE_LINE,
    crashing_program,
    editor_environment,
    eventually,
    hanging_program,
    write_program,
    write_tree,
)
from vscode_driver import QUIET_SETTINGS, Window, chromium, code_server, write_settings

WRITE_COLUMN = len(WIDE_LINE[: WIDE_LINE.index("Size")].encode("utf-16-le")) // 2 + 1
HEADING = "Block::Size: 5 references in 2 files, 1 undecided"
WRITES = ["Block.cpp 1", " reset() 1", "  4 /* größe 😀 */ B.Size = 0;"]
ALL_ROWS = [
    "Block.cpp 3",
    " reset() 1",
    "  4 /* größe 😀 */ B.Size = 0;",
    " total() 2",
    "  8 unsigned Sum = A.Size;",
    "  10 return Sum + B.Size;",
    "Block.h 2",
    " Block 1",
    "  2 unsigned Size;",
    " isEmpty() 1",
    "  3 …ty() const { return Size == 0; }",
    "Undecided 1",
]
GCC_FILES = {
    "gcc/gcc.cc": "",
    "gcc/tree.def": "",
    "gcc/rtl.def": "",
    "gcc/config/toy/toy.md": ';; Toy.\n(define_insn "nop"\n [(const_int 0)]\n "toy_fast"\n "")\n',
    "gcc/config/toy/toy.opt": "; Options.\n\nmfast\nTarget Var(toy_fast)\nGo fast.\n",
    "gcc/config/toy/toy.cc": "void pad() {\n  if (toy_fast)\n    gen_nop();\n}\n",
    "gcc/match.pd": "/* Patterns.  */\n(match (cheap @0)\n (negate @0))\n",
    "gcc/fold.cc": "bool fold(tree t) {\n  return gimple_cheap(t, 0, 0);\n}\n",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("vscode")


@pytest.fixture(scope="module")
def open_window(home):
    write_settings(home, "User", QUIET_SETTINGS)
    write_settings(home, "Machine", {})
    with chromium() as browser, code_server(home, editor_environment(home)) as address:
        yield lambda place: Window(browser, address, place)


@pytest.fixture(scope="module")
def tree(home):
    return write_tree(home / "a tree")


@pytest.fixture(scope="module")
def window(open_window, tree):
    window = open_window(tree)
    window.open("Block.cpp")
    window.wait_for_server("ready")
    return window


@pytest.fixture(scope="module")
def multi_root(open_window, home):
    """It is not trusted, and names a program of its own as the server."""
    app = write_tree(home / "app", {"main.cpp": "void pad();\nint main() { pad(); }\n"})
    write_program(app / "own", f"touch '{home}/own-ran'; exec '{home}/.local/bin/xrefd' \"$@\"")
    write_tree(home / "compiler", GCC_FILES)
    folders = [{"path": "app"}, {"path": "compiler"}]
    workspace = home / "both.code-workspace"
    workspace.write_text(json.dumps({"folders": folders, "settings": {"xrefd.path": "./own"}}))
    window = open_window(workspace)
    window.open("main.cpp")
    window.wait_for_server("ready")
    return window


@pytest.fixture
def found(window):
    window.keys.press("Escape")
    if window.rows() == ALL_ROWS:  # the last answer must not pass for the new one
        window.row("Block.cpp").click()
        eventually(lambda: window.rows() != ALL_ROWS)
    window.open("Block.cpp")
    window.go_to(4, WRITE_COLUMN)
    window.keys.press("Shift+Alt+U")
    window.view.locator(":focus").wait_for()  # the view takes the focus with its answer
    window.wait_for_rows(ALL_ROWS)
    return window


def search(window, query):
    window.run("xrefd: Search")
    window.answer("xrefd: Search", query)


def test_the_menu_opens_the_tree_and_a_click_lands_on_the_line(window):
    window.open("Block.cpp")
    window.go_to(8, 21)
    window.keys.press("Shift+F10")
    window.page.get_by_role("menuitem", name="Find References by Function").hover()
    window.keys.press("Enter")
    window.wait_for_rows(ALL_ROWS)
    window.wait_for_message(HEADING)
    assert window.view.locator(".highlight").all_inner_texts() == ["Size"] * 5
    assert window.row("B.Size = 0").locator(".codicon-edit").count() == 1
    window.row("Size == 0").click()
    window.wait_for_tab("Block.h")
    window.wait_for_status("Ln 3, Col 37 (4 selected)")


def test_undecided_uses_unfold(found):
    found.row("Undecided").click()
    found.row("undeclared().Size").click()
    found.wait_for_status("Ln 13,")


def test_next_and_previous_go_round(found):
    for key, line in [("F4", 4), ("F4", 8), ("Shift+F4", 4), ("Shift+F4", 13)]:
        found.keys.press(key)
        found.wait_for_status(f"Ln {line},")
        found.wait_for_status("(4 selected)")
    for _ in range(3):
        found.keys.press("F4")
    found.wait_for_status("Ln 10,")


def test_filters_say_what_they_hide_and_so_does_the_copy(found):
    found.run("xrefd: Filter by Role")
    found.pick("write")
    found.page.get_by_role("button", name="OK", exact=True).click()
    found.wait_for_rows(WRITES)
    found.wait_for_message("Filter (write)")
    assert (
        found.message() == "Block::Size: 1 reference in 1 file. ⚠ Filter (write) hides 5 of 6 rows."
    )
    found.run("xrefd: Copy as Listing")
    copied = eventually(lambda: found.page.evaluate("navigator.clipboard.readText()"))
    assert copied.splitlines()[1:] == [
        "Filter (write) hides 5 of 6 rows",
        "",
        "Block.cpp",
        "  reset() (1)",
        f"    4 {WIDE_LINE.strip()}  [write]",
    ]
    found.run("xrefd: Clear Filters")
    found.wait_for_rows(ALL_ROWS)
    found.run("xrefd: Filter by Path")
    found.answer("Filter by Path", "*.h")
    found.wait_for_rows(ALL_ROWS[6:11])
    found.wait_for_message("Filter (path *.h) hides 4 of 6 rows")


def test_search_and_history(found):
    search(found, "refs:Sum")
    found.row("Sum += S.Size").wait_for()
    search(found, "Size")
    found.wait_for_message("Size (2 symbols): 7 references in 2 files, 1 undecided")
    found.row("Section::Size").wait_for()
    search(found, "refs:(Size")
    found.press_in_notice("query", "Edit Query")
    found.page.locator(".quick-input-title", has_text="xrefd: Search").wait_for()
    assert found.input.input_value() == "refs:(Size"
    found.answer("xrefd: Search", "path:queue")
    found.wait_for_rows(["Queue.h queue", "pop.cpp queue", "push.cpp queue"])
    found.wait_for_message("path:queue: 3 files.")
    assert found.message() == "path:queue: 3 files."
    found.row("Queue.h").click()
    found.wait_for_tab("Queue.h")
    found.run("xrefd: Show History")
    found.pick("Block::Size")
    found.wait_for_rows(ALL_ROWS)


def test_jumps_and_refresh_follow_unsaved_edits(found):
    found.go_to(2, 1)
    found.keys.press("Enter")
    found.keys.insert_text("int peek(Block &B) { return B.Size; }")
    try:
        found.wait_for_message("Sources were edited")
        found.row("Sum = A.Size").click()
        found.wait_for_status("Ln 9,")
        found.run("xrefd: Refresh")
        found.wait_for_message("6 references")
        found.row("peek()").wait_for()
    finally:
        found.run("File: Revert File")


def test_identical_lines_are_told_apart_through_edits_and_refreshes(window):
    window.open("Twins.cpp")
    window.go_to(6, 12)
    window.keys.press("Shift+Alt+U")
    window.row("second()").wait_for()
    window.view.locator(":focus").wait_for()
    window.keys.press("F4")
    window.wait_for_status("Ln 1, Col 23 (4 selected)")
    try:
        window.keys.press("Home")
        window.keys.insert_text("\n" * 30)
        window.wait_for_message("Sources were edited")
        window.row("6  return P.Left").click()
        window.wait_for_status("Ln 36, Col 16 (4 selected)")
        window.keys.press("Control+1")
        window.keys.insert_text("Right")  # over the name that was asked about
        window.run("xrefd: Refresh")
        window.wait_for_message("Pair::Left: 3 references")
        window.row("33  return P.Left").wait_for()
        window.keys.press("F4")
        window.wait_for_status("Ln 38, Col 36 (4 selected)")
    finally:
        window.run("File: Revert File")


def test_the_status_item_shows_the_share_while_the_server_links(window, tree):
    window.open("Block.cpp")
    (tree / "long.cpp").write_text(LONG_TO_LINK)
    try:
        window.run("xrefd: Restart Server")
        window.wait_for_status("xrefd: linking")
        window.wait_for_server("ready")
    finally:
        (tree / "long.cpp").unlink()


def test_changes_on_disk_are_noticed_and_followed(window, tree):
    window.open("push.cpp")
    search(window, "Queue::Depth")
    window.row("drop()").wait_for()
    window.wait_for_message("Queue::Depth: 4 references in 3 files.")
    assert window.message() == "Queue::Depth: 4 references in 3 files."
    try:
        (tree / "queue/pop.cpp").write_text('#include "Queue.h"\n\n\n\n' + TWO_POPS)
        window.wait_for_message("Sources were edited")
        window.row("6  Q.Depth--").click()
        window.wait_for_status("Ln 9, Col 10 (5 selected)")
        (tree / "queue/push.cpp").unlink()  # VS Code still holds its document
        window.wait_for_message("Left out: 1 deleted file")
        eventually(lambda: "push.cpp 1 · queue" not in window.rows())
        window.run("xrefd: Refresh")
        window.row("9  Q.Depth--").wait_for()
        # The old message begins alike, and VS Code replaces it after the rows.
        eventually(lambda: window.message() == "Queue::Depth: 3 references in 2 files.")
    finally:
        write_tree(tree, {name: FILES[name] for name in ("queue/pop.cpp", "queue/push.cpp")})


def test_vs_codes_own_references_and_the_header_switch(found):
    found.go_to(8, 21)
    found.keys.press("Shift+F12")
    found.page.locator(".peekview-title", has_text="References (5)").wait_for()
    found.keys.press("Escape")
    found.run("xrefd: Switch Between Source and Header")
    found.wait_for_tab("Block.h")


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("Registers.td", "TableGen"),
        ("Kinds.def", "C++"),
        ("toy.md", "GCC Machine Description"),
        ("README.md", "Markdown"),
        ("toy.opt", "GCC Options"),
        ("Table.inc", "C++"),
        ("match.pd", "GCC Match Patterns"),
    ],
)
def test_compiler_files_are_recognised_and_markdown_is_not(window, name, language):
    window.open(name)
    window.page.locator('[id="status.editor.mode"]', has_text=language).wait_for()


def test_a_missing_server_is_explained_and_a_restart_finds_it_again(window, home):
    write_settings(home, "Machine", {"xrefd.path": "xrefd-is-absent"})
    try:
        window.wait_for_server("missing")
        window.press_in_notice("pipx install", "Open Setting")
        setting = window.page.locator('.settings-editor [data-key="xrefd.path"] input')
        eventually(lambda: setting.input_value() == "xrefd-is-absent")
        window.keys.press("Escape")
        setting.wait_for(state="hidden")
    finally:
        write_settings(home, "Machine", {})
    window.wait_for_server("ready")
    window.run("xrefd: Restart Server")
    search(window, "Section::Size")
    window.wait_for_message("Section::Size: 2 references")
    window.run("xrefd: Show Log")
    window.page.locator(".part.panel .view-line", has_text="Starting").first.wait_for()


def test_a_program_that_crashes_or_hangs_is_explained_and_can_be_corrected(window, home):
    window.run("Notifications: Clear All Notifications")
    crashes, (hangs, is_hanging) = crashing_program(home), hanging_program(home)
    try:
        write_settings(home, "Machine", {"xrefd.path": crashes})
        window.wait_for_notice("did not start")
        cause = 'it exited with code 3, saying "No module named xrefd"'
        assert window.notices() == [f"xrefd: {crashes} did not start: {cause}."]
        window.run("Notifications: Clear All Notifications")
        write_settings(home, "Machine", {"xrefd.path": hangs})
        eventually(is_hanging)
        search(window, "Pair::Left")  # it waits, and goes to the corrected program
    finally:
        write_settings(home, "Machine", {})
    window.wait_for_message("Pair::Left: 4 references")
    eventually(lambda: not is_hanging())
    assert [notice for notice in window.notices() if "has not answered" not in notice] == []


def test_a_search_covers_every_folder_of_a_workspace(multi_root):
    search(multi_root, "defs:pad OR defs:main")
    multi_root.row("app ›").wait_for()
    multi_root.row("compiler ›").wait_for()
    multi_root.row("void pad() {").click()
    multi_root.wait_for_tab("toy.cc")


@pytest.mark.parametrize(
    ("name", "line", "column", "row", "target"),
    [
        ("toy.md", 2, 16, "gen_nop();", "toy.cc"),
        ("toy.opt", 4, 13, '"toy_fast"', "toy.md"),
        ("match.pd", 2, 10, "gimple_cheap", "fold.cc"),
    ],
)
def test_references_cross_from_gccs_own_files(multi_root, name, line, column, row, target):
    multi_root.open(name)
    multi_root.wait_for_status("GCC ")
    multi_root.go_to(line, column)
    multi_root.keys.press("Shift+Alt+U")
    multi_root.row(row).click()
    multi_root.wait_for_tab(target)


def test_a_workspace_chooses_the_program_only_once_it_is_trusted(multi_root, home):
    multi_root.wait_for_status("Restricted Mode")
    assert not (home / "own-ran").exists()
    multi_root.run("Workspaces: Manage Workspace Trust")
    multi_root.page.get_by_role("button", name="Trust", exact=True).click()
    eventually((home / "own-ran").exists)
    multi_root.wait_for_server("ready")


def test_questions_about_the_program_are_trees_and_a_diagram(open_window, home):
    window = open_window(write_tree(home / "program"))
    window.open("Calls.cpp")
    window.go_to(6, 6)
    window.run("xrefd: Show Callees as a Tree")
    window.row("Set::operator<()").click()
    window.wait_for_status("Ln 5,")
    window.go_to(6, 6)
    window.run("xrefd: Find Chains of Calls")
    window.answer("Find Chains of Calls", "Set::Count write")
    window.wait_for_message("1 shortest chain of 3 steps")
    window.run("xrefd: Show Calls as a Diagram")
    page = window.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    page.locator(".cluster", has_text="Set").wait_for()
    page.locator(".node", has_text="operator<()").click()
    window.wait_for_status("Ln 3,")
    window.run("xrefd: Find Unused Code")
    window.row("member Set::Spare").click()
    window.wait_for_status("Ln 2,")
    window.open("calls.diff")
    window.run("xrefd: Show the Impact of the Diff")
    window.wait_for_message("Impact: 1 symbol, 1 use outside the diff")
    window.page.close()
