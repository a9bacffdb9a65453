"""GCC's machine descriptions, option files and match.pd, as a `Dialect`."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Final

from xrefd.config.profile import Profile
from xrefd.gcc.binding.gengtype import gengtype_routine, is_gengtype_routine
from xrefd.gcc.binding.hooks import hook_implementations
from xrefd.gcc.binding.layout import SHARED
from xrefd.gcc.binding.mentions import Mentions, record_at
from xrefd.gcc.binding.messages import message_calls
from xrefd.gcc.binding.other_spellings import other_spellings
from xrefd.gcc.binding.outline import describe, outline_of
from xrefd.gcc.binding.snippets import as_cpp, make_snippets
from xrefd.gcc.binding.spellings import GccSpeller
from xrefd.gcc.binding.symbol_table import ID_PREFIX, SymbolTable, identity_of
from xrefd.gcc.expansion.caches import FileCode, file_code, file_records
from xrefd.gcc.expansion.definitions import MEMBER
from xrefd.gcc.expansion.patterns import cpp_type
from xrefd.gcc.expansion.units import Unit
from xrefd.gcc.syntax.md_forms import is_machine_description
from xrefd.gcc.syntax.readers import SUFFIXES, read_contents
from xrefd.gcc.syntax.records import Family
from xrefd.model.dialects import Dialect, Generated, OwnUse, Snippet
from xrefd.model.paths import joined, parent_of
from xrefd.model.sources import Sources, suffix_of
from xrefd.model.symbols import Certainty, Kind, Occurrence, OutlineItem, Place, Role, Symbol
from xrefd.text import word_offsets

_HOOK_LISTS: Final = ("target.def", "target-insns.def")
_INCLUDE: Final = re.compile(rb'^[ \t]*\(include[ \t]+"([^"\n\0]+)"', re.MULTILINE)
_SHARE_READ_ALONE: Final = 4  # of more than 1 record in 4, all are read, since that is stored
_GENERATED_STRUCTS: Final = frozenset(
    {
        "gcc_options",
        "cl_optimization",
        "cl_target_option",
        "cpp_reason_option_codes_t",
        "target_optabs",
        "optab_libcall_d",
        "convert_optab_libcall_d",
    }
)


class MachineDescriptions:
    texts = None

    def __init__(self, sources: Sources, profile: Profile) -> None:
        self._sources, self._profile = sources, profile
        self._table = SymbolTable(sources, profile.target)
        self._layout = self._table.layout
        self._mentions = Mentions(sources, self._table)
        self._viewpoints: dict[str, str | None] = {}
        self._generated: dict[tuple[str, str], Generated | None] = {}
        self._snippets: dict[tuple[str, str], list[Snippet]] = {}
        self._handled: dict[str, bool] = {}

    @cached_property
    def speller(self) -> GccSpeller:
        return GccSpeller(self._sources, self._profile, self._table)

    def handles(self, path: str) -> bool:
        if path not in self._handled:
            suffix = suffix_of(path)
            self._handled[path] = (
                suffix in SUFFIXES
                and self._layout.sees_generated_names(path)
                and (suffix != ".md" or is_machine_description(self._sources.text(path)))
            )
        return self._handled[path]

    def owns(self, symbol: Symbol) -> bool:
        return symbol.id.startswith(ID_PREFIX)

    def generated(self, scope: str, name: str, path: str) -> Generated | None:
        if scope:
            if scope not in _GENERATED_STRUCTS:
                return None
            name = MEMBER + name
        if path not in self._viewpoints:
            sees = self._layout.sees_generated_names(path)
            self._viewpoints[path] = self._table.viewpoint(path) if sees else None
        viewpoint = self._viewpoints[path]
        if viewpoint is None:
            return None
        if (viewpoint, name) not in self._generated:
            self._generated[viewpoint, name] = self._behind(viewpoint, name)
        return self._generated[viewpoint, name]

    def _behind(self, viewpoint: str, cpp_name: str) -> Generated | None:
        if cpp_name.startswith("gt_") and (routine := gengtype_routine(self._sources, cpp_name)):
            return Generated(routine)
        found = self._table.find(viewpoint, lambda unit: unit.behind(cpp_name))
        if not found:
            # A macro's argument, as in `OPTION (x_flag_pic)`, has no receiver to go by.
            return self._behind(viewpoint, MEMBER + cpp_name) if cpp_name.startswith("x_") else None
        symbol, definition = found
        is_pattern = definition.family is Family.PATTERN
        return Generated(symbol, cpp_type(cpp_name) if is_pattern else definition.type)

    def symbols_at(self, path: str, offset: int) -> Sequence[Symbol]:
        unit = self._unit_of(path)
        record = record_at(unit.records.get(path, []), offset)
        if not record:
            return ()
        viewpoint, lookup = self._table.viewpoint(path), self._table.symbol
        found: list[Symbol] = []
        span = None
        for mention in self._mentions.at(unit, path, record, offset):
            if span and span != (mention.offset, mention.length):
                break
            if symbol := lookup(viewpoint, mention.family, mention.name):
                found.append(symbol)
                span = (mention.offset, mention.length)
        if not found:
            for each in unit.defined_in(path, record):
                if each.offset <= offset <= each.offset + each.length:
                    found += filter(None, [lookup(viewpoint, each.family, each.name)])
        return list({symbol.id: symbol for symbol in found}.values())

    def symbols_named(self, qualified_name: str) -> Sequence[Symbol]:
        """Takes `addsi3`, `gen_addsi3`, `arm::addsi3`, `-Wall` and `gcc_options::x_flag_pic`."""
        table = self._table
        viewpoint, name = table.default_viewpoint, qualified_name.removeprefix("::")
        scope, _, rest = name.partition("::")
        if rest and scope in self._layout.targets:
            viewpoint, name = scope, rest
        elif rest and scope in _GENERATED_STRUCTS:
            name = MEMBER + rest
        generated = self._behind(viewpoint, name)
        # C++ spelling wins, so that `flag_pic` or `optimize` is not also an option's name.
        if generated:
            return [generated.symbol]
        named = {
            (each.family, each.name): None
            for unit in (table.unit(SHARED), *table.target_units(viewpoint))
            for each in unit.spelled(name.removeprefix("-"))
        }
        return list(filter(None, (table.symbol(viewpoint, *each) for each in named)))

    def occurrences(self, symbol: Symbol, also_in: Sequence[str] = ()) -> Iterable[Occurrence]:
        if is_gengtype_routine(symbol.name):
            return [
                Occurrence(at.path, at.offset, at.length, Role.DEFINITION, Certainty.BOUND, None)
                for at in symbol.origins
            ]
        if identity_of(symbol).family is Family.MESSAGE:
            return message_calls(self._sources, symbol)
        return self._mentions.occurrences(identity_of(symbol))

    def uses_in(self, path: str) -> Iterable[OwnUse]:
        return self._mentions.in_file(self._unit_of(path), path)

    def cpp_names(self, symbol: Symbol) -> Sequence[str]:
        if is_gengtype_routine(symbol.name):
            return [symbol.name]
        if identity_of(symbol).family is Family.MESSAGE:
            return []
        definitions = self._table.definitions(identity_of(symbol))
        names = (name.removeprefix(MEMBER) for each in definitions for name in each.cpp_names)
        return list(dict.fromkeys(names))

    def snippets(self, path: str, word: str = "") -> Sequence[Snippet]:
        """Given a word, only records that hold it are read: far less, for all but a few words."""
        if not self.handles(path):
            return ()
        if (path, word) not in self._snippets:
            text = self._sources.text(path)
            self._snippets[path, word] = make_snippets(
                path,
                text,
                self._code_near(path, text, word) if word else file_code(self._sources, path),
                self._layout.context_of(path),
                lambda name: self._defines(path, Family.PREDICATE, name),
            )
        return self._snippets[path, word]

    def _code_near(self, path: str, text: bytes, word: str) -> FileCode:
        records = self._unit_of(path).records.get(path, [])
        holders = {record_at(records, offset): None for offset in word_offsets(text, word.encode())}
        if len(holders) * _SHARE_READ_ALONE > len(records):
            return [each for each in file_code(self._sources, path) if each[0] in holders]
        return [(each, read_contents(path, text, each).code) for each in holders if each]

    def snippet_text(self, path: str, snippet: Snippet) -> bytes:
        """Its text with `<MODE>mode`, `@0` and `\\"` rewritten as C++ of the same length."""
        code = self._sources.text(path)[snippet.start : snippet.end]
        return as_cpp(path, code, lambda name: self._defines(path, Family.ITERATOR_ATTRIBUTE, name))

    def include_links(self, path: str) -> Sequence[tuple[Place, str]]:
        links = []
        for found in _INCLUDE.finditer(self._sources.text(path)):
            target = joined(parent_of(path), os.fsdecode(found[1]))
            if self._sources.holds(target):
                links.append((Place(path, found.start(1), len(found[1])), target))
        return links

    def implementations(self, symbol: Symbol) -> Sequence[Place] | None:
        """Each target's function for a hook."""
        is_listed = any(origin.path.endswith(_HOOK_LISTS) for origin in symbol.origins)
        if not is_listed and symbol.kind is not Kind.UNKNOWN:
            return None
        return hook_implementations(self._sources, self._profile, symbol.qualified_name)

    def outline(self, path: str) -> Sequence[OutlineItem]:
        text = self._sources.text(path)
        return outline_of(path, text, file_records(path, text)) if self.handles(path) else ()

    def describe(self, symbol: Symbol) -> str:
        if not symbol.origins:
            return ""
        path, offset = symbol.origins[0].path, symbol.origins[0].offset
        text = self._sources.text(path)
        record = record_at(file_records(path, text), offset) if self.handles(path) else None
        return describe(path, text, record, offset)

    def supertypes(self, symbol: Symbol) -> Sequence[Symbol]:
        return ()

    def subtypes(self, symbol: Symbol) -> Sequence[Symbol]:
        return ()

    def gaps(self, symbol: Symbol | None) -> Sequence[str]:
        cuts = {line for unit in self._table.loaded.values() for line in unit.cuts()}
        return [f"an expansion stopped at a limit: {cut}" for cut in sorted(cuts)]

    def unlisted(self, symbol: Symbol) -> Sequence[str]:
        is_mode = self.owns(symbol) and identity_of(symbol).family is Family.MODE
        return other_spellings(self._sources, self.handles, symbol, is_mode)

    def _unit_of(self, path: str) -> Unit:
        return self._table.unit(self._layout.target_of(path))

    def _defines(self, path: str, family: Family, name: str) -> bool:
        return bool(self._unit_of(path).named(family, name))


DIALECT: Callable[[Sources, Profile], Dialect] = MachineDescriptions
