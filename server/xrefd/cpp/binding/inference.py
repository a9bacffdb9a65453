"""The types of terms."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from msgspec.structs import replace

from xrefd.cpp.binding import operators
from xrefd.cpp.binding.class_deduction import deduced_class
from xrefd.cpp.binding.construction import expected_type
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import (
    NO_TYPE,
    declared_type,
    declared_with,
    type_of_text,
    value_of_macro,
)
from xrefd.cpp.binding.deduction import arithmetic_name, result_of
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    FUNCTION,
    GENERIC,
    LIST,
    NAMESPACE,
    NO_TYPES,
    PARAMETER,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Instantiated,
    Referring,
    Substitution,
    Type,
    Typed,
    as_const,
    built_in,
    pointee,
    pointer_to,
    reference_to,
    some_enum_in,
)
from xrefd.cpp.binding.instances import substitution_of
from xrefd.cpp.binding.lambdas import passed_type
from xrefd.cpp.binding.memos import DEEPEST, MOST_STEPS
from xrefd.cpp.binding.names import qualified_name, type_named
from xrefd.cpp.binding.namespaces import OUT_OF_SIGHT
from xrefd.cpp.binding.outside import FROM_OUTSIDE, OF_OUTSIDE_CLASS
from xrefd.cpp.binding.overloaded_operators import names_type
from xrefd.cpp.binding.packs import types_of
from xrefd.cpp.binding.redeclarations import primary_of
from xrefd.cpp.binding.scopes import surroundings
from xrefd.cpp.binding.templates import fill
from xrefd.cpp.binding.traits import TRAITS
from xrefd.model import terms
from xrefd.model.containers import spelled
from xrefd.model.dialects import Generated
from xrefd.model.facts import ACCESS_FORMS, TYPE_FORMS, UNSPELLED_FORMS, Decl, Form, Use
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    RECORD_KINDS,
    TAG_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Kind,
)
from xrefd.model.terms import AUTO, THIS, BuiltIn, Compound, Special, Term

_LONGEST_TYPE = 12  # levels of template arguments
_ITEMS_TYPED = 3  # of a braced list, to tell it from a constructor's arguments
_VARIABLES = frozenset({Kind.LOCAL, Kind.PARAMETER})
_LIKELY, _UNDECIDED = Certainty.LIKELY, Certainty.UNDECIDED
_FIRST_UNSPELLED = min(UNSPELLED_FORMS)


def type_of(db: Db, file: File, term: Term | None, given: Substitution, scope: int) -> Type | None:
    if isinstance(term, int):
        if not given:
            known = file.memos.types
            typed = (
                known.get(term)
                or _known_for_local(file, term)
                or db.settle_use(known, term, NO_TYPE, _typed, file)
            )
            db.guesses += typed[1]
            return typed[0]
        if type(given) is Instantiated and given.file is file:
            typed = given.types.get(term) or db.settle_use(
                given.types, term, NO_TYPE, partial(_typed, given=given), file
            )
            db.guesses += typed[1]
            return typed[0]
    elif term is None or isinstance(term, Special):
        return _this(db, file, given, scope) if term is THIS else None
    elif isinstance(term, BuiltIn):
        return built_in(term.name)
    db.steps = db.steps + 1 if db.depth or db.is_in_budget else 0
    if db.depth > DEEPEST or db.steps > MOST_STEPS:
        db.meet_limit()
        return None
    db.depth += 1
    try:
        if isinstance(term, int):
            if file.uses[term].form >= _FIRST_UNSPELLED:
                return _of_unspelled(db, file, term, given)
            binding = db.bind(file, term, given)
            db.guesses += _is_guess(file, term, binding)
            return _of_binding(db, file, term, binding, given)
        return _of_compound(db, file, term, given, scope)
    finally:
        db.depth -= 1


def macro_arguments(
    db: Db, macro: Entity, file: File, call: Use, given: Substitution
) -> Substitution:
    types = [db.type_of(file, term, given, call.scope) for term in call.arguments or ()]
    return dict(zip(macro.parameters, types, strict=False))


def _known_for_local(file: File, index: int) -> Typed | None:
    """Each use of a variable has the type that its first use has settled."""
    use = file.uses[index]
    local = file.memos.entities.get(use.target) if use.arguments is None else None
    if local is None or local.kind not in _VARIABLES:
        return None
    by_macros = file.memos.macro_declared.get(use.scope)
    return None if by_macros is None or use.name in by_macros else file.memos.declared.get(local)


def _typed(db: Db, file: File, index: int, given: Substitution = GENERIC) -> Typed:
    if file.uses[index].form >= _FIRST_UNSPELLED:
        guesses = db.guesses
        return _of_unspelled(db, file, index, given), db.guesses != guesses
    binding, guesses = db.bind(file, index, given), db.guesses
    type_ = _of_binding(db, file, index, binding, given)
    return type_, db.guesses != guesses or _is_guess(file, index, binding)


def _is_guess(file: File, index: int, binding: Binding) -> bool:
    is_likely = binding.certainty is _LIKELY
    return is_likely and not _is_declared_in_passing(file.uses[index], binding)


def _is_declared_in_passing(use: Use, binding: Binding) -> bool:
    """`struct State *s;` declares the struct. Which definition that is depends on who asks."""
    if use.form is not Form.TAG or binding.how != OUT_OF_SIGHT:
        return False
    return binding.entities[0].kind in RECORD_KINDS and not binding.entities[0].decl.scope


def _of_unspelled(db: Db, file: File, index: int, given: Substitution) -> Type | None:
    use = file.uses[index]
    if use.base is None:  # a literal with a suffix
        return _of_function_called(db, db.bind(file, index, given))
    if use.form is not Form.OPERATOR:
        return type_of(db, file, use.base, given, use.scope)
    sign, rest = use.name.removeprefix("operator"), use.arguments or ()
    if sign == "co_await":
        operand = type_of(db, file, use.base, given, use.scope)
        return operand and operators.awaited(db, file, operand)
    operation: Compound = terms.Dereference(use.base)
    if sign == "[]":
        operation = terms.Subscript(use.base, rest)
    elif rest:
        operation = terms.Binary(sign, use.base, rest[0])
    return _of_compound(db, file, operation, given, use.scope)


def _of_function_called(db: Db, binding: Binding) -> Type | None:
    return declared_type(db, binding.entities[0], binding.owner) if binding.entities else None


def _this(db: Db, file: File, given: Substitution, scope: int) -> Type | None:
    for own in surroundings(db, file, scope).classes[:1]:
        return pointer_to((own.entity and given.get(own.entity)) or own)
    return None


def _of_compound(
    db: Db, file: File, term: Compound, given: Substitution, scope: int
) -> Type | None:
    def of(part: Term) -> Type | None:
        return type_of(db, file, part, given, scope)

    match term:
        case terms.Pointer():
            return pointer_to(of(term.operand), is_array=term.is_array)
        case terms.Const():
            return as_const(of(term.operand))
        case terms.Reference():
            kind = Referring.RVALUE if term.is_rvalue else Referring.LVALUE
            return reference_to(of(term.operand), kind)
        case terms.Value() | terms.Pack():
            return of(term.operand)
        case terms.Dereference():
            return (whole := of(term.operand)) and operators.dereference(db, file, whole)
        case terms.Subscript(operand, indexes):
            return (whole := of(operand)) and operators.subscript(
                db, file, whole, indexes, given, scope
            )
        case terms.Element():
            return (whole := of(term.operand)) and operators.element(db, file, whole)
        case terms.Part(operand, position):
            return (whole := of(operand)) and operators.part(db, file, whole, position)
        case terms.Call(operand, arguments):
            return (whole := of(operand)) and operators.call(
                db, file, whole, arguments, given, scope
            )
        case terms.Binary(operator, left, right):
            sides = of(left), of(right)
            is_cast = names_type(db, file, left)  # `(T) *p`
            return sides[0] if is_cast else operators.binary(db, file, operator, *sides)
        case terms.Either(left, right):
            return operators.either(db, file, of(left), of(right))
        case terms.Choice(condition, if_true, if_false):
            is_false = of(condition) == built_in("false")
            return of(if_false) if is_false else of(if_true) or of(if_false)
        case terms.Braces(items):
            return Type(LIST, arguments=tuple(map(of, items[:_ITEMS_TYPED])))
        case terms.Function(result, parameters):
            return Type(
                FUNCTION, arguments=tuple(types_of(db, file, (result, *parameters), given, scope))
            )
        case terms.Unsigned():
            width = of(term.operand)
            return built_in(
                "unsigned " + (width.name if width and width.shape is BUILT_IN else "long")
            )
        case terms.CastOrField(name, field):
            return of(name if names_type(db, file, name) else field)
        case terms.CastOrCall(name, argument):
            if names_type(db, file, name):
                return of(argument)
            return operators.call(db, file, of(name), [argument], given, scope)
        case terms.Expected(use, position):
            return expected_type(db, file, use, position, given)
        case terms.Passed():
            return passed_type(db, file, term, given)
        case terms.Selection():
            return _selected(term, of)
        case _:
            assert_never(term)


def _selected(selection: terms.Selection, of: Callable[[Term], Type | None]) -> Type | None:
    if (subject := of(selection.operand)) is None:
        return None
    name = arithmetic_name(subject) if subject.shape is BUILT_IN else str(subject)
    cases = list(zip(selection.types, selection.values, strict=False))
    picked = [value for type_, value in cases if str(of(type_)) == name]
    picked += [value for type_, value in cases if type_ is AUTO]
    return of(picked[0]) if picked else None


def _of_binding(
    db: Db, file: File, index: int, binding: Binding, given: Substitution
) -> Type | None:
    use = file.uses[index]
    if not binding.entities:
        return _of_unbound(db, file, index, binding, given)
    entity, owner = binding.entities[0], binding.owner
    kind = entity.kind
    if entity.generated is not None:
        return _of_generated(db, file, use, entity, entity.generated)
    if kind in FUNCTION_KINDS:
        return _of_function(db, file, use, binding, given)
    if kind in VARIABLE_KINDS:
        return _of_value(db, file, use, entity, owner, given)
    if kind is Kind.MACRO:
        return _of_macro(db, file, use, binding.entities, given)
    if kind is Kind.NAMESPACE:
        is_alias = entity.decl.type is not None
        return declared_type(db, entity) if is_alias else Type(NAMESPACE, entity.inner.namespace)
    arguments = None
    if use.template_arguments is not None:
        types = types_of(db, file, use.template_arguments, given, use.scope)
        arguments = tuple(map(_unless_too_long, types))
    if kind in TAG_KINDS:
        if _is_declared_in_passing(use, binding):
            forward = Entity(file, Decl(use.name, kind, use.offset, use.offset, use.offset, 0))
            return type_named(db, file.memos.generated.setdefault(("struct", use.name), forward))
        if owner and owner.entity is not None and owner.name == qualified_name(db, entity):
            if arguments is None:
                return owner  # the injected name
            entity, owner = primary_of(db, entity), owner.outer
        named = type_named(db, entity, arguments or (), owner)
        if arguments is None and use.arguments and entity.decl.template:
            passed = types_of(db, file, use.arguments, given, use.scope)
            return deduced_class(db, file, named, passed)
        return _with_no_arguments(db, entity, named) if arguments == () else named
    if kind is Kind.ALIAS and entity.decl.template and arguments is not None:
        inner = dict(substitution_of(db, owner, file))
        fill(db, entity, arguments, inner)
        return type_of(db, entity.file, entity.decl.type, inner, entity.decl.scope)
    if kind in (Kind.TEMPLATE_PARAMETER, Kind.MACRO_PARAMETER):
        return _of_parameter(entity, use, given, arguments)
    return _of_value(db, file, use, entity, owner, given)


def _with_no_arguments(db: Db, template: Entity, named: Type) -> Type:
    given = dict(substitution_of(db, named.outer, template.file))
    return replace(named, arguments=tuple(fill(db, template, (), given)) or (NO_TYPES,))


def _of_value(
    db: Db, file: File, use: Use, entity: Entity, owner: Type | None, given: Substitution
) -> Type | None:
    if given and (
        use.target >= 0 or entity.made_by
    ):  # a local of a template that is being instantiated
        type_ = declared_with(db, entity, given)
    else:
        type_ = declared_type(db, entity, owner)
    if use.arguments is None or entity.kind is Kind.ALIAS or use.form is Form.INITIALISER:
        return type_
    return operators.call(db, file, type_, use.arguments, given, use.scope)


def _of_unbound(
    db: Db, file: File, index: int, binding: Binding, given: Substitution
) -> Type | None:
    use, owner = file.uses[index], binding.owner
    explicit = types_of(db, file, use.template_arguments or (), given, use.scope)
    if explicit and use.arguments and use.name in db.profile.casts:
        return pointer_to(explicit[0])
    if binding.how == OF_OUTSIDE_CLASS and use.form in ACCESS_FORMS:
        return None if explicit else FROM_OUTSIDE
    if owner is not None and owner.shape is ENUM:
        return owner
    is_named = use.base is None or (owner and owner.shape is not CLASS)
    is_name = is_named and (
        use.form in TYPE_FORMS or (use.form is Form.PLAIN and use.arguments is None)
    )
    return Type(UNDECLARED, spelled(file.facts, index), None, tuple(explicit)) if is_name else None


def _of_generated(
    db: Db, file: File, use: Use, entity: Entity, generated: Generated
) -> Type | None:
    name = entity.generated_name
    if generated.is_class:
        return type_named(db, entity)
    if generated.symbol.kind is Kind.ENUM:
        return Type(ENUM, name)
    if generated.type:
        return type_of_text(db, generated.type, file)
    if use.form is Form.SCOPE:
        return Type(UNDECLARED, name)
    is_constant = generated.symbol.kind in (Kind.RECORD, Kind.ENUMERATOR)
    return some_enum_in(name.rpartition("::")[0]) if is_constant and not use.arguments else None


def _of_parameter(
    entity: Entity, use: Use, given: Substitution, arguments: tuple[Type | None, ...] | None
) -> Type | None:
    if entity not in given:
        return Type(PARAMETER, use.name, entity) if entity.kind is Kind.TEMPLATE_PARAMETER else None
    type_ = given[entity]
    if use.base is not None:
        return None  # a macro's parameter that names a member
    if type_ is not None and type_.entity is not None and arguments is not None:
        return Type(type_.shape, type_.name, type_.entity, arguments, type_.outer)
    return type_.first if type_ and type_.shape is FUNCTION and use.arguments else type_


def _of_function(
    db: Db, file: File, use: Use, binding: Binding, given: Substitution
) -> Type | None:
    entities, owner = binding.entities, binding.owner
    if use.arguments is None:
        return Type(FUNCTION, arguments=(declared_type(db, entities[0], owner),))
    explicit = types_of(db, file, use.template_arguments or (), given, use.scope)
    if not (explicit or entities[0].decl.template or binding.certainty is _UNDECIDED):
        return result_of(db, entities[0], owner, (), (), file)
    if explicit and use.name in db.profile.casts and use.arguments:
        operand = type_of(db, file, use.arguments[0], given, use.scope)
        return operators.cast(db, file, explicit[0], operand)
    if use.name in TRAITS and explicit:
        verdict = TRAITS[use.name](db, explicit[0], file)
        return built_in("bool" if verdict is None else str(verdict).lower())
    results = []
    for entity in entities if binding.certainty is _UNDECIDED else entities[:1]:
        written = use.arguments if entity.decl.template else ()
        arguments = types_of(db, file, written, given, use.scope)
        results.append(result_of(db, entity, owner, explicit, arguments, file))
    if len(results) > 1 and len(set(map(str, results))) > 1:
        db.guesses += 1
    return results[0]


def _of_macro(
    db: Db, file: File, use: Use, macros: list[Entity], given: Substitution
) -> Type | None:
    """Each arm of an `#if` may define it: the first whose type can be told is taken."""
    for macro in macros[:4]:
        decl, value = macro.decl, value_of_macro(macro)
        if decl.parameters is None:
            type_ = declared_type(db, macro)
            db.guesses += len(macros) > 1 and _arms_differ(db, type_, macros)
            if use.arguments is not None:
                type_ = operators.call(db, file, type_, use.arguments, given, use.scope)
        elif value is None or isinstance(value, (Special, BuiltIn)):
            type_ = type_of(db, macro.file, value, GENERIC, decl.scope)
        else:
            inner = macro_arguments(db, macro, file, use, given)
            type_ = type_of(db, macro.file, value, inner, decl.inner)
        if type_ is not None and type_.shape is not UNDECLARED:
            return type_
    return None


def _arms_differ(db: Db, type_: Type | None, macros: list[Entity]) -> bool:
    named = pointee(type_)
    others = (pointee(declared_type(db, macro)) for macro in macros[:4])
    if named is None or named.shape is not CLASS:
        return False
    return any(other and other.name != named.name for other in others)


def _unless_too_long(type_: Type | None) -> Type | None:
    depth, inner = 0, type_
    while inner is not None:
        depth, inner = depth + 1, inner.arguments[0] if inner.arguments else None
    return type_ if depth < _LONGEST_TYPE else None
