"""Declarations and names that only a macro's shape or body explains."""

import pytest

from marked import check

TWO_SIZES = "struct Block { int «s:size»; }; struct Other { int size; };\n"


@pytest.mark.parametrize(
    "declaration",
    [
        "REF_TO (Block) «v:item» (start);",
        "REF_TO (Block) «v:item»;",
        "REF_TO (Block) «v:item» = 0;",
    ],
)
def test_a_macro_may_stand_for_a_locals_type(tmp_path, declaration):
    check(
        tmp_path,
        f"""{TWO_SIZES}
        #define REF_TO(T) T
        int item;
        int f (int start)
        {{
          {declaration}
          return «v:item».«s:size»;
        }}
        """,
    )


def test_a_loop_on_one_line_declares_nothing(tmp_path):
    check(tmp_path, "int f(int «n:n») {\n  EACH_BLOCK (b) «n:n» = 1;\n  return «n:n»;\n}")


def test_a_macro_declares_its_argument_in_each_function(tmp_path):
    check(
        tmp_path,
        f"""{TWO_SIZES}
        #define DECLARE(T, NAME) T *NAME = 0
        #define EACH_BLOCK(NAME, all) for (Block *NAME = all; NAME; ++NAME)
        int f (Block *all)
        {{
          DECLARE (Block, «a=definition:one»);
          EACH_BLOCK («b=definition:each», all)
            «b:each»->«s:size» = «a=read:one»->«s:size»;
        }}
        int g () {{ DECLARE (Other, «c:one»); return «c:one»->size; }}
        """,
    )


def test_an_argument_may_be_a_member_or_a_qualified_name(tmp_path):
    check(
        tmp_path,
        """
        struct node { node *«n:next»; }; struct edge { edge *next; };
        namespace coff { enum { «r:Rel32» }; } namespace elf { enum { Rel32 }; }
        #define WALK(N, DIR) for (; N; N = N->DIR)
        #define WALK_ALL(N, DIR) WALK (N, DIR)
        #define NAME_OF(KIND) case coff::KIND: return 1
        int f (node *at, int kind)
        {
          WALK_ALL (at, «n:next»)
            ;
          switch (kind) { NAME_OF(«r:Rel32»); }
          return coff::«r:Rel32»;
        }
        """,
    )


def test_a_macro_may_wrap_a_parameters_name(tmp_path):
    check(
        tmp_path,
        f"""{TWO_SIZES}
        int «f:measure» (Block *, unsigned HOST_WIDE_INT);
        int «f:measure» (Block * ARG_UNUSED («p:block»), unsigned HOST_WIDE_INT n)
        {{ return «p:block»->«s:size»; }}
        """,
    )


def test_the_argument_of_a_type_macro_is_a_type(tmp_path):
    check(
        tmp_path,
        """
        enum «e:mode» { A };
        struct rtx { ENUM_BITFIELD(«e:mode») «m:mode» : 8; };
        int f(rtx r) { return r.«m:mode»; }
        """,
    )


def test_a_macro_before_a_constructor_or_a_templates_result(tmp_path):
    check(
        tmp_path,
        """
        template <class T> struct «o:optional» { };
        struct point { CONSTEXPR point (int x) : «x@point:m_x» (x) {} int «x:m_x»; };
        template <class T>
        ALWAYS_INLINE «o:optional»<T>
        «w:WIDER_MODE» (const T &«m:m») { return «m@WIDER_MODE:m»; }
        int f () { «w:WIDER_MODE» (1); }
        """,
    )


def test_a_macro_may_head_a_function_or_an_enum(tmp_path):
    check(
        tmp_path,
        """
        #define MATCHER(TYPE, NAME) inline bool NAME(TYPE *node)
        struct Type { bool «m:isConst»(); };
        MATCHER(Type, «f:isConst») { return true; }
        FLAGS_ENUM(«e:Event»){ «a:eAdded» = 1, eRemoved = 2 };
        bool f(Type *type, «e:Event» event) {
          return «f:isConst»(type) || type->«m:isConst»() || event == «a:eAdded»;
        }
        """,
    )
