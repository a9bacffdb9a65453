"""Read expressions into terms, and give each name in them its role."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from xrefd.cpp.syntax.builder import READ, Builder, Handler
from xrefd.cpp.syntax.initialisers import apply, construct, is_plain, read_arguments, read_list
from xrefd.cpp.syntax.names import read_name, read_type
from xrefd.model.facts import Form, Use
from xrefd.model.symbols import Role
from xrefd.model.terms import (
    AUTO,
    INT,
    STRING,
    THIS,
    UNKNOWN,
    Braces,
    BuiltIn,
    CastOrCall,
    CastOrField,
    Dereference,
    Either,
    Pack,
    Pointer,
    Reference,
    Selection,
    Special,
    Subscript,
    Term,
    Value,
)
from xrefd.text import IDENTIFIER

_DESIGNATOR = re.compile(rb"[,.]\s*+(%b)|\[[^]]*+\]" % IDENTIFIER)
_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_POSTFIX = frozenset({"field_expression", "call_expression", "subscript_expression"})
_CALL = Role.CALL
_SIZE = BuiltIn("unsigned long")


def read_children(b: Builder, node: Node) -> Term:
    handlers = b.handlers
    for child in node.named_children:
        handlers[child.kind_id](b, child)
    return UNKNOWN


_CASTS_IN_A_ROW = re.compile(rb"(?:\s*+\(\s*+\w++\s*+\)){2,}+")


def _last_child(b: Builder, node: Node) -> Term:
    handlers = b.handlers
    term: Term = UNKNOWN
    for child in node.named_children:
        term = handlers[child.kind_id](b, child)
    return term


def _read_all(b: Builder, node: Node) -> tuple[Term, ...]:
    return read_arguments(b, node, UNKNOWN)


def _call(b: Builder, node: Node) -> Term:
    parts = node.named_children
    if len(parts) != 2:
        return read_children(b, node)
    head = parts[0]
    if b.code[node.start_byte + b.base] == 40 and _is_receiver(node):
        head = _past_further_casts(b, head)
    callee = b.handlers[head.kind_id](b, head)
    arguments = read_arguments(b, parts[1], callee)
    if isinstance(callee, int):
        use = b.uses[callee]
        start = node.start_byte + b.base
        if b.code[start] == 40 and len(arguments) == 1 and _may_be_cast(use, node):
            b.casts[start] = callee
            return CastOrCall(callee, arguments[0])
        if use.template_arguments and use.name in _CASTS:
            b.use_index.pop(use.offset, None)
            return _as_cast(b, use.offset, use.template_arguments[0], arguments)
        if use.form is Form.OPERATOR:  # `(*hook) (x)` and `table[n] (x)`
            b.mark(UNKNOWN if use.base is None else use.base, _CALL)
        elif use.role is READ:
            b.uses[callee] = replace(use, role=_CALL)
    elif isinstance(callee, (Special, BuiltIn)):
        return callee
    elif type(callee) is Dereference:
        b.mark(callee.operand, _CALL)
    return apply(b, callee, arguments)


def _may_be_cast(name: Use, call: Node) -> bool:
    """The parser takes `(T) (x)->field` for a field of the result of a call."""
    is_plain = name.form is Form.PLAIN and name.arguments is None
    return is_plain and _is_receiver(call)


def _is_receiver(call: Node) -> bool:
    return call.parent is not None and call.parent.type == "field_expression"


def _past_further_casts(b: Builder, callee: Node) -> Node:
    """In `(T) (U) (x)->field` only the first cast gives the type."""
    if not _CASTS_IN_A_ROW.fullmatch(b.code, callee.start_byte + b.base, callee.end_byte + b.base):
        return callee
    while callee.type == "call_expression":
        callee, further = callee.named_children[0], callee.named_children[-1]
        _read_all(b, further)
    return callee


def _field(b: Builder, node: Node) -> Term:
    parts = node.children
    receiver = b.handlers[parts[0].kind_id](b, parts[0])
    operator = parts[1].type
    if len(parts) != 3:
        for part in parts[1:]:
            b.read(part)
        return UNKNOWN
    field = read_name(b, parts[2], Form.ARROW if operator == "->" else Form.DOT, receiver)
    if type(field) is int and (operator == "." or not (b.is_c or is_plain(b, receiver))):
        b.pass_to(receiver, field)
    if b.casts and node.start_byte + b.base in b.casts and not _is_continued(node):
        return CastOrField(b.casts.pop(node.start_byte + b.base), field)
    return field


def _is_continued(node: Node) -> bool:
    parent = node.parent
    return parent is not None and parent.type in _POSTFIX and parent.start_byte == node.start_byte


def _conditional(b: Builder, node: Node) -> Term:
    arms = _read_all(b, node)[-2:]
    return Either(arms[0], arms[-1]) if arms else UNKNOWN


def _cast(b: Builder, node: Node) -> Term:
    parts = _read_all(b, node)
    return _as_cast(b, node.start_byte + b.base, parts[0], parts[1:]) if parts else UNKNOWN


def _as_cast(b: Builder, offset: int, type_: Term, operands: tuple[Term, ...]) -> Term:
    """To a reference, it still stands for its operand."""
    is_alias = type(type_) is Reference and len(operands) == 1
    return b.imply(Form.CAST, "", offset, type_, operands) if is_alias else Value(type_)


def _new(b: Builder, node: Node) -> Term:
    made: Term = UNKNOWN
    is_array = False
    type_node = node.child_by_field_name("type")
    for part in node.named_children:
        if part == type_node:
            made = read_type(b, part)
        elif made is not UNKNOWN and part.type in ("argument_list", "initializer_list"):
            construct(b, Pointer(made, True) if is_array else made, part)
        else:
            is_array |= part.type == "new_declarator"
            b.read(part)
    apply(b, made, ())
    return Pointer(made)


def _literal_of_type(b: Builder, node: Node) -> Term:
    parts = node.named_children
    made = b.read(parts[0]) if len(parts) > 1 else UNKNOWN
    construct(b, made, parts[-1])
    return Value(made)


def _selection(b: Builder, node: Node) -> Term:
    operand, *cases = node.named_children
    subject = b.read(operand)
    terms = [AUTO if b.text_of(part) == "default" else b.read(part) for part in cases]
    return Selection(subject, tuple(terms[::2]), tuple(terms[1::2]))


def _offsetof(b: Builder, node: Node) -> Term:
    if not b.code.endswith(b"_", 0, node.start_byte + b.base):  # `__builtin_offsetof` is no macro
        b.use(node.children[0])
    owner = b.read(node.child_by_field_name("type"))
    # The grammar knows one name here, and the language a path such as `key.parts[1].next`.
    comma = next((part for part in node.children if part.type == ","), None)
    start, end = (comma.start_byte if comma else node.end_byte) + b.base, node.end_byte + b.base
    for step in _DESIGNATOR.finditer(b.code, start, end):
        if step[1]:
            owner = b.add_use(step[1].decode(), step.start(1), Form.DOT, owner)
        else:
            owner = Subscript(owner, (INT,))
    return _SIZE


def _asm_output(b: Builder, node: Node) -> Term:
    b.mark(_last_child(b, node), Role.WRITE)
    return UNKNOWN


def _number(b: Builder, node: Node) -> Term:
    return BuiltIn(_type_of_number(b.text_of(node).lower()))


def _type_of_number(text: str) -> str:
    if text.isdigit():
        return text if len(text) < 10 else "long"
    if not text.startswith("0x") and ("." in text or "e" in text):
        return "float" if text.endswith("f") else "double"
    size = "long long" if "ll" in text else "long" if "l" in text else "int"
    return "unsigned " + size if "u" in text else size


def _constant(term: Term) -> Handler:
    """The grammars count the macros `NULL`, `TRUE` and `FALSE` among the constants."""

    def handler(b: Builder, node: Node) -> Term:
        if b.code[node.start_byte + b.base] < ord("a"):
            b.use(node)
        return term

    return handler


def _typed(term: Term) -> Handler:
    def handler(b: Builder, node: Node) -> Term:
        read_children(b, node)
        return term

    return handler


HANDLERS: dict[str, Handler] = {
    "call_expression": _call,
    "field_expression": _field,
    "conditional_expression": _conditional,
    "cast_expression": _cast,
    "new_expression": _new,
    "compound_literal_expression": _literal_of_type,
    "initializer_list": read_list,
    "argument_list": lambda b, node: Braces(_read_all(b, node)),
    "generic_expression": _selection,
    "offsetof_expression": _offsetof,
    "gnu_asm_output_operand": _asm_output,
    "parameter_pack_expansion": lambda b, node: Pack(_last_child(b, node)),
    "parenthesized_expression": _last_child,
    "comma_expression": _last_child,
    "extension_expression": _last_child,
    "subscript_argument_list": _last_child,
    "number_literal": _number,
    "this": lambda b, node: THIS,
    "char_literal": lambda b, node: BuiltIn("char"),
    "string_literal": lambda b, node: STRING,
    "raw_string_literal": lambda b, node: STRING,
    "concatenated_string": _typed(STRING),
    "sizeof_expression": _typed(_SIZE),
    "alignof_expression": _typed(_SIZE),
    "true": _constant(BuiltIn("true")),
    "false": _constant(BuiltIn("false")),
    "null": _constant(BuiltIn("nullptr")),
}
