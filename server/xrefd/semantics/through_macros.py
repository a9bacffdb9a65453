"""The uses that only an expansion holds, shown at its call: a caller's local that a macro's body
names, and a name that a macro pastes together."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import GENERIC, Binding, Entity, File, Type
from xrefd.cpp.binding.exports import declared_in
from xrefd.cpp.binding.identity import identify
from xrefd.cpp.binding.instantiations import in_instance
from xrefd.cpp.binding.macro_bodies import bind_fully
from xrefd.cpp.binding.macro_calls import MacroCall, Unit, calls_between, calls_in, unit_of
from xrefd.cpp.binding.meanings import container_at, meaning_as_bound, meaning_of
from xrefd.cpp.binding.reads import words_in
from xrefd.cpp.binding.unfolding import Forced, Made, Unfolded, unfold
from xrefd.model.facts import NONE, Form, Key
from xrefd.model.meanings import Detail, Meaning
from xrefd.model.sources import CPP_SUFFIXES, LIST_SUFFIXES, suffix_of
from xrefd.model.symbols import Certainty, Place
from xrefd.semantics.analysis import Analysis
from xrefd.text import word_offsets

_LONGEST_NAME = 100
_MOST_MACROS = 50  # that lead to one that pastes


def _at_call(
    db: Db, file: File, unfolded: Unfolded, index: int, made: Made, binding: Binding
) -> Meaning:
    """At the argument that it was pasted from, or else at the macro's name."""
    meaning = meaning_as_bound(db, unfolded.file, index, binding, GENERIC, None, identify)
    macro, written = made.call.macro.decl.name, made.written_in(file.path)
    meaning.offset = written[0].offset if written else made.call.start
    length = len(written[0].text if written else macro.encode())
    meaning.container = container_at(db, file, file.uses[file.facts.use_at(made.call.start)])
    meaning.detail = Detail(meaning.detail.how if meaning.detail else "", length, "", macro)
    return meaning


def local_in_expansions(db: Db, local: Entity) -> Iterator[tuple[Unfolded, int, Made, Binding]]:
    """Its uses that come from the bodies of macros."""
    file, name = local.file, local.decl.name
    unit = unit_of(db, file, local.decl.scope, local.decl.offset)
    every = calls_between(db, file, unit, only_likely=True) if unit else ()
    calls = [call for call in every if name in call.traits.words]
    if unit is None or not calls:
        return
    unfolded = unfold(db, file, unit, calls)
    for index, made in unfolded.uses_made(name.encode()):
        is_its_own = made.written_in(file.path) or unfolded.file.uses[index].form is Form.DECLARES
        if not is_its_own and (binding := unfolded.bind(index)).entities == [local]:
            yield unfolded, index, made, binding


def local_in_macros(db: Db, local: Entity) -> Iterator[tuple[str, Meaning, bool]]:
    """Each with its file, and whether it only repeats at a call what the body's own row says."""
    file = local.file
    for unfolded, index, made, binding in local_in_expansions(db, local):
        body = db.file(made.token.path)
        in_body = body.facts.use_at(made.token.offset)
        is_listed = in_body != NONE and bind_fully(db, body, in_body).entities == [local]
        if is_listed:
            yield body.path, meaning_of(db, body, in_body, None, identify), False
        yield file.path, _at_call(db, file, unfolded, index, made, binding), is_listed


class Pasting(NamedTuple):
    """A macro that may make a name of its argument."""

    macro: str
    argument: str
    place: Place  # of its name


def pastings_of(now: Analysis, name: str) -> list[Pasting]:
    """Those that paste a word of their own to either end of the argument, or to both."""
    seams = range(1, min(len(name), _LONGEST_NAME))
    heads = {name[:at]: now.workspace.marked(f"{Key.PASTES}{name[:at]}#") for at in seams}
    tails = {name[at:]: now.workspace.marked(f"{Key.PASTES}#{name[at:]}") for at in seams}
    found: dict[Pasting, None] = {}
    for head in ["", *filter(heads.get, heads)]:
        for tail in ["", *filter(tails.get, tails)]:
            argument = name[len(head) : len(name) - len(tail)]
            paths = {*heads.get(head, ()), *tails.get(tail, ())}
            if head and tail:
                paths = {*heads[head]} & {*tails[tail]}
            left = rf"{re.escape(head)}(?<!\w{re.escape(head)})\s*+##\s*+\w++" if head else ""
            right = rf"\s*+##\s*+{re.escape(tail)}\b" if tail else r"(?!\s*+##)"
            pattern = re.compile((left + right if head else right.removeprefix(r"\s*+")).encode())
            for path in sorted(paths) if argument else ():
                for paste in pattern.finditer(now.workspace.text(path)):
                    if macro := _macro_around(now, path, paste.start()):
                        found[Pasting(macro[0], argument, macro[1])] = None
    return list(found)


_DEFINE = re.compile(rb"[ \t]*+#[ \t]*+define[ \t]++(\w++)")


def _macro_around(now: Analysis, path: str, offset: int) -> tuple[str, Place] | None:
    text = now.workspace.text(path)
    start = text.rfind(b"\n", 0, offset) + 1
    while start > 1 and text[start - 2] == ord("\\"):
        start = text.rfind(b"\n", 0, start - 1) + 1
    found = _DEFINE.match(text, start)
    if found is None or found.start(1) == offset:
        return None
    return found[1].decode(), Place(path, found.start(1), len(found[1]))


def files_that_paste(now: Analysis, pastings: Sequence[Pasting]) -> dict[str, set[str]]:
    """Each with the macros to look for there. It holds the argument too, unless a list does."""
    found: dict[str, set[str]] = {}
    for argument in dict.fromkeys(each.argument for each in pastings):
        macros = [each.macro for each in pastings if each.argument == argument]
        holders = set(now.db.files_with_word(argument))
        for macro in macros if holders else ():
            for path in now.db.files_with_word(macro):
                if suffix_of(path) not in CPP_SUFFIXES or path.endswith(LIST_SUFFIXES):
                    continue
                text = now.workspace.text(path)
                for offset in word_offsets(text, macro.encode()):
                    is_passed = not text[offset + len(macro) :][:80].lstrip().startswith(b"(")
                    if outer := _macro_around(now, path, offset):
                        macros += [outer[0]] * (
                            outer[0] not in macros and len(macros) < _MOST_MACROS
                        )
                    elif is_passed or path in holders:
                        found.setdefault(path, set()).add(macro)
    return found


def pasted_in(
    db: Db,
    path: str,
    name: str,
    macros: set[str],
    pastings: Sequence[Pasting],
    instances: Sequence[Type],
) -> Iterator[Meaning]:
    """The instances are those of the templates that the name's class derives from."""
    file, text, units = db.file(path), db.sources.text(path), dict[Unit, None]()
    arguments, forced = {each.argument for each in pastings}, _in_other_arms(db, pastings)
    for offset in (at for macro in macros for at in word_offsets(text, macro.encode())):
        index = file.facts.use_at(offset)
        if index != NONE and (unit := unit_of(db, file, file.uses[index].scope, offset)):
            units[unit] = None
    for unit in units:
        db.sources.check_cancelled()
        calls = [c for c in calls_in(db, file, unit) if _may_paste(text, c, macros, arguments)]
        unfolded = unfold(db, file, unit, calls, forced) if calls else None
        for index, made in unfolded.uses_made(name.encode()) if unfolded else ():
            assert unfolded
            if not made.token.parts or unfolded.file.uses[index].form is Form.DECLARES:
                continue
            binding, via = unfolded.bind(index), ""
            if binding.certainty is not Certainty.BOUND:
                found = (in_instance(db, unfolded.file, index, each) for each in instances)
                binding, via = next(filter(None, found), (binding, ""))
            meaning = _at_call(db, file, unfolded, index, made, binding)
            meaning.detail = meaning.detail and replace(meaning.detail, via_instance=via)
            yield meaning


def _in_other_arms(db: Db, pastings: Sequence[Pasting]) -> Forced:
    """A macro that pastes may have a rival in its file that does not."""
    forced = []
    for macro, _, place in pastings:
        arms = declared_in(db.file(place.path), Key.MACRO + macro)
        are_alternatives = len(arms) > 1 and all(each.decl.undefined_at == NONE for each in arms)
        forced += [each for each in arms if are_alternatives and each.decl.offset == place.offset]
    return Forced(tuple(forced))


def _may_paste(text: bytes, call: MacroCall, macros: set[str], arguments: set[str]) -> bool:
    words = {*call.traits.words, *words_in(text[call.start : call.end])}
    return not words.isdisjoint(macros) and not words.isdisjoint(arguments)
