"""How TableGen's symbols are identified. An id holds no offset and no absolute path."""

from collections.abc import Callable, Iterable

from msgspec import Struct
from msgspec.structs import replace

from xrefd.model.symbols import Container, Kind, Place, Symbol
from xrefd.tablegen.expansion.catalog import Catalog
from xrefd.tablegen.expansion.cpp_names import CppName
from xrefd.tablegen.expansion.cpp_texts import CppText, text_for
from xrefd.tablegen.expansion.expander import Gap
from xrefd.tablegen.expansion.rules import ANY_SCOPE, Generator
from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.expansion.values import Spot
from xrefd.tablegen.syntax import tree
from xrefd.text import word_offsets

ID_PREFIX = "td:"
_CPP_PREFIX = ID_PREFIX + "c++:"


def is_cpp_only(symbol: Symbol) -> bool:
    """A further name that a backend makes from a record, such as `GPRRegClassID`."""
    return symbol.id.startswith(_CPP_PREFIX)


def cpp_only(files: Files, qualified: str, kind: Kind, origins: tuple[Place, ...]) -> Symbol:
    key = f"{_CPP_PREFIX}{files.relative(origins[0].path)}:{qualified}"
    return Symbol(key, qualified.rpartition("::")[2], qualified, kind, origins)


def symbol_for(
    files: Files, kind: Kind, name: str, origins: tuple[Place, ...], owner: str = ""
) -> Symbol:
    qualified = f"{owner}::{name}" if owner else name
    key = f"{ID_PREFIX}{kind.label}:{files.relative(origins[0].path)}:{qualified}"
    return Symbol(key, name, qualified, kind, origins)


def declared(files: Files, kind: Kind, path: str, name: tree.Name, owner: str = "") -> Symbol:
    return symbol_for(files, kind, name.text, (Place(path, name.offset, len(name.text)),), owner)


def numbered(symbol: Symbol, ordinal: int) -> Symbol:
    """One of several that have the same name in the same place."""
    return replace(symbol, id=f"{symbol.id}#{ordinal}")


def undeclared(name: str) -> Symbol:
    return Symbol(f"{ID_PREFIX}{Kind.UNKNOWN.label}:{name}", name, name, Kind.UNKNOWN)


def written_name(statement: tree.Def, text: bytes) -> str:
    if statement.name is None:
        parent = statement.parents[0].name.text if statement.parents else "record"
        return f"(anonymous {parent})"
    words = text[statement.name_start : statement.name_end].decode(errors="replace").split()
    return " ".join(words)


def container_of(statement: tree.Statement, text: bytes) -> Container | None:
    if isinstance(statement, tree.Def):
        name = written_name(statement, text)
        return Container(name, name, Kind.RECORD, statement.name_start)
    if isinstance(statement, tree.Class | tree.Multiclass):
        kind = Kind.CLASS if isinstance(statement, tree.Class) else Kind.MULTICLASS
        return Container(statement.name.text, statement.name.text, kind, statement.name.offset)
    return None


def outermost_container(around: Iterable[tree.Statement], text: bytes) -> Container | None:
    return next(filter(None, (container_of(statement, text) for statement in around)), None)


class Expansion(Struct):
    """A catalog, placed in one tree."""

    files: Files
    root: str
    paths: list[str]
    get_catalog: Callable[[], Catalog]  # all targets' together are too large to hold
    cuts: list[str]
    generator: Generator | None
    key: str  # of the catalog
    texts: dict[int, CppText] = {}  # those that were asked for

    @property
    def catalog(self) -> Catalog:
        return self.get_catalog()

    @property
    def gaps(self) -> list[Gap]:
        return [*self.catalog.gaps, *(gap for text in self.texts.values() for gap in text.gaps)]

    def text(self, number: int) -> CppText:
        if number not in self.texts:
            assert self.generator is not None
            order = self.catalog.orders[number]
            self.texts[number] = text_for(self.files, self.root, self.generator, order, self.key)
        return self.texts[number]

    def declares_class(self, word: str, entry: CppName) -> bool:
        """For a name that only its text can confirm."""
        text = b"" if entry.text is None else self.text(entry.text).text
        return entry.kind is Kind.CLASS and any(word_offsets(text, word.encode()))

    def places(self, spots: tuple[Spot, ...]) -> tuple[Place, ...]:
        return tuple(Place(self.paths[spot.file], spot.offset, spot.length) for spot in spots)

    def record(self, name: str) -> Symbol:
        """It is qualified as in C++, which tells one target's `ADDri` from another's."""
        origins = self.places(self.catalog.records[name].origins)
        symbol = symbol_for(self.files, Kind.RECORD, name, origins)
        for word, entry in self.catalog.names_of(name):
            if entry.is_record:
                return Symbol(symbol.id, name, _qualified(word, entry), Kind.RECORD, origins)
        return symbol

    def cpp_symbol(self, word: str, entry: CppName) -> Symbol:
        if entry.is_record:
            return self.record(entry.record)
        origins = self.places(entry.origins or self.catalog.records[entry.record].origins)
        return cpp_only(self.files, _qualified(word, entry), entry.kind, origins)

    def records_at(self, path: str, offset: int) -> list[str]:
        return self.catalog.records_at.get(self._key(path, offset), [])

    def names_at(self, path: str, offset: int) -> list[Symbol]:
        found = self.catalog.names_at.get(self._key(path, offset), [])
        return [self.cpp_symbol(word, entry) for word, entry in found]

    def _key(self, path: str, offset: int) -> tuple[int, int]:
        return self.files.unit(self.root).paths.get(path, -1), offset


def _qualified(word: str, entry: CppName) -> str:
    scope = entry.scope.removeprefix(ANY_SCOPE).lstrip(":")
    return f"{scope}::{word}" if scope else word
