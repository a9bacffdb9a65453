"""Uses that the table and a search come upon by different ways."""

import pytest

from linked_trees import answers, link_tree, unlinked, whole_answer
from marked import write_tree
from xrefd.features.project import Project
from xrefd.workspace.workspace import Workspace

pytestmark = pytest.mark.usefixtures("in_process")


def linked_answers(root, fixture, name):
    write_tree(root, fixture)
    link_tree(root)
    project = Project(Workspace(str(root)))
    found = answers(project, [name])
    assert found == answers(unlinked(project), [name])
    return found


def test_a_construction_in_a_template_is_bound_by_its_instances(tmp_path):
    fixture = """
--- value.h
struct Value { explicit Value(int); explicit Value(const char *); };
--- wrap.cpp
#include "value.h"
template <class T> Value wrap(T held) { return Value(held.get()); }
struct Name { const char *get(); };
Value named(Name name) { return wrap(name); }
"""
    found = linked_answers(tmp_path / "tree", fixture, "Value::Value")
    instances = {
        symbol.signature: [row[-1].via_instance for row in rows if row[0].endswith(".cpp")]
        for symbol, rows, *_ in found
    }
    assert instances == {"(int)": [], "(const char *)": ["wrap<Name>"]}


def test_an_untyped_operand_counts_only_where_the_operator_is_in_sight(tmp_path, monkeypatch):
    monkeypatch.setattr("xrefd.cpp.binding.includers._MOST_UNITS_JOINED", 0)  # as in a large tree
    fixture = """
--- slot.h
struct Slot { Slot operator++(); };
template <class T> void near(T step) { ++step; }
--- slot.cpp
#include "slot.h"
--- far.h
template <class T> void far(T step) { ++step; }
--- far.cpp
#include "far.h"
"""
    [(*_, notes)] = linked_answers(tmp_path / "tree", fixture, "Slot::operator++")
    assert any("in 1 place" in note for note in notes)


def test_a_search_for_an_operator_binds_only_the_files_that_may_name_it(tmp_path, bound):
    fixture = """
--- sum.h
struct Sum { Sum operator+(int); };
--- named.cpp
#include "sum.h"
Sum more(Sum sum) { return sum.operator+(1); }
--- other.cpp
#include "sum.h"
struct Other { Other operator+(int); };
"""
    linked_answers(root := tmp_path / "tree", fixture, "Sum::operator+")
    bound.clear()
    answers(Project(Workspace(str(root))), ["Sum::operator+"])
    assert bound == {"sum.h", "named.cpp"}


@pytest.mark.parametrize("name", ["Made::cast", "Made::Inner::cast", "Listed::cast"])
def test_a_symbol_that_a_macro_spells_is_the_same_to_another_project(tmp_path, name):
    fixture = """
--- list.h
#define METHODS(V) V(cast)
--- made.h
#include "list.h"
#define DECLARE(name) static void *name(void *);
struct Listed { METHODS(DECLARE) };
#define CASTS(T) static T *cast(void *); struct Inner { static T *cast(void *); };
struct Made { CASTS(Made) };
--- made.cpp
#include "made.h"
void *both(void *p) { return Made::cast(Made::Inner::cast(Listed::cast(p))); }
--- far.cpp
#include <cstddef>
template <class T> void *far(void *p) { return T::cast(p); }
"""
    write_tree(tmp_path, fixture)
    project = Project(Workspace(str(tmp_path)))
    use = project.workspace.text(path := str(tmp_path / "made.cpp")).index(f"{name}(".encode())
    [symbol] = project.semantics.symbols_at(path, use + len(name) - 1)
    answer = whole_answer(project, symbol)
    assert whole_answer(unlinked(project), symbol) == answer
    assert not any(path.endswith("far.cpp") for path, *_ in answer[1])
