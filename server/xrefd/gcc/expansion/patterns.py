"""A target's named patterns. A name is expanded only when it may be the one asked for."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Final

from xrefd.gcc.expansion.definitions import Definition
from xrefd.gcc.expansion.iterators import Iterators
from xrefd.gcc.syntax.md_forms import PATTERN_KEYWORDS, PLACEHOLDER
from xrefd.gcc.syntax.records import Family, Record
from xrefd.model.symbols import Kind

_INSTANCE_PREFIXES: Final = ("gen_", "CODE_FOR_", "HAVE_")
_OVERLOAD_PREFIXES: Final = ("gen_", "maybe_gen_", "code_for_", "maybe_code_for_")
CPP_PREFIXES: Final = tuple(dict.fromkeys(_INSTANCE_PREFIXES + _OVERLOAD_PREFIXES))
_KEY_LENGTH: Final = 5  # a template is filed under this much of its longest fixed piece


def pattern_name(cpp_name: str) -> str:
    """`addsi3` for `gen_addsi3`; empty if no pattern can have made the name."""
    prefix = next((each for each in CPP_PREFIXES if cpp_name.startswith(each)), None)
    return cpp_name.removeprefix(prefix) if prefix else ""


def cpp_type(cpp_name: str) -> str:
    if cpp_name.startswith("HAVE_"):
        return "bool"
    return "rtx" if cpp_name.startswith(("gen_", "maybe_gen_")) else "insn_code"


def fixed_pieces(template: str) -> list[str]:
    return PLACEHOLDER.split(template)[::3]


def fits(pieces: list[str], name: str) -> bool:
    """Could the name be a template with these fixed pieces, filled in?"""
    if not (name.startswith(pieces[0]) and name.endswith(pieces[-1])):
        return False
    at = 0
    for piece in pieces:
        at = name.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return True


def _overload_name(template: str) -> str:
    """The name without its placeholders, and without the underscores that led to them."""
    *leading, last = fixed_pieces(template)
    name, owed = "", False
    for piece in leading:
        if piece:
            name += "_" if owed and not piece.startswith("_") else ""
            name, owed = name + piece.removesuffix("_"), piece.endswith("_")
    return name + ("_" if owed and last and not last.startswith("_") else "") + last


@lru_cache(maxsize=1)  # every target is asked for the same name in turn
def _substrings(name: str) -> set[str]:
    return {name[at : at + size] for size in range(_KEY_LENGTH + 1) for at in range(len(name))}


class Patterns:
    def __init__(self, iterators: Iterators, records: Mapping[str, Iterable[Record]]) -> None:
        self._iterators = iterators
        self._plain: dict[str, list[tuple[str, Record]]] = {}
        self._templates: dict[str, list[tuple[list[str], str, Record]]] = {}
        self._expanded: dict[tuple[str, Record], dict[str, Definition]] = {}
        for path, file_records in records.items():
            for record in file_records:
                name = record.name
                if record.keyword not in PATTERN_KEYWORDS or not name or name[0] == "*":
                    continue
                if "<" not in name:
                    self._plain.setdefault(name, []).append((path, record))
                    continue
                if name[0] == "@":
                    name = name[1:]
                    self._plain.setdefault(_overload_name(name), []).append((path, record))
                pieces = fixed_pieces(name)
                filed = self._templates.setdefault(max(pieces, key=len)[-_KEY_LENGTH:], [])
                filed.append((pieces, path, record))

    def named(self, name: str) -> list[Definition]:
        keys = _substrings(name)
        candidates = self._plain.get(name, []) + [
            (path, record)
            for key in sorted(keys & self._templates.keys())
            for pieces, path, record in self._templates[key]
            if fits(pieces, name)
        ]
        made = (self.made_by(*candidate).get(name) for candidate in dict.fromkeys(candidates))
        return [definition for definition in made if definition]

    def made_by(self, path: str, record: Record) -> dict[str, Definition]:
        """By name. A name that starts with `*` is the pattern's alone, and C++ never sees it."""
        if (path, record) not in self._expanded:
            template = record.name.removeprefix("@")
            names = (
                self._iterators.expand(template, path, record) if "<" in template else [template]
            )
            prefixes = dict.fromkeys((n for n in names if n and n[0] != "*"), _INSTANCE_PREFIXES)
            found: dict[str, tuple[str, ...]] = {}
            if template != record.name:
                found[_overload_name(template)] = _OVERLOAD_PREFIXES
            found |= {
                name: CPP_PREFIXES if name in found else each for name, each in prefixes.items()
            }
            length = len(record.name.encode())
            self._expanded[path, record] = {
                name: Definition(
                    Family.PATTERN,
                    name,
                    Kind.RECORD,
                    path,
                    record.offset,
                    length,
                    tuple(prefix + name for prefix in each),
                )
                for name, each in found.items()
            }
        return self._expanded[path, record]
