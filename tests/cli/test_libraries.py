"""Libraries, on a machine that each test sets up under `XREFD_SYSROOT`."""

import json
import shutil
from pathlib import Path

import pytest

from debian_sources import require
from marked import write_tree

LLVM = """
--- llvm/ADT/StringRef.h
namespace llvm { struct StringRef { int size() const; }; }
--- llvm/IR/Value.h
#include "llvm/ADT/StringRef.h"
namespace llvm {
class Module;
struct Value { StringRef getName() const; int getType(); void unused(); };
}
--- llvm/IR/Module.h
#include "llvm/IR/Value.h"
namespace llvm { class Module { int first(Value *v) { return v->getType(); } }; }
"""
USER = """
--- pass.cpp
#include "llvm/IR/Value.h"
struct Own { int «own:getType»(); };
int run(llvm::Value *v, Own own) {
  return v->«use:getType»() + own.«own:getType»() + v->getName().«size:size»();
}
"""


@pytest.fixture
def top(tmp_path, monkeypatch):
    monkeypatch.setenv("XREFD_SYSROOT", str(tmp_path / "top"))
    return tmp_path / "top"


def install(top, version, more=""):
    """As Debian does, with a link to the headers."""
    config = f"--- llvm/Config/llvm-config.h\n#define LLVM_VERSION_MAJOR {version}\n"
    write_tree(top / f"usr/include/llvm-{version}", LLVM + config + more)
    include = top / f"usr/lib/llvm-{version}/include"
    include.mkdir(parents=True)
    (include / "llvm").symlink_to(top / f"usr/include/llvm-{version}/llvm")
    return include


def chosen(xrefd, *options):
    found = xrefd("status", "-f", "json", *options).json["libraries"]
    return [(library["name"], library["why"].partition(";")[0]) for library in found]


def rows(ran):
    """By the file's name and the line."""
    return sorted(Path(place.rpartition(":")[0]).name for place in ran.places)


def refs(xrefd, *arguments):
    return rows(xrefd("refs", *arguments, "-f", "vimgrep"))


@pytest.mark.parametrize("is_indexed", [False, True])
def test_references_are_the_trees_uses_and_the_declaration(xrefd, top, is_indexed):
    install(top, 19)
    xrefd.write(USER)
    if is_indexed:
        xrefd("index")
    assert refs(xrefd, xrefd.at("use")) == ["Value.h:4", "pass.cpp:4"]
    assert refs(xrefd, xrefd.at("size")) == ["StringRef.h:1", "pass.cpp:4"]
    assert xrefd("refs", xrefd.at("own"), "-f", "vimgrep").places == xrefd.places("own")
    everywhere = refs(xrefd, xrefd.at("use"), "--library-uses")
    assert everywhere == ["Module.h:2", "Value.h:4", "pass.cpp:4"]
    assert "--library-uses" in xrefd("refs", xrefd.at("use")).out
    assert "--library-uses" not in xrefd("refs", xrefd.at("own")).out


def test_names_lead_into_a_library(xrefd, top):
    install(top, 19)
    xrefd.write(USER)
    assert refs(xrefd, "llvm::Value::getType") == ["Value.h:4", "pass.cpp:4"]
    assert refs(xrefd, "Value::unused") == refs(xrefd, "unused") == ["Value.h:4"]
    results = xrefd("refs", "getType", "-f", "json").json["results"]
    names = {result["symbol"]["qualifiedName"] for result in results}
    assert names == {"Own::getType", "llvm::Value::getType"}


def test_json_keeps_a_librarys_places_apart(xrefd, top):
    install(top, 19)
    xrefd.write(USER)
    [result] = xrefd("def", xrefd.at("use"), "-f", "json").json["results"]
    header = str(top / "usr/include/llvm-19/llvm/IR/Value.h")
    assert result["symbol"]["origins"] == []
    assert [place["path"] for place in result["symbol"]["libraryOrigins"]] == [header]
    assert [(file["path"], file["inLibrary"]) for file in result["files"]] == [(header, True)]


def test_a_header_is_one_symbol_through_any_link(xrefd, top):
    include = install(top, 19)
    commands = [
        {"directory": str(xrefd.root), "file": name, "arguments": ["cc", f"-I{folder}"]}
        for name, folder in (("pass.cpp", include), ("more.cpp", top / "usr/include/llvm-19"))
    ]
    more = "--- more.cpp\n#include <llvm/IR/Value.h>\nint f(llvm::Value v) { v.getType(); }\n"
    xrefd.write(f"{USER}{more}--- compile_commands.json\n{json.dumps(commands)}")
    uses = ["Value.h:4", "more.cpp:2", "pass.cpp:4"]
    assert refs(xrefd, xrefd.at("use")) == uses
    assert refs(xrefd, f"{include}/llvm/IR/Value.h:4:getType") == uses
    assert set(chosen(xrefd)) == {("LLVM 19", "in the compile database")}


def test_a_class_that_is_only_declared_is_the_librarys(xrefd, top):
    install(top, 19)
    xrefd.write("""
        --- a.h
        namespace llvm { class Module; }
        void print(llvm::«m:Module» *);
        --- b.cpp
        #include "llvm/IR/Module.h"
        llvm::Module made;
        """)
    assert refs(xrefd, xrefd.at("m")) == ["Module.h:2", "a.h:1", "a.h:2", "b.cpp:2"]


def test_the_version_that_fits_is_taken_and_never_mixed(xrefd, top):
    install(top, 17, "--- llvm/Old.h\nint old();\n--- llvm/Older.h\n")
    install(top, 19, "--- llvm/Api.h\nstruct Api { int startswith(); };\n")
    install(top, 22, "--- llvm/New.h\nint fresh();\n--- llvm/Api.h\nstruct Api {};\n")
    xrefd.write(USER)
    assert chosen(xrefd) == [("LLVM 22", "installed")]
    xrefd.write("--- CMakeLists.txt\nfind_package(LLVM 17 REQUIRED)\n")
    assert chosen(xrefd) == [("LLVM 17", "installed")]
    xrefd.write('--- a.cpp\n#include "llvm/Api.h"\nint f(Api a) { return a.startswith(); }\n')
    assert chosen(xrefd) == [("LLVM 19", "installed")]
    includes = "".join(f'#include "llvm/{name}.h"\n' for name in ("Old", "Older", "New"))
    xrefd.write(f"--- a.cpp\n{includes}int x = «o:old»() + «f:fresh»();\n")
    assert chosen(xrefd) == [("LLVM 17", "installed")]
    assert xrefd("def", xrefd.at("o")).code == 0
    missing = xrefd("def", xrefd.at("f"))
    assert missing.code == 1
    assert "llvm/New.h was not found: LLVM 17 is read from" in missing.err


def test_the_build_and_checkouts_come_before_what_is_installed(xrefd, top, tmp_path):
    install(top, 22)
    older = install(top, 19).parent
    xrefd.write(USER)
    write_tree(tmp_path / "llvm-project/llvm/include", LLVM)
    assert chosen(xrefd) == [("LLVM", "a checkout beside the tree")]
    write_tree(xrefd.root / "ext/llvm[1]/llvm/include", LLVM)
    xrefd.write('--- .gitmodules\n[submodule "llvm"]\n\tpath = ext/llvm[1]\n')
    assert chosen(xrefd) == [("LLVM", "a submodule")]
    assert xrefd("status", "-f", "json").json["files"] == 1
    assert refs(xrefd, xrefd.at("use")) == ["Value.h:4", "pass.cpp:4"]
    assert xrefd("status", "-f", "json", "--library", "none").json["files"] == 4
    xrefd.write(f"--- build/CMakeCache.txt\nLLVM_DIR:PATH={older}/lib/cmake/llvm\r\n")
    assert chosen(xrefd) == [("LLVM 19", f"LLVM_DIR in {xrefd.root}/build/CMakeCache.txt")]


def test_a_build_of_llvm_gives_its_sources_and_its_generated_headers(xrefd, top, tmp_path):
    write_tree(tmp_path / "src/llvm/include", LLVM)
    cache = f"--- CMakeCache.txt\nCMAKE_HOME_DIRECTORY:INTERNAL={tmp_path}/src/llvm\n"
    write_tree(tmp_path / "out", cache + "--- include/llvm/IR/Kinds.inc\nenum { Call };\n")
    xrefd.write(f"""
        --- build/CMakeCache.txt
        LLVM_DIR:PATH={tmp_path}/out/lib/cmake/llvm
        --- a.cpp
        #include "llvm/IR/Value.h"
        #include "llvm/IR/Kinds.inc"
        int f(llvm::Value v) {{ return v.«t:getType»() + «c:Call»; }}
        """)
    assert refs(xrefd, xrefd.at("t")) == ["Value.h:4", "a.cpp:3"]
    assert refs(xrefd, xrefd.at("c")) == ["Kinds.inc:1", "a.cpp:3"]


def test_the_user_overrules_the_search(xrefd, top, tmp_path):
    install(top, 22)
    older = install(top, 19).parent
    xrefd.write(USER)
    assert chosen(xrefd, "--library", older) == [("LLVM 19", "named by the user")]
    write_tree(tmp_path / "mlir/llvm-19/include", "--- mlir/IR/Operation.h\n")
    completed = chosen(xrefd, "--library", tmp_path / "mlir/llvm-19")
    assert completed == [("LLVM 19", "named by the user"), ("LLVM 19", "installed")]
    assert chosen(xrefd, "--library", "none") == []
    xrefd.write(f'--- .xrefd.toml\nlibraries = ["{older}"]\n')
    assert chosen(xrefd) == [("LLVM 19", "named in .xrefd.toml")]
    xrefd.write("--- .xrefd.toml\nlibraries = []\n")
    assert chosen(xrefd) == []
    assert "the search for libraries is off" in xrefd("refs", "getName").err
    xrefd.write('--- .xrefd.toml\nlibraries = ["gone"]\n')
    assert "gone, named in .xrefd.toml, is no folder" in xrefd("status").out
    refused = xrefd("status", "--library", "gone")
    assert (refused.code, "'gone' is not a folder" in refused.err) == (2, True)


def test_a_tree_with_its_own_llvm_gets_no_other(xrefd, top):
    install(top, 19, "--- llvm/Extra.h\nint extra();\n")
    write_tree(top / "usr/include", "--- stdio.h\n")
    write_tree(xrefd.root / "include", LLVM)
    xrefd.write('--- a.cpp\n#include "llvm/Extra.h"\nint x = «e:extra»();\n')
    assert chosen(xrefd) == []
    assert (
        xrefd("def", xrefd.at("e")).err == "xrefd: no declaration of extra was found in the tree\n"
    )


def test_a_folder_around_the_tree_is_read_only_where_it_is_included(xrefd, top, tmp_path):
    write_tree(tmp_path, "--- near/a.h\nint included();\n--- far/b.h\nint apart();\n")
    xrefd.write('#include "near/a.h"\nint x = included();\n')
    assert refs(xrefd, "included", "--library", "..") == ["a.h:1", "main.cpp:2"]
    assert xrefd("def", "apart", "--library", "..").code == 1


@pytest.mark.parametrize("name", [".gitmodules", "CMakeCache.txt", "CMakeLists.txt"])
def test_garbled_build_files_do_not_stop_the_search(xrefd, top, name):
    install(top, 19)
    install(top, 22)
    xrefd.write(USER)
    lines = b"path = \xff\0", b"path = ..", b"LLVM_DIR:PATH=/\xfe", b"MLIR_DIR:PATH=MLIR-NOTFOUND"
    (xrefd.root / name).write_bytes(b"\n".join([*lines, b"find_package(LLVM " + b"9" * 5000]))
    assert chosen(xrefd) == [("LLVM 22", "installed")]


def test_a_missing_library_is_named(xrefd, top):
    xrefd.write(USER)
    advice = "llvm/IR/Value.h was not found: install LLVM's headers"
    assert advice in xrefd("refs", "getName").err
    assert advice in xrefd("refs", xrefd.at("size")).out


def test_a_checkout_that_was_never_built_gives_its_generated_names(xrefd, top, tmp_path):
    more = """
--- llvm/IR/Intrinsics.td
class Intrinsic;
def int_ctpop : Intrinsic;
--- llvm/IR/Intrinsics.h
namespace llvm { namespace Intrinsic { enum ID {
#include "llvm/IR/IntrinsicEnums.inc"
}; } }
"""
    write_tree(tmp_path / "llvm-project/llvm/include", LLVM + more)
    xrefd.write('--- a.cpp\n#include "llvm/IR/Intrinsics.h"\nint x = llvm::Intrinsic::«c:ctpop»;\n')
    assert refs(xrefd, xrefd.at("c")) == ["Intrinsics.td:2", "a.cpp:2"]


def test_a_checkout_beside_a_tree_that_does_not_use_it_gives_no_names(xrefd, top, tmp_path):
    tables = "\n--- llvm/IR/Intrinsics.td\nclass Intrinsic;\ndef int_ctpop : Intrinsic;\n"
    write_tree(tmp_path / "llvm-project/llvm/include", LLVM + tables)
    xrefd.write("--- a.cpp\nint x = llvm::Intrinsic::«c:ctpop»;\n")
    assert refs(xrefd, xrefd.at("c")) == ["a.cpp:1"]


def test_tablegen_includes_lead_into_a_library(xrefd, top):
    install(top, 19, "--- llvm/Base.td\nclass Base;\nclass Derived : Base;\n")
    xrefd.write(USER + '--- ops.td\ninclude "llvm/Base.td"\ndef Mine : «b:Base»;\n')
    assert refs(xrefd, xrefd.at("b")) == refs(xrefd, "Base") == ["Base.td:1", "ops.td:2"]
    everywhere = refs(xrefd, xrefd.at("b"), "--library-uses")
    assert everywhere == ["Base.td:1", "Base.td:2", "ops.td:2"]


def test_gccs_headers_count_on_the_plugin_header(xrefd, top):
    plugin = """
        --- gcc-plugin.h
        #include "function.h"
        --- function.h
        struct function { int depth; };
        #define FOR_EACH_BB(f) for (;;)
        --- pass.h
        function *current();
        """
    write_tree(top / "usr/lib/gcc/x86_64-linux-gnu/12/plugin/include", plugin)
    xrefd.write('--- a.cc\n#include "function.h"\n')
    assert chosen(xrefd) == []
    xrefd.write("""
        --- a.cc
        #include "gcc-plugin.h"
        #include "pass.h"
        int f() { «m:FOR_EACH_BB» (current()) { return current()->«d:depth»; } }
        """)
    assert chosen(xrefd) == [("GCC 12", "installed")]
    [result] = xrefd("refs", xrefd.at("d"), "-f", "json").json["results"]
    found = [row for file in result["files"] for group in file["groups"] for row in group["rows"]]
    assert [row["certainty"] for row in found] == ["bound", "bound"]
    assert refs(xrefd, xrefd.at("m")) == ["a.cc:3", "function.h:2"]


def test_boost_and_the_systems_headers(xrefd, top):
    system = """
        --- stdio.h
        int puts(const char *);
        #include <bits/stdio2.h>
        --- bits/stdio2.h
        #define puts(s) checked_puts(s)
        --- boost/version.hpp
        #define BOOST_LIB_VERSION "1_74"
        --- boost/any.hpp
        namespace boost { struct any; }
        #include <boost/impl.hpp>
        namespace boost { inline void any::clear() {} }
        --- boost/impl.hpp
        namespace boost { struct any { void clear(); }; }
        """
    write_tree(top / "usr/include", system)
    xrefd.write("""
        --- a.cpp
        #include <cstdio>
        #include <boost/any.hpp>
        void f(boost::any a) { «p:puts»(""); a.«c:clear»(); }
        """)
    assert chosen(xrefd) == [("Boost 1.74", "installed"), ("system", "installed")]
    assert refs(xrefd, xrefd.at("p")) == ["a.cpp:3", "stdio.h:1"]
    assert refs(xrefd, xrefd.at("c")) == ["a.cpp:3", "any.hpp:3", "impl.hpp:1"]
    assert rows(xrefd("def", xrefd.at("c"), "-f", "vimgrep")) == ["any.hpp:3"]


def test_a_large_tree_is_surveyed_by_its_words(xrefd, top, monkeypatch):
    monkeypatch.setattr("xrefd.workspace.library_choice._FILES_WORTH_A_SEARCH", 0)
    install(top, 19, "--- llvm/Old.h\n")
    install(top, 22)
    xrefd.write('--- a.c\n#include "llvm/Old.h"\n--- b.c\nint llvm;\n')
    assert chosen(xrefd) == [("LLVM 19", "installed")]
    xrefd("index")
    assert chosen(xrefd) == [("LLVM 19", "installed")]


def test_the_standard_librarys_model_tells_overloads_apart(xrefd, top):
    xrefd.write("""
        #include <future>
        struct Job { int «i:id»; };
        struct Other { int id; };
        void «s:show»(std::future_status), show(std::string);
        int f(std::promise<Job> &p) {
          «s:show»(p.get_future().wait_until(0)), show("late");
          return p.get_future().share().get().«i:id»;
        }
        """)
    for label in "si":
        assert xrefd("refs", xrefd.at(label), "-f", "vimgrep").places == xrefd.places(label)


def test_an_index_spares_the_parse_but_hides_no_change(xrefd, top, monkeypatch):
    header = install(top, 19) / "llvm/IR/Value.h"
    xrefd.write(USER)
    xrefd("index")
    with monkeypatch.context() as patch:
        patch.delattr("xrefd.workspace.facts_cache.FactsCache.parse_here")
        assert refs(xrefd, xrefd.at("size")) == ["StringRef.h:1", "pass.cpp:4"]
    header.write_text("\n" + header.read_text())
    assert refs(xrefd, xrefd.at("use")) == ["Value.h:5", "pass.cpp:4"]


def test_ids_do_not_depend_on_where_a_library_is(xrefd, top, tmp_path):
    from xrefd.features.project import Project
    from xrefd.workspace.workspace import Workspace

    include = install(top, 19)
    shutil.copytree(include, tmp_path / "elsewhere/include")
    xrefd.write(USER)
    ids = []
    for named in None, [str(tmp_path / "elsewhere")]:
        workspace = Workspace(str(xrefd.root))
        workspace.use_libraries(named)
        ids += (one.id for one in Project(workspace).semantics.symbols_named("Value::getType"))
    assert ids == ["llvm::Value::getType()@<llvm/IR/Value.h>"] * 2


@pytest.mark.slow
def test_debians_mlir_is_found_and_read(xrefd, monkeypatch):
    require(Path("/usr/lib/llvm-19/include/mlir/IR/Builders.h").exists(), "libmlir-19-dev")
    monkeypatch.delenv("XREFD_SYSROOT")
    xrefd.write("""
        --- CMakeLists.txt
        find_package(MLIR 19 REQUIRED)
        --- a.cpp
        #include "mlir/Dialect/Arith/IR/Arith.h"
        using namespace mlir;
        unsigned f(arith::SelectOp op, IntegerType type) {
          op.«t:getTrueValue»().«g:getType»();
          return type.«w:getWidth»();
        }
        """)
    assert chosen(xrefd)[0] == ("LLVM 19", "installed")
    for label, header in ("t", "ArithOps.h.inc"), ("g", "Value.h"), ("w", "BuiltinTypes.h.inc"):
        [place] = rows(xrefd("def", xrefd.at(label), "-f", "vimgrep"))
        assert place.startswith(header + ":")
