"""The names that xrefd works out from GCC 12's sources, against those that a real build made."""

import re

import pytest

from debian_sources import gcc_built_headers, gcc_tree  # noqa: F401
from xrefd.gcc.binding.dialect import MachineDescriptions
from xrefd.gcc.binding.hooks import hook_implementations
from xrefd.gcc.binding.symbol_table import SymbolTable
from xrefd.gcc.syntax.md_forms import PATTERN_KEYWORDS
from xrefd.workspace.workspace import Workspace

DEFINED = r"^# *define (\w+)"
ENUMERATED = r"^ +([A-Z]\w+)(?: =|,)"


@pytest.fixture(scope="module")
def workspace(gcc_tree, tmp_path_factory):  # noqa: F811
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XREFD_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield Workspace(str(gcc_tree))


@pytest.fixture(scope="module")
def dialect(workspace):
    return MachineDescriptions(workspace, workspace.profile)


@pytest.fixture(scope="module")
def built(gcc_built_headers):  # noqa: F811
    def names(header, pattern):
        found = set(re.findall(pattern, (gcc_built_headers / header).read_text(), re.MULTILINE))
        return {name for name in found if not name.endswith("_H")}  # but for its guard

    return names


@pytest.fixture(scope="module")
def x86_names(workspace):
    unit = SymbolTable(workspace, "").unit("i386")
    return {
        name
        for path, records in unit.records.items()
        for record in records
        if record.keyword in PATTERN_KEYWORDS
        for definition in unit.defined_in(path, record)
        for name in definition.cpp_names
    }


@pytest.fixture(scope="module")
def words_in_use(gcc_tree):  # noqa: F811
    files = [*gcc_tree.glob("gcc/*.cc"), *gcc_tree.glob("gcc/c-family/*.cc")]
    files += gcc_tree.glob("gcc/config/i386/*.cc")
    gaps = (
        bytes(c if chr(c).isalnum() or c == ord("_") else ord(" ") for c in range(128)) + b" " * 128
    )
    words = set().union(*(file.read_bytes().translate(gaps).split() for file in files))
    return {word.decode() for word in words}


def unknown_to_x86(dialect, workspace, names, scope=""):
    asker = f"{workspace.root}/gcc/config/i386/i386.cc"
    return sorted(name for name in names if not dialect.generated(scope, name, asker))


@pytest.mark.parametrize(
    ("header", "pattern", "at_least"),
    [
        ("insn-codes.h", r"\b(CODE_FOR_\w+)", 7000),
        ("insn-flags.h", r"\b((?:gen|HAVE)_\w+)", 14000),
        ("insn-constants.h", r"(?:^#define |^  |^enum )(\w+)", 400),
        ("insn-modes.h", r"\b(E_\w+mode|HAVE_\w+mode|(?:MIN|MAX|NUM)_\w+)", 300),
        ("insn-config.h", DEFINED, 10),
        ("insn-attr-common.h", r"(?:enum |\{|, )(\w+)", 300),
        ("insn-attr.h", r"\b((?:get_attr|HAVE_ATTR)_\w+) (?!0)", 100),
        ("tm-preds.h", ENUMERATED, 80),
        ("genrtl.h", DEFINED, 200),
    ],
)
def test_every_name_of_a_built_header_is_found(
    dialect, workspace, built, header, pattern, at_least
):
    names = built(header, pattern)
    assert len(names) >= at_least
    assert unknown_to_x86(dialect, workspace, names) == []


def test_few_patterns_are_invented(x86_names, built):
    ours = {name for name in x86_names if name.startswith("CODE_FOR_")}
    invented = ours - built("insn-codes.h", r"\b(CODE_FOR_\w+)")
    # GCC drops a copy that its `define_subst` does not fit; xrefd does not match the RTL.
    assert [name for name in invented if "_mask" not in name and "_round" not in name] == []
    assert len(invented) < len(ours) * 0.01


def test_no_mode_is_invented(workspace, built):
    table = SymbolTable(workspace, "")
    candidates = {
        f"E_{definition.name}"
        for unit in (table.unit(""), table.unit("i386"))
        for definition in unit.definitions
        if definition.family == "mode"
    }
    assert candidates == built("insn-modes.h", r"\b(E_\w+mode)")


def test_each_predicate_is_in_the_description_or_in_recog(dialect, workspace, built):
    names = built("tm-preds.h", r"^extern bool (\w+) \(rtx, machine_mode")
    recog = workspace.text(f"{workspace.root}/gcc/recog.cc").decode()
    others = unknown_to_x86(dialect, workspace, names)
    assert len(names) - len(others) > 150
    assert [name for name in others if f"\n{name} (" not in recog] == []


@pytest.mark.parametrize(
    ("pattern", "scope"),
    [(DEFINED, ""), (ENUMERATED, ""), (r"^  .*\b(x_(?!VAR_)\w+)[;\[]", "gcc_options")],
)
def test_options(dialect, workspace, built, words_in_use, pattern, scope):
    names = built("options.h", pattern)
    assert len(names) > 1000
    # Debian's build adds Modula-2 and a few options of its own, and the fixture leaves out Ada.
    unknown = unknown_to_x86(dialect, workspace, names, scope)
    assert len(unknown) < len(names) * 0.04
    assert words_in_use.isdisjoint(unknown)


def test_every_target_expands_within_the_limits(dialect, workspace):
    symbol = dialect.generated("", "gen_addsi3", f"{workspace.root}/gcc/expr.cc").symbol
    assert len({origin.path.split("/")[-2] for origin in symbol.origins}) > 40
    assert dialect.gaps(None) == []


def test_a_hook_leads_to_each_targets_function(workspace):
    places = hook_implementations(workspace, workspace.profile, "rtx_costs")
    heads = {workspace.text(at.path)[at.offset - 1 : at.offset + at.length + 2] for at in places}
    assert {b"\nix86_rtx_costs (", b"\narm_rtx_costs (", b"\nriscv_rtx_costs ("} <= heads
    assert len(places) > 40
