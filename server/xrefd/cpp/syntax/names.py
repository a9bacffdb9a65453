"""Read names, and the types that are written with them."""

import re

from tree_sitter import Node

from xrefd.cpp.syntax.builder import READ, Builder, Handler
from xrefd.model.facts import NONE, Form, Use
from xrefd.model.terms import AUTO, GLOBAL, UNKNOWN, BuiltIn, Const, Term, Unsigned, Value

_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})
_SIMPLE = frozenset(
    {"identifier", "type_identifier", "field_identifier", "namespace_identifier", "operator_name"}
)
_QUALIFIED = frozenset({"qualified_identifier", "nested_namespace_specifier"})
_CONST = re.compile(rb"\s*+const\b")
_PLAIN = Form.PLAIN
_SIZES = ("char", "short", "long double", "long long", "long")


def identifier(b: Builder, node: Node) -> Term:
    """`Builder.use` for the commonest node, written out for speed."""
    offset = node.start_byte + b.base
    name = b.code[offset : node.end_byte + b.base].decode("utf-8", "replace")
    if not name:
        return UNKNOWN
    index = b.use_index[offset] = len(b.uses)
    b.uses.append(Use(name, offset, b.scope, _PLAIN, READ, b.visible.get(name, NONE)))
    return index


def split_qualifier(b: Builder, node: Node) -> tuple[Term | None, Node]:
    """Read the `A::B::` of a name; returns that and the node of the last part."""
    qualifier: Term | None = None
    while node.type in _QUALIFIED:
        parts = [part for part in node.named_children if not part.is_error]
        if not parts:
            break
        if node.children[0].type == "::":
            qualifier = qualifier if qualifier is not None else GLOBAL
        for part in parts[:-1]:
            qualifier = read_name(b, part, Form.SCOPE, qualifier)
        node = parts[-1]
    return qualifier, node


def read_name(b: Builder, node: Node, form: Form, base: Term | None = None) -> Term:
    kind = node.type
    if kind in _SIMPLE:
        offset = node.start_byte + b.base
        name = b.code[offset : node.end_byte + b.base].decode("utf-8", "replace")
        if name in b.visible or name.startswith("operator") or not name:
            return b.use(node, form, base)
        index = b.use_index[offset] = len(b.uses)
        b.uses.append(Use(name, offset, b.scope, form, READ, NONE, base))
        return index
    if kind in _TEMPLATES:
        parts = node.named_children
        term = read_name(b, parts[0], form, base)
        arguments = template_arguments(b, parts[-1])
        if isinstance(term, int):
            b.amend_use(term, template_arguments=arguments)
        return term
    if kind in _QUALIFIED:
        qualifier, last = split_qualifier(b, node)
        if last.type in _QUALIFIED:
            return UNKNOWN
        # `a.Base::f` is looked up as `Base::f`.
        return read_name(b, last, Form.PLAIN if base is not None else form, qualifier)
    if kind in ("dependent_name", "dependent_type"):
        return read_name(b, node.named_children[-1], form, base)
    if kind == "destructor_name":
        return b.use(node.named_children[-1], Form.SCOPE)
    return b.read(node)


def template_arguments(b: Builder, node: Node) -> tuple[Term, ...]:
    return tuple([b.read(argument) for argument in node.named_children])


def read_type(b: Builder, node: Node) -> Term:
    """Read a node that can only be a type."""
    return read_name(b, node, Form.SCOPE)


def with_const(b: Builder, term: Term, whole: Node, type_node: Node | None) -> Term:
    """The type of a parameter or a cast, with the `const` that may stand on either side of it."""
    is_const = _CONST.match(b.code, whole.start_byte + b.base) or (
        type_node is not None and _CONST.match(b.code, type_node.end_byte + b.base)
    )
    return Const(term) if is_const else term


def _name(b: Builder, node: Node) -> Term:
    return read_name(b, node, Form.PLAIN)


def _primitive(b: Builder, node: Node) -> Term:
    # The grammars count `size_t` and `uint32_t` among the keywords.
    text = b.text_of(node)
    if text == "uns":  # `unsigned(x)` was respelled for the parser
        return BuiltIn("unsigned int")
    return b.use(node) if text.endswith("_t") else BuiltIn(text)


def _sized(b: Builder, node: Node) -> Term:
    for part in node.named_children:
        if part.type == "type_identifier":  # `unsigned HOST_WIDE_INT`
            return Unsigned(b.use(part, Form.SCOPE))
    words = " ".join(b.text_of(node).split())
    size = next((size for size in _SIZES if size in words), "int")
    return BuiltIn("unsigned " + size if "unsigned" in words else size)


def _decltype(b: Builder, node: Node) -> Term:
    parts = node.named_children
    return AUTO if not parts or parts[0].type == "auto" else Value(b.read(parts[0]))


def _macro_type(b: Builder, node: Node) -> Term:
    parts = node.named_children
    macro = b.use(parts[0])
    b.amend_use(macro, arguments=tuple([b.read(part) for part in parts[1:]]))
    return macro


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_SIMPLE - {"operator_name"}, identifier),
    **dict.fromkeys(_TEMPLATES | _QUALIFIED | {"operator_name", "destructor_name"}, _name),
    "dependent_name": _name,
    "dependent_type": _name,
    "primitive_type": _primitive,
    "sized_type_specifier": _sized,
    "placeholder_type_specifier": lambda b, node: (b.read(node.named_children[0]), AUTO)[1],
    "decltype": _decltype,
    "macro_type_specifier": _macro_type,
}
