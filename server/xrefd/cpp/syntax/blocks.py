"""Find function bodies and big initialisers by their braces, so that they can be parsed apart.

Declarations then cost little to read, and an error in one body cannot derail another.
"""

import re
from typing import NamedTuple

from xrefd.cpp.syntax.draft import MACRO_NAME, PARENS, Cut, Draft, indentation

_BRACES = re.compile(rb"\{"), re.compile(rb"\}")  # a literal is found faster than a set
_ANGLES = re.compile(rb"<[^<>]*+>")
_OPENS_SCOPE = re.compile(
    rb"""\b(?:(?P<key>namespace|class|struct|union|enum)\b(?:\s*+(?:class|struct)\b)?
              (?:\s*+(?:%b|alignas)\s*+%b)*+(?P<names>(?:[^()=:]++|::)*+)(?::[^=]*+)?
           |extern\s*+"[^"]*+"\s*+)\Z"""
    % (MACRO_NAME, PARENS),
    re.VERBOSE,
)
_SCOPE_WORD = re.compile(rb"namespace|class|struct|union|enum|extern")
_INITIALISER_LIST = re.compile(rb"\A\s*,|\)\s*(?:noexcept\s*)?:(?!:)")
_LONGEST_HEAD = 4000  # bytes before a brace that say what it opens; bounds the regular expressions


class Blocks(NamedTuple):
    enums: list[tuple[int, int]]  # the spans of their bodies
    class_names: set[bytes]


def hollow_out(draft: Draft) -> Blocks:
    text = bytes(draft.text)
    braces = sorted([found.start() for brace in _BRACES for found in brace.finditer(text)])
    balanced = text.count(b"{") * 2 == len(braces)
    blocks = Blocks([], set())
    index, previous = 0, 0
    while index < len(braces):
        at = braces[index]
        if text[at] == 123:
            head_start = max(previous, text.rfind(b";", previous, at) + 1)
            head = text[head_start:at].strip()[-_LONGEST_HEAD:]
            scope = _scope_opened_by(head)
            if scope is None or scope["key"] == b"enum":
                last = _closer(text, braces, index)
                if not balanced:
                    last = _closer_by_indentation(text, braces, index, last)
                end = braces[last] + 1 if last < len(braces) else len(text)
                if scope is not None:
                    blocks.enums.append((at, end))
                elif _is_separable(head) and end - at > 2:
                    draft.take(at, end, Cut.BRACES)
                index, previous = last + 1, end
                continue
            blocks.class_names.update(re.findall(rb"\w+", scope["names"] or b""))
        index, previous = index + 1, at + 1
    return blocks


def _scope_opened_by(head: bytes) -> re.Match[bytes] | None:
    if not _SCOPE_WORD.search(head):
        return None
    removed = 1
    while removed:
        head, removed = _ANGLES.subn(b" ", head)
    return _OPENS_SCOPE.search(head)


def _is_separable(head: bytes) -> bool:
    if head.endswith(b"="):
        return head.count(b"(") == head.count(b")")  # not a default argument
    if not head or head.endswith(b")"):
        return True
    return b")" in head and not head.endswith((b"(", b",")) and not _INITIALISER_LIST.search(head)


def _closer(text: bytes, braces: list[int], index: int) -> int:
    depth = 0
    for later in range(index, len(braces)):
        depth += 1 if text[braces[later]] == 123 else -1
        if not depth:
            return later
    return len(braces)


def _closer_by_indentation(text: bytes, braces: list[int], index: int, counted: int) -> int:
    """In half-typed code, a body ends at the first `}` that is set as far left as its head."""
    opener = braces[index]
    if counted < len(braces) and text.find(b"\n", opener, braces[counted]) < 0:
        return counted
    margin = indentation(text, opener)
    for later in range(index + 1, len(braces)):
        at = braces[later]
        if text[at] == 125:
            lead = text[text.rfind(b"\n", 0, at) + 1 : at]
            if not lead.strip() and len(lead.expandtabs()) <= margin:
                return later
    return counted
