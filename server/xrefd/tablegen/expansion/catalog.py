"""What is kept of an expansion: each record's origins and classes, and the names in C++."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import TypeVar

from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, Encoder, decode

from xrefd.model.derived import digest, load
from xrefd.model.lru import SizedCache
from xrefd.tablegen.expansion.caches import code_version
from xrefd.tablegen.expansion.cpp_names import CppName, Order, cpp_names
from xrefd.tablegen.expansion.cpp_texts import keep_expander
from xrefd.tablegen.expansion.expander import Expander, Gap
from xrefd.tablegen.expansion.rules import Generator, Rules
from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.expansion.values import Spot

_Value = TypeVar("_Value")
_encode = Encoder(enc_hook=str).encode  # for `Written`


class RecordEntry(Struct, array_like=True, gc=False):
    origins: tuple[Spot, ...]  # the outermost defm first, the def last
    parents: int  # an index into the catalog's `parents`
    words: tuple[str, ...] = ()  # the C++ names that come from it


class _Stored(Struct):
    records: dict[str, Raw]
    parents: list[tuple[str, ...]]
    classes: dict[str, Spot]
    multiclasses: dict[str, Spot]
    names: dict[str, Raw]
    cuts: list[str]
    gaps: list[Gap]
    class_parents: dict[str, list[str]]
    orders: list[Order]


class _Lazy(Mapping[str, _Value]):
    """A query reads a few of a target's 50,000 entries, so each is decoded when it is asked for."""

    def __init__(self, encoded: dict[str, Raw], decoder: "Decoder[_Value]") -> None:
        self._encoded, self._decoder = encoded, decoder

    def __getitem__(self, key: str) -> _Value:
        return self._decoder.decode(self._encoded[key])

    def __contains__(self, key: object) -> bool:
        return key in self._encoded

    def __iter__(self) -> Iterator[str]:
        return iter(self._encoded)

    def __len__(self) -> int:
        return len(self._encoded)


class Catalog:
    """A spot's file indexes the unit's `paths`, so that worktrees can share a catalog."""

    def __init__(self, stored: _Stored) -> None:
        self.records: Mapping[str, RecordEntry] = _Lazy(stored.records, Decoder(RecordEntry))
        self.names = _Lazy(stored.names, Decoder(tuple[CppName, ...]))
        self.parents, self.cuts, self.gaps = stored.parents, stored.cuts, stored.gaps
        self._class_parents = stored.class_parents
        self.classes, self.multiclasses = stored.classes, stored.multiclasses
        self.orders = stored.orders

    @cached_property
    def records_at(self) -> dict[tuple[int, int], list[str]]:
        """By the file and offset of each of their origins."""
        found: dict[tuple[int, int], list[str]] = {}
        for name, record in self.records.items():
            for spot in record.origins:
                found.setdefault((spot.file, spot.offset), []).append(name)
        return found

    @cached_property
    def names_at(self) -> dict[tuple[int, int], list[tuple[str, CppName]]]:
        """The C++ names that are spelled out in a record's value."""
        found: dict[tuple[int, int], list[tuple[str, CppName]]] = {}
        for name, entries in self.names.items():
            for entry in entries:
                for spot in entry.origins if entry.record else ():
                    found.setdefault((spot.file, spot.offset), []).append((name, entry))
        return found

    def classes_of(self, record: str) -> set[str]:
        """Its parents, and all their ancestors."""
        found = list(self.parents[self.records[record].parents])
        for name in found:
            found += [parent for parent in self._class_parents.get(name, ()) if parent not in found]
        return set(found)

    def names_of(self, record: str) -> Iterator[tuple[str, CppName]]:
        for word in self.records[record].words:
            for entry in self.names[word]:
                if entry.record == record and not entry.origins:
                    yield word, entry


_catalogs: SizedCache[Catalog] = SizedCache(110_000)  # records: four large targets


def catalog_key(
    files: Files, root: str, generator: Generator | None, rules: Rules, own_files: list[int]
) -> str:
    read = files.contents(root), own_files
    inputs = code_version(__file__), rules.digest, generator and generator.name, read
    return "tablegen-catalog:" + digest(repr(inputs).encode())


def catalog_source(
    files: Files, root: str, generator: Generator | None, own_files: list[int], key: str
) -> Callable[[], Catalog]:
    """Gets the catalog from memory, else from the store, else by expanding the root."""
    sources = files.sources

    def get() -> Catalog:
        if catalog := _catalogs.get(key):
            return catalog
        if not (stored := load(sources, key, _Stored)):
            encoded = files.work_on(root, partial(_expand, generator, own_files, key))
            sources.keep_derived(key, encoded)
            stored = decode(encoded, type=_Stored)
        catalog = Catalog(stored)
        return _catalogs.put(key, catalog, len(catalog.records) + len(catalog.classes) + 100)

    return get


def _expand(
    generator: Generator | None, own_files: list[int], key: str, files: Files, root: str
) -> bytes:
    """A `_Stored`."""
    expander = Expander(files, files.unit(root))
    expander.run()
    # Even when the records ran out of steps, those that were made get their names.
    expander.evaluator.budget.renew()
    names, orders = cpp_names(expander, generator, own_files) if generator else ({}, [])
    if orders:
        keep_expander(key, expander)
    expander.check_listings()

    words: dict[str, dict[str, None]] = {}
    for name, entries in names.items():
        for entry in entries:
            if not entry.origins:
                words.setdefault(entry.record, {})[name] = None
    parents: dict[tuple[str, ...], int] = {}
    records = {}
    for name, record in expander.evaluator.records.items():
        number = parents.setdefault(tuple([c.name for c in record.classes()]), len(parents))
        records[name] = Raw(
            _encode(RecordEntry(record.origins, number, tuple(words.get(name, ()))))
        )
    stored = _Stored(
        records,
        list(parents),
        expander.class_spots,
        expander.multiclass_spots,
        {name: Raw(_encode(entries)) for name, entries in names.items()},
        [cut.encode(errors="replace").decode() for cut in expander.cuts],  # paths may not be UTF-8
        list(expander.gaps),
        {
            name: [parent.name for _, parent in known.layout.parents]
            for name, known in expander.evaluator.classes.items()
        },
        orders,
    )
    return _encode(stored)
