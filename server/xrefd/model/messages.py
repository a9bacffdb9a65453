"""Match a message as a compiler printed it with the formats that it may have come from."""

import re
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from xrefd.model.flags import forms_of
from xrefd.model.spellings import Message

# Literal text, None for an argument, or a choice of formats.
Part: TypeAlias = "str | tuple[Format, ...] | None"
Format: TypeAlias = Sequence[Part]
_Key = TypeVar("_Key")

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_HEAD = re.compile(
    r"(?:^|: +)(?:fatal |internal compiler )?(error|warning|note|remark|sorry)"
    r"(?:, unimplemented)?: +(.*)",
    re.MULTILINE,
)
_TAIL = re.compile(r" \[(-\w[^\[\]\s]*)\]\Z")
_QUOTED = re.compile(r"(?<!\w)'[^']*'")
_NO_LETTER = re.compile(r"[\W_]+")
_FEWEST_LETTERS = 4
# Of the letters outside quotes, the share that the format itself must spell.
_SURE_SHARE, _LEAST_SHARE = 0.5, 0.3


class Fit(NamedTuple, Generic[_Key]):
    key: _Key
    letters: int  # that the format itself spells
    is_sure: bool


def message_in(text: str, rewrites: Sequence[tuple[str, str]]) -> Message:
    """Of several lines, the first with a head such as `a.c:3:5: warning:` counts."""
    text, severity = _COLOUR.sub("", text).translate(_QUOTES), ""
    if len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1]:
        text = text[1:-1]
    if head := _HEAD.search(text):
        severity, text = head[1], head[2]
    text, flags = " ".join(text.split()), []
    if tail := _TAIL.search(text):
        text = text[: tail.start()]
        flags = [forms_of(flag, rewrites)[-1] for flag in tail[1].split(",")]
    return Message(text, severity, tuple(flags))


def own_words(message: Message) -> list[str]:
    """Those that are least likely to be arguments, the longest first."""
    words = _NO_LETTER.split(_QUOTED.sub(" ", message.text))
    return sorted(dict.fromkeys(filter(None, words)), key=lambda word: -len(word))


def fits(message: Message, formats: Iterable[tuple[_Key, Format]]) -> list[Fit[_Key]]:
    """Those that spell most of the message come first."""
    text, found = message.text, []
    whole = _letters(_QUOTED.sub("", text))
    for key, parts in formats:
        if all(part in text for part in parts if isinstance(part, str)):
            letters = _reach(parts, text, {0: 0}).get(len(text), 0)
            if letters >= max(_FEWEST_LETTERS, _LEAST_SHARE * whole):
                found.append(Fit(key, letters, letters >= _SURE_SHARE * whole))
    return sorted(found, key=lambda fit: -fit.letters)


def example_of(parts: Format) -> str:
    """One message that the format can give."""
    return "".join(
        "…" if part is None else part if isinstance(part, str) else example_of(part[0])
        for part in parts
    )


def _letters(text: str) -> int:
    return len(_NO_LETTER.sub("", text))


def _reach(parts: Format, text: str, starts: dict[int, int]) -> dict[int, int]:
    """Where the parts can end, each with the most letters spelled on the way. All ways are
    followed at once, since a regular expression would backtrack at each argument."""
    for part in parts:
        ends: dict[int, int] = {}
        if not starts:
            break
        if part is None:
            most = 0
            for at in range(min(starts), len(text) + 1):
                ends[at] = most = max(most, starts.get(at, 0))
        elif isinstance(part, str):
            size, letters = len(part), _letters(part)
            ends = {at + size: n + letters for at, n in starts.items() if text.startswith(part, at)}
        else:
            for choice in part:
                for at, letters in _reach(choice, text, starts).items():
                    ends[at] = max(letters, ends.get(at, 0))
        starts = ends
    return starts
