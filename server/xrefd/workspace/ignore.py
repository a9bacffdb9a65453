"""Rules in the syntax of `.gitignore`, applied to each entry of a walk that prunes folders."""

import codecs
import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias

from xrefd.config.globs import Glob, read_glob

_Matcher: TypeAlias = Callable[[bytes], object]


class IgnoreRules:
    """As in git, they match bytes. Trying each rule on each name takes a second over a compiler's
    tree, so one joined expression for names, and one for paths, first dismiss what none matches."""

    def __init__(self, folder: str, text: bytes, ignore_case: bool = False) -> None:
        self._folder, self._way_down = os.path.join(folder, ""), ""
        self._text, self._flags = text, re.DOTALL | (re.IGNORECASE if ignore_case else 0)

    def seen_from(self, below: str, spelling: str) -> "IgnoreRules":
        """The same rules for a folder below theirs, which a link may spell in another way."""
        rules = IgnoreRules(spelling, self._text, bool(self._flags & re.IGNORECASE))
        rules._way_down = os.path.relpath(below, self._folder)
        return rules

    def verdicts(self, folder: str, names: Collection[str]) -> dict[str, bool]:
        """For each of the folder's names that a rule speaks of: is it ignored? A folder's name
        ends in a slash."""
        if not names or not self._rules:
            return {}
        below = os.path.join(self._way_down, os.path.join(folder, "")[len(self._folder) :])
        prefix = os.fsencode(below.replace(os.sep, "/"))
        encoded = os.fsencode("\0".join(names)).split(b"\0")
        by_path = filter(self._any_path, map(prefix.__add__, encoded))
        return {
            os.fsdecode(name): next(
                not glob.is_negated
                for glob, matches in self._rules
                if matches(name if glob.on_name else prefix + name)
            )
            for name in (*filter(self._any_name, encoded), *(p[len(prefix) :] for p in by_path))
        }

    @cached_property
    def _rules(self) -> list[tuple[Glob, _Matcher]]:
        """The last comes first."""
        globs = []
        for line in self._text.removeprefix(codecs.BOM_UTF8).split(b"\n"):
            with suppress(ValueError):  # git passes over a malformed rule too
                globs.append(read_glob(line))
        return [(glob, self._any([glob])) for glob in reversed(globs) if glob]

    @cached_property
    def _any_name(self) -> _Matcher:
        return self._any(glob for glob, _ in self._rules if glob.on_name)

    @cached_property
    def _any_path(self) -> _Matcher:
        return self._any(glob for glob, _ in self._rules if not glob.on_name)

    def _any(self, globs: Iterable[Glob]) -> _Matcher:
        return re.compile(b"|".join(glob.regex for glob in globs) or b"(?!)", self._flags).fullmatch


def verdicts(rules: Iterable[IgnoreRules], folder: str, names: Collection[str]) -> dict[str, bool]:
    """Later rules overrule earlier ones."""
    found: dict[str, bool] = {}
    for each in rules:
        found |= each.verdicts(folder, names)
    return found
