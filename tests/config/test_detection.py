import os

import pytest

from xrefd.config.detection import detect_profile
from xrefd.workspace.workspace import Workspace

PASS = '// A pass.\n#include <vector>\n#include "llvm/IR/PassManager.h"\n'


def write(root, files, codec="utf-8"):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode(codec))
    return str(root)


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"Hello.cpp": PASS}, "llvm"),
        ({"src/a.c": " #  include <llvm-c/Core.h>\n"}, "llvm"),
        ({"include/toy/Ops.td": 'include "mlir/IR/OpBase.td"\n'}, "llvm"),
        ({"CMakeLists.txt": "FIND_PACKAGE( MLIR REQUIRED CONFIG)\n"}, "llvm"),
        ({"Makefile": "FLAGS = $(shell llvm-config --cxxflags)\n"}, "llvm"),
        ({".gitmodules": "url = https://example.com/llvm/llvm-project.git\n"}, "llvm"),
        ({"ext/llvm-project/llvm/include/llvm/ADT/A.h": PASS}, "llvm"),
        ({"plugin.cc": '#include "gcc-plugin.h"\n'}, "gcc"),
        ({"gcc/tree.def": "", "a.cpp": PASS}, "gcc"),
        ({"a.cpp": '// #include "llvm/IR/Value.h"\n#include "my/llvm/a.h"\n'}, "none"),
        ({"CMakeLists.txt": "# find_package(LLVM)\nfind_package(ClangFormat)\n"}, "none"),
        ({"Makefile": "cover:\n\tllvm-cov show a.out\n", "tests/a.cpp": PASS}, "none"),
    ],
)
def test_a_tree_gets_the_profile_of_what_it_is_built_on(tmp_path, files, name):
    assert Workspace(write(tmp_path, files)).profile.name == name


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_signs_are_read_in_any_encoding(tmp_path, codec, line_end):
    text = f'#include "llvm/Pass.h"{line_end}// größe{line_end}'
    assert detect_profile(write(tmp_path, {"a.cpp": text}, codec)).name == "llvm"


def test_a_back_end_is_found_among_more_folders_than_are_read(tmp_path):
    files = {f"a{n}/b/c.cpp": "" for n in range(150)} | {"vm_jit/x/y/emit.cpp": PASS}
    assert detect_profile(write(tmp_path, files)).name == "llvm"
    assert detect_profile(str(tmp_path), shallow=True).name == "none"


def test_only_so_many_folders_are_read(tmp_path, monkeypatch):
    root = write(tmp_path, {f"a{n}/b/c.txt": "" for n in range(150)})
    scandir, scanned = os.scandir, []
    monkeypatch.setattr(os, "scandir", lambda path: scanned.append(path) or scandir(path))
    assert detect_profile(root).name == "none" and len(scanned) == 100


def test_a_plugin_keeps_its_own_config_header(tmp_path):
    profile = detect_profile(write(tmp_path, {"a.cc": "#include <gcc-plugin.h>\n"}))
    assert "GTY" in profile.macros.attribute and "config.h" not in profile.headers


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs")
def test_what_is_no_regular_file_is_passed_over(tmp_path):
    os.mkfifo(tmp_path / "a.cpp")
    (tmp_path / "Makefile").mkdir()
    assert detect_profile(write(tmp_path, {"b.cpp": PASS})).name == "llvm"
