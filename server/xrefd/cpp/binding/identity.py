"""Which declarations are one symbol."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    NAMESPACE,
    PARAMETER,
    POINTER,
    Entity,
    File,
    Host,
    Type,
)
from xrefd.cpp.binding.overload_sets import MANY
from xrefd.cpp.binding.signatures import written_signature
from xrefd.model.facts import NONE, Flag, Key, Op
from xrefd.model.sources import C_SUFFIXES, LIST_SUFFIXES, is_header, is_test, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, RECORD_KINDS, TAG_KINDS, Kind, Symbol

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder

LOCAL_KINDS = frozenset(
    {Kind.LOCAL, Kind.PARAMETER, Kind.TEMPLATE_PARAMETER, Kind.MACRO_PARAMETER, Kind.LABEL}
)


class Identity:
    """An id is a qualified name, a signature for a function, and `@` and a home: the file or
    folder that keeps it apart from its namesakes. What the linker would merge has no home."""

    def __init__(self, binder: "Binder") -> None:
        self._binder = binder
        self.entities: dict[str, Entity] = {}  # by the id of each symbol handed out

    def symbol(self, entity: Entity, asker: File) -> Symbol:
        if entity.generated is not None:
            self.entities.setdefault(entity.generated.symbol.id, entity)
            return entity.generated.symbol
        if entity.kind in TAG_KINDS and not entity.is_definition:
            entity = self._defined(entity, asker) or entity
        if entity.symbol is None:
            canonical = self.canonical(entity)
            if canonical.symbol is None:
                canonical.symbol = self._make(canonical)
            entity.symbol = canonical.symbol
        if entity.symbol.id not in self.entities:
            canonical = self.entities[entity.symbol.id] = self.canonical(entity)
            (canonical.file.host or Host(canonical.file, 0)).file.symbol_ids.append(
                entity.symbol.id
            )
        return entity.symbol

    def _defined(self, entity: Entity, asker: File) -> Entity | None:
        """A class that no header defines may have its one definition in a source file."""
        binder = self._binder
        definition = binder.classes.definition(entity, asker)
        if definition is None and not entity.decl.flags & (Flag.IN_BODY | Flag.INTERNAL):
            name, owner = binder.classes.qualified_name(entity), entity.owner
            is_nested = owner is not None and owner.kind in RECORD_KINDS
            key = Key.QUALIFIED + entity.decl.name if is_nested else name
            for found in binder.exports.anywhere(key, entity.file.path, headers_only=False):
                is_internal = found.decl.flags & Flag.INTERNAL
                if (
                    found.kind in TAG_KINDS
                    and not is_internal
                    and binder.classes.qualified_name(found) == name
                ):
                    return found
        return definition

    def canonical(self, entity: Entity) -> Entity:
        """The declaration that speaks for the symbol: the one in the class, or in a header."""
        found = entity.canonical
        if found is None:
            entity.canonical = entity
            try:
                found = self._find_canonical(entity)
            finally:
                entity.canonical = None
            entity.canonical = found
        return found

    def _find_canonical(self, entity: Entity) -> Entity:
        decl, binder = entity.decl, self._binder
        if entity.kind in TAG_KINDS:
            return self.primary(entity)
        if entity.kind not in FUNCTION_KINDS and entity.kind not in (Kind.GLOBAL, Kind.ALIAS):
            return entity
        if decl.flags & Flag.IN_BODY or entity.generated:
            return entity
        namespace = entity.file.scopes[decl.scope].namespace
        if decl.qualifier is not None:
            owner = binder.scopes.qualifier_of(entity)
            if owner is not None and owner.shape in (CLASS, ENUM):
                return self._declaration_in(owner, entity) or entity
            if owner is None or owner.shape is not NAMESPACE:
                return entity
            namespace = owner.name
        elif entity.kind is not Kind.FUNCTION and entity.is_member:
            return entity
        if entity.kind is Kind.ALIAS and (tag := self._class_in_other_arm(entity, namespace)):
            return tag
        if twins := self._among_many(entity, namespace):
            return min(twins, key=_speaks_first)
        visible = binder.exports.visible(namespace + decl.name, binder.view(entity.file))
        twins = [
            other for other in visible if other.kind is entity.kind and not other.file.is_library
        ]
        if entity.kind is Kind.FUNCTION:
            self._sort_if_many(entity, namespace, twins)
            twins = self._same_function(entity, twins)
        return min(twins, key=_speaks_first, default=entity)

    def _sort_if_many(self, function: Entity, scope: object, namesakes: list[Entity]) -> None:
        """So that a file which declares hundreds of overloads does not compare each with each."""
        file, key = function.file, (scope, function.decl.name)
        if (
            len(namesakes) > MANY
            and key not in file.twins
            and suffix_of(file.path) not in C_SUFFIXES
        ):
            by_signature: dict[tuple[str, ...], list[Entity]] = {}
            for other in namesakes:
                by_signature.setdefault(self.signature(other), []).append(other)
            is_exact = not any("?" in part for signature in by_signature for part in signature)
            file.twins[key] = by_signature if is_exact else {}

    def _among_many(self, function: Entity, scope: object) -> list[Entity] | None:
        by_signature = function.file.twins.get((scope, function.decl.name))
        is_special = function.decl.template == [] or function.decl.specialises
        if not by_signature or is_special or function.kind not in FUNCTION_KINDS:
            return None
        return by_signature.get(self.signature(function))

    def _class_in_other_arm(self, alias: Entity, namespace: str) -> Entity | None:
        """One arm of an `#if` makes the name a class, and another a typedef of something else."""
        name = alias.decl.name
        target = self._binder.types.declared(alias, None)
        while target is not None and target.shape is POINTER:
            target = target.first
        if target is None:
            return None
        if target.name == namespace + name:  # of a `class`, `typedef struct X X` is the arm for C
            own = target.entity and self._binder.classes.definition(target.entity, alias.file)
            is_bare = not isinstance(alias.decl.type, Op)
            return own if own and own.kind is Kind.CLASS and is_bare else None
        namesakes = self._binder.exports.declared_in(alias.file, namespace + name)
        return next((other for other in namesakes if other.kind in RECORD_KINDS), None)

    def _same_function(self, entity: Entity, namesakes: list[Entity]) -> list[Entity]:
        if suffix_of(entity.file.path) in C_SUFFIXES and not self._are_overloaded(namesakes):
            return namesakes
        count = len(entity.decl.parameters or ())
        namesakes = [other for other in namesakes if len(other.decl.parameters or ()) == count]
        if entity.decl.template == [] or entity.decl.specialises:
            return [other for other in namesakes if other.decl.template][:1]
        if namesakes == [entity]:
            return namesakes
        signature = self.signature(entity)
        twins = [other for other in namesakes if agree(signature, self.signature(other))]
        return twins or (namesakes[:1] if entity.decl.qualifier is not None else [])

    def _are_overloaded(self, functions: list[Entity]) -> bool:
        """Old GCC's `.c` files are C++. In C, `f()` says nothing of the parameters."""
        counts = {len(function.decl.parameters or ()) for function in functions}
        return len(counts - {0}) > 1

    def _declaration_in(self, owner: Type, entity: Entity) -> Entity | None:
        classes, name = self._binder.classes, entity.decl.name
        instance = classes.instance(owner, entity.file)
        if instance is None:
            return None
        if twins := self._among_many(entity, instance):
            return twins[0]
        if entity.kind is Kind.CONSTRUCTOR:
            members = classes.constructors(owner, entity.file)
        else:
            members = classes.own_members(instance.definition, name)
        if entity.kind is Kind.GLOBAL or all(member.kind is Kind.MEMBER for member in members):
            return next(iter(members), None)
        count = len(entity.decl.parameters or ())
        members = [member for member in members if member.kind in FUNCTION_KINDS]
        self._sort_if_many(entity, instance, members)
        members = [m for m in members if len(m.decl.parameters or ()) == count] or members
        if len(members) < 2:
            return next(iter(members), None)
        signature = self.signature(entity)
        return max(members, key=lambda member: _likeness(signature, self.signature(member)))

    def primary(self, entity: Entity) -> Entity:
        if not entity.decl.specialises:
            return entity
        binder, owner = self._binder, entity.owner
        namesakes: Iterable[Entity]
        if owner is not None and owner.kind in RECORD_KINDS:
            namesakes = binder.classes.own_members(owner, entity.decl.name)
        else:
            name = binder.classes.qualified_name(entity)
            namesakes = (
                found
                for wide in (False, True)
                for key in (name, Key.FORWARD + name)
                for found in binder.exports.visible(key, binder.view(entity.file, wide=wide))
            )
        found = next((e for e in namesakes if e.kind in TAG_KINDS and not e.decl.specialises), None)
        return entity if found is None else binder.classes.definition(found, entity.file) or found

    def forward_declarations(self, entity: Entity) -> Iterator[Entity]:
        binder = self._binder
        key = Key.FORWARD + binder.classes.qualified_name(entity)
        return binder.exports.each(key, binder.exports.paths(key, binder.view(entity.file)))

    def signature(self, function: Entity) -> tuple[str, ...]:
        """Without `const`, and without how a template takes its argument, so twins agree."""
        found = function.signature
        if found is None:
            parts = []
            # Outside its class, a method's template parameters may be the class's.
            own = function.template if function.decl.qualifier is None else []
            for parameter in function.parameters:
                type_, term = self._binder.types.declared(parameter, None), parameter.decl.type
                bare = type_.first if type_ is not None and type_.shape is POINTER else type_
                if bare is not None and bare.shape is PARAMETER and bare.entity in own:
                    parts.append("T")
                else:
                    is_moved = isinstance(term, Op) and term.operator == "&&"
                    parts.append(_spelling(type_, own) + " &&" * is_moved)
            if function.decl.flags & Flag.VARIADIC:
                parts.append("...")
            found = function.signature = tuple(parts)
        return found

    def overload_key(self, function: Entity) -> tuple[str, tuple[str, ...]]:
        canonical = self.canonical(function)
        return self._linked_name(canonical), self.signature(canonical)

    def _linked_name(self, entity: Entity) -> str:
        """With C's linkage, a function or a variable is the same one in every namespace."""
        has_linkage = entity.kind in (Kind.FUNCTION, Kind.GLOBAL) and entity.decl.qualifier is None
        if has_linkage and entity.decl.flags & Flag.C_LINKAGE and not is_private(entity):
            return entity.decl.name
        return self._binder.classes.qualified_name(entity)

    def _make(self, entity: Entity) -> Symbol:
        decl, kind = entity.decl, entity.kind
        if kind in LOCAL_KINDS:
            name = f"{decl.name}@{entity.file.path}:{decl.offset}"
            return Symbol(name, decl.name, self._local_name(entity), kind, entity.places)
        signature = f"({', '.join(self.signature(entity))})" if kind in FUNCTION_KINDS else ""
        name = self._binder.classes.qualified_name(entity)
        sort = "#" if kind is Kind.MACRO else "struct " if kind in TAG_KINDS else ""
        id_ = f"{sort}{self._linked_name(entity)}{signature}@{self.home(entity)}"
        if signature:
            file = entity.file
            signature = written_signature(entity, file.text or self._binder.sources.text(file.path))
        return Symbol(id_, decl.name, name, kind, entity.places, signature)

    def _local_name(self, entity: Entity) -> str:
        container = self._binder.container(entity.file, entity.decl.scope)
        outer = container.qualified_name if container else ""
        if entity.kind is Kind.PARAMETER and (function := _prototype_of(entity)):
            outer = self._binder.classes.qualified_name(function)
        return f"{outer}::{entity.decl.name}" if outer else entity.decl.name

    def home(self, entity: Entity) -> str:
        decl, path, owner = entity.decl, entity.file.path, entity.owner
        if entity.kind is Kind.NAMESPACE and decl.type is None:
            return ""
        if entity.kind is Kind.MACRO:
            return self._macro_home(entity)
        if owner is not None and owner.kind in TAG_KINDS and not decl.flags & Flag.FRIEND:
            home = self.home(owner)
            if owner.decl.specialises or (not owner.decl.name and owner.kind is not Kind.ENUM):
                return f"{home}:{owner.decl.offset}"
            return home
        if decl.flags & Flag.IN_BODY:
            return f"{path}:{decl.offset}"
        graph = self._binder.graph
        if not is_header(path):
            is_linked = entity.kind in (Kind.FUNCTION, Kind.GLOBAL) and not is_private(entity)
            if not is_linked:
                return path
            key = entity.kind, decl.qualifier is None, self._binder.classes.qualified_name(entity)
            if key not in entity.file.homes:
                entity.file.homes[key] = self._linked_home(entity)
            return entity.file.homes[key]
        if is_test(path, self._binder.sources.root):
            return path
        if graph.holds(graph.per_target(), path):
            return ""
        if entity.kind in TAG_KINDS:
            return path if entity.is_definition else ""
        return os.path.dirname(path) if entity.kind is Kind.ALIAS or is_private(entity) else ""

    def _linked_home(self, entity: Entity) -> str:
        """No header declares it. If several files define it, they are different programs."""
        binder, path = self._binder, entity.file.path
        if is_test(path, binder.sources.root) or entity.decl.qualifier is not None:
            return path
        key = binder.classes.qualified_name(entity)
        is_defined = any(own.is_definition for own in binder.exports.declared_in(entity.file, key))
        for other in binder.exports.anywhere(key, path, headers_only=False):
            if other.file is entity.file or other.kind is not entity.kind or is_private(other):
                continue
            if other.is_definition and not is_private(self.canonical(other)):
                return path if is_defined else self.home(self.canonical(other))
        return ""

    def _macro_home(self, macro: Entity) -> str:
        """A macro that is defined for a list to use is the list's own."""
        decl, path, binder = macro.decl, macro.file.path, self._binder
        if path.endswith(LIST_SUFFIXES):
            return ""
        for include in binder.sources.includes(path):
            in_force = decl.offset < include.offset and not 0 <= decl.undefined_at < include.offset
            if in_force and include.spelling.endswith(LIST_SUFFIXES):
                for listed in binder.graph.resolve(include.spelling, include.angled, path):
                    if decl.name.encode() in binder.sources.text(listed):
                        return ""
        if decl.undefined_at != NONE:
            return f"{path}:{decl.undefined_at}"
        return path if not is_header(path) or is_test(path, binder.sources.root) else ""


def _prototype_of(parameter: Entity) -> Entity | None:
    """A declaration with no body opens no scope. Its parameters come right after it."""
    file, own = parameter.file, parameter.decl
    if own.flags & Flag.DEFINITION or (use := file.facts.use_at(own.offset)) == NONE:
        return None
    for index in range(file.uses[use].target, -1, -1):
        decl = file.decls[index]
        if decl.kind is not Kind.PARAMETER:
            return file.entity(index) if decl.start <= own.offset < decl.end else None
    return None


def is_private(entity: Entity) -> bool:
    flags = entity.decl.flags
    is_constant = entity.kind is Kind.GLOBAL and flags & Flag.CONST and not flags & Flag.EXTERN
    is_pointer = isinstance(entity.decl.type, Op)  # `const char *name` is not itself constant
    return bool(flags & (Flag.STATIC | Flag.INTERNAL) or (is_constant and not is_pointer))


def _speaks_first(entity: Entity) -> tuple[bool, bool, bool, str, int]:
    path, flags = entity.file.path, entity.decl.flags
    return (
        not is_header(path),
        not flags & Flag.STATIC,
        bool(flags & Flag.FRIEND),
        path,
        entity.decl.offset,
    )


def _spelling(type_: Type | None, unnamed: list[Entity]) -> str:
    if type_ is None:
        return "?"
    if type_.shape is PARAMETER:
        return "T" if type_.entity in unnamed else type_.name
    if type_.shape is POINTER:
        return (_spelling(type_.first, unnamed) + " *").replace("* *", "**")
    name = type_.name.rpartition(":")[2]
    arguments = ", ".join(_spelling(argument, unnamed) for argument in type_.arguments)
    return f"{name}<{arguments}>" if arguments else name


def agree(one: tuple[str, ...], other: tuple[str, ...], wild: Collection[str] = ()) -> bool:
    """Are two signatures the same? A parameter that is unknown matches any, as does one of
    the other's that names something `wild`."""
    return len(one) == len(other) and all(
        a == b or "?" in a + b or any(word in wild for word in re.findall(r"\w+", b))
        for a, b in zip(one, other, strict=True)
    )


def _likeness(one: tuple[str, ...], other: tuple[str, ...]) -> int:
    return sum(
        2 * (a == b) + (a.partition("<")[0] == b.partition("<")[0])
        for a, b in zip(one, other, strict=False)
    )
