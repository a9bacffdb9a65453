// A model of the standard library: only what inference needs to follow types through it.
// xrefd reads this file and no compiler does, so constness and allocators are left out.

typedef unsigned long size_t, uintptr_t, uint64_t, uintmax_t;
typedef long ssize_t, ptrdiff_t, intptr_t, int64_t, intmax_t, off_t, time_t;
typedef unsigned int uint32_t;
typedef int int32_t;
typedef unsigned short uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef char int8_t;
typedef struct _IO_FILE FILE;
struct _IO_FILE {};
extern FILE *stdin, *stdout, *stderr;
size_t strlen(const char *);

namespace std {

using ::size_t;
using ::ptrdiff_t;
using ::uint64_t;
using ::int64_t;
using ::uint32_t;
using ::int32_t;
using ::uint16_t;
using ::int16_t;
using ::uint8_t;
using ::int8_t;
using ::uintptr_t;
using ::intptr_t;
typedef decltype(nullptr) nullptr_t;

template <bool B, class T = void> struct enable_if { typedef T type; };
template <bool B, class T = void> using enable_if_t = T;
template <bool B, class T, class F> struct conditional { typedef T type; };
template <class T, class F> struct conditional<false, T, F> { typedef F type; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;
template <class A, class B> struct is_same { static decltype(false) value; };
template <class A> struct is_same<A, A> { static decltype(true) value; };
template <class A, class B> using is_same_v = decltype(is_same<A, B>::value);
template <class T, T V> struct integral_constant { static decltype(V) value; };
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <class T> bool __is_class();
template <class T> struct is_class { static decltype(__is_class<T>()) value; };
template <class T> using is_class_v = decltype(__is_class<T>());
// A class that is not trivial has a destructor here.
template <class T> bool __is_trivial();
template <class T> struct is_trivially_copyable { static decltype(__is_trivial<T>()) value; };
template <class T> struct is_trivially_copy_constructible : is_trivially_copyable<T> {};
template <class T> struct is_trivially_move_constructible : is_trivially_copyable<T> {};
template <class T> struct is_trivially_destructible : is_trivially_copyable<T> {};
template <class T> bool __is_copyable();
template <class T> struct is_copy_constructible { static decltype(__is_copyable<T>()) value; };
template <class T> struct is_move_constructible : is_copy_constructible<T> {};
template <class T, class... Rest> using common_type_t = T;
template <class T> struct remove_pointer { typedef T type; };
template <class T> struct remove_pointer<T *> { typedef T type; };
template <class T> using remove_pointer_t = typename remove_pointer<T>::type;
template <class T> struct add_pointer { typedef T *type; };
template <class T> using add_pointer_t = T *;
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_const { typedef T type; };
template <class T> struct remove_cv { typedef T type; };
template <class T> struct add_const { typedef T type; };
template <class T> struct add_lvalue_reference { typedef T type; };
template <class T> struct decay { typedef T type; };
template <class T> using remove_reference_t = T;
template <class T> using remove_const_t = T;
template <class T> using remove_cv_t = T;
template <class T> using remove_cvref_t = T;
template <class T> using add_const_t = T;
template <class T> using add_lvalue_reference_t = T;
template <class T> using decay_t = T;
template <class T> struct numeric_limits { static T min(); static T max(); };

enum class errc {};
struct error_code { template <class E> error_code(E); };

template <class T> T &&declval();
template <class T> T &&move(T &&);
template <class T> T &&forward(T &&);
template <class T> T &as_const(T &);
template <class T> T *addressof(T &);
template <class T> void swap(T &, T &);
template <class T, class U> T exchange(T &, U &&);
template <class T, class... Rest> T &min(T, Rest...);
template <class T, class... Rest> T &max(T, Rest...);
template <class T> T abs(T);

template <class A, class B> struct pair {
  typedef A first_type;
  typedef B second_type;
  template <class X, class Y> pair(pair<X, Y>);
  A first;
  B second;
};
template <class A, class B> pair(A, B) -> pair<A, B>;
template <class A, class B> pair<A, B> make_pair(A, B);
template <class... T> struct tuple { ~tuple(); };
template <class... T> tuple(T...) -> tuple<T...>;
template <class... T> tuple<T...> make_tuple(T...);
template <class... T> tuple<T...> tie(T...);
template <class... T> struct variant {};
template <class T, class... Rest> T *get_if(variant<Rest...> *);

template <class I> struct iterator_traits {
  typedef typename I::value_type value_type;
  typedef typename I::reference reference;
  typedef typename I::pointer pointer;
  typedef long difference_type;
};
template <class T> struct iterator_traits<T *> {
  typedef T value_type;
  typedef T &reference;
  typedef T *pointer;
  typedef long difference_type;
};
template <class Category, class T, class D = long, class P = T *, class R = T &> struct iterator {
  typedef T value_type;
  typedef D difference_type;
  typedef P pointer;
  typedef R reference;
};
template <class T> struct __iterator : iterator<void, T> {
  T &operator*();
  T *operator->();
  T &operator[](long);
};
template <class I> struct reverse_iterator {
  typedef decltype(*declval<I>()) value_type, reference;
  typedef value_type *pointer;
  reference operator*();
  pointer operator->();
  I base();
};
template <class I> reverse_iterator<I> make_reverse_iterator(I);
template <class I> I make_move_iterator(I);
template <class C> auto begin(C &c) -> decltype(c.begin());
template <class C> auto end(C &c) -> decltype(c.begin());
template <class T> T *begin(T *);
template <class T> T *end(T *);
template <class C> auto rbegin(C &c) -> decltype(c.rbegin());
template <class C> auto rend(C &c) -> decltype(c.rbegin());
template <class I> long distance(I, I);
template <class I, class... Rest> I next(I, Rest...);
template <class I, class... Rest> I prev(I, Rest...);
template <class I, class... Rest> I find(I, Rest...);
template <class I, class... Rest> I find_if(I, Rest...);
template <class I, class... Rest> I find_if_not(I, Rest...);
template <class I, class... Rest> I adjacent_find(I, Rest...);
template <class I, class... Rest> I lower_bound(I, Rest...);
template <class I, class... Rest> I upper_bound(I, Rest...);
template <class I, class... Rest> I min_element(I, Rest...);
template <class I, class... Rest> I max_element(I, Rest...);
template <class I, class... Rest> I partition(I, Rest...);
template <class I, class... Rest> I partition_point(I, Rest...);
template <class I, class... Rest> I stable_partition(I, Rest...);
template <class I, class... Rest> I remove_if(I, Rest...);
template <class I, class... Rest> I unique(I, Rest...);
template <class I, class... Rest> pair<I, I> equal_range(I, Rest...);

template <class T> struct __range {
  typedef T value_type;
  typedef T &reference, &const_reference;
  typedef T *pointer, *const_pointer;
  typedef size_t size_type;
  typedef __iterator<T> iterator, const_iterator, reverse_iterator, const_reverse_iterator;
  iterator begin(), end(), cbegin(), cend(), rbegin(), rend(), crbegin(), crend();
  iterator erase(...);
  size_t size(), count(...);
  bool empty();
  void clear(), swap(...);
};
template <class T> struct __sequence : __range<T> {
  T &operator[](size_t);
  T &at(size_t), &front(), &back(), &emplace_back(...), &emplace_front(...);
  T *data();
  __iterator<T> insert(...), emplace(...);
  void push_back(T), pop_back(), push_front(T), pop_front(), resize(...), reserve(size_t);
};
template <class T> struct initializer_list : __range<T> {};
template <class T, class... Rest> struct vector : __sequence<T> { ~vector(); };
template <class T, class... Rest> struct deque : __sequence<T> { ~deque(); };
template <class T, class... Rest> struct list : __sequence<T> { ~list(); };
template <class T, class... Rest> struct forward_list : __sequence<T> { ~forward_list(); };
template <class T, size_t N> struct array : __sequence<T> {};
template <class T, class... Rest> struct span : __sequence<T> {};
template <class T> struct __adaptor {
  ~__adaptor();
  typedef T value_type;
  T &top(), &front(), &back();
  size_t size();
  bool empty();
  void push(T), pop();
};
template <class T, class... Rest> struct stack : __adaptor<T> {};
template <class T, class... Rest> struct queue : __adaptor<T> {};
template <class T, class... Rest> struct priority_queue : __adaptor<T> {};

template <class T> struct __keyed : __range<T> {
  ~__keyed();
  __iterator<T> find(...), lower_bound(...), upper_bound(...), emplace_hint(...);
  pair<__iterator<T>, __iterator<T>> equal_range(...);
};
template <class T> struct __unique : __keyed<T> {
  pair<__iterator<T>, bool> insert(T), emplace(...), try_emplace(...), insert_or_assign(...);
  __iterator<T> insert(__iterator<T>, T);
};
template <class T> struct __repeated : __keyed<T> { __iterator<T> insert(...), emplace(...); };
template <class K, class V> struct __map : __unique<pair<K, V>> {
  typedef K key_type;
  typedef V mapped_type;
  V &operator[](K);
  V &at(K);
};
template <class T, class... Rest> struct set : __unique<T> {};
template <class T, class... Rest> struct unordered_set : __unique<T> {};
template <class T, class... Rest> struct multiset : __repeated<T> {};
template <class T, class... Rest> struct unordered_multiset : __repeated<T> {};
template <class K, class V, class... Rest> struct map : __map<K, V> {};
template <class K, class V, class... Rest> struct unordered_map : __map<K, V> {};
template <class K, class V, class... Rest> struct multimap : __repeated<pair<K, V>> {};
template <class K, class V, class... Rest> struct unordered_multimap : __repeated<pair<K, V>> {};

struct string : __sequence<char> {
  ~string();
  string(const char *);
  const char *c_str();
  string substr(...), &append(...), operator+(string);
  size_t length(), find(...), rfind(...);
};
struct string_view : __sequence<char> {
  string_view(const char *);
  string_view(string);
  string_view substr(...);
};
string operator+(const char *, string), operator+(char, string);
string to_string(long);

template <class T> struct __pointer {
  ~__pointer();
  typedef T element_type;
  typedef T *pointer;
  T &operator*();
  T *operator->();
  T *get(), *release();
  void reset(...);
};
template <class T, class... Rest> struct unique_ptr : __pointer<T> {
  unique_ptr(nullptr_t);
  template <class U> unique_ptr(unique_ptr<U>);
};
template <class T, class... Rest> struct unique_ptr<T[], Rest...> : __pointer<T> {
  T &operator[](size_t);
};
template <class T> struct shared_ptr : __pointer<T> {
  shared_ptr(nullptr_t);
  template <class U> shared_ptr(shared_ptr<U>);
};

enum class future_status { ready, timeout, deferred };
enum class launch { async, deferred };
enum class cv_status { no_timeout, timeout };
template <class T> struct __future {
  future_status wait_for(...), wait_until(...);
  bool valid();
  void wait();
};
template <class T> struct shared_future : __future<T> { T &get(); };
template <class T> struct future : __future<T> {
  T get();
  shared_future<T> share();
};
template <class T> struct promise { future<T> get_future(); };
template <class F> struct packaged_task;
template <class R, class... A> struct packaged_task<R(A...)> { future<R> get_future(); };

template <class T> struct weak_ptr { shared_ptr<T> lock(); };
template <class T> struct enable_shared_from_this { shared_ptr<T> shared_from_this(); };
template <class T, class... A> unique_ptr<T> make_unique(A...);
template <class T, class... A> shared_ptr<T> make_shared(A...);
template <class T, class U> shared_ptr<T> static_pointer_cast(U);
template <class T, class U> shared_ptr<T> dynamic_pointer_cast(U);

template <class T> struct optional {
  T __value;
  optional(T);
  T &operator*();
  T *operator->();
  T &value(), value_or(T), &emplace(...);
  bool has_value();
};
template <class T> optional<T> make_optional(T);
template <class T> struct reference_wrapper {
  T &get();
  operator T &();
};
template <class T> reference_wrapper<T> ref(T &);
template <class T> reference_wrapper<T> cref(T &);
template <class T> struct atomic {
  T load(...);
  operator T();
};
template <class F> struct function;
template <class R, class... A> struct function<R(A...)> {
  ~function();
  template <class F> function(F);
  R operator()(...);
};

template <size_t N, class T> struct tuple_element;
template <class A, class B> struct tuple_element<0, pair<A, B>> { typedef A type; };
template <class A, class B> struct tuple_element<1, pair<A, B>> { typedef B type; };
template <class A, class... R> struct tuple_element<0, tuple<A, R...>> { typedef A type; };
template <class A, class B, class... R> struct tuple_element<1, tuple<A, B, R...>> { typedef B type; };
template <class A, class B, class C, class... R>
struct tuple_element<2, tuple<A, B, C, R...>> { typedef C type; };
template <class A, class B, class C, class D, class... R>
struct tuple_element<3, tuple<A, B, C, D, R...>> { typedef D type; };
template <class A, class B, class C, class D, class E, class... R>
struct tuple_element<4, tuple<A, B, C, D, E, R...>> { typedef E type; };
template <size_t N, class T> using tuple_element_t = typename tuple_element<N, T>::type;
template <size_t... N> struct index_sequence {};
template <class... T> struct __indexes;
template <class A> struct __indexes<A> { typedef index_sequence<0> type; };
template <class A, class B> struct __indexes<A, B> { typedef index_sequence<0, 1> type; };
template <class A, class B, class C>
struct __indexes<A, B, C> { typedef index_sequence<0, 1, 2> type; };
template <class A, class B, class C, class D>
struct __indexes<A, B, C, D> { typedef index_sequence<0, 1, 2, 3> type; };
template <class A, class B, class C, class D, class E>
struct __indexes<A, B, C, D, E> { typedef index_sequence<0, 1, 2, 3, 4> type; };
template <class... T> using index_sequence_for = typename __indexes<T...>::type;
template <size_t N, class T> typename tuple_element<N, T>::type &get(T &);

}  // namespace std
