"""Take a declarator apart into its name and its type, and read parameters."""

from tree_sitter import Node

from xrefd.cpp.syntax.builder import Builder, Handler
from xrefd.cpp.syntax.draft import looks_like_macro
from xrefd.cpp.syntax.initialisers import read_value
from xrefd.cpp.syntax.lexer import word_before
from xrefd.cpp.syntax.names import read_type, with_const
from xrefd.model.facts import Decl, Flag, Form
from xrefd.model.symbols import Kind
from xrefd.model.terms import (
    INT,
    UNKNOWN,
    BuiltIn,
    Const,
    Function,
    Pointer,
    Reference,
    Term,
    Unsigned,
)

_LAYERS = {
    prefix + kind + "_declarator": operator
    for prefix in ("", "abstract_")
    for kind, operator in {
        "pointer": "*",
        "reference": "&",
        "array": "[]",
        "function": "function",
        "parenthesized": "",
        "attributed": "",
        "variadic": "...",
    }.items()
}
_UNSIGNED = BuiltIn("unsigned int")
_MODIFIERS = frozenset({"type_qualifier", "ms_call_modifier", "ms_pointer_modifier", "ERROR"})
_PARAMETERS = frozenset(
    {"parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration"}
)


class Declarator:
    """`signature` is set when it declares a function; `type` is then that of the result."""

    __slots__ = ("is_pack", "name", "signature", "type")

    def __init__(self, b: Builder, node: Node | None, base: Term) -> None:
        self.type = base
        self.signature: Node | None = None
        self.is_pack = False
        while node is not None and (operator := _LAYERS.get(node.type)) is not None:
            if operator and operator != "...":
                self.as_object(b)
            if operator == "function":
                self.signature = node
            elif operator == "...":
                self.is_pack = True
            elif operator == "&":
                if type(self.type) is Pointer and _follows_const(b, node):
                    self.type = Const(self.type)
                self.type = Reference(self.type, node.children[0].type == "&&")
            elif operator:
                if operator == "[]":
                    b.read(node.child_by_field_name("size"))
                self.type = Pointer(self.type, operator == "[]")
            if operator in ("function", "[]", "*"):
                node = node.child_by_field_name("declarator")
            else:
                inner = [part for part in node.named_children if part.type not in _MODIFIERS]
                node = inner[0] if inner else None
        self.name = node

    def unwrap_name(self, b: Builder) -> None:
        """The parameter `tree ARG_UNUSED (node)` is named by the macro's argument."""
        if self.signature is None or self.name is None:
            return
        parameters = self.signature.child_by_field_name("parameters")
        words = b.text_of(parameters).strip("() \t\n") if parameters else ""
        if parameters and words.isidentifier() and looks_like_macro(b.text_of(self.name).encode()):
            b.amend_use(b.use(self.name), arguments=())
            self.name, self.signature = parameters.named_children[0], None

    def as_object(self, b: Builder) -> None:
        """The signature is only part of a type, as in a pointer to a function."""
        if self.signature is not None:
            outer = b.open_block()
            parameters, _, result = read_signature(b, self.signature, 0)
            b.close_block(outer)
            types = [b.decls[index].type for index in parameters]
            result = self.type if result is None else result
            self.type = Function(result, tuple(UNKNOWN if t is None else t for t in types))
            self.signature = None


def _follows_const(b: Builder, node: Node) -> bool:
    return b.code[slice(*word_before(b.code, node.start_byte + b.base))] == b"const"


def read_signature(b: Builder, node: Node, flags: int) -> tuple[tuple[int, ...], int, Term | None]:
    """Declare the parameters, with these flags. Returns them, the function's own flags, and
    its trailing result type."""
    parameters: tuple[int, ...] = ()
    own_flags, result = 0, None
    for part in node.named_children[0 if node.type.startswith("abstract") else 1 :]:
        kind = part.type
        if kind == "parameter_list":
            parameters = read_parameters(b, part, Kind.PARAMETER, flags)
            if part.children[-2].type == "..." or (
                parameters and b.decls[parameters[-1]].flags & Flag.VARIADIC
            ):
                own_flags |= Flag.VARIADIC
        elif kind == "type_qualifier":
            own_flags |= Flag.CONST
        elif kind == "virtual_specifier":
            own_flags |= Flag.VIRTUAL
        elif kind == "trailing_return_type":
            result = b.read(part.named_children[-1])
        elif kind not in _LAYERS:
            b.read(part)
    return parameters, own_flags, result


def read_parameters(b: Builder, node: Node, kind: Kind, flags: int) -> tuple[int, ...]:
    parameters = []
    for part in node.named_children:
        if part.type in _PARAMETERS:
            if b.text_of(part) != "void":
                parameters.append(_read_parameter(b, part, kind, flags))
        elif part.type == "identifier":  # K&R: the type follows the list
            parameters.append(declare_local(b, part, part, kind, flags, INT))
        elif kind is Kind.TEMPLATE_PARAMETER:
            parameters.append(_read_type_parameter(b, part))
        else:
            b.read(part)
    return tuple(parameters)


def _read_parameter(b: Builder, node: Node, kind: Kind, flags: int) -> int:
    type_node = node.child_by_field_name("type")
    base = UNKNOWN if type_node is None else read_type(b, type_node)
    layers = node.child_by_field_name("declarator")
    if base == _UNSIGNED and layers is not None and _is_width(b, layers):
        base, layers = Unsigned(b.use(layers, Form.SCOPE)), None
    declarator = Declarator(b, layers, with_const(b, base, node, type_node))
    declarator.unwrap_name(b)
    declarator.as_object(b)
    if type(declarator.type) is Pointer:  # a parameter is never an array
        declarator.type = Pointer(declarator.type.operand)
    if declarator.is_pack:
        flags |= Flag.VARIADIC
        if b"*..." in b.code[node.start_byte + b.base : node.end_byte + b.base]:
            declarator.type = Pointer(declarator.type)  # the grammar was not shown the star
    default = node.child_by_field_name("default_value")
    value = None if default is None else read_value(b, default, declarator.type)
    if default is not None:
        flags |= Flag.DEFAULTED
    value = value if kind is Kind.TEMPLATE_PARAMETER else None
    return declare_local(b, declarator.name, node, kind, flags, declarator.type, value)


def _is_width(b: Builder, name: Node) -> bool:
    """The parameter `unsigned HOST_WIDE_INT` has no name."""
    text = b.text_of(name)
    return name.type == "identifier" and text.isupper() and text.endswith(("_INT", "_TYPE"))


def _read_type_parameter(b: Builder, node: Node) -> int:
    if node.type == "template_template_parameter_declaration":
        outer = b.open_block()
        read_parameters(b, node.named_children[0], Kind.TEMPLATE_PARAMETER, 0)
        b.close_block(outer)
        node = node.named_children[-1]
    default = node.child_by_field_name("default_type")
    name = next((part for part in node.named_children if part != default), None)
    value = None if default is None else read_type(b, default)
    if default is not None and b.code.startswith((b"*", b" *"), default.end_byte + b.base):
        value = Pointer(UNKNOWN if value is None else value)
    flags = Flag.DEFINITION | (Flag.VARIADIC if node.type.startswith("variadic") else 0)
    return declare_local(b, name, node, Kind.TEMPLATE_PARAMETER, flags, None, value)


def declare_local(
    b: Builder,
    name: Node | None,
    whole: Node,
    kind: Kind,
    flags: int,
    type_: Term | None,
    value: Term | None = None,
) -> int:
    start, end = whole.start_byte + b.base, whole.end_byte + b.base
    text = "" if name is None else b.text_of(name).strip()
    offset = start if name is None else name.start_byte + b.base
    index = b.declare(Decl(text, kind, offset, start, end, b.scope, flags, type_, value=value))
    if text:
        b.show(index)
    return index


def _type_descriptor(b: Builder, node: Node) -> Term:
    # In a cast or among template arguments, the parser may have taken a value for a type.
    type_node = node.child_by_field_name("type")
    base = with_const(b, b.read(type_node), node, type_node)
    layers = node.child_by_field_name("declarator")
    if layers is None:
        return base
    declarator = Declarator(b, layers, base)
    declarator.as_object(b)
    return declarator.type


def _parameter_list(b: Builder, node: Node) -> Term:
    read_parameters(b, node, Kind.LOCAL, Flag.DEFINITION)  # of a `catch`
    return UNKNOWN


HANDLERS: dict[str, Handler] = {
    "type_descriptor": _type_descriptor,
    "parameter_list": _parameter_list,
}
