"""What is done to the object that a use stands for: it is read, changed, or handed out.

The syntax settles an assignment. For the rest the value is followed outwards, from each use to its
`user`, until a declaration or a macro's body tells.
"""

from typing import NamedTuple

from xrefd.cpp.binding import library_calls as library
from xrefd.cpp.binding.classes import members_of
from xrefd.cpp.binding.construction import callee_of, expected_type, is_base, parameter_type
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type, value_of_macro
from xrefd.cpp.binding.entities import (
    CLASS,
    GENERIC,
    POINTER,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Referring,
    Substitution,
    Type,
)
from xrefd.cpp.binding.methods import Access, access_by, is_constant
from xrefd.model.facts import NONE, Flag, Form, Use
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Role
from xrefd.model.terms import AUTO, Const, Either, Pack, Reference, Term, is_deduced
from xrefd.text import word_offsets

_READ, _WRITE, _ADDRESS = Role.READ, Role.WRITE, Role.ADDRESS
_STRENGTH = {_READ: 0, _ADDRESS: 1, _WRITE: 2}
_MOST_STEPS = 100
_DEFINITIONS_HEARD = 4  # of a macro, which each arm of an `#if` may define


class Effect(NamedTuple):
    role: Role
    how: str = ""  # if the syntax alone does not show it
    last: int = NONE  # the use that still stands for the object, where nothing takes its value


READS = Effect(_READ)


def effect_on(db: Db, file: File, index: int, given: Substitution = GENERIC) -> Effect:
    guesses, effect = db.guesses, _Follower(db, file, given).of_object(index)
    if effect.how and effect.role is not _READ and is_constant(db, file, index, given):
        effect = READS
    db.guesses = guesses
    return effect


def _holds(term: Term, index: int) -> bool:
    if type(term) is Either:
        return _holds(term.left, index) or _holds(term.right, index)
    return term == index or (type(term) is Pack and term.operand == index)


def _position(user: Use, index: int) -> int:
    arguments = user.arguments or ()
    if index in arguments:
        return arguments.index(index)
    return next((at for at, term in enumerate(arguments) if _holds(term, index)), NONE)


def _lends(type_: Type | None) -> bool:
    """Is it a reference through which the object can be changed?"""
    return type_ is not None and type_.reference is Referring.LVALUE and not type_.is_const


def _points_to_mutable(type_: Type | None) -> bool:
    return (
        type_ is not None and type_.shape is POINTER and not (type_.first and type_.first.is_const)
    )


class _Follower:
    __slots__ = ("db", "file", "given", "steps")

    def __init__(self, db: Db, file: File, given: Substitution) -> None:
        self.db, self.file, self.given, self.steps = db, file, given, 0

    def _type(self, term: Term | None, use: Use) -> Type | None:
        return self.db.type_of(self.file, term, self.given, use.scope)

    def _is_array(self, index: int) -> bool:
        use = self.file.uses[index]
        is_variable = use.arguments is None or use.name == "operator[]"
        type_ = self._type(index, use) if is_variable else None
        return type_ is not None and type_.is_array

    def of_object(self, index: int) -> Effect:
        use, self.steps = self.file.uses[index], self.steps + 1
        if not use.user:
            is_changed = use.role is _WRITE or use.role is _ADDRESS
            return Effect(use.role) if is_changed else Effect(_READ, "", index)
        if self.steps > _MOST_STEPS:
            return READS
        at = index + use.user
        user = self.file.uses[at]
        form, position = user.form, _position(user, index)
        if form is Form.OPERATOR:
            return self._as_operand(index, at, position + 1)
        if form is Form.CAST:
            return self.of_object(at)
        if form is Form.COPIED:
            return self._as_initialiser(index, user)
        if position != NONE:
            return self._as_argument(index, at, position)
        if form is Form.DOT:
            return self._as_receiver(at)
        if form is Form.ARROW:
            return self._as_receiver(at) if self._holds_target(index, "operator->") else READS
        if form is Form.RANGE:
            return self._as_range(index, user)
        return Effect(use.role) if is_base(user, index) and use.role is _WRITE else READS

    def _as_receiver(self, at: int) -> Effect:
        user, binding = self.file.uses[at], self.db.bind(self.file, at, self.given)
        member = binding.entities[0] if binding.entities else None
        if user.arguments is None:
            is_apart = member and (
                member.decl.flags & Flag.STATIC or type(member.decl.type) is Reference
            )
            return READS if is_apart else self.of_object(at)
        if member is not None and member.kind not in FUNCTION_KINDS:
            return READS
        return self._through_method(at, binding, user.name)

    def _through_method(self, at: int, method: Binding, name: str) -> Effect:
        access = access_by(self.db, self.file, method, name)
        if access is Access.READS:
            return READS
        if access is Access.CHANGES:
            return Effect(_WRITE, name)
        if access is Access.UNKNOWN:
            return Effect(_ADDRESS, f"{name}, whose declaration was not found")
        effect = self.of_object(at) if access is Access.GIVES_PART else self._of_iterator(at)
        return (
            effect if effect.how or effect.role is _READ else Effect(effect.role, f"through {name}")
        )

    def _of_iterator(self, index: int) -> Effect:
        """Or of a pointer into the object."""
        use, self.steps = self.file.uses[index], self.steps + 1
        if not use.user or self.steps > _MOST_STEPS:
            return READS
        user = self.file.uses[at := index + use.user]
        position = _position(user, index)
        if user.form is Form.OPERATOR:
            if user.name in ("operator+", "operator-"):
                return self._of_iterator(at)
            is_target = user.name in ("operator*", "operator[]") and position == NONE
            return self.of_object(at) if is_target else READS
        if user.form is Form.COPIED:
            is_const = self._is_const_iterator(user.base)
            return (
                READS
                if is_const
                else Effect(_ADDRESS, _kept(user, "an iterator or a pointer into it is "))
            )
        if position == NONE:
            return self._as_receiver(at) if user.form is Form.ARROW else READS
        if user.form is not Form.DOT and position in library.CHANGING_FUNCTIONS.get(user.name, ()):
            return Effect(_WRITE, f"passed to {user.name}")
        wanted = expected_type(self.db, self.file, at, position, self.given)
        return (
            Effect(_ADDRESS, f"passed to {user.name}")
            if use.name == "data" and _points_to_mutable(wanted)
            else READS
        )

    def _is_const_iterator(self, type_: Term | None) -> bool:
        type_ = type_.operand if type(type_) is Const else type_
        if isinstance(type_, int):
            return "const" in self.file.uses[type_].name.lower()
        return type(getattr(type_, "operand", None)) is Const

    def _holds_target(self, index: int, operator: str) -> bool:
        """Is what `[]`, `*` or `->` gives a part of the object, and not something it points to?"""
        type_ = self._type(index, self.file.uses[index])
        if type_ is None or type_.shape not in (CLASS, POINTER):
            return operator == "operator[]"
        if type_.shape is POINTER:
            return type_.is_array
        if type_.name.startswith("std::"):
            return type_.name not in library.POINTING_CLASSES
        members = members_of(self.db, type_, operator, self.file)
        kinds = (
            {bool(each.decl.flags & Flag.CONST) for each in members.entities} if members else set()
        )
        return False in kinds and (operator == "operator[]" or True in kinds)

    def _as_operand(self, index: int, at: int, position: int) -> Effect:
        user = self.file.uses[at]
        sign = user.name.removeprefix("operator")
        if sign == "[]" or (sign == "*" and not user.arguments):
            return (
                self.of_object(at)
                if not position and self._holds_target(index, user.name)
                else READS
            )
        left = self._type(user.base, user) if sign in ("<<", ">>") else None
        if left is None or left.shape not in (CLASS, UNDECLARED):
            is_stream = sign == ">>" and self._starts_with_stream(user)
            return Effect(_WRITE, sign) if is_stream and position else READS
        binding = self.db.bind(self.file, at, self.given)
        if not binding.entities:
            is_changed = self._starts_with_stream(user) and (sign == ">>" or not position)
            return Effect(_WRITE, sign) if is_changed else READS
        function = binding.entities[0]
        if function.kind is Kind.METHOD and not position:
            return self._through_method(at, binding, sign)
        position -= function.kind is Kind.METHOD
        is_lent = _lends(parameter_type(self.db, function, position, binding.owner))
        return Effect(_WRITE, sign) if is_lent else READS

    def _starts_with_stream(self, shift: Use) -> bool:
        """One of the standard library's, whose operators are not modelled."""
        first = shift.base
        while isinstance(first, int) and self.file.uses[first].name == shift.name:
            first = self.file.uses[first].base
        type_ = self._type(first, shift)
        name = type_.name if type_ is not None and type_.shape is UNDECLARED else ""
        return name.endswith(("stream", "cin"))

    def _as_range(self, index: int, loop: Use) -> Effect:
        [variable] = loop.arguments or (AUTO,)
        if type(variable) is not Reference or type(variable.operand) is Const:
            return READS
        range_ = self._type(index, loop)
        members = (
            range_ and range_.shape is CLASS and members_of(self.db, range_, "begin", self.file)
        )
        is_view = members and all(each.decl.flags & Flag.CONST for each in members.entities)
        return READS if is_view else Effect(_ADDRESS, "a loop takes references to its elements")

    def _as_initialiser(self, index: int, user: Use) -> Effect:
        written = user.base
        if type(written) is Reference:
            is_lent = type(written.operand) is not Const and (
                not written.is_rvalue or is_deduced(written)
            )
        elif is_deduced(written):
            is_lent = self._is_array(index)
        else:
            wanted = self._type(written, user)
            is_lent = _lends(wanted) or (_points_to_mutable(wanted) and self._is_array(index))
        return Effect(_ADDRESS, _kept(user)) if is_lent else READS

    def _as_argument(self, index: int, at: int, position: int) -> Effect:
        db, file, user = self.db, self.file, self.file.uses[at]
        binding = db.bind(file, at, self.given)
        first = binding.entities[0] if binding.entities else None
        if first is not None and first.kind is Kind.MACRO:
            return self._as_macro_argument(index, at, position, binding.entities)
        if user.form is Form.PLAIN and (effect := self._by_name(index, user, position, first)):
            return effect
        if callee := callee_of(db, file, at, self.given):
            wanted = [_taken(db, each, position, callee.owner) for each in callee.entities]
        elif user.form is Form.BRACED:
            wanted = [expected_type(db, file, at, position, self.given)]
        elif first is None:  # a function of the system takes an array by its address
            is_array = user.form is Form.PLAIN and position == 0 and self._is_array(index)
            return (
                Effect(_ADDRESS, f"passed to {user.name}")
                if is_array and user.name not in library.READING_C_FUNCTIONS
                else READS
            )
        else:
            wanted = [self._taken_by_value(first, binding.owner, user, position)]
        is_lent = any(map(_lends, wanted))
        if is_lent or (any(map(_points_to_mutable, wanted)) and self._is_array(index)):
            verb = "bound to" if user.form is Form.INITIALISER and not callee else "passed to"
            return Effect(_ADDRESS, f"{verb} {user.name}" if user.name else "bound in a list")
        return READS

    def _taken_by_value(
        self, called: Entity, owner: Type | None, user: Use, position: int
    ) -> Type | None:
        """By a member that is being initialised, a pointer to a function, or a function object."""
        type_ = declared_type(self.db, called, owner) if called.kind in _VALUE_KINDS else None
        if user.form is Form.INITIALISER:
            return type_
        members = type_ and members_of(self.db, type_, "operator()", self.file)
        taken = members and parameter_type(self.db, members.entities[0], position, members.owner)
        if taken:
            return taken
        while type_ is not None and type_.shape in (CLASS, POINTER):
            type_ = type_.first
        return next(iter(type_.arguments[position + 1 :]), None) if type_ else None

    def _by_name(
        self, index: int, call: Use, position: int, callee: Entity | None
    ) -> Effect | None:
        """For the standard library, and for templates that take any range under its names."""
        is_library = callee is None or callee.file.is_library
        if position in library.CHANGING_FUNCTIONS.get(call.name, ()):
            value = self._type(index, call)
            is_object = value is not None and (
                value.is_array or (value.shape is CLASS and "iterator" not in value.name)
            )
            is_swap = call.name in library.ASSIGNING_FUNCTIONS
            is_wrapper = callee and callee.kind is Kind.FUNCTION and callee.decl.template
            if (is_library or is_wrapper) and (is_swap or is_object):
                return Effect(_WRITE, f"passed to {call.name}")
        elif is_library and call.name in library.LENDING_FUNCTIONS:
            return Effect(_ADDRESS, f"passed to {call.name}")
        elif is_library and call.name == "move" and len(call.arguments or ()) == 1:
            value = self._type(index, call)
            return Effect(_ADDRESS, "moved from") if value and value.shape is CLASS else READS
        elif is_library and call.name == "get" and call.template_arguments:
            return self.of_object(index + self.file.uses[index].user)
        return READS if callee is not None and callee.file.is_library else None

    def _as_macro_argument(
        self, index: int, at: int, position: int, macros: list[Entity]
    ) -> Effect:
        use, effects = self.file.uses[index], []
        for macro in macros[:_DEFINITIONS_HEARD]:
            if position < len(macro.decl.parameters or ()):
                type_, known = self._type(index, use), macro.file.memos.summaries
                key = macro, position, type_
                effects.append(known.get(key) or self.db.settle(known, key, READS, _in_macro, *key))
        if any(effect.last != NONE for effect in effects):
            effects.append(self.of_object(at))
            effects = [effects[-1], *(effect._replace(last=NONE) for effect in effects[:-1])]
        return _strongest(effects)


_VALUE_KINDS = frozenset({Kind.MEMBER, Kind.LOCAL, Kind.PARAMETER, Kind.GLOBAL})


def _taken(db: Db, function: Entity, position: int, owner: Type | None) -> Type | None:
    """A reference to a class that was not found is a reference all the same."""
    taken = parameter_type(db, function, position, owner)
    for parameter in function.parameters[position : position + 1] if taken is None else ():
        written = parameter.decl.type
        if type(written) is Reference and not written.is_rvalue:
            is_const = type(written.operand) is Const
            return Type(UNDECLARED, is_const=is_const, reference=Referring.LVALUE)
    is_forwarded = taken and function.decl.template and _is_rvalue(function, position)
    return None if is_forwarded else taken


def _is_rvalue(function: Entity, position: int) -> bool:
    written = function.parameters[position].decl.type
    return type(written) is Reference and written.is_rvalue


def _kept(user: Use, subject: str = "") -> str:
    return subject + ("returned" if user.name == "return" else f"bound to {user.name}")


def _strongest(effects: list[Effect]) -> Effect:
    return max(effects, key=lambda effect: _STRENGTH[effect.role], default=READS)


def _in_macro(db: Db, macro: Entity, position: int, type_: Type | None) -> Effect:
    """`last` is set if the macro stands for the argument, or for a part of it."""
    file, parameter, value = macro.file, macro.parameters[position], value_of_macro(macro)
    name, effects = parameter.decl.name.encode(), []
    for offset in word_offsets(db.text_of(file), name, parameter.decl.end, macro.decl.end):
        if (index := file.facts.use_at(offset)) != NONE and file.uses[index].base is None:
            effects.append(_Follower(db, file, {parameter: type_}).of_object(index))
    is_value = value is not None and any(e.last != NONE and _holds(value, e.last) for e in effects)
    role = _strongest(effects).role
    return Effect(
        role, "" if role is _READ else f"in macro {macro.decl.name}", 0 if is_value else NONE
    )
