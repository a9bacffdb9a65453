"""Which constructor an initialiser calls, and what a call or a list wants of an argument."""

from msgspec.structs import replace

from xrefd.cpp.binding.ancestry import as_base, bases_of
from xrefd.cpp.binding.arity import count_of, takes
from xrefd.cpp.binding.classes import constructors_of, members_of
from xrefd.cpp.binding.conversions import BY_USER, IMPOSSIBLE, cost_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import (
    CLASS,
    GENERIC,
    LIST,
    PARAMETER,
    POINTER,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Substitution,
    Type,
)
from xrefd.cpp.binding.fields import fields_of
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.operators import part
from xrefd.cpp.binding.overloads import is_temporary, narrow
from xrefd.cpp.binding.ranking import Arguments, best_of
from xrefd.cpp.binding.reads import note
from xrefd.model.facts import Flag, Form, Use
from xrefd.model.symbols import FUNCTION_KINDS, Certainty, Kind
from xrefd.model.terms import Braces, Term

_HOW = "a constructor of the class"
_LIST = "std::initializer_list"


def constructor_called(
    db: Db, file: File, index: int, given: Substitution = GENERIC
) -> Binding | None:
    """By `Foo(...)`, `new Foo{...}`, `Foo x(...)`, a member's initialiser or a braced list."""
    use = file.uses[index]
    if use.arguments is None or use.form is Form.DECLARES:
        return None
    list_ = file.uses[index + use.user]  # the use itself, if nothing uses it
    is_listed = use.form is Form.BRACED or (list_.form is Form.BRACED and is_base(list_, index))
    made = db.type_of(file, index, given, use.scope)
    made = made and made.bare if use.form is Form.BRACED else made
    return constructor_for(db, file, use, made, given, is_listed=is_listed)


def is_base(user: Use, index: int) -> bool:
    return user.base == index or getattr(user.base, "operand", None) == index


def constructor_for(
    db: Db, file: File, use: Use, made: Type | None, given: Substitution, *, is_listed: bool = False
) -> Binding | None:
    """From the use's arguments. None for a constructor that the compiler declares."""
    if made is None or made.shape is not CLASS or made.reference:
        return None
    note(file.reads, made.name.rpartition(":")[2])
    arguments, constructors = use.arguments or (), constructors_of(db, made, file)
    count, certainty = count_of(arguments), Certainty.BOUND
    if is_listed and arguments:
        items = db.type_of(file, Braces(arguments), given, use.scope)
        if listing := [each for each in constructors if _takes_list(db, each, made, items, file)]:
            return Binding(listing[:1], _HOW, owner=made)
    fitting = [each for each in constructors if takes(each, count)]
    if fitting and count == 1:
        passed = db.type_of(file, arguments[0], given, use.scope)
        if passed is None or passed.shape in (UNDECLARED, PARAMETER):
            certainty = Certainty.LIKELY  # it may be a copy
        elif str(passed) == str(made):
            constructors = fitting = [each for each in fitting if is_copying(db, each)]
        elif best_of(db, fitting, made, Arguments([passed]), file)[1] >= IMPOSSIBLE - 1:
            return None
    if not fitting:
        return None
    binding = Binding(constructors, _HOW, certainty, made)
    narrow(db, file, replace(use, template_arguments=None), binding, given)  # they are the class's
    return binding


def is_copying(db: Db, constructor: Entity) -> bool:
    """Or moving."""
    taken = parameter_type(db, constructor, 0, None)
    is_own = taken is not None and taken.name.rpartition(":")[2] == constructor.decl.name
    return is_own and not constructor.decl.template and takes(constructor, 1)


def _takes_list(db: Db, constructor: Entity, made: Type, items: Type | None, asker: File) -> bool:
    taken = parameter_type(db, constructor, 0, made)
    if taken is None or items is None or taken.name != _LIST or not takes(constructor, 1):
        return False
    return cost_of(db, taken, items, asker) < IMPOSSIBLE


def converting(db: Db, constructors: list[Entity]) -> list[Entity]:
    return [
        each
        for each in constructors
        if each.decl.parameters
        and takes(each, 1)
        and not each.decl.flags & Flag.EXPLICIT
        and not is_copying(db, each)
    ]


def conversion_of(db: Db, file: File, value: Term, scope: int, wanted: Type) -> Binding | None:
    """The constructor that makes the wanted class of the value, unasked."""
    instance = instance_of(db, wanted, file)
    if instance is None or instance.definition.file.is_library or type(value) is Braces:
        return None
    note(file.reads, instance.definition.decl.name)
    constructors: list[Entity] | None = instance.memos.get("converting")
    if constructors is None:
        found = converting(db, constructors_of(db, wanted, file))
        constructors = db.keep(instance.memos, "converting", found)
    passed = db.type_of(file, value, GENERIC, scope) if constructors else wanted
    if passed is not None and passed.name == wanted.name and passed.arguments == wanted.arguments:
        return None
    key = wanted.bare, passed and passed.bare, is_temporary(db, file, value)
    if key not in file.memos.conversions:
        return db.keep(file.memos.conversions, key, _conversion(db, file, constructors, *key))
    return file.memos.conversions[key]


def _conversion(
    db: Db,
    file: File,
    constructors: list[Entity],
    wanted: Type,
    passed: Type | None,
    is_moved: bool,
) -> Binding | None:
    if passed is None or passed.shape is PARAMETER:
        return Binding([], "the argument's type is not known", Certainty.UNDECIDED, wanted)
    if passed.shape is LIST or (
        as_base(db, passed, wanted.name, file) and cost_of(db, wanted, passed, file) < BY_USER
    ):
        return None
    best, cost = best_of(db, constructors, wanted, Arguments([passed], (), [is_moved]), file)
    if cost >= BY_USER:
        return None
    is_sure = len(best) == 1 and passed.shape is not UNDECLARED
    certainty = Certainty.BOUND if is_sure else Certainty.LIKELY if len(best) == 1 else None
    return Binding(best, _HOW, Certainty.UNDECIDED if certainty is None else certainty, wanted)


def parameter_type(db: Db, function: Entity, position: int, owner: Type | None) -> Type | None:
    parameters = function.decl.parameters or ()
    if position >= len(parameters):
        return None
    return declared_type(db, function.file.entity(parameters[position]), owner)


def callee_of(db: Db, file: File, index: int, given: Substitution) -> Binding | None:
    """The functions or constructors that get the use's arguments."""
    binding = db.bind(file, index, given)
    kind = binding.entities[0].kind if binding.entities else Kind.MACRO
    if kind in FUNCTION_KINDS:
        return binding
    if kind is Kind.MACRO or file.uses[index].form in (Form.BRACED, Form.DIRECT):
        return None
    return constructor_called(db, file, index, given)


def expected_type(
    db: Db, file: File, index: int, position: int, given: Substitution
) -> Type | None:
    use = file.uses[index]
    whole = db.type_of(file, index, given, use.scope) if use.form is Form.BRACED else None
    if whole is not None and whole.shape is POINTER:
        return whole.first
    if whole is not None and whole.entity is not None and whole.entity.file.is_library:
        return held_by(db, file, whole) or part(db, file, whole, position)
    if callee := callee_of(db, file, index, given):
        first = parameter_type(db, callee.entities[0], 0, callee.owner)
        if whole is not None and first is not None and first.name == _LIST:
            return first.first
        types = [parameter_type(db, each, position, callee.owner) for each in callee.entities]
        return types[0] if len(set(map(str, types))) == 1 else None
    instance = whole and instance_of(db, whole, file)
    if not instance or instance.definition.kind is Kind.ENUM:
        return None
    bases, fields = bases_of(db, instance), fields_of(db, instance.definition, file)
    if position < len(bases):
        return bases[position]
    field = fields[position - len(bases) :][:1]
    return declared_type(db, field[0][0], instance.type) if field and len(field[0]) == 1 else None


def held_by(db: Db, file: File, container: Type) -> Type | None:
    if found := members_of(db, container, "value_type", file):
        return declared_type(db, found.entities[0], found.owner)
    return container.first if container.name.lower().endswith("optional") else None
