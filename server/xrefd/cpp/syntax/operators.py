"""Read operators. One gets a use only where it may call a function or reach into an object."""

from tree_sitter import Node

from xrefd.cpp.syntax.builder import Builder, Handler
from xrefd.cpp.syntax.initialisers import is_plain, read_value
from xrefd.model.facts import Flag, Form
from xrefd.model.symbols import Role
from xrefd.model.terms import (
    BOOL,
    INT,
    UNKNOWN,
    Binary,
    Dereference,
    Pointer,
    Subscript,
    Term,
    Value,
)

_LOGICAL = frozenset({"&&", "||", "and", "or"})
_BOOLEAN = _LOGICAL | {"==", "!=", "<", ">", "<=", ">=", "not_eq"}
_SIGNS = {"not_eq": "!=", "not": "!", "bitand": "&", "bitor": "|", "xor": "^", "compl": "~"}
_LONGEST_CONDITION = 8


def _operator(b: Builder, sign: Node, first: Term, *rest: Term, name: str = "") -> int:
    name = name or "operator" + _SIGNS.get(sign.type, sign.type)
    index = b.imply(Form.OPERATOR, name, sign.start_byte + b.base, first, rest)
    b.pass_to(first, index)
    return index


def _may_be_overloaded(b: Builder, operand: Term) -> bool:
    return not b.is_c and not is_plain(b, operand)


def _binary(b: Builder, node: Node) -> Term:
    """A chain such as `a << b << c` is walked by a loop, since it may have thousands of links."""
    handlers, kind = b.handlers, node.kind_id
    links = [node.children]
    while links[-1][0].kind_id == kind:
        links.append(links[-1][0].children)
    left = handlers[links[-1][0].kind_id](b, links[-1][0])
    may_specialise = not b.flags & Flag.IN_BODY and len(links) <= _LONGEST_CONDITION
    for _, sign, *rest in reversed(links):
        right: Term = UNKNOWN
        for part in rest:
            right = handlers[part.kind_id](b, part)
        operator = sign.type
        if operator in _LOGICAL:
            left = Binary(operator, left, right) if may_specialise and operator == "&&" else BOOL
        elif operator == "*" and b.code[sign.start_byte + b.base] != ord("*"):
            left = Dereference(right)  # `.*` or `->*`, respelled
        elif not b.is_c and not (is_plain(b, left) and is_plain(b, right)):
            use = _operator(b, sign, left, right)
            left = BOOL if operator in _BOOLEAN else use
        elif operator in _BOOLEAN:
            left = BOOL
        else:  # its two ends tell its type
            left = Binary(operator, left.left if type(left) is Binary else left, right)
    return left


def as_binary(b: Builder, term: Term) -> Binary | None:
    if not isinstance(term, int):
        return term if type(term) is Binary else None
    use = b.uses[term]
    if use.form is not Form.OPERATOR or use.base is None or not use.arguments:
        return None
    return Binary(use.name.removeprefix("operator"), use.base, use.arguments[0])


def _assignment(b: Builder, node: Node) -> Term:
    left, sign, *rest = node.children
    target, value = b.read(left), UNKNOWN
    b.mark(target, Role.WRITE)
    values = [read_value(b, part, target) for part in (sign, *rest) if part.is_named] or [value]
    if not sign.is_named and _may_be_overloaded(b, target):
        _operator(b, sign, target, values[-1])
    return target


def _operand(b: Builder, parts: list[Node]) -> Term:
    term: Term = UNKNOWN
    for part in parts:
        if part.is_named:
            term = b.handlers[part.kind_id](b, part)
    return term


def _update(b: Builder, node: Node) -> Term:
    parts = node.children
    target = _operand(b, parts)
    b.mark(target, Role.WRITE)
    if _may_be_overloaded(b, target):
        if parts[0].is_named:
            _operator(b, parts[-1], target, INT)
        else:
            _operator(b, parts[0], target)
    return target


def _pointer(b: Builder, node: Node) -> Term:
    parts = node.children
    if parts[0].type == "*":
        operand = _operand(b, parts)
        return Dereference(operand) if is_plain(b, operand) else _operator(b, parts[0], operand)
    if b.code.startswith(b"&&", node.start_byte + b.base) and b.flags & Flag.IN_BODY:
        label = parts[-1].children[-1] if parts[-1].child_count else parts[-1]
        if label.type == "identifier":
            b.amend_use(b.use_label(label), role=Role.ADDRESS)
            return Pointer(UNKNOWN)
    operand = _operand(b, parts)
    b.mark(operand, Role.ADDRESS)
    return Pointer(operand)


def _unary(b: Builder, node: Node) -> Term:
    parts = node.children
    operand = _operand(b, parts)
    if _may_be_overloaded(b, operand):
        _operator(b, parts[0], operand)
    return BOOL if parts[0].type in ("!", "not") else Value(operand)


def _subscript(b: Builder, node: Node) -> Term:
    parts = node.children
    whole, indexes = b.read(parts[0]), tuple([b.read(part) for part in parts[1:] if part.is_named])
    if len(parts) < 2 or is_plain(b, whole):
        return Subscript(whole, indexes)
    return _operator(b, parts[1], whole, *indexes, name="operator[]")


def _delete(b: Builder, node: Node) -> Term:
    parts = node.children
    _operator(b, parts[parts[0].type == "::"], _operand(b, parts), name="delete")
    return UNKNOWN


def _await(b: Builder, node: Node) -> Term:
    parts = node.children
    return _operator(b, parts[0], _operand(b, parts), name="co_await")


def _suffixed_literal(b: Builder, node: Node) -> Term:
    literal, suffix = b.read(node.children[0]), node.children[-1]
    if not (name := b.text_of(suffix)).startswith("_"):  # the standard's, or a macro
        return UNKNOWN
    return b.imply(Form.OPERATOR, 'operator""' + name, suffix.start_byte + b.base, None, (literal,))


HANDLERS: dict[str, Handler] = {
    "binary_expression": _binary,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "pointer_expression": _pointer,
    "unary_expression": _unary,
    "subscript_expression": _subscript,
    "delete_expression": _delete,
    "co_await_expression": _await,
    "user_defined_literal": _suffixed_literal,
}
