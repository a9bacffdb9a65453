"""Real binding on trees that are spelled as on Windows or macOS, whatever system runs this."""

import ntpath
import posixpath
from pathlib import Path

import pytest

from marked import write_tree
from xrefd.config.profile import load_profile
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.lsp.uris import path_of
from xrefd.model import paths
from xrefd.model.sources import is_test
from xrefd.model.symbols import Certainty
from xrefd.workspace.workspace import Workspace

SAMPLE = Path(__file__).parents[2] / "sample"
WINDOWS_ROOTS = ["C:\\src\\proj", "c:/src/proj", "\\\\host\\share\\proj"]

CPP = """
--- include/lib/Node.h
struct Node { int «size:size»; };
--- lib/a.cpp
#include "lib/Node.h"
int a(Node n) { return n.«size:size»; }
--- lib/deep/b.cpp
#include "..\\..\\include\\lib\\Node.h"
int b(Node n) { return n.«size:size»; }
--- test/Inputs/lib/Node.h
struct Node { int «copy:size»; };
--- test/Inputs/c.cpp
#include "lib/Node.h"
int c(Node n) { return n.«copy:size»; }
"""
TABLEGEN = """
--- include/llvm/Target/Target.td
class Target;
class «class:Instruction» { string Namespace = ""; }
class Predicate<string condition> { string CondString = condition; }
--- lib/Target/Toy/Toy.td
include "llvm/Target/Target.td"
include "Info/ToyInfo.td"
def Toy : Target;
--- lib/Target/Toy/Info/ToyInfo.td
def «add:ADD» : «class:Instruction» { let Namespace = "Toy"; }
def Ready : Predicate<"«ready:isReady»()">;
--- lib/Target/Toy/ToyISelDAGToDAG.cpp
bool «ready:isReady»();
#include "ToyGenDAGISel.inc"
int opcode() { return Toy::«add:ADD»; }
"""
GCC = """
--- gcc/tree.def
--- gcc/config/one/one.h
struct Tuning { int «cost:cost»; };
--- gcc/config/one/one.md
(include "../two/shared.md")
(define_constants [(«one:SP_REG» 7)])
(define_insn "push" [(reg «one:SP_REG») (reg «shared:FP_REG»)] "" "")
--- gcc/config/one/one.cc
#include "tm.h"
int f(Tuning t) { return «one:SP_REG» + t.«cost:cost»; }
--- gcc/config/two/shared.md
(define_constants [(«shared:FP_REG» 6)])
--- gcc/config/two/two.md
(define_constants [(«two:SP_REG» 9)])
--- gcc/config/two/two.cc
int g() { return «two:SP_REG»; }
"""


def as_if_at(root, folder):
    """The folder's files as open buffers, so that no disk needs to have such paths."""
    workspace = Workspace(root)
    for file in filter(Path.is_file, folder.rglob("*.*")):
        if not file.name.startswith("."):
            path = paths.joined(root, file.relative_to(folder).as_posix())
            workspace.set_buffer(path, file.read_bytes())
    return Project(workspace)


def answer(project, name, offset):
    root = project.workspace.root
    symbol = project.semantics.symbols_at(paths.joined(root, name), offset)[0]
    rows = find_references(project, symbol).occurrences
    return sorted((paths.relative(row.path, root), row.offset, row.certainty) for row in rows)


def check_marks(project, folder, marks):
    for uses in marks.values():
        places = [(Path(use.path).relative_to(folder).as_posix(), use.offset) for use in uses]
        assert answer(project, *places[0]) == [(*each, Certainty.BOUND) for each in places]


@pytest.mark.parametrize("root", WINDOWS_ROOTS)
def test_the_sample_on_windows(root):
    place = "Emit.cpp", (SAMPLE / "Emit.cpp").read_bytes().index(b"->Offset") + 2
    expected = answer(Project(Workspace(str(SAMPLE))), *place)
    assert [row[2] for row in expected].count(Certainty.BOUND) >= 7
    with paths.flavour(ntpath, folds_case=True):
        assert answer(as_if_at(root, SAMPLE), *place) == expected


@pytest.mark.parametrize("root", WINDOWS_ROOTS)
@pytest.mark.parametrize(
    ("profile", "fixture"),
    [("llvm", CPP), ("llvm", TABLEGEN), ("gcc", GCC)],
    ids=["c++", "td", "gcc"],
)
def test_each_language_on_windows(tmp_path, monkeypatch, root, profile, fixture):
    marks, chosen = write_tree(tmp_path, fixture), load_profile(profile)
    monkeypatch.setattr("xrefd.workspace.configuration.profile_for", lambda *_: chosen)
    with paths.flavour(ntpath, folds_case=True):
        check_marks(as_if_at(root, tmp_path), tmp_path, marks)


OTHER_CASE = """
--- Lib/Foo.h
struct Foo { int «size:size»; };
--- Other/Bar.h
struct Foo { int size; };
--- Lib/near.cpp
#include "foo.h"
int a(Foo f) { return f.«size:size»; }
--- src/far.cpp
#include "lib/FOO.H"
int b(Foo f) { return f.«size:size»; }
--- Lib/Base.td
class «base:Base»;
--- Lib/main.td
include "base.td"
def A : «base:Base»;
"""


@pytest.mark.parametrize(("module", "root"), [(ntpath, "C:\\proj"), (posixpath, "/no/such/proj")])
def test_includes_in_another_case(tmp_path, module, root):
    marks = write_tree(tmp_path, OTHER_CASE)
    with paths.flavour(module, folds_case=True):
        check_marks(as_if_at(root, tmp_path), tmp_path, marks)


def test_case_counts_where_the_file_system_keeps_it(tmp_path):
    write_tree(tmp_path, OTHER_CASE)
    with paths.flavour(posixpath, folds_case=False):
        assert not as_if_at("/no/such/proj", tmp_path).workspace.files_named("foo.h")


def test_a_uri_in_another_case_or_through_a_link_is_the_trees_file(tmp_path):
    write_tree(tmp_path / "proj", OTHER_CASE)
    write_tree(tmp_path / "proj-deps", OTHER_CASE)
    (tmp_path / "link").symlink_to("proj")
    with paths.flavour(posixpath, folds_case=True):
        workspace = Workspace(str(tmp_path / "link"))
        for spelling in ("PROJ/lib/foo.H", "link/LIB/Foo.h", "proj/Lib/Foo.h"):
            path = workspace.canonical(path_of((tmp_path / spelling).as_uri()))
            assert path == str(tmp_path / "link/Lib/Foo.h")
        beside = str(tmp_path / "proj-deps/Lib/Foo.h")
        assert workspace.canonical(beside) == beside


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/My%20Tree/a.cpp", "C:\\My Tree\\a.cpp"),
        ("file:///C:/My%20Tree/x/../a.cpp", "C:\\My Tree\\a.cpp"),
        ("file://host/share/a.cpp", "\\\\host\\share\\a.cpp"),
    ],
)
def test_windows_uris(uri, path):
    with paths.flavour(ntpath, folds_case=True):
        assert path_of(uri) == path


@pytest.mark.parametrize(
    ("module", "top"), [(posixpath, "/"), (ntpath, "C:\\"), (ntpath, "\\\\host\\share\\")]
)
def test_roots_that_share_a_prefix(module, top):
    with paths.flavour(module, folds_case=False):
        root = paths.joined(top, "proj")
        own, other = paths.joined(root, "test/a.h"), paths.joined(root, "../proj-deps/a.h")
        assert paths.is_inside(own, root) and not paths.is_inside(other, root)
        assert paths.inside_any([other, own], [root]) == [own]
        assert paths.all_inside(sorted([own, other]), root) == [own]
        assert paths.relative(other, root) == "../proj-deps/a.h"
        assert list(paths.folders_above(own)) == [paths.child(root, "test"), root, top]
        assert is_test(own, root)
        assert not is_test(paths.joined(root, "../proj/a.h"), root)


def test_no_relative_path_leads_to_another_drive():
    with paths.flavour(ntpath, folds_case=True):
        assert paths.relative("D:\\sdk\\a.h", "C:\\proj") == "D:/sdk/a.h"


def test_a_file_of_no_known_kind_is_listed_when_included_in_another_case(tmp_path):
    write_tree(tmp_path, '--- main.c\n#include "gen/OPS.tbl"\n--- Gen/Ops.tbl\nint op;\n')
    with paths.flavour(posixpath, folds_case=True):
        assert Workspace(str(tmp_path)).holds(str(tmp_path / "Gen/Ops.tbl"))
