"""From a target hook to the function that each target gives it."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from xrefd.config.profile import Profile
from xrefd.gcc.binding.layout import SHARED
from xrefd.gcc.binding.symbol_table import SymbolTable
from xrefd.gcc.syntax.records import Family
from xrefd.model.paths import parent_of, parts_of
from xrefd.model.sources import CPP_SUFFIXES, Sources, suffix_of
from xrefd.model.symbols import Place
from xrefd.text import word_offsets

_HOOK_LISTS: Final = ("target.def", "c-target.def", "common-target.def", "d-target.def")
_ENTRY = re.compile(
    rb'^(?:#define HOOK_PREFIX "(\w*)"|HOOK_VECTOR \(\w+, (\w+)\)|HOOK_VECTOR_END \((\w+)\)'
    rb"|DEFHOOK\w*\s*\((\w+),)",
    re.MULTILINE,
)
_COMMENT = rb"/\*.*?\*/|//[^\n]*+"
_HEAD_TOKEN = re.compile(_COMMENT + rb"|[(){;]", re.DOTALL)
_BODY_OPENS = re.compile(rb"(?:\s|%b)*+\{" % _COMMENT, re.DOTALL)
_PARAMETERS_OPEN = re.compile(rb"\s*\(")
_INSN_HOOK = re.compile(r"(?:gen|have|code_for)_(\w+)")


class Hook(NamedTuple):
    name: str
    vector: list[str]  # its type's name and then its member's; empty for the outermost
    macro: str
    place: Place


def hook_implementations(sources: Sources, profile: Profile, hook_name: str) -> list[Place]:
    """The hook is a member's name, perhaps qualified: `rtx_costs`, `gcc_target::sched::init`.

    A hook from target-insns.def, such as `gen_jump`, is implemented by each target's pattern.
    """
    table = SymbolTable(sources, profile.target)
    *vectors, name = re.split(r"::|\.", hook_name)
    macros = _macros_of(sources, vectors[-1] if vectors else "", name)
    if not macros:
        return _patterns_of(sources, table, name)
    layout, chosen = table.layout, table.default_viewpoint
    places = [
        _implementation(sources, path, value)
        for macro in macros
        for path in sources.files_with_word(macro)
        if suffix_of(path) in CPP_SUFFIXES
        and "config" in parts_of(path)
        and layout.sees_generated_names(path)
        and (not chosen or layout.target_of(path) in (chosen, SHARED))
        for value in _values_of(path, sources.text(path), macro)
    ]
    return list(dict.fromkeys(places))


def hooks_in(path: str, text: bytes) -> list[Hook]:
    prefix = ""
    vectors: list[list[str]] = [[]]
    found = []
    for entry in _ENTRY.finditer(text):
        group = entry.lastindex or 0
        word = entry[group].decode()
        if group == 1:
            prefix = word
        elif group == 2 and b"_INITIALIZER" not in entry[0]:
            vectors.append([word])
        elif group == 3 and len(vectors) > 1:
            vectors.pop().append(word)
        elif group == 4:
            place = Place(path, entry.start(group), len(word))
            found.append(Hook(word, vectors[-1], prefix + word.upper(), place))
    return found


def _macros_of(sources: Sources, vector: str, name: str) -> list[str]:
    """`init` in the vector `sched` is TARGET_SCHED_INIT. An unknown vector narrows nothing."""
    found = [
        hook
        for base_name in _HOOK_LISTS
        for path in sources.files_named(base_name)
        for hook in hooks_in(path, sources.text(path))
        if hook.name == name
    ]
    fitting = [hook for hook in found if vector in hook.vector]
    outermost = [hook for hook in found if not hook.vector and vector]
    return [hook.macro for hook in fitting or outermost or found]


def _patterns_of(sources: Sources, table: SymbolTable, hook: str) -> list[Place]:
    found = _INSN_HOOK.fullmatch(hook)
    if found and any(
        any(word_offsets(sources.text(path), found[1].encode()))
        for path in sources.files_named("target-insns.def")
    ):
        symbol = table.symbol(table.default_viewpoint, Family.PATTERN, found[1])
        return list(symbol.origins) if symbol else []
    return []


def _values_of(path: str, text: bytes, macro: str) -> Iterator[Place]:
    """Where each `#define` of the macro has its value."""
    line = re.compile(rb"#[ \t]*define[ \t]+%b\b(?:[ \t]|\\\n)+(\w+|\S+)" % macro.encode())
    return (Place(path, found.start(1), len(found[1])) for found in line.finditer(text))


def _implementation(sources: Sources, path: str, value: Place) -> Place:
    """The function that the value names. A value that is no function, such as `true`, stays."""
    name = sources.text(path)[value.offset : value.offset + value.length]
    if not name.decode(errors="replace").isidentifier() or name in (b"true", b"false", b"NULL"):
        return value
    if own := _definition_in(sources, path, name):
        return own
    folder = parent_of(path)
    others = [
        each for each in sources.files_with_word(name.decode()) if suffix_of(each) in CPP_SUFFIXES
    ]
    for other in sorted(others, key=lambda each: parent_of(each) != folder):
        sources.check_cancelled()
        if place := _definition_in(sources, other, name):
            return place
    return value


def _definition_in(sources: Sources, path: str, name: bytes) -> Place | None:
    """By its shape, `name (...) {`: parsing each target's main file would take many seconds."""
    text = sources.text(path)
    for offset in word_offsets(text, name):
        if not _PARAMETERS_OPEN.match(text, offset + len(name)):
            continue
        depth = 0
        for token in _HEAD_TOKEN.finditer(text, offset):
            depth += (token[0] == b"(") - (token[0] == b")")
            if token[0] in (b"{", b";") or (not depth and token[0] == b")"):
                if token[0] == b")" and _BODY_OPENS.match(text, token.end()):
                    return Place(path, offset, len(name))
                break
    return None
