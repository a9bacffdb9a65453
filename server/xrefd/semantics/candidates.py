"""The files that can use a symbol, among those that hold its name."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from xrefd.cpp.binding import exports
from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.identity import is_private
from xrefd.cpp.binding.includes import NOTHING, View
from xrefd.cpp.binding.names import qualified_name
from xrefd.cpp.binding.redeclarations import canonical
from xrefd.cpp.binding.text_filter import may_export
from xrefd.model.facts import Flag, Key
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_test, is_test_program, suffix_of
from xrefd.model.symbols import TYPE_KINDS, Kind, Symbol, word_of
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import entity_of
from xrefd.text import word_offsets
from xrefd.workspace.words import holds_word

if TYPE_CHECKING:
    from xrefd.semantics.linking.table import LinkedFiles

# The index leaves standalone tests out, so one answer pays for all that it looks at.
_MOST_PROGRAMS_PARSED = 200
_MOST_PROGRAMS_READ = 3000
# With no index, parsing more headers than these costs more than finding out who includes them.
_FRAGMENTS_BEFORE_A_SCAN = 12
_FILES_FOLLOWED_FORWARD = 300  # for more, it is quicker to follow the class's header backwards


class Candidates:
    """`admits` spares a file its binding, and may say yes wrongly. `is_with_class` and
    `may_hide_use` are exact, and judge a guess afterwards. It holds no entity, so it outlives a
    `Db`."""

    def __init__(self, now: Analysis, entity: Entity, bases: Sequence[Entity]) -> None:
        """The bases are the methods that the entity overrides: their calls count too."""
        self._now = now
        self._home = home = entity.file.path
        self._homes = {home, *(base.file.path for base in bases)}
        self._in_library = any(map(now.workspace.in_library, self._homes))  # no index follows it
        self._is_confined = not bases and not is_header(home) and _is_internal(entity)
        inside = entity.owner if entity.kind is Kind.ENUMERATOR and entity.owner else entity
        self._is_member = inside.is_member and entity.decl.qualifier is None
        owners = [each.owner for each in (inside, *bases)]
        self._owner_names = {owner.decl.name for owner in owners if owner and owner.decl.name}
        self._name = entity.decl.name
        self._fragments = self._followed = 0
        self.table: LinkedFiles | None = None  # it spares following a file's includes
        self._is_field_or_method = entity.kind in (Kind.MEMBER, Kind.METHOD)
        self._namespace = entity.file.scopes[entity.decl.scope].namespace
        self.is_linked = entity.kind in (Kind.FUNCTION, Kind.GLOBAL) and not is_private(entity)

    def admits(self, path: str) -> bool:
        if path == self._home:
            return True
        if self._is_confined:
            return self._is_compiled_with_home(path)
        if self.is_apart(path):
            return self._admits_program(path)
        if not self._is_member or suffix_of(path) not in CPP_SUFFIXES:
            return True
        if self._is_near_class(path):
            return True
        if is_header(path) and is_test(path, self._now.workspace.root):
            return True  # finding who includes it costs more than reading it
        if self._is_fragment(path) and not self._now.workspace.is_ready():
            self._fragments += 1
            if self._fragments <= _FRAGMENTS_BEFORE_A_SCAN:
                return True
        return self.is_with_class(path)

    def may_derive(self, path: str) -> bool:
        """Can the file hold an heir of the member's class? Every pass and pattern overrides the
        same few methods, in a source file of its own."""
        are_sources = all(
            suffix_of(each) in CPP_SUFFIXES and not self._is_fragment(each)
            for each in (self._home, path)
        )
        return not are_sources or path == self._home or self._is_compiled_with_home(path)

    def _is_compiled_with_home(self, path: str) -> bool:
        return self._sees(path, self._home) or self._sees(self._home, path)

    def is_apart(self, path: str) -> bool:
        """The test suites are thousands of programs of their own."""
        is_program = is_test_program(path, self._now.workspace.root)
        return is_program and suffix_of(path) in CPP_SUFFIXES and not self._sees(path, self._home)

    @property
    def unread_programs(self) -> int:
        """How many test programs may use the symbol without its header, if they are too many."""
        return len(self._programs) if len(self._programs) > _MOST_PROGRAMS_PARSED else 0

    def _admits_program(self, path: str) -> bool:
        return path in self._programs and not self.unread_programs

    @cached_property
    def _programs(self) -> set[str]:
        """One may declare a function of the product by itself, or lack only a build's header."""
        db, root = self._now.db, self._now.workspace.root
        if self._is_confined or is_test(self._home, root):
            return set()
        paths = [p for p in db.files_with_word(word_of(self._name)) if is_test_program(p, root)]
        if scopes := self._owner_names if self._is_member else self._namespace.split("::")[-2:-1]:
            paths = self._holding(paths, scopes)
        paths = list(filter(self.is_apart, paths))
        if self.is_linked and len(paths) > _MOST_PROGRAMS_READ:
            return set(paths)
        key, text_of = self._namespace + self._name, self._now.workspace.text
        return {
            path
            for path in paths
            if db.graph.has_gap(path) or (self.is_linked and may_export(text_of(path), key))
        }

    def _holding(self, paths: list[str], words: Collection[str]) -> list[str]:
        workspace = self._now.workspace
        if paths and workspace.is_ready():
            known = {path for word in words for path in workspace.files_with_word(word)}
            paths = [path for path in paths if path in known]
        return [p for p in paths if any(holds_word(workspace.text(p), w.encode()) for w in words)]

    def is_with_class(self, path: str) -> bool:
        """A member can be used only where its class is defined. A file that names the class may
        have an include that was not found."""
        if not self._is_member or suffix_of(path) not in CPP_SUFFIXES or self._is_near_class(path):
            return True
        return (self._is_fragment(path) and self._is_seen(path)) or self._may_get_class(path)

    def _is_near_class(self, path: str) -> bool:
        """Does it include the class, or name it?"""
        workspace, graph = self._now.workspace, self._now.db.graph
        if workspace.is_ready() and not self._in_library:
            return path in self._naming_class or self._sees_class(path)
        view = graph.view(path).joined(graph.per_target())
        sees = any(graph.holds(view, home) for home in self._homes)
        return sees or bool(self._holding([path], self._owner_names))

    def _sees_class(self, path: str) -> bool:
        if self._is_built:
            return path in self._seeing
        if not (self.table and path in self.table.places):
            self._followed += 1
            if self._followed > _FILES_FOLLOWED_FORWARD and path not in self._seeing:
                return False
        return any(self._sees(path, home) for home in self._homes)

    @cached_property
    def _is_built(self) -> bool:
        """Into a header whose includers a view may not lead to it."""
        return any(map(self._now.db.graph.built_from, self._homes))

    def _is_fragment(self, path: str) -> bool:
        return is_header(path) or not self._now.workspace.includes(path)

    def _may_get_class(self, path: str) -> bool:
        """It accesses a member that no class in its sight has, and lacks one of its includes."""
        db, workspace = self._now.db, self._now.workspace
        key = Key.MEMBER + self._name
        if not self._is_field_or_method or key in db.library.facts.exports:
            return False
        if not db.graph.has_gap(path):
            return False
        view = db.graph.view(path)
        if workspace.is_done() and exports.candidates(db, key, view)[1]:
            return False  # known without reading the file
        if not _accesses(workspace.text(path), word_of(self._name).encode()):
            return False
        sources, headers = exports.candidates(db, key, view)
        return not any(exports.each(db, key, chain(db.graph.headers_in(headers), sources)))

    def may_hide_use(self, path: str) -> bool:
        """Can a name in the file that was not bound to anything be the symbol?"""
        if suffix_of(path) not in CPP_SUFFIXES:
            return True
        if is_header(path):
            return self._sees(path, self._home) or self.is_with_class(path)
        if self._sees(path, self._home):
            return True
        graph = self._now.db.graph
        return graph.holds(graph.context(path), self._home) or self._may_get_class(path)

    def _sees(self, path: str, other: str) -> bool:
        if self.table and (known := self.table.sees(path, other)) is not None:
            return known
        graph = self._now.db.graph
        return suffix_of(path) in CPP_SUFFIXES and graph.holds(graph.view(path), other)

    def _is_seen(self, path: str) -> bool:
        """Is it included together with the class?"""
        graph = self._now.db.graph
        if self._in_library or is_test(path, self._now.workspace.root):
            return any(graph.holds(graph.context(path), home) for home in self._homes)
        return self._seen is None or graph.holds(self._seen, path)

    @cached_property
    def _seen(self) -> View | None:
        return self._now.includers.seen_with(self._homes)

    @cached_property
    def _seeing(self) -> set[str]:
        return self._now.includers.seeing(self._homes, with_tests=True)

    @cached_property
    def _naming_class(self) -> set[str]:
        with_word = self._now.db.files_with_word
        return {path for name in self._owner_names for path in with_word(name)}


def _accesses(text: bytes, member: bytes) -> bool:
    befores = (text[max(at - 80, 0) : at] for at in word_offsets(text, member))
    return any(before.rstrip().endswith((b".", b"->")) for before in befores)


def _is_internal(entity: Entity) -> bool:
    """Can only the source file that declares it, and what that includes, name it?"""
    if entity.kind in (Kind.FUNCTION, Kind.GLOBAL):
        return bool(entity.decl.flags & (Flag.STATIC | Flag.INTERNAL))
    is_tag = entity.kind in TYPE_KINDS and entity.kind is not Kind.ALIAS
    is_open = is_tag or entity.kind is Kind.NAMESPACE or entity.decl.qualifier is not None
    return not is_open or bool(entity.decl.flags & Flag.INTERNAL)


def are_linked(now: Analysis, one: Symbol, other: Symbol) -> bool:
    """Is one a function or a variable of the product, and the other a test's declaration of it?"""
    entities = [entity_of(now, symbol) for symbol in (one, other)]
    public = [entity for entity in entities if entity and not is_private(entity)]
    in_tests = [
        entity for entity in public if is_test_program(entity.file.path, now.workspace.root)
    ]
    if len(public) != 2 or len(in_tests) != 1:
        return False
    db, [own] = now.db, in_tests
    namesakes = exports.declared_in(own.file, qualified_name(db, own))
    return not any(each.is_definition and canonical(db, each) is own for each in namesakes)


def with_generated_scope(now: Analysis, symbol: Symbol, paths: Sequence[str]) -> Sequence[str]:
    """`ARM::B` is looked for only in files that have `ARM` in their text or their path, or that
    include a header which opens that namespace to them."""
    *scopes, _ = symbol.qualified_name.split("::")
    if symbol.kind is not Kind.RECORD or len(scopes) < 2:
        return paths
    db, scope = now.db, scopes[-1]
    naming, start = set(db.files_with_word(scope)), len(now.workspace.root)
    opens = re.compile(rb"namespace\s[\w\s:=]*?\b%b\s*+;" % re.escape(scope).encode()).search
    openers = [path for path in filter(is_header, naming) if opens(now.workspace.text(path))]

    def is_open_to(path: str) -> bool:
        view = db.graph.view(path) if openers and suffix_of(path) in CPP_SUFFIXES else NOTHING
        return any(db.graph.holds(view, opener) for opener in openers)

    return [path for path in paths if path in naming or scope in path[start:] or is_open_to(path)]
