"""TableGen as a `Dialect`."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from xrefd.config.profile import Profile
from xrefd.config.spellings import spellings_for
from xrefd.model.dialects import Dialect, Generated, OwnUse, Snippet
from xrefd.model.sources import Sources
from xrefd.model.symbols import Kind, Occurrence, OutlineItem, Place, Symbol, word_of
from xrefd.tablegen.binding.computed_uses import ComputedUses
from xrefd.tablegen.binding.declarations import parent_names
from xrefd.tablegen.binding.generated_names import GeneratedNames, is_in_scope
from xrefd.tablegen.binding.generated_texts import Texts
from xrefd.tablegen.binding.notes import Notes
from xrefd.tablegen.binding.outline import declaration_at, outline_of
from xrefd.tablegen.binding.references import References
from xrefd.tablegen.binding.roots import Roots, is_tablegen
from xrefd.tablegen.binding.snippets import SnippetFinder, may_be_in_snippet
from xrefd.tablegen.binding.spellings import RecordSpeller
from xrefd.tablegen.binding.symbols import ID_PREFIX, Expansion, declared, is_cpp_only
from xrefd.tablegen.expansion.cpp_names import CppName
from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.expansion.user_rules import all_rules
from xrefd.tablegen.syntax import tree


class TableGen:
    def __init__(self, sources: Sources, profile: Profile) -> None:
        self._sources, self._profile = sources, profile
        self._roots = Roots(Files(sources), all_rules(profile))
        self._files = self._roots.files
        self._generated = GeneratedNames(self._roots)
        self.texts = Texts(self._roots)
        computed = ComputedUses(self._roots)
        self._references = References(self._roots, computed)
        self._notes = Notes(self._roots, computed)
        self._finders: dict[str, SnippetFinder] = {}

    @cached_property
    def speller(self) -> RecordSpeller:
        return RecordSpeller(self._roots, spellings_for(self._profile.name))

    def handles(self, path: str) -> bool:
        return is_tablegen(path)

    def owns(self, symbol: Symbol) -> bool:
        return symbol.id.startswith(ID_PREFIX)

    def symbols_at(self, path: str, offset: int) -> Sequence[Symbol]:
        return self._references.symbols_at(path, offset)

    def occurrences(self, symbol: Symbol, also_in: Sequence[str] = ()) -> Iterable[Occurrence]:
        yield from self._references.occurrences(symbol, also_in)
        for at in dict.fromkeys(self.texts.mentions(symbol)) if is_cpp_only(symbol) else ():
            yield self._references.read_at(at)

    def uses_in(self, path: str) -> Iterable[OwnUse]:
        return self._references.uses_in(path)

    def symbols_named(self, qualified_name: str) -> Sequence[Symbol]:
        """Takes `ADD32rr`, `X86::ADD32rr`, `Intrinsic::memcpy` and `Register::AsmName`."""
        scope, _, name = qualified_name.removeprefix("::").rpartition("::")
        if not name:
            return []
        if scope and (made := self._generated.find(scope, name, "") or self._in_enum(scope, name)):
            return [] if made[1].needs_text else [made[0].cpp_symbol(name, made[1])]
        found = list(self._references.declarations_named(scope, name))
        for expansion in map(self._roots.expansion, self._generated.roots_with(name)):
            if not scope and name in expansion.catalog.records:
                found.append(self._references.at_home(expansion.record(name)))
            for entry in expansion.catalog.names.get(name, ()):
                if entry.needs_text:
                    continue
                # A member's bare name, such as `clone`, would mean hundreds.
                if is_in_scope(entry, scope) if scope else entry.kind is not Kind.METHOD:
                    found.append(expansion.cpp_symbol(name, entry))
        found = found or self._references.of_library_named(scope, name)
        return list({symbol.id: symbol for symbol in found}.values())

    def _in_enum(self, scope: str, name: str) -> tuple[Expansion, CppName] | None:
        """`omp::Directive::OMPD_for` is `omp::OMPD_for`."""
        made = self._generated.find(scope.rpartition("::")[0], name, "")
        is_enumerator = made and made[1].kind is Kind.ENUMERATOR
        return (
            made if made and is_enumerator and f"::{made[1].type}".endswith(f"::{scope}") else None
        )

    def generated(self, scope: str, name: str, path: str) -> Generated | None:
        found = self._generated.find(scope, name, path)
        if found is None:
            return None
        expansion, entry = found
        bases = (entry.base,) if entry.base else ()
        text = None if entry.text is None else self.texts.text(expansion, entry.text)
        return Generated(expansion.cpp_symbol(name, entry), entry.type, bases, text)

    def cpp_names(self, symbol: Symbol) -> Sequence[str]:
        if is_cpp_only(symbol):
            return [word_of(symbol.name)]
        if symbol.kind is not Kind.RECORD or not symbol.origins:
            return []
        if symbol.qualified_name != symbol.name:
            return [symbol.qualified_name.rpartition("::")[2]]
        catalog = self._roots.expansion(self._roots.home(symbol.origins[0].path)).catalog
        names = catalog.names_of(symbol.name) if symbol.name in catalog.records else ()
        return [word for word, entry in names if entry.is_record]

    def snippets(self, path: str, word: str = "") -> Sequence[Snippet]:
        if word and not may_be_in_snippet(self._sources.text(path), word):
            return ()
        root = self._roots.home(path)
        if root not in self._finders:
            self._finders[root] = SnippetFinder(self._roots, root)
        return self._finders[root].snippets(path, word)

    def snippet_text(self, path: str, snippet: Snippet) -> bytes:
        return self._sources.text(path)[snippet.start : snippet.end]

    def include_links(self, path: str) -> list[tuple[Place, str]]:
        return [
            (Place(path, line.offset, line.end - 1 - line.offset), target)
            for line, target in self._files.include_lines(path)
            if target
        ]

    def implementations(self, symbol: Symbol) -> None:
        return None

    def outline(self, path: str) -> Sequence[OutlineItem]:
        return list(outline_of(self._files.document(path).statements, self._sources.text(path)))

    def describe(self, symbol: Symbol) -> str:
        """For a record that a defm makes, the defm and then the def."""
        return "\n".join(
            declaration_at(self._files.document(at.path), self._sources.text(at.path), at.offset)
            for at in dict.fromkeys(symbol.origins[:1] + symbol.origins[-1:])
        )

    def supertypes(self, symbol: Symbol) -> Sequence[Symbol]:
        if is_cpp_only(symbol) or not symbol.origins:
            return []
        root = self._roots.home(symbol.origins[0].path)
        tables, kind = self._roots.declarations(root).tables, Kind.CLASS
        names: tuple[str, ...] = ()
        if symbol.kind is Kind.RECORD:
            catalog = self._roots.expansion(root).catalog
            if record := catalog.records.get(symbol.name):
                names = catalog.parents[record.parents]
        elif symbol.kind is Kind.CLASS and symbol.name in tables.classes:
            names = parent_names(tables.classes[symbol.name].node.parents)
        elif symbol.kind is Kind.MULTICLASS and symbol.name in tables.multiclasses:
            names, kind = parent_names(tables.multiclasses[symbol.name].node.parents), symbol.kind
        table = tables.classes if kind is Kind.CLASS else tables.multiclasses
        parents = [table[name] for name in names if name in table]
        return [declared(self._files, kind, parent.path, parent.node.name) for parent in parents]

    def subtypes(self, symbol: Symbol) -> Sequence[Symbol]:
        """A class's classes and named records; a multiclass's multiclasses."""
        if is_cpp_only(symbol) or symbol.kind not in (Kind.CLASS, Kind.MULTICLASS):
            return []
        found = []
        for path, use in self._references.uses_of(symbol):
            if not use.symbols:
                continue
            if isinstance(use.heir, tree.Class | tree.Multiclass):
                found.append(declared(self._files, symbol.kind, path, use.heir.name))
            elif use.heir and use.heir.name is not None and symbol.kind is Kind.CLASS:
                expansion = self._roots.expansion(self._roots.home(path))
                found += map(expansion.record, expansion.records_at(path, use.heir.name_start))
        return list({each.id: each for each in found}.values())

    def gaps(self, symbol: Symbol | None) -> Sequence[str]:
        return self._notes.gaps(symbol)

    def unlisted(self, symbol: Symbol) -> Sequence[str]:
        return self._notes.unlisted(symbol) if self.owns(symbol) else ()


DIALECT: Callable[[Sources, Profile], Dialect] = TableGen
