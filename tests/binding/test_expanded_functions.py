"""Names that mean something only once a function's macro calls are expanded."""

import pytest

from marked import check, open_tree
from xrefd.features.references import find_references
from xrefd.semantics import Depth

CASES = {
    "a local that statements in an argument declare": """
        struct State { int «m:parent»; };
        #define AROUND(before, after) if (on) { before call(); after }
        void f(State *s) {
          AROUND(int «l:parent» = s->«m:parent»; log(); , s->«m:parent» = «l:parent»;);
        }
    """,
    "a macro that the includer defines for a fragment": """
        --- emit.h
        static int constant(struct State *as) { return IR(0)->«i:value»; }
        --- main.cpp
        struct Ins { int «i:value»; }; struct Other { int «o:value»; }; struct State { Ins *ir; };
        #define IR(n) (&as->ir[n])
        #include "emit.h"
        #undef IR
    """,
    "casts in a row before an operand in parentheses": """
        typedef double Number; typedef unsigned Word;
        struct Ins { int «i:value»; }; struct Other { int «o:value»; };
        double f(Ins *p) { return (Number)(Word)(p)->«i:value»; }
        double g(Ins *p) { return (Number)(Word)(Number)(p)->«i:value»; }
    """,
    "a local that hides a global and an outer local": """
        struct Add { int «a:left»; }; struct Sub { int «s:left»; }; struct Node { int «n:left»; };
        Node *«g:it»;
        #define MATCH(T) else if (T *it = as<T>(node))
        int f(void *node) {
          if (!node) return «g:it»->«n:left»;
          MATCH(Add) return it->«a:left»;
          MATCH(Sub) return it->«s:left»;
          return «g:it»->«n:left»;
        }
        int g(void *node, Node *it) {
          if (!node) return it->«n:left»;
          MATCH(Add) return it->«a:left»;
        }
    """,
    "a head among other macros": """
        --- lib.h
        struct State { int «t:top»; }; struct Stack { int top; };
        #define BUILTIN(name) static int builtin_##name(struct State *S)
        #define DOC(text)
        --- lib.c
        #include "lib.h"
        DOC(first) BUILTIN(pop) DOC(more)
        { return S->«t@builtin_pop:top»; }
    """,
    "a fixture's members": """
        #define JOIN(a, b) a##b
        #define UNIQUE(a, b) JOIN(a, b)
        #define CASE(base, why) struct UNIQUE(T, __LINE__) : base { void run(); }; \\
          void UNIQUE(T, __LINE__)::run()
        struct Lexing { int «l:errors»; }; struct Parsing { int «p:errors»; };
        CASE(Lexing, "one") { «l:errors» = 1; }
        CASE(Parsing, "two") { «p:errors» = 2; }
    """,
    "a macro that rests on its caller's variable": """
        --- ir.h
        struct Ins { int «o:op»; }; struct Other { int op; };
        struct Jit { struct Ins *code; };
        #define INS(n) (&J->code[n])
        --- fold.c
        #include "ir.h"
        int f(struct Jit *J) { return INS(1)->«o:op»; }
    """,
    "a local in a macro that two functions call": """
        --- scan.c
        #define NEXT() (pos++)
        int f(int «p:pos») { «p=write+:NEXT»(); return «p:pos»; }
        int g(int pos) { NEXT(); return pos; }
    """,
    "names that are pasted, in any arm": """
        --- stats.h
        struct Stats { int «l:numloads», numstores; }; struct Other { int numloads; };
        int «f:get_size_of»(void);
        #ifdef COUNTING
        #define COUNT(s, what) ((s)->num##what++)
        #else
        #define COUNT(s, what) ((void)0)
        #endif
        #define GET(what) get_##what##_of()
        #define TWICE(what) (2 * GET(what))
        --- run.c
        #include "stats.h"
        int f(struct Stats *s, struct Other *o) {
          COUNT(s, «l@f=write+:loads»); COUNT(s, stores); COUNT(o, loads);
          return TWICE(«f=call+:size»);
        }
    """,
    "a pasted name whose argument another macro gives": """
        --- stats.h
        struct Stats { int «l:numloads»; };
        #define COUNT(s, what) ((s)->num##what++)
        #define COUNT_LOAD(s) COUNT(s, loads)
        --- run.c
        #include "stats.h"
        void f(struct Stats *s) { «l=write+:COUNT_LOAD»(s); }
    """,
    "a name that is pasted in a fragment, and by a list": """
        --- fragment.h
        static void g(struct Stats *s) { COUNT(«l=write+:loads»); }
        --- main.c
        struct Stats { int «l:numloads»; };
        #define COUNT(what) s->num##what++;
        #define KINDS(X) X(loads)
        #include "fragment.h"
        void f(struct Stats *s) { «l=write+:KINDS»(COUNT); }
        #undef COUNT
    """,
    "a local whose type another macro writes": """
        struct Wide { int «w:size»; }; struct Other { int size; };
        #define RESULT_OF(T) T
        #define RESULT_VAR(NAME, T) RESULT_OF (T) NAME = T ()
        int f() { RESULT_VAR («r:result», Wide); return «r:result».«w:size»; }
        int g() { RESULT_VAR (result, Other); return result.size; }
    """,
    "a call that opens a namespace": """
        --- flags.h
        #define FLAG(name) namespace Flags { extern bool name; }
        #define DEFINE_FLAG(name) namespace Flags { bool name; }
        --- a.cpp
        #include "flags.h"
        DEFINE_FLAG(«f=definition:Fast»)
        bool a() { return Flags::«f:Fast»; }
        --- b.cpp
        #include "flags.h"
        FLAG(«f=declaration:Fast»)
        bool b() { return Flags::«f:Fast»; }
    """,
    "a struct that each of two programs defines": """
        --- lex.h
        struct Lexer { struct Func *func; };
        --- parse.c
        #include "lex.h"
        struct Func { int «d:depth»; };
        int f(struct Lexer *lexer) { return lexer->func->«d:depth»; }
        --- tool.c
        struct Func { int depth; };
    """,
}


@pytest.mark.parametrize("fixture", CASES.values(), ids=list(CASES))
def test_they_are_bound(tmp_path, fixture):
    check(tmp_path, fixture)


def test_a_macros_local_is_declared_at_its_call(tmp_path):
    source = """
        #define WITH(T) for (T it = 0; it < 1; it++)
        void f() {
          WITH(int) g(«a:it»);
          WITH(long) g(it);
        }
    """
    project, marks = open_tree(tmp_path, source)
    [symbol] = project.semantics.symbols_at(*marks["a"][0][:2])
    project.semantics._now.db.reset()
    rows = find_references(project, symbol, depth=Depth.LABELLED).occurrences
    assert {project.semantics.shown(row) for row in rows} == {"main.cpp:3"}
    assert (rows[0].role.label, rows[0].via_macro, rows[-1].offset) == (
        "definition",
        "WITH",
        marks["a"][0].offset,
    )


def test_a_field_of_each_targets_struct_has_the_common_uses(tmp_path):
    project, _ = open_tree(
        tmp_path,
        """
        --- arm.h
        typedef struct { int spill; } Exit;
        --- x86.h
        typedef struct { long spill; } Exit;
        --- snap.c
        #if ARM
        #include "arm.h"
        #else
        #include "x86.h"
        #endif
        int f(Exit *e) { return e->spill; }
        """,
    )
    answers = [find_references(project, s) for s in project.semantics.symbols_named("spill")]
    assert [[project.semantics.shown(row) for row in each.occurrences] for each in answers] == [
        ["arm.h:1", "snap.c:6"],
        ["snap.c:6", "x86.h:1"],
    ]


def test_each_of_many_calls_with_no_semicolon_declares(tmp_path):
    flags = [f"«f{n}:AFlagWithALongName{n}»" for n in range(12)]
    source = "#define THE_FLAG(name) namespace Flags { bool name; }\n"
    source += "".join(f"THE_FLAG({flag})\n" for flag in flags)
    check(tmp_path, source + "".join(f"bool f{n} = Flags::{f};\n" for n, f in enumerate(flags)))
