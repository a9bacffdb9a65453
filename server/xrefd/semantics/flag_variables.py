"""From a flag to the C++ variable that declares it, as LLVM's `cl::opt` does."""

from collections.abc import Iterator, Sequence

from xrefd.config.spellings import VariableRule
from xrefd.cpp.syntax.flag_variables import FlagVariable, Word, flag_variables
from xrefd.model.flags import find_flag, stem_of
from xrefd.model.sources import CPP_SUFFIXES, is_test, suffix_of
from xrefd.model.spellings import Face, Target, Typed
from xrefd.model.symbols import VARIABLE_KINDS, Kind, Place, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.definitions import find_definitions
from xrefd.semantics.locating import symbols_at
from xrefd.text import word_offsets

_LONGEST_TYPE = 400  # before a variable's name


class VariableSpeller:
    def __init__(self, now: Analysis, rule: VariableRule) -> None:
        self._now, self._rule = now, rule
        self._read: dict[str, list[FlagVariable]] = {}

    def targets(self, typed: Typed, *, is_thorough: bool) -> list[Target]:
        stems = [stem_of(flag).lstrip("-").rstrip("0123456789") for flag in typed.flags]
        clues = [b""] if is_thorough and stems else [stem.encode() for stem in stems]
        known: dict[str, list[tuple[str, FlagVariable]]] = {}
        for path, variable in self._variables(clues):
            for flag in variable.flags:
                known.setdefault("-" + flag.text, []).append((path, variable))
        joined = {flag for flag, found in known.items() if any(v.is_joined for _, v in found)}
        if not (match := find_flag(typed.flags, known, joined)):
            return []
        is_whole = match.spelling in map(stem_of, typed.flags)
        root = self._now.workspace.root
        found = [(path, each) for path, each in known[match.spelling] if is_whole or each.is_joined]
        return [
            Target(symbol, match.doubt, bool(match.doubt))
            for path, variable in sorted(found, key=lambda each: is_test(each[0], root))
            for word in (variable.name, *(word for _, word in variable.links))
            for symbol in symbols_at(self._now, path, word.offset)[:1]
        ]

    def spellings(self, typed: Typed) -> Iterator[str]:
        for _, variable in self._variables([b""] if typed.flags else []):
            yield from ("-" + flag.text for flag in variable.flags)

    def respelled(self, name: str) -> list[str]:
        return []

    def faces(self, symbol: Symbol) -> list[Face]:
        if symbol.kind not in VARIABLE_KINDS - {Kind.PARAMETER} or not symbol.origins:
            return []
        origin, text_of = symbol.origins[0], self._now.workspace.text
        if not self._may_declare(origin.path):
            return []
        start = max(origin.offset - _LONGEST_TYPE, 0)
        before = text_of(origin.path)[start : origin.offset].rpartition(b";")[2]
        is_typed = next(word_offsets(before, self._rule.word.encode()), -1) >= 0
        places = find_definitions(self._now, symbol) if is_typed else [origin]
        faces = []
        for place in places:
            for variable in self._in_file(place.path):
                if variable.name.offset == place.offset:
                    faces += _flag_faces("spelling", place.path, variable.flags)
                    faces += [
                        Face(relation, linked.qualified_name, at)
                        for relation, word in variable.links
                        for linked in symbols_at(self._now, place.path, word.offset)[:1]
                        for at in linked.origins[:1]
                    ]
                elif self._links_to(place.path, variable, symbol):
                    faces += _flag_faces("set by", place.path, variable.flags)
        return faces

    def _links_to(self, path: str, variable: FlagVariable, symbol: Symbol) -> bool:
        return any(
            named.id == symbol.id
            for _, word in variable.links
            if word.text == symbol.name
            for named in symbols_at(self._now, path, word.offset)
        )

    def _may_declare(self, path: str) -> bool:
        text = self._now.workspace.text(path) if suffix_of(path) in CPP_SUFFIXES else b""
        return next(word_offsets(text, self._rule.word.encode()), -1) >= 0

    def _variables(self, clues: Sequence[bytes]) -> Iterator[tuple[str, FlagVariable]]:
        workspace = self._now.workspace
        for path in workspace.files_with_word(self._rule.word) if clues else ():
            workspace.check_cancelled()
            text = workspace.text(path) if suffix_of(path) in CPP_SUFFIXES else b""
            if any(clue in text for clue in clues):
                yield from ((path, variable) for variable in self._in_file(path))

    def _in_file(self, path: str) -> list[FlagVariable]:
        if path not in self._read:
            self._read[path] = list(flag_variables(self._now.workspace.text(path), self._rule))
        return self._read[path]


def _flag_faces(relation: str, path: str, flags: Sequence[Word]) -> list[Face]:
    return [
        Face(relation, "-" + flag.text, Place(path, flag.offset, flag.length)) for flag in flags
    ]
