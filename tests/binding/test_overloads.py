"""Overloads, constructors and virtual methods."""

from marked import check, open_tree
from xrefd.features.references import find_references
from xrefd.model.symbols import Certainty, Kind


def test_by_count_then_by_type(tmp_path):
    check(
        tmp_path,
        """
        struct Value {}; struct Inst : Value {}; struct Load : Inst {};
        struct Text { Text(const char *); };
        enum Attr { Cold };
        struct Builder {
          void «n:add»();
          void «v:add»(Value *, bool checked = false);
          void «i:add»(Inst *);
          void «t:add»(Text);
          void «a:add»(Attr);
          void «u:add»(unsigned);
        };
        void Builder::«i:add»(Inst *) {}
        void f(Builder b, Value *v, Load *l) {
          b.«n:add»(); b.«v:add»(v); b.«v:add»(l, true); b.«i:add»(l);
          b.«t:add»("x"); b.«a:add»(Cold); b.«u:add»(3);
        }
    """,
    )


def test_twins_are_one_symbol(tmp_path):
    check(
        tmp_path,
        """
        struct rtx_def {}; typedef rtx_def *rtx; typedef const rtx_def *const_rtx;
        rtx «p:PATTERN»(const_rtx);
        rtx &«p:PATTERN»(rtx);
        template <class X, class Y> X *«c:cast»(Y *);
        template <class X, class Y> X &«c:cast»(const Y &);
        struct Inst { int «g:parent»(); int «g:parent»() const; };
        int f(rtx x, const Inst &i) { «c:cast»<Inst>(«p:PATTERN»(x)); return i.«g:parent»(); }
    """,
    )


def test_a_tie_is_undecided(tmp_path):
    check(
        tmp_path,
        """
        struct A {}; struct B {};
        void «a:emit»(A);
        void emit(B);
        void f() { «a?:emit»(unknown()); }
    """,
    )


def test_operators_called_by_name(tmp_path):
    check(
        tmp_path,
        """
        struct Set { Set &«a:operator»=(const Set &); bool «e:operator»==(Set); };
        void f(Set x, Set y) { x.«a:operator»=(y); x.«e:operator» ==(y); }
    """,
    )


def test_a_construction_names_the_class_first_and_a_constructor_too(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        struct Reg { «int:Reg»(int); Reg(int, int); };
        Reg f() { «int:Reg» local(1); new Reg(1, 2); return «int:Reg»(3); }
    """,
    )
    call = marks["int"][-1]
    named = project.semantics.symbols_at(call.path, call.offset)
    assert [symbol.kind for symbol in named] == [Kind.STRUCT, Kind.CONSTRUCTOR]
    assert len(find_references(project, named[0]).occurrences) == 7
    found = find_references(project, named[1]).occurrences
    assert [use.offset for use in found] == [mark.offset for mark in marks["int"]]


VIRTUAL = """
    struct Pass { virtual void «base:run»(int); void run(); };
    struct Licm : Pass { void «licm:run»(int) override; };
    struct Gvn : Pass { void run(int) override; };
    void Licm::«licm:run»(int) {}
    void f(Pass *p, Licm *l, Gvn *g) { p->«base:run»(1); l->«licm:run»(1); g->run(1); }
"""


def test_an_override_includes_the_calls_through_its_base(tmp_path):
    project, marks = open_tree(tmp_path, VIRTUAL)
    (override,) = project.semantics.symbols_named("Licm::run")
    found = find_references(project, override).occurrences
    own = [use.offset for use in found if use.certainty is Certainty.BOUND]
    inherited = [use.offset for use in found if use.via_base == "Pass::run"]
    assert own == [mark.offset for mark in marks["licm"]]
    assert inherited == [mark.offset for mark in marks["base"]]
    assert len(found) == len(own) + len(inherited)
    assert [place.offset for place in project.semantics.definitions_of(override)] == [own[1]]


def test_overloads_and_overrides_are_related(tmp_path):
    project, marks = open_tree(tmp_path, VIRTUAL)
    base = project.semantics.symbols_at(*marks["base"][0][:2])[0]
    answer = find_references(project, base)
    assert [use.offset for use in answer.occurrences] == [mark.offset for mark in marks["base"]]
    assert {(r.relation, r.symbol.qualified_name) for r in answer.related} == {
        ("overload", "Pass::run"),
        ("override", "Licm::run"),
        ("override", "Gvn::run"),
    }


def test_a_class_of_a_source_file_is_overridden_where_that_file_is_compiled(tmp_path):
    source = """
        --- pass.h
        struct Pass { virtual void run(); };
        --- licm.cpp
        #include "pass.h"
        struct Licm : Pass { void run() override; };
        #include "eager.inc"
        --- eager.inc
        struct Eager : Licm { void run() override; };
        --- all.cpp
        #include "licm.cpp"
        struct Lazy : Licm { void run() override; };
        --- gvn.cpp
        #include "pass.h"
        struct Gvn : Pass { void run() override; };
        """
    project, _ = open_tree(tmp_path, source)
    [run] = project.semantics.symbols_named("Licm::run")
    related = find_references(project, run).related
    assert {(r.relation, r.symbol.qualified_name) for r in related} == {
        ("overridden", "Pass::run"),
        ("override", "Eager::run"),
        ("override", "Lazy::run"),
    }


def test_widths_and_a_classs_parameters_tell_overloads_apart(tmp_path):
    check(
        tmp_path,
        """
        void «l:add»(long); void «ll:add»(long long); void «p:add»(Unknown *);
        struct Block {}; struct Loop {};
        template <class B, class L> struct Base { bool «b:has»(B *); bool «lp:has»(L *); };
        void f(Base<Block, Loop> all, Block *block, Loop *loop, bool flag, Unknown *unknown) {
          «l:add»(1L); «ll:add»(1LL); «l:add»(flag ? 1L : 0); «p:add»(unknown);
          all.«b:has»(block); all.«lp:has»(loop);
        }
        """,
    )


def test_the_more_specialised_template_wins(tmp_path):
    check(
        tmp_path,
        """
        struct heap {}; struct gc {};
        template <class T, class A = heap> struct vec {};
        template <class T, class A> void «any:release»(vec<T, A> *, T *);
        template <class T, class A> void «deep:release»(vec<T, A> *, T **);
        template <class T> void «heap:drop»(vec<T> *);
        template <class T> void «gc:drop»(vec<T, gc> *);
        void f(vec<int, gc> *v, vec<int> *w, int *p) {
          «any:release»(v, p); «deep:release»(v, &p); «gc:drop»(v); «heap:drop»(w);
        }
        """,
    )


def test_a_header_calls_an_overload_that_only_its_includer_brings(tmp_path):
    check(
        tmp_path,
        """
        --- wide.h
        int «p:least»(unsigned precision, int sign);
        --- tree.h
        struct tree { unsigned precision; };
        inline int «t:least»(tree *type) { return «p:least»(type->precision, 1); }
        --- main.cpp
        #include "wide.h"
        #include "tree.h"
        int f(tree *type) { return «t:least»(type); }
        """,
    )


def test_a_generated_constant_is_no_string(tmp_path):
    check(
        tmp_path,
        """
        --- llvm/IR/Attributes.td
        class Attr; def ByVal : Attr;
        --- main.cpp
        namespace llvm {
        struct Name { Name(const char *); };
        struct Attribute {
          enum Kind {
        #include "llvm/IR/Attributes.inc"
          };
        };
        bool «k:has»(Attribute::Kind); bool «n:has»(Name);
        bool f() { return «k:has»(Attribute::ByVal) || «n:has»("x"); }
        }
        """,
    )


def test_a_parameter_of_unknown_type_wins_only_as_a_guess(tmp_path):
    check(
        tmp_path,
        """
        void «other:show»(std::cv_status); void «text:show»(std::string);
        void «unknown:log»(Missing); void «known:log»(std::string);
        void f() { «text:show»("done"); «unknown~:log»("done"); }
        """,
    )
