"""A function as the compiler reads it: with the macro calls that matter expanded in place.

The result is parsed and bound like any other code. A written name then means what its copies do,
and a name that only the expansion holds is shown at the call.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import GENERIC, Binding, Entity, File, Host, Substitution
from xrefd.cpp.binding.expansions import TreeHost, text_around
from xrefd.cpp.binding.macro_calls import MacroCall, Unit, calls_in, code_in, unit_of
from xrefd.model.facts import ACCESS_FORMS, NONE, Decl, Flag, Form, Use
from xrefd.model.sources import C_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import Kind, Place
from xrefd.text import word_around

if TYPE_CHECKING:
    from xrefd.cpp.macros.tokens import Token

LONGEST_EXPANSION = 200_000  # bytes, of all the calls in one function
_MEMORY_A_BYTE = 20  # in the units of `Db.weight`


class Made(NamedTuple):
    """A name that came out of a call."""

    token: "Token"
    call: MacroCall

    def written_in(self, path: str) -> "list[Token]":
        """Itself or the parts that it was pasted from, if they are among the call's arguments."""
        parts, call = self.token.parts or (self.token,), self.call
        return [part for part in parts if part.path == path and call.start < part.offset < call.end]


class Unfolded:
    def __init__(self, db: Db, written: File, unit: Unit, calls: list[MacroCall]) -> None:
        self._db, self._written, self._unit = db, written, unit
        self._runs: list[tuple[int, int]] = []  # where copied text starts, here and in the file
        self._copies: dict[int, list[int]] = {}  # of the names in the calls
        self._calls = calls
        self.made: dict[int, Made] = {}
        opening, closing = text_around(host := Host(written, unit.scope))
        text, source, at = bytearray(opening + b"\n"), db.text_of(written), unit.start
        for call in calls:
            self._runs.append((len(text), at))
            text += source[at : call.start]
            self._expand(call, source, text)
            at = call.end
        self._runs.append((len(text), at))
        text += source[at : unit.end] + closing
        is_c = suffix_of(written.path) in C_SUFFIXES
        self.file = db.derived_file(bytes(text), host, db.read(bytes(text), is_c=is_c))
        scope = written.scopes[unit.scope]
        top = scope.namespace.count("::") + (scope.kind is not Kind.NAMESPACE)
        self.file.top, self.file.origins = min(top, len(self.file.scopes) - 1), self._origins
        db.weight += _MEMORY_A_BYTE * len(text) * is_header(written.path)

    def _expand(self, call: MacroCall, source: bytes, text: bytearray) -> None:
        from xrefd.cpp.macros.sites import expand_call

        path, room = self._written.path, LONGEST_EXPANSION + self._unit.end - self._unit.start
        tokens = expand_call(TreeHost(self._db), path, call.start, call.end)
        if tokens is None or len(text) + sum(len(token.text) + 1 for token in tokens) > room:
            self._runs.append((len(text), call.start))
            self._calls = [each for each in self._calls if each is not call]
            text += source[call.start : call.end]
            return
        previous = None
        for token in tokens:
            text += b"" if previous and token.follows(previous) else b" "
            if token.is_name:
                made = self.made[len(text)] = Made(token, call)
                if not token.parts and made.written_in(path):
                    self._copies.setdefault(token.offset, []).append(len(text))
            text += token.text
            previous = token
        text += b" "

    def copies_of(self, offset: int) -> list[int]:
        """The uses here that stand for the written name."""
        if any(call.start <= offset < call.end for call in self._calls):
            offsets = self._copies.get(offset, [])
        else:
            here, there = self._runs[bisect_right(self._runs, offset, key=lambda run: run[1]) - 1]
            offsets = [offset - there + here]
        return [index for index in map(self.file.facts.use_at, offsets) if index != NONE]

    def uses_made(self, word: bytes) -> Iterator[tuple[int, Made]]:
        for offset, made in self.made.items():
            if made.token.text == word and (index := self.file.facts.use_at(offset)) != NONE:
                yield index, made

    def _origins(self, offset: int) -> tuple[Place, ...]:
        """A name that is not written in the function is at the call, and then in the macro."""
        path = self._written.path
        if (made := self.made.get(offset)) is None:
            here, there = self._runs[max(bisect_right(self._runs, (offset + 1,)) - 1, 0)]
            start, end = word_around(self.file.text or b"", offset)
            return (Place(path, offset - here + there, end - start),)
        if written := made.written_in(path):
            return (written[0].place,)
        call = Place(path, made.call.start, len(made.call.macro.decl.name.encode()))
        return (call,) if made.token.parts else (call, made.token.place)

    def bind(self, index: int, given: Substitution = GENERIC) -> Binding:
        """With the declarations of the file in place of their copies."""
        found = self._db.bind(self.file, index, given)
        entities = [self._as_written(e) if e.file is self.file else e for e in found.entities]
        how = found.how + ", once the macros are expanded"
        return Binding(entities, how, found.certainty, found.owner)

    def _as_written(self, entity: Entity) -> Entity:
        file, name, place = self._written, entity.decl.name, entity.places[0]
        index = file.facts.use_at(place.offset)
        if index != NONE and (use := file.uses[index]).form is Form.DECLARES and use.name == name:
            return file.entity(use.target)
        if entity.kind not in (Kind.LOCAL, Kind.PARAMETER):
            return entity
        known, key = file.memos.macro_locals, (place.offset, name)
        if key not in known:
            ordinal = code_in(self._db.text_of(file)).count(b"(", self._unit.start, place.offset)
            span = place.offset, place.offset, place.offset + place.length
            flags = Flag.DEFINITION | Flag.IN_BODY
            decl = Decl(name, entity.kind, *span, self._unit.inner, flags, ordinal=ordinal)
            known[key] = Entity(file, decl)
            known[key].made_by = entity
        return known[key]


def unfold(db: Db, file: File, unit: Unit, also: Iterable[MacroCall] = ()) -> Unfolded:
    """The opaque calls are expanded, and those of macros that the copy could not look up."""
    wanted, calls = {call.start for call in also}, list[MacroCall]()
    for call in calls_in(db, file, unit):
        is_undefined = call.macro.file is file and call.macro.decl.undefined_at != NONE
        is_outermost = not calls or call.start >= calls[-1].end
        if is_outermost and (call.is_opaque or is_undefined or call.start in wanted):
            calls.append(call)
    key, known = (unit.start, *(call.start for call in calls)), file.memos.unfolded
    if key not in known:
        known[key] = Unfolded(db, file, unit, calls)
    found: Unfolded = known[key]
    return found


def when_unfolded(db: Db, file: File, use: Use) -> Binding | None:
    """What the written name means, if a macro call may have a say in that."""
    unit = unit_of(db, file, use.scope, use.offset)
    if unit is None or not any(_may_affect(call, use) for call in calls_in(db, file, unit)):
        return None
    unfolded = unfold(db, file, unit)
    found = (unfolded.bind(index) for index in unfolded.copies_of(use.offset))
    return min((each for each in found if each.entities), key=lambda b: b.certainty, default=None)


def _may_affect(call: MacroCall, use: Use) -> bool:
    if not call.is_opaque or (call.start >= use.offset and use.arguments is None):
        return False
    traits = call.traits
    is_dependent = use.form in ACCESS_FORMS or use.base is not None
    return is_dependent or traits.pastes or traits.names_arguments or use.name in traits.declared


def is_named_by_macro(db: Db, file: File, use: Use) -> bool:
    """Is it in the arguments of one that may take it for a member?"""
    unit = unit_of(db, file, use.scope, use.offset)
    calls = calls_in(db, file, unit) if unit else ()
    return any(c.start < use.offset < c.end and c.traits.names_arguments for c in calls)


def function_written(db: Db, file: File, scope: int) -> str:
    """The name of the one function whose head a macro writes, if that is all it writes."""
    unit = unit_of(db, file, scope, 0)
    if unit is None or not any(call.is_opaque for call in calls_in(db, file, unit)[:3]):
        return ""
    made = unfold(db, file, unit).file
    decls = [d for d in made.decls if d.scope == made.top and d.kind is not Kind.PARAMETER]
    is_plain = len(decls) == 1 and decls[0].kind in (Kind.FUNCTION, Kind.METHOD)
    return decls[0].name if is_plain and decls[0].name.isidentifier() else ""


def locals_declared_at(db: Db, call: Place) -> list[Entity]:
    """Those that the function around the place gets from macros."""
    file = db.file(call.path)
    index = file.facts.use_at(call.offset)
    if index == NONE:
        return []
    scope = file.uses[index].scope
    if file.scopes[scope].kind is not Kind.FUNCTION:  # it writes the function's head
        heads = (n for n, each in enumerate(file.scopes) if index in each.macro_statements)
        scope = next(heads, scope)
    if (unit := unit_of(db, file, scope, call.offset)) is None:
        return []
    unfolded = unfold(db, file, unit)
    uses = [unfolded.file.facts.use_at(offset) for offset in unfolded.made]
    declaring = [i for i in uses if i != NONE and unfolded.file.uses[i].form is Form.DECLARES]
    return [each for i in declaring for each in unfolded.bind(i).entities if each.made_by]
