"""Turns tree-sitter's tree into ours, which is smaller, can be stored, and has a bounded depth."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from sys import intern

from tree_sitter import Language, Node, Parser

from xrefd.tablegen.syntax import _grammar, tree
from xrefd.tablegen.syntax.tree import Expr, Name, Statement

MAX_NESTING = 100  # LLVM reaches 40; every later pass recurses a few frames for each level

_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t"}
_WORD = re.compile(rb'//.*|"(?:[^"\\\n]|\\.)*"|[$!]\w+|(\d*[A-Za-z_]\w*)|\w+')
_INVALID = tree.Invalid()


@cache
def _language() -> Language:
    return Language(_grammar.language())


def grammar_version() -> str:
    language = _language()
    return f"{language.node_kind_count}.{language.parse_state_count}"


def parse(text: bytes) -> tree.Document:
    root = Parser(_language()).parse(text).root_node
    reader = _Reader(text)
    statements = tuple(reader.statements(root))
    errors = []
    for node in _error_nodes(root):
        errors.append(node.start_byte)
        reader.keep_words(node)
    return tree.Document(statements, tuple(errors), tuple(reader.loose), reader.is_cut)


def _error_nodes(root: Node) -> Iterator[Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending.extend(reversed(inner))
        if not inner:
            yield node


def _parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []


class _Reader:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._depth = 0
        self.loose: list[Name] = []
        self.is_cut = False

    def keep_words(self, node: Node) -> None:
        words = _WORD.finditer(self._text, node.start_byte, node.end_byte)
        self.loose.extend(Name(word[1].decode(), word.start()) for word in words if word[1])

    def _is_too_deep(self, node: Node) -> bool:
        if self._depth < MAX_NESTING:
            return False
        self.is_cut = True
        self.keep_words(node)
        return True

    # Statements

    def statements(self, parent: Node) -> list[Statement]:
        found: list[Statement] = []
        for node in parent.named_children:
            if node.is_error:  # whole statements survive inside a block that is not yet closed
                found += self._block(node)
            elif statement := self._statement(node):
                found.append(statement)
        return found

    def _block(self, node: Node | None) -> tuple[Statement, ...]:
        if node is None or self._is_too_deep(node):
            return ()
        self._depth += 1
        if node.type == "block" or node.is_error:
            found = tuple(self.statements(node))
        else:
            found = (statement,) if (statement := self._statement(node)) else ()
        self._depth -= 1
        return found

    def _statement(self, node: Node) -> Statement | None:
        if not node.named_child_count:
            return None
        kind, start, end = node.type, node.start_byte, node.end_byte
        field = node.child_by_field_name
        match kind:
            case "def" | "defm":
                name = field("name")
                span = name.byte_range if name else (start, start + len(kind))
                value = self._value(name) if name else None
                parents, body = self._parents(node), self._body(node)
                return tree.Def(start, end, kind == "defm", value, *span, parents, body)
            case "class":
                head = self._name(field("name")), self._parameters(node), self._parents(node)
                return tree.Class(start, end, *head, self._body(node))
            case "multiclass":
                head = self._name(field("name")), self._parameters(node), self._parents(node)
                return tree.Multiclass(start, end, *head, self._block(field("body")))
            case "let":
                items = (self._override(item) for item in _parts(node) if item.type == "let_item")
                return tree.Let(start, end, tuple(items), self._block(field("body")))
            case "foreach":
                iterator = self._name(field("name")), self._value(field("value"))
                return tree.Foreach(start, end, *iterator, self._block(field("body")))
            case "if":
                arms = self._block(field("then")), self._block(field("else"))
                return tree.If(start, end, self._value(field("condition")), *arms)
            case "defvar":
                variable = self._name(field("name")), self._value(field("value"))
                return tree.Defvar(start, end, *variable)
            case "defset":
                typed = self._name(field("name")), self._type(field("type"))
                return tree.Defset(start, end, *typed, self._block(field("body")))
            case "deftype":
                typed = self._name(field("name")), self._type(field("type"))
                return tree.Deftype(start, end, *typed)
            case "assert" | "dump":
                return tree.Check(start, end, self._values(node))
            case "include" if path := field("path"):
                return tree.Include(start, end, self._string(path))
        return None

    def _parameters(self, owner: Node) -> tuple[tree.Field, ...]:
        return tuple(map(self._field, _parts(owner.child_by_field_name("parameters"))))

    def _parents(self, owner: Node) -> tuple[tree.Instance, ...]:
        return tuple(
            self._instance(node) if node.type == "instance" else tree.Instance(self._name(node))
            for node in _parts(owner.child_by_field_name("parents"))
        )

    def _body(self, owner: Node) -> tuple[tree.BodyItem, ...]:
        items: list[tree.BodyItem] = []
        for node in _parts(owner.child_by_field_name("body")):
            if node.type == "override":
                items.extend(map(self._override, _parts(node)))
            elif node.type == "field":
                items.append(self._field(node))
            elif isinstance(statement := self._statement(node), tree.Defvar | tree.Check):
                items.append(statement)
        return tuple(items)

    def _field(self, node: Node) -> tree.Field:
        field = node.child_by_field_name
        value = self._value(written) if (written := field("value")) else None
        declared = self._type(field("type"))
        has_keyword = declared.offset > node.start_byte
        return tree.Field(self._name(field("name")), declared, value, has_keyword)

    def _override(self, node: Node) -> tree.Override:
        field = node.child_by_field_name
        bits = self._values(ranges) if (ranges := field("bits")) else ()
        return tree.Override(self._name(field("name")), self._value(field("value")), bits)

    def _type(self, node: Node | None) -> tree.Type:
        if node is None or self._is_too_deep(node):
            return tree.Type("", 0)
        kind, inner = node.type, next(iter(_parts(node)), None)
        if kind == "list_type":
            self._depth += 1
            element = self._type(inner)
            self._depth -= 1
            return tree.Type("list", node.start_byte, element=element)
        if kind == "bits_type":
            width = self._value(inner)
            return tree.Type("bits", node.start_byte, width=width if type(width) is int else 0)
        return tree.Type(self._name(node).text, node.start_byte, kind == "class_type")

    # Values

    def _value(self, node: Node | None) -> Expr:
        if node is None:
            return _INVALID
        kind = node.type
        if leaf := _LEAVES.get(kind):
            return leaf(self, node)
        if kind not in _BRANCHES or self._is_too_deep(node):
            return _INVALID
        self._depth += 1
        value = _BRANCHES[kind](self, node)
        self._depth -= 1
        return value

    def _values(self, parent: Node) -> tuple[Expr, ...]:
        return tuple([self._value(node) for node in parent.named_children if not node.is_extra])

    def _name(self, node: Node | None) -> Name:
        start, end = node.byte_range if node else (0, 0)
        return Name(intern(self._text[start:end].decode(errors="replace")), start)

    def _integer(self, node: Node) -> Expr:
        digits = self._name(node).text
        try:
            if digits.startswith("0b"):
                return tree.Binary(tree.as_int64(int(digits, 2)), len(digits) - 2)
            return tree.as_int64(int(digits, 16 if digits.startswith("0x") else 10))
        except ValueError:  # missing, or thousands of digits long
            return _INVALID

    def _boolean(self, node: Node) -> Expr:
        return int(self._text.startswith(b"true", node.start_byte))

    def _string(self, node: Node) -> tree.Text:
        start, end = node.start_byte + 1, node.end_byte - 1
        value = self._text[start:end].decode(errors="replace")
        if "\\" in value:
            value = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), value)
        return tree.Text(value, start, max(start, end))

    def _code(self, node: Node) -> Expr:
        start, end = node.start_byte + 2, node.end_byte - 2
        value = self._text[start:end].decode(errors="replace")
        return tree.Text(value, start, max(start, end), is_code=True)

    def _list(self, node: Node) -> Expr:
        element = node.child_by_field_name("type")
        items = tuple([self._value(item) for item in _parts(node) if item != element])
        return tree.ListOf(items, self._type(element) if element else None)

    def _dag(self, node: Node) -> Expr:
        items: list[Expr] = []
        labels: list[Name | None] = []
        for item in _parts(node):
            kind, label = item.type, None
            if kind == "labelled":
                parts = _parts(item)
                items.append(self._value(parts[0]))
                label = self._name(parts[-1])
            elif kind == "label":
                items.append(None)
                label = self._name(item)
            else:
                items.append(self._value(item))
            labels.append(label and Name(intern(label.text[1:]), label.offset + 1))
        return tree.DagOf(tuple(items), tuple(labels)) if items else _INVALID

    def _instance(self, node: Node) -> tree.Instance:
        name, *rest = _parts(node)
        arguments, named = [], []
        for argument in rest:
            if argument.type != "named_argument":
                arguments.append(self._value(argument))
                continue
            parts = _parts(argument)
            key = self._name(parts[0])
            if key.text.startswith('"'):
                key = Name(key.text.strip('"'), key.offset + 1)
            named.append((key, self._value(parts[-1])))
        return tree.Instance(self._name(name), tuple(arguments), tuple(named))

    def _operation(self, node: Node) -> Expr:
        operator, *rest = _parts(node)
        written = node.child_by_field_name("type")
        operands: list[Expr] = []
        for operand in rest[1:] if written else rest:
            operands += (
                self._values(operand) if operand.type == "clause" else [self._value(operand)]
            )
        name = intern(self._name(operator).text[1:])
        return tree.Operation(name, tuple(operands), self._type(written) if written else None)

    def _member(self, node: Node) -> Expr:
        field = node.child_by_field_name
        return tree.Member(self._value(field("base")), self._name(field("name")))

    def _slice(self, node: Node) -> Expr:
        base, *pieces = self._values(node)
        is_single = len(pieces) == 1 and all(child.type != "," for child in node.children)
        return tree.Slice(base, tuple(pieces), node.type == "bit_slice", is_single)

    def _range(self, node: Node) -> Expr:
        values = self._values(node)
        first, last = values[0], values[-1]
        if type(last) is int and all(child.is_named for child in node.children):
            last = -last
        return tree.Range(first, last)


_LEAVES: dict[str, Callable[[_Reader, Node], Expr]] = {
    "identifier": _Reader._name,
    "integer": _Reader._integer,
    "boolean": _Reader._boolean,
    "unset": lambda reader, node: None,
    "string": _Reader._string,
    "code": _Reader._code,
}
_BRANCHES: dict[str, Callable[[_Reader, Node], Expr]] = {
    "adjacent_strings": lambda reader, node: tree.Operation("strconcat", reader._values(node)),
    "bits": lambda reader, node: tree.BitsOf(reader._values(node)),
    "paste": lambda reader, node: tree.Paste(reader._values(node)),
    "list": _Reader._list,
    "dag": _Reader._dag,
    "instance": _Reader._instance,
    "operation": _Reader._operation,
    "member": _Reader._member,
    "list_slice": _Reader._slice,
    "bit_slice": _Reader._slice,
    "range": _Reader._range,
}
