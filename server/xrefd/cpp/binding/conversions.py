"""What it costs to pass a value of one type where another is wanted."""

from xrefd.cpp.binding.ancestry import ancestry, as_base, is_closed
from xrefd.cpp.binding.arity import takes
from xrefd.cpp.binding.classes import constructors_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.deduction import arithmetic_name, unify_argument
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    FUNCTION,
    LIST,
    PARAMETER,
    POINTER,
    UNDECLARED,
    Entity,
    File,
    Type,
)
from xrefd.cpp.binding.instances import definition_of, instance_of
from xrefd.cpp.binding.templates import Match, is_dependent
from xrefd.model.facts import Flag
from xrefd.model.symbols import is_conversion

# The ranks of the standard, as costs that add up. A step up the bases costs one.
EXACT, DEDUCED, PROMOTED, CONVERTED, TO_BOOL = 0, 1, 10, 20, 40
UNSURE = 50  # a parameter whose type is not known: it beats only a user's conversion
BY_USER, ELLIPSIS, IMPOSSIBLE = 100, 300, 10_000
_SMALL = frozenset({"bool", "char", "short", "unsigned char", "unsigned short"})


def cost_of(db: Db, wanted: Type | None, given: Type, asker: File, by_user: bool = True) -> int:
    if wanted is None:
        return UNSURE
    if wanted.shape is PARAMETER:
        return 2 * DEDUCED
    key = wanted, given, by_user, _completed(db, wanted, asker), _completed(db, given, asker)
    known = db.memos.costs
    cost = known.get(key)
    return (
        db.settle(known, key, IMPOSSIBLE, _cost, wanted, given, asker, by_user)
        if cost is None
        else cost
    )


def _completed(db: Db, type_: Type, asker: File) -> Entity | None:
    """Two source files may each define a class that a header only declares."""
    named = type_.first if type_.shape is POINTER else type_
    entity = named.entity if named is not None and named.shape is CLASS else None
    return None if entity is None or entity.is_definition else definition_of(db, entity, asker)


def conversions_of(db: Db, type_: Type, asker: File) -> list[Type | None]:
    """What a class converts itself to."""
    return [
        declared_type(db, above.definition.file.entity(indexes[0]), above.type)
        for above in ancestry(db, instance_of(db, type_, asker))
        if not above.definition.generated
        for name, indexes in above.definition.inner.names.items()
        if is_conversion(name) and not above.definition.file.decls[indexes[0]].flags & Flag.EXPLICIT
    ]


def _cost(db: Db, wanted: Type, given: Type, asker: File, by_user: bool) -> int:
    if is_dependent(wanted):
        is_deduced = unify_argument(db, wanted, given, {}, asker) is not Match.NO
        return DEDUCED if is_deduced else _standard(db, wanted, given, asker)
    cost = _standard(db, wanted, given, asker)
    return _by_user(db, wanted, given, asker) if cost >= IMPOSSIBLE and by_user else cost


def _standard(db: Db, wanted: Type, given: Type, asker: File) -> int:
    if wanted.shape is UNDECLARED or given.shape in (UNDECLARED, PARAMETER):
        if wanted.name == given.name:
            return EXACT
        # What `std.h` leaves out of the standard library is nearly always a class or an enum.
        is_other = wanted.name.startswith("std::") and given.shape in (POINTER, CLASS, ENUM)
        return 2 * BY_USER if is_other and wanted.shape is UNDECLARED else UNSURE
    if given.shape is LIST:
        if wanted.name != "std::initializer_list":
            return BY_USER if wanted.shape is CLASS else 2 * BY_USER
        items = (item for item in given.arguments if item is not None)
        costs = (cost_of(db, wanted.first, item, asker) for item in items)
        return IMPOSSIBLE if IMPOSSIBLE in costs else EXACT
    if wanted.shape is BUILT_IN:
        return _to_built_in(wanted.name, given)
    if wanted.shape is POINTER:
        return _to_pointer(db, wanted, given, asker)
    return _to_base(db, wanted, given, asker)


def _to_pointer(db: Db, wanted: Type, given: Type, asker: File) -> int:
    if given.shape is BUILT_IN:
        return CONVERTED if given.name in ("0", "nullptr") else IMPOSSIBLE
    if given.shape is FUNCTION:
        return EXACT if wanted.first and wanted.first.shape is FUNCTION else IMPOSSIBLE
    if given.shape is not POINTER:
        return IMPOSSIBLE
    if wanted.first is None or given.first is None:
        return UNSURE
    if wanted.first.name == "void":
        return EXACT if given.first.name == "void" else TO_BOOL - 1
    if wanted.first.shape is not CLASS:
        return EXACT if str(wanted) == str(given) else IMPOSSIBLE
    if given.first.shape in (UNDECLARED, PARAMETER):
        return UNSURE
    return _to_base(db, wanted.first, given.first, asker)


def _to_base(db: Db, wanted: Type, given: Type, asker: File) -> int:
    if wanted.shape is not given.shape:
        return IMPOSSIBLE
    if given.shape is ENUM and given.name.endswith("::"):
        is_beside = wanted.name.rpartition("::")[0] == given.name[:-2]
        return EXACT if is_beside else UNSURE
    found = as_base(db, given, wanted.name, asker)
    if found is None:
        is_open = given.shape is CLASS and not is_closed(db, given, asker)
        return 2 * BY_USER if is_open else IMPOSSIBLE
    distance, base = found
    if wanted.shape is CLASS and unify_argument(db, wanted, base, {}, asker) is Match.NO:
        return IMPOSSIBLE
    return CONVERTED + min(distance, 15) if distance else EXACT


def _to_built_in(wanted: str, given: Type) -> int:
    if given.shape in (POINTER, FUNCTION):
        return TO_BOOL if wanted == "bool" else IMPOSSIBLE
    if given.shape is ENUM:
        if given.entity is not None and given.entity.decl.flags & Flag.SCOPED:
            return IMPOSSIBLE
        return {"int": PROMOTED, "unsigned int": PROMOTED + 1}.get(wanted, CONVERTED)
    if given.shape is not BUILT_IN:
        return IMPOSSIBLE
    name = arithmetic_name(given)
    if name == wanted:
        return EXACT
    if "nullptr" in (name, wanted):
        return CONVERTED if given.name == "0" else IMPOSSIBLE
    is_promoted = (name in _SMALL and wanted == "int") or (name, wanted) == ("float", "double")
    return PROMOTED if is_promoted else CONVERTED


def _by_user(db: Db, wanted: Type, given: Type, asker: File) -> int:
    least = IMPOSSIBLE
    for constructor in constructors_of(db, wanted, asker) if wanted.shape is CLASS else ():
        parameters = constructor.parameters
        if parameters and takes(constructor, 1) and not constructor.decl.flags & Flag.EXPLICIT:
            taken = declared_type(db, parameters[0], wanted)
            cost = cost_of(db, taken, given, asker, by_user=False)
            if taken is None or taken.shape is PARAMETER:
                # Such a constructor has a constraint, most often that it gets a callable.
                cost = EXACT if given.shape is FUNCTION else 2 * BY_USER
            least = min(least, cost)
    for converted in conversions_of(db, given, asker) if given.shape is CLASS else ():
        if converted is not None:
            least = min(least, _standard(db, wanted, converted, asker))
    return least if least >= IMPOSSIBLE else BY_USER + least // 4
