"""The small language of the rules: text with `{Field.Inner|filter|filter:argument}` in it."""

import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct

_PLACEHOLDER = re.compile(r"\{([\w.]+)((?:\|[^|{}]+)*)\}")

FILTERS: dict[str, Callable[[str, str], str]] = {
    "capital": lambda text, _: text[:1].upper() + text[1:],
    "lower": lambda text, _: text[:1].lower() + text[1:],
    "joined": lambda text, _: text.replace("_", ""),
    "dotted": lambda text, _: text.replace("_", "."),
    "camel": lambda text, _: re.sub(r"(?:^|_)([a-z])", lambda letter: letter[1].upper(), text),
    "identifier": lambda text, _: re.sub(r"\W", "_", text),
    "tail": lambda text, _: text.partition("_")[2] or text,
    "outer": lambda text, _: text.rpartition("::")[0],
    "inner": lambda text, _: text.rpartition("::")[2],
    "present": lambda text, _: "1",
    "itself": lambda text, _: text,  # a name made from it leads to all of it
    "unplaced": lambda text, _: "".join(text),  # a name made from it leads to the record
    "prefix": str.removeprefix,
    "suffix": str.removesuffix,
    "upper": lambda text, _: text.upper(),
    "before": lambda text, part: text.partition(part)[0] if part else text,
    "after": lambda text, part: text.partition(part)[2] if part else text,
    "starts": lambda text, start: "1" * text.startswith(start),
    "or": lambda text, default: text or default,
}


class Placeholder(Struct, frozen=True):
    path: tuple[str, ...]
    filters: tuple[tuple[str, str], ...]


@cache
def _parts(template: str) -> tuple[str | Placeholder, ...]:
    parts: list[str | Placeholder] = []
    at = 0
    for found in _PLACEHOLDER.finditer(template):
        filters = tuple(each.partition(":")[::2] for each in found[2].split("|")[1:])
        parts += template[at : found.start()], Placeholder(tuple(found[1].split(".")), filters)
        at = found.end()
    return tuple(part for part in (*parts, template[at:]) if part)


def placeholders(template: str) -> list[Placeholder]:
    return [part for part in _parts(template) if isinstance(part, Placeholder)]


def mistake_in(template: str) -> str:
    for placeholder in placeholders(template):
        if placeholder.path == ("class",):
            return "{class} needs a class, as in {class.Base}"
        for name, _ in placeholder.filters:
            if name not in FILTERS:
                return f"the filter {name!r} is unknown (use {', '.join(FILTERS)})"
    return ""


def fill(template: str, look_up: Callable[[tuple[str, ...]], str]) -> str:
    filled = ""
    for part in _parts(template):
        if isinstance(part, str):
            filled += part
            continue
        text = look_up(part.path)
        for name, argument in part.filters:
            text = FILTERS[name](text, argument)
        filled += text
    return filled


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Matches all that the template can give, with a group for each placeholder."""
    parts = _parts(template)
    return re.compile("".join(re.escape(p) if isinstance(p, str) else r"(\w+)" for p in parts))


def is_bare(template: str) -> bool:
    """Then its pattern matches every name, and so tells nothing."""
    return all(isinstance(part, Placeholder) or part == "_" for part in _parts(template))
