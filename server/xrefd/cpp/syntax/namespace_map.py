"""Which namespace each offset of a file is in, from its braces and with no parse."""

import re
from bisect import bisect_right
from typing import NamedTuple

from xrefd.cpp.syntax.conditionals import without_directives
from xrefd.cpp.syntax.lexer import directives_of
from xrefd.text import IDENTIFIER, word_offsets

_BRACE = re.compile(rb"[{}]")
_HEAD = re.compile(rb"\s*+(%b(?:\s*+::\s*+%b)*+)?\s*+([{=;])" % (IDENTIFIER, IDENTIFIER))
_NAME = re.compile(IDENTIFIER)
_USING = re.compile(rb"using\s++(?:namespace|enum)\b")
_LONGEST_GAP = 40


class NamespaceMap(NamedTuple):
    starts: list[int]
    paths: list[str]  # as in "a::b::", from each start on. Inline namespaces add nothing
    with_directives: set[str]  # those that hold `using namespace` outside any other braces

    def path_at(self, offset: int) -> str:
        return self.paths[bisect_right(self.starts, offset) - 1]


def namespace_map(code: bytes) -> NamespaceMap | None:
    """Of `code_of`'s result. None where only the parser can tell."""
    code = bytes(without_directives(code, directives_of(code)).text)
    heads = _heads(code)
    if heads is None:
        return None
    found = NamespaceMap([0], [""], set())
    path, is_open = "", True  # open: directly in the namespace
    outer: list[tuple[str, bool]] = []
    usings = [using.start() for using in _USING.finditer(code)]
    for at in sorted([brace.start() for brace in _BRACE.finditer(code)] + usings):
        if code[at] == ord("{"):
            outer.append((path, is_open))
            for name in heads.get(at, ()):
                path += name[0].decode(errors="replace") + "::"
                found.starts.append(name.end())
                found.paths.append(path)
            is_open = at in heads or b'"' in code[max(at - _LONGEST_GAP, 0) : at]  # `extern "C"`
        elif code[at] != ord("}"):
            found.with_directives.update([path] * is_open)
        elif not outer:
            return None
        else:
            path, is_open = outer.pop()
            if path != found.paths[-1]:
                found.starts.append(at)
                found.paths.append(path)
    return None if outer else found


def _heads(code: bytes) -> dict[int, list[re.Match[bytes]]] | None:
    """By the brace that opens a namespace, the names that it adds to the path."""
    heads = {}
    for at in word_offsets(code, b"namespace"):
        before = code[max(at - _LONGEST_GAP, 0) : at].rstrip()
        if before.endswith(b"using"):
            continue
        head = _HEAD.match(code, at + len(b"namespace"))
        if head is None:
            return None
        if head[2] == b"{":
            is_named = head[1] and not before.endswith(b"inline")
            heads[head.start(2)] = list(_NAME.finditer(code, *head.span(1))) if is_named else []
    return heads
