"""The language of blueprints, through a user's profile."""

import pytest

from marked import open_tree
from xrefd.features.references import find_references
from xrefd.tablegen.expansion import blueprints

TREE = """
--- .xrefd.toml
profile = "own.toml"
--- own.toml
[[generators]]
name = "shapes"
holds = "class Shape"
reach = "words"
rules = [{ of = "Shape", scope = "geo", names = ["{def}"], kind = "class", same = true, blueprint = "shape" }]
blueprints.shape = '''
struct {def} {
%s
};
'''
--- shapes.td
def ins; class Unit; def Metre : Unit;
class Shape { dag sides; list<string> tags = ["flat", "solid"]; string none = ?; }
def Box : Shape { let sides = (ins Metre:$long_side, "int":$count); }
"""  # noqa: E501


@pytest.mark.parametrize(
    ("lines", "declared"),
    [
        ("@for s in sides: int get{s.label|camel}();", {"getLongSide", "getCount"}),
        ("@for s in sides\n@if s is Unit: int a;\n@else: int b;\n@end", {"a", "b"}),
        ("@if none\nint a;\n@elif has none and not has other\nint b;\n@end", {"b"}),
        ('@if "flat" in tags and sides.count = 2 or known Nothing: int a;', {"a"}),
        ("@for t in tags: @add all = {t}\n@for t in all: int {t};", {"flat", "solid"}),
        ("int {none or tags};", {"flat"}),
    ],
)
def test_directives(tmp_path, lines, declared):
    project, _ = open_tree(tmp_path, TREE % lines)
    names = {"getLongSide", "getCount", "a", "b", "flat", "solid"}
    assert {name for name in names if project.semantics.symbols_named(f"Box::{name}")} == declared


def test_a_blueprint_that_uses_itself_is_cut_with_a_note(tmp_path):
    project, _ = open_tree(tmp_path, TREE % "@use shape")
    (symbol,) = project.semantics.symbols_named("geo::Box")
    assert "more than 16 deep" in find_references(project, symbol).notes[0]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("@if a", "`@end` is missing"),
        ("@end", "no directive"),
        ("@else: int a;", "follows no `@if`"),
        ("@if a < b: x", "no condition"),
        ("@if a: @if b", "must end on its line"),
        ("{a|shout}", "no filter"),
        ("@if a: " * 50 + "x", "nest"),
    ],
)
def test_mistakes_are_named(text, why):
    with pytest.raises(ValueError, match=why):
        blueprints.parse(text)
