"""Namespaces, classes and files: which declaration a name means."""

from marked import check


def test_members_through_this_bases_and_typedefs(tmp_path):
    check(
        tmp_path,
        """
        --- include/ir/Node.h
        namespace ir {
        struct Base { int «b:id»; };
        class Node : public Base {
        public:
          Node(int «p:id»);
          int «f=declaration:next»() const;
          struct Slot { int «s:id»; } slot;
        };
        typedef Node *NodeRef;
        }
        --- lib/Node.cpp
        #include "ir/Node.h"
        using namespace ir;
        Node::Node(int «q:id») { this->«b@Node=write:id» = «q:id»; }
        int Node::«f=definition:next»() const { return «b@next:id» + slot.«s@next:id»; }
        int peek(NodeRef n) { return n->«b:id» + n->slot.«s:id» + n->«f=call:next»(); }
    """,
    )


def test_designated_initialisers(tmp_path):
    check(
        tmp_path,
        """
        --- costs.c
        struct unit { int «u:cost»; };
        struct tune { int «t:cost»; struct unit alu, all[2]; };
        static const struct tune tunes[] = {
          { .«t@tunes=write:cost» = 1, .alu = { .«u:cost» = 2 }, .all[1].«u:cost» = 3 },
          { «t+:4», { .«u:cost» = 5 } },
        };
        struct unit cheap(void) { return (struct unit) { .«u@cheap:cost» = 0 }; }
    """,
    )


def test_a_header_that_includes_nothing_is_bound_through_its_includers(tmp_path):
    check(
        tmp_path,
        """
        --- core.h
        struct edge_def { int «e:flags»; };
        typedef struct edge_def *edge;
        --- other/core.h
        struct other_edge { int «o:flags»; };
        typedef struct other_edge *edge;
        --- cfg.h
        inline int is_fake(edge e) { return e->«e@is_fake:flags» & 1; }
        --- cfg.cc
        #include "core.h"
        #include "cfg.h"
    """,
    )


def test_using_inline_namespaces_and_aliases(tmp_path):
    check(
        tmp_path,
        """
        namespace a { inline namespace v1 { int «a:level»; } }
        namespace b { int «b:level»; struct «t:Tag» {}; }
        namespace short_b = b;
        int one() { using namespace a; return «a:level»; }
        int two(int) {
          using b::«b:level»; using b::«t:Tag»; «t:Tag» t; return «b:level» + a::«a:level»;
        }
        int three() { return short_b::«b:level»; }
    """,
    )


def test_argument_dependent_lookup_and_friends(tmp_path):
    check(
        tmp_path,
        """
        namespace ir {
        struct Value { friend int «f:rank»(Value) { return 0; } };
        int «h:hash»(Value *);
        }
        namespace ast { struct Expr {}; int «o:hash»(Expr *); }
        int both(ir::Value v, ast::Expr *e) { return «h:hash»(&v) + «o:hash»(e) + «f:rank»(v); }
    """,
    )


def test_tags_are_apart_from_other_names(tmp_path):
    check(
        tmp_path,
        """
        --- loops.c
        struct «t:loop»;
        struct «t:loop» { struct «t:loop» *outer; int «d:depth»; };
        int depth_of(struct «t:loop» *«v:loop») {
          struct «t:loop» *up = «v:loop»->outer;
          return up->«d:depth»;
        }
    """,
    )


def test_a_forward_declaration_is_the_class(tmp_path):
    check(
        tmp_path,
        """
        --- Block.h
        namespace ir { class «b:Block» {}; }
        --- Pass.h
        namespace ir { class «b=declaration:Block»; void visit(«b:Block» &); }
        namespace mc { class «m:Block» {}; }
    """,
    )


def test_static_and_anonymous_twins_differ_and_extern_ones_do_not(tmp_path):
    check(
        tmp_path,
        """
        --- a.cpp
        namespace { struct «ai:Impl» { int «am:state»; }; }
        static int «as:step»(«ai:Impl» i) { return i.«am:state»; }
        int «e:budget»;
        int «r:run»() { return «as:step»(«am+:{»}); }
        --- b.cpp
        namespace { struct «bi:Impl» { int «bm:state»; }; }
        static int «bs:step»(«bi:Impl» i) { return i.«bm:state»; }
        extern int «e:budget»;
        int other() { extern int «r=declaration~:run»(); return «bs:step»(«bm+:{»}) + «e:budget»; }
    """,
    )


def test_a_test_suites_copy_of_a_header_is_another_program(tmp_path):
    check(
        tmp_path,
        """
        --- include/reg.h
        struct Reg { int «r:number»; };
        int «f:encode»(Reg);
        --- lib/reg.cpp
        #include "reg.h"
        int «f:encode»(Reg r) { return r.«r:number»; }
        --- test/Inputs/reg.h
        struct Reg { int «c:number»; };
        int «g:encode»(Reg);
        --- test/use.cpp
        #include "Inputs/reg.h"
        int use(Reg r) { return r.«c:number» + «g:encode»(r); }
    """,
    )


def test_inheriting_constructors_hides_nothing(tmp_path):
    check(
        tmp_path,
        """
        struct Inst { enum { «c:Call» }; int «g:context»(); };
        struct CallBase : Inst { using Inst::Inst; using Inst::«g:context»; };
        struct Invoke : CallBase { int op() { return Inst::«c:Call» + «g:context»(); } };
    """,
    )


def test_scoped_and_plain_enumerators(tmp_path):
    check(
        tmp_path,
        """
        enum Plain { «p:None» };
        struct Flags { enum Kind { «k:None» }; enum class Mode { «m:None» }; };
        int all() {
          return «p:None» + Flags::«k:None» + Flags::Kind::«k:None» + int(Flags::Mode::«m:None»);
        }
    """,
    )


def test_compile_commands_choose_between_headers(tmp_path):
    (tmp_path / "compile_commands.json").write_text(
        f'[{{"directory": "{tmp_path}", "file": "use.cpp", "command": "c++ -Iz -c use.cpp"}}]'
    )
    check(
        tmp_path,
        """
        --- a/target.h
        struct Target { int «a:bits»; };
        --- z/target.h
        struct Target { int «z:bits»; };
        --- use.cpp
        #include "target.h"
        int bits(Target t) { return t.«z:bits»; }
    """,
    )


def test_c_linkage_ignores_namespaces(tmp_path):
    check(
        tmp_path,
        """
        --- api.h
        namespace link { extern "C" { int «c:parse»(void *); } int «own:close»(); }
        --- api.cpp
        #include "api.h"
        using namespace link;
        extern "C" int «c:parse»(void *state) { return «c:parse»(state) + link::«own:close»(); }
        extern "C" int «other:close»() { return 0; }
        """,
    )


def test_a_prototype_whose_name_is_in_parentheses(tmp_path):
    check(
        tmp_path,
        """
        --- api.h
        typedef struct State State;
        API int   («t=declaration:top») (State *s);
        API void («c=declaration:stop») (State *s);
        --- use.c
        #include "api.h"
        int f(State *s) { «c:stop»(s); return «t:top»(s); }
    """,
    )
