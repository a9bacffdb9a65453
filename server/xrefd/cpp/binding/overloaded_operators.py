"""Which function an operator's sign calls."""

from xrefd.cpp.binding.ancestry import ancestry
from xrefd.cpp.binding.arity import takes
from xrefd.cpp.binding.classes import members_of
from xrefd.cpp.binding.construction import parameter_type
from xrefd.cpp.binding.conversions import BY_USER, EXACT, PROMOTED, UNSURE, conversions_of, cost_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    PARAMETER,
    POINTER,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Substitution,
    Type,
)
from xrefd.cpp.binding.identity import overload_key
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.namespaces import in_namespaces, namespaces_of
from xrefd.cpp.binding.overloads import is_temporary
from xrefd.cpp.binding.packs import types_of
from xrefd.cpp.binding.qualified import through_using
from xrefd.cpp.binding.ranking import Arguments, best_of
from xrefd.cpp.binding.reads import note
from xrefd.cpp.binding.scopes import levels_of, surroundings
from xrefd.model.facts import Flag, Form, Use
from xrefd.model.symbols import TYPE_KINDS, Certainty, Kind
from xrefd.model.terms import Term

BUILT_IN_OPERATOR = Binding([], "the operator is built in, or is the standard library's")
UNKNOWN_OPERAND = Binding([], "the type of an operand is not known", Certainty.UNDECIDED)
REWRITTEN = {"operator!=": "operator=="} | {
    f"operator{s}": "operator<=>" for s in ["<", ">", "<=", ">="]
}
_ONLY_METHODS = frozenset({"operator=", "operator[]", "operator()", "operator->"})
_HOW = "the operator that fits the operands best"
_Types = tuple[Type | None, ...]


def operator_called(db: Db, file: File, use: Use, given: Substitution) -> Binding:
    guesses, terms = db.guesses, use.arguments or ()
    if use.base is None:
        return _literal(db, file, use, tuple(types_of(db, file, terms, given, use.scope)))
    left = db.type_of(file, use.base, given, use.scope)
    if use.name == "delete":
        return _destructor(db, file, left)
    if left is not None and left.shape is not CLASS and use.name in _ONLY_METHODS:
        return UNKNOWN_OPERAND if left.shape is PARAMETER else BUILT_IN_OPERATOR
    operands = (left, *[db.type_of(file, term, given, use.scope) for term in terms])
    for each in operands:
        if each is not None and (each.shape is CLASS or each.shape is ENUM):
            break
    else:
        is_open = any(each is None or each.shape is PARAMETER for each in operands)
        return UNKNOWN_OPERAND if is_open else BUILT_IN_OPERATOR
    if names_type(db, file, use.base):  # `(T) *p`
        return BUILT_IN_OPERATOR
    is_guessed = db.guesses != guesses
    is_moved = use.name == "operator=" and is_temporary(db, file, terms[0])
    binding = operator_for(db, file, use.name, use.scope, operands, is_moved=is_moved)
    if is_guessed and binding.entities and binding.certainty is Certainty.BOUND:
        return Binding(binding.entities, binding.how, Certainty.LIKELY, binding.owner)
    return binding


def names_type(db: Db, file: File, term: Term) -> bool:
    if not isinstance(term, int) or file.uses[term].arguments is not None:
        return False
    return any(
        (entity.generated.symbol.kind if entity.generated else entity.kind) in _NAMED_TYPES
        for entity in db.bind(file, term).entities
    )


_NAMED_TYPES = TYPE_KINDS - {Kind.TEMPLATE_PARAMETER}


def operator_for(
    db: Db, file: File, name: str, scope: int, operands: _Types, *, is_moved: bool = False
) -> Binding:
    around, known = surroundings(db, file, scope), file.memos.operators
    operands = tuple([each and each.bare for each in operands])
    key = name, around.namespace, around.nominated, is_moved, *operands
    if (found := known.get(key)) is None:
        found = _chosen(db, file, name, scope, operands, is_moved)
        if not found.entities and name in REWRITTEN:
            found = _chosen(db, file, REWRITTEN[name], scope, operands, is_moved)
        db.keep(known, key, found)
    return found


def _chosen(db: Db, file: File, name: str, scope: int, operands: _Types, is_moved: bool) -> Binding:
    left, rest = operands[0], operands[1:]
    if left is None or left.shape is PARAMETER:
        return UNKNOWN_OPERAND
    methods, owner = list[Entity](), None
    if left.shape is CLASS and (members := members_of(db, left, name, file)):
        methods, owner = through_using(db, members.entities, members.owner)
        methods = [e for e in methods if e.kind is Kind.METHOD and takes(e, len(rest))]
        if (
            name == "operator="
            and members.owner.name != left.name
            and not _is_used(members.entities)
        ):
            methods = []  # the compiler declares one, which hides those of the bases
    call = Arguments(rest, (), [is_moved] * (name == "operator="))
    best, cost = best_of(db, methods, owner, call, file)
    if name == "operator=" and str(left) == str(rest[0]):
        best = [each for each in best if cost < PROMOTED and not each.decl.template]
    if name not in _ONLY_METHODS and (cost > EXACT or None in rest):
        free = _free_operators(db, file, name, scope, operands)
        best_free, free_cost = best_of(db, free, None, Arguments(operands), file)
        if None in rest and best and best_free:
            best = best + best_free
        elif free_cost < cost:
            best, cost, owner = best_free, free_cost, None
    is_only_enums = not any(each is not None and each.shape is CLASS for each in operands)
    if not best or cost >= (PROMOTED if is_only_enums else 3 * BY_USER):
        return BUILT_IN_OPERATOR
    best.sort(key=lambda function: function.decl.flags & Flag.CONST)
    if len({overload_key(db, each) for each in best}) > 1:
        return Binding(
            best, "the operands do not tell its overloads apart", Certainty.UNDECIDED, owner
        )
    is_sure = None not in rest or len(methods) == 1
    is_sure = is_sure and (owner is not None or _takes_as_it_is(db, best[0], operands, file))
    return Binding(best, _HOW, Certainty.BOUND if is_sure else Certainty.LIKELY, owner)


def _is_used(members: list[Entity]) -> bool:
    return any(each.kind is Kind.USING for each in members)


def _free_operators(db: Db, file: File, name: str, scope: int, operands: _Types) -> list[Entity]:
    paths = namespaces_of(db, file, operands)
    found = dict.fromkeys(in_namespaces(db, file, paths, name, Form.PLAIN, wide=False))
    for level in levels_of(db, file, surroundings(db, file, scope), wide=False):
        if nearest := in_namespaces(db, file, level, name, Form.PLAIN, wide=False):
            found |= dict.fromkeys(nearest)
            break
    functions = [
        each for each in found if each.kind is Kind.FUNCTION and takes(each, len(operands))
    ]
    plain = [each for each in functions if _takes_as_it_is(db, each, operands, file)]
    # The library's own operators are not modelled, and a built-in one needs one conversion only.
    has_rival = any(each and _has_unseen_operators(db, each, file) for each in operands)
    return plain if plain or has_rival else [each for each in functions if not each.decl.template]


def _takes_as_it_is(db: Db, function: Entity, operands: _Types, asker: File) -> bool:
    """One of the classes or enums, with no conversion of a user's. A template that takes any type
    nearly always has a condition, which is not evaluated."""
    for position, operand in enumerate(operands):
        if operand is not None and (operand.shape is CLASS or operand.shape is ENUM):
            taken = parameter_type(db, function, position, None)
            if (
                taken
                and taken.shape is operand.shape
                and cost_of(db, taken, operand, asker) < UNSURE
            ):
                return True
    return False


def _has_unseen_operators(db: Db, operand: Type, asker: File) -> bool:
    if operand.shape is UNDECLARED or operand.name.startswith("std::"):
        return True
    return operand.shape is CLASS and bool(conversions_of(db, operand, asker))


def _literal(db: Db, file: File, use: Use, operands: _Types) -> Binding:
    is_text = operands[0] is not None and operands[0].shape is POINTER
    for level in levels_of(db, file, surroundings(db, file, use.scope), wide=False):
        found = in_namespaces(db, file, level, use.name, Form.PLAIN, wide=False)
        if found := [e for e in through_using(db, found, None)[0] if e.kind is Kind.FUNCTION]:
            found = [each for each in found if takes(each, 1 + is_text)] or found
            return Binding(best_of(db, found, None, Arguments(operands), file)[0][:1], _HOW)
    return Binding([], "no declaration of the suffix was found", Certainty.UNDECIDED)


def _destructor(db: Db, file: File, pointer: Type | None) -> Binding:
    """Where the class declares none, the nearest base's runs all the same."""
    deleted = pointer and pointer.first
    if deleted is None or deleted.shape is PARAMETER:
        return UNKNOWN_OPERAND
    for above in ancestry(db, instance_of(db, deleted, file) if deleted.shape is CLASS else None):
        note(file.reads, above.definition.decl.name)
        found = members_of(db, above.type, "~" + above.definition.decl.name, file)
        if found:
            return Binding(found.entities, "the destructor of the operand", owner=found.owner)
    return BUILT_IN_OPERATOR
