"""How a root's records are typed, as flags, messages and dotted names, and how they are linked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.msgpack import Encoder, decode

from xrefd.config.spellings import Link, RecordRule
from xrefd.model.derived import digest, load
from xrefd.model.lru import SizedCache
from xrefd.tablegen.expansion.caches import code_version
from xrefd.tablegen.expansion.expander import Expander
from xrefd.tablegen.expansion.limits import Exhausted, Unknown
from xrefd.tablegen.expansion.templates import fill
from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.expansion.values import Record, Spot, Value, Written, as_text

_Rewrites = Sequence[tuple[str, str]]


class Spelled(Struct, array_like=True, gc=False):
    rule: int
    record: str  # empty if it is anonymous
    spellings: list[str]
    spot: Spot  # of its name, or else of its spelling
    tag: str
    links: list[tuple[str, int, bool]] = []  # a relation, the other's number, and is it followed?


class SpelledRecords(Struct):
    entries: list[Spelled]
    cuts: list[str]


_recent: SizedCache[SpelledRecords] = SizedCache(40_000)  # entries


def spelled_records(
    files: Files, root: str, rules: Sequence[RecordRule], negation: _Rewrites
) -> SpelledRecords:
    """From memory, else from the store, else by expanding the root."""
    inputs = code_version(__file__), rules, negation, files.contents(root)
    key = "tablegen-spellings:" + digest(repr(inputs).encode())
    found = _recent.get(key) or load(files.sources, key, SpelledRecords)
    if found is None:
        encoded = files.work_on(root, partial(_expand, rules, negation))
        files.sources.keep_derived(key, encoded)
        found = decode(encoded, type=SpelledRecords)
    return _recent.put(key, found, len(found.entries) + 10)


def _expand(rules: Sequence[RecordRule], negation: _Rewrites, files: Files, root: str) -> bytes:
    """A catalog will not do: many groups and aliases are anonymous, and it leaves those out."""
    expander = Expander(files, files.unit(root), keeps_anonymous=True)
    expander.run()
    expander.evaluator.budget.renew()
    table = _Table(expander, rules)
    try:
        table.fill(negation)
    except Exhausted as limit:
        expander.cuts[str(limit)] = None
    cuts = [cut.encode(errors="replace").decode() for cut in expander.cuts]
    return Encoder(enc_hook=str).encode(SpelledRecords(table.entries, cuts))


class _Table:
    def __init__(self, expander: Expander, rules: Sequence[RecordRule]) -> None:
        self.entries: list[Spelled] = []
        self._evaluator, self._rules = expander.evaluator, rules
        self._numbers: dict[int, int | None] = {}  # by the record's identity
        self._merged: dict[str, int] = {}
        self._unlinked: list[tuple[Record, int]] = []

    def fill(self, negation: _Rewrites) -> None:
        # Named records come first, so that one speaks for the anonymous ones that it merges with.
        for record in sorted(self._evaluator.made, key=lambda record: not record.origins):
            self._number_of(record)
        for record, number in self._unlinked:  # it grows with the `Class<...>` values that are met
            for link in self._rules[self.entries[number].rule].links:
                self._link(record, number, link)
        flags = {
            spelling: number
            for number, entry in enumerate(self.entries)
            if self._rules[entry.rule].sort == "flag"
            for spelling in entry.spellings
        }
        for spelling, number in flags.items():
            for pattern, replacement in negation:
                other = flags.get(re.sub(pattern, replacement, spelling), number)
                self._join(number, other, Link("", "opposite", "opposite"))

    def _link(self, record: Record, number: int, link: Link) -> None:
        for item in self._items(record, link.field):
            if isinstance(item, Record) and (other := self._number_of(item)) is not None:
                self._join(number, other, link)

    def _join(self, one: int, other: int, link: Link) -> None:
        forward = link.relation, other, link.follow == "forward"
        if one != other and forward not in self.entries[one].links:
            self.entries[one].links.append(forward)
            self.entries[other].links.append((link.inverse, one, link.follow == "backward"))

    def _number_of(self, record: Record) -> int | None:
        if id(record) not in self._numbers:
            number = self._numbers[id(record)] = self._add(record)
            if number is not None:
                self._unlinked.append((record, number))
        return self._numbers[id(record)]

    def _add(self, record: Record) -> int | None:
        index = next((n for n, rule in enumerate(self._rules) if record.is_a(rule.of)), None)
        if index is None:
            return None
        rule, written = self._rules[index], list[Spot]()
        items = self._items(record, rule.each) if rule.each else (None,)
        spellings = list(self._filled(rule.spellings, record, items, written))
        spellings = spellings or list(self._filled(rule.otherwise, record, items, written))
        if not spellings:
            return None
        number = len(self.entries)
        if rule.merges and self._merged.setdefault(spellings[0], number) != number:
            return self._merged[spellings[0]]
        name = record.name if record.origins else ""
        spot = next(iter((*record.origins[:1], *written[-1:])), None) or _first_parent(record)
        tag = next(self._filled([rule.tag], record, (None,), []), "")
        self.entries.append(Spelled(index, name, spellings, spot, tag))
        return number

    def _items(self, record: Record, field: str) -> tuple[Value, ...]:
        with suppress(Unknown, RecursionError):
            value = self._evaluator.field(record, field)
            return value if isinstance(value, tuple) else (value,)
        return ()

    def _filled(
        self, templates: Sequence[str], record: Record, items: Sequence[Value], written: list[Spot]
    ) -> Iterator[str]:
        """A template gives nothing if one of its placeholders does."""

        def look_up(item: Value, path: tuple[str, ...]) -> str:
            value: Value = item if path[0] == "item" else record
            for field in path[1:] if path[0] in ("item", "def") else path:
                if not isinstance(value, Record):
                    raise Unknown("not a record")
                value = self._evaluator.field(value, field)
            if not (text := as_text(value)):
                raise Unknown("it is empty")
            if isinstance(value, Written) and path[0] != "item":
                written.append(value.spot)
            return text

        for template in templates:
            for item in items:
                self._evaluator.budget.spend()
                with suppress(Unknown, RecursionError):
                    yield fill(template, partial(look_up, item))


def _first_parent(record: Record) -> Spot:
    return next(
        Spot(scope.file, instance.name.offset, len(instance.name.text))
        for layout, scope, _ in record.layers
        for instance, _ in layout.parents
    )
