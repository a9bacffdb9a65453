"""Bind a use to its declarations, by the rule that its form calls for."""

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    GENERIC,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Substitution,
)
from xrefd.cpp.binding.inference import macro_arguments
from xrefd.cpp.binding.namespaces import A_MACRO, in_directive, macros_at
from xrefd.cpp.binding.operators import receiver_of
from xrefd.cpp.binding.outside import is_outside, of_outside_class
from xrefd.cpp.binding.overloads import narrow
from xrefd.cpp.binding.qualified import (
    OF_THE_LIBRARY,
    after_qualifier,
    declaring_class,
    guess_member,
    in_class,
    through_using,
)
from xrefd.cpp.binding.reads import Read, note
from xrefd.cpp.binding.scopes import surroundings
from xrefd.cpp.binding.unqualified import unqualified
from xrefd.model.facts import ACCESS_FORMS, NONE, Form, Use
from xrefd.model.sources import CPP_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, LOCAL_KINDS, Certainty, Kind, Role
from xrefd.model.terms import Term
from xrefd.text import word_offsets

_KIND = attrgetter("kind")
_MACRO_CALLS_TRIED = 6
_SETTLED_KINDS = frozenset(Kind) - FUNCTION_KINDS - {Kind.USING}
_PLAIN_LOCALS = LOCAL_KINDS - {Kind.LABEL}
_HOW_SETTLED = dict.fromkeys(Form, "declared in an enclosing block") | {
    Form.DECLARES: "this is its declaration"
}
_CIRCULAR = Binding([], "its meaning depends on itself", Certainty.UNDECIDED)


def bind(db: Db, file: File, index: int, given: Substitution = GENERIC) -> Binding:
    known = file.memos.bindings
    if not given and (binding := known.get(index)):
        return binding
    use = file.uses[index]
    if use.target != NONE and (entity := file.entity(use.target)).kind in _PLAIN_LOCALS:
        return Binding([entity], _HOW_SETTLED[use.form])  # most uses, and quicker than a memo
    if given:
        return _bind(db, file, index, given)
    return db.settle_use(known, index, _CIRCULAR, _bind, file)


def _bind(db: Db, file: File, index: int, given: Substitution = GENERIC) -> Binding:
    use = file.uses[index]
    if use.name not in file.reads:
        note(file.reads, use.name)
    if use.target != NONE:
        entity = file.entity(use.target)
        may_be_macro = entity.kind is Kind.LABEL and use.name.isupper()  # `CASE_CONVERT:`
        if may_be_macro and (macros := macros_at(db, file, use, wide=False)):
            return Binding(macros, A_MACRO)
        binding = Binding([entity], _HOW_SETTLED[use.form])
        if entity.kind is not Kind.USING:
            return binding
    elif use.form in ACCESS_FORMS:
        binding = _bind_member(db, file, use, given)
    elif use.base is not None:
        binding = after_qualifier(db, file, use, given)
    elif use.form is Form.MACRO:
        binding = in_directive(db, file, use)
    else:
        binding = unqualified(db, file, use, given)
    entities = binding.entities
    if len(entities) == 1 and entities[0].kind in _SETTLED_KINDS:
        return binding
    has_using = type(entities) is list and Kind.USING in map(_KIND, entities)
    if has_using:
        entities, binding.owner = through_using(db, entities, binding.owner)
        binding.entities = entities
        if not entities:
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
        if is_guessed and binding.certainty is Certainty.BOUND:
            binding.certainty = Certainty.LIKELY
            binding.how = "a member of the class that the receiver is likely to be"
        return binding
    if receiver is not None and receiver.shape is UNDECLARED and receiver.name.startswith("std::"):
        return Binding([], OF_THE_LIBRARY, Certainty.UNDECIDED, receiver)
    is_foreign = receiver is not None and not given and is_outside(db, receiver, file)
    if receiver and is_foreign and not _is_undeclared_variable(db, file, use.base):
        return of_outside_class(receiver)
    stop = f"`{receiver}` is not a known class" if receiver else "the receiver's type is not known"
    binding = guess_member(db, file, use, stop)
    macro = surroundings(db, file, use.scope).macro
    if macro is not None and macro.decl.parameters and not binding.entities and not given:
        return _bind_by_calls(db, macro, use) or binding
    return binding


def _is_undeclared_variable(db: Db, file: File, term: Term | None) -> bool:
    """A macro may have declared it, with any type."""
    if not isinstance(term, int) or (use := file.uses[term]).form is not Form.PLAIN:
        return False
    return use.arguments is None and not db.bind(file, term).entities


def _bind_by_calls(db: Db, macro: Entity, use: Use) -> Binding | None:
    """A macro's parameter has no type, but its calls show what it is given."""
    for caller, call in islice(_calls_of(db, macro), _MACRO_CALLS_TRIED):
        given = macro_arguments(db, macro, caller, call, GENERIC)
        binding = _bind(db, macro.file, macro.file.facts.use_at(use.offset), given)
        if binding.entities:
            binding.certainty = max(binding.certainty, Certainty.LIKELY)
            binding.how = "a member of the class that a call of the macro passes"
            return binding
    return None


def _calls_of(db: Db, macro: Entity) -> Iterator[tuple[File, Use]]:
    """Those in its own file come first."""
    name, home = macro.decl.name, macro.file

    def paths() -> Iterator[str]:
        yield home.path
        note(db.reads, Read.WORD + name)
        others = (p for p in db.files_with_word(name) if suffix_of(p) in CPP_SUFFIXES)
        yield from (path for path in others if path != home.path and may_see(path))

    def may_see(path: str) -> bool:
        graph = db.graph
        is_everywhere = is_header(path) or graph.holds(graph.per_target(), home.path)
        return is_everywhere or graph.holds(graph.view(path), home.path)

    for path in paths():
        if suffix_of(path) not in CPP_SUFFIXES:
            continue
        note(home.reads if path == home.path else db.reads, Read.TEXT + path)
        if path != home.path:
            db.borrow(path)
        for offset in word_offsets(db.sources.text(path), name.encode()):
            caller = db.file(path)
            index = caller.facts.use_at(offset)
            call = None if index == NONE else caller.uses[index]
            if call is None or not call.arguments or call.role is Role.DEFINITION:
                continue
            is_in_macro = caller.scopes[call.scope].kind is Kind.MACRO
            if not is_in_macro and macro in db.bind(caller, index).entities:
                yield caller, call
