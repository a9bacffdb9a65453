"""The declaration, type, owner and comment of a name."""

import pytest

from marked import open_tree
from xrefd.features.hover import describe
from xrefd.model.symbols import Certainty

TREE = """
--- a.h
/* Copyright. */

int «first:first»;
namespace n {
/// Holds one.
///
///   indented
template <class T>
struct «box:Box» : Base<T> {
  «make:Box»(int n = {}) : Count(n) {}
  /**
   * The first.
   * Never null.
   */
  T *«get:get»(const char *why = "{") const { return 0; }
  int «count:Count»; ///< How many.
  int «bare:Bare»;
};
}
int «gnu:fold» (int);
#define «macro:TWICE»(x) \\
  ((x) * 2)
--- a.cpp
#include "a.h"

/* Fold X,
   if it can be.  */

int
fold (int x)
{
  n::Box<n::Box<int>> outer;
  auto «auto:inner» = outer.get();
}
template <class T> int any(T t) { return t.«guess:Count»; }
"""


@pytest.mark.parametrize(
    ("label", "declaration", "owner", "comment"),
    [
        ("first", "int first", "", ""),
        ("box", "template <class T>\nstruct Box : Base<T>", "n", "Holds one.\n\n  indented"),
        ("make", "Box(int n = {})", "n::Box", ""),
        ("get", 'T *get(const char *why = "{") const', "n::Box", "The first.\nNever null."),
        ("count", "int Count", "n::Box", "How many."),
        ("bare", "int Bare", "n::Box", ""),
        ("gnu", "int fold (int)", "", "Fold X,\nif it can be."),
        ("macro", "#define TWICE(x) \\\n  ((x) * 2)", "", ""),
        ("auto", "auto inner = outer.get()", "fold", ""),
    ],
)
def test_what_is_shown(tmp_path, label, declaration, owner, comment):
    project, marks = open_tree(tmp_path, TREE)
    found = describe(project, *marks[label][0][:2])
    assert (found.declaration, found.owner, found.comment) == (declaration, owner, comment)


def test_auto_is_worked_out_and_a_guess_is_labelled(tmp_path):
    project, marks = open_tree(tmp_path, TREE)
    assert describe(project, *marks["auto"][0][:2]).type == "n::Box<int> *"
    assert describe(project, *marks["guess"][0][:2]).certainty is Certainty.LIKELY


def test_a_long_declaration_is_cut_visibly(tmp_path):
    project, marks = open_tree(tmp_path, "int «t:table»[] = {\n" + "1,\n" * 5000 + "};\n")
    lines = describe(project, *marks["t"][0][:2]).declaration.split("\n")
    assert (len(lines), lines[-1]) == (31, "…")


def test_a_comment_is_found_above_a_definition_in_another_file(tmp_path):
    project, marks = open_tree(
        tmp_path,
        """
        --- include/pass.h
        namespace ir {
        template <class T> struct Pass { «Makes:Pass»(); void «Runs:run»(int), «none:run»(); };
        struct Plain { static int «Counts:count»; virtual void «none:pure»() = 0; };
        void «Dumps:dump»();
        }
        --- lib/impl.cpp
        #include "pass.h"
        using namespace ir;
        /// Makes
        template <class T> Pass<T>::Pass() {}
        template <class T> void Pass<T>::run() {}
        /// Runs
        template <class T>
        void Pass<T>::run(int) {}
        int Plain::count = 0; // Counts
        /// Dumps
        void ir::dump() {}
        """,
    )
    for label, places in marks.items():
        for place in places:
            assert (describe(project, place.path, place.offset).comment or "none") == label
