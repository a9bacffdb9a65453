"""The types that operators give, built in or overloaded."""

from collections.abc import Sequence

from xrefd.cpp.binding.ancestry import ancestry, as_base
from xrefd.cpp.binding.arity import takes
from xrefd.cpp.binding.classes import members_of
from xrefd.cpp.binding.conversions import IMPOSSIBLE, conversions_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.deduction import Types, result_of
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    FUNCTION,
    POINTER,
    File,
    Members,
    Substitution,
    Type,
    built_in,
    pointee,
    pointer_to,
)
from xrefd.cpp.binding.exports import declared_in, visible
from xrefd.cpp.binding.fields import fields_of
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.names import type_named
from xrefd.cpp.binding.packs import types_of
from xrefd.cpp.binding.qualified import through_using
from xrefd.cpp.binding.ranking import Arguments, best_of
from xrefd.cpp.binding.reads import note
from xrefd.cpp.binding.scopes import enclosing_paths
from xrefd.model.facts import Form, Key, Use
from xrefd.model.symbols import FUNCTION_KINDS, Kind
from xrefd.model.terms import Term

_MOST_ARROWS = 6  # `operator->` may return a class that has another
_WIDTHS = (
    *(sign + size for size in ("int", "long", "long long") for sign in ("", "unsigned ")),
    *("float", "double", "long double"),
)


def receiver_of(db: Db, file: File, use: Use, given: Substitution) -> Type | None:
    """The class that a name after `.` or `->` is looked up in."""
    type_ = db.type_of(file, use.base, given, use.scope)
    for _ in range(_MOST_ARROWS if use.form is Form.ARROW else 0):
        if type_ is None or type_.shape is not CLASS:
            break
        if not members_of(db, type_, "operator->", file):
            return type_  # a cast's result may have lost its pointer
        type_ = _method(db, file, type_, "operator->") or _pointer_by_argument(db, type_)
    return pointee(type_)


def dereference(db: Db, file: File, type_: Type) -> Type | None:
    if type_.shape is POINTER:
        return type_.first
    if type_.shape is not CLASS:
        return type_ if type_.shape is FUNCTION else None
    if not members_of(db, type_, "operator*", file):
        converted = _as_pointer(db, file, type_)
        return type_ if converted is None else converted.first
    return _method(db, file, type_, "operator*") or pointee(_pointer_by_argument(db, type_))


def subscript(
    db: Db, file: File, type_: Type, indexes: Sequence[Term], given: Substitution, scope: int
) -> Type | None:
    if type_.shape is POINTER:
        return type_.first
    arguments = types_of(db, file, indexes, given, scope) or [None]
    found = _method(db, file, type_, "operator[]", arguments)
    return found if found or type_.shape is not CLASS else pointee(_as_pointer(db, file, type_))


def call(
    db: Db, file: File, type_: Type | None, terms: Sequence[Term], given: Substitution, scope: int
) -> Type | None:
    if (target := pointee(type_)) is not None and target.shape is FUNCTION:
        return target.first
    if type_ is not None and members_of(db, type_, "operator()", file):
        return _method(db, file, type_, "operator()", types_of(db, file, terms, given, scope))
    return type_  # `(T)(x)` is a cast


def element(db: Db, file: File, range_: Type) -> Type | None:
    iterator = _method(db, file, range_, "begin") or _free(db, file, "begin", [range_])
    if iterator is None and range_.shape is POINTER:
        return range_.first  # an array
    return iterator and dereference(db, file, iterator)


def part(db: Db, file: File, whole: Type, position: int) -> Type | None:
    if whole.shape is POINTER:
        return whole.first
    instance = instance_of(db, whole, file)
    if instance is not None and whole.name in ("std::tuple", "std::array"):
        position = position if whole.name == "std::tuple" else 0
        return whole.arguments[position] if position < len(whole.arguments) else None
    if instance is not None and (element_ := _tuple_element(db, file, instance.type, position)):
        return element_
    found = field_at(db, file, whole, position)
    return found and declared_type(db, found.entities[0], found.owner)


def field_at(db: Db, file: File, whole: Type, position: int) -> Members | None:
    """Of the class or the base that has the fields."""
    for above in ancestry(db, instance_of(db, whole, file)):
        fields = fields_of(db, above.definition, file)
        if position < len(fields):
            return Members(fields[position][:1], above.type)
    return None


def awaited(db: Db, file: File, operand: Type) -> Type | None:
    awaiter = _method(db, file, operand, "operator co_await") or operand
    return _method(db, file, awaiter, "await_resume")


def _tuple_element(db: Db, file: File, whole: Type, position: int) -> Type | None:
    """A class says what its parts are by specialising `std::tuple_element`."""
    note(file.reads, "tuple_element")
    [template] = declared_in(db.library, Key.FORWARD + "std::tuple_element")
    special = type_named(db, template, (built_in(str(position)), whole))
    found = members_of(db, special, "type", file)
    return found and declared_type(db, found.entities[0], found.owner)


def either(db: Db, file: File, one: Type | None, other: Type | None) -> Type | None:
    if one is not None and other is not None and one.shape is BUILT_IN is other.shape:
        return one if one.name == other.name else binary(db, file, "+", one, other)
    if one is None or other is None or one.shape is BUILT_IN:
        return other or one
    if one.shape is POINTER is other.shape and one.first and other.first:
        return other if as_base(db, one.first, other.first.name, file) else one
    db.guesses += one.shape is CLASS is other.shape and one.name != other.name
    return one


def binary(db: Db, file: File, operator: str, left: Type | None, right: Type | None) -> Type | None:
    if operator == "&&":
        sides = {side.name if side else "" for side in (left, right)}
        return built_in("false" if "false" in sides else "true" if sides == {"true"} else "bool")
    if left is None:
        return None
    if left.shape is CLASS or (right is not None and right.shape is CLASS):
        name = "operator" + operator
        if operator == "<<" and left.shape is CLASS:
            return left  # streams have too many overloads to be worth the search
        found = _method(db, file, left, name, [right]) or _free(db, file, name, [left, right])
        return found or (left if left.shape is CLASS else None)
    if left.shape is POINTER:
        return built_in("long") if right is not None and right.shape is POINTER else left.bare
    if right is not None and right.shape is POINTER:
        return right.bare
    if left.shape not in (BUILT_IN, ENUM):
        return None
    names = [left.name] if right is None or operator in ("<<", ">>") else [left.name, right.name]
    return built_in(max(("int", *(n for n in names if n in _WIDTHS)), key=_WIDTHS.index))


def cast(db: Db, file: File, target: Type | None, operand: Type | None) -> Type | None:
    """One of the profile's casts. To a handle, as MLIR's types and operations are, it gives a
    value."""
    if target is None or target.shape is POINTER:
        return target
    held = pointee(operand)
    if held is not None and held.shape is CLASS and as_base(db, target, held.name, file):
        return target if held is operand else pointer_to(target)
    return target if members_of(db, target, "operator->", file) else pointer_to(target)


def _method(db: Db, file: File, receiver: Type, name: str, arguments: Types = ()) -> Type | None:
    """The result of calling a method that the source does not name."""
    members = members_of(db, receiver, name, file) if receiver.shape is CLASS else None
    if members is None:
        return None
    entities, owner = through_using(db, members.entities, members.owner)
    methods = [e for e in entities if e.kind in FUNCTION_KINDS and takes(e, len(arguments))]
    if len(methods) > 1:
        methods = best_of(db, methods, owner, Arguments(arguments), file)[0]
    return result_of(db, methods[0], owner, (), arguments, file) if methods else None


def _free(db: Db, file: File, name: str, arguments: Types) -> Type | None:
    """The result of a function that is found through its arguments."""
    note(file.reads, name)
    paths = {
        path: None
        for type_ in map(pointee, arguments)
        if type_ is not None and type_.entity is not None
        for path in enclosing_paths(type_.entity.file.scopes[type_.entity.decl.scope].namespace)
    }
    functions = [
        entity
        for path in paths
        for entity in visible(db, path + name, db.view(file))
        if entity.kind is Kind.FUNCTION and takes(entity, len(arguments))
    ]
    best, cost = best_of(db, functions, None, Arguments(arguments), file)
    return result_of(db, best[0], None, (), arguments, file) if cost < IMPOSSIBLE else None


def _pointer_by_argument(db: Db, type_: Type) -> Type | None:
    """A smart pointer or an iterator whose traits were not followed points to its first
    argument. This is wrong for an adaptor of another iterator."""
    if type_.first is None or type_.first.shape is not CLASS:
        return None
    db.guesses += 1
    return pointer_to(type_.first)


def _as_pointer(db: Db, file: File, type_: Type) -> Type | None:
    return next((t for t in conversions_of(db, type_, file) if t and t.shape is POINTER), None)
