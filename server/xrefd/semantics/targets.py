"""From whatever a user types to symbols, and from a symbol to its other faces."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from msgspec.structs import replace

from xrefd.config.spellings import Spellings, spellings_for
from xrefd.model.flags import forms_of, stem_of
from xrefd.model.messages import message_in, own_words
from xrefd.model.spellings import Face, Found, Speller, Target, Typed, dotted_name, is_flag
from xrefd.model.symbols import Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.families import family_faces, family_targets
from xrefd.semantics.flag_variables import VariableSpeller
from xrefd.semantics.in_libraries import is_of_library
from xrefd.semantics.members import member_at_path
from xrefd.semantics.naming import symbols_named

_SUGGESTIONS = 3
_CLOSE = 0.8
_SHARE_OF_WORDS = 0.6


def targets_spelled(now: Analysis, text: str, *, may_guess: bool) -> Found:
    """A guess is made only if nothing is sure, and no slip of the finger explains the text."""
    rules = _rules(now)
    typed, spellers = _read(text, rules), _spellers(now, rules)

    def ask(is_thorough: bool) -> list[Target]:
        found = [t for each in spellers for t in each.targets(typed, is_thorough=is_thorough)]
        found = [each for target in found for each in _as_cpp_sees(now, target)]
        return _distinct(sorted(found, key=lambda target: target.is_guess))

    found = ask(False)
    if typed.dotted.partition(".")[0] in rules.structures:
        found += map(Target, member_at_path(now, typed.dotted))
    if not (sure := [target for target in found if not target.is_guess]) and may_guess:
        found = ask(True)
        sure = [target for target in found if not target.is_guess]
    if sure or not may_guess:
        return Found(sure)
    near = _near(typed, {spelling for each in spellers for spelling in each.spellings(typed)})
    is_a_slip = near and not typed.message and near[0].lstrip("!#") != typed.dotted.lstrip("!#")
    return Found(found) if found and not is_a_slip else Found([], near)


def targets_unnamed(now: Analysis, name: str) -> Found:
    """For a name that no symbol has."""
    rules = _rules(now)
    if "-" in name:
        found = targets_spelled(now, "-" + name, may_guess=True)
        sure = [
            Target(t.symbol, f"taken for -{name}", True) for t in found.targets if not t.is_guess
        ]
        return Found(sure, found.near)
    own = [
        Target(target.symbol, f"{name} stands for {other}")
        for speller in _spellers(now, rules)
        for other in speller.respelled(name)
        for target in targets_spelled(now, other, may_guess=False).targets
    ]
    return Found(own or family_targets(now, rules.families, name))


def faces_of(now: Analysis, symbol: Symbol) -> list[Face]:
    rules = _rules(now)
    faces = [face for speller in _spellers(now, rules) for face in speller.faces(symbol)]
    return list(dict.fromkeys(faces + family_faces(now, rules.families, symbol)))


def _as_cpp_sees(now: Analysis, target: Target) -> list[Target]:
    """A library is built, so the tree's code uses what its generated headers declare."""
    symbol = target.symbol
    if not is_of_library(now, symbol) or "::" not in symbol.qualified_name:
        return [target]
    built = [replace(target, symbol=s) for s in symbols_named(now, "::" + symbol.qualified_name)]
    return [*built, target]


def _rules(now: Analysis) -> Spellings:
    return spellings_for(now.db.profile.name)


def _spellers(now: Analysis, rules: Spellings) -> list[Speller]:
    own: list[Speller] = [VariableSpeller(now, rule) for rule in rules.variables]
    return [dialect.speller for dialect in now.db.dialects] + own


def _read(text: str, rules: Spellings) -> Typed:
    dotted = dotted_name(text)
    is_prose = len(text.split(maxsplit=1)) > 1
    return Typed(
        text,
        forms_of(text, rules.rewrites) if is_flag(text) else (),
        dotted,
        message_in(text, rules.rewrites) if is_prose and not dotted else None,
    )


def _distinct(targets: Iterable[Target]) -> list[Target]:
    by_id: dict[str, Target] = {}
    for target in targets:
        by_id.setdefault(target.symbol.id, target)
    return list(by_id.values())


def _near(typed: Typed, spellings: set[str]) -> list[str]:
    own = stem_of(typed.flags[0]) if "=" in typed.text and typed.flags else None
    known = sorted(each for each in spellings if stem_of(each) != own)  # its value is at fault
    for name in filter(None, (*reversed(typed.flags), *map(stem_of, typed.flags), typed.dotted)):
        if close := get_close_matches(name, known, _SUGGESTIONS, _CLOSE):
            return close
    if typed.dotted:  # `targetm.function_arg` lacks a part
        first, last = typed.dotted.partition(".")[0] + ".", "." + typed.dotted.rpartition(".")[2]
        return [each for each in known if each.startswith(first) and each.endswith(last)][
            :_SUGGESTIONS
        ]
    words = set(own_words(typed.message)) if typed.message else set()
    shared = {each: len(words.intersection(re.findall(r"[^\W_]+", each))) for each in known}
    close = [each for each in known if words and shared[each] >= _SHARE_OF_WORDS * len(words)]
    close.sort(key=lambda each: (-shared[each], len(each)))
    return [f'"{each}"' for each in close[:_SUGGESTIONS]]
