"""Which names an included list could make, told without expanding it."""

import re
from functools import lru_cache
from typing import NamedTuple

from xrefd.cpp.macros.directives import is_list_name
from xrefd.cpp.macros.host import MacroHost
from xrefd.cpp.syntax.includes import scan_includes
from xrefd.cpp.syntax.lexer import code_of
from xrefd.cpp.syntax.marks import macro_bodies
from xrefd.text import IDENTIFIER

_WORD = re.compile(IDENTIFIER + rb"|\d++")
_CALLED = re.compile(rb"(?<!\w)(\w++)\s*+\(")
_COMPUTED_INCLUDE = re.compile(rb"#[ \t]*+include[ \t]++\w")
_MOST_PARTS = 5  # of a pasted name
_MOST_OUTSIDE_MACROS = 200


class _Words(NamedTuple):
    all: frozenset[bytes]
    called: frozenset[bytes]
    pastes: bool


def _words(code: bytes) -> _Words:
    return _Words(frozenset(_WORD.findall(code)), frozenset(_CALLED.findall(code)), b"##" in code)


@lru_cache(maxsize=64)
def _of_list(text: bytes) -> _Words:
    return _words(code_of(text))


class Vocabulary:
    """Each name of an expansion is a word of the list or of a macro, or is pasted from some."""

    def __init__(self, host: MacroHost, path: str, spelling: str) -> None:
        self._parts: list[_Words] = []
        self._is_open = False  # something was not followed, so any name may come of it
        lists = list(host.resolve_include(spelling, False, path))
        defined = dict(macro_bodies(host.text(path)))
        for listed in lists:
            text = host.text(listed)
            self._parts.append(_of_list(text))
            self._is_open |= bool(_COMPUTED_INCLUDE.search(text))
            defined = macro_bodies(text) | defined
            for include in scan_includes(text):
                inner = host.resolve_include(include.spelling, include.angled, listed)
                is_list = is_list_name(include.spelling) or len(inner) > 1
                lists += [other for other in inner if is_list and other not in lists]
        if lists:
            self._parts.append(_words(b"\n".join(macro_bodies(host.text(path)).values())))
            self._add_outside_macros(host, path, set(defined))
        self._words = frozenset().union(*(part.all for part in self._parts))
        self._pastes = any(part.pastes for part in self._parts)
        self._parts.clear()

    def _add_outside_macros(self, host: MacroHost, path: str, known: set[bytes]) -> None:
        asked = 0
        for part in self._parts:  # it grows
            for name in sorted(part.called - known):
                known.add(name)
                asked += 1
                if asked > _MOST_OUTSIDE_MACROS:
                    self._is_open = True
                    return
                if found := host.find_macro(name.decode(), path):
                    self._parts.append(_words(macro_bodies(host.text(found[0])).get(name, b"")))

    def may_make(self, name: str) -> bool:
        word = name.encode()
        if self._is_open or word in self._words:
            return True
        starts, ends = {0}, range(1, len(word) + 1)
        for _ in range(_MOST_PARTS if self._pastes else 0):
            starts = {end for at in starts for end in ends[at:] if word[at:end] in self._words}
            if not starts or len(word) in starts:
                return bool(starts)
        return False
