"""Choose among the overloads that lookup found: by the count of arguments, then by rank."""

from collections.abc import Callable
from itertools import filterfalse

from xrefd.cpp.binding.ancestry import ancestry
from xrefd.cpp.binding.arity import count_of, takes
from xrefd.cpp.binding.conversions import BY_USER, PROMOTED, UNSURE
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    NAMESPACE,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Referring,
    Substitution,
    Type,
    pointee,
)
from xrefd.cpp.binding.exports import visible
from xrefd.cpp.binding.identity import overload_key
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.namespaces import by_argument, in_namespaces
from xrefd.cpp.binding.overload_sets import ANY, MANY, OverloadSet
from xrefd.cpp.binding.packs import types_of
from xrefd.cpp.binding.qualified import through_using
from xrefd.cpp.binding.ranking import Arguments, best_of
from xrefd.cpp.binding.scopes import levels_of, surroundings
from xrefd.cpp.binding.templates import is_dependent
from xrefd.model.facts import Flag, Form, Key, Use
from xrefd.model.sources import is_header
from xrefd.model.symbols import FUNCTION_KINDS, TYPE_KINDS, VARIABLE_KINDS, Certainty, Kind
from xrefd.model.terms import Dereference, Either, Reference, Subscript, Term, without_const


def narrow(db: Db, file: File, use: Use, binding: Binding, given: Substitution) -> None:
    """Keep the functions that the call can mean; a tie of two symbols is undecided."""
    if isinstance(binding.entities, OverloadSet):
        _narrow_many(db, file, use, binding, given, binding.entities)
    else:
        _narrow(db, file, use, binding, given)


def _narrow(db: Db, file: File, use: Use, binding: Binding, given: Substitution) -> None:
    count = count_of(use.arguments or ())
    key = count, use.arguments is None, use.template_arguments is None, *binding.entities
    if settled := db.memos.settled_by_count.get(key):
        binding.entities = settled
        return
    functions = [entity for entity in binding.entities if entity.kind in FUNCTION_KINDS]
    is_free, cost = functions[0].kind is Kind.FUNCTION, None
    may_lean = is_free and is_header(file.path) and not functions[0].file.is_library
    functions = _with_templates_as_written(functions, use)
    if use.arguments is not None:
        fitting = [entity for entity in functions if takes(entity, count)]
        is_in_doubt = not fitting or (len(fitting) > 1 and use.template_arguments is None)
        if is_free and use.base is None and (is_in_doubt or _has_rival(db, file, use, functions)):
            extra = by_argument(db, file, use, given)
            fitting += [e for e in _without(extra, functions) if takes(e, count)]
        if count is not None and (may_lean or not _are_one(db, fitting)):
            guesses = db.guesses
            call = _arguments(db, file, use, given)
            best, cost = best_of(db, fitting, binding.owner, call, file)
            if may_lean and cost >= BY_USER:
                more = _with_templates_as_written(_of_includer(db, file, use, binding.owner), use)
                fitting += [e for e in _without(more, fitting) if takes(e, count)]
                best, cost = best_of(db, fitting, binding.owner, call, file)
            is_unsure = cost >= UNSURE and _has_unknown_parameter(db, best, binding.owner, count)
            if (is_unsure or db.guesses != guesses) and not _are_one(db, fitting):
                binding.certainty = max(binding.certainty, Certainty.LIKELY)
            fitting, cost = best, None if None in call.types else cost
        elif fitting and not is_free and _are_one(db, fitting):
            db.memos.settled_by_count[key] = sorted(fitting, key=_is_const)
        functions = fitting or functions
    binding.entities = sorted(functions, key=_is_const)
    if not _are_one(db, functions) and not _is_in_using(file, use):
        # No compiler would take a tie of exact matches, so each stands in an arm of an `#if`.
        is_together = all(function.file is functions[0].file for function in functions)
        is_each = cost is not None and cost < PROMOTED and is_together
        binding.certainty = Certainty.LIKELY if is_each else Certainty.UNDECIDED
        binding.how = "the types of the arguments do not tell its overloads apart"


def _has_rival(db: Db, file: File, use: Use, found: list[Entity]) -> bool:
    """In a namespace that an argument may bring in. This spares typing the arguments."""
    if not use.arguments or use.template_arguments is not None:
        return False
    key, known = (Key.IN_NAMESPACE + use.name,), file.memos.found
    if key not in known:
        known[key] = visible(db, key[0], db.view(file))
    return any(each not in found and not each.file.is_library for each in known[key])


def _has_unknown_parameter(db: Db, best: list[Entity], owner: Type | None, count: int) -> bool:
    """Such a function beats one that needs a conversion, though it may not fit at all."""
    types = (declared_type(db, each, owner) for one in best[:1] for each in one.parameters[:count])
    return any(type_ is None or type_.shape is UNDECLARED for type_ in types)


def _narrow_many(
    db: Db, file: File, use: Use, binding: Binding, given: Substitution, functions: OverloadSet
) -> None:
    # Lookup leaves in such a set what is declared after the use.
    is_ordered = use.base is None and binding.owner is None
    is_ordered = is_ordered and surroundings(db, file, use.scope).macro is None
    later = functions.count_after(file, use.offset) % len(functions) if is_ordered else 0

    def in_sight(some: list[Entity]) -> list[Entity]:
        return [e for e in some if not later or e.file is not file or e.decl.offset <= use.offset]

    if not (use.arguments and count_of(use.arguments)):
        binding.entities = in_sight(functions)
        _narrow(db, file, use, binding, given)
        return
    guesses = db.guesses
    call = _arguments(db, file, use, given)
    if db.guesses != guesses:
        binding.certainty = max(binding.certainty, Certainty.LIKELY)
    if best := _best_of_shortlist(db, file, use, binding, given, call, in_sight):
        binding.entities = sorted(best, key=_is_const)
        return
    written = file.path, file.scopes[use.scope].namespace, use.base is None, later
    key = *written, binding.owner, binding.certainty, *map(tuple, call)
    if key not in functions.narrowed:
        binding.entities = in_sight(functions)
        _narrow(db, file, use, binding, given)
        functions.narrowed[key] = binding.entities, binding.certainty, binding.how
    binding.entities, binding.certainty, binding.how = functions.narrowed[key]


def _best_of_shortlist(
    db: Db,
    file: File,
    use: Use,
    binding: Binding,
    given: Substitution,
    call: Arguments,
    in_sight: Callable[[list[Entity]], list[Entity]],
) -> list[Entity]:
    """A parameter that is a class, an enum or a pointer to one takes only that type or an heir,
    short of a user's conversion. So if one of the shortlist needs none, no other can win."""
    owner, functions = binding.owner, binding.entities
    if use.template_arguments is not None or (owner and (owner.arguments or owner.outer)):
        return []
    passed = [_classes_passed(db, argument, file) for argument in call.types]

    def shortlist(some: list[Entity]) -> list[Entity]:
        if not isinstance(some, OverloadSet):
            return some
        return some.shortlist(passed, lambda function, at: _class_taken(db, function, at))

    if len(short := shortlist(functions)) > MANY:
        return []
    short = in_sight(short)
    if functions[0].kind is Kind.FUNCTION and use.base is None:
        short += _without(shortlist(by_argument(db, file, use, given)), short)
    short = [each for each in short if takes(each, len(passed))]
    best, cost = best_of(db, _with_templates_as_written(short, use), owner, call, file)
    return best if cost < BY_USER - len(passed) and _are_one(db, best) else []


def _classes_passed(db: Db, argument: Type | None, asker: File) -> list[str] | None:
    if argument is not None and argument.shape is BUILT_IN:
        return None if argument.name in ("0", "nullptr") else []
    named = pointee(argument)
    if named is None or named.shape not in (CLASS, ENUM) or named.name.endswith("::"):
        return None
    instance = instance_of(db, named, asker) if named.shape is CLASS else None
    return [named.name, *(each.type.name for each in ancestry(db, instance))]


def _class_taken(db: Db, function: Entity, position: int) -> str:
    parameters = function.parameters[position : position + 1]
    named = pointee(declared_type(db, parameters[0])) if parameters else None
    is_plain = named and named.shape in (CLASS, ENUM) and not is_dependent(named)
    return named.name if named and is_plain else ANY


def _of_includer(db: Db, file: File, use: Use, owner: Type | None) -> list[Entity]:
    """A header may count on overloads that only the file that includes it brings in."""
    if owner is not None and owner.shape is NAMESPACE:
        levels = [[owner.name]]
    else:
        levels = levels_of(db, file, surroundings(db, file, use.scope), wide=True)
    for level in levels:
        if found := in_namespaces(db, file, level, use.name, use.form, wide=True):
            return [e for e in through_using(db, found, None)[0] if e.kind is Kind.FUNCTION]
    return []


def _arguments(db: Db, file: File, use: Use, given: Substitution) -> Arguments:
    terms = use.arguments or ()
    return Arguments(
        types_of(db, file, terms, given, use.scope),
        types_of(db, file, use.template_arguments or (), given, use.scope),
        [is_temporary(db, file, term) for term in terms],
    )


def is_temporary(db: Db, file: File, term: Term) -> bool:
    if not isinstance(term, int):
        return not isinstance(term, (Dereference, Subscript, Either))
    if (use := file.uses[term]).form is Form.CAST:
        return isinstance(use.base, Reference) and use.base.is_rvalue
    if use.form is Form.OPERATOR:
        return use.name != "operator[]" and (use.name != "operator*" or bool(use.arguments))
    binding = db.bind(file, term)
    found = binding.entities[0] if binding.entities else None
    if use.arguments is None:
        return found is not None and found.kind not in VARIABLE_KINDS
    if found is None or found.kind in TYPE_KINDS or found.decl.type is None:
        return True
    if isinstance(result := without_const(found.decl.type), int):
        guesses = db.guesses
        type_, db.guesses = declared_type(db, found, binding.owner), guesses
        # Traits may hide what an iterator's `reference` is.
        is_named_so = found.file.uses[result].name.endswith("reference")
        return not is_named_so and (type_ is None or type_.reference is not Referring.LVALUE)
    return not (isinstance(result, Reference) and not result.is_rvalue)


def _is_in_using(file: File, use: Use) -> bool:
    """`using Base::f;` names every overload."""
    if use.arguments is not None or use.base is None:
        return False
    scope = file.scopes[use.scope]
    named = scope.names.get(use.name) or file.facts.exports.get(scope.namespace + use.name, [])
    return any(file.decls[index].offset == use.offset for index in named)


def _are_one(db: Db, functions: list[Entity]) -> bool:
    if len(functions) < 2:
        return True
    first = overload_key(db, functions[0])
    return all(overload_key(db, other) == first for other in functions[1:])


def _with_templates_as_written(functions: list[Entity], use: Use) -> list[Entity]:
    # `template <> void f(int)` is the template itself.
    functions = [entity for entity in functions if entity.decl.template != ()] or functions
    if use.template_arguments is not None:
        return [entity for entity in functions if entity.decl.template] or functions
    return functions


def _without(functions: list[Entity], others: list[Entity]) -> list[Entity]:
    return list(filterfalse(set(others).__contains__, functions))


def _is_const(function: Entity) -> int:
    return function.decl.flags & Flag.CONST
