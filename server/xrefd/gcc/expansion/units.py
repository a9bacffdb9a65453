"""The definitions of one target, or of the files that all targets share."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from xrefd.gcc.expansion.built_names import built_definitions
from xrefd.gcc.expansion.definitions import Definition
from xrefd.gcc.expansion.iterators import Iterators
from xrefd.gcc.expansion.match_names import match_definitions
from xrefd.gcc.expansion.md_names import md_definitions
from xrefd.gcc.expansion.modes import Modes
from xrefd.gcc.expansion.option_names import option_definitions
from xrefd.gcc.expansion.patterns import Patterns, pattern_name
from xrefd.gcc.syntax.md_forms import PATTERN_KEYWORDS, is_machine_description
from xrefd.gcc.syntax.readers import read_records
from xrefd.gcc.syntax.records import Family, Record
from xrefd.model.sources import suffix_of

_DEFINERS = {".md": md_definitions, ".opt": option_definitions, ".pd": match_definitions}


class Inputs(Struct, frozen=True):
    """The paths that a unit is made from."""

    files: tuple[str, ...]  # in GCC's own languages
    foreign_files: tuple[str, ...]  # of other targets, which those include
    rule_files: tuple[tuple[str, str], ...]  # each as the profile names it, and its path
    common_modes: str  # empty if the tree has none
    extra_modes: tuple[str, ...] | None  # None for the unit that all targets share

    def paths(self) -> list[str]:
        modes = [self.common_modes, *(self.extra_modes or ())] if self.common_modes else []
        return [*self.files, *self.foreign_files, *(path for _, path in self.rule_files), *modes]


class Tables(Struct):
    """All that is worth storing between runs."""

    definitions: list[Definition]
    records: dict[str, list[Record]]
    cuts: list[str]


def read_tables(inputs: Inputs, texts: Mapping[str, bytes]) -> Tables:
    tables = Tables([], {}, [])
    for path in inputs.files + inputs.foreign_files:
        text, suffix = texts[path], suffix_of(path)
        if suffix != ".md" or is_machine_description(text):
            records = tables.records[path] = read_records(path, text)
            tables.definitions += _DEFINERS[suffix](path, text, records)
    for name, path in inputs.rule_files:
        tables.definitions += built_definitions(name, path, texts[path])
    if inputs.common_modes and inputs.extra_modes != ():
        common = (inputs.common_modes, texts[inputs.common_modes])
        modes = Modes(common, [(path, texts[path]) for path in inputs.extra_modes or ()])
        shared = (
            {each.name for each in Modes(common, []).definitions()} if inputs.extra_modes else ()
        )
        tables.definitions += [each for each in modes.definitions() if each.name not in shared]
        tables.cuts += modes.cuts
    return tables


class Unit:
    """It depends on its texts alone, so it outlives edits to other files."""

    def __init__(
        self, target: str, inputs: Inputs, texts: dict[str, bytes], tables: Tables
    ) -> None:
        self.target = target  # empty for the shared unit
        self.inputs = inputs
        self.texts = texts
        self.records = tables.records
        self.definitions = tables.definitions  # all but the patterns
        self._cuts = tables.cuts

    def named(self, family: Family, name: str) -> list[Definition]:
        if family is Family.PATTERN:
            return self._patterns.named(name)
        return [each for each in self._by_name.get(name, ()) if each.family is family]

    def spelled(self, name: str) -> list[Definition]:
        """Of any family."""
        return self._by_name.get(name, []) + self._patterns.named(name)

    def behind(self, cpp_name: str) -> list[Definition]:
        if found := self._by_cpp_name.get(cpp_name):
            return found
        name = pattern_name(cpp_name)
        return [d for d in self._patterns.named(name) if cpp_name in d.cpp_names] if name else []

    def defined_in(self, path: str, record: Record) -> list[Definition]:
        if record.keyword in PATTERN_KEYWORDS:
            return list(self._patterns.made_by(path, record).values()) if record.name else []
        in_file = self._by_path.get(path, ())
        return [each for each in in_file if record.start <= each.offset < record.limit]

    def defined_in_file(self, path: str) -> list[Definition]:
        patterns = (r for r in self.records.get(path, []) if r.keyword in PATTERN_KEYWORDS)
        made = [each for record in patterns for each in self.defined_in(path, record)]
        return [*self._by_path.get(path, ()), *made]

    def cuts(self) -> list[str]:
        return self._cuts + [
            f"{path}:{self.texts[path].count(10, 0, offset) + 1}: {limit}"
            for (path, offset), limit in self.iterators.cuts.items()
        ]

    @cached_property
    def iterators(self) -> Iterators:
        return Iterators(self.texts, self.records)

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.iterators, self.records)

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        table: dict[str, list[Definition]] = {}
        for definition in self.definitions:
            table.setdefault(definition.name, []).append(definition)
        return table

    @cached_property
    def _by_path(self) -> dict[str, list[Definition]]:
        table: dict[str, list[Definition]] = {}
        for definition in self.definitions:
            table.setdefault(definition.path, []).append(definition)
        return table

    @cached_property
    def _by_cpp_name(self) -> dict[str, list[Definition]]:
        table: dict[str, list[Definition]] = {}
        for definition in self.definitions:
            for name in definition.cpp_names:
                table.setdefault(name, []).append(definition)
        return table
