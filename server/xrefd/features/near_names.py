"""What a user who typed an unknown name may have meant. Each suggestion names a symbol."""

import re
from difflib import get_close_matches
from itertools import islice

from xrefd.features.project import Project

_FILES_READ = 60
_WORDS_TRIED = 8  # a word may be only in a comment or a string
_SUGGESTIONS = 3
_SLIP = 0.85  # a member that is so alike is likelier than a namesake in another class


def near_names(project: Project, name: str) -> list[str]:
    scope, _, word = name.rpartition("::")
    if not scope:
        close = get_close_matches(word, _words_like(project, word), _WORDS_TRIED, cutoff=0.75)
        return list(
            islice((near for near in close if project.semantics.is_a_name(near)), _SUGGESTIONS)
        )
    members = sorted(project.semantics.member_names(scope))
    close = [f"{scope}::{near}" for near in get_close_matches(word, members, _SUGGESTIONS, _SLIP)]
    if close := [near for near in close if project.semantics.symbols_named(near)]:
        return close
    if namesakes := {symbol.qualified_name for symbol in project.semantics.symbols_named(word)}:
        return get_close_matches(name, sorted(namesakes), _SUGGESTIONS, cutoff=0)
    close = [f"{scope}::{near}" for near in get_close_matches(word, members, _SUGGESTIONS)]
    return [near for near in close if project.semantics.symbols_named(near)]


def _words_like(project: Project, word: str) -> list[str]:
    """One slip leaves one half of the word whole."""
    half = max(3, len(word) // 2)
    first, last = word[:half].encode(), word[-half:].encode()
    pattern = re.compile(rb"\b(?:%b\w*|\w*%b)\b" % (re.escape(first), re.escape(last)))
    texts = map(project.workspace.text, project.workspace.paths())
    holding = islice((text for text in texts if first in text or last in text), _FILES_READ)
    words = {found for text in holding for found in pattern.findall(text)}
    return sorted({found.decode(errors="replace") for found in words} - {word})
