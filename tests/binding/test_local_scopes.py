"""Scopes inside functions and macros."""

from marked import check


def test_a_name_is_in_scope_from_its_declarator(tmp_path):
    check(
        tmp_path,
        """
        struct Scope { int «m:Regions»; };
        int «g:depth»;
        int split(Scope *S) {
          int before = «g@split:depth»;
          int «l=definition:Regions»(S->«m@split:Regions»);
          int «d:depth» = sizeof(«d:depth»);
          return «l:Regions» + «d:depth» + before;
        }
    """,
    )


def test_statements_scope_their_declarations(tmp_path):
    check(
        tmp_path,
        """
        int «g:n»;
        int next();
        void run(int *all) {
          for (int «a:n» = 0; «a:n» < 4; ++«a=write:n») next();
          if (int «b:n» = next()) all[«b:n»] = 0; else if (next()) all[«b:n»] = 1;
          switch (int «c:n» = next(); «c:n») { case 1: all[«c:n»] = 2; }
          while (int «d:n» = next()) all[«d:n»] = 3;
          for (int i = 0; int «e:n» = next(); i += «e:n») all[«e:n»] = 4;
          try { next(); } catch (int «f:n») { all[«f:n»] = 5; }
          { int «h:n»; }
          all[«g:n»] = 6;
        }
    """,
    )


def test_lambdas_and_structured_bindings(tmp_path):
    check(
        tmp_path,
        """
        struct Edge { int «w:weight»; };
        struct Cost { int «c:weight»; };
        struct Both { Edge edge; Cost cost; };
        int sum(Both both, int «p:bias») {
          auto [«e:e», cost] = both;
          auto add = [&, «p@sum:bias», «k:kept» = «e:e»](int «q:e») {
            return «k:kept».«w@sum:weight» + «q:e» + «p:bias»;
          };
          return add(cost.«c:weight»);
        }
    """,
    )


def test_a_local_class_sees_its_members_before_the_function_around_it(tmp_path):
    check(
        tmp_path,
        """
        int count(int «p:total») {
          struct Tally {
            Tally(int «q:total») : «m@Tally=write:total»(«q:total») {}
            int get() { return «m@get:total»; }
            int «m:total»;
          } tally(«p@count:total»);
          return tally.«m@count:total» + «p:total»;
        }
    """,
    )


def test_old_style_definitions_and_labels(tmp_path):
    check(
        tmp_path,
        """
        --- old.c
        struct insn { int «m:code»; };
        struct note { int «n:code»; };
        int «g:done»;
        int classify(«x:x», «k:code»)
          struct insn *«x=declaration:x»;
          int «k:code»;
        {
          if («x:x»->«m@classify:code» == «k:code») goto «l:done»;
          return «g:done»;
        «l=definition:done»:
          return 0;
        }
    """,
    )


def test_comments_and_strings_hold_no_references_but_every_arm_does(tmp_path):
    check(
        tmp_path,
        r"""
        int cost(int «p:size») {
          // size \
             size
          const char *text = "size \" size", *raw = R"x(size )" size)x"; /* size */
        #if 0
          return «p:size» + 1;
        #elif defined(WIDE)
          long «v:unit» = «p:size»;
        #else
          int «v:unit» = «p:size»;
        #endif
          assert(«p@cost:size» && "size");
          return «v:unit»;
        }
    """,
    )


def test_arms_that_split_a_brace(tmp_path):
    check(
        tmp_path,
        """
        int «g:limit»;
        int pick(int «p:limit») {
        #ifdef STRICT
          if («p:limit» > 1) {
        #else
          if («p@pick:limit» > 2) {
        #endif
            return «p@pick:limit»;
          }
          return 0;
        }
        int after() { return «g@after:limit»; }
    """,
    )


def test_a_macros_parameters_are_its_own(tmp_path):
    check(
        tmp_path,
        """
        int «g:x»;
        #define «m:TWICE»(«p:x») ((«p@TWICE:x») + («p:x»))
        #define NAME(«q:x») #«q:x» prefix_##«q:x»
        #ifdef «m:TWICE»
        int use() { return «m@use:TWICE»(«g@use:x»); }
        #endif
    """,
    )


def test_a_macro_inside_a_function_may_use_its_locals(tmp_path):
    check(
        tmp_path,
        """
        int scale(int «p:factor») {
        #define SCALED(n) ((n) * «p:factor»)
          return SCALED(2) + «p:factor»;
        }
    """,
    )


def test_a_pointer_initialised_in_parentheses_is_a_declaration(tmp_path):
    check(
        tmp_path,
        """
        struct Range { int «a:low»; };
        struct Span { int «b:low»; };
        int first(Range whole) {
          Range *«p:part»(&whole);
          return «p:part»->«a:low»;
        }
    """,
    )


def test_a_missing_brace_costs_only_its_function(tmp_path):
    check(
        tmp_path,
        """
        struct Block { int «m:size»; };
        int broken(Block b) {
          if (b.«m@broken:size») {
            return b.«m@broken:size»;
        }
        int whole(Block *b) {
          return b->«m@whole:size»;
        }
    """,
    )
