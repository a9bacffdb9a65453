"""Code in and around macros, and what each use does."""

import pytest

from marked import check, open_tree
from xrefd.features.references import find_references
from xrefd.semantics import Depth


def test_roles(tmp_path):
    check(
        tmp_path,
        """
        struct Info { int «s=definition:size»; int «r:regs»[4]; int (*«h:hook»)(); };
        int «f=declaration:grow»(Info &);
        int «f=definition:grow»(Info &«i:info») {
          «i=write:info».«s=write:size» += 1;
          --«i=write:info».«s=write:size»;
          «i=write:info».«r=write:regs»[«i=read:info».«s=read:size»] = 0;
          int *p = &«i=address:info».«s=address:size»;
          auto again = «f=address:grow»;
          return «i:info».«h=call:hook»() + «f=call:grow»(«i=address:info»);
        }
    """,
    )


ACCESSORS = """
    --- block.h
    struct rtl_info { int «e:end_»; };
    struct range { int end_; struct rtl_info *rtl; };
    struct block { struct rtl_info *rtl; };
    #define BB_RTL(B) ((B)->rtl)
    #define BB_END(B) BB_RTL (B)->«e@BB_END~:end_»
    #define LAST(B) «via:BB_END» (B)
    --- cfg.c
    #include "block.h"
    int f (struct block *bb)
    {
      «write:BB_END» (bb) = 1;
      «write:LAST» (bb)++;
      return «via:BB_END» (bb) + BB_RTL (bb)->«e@f:end_»;
    }
"""


def test_accessor_macros_carry_types_and_their_calls_have_roles(tmp_path):
    project, marks = open_tree(tmp_path, ACCESSORS)
    (member,) = project.semantics.symbols_named("rtl_info::end_")
    standard = find_references(project, member).occurrences
    assert [(use.path, use.offset, use.certainty) for use in standard] == [
        (mark.path, mark.offset, mark.certainty) for mark in marks["e"]
    ]
    calls = [
        o for o in find_references(project, member, depth=Depth.LABELLED).occurrences if o.via_macro
    ]
    for label, role in (("write", "write"), ("via", "read")):
        found = [(call.path, call.offset) for call in calls if call.role.label == role]
        assert found == [mark[:2] for mark in marks[label]]


def test_a_macro_that_expands_to_its_own_name_is_transparent(tmp_path):
    check(
        tmp_path,
        """
        struct function { int «e:eh»; };
        struct region { int eh; };
        extern function *«c:cfun»;
        #define «c:cfun» («c:cfun» + 0)
        int f() { return «c:cfun»->«e:eh»; }
    """,
    )


@pytest.mark.parametrize(
    "shape",
    [
        'REGISTER_PASS(Licm, "licm", false)',
        "BEGIN_COMPILER_NAMESPACE",
        "struct MARKED((skip)) node { int x; };",
        "static HOT_PATH inline int g(int x UNUSED_ARG) NO_THROW { return x; }",
        "declare_list(Item *, int, <);",
        "TABLE(one, two) { 1, 2 };",
        "template <class T> struct is<T, enable<(a < b) && c >= 8>> : yes {};",
        "int g(int x) { each_use(x, <=) { x++; } unless (x) return 1; RETRY }",
        "int g() { return 1 + ; @ }",
        'OLD_API(int g(int), "use h");',
    ],
)
def test_an_unknown_shape_does_not_derail_the_file(tmp_path, shape):
    check(
        tmp_path,
        f"""
        struct Item {{ int «o:size»; }};
        namespace ir {{
        {shape}
        struct Item {{ int «m:size»; }};
        }}
        int after(ir::Item a, Item b) {{ return a.«m@after:size» + b.«o@after:size»; }}
    """,
    )


def test_users_name_their_own_macros(tmp_path):
    (tmp_path / ".xrefd.toml").write_text('[macros]\nattribute = ["pinned"]\n')
    check(
        tmp_path,
        """
        struct Other { int size; };
        struct pinned Item { int «m:size»; };
        int f(pinned Item item) { return item.«m@f:size»; }
    """,
    )


def test_a_macro_call_defines_what_it_declares(tmp_path):
    check(
        tmp_path,
        """
        --- stats.h
        struct Statistic { int «v:value»; };
        struct Option { int value; };
        #define STATISTIC(name, text) static Statistic name = {«v+:0»}
        --- a.cpp
        #include "stats.h"
        STATISTIC(«a=definition:NumLoads», "loads");
        int f() { return «a@f:NumLoads».«v:value»; }
        --- b.cpp
        #include "stats.h"
        STATISTIC(«b=definition:NumLoads», "loads");
        int f() { return «b:NumLoads».«v:value»; }
    """,
    )


LISTS = """
    --- ops.def
    OP(«add=definition:Add»)
    OP(«sub:Sub»)
    --- inst.h
    #define ACCESSORS(T) T *getOperand(int)
    struct Use { int «n:number»; };
    struct Inst {
      enum Opcode {
    #define OP(name) name,
    #include "ops.def"
    #undef OP
      };
      «macro:ACCESSORS»(Use);
    };
    enum Token {
    #define OP(name) kw_##name,
    #include "ops.def"
    };
    --- use.cpp
    #include "inst.h"
    struct Other { enum { Add }; int number; };
    int f(Inst i) {
      return Inst::«add:Add» + «pasted:kw_Sub» + i.«method:getOperand»(0)->«n:number»;
    }
"""


def test_a_name_from_a_list_is_defined_at_its_entry(tmp_path):
    project, marks = open_tree(tmp_path, LISTS)
    for start in marks["add"]:
        found = find_references(project, project.semantics.symbols_at(*start[:2])[0]).occurrences
        assert [(use.path, use.offset) for use in found] == [mark[:2] for mark in marks["add"]]
    for use, entry in (("pasted", "sub"), ("method", "macro")):
        symbol = project.semantics.symbols_at(*marks[use][0][:2])[0]
        place = project.semantics.definitions_of(symbol)[0]
        assert (place.path, place.offset) == marks[entry][0][:2]
    member = project.semantics.symbols_at(*marks["n"][-1][:2])[0]
    assert member.qualified_name == "Use::number"


def test_macros_of_one_name_in_two_files_or_two_stretches_differ(tmp_path):
    check(
        tmp_path,
        """
        --- a.cpp
        #define «a:DEBUG_TYPE» "a"
        const char *name = «a:DEBUG_TYPE»;
        #define «one:CASE»(x) x
        int f() { return «one:CASE»(1); }
        #undef «one:CASE»
        #define «two:CASE»(x) -x
        int g() { return «two:CASE»(1); }
        --- b.cpp
        #define «b:DEBUG_TYPE» "b"
        const char *other = «b:DEBUG_TYPE»;
    """,
    )
