"""Virtual methods and what they override."""

from xrefd.binding.binder import Binder
from xrefd.binding.entities import Entity
from xrefd.binding.identity import agree
from xrefd.model.facts import Flag
from xrefd.model.symbols import Kind


def overridden_by(binder: Binder, method: Entity) -> list[Entity]:
    """The methods of the bases that it overrides, nearest first."""
    method = binder.identity.canonical(method)
    owner = method.owner
    if method.kind is not Kind.METHOD or owner is None or method.decl.flags & Flag.STATIC:
        return []
    instance = binder.classes.instance(binder.classes.generic(owner), method.file)
    signature = binder.identity.signature(method)
    found = [
        other
        for above in list(binder.classes.ancestry(instance) if instance else ())[1:]
        for other in binder.classes.own_members(above.definition, method.decl.name)
        if other.kind is Kind.METHOD
        and agree(
            signature,
            binder.identity.signature(other),
            [parameter.decl.name for parameter in above.definition.template],
        )
    ]
    while found and not found[-1].decl.flags & Flag.VIRTUAL:
        found.pop()  # it is only hidden
    return found


def is_virtual(binder: Binder, method: Entity) -> bool:
    flags = binder.identity.canonical(method).decl.flags
    return bool(flags & Flag.VIRTUAL or overridden_by(binder, method))
