"""A base that is told its heir, as `InstVisitor<Self>` is, uses the heir's members."""

from xrefd.cpp.binding.ancestry import ancestry
from xrefd.cpp.binding.classes import own_members
from xrefd.cpp.binding.entities import GENERIC, Entity, Type
from xrefd.cpp.binding.identity import identify
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.instantiations import (
    casts_itself,
    in_instance,
    instances_in_heirs,
)
from xrefd.cpp.binding.meanings import meaning_as_bound
from xrefd.cpp.binding.names import type_named
from xrefd.model.facts import NONE
from xrefd.model.meanings import Detail, Meaning
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import RECORD_KINDS, Kind, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import entity_of


def instances_above(now: Analysis, member: Entity | None) -> list[Type]:
    """The bases of the member's class that have that class, or another of its bases, among their
    arguments."""
    owner = member.owner if member and member.kind in (Kind.MEMBER, Kind.METHOD) else None
    if owner is None or owner.kind not in RECORD_KINDS or not owner.inner.bases:
        return []
    own = instance_of(now.db, type_named(now.db, owner), owner.file)
    return [
        above.type
        for above in ancestry(now.db, own)
        if own and any(each and each.name == own.type.name for each in above.type.arguments)
    ]


def hidden_in(now: Analysis, member: Entity, instances: list[Type]) -> str:
    """The first of them that declares a namesake."""
    found = (instance_of(now.db, each, member.file) for each in instances)
    hiding = (
        each for each in found if each and own_members(now.db, each.definition, member.decl.name)
    )
    return next((each.type.name for each in hiding), "")


class HeirsTemplates:
    """For one search. It holds no entity, so it outlives a `Db`."""

    def __init__(self, now: Analysis, symbol: Symbol, entity: Entity | None) -> None:
        self._now, self._symbol = now, symbol
        instances = instances_above(now, entity)
        self.names = {instance.name for instance in instances}
        self.hidden_in = hidden_in(now, entity, instances) if entity else ""
        owner = entity.owner if entity and entity.kind in (Kind.MEMBER, Kind.METHOD) else None
        self._own = (
            symbol.scope if owner and owner.decl.template and casts_itself(now.db, owner) else ""
        )
        self._scopes = tuple(f"{name}::" for name in (*self.names, self._own) if name)

    def __bool__(self) -> bool:
        return bool(self._scopes)

    def instances(self) -> list[Type]:
        entity = entity_of(self._now, self._symbol) if self else None
        instances = instances_above(self._now, entity)
        if self._own and entity and entity.owner:
            known, key = entity.file.memos.summaries, ("heirs", entity.owner)
            if key not in known:
                known[key] = list(instances_in_heirs(self._now.db, entity.owner))
            instances += known[key]
        return instances

    def bind_again(self, path: str, meaning: Meaning) -> Meaning:
        """A dependent use in one of those templates, if an instance makes it the symbol's."""
        container = meaning.container
        is_inside = container and (container.qualified_name + "::").startswith(self._scopes)
        if not is_inside or suffix_of(path) not in CPP_SUFFIXES:
            return meaning
        db, instances = self._now.db, self.instances()
        file = db.file(path)
        index = file.facts.use_at(meaning.offset)
        for instance in instances if index != NONE else ():
            binding, name = in_instance(db, file, index, instance) or (None, "")
            if binding and any(
                identify(db, e, file).id == self._symbol.id for e in binding.entities
            ):
                again = meaning_as_bound(db, file, index, binding, GENERIC, None, identify)
                again.detail = Detail(again.detail.how if again.detail else "", via_instance=name)
                return again
        return meaning
