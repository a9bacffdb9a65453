"""From a position to its symbols, and from a symbol to its uses in TableGen files."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from msgspec.structs import replace

from xrefd.model.dialects import OwnUse
from xrefd.model.sources import is_test
from xrefd.model.symbols import Certainty, Container, Kind, Occurrence, Place, Role, Symbol
from xrefd.tablegen.binding.computed_uses import ComputedUses
from xrefd.tablegen.binding.ordinals import def_ordinals
from xrefd.tablegen.binding.roots import Roots, is_tablegen
from xrefd.tablegen.binding.symbols import (
    declared,
    is_cpp_only,
    numbered,
    outermost_container,
    symbol_for,
    undeclared,
    written_name,
)
from xrefd.tablegen.binding.uses import Use, uses_at
from xrefd.tablegen.syntax import tree
from xrefd.text import word_around, word_offsets

_WORD = re.compile(rb"\w+")
_GLOBAL_KINDS = (Kind.RECORD, Kind.GLOBAL)
_TYPE_OR_KEYWORD = re.compile(rb"[\w>]\s+\Z")  # comes before the name in every declaration


class References:
    def __init__(self, roots: Roots, computed: ComputedUses) -> None:
        self._roots = roots
        self._computed = computed
        self._files = roots.files
        self._sources = roots.files.sources
        self._def_ordinals = lru_cache(maxsize=1)(partial(def_ordinals, roots.files))

    def symbols_at(self, path: str, offset: int) -> list[Symbol]:
        text = self._sources.text(path)
        start, end = word_around(text, offset)
        start += text.startswith(b"$", start, end)
        around = tree.enclosing(self._files.document(path).statements, offset)
        top = around[0] if around and isinstance(around[0], tree.Def) else None
        is_plain_name = top and (top.name_start, top.name_end) == (start, end)  # so it is no use
        for use in () if is_plain_name else uses_at(self._roots, path, [start]):
            if use.is_global:
                return [self.at_home(self._global(path, use))]
            return list(use.symbols) or [undeclared(use.name.text)]
        if matched := self._computed.matched_at(path, offset):
            return matched
        if not around or not isinstance(around[-1], tree.Def | tree.Class):
            return []
        maker = around[-1]
        if isinstance(maker, tree.Def) and maker.name_start <= offset <= maker.name_end:
            return [] if maker.name is None else self._made_by(path, maker, around[0])
        return self._roots.expansion(self._roots.home(path)).names_at(path, start)

    def at_home(self, symbol: Symbol) -> Symbol:
        """A target sees `int_memcpy`, but only the intrinsics' root knows its name in C++."""
        if symbol.kind is not Kind.RECORD:
            return symbol
        expansion = self._roots.expansion(self._roots.home(symbol.origins[0].path))
        return expansion.record(symbol.name) if symbol.name in expansion.catalog.records else symbol

    def _global(self, path: str, use: Use) -> Symbol:
        root, name = self._roots.home(path), use.name.text
        tables = self._roots.declarations(root).tables
        if variable := tables.variables.get(name):
            return declared(self._files, Kind.GLOBAL, variable.path, variable.node.name)
        expansion = self._roots.expansion(root)
        if name in expansion.catalog.records:
            return expansion.record(name)
        if use.certainty is Certainty.UNDECIDED:  # in text that did not parse
            for kind, table in (Kind.CLASS, tables.classes), (Kind.MULTICLASS, tables.multiclasses):
                if found := table.get(name):
                    return declared(self._files, kind, found.path, found.node.name)
        return undeclared(name)

    def _made_by(self, path: str, maker: tree.Def, outermost: tree.Statement) -> list[Symbol]:
        """Its records, then the other C++ names that are spelled after them."""
        expansion = self._roots.expansion(self._roots.home(path))
        names = expansion.records_at(path, maker.name_start)
        if not names:  # `#ifdef` disables it, or nothing instantiates its multiclass
            place = Place(path, maker.name_start, maker.name_end - maker.name_start)
            name = written_name(maker, self._sources.text(path))
            symbol = symbol_for(self._files, Kind.RECORD, name, (place,))
            if isinstance(outermost, tree.Multiclass):
                symbol = replace(symbol, id=f"{symbol.id}@{outermost.name.text}")
                symbol = numbered(symbol, self._def_ordinals(path)[maker.start])
            return [symbol]
        others = [
            expansion.cpp_symbol(word, entry)
            for name in names
            for word, entry in expansion.catalog.names_of(name)
            if not entry.is_record
            and entry.kind not in (Kind.METHOD, Kind.MEMBER)
            and (not entry.needs_text or expansion.declares_class(word, entry))
            and name.rpartition("_")[2] in word
        ]
        return [*map(expansion.record, names), *others]

    def declarations_named(self, owner: str, name: str) -> Iterator[Symbol]:
        """Classes, multiclasses, variables and fields, but not records."""
        for path in self._roots.with_word(name):
            text = self._sources.text(path)
            offsets = [
                offset
                for offset in word_offsets(text, name.encode())
                if _TYPE_OR_KEYWORD.search(text, max(0, offset - 80), offset)
                and b"//" not in text[text.rfind(b"\n", 0, offset) + 1 : offset]
            ]
            for use in uses_at(self._roots, path, offsets) if offsets else ():
                for symbol in use.symbols if use.role is Role.DEFINITION else ():
                    if symbol.qualified_name == f"{owner}::{name}" or not (
                        owner or symbol.kind in (Kind.LOCAL, Kind.PARAMETER)
                    ):
                        yield symbol

    def of_library_named(self, owner: str, name: str) -> list[Symbol]:
        """The first of a library that the tree uses."""
        sources = self._sources
        for path in self._roots.with_word(name) if sources.may_have_libraries() else ():
            for offset in word_offsets(sources.text(path), name.encode()):
                for symbol in self.symbols_at(path, offset)[:1]:
                    fits = symbol.name == name and symbol.scope.endswith(owner)
                    if fits and symbol.origins and sources.in_library(symbol.origins[0].path):
                        return [symbol]
        return []

    def occurrences(self, symbol: Symbol, also_in: Sequence[str] = ()) -> Iterator[Occurrence]:
        if symbol.kind is Kind.RECORD or is_cpp_only(symbol):
            for at in dict.fromkeys(symbol.origins):
                span, container = (at.path, at.offset, at.length), self._container_at(at)
                yield Occurrence(*span, Role.DEFINITION, Certainty.BOUND, container)
        if not is_cpp_only(symbol):
            for path, use in self.uses_of(symbol, also_in):
                span = path, use.name.offset, len(use.name.text)
                yield Occurrence(*span, use.role, use.certainty, use.container)
            yield from map(self.read_at, self._computed.places(symbol))

    def uses_in(self, path: str) -> Iterator[OwnUse]:
        offsets = [word.start() for word in _WORD.finditer(self._sources.text(path))]
        globals_: dict[str, Symbol] = {}
        for use in uses_at(self._roots, path, offsets):
            name = use.name
            if use.certainty is Certainty.UNDECIDED:
                continue
            if use.is_global and name.text not in globals_:
                globals_[name.text] = self.at_home(self._global(path, use))
            for symbol in [globals_[name.text]] if use.is_global else use.symbols:
                if symbol.kind is not Kind.UNKNOWN:
                    yield OwnUse(name.offset, len(name.text), use.role, symbol)

    def read_at(self, at: Place) -> Occurrence:
        span = at.path, at.offset, at.length
        return Occurrence(*span, Role.READ, Certainty.BOUND, self._container_at(at))

    def _container_at(self, place: Place) -> Container | None:
        text = self._sources.text(place.path)
        around = tree.enclosing(self._files.document(place.path).statements, place.offset)
        return outermost_container(around, text)

    def uses_of(self, symbol: Symbol, also_in: Sequence[str] = ()) -> Iterator[tuple[str, Use]]:
        source = symbol.origins[0].path if symbol.origins else ""
        paths = [source] if symbol.kind is Kind.LOCAL else self._roots.with_word(symbol.name)
        if source and self._sources.in_library(source):
            paths = list(dict.fromkeys([*paths, source, *filter(is_tablegen, also_in)]))
        for path in paths:
            self._sources.check_cancelled()
            root = self._roots.home(path)
            unit = self._files.unit(root)
            sees_it = source in unit.paths
            # A file that nothing includes yet, or that lacks an include, may mean it too.
            is_loose = unit.lacks_files or len(unit.paths) == 1
            if not (sees_it or not source or (is_loose and not is_test(path, self._sources.root))):
                continue
            offsets = list(word_offsets(self._sources.text(path), symbol.name.encode()))
            for use in uses_at(self._roots, path, offsets):
                if use.name.text != symbol.name:
                    continue
                if any(each.id == symbol.id for each in use.symbols) or (
                    sees_it and use.is_global and symbol.kind in _GLOBAL_KINDS
                ):
                    yield path, use
                elif self._is_unresolved(path, use) and _may_be(use, symbol.kind):
                    yield path, replace(use, certainty=Certainty.UNDECIDED)

    def _is_unresolved(self, path: str, use: Use) -> bool:
        if use.certainty is Certainty.UNDECIDED:
            return True
        return use.is_global and self._global(path, use).kind is Kind.UNKNOWN


def _may_be(use: Use, kind: Kind) -> bool:
    if kind is Kind.UNKNOWN:
        return not use.symbols
    if use.is_global:  # or a field of a class that is not in sight
        return use.certainty is Certainty.UNDECIDED or kind in (*_GLOBAL_KINDS, Kind.MEMBER)
    return kind is Kind.MEMBER if use.symbols else kind not in (*_GLOBAL_KINDS, Kind.LOCAL)
