"""Generated names that the profile lists: fixed ones, and those made from a list's entries."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Final

import msgspec
from msgspec import Struct

from xrefd.config.profile import data_path
from xrefd.gcc.expansion.definitions import MEMBER, Definition, FileDefinitions
from xrefd.gcc.syntax.records import Family, Word, word_at
from xrefd.model.symbols import Kind

_COMMENT_OR_STRING = re.compile(rb'/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]++|\\.)*+"?', re.DOTALL)
_AWK_STRING = re.compile(rb'#[^\n]*+|"(?:[^"\\\n]++|\\.)*+"?')
_WORD_IN_STRING = re.compile(rb"\\.|%[a-z]|([A-Za-z_]\w*)")
# Text before or after a name that shows its declaration from a mere use.
_BEFORE: Final = {
    Kind.ENUM: rb"enum $",
    Kind.STRUCT: rb"struct (?:GTY\(\(\)\) )?$",
    Kind.MACRO: rb"define $",
    Kind.GLOBAL: rb"(?:extern|const) [^(]*$",
    Kind.FUNCTION: rb'(?:extern [^(]*|"|\\n)$',
}
_AFTER: Final = {
    Kind.ENUM: rb'(?:\\n| )*(?:\{|")',
    Kind.STRUCT: rb'(?:\\n| )*(?:\{|")',
    Kind.ENUMERATOR: rb" =|,",
}


class _Generator(Struct, forbid_unknown_fields=True):
    file: str
    enum: list[str] = []
    struct: list[str] = []
    alias: list[str] = []
    enumerator: list[str] = []
    function: list[str] = []
    variable: list[str] = []
    member: list[str] = []
    macro: list[str] = []


class _List(Struct, forbid_unknown_fields=True):
    files: list[str]
    entry: str  # a regular expression; its group is the `{}` of the names
    kind: str
    names: list[str]


class _Rules(Struct, forbid_unknown_fields=True):
    types: dict[str, str]
    generator: list[_Generator]
    list: list[_List]


@cache
def rules_text() -> bytes:
    with open(data_path("profiles", "gcc", "generated.toml"), "rb") as file:
        return file.read()


@cache
def _rules() -> _Rules:
    return msgspec.convert(tomllib.loads(rules_text().decode()), _Rules)


def rule_files() -> list[str]:
    """The files that the rules read, below the `gcc` folder."""
    lists = (file for rule in _rules().list for file in rule.files)
    return list(dict.fromkeys([*(rule.file for rule in _rules().generator), *lists]))


def built_definitions(rule_file: str, path: str, text: bytes) -> list[Definition]:
    file, rules = FileDefinitions(path), _rules()
    for generator in rules.generator:
        if generator.file == rule_file:
            for kind, word in _fixed_names(generator, text):
                cpp_name = MEMBER + word.text if kind is Kind.MEMBER else word.text
                file.add(Family.BUILT, kind, word, cpp_name, type=rules.types.get(word.text, ""))
    for rule in rules.list:
        if rule_file in rule.files:
            entries: dict[bytes, Word] = {}
            for found in re.finditer(rule.entry.encode(), text, re.MULTILINE):
                entries.setdefault(found[1], word_at(text, *found.span(1)))
            for template in rule.names:
                for entry in entries.values():
                    name, type_name = template.format(entry.text), rules.types.get(template, "")
                    file.add(
                        Family.BUILT,
                        Kind[rule.kind.upper()],
                        entry,
                        name,
                        name=name,
                        type=type_name,
                    )
    return file.found


def _fixed_names(generator: _Generator, text: bytes) -> Iterator[tuple[Kind, Word]]:
    """Each at the string that prints it. One that this version never prints is left out."""
    printed: dict[bytes, list[int]] = {}
    for string in (_AWK_STRING if generator.file.endswith(".awk") else _COMMENT_OR_STRING).finditer(
        text
    ):
        if string[0].startswith(b'"'):
            for found in _WORD_IN_STRING.finditer(text, *string.span()):
                if found[1]:
                    printed.setdefault(found[1], []).append(found.start())
    for kind, names in (
        (Kind.ENUM, generator.enum),
        (Kind.STRUCT, generator.struct),
        (Kind.ALIAS, generator.alias),
        (Kind.ENUMERATOR, generator.enumerator),
        (Kind.FUNCTION, generator.function),
        (Kind.GLOBAL, generator.variable),
        (Kind.MEMBER, generator.member),
        (Kind.MACRO, generator.macro),
    ):
        for name in names:
            if offsets := printed.get(name.encode()):
                best = max(offsets, key=lambda at: _looks_declared(text, at, len(name), kind))
                yield kind, Word(name, best)


def _looks_declared(text: bytes, offset: int, length: int, kind: Kind) -> int:
    before = text[text.rfind(b"\n", 0, offset) + 1 : offset]
    after = text[offset + length : offset + length + 40]
    return bool(re.search(_BEFORE.get(kind, b""), before)) + bool(
        re.match(_AFTER.get(kind, b""), after)
    )
