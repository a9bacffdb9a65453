"""An answer about TableGen lists the uses whose names are computed, and says what it lacks."""

import pytest

TARGET = """
        class Target; class Register { string Namespace = "Toy"; }
        class Instruction { string Namespace = "Toy"; }
        def Toy : Target; def instregex; def sequence;
"""


def notes(ran):
    return [note for result in ran.json["results"] for note in result["notes"]]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ('def Gone#!shuffle("x");', "does not know the operator !shuffle"),
        ('foreach i = !shuffle([1]) in def "Gone";', "does not know the operator !shuffle"),
        ('if !cast<Target>("No") then def Gone;', "there is no record No"),
        ("defm Gone : Missing;", "the multiclass Missing is not defined"),
        ("let append X = 1 + in @ def Gone @", "does not parse"),
        ('include "Gone.td" // "Gone"', "Gone.td was not found"),
        ("class C; def x { list<C> L = [C<>]; } foreach c = !instances<C>() in def Gone;", "list"),
    ],
)
def test_a_name_that_is_not_found_comes_with_what_was_left_out(xrefd, statement, reason):
    xrefd.write(f"--- a.td\nclass Target; def Kept;\n{statement}\n")
    ran = xrefd("def", "Gone")
    assert ran.code == 1
    assert any("a.td:2: " in line and reason in line for line in ran.err.splitlines()), ran.err


def test_only_the_answers_that_a_dropped_statement_can_shorten_have_the_note(xrefd):
    xrefd.write(f"""
        --- Toy.td{TARGET}
        multiclass M {{ def «inner:rr» : Instruction; }}
        defm ADD : M;
        defm !shuffle("SUB") : M;
        def NOP : Instruction;
        def Orphan : Missing;
        --- use.cpp
        int f() {{ return Toy::«lost:SUBrr»; }}
        """)
    for command, target in ("refs", "inner"), ("def", "inner"), ("refs", "lost"):
        found = notes(xrefd(command, xrefd.at(target), "-f", "json"))
        assert any("left out" in note and "!shuffle" in note for note in found), target
    for name in "NOP", "Instruction", "M":
        assert notes(xrefd("refs", name, "-f", "json")) == []
    (note,) = notes(xrefd("refs", "Orphan", "-f", "json"))
    assert "derives from Missing" in note


def test_a_record_says_when_its_name_in_cpp_cannot_be_worked_out(xrefd):
    xrefd.write(f"""
        --- Toy.td{TARGET}
        class SubRegIndex {{ string Namespace = "Toy"; }}
        def low : SubRegIndex;
        def high : SubRegIndex {{ let Namespace = !shuffle("Toy"); }}
        """)
    assert notes(xrefd("refs", "low", "-f", "json")) == []
    (note,) = notes(xrefd("refs", "high", "-f", "json"))
    assert "need its Namespace" in note and "!shuffle" in note


def test_computed_names_are_references(xrefd):
    xrefd.write(f"""
        --- Toy.td{TARGET}
        class Pat<dag d>;
        class Alias<string of, Instruction i = !cast<«add:Instruction»>(of # "rr")>;
        class Find<string n> {{ Instruction Found = !cast<«sub:Instruction»>(n); }}
        class Twin<string n> {{ Instruction Other = !cast<Instruction>(n); }}
        multiclass M<bit has_pattern> {{
          def «add:rr» : Instruction;
          def : Pat<!if(has_pattern, (!cast<«add:Instruction»>(NAME # "rr")), (Toy))>;
        }}
        defm «add:ADD» : M<1>;
        defm «sub:SUB» : M<0>;
        def : Alias<"ADD">;
        def : Twin<"ADDrr"> {{ let Other = ?; }}
        def : Pat<(Find<"SUBrr">.Found)>;
        def L {{ list<Instruction> A = !foreach(n, ["S"], !cast<«sub:Instruction»>(n # "UBrr")); }}
        def : Pat<(instregex "«sub:S»UB(rr|ri)$", "«add:X»|AD+", "DD")>;
        foreach i = 0-3 in def «r1:R»#i : Register;
        def : Pat<(«r1:sequence» "R%u", 0, 1)>;
        def : Pat<(sequence "R%u", 2, 3)>;
        """)
    ran = xrefd("refs", "ADDrr", "-f", "vimgrep")
    assert (ran.places, ran.err) == (xrefd.places("add"), "")
    shared_def = xrefd.places("add")[1]
    assert set(xrefd("refs", "SUBrr", "-f", "vimgrep").places) == {shared_def, *xrefd.places("sub")}
    assert xrefd("refs", "R1", "-f", "vimgrep").places == xrefd.places("r1")


def test_a_computed_name_that_cannot_be_followed_is_noted_where_it_may_fit(xrefd):
    xrefd.write(f"""
        --- Toy.td{TARGET}
        def ADDrr : Instruction; def ADDri : Instruction;
        def x {{ Instruction I = !cast<Instruction>(Unknown # "rr"); }}
        """)
    (note,) = notes(xrefd("refs", "ADDrr", "-f", "json"))
    assert "may be ADDrr, but Unknown is not defined" in note
    assert notes(xrefd("refs", "ADDri", "-f", "json")) == []


def test_what_other_roots_do_with_a_library_is_noted(xrefd):
    xrefd.write("""
        --- lib/Lib.td
        class Type; def i32 : Type; def f32 : Type;
        multiclass Inner { def «inner:_x»; }
        multiclass Outer { defm _y : Inner; }
        multiclass Unused { def «unused:_z»; }
        --- user/User.td
        include "lib/Lib.td"
        foreach n = [32] in def use#n { Type T = !cast<Type>("i" # n); }
        defm A : Outer;
        """)
    (note,) = notes(xrefd("refs", "i32", "-f", "json"))
    assert note.startswith("user/User.td:2: ")
    (note,) = notes(xrefd("def", xrefd.at("inner"), "-f", "json"))
    assert note.startswith("user/User.td:3: other roots use Outer")
    for target in "f32", xrefd.at("unused"):
        assert notes(xrefd("refs", target, "-f", "json")) == []


def test_names_in_cpp_that_no_rule_gives_are_noted(xrefd):
    xrefd.write("""
        --- neon/neon.td
        def VADD;
        --- llvm/Option/OptParser.td
        class Option;
        --- strip/Opts.td
        include "llvm/Option/OptParser.td"
        def keep : Option;
        --- strip/main.cpp
        #define OPTION(ID) STRIP_##ID,
        --- link/Opts.td
        include "llvm/Option/OptParser.td"
        def entry : Option;
        --- link/main.cpp
        #define OPTION(ID) OPT_##ID,
        """)
    (note,) = notes(xrefd("refs", "VADD", "-f", "json"))
    assert "knows no backend for neon/neon.td" in note
    (note,) = notes(xrefd("refs", "keep", "-f", "json"))
    assert "STRIP_keep" in note
    assert notes(xrefd("refs", "entry", "-f", "json")) == []


@pytest.mark.parametrize(
    "statement", ['def !strconcat("Add", "Two");', 'foreach n = ["Add"] in def n # "Two";']
)
def test_a_record_is_found_by_a_name_that_is_computed_from_its_start(xrefd, statement):
    xrefd.write(f"--- a.td\n{statement}\n")
    assert xrefd("def", "AddTwo").code == 0
