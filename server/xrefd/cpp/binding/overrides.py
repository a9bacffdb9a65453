"""Virtual methods and what they override."""

from xrefd.cpp.binding.ancestry import Instance
from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.identity import agree
from xrefd.model.facts import Flag
from xrefd.model.symbols import Kind


def overridden_by(binder: Binder, method: Entity) -> list[Entity]:
    """The methods of the bases that it overrides, nearest first."""
    method = binder.identity.canonical(method)
    instance, signature = _class_of(binder, method), binder.identity.signature(method)
    found = [
        other
        for above in list(binder.classes.ancestry(instance) if instance else ())[1:]
        for other in _matching(binder, above, method.decl.name, signature)
    ]
    while found and not found[-1].decl.flags & Flag.VIRTUAL:
        found.pop()  # it is only hidden
    return found


def overrides(binder: Binder, method: Entity, virtual_id: str) -> bool:
    """Is the virtual method with this id among `overridden_by`? Heirs share the work."""
    method = binder.identity.canonical(method)
    instance, signature = _class_of(binder, method), binder.identity.signature(method)

    def declares_it(above: Instance) -> Instance | None:
        matching = _matching(binder, above, method.decl.name, signature)
        ids = [binder.identity.symbol(each, each.file).id for each in matching]
        return above if virtual_id in ids else None

    found = instance and binder.classes.first_above(instance, (virtual_id, signature), declares_it)
    return found not in (None, instance)


def is_virtual(binder: Binder, method: Entity) -> bool:
    flags = binder.identity.canonical(method).decl.flags
    return bool(flags & Flag.VIRTUAL or overridden_by(binder, method))


def _class_of(binder: Binder, method: Entity) -> Instance | None:
    owner = method.owner
    if method.kind is not Kind.METHOD or owner is None or method.decl.flags & Flag.STATIC:
        return None
    return binder.classes.instance(binder.classes.generic(owner), method.file)


def _matching(
    binder: Binder, above: Instance, name: str, signature: tuple[str, ...]
) -> list[Entity]:
    wild = [parameter.decl.name for parameter in above.definition.template]
    return [
        other
        for other in binder.classes.own_members(above.definition, name)
        if other.kind is Kind.METHOD and agree(signature, binder.identity.signature(other), wild)
    ]
