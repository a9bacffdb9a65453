"""What a compile database changes in answers. The search itself has its oracles."""

import json

import pytest

from marked import check, db_of, open_tree
from xrefd.config.compile_commands import CompileCommands

TWO_TARGETS = """
--- a/target.h
struct Target { int «a:bits»; };
--- z/target.h
struct Target { int «z:bits»; };
"""
USES_Z = '--- use.cpp\n#include "target.h"\nint f(Target t) { return t.«z:bits»; }\n'


def commands(root, directory=None, **by_file):
    entries = [
        {"directory": str(directory or root), "file": f"{name}.cpp", "command": f"c++ {flags}"}
        for name, flags in by_file.items()
    ]
    (root / "compile_commands.json").write_text(json.dumps(entries))


def resolved(project, spelling, asker, angled=True):
    root = project.workspace.root
    found = db_of(project).graph.resolve(spelling, angled, f"{root}/{asker}")
    return [path.removeprefix(f"{root}/") for path in found]


def test_a_header_takes_the_folders_of_its_includer(tmp_path):
    commands(tmp_path, one="-Ia", two="-Iz -Ishared")
    fixture = """
--- shared/outer.h
#include "inner.h"
--- shared/inner.h
#include <target.h>
inline int g(Target t) { return t.«z:bits»; }
--- one.cpp
#include <target.h>
int f(Target t) { return t.«a:bits»; }
--- two.cpp
#include <outer.h>
"""
    check(tmp_path, TWO_TARGETS + fixture)


def test_a_forced_header_is_seen_by_its_source(tmp_path):
    commands(tmp_path, use="-Xclang -include-pch -Xclang x.pch -Xclang -include -Xclang z/target.h")
    check(tmp_path, TWO_TARGETS + "--- use.cpp\nint f(Target t) { return t.«z:bits»; }\n")


def test_compile_flags_txt_holds_for_every_file(tmp_path):
    (tmp_path / "compile_flags.txt").write_text("-xc++\r\n\r\n-I\r\nz\r\n", "utf-16")
    check(tmp_path, TWO_TARGETS + USES_Z.replace("use.cpp", "a/b/use.cpp"))


@pytest.mark.parametrize("flags", ["-Iz", "-I../farm", "-I../real/z"])
def test_a_header_that_links_lead_to_is_one_symbol(tmp_path, flags):
    for folder in "real", "farm":
        (tmp_path / folder).mkdir()
    for link in "opened", "built":
        (tmp_path / link).symlink_to("real")
    (tmp_path / "farm/target.h").symlink_to("../real/z/target.h")
    commands(tmp_path / "real", tmp_path / "built", use=flags)
    check(tmp_path / "opened", TWO_TARGETS + USES_Z)


def test_a_folder_that_the_tree_links_to_is_the_trees(tmp_path):
    for folder in "tree", "elsewhere":
        (tmp_path / folder).mkdir()
    (tmp_path / "tree/z").symlink_to("../elsewhere")
    commands(tmp_path / "tree", use=f"-I{tmp_path}/elsewhere")
    check(tmp_path / "tree", TWO_TARGETS + USES_Z)


@pytest.mark.parametrize("asker", ["use.cpp", "util.h"])
@pytest.mark.parametrize(("flags", "found"), [("-iquote.", []), ("@lost.rsp", ["time.h"])])
def test_the_systems_header_is_not_the_trees_namesake(tmp_path, asker, flags, found):
    commands(tmp_path, use=flags)
    project, _ = open_tree(tmp_path, '--- time.h\n--- util.h\n--- use.cpp\n#include "util.h"\n')
    assert resolved(project, "time.h", asker) == found
    assert resolved(project, "time.h", asker, angled=False) == ["time.h"]


def test_include_next_goes_on_to_the_later_folder(tmp_path):
    commands(tmp_path, use="-Iwrap -Iz -Ia")
    wrapper = "--- wrap/target.h\n#include_next <target.h>\n"
    check(tmp_path, TWO_TARGETS + wrapper + USES_Z)


def test_a_changed_response_file_is_picked_up(tmp_path):
    commands(tmp_path, use="@flags.rsp")
    project, _ = open_tree(tmp_path, TWO_TARGETS + USES_Z + "--- flags.rsp\n@flags.rsp -Iz\n")
    assert resolved(project, "target.h", "use.cpp") == ["z/target.h"]
    (tmp_path / "flags.rsp").write_text("-Wp,-I,a")
    project.workspace.refresh([str(tmp_path / "flags.rsp")])
    assert resolved(project, "target.h", "use.cpp") == ["a/target.h"]


@pytest.mark.parametrize(
    ("command", "folders"),
    [
        (r'"C:\Tools 2\cl.exe" /I"a b\\" /Ic\d /D /Ino /link /Ino', ["a b", "c/d"]),
        (r"g++.exe -Ic\d -I it's", ["c/d", "it's"]),
        ("ccache clang-cl -imsvc c /clang:-isystem /clang:b /Ia", ["a", "b", "c"]),
        ("cc -o -Ino -iprefix p/ -iwithprefix b -iwithprefixbefore a", ["p/a", "p/b"]),
        ("cc -I/usr/include -Ia", ["a"]),
    ],
)
def test_flags_of_other_tools(tmp_path, command, folders):
    path = tmp_path / "compile_commands.json"
    path.write_text(json.dumps([{"directory": ".", "file": "a.c", "command": command}]))
    [search] = CompileCommands(str(path), str(tmp_path)).search_paths
    assert search.angled == tuple(f"{tmp_path}/{folder}" for folder in folders)


def test_commands_that_differ_only_in_their_files_name_may_still_differ(tmp_path):
    commands(tmp_path, one="-Ione.cpp.d -c one.cpp", two="-Itwo.cpp.d -c two.cpp")
    searches = CompileCommands(str(tmp_path / "compile_commands.json"), str(tmp_path)).search_paths
    assert [s.angled for s in searches] == [(f"{tmp_path}/{n}.cpp.d",) for n in ("one", "two")]
