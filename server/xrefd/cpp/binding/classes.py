"""Classes: find the definition, substitute template arguments, and look up members."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec.structs import replace

from xrefd.cpp.binding.ancestry import Instance, Walk, is_worth_keeping
from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    GENERIC,
    LIST,
    PARAMETER,
    UNDECLARED,
    Entity,
    File,
    Substitution,
    Type,
)
from xrefd.cpp.binding.overload_sets import as_set_if_many
from xrefd.cpp.binding.templates import Match, unify
from xrefd.model.facts import Flag, Key, Term
from xrefd.model.paths import shared_depth
from xrefd.model.symbols import RECORD_KINDS, TAG_KINDS, TYPE_KINDS, Kind

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder

_Found = TypeVar("_Found")
_NOT_ONLY_TYPES = re.compile(rb"&|\b(?:const|volatile|true|false|\d+|enable_if\w*|void_t)\b")
_BASES = re.compile(rb"(?<!:):(?!:)")
_SCOPE_KINDS = TYPE_KINDS | {Kind.USING}


class Members(NamedTuple):
    entities: list[Entity]
    owner: Type  # the class that declares them, as instantiated


class Classes:
    def __init__(self, binder: "Binder") -> None:
        self._binder = binder
        self._instances: dict[Type, Instance | None] = {}
        self._unsettled = 0  # instances and lists of bases that are being worked out

    def forget(self) -> None:
        for instance in filter(None, self._instances.values()):
            instance.ancestors = instance.parents = None

    def qualified_name(self, entity: Entity) -> str:
        if entity.qualified_name is None:
            entity.qualified_name = name = entity.decl.name or "(anonymous)"
            entity.qualified_name = self._prefix(entity) + name
        return entity.qualified_name

    def _prefix(self, entity: Entity) -> str:
        if entity.decl.qualifier is not None:
            named = self._binder.scopes.qualifier_of(entity)
            return named.name.removesuffix("::") + "::" if named and named.name else ""
        file, index = entity.home
        scope = file.scopes[index]
        if entity.kind is Kind.MACRO:
            return ""
        if scope.kind is Kind.NAMESPACE or entity.decl.flags & Flag.FRIEND:
            return scope.namespace
        owner = file.entity(scope.owner)
        is_plain_enum = owner.kind is Kind.ENUM and not owner.decl.flags & Flag.SCOPED
        if is_plain_enum or (
            owner.kind in RECORD_KINDS and not owner.decl.name and owner.decl.scope
        ):
            return self._prefix(owner)
        return self.qualified_name(owner) + "::"

    def named(
        self, entity: Entity, arguments: tuple[Type | None, ...] = (), outer: Type | None = None
    ) -> Type:
        if outer is not None and (outer.shape is not CLASS or not (outer.arguments or outer.outer)):
            outer = None
        shape = ENUM if entity.kind is Kind.ENUM else CLASS
        return Type(shape, self.qualified_name(entity), entity, arguments, outer)

    def generic(self, entity: Entity) -> Type:
        """The class as its own body sees it."""
        return self.named(entity)

    def definition(self, entity: Entity, asker: File) -> Entity | None:
        """A class that is only declared here is defined where the asker can see, or nearby."""
        if entity.is_definition:
            return entity
        if entity not in asker.definitions:
            asker.definitions[entity] = None
            asker.definitions[entity] = next(
                (
                    found
                    for found in self._namesakes(entity, asker)
                    if found.kind in TAG_KINDS
                    and found.is_definition
                    and not found.decl.specialises
                ),
                None,
            )
        return asker.definitions[entity]

    def _namesakes(self, entity: Entity, asker: File) -> Iterator[Entity]:
        binder, name, owner = self._binder, entity.decl.name, entity.owner
        key = qualified = self.qualified_name(entity)
        if entity.decl.flags & Flag.IN_BODY:
            return
        if owner is not None and owner.kind in RECORD_KINDS:
            key = Key.QUALIFIED + name
            yield from map(owner.file.entity, owner.inner.names.get(name, ()))

        def stages() -> Iterator[Entity]:
            yield from binder.exports.visible(key, binder.view(asker))
            yield from binder.exports.visible(key, binder.view(entity.file))
            if not entity.decl.flags & Flag.INTERNAL:
                yield from binder.exports.anywhere(key, asker.path, headers_only=True)
                yield from binder.exports.visible(key, binder.view(asker, wide=True))

        yield from (found for found in stages() if self.qualified_name(found) == qualified)

    def instance(self, type_: Type, asker: File) -> Instance | None:
        entity = type_.entity
        if entity is None:
            return None
        if not entity.is_definition and (definition := self.definition(entity, asker)):
            type_ = Type(type_.shape, type_.name, definition, type_.arguments, type_.outer)
        if type_ not in self._instances:
            self._instances[type_] = None
            self._unsettled += 1
            try:
                instance = self._instantiate(type_)
            finally:
                del self._instances[type_]
                self._unsettled -= 1
            self._instances[type_] = instance
        return self._instances[type_]

    def _instantiate(self, type_: Type) -> Instance | None:
        entity = type_.entity
        assert entity is not None
        substitution = dict(self.substitution(type_.outer, entity.file))
        if type_.arguments and not entity.decl.specialises:
            arguments = self._binder.types.fill(entity, type_.arguments, substitution)
            if special := self._specialisation(type_, entity, arguments):
                entity, deduced = special
                substitution |= deduced
        if not entity.is_definition:
            return None
        if substitution or type_.arguments:
            substitution[entity] = type_
        return Instance(type_, entity, substitution or GENERIC)

    def substitution(self, type_: Type | None, asker: File) -> Substitution:
        if type_ is None or type_.shape is not CLASS or not (type_.arguments or type_.outer):
            return GENERIC
        instance = self.instance(type_, asker)
        return GENERIC if instance is None else instance.substitution

    def specialisations(self, primary: Entity, arguments: list[Type | None]) -> list[Entity]:
        """They stand with the template, or with the classes that they are for."""
        binder, owner = self._binder, primary.owner
        if owner is not None and owner.kind in RECORD_KINDS:
            found = [owner.file.entity(i) for i in owner.inner.names.get(primary.decl.name, ())]
        else:
            view = binder.view(primary.file)
            for argument in arguments:
                while argument is not None and argument.entity is None:
                    argument = argument.first
                if argument is not None and argument.entity is not None:
                    defined = argument.shape is CLASS and self.definition(
                        argument.entity, primary.file
                    )
                    view = view.joined(binder.graph.only((defined or argument.entity).file.path))
            key = self.qualified_name(primary)
            found = binder.exports.visible(key, view)
        return [entity for entity in found if entity.decl.specialises and entity.is_definition]

    def is_picked_unsurely(self, special: Entity) -> bool:
        """Is it a specialisation for a value, a condition, `const` or a reference?"""
        decl, types = special.decl, self._binder.types
        if not decl.specialises:
            return False
        text = special.file.text or self._binder.sources.text(special.file.path)
        written = text[decl.offset : decl.end].partition(b"{")[0]
        patterns = [types.of_term(special.file, t, GENERIC, decl.scope) for t in decl.specialises]
        is_unknown = any(p is None or p.shape is UNDECLARED for p in patterns)
        return is_unknown or _NOT_ONLY_TYPES.search(_BASES.split(written)[0]) is not None

    def _specialisation(
        self, type_: Type, primary: Entity, arguments: list[Type | None]
    ) -> tuple[Entity, Substitution] | None:
        """The one that fits best. One that only may fit is taken if the primary is empty."""
        best: tuple[tuple[Match, int], Entity, Substitution] | None = None
        for special in self.specialisations(primary, arguments):
            decl = special.decl
            patterns = [
                self._binder.types.of_term(special.file, term, GENERIC, decl.scope)
                for term in decl.specialises or ()
            ]
            bare = {p for p in patterns if p is not None and p.shape is PARAMETER}
            if len(bare) == len(patterns) and primary.is_definition:
                continue  # it differs by `const` or `&`, which types leave out
            deduced: dict[Entity, Type | None] = {}
            pattern_list = Type(LIST, arguments=tuple(patterns))
            match = unify(pattern_list, Type(LIST, arguments=tuple(arguments)), deduced)
            rank = match, -len(decl.template or ())
            if match is not Match.NO and (best is None or rank > best[0]):
                best = rank, special, deduced
        is_empty = not primary.is_definition or not (primary.inner.names or primary.inner.bases)
        if best is None or (best[0][0] is Match.MAYBE and not is_empty):
            return None
        return best[1], best[2]

    def bases(self, instance: Instance) -> list[Type | None]:
        if instance.bases is None:
            instance.bases = []
            self._unsettled += 1
            entity, types = instance.definition, self._binder.types
            try:
                if entity.generated:
                    bases = [types.of_text(base, entity.file) for base in entity.generated.bases]
                else:
                    bases = [self._base(base, instance) for base in entity.inner.bases]
            finally:
                instance.bases = None
                self._unsettled -= 1
            instance.bases = bases
        return instance.bases

    def _base(self, term: Term, derived: Instance) -> Type | None:
        """The profile knows the bases of classes that only a build makes."""
        binder, file = self._binder, derived.definition.file
        name = file.uses[term].name if isinstance(term, int) else ""
        for pattern, known in binder.profile.bases.items():
            if fnmatchcase(name, pattern):
                qualified = derived.definition.inner.namespace + name
                if not binder.exports.visible(qualified, binder.view(file)):
                    return binder.types.of_text(known, file)
        return binder.types.of_term(file, term, derived.substitution, 0)

    def ancestry(self, instance: Instance) -> Iterable[Instance]:
        """The class, then its bases, depth first."""
        return instance.ancestors or self._climb(instance)

    def _climb(self, instance: Instance) -> Iterator[Instance]:
        climbed = []
        for above in Walk(instance, self._parents):
            climbed.append(above)
            yield above
        if not self._unsettled and is_worth_keeping(climbed):
            instance.ancestors = climbed

    def _parents(self, instance: Instance) -> list[Instance]:
        if instance.parents is not None:
            return instance.parents
        self._binder.sources.check_cancelled()
        file, bases = instance.definition.file, self.bases(instance)
        classes = [self.instance(base, file) for base in bases if base and base.shape is CLASS]
        parents = list(filter(None, classes))
        if not self._unsettled:
            instance.parents = parents
        return parents

    def first_above(
        self,
        instance: Instance,
        key: Hashable,
        probe: Callable[[Instance], _Found | None],
        if_endless: _Found | None = None,
    ) -> _Found | None:
        """What the probe first finds in the class's ancestry. The key names the probe."""
        if key in instance.found:
            known: _Found | None = instance.found[key]
            return known
        is_settled = True

        def parents(above: Instance) -> list[Instance]:
            nonlocal is_settled
            found = self._parents(above)
            is_settled = is_settled and not (above.bases == [] and above.definition.inner.bases)
            return found

        walk = Walk(instance, parents)
        found, holders = walk.first(key, probe)
        if found is None and walk.is_cut:
            found, holders = if_endless, [instance]
        for holder in holders if is_settled else ():  # not asked while bases were worked out
            holder.found[key] = found
        return found

    def as_base(self, type_: Type, name: str, asker: File) -> tuple[int, Type] | None:
        """The class of this name that the type is or derives from, and how far up that is."""
        if type_.name == name:
            return 0, type_
        instance = self.instance(type_, asker) if type_.shape is CLASS else None
        for distance, above in enumerate(self.ancestry(instance) if instance else ()):
            if above.type.name == name:
                return distance, above.type
        return None

    def is_closed(self, type_: Type, asker: File) -> bool:
        """Are all its bases known?"""
        instance = self.instance(type_, asker)
        return instance is not None and not self.first_above(instance, "open", self._is_open, True)

    def _is_open(self, instance: Instance) -> bool | None:
        return len(self._parents(instance)) < len(self.bases(instance)) or None

    def is_fully_known(self, type_: Type, asker: File) -> bool:
        """Is every member in sight? A macro call, a list, a parse error or a specialisation that
        was passed over may hide one, and a class that the asker does not include may be a
        namesake."""
        instance = self.instance(type_, asker) if type_.shape is CLASS else None
        if instance is None or not self.is_closed(type_, asker):
            return False
        if not self._binder.graph.holds(self._binder.view(asker), instance.definition.file.path):
            return False
        return not self.first_above(instance, "hiding", _may_hide_members)

    def for_target_of(self, type_: Type, asker: File) -> Type:
        """Each of GCC's targets has a `machine_function`. Its own files mean that one."""
        graph, entity = self._binder.graph, type_.entity
        if not (
            entity and entity.is_definition and graph.holds(graph.per_target(), entity.file.path)
        ):
            return type_
        if entity not in asker.definitions:
            depth = shared_depth(asker.path, entity.file.path)
            nearer = (
                found
                for found in self._binder.exports.visible(
                    type_.name, self._binder.view(asker, wide=True)
                )
                if found.kind in TAG_KINDS and shared_depth(asker.path, found.file.path) > depth
            )
            asker.definitions[entity] = next(nearer, entity)
        return replace(type_, entity=asker.definitions[entity] or entity)

    def member(
        self, type_: Type, name: str, asker: File, types_only: bool = False
    ) -> Members | None:
        instance = self.instance(type_, asker)
        if instance is None:
            return None
        key = name, types_only
        if key in instance.found:
            known: Members | None = instance.found[key]
            return known

        def declared(above: Instance) -> Members | None:
            entities = self.own_members(above.definition, name)
            if types_only:
                entities = [entity for entity in entities if entity.kind in _SCOPE_KINDS]
            return Members(as_set_if_many(entities), above.type) if entities else None

        return self.first_above(instance, key, declared)

    def own_members(self, definition: Entity, name: str) -> list[Entity]:
        if name == definition.decl.name and definition.kind is not Kind.ENUM:
            named = [] if definition.generated else definition.inner.names.get(name, ())
            fields = [e for e in map(definition.file.entity, named) if e.kind is Kind.MEMBER]
            return [*fields, definition]  # the injected name; C lets a field share it
        if definition.generated:
            return []
        scope = definition.inner
        found = [definition.file.entity(index) for index in scope.names.get(name, ())]
        if scope.sites or scope.open_scopes:
            found += self._binder.generated.in_class(definition, name, only_if_new=bool(found))
        return found

    def constructors(self, type_: Type, asker: File) -> list[Entity]:
        instance = self.instance(type_, asker)
        if instance is None or instance.definition.generated:
            return []
        entity = instance.definition
        if "constructors" not in instance.found:
            named = map(entity.file.entity, entity.inner.names.get(entity.decl.name, ()))
            own = [found for found in named if found.kind is Kind.CONSTRUCTOR]
            instance.found["constructors"] = as_set_if_many(own)
        constructors: list[Entity] = instance.found["constructors"]
        return constructors


def _may_hide_members(instance: Instance) -> bool | None:
    definition = instance.definition
    decl, file = definition.decl, definition.file
    if definition.generated or file.origins or file.is_library or decl.template:
        return True
    has_error = any(decl.start <= offset <= decl.end for offset in file.facts.errors)
    return bool(has_error or definition.inner.sites or definition.inner.open_scopes) or None
