"""The format language of diagnostics: `%0`, `%select{a|b}1`, `%plural{1:has|:have}2`."""

import re
from collections.abc import Mapping

from xrefd.model.messages import Format, Part

_DEEPEST = 16  # of choices and substitutions
_MOST_PARTS = 20_000  # substitutions may multiply
_TOKEN = re.compile(
    r"%(?P<escaped>[^\w\s])|%(?P<modifier>\w*)(?:<\w*>)?\{|%(?P<argument>[A-Za-z_]*)\d"
    r"|[^%{|}$]+|.",
    re.DOTALL,
)
_ARGUMENTS = re.compile(r"\d(?:,\d)*")
_CONDITION = re.compile(r"[^:]*:")
_SPACES = re.compile(r"\s+")


def format_of(text: str, substitutions: Mapping[str, str]) -> Format:
    return _Reader(substitutions).choices(text, 0, "", 0)[0][0]


class _Reader:
    def __init__(self, substitutions: Mapping[str, str]) -> None:
        self._substitutions, self._parts_left = substitutions, _MOST_PARTS

    def choices(self, text: str, at: int, modifier: str, depth: int) -> tuple[list[Format], int]:
        """Up to the brace that closes the modifier, and where that ends."""
        parts: list[Part] = []
        choices: list[Format] = [parts]
        braces = 0
        while self._parts_left > 0:
            self._parts_left -= 1
            if modifier == "plural" and not parts and (condition := _CONDITION.match(text, at)):
                at = condition.end()
                parts.append("")
            if not (token := _TOKEN.match(text, at)):
                break
            at, word = token.end(), token[0]
            if token["modifier"] is not None and depth < _DEEPEST:
                part, at = self._modified(text, at, token["modifier"], depth + 1)
                parts.append(part)
            elif token["argument"] is not None:
                parts.append(((), ("s",)) if token["argument"] == "s" else None)
            elif word == "$" and modifier == "diff":
                parts.append(None)
            elif word == "|" and modifier and not braces:
                parts = []
                choices.append(parts)
            elif word == "}" and modifier and not braces:
                break
            else:
                braces += (word == "{") - (word == "}")
                parts.append(token["escaped"] or _SPACES.sub(" ", word))
        return choices, at

    def _modified(self, text: str, at: int, modifier: str, depth: int) -> tuple[Part, int]:
        choices, end = self.choices(text, at, modifier or "select", depth)
        if modifier == "sub":
            named = self._substitutions.get(text[at : end - 1])
            choices = [[None]] if named is None else self.choices(named, 0, "", depth)[0]
        # `%enum_select<E>{%Name{text}|...}0` names its choices, which take no argument.
        is_named_choice = not modifier.islower() and modifier != ""
        arguments = None if is_named_choice else _ARGUMENTS.match(text, end)
        if arguments and modifier not in ("diff", "sub"):
            return tuple(choices), end + 1
        return tuple(choices), arguments.end() if arguments else end
