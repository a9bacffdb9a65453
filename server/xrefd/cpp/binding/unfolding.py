"""A function as the compiler reads it: with the macro calls that matter expanded in place.

The result is parsed and bound like any other code. A written name then means what its copies do,
and a name that only the expansion holds is shown at the call.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import value_of_macro
from xrefd.cpp.binding.entities import GENERIC, Binding, Entity, File, Host, Substitution
from xrefd.cpp.binding.expansions import TreeHost, text_around
from xrefd.cpp.binding.macro_calls import MacroCall, Unit, calls_between, calls_in, code_in, unit_of
from xrefd.cpp.binding.macro_traits import traits_of
from xrefd.model.facts import ACCESS_FORMS, NONE, UNSPELLED_FORMS, Decl, Flag, Form, Use
from xrefd.model.sources import C_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import Certainty, Kind, Place
from xrefd.model.terms import Term, parts_of
from xrefd.text import word_around

if TYPE_CHECKING:
    from xrefd.cpp.macros.tokens import Token

LONGEST_EXPANSION = 200_000  # bytes, of all the calls in one function
_MOST_TERMS_FOLLOWED = 40
_LONGEST_GAP = 80
_MEMORY_A_BYTE = 20  # in the units of `Db.weight`


class Made(NamedTuple):
    """A name that came out of a call."""

    token: "Token"
    call: MacroCall

    def written_in(self, path: str) -> "list[Token]":
        """Itself or the parts that it was pasted from, if they are among the call's arguments."""
        parts, call = self.token.parts or (self.token,), self.call
        return [part for part in parts if part.path == path and call.start < part.offset < call.end]


class Forced(NamedTuple):
    """Definitions to expand by, though another arm of an `#if` would be taken."""

    macros: tuple[Entity, ...] = ()
    are_alone: bool = False  # so that no other macro can drop what they pass to it


AS_DEFINED = Forced()


class Unfolded:
    def __init__(
        self, db: Db, written: File, unit: Unit, calls: list[MacroCall], forced: Forced = AS_DEFINED
    ) -> None:
        self._forced = forced
        self._db, self._written, self._unit = db, written, unit
        self._runs: list[tuple[int, int]] = []  # where copied text starts, here and in the file
        self._copies: dict[int, list[int]] = {}  # of the names in the calls
        self._calls = calls
        self._spans: list[tuple[int, int, MacroCall]] = []  # of the expansions here
        self.made: dict[int, Made] = {}
        opening, closing = text_around(host := Host(written, unit.scope))
        text, source, at = bytearray(opening + b"\n"), db.text_of(written), unit.start
        for call in calls:
            self._runs.append((len(text), at))
            text += source[at : call.start]
            start = len(text)
            self._expand(call, source, text)
            self._spans.append((start, len(text), call))
            at = call.end
        self._runs.append((len(text), at))
        text += source[at : unit.end] + b"}" * source.endswith(b"{", 0, unit.end) + closing
        is_c = suffix_of(written.path) in C_SUFFIXES
        self.file = db.derived_file(bytes(text), host, db.read(bytes(text), is_c=is_c))
        scope = written.scopes[unit.scope]
        top = scope.namespace.count("::") + (scope.kind is not Kind.NAMESPACE)
        self.file.top, self.file.origins = min(top, len(self.file.scopes) - 1), self._origins
        db.weight += _MEMORY_A_BYTE * len(text) * is_header(written.path)

    def _expand(self, call: MacroCall, source: bytes, text: bytearray) -> None:
        from xrefd.cpp.macros.preprocessor import Preprocessor
        from xrefd.cpp.macros.sites import expand_call
        from xrefd.cpp.macros.tokens import Written, tokenize

        path, room = self._written.path, LONGEST_EXPANSION + self._unit.end - self._unit.start
        known, key = self._written.memos.summaries, ("state", source.rfind(b"#", 0, call.start))
        if key not in known:
            host = TreeHost(self._db)
            known[key] = Preprocessor(host, path, call.start, end_of=host.end_of)
        preprocessor: Preprocessor = known[key]
        macros = self._forced.macros
        if call.macro.file is not self._written and call.macro.decl.undefined_at != NONE:
            macros = (call.macro, *macros)  # an includer's, which it undefines after the include
        forced = ((macro.file.path, macro.decl.offset) for macro in macros)
        preprocessor.restart(forced, alone=self._forced.are_alone)
        written = tokenize(source, path, call.start, call.end, Written.IN_TEXT)
        tokens = expand_call(preprocessor, written)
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

    def call_at(self, offset: int) -> MacroCall | None:
        """The one that the text here came out of."""
        before = bisect_right(self._spans, offset, key=lambda span: span[0])
        return next((call for _, end, call in self._spans[:before][-1:] if offset < end), None)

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
        is_declared = self.file.uses[index].form is Form.DECLARES
        return Binding(entities, how, found.certainty, found.owner, is_declared_here=is_declared)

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


def unfold(
    db: Db, file: File, unit: Unit, also: Iterable[MacroCall] = (), forced: Forced = AS_DEFINED
) -> Unfolded:
    """The calls that may declare are expanded, and those of macros that the copy could not look
    up. All calls of a wanted macro are too, so that a function has few expansions."""
    wanted = {_place_of(call.macro) for call in also}
    calls = outermost(
        call
        for call in calls_in(db, file, unit)
        if _place_of(call.macro) in wanted
        or (not forced.are_alone and (call.may_declare or _is_undefined_later(file, call.macro)))
    )
    key, known = (unit, forced, *(call.start for call in calls)), file.memos.unfolded
    if key not in known:
        known[key] = Unfolded(db, file, unit, calls, forced)
    found: Unfolded = known[key]
    return found


def _place_of(macro: Entity) -> tuple[str, int]:
    """An includer that was let go of, and loaded again, has new entities."""
    return macro.file.path, macro.decl.offset


def _is_undefined_later(file: File, macro: Entity) -> bool:
    return macro.file is file and macro.decl.undefined_at != NONE


def when_unfolded(db: Db, file: File, use: Use) -> Binding | None:
    """What the written name means, if a macro call may have a say in that."""
    rests_on = set() if use.base is None else _macros_behind(db, file, use.base)
    unit = unit_of(db, file, use.scope, use.offset) if rests_on or use.base is None else None
    if unit is None:
        return None
    calls = calls_in(db, file, unit)
    if use.base is None:
        calls = [call for call in calls if _may_give_meaning(call, use)]
    else:
        places = set(map(_place_of, rests_on))
        calls = [call for call in calls if _place_of(call.macro) in places]
    unfolded = unfold(db, file, unit, calls) if calls else None
    found = [unfolded.bind(index) for index in unfolded.copies_of(use.offset)] if unfolded else []
    return min((each for each in found if each.entities), key=lambda b: b.certainty, default=None)


def _may_give_meaning(call: MacroCall, use: Use) -> bool:
    traits = call.traits
    if call.start >= use.offset:
        return False
    if use.offset < call.end:
        is_named = any(name == use.name for _, name in call.named)
        return (
            is_named or use.name in traits.words or (call.has_statements and use.form is Form.LOOSE)
        )
    is_part = ((traits.pastes and word in use.name) or word == use.name for _, word in call.named)
    return use.name in traits.declared or (traits.leaks and any(is_part))


def _macros_behind(db: Db, file: File, receiver: Term) -> set[Entity]:
    """Those that the receiver's type rests on, and that their arguments' types do not settle."""
    macros, pending = set(), list[Term | None]([receiver])
    for term in islice(pending, _MOST_TERMS_FOLLOWED):
        if not isinstance(term, int):
            pending += parts_of(term) if term is not None else ()
            continue
        use = file.uses[term]
        pending += [use.base, *(use.template_arguments or ())]
        for entity in db.bind(file, term).entities[:1] if use.form not in UNSPELLED_FORMS else ():
            if entity.kind is Kind.MACRO:
                traits = traits_of(db, file, entity)
                if (
                    traits.pastes
                    or traits.named
                    or traits.is_fragment
                    or use.form in ACCESS_FORMS
                    or is_open(db, entity)
                ):
                    macros.add(entity)
                pending += use.arguments or ()
            elif entity.file is file and entity.kind in (Kind.LOCAL, Kind.PARAMETER):
                pending += [entity.decl.type, entity.decl.value]
    return macros


def is_open(db: Db, macro: Entity) -> bool:
    """Does its value rest on a name that only its caller declares, as `(&J->fold)` does?"""
    known, key = macro.file.memos.summaries, ("open", macro)
    if key not in known:
        file, pending, found = macro.file, [value_of_macro(macro)], False
        for term in islice(pending, _MOST_TERMS_FOLLOWED):
            if not isinstance(term, int):
                pending += parts_of(term) if term is not None else ()
                continue
            use = file.uses[term]
            pending += [use.base, *(use.arguments or ())]
            if (
                use.form is Form.PLAIN
                and (use.base, use.arguments) == (None, None)
                and use.target == NONE
            ):
                found |= db.bind(file, term).certainty is not Certainty.BOUND
        return db.keep(known, key, found) is True
    return known[key] is True


def starts_argument(text: bytes, offset: int) -> bool:
    return text[max(offset - _LONGEST_GAP, 0) : offset].rstrip().endswith((b"(", b","))


def is_named_by_macro(db: Db, file: File, use: Use) -> bool:
    """Is it in the arguments of one that may take it for a member?"""
    is_first = starts_argument(db.text_of(file), use.offset)
    unit = unit_of(db, file, use.scope, use.offset) if is_first else None
    return any(
        (use.offset, use.name) in c.named for c in (calls_in(db, file, unit) if unit else ())
    )


def written_head(db: Db, file: File, scope: int) -> Entity | None:
    """The function that macros begin for this body, as `TEST(Suite, Name) {` does. Its own body is
    empty, and heads that read alike share it."""
    if (unit := unit_of(db, file, scope, 0)) is None or unit.inner != scope:
        return None
    code = code_in(db.text_of(file))
    head = unit._replace(end=code.find(b"{", file.decls[file.scopes[scope].owner].offset) + 1)
    key = "head", unit.scope, b"".join(code[head.start : head.end].split())
    if key not in file.memos.unfolded:
        calls = outermost(calls_between(db, file, head))
        file.memos.unfolded[key] = Unfolded(db, file, head, calls) if calls else None
    made = (unfolded := file.memos.unfolded[key]) and unfolded.file
    last = made.scopes[len(made.scopes) - 1] if made else None
    is_function = last and last.kind is Kind.FUNCTION and made.decls[last.owner].name.isidentifier()
    return made.entity(last.owner) if last and is_function else None


def outermost(calls: Iterable[MacroCall]) -> list[MacroCall]:
    kept: list[MacroCall] = []
    for call in calls:
        kept += [call] * (not kept or call.start >= kept[-1].end)
    return kept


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
