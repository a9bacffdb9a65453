"""What a written name becomes in each expansion that holds it. An edit to it changes them all."""

from collections.abc import Iterator
from typing import NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Binding, Entity, File
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.macro_bodies import calls_of, copies_in_call, may_see
from xrefd.cpp.binding.macro_calls import calls_in, unit_of
from xrefd.cpp.binding.unfolding import is_named_by_macro, starts_argument, unfold
from xrefd.model.facts import ACCESS_FORMS, NONE, Form, Use
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import Certainty, Kind, Place, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import cpp_entity_of
from xrefd.semantics.through_macros import local_in_expansions
from xrefd.text import word_offsets

_LONGEST_GAP = 80
MOST_CALLS = 3000  # of the macros that lead to one name


class Copy(NamedTuple):
    call: Place
    symbols: tuple[Symbol, ...]  # none if it is not surely bound
    pasted_into: str = ""  # the name that it is only a part of
    is_dropped: bool = False  # the call makes no use of it


def copies_of(now: Analysis, place: Place) -> list[Copy] | None:
    """Empty if no expansion can change its meaning, and None if there are too many."""
    db = now.db
    file = db.file(place.path) if suffix_of(place.path) in CPP_SUFFIXES else None
    if file is None or (index := file.facts.use_at(place.offset)) == NONE:
        return []
    use, scope = file.uses[index], file.scopes[file.uses[index].scope]
    if scope.kind is not Kind.MACRO:
        return list(_of_argument(db, file, use))
    is_placed = use.form in ACCESS_FORMS or use.base is not None or use.target != NONE
    if is_placed and db.bind(file, index).certainty is Certainty.BOUND:
        return []
    copies, macro = [], file.entity(scope.owner)
    for number, (caller, call, macros) in enumerate(_calls_leading_to(db, macro)):
        if number == MOST_CALLS:
            return None
        db.sources.check_cancelled()
        at = Place(caller.path, call.offset, len(call.name.encode()))
        found = copies_in_call(db, caller, call, place, macros)
        copies += [Copy(at, _symbols(db, caller, each)) for each in found]
        if not found and not is_placed and unit_of(db, caller, call.scope, call.offset):
            copies.append(Copy(at, (), is_dropped=True))
    return copies


def _symbols(db: Db, asker: File, binding: Binding) -> tuple[Symbol, ...]:
    sure = binding.entities if binding.certainty is Certainty.BOUND else ()
    return tuple(symbol_of(db, entity, asker) for entity in sure)


def _of_argument(db: Db, file: File, use: Use) -> Iterator[Copy]:
    unit = unit_of(db, file, use.scope, use.offset)
    around = [c for c in calls_in(db, file, unit) if c.start < use.offset < c.end] if unit else []
    telling = [
        call
        for call in around
        if (use.name in call.traits.words and use.base is None)
        or (use.offset, use.name) in call.named
        or (call.traits.pastes and _is_at_edge(db.text_of(file), use))
    ]
    if unit is None or not telling:
        return
    unfolded, call = unfold(db, file, unit, around[:1]), Place(file.path, around[0].start, 1)
    for index in unfolded.copies_of(use.offset):
        if unfolded.file.uses[index].form is not Form.LOOSE:
            yield Copy(call, _symbols(db, file, unfolded.bind(index)))
    for made in unfolded.made.values():
        if (
            any(part.offset == use.offset for part in made.written_in(file.path))
            and made.token.parts
        ):
            yield Copy(call, (), made.token.text.decode(errors="replace"))


def _is_at_edge(text: bytes, use: Use) -> bool:
    """Of an argument: only there can it be pasted."""
    end = use.offset + len(use.name.encode())
    is_last = text[end : end + _LONGEST_GAP].lstrip().startswith((b")", b","))
    return is_last or starts_argument(text, use.offset)


def _calls_leading_to(db: Db, macro: Entity) -> Iterator[tuple[File, Use, tuple[Entity, ...]]]:
    """Those outside macros, each with the macros on the way."""
    ways, seen = list[tuple[Entity, ...]]([(macro,)]), {macro}
    for way in ways:
        for path in db.files_with_word(way[-1].decl.name):
            for call in calls_of(db, way[-1], path) if may_see(db, path, way[-1]) else ():
                caller = db.file(path)
                scope = caller.scopes[call.scope]
                if scope.kind is not Kind.MACRO:
                    yield caller, call, way
                elif (outer := caller.entity(scope.owner)) not in seen:
                    seen.add(outer)
                    ways.append((*way, outer))


def names_that_macros_bind(now: Analysis, symbol: Symbol) -> Iterator[Place]:
    """The places that may name the symbol once a macro is expanded, whatever they seem to name."""
    db, entity, word = now.db, cpp_entity_of(now, symbol), symbol.name.encode()
    if entity is not None and entity.kind in (Kind.LOCAL, Kind.PARAMETER):
        yield from (made.token.place for _, _, made, _ in local_in_expansions(db, entity))
    elif entity is not None and entity.is_member:
        for path in [p for p in db.files_with_word(symbol.name) if may_see(db, p, entity)]:
            now.trim()
            for offset in word_offsets(now.workspace.text(path), word):
                if starts_argument(now.workspace.text(path), offset):
                    file = now.db.file(path)
                    index = file.facts.use_at(offset)
                    if index != NONE and is_named_by_macro(now.db, file, file.uses[index]):
                        yield Place(path, offset, len(word))
