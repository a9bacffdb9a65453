"""TableGen's own symbols and scopes."""

import pytest
from tablegen_trees import open_dialect, private_cache  # noqa: F401

from marked import check
from xrefd.model.symbols import Certainty

CASES = {
    "classes": """
        --- a.td
        class «c=declaration:Reg»;
        class Uses<list<«c@Uses:Reg»> all> { «c:Reg» First = !cast<«c:Reg»>("x"); }
        class «c=definition:Reg»<int n> { int N = n; }  // Reg
        def R0 : «c@R0=read:Reg»<0> { string S = "Reg"; }
        def : Uses<[«c:Reg»<1>]>;
        deftype «t:Regs» = list<«c:Reg»>;
        defset «t:Regs» «s:All» = { def R1 : «c:Reg»<1>; }
        def : Uses<«s:All»>;
    """,
    "multiclasses and template arguments": """
        --- a.td
        class I<int «n:n», int «d:d» = «n:n»> { int N = !add(«n@I:n», «d:d»); }
        multiclass «m:M»<int «k:n»> { def rr : I<«k@M:n», «d=write:d» = 1>; }
        multiclass Both : «m@Both:M»<1>;
        class «c:M»;
        class «x:Extra»;
        defm A : «m@A:M»<«k:n» = 2>, «x:Extra»;
        def B : «c:M»;
    """,
    "fields": """
        --- a.td
        class A { int «a=definition:Size» = 0; }
        class B { int «b:Size» = 0; }
        class C : A { let «a@C=write:Size» = 1; int Twice = !mul(«a=read:Size», 2); }
        class D : A { int «a=write:Size» = 2; }
        multiclass M { def x : B; }
        let «a=write:Size» = 3 in { foreach i = [1] in def c#i : C; }
        let «b:Size» = 4 in defm m : M;
        def own : A { int «o:Extra» = 1; }
        class Reads<B b, list<C> cs> {
          list<int> All = [b.«b:Size», cs[0].«a:Size», mx.«b:Size», C<>.«a:Size», own.«o:Extra»,
                           !cast<B>("mx").«b:Size», !head(cs).«a:Size»];
          list<int> Each = !foreach(c, cs, c.«a:Size»);
        }
    """,
    "variables": """
        --- a.td
        class R<int n> { int N = n; }
        defvar «g:i» = 1;
        foreach «i:i» = 0-3 in {
          defvar «v:twice» = !add(«i:i», «i:i»);
          def R#«i:i» : R<«v:twice»>;
        }
        def S#i : R<«g:i»> {
          defvar «w:twice» = 2;
          int Sum = !foldl(«g:i», [«w:twice»], «acc:acc», «e:i», !add(«acc:acc», «e:i»));
          list<int> Odd = !filter(«f:i», [«g:i»], !and(«f:i», 1));
          string Text = "a" # i;
        }
    """,
    "records": """
        --- a.td
        def op;
        class Pat<dag d>;
        class I;
        multiclass M { def rr : I; }
        def «r=definition:GPR»;
        def : Pat<(op «r=read:GPR»:$GPR)>;
        class Hides<int GPR> { int X = GPR; }
        def Named { I Found = !cast<I>("«r@Named:GPR»"); }
    """,
    "files are bound through their root": """
        --- A/A.td
        include "lib/Base.td"
        include "Regs.td"
        include "sub/Instrs.td"
        --- A/Regs.td
        def «a:SP» : «c:Reg»;
        --- A/sub/Instrs.td
        def Push : «c:Reg» { Reg2 Uses = «a:SP»; }
        --- B/B.td
        include "lib/Base.td"
        def «b:SP» : «c:Reg»;
        def Pop { Reg2 Uses = «b:SP»; }
        --- include/lib/Base.td
        class «c:Reg»;
        class Reg2;
    """,
    "both arms of an ifdef": """
        --- a.td
        class «c:C»;
        #ifdef X
        def «a:A» : «c:C»;
        #else
        def B : «c:C»;
        #endif
    """,
    "a field of a value of unknown sort": """
        --- a.td
        class A { int «one:Only» = 0; int «two:Shared» = 0; }
        class B { int Shared = 0; }
        def x { int P = missing.«one~:Only»; int Q = missing.«two?:Shared»; }
    """,
    "a file that nothing includes yet": """
        --- A.td
        class «c:Reg»;
        def «r:SP» : «c:Reg»;
        --- New.td
        def X : «c?:Reg» { dag D = (X «r?:SP»); }
        --- Other.td
        class Reg;
        def SP : Reg;
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_references(tmp_path, case):
    check(tmp_path, CASES[case])


NESTED = """
    --- a.td
    class Base;
    class «I:I» : Base { int Size = 0; }
    multiclass Inner { def «rr:rr» : I; def ri : I; }
    multiclass Outer { defm «mid:NAME#32» : Inner; }
    let Size = 1 in
    defm «ADD:ADD» : Outer;
    defm SUB : Outer;
    def user { I Uses = «use:ADD32rr»; }
    def : I;
"""


def at(dialect, mark):
    return dialect.symbols_at(mark.path, mark.offset)


def test_a_pasted_record_leads_to_each_defm_and_its_def(tmp_path):
    dialect, marks = open_dialect(tmp_path, NESTED)
    (record,) = at(dialect, marks["use"][0])
    assert [place.offset for place in record.origins] == [
        marks[label][0].offset for label in ("ADD", "mid", "rr")
    ]
    assert [s.name for s in at(dialect, marks["ADD"][0])] == ["ADD32rr", "ADD32ri"]
    assert [s.name for s in at(dialect, marks["rr"][0])] == ["ADD32rr", "SUB32rr"]
    assert dialect.describe(record) == "defm ADD : Outer;\ndef rr : I;"
    assert dialect.symbols_named("ADD32rr") == [record]


def test_ids_hold_no_position(tmp_path):
    ids = []
    for folder, padding in ("one", ""), ("two", "\n    // moved"):
        dialect, _ = open_dialect(tmp_path / folder, NESTED.replace("a.td", "a.td" + padding))
        ids.append(
            [s.id for name in ("ADD32rr", "I", "I::Size") for s in dialect.symbols_named(name)]
        )
    assert len(ids[0]) == 3 and ids[0] == ids[1]


def test_hierarchy(tmp_path):
    dialect, marks = open_dialect(tmp_path, NESTED)
    (symbol,) = at(dialect, marks["I"][0])
    (base,) = dialect.supertypes(symbol)
    assert dialect.subtypes(base) == [symbol]
    records = dialect.subtypes(symbol)
    assert {s.name for s in records} == {"ADD32rr", "ADD32ri", "SUB32rr", "SUB32ri"}
    assert dialect.supertypes(records[0]) == [symbol]


def test_outline_and_listing(tmp_path):
    dialect, _ = open_dialect(tmp_path, NESTED)
    outline = dialect.outline(str(tmp_path / "a.td"))
    assert [(item.name, [child.name for child in item.children]) for item in outline] == [
        ("Base", []),
        ("I", ["Size"]),
        ("Inner", ["rr", "ri"]),
        ("Outer", ["NAME#32"]),
        ("ADD", []),
        ("SUB", []),
        ("user", ["Uses"]),
    ]


def test_include_links_take_the_nearest_file_outside_tests(tmp_path):
    dialect, marks = open_dialect(
        tmp_path,
        """
        --- p/lib/a.td
        include "«link:x/b.td»"
        // include "x/b.td"
        include "missing.td"
        --- p/lib/test/x/b.td
        class Copy;
        --- p/include/x/b.td
        class B;
        --- q/include/x/b.td
        class Far;
        """,
    )
    ((place, target),) = dialect.include_links(str(tmp_path / "p/lib/a.td"))
    assert (place.offset, place.length) == (marks["link"][0].offset, len("x/b.td"))
    assert target == str(tmp_path / "p/include/x/b.td")


def test_half_typed_code_loses_no_use(tmp_path):
    dialect, marks = open_dialect(
        tmp_path,
        """
        --- a.td
        class «c:C»<int n>;
        def broken : «c:C»<!add(1, { let = ;
        def after : «c:C»<2>;
        """,
    )
    found = list(dialect.occurrences(at(dialect, marks["c"][0])[0]))
    assert [use.offset for use in found] == [mark.offset for mark in marks["c"]]
    assert found[0].certainty is Certainty.BOUND
