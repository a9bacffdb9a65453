"""The forms of a machine description."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from xrefd.gcc.syntax.records import Record, Word, word_at

_GAP = rb"(?:\s++|;[^\n]*+|/\*.*?(?:\*/|\Z))*+"
_HEAD = (
    rb"\([ \t]*+(define_\w++|include\b|automata_option|\w+_set\b(?<=ce_set)|exclusion_set)"
    rb'(?:\s++|;[^\n]*+)*+(?:"([^"]{0,65536}+)"|([\w-]++))?'
)
# Forms are found by how their lines start, so a half-typed one does not swallow the next.
_LINE_HEAD = re.compile(rb"\n(?:/\*.*?\*/|[ \t\f]*+%b)" % _HEAD, re.DOTALL)
_LATER_HEAD = re.compile(rb"[^\n;]*?\)[ \t]*+%b" % _HEAD)
_FIRST_FORM = re.compile(_GAP + rb"\(\s*[a-z_]+", re.DOTALL)
_TOKEN = re.compile(
    _GAP + rb'(?:([(\[])|([)\]])|"((?:[^"\\]++|\\.)*+)"?|(\{)|([^\s()\[\]";{]++)|\Z)', re.DOTALL
)
_OPENS, _CLOSES, _STRING, _BLOCK, _ATOM = range(1, 6)
_BRACE = re.compile(rb"[{}]|\\.", re.DOTALL)
_LIST_ITEM = re.compile(rb"[^\s,\\]+")
_NAMELESS: Final = frozenset({"define_bypass", "automata_option"})

PATTERN_KEYWORDS: Final = frozenset(
    {"define_insn", "define_expand", "define_insn_and_split", "define_insn_and_rewrite"}
)
PLACEHOLDER: Final = re.compile(
    r"<(?:([\w-]+):)?([\w-]+)>"
)  # `<attribute>`, `<ITERATOR:attribute>`


class Is:
    LIST: Final = "("
    VECTOR: Final = "["
    STRING: Final = '"'  # its span leaves out the quotes
    BLOCK: Final = "{"  # its span leaves out the braces
    ATOM: Final = "a"


class Node(Struct, gc=False):
    kind: str
    start: int
    end: int
    items: list["Node"]

    def word(self, text: bytes) -> Word:
        return word_at(text, self.start, self.end)

    def listed(self, text: bytes) -> list[Word]:
        """The words of a string such as "load,store"."""
        return [
            word_at(text, *found.span())
            for found in _LIST_ITEM.finditer(text, self.start, self.end)
        ]

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.items


def is_machine_description(text: bytes) -> bool:
    """Markdown shares the suffix, but does not open with a form."""
    return _FIRST_FORM.match(text) is not None and _LINE_HEAD.search(b"\n" + text) is not None


def records(text: bytes) -> list[Record]:
    padded = b"\n" + text
    heads: list[re.Match[bytes]] = []
    for found in _LINE_HEAD.finditer(padded[: _searchable(padded)]):
        head: re.Match[bytes] | None = found if found[1] else None
        while head:
            heads.append(head)
            head = _LATER_HEAD.match(padded, head.end())
    starts = [padded.rfind(b"(", 0, head.start(1)) - 1 for head in heads]
    found_records = []
    for head, start, limit in zip(heads, starts, [*starts[1:], len(text)], strict=False):
        keyword = head[1].decode()
        named = head.lastindex or 1
        if keyword in _NAMELESS or keyword.endswith("_set") or not head[named]:
            named = 1
        name = head[named].decode(errors="replace") if named > 1 else ""
        found_records.append(Record(keyword, name, head.start(named) - 1, start, limit))
    return found_records


def _searchable(text: bytes) -> int:
    """Where a comment that is never closed starts."""
    unclosed = text.find(b"\n/*", text.rfind(b"*/") + 1)
    return len(text) if unclosed < 0 else unclosed


def parse(text: bytes, record: Record) -> Node:
    """The form, whose first item is its keyword. What is left open ends at the record's limit."""
    limit = record.limit
    form = Node(Is.LIST, record.start, limit, [])
    open_nodes = [form]
    at = record.start + 1
    while open_nodes and (found := _TOKEN.match(text, at, limit)) and (group := found.lastindex):
        at = found.end()
        items = open_nodes[-1].items
        if group == _ATOM:
            items.append(Node(Is.ATOM, found.start(group), at, []))
        elif group == _OPENS:
            node = Node(Is.LIST if found[group] == b"(" else Is.VECTOR, at - 1, limit, [])
            items.append(node)
            open_nodes.append(node)
        elif group == _CLOSES:
            open_nodes.pop().end = at
        elif group == _STRING:
            items.append(Node(Is.STRING, found.start(group), found.end(group), []))
        else:
            end = _block_end(text, at, limit)
            items.append(Node(Is.BLOCK, at, end, []))
            at = min(end + 1, limit)
    return form


def _block_end(text: bytes, start: int, limit: int) -> int:
    """GCC counts every brace, even in the block's strings and comments."""
    depth = 1
    for found in _BRACE.finditer(text, start, limit):
        depth += (found[0] == b"{") - (found[0] == b"}")
        if not depth:
            return found.start()
    return limit


def operands(form: Node) -> list[Node]:
    """What follows the keyword. A string may stand in parentheses of its own."""
    return [
        item.items[0]
        if item.kind == Is.LIST and len(item.items) == 1 and item.items[0].kind == Is.STRING
        else item
        for item in form.items[1:]
    ]


def entries(form: Node) -> list[tuple[Node, Node | None]]:
    """The `KEY` or `(KEY value)` items of the vector that ends the form."""
    vector = form.items[-1].items if form.items and form.items[-1].kind == Is.VECTOR else []
    return [
        (item.items[0], item.items[1] if len(item.items) > 1 else None)
        if item.items
        else (item, None)
        for item in vector
        if item.items or item.kind in (Is.ATOM, Is.STRING)
    ]
