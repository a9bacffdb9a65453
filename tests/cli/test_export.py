"""`export`, read back with the bindings of Sourcegraph's `scip-typescript`."""

import json
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parents[2]
READER = PROJECT / "editors/vscode/node_modules/@sourcegraph/scip-typescript"
DEFINITION, WRITE, READ = 1, 4, 8
TREE = """
    --- ir.h
    struct Base { virtual int run() = 0; };
    /// A block, with ``` in its comment.
    struct Block : Base {
      int size; /* größe */ int run() override;
      bool operator<(Block &);
    };
    struct Section { int size; };
    enum Token {
    #define TOKEN(name) tok_##name,
    #include "tokens.def"
    };
    --- tokens.def
    TOKEN(comma)
    --- ir.cpp
    #include "ir.h"
    static int helper() { return tok_comma; }
    int Block::run() {
      int local = size;
      size = local + helper();
      return unknown().size + (*this < *this);
    }
    --- other.cpp
    static int helper() { return helper(); }
"""


def exported(xrefd):
    if not READER.exists():
        pytest.skip("needs `npm ci` in editors/vscode")
    assert xrefd("export", "--format", "scip", "-o", "../out.scip").code == 0
    command = ["node", Path(__file__).with_name("read_scip.js"), READER, "../out.scip"]
    return json.loads(subprocess.check_output(command))


def by_symbol(index):
    uses = defaultdict(dict)
    for document in index["documents"]:
        path = document["relative_path"]
        for use in document["occurrences"]:
            name = use["symbol"] + path * use["symbol"].startswith("local ")
            uses[name][f"{path}:{use['range'][0] + 1}:{use['range'][1] + 1}"] = use
    return uses


def check_against_refs(xrefd, index):
    checked = 0
    for name, uses in by_symbol(index).items():
        home = next((at for at, use in uses.items() if use["symbol_roles"] & DEFINITION), None)
        results = xrefd("refs", home, "-f", "json").json["results"] if home else []
        answers = [
            {
                f"{file['path']}:{row['line']}:{row['column']}"
                for file in result["files"]
                for group in file["groups"]
                for row in group["rows"]
                if not row["viaBase"] and not (row["implicit"] and row["role"] == "write")
            }
            for result in results
        ]
        assert not home or set(uses) in answers, name
        checked += bool(home)
    return checked


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_references_are_those_of_refs(xrefd, is_linked):
    xrefd.write(TREE)
    shutil.copytree(PROJECT / "sample", xrefd.root / "sample")
    (xrefd.root / "sample/.xrefd.toml").unlink()
    if is_linked:
        xrefd("index")
    assert check_against_refs(xrefd, exported(xrefd)) > 50


TABLES = """
    --- Target.td
    class Inst<int size> { int Size = size; }
    multiclass Pair<int n> { def rr : Inst<n>; }
    --- Toy.td
    include "Target.td"
    def NOP : Inst<1> { let Size = 2; }
    defm ADD : Pair<NOP.Size>;
    def Uses { list<Inst> all = [NOP, ADDrr, Missing]; }
"""
MACHINE = """
    --- gcc/BASE-VER
    12.2.0
    --- gcc/gcc.cc
    --- gcc/genrecog.cc
    --- gcc/config/toy/toy.md
    (define_constants [(SP_REGNUM 13)])
    (define_attr "type" "alu,load" (const_string "alu"))
    (define_predicate "stack_operand" (match_code "reg"))
    (define_insn "push" [(set (reg SP_REGNUM) (match_operand 0 "stack_operand"))] "" ""
      [(set_attr "type" "load")])
"""


@pytest.mark.parametrize(
    ("tree", "name", "places"),
    [
        (TABLES, "Size.", {"Target.td:1:28", "Toy.td:2:25", "Toy.td:3:21"}),
        (TABLES, "ADDrr.", {"Target.td:2:30", "Toy.td:3:6", "Toy.td:4:35"}),
        (MACHINE, "stack_operand", {f"gcc/config/toy/toy.md:{at}" for at in ("3:20", "4:61")}),
    ],
)
def test_uses_in_the_compilers_own_languages(xrefd, tree, name, places):
    xrefd.write(tree)
    index = exported(xrefd)
    assert [set(at) for each, at in by_symbol(index).items() if name in each] == [places]
    assert check_against_refs(xrefd, index) > 4


def test_roles_ranges_hover_text_and_implementations(xrefd):
    xrefd.write(TREE)
    index = exported(xrefd)
    uses = by_symbol(index)
    [size] = [name for name in uses if name.endswith("Block#size.")]
    roles = {at: use["symbol_roles"] for at, use in uses[size].items()}
    assert roles == {"ir.h:4:7": DEFINITION, "ir.cpp:4:15": READ, "ir.cpp:5:3": WRITE}
    [header] = [each for each in index["documents"] if each["relative_path"] == "ir.h"]
    [block] = [each for each in header["symbols"] if each["display_name"] == "Block"]
    assert block["documentation"] == [
        "```cpp\nstruct Block : Base\n```",
        "````text\nA block, with ``` in its comment.\n````",
    ]
    assert "ir.h:1:8" in uses[block["relationships"][0]["symbol"]]
    [run] = [each for each in header["symbols"] if each["symbol"].count("Block#run(")]
    assert uses[run["symbol"]]["ir.cpp:3:12"]["enclosing_range"] == [2, 0, 6, 1]
    [base] = run["relationships"]
    assert base["is_implementation"] and "ir.h:1:27" in uses[base["symbol"]]


def test_names_outlive_edits_and_a_move_of_the_tree(xrefd, monkeypatch):
    def names():
        return {name for name in by_symbol(exported(xrefd)) if not name.startswith("local ")}

    xrefd.write(TREE)
    before = names()
    moved = xrefd.root.rename(xrefd.root.with_name("moved"))
    monkeypatch.chdir(moved)
    (moved / "ir.cpp").write_text("// New.\n" + (moved / "ir.cpp").read_text())
    assert names() == before


def test_a_failed_export_leaves_the_old_file(xrefd, monkeypatch):
    xrefd.write(TREE)
    (output := xrefd.root.parent / "out.scip").write_text("old")
    monkeypatch.setattr("os.fsync", lambda _: open("/dev/full", "wb", 0).write(b"x"))  # noqa: SIM115
    ran = xrefd("export", "-o", output)
    assert ran.code == 2 and "No space left" in ran.err
    assert output.read_text() == "old" and not list(output.parent.glob(".xrefd-*"))
    assert "No such file" in xrefd("export", "-o", "missing/out.scip").err
