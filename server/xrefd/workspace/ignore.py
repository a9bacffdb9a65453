"""Rules in the syntax of `.gitignore`, applied to each entry of a walk that prunes folders."""

import codecs
import os
import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import NamedTuple

_UP_TO_TRAILING_SPACES = re.compile(rb"((?: *(?:\\.|[^\\ ]))*+) *", re.DOTALL)
_RUN_OF_STARS = re.compile(rb"(?<![^/])\*{3,}(?![^/])")


class _Rule(NamedTuple):
    regex: re.Pattern[bytes]
    ignores: bool
    on_name: bool  # it has no slash, so the entry's own name decides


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
                rule.ignores
                for rule in reversed(self._rules)
                if rule.regex.fullmatch(name if rule.on_name else prefix + name)
            )
            for name in (*filter(self._any_name, encoded), *(p[len(prefix) :] for p in by_path))
        }

    @cached_property
    def _rules(self) -> list[_Rule]:
        lines = self._text.removeprefix(codecs.BOM_UTF8).split(b"\n")
        return [rule for line in lines if (rule := _read_rule(line, self._flags))]

    @cached_property
    def _any_name(self) -> Callable[[bytes], object]:
        return self._joined(rule for rule in self._rules if rule.on_name)

    @cached_property
    def _any_path(self) -> Callable[[bytes], object]:
        return self._joined(rule for rule in self._rules if not rule.on_name)

    def _joined(self, rules: Iterable[_Rule]) -> Callable[[bytes], object]:
        source = b"|".join(rule.regex.pattern for rule in rules) or b"(?!)"
        return re.compile(source, self._flags).fullmatch


def verdicts(rules: Iterable[IgnoreRules], folder: str, names: Collection[str]) -> dict[str, bool]:
    """Later rules overrule earlier ones."""
    found: dict[str, bool] = {}
    for each in rules:
        found |= each.verdicts(folder, names)
    return found


def _read_rule(line: bytes, flags: int) -> _Rule | None:
    """None for a comment, and for a malformed rule, which git passes over too."""
    trimmed = _UP_TO_TRAILING_SPACES.fullmatch(line.removesuffix(b"\r"))
    if not trimmed or not trimmed[1] or line.startswith(b"#"):
        return None
    from dulwich.wildmatch import MalformedPattern, translate

    glob = trimmed[1].removeprefix(b"!")
    ending = b"/" if glob.endswith(b"/") else b"/?"
    glob = glob.removesuffix(b"/")
    try:
        source = translate(_RUN_OF_STARS.sub(b"**", glob.removeprefix(b"/")))
    except MalformedPattern:
        return None
    regex = re.compile(source + b"(?<!/)" + ending, flags)
    return _Rule(regex, not line.startswith(b"!"), b"/" not in glob)
