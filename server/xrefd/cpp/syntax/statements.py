"""Read statements and lambdas, which decide how long a local name lives."""

from tree_sitter import Node

from xrefd.cpp.syntax.builder import Builder, Handler
from xrefd.cpp.syntax.declarations import bind_structure
from xrefd.cpp.syntax.declarators import Declarator, declare_local, read_signature
from xrefd.cpp.syntax.draft import looks_like_macro
from xrefd.cpp.syntax.initialisers import apply, copy, read_value
from xrefd.cpp.syntax.names import read_type
from xrefd.cpp.syntax.narrowing import narrow_types
from xrefd.cpp.syntax.operators import as_binary
from xrefd.model.facts import NONE, Decl, Flag, Form
from xrefd.model.symbols import Kind, Role
from xrefd.model.terms import (
    AUTO,
    UNKNOWN,
    Binary,
    BuiltIn,
    Const,
    Element,
    Function,
    Pointer,
    Reference,
    Term,
    is_deduced,
)


def read_statements(b: Builder, node: Node) -> Term:
    """Returns the value of the last one, which is that of a statement expression."""
    handlers = b.handlers
    term: Term = UNKNOWN
    for child in node.named_children:
        if b.next_island < child.start_byte + b.base:
            b.catch_up(child.start_byte)
        term = handlers[child.kind_id](b, child)
    b.catch_up(node.end_byte)
    return term


def _scoped(b: Builder, node: Node) -> Term:
    outer = b.open_block()
    term = read_statements(b, node)
    b.close_block(outer)
    return term


def _block(b: Builder, node: Node) -> Term:
    start = node.start_byte + b.base
    if start in b.hollow:
        b.read_block(start, b.hollow.pop(start))
        return UNKNOWN
    flags = b.flags
    b.flags |= Flag.IN_BODY
    term = _scoped(b, node)
    b.flags = flags
    return term


def _expression(b: Builder, node: Node) -> Term:
    term: Term = UNKNOWN
    for part in node.named_children:
        term = b.handlers[part.kind_id](b, part)
    if (product := as_binary(b, term)) and b.code.endswith(b";", 0, node.end_byte + b.base):
        _declare_product(b, node, product)
    elif type(term) is int:
        use = b.uses[term]
        if use.base is None and use.target == NONE and looks_like_macro(use.name.encode()):
            b.note_macro_statement(term)
    return term


def _for(b: Builder, node: Node) -> Term:
    outer, condition = b.open_block(), node.child_by_field_name("condition")
    for part in node.named_children:
        b.catch_up(part.start_byte)
        term = b.handlers[part.kind_id](b, part)
        if part == condition and (product := as_binary(b, term)):
            _declare_product(b, part, product)
    b.catch_up(node.end_byte)
    b.close_block(outer)
    return UNKNOWN


def _declare_product(b: Builder, node: Node, term: Binary) -> None:
    """`T *p(&x);` and `for (; T *p = f(); )` read as products, which nobody writes."""
    if term.operator not in ("*", "&"):
        return
    left, right = term.left, term.right
    if not (isinstance(left, int) and isinstance(right, int) and b.flags & Flag.IN_BODY):
        return
    use = b.uses[right]
    is_initialised = use.arguments is not None or use.role is Role.WRITE
    if use.form is Form.PLAIN and use.base is None and is_initialised:
        span = use.offset, node.start_byte + b.base, node.end_byte + b.base
        type_ = Pointer(left) if term.operator == "*" else Reference(left)
        b.show(b.declare(Decl(use.name, Kind.LOCAL, *span, b.scope, Flag.DEFINITION, type_)))


def _if(b: Builder, node: Node) -> Term:
    """A chain of `else if` is walked by a loop: generated code has thousands."""
    blocks = []
    current: Node | None = node
    while current is not None:
        blocks.append(b.open_block())
        is_constant = current.children[1].type == "constexpr"
        is_choosing = b.is_awaiting_return and is_constant
        start = current.start_byte + b.base  # a macro that heads a statement is respelled as `if`
        parts, current, terms = current.named_children, None, list[Term]()
        for part in parts:
            b.catch_up(part.start_byte)
            if part.type == "else_clause" and part.children[-1].type == "if_statement":
                current = part.children[-1]
            elif not terms and (macro := b.use_index.get(start)) is not None:
                terms.append(apply(b, macro, _macro_arguments(b, part)))
            else:
                first = len(b.uses)
                terms.append(b.handlers[part.kind_id](b, part))
                if is_constant and len(terms) == 2:
                    narrow_types(b, terms[0], first)
            if is_choosing and len(terms) == 2 and not b.is_awaiting_return:
                b.returns[-1], is_choosing = (terms[0], b.returns[-1][1]), False
    b.catch_up(node.end_byte)
    for outer in reversed(blocks):
        b.close_block(outer)
    return UNKNOWN


def _macro_arguments(b: Builder, condition: Node) -> tuple[Term, ...]:
    terms, pending = list[Term](), condition.named_children[::-1]
    while pending:
        if (node := pending.pop()).type == "comma_expression":
            pending += node.named_children[::-1]
        else:
            b.catch_up(node.start_byte)
            terms.append(b.read(node))
    return tuple(terms)


def _range_for(b: Builder, node: Node) -> Term:
    outer = b.open_block()
    b.read(node.child_by_field_name("initializer"))
    type_node = node.child_by_field_name("type")
    base = UNKNOWN if type_node is None else read_type(b, type_node)
    if any(part.type == "type_qualifier" for part in node.named_children):
        base = Const(base)
    declarator = Declarator(b, node.child_by_field_name("declarator"), base)
    declarator.as_object(b)
    range_ = b.read(node.child_by_field_name("right"))
    colon = next((part for part in node.children if part.type == ":"), node)
    b.pass_to(range_, loop := b.imply(Form.RANGE, ":", colon.start_byte + b.base, range_, ()))
    b.amend_use(loop, arguments=(declarator.type,))
    element = Element(range_)
    name = declarator.name
    if name is not None and name.type == "structured_binding_declarator":
        bind_structure(b, name, element)
    elif name is not None:
        whole = node.child_by_field_name("declarator") or name
        index = declare_local(b, name, whole, Kind.LOCAL, Flag.DEFINITION, declarator.type)
        value = element if is_deduced(declarator.type) else None
        b.amend(index, start=(type_node or whole).start_byte + b.base, value=value)
    b.read(node.child_by_field_name("body"))
    b.catch_up(node.end_byte)
    b.close_block(outer)
    return UNKNOWN


def _return(b: Builder, node: Node) -> Term:
    for part in node.named_children:
        term = read_value(b, part, b.result_type)
        copy(b, "return", part.start_byte + b.base, b.result_type, term)
        if b.is_awaiting_return and term != BuiltIn("nullptr"):
            b.returns.append((None, term))
    return UNKNOWN


def _lambda(b: Builder, node: Node) -> Term:
    outer, state = b.open_block(), (b.returns, b.result_type, b.flags)
    b.returns, b.result_type = [], UNKNOWN
    b.flags |= Flag.IN_BODY
    result, parameters = None, tuple[int, ...]()
    for part in node.named_children:
        if part.type == "lambda_capture_specifier":
            _captures(b, part)
        elif part.type == "abstract_function_declarator":
            parameters, _, result = read_signature(b, part, Flag.DEFINITION)
            b.result_type = UNKNOWN if result is None else result
        else:
            b.read(part)
    result = b.returned if result is None else result
    b.returns, b.result_type, b.flags = state
    b.close_block(outer)
    b.lambda_parameters = parameters
    types = (b.decls[index].type for index in parameters)
    taken = tuple(UNKNOWN if type_ is None else type_ for type_ in types)
    return Function(BuiltIn("void") if result is None else result, taken)


def _captures(b: Builder, node: Node) -> None:
    """All initialisers are read before any of the new names comes into sight."""
    made = []
    for capture in node.named_children:
        name = capture.child_by_field_name("left")
        if name is None:
            b.read(capture)
        else:
            made.append((name, capture, value := b.read(capture.child_by_field_name("right"))))
            if capture.children[0].type == "&":
                copy(b, b.text_of(name), name.start_byte + b.base, Reference(AUTO), value)
    for name, capture, value in made:
        declare_local(b, name, capture, Kind.LOCAL, Flag.DEFINITION, AUTO, value)


def _label(b: Builder, node: Node) -> Term:
    use, parent = b.use_label(node), node.parent
    if parent is not None and parent.type == "labeled_statement":
        index, offset = b.uses[use].target, node.start_byte + b.base
        flags = b.decls[index].flags | Flag.DEFINITION
        b.amend(index, offset=offset, start=offset, end=node.end_byte + b.base, flags=flags)
        b.amend_use(use, form=Form.DECLARES, role=Role.DEFINITION)
    return UNKNOWN


HANDLERS: dict[str, Handler] = {
    "compound_statement": _block,
    "expression_statement": _expression,
    "if_statement": _if,
    "condition_clause": read_statements,
    "for_statement": _for,
    "while_statement": _scoped,
    "switch_statement": _scoped,
    "catch_clause": _scoped,
    "requires_expression": _scoped,
    "case_statement": read_statements,
    "for_range_loop": _range_for,
    "return_statement": _return,
    "lambda_expression": _lambda,
    "statement_identifier": _label,
}
