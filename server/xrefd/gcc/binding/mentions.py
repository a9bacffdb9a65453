"""What the names in .md, .opt and .pd files refer to."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, partial

from xrefd.gcc.binding.layout import SHARED
from xrefd.gcc.binding.outline import container_of
from xrefd.gcc.binding.symbol_table import Identity, SymbolTable
from xrefd.gcc.expansion.patterns import fits, fixed_pieces, pattern_name
from xrefd.gcc.expansion.units import Unit
from xrefd.gcc.syntax.md_contents import TEMPLATED_PATTERN_NAME
from xrefd.gcc.syntax.md_forms import operands, parse
from xrefd.gcc.syntax.readers import read_contents
from xrefd.gcc.syntax.records import Family, Mention, Record
from xrefd.model.dialects import OwnUse
from xrefd.model.sources import Sources
from xrefd.model.symbols import Certainty, Occurrence, Role

_MAX_CONSTRAINT_LENGTH = 16
_MAX_CONSTRAINT_RUN = 256  # the constraints of one alternative; a longer run is not one
_NEVER_MENTIONED = frozenset({Family.VARIABLE, Family.MASK, Family.MODE, Family.BUILT})


def record_at(records: list[Record], offset: int) -> Record | None:
    """The innermost one, since a rule of match.pd may stand inside a `for`."""
    for index in reversed(range(bisect_right(records, offset, key=lambda record: record.start))):
        if offset <= records[index].limit:
            return records[index]
    return None


class Mentions:
    def __init__(self, sources: Sources, table: SymbolTable) -> None:
        self._sources = sources
        self._table = table

    def at(self, unit: Unit, path: str, record: Record, offset: int) -> list[Mention]:
        """The candidates, the narrowest first. Not every one names something."""
        found = [
            resolved
            for mention in read_contents(path, unit.texts[path], record).mentions
            if mention.offset <= offset <= mention.offset + mention.length
            for resolved in self._resolve(unit, path, record, mention)
            if resolved.offset <= offset <= resolved.offset + resolved.length
        ]
        return sorted(found, key=lambda each: (each.offset + each.length == offset, each.length))

    def occurrences(self, identity: Identity) -> list[Occurrence]:
        found: dict[tuple[str, int], Occurrence] = {}

        def add(path: str, offset: int, length: int, role: Role, record: Record | None) -> None:
            container = container_of(record) if record else None
            occurrence = Occurrence(path, offset, length, role, Certainty.BOUND, container)
            found.setdefault((path, offset), occurrence)

        units = self._table.units_of(identity)
        for unit in units:
            for each in unit.named(identity.family, identity.name):
                record = record_at(unit.records.get(each.path, []), each.offset)
                add(each.path, each.offset, each.length, Role.DEFINITION, record)
        for unit in units if identity.family not in _NEVER_MENTIONED else ():
            for path, record, mention in self._mentions_of(unit, identity):
                add(path, mention.offset, mention.length, _role_of(mention), record)
        return [found[key] for key in sorted(found)]

    def in_file(self, unit: Unit, path: str) -> Iterator[OwnUse]:
        symbol_of = cache(partial(self._table.symbol, self._table.viewpoint(path)))
        for each in unit.defined_in_file(path):
            if symbol := symbol_of(each.family, each.name):
                yield OwnUse(each.offset, each.length, Role.DEFINITION, symbol)
        for record in unit.records.get(path, []):
            for written in read_contents(path, unit.texts[path], record).mentions:
                for mention in self._resolve(unit, path, record, written):
                    if symbol := symbol_of(mention.family, mention.name):
                        yield OwnUse(mention.offset, mention.length, _role_of(mention), symbol)

    def _mentions_of(self, unit: Unit, identity: Identity) -> Iterator[tuple[str, Record, Mention]]:
        if unit.target != SHARED and not self._is_defined(unit, *identity[1:]):
            return
        for path, records in unit.records.items():
            text = unit.texts[path]
            holders = (record_at(records, offset) for offset in _suspects(text, identity))
            for record in filter(None, dict.fromkeys(holders)):
                self._sources.check_cancelled()
                for mention in read_contents(path, text, record).mentions:
                    if mention.family is not identity.family and (
                        mention.family is not Family.ATTRIBUTE_VALUE
                    ):
                        continue
                    for resolved in self._resolve(unit, path, record, mention):
                        if (resolved.family, resolved.name) == identity[1:]:
                            yield path, record, resolved

    def _is_defined(self, unit: Unit, family: Family, name: str) -> bool:
        return bool(unit.named(family, name) or self._table.unit(SHARED).named(family, name))

    def _resolve(self, unit: Unit, path: str, record: Record, mention: Mention) -> list[Mention]:
        if mention.family is Family.CONSTRAINT:
            return list(self._constraints(unit, mention))
        if mention.family is Family.PATTERN:
            words = unit.iterators.expand(mention.name, path, record)
            return [
                Mention(Family.PATTERN, pattern_name(word), mention.offset, mention.length)
                for word in words
            ]
        if mention.family is Family.ATTRIBUTE_VALUE and not unit.named(
            mention.family, mention.name
        ):
            return list(_enum_values(unit, mention))
        return [mention]

    def _constraints(self, unit: Unit, run: Mention) -> Iterator[Mention]:
        """No constraint's name starts with another's, so the shortest that fits is right."""
        at = 0
        while at < len(run.name) <= _MAX_CONSTRAINT_RUN:
            names = (run.name[at : at + size] for size in range(1, _MAX_CONSTRAINT_LENGTH))
            name = next((each for each in names if self._is_defined(unit, run.family, each)), "")
            if name:
                yield Mention(run.family, name, run.offset + at, len(name))
            at += len(name) or 1


def _role_of(mention: Mention) -> Role:
    return Role.CALL if mention.family is Family.PATTERN else Role.READ


def _enum_values(unit: Unit, mention: Mention) -> Iterator[Mention]:
    """The values of a `define_enum_attr` are those of its enum."""
    attribute, _, value = mention.name.partition("::")
    for definition in unit.named(Family.ATTRIBUTE, attribute):
        record = record_at(unit.records[definition.path], definition.offset)
        if record and record.keyword == "define_enum_attr":
            text = unit.texts[definition.path]
            for enum in operands(parse(text, record))[1:2]:
                name = f"{enum.word(text).text}_{value}".upper()
                yield Mention(Family.CONSTANT, name, mention.offset, mention.length)


def _suspects(text: bytes, identity: Identity) -> Iterator[int]:
    """Offsets in the records that are worth parsing: all that mention it, and some more."""
    family, name = identity.family, identity.name
    if family is Family.PATTERN:
        for found in TEMPLATED_PATTERN_NAME.finditer(text):
            if fits(fixed_pieces(pattern_name(found[0].decode())), name):
                yield found.start()
        return
    spellings = [name.partition("::")[2] if family is Family.ATTRIBUTE_VALUE else name]
    if family is Family.CONSTANT:  # PROCESSOR_R4000 is written `r4000` in an `eq_attr`
        spellings += [name[at + 1 :].lower() for at, letter in enumerate(name) if letter == "_"]
    for spelling in filter(None, spellings):
        word = re.escape(spelling.encode())
        if family is Family.CONSTRAINT:
            pattern = word
        elif spelling is spellings[0]:
            pattern = rb"%b(?<!\w%b)(?!\w)" % (word, word)
        else:
            pattern = rb'%b(?<=[",!\s]%b)[",]' % (word, word)
        for found in re.finditer(pattern, text):
            yield found.start()
