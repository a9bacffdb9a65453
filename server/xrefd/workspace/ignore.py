"""Rules in the syntax of `.gitignore`, applied to each entry of a walk that prunes folders."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple


class _Rule(NamedTuple):
    regex: re.Pattern[str]
    ignores: bool
    on_name: bool  # it has no slash, so the entry's own name decides


class IgnoreRules:
    """pathspec reads each rule. Its own matching takes a second over a compiler's tree, so one
    joined expression for names, and one for paths, first dismiss what no rule matches."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix_length = len(os.path.join(folder, ""))
        self._rules = [rule for line in lines if (rule := _read_rule(line))]
        self._any_name = _joined(rule for rule in self._rules if rule.on_name)
        self._any_path = _joined(rule for rule in self._rules if not rule.on_name)

    def verdicts(self, folder: str, names: Collection[str]) -> dict[str, bool]:
        """For each of the folder's names that a rule speaks of: is it ignored?"""
        prefix = os.path.join(folder, "")[self._prefix_length :].replace(os.sep, "/")
        by_path = filter(self._any_path, map(prefix.__add__, names))
        return {
            name: next(
                rule.ignores
                for rule in reversed(self._rules)
                if rule.regex.fullmatch(name if rule.on_name else prefix + name)
            )
            for name in (*filter(self._any_name, names), *(p[len(prefix) :] for p in by_path))
        }


def _read_rule(line: str) -> _Rule | None:
    if not line.strip() or line.startswith("#"):
        return None
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    glob = line.removeprefix("!")
    on_name = "/" not in glob.rstrip().removesuffix("/")
    if on_name:
        glob = "/" + glob
    if glob.rstrip().endswith("/**"):  # what the folder holds, and not the folder
        glob = glob.rstrip() + "/*"
    try:
        source = GitIgnoreBasicPattern.pattern_to_regex(glob)[0]
        if source and not source.startswith("^"):  # pathspec's short forms for "everything"
            source = ".*" + source
        return _Rule(re.compile(source), not line.startswith("!"), on_name) if source else None
    except (ValueError, re.error):  # Git passes over a malformed rule too
        return None


def _joined(rules: Iterable[_Rule]) -> Callable[[str], object]:
    return re.compile("|".join(rule.regex.pattern for rule in rules) or "(?!)").fullmatch
