"""The files that can use a symbol, among those that hold its name."""

from collections.abc import Sequence
from functools import cached_property

from xrefd.binding.entities import Entity
from xrefd.binding.includes import View
from xrefd.features.project import Project
from xrefd.model.facts import Flag
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_test_program, suffix_of
from xrefd.model.symbols import TYPE_KINDS, Kind, Symbol


class Candidates:
    """It holds no entity, so it outlives a binder."""

    def __init__(self, project: Project, entity: Entity, bases: Sequence[Entity]) -> None:
        """The bases are the methods that the entity overrides: their calls count too."""
        self._project = project
        self._home = home = entity.file.path
        self._homes = {home, *(base.file.path for base in bases)}
        self._is_confined = not bases and not is_header(home) and _is_internal(entity)
        inside = entity.owner if entity.kind is Kind.ENUMERATOR and entity.owner else entity
        self._is_member = inside.is_member and entity.decl.qualifier is None
        owners = [each.owner for each in (inside, *bases)]
        self._owner_names = {owner.decl.name for owner in owners if owner and owner.decl.name}

    def admits(self, path: str) -> bool:
        if path == self._home:
            return True
        if self._is_confined:
            return self._sees(path, self._home) or self._sees(self._home, path)
        if not self._is_member or suffix_of(path) not in CPP_SUFFIXES:
            return not self._is_apart(path)
        if self._project.workspace.is_ready():
            return self.is_with_class(path) and not self._is_apart(path)
        is_whole = not is_header(path) and self._project.workspace.includes(path)
        is_near = not is_whole or any(self._sees(path, home) for home in self._homes)
        return bool(is_near or self._names_class(path)) and not self._is_apart(path)

    def is_with_class(self, path: str) -> bool:
        """A member can be used only where its class is defined. A file that names the class may
        have an include that was not found."""
        if not self._is_member or path in self._seeing or path in self._naming_class:
            return True
        if not is_header(path):
            return not self._project.workspace.includes(path) and self._is_seen(path)
        return self._is_seen(path)

    def may_hide_use(self, path: str) -> bool:
        """Can a name in the file that was not bound to anything be the symbol?"""
        if suffix_of(path) not in CPP_SUFFIXES:
            return True
        if is_header(path):
            return self._sees(path, self._home) or self.is_with_class(path)
        graph = self._project.binder.graph
        return graph.holds(graph.context(path), self._home)

    def _is_apart(self, path: str) -> bool:
        """The test suites are thousands of programs of their own."""
        is_program = is_test_program(path, self._project.workspace.root)
        return is_program and not self._sees(path, self._home)

    def _sees(self, path: str, other: str) -> bool:
        graph = self._project.binder.graph
        return suffix_of(path) in CPP_SUFFIXES and graph.holds(graph.view(path), other)

    def _is_seen(self, path: str) -> bool:
        return self._seen is None or self._project.binder.graph.holds(self._seen, path)

    def _names_class(self, path: str) -> bool:
        text = self._project.workspace.text(path)
        return any(name.encode() in text for name in self._owner_names)

    @cached_property
    def _seeing(self) -> set[str]:
        return self._project.reach.seeing(self._homes)

    @cached_property
    def _seen(self) -> View | None:
        return self._project.reach.seen_by(self._seeing)

    @cached_property
    def _naming_class(self) -> set[str]:
        with_word = self._project.binder.files_with_word
        return {path for name in self._owner_names for path in with_word(name)}


def _is_internal(entity: Entity) -> bool:
    """Can only the source file that declares it, and what that includes, name it?"""
    if entity.kind in (Kind.FUNCTION, Kind.GLOBAL):
        return bool(entity.decl.flags & (Flag.STATIC | Flag.INTERNAL))
    is_tag = entity.kind in TYPE_KINDS and entity.kind is not Kind.ALIAS
    is_open = is_tag or entity.kind is Kind.NAMESPACE or entity.decl.qualifier is not None
    return not is_open or bool(entity.decl.flags & Flag.INTERNAL)


def with_generated_scope(project: Project, symbol: Symbol, paths: Sequence[str]) -> Sequence[str]:
    """`ARM::B` is looked for only in files that have `ARM` in their text or their path."""
    *scopes, _ = symbol.qualified_name.split("::")
    if symbol.kind is not Kind.RECORD or len(scopes) < 2:
        return paths
    naming, start = set(project.binder.files_with_word(scopes[-1])), len(project.workspace.root)
    return [path for path in paths if path in naming or scopes[-1] in path[start:]]
