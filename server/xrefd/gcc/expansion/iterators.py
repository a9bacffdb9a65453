"""Mode, code, int and subst iterators, and the names that they multiply."""

import re
from collections.abc import Iterable, Mapping
from typing import Final

from xrefd.gcc.syntax.md_forms import PLACEHOLDER, Is, entries, operands, parse
from xrefd.gcc.syntax.records import Record

MAX_STEPS: Final = 100_000  # replacements in one name; the most that GCC 12 needs is about 1,000
MAX_NAME_LENGTH: Final = 1000
_SUBST: Final = "subst"
_DEFINES = re.compile(r"define_(mode|code|int|subst)_(iterator|attr)")
_ATOM_PART = re.compile(r"<[^<>]*>|([\w-]+)")


class Iterators:
    """Those of one target. Each is parsed when a name first needs it."""

    def __init__(self, texts: Mapping[str, bytes], records: Mapping[str, Iterable[Record]]) -> None:
        self._texts = texts
        self._iterators: dict[str, tuple[str, str, Record]] = {}  # its group, path and record
        self._attributes: dict[tuple[str, str], tuple[str, Record]] = {}  # by group and name
        self._tables: dict[tuple[str, Record], dict[str, str]] = {}
        self.cuts: dict[tuple[str, int], str] = {}  # by the record's path and offset
        for path, file_records in records.items():
            for record in file_records:
                if found := _DEFINES.fullmatch(record.keyword):
                    if found[2] == "iterator":
                        self._iterators[record.name] = (found[1], path, record)
                    else:
                        self._attributes[found[1], record.name] = (path, record)

    def expand(self, template: str, path: str, record: Record) -> list[str]:
        """What the template becomes in each copy of the record. A copy that lacks one of the
        attributes gives nothing."""
        used = self._used_by(path, record)
        names: dict[str, None] = {}
        pending: list[tuple[str, dict[str, str]]] = [(template, {})]  # with the values chosen
        for _ in range(MAX_STEPS):
            if not pending:
                break
            name, chosen = pending.pop()
            if len(name) > MAX_NAME_LENGTH:
                self.cuts[path, record.offset] = f"a name of more than {MAX_NAME_LENGTH:,} bytes"
            elif found := PLACEHOLDER.search(name):
                pending += self._replace(found, chosen, [found[1]] if found[1] else used)
            else:
                names[name] = None
            if len(pending) > MAX_STEPS:
                break
        if pending:
            self.cuts[path, record.offset] = f"more than {MAX_STEPS:,} replacements"
        return list(reversed(names))

    def _replace(
        self, found: re.Match[str], chosen: dict[str, str], iterators: list[str]
    ) -> list[tuple[str, dict[str, str]]]:
        """Either replaces the placeholder, or chooses a value for an iterator that it needs."""
        name, attribute = found.string, found[2]
        head, tail = name[: found.start()], name[found.end() :]
        if subst := self._attributes.get((_SUBST, attribute)):
            # Every attribute of one subst flips together.
            parts = operands(parse(self._texts[subst[0]], subst[1]))
            words = [part.word(self._texts[subst[0]]).text for part in parts]
            key = f"{_SUBST} {words[1]}" if len(words) == 4 else ""
            return [
                (head + value + tail, {**chosen, key: applied})
                for applied, value in zip(("no", "yes"), words[2:], strict=False)
                if chosen.get(key, applied) == applied
            ]
        for iterator in iterators:
            table = self._attribute_table(iterator, attribute)
            if table is None:
                continue
            if iterator not in chosen:
                return [(name, {**chosen, iterator: value}) for value in self._values(iterator)]
            if chosen[iterator] in table:
                return [(head + table[chosen[iterator]] + tail, chosen)]
        return []

    def _attribute_table(self, iterator: str, attribute: str) -> Mapping[str, str] | None:
        if iterator not in self._iterators:
            return None
        group = self._iterators[iterator][0]
        if defined := self._attributes.get((group, attribute)):
            return self._table(*defined)
        if attribute in (group, group.upper()) or (group == "int" and attribute == iterator):
            case = str.lower if attribute == group else str.upper
            return {value: case(value) for value in self._values(iterator)}
        return None

    def _values(self, iterator: str) -> list[str]:
        """An iterator may list other iterators."""
        values = [iterator]
        seen = {iterator}
        for value in values:
            if value in self._iterators:
                fresh = [key for key in self._table(*self._iterators[value][1:]) if key not in seen]
                seen.update(fresh)
                values += fresh
        return [value for value in values if value not in self._iterators]

    def _table(self, path: str, record: Record) -> dict[str, str]:
        if (path, record) not in self._tables:
            text = self._texts[path]
            table: dict[str, str] = {}
            for key, value in entries(parse(text, record)):
                table.setdefault(key.word(text).text, value.word(text).text if value else "")
            self._tables[path, record] = table
        return self._tables[path, record]

    def _used_by(self, path: str, record: Record) -> list[str]:
        text = self._texts[path]
        words = (
            word
            for node in parse(text, record).walk()
            if node.kind == Is.ATOM
            for word in _ATOM_PART.findall(node.word(text).text)
        )
        return [word for word in dict.fromkeys(words) if word in self._iterators]
