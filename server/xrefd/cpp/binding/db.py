"""One state of a tree, as queries see it. It owns their memos, and the bounds on those.

A query is a function of the `Db`. Each module imports those that it calls. The two that are truly
recursive, since a name needs a type and a type needs a name, are called through the `Db`.
"""

from collections import deque
from collections.abc import Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import Any

from msgspec import Struct

from xrefd.config.profile import Macros, Profile, data_path
from xrefd.cpp.binding.entities import (
    GENERIC,
    Binding,
    Entity,
    File,
    Host,
    Instance,
    Outputs,
    Substitution,
    Type,
    Typed,
)
from xrefd.cpp.binding.includes import NOTHING, IncludeGraph, View
from xrefd.cpp.binding.library_headers import LibraryHeaders
from xrefd.cpp.binding.lingering import LingeringFiles
from xrefd.cpp.binding.memos import Memos
from xrefd.cpp.binding.reads import Read, Reads, note, note_all, noting
from xrefd.model.dialects import Dialect
from xrefd.model.facts import FileFacts, Key
from xrefd.model.languages import PACKAGES
from xrefd.model.lru import SizedCache
from xrefd.model.sources import Sources, is_header
from xrefd.model.symbols import TAG_KINDS
from xrefd.model.terms import Term

# A `Db` keeps every header that it touched. Past this many bytes of facts it is full.
_BUDGET = 45_000_000
_BUDGET_WHILE_PARSING = 200_000_000  # with no index, starting afresh is a hundred times dearer
_LINGERING_BUDGET = 100_000_000  # only a search for a common name gets near it
_SOURCES_KEPT = 40  # a search for a common name goes through thousands, each needed once
_EXPANDED_BYTES_KEPT = 600_000  # each takes 20 as facts
_OF_SCOPES = Key.DIRECTIVES, Key.SITES


class Layout:
    """What outlives a `Db`: it holds while the set of files and their includes stay the same."""

    def __init__(
        self, sources: Sources, profile: Profile, graph: IncludeGraph | None = None
    ) -> None:
        self.sources, self.profile = sources, profile
        self.graph = graph or IncludeGraph(sources, profile)
        self.library_headers = LibraryHeaders(sources, self.graph)
        self.expansions: SizedCache[Any] = SizedCache(_EXPANDED_BYTES_KEPT)  # each checks itself


class Exporters(Struct, gc=False):
    """The files that may export one key."""

    is_indexed: bool
    headers: int = 0
    sources: frozenset[str] = frozenset()
    filtered: int = 0  # the headers whose text has been looked at, for want of an index
    namespace: int = 0  # headers in which the key is known to be a namespace


class SharedMemos(Struct):
    """Those that belong to no one file."""

    with_word: dict[tuple[str, bool], Sequence[str]] = {}
    # `exports`
    exporters: dict[str, Exporters] = {}
    exporters_anywhere: dict[tuple[str, bool, str | None], list[str]] = {}
    in_headers: dict[tuple[str, int], list[Entity]] = {}
    mentioning: dict[str, tuple[int, int]] = {}
    unindexed: dict[View, View] = {}
    placed_headers: int = 0
    foreign_headers: int = 0
    # `expansions` and `derived`
    macros_seen: dict[tuple[str, str], tuple[str, int] | None] = {}
    macro_headers: dict[str, Any] = {}
    vocabularies: dict[tuple[str, str], Any] = {}
    site_hints: dict[str, frozenset[str]] = {}
    headers_by_hint: dict[str, list[str]] = {}
    hinted_headers: int = 0
    barren_headers: dict[tuple[str, str], int] = {}
    made_by: dict[tuple[str, str, str], list[Entity]] = {}
    # `built`
    hosts: dict[str, File | None] = {}
    outputs: dict[View, Outputs] = {}
    # `scopes`, `declared`, `classes`, `conversions` and `overloads`
    nominated: dict[tuple[str, int], list[str]] = {}
    declared_in: dict[tuple[Entity, Type], Typed] = {}
    instances: dict[Type, Instance | None] = {}
    costs: dict[tuple[Type, Type, bool, Entity | None, Entity | None], int] = {}
    settled_by_count: dict[tuple[object, ...], list[Entity]] = {}
    # `identity`: by the id of each symbol that was handed out
    entities: dict[str, Entity] = {}


class Db(Memos):
    def __init__(self, layout: Layout, reads: Reads | None = None) -> None:
        super().__init__()
        self.layout, self.sources, self.profile = layout, layout.sources, layout.profile
        self.graph = layout.graph
        self.reads: Reads = {} if reads is None else reads  # of the memos that files share
        self.cuts: set[str] = set()  # the limits that stopped expansions
        self._begin()

    def bind(self, file: File, index: int, given: Substitution = GENERIC) -> Binding:
        """What a use refers to. It is `uses.bind`."""
        raise NotImplementedError

    def type_of(
        self, file: File, term: Term | None, given: Substitution, scope: int
    ) -> Type | None:
        """It is `inference.type_of`."""
        raise NotImplementedError

    # Files

    def file(self, path: str) -> File:
        file = self.files.get(path)
        if file is None:
            is_shared = is_header(path) or Read.BORROWED + path in self.reads
            facts = self.sources.facts(path)
            file = self.files[path] = File(path, facts, self.reads if is_shared else {})
            self.weight += facts.weight
            if not is_header(path):
                self._recent_sources.append(file)
        return file

    def derived_file(
        self, text: bytes, host: Host, facts: FileFacts | None = None, *, is_built: bool = False
    ) -> File:
        """Text that no file holds, and that is bound as if it stood in the host."""
        file = File(host.file.path, facts or self.read(text), host.file.reads, text)
        file.host, file.origins = host, lambda offset: ()
        if not is_built and not _declares_class(file):
            file.share_lookups(host.file)
        return file

    def read(self, text: bytes, *, is_c: bool = False) -> FileFacts:
        from xrefd.cpp.syntax.grammars import TooSlow

        try:
            return _read(text, self.profile.macros, is_c)
        except TooSlow:
            self.cuts.add("its text stalled the parser")
            return _read(b"", self.profile.macros)

    def text_of(self, file: File) -> bytes:
        return self.sources.text(file.path) if file.text is None else file.text

    @cached_property
    def library(self) -> File:
        """The model of the standard library, which every file sees."""
        facts, text = _library()
        file = File(data_path("library", "std.h"), facts, self.reads, text)
        file.is_library, file.view, file.wide_view = True, NOTHING, NOTHING
        return file

    @cached_property
    def dialects(self) -> Sequence[Dialect]:
        sources = noting(self.sources, self.reads)
        modules = [import_module(f"{package}.binding.dialect") for package in PACKAGES]
        return [module.DIALECT(sources, self.profile) for module in modules]

    def files_with_word(self, word: str, *, headers_only: bool = False) -> Sequence[str]:
        key, known = (word, headers_only), self.memos.with_word
        if key not in known:
            known[key] = self.sources.files_with_word(word, headers_only=headers_only)
        return known[key]

    def view(self, file: File, *, wide: bool = False) -> View:
        """What the file includes; if `wide`, also what a file that includes it does."""
        view = file.wide_view if wide else file.view
        if view is None:
            if wide:
                view = file.wide_view = self.graph.context(file.path)
            else:
                view = file.view = self.graph.view(file.path)
            for path in view.sources - {file.path}:
                self.borrow(path)
        return view

    def borrow(self, path: str) -> None:
        """Another file is about to look into this one, so its reads are now everybody's."""
        if not is_header(path):
            note(self.reads, Read.BORROWED + path)
            if (file := self.files.get(path)) and file.reads is not self.reads:
                note_all(self.reads, file.reads)
                file.share_reads(self.reads)

    # Bounds

    def trim(self, *, has_stored_facts: bool, sources_kept: int = 0) -> None:
        """Let go of what has been loaded, if it is too much. Hold no entity across this."""
        most = sources_kept or _SOURCES_KEPT
        while len(self._recent_sources) > most:  # other files seldom refer to one
            file = self._recent_sources.popleft()
            del self.files[file.path]
            self.weight -= file.facts.weight
            for symbol_id in file.symbol_ids:
                self.memos.entities.pop(symbol_id, None)
            self._lingering.add(file)
        budget = _BUDGET if has_stored_facts else _BUDGET_WHILE_PARSING
        if self.weight > budget or self._lingering.weight > _LINGERING_BUDGET:
            self.reset()

    def reset(self) -> None:
        """Forget all memos, and free them now: the collector is slow to walk their many cycles."""
        for instance in filter(None, self.memos.instances.values()):
            instance.memos.clear()
        for file in self.files.values():
            file.forget()
        self._lingering.forget()
        self._begin()

    def _begin(self) -> None:
        vars(self).pop("dialects", None)
        vars(self).pop("library", None)
        self.memos = SharedMemos()
        self.files: dict[str, File] = {}
        self.weight = 0  # of the facts that it holds
        self._recent_sources: deque[File] = deque()
        self._lingering = LingeringFiles()


def _declares_class(file: File) -> bool:
    exports = file.facts.exports.items()
    indexes = (i for key, some in exports if not key.startswith(_OF_SCOPES) for i in some)
    return any(file.decls[index].kind in TAG_KINDS for index in indexes)


def _read(text: bytes, macros: Macros, is_c: bool = False) -> FileFacts:
    from xrefd.cpp.syntax.reader import read_facts

    return read_facts(text, macros, is_c)


@cache
def _library() -> tuple[FileFacts, bytes]:
    with open(data_path("library", "std.h"), "rb") as file:
        text = file.read()
    return _read(text, Macros()), text
