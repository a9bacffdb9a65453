"""The types of receivers. Two classes share each member's name, so no guess can pass."""

import pytest

from marked import check

PRELUDE = """
struct Other { int «o:size»; };
struct Item { int «i:size»; Item *next(); };
Item *make();
"""


@pytest.mark.parametrize(
    ("parameters", "receiver"),
    [
        ("", "make()->next()->"),
        ("void *p", "((Item *)p)->"),
        ("void *p", "static_cast<Item *>(p)->"),
        ("", "(new Item)->"),
        ("", "Item()."),
        ("Item a, decltype(a) b", "b."),
        ("bool c, Item *a", "(c ? nullptr : a)->"),
        ("Item all[4][4]", "all[1][2]."),
        ("Item **p", "(**p)."),
        ("Item a", "(&a + 1)->"),
        ("Item *(*hook)(int)", "hook(1)->"),
        ("", "[] { return make(); }()->"),
        ("std::vector<Item> v", "v[0]."),
        ("std::vector<Item *> v", "(*v.begin())->"),
        ("std::map<int, Item> m", "m.find(1)->second."),
        ("std::map<int, Item> m", "m.insert({1, *make()}).first->second."),
        ("std::unique_ptr<Item> p", "p->"),
        ("std::unique_ptr<Item[]> p", "p[0]."),
        ("", "std::make_shared<Item>()->"),
        ("std::optional<Item> o", "(*o)."),
        ("std::tuple<Other, Item> t", "std::get<1>(t)."),
        ("std::function<Item(int)> f", "f(1)."),
        ("std::list<Item> l", "std::prev(l.end())->"),
        ("Item a", "std::move(a)."),
    ],
)
def test_receivers(tmp_path, parameters, receiver):
    check(tmp_path, f"{PRELUDE}int f({parameters}) {{ return {receiver}«i@f:size»; }}")


def test_auto_and_range_for(tmp_path):
    check(
        tmp_path,
        PRELUDE
        + """
struct Cursor { Item &operator*(); };
struct Block { Cursor begin(); Cursor end(); };
auto first(Block &b) { return *b.begin(); }
int f(Block *b, std::map<Other, Item> &m) {
  int n = first(*b).«i:size»;
  for (auto &item : *b) n += item.«i:size»;
  for (const auto &[key, value] : m) n += key.«o:size» + value.«i:size»;
  if (auto *p = make()) n += p->«i:size»;
  return n;
}""",
    )


def test_arguments_pass_through_bases_aliases_and_specialisations(tmp_path):
    check(
        tmp_path,
        PRELUDE
        + """
template <class T> struct Traits { using Ref = T &; };
template <class T> struct Traits<T *> { using Ref = Other &; };
template <class T, class Tr = Traits<T>, typename P = T *> struct Store {
  struct Slot { typename Tr::Ref get(); P pointer; };
  Slot slot;
};
template <class T> struct List : Store<T> {};
template <class T> using ListOf = List<T>;
int f(ListOf<Item> a, List<Item *> b) {
  return a.slot.get().«i:size» + b.slot.get().«o:size» + a.slot.pointer[0].«i:size»;
}""",
    )


def test_the_curiously_recurring_template(tmp_path):
    check(
        tmp_path,
        PRELUDE
        + """
template <class Derived> struct Visitor { Derived &self(); };
struct Sizer : Visitor<Sizer> { Item item; };
int f(Sizer s) { return s.self().item.«i:size»; }""",
    )


def test_function_templates_by_explicit_and_deduced_arguments(tmp_path):
    check(
        tmp_path,
        PRELUDE
        + """
template <class T> struct Vec { T &back(); };
template <class T> struct Small : Vec<T> {};
template <class T> T &last(Vec<T> &);
template <class T, class U> T as_a(U *);
struct Pass { template <class A> A &getAnalysis(); };
int f(Small<Item> v, Pass p, Other *o) {
  return last(v).«i:size» + as_a<Item *>(o)->«i:size» + p.getAnalysis<Item>().«i:size»;
}""",
    )


def test_a_profile_gives_casts_and_built_bases(tmp_path):
    (tmp_path / ".xrefd.toml").write_text('profile = "llvm"\n')
    check(
        tmp_path,
        PRELUDE
        + """
template <class X, class Y> typename hidden<X, Y>::type dyn_cast(Y *);
namespace llvm { struct TargetInstrInfo { int «t:size»; }; }
struct ToyInstrInfo : ToyGenInstrInfo { int f(Other *o); };
int ToyInstrInfo::f(Other *o) { return dyn_cast<Item>(o)->«i:size» + «t:size»; }""",
    )


def test_what_cannot_be_told_is_labelled(tmp_path):
    check(
        tmp_path,
        """
        struct Item { int «a:size»; int «u:unique»; };
        struct Other { int size; };
        template <class T> int f(T t) { return t.«a?:size» + t.«u~:unique»; }
    """,
    )


@pytest.mark.parametrize(
    "declarations",
    [
        "typedef B A; typedef A B; A x;",
        "struct B; struct A : B {}; struct B : A {}; A x;",
        "template <class T> struct A : A<A<T>> {}; A<int> x;",
        "template <class T> struct A { typedef typename A<T *>::type type; }; A<int>::type x;",
        "template <class T> struct A : A<T *>, A<A<T>> {}; A<int> x;",
        "auto x = x;",
        "struct A { A operator->(); }; A y; auto x = y->z;",
        "namespace n = m; namespace m = n; n::A x;",
        "#define x y\n#define y x",
        "auto x = " + "(*" * 5000 + "y" + ")" * 5000 + ";",
    ],
)
def test_cycles_and_depth_end_as_undecided(tmp_path, declarations):
    check(
        tmp_path,
        f"struct I {{ int «i:size»; }}; struct O {{ int size; }};\n{declarations}\n"
        "int f() { return x.«i?:size»; }",
    )


def test_includes_may_form_a_cycle(tmp_path):
    check(
        tmp_path,
        """
        --- a.h
        #include "b.h"
        struct A { int «a:n»; };
        --- b.h
        #include "a.h"
        struct B { int «b:n»; int f(A *a) { return a->«a:n»; } };
    """,
    )


def test_a_chain_of_a_thousand_calls_is_followed(tmp_path):
    check(tmp_path, f"{PRELUDE}int f() {{ return make(){'->next()' * 1000}->«i:size»; }}")
