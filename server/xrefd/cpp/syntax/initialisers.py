"""Read what is handed to something else: the arguments of a call, and initialisers."""

from msgspec.structs import replace
from tree_sitter import Node

from xrefd.cpp.syntax.builder import Builder
from xrefd.model.facts import NONE, Form
from xrefd.model.symbols import Kind, Role
from xrefd.model.terms import (
    THIS,
    UNKNOWN,
    Binary,
    Braces,
    BuiltIn,
    Call,
    Const,
    Expected,
    Function,
    Passed,
    Pointer,
    Reference,
    Subscript,
    Term,
    Unsigned,
    Value,
    is_deduced,
    without_const,
)

ITEMS_TYPED = 3  # of a list inside another, to tell it from a constructor's arguments
_VARIABLES = (Kind.LOCAL, Kind.PARAMETER)
_INTEGERS = frozenset(
    f"{sign}{width}_t"
    for sign in ("", "u")
    for width in ("size", "ptrdiff", "intptr", "int8", "int16", "int32", "int64")
)


def is_plain(b: Builder, value: Term) -> bool:
    """Is it surely a number or a pointer?"""
    if type(value) is int:
        use = b.uses[value]
        if use.target == NONE or use.arguments is not None:
            return False
        decl = b.decls[use.target]
        return decl.kind in _VARIABLES and _is_plain_type(b, decl.type)
    if type(value) is Value:
        return _is_plain_type(b, value.operand) or is_plain(b, value.operand)
    return (
        value is THIS
        or isinstance(value, (BuiltIn, Pointer))
        or (type(value) is Binary and not b.is_c)
    )


def _is_plain_type(b: Builder, type_: Term | None) -> bool:
    while isinstance(type_, (Const, Reference)):
        type_ = type_.operand
    if type(type_) is int:
        return b.uses[type_].name in _INTEGERS
    return not type_.is_array if type(type_) is Pointer else isinstance(type_, (BuiltIn, Unsigned))


def read_arguments(b: Builder, node: Node, callee: Term) -> tuple[Term, ...]:
    terms: list[Term] = []  # a comprehension would cost a call of its own
    name = without_const(callee)
    for child in node.named_children:
        handler = b.handlers[child.kind_id]
        if handler is read_list and type(name) is int:
            terms.append(_shortened(read_list(b, child, Expected(name, len(terms)))))
        else:
            terms.append(term := handler(b, child))
            if type(term) is Function and type(name) is int:
                hand_lambda_to(b, name)
    return tuple(terms)


def hand_lambda_to(b: Builder, use: int) -> None:
    parameters, b.lambda_parameters = b.lambda_parameters, ()
    for position, index in enumerate(parameters):
        if is_deduced(b.decls[index].type):
            b.amend(index, value=Passed(use, position))


def apply(b: Builder, callee: Term, arguments: tuple[Term, ...]) -> Term:
    """A call by name is folded into the name's use, which overloads are chosen from."""
    if isinstance(name := without_const(callee), int):
        use = b.uses[name]
        if use.arguments is None and use.form is not Form.DECLARES:
            b.uses[name] = replace(use, arguments=arguments)
            for argument in arguments:
                b.pass_to(argument, name)
            return name
    return Call(callee, arguments)


def construct(b: Builder, made: Term, node: Node) -> tuple[Term, ...] | None:
    """Read a constructor's arguments, and note them on the name of its class. Returns those in
    parentheses that no name could take."""
    if node.type == "argument_list":
        arguments = read_arguments(b, node, made)
        return None if type(apply(b, made, arguments)) is int else arguments
    first, value = len(b.uses), read_value(b, node, made)
    if type(value) is Braces and not b.is_c and type(name := apply(b, made, value.items)) is int:
        b.amend_use(name, user=first - name if _may_have_parts(b, made) else 0)
    return None


def initialise(
    b: Builder, name: str, offset: int, type_: Term, arguments: tuple[Term, ...]
) -> None:
    """A variable, from parentheses or from nothing."""
    if type(type_) is Reference and len(arguments) == 1:
        copy(b, name, offset, type_, arguments[0])
    elif not b.is_c and _may_be_class(b, type_):
        b.imply(Form.DIRECT, name, offset, type_, arguments)


def copy(b: Builder, name: str, offset: int, type_: Term, value: Term) -> None:
    """It may bind a reference, call a constructor, or keep a pointer into an object."""
    use = b.uses[value] if type(value) is int else None
    if type(type_) is Reference or (not b.is_c and _may_be_class(b, type_)):
        is_telling = type(value) is not Braces
    elif use is None or not (type(type_) is Pointer or is_deduced(type_)):
        is_telling = False
    else:
        is_telling = use.form is Form.DOT or (use.arguments is None and not is_plain(b, value))
    if is_telling:
        b.imply(Form.COPIED, name, offset, type_, (value,))


def _may_be_class(b: Builder, type_: Term) -> bool:
    return type(without_const(type_)) is int and not _is_plain_type(b, type_)


def read_value(b: Builder, node: Node, target: Term) -> Term:
    """Read what initialises `target`, whose type gives a braced list its meaning."""
    handler = b.handlers[node.kind_id]
    return read_list(b, node, target) if handler is read_list else handler(b, node)


def read_list(b: Builder, node: Node, target: Term = UNKNOWN) -> Term:
    start = node.start_byte + b.base
    if start in b.hollow:
        return b.read_initialiser(start, b.hollow.pop(start), target)
    own = b.imply(Form.BRACED, "", start, target, ()) if _may_have_parts(b, target) else None
    values: list[Term] = []
    for position, item in enumerate(node.named_children):
        if item.type == "initializer_pair":
            values.append(_shortened(_designated(b, item, target)))
        else:
            wanted = UNKNOWN if own is None else Expected(own, position)
            values.append(_shortened(read_value(b, item, wanted)))
            if own is not None:
                b.pass_to(values[-1], own)
    if own is not None:
        b.amend_use(own, arguments=tuple(values))
    return Braces(tuple(values))


def _may_have_parts(b: Builder, target: Term) -> bool:
    while isinstance(target, Const) or (type(target) is Pointer and target.is_array):
        target = target.operand
    return target is not UNKNOWN and not _is_plain_type(b, target)


def _shortened(term: Term) -> Term:
    """Or each level of a table would repeat all those inside it."""
    if type(term) is not Braces:
        return term
    return Braces(tuple([Braces() if type(i) is Braces else i for i in term.items[:ITEMS_TYPED]]))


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
