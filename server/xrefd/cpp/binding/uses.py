"""Bind a use to its declarations, by the rule that its form calls for."""

from operator import attrgetter

from xrefd.cpp.binding.construction import constructor_called
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    GENERIC,
    UNDECLARED,
    Binding,
    File,
    Substitution,
)
from xrefd.cpp.binding.macro_calls import declared_by_macros
from xrefd.cpp.binding.namespaces import A_MACRO, by_argument, in_directive, macros_at
from xrefd.cpp.binding.operators import receiver_of
from xrefd.cpp.binding.outside import is_outside, of_outside_class
from xrefd.cpp.binding.overloaded_operators import operator_called
from xrefd.cpp.binding.overloads import narrow
from xrefd.cpp.binding.qualified import (
    OF_THE_LIBRARY,
    after_qualifier,
    declaring_class,
    guess_member,
    in_class,
    through_using,
)
from xrefd.cpp.binding.reads import note
from xrefd.cpp.binding.scopes import surroundings
from xrefd.cpp.binding.unfolding import when_unfolded
from xrefd.cpp.binding.unqualified import unqualified
from xrefd.model.facts import ACCESS_FORMS, NONE, UNSPELLED_FORMS, Form, Use
from xrefd.model.symbols import FUNCTION_KINDS, LOCAL_KINDS, VARIABLE_KINDS, Certainty, Kind
from xrefd.model.terms import Term

_KIND = attrgetter("kind")
_SETTLED_KINDS = frozenset(Kind) - FUNCTION_KINDS - {Kind.USING}
_PLAIN_LOCALS = LOCAL_KINDS - {Kind.LABEL}
_HOW_SETTLED = dict.fromkeys(Form, "declared in an enclosing block") | {
    Form.DECLARES: "this is its declaration"
}
_NO_CALL = Binding([], "it calls nothing that the tree declares")
_CIRCULAR = Binding([], "its meaning depends on itself", Certainty.UNDECIDED)
_DECLARES, _MACRO, _BOUND, _USING = Form.DECLARES, Form.MACRO, Certainty.BOUND, Kind.USING


def bind(db: Db, file: File, index: int, given: Substitution = GENERIC) -> Binding:
    known = file.memos.bindings
    if not given and (binding := known.get(index)):
        return binding
    use = file.uses[index]
    if use.target != NONE and (entity := file.entity(use.target)).kind in _PLAIN_LOCALS:
        is_plain = use.arguments is None and use.name not in declared_by_macros(db, file, use.scope)
        if is_plain or use.form is _DECLARES or entity.kind not in VARIABLE_KINDS:
            return Binding([entity], _HOW_SETTLED[use.form])  # most uses, and quicker than a memo
    if given:
        return _bind(db, file, index, given)
    return db.settle_use(known, index, _CIRCULAR, _bind, file)


def _bind(db: Db, file: File, index: int, given: Substitution = GENERIC) -> Binding:
    use = file.uses[index]
    if use.form in UNSPELLED_FORMS:
        return _bind_unspelled(db, file, index, given)
    if use.name not in file.reads:
        note(file.reads, use.name)
    is_lone = use.base is None and use.form is not _DECLARES
    if is_lone and use.name in declared_by_macros(db, file, use.scope):
        declared = when_unfolded(db, file, use)
        if declared and declared.entities[0].made_by:
            return declared
    binding = _as_written(db, file, use, given)
    if binding.certainty is _BOUND or given or file.origins:
        return binding
    if binding.owner is not None and binding.owner.name.startswith("std::"):
        return binding
    if surroundings(db, file, use.scope).macro:
        return binding
    unfolded = when_unfolded(db, file, use)
    return unfolded if unfolded and unfolded.certainty < binding.certainty else binding


def _bind_unspelled(db: Db, file: File, index: int, given: Substitution) -> Binding:
    use = file.uses[index]
    if use.form is Form.OPERATOR:
        return operator_called(db, file, use, given)
    is_made = use.form in (Form.BRACED, Form.DIRECT)
    return (constructor_called(db, file, index, given) if is_made else None) or _NO_CALL


def _as_written(db: Db, file: File, use: Use, given: Substitution) -> Binding:
    if use.target != NONE:
        entity = file.entity(use.target)
        is_label = entity.kind is Kind.LABEL and use.name.isupper()  # `CASE_CONVERT:`
        is_called = entity.kind in VARIABLE_KINDS and use.arguments is not None
        macros = macros_at(db, file, use, wide=False) if is_label or is_called else []
        if macros and (is_label or macros[0].decl.parameters is not None):
            return Binding(macros, A_MACRO)
        binding = Binding([entity], _HOW_SETTLED[use.form])
        if entity.kind is not _USING:
            return binding
    elif use.form in ACCESS_FORMS:
        binding = _bind_member(db, file, use, given)
    elif use.base is not None:
        binding = after_qualifier(db, file, use, given)
    elif use.form is _MACRO:
        binding = in_directive(db, file, use)
    else:
        binding = unqualified(db, file, use, given)
    entities = binding.entities
    if len(entities) == 1 and entities[0].kind in _SETTLED_KINDS:
        return binding
    has_using = type(entities) is list and _USING in map(_KIND, entities)
    if has_using:
        entities, binding.owner = through_using(db, entities, binding.owner)
        binding.entities = entities
        if not entities and (entities := list(by_argument(db, file, use, given))):
            binding = Binding(entities, "found in the namespace of an argument", Certainty.LIKELY)
        elif not entities:
            binding.certainty = Certainty.UNDECIDED
            binding.how = "a `using` declaration names something that was not found"
    if entities and entities[0].kind in FUNCTION_KINDS:
        narrow(db, file, use, binding, given)
        if has_using:
            binding.owner = declaring_class(db, file, binding.entities[0], binding.owner)
    return binding


def _bind_member(db: Db, file: File, use: Use, given: Substitution) -> Binding:
    guesses = db.guesses
    receiver = receiver_of(db, file, use, given)
    if receiver is not None and receiver.shape in (CLASS, ENUM):
        is_guessed = db.guesses != guesses
        binding = in_class(db, file, use, receiver)
        binding.is_broken &= not is_guessed
        if is_guessed and binding.certainty is _BOUND:
            binding.certainty = Certainty.LIKELY
            binding.how = "a member of the class that the receiver is likely to be"
        return binding
    if receiver is not None and receiver.shape is UNDECLARED and receiver.name.startswith("std::"):
        return Binding([], OF_THE_LIBRARY, Certainty.UNDECIDED, receiver)
    is_foreign = receiver is not None and not given and is_outside(db, receiver, file)
    if receiver and is_foreign and not _is_undeclared_variable(db, file, use.base):
        return of_outside_class(receiver)
    stop = f"`{receiver}` is not a known class" if receiver else "the receiver's type is not known"
    return guess_member(db, file, use, stop)


def _is_undeclared_variable(db: Db, file: File, term: Term | None) -> bool:
    """A macro may have declared it, with any type."""
    if not isinstance(term, int) or (use := file.uses[term]).form is not Form.PLAIN:
        return False
    return use.arguments is None and not db.bind(file, term).entities
