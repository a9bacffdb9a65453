"""Read expressions into terms, and give each name in them its role."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from xrefd.cpp.syntax.builder import READ, Builder, Handler
from xrefd.cpp.syntax.names import read_name, read_type
from xrefd.model.facts import Flag, Form, Use
from xrefd.model.symbols import Role
from xrefd.model.terms import (
    BOOL,
    INT,
    STRING,
    THIS,
    UNKNOWN,
    Binary,
    Braces,
    BuiltIn,
    Call,
    CastOrCall,
    CastOrField,
    Dereference,
    Either,
    Pack,
    Part,
    Pointer,
    Special,
    Subscript,
    Term,
    Value,
    without_const,
)
from xrefd.text import IDENTIFIER

_DESIGNATOR = re.compile(rb"[,.]\s*+(%b)|\[[^]]*+\]" % IDENTIFIER)
_BOOLEAN = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "and", "or", "not_eq"})
_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_POSTFIX = frozenset({"field_expression", "call_expression", "subscript_expression"})
_LONGEST_CONDITION = 8
_CALL = Role.CALL
_SIZE = BuiltIn("unsigned long")


def read_children(b: Builder, node: Node) -> Term:
    handlers = b.handlers
    for child in node.named_children:
        handlers[child.kind_id](b, child)
    return UNKNOWN


def _last_child(b: Builder, node: Node) -> Term:
    handlers = b.handlers
    term: Term = UNKNOWN
    for child in node.named_children:
        term = handlers[child.kind_id](b, child)
    return term


def read_arguments(b: Builder, node: Node) -> tuple[Term, ...]:
    terms = []  # a comprehension would cost a call of its own
    for child in node.named_children:
        terms.append(b.handlers[child.kind_id](b, child))
    return tuple(terms)


def apply(b: Builder, callee: Term, arguments: tuple[Term, ...]) -> Term:
    """A call by name is folded into the name's use, which overloads are chosen from."""
    if isinstance(name := without_const(callee), int):
        use = b.uses[name]
        if use.arguments is None and use.form is not Form.DECLARES:
            b.uses[name] = replace(use, arguments=arguments)
            return name
    return Call(callee, arguments)


def _call(b: Builder, node: Node) -> Term:
    parts = node.named_children
    if len(parts) != 2:
        return read_children(b, node)
    callee = b.handlers[parts[0].kind_id](b, parts[0])
    arguments = read_arguments(b, parts[1])
    if isinstance(callee, int):
        use = b.uses[callee]
        start = node.start_byte + b.base
        if b.code[start] == 40 and len(arguments) == 1 and _may_be_cast(use, node):
            b.casts[start] = callee
            return CastOrCall(callee, arguments[0])
        if use.template_arguments and use.name in _CASTS:
            b.use_index.pop(use.offset, None)
            return Value(use.template_arguments[0])
        if use.role is READ:
            b.uses[callee] = replace(use, role=_CALL)
    elif isinstance(callee, (Special, BuiltIn)):
        return callee
    elif type(callee) is Dereference:  # `(*hook) (x)`
        b.mark(callee.operand, _CALL)
    return apply(b, callee, arguments)


def _may_be_cast(name: Use, call: Node) -> bool:
    """The parser takes `(T) (x)->field` for a field of the result of a call."""
    is_plain = name.form is Form.PLAIN and name.arguments is None
    return is_plain and call.parent is not None and call.parent.type == "field_expression"


def _field(b: Builder, node: Node) -> Term:
    parts = node.children
    receiver = b.handlers[parts[0].kind_id](b, parts[0])
    operator = parts[1].type
    if len(parts) != 3 or operator == ".*":
        for part in parts[1:]:
            b.read(part)
        return UNKNOWN
    field = read_name(b, parts[2], Form.ARROW if operator == "->" else Form.DOT, receiver)
    if b.casts and node.start_byte + b.base in b.casts and not _is_continued(node):
        return CastOrField(b.casts.pop(node.start_byte + b.base), field)
    return field


def _is_continued(node: Node) -> bool:
    parent = node.parent
    return parent is not None and parent.type in _POSTFIX and parent.start_byte == node.start_byte


def _binary(b: Builder, node: Node) -> Term:
    """A chain such as `a << b << c` is walked by a loop, and typed by its two ends."""
    handlers, kind = b.handlers, node.kind_id
    parts = node.children
    operator = parts[1].type
    rights = parts[:1:-1]
    while parts[0].kind_id == kind:
        parts = parts[0].children
        rights += parts[:1:-1]
    left = right = handlers[parts[0].kind_id](b, parts[0])
    if operator == "&&" and not b.flags & Flag.IN_BODY and len(rights) <= _LONGEST_CONDITION:
        for part in reversed(rights):  # it may pick a specialisation
            left = Binary(operator, left, b.read(part))
        return left
    for part in reversed(rights):
        if operator == "+" and right is not left and isinstance(left, (int, Special, BuiltIn)):
            left = Binary(operator, left, right)  # `"a" + name + "b"` is no pointer
        right = handlers[part.kind_id](b, part)
    return BOOL if operator in _BOOLEAN else Binary(operator, left, right)


def _assignment(b: Builder, node: Node) -> Term:
    parts = node.named_children
    target = b.read(parts[0])
    b.mark(target, Role.WRITE)
    for part in parts[1:]:
        read_value(b, part, target)
    return target


def _update(b: Builder, node: Node) -> Term:
    target = _last_child(b, node)
    b.mark(target, Role.WRITE)
    return target


def _pointer(b: Builder, node: Node) -> Term:
    operand = _last_child(b, node)
    if node.children[0].type == "*":
        return Dereference(operand)
    b.mark(operand, Role.ADDRESS)
    return Pointer(operand)


def _unary(b: Builder, node: Node) -> Term:
    operand = _last_child(b, node)
    return BOOL if node.children[0].type in ("!", "not") else Value(operand)


def _subscript(b: Builder, node: Node) -> Term:
    parts = read_arguments(b, node)
    return Subscript(parts[0], parts[1:]) if parts else UNKNOWN


def _conditional(b: Builder, node: Node) -> Term:
    arms = read_arguments(b, node)[-2:]
    return Either(arms[0], arms[-1]) if arms else UNKNOWN


def _cast(b: Builder, node: Node) -> Term:
    parts = read_arguments(b, node)
    return Value(parts[0]) if parts else UNKNOWN


def _new(b: Builder, node: Node) -> Term:
    made: Term = UNKNOWN
    type_node = node.child_by_field_name("type")
    for part in node.named_children:
        if part == type_node:
            made = read_type(b, part)
        elif made is not UNKNOWN and part.type in ("argument_list", "initializer_list"):
            construct(b, made, part)
        else:
            b.read(part)
    return Pointer(made)


def construct(b: Builder, made: Term, node: Node) -> Term:
    """Read the arguments of a constructor, and note them on the name of its class."""
    value = read_value(b, node, made)
    if type(value) is Braces:
        apply(b, made, value.items)
    return value


def _literal_of_type(b: Builder, node: Node) -> Term:
    parts = node.named_children
    made = b.read(parts[0]) if len(parts) > 1 else UNKNOWN
    construct(b, made, parts[-1])
    return Value(made)


def read_value(b: Builder, node: Node, target: Term) -> Term:
    """Read what initialises `target`, whose type gives designators their meaning."""
    if node.type != "initializer_list":
        return b.handlers[node.kind_id](b, node)
    start = node.start_byte + b.base
    if start in b.hollow:
        return b.read_initialiser(start, b.hollow.pop(start), target)
    values = []
    for position, item in enumerate(node.named_children):
        kind = item.type
        if kind == "initializer_pair":
            values.append(_designated(b, item, target))
        elif kind == "initializer_list":
            values.append(read_value(b, item, Part(target, position)))
        else:
            values.append(b.handlers[item.kind_id](b, item))
    return Braces(tuple(values))


def _designated(b: Builder, node: Node, target: Term) -> Term:
    *designators, value = node.named_children
    for designator in designators:
        if designator.type in ("field_designator", "field_identifier"):
            target = b.use((designator.named_children or [designator])[0], Form.DOT, target)
            b.amend_use(target, role=Role.WRITE)
        else:
            b.read(designator)
            target = Subscript(target)
    return read_value(b, value, target)


def _offsetof(b: Builder, node: Node) -> Term:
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
    "binary_expression": _binary,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "pointer_expression": _pointer,
    "unary_expression": _unary,
    "subscript_expression": _subscript,
    "conditional_expression": _conditional,
    "cast_expression": _cast,
    "new_expression": _new,
    "compound_literal_expression": _literal_of_type,
    "initializer_list": lambda b, node: read_value(b, node, UNKNOWN),
    "argument_list": lambda b, node: Braces(read_arguments(b, node)),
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
