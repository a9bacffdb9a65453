"""`xrefd rename`, with real `git apply` and a real compiler as judges."""

import os
import shutil
import subprocess

import pytest

PLAIN = """
--- block.h
struct Block { int size; };
--- use.cpp
#include "block.h"
int f(Block b) { return b.size; }
"""
DOUBTFUL = (
    PLAIN + '--- any.h\n#include "block.h"\ntemplate <class T> int g(T t) { return t.size; }\n'
)
TEXT = '#include "block.h"\n/* déjà vu, très élégant, à côté */ int f(Block b) { return b.size; }'
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16-le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "mixed ends": lambda text: ("\f\r" + text + "\r\n\n").encode(),
}


def contents(root):
    return {path.name: path.read_bytes() for path in root.iterdir()}


@pytest.mark.parametrize("save", SAVED.values(), ids=list(SAVED))
def test_writing_keeps_all_else_of_a_file(xrefd, save):
    xrefd.write(PLAIN)
    (path := xrefd.root / "use.cpp").write_bytes(save(TEXT))
    path.chmod(0o751)
    assert xrefd("rename", "Block::size", "bytes", "--write").code == 0
    assert path.read_bytes() == save(TEXT.replace("b.size", "b.bytes"))
    assert path.stat().st_mode & 0o777 == 0o751
    assert sorted(contents(xrefd.root)) == [".xrefd.toml", "block.h", "use.cpp"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("name", ["crlf", "bom", "latin-1"])
def test_git_applies_the_diff(xrefd, name):
    xrefd.write(PLAIN)
    (path := xrefd.root / "use.cpp").write_bytes(SAVED[name](TEXT))
    before, diff = contents(xrefd.root), xrefd("rename", "block.h:1:size", "bytes").out
    assert contents(xrefd.root) == before
    subprocess.run(["git", "apply"], input=diff.encode(errors="surrogateescape"), check=True)
    assert path.read_bytes() == SAVED[name](TEXT.replace("b.size", "b.bytes"))


def test_doubtful_uses_are_listed_and_hold_the_writing_back(xrefd):
    xrefd.write(DOUBTFUL)
    before, shown = contents(xrefd.root), xrefd("rename", "Block::size", "bytes")
    assert "+int f(Block b) { return b.bytes; }" in shown.out and "any.h" not in shown.out
    assert shown.code == 0 and "any.h:2:42: not renamed" in shown.err
    held = xrefd("rename", "Block::size", "bytes", "--write")
    assert (held.code, contents(xrefd.root)) == (2, before) and "--partial" in held.err
    done = xrefd("rename", "Block::size", "bytes", "--write", "--partial", "-f", "json").json
    assert (done["written"], len(done["edits"]), done["doubtful"][0]["path"]) == (True, 2, "any.h")
    assert contents(xrefd.root)["any.h"] == before["any.h"]


def test_a_failure_midway_changes_no_file(xrefd, monkeypatch):
    xrefd.write(PLAIN)
    before, replace = contents(xrefd.root), os.replace

    def failing(source, target):
        if str(target).endswith("use.cpp"):
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    ran = xrefd("rename", "Block::size", "bytes", "--write")
    assert (ran.code, contents(xrefd.root)) == (2, before) and "No space left" in ran.err


def test_a_name_of_several_symbols_is_refused(xrefd):
    xrefd.write("struct A { int size; }; struct B { int size; };")
    ran = xrefd("rename", "size", "bytes")
    assert ran.code == 2 and "names 2 symbols" in ran.err


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (
            "struct s { int «r:a»; };\n#define AT(p, f) (p)->f + f\n"
            "int g(struct s *p, int a) { return AT(p, a); }",
            "also names",
        ),
        (
            "int «r:a», get_a;\n#define BOTH(x) (x + get_##x)\nint g(void) { return BOTH(a); }",
            "pastes it into get_a",
        ),
        (
            "#define TWICE(x) ({ int b = 2; b * x; })\nint g(int «r:a») { return TWICE(a); }",
            "would shadow",
        ),
        (
            "int «r:a»;\n#define GET() a\nint f(void) { return GET(); }\n"
            "int g(int a) { return GET(); }",
            "also names",
        ),
    ],
)
def test_what_a_macro_would_break_is_refused(xrefd, source, reason):
    xrefd.write("--- main.c\n" + source + "\n")
    ran = xrefd("rename", xrefd.at("r"), "b")
    assert ran.code == 2 and reason in ran.err


def test_a_field_is_renamed_where_only_expansions_show_it(xrefd):
    xrefd.write("""
        --- vm.h
        struct State { int «r:base», top; }; struct Frame { int base; };
        #define LOAD(field) (S->field)
        #if WIDE
        #define FIRST(s) ((s)->base + 1)
        #else
        #define FIRST(s) ((s)->base)
        #endif
        --- vm.c
        #include "vm.h"
        int f(struct State *S, int base) { return LOAD(base) + FIRST(S) + base; }
        --- vm.dasc
        |.type ST, struct State, rbx
        |.type FR, struct Frame
        static void emit(struct Frame *frame) {
          |  mov rax, ST->base
          |  mov FR:rcx->base, rax
          use(frame->base);
        }
    """)
    assert xrefd("rename", xrefd.at("r"), "bottom", "--write").code == 0
    counts = {name: text.count(b"bottom") for name, text in contents(xrefd.root).items()}
    assert counts == {".xrefd.toml": 0, "vm.h": 3, "vm.c": 1, "vm.dasc": 1}
    assert b"LOAD(bottom)" in contents(xrefd.root)["vm.c"]


def test_offsetof_in_a_file_that_is_not_read(xrefd):
    xrefd.write("""
        --- call.h
        struct Call { int stack; };
        --- vm.dasc
        |  mov rax, [STATE+offsetof(struct Call, stack)]
    """)
    assert "offsetof(struct Call, slots)" in xrefd("rename", "Call::stack", "slots").out


DYNASM_HEADER = """
    --- vm.h
    struct Table { int next, d, name; }; struct Trace { int next, d, name; };
    struct Global { struct Table root; int d; };
    --- vm.dasc
    #define GL(field) (16 + (int)offsetof(struct Global, field))
    #define GOT(name) (4 * GOT_##name)
    |.type TAB, struct Table
    |.type TRACE, struct Trace
"""


@pytest.mark.parametrize(
    ("field", "lines", "renamed"),
    [
        ("d", "| .FPU cvt.d.s f0, TAB:r1->d", "| .FPU cvt.d.s f0, TAB:r1->z"),
        ("name", "|->name: call a_..name, GOT(name)", "|->name: call a_..name, GOT(name)"),
        ("d", "| mov [r1+GL(root.d)], [r1+GL(d)]", "| mov [r1+GL(root.z)], [r1+GL(d)]"),
        (
            "next",
            "| add offsetof(struct Trace, next), TAB[1].next",
            "| add offsetof(struct Trace, next), TAB[1].z",
        ),
        ("next", "|.define HEAD, TAB:r2\n| mov r1, HEAD->next", "| mov r1, HEAD->z"),
        (
            "next",
            "|.macro link, to, t\n| mov t->next, to\n|.endmacro\n"
            "|.macro twice, u\n| link r1, u\n|.endmacro\n| link r1, TAB:r2; twice TAB:r3",
            "| mov t->z, to",
        ),
    ],
)
def test_dynasm_operands_have_types(xrefd, field, lines, renamed):
    xrefd.write(DYNASM_HEADER)
    before = (xrefd.root / "vm.dasc").read_text()
    (xrefd.root / "vm.dasc").write_text(f"{before}\n{lines}\n")
    assert xrefd("rename", f"Table::{field}", "z", "--write").code == 0
    after = (xrefd.root / "vm.dasc").read_text()
    assert renamed in after and after.startswith(before)


@pytest.mark.parametrize(
    "lines",
    [
        "|.macro link, t\n| mov t->next, r1\n|.endmacro\n| link TAB:r1\n| link TRACE:r1",
        "|.macro load, field\n| mov r1, TAB->field\n|.endmacro\n| load next",
        "| mov r1, ELSEWHERE->next",
    ],
)
def test_a_dynasm_operand_of_no_single_type_is_doubtful(xrefd, lines):
    xrefd.write(DYNASM_HEADER)
    with open(xrefd.root / "vm.dasc", "a") as file:
        file.write(f"\n{lines}\n")
    before = contents(xrefd.root)
    ran = xrefd("rename", "Table::next", "z", "--write")
    assert ran.code and "vm.dasc" in ran.err and contents(xrefd.root) == before


GIVEN_OUT = """
--- a.cpp
#define RTTI(n) static int index() { int inner = n; return inner; }
#define HEAD int marked; struct Part { int size; }; enum { Red };
#define SETUP int state = 0;
#define SPACE namespace n { int count; }
#define SWAP(a, b) do { int held = a; a = b; b = held; } while (0)
struct A { RTTI(1) HEAD }; SPACE
int f(A a, A::Part p) {
  SETUP SWAP(state, p.size);
  return A::index() + a.marked + A::Red + n::count;
}
"""


@pytest.mark.parametrize("name", ["1:index", "2:marked", "2:size", "2:Red", "3:state", "4:count"])
def test_a_name_that_a_macro_declares_for_its_callers_is_refused(xrefd, name):
    xrefd.write(GIVEN_OUT)
    ran = xrefd("rename", f"a.cpp:{name}", "other")
    assert ran.code == 2 and "declares its own" in ran.err


@pytest.mark.parametrize("name", ["1:inner", "5:held"])
def test_one_that_it_keeps_to_itself_is_renamed(xrefd, name):
    xrefd.write(GIVEN_OUT)
    assert xrefd("rename", f"a.cpp:{name}", "other", "--write").code == 0
    assert (xrefd.root / "a.cpp").read_text().count("other") == 2
