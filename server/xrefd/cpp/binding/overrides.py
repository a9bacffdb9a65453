"""Virtual methods and what they override."""

from itertools import islice

from xrefd.cpp.binding.ancestry import ancestry, first_above
from xrefd.cpp.binding.classes import own_members
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Entity, Instance
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.names import type_named
from xrefd.cpp.binding.redeclarations import canonical
from xrefd.cpp.binding.signatures import agree, signature_of
from xrefd.model.facts import Flag
from xrefd.model.symbols import Kind


def overridden_by(db: Db, method: Entity) -> list[Entity]:
    """The methods of the bases that it overrides, nearest first."""
    method = canonical(db, method)
    bases = islice(ancestry(db, _class_of(db, method)), 1, None)
    found = [other for above in bases for other in _matching(db, above, method)]
    while found and not found[-1].decl.flags & Flag.VIRTUAL:
        found.pop()  # it is only hidden
    return found


def overrides(db: Db, method: Entity, virtual_id: str) -> bool:
    """Is the virtual method with this id among `overridden_by`? Heirs share the work."""
    method = canonical(db, method)
    instance, key = _class_of(db, method), (virtual_id, signature_of(db, method))

    def declares_it(above: Instance) -> Instance | None:
        ids = [symbol_of(db, each, each.file).id for each in _matching(db, above, method)]
        return above if virtual_id in ids else None

    return instance is not None and first_above(db, instance, key, declares_it) not in (
        None,
        instance,
    )


def is_virtual(db: Db, method: Entity) -> bool:
    return bool(canonical(db, method).decl.flags & Flag.VIRTUAL or overridden_by(db, method))


def _class_of(db: Db, method: Entity) -> Instance | None:
    owner = method.owner
    if method.kind is not Kind.METHOD or owner is None or method.decl.flags & Flag.STATIC:
        return None
    return instance_of(db, type_named(db, owner), method.file)


def _matching(db: Db, above: Instance, method: Entity) -> list[Entity]:
    wild = [parameter.decl.name for parameter in above.definition.template]
    return [
        other
        for other in own_members(db, above.definition, method.decl.name)
        if other.kind is Kind.METHOD
        and agree(signature_of(db, method), signature_of(db, other), wild)
    ]
