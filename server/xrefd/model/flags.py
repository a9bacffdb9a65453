"""Which declared flag a typed one is, once its negation and its value are taken off."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

_BEFORE_VALUE = re.compile(r"[=,:\s]")


class FlagMatch(NamedTuple):
    spelling: str
    doubt: str = ""  # why it is only a guess


def forms_of(flag: str, rewrites: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Each rewrite applies to the result of those before it."""
    forms = [flag]
    for pattern, replacement in rewrites:
        forms.append(re.sub(pattern, replacement, forms[-1], count=1))
    return tuple(dict.fromkeys(forms))


def stem_of(flag: str) -> str:
    return _BEFORE_VALUE.split(flag, maxsplit=1)[0]


def find_flag(
    forms: Sequence[str], known: Container[str], joined: Container[str]
) -> FlagMatch | None:
    """The value of a flag in `joined` follows with nothing between, as in `-O2`."""
    if exact := next((form for form in forms if form in known), None):
        return FlagMatch(exact)
    for form in reversed(forms):
        if spelling := next((each for each in _without_value(form) if each in known), None):
            # `-Werror=foo` is about `-Wfoo`, though `-Werror=` takes any value.
            rest = form[len(spelling) :].lstrip("=")
            is_about_rest = bool(rest) and stem_of(forms[-1]).endswith(rest)
            return FlagMatch(spelling, f"{forms[-1]} was not found" if is_about_rest else "")
    for form in forms:
        for end in range(len(form) - 1, 1, -1):
            if (start := form[:end]) in joined:
                is_level = form[end:].isdecimal()
                return FlagMatch(start, "" if is_level else f"{start} takes any text after it")
    return None


def _without_value(flag: str) -> Iterator[str]:
    """The longest first."""
    yield flag + "="
    for mark in reversed(list(_BEFORE_VALUE.finditer(flag))):
        stem = flag[: mark.start()]
        yield from (flag[: mark.end()], stem, stem + "=")
