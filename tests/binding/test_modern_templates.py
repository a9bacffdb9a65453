"""What recent LLVM and MLIR build their ranges, handles and containers from."""

from marked import check

CLASSES = """
struct A { int «a:n»; };
struct B { int «b:n»; };
"""


def test_a_pattern_is_expanded_for_each_type_of_its_pack(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        template <class T> struct List { T *begin(); };
        template <class... I> struct Cursor {
          std::tuple<decltype(*std::declval<I>())...> operator*();
        };
        template <class Held, class Indexes> struct CursorOf;
        template <class... R, size_t... N>
        struct CursorOf<std::tuple<R...>, std::index_sequence<N...>> {
          using type = Cursor<decltype(std::get<N>(std::declval<std::tuple<R...> &>()).begin())...>;
        };
        template <class... R> struct Zipped {
          typename CursorOf<std::tuple<R...>, std::index_sequence_for<R...>>::type begin();
        };
        template <class T, class U, class... R> Zipped<T, U, R...> zip(T &&, U &&, R &&...);
        void f(List<A> as, List<B> bs) {
          for (auto [x, y] : zip(as, bs)) x.«a:n», y.«b:n»;
          for (auto [x, y, z] : zip(bs, bs, as)) y.«b:n», z.«a:n»;
        }
        """,
    )


def test_each_base_of_a_pack_gives_its_members(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        template <class T> struct HasFirst { A first(); T self(); };
        template <class R> struct Typed { template <class T> struct Impl { R second(); }; };
        template <class T, template <class> class... Traits> struct Op : public Traits<T>... {};
        struct Add : Op<Add, HasFirst, Typed<B>::Impl> {};
        int f(Add add) { return add.first().«a:n» + add.self().second().«b:n»; }
        """,
    )


def test_a_search_through_a_pack_ends_at_the_empty_one(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        template <class P> struct parent {};
        template <class... O> struct extract;
        template <class First, class... O> struct extract<First, O...> : extract<O...> {};
        template <class P, class... O> struct extract<parent<P>, O...> { typedef P type; };
        template <> struct extract<> { typedef B type; };
        template <class... O> struct Node { typename extract<O...>::type *up(); };
        template <class T = A> struct Cursor { T *operator->(); };
        void f(Node<int, parent<A>> x, Node<int, long> y, Node<> z, Cursor<> c) {
          x.up()->«a:n», y.up()->«b:n», z.up()->«b:n», c->«a:n»;
        }
        """,
    )


def test_a_structured_binding_asks_tuple_element(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        template <class... T> struct Numbered { long index; std::tuple<T...> held; };
        namespace std {
        template <size_t I, class... T>
        struct tuple_element<I, Numbered<T...>> : tuple_element<I, tuple<long, T...>> {};
        }
        void f(Numbered<A, B> both) { auto [i, x, y] = both; x.«a:n», y.«b:n»; }
        """,
    )


def test_a_specialisation_is_picked_for_trivial_types(tmp_path):
    check(
        tmp_path,
        """
        template <class T, bool = std::is_trivially_copy_constructible<T>::value &&
                                  std::is_trivially_destructible<T>::value>
        struct Vector { void «slow:push»(T); };
        template <class T> struct Vector<T, true> { void «quick:push»(T); };
        struct Plain { Plain(const Plain &) = default; Plain(int); int *p; std::pair<int, int> q; };
        struct Copied { Copied(const Copied &); };
        struct Holder : Plain { std::vector<int> items; };
        struct Virtual { virtual void run(); };
        void f(Vector<int *> a, Vector<Plain> b, Vector<Copied> c, Vector<Holder> d,
               Vector<Virtual> e) {
          a.«quick:push»({}), b.«quick:push»({});
          c.«slow:push»({}), d.«slow:push»({}), e.«slow:push»({});
        }
        """,
    )


def test_a_union_tells_whether_its_member_is_trivial(tmp_path):
    check(
        tmp_path,
        """
        template <class T> union Probe { T t; Probe(const Probe &) = default; };
        template <class T> struct is_plain : std::is_copy_constructible<Probe<T>> {};
        template <class T> struct is_plain<T &> : std::true_type {};
        template <class T, bool = is_plain<T>::value> struct Vector { void «slow:push»(T); };
        template <class T> struct Vector<T, true> { void «quick:push»(T); };
        void f(Vector<int> a, Vector<std::string> b) { a.«quick:push»(1), b.«slow:push»(""); }
        """,
    )


def test_a_wrapper_derives_only_from_a_class(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        template <class T, bool> struct Storage : T {};
        template <class T> struct Storage<T, false> { B get(); };
        template <class T> struct Option : Storage<T, std::is_class_v<T>> {};
        void f(Option<A> x, Option<int> y) { x.«a:n», y.get().«b:n»; }
        """,
    )


def test_templates_that_a_using_brings_keep_their_class(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        template <class Derived> struct Base {
          template <class T, class U, class... More, class F> Derived &«many:on»(F &&);
        };
        struct Switch : Base<Switch> {
          using Base<Switch>::«many:on»;
          template <class T, class F> Switch &«one:on»(F &&);
          A end();
        };
        void f(Switch s) {
          s.«one:on»<A>([] {}).«many:on»<A, B>([] {})
              .«many:on»<A, B, int, long, char>([] {}).end().«a:n»;
        }
        """,
    )


def test_a_cast_to_a_handle_gives_the_handle(tmp_path):
    check(
        tmp_path,
        """
        --- .xrefd.toml
        casts = ["cast"]
        --- main.cpp
        struct Operation { void «inner:erase»(); };
        struct Call { Operation *operator->(); void «handle:erase»(); };
        template <class T, class F> decltype(auto) cast(F *);
        void f(Operation *op) { cast<Call>(op)->«inner:erase»(); cast<Call>(op).«handle:erase»(); }
        """,
    )


def test_a_braced_pair_is_no_list_of_pairs(tmp_path):
    check(
        tmp_path,
        """
        struct Key {};
        struct Entry { Entry(Key, int); };
        void «one:insert»(Entry);
        void «all:insert»(std::initializer_list<Entry>);
        void f(Key key, Entry entry) { «one:insert»({key, 0}); «all:insert»({entry, entry}); }
        """,
    )


def test_attributes_may_stand_around_a_class_s_macro(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        template <class T> class GSL_POINTER [[nodiscard]] View { public: T &front(); };
        template <class F> class Callback;
        template <class R, class... P> class GSL_POINTER Callback<R(P...)> { public: R call(); };
        extern template class TEMPLATE_ABI View<B>;
        template <class... T> B *pick(T *...all);
        void f(View<A> v, Callback<B()> c) { v.front().«a:n», c.call().«b:n», pick(&v)->«b:n»; }
        """,
    )


def test_a_member_of_a_missing_library_is_no_guess_at_the_tree_s(tmp_path):
    check(
        tmp_path,
        """
        --- .xrefd.toml
        casts = ["cast"]
        --- main.cpp
        #include "absent/Value.h"
        struct Own { int «own:getType»(); };
        struct Heir : absent::Pass {};
        void f(absent::Value *v, Heir heir, absent::List<Own> list) {
          v->«own?:getType»(), v->getOperand(0)->«own?:getType»(), heir.«own?:getType»();
          cast<absent::Call>(v)->«own?:getType»(), absent::Value::«own?:getType»();
          list.front().«own~:getType»(), from_a_macro->«own~:getType»();
        }
        """,
    )


def test_if_constexpr_chooses_a_deduced_result(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        struct Record {
          template <class T = A> auto get() {
            if constexpr (std::is_same<T, A>::value) return held;
            else if constexpr (std::is_same_v<T, int>) { return &held; }
            return T();
          }
          A held;
        };
        void f(Record r) { r.get().«a:n», r.get<int>()->«a:n», r.get<B>().«b:n»; }
        """,
    )


def test_a_pack_of_pointers_takes_only_pointers(tmp_path):
    check(
        tmp_path,
        """
        struct List { List(int); };
        template <class... T> void «each:make»(T *...all);
        void «list:make»(List);
        void f(int n) { «list:make»(n), «each:make»(&n, &n); }
        """,
    )


def test_a_tuple_and_a_pair_deduce_their_arguments(tmp_path):
    check(
        tmp_path,
        CLASSES
        + """
        void f(A *a, B *b) {
          auto [p, q] = std::tuple{a, b};
          p->«a:n», q->«b:n», std::pair(a, b).second->«b:n»;
        }
        """,
    )
