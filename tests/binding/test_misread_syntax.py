"""Valid code that a parser with no symbol table reads as something else."""

import pytest

from marked import check

PRELUDE = """
    struct Block { int «s:size»; Block *next; };
    struct Other { int size; Block *block; };
    typedef Block *handle;
    Block *find(int);
"""


@pytest.mark.parametrize(
    "body",
    [
        "return ((handle) *slot)->«s:size»;",
        "return (long) (block)->«s:size»;",
        "return (size_type) (block)->next->«s:size»;",
        "return ((handle) (other)->block)->«s:size»;",
        "for (; Block *«v:it» = find(1); ) return «v:it»->«s:size»;",
        "const Block &«v:it»(*block); return «v:it».«s:size»;",
    ],
)
def test_casts_and_declarations(tmp_path, body):
    head = "typedef int size_type; int f(void **slot, Block *block, Other *other)"
    check(tmp_path, f"{PRELUDE}\n{head} {{ {body} }}")


def test_a_body_with_a_semicolon_after_it(tmp_path):
    check(tmp_path, "struct A { void set(bool «b:on») { «m@set:m» = «b@set:on»; }; bool «m:m»; };")


def test_a_keyword_at_the_end_of_a_name_is_no_keyword(tmp_path):
    check(
        tmp_path,
        """
        struct «g:ggoto» { bool «u:is_unsigned»() const; };
        bool f(«g:ggoto» *jump) { return jump->«u:is_unsigned»(); }
        """,
    )


def test_a_name_means_the_struct_until_its_typedef(tmp_path):
    check(
        tmp_path,
        """
        struct call { struct «s:expr» *callee; «s:expr» *argument; };
        typedef struct «s:expr» { int kind; } «t:expr»;
        «t:expr» *parse();
        """,
    )


def test_an_enumerator_hides_a_class_only_from_there_on(tmp_path):
    check(
        tmp_path,
        """
        template <class T> struct list {};
        struct Dwarf {
          struct «s:Register» {};
          list<«s:Register»> all;
          enum { «e:Register» };
          int kind() { return «e:Register»; }
        };
        """,
    )
