"""A name in a macro's body that only a call gives a meaning to."""

import re
from collections.abc import Iterator
from itertools import islice

from xrefd.cpp.binding.classes import members_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import GENERIC, Binding, Entity, File
from xrefd.cpp.binding.exports import declared_in
from xrefd.cpp.binding.inference import macro_arguments
from xrefd.cpp.binding.macro_calls import calls_in, declared_by_macros, unit_of
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.binding.reads import Read, note
from xrefd.cpp.binding.scopes import surroundings
from xrefd.cpp.binding.unfolding import AS_DEFINED, Forced, is_open, unfold
from xrefd.model.facts import ACCESS_FORMS, NONE, Form, Key, Use
from xrefd.model.sources import CPP_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import LOCAL_KINDS, Certainty, Kind, Place
from xrefd.text import word_offsets

OWN_CALLS_TRIED, OTHER_CALLS_TRIED = 24, 6
_MOST_FAILURES = 2
BY_ITS_CALLS = "what the macro's calls make of it"
_FIELD_PATH = re.compile(rb"\w++\s++\w++(?:(?:\.|->)\w++|\[\w*+\])++\s*+(?:/.*)?")


def bind_fully(db: Db, file: File, index: int) -> Binding:
    """Inference never asks this: macros that call each other would have it go round in circles."""
    binding = db.bind(file, index)
    if binding.certainty is Certainty.BOUND or file.origins:
        return binding
    macro = surroundings(db, file, file.uses[index].scope).macro
    if macro is None or (binding.owner is not None and binding.owner.name.startswith("std::")):
        return binding
    known, key = file.memos.summaries, ("by calls", index)
    found: Binding | None = known.get(key)
    return found or db.keep(known, key, _by_calls(db, macro, index, binding) or binding)


def _by_calls(db: Db, macro: Entity, index: int, guess: Binding) -> Binding | None:
    """The calls in the macro's own file are all heard, and the first of any other file."""
    file, use = macro.file, macro.file.uses[index]
    is_path = _FIELD_PATH.fullmatch(db.text_of(file), macro.decl.offset, macro.decl.end) is not None
    is_typed = use.form in ACCESS_FORMS and bool(macro.decl.parameters)
    may_ask_others = not guess.entities and (is_path or is_typed)
    if use.form is Form.MACRO or (is_header(file.path) and not may_ask_others):
        return None
    note(file.reads, Read.TEXT + file.path)
    calls = _first_calls(db, macro)
    found: list[Binding] = []
    for number, call in enumerate(calls):
        if number - len(found) < _MOST_FAILURES:
            found += filter(None, [_in_call(db, macro, index, file, call, may_unfold=True)])
    if found:
        entities = list(dict.fromkeys(each.entities[0] for each in found))
        is_whole = len(found) == len(calls) <= OWN_CALLS_TRIED and not is_header(file.path)
        is_sure = is_whole and len(entities) == 1
        if entities[0].kind in LOCAL_KINDS and not is_sure:
            return None  # each caller has its own
        certainty = max(each.certainty for each in found) if is_sure else Certainty.LIKELY
        named = found[0].entities if len(entities) == 1 else entities
        return Binding(named, BY_ITS_CALLS, certainty, found[0].owner)
    if not may_ask_others:
        return None
    for caller, call in islice(_calls_elsewhere(db, macro), OTHER_CALLS_TRIED):
        binding = _in_call(db, macro, index, caller, call, may_unfold=is_path)
        if binding and binding.entities[0].kind not in LOCAL_KINDS:
            how = "what a call of the macro makes of it"
            return Binding(binding.entities, how, Certainty.LIKELY, binding.owner)
    return None


def _first_calls(db: Db, macro: Entity) -> list[Use]:
    known, key = macro.file.memos.summaries, ("calls", macro)
    if (calls := known.get(key)) is None:
        first = islice(calls_of(db, macro, macro.file.path), OWN_CALLS_TRIED + 1)
        calls = db.keep(known, key, list(first))
    return list(calls)


def _in_call(
    db: Db, macro: Entity, index: int, caller: File, call: Use, *, may_unfold: bool
) -> Binding | None:
    """The types of the arguments mostly tell, which spares an expansion."""
    use = macro.file.uses[index]
    if caller.scopes[call.scope].kind is Kind.MACRO:
        return None
    if use.form in ACCESS_FORMS and call.arguments and macro.decl.parameters:
        typed = db.bind(macro.file, index, macro_arguments(db, macro, caller, call, GENERIC))
        if typed.entities and (typed.certainty is Certainty.BOUND or not may_unfold):
            return typed
    if use.base is None and not _may_declare(db, caller, call, use.name):
        return None
    place = Place(macro.file.path, use.offset, len(use.name.encode()))
    bindings = copies_in_call(db, caller, call, place, (macro,)) if may_unfold else ()
    return next((each for each in bindings if each.entities), None)


def _may_declare(db: Db, caller: File, call: Use, name: str) -> bool:
    """Can the name mean more at the call than it does at the top level?"""
    unit = unit_of(db, caller, call.scope, call.offset)
    if unit is None or call.form in ACCESS_FORMS:
        return unit is not None
    spelled = word_offsets(db.text_of(caller), name.encode(), unit.start, call.offset)
    if next(spelled, 0) or name in declared_by_macros(db, caller, call.scope):
        return True
    classes = surroundings(db, caller, call.scope).classes
    return any(members_of(db, each, name, caller) for each in classes)


def copies_in_call(
    db: Db, caller: File, call: Use, name: Place, macros: tuple[Entity, ...]
) -> list[Binding]:
    """Of a name in the body of the first macro, which the call leads to through the rest."""
    unit = unit_of(db, caller, call.scope, call.offset)
    calls = calls_in(db, caller, unit) if unit else []
    around = [each for each in calls if each.start <= call.offset < each.end]
    if unit is None or not around:
        return []
    word = db.sources.text(name.path)[name.offset : name.offset + name.length]
    is_plain = all(len(declared_in(m.file, Key.MACRO + m.decl.name)) == 1 for m in macros)
    open_macros = {macro for macro in {each.macro for each in calls} if is_open(db, macro)}
    needed = [each for each in calls if each.macro in open_macros]
    alone = Forced((*dict.fromkeys(each.macro for each in needed), *macros), are_alone=True)
    for forced in (AS_DEFINED if is_plain else Forced(macros), alone):
        unfolded = unfold(
            db, caller, unit, [*(around[-1:] if forced.are_alone else around), *needed], forced
        )
        if copies := [
            unfolded.bind(index)
            for index, made in unfolded.uses_made(word)
            if made.token.place == name and not made.token.parts
            if made.call.start <= call.offset < made.call.end
            if unfolded.file.uses[index].form is not Form.LOOSE
            if not forced.are_alone or unfolded.file.uses[index].form in ACCESS_FORMS
        ]:
            return copies
    return []


def calls_of(db: Db, macro: Entity, path: str) -> Iterator[Use]:
    """Those in one file, with any in the bodies of other macros."""
    for offset in word_offsets(db.sources.text(path), macro.decl.name.encode()):
        caller = db.file(path)
        index = caller.facts.use_at(offset)
        call = None if index == NONE else caller.uses[index]
        if (
            call is None
            or call.form is Form.MACRO
            or (caller is macro.file and offset == macro.decl.offset)
        ):
            continue
        # A macro that is passed to a list has no parentheses.
        asked = Use(call.name, offset, call.scope, Form.PLAIN, call.role, arguments=())
        if (
            macro in macros_at(db, caller, asked, wide=False)
            or (is_header(path) and macro in macros_at(db, caller, asked, wide=True))
            or macro in db.bind(caller, index).entities
        ):
            yield call


def may_see(db: Db, path: str, macro: Entity) -> bool:
    graph, home = db.graph, macro.file.path
    if suffix_of(path) not in CPP_SUFFIXES:
        return False
    is_everywhere = is_header(path) or graph.holds(graph.per_target(), home)
    return is_everywhere or graph.holds(graph.view(path), home)


def _calls_elsewhere(db: Db, macro: Entity) -> Iterator[tuple[File, Use]]:
    note(db.reads, Read.WORD + macro.decl.name)
    for path in db.files_with_word(macro.decl.name):
        if path != macro.file.path and may_see(db, path, macro):
            note(db.reads, Read.TEXT + path)
            db.borrow(path)
            for call in calls_of(db, macro, path):
                if db.file(path).scopes[call.scope].kind is not Kind.MACRO:
                    yield db.file(path), call
