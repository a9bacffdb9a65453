"""The table speaks only for the files that no change can have reached, and for nearly all those."""

import json
import random
import re
import shutil

import pytest

from edited_tree import EDITS, NAMES, TREE
from linked_trees import answers, link_tree, unlinked, whole_answer
from marked import write_tree
from xrefd.features.project import Project
from xrefd.semantics import file_meanings
from xrefd.semantics.linking import freshness, linker
from xrefd.workspace.workspace import Workspace

pytestmark = pytest.mark.usefixtures("in_process")

MORE = """
--- sub/uses.cpp
#include "ir.h"
#include "config.h"
#include "late.h"
int configured() { return config()->size + late()->size + unseen()->size; }
--- include/config.h
ir::Block *config();
--- orphan.h
inline int orphan() { return adopted()->size; }
--- rare.h
#include "ir.h"
ir::Block *rare();
--- rare.cpp
#include "rare.h"
int f() { return rare()->size; }
--- quiet.h
// Nothing yet.
"""
# With no old text, the file is made; with no new one, it is removed.
LAYOUT_EDITS = [
    ("sub/config.h", None, "ir::Other *config();\n"),
    ("include/config.h", "ir::Block *config();\n", None),
    ("include/late.h", None, "ir::Other *late();\n"),
    ("adopter.cpp", None, '#include "ir.h"\nir::Block *adopted();\n#include "orphan.h"\n'),
    ("any.cpp", "int any", 'ir::Other *adopted();\n#include "orphan.h"\nint any'),
    ("quiet.h", "// Nothing yet.", '#include "ir.h"\nir::Block *unseen();'),
    ("include/config.h", "ir::Block *config", '#include "../leaning.h"\nir::Other *config'),
]


def project_on(root):
    return Project(Workspace(str(root)))


def change(root, name, old, new):
    """Returns whether it applied."""
    path = root / name
    text = path.read_text() if path.exists() else None
    if (old is None) != (text is None) or (old is not None and old not in text):
        return False
    if new is None:
        path.unlink()
    else:
        path.write_text(new if old is None else text.replace(old, new, 1))
    return True


@pytest.fixture
def root(tmp_path):
    write_tree(tmp_path / "tree", TREE + MORE)
    return tmp_path / "tree"


def test_a_linked_tree_is_answered_without_binding(root, bound):
    expected = answers(project_on(root), NAMES)
    assert link_tree(root) == 14
    bound.clear()
    assert answers(project_on(root), NAMES) == expected
    assert bound == set()
    assert link_tree(root) == 0


@pytest.mark.slow
@pytest.mark.usefixtures("shard_size")
@pytest.mark.parametrize(
    "edit", EDITS + LAYOUT_EDITS, ids=lambda edit: re.sub(r"\W+", " ", f"{edit[0]} {edit[2]}")[:40]
)
def test_each_kind_of_change_is_followed_before_and_after_linking_again(root, edit):
    link_tree(root)
    before = answers(project_on(root), NAMES)
    assert change(root, *edit)
    expected = answers(unlinked(project_on(root)), NAMES)
    assert answers(project_on(root), NAMES) == expected != before
    link_tree(root)
    assert answers(project_on(root), NAMES) == expected


@pytest.mark.slow
@pytest.mark.usefixtures("shard_size")
@pytest.mark.parametrize("seed", range(3))
def test_after_random_edits_and_saves_the_table_changes_no_answer(root, seed):
    chance, project = random.Random(seed), project_on(root)
    link_tree(root)
    for _ in range(8):
        for name, old, new in chance.sample(EDITS + LAYOUT_EDITS, chance.randint(1, 3)):
            path = str(root / name)
            if old is None or new is None or chance.random() < 0.6:
                project.workspace.drop_buffer(path)
                _ = change(root, name, old, new) or (new != "" and change(root, name, new, old))
            elif (root / name).exists():
                text = project.workspace.text(path).replace(old.encode(), new.encode(), 1)
                project.workspace.set_buffer(path, text)
        project.workspace.refresh()
        if chance.random() < 0.5:
            link_tree(root)
        assert answers(project, NAMES) == answers(unlinked(project), NAMES)
    assert project.semantics._now._table is not None


@pytest.mark.parametrize(
    ("edit", "linked_again"),
    [
        (("ir.h", "// An instruction.", "// An opcode."), 1),
        (("ir.h", "return parent();", "return nullptr;"), 1),
        (("ir.h", "  Block first;", "  void unrelated();\n  Block first;"), 1),
        (("far.cpp", "return o.size;", "return 1 + o.size;"), 1),
        (("new.cpp", None, "int fresh;\n"), 1),
        (("new.h", None, "int fresh;\n"), 1),
        (("rare.h", "ir::Block", "ir::Other"), 2),
    ],
)
def test_only_the_files_whose_inputs_changed_are_linked_again(root, edit, linked_again):
    link_tree(root)
    assert change(root, *edit)
    assert link_tree(root) == linked_again


def test_a_search_of_the_whole_tree_depends_only_on_what_files_export(tmp_path):
    source = """
        --- a.cpp
        int helper();
        int f() { return helper(); }
        --- last.cpp
        namespace hidden { static int helper(); }
        --- d.cpp
        namespace apart { int helper() { return 1; } }
        --- e.cpp
        int helper() { return 2; }
        """
    write_tree(root := tmp_path / "tree", source)
    link_tree(root)
    assert change(root, "last.cpp", "namespace hidden", "#include <stdio.h>\nnamespace hidden")
    assert link_tree(root) == 1
    before = answers(project_on(root), ["helper"])
    assert change(root, "d.cpp", "namespace apart", 'extern "C++"')
    found = answers(project_on(root), ["helper"])
    assert before != found == answers(unlinked(project_on(root)), ["helper"])


def test_the_small_shards_of_many_saves_are_joined(root, monkeypatch):
    monkeypatch.setattr(linker, "_MOST_SMALL_SHARDS", 3)
    link_tree(root)
    counts = []
    for number in range(6):
        change(root, f"saved{number}.cpp", None, f"int saved{number};\n")
        counts.append(link_tree(root))
    assert counts == [1, 1, 1, 1, 5, 1]


def test_a_buffer_costs_only_its_file_and_is_never_stored(root, bound):
    link_tree(root)
    project, path = project_on(root), str(root / "far.cpp")
    project.workspace.set_buffer(path, b"// Typed.\n" + project.workspace.text(path))
    found = answers(project, NAMES)
    assert bound == {"far.cpp"}
    assert found == answers(unlinked(project), NAMES) != answers(project_on(root), NAMES)


def test_a_second_worktree_binds_only_what_differs(root, tmp_path):
    link_tree(root)
    other = shutil.copytree(root, tmp_path / "other")
    change(other, "far.cpp", "return o.size;", "return 1 + o.size;")
    assert link_tree(other) == 1
    found = answers(project_on(other), NAMES)
    assert found == answers(unlinked(project_on(other)), NAMES)
    assert {row[0].rpartition("/")[0] for row in found[0][1]} == {str(other), str(other / "sub")}


def test_a_branch_seen_before_binds_nothing(root):
    link_tree(root)
    for number in range(30):
        change(root, f"branch{number}.cpp", None, "int x;\n")
    change(root, "ir.h", "Block *parent()", "Other *parent()")
    assert link_tree(root) > 30
    for number in range(30):
        change(root, f"branch{number}.cpp", "", None)
    change(root, "ir.h", "Other *parent()", "Block *parent()")
    assert link_tree(root) == 0


def test_other_settings_are_another_table(root):
    link_tree(root)
    (root / "alt").mkdir()
    change(root, "alt/config.h", None, "ir::Other *config();\n")
    link_tree(root)
    before = answers(project_on(root), NAMES)
    for name, text in [
        (".xrefd.toml", 'include_folders = ["alt"]\n'),
        ("compile_commands.json", _commands(root, "include")),
        ("compile_commands.json", _commands(root, "alt")),
    ]:
        (root / name).write_text(text)
        found = answers(project_on(root), NAMES)
        assert found == answers(unlinked(project_on(root)), NAMES) != before
        link_tree(root)
        assert answers(project_on(root), NAMES) == (before := found)


def _commands(root, folder):
    command = f"c++ -I. -I{folder} -c sub/uses.cpp"
    return json.dumps([{"directory": str(root), "file": "sub/uses.cpp", "command": command}])


def test_a_library_that_changes_or_gains_a_header_is_followed(root, tmp_path, monkeypatch):
    monkeypatch.setattr(freshness, "_SECONDS_BETWEEN_LOOKS_OUTSIDE", 0)
    library = tmp_path / "library"
    write_tree(library, "--- lib/api.h\nir::Block *api();\n")
    change(root, ".xrefd.toml", None, 'libraries = ["../library"]\n')
    includes = '#include "ir.h"\n#include <lib/api.h>\n#include <lib/more.h>\n'
    change(root, "client.cpp", None, includes + "int f() { return api()->size + more()->size; }")
    link_tree(root)
    before = answers(project_on(root), NAMES)
    for edit in [("lib/api.h", "Block", "Other"), ("lib/more.h", None, "ir::Other *more();\n")]:
        assert change(library, *edit)
        found = answers(project_on(root), NAMES)
        assert found == answers(unlinked(project_on(root)), NAMES) != before
        assert link_tree(root) > 0
        assert answers(project_on(root), NAMES) == (before := found)


def test_a_change_to_a_tablegen_file_reaches_the_code_that_uses_its_names(
    tmp_path, bound, monkeypatch
):
    root, names = tmp_path / "tree", ["Toy::ADD", "Toy::SUB"]
    write_tree(
        root,
        """
        --- .xrefd.toml
        profile = "llvm"
        --- lib/Target/Toy/Toy.td
        class Target; def Toy : Target;
        class Instruction { string Namespace = "Toy"; }
        def ADD : Instruction;
        class Predicate<string cond> { string CondString = cond; }
        def IsFast : Predicate<"isFast()">;
        --- lib/Target/Toy/Toy.cpp
        namespace llvm { bool isFast(); int f() { return Toy::ADD + Toy::SUB; } }
        """,
    )
    link_tree(root)
    assert [len(rows) for _, rows, *_ in answers(project_on(root), names[:1])] == [2]
    with monkeypatch.context() as patch:
        patch.delattr(file_meanings, "meanings_in_snippets")
        assert [len(rows) for _, rows, *_ in answers(project_on(root), ["isFast"])] == [2]
    assert bound == set()
    change(root, "lib/Target/Toy/Toy.td", "def ADD", "def SUB")
    found = answers(project_on(root), names)
    assert found == answers(unlinked(project_on(root)), names)
    assert [len(rows) for symbol, rows, *_ in found if symbol.origins] == [2]


def test_an_undeclared_name_has_the_same_notes_whatever_was_bound(tmp_path):
    root = tmp_path / "tree"
    target = """
        --- lib/Target/{0}/{0}.td
        include "Absent{0}.td"
        class Target; def {0} : Target;
        class Instruction {{ string Namespace = "{0}"; }}
        def ADD : Instruction;
        --- lib/Target/{0}/{0}.cpp
        namespace llvm {{ int f{0}() {{ return {0}::ADD + {0}::{1}; }} }}"""
    profile = '\n        --- .xrefd.toml\n        profile = "llvm"'
    write_tree(root, profile + target.format("Toy", "LOST") + target.format("Other", "ADD"))
    path = root / "lib/Target/Toy/Toy.cpp"
    [lost] = project_on(root).semantics.symbols_at(str(path), path.read_text().index("LOST"))
    _, _, _, notes = whole_answer(project_on(root), lost)
    assert [re.findall(r"Absent\w+", note) for note in notes if "Absent" in note] == [["AbsentToy"]]
    link_tree(root)
    project = project_on(root)
    assert whole_answer(project, lost)[3] == notes
    assert answers(project, ["Other::ADD"])
    assert whole_answer(project, lost)[3] == notes


def test_a_member_of_the_standard_library_is_known_to_a_project_that_never_met_it(tmp_path):
    source = """
        --- a.cpp
        int f(std::pair<int, int> both) { return both.first; }
        int g() { return first; }
        """
    write_tree(root := tmp_path / "tree", source)
    project, offset = project_on(root), (root / "a.cpp").read_text().index("first")
    [member] = project.semantics.symbols_at(str(root / "a.cpp"), offset)
    for asked in (project, project_on(root)):
        assert [use.offset for *_, use in whole_answer(asked, member)[1]] == [offset]
