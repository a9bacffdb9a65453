"""Rank overloads by what converting each argument would cost."""

from collections.abc import Sequence
from typing import NamedTuple

from xrefd.cpp.binding.ancestry import as_base
from xrefd.cpp.binding.conversions import CONVERTED, DEDUCED, ELLIPSIS, IMPOSSIBLE, cost_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.deduction import with_explicit
from xrefd.cpp.binding.entities import Entity, File, Type
from xrefd.cpp.binding.names import qualified_name
from xrefd.cpp.binding.templates import detail_of, is_dependent
from xrefd.model.facts import Flag
from xrefd.model.terms import Reference, parts_of


class Arguments(NamedTuple):
    types: Sequence[Type | None]
    explicit: Sequence[Type | None] = ()  # template arguments
    temporaries: Sequence[bool] = ()  # for each argument, if known


def best_of(
    db: Db, functions: list[Entity], owner: Type | None, call: Arguments, asker: File
) -> tuple[list[Entity], int]:
    """The cheapest functions, and their cost."""
    ranks = [_rank(db, function, owner, call, asker) for function in functions]
    least = min(ranks, default=(IMPOSSIBLE,))
    size = 1 if None in call.types else len(least)  # an unknown argument breaks no tie
    pairs = zip(functions, ranks, strict=True)
    return [function for function, rank in pairs if rank[:size] == least[:size]], least[0]


def _rank(
    db: Db, function: Entity, owner: Type | None, call: Arguments, asker: File
) -> tuple[int, ...]:
    """The cost, then what breaks a tie: a plain function beats a template, and a template
    that spells out more of its parameters' types beats one that spells out less."""
    parameters = function.parameters
    arguments, explicit, temporaries = call
    total = detail = steps_up = 0
    given = with_explicit(db, function, owner, explicit) if explicit else None
    for position, argument in enumerate(arguments):
        if position >= len(parameters):
            is_pack = parameters and parameters[-1].decl.flags & Flag.VARIADIC
            total += DEDUCED if is_pack else ELLIPSIS
            continue
        parameter = parameters[position]
        term = parameter.decl.type
        if given is None:
            wanted = declared_type(db, parameter, owner)
        else:
            wanted = db.type_of(parameter.file, term, given, parameter.decl.scope)
        cost = 0 if argument is None else cost_of(db, wanted, argument, asker)
        is_moved = isinstance(term, Reference) and term.is_rvalue
        if is_moved and position < len(temporaries) and not is_dependent(wanted):
            cost += -1 if temporaries[position] or cost >= CONVERTED else IMPOSSIBLE
        total += cost
        if function.decl.template and wanted is not None and argument is not None:
            steps_up += (as_base(db, argument, wanted.name, asker) or (0,))[0]
            detail += detail_of(wanted)
    if _cannot_deduce(function, len(explicit)) or _is_hidden(db, function, call, asker):
        total += IMPOSSIBLE
    is_variadic = bool(function.decl.flags & Flag.VARIADIC)
    return total, bool(function.decl.template), is_variadic, not detail, steps_up, -detail


def _is_hidden(db: Db, function: Entity, call: Arguments, asker: File) -> bool:
    """A friend that a class template defines is found only through an instance."""
    owner = function.owner if function.decl.flags & Flag.FRIEND else None
    if owner is None or not owner.decl.template or None in call.types:
        return False
    name = qualified_name(db, owner)
    return not any(type_ and as_base(db, type_, name, asker) for type_ in call.types)


def _cannot_deduce(function: Entity, explicit: int) -> bool:
    template = function.template
    if not template:
        return False
    if explicit > len(template):
        return not any(parameter.decl.flags & Flag.VARIADIC for parameter in template)
    left = [p for p in template[explicit:] if p.decl.value is None and p.decl.name]
    unmentioned = {p.index for p in left if not p.decl.flags & Flag.VARIADIC}
    pending = [parameter.decl.type for parameter in function.parameters]
    for term in pending if unmentioned else ():
        if isinstance(term, int):
            use = function.file.uses[term]
            unmentioned.discard(use.target)
            pending += [use.base, *(use.template_arguments or ())]
        elif term is not None:
            pending += parts_of(term)
    return bool(unmentioned)
