"""From a flag, a message or a dotted name to TableGen's records, and from those to their faces."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from string import digits

from xrefd.config.spellings import RecordRule, Spellings
from xrefd.model.flags import find_flag, stem_of
from xrefd.model.messages import Format, example_of, fits
from xrefd.model.spellings import Face, Message, Target, Typed
from xrefd.model.symbols import Kind, Place, Symbol
from xrefd.tablegen.binding.diagnostic_text import format_of
from xrefd.tablegen.binding.roots import Roots
from xrefd.tablegen.binding.spelling_roots import roots_for
from xrefd.tablegen.binding.symbols import ID_PREFIX, symbol_for
from xrefd.tablegen.expansion.spelled_records import Spelled, spelled_records

_SIGILS = ("!", "#")
_RUNNERS_UP_NAMED = 5


class RecordSpeller:
    def __init__(self, roots: Roots, rules: Spellings) -> None:
        self._roots, self._rules = roots, rules
        self._tables: dict[str, _Root] = {}

    def targets(self, typed: Typed, *, is_thorough: bool) -> list[Target]:
        found: list[Target] = []
        for table in self._tables_for(typed, is_thorough):
            found += table.by_flag(typed.flags) if typed.flags else ()
            found += table.by_dotted_name(typed.dotted) if typed.dotted else ()
            found += table.by_message(typed.message) if typed.message else ()
        return found

    def spellings(self, typed: Typed) -> Iterator[str]:
        for table in self._tables_for(typed, True):
            yield from table.flags_like(typed.flags[0]) if typed.flags else ()
            yield from table.spelled("dotted") if typed.dotted else ()
            yield from (example_of(parts) for _, parts in (table.formats if typed.message else ()))

    def respelled(self, name: str) -> list[str]:
        return []

    def faces(self, symbol: Symbol) -> list[Face]:
        if symbol.kind is not Kind.RECORD or not symbol.id.startswith(ID_PREFIX):
            return []
        root = self._roots.home(symbol.origins[0].path)
        has_faces = any(rule.has_faces for rule in self._rules_of(root))
        return self._table(root).faces(symbol) if has_faces else []

    def _tables_for(self, typed: Typed, is_thorough: bool) -> list["_Root"]:
        roots = (
            root
            for rule in self._rules.records
            for root in roots_for(self._roots, rule, typed, is_thorough)
        )
        return list(map(self._table, dict.fromkeys(roots)))

    def _rules_of(self, root: str) -> list[RecordRule]:
        generator = self._roots.generator_of(root)
        return [
            rule for rule in self._rules.records if generator and generator.name in rule.generators
        ]

    def _table(self, root: str) -> "_Root":
        if root not in self._tables:
            self._tables[root] = _Root(
                self._roots, root, self._rules_of(root), self._rules.negation
            )
        return self._tables[root]


class _Root:
    """The spelled records of one root."""

    def __init__(
        self,
        roots: Roots,
        root: str,
        rules: Sequence[RecordRule],
        negation: Sequence[tuple[str, str]],
    ) -> None:
        self._roots, self._rules = roots, rules
        self._paths = list(roots.files.unit(root).paths)
        table = spelled_records(roots.files, root, rules, negation)
        self._entries, self._cuts = table.entries, table.cuts

    def spelled(self, sort: str) -> dict[str, list[Spelled]]:
        found: dict[str, list[Spelled]] = {}
        for entry in self._entries:
            for spelling in entry.spellings if self._rules[entry.rule].sort == sort else ():
                found.setdefault(spelling, []).append(entry)
        return found

    def flags_like(self, flag: str) -> Iterator[str]:
        """Of each record's spellings, the one that starts most like the flag."""
        for entry in self._entries:
            if self._rules[entry.rule].sort == "flag":
                yield max(entry.spellings, key=lambda each: (each[:2] == flag[:2], each[0] == "-"))

    @cached_property
    def formats(self) -> list[tuple[Spelled, Format]]:
        return [
            (entry, format_of(text, self._substitutions))
            for text, entries in self.spelled("message").items()
            for entry in entries
        ]

    @cached_property
    def _substitutions(self) -> dict[str, str]:
        texts = self.spelled("substitution").items()
        return {entry.record: text for text, entries in texts for entry in entries}

    def by_flag(self, forms: Sequence[str]) -> list[Target]:
        known = self.spelled("flag")
        joined = {flag for flag in known if any(self._has_tag(e, "joined") for e in known[flag])}
        if not (match := find_flag(forms, known, joined)):
            return []
        entries = known[match.spelling]
        if stem_of(match.spelling) not in map(stem_of, forms):
            entries = [entry for entry in entries if self._has_tag(entry, "joined")] or entries
        if (stem := match.spelling.rstrip(digits)) != match.spelling and stem in joined:
            entries = [e for e in known[stem] if self._has_tag(e, "joined")] + entries  # `-O2`
        return [self._target(entry, match.doubt) for entry in self._followed(entries)]

    def by_dotted_name(self, name: str) -> list[Target]:
        known = self.spelled("dotted")
        if name in known:
            return [self._target(entry) for entry in known[name]]
        bare = name.lstrip("".join(_SIGILS))
        for other in (bare, *(sigil + bare for sigil in _SIGILS)):
            if other in known:
                return [self._target(entry, f"it is written {other}") for entry in known[other]]
        stem, suffixes = name, list[str]()
        while "." in stem and stem not in known:
            stem, _, suffix = stem.rpartition(".")
            suffixes.append(suffix)
        found = []
        for entry in known.get(stem, ()):
            if pattern := self._rules[entry.rule].suffixes:
                odd = next((each for each in suffixes if not re.fullmatch(pattern, each)), "")
                found.append(self._target(entry, odd and f".{odd} is not known as a type"))
        return found

    def by_message(self, message: Message) -> list[Target]:
        if "%" in message.text and (same := self.spelled("message").get(message.text)):
            return [self._target(entry) for entry in same]
        found = fits(message, self.formats)
        found = [fit for fit in found if self._has_tag(fit.key, message.severity)] or found
        found = [fit for fit in found if self._is_under(fit.key, message.flags)] or found
        best = [fit for fit in found if fit.letters == found[0].letters]
        doubt = "" if not best or best[0].is_sure else "its format spells little of the message"
        others = [fit.key.record for fit in found[len(best) :]]
        note = ""
        if others and not doubt:
            more = len(others[_RUNNERS_UP_NAMED:])
            note = f"the message also fits, less closely, {', '.join(others[:_RUNNERS_UP_NAMED])}"
            note += f" and {more} more" if more else ""
        return [self._target(fit.key, doubt, note) for fit in best]

    def faces(self, symbol: Symbol) -> list[Face]:
        entry = next((each for each in self._entries if self._is(each, symbol)), None)
        if entry is None:
            return []
        sort, faces = self._rules[entry.rule].sort, []
        if entry.record and sort in ("flag", "dotted"):
            faces.append(Face("spelling", self._name(entry), self._place(entry)))
        for relation, number, _ in entry.links:
            other = self._entries[number]
            faces.append(Face(relation, self._name(other), self._place(other)))
        return faces

    def _is(self, entry: Spelled, symbol: Symbol) -> bool:
        name = entry.record or self._name(entry)
        return name == symbol.name and self._place(entry) == symbol.origins[0]

    def _has_tag(self, entry: Spelled, tag: str) -> bool:
        return entry.tag in self._rules[entry.rule].tags.get(tag, ())

    def _is_under(self, entry: Spelled, flags: Sequence[str]) -> bool:
        linked = (self._entries[number] for _, number, _ in entry.links)
        return any(flag in other.spellings for other in linked for flag in flags)

    def _followed(self, entries: Sequence[Spelled]) -> list[Spelled]:
        """A group's own diagnostics come before its subgroups."""
        found: dict[int, Spelled] = {}
        pending = list(reversed(entries))
        while pending:
            entry = pending.pop()
            if id(entry) not in found:
                found[id(entry)] = entry
                below = [self._entries[n] for _, n, is_followed in entry.links if is_followed]
                below.sort(key=lambda each: each.rule == entry.rule)
                pending += reversed(below)
        return list(found.values())

    def _name(self, entry: Spelled) -> str:
        if self._rules[entry.rule].sort == "message":
            return entry.record
        return next((each for each in entry.spellings if each[0] == "-"), entry.spellings[0])

    def _place(self, entry: Spelled) -> Place:
        return Place(self._paths[entry.spot.file], entry.spot.offset, entry.spot.length)

    def _target(self, entry: Spelled, doubt: str = "", note: str = "") -> Target:
        place = self._place(entry)
        expansion = self._roots.expansion(self._roots.home(place.path))
        if entry.record in expansion.catalog.records:
            symbol = expansion.record(entry.record)
        else:
            name = entry.record or self._name(entry)
            symbol = symbol_for(self._roots.files, Kind.RECORD, name, (place,))
        cuts = [f"more may match, since an expansion stopped at a limit: {c}" for c in self._cuts]
        return Target(symbol, "; ".join(filter(None, (doubt, note, *cuts))), bool(doubt))
