"""What a user means by the text of a target."""

import re
from collections.abc import Sequence

from xrefd.features.near_names import near_names
from xrefd.features.project import Project
from xrefd.model.spellings import Found, Target, dotted_name, is_flag, is_spelling
from xrefd.model.symbols import without_arguments

_NAME = re.compile(
    r"(?:::)?(?:(?:\(anonymous namespace\)|[\w$]+)::)*"
    r"(?:operator\b\s*[^\s'.](?:[^\s']*+\s?){0,4}|[~*@]?[\w$<>:-]+)"
)


def is_name(text: str) -> bool:
    return not is_flag(text) and _NAME.fullmatch(without_arguments(text)) is not None


def find_targets(project: Project, text: str, within: Sequence[str] | None = None) -> Found:
    """A bare name with `within` means the symbols that those files declare or use."""
    semantics = project.semantics
    if not is_name(text):
        return semantics.targets_spelled(text, may_guess=True) if is_spelling(text) else Found([])
    if within is None or "::" in text:
        targets = semantics.targets_named(text)
    else:
        targets = list(map(Target, semantics.symbols_used_in(text, within)))
    if targets:
        return Found(targets)
    found = semantics.targets_unnamed(text) if within is None else Found([])
    return found if found.targets or found.near else Found([], near_names(project, text))


def notes_of(target: Target) -> list[str]:
    return [("a guess: " if target.is_guess else "") + target.note] if target.note else []


def sought_as(text: str) -> str:
    """What was not found, in words."""
    if is_name(text) or dotted_name(text):
        return f"symbol named {text}"
    return f"flag {text}" if is_flag(text) else "such message"
