"""The types that operators give, built in or overloaded."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    FUNCTION,
    POINTER,
    File,
    Substitution,
    Type,
    pointer_to,
)
from xrefd.cpp.binding.inference import built_in
from xrefd.cpp.binding.overloads import IMPOSSIBLE, Call
from xrefd.cpp.binding.scopes import enclosing_paths
from xrefd.model.facts import Flag, Term
from xrefd.model.symbols import FUNCTION_KINDS, Kind

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder

_MOST_ARROWS = 6  # `operator->` may return a class that has another
_WIDTHS = (
    *(sign + size for size in ("int", "long", "long long") for sign in ("", "unsigned ")),
    *("float", "double", "long double"),
)


class Operators:
    def __init__(self, binder: "Binder") -> None:
        self._binder = binder

    def method(
        self, file: File, receiver: Type, name: str, arguments: Sequence[Type | None] = ()
    ) -> Type | None:
        """The result of calling a method that the source does not name."""
        binder = self._binder
        members = binder.classes.member(receiver, name, file) if receiver.shape is CLASS else None
        if members is None:
            return None
        entities, owner = binder.through_using(members.entities, members.owner)
        methods = [
            entity
            for entity in entities
            if entity.kind in FUNCTION_KINDS and binder.overloads.takes(entity, len(arguments))
        ]
        if len(methods) > 1:
            methods = binder.overloads.best(methods, owner, Call(arguments), file)[0]
        return binder.types.result(methods[0], owner, (), arguments, file) if methods else None

    def arrow(self, file: File, type_: Type | None) -> Type | None:
        for _ in range(_MOST_ARROWS):
            if type_ is None or type_.shape is not CLASS:
                break
            if not self._binder.classes.member(type_, "operator->", file):
                return type_  # a cast's result may have lost its pointer
            type_ = self.method(file, type_, "operator->") or self._pointer_by_argument(type_)
        return type_.first if type_ is not None and type_.shape is POINTER else type_

    def _pointer_by_argument(self, type_: Type) -> Type | None:
        """A smart pointer or an iterator whose traits were not followed points to its first
        argument. This is wrong for an adaptor of another iterator."""
        first = type_.first
        if first is None or first.shape is not CLASS:
            return None
        self._binder.types.guesses += 1
        return pointer_to(first)

    def dereference(self, file: File, type_: Type) -> Type | None:
        if type_.shape is POINTER:
            return type_.first
        if type_.shape is not CLASS:
            return type_ if type_.shape is FUNCTION else None
        if not self._binder.classes.member(type_, "operator*", file):
            converted = self._as_pointer(file, type_)
            return type_ if converted is None else converted.first
        found = self.method(file, type_, "operator*")
        guessed = None if found else self._pointer_by_argument(type_)
        return found or (guessed and guessed.first)

    def conversions(self, file: File, type_: Type) -> list[Type | None]:
        """What a class converts itself to."""
        binder = self._binder
        instance = binder.classes.instance(type_, file)
        return [
            binder.types.declared(above.definition.file.entity(indexes[0]), above.type)
            for above in (binder.classes.ancestry(instance) if instance else ())
            if not above.definition.generated
            for name, indexes in above.definition.inner.names.items()
            if name.startswith("operator ")
            and not name.startswith(("operator new", "operator delete"))
            and not above.definition.file.decls[indexes[0]].flags & Flag.EXPLICIT
        ]

    def _as_pointer(self, file: File, type_: Type) -> Type | None:
        return next((t for t in self.conversions(file, type_) if t and t.shape is POINTER), None)

    def subscript(
        self, file: File, type_: Type, index: Sequence[Term], given: Substitution, scope: int
    ) -> Type | None:
        if type_.shape is POINTER:
            return type_.first
        arguments = self._binder.types.of_terms(file, index, given, scope) or [None]
        found = self.method(file, type_, "operator[]", arguments)
        converted = None if found or type_.shape is not CLASS else self._as_pointer(file, type_)
        return found or (converted and converted.first)

    def call(
        self, file: File, type_: Type | None, terms: Sequence[Term], given: Substitution, scope: int
    ) -> Type | None:
        target = type_.first if type_ is not None and type_.shape is POINTER else type_
        if target is not None and target.shape is FUNCTION:
            return target.first
        if type_ is not None and self._binder.classes.member(type_, "operator()", file):
            arguments = self._binder.types.of_terms(file, terms, given, scope)
            return self.method(file, type_, "operator()", arguments)
        return type_  # `(T)(x)` is a cast

    def element(self, file: File, range_: Type) -> Type | None:
        iterator = self.method(file, range_, "begin") or self._free(file, "begin", [range_])
        if iterator is None and range_.shape is POINTER:
            return range_.first  # an array
        return iterator and self.dereference(file, iterator)

    def _free(self, file: File, name: str, arguments: list[Type | None]) -> Type | None:
        """The result of a function that is found through its arguments."""
        binder = self._binder
        paths = {
            path: None
            for type_ in (t.first if t and t.shape is POINTER else t for t in arguments)
            if type_ is not None and type_.entity is not None
            for path in enclosing_paths(type_.entity.file.scopes[type_.entity.decl.scope].namespace)
        }
        candidates = [
            entity
            for path in paths
            for entity in binder.exports.visible(path + name, binder.view(file))
            if entity.kind is Kind.FUNCTION and binder.overloads.takes(entity, len(arguments))
        ]
        best, cost = binder.overloads.best(candidates, None, Call(arguments), file)
        fits = cost < IMPOSSIBLE
        return binder.types.result(best[0], None, (), arguments, file) if fits else None

    def part(self, file: File, whole: Type, position: int) -> Type | None:
        if whole.shape is POINTER:
            return whole.first
        instance = self._binder.classes.instance(whole, file)
        if instance is None:
            return None
        if whole.name in ("std::tuple", "std::array"):
            position = position if whole.name == "std::tuple" else 0
            return whole.arguments[position] if position < len(whole.arguments) else None
        for above in self._binder.classes.ancestry(instance):
            definition = above.definition
            named = () if definition.generated else definition.inner.names.values()
            fields = [
                entity
                for indexes in named
                for entity in map(definition.file.entity, indexes[:1])
                if entity.kind is Kind.MEMBER and not entity.decl.flags & Flag.STATIC
            ]
            if position < len(fields):
                return self._binder.types.declared(fields[position], above.type)
        return None

    def either(self, file: File, one: Type | None, other: Type | None) -> Type | None:
        if one is not None and other is not None and one.shape is BUILT_IN is other.shape:
            return one if one == other else self.binary(file, "+", one, other)
        if one is None or other is None or one.shape is BUILT_IN:
            return other or one
        if one.shape is POINTER is other.shape and one.first and other.first:
            is_derived = self._binder.classes.as_base(one.first, other.first.name, file)
            return other if is_derived else one
        return one

    def binary(
        self, file: File, operator: str, left: Type | None, right: Type | None
    ) -> Type | None:
        if left is None:
            return None
        if left.shape is CLASS or (right is not None and right.shape is CLASS):
            name = "operator" + operator
            if operator == "<<" and left.shape is CLASS:
                return left  # streams have too many overloads to be worth the search
            found = self.method(file, left, name, [right]) or self._free(file, name, [left, right])
            return found or (left if left.shape is CLASS else None)
        if left.shape is POINTER:
            return built_in("long") if right is not None and right.shape is POINTER else left
        if right is not None and right.shape is POINTER:
            return right
        if left.shape not in (BUILT_IN, ENUM):
            return None
        names = (
            [left.name] if right is None or operator in ("<<", ">>") else [left.name, right.name]
        )
        return built_in(max(("int", *(n for n in names if n in _WIDTHS)), key=_WIDTHS.index))

    def cast(self, file: File, target: Type | None, operand: Type | None) -> Type | None:
        """One of the profile's casts. Given a handle, as MLIR's types are, it gives a value."""
        if target is None or target.shape is POINTER:
            return target
        by_value = (
            operand is not None
            and operand.shape is CLASS
            and (self._binder.classes.as_base(target, operand.name, file) is not None)
        )
        return target if by_value else pointer_to(target)
