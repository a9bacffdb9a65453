"""The uses of a name that a macro pastes together."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import File, Type
from xrefd.cpp.binding.exports import declared_in
from xrefd.cpp.binding.instantiations import in_instance
from xrefd.cpp.binding.macro_calls import MacroCall, Unit, calls_in, unit_of
from xrefd.cpp.binding.macro_traits import macro_named, traits_of
from xrefd.cpp.binding.reads import words_in
from xrefd.cpp.binding.unfolding import Forced, unfold
from xrefd.model.facts import NONE, Form, Key
from xrefd.model.meanings import Meaning
from xrefd.model.paths import parent_of
from xrefd.model.sources import CPP_SUFFIXES, LIST_SUFFIXES, is_header, is_test, suffix_of
from xrefd.model.symbols import Certainty, Place
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.through_macros import at_call
from xrefd.text import word_offsets, words_of

_LONGEST_NAME = 100
_FEW_FILES = 30  # are read sooner than the includers of a header are found
_MOST_MACROS = 50  # that lead to one that pastes
_PLAIN_CALL = re.compile(rb"\s*+\((?:[^()\"'/]++|\([^()\"'/]*+\))*+\)")
_PARAMETERS = re.compile(rb"\([^)]*+\)")
_IS_CALLED = re.compile(rb"\s*+\(")
_REST_OF_DIRECTIVE = re.compile(rb"(?:[^\n\\]++|\\\n?)*+")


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
    """Each with the macros to look for there. It holds the argument too, unless a macro does."""
    found: dict[str, set[str]] = {}
    for argument in dict.fromkeys(each.argument for each in pastings):
        # The macros that lead to a paste; and has one on the way given the argument?
        ways = [(each.macro, each.place, False) for each in pastings if each.argument == argument]
        most = len(ways) + _MOST_MACROS
        # With no index, a search for the argument costs as much as one for a macro.
        check_at = 0 if now.workspace.is_ready() else 1
        for number, (macro, place, has_argument) in enumerate(ways):
            if number == check_at and not now.db.files_with_word(argument):
                break
            for path, outer, is_passed in _mentions_of(now, macro, place):
                if outer is None:
                    if is_passed or has_argument or now.workspace.has_word(path, argument):
                        found.setdefault(path, set()).add(macro)
                elif len(ways) < most:
                    gives_it = argument.encode() in words_of(_definition(now, outer[1]))
                    way = *outer, has_argument or gives_it
                    ways += [way] * (way not in ways)
    return found


def _definition(now: Analysis, name: Place) -> bytes:
    found = _REST_OF_DIRECTIVE.match(now.workspace.text(name.path), name.offset)
    return found[0] if found else b""


class _Mention(NamedTuple):
    path: str
    outer: tuple[str, Place] | None  # the macro whose body it is in
    is_passed: bool  # and not called


def _mentions_of(now: Analysis, macro: str, name: Place) -> list[_Mention]:
    """The same few macros may paste the names of many searches."""
    known = now.until_changed
    if name not in known:
        known[name] = _find_mentions(now, macro, name)
    mentions: list[_Mention] = known[name]
    return mentions


def _find_mentions(now: Analysis, macro: str, name: Place) -> list[_Mention]:
    found: dict[_Mention, None] = {}
    for path in _in_reach(now, macro, name):
        now.workspace.check_cancelled()
        is_code = suffix_of(path) in CPP_SUFFIXES and not path.endswith(LIST_SUFFIXES)
        text = now.workspace.text(path) if is_code else b""
        for offset in word_offsets(text, macro.encode()):
            line = text[text.rfind(b"\n", 0, offset) + 1 : offset]
            if outer := _macro_around(now, path, offset):
                parameters = _PARAMETERS.match(text, outer[1].offset + outer[1].length)
                is_mention = not parameters or macro.encode() not in words_of(parameters[0])
            else:
                is_mention = not line.lstrip().startswith(b"#")
            if is_mention:
                is_passed = not _IS_CALLED.match(text, offset + name.length)
                found[_Mention(path, outer, is_passed)] = None
    return list(found)


def _in_reach(now: Analysis, macro: str, name: Place) -> list[str]:
    """The files that may spell the macro's name where this definition may be in force."""
    workspace, graph, home, root = now.workspace, now.db.graph, name.path, now.workspace.root
    undefine = re.compile(rb"#[ \t]*+undef[ \t]++%b\b" % macro.encode())
    is_whole_unit = not is_header(home) and workspace.includes(home)
    if is_whole_unit or undefine.search(workspace.text(home), name.offset):
        view = graph.view(home)
        if not workspace.is_ready():
            return sorted((*view.sources, *filter(workspace.holds, graph.headers_in(view.headers))))
        return [path for path in now.db.files_with_word(macro) if graph.holds(view, path)]
    paths = list(now.db.files_with_word(macro))
    if len(paths) <= _FEW_FILES or graph.holds(graph.per_target(), home):
        return paths
    seeing, beside = now.includers.seeing([home], with_tests=True), cache(now.includers.seen_with)

    def is_in_reach(path: str) -> bool:
        """A fragment may count on its includer."""
        if not is_test(path, root):
            is_fragment = not is_test(home, root) and (
                is_header(path) or not workspace.includes(path)
            )
            return is_fragment and ((seen := beside((home,))) is None or graph.holds(seen, path))
        if is_header(path) and parent_of(path) == parent_of(home):
            return True
        # Only an index knows the tests that include it.
        return not workspace.is_ready() and graph.holds(graph.view(path), home)

    return [path for path in paths if path in seeing or is_in_reach(path)]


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
    for offset in _calls_given(db, file, macros, arguments):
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
            meaning = at_call(db, file, unfolded, index, made, binding)
            meaning.detail = meaning.detail and replace(meaning.detail, via_instance=via)
            yield meaning


def _calls_given(db: Db, file: File, macros: set[str], arguments: set[str]) -> Iterator[int]:
    """Where the macros stand, less the calls that plainly get none of the arguments."""
    text = db.text_of(file)
    for name in sorted(macros):
        macro = macro_named(db, file, name)
        has_own = macro is None or not arguments.isdisjoint(traits_of(db, file, macro).words)
        for offset in word_offsets(text, name.encode()):
            call = None if has_own else _PLAIN_CALL.match(text, offset + len(name))
            if call is None or _may_give(db, file, words_in(call[0]), arguments):
                yield offset


def _may_give(db: Db, file: File, words: list[str], arguments: set[str]) -> bool:
    macros = filter(None, (macro_named(db, file, word) for word in words if word.isupper()))
    spelled = chain([words], (traits_of(db, file, macro).words for macro in macros))
    return not all(map(arguments.isdisjoint, spelled))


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
