"""The real TableGen is the judge of what a file expands to."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from tablegen_trees import LLVM_22, expand, llvm_22_files, private_cache  # noqa: F401

from debian_sources import require
from xrefd.tablegen.expansion.operators import OPERATORS
from xrefd.tablegen.expansion.special_forms import SPECIAL_FORMS
from xrefd.tablegen.expansion.values import Dag, Record
from xrefd.tablegen.syntax.parser import parse

pytestmark = pytest.mark.slow

TBLGEN = "llvm-tblgen-22"

# Between them these include every file of llvm-22-dev.
ROOTS = {
    "target": [
        "Target/Target.td",
        "Target/GlobalISel/Combine.td",
        "TableGen/SearchableTable.td",
        "TableGen/Automaton.td",
    ],
    "attributes": ["IR/Attributes.td"],
    "OpenMP": ["Frontend/OpenMP/OMP.td"],
    "OpenACC": ["Frontend/OpenACC/ACC.td"],
    "library calls": ["IR/RuntimeLibcalls.td"],
    "library functions": ["Analysis/TargetLibraryInfo.td"],
    "options": ["Option/OptParser.td"],
}

PROGRAMS = {
    "multiclasses": """
        class I<int n> { int N = n; string Own = NAME; }
        class Extra { int N = 7; int More = 1; }
        multiclass Inner<int n> {
          def rr : I<n>; def V#NAME#x : I<!add(n, 1)>; def "" : I<0>;
          defvar suffixed = NAME # "_v";
          def suffixed : I<2>;
        }
        multiclass Base<int n> { def _base : I<n>; }
        multiclass Outer<int n = 3> : Base<!mul(n, 2)> {
          defm "32" : Inner<n>;
          let N = 9 in defm NAME#64 : Inner<n>;
          if !gt(n, 3) then def _big : I<n>; else def _small : I<n>;
        }
        defm ADD : Outer;
        defm SUB : Outer<n = 4>, Extra;
        let N = 5 in defm "" : Base<1>;
    """,
    "loops": """
        class R<int n> { int N = n; }
        defvar suffix = "_text";
        defset list<R> All = {
          foreach i = 0-2 in def A#i : R<i>;
          foreach i = {5...3, 9} in foreach s = [10, 20] in def B#i#s : R<!add(i, s)>;
          def : R<77>;
        }
        foreach r = All in def C#r.N : R<!size(All)>;
        def D # suffix : R<0>;
        foreach i = !range(1, 8, 3) in { defvar j = !shl(1, i); def E#j : R<j>; }
    """,
    "fields": """
        class A<int x> { int X = x; int Twice = !add(X, X); bits<8> B = 0b00001111; }
        class B<int X> : A<1> { int Seen = X; }
        class Sum<list<int> l> { int ret = !foldl(0, l, a, b, !add(a, b)); }
        class Count<int n> { int ret = !if(!eq(n, 0), 0, !add(1, n)); }
        def late : A<1> { let X = 5; let B{7-6} = 0b10; let B{0} = 0; }
        def hidden : B<3>;
        def uses : A<Sum<[1, 2, late.Twice]>.ret> {
          int C = Count<X>.ret; bits<3> S = late.B{7, 1-0};
        }
        def earlier : A<4>, Sum<[X, Twice]>;
        def local { defvar v = 2; bits<4> W = {1, 0b01, 0}; string T = "w" # v; }
    """,
    "operators": r"""
        class K; def k : K; def op; def other;
        deftype Words = list<string>;
        def values {
          list<int> Numbers = [!sub(1, 3), !div(-7, 2), !and(6, 3), !or(4, 1), !xor(5, 1), !not(2),
                               !sra(-8, 1), !srl(-1, 60), !logtwo(9), !find("abcb", "b", 2), 0x10];
          list<int> Tests = [!lt("a", "b"), !ge(1, 2), !ne(k, k), !empty([]<int>), !isa<K>(k),
                             !exists<K>("k"), !exists<K>("none"), !le(2, 2)];
          Words Texts = [!subst("a", "bb", "banana"), !substr("abcdef", 2, 3), !toupper("a"),
                         !tolower("B"), !interleave([1, 2], "-"), "a\n" "b", !cast<string>(k),
                         !cond(false: "no", true: "yes"), !getdagname((op 1:$a), 0), [{ c }]];
          list<int> Lists = !listconcat(!tail([1, 2]), !listsplat(3, 2), !listremove([4, 5], [5]),
                                        !filter(x, [6, 7], !eq(x, 7)), [8, 9, 10][1...2]) # [0];
          list<int> Mapped = !foreach(x, [1, 2], !mul(x, !head([10])));
          dag Joined = !con((op 1:$a), !setdagop((other k), op), !dag(op, [3], ["c"]));
          dag Changed = !setdagname(!setdagarg((op 1:$a, 2), "a", 5), 1, "b");
          int Argument = !getdagarg<int>((op 1, 2:$b), "b");
          K Found = !cast<K>("k");
        }
    """,
    "listing records": """
        class K<int n = 0> { int N = n; } class L : K<2>;
        class Lister { list<K> All = !instances<K>(); }
        def b10 : K; def b9 : L;
        defvar early = !instances<K>();
        def a : K<1>;
        def lists : Lister, K {
          list<K> Early = early; list<K> Some = !instances<K>("^b.$");
          list<L> Ls = !instances<L>();
          list<int> Seen = [!exists<K>("a"), !exists<K>("lists"), !exists<K>("late")];
        }
        def : K<7>;
        foreach k = !instances<K>() in if !gt(k.N, 0) then def copy#k.N;
        def late : K;
    """,
    "regular expressions": r"""
        def matches {
          list<int> L = [!match("abc", "b"), !match("abc", "^b"), !match("a1", "[[:digit:]]+$"),
                         !match("a1", "a\\d"), !match("ad", "a\\d"), !match("a\n", "a$"),
                         !match("a\nb", "a.b"), !match("\\", "[\\]"), !match("aa", "(a)\\1"),
                         !match("a]", "a[]]"), !match("$", "[$]"), !match("aab", "^(a{2}|c)b")];
        }
    """,
    "printing": r"""
        class A<int x> { int X = x; string S = [{c}]; }
        class B : A<1> { code Z = "s"; bits<2> U = 1; }
        class C { field bit F = 1; list<A> L = []; }
        def op; def b : B, C { dag D = (op); }
        def printed {
          list<string> L = [!repr(-1), !repr("a\"b"), !repr([1, 2]), !repr({1, 0}), !repr(true),
                            !repr(?), !repr([{c}] # "x"),
                            !repr((op:$x 1:$a, $b, "s", (op))), !repr([b]),
                            !repr(op), !repr(b)];
        }
    """,
    "labels of operators": """
        def op; def other; class K; def k : K;
        def dags {
          list<string> L = [
            !getdagopname((op:$x 1)), !repr(!setdagopname((op 1:$a), "n")),
            !repr(!con((op 1), (op:$b 2), (op:$c))), !repr(!con((? 1), (op 2))),
            !repr(!setdagop((op:$a 1), other)), !repr(!setdagarg((op:$a 1), 0, 2)),
            !repr(!setdagname((op:$a 1), 0, "q")), !repr(!foreach(x, (op:$a k), x))];
          string None = !getdagopname((op 1));
          int Text = !getdagarg<int>((op "s"), 0); K Other = !getdagarg<K>((op op), 0);
        }
    """,
    "types": """
        class K; class L : K; def k : K; def l : L; def holder { list<string> Empty = []; }
        deftype Numbers = list<int>;
        def tests {
          list<int> Lists = [!isa<list<int>>(["a"]), !isa<Numbers>([1]), !isa<Numbers>([]<string>),
                             !isa<list<K>>([k, l]), !isa<list<L>>([k, l]), !isa<list<K>>([]<L>),
                             !isa<list<list<int>>>([["a"]]), !isa<Numbers>(holder.Empty),
                             !isa<list<string>>(holder.Empty), !isa<Numbers>(1), !isa<int>([1])];
          list<int> Others = [!isa<bit>(5), !isa<int>(0b11), !isa<bits<2>>(0b111), !isa<bit>(0b1),
                              !isa<bit>(0b11), !isa<string>(1), !isa<int>("a"), !isa<dag>((k))];
        }
    """,
    "anonymous records": """
        class K<int n, list<int> l = []> { int N = n; } class W<K k>; def k : K<1>;
        def same {
          list<int> L = [!eq(K<1>, K<1>), !ne(K<1>, K<1>), !eq(K<1>, K<2>), !eq(K<1>, k),
                         !eq(K<!add(0, 1), [2]>, K<1, [2]>), !eq(K<1, []>, K<1>),
                         !eq(K<n = 1>, K<1>), !eq(W<K<1>>, W<K<1>>), !eq(W<K<1>>, W<K<2>>),
                         !size(!listremove([K<1>, K<2>], [K<1>]))];
          K Replaced = !subst(K<1>, k, K<1>);
        }
    """,
    "conditionals": """
        #define ON
        #ifdef ON
        def yes;
        #ifndef ON
        this is not TableGen
        #else
        def nested;
        #endif
        #else
        #define OFF
        def no;
        #endif
        /* /* nested */
        #ifdef OFF
        */
        def list_ { list<int> L = [1,
        #ifdef OFF
          2,
        #endif
          3]; }
    """,
}


def real_records(path):
    require(shutil.which(TBLGEN), "llvm-22")
    command = [TBLGEN, "--dump-json", "-I", LLVM_22, path]
    dump = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {
        name: record
        for name, record in dump.items()
        if not name.startswith("!") and not record["!anonymous"] and "anonymous_" not in name
    }


def test_every_operator_of_tablegen_is_known():
    """Its binary spells each, to print them."""
    require(shutil.which(TBLGEN), "llvm-22")
    binary = Path(shutil.which(TBLGEN)).read_bytes()
    spelled = {name.decode() for name in re.findall(rb"(?<=\0)!([a-z]{2,})[<(]?\0", binary)}
    keys_of_json = {"name", "anonymous", "superclasses", "fields", "locs", "instanceof"}
    assert len(spelled) > 50
    assert spelled - keys_of_json <= OPERATORS.keys() | SPECIAL_FORMS.keys()


def test_every_file_of_llvm_22_parses():
    files = llvm_22_files()
    assert len(files) > 40
    assert [path for path in files if parse(path.read_bytes()).errors] == []


@pytest.mark.parametrize("root", ROOTS)
def test_llvm_22_expands_to_the_same_records(tmp_path, root):
    llvm_22_files()
    path = tmp_path / "root.td"
    path.write_text("".join(f'include "llvm/{name}"\n' for name in ROOTS[root]))
    real = real_records(path)
    expander = expand(LLVM_22, path)
    ours = expander.evaluator.records
    assert not expander.cuts and not expander.gaps
    assert real and ours.keys() == real.keys()
    for name, record in real.items():
        classes = {each for parent in ours[name].classes() for each in parent.ancestors}
        assert classes == set(record["!superclasses"]), name


def plain(value):
    """Ours and TableGen's values in one form."""
    match value:
        case Record():
            return value.name
        case Dag():
            return [
                plain(value.operator),
                plain(list(zip(value.arguments, value.labels, strict=True))),
            ]
        case {"kind": "def"}:
            return value["def"]
        case {"kind": "dag"}:
            return [plain(value["operator"]), plain(value["args"])]
        case list() | tuple():
            return [plain(item) for item in value]
    return value


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_gives_the_same_fields(tmp_path, program):
    path = tmp_path / "main.td"
    path.write_text(PROGRAMS[program])
    real = real_records(path)
    evaluator = expand(tmp_path, path).evaluator
    assert evaluator.records.keys() == real.keys()
    for name, record in real.items():
        for field in (field for field in record if not field.startswith("!")):
            ours = evaluator.field(evaluator.records[name], field)
            if hasattr(ours, "width"):
                ours = [ours >> bit & 1 for bit in range(ours.width)]
            assert plain(ours) == plain(record[field]), f"{name}.{field}"
