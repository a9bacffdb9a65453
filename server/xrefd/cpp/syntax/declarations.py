"""Read declarations of variables, functions and aliases, and the templates around them."""

from tree_sitter import Node

from xrefd.cpp.syntax.body_shapes import flags_by_body
from xrefd.cpp.syntax.builder import Body, Builder, Handler, operator_name
from xrefd.cpp.syntax.declarators import Declarator, declare_local, read_parameters, read_signature
from xrefd.cpp.syntax.initialisers import (
    apply,
    construct,
    copy,
    hand_lambda_to,
    initialise,
    read_value,
)
from xrefd.cpp.syntax.names import read_name, read_type, split_qualifier, template_arguments
from xrefd.cpp.syntax.records import TAG_NODES, read_tag
from xrefd.model.facts import NONE, Decl, Flag, Form, Key, Site
from xrefd.model.symbols import RECORD_KINDS, VARIABLE_KINDS, Kind, Role
from xrefd.model.terms import (
    AUTO,
    UNKNOWN,
    Braces,
    BuiltIn,
    Const,
    Function,
    Part,
    Term,
    is_deduced,
)

_SPECIFIERS = {
    "static": Flag.STATIC,
    "extern": Flag.EXTERN,
    "const": Flag.CONST,
    "constexpr": Flag.CONST,
    "virtual": Flag.VIRTUAL,
    "explicit": Flag.EXPLICIT,
    "mutable": Flag.MUTABLE,
}
_SPECIFIER_NODES = frozenset(
    {"storage_class_specifier", "type_qualifier", "virtual", "explicit_function_specifier"}
)
_ONLY_A_TYPE = TAG_NODES | {"primitive_type", "sized_type_specifier", "type_qualifier"}
_MOST_HEADING_MACROS = 3
_PLAIN_NAMES = frozenset({"identifier", "field_identifier", "type_identifier"})


class _Declaration:
    """The parts of a declaration. Making one reads its type."""

    __slots__ = ("declarators", "first_use", "flags", "node", "rest", "template", "type")

    def __init__(self, b: Builder, node: Node) -> None:
        self.node, self.first_use = node, len(b.uses)
        self.template, b.template = b.template, None
        self.flags = 0
        self.declarators: list[tuple[Node, Node | None]] = []
        self.rest: list[Node] = []
        type_node = None
        for position, part in enumerate(node.children):
            field = node.field_name_for_child(position)
            if field == "type":
                type_node = part
            elif field == "declarator":
                if part.type == "init_declarator":
                    self.declarators.append((part.children[0], part.children[-1]))
                else:
                    self.declarators.append((part, None))
            elif field in ("default_value", "value") and self.declarators:
                self.declarators[-1] = (self.declarators[-1][0], part)
            elif part.type in _SPECIFIER_NODES:
                self.flags |= _SPECIFIERS.get(b.text_of(part), 0)
            elif part.is_named:
                self.rest.append(part)
        self.type: Term | None = None
        if type_node is not None and type_node.type in TAG_NODES:
            self.type = read_tag(b, type_node, alone=not self.declarators)
        elif type_node is not None:
            self.type = read_type(b, type_node)
        if self.flags & Flag.CONST and self.type is not None:
            self.type = Const(self.type)

    def declare(self, b: Builder, name: Node, kind: Kind, flags: int, type_: Term | None) -> int:
        text, offset, qualifier, specialises = "", name.start_byte + b.base, None, None
        if name.type not in _PLAIN_NAMES:
            qualifier, name = split_qualifier(b, name)
            if name.type in ("template_function", "template_method", "template_type"):
                specialises = template_arguments(b, name.named_children[-1])
                name = name.named_children[0]
            offset = name.start_byte + b.base
            if name.type == "destructor_name":
                offset = name.named_children[-1].start_byte + b.base
                text = "~" + b.text_of(name.named_children[-1])
            elif name.type == "operator_cast":
                text = operator_name(b.text_of(name).partition("(")[0].strip())
            elif name.type == "operator_name":
                text = operator_name(b.text_of(name))
        start, end = self.node.start_byte + b.base, self.node.end_byte + b.base
        decl = Decl(
            *(text or b.text_of(name).strip(), kind, offset, start, end, b.scope, flags, type_),
            qualifier=qualifier,
            template=self.template,
            specialises=specialises,
        )
        index = b.declare(decl)
        b.mark_head(index, self.first_use)
        self.first_use = len(b.uses)
        return index


def _declaration(b: Builder, node: Node, flags: int = 0) -> Term:
    if b.code.startswith(b"__label__", node.start_byte + b.base):
        for label in node.named_children[1:]:
            b.use_label(label, is_local=True)
        return UNKNOWN
    parts = _Declaration(b, node)
    parts.flags |= flags
    base = UNKNOWN if parts.type is None else parts.type
    in_body = b.flags & Flag.IN_BODY and b.scopes[b.scope].kind not in RECORD_KINDS
    if in_body and _names_variable(b, base) and parts.declarators:
        # `a * b;` and `a < b > c;` are expressions when `a` is a variable.
        for declarator_node, value in parts.declarators:
            b.read(declarator_node)
            b.read(value)
        return UNKNOWN
    if not parts.declarators and not flags and b.scopes[b.scope].kind in RECORD_KINDS:
        _lone_name(b, base)
    for declarator_node, value in parts.declarators:
        declarator = Declarator(b, declarator_node, base)
        if declarator.name is None:
            continue
        signature = declarator.signature
        is_call = signature is not None or (value is not None and value.type == "argument_list")
        if in_body and is_call and declarator.name.type == "qualified_identifier":
            # No local has such a name, so the type is a macro that stands before a call.
            callee, listed = read_name(b, declarator.name, Form.PLAIN), value or signature
            assert listed
            passed = _as_arguments(b, listed.child_by_field_name("parameters") or listed)
            apply(b, callee, passed)
        elif in_body and signature is not None and not _is_prototype(signature, parts.flags):
            decl = b.decls[_declare_variable(b, parts, declarator, has_value=True)]
            arguments = _as_arguments(b, signature.child_by_field_name("parameters") or signature)
            if type(apply(b, declarator.type, arguments)) is not int:
                initialise(b, decl.name, decl.offset, declarator.type, arguments)
        elif in_body and (signature is not None or parts.flags & Flag.EXTERN):
            # It declares a name of the enclosing namespace.
            declarator.as_object(b)
            b.mark(read_name(b, declarator.name, Form.PLAIN), Role.DECLARATION)
        elif signature is not None and parts.type is None and _has_trailing_result(signature):
            _guide(b, parts, declarator.name, signature)
        elif signature is not None or _conversion(declarator.name) is not None:
            # The parser takes the hollow body of `void f() {};` for an initialiser.
            is_body = value is not None and value.type == "initializer_list"
            _function(b, parts, declarator, value if is_body else None)
        else:
            _variable(b, parts, declarator, value)
    for part in parts.rest:
        b.read(part)
    return UNKNOWN


def _lone_name(b: Builder, term: Term) -> None:
    """Among members, `CommonHeader;` can only be a macro that declares some."""
    if isinstance(term, int) and (use := b.uses[term]).form is Form.SCOPE and use.base is None:
        b.amend_use(term, form=Form.PLAIN)
        b.add_site(Site(use.offset, use.offset + len(use.name.encode()), False, use.name), b.scope)


def _names_variable(b: Builder, term: Term) -> bool:
    if not isinstance(term, int):
        return False
    use = b.uses[term]
    target = b.visible.get(use.name, NONE)
    if use.form is not Form.SCOPE or use.base is not None or target == NONE:
        return False
    if b.decls[target].kind not in VARIABLE_KINDS:
        return False
    b.amend_use(term, target=target)
    return True


def _is_prototype(signature: Node, flags: int) -> bool:
    """In a body, `T x(y);` is a variable unless something in it can only be a parameter."""
    parameters = signature.child_by_field_name("parameters")
    if flags & Flag.EXTERN or parameters is None or not parameters.named_child_count:
        return True
    for parameter in parameters.named_children:
        parts = parameter.named_children
        is_cast = len(parts) > 1 and parts[-1].type.endswith(
            ("function_declarator", "parenthesized_declarator")
        )
        if (
            parts
            and not is_cast
            and (parts[0].type in _ONLY_A_TYPE or parts[-1].type == "identifier")
        ):
            return True
    return False


def _as_arguments(b: Builder, node: Node) -> tuple[Term, ...]:
    return tuple([_as_argument(b, part) for part in node.named_children])


def _as_argument(b: Builder, node: Node) -> Term:
    """Read as an expression what the parser took for a parameter."""
    if node.type == "parameter_list":
        return Braces(_as_arguments(b, node))
    if not node.type.endswith(("declarator", "parameter_declaration")):
        return b.read(node)
    terms = _as_arguments(b, node)
    if node.type == "abstract_function_declarator" and len(terms) == 1:
        return terms[0]
    if len(terms) == 2 and isinstance(terms[1], Braces):
        if type(terms[0]) is BuiltIn:
            return terms[0]
        b.mark(terms[0], Role.CALL)
        return apply(b, terms[0], terms[1].items)
    return terms[0] if len(terms) == 1 and node.type == "parameter_declaration" else UNKNOWN


def _declare_variable(
    b: Builder, parts: _Declaration, declarator: Declarator, *, has_value: bool
) -> int:
    assert declarator.name is not None
    flags = parts.flags
    if b.scopes[b.scope].kind in RECORD_KINDS:
        kind, flags = Kind.MEMBER, flags if b.is_public else flags | Flag.HIDDEN
        is_defined = not flags & Flag.STATIC or has_value
    else:
        kind = Kind.LOCAL if b.flags & Flag.IN_BODY else Kind.GLOBAL
        is_defined = not flags & Flag.EXTERN or has_value
    flags |= is_defined * Flag.DEFINITION
    index = parts.declare(b, declarator.name, kind, flags, declarator.type)
    if b.decls[index].qualifier is None:
        b.publish(index, b.scope)
    return index


def _variable(b: Builder, parts: _Declaration, declarator: Declarator, value: Node | None) -> None:
    name, type_ = declarator.name, declarator.type
    assert name is not None
    if name.type == "structured_binding_declarator":
        copy(b, b.text_of(name), name.start_byte + b.base, type_, whole := b.read(value))
        bind_structure(b, name, whole)
        return
    index = _declare_variable(b, parts, declarator, has_value=value is not None)
    decl, own_use = b.decls[index], len(b.uses) - 1
    if value is None:
        if decl.kind is not Kind.MEMBER and decl.flags & Flag.DEFINITION:
            initialise(b, decl.name, decl.offset, type_, ())
        return
    start, outer = value.start_byte + b.base, b.scope
    if decl.kind is Kind.GLOBAL:
        b.open_scope(decl.kind, index)
    if decl.kind is Kind.GLOBAL and start in b.hollow:
        b.bodies.append(Body(start, b.hollow.pop(start), index, dict(b.visible)))
    elif is_deduced(type_):
        b.amend(index, value=(term := b.read(value)))
        copy(b, decl.name, start, type_, term)
        if type(term) is Function:
            hand_lambda_to(b, own_use)
    elif value.type == "argument_list" or _is_listed_directly(b, value):
        if (arguments := construct(b, type_, value)) is not None:
            initialise(b, decl.name, decl.offset, type_, arguments)
    else:
        copy(b, decl.name, start, type_, read_value(b, value, type_))
    if decl.kind is Kind.GLOBAL:
        b.catch_up(value.end_byte)
    b.scope = outer


def _is_listed_directly(b: Builder, value: Node) -> bool:
    """As in `T x{1}`, and not `T x = {1}`."""
    before = value.prev_sibling if value.type == "initializer_list" else None
    return before is not None and before.type != "=" and value.start_byte + b.base not in b.hollow


def bind_structure(b: Builder, node: Node, whole: Term) -> None:
    for position, name in enumerate(node.named_children):
        declare_local(b, name, node, Kind.LOCAL, Flag.DEFINITION, AUTO, Part(whole, position))


def _conversion(name: Node) -> Node | None:
    while name.type == "qualified_identifier":
        name = name.children[-1]
    return name if name.type == "operator_cast" else None


def _function(b: Builder, parts: _Declaration, declarator: Declarator, body: Node | None) -> None:
    name = declarator.name
    assert name is not None
    flags = parts.flags & ~Flag.CONST
    if body is not None or parts.node.type == "function_definition":
        flags |= Flag.DEFINITION
    if body is not None and b.code.startswith(b"= def", body.start_byte + b.base):
        flags |= Flag.DEFAULTED
    in_class = b.scopes[b.scope].kind in RECORD_KINDS and not flags & Flag.FRIEND
    kind = Kind.METHOD if in_class else Kind.FUNCTION
    index = parts.declare(b, name, kind, flags, declarator.type)
    decl = b.decls[index]
    conversion = _conversion(name)
    heading: list[int] = []
    if parts.type is None and conversion is None and not decl.name.startswith("~"):
        _settle_untyped(b, index, in_class)
        decl = b.decls[index]
        heading = _heading_macros(b) if decl.name.endswith(")") else []
    if decl.qualifier is None and decl.kind is not Kind.MACRO:
        b.publish(index, _enclosing_namespace(b) if flags & Flag.FRIEND else b.scope)

    outer_scope, outer_block = b.scope, b.open_block()
    if flags & Flag.DEFINITION or decl.qualifier is not None:
        b.open_scope(Kind.FUNCTION, index)
        b.scopes[b.scope].macro_statements.extend(heading)
    if conversion is not None:
        converted = b.read(conversion.child_by_field_name("type"))
        declarator = Declarator(b, conversion.child_by_field_name("declarator"), converted)
    parameters: tuple[int, ...] = ()
    own_flags, result = 0, None
    if declarator.signature is not None:
        parameters, own_flags, result = read_signature(
            b, declarator.signature, flags & Flag.DEFINITION
        )
    result = declarator.type if result is None else result
    b.amend(index, parameters=parameters, flags=decl.flags | own_flags, type=result)
    if body is not None and (shape := flags_by_body(b, index, body.start_byte + b.base)):
        b.amend(index, flags=decl.flags | own_flags | shape)
        if shape & Flag.GETTER and decl.qualifier is not None:
            b.export(Key.GETTER + decl.name, index)
    if flags & Flag.DEFINITION:
        _function_body(b, parts, index, body)
    b.close_block(outer_block)
    b.scope = outer_scope


def _settle_untyped(b: Builder, index: int, in_class: bool) -> None:
    """A function with no type is a constructor, or else a macro: `TEST(Suite, Name) {`."""
    decl = b.decls[index]
    owner = b.scopes[b.scope].owner
    if decl.qualifier is not None or (in_class and b.decls[owner].name == decl.name):
        b.amend(index, kind=Kind.CONSTRUCTOR)
    elif decl.name:
        use = b.use_index[decl.offset]
        b.amend_use(use, form=Form.PLAIN, role=Role.CALL, target=NONE, arguments=())
        if decl.flags & Flag.DEFINITION:
            head = b.code[decl.offset : decl.end].partition(b"{")[0].rstrip()
            b.add_site(Site(decl.offset, decl.offset + len(head), False, decl.name), b.scope)
            named = b.written[decl.offset : decl.offset + len(head)] if b'"' in head else head
            b.amend(index, name=" ".join(named.decode("utf-8", "replace").split()))
        else:
            b.add_site(Site(decl.offset, decl.end - 1, False, decl.name), b.scope)
            b.amend(index, kind=Kind.MACRO, name="")


def _heading_macros(b: Builder) -> list[int]:
    """The last site, and those right before it: any of them may write the function's head."""
    sites = b.scopes[b.scope].sites[-_MOST_HEADING_MACROS:]
    taken = sites[-1:]
    for site in reversed(sites[:-1]):
        if site.is_include or b.code[site.end : taken[-1].start].strip():
            break
        taken.append(site)
    return [b.use_index[site.start] for site in taken if site.start in b.use_index]


def _has_trailing_result(signature: Node) -> bool:
    return signature.named_children[-1].type == "trailing_return_type"


def _guide(b: Builder, parts: _Declaration, name: Node, signature: Node) -> None:
    """`Span(T *) -> Span<T>;` is a nameless function, whose result is the class to deduce."""
    read_name(b, name, Form.SCOPE)
    span = (offset := name.start_byte + b.base), offset, parts.node.end_byte + b.base
    index = b.add_decl(Decl("", Kind.FUNCTION, *span, b.scope, template=parts.template))
    outer = b.open_block()
    parameters, flags, result = read_signature(b, signature, 0)
    b.close_block(outer)
    b.amend(index, parameters=parameters, flags=flags, type=result)
    b.export(Key.GUIDE + b.scopes[b.scope].namespace + b.text_of(name), index)


def _enclosing_namespace(b: Builder) -> int:
    scope = b.scope
    while b.scopes[scope].kind is not Kind.NAMESPACE:
        scope = b.scopes[scope].parent
    return scope


def _function_body(b: Builder, parts: _Declaration, index: int, body: Node | None) -> None:
    rest, parts.rest = [part for part in parts.rest if part != body], []
    start = NONE if body is None else body.start_byte + b.base

    def read_rest() -> None:
        for part in rest:
            if part.type == "declaration":
                _old_style_parameters(b, part)
            else:
                b.read(part)
        if start in b.hollow and not b.flags & Flag.IN_BODY:
            b.bodies.append(Body(start, b.hollow.pop(start), index, dict(b.visible)))
        elif body is not None:
            with b.in_function(index):
                b.read(body)
        b.catch_up(parts.node.end_byte)

    if b.late is None:
        read_rest()
    else:
        b.late.append((index, read_rest))


def _old_style_parameters(b: Builder, node: Node) -> None:
    parts = _Declaration(b, node)
    for declarator_node, _ in parts.declarators:
        declarator = Declarator(b, declarator_node, UNKNOWN if parts.type is None else parts.type)
        declarator.as_object(b)
        if declarator.name is not None:
            b.amend_use(use := b.use(declarator.name), role=Role.DECLARATION)
            if (target := b.uses[use].target) != NONE:
                b.amend(target, type=declarator.type)


def _function_definition(b: Builder, node: Node, flags: int = 0) -> Term:
    body = node.child_by_field_name("body")
    untyped = node.child_by_field_name("type") is None
    if untyped and b.flags & Flag.IN_BODY and b.scopes[b.scope].kind not in RECORD_KINDS:
        for part in node.named_children:  # a macro that heads a block
            _as_argument(b, part)
        return UNKNOWN
    parts = _Declaration(b, node)
    parts.flags |= flags
    for declarator_node, _ in parts.declarators:
        declarator = Declarator(b, declarator_node, UNKNOWN if parts.type is None else parts.type)
        if declarator.name is None:
            continue
        if declarator.signature is None and _conversion(declarator.name) is None and body is None:
            _variable(b, parts, declarator, None)  # `int count = 0;` is no pure virtual function
        else:
            _function(b, parts, declarator, body)
    for part in parts.rest:
        b.read(part)
    return UNKNOWN


def _initialiser(b: Builder, node: Node) -> Term:
    name, *values = node.named_children
    member = read_name(b, name, Form.INITIALISER)
    b.mark(member, Role.WRITE)
    for value in values:
        construct(b, member, value)
    return UNKNOWN


def _typedef(b: Builder, node: Node) -> Term:
    parts = _Declaration(b, node)
    for declarator_node, _ in parts.declarators:
        declarator = Declarator(b, declarator_node, UNKNOWN if parts.type is None else parts.type)
        declarator.as_object(b)
        if declarator.name is not None:
            index = parts.declare(b, declarator.name, Kind.ALIAS, Flag.DEFINITION, declarator.type)
            b.publish(index, b.scope)
    for part in parts.rest:
        b.read(part)
    return UNKNOWN


def _declare_named(b: Builder, node: Node, name: Node, kind: Kind, target: Term) -> int:
    span = name.start_byte + b.base, node.start_byte + b.base, node.end_byte + b.base
    index = b.declare(Decl(b.text_of(name), kind, *span, b.scope, Flag.DEFINITION, target))
    b.publish(index, b.scope)
    return index


def _alias(b: Builder, node: Node) -> Term:
    template, b.template = b.template, None
    name, *rest = node.named_children
    terms = [b.read(part) for part in rest]
    kind = Kind.NAMESPACE if node.type == "namespace_alias_definition" else Kind.ALIAS
    index = _declare_named(b, node, name, kind, terms[-1] if terms else UNKNOWN)
    b.amend(index, template=template)
    return UNKNOWN


def _using(b: Builder, node: Node) -> Term:
    is_directive = node.children[1].type in ("namespace", "enum")
    for name in node.named_children:
        term = read_name(b, name, Form.SCOPE if is_directive else Form.PLAIN)
        if is_directive:
            if b.scopes[b.scope].kind is Kind.FUNCTION:
                b.open_rest_of_block()
            scope = b.scopes[b.scope]
            scope.directives.append(term)
            if scope.kind is Kind.NAMESPACE:
                b.export(Key.DIRECTIVES + scope.namespace, b.scope)
        elif isinstance(term, int):
            use, scope = b.uses[term], b.scopes[b.scope]
            is_twice = isinstance(use.base, int) and b.uses[use.base].name == use.name
            # Constructors are inherited under the name of the heir.
            own = b.decls[scope.owner].name if is_twice and scope.kind in RECORD_KINDS else use.name
            span = use.offset, node.start_byte + b.base, node.end_byte + b.base
            b.publish(b.add_decl(Decl(own, Kind.USING, *span, b.scope, 0, term)), b.scope)
    return UNKNOWN


def _template(b: Builder, node: Node) -> Term:
    outer = b.open_block()
    parameters, *rest = node.named_children
    template = read_parameters(b, parameters, Kind.TEMPLATE_PARAMETER, Flag.DEFINITION)
    for part in rest:
        b.template = template
        if part.type in TAG_NODES:
            read_tag(b, part, alone=True)
        else:
            b.read(part)
    b.template = None
    b.catch_up(node.end_byte)
    b.close_block(outer)
    return UNKNOWN


def _friend(b: Builder, node: Node) -> Term:
    for part in node.named_children:
        if part.type == "declaration":
            _declaration(b, part, Flag.FRIEND)
        elif part.type == "function_definition":
            _function_definition(b, part, Flag.FRIEND)
        else:
            b.template = None
            read_name(b, part, Form.TAG)
    return UNKNOWN


def _instantiation(b: Builder, node: Node) -> Term:
    for part in node.named_children:
        _as_argument(b, part)
    return UNKNOWN


HANDLERS: dict[str, Handler] = {
    "declaration": _declaration,
    "field_declaration": _declaration,
    "function_definition": _function_definition,
    "field_initializer": _initialiser,
    "type_definition": _typedef,
    "alias_declaration": _alias,
    "namespace_alias_definition": _alias,
    "using_declaration": _using,
    "template_declaration": _template,
    "template_instantiation": _instantiation,
    "friend_declaration": _friend,
}
