"""The packaged extension, in a real VS Code, against the installed server.

A window takes long to open, so the tests share one. Each starts from a search of its own.
"""

import json

import pytest
from editor_setting import WIDE_LINE, editor_environment, eventually, write_tree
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


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("vscode")


@pytest.fixture(scope="module")
def window(home):
    """The folder is not trusted, and names a program of its own as the server."""
    tree = write_tree(home / "a tree")
    (tree / ".vscode").mkdir()
    (tree / ".vscode" / "settings.json").write_text(json.dumps({"xrefd.path": "./from-the-tree"}))
    write_settings(home, "User", QUIET_SETTINGS)
    write_settings(home, "Machine", {})
    with chromium() as browser, code_server(home, editor_environment(home)) as address:
        window = Window(browser, address, tree)
        window.open("Block.cpp")
        window.wait_for_server("ready")
        yield window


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


def test_filters_say_what_they_hide_and_so_does_the_copy(found):
    found.run("xrefd: Filter by Role")
    found.pick("write")
    found.page.get_by_role("button", name="OK", exact=True).click()
    found.wait_for_rows(WRITES)
    found.wait_for_message("Filter (write) hides 5 of 6 rows")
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
    found.wait_for_message("Size (2 symbols)")
    found.row("Section::Size").wait_for()
    search(found, "refs:(Size")
    found.wait_for_notice("xrefd: ")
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
        assert " peek() 1" in found.rows()
    finally:
        found.run("File: Revert File")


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
        window.wait_for_notice("pipx install")
    finally:
        write_settings(home, "Machine", {})
    window.wait_for_server("ready")
    window.run("xrefd: Restart Server")
    search(window, "Section::Size")
    window.wait_for_message("Section::Size: 2 references")
    window.run("xrefd: Show Log")
    window.page.locator(".part.panel .view-line", has_text="Starting").first.wait_for()
