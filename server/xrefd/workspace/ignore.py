"""Rules in the syntax of `.gitignore`, applied to each entry of a walk that prunes folders."""

import codecs
import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias

from xrefd.config.globs import Glob, read_glob
from xrefd.model.paths import prefix_of, spelled

_Matcher: TypeAlias = Callable[[bytes], object]


class IgnoreRules:
    """As in git, they match bytes. Trying each rule on each name takes a second over a compiler's
    tree, so one joined expression for names, and one for paths, first dismiss what none matches."""

    def __init__(self, folder: str, text: bytes, ignore_case: bool = False) -> None:
        self._inside, self._way_down = _inside(folder), b""
        self._text, self._flags = text, re.DOTALL | (re.IGNORECASE if ignore_case else 0)

    def seen_from(self, below: str, spelling: str) -> "IgnoreRules":
        """The same rules for a folder below theirs, which a link may spell in another way."""
        rules = IgnoreRules(spelling, self._text, bool(self._flags & re.IGNORECASE))
        rules._way_down = _inside(below).removeprefix(self._inside)
        return rules

    def _verdicts(self, inside: bytes, names: list[bytes]) -> dict[str, bool]:
        prefix = self._way_down + inside[len(self._inside) :]
        spoken_of = list(filter(self._any_name, names)) if self._any_name else []
        if self._any_path:
            paths = filter(self._any_path, map(prefix.__add__, names))
            spoken_of += [path[len(prefix) :] for path in paths]
        if not spoken_of:
            return {}
        return {
            os.fsdecode(name): next(
                not glob.is_negated
                for glob, matches in self._rules
                if matches(name if glob.on_name else prefix + name)
            )
            for name in spoken_of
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
    def _any_name(self) -> _Matcher | None:
        globs = [glob for glob, _ in self._rules if glob.on_name]
        return self._any(globs) if globs else None

    @cached_property
    def _any_path(self) -> _Matcher | None:
        globs = [glob for glob, _ in self._rules if not glob.on_name]
        return self._any(globs) if globs else None

    def _any(self, globs: list[Glob]) -> _Matcher:
        return re.compile(b"|".join(glob.regex for glob in globs), self._flags).fullmatch


def verdicts(rules: Sequence[IgnoreRules], folder: str, names: Collection[str]) -> dict[str, bool]:
    """For each of the folder's names that a rule speaks of: is it ignored? A folder's name ends in
    a slash. Later rules overrule earlier ones."""
    found: dict[str, bool] = {}
    if rules and names:
        inside, encoded = _inside(folder), os.fsencode("\0".join(names)).split(b"\0")
        for each in rules:
            found |= each._verdicts(inside, encoded)
    return found


def _inside(folder: str) -> bytes:
    return os.fsencode(spelled(prefix_of(folder)))
