"""A user's profile in a running server."""

from fake_editor import at, places

TREE = """
--- Events.td
class Event;
def «record:Spill» : Event;
--- log.cpp
int old = trace::«old:EK_Spill», now = trace::«new:KindSpill»;
"""
PROFILE = """[[generators]]
name = "events"
roots = ["Events.td"]
rules = [{ of = "Event", scope = "trace", names = ["%s{def}"] }]
"""


def bound(editor, marks):
    found = {
        label: places(editor.request("textDocument/definition", at(marks[label][0])) or ())
        for label in ("old", "new")
    }
    return [label for label in found if found[label] == places(marks["record"])]


def test_the_file_is_followed_as_it_comes_changes_and_breaks(editor, tmp_path):
    marks = editor.add_tree(tmp_path, TREE + '--- .xrefd.toml\nprofile = "my.toml"\n')
    assert bound(editor, marks) == []
    for prefix, labels in ("EK_", ["old"]), ("Kind", ["new"]), ("{", []):
        (tmp_path / "my.toml").write_text(PROFILE % prefix)
        editor.files_changed(tmp_path / "my.toml")
        assert bound(editor, marks) == labels
    editor.wait(lambda message: "my.toml:4: generators.rules.names" in str(message))


def test_the_setting_names_a_file_outside_the_tree(editor, tmp_path):
    marks, file = editor.add_tree(tmp_path / "tree", TREE), tmp_path / "my.toml"
    file.write_text(PROFILE % "EK_")
    editor.configure(profile=str(file))
    assert bound(editor, marks) == ["old"]
    file.write_text(PROFILE % "Kind")  # nobody tells the server
    assert bound(editor, marks) == ["new"]
    editor.configure(profile="")
    assert bound(editor, marks) == []
