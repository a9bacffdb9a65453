"""Which uses change an object, which hand it out, and how."""

import pytest

from marked import check

CASES = {
    "methods": """
        #include <vector>
        struct Set {
          void add(int); int count() const; static int limit();
          int lazy() { return n; }
          int bump() { return ++n; }
          int &first() { return n; }
          int &at(int); const int &at(int) const;
          int n;
        };
        struct Pass {
          Set «s:seen»; std::vector<int> «v:order»;
          void run() {
            «s=write|add:seen».add(«s=read:seen».count() + «s=read:seen».limit());
            int a = «s=read:seen».lazy() + «s=write|bump:seen».bump() + «s=read:seen».first();
            «s=write|through first:seen».first() = «s=read:seen».at(0);
            int &kept = «s=address|bound to kept:seen».at(1);
            «v=write|push_back:order».push_back(«v=read:order».size());
            «v=write:order»[0] = «v=read:order»[1] + «v=read:order».back();
            if («v=read:order».begin() == «v=read:order».end()) «v=write|clear:order».clear();
            std::sort(«v=write|passed to sort:order».begin(), «v=read:order».end());
            for (int each : «v=read:order») {}
            for (auto &each : «v=address:order») {}
          }
          std::vector<int> &all() { return «v=address|returned:order»; }
          const std::vector<int> &view() { return «v=read:order»; }
          int peek() const { auto &same = «s=read:seen»; return «s=read:seen».at(0); }
        };
    """,
    "a getter in the source file of its header": """
        --- pool.h
        struct Pool { int size(); int take(); int n; };
        struct User { Pool «p:pool»; };
        --- pool.cpp
        #include "pool.h"
        int Pool::size() { return n; }
        int Pool::take() { return n--; }
        --- use.cpp
        #include "pool.h"
        int f(User &u) { return u.«p=read:pool».size() + u.«p=write|take:pool».take(); }
    """,
    "arguments": """
        #include <sstream>
        struct Holder { Holder(int &); Holder(long, const int &); };
        void bump(int &), show(const int &), keep(int), fill(char *), print(const char *);
        template <class T> void forward(T &&);
        struct S { int «n:n», other; char «b:name»[8]; };
        void f(S &s, std::istringstream in, bool c) {
          bump(s.«n=address|passed to bump:n»), show(s.«n=read:n»), keep(s.«n=read:n»);
          forward(s.«n=read:n»);
          Holder one(s.«n=address|passed to Holder:n»), two{1L, s.«n=read:n»};
          fill(s.«b=address|passed to fill:name»), print(s.«b=read:name»);
          auto reset = [](int &x) { x = 0; };
          reset(s.«n=address|passed to reset:n»);
          std::swap(s.other, s.«n=write|passed to swap:n»);
          std::tie(s.«n=write|passed to tie:n», c) = g();
          in >> s.other >> s.«n=write|>>:n»;
          s.other = s.other >> s.«n=read:n»;
          (c ? s.«n=write:n» : s.other) = 1;
          ++static_cast<int &>(s.«n=write:n»);
          (unsigned &)s.«n=write:n» = (unsigned)s.«n=read:n»;
        }
    """,
    "pointers": """
        #include <memory>
        #include <optional>
        struct In { int x; };
        struct S { int *«p:p»; int «a:a»[2]; std::unique_ptr<In> «u:u»; std::optional<In> «o:o»; };
        void f(S s) {
          s.«p=read:p»[0] = *s.«p=read:p» = 1;
          s.«a=write:a»[0] = *s.«a=write:a» = s.«a=read:a»[1];
          s.«u=read:u»->x = s.«o=read:o»->x;
          s.«o=write:o»->x = 2;
          s.«u=write|reset:u».reset();
          s.«p=write:p»++;
        }
    """,
    "macros": """
        --- bits.c
        #define SET_BIT(word, n) ((word) |= 1 << (n))
        #define MARK(word) SET_BIT(word, 0)
        #define HAS(word) ((word) & 1)
        #define SAME(x) (x)
        #define CLEAR(p) ((p)->flags = 0)
        #define EACH(i, n) for (i = 0; i < n; i++)
        struct block { int «f:bits», flags; struct block *«n:next»; };
        void f(struct block *b) {
          SET_BIT(b->«f=write|in macro SET_BIT:bits», b->«f=read:bits»);
          MARK(b->«f=write|in macro MARK:bits»);
          SAME(b->«f=write:bits») = HAS(b->«f=read:bits») + SAME(b->«f=read:bits»);
          CLEAR(b->«n=read:next»);
          EACH(b->«f=write|in macro EACH:bits», b->«f=read:bits») { }
        }
    """,
}


@pytest.mark.parametrize("fixture", CASES.values(), ids=list(CASES))
def test_roles_follow_what_is_done(tmp_path, fixture):
    check(tmp_path, fixture)
