"""Read what holds declarations: namespaces, classes and enums."""

from tree_sitter import Node

from xrefd.cpp.syntax.builder import NO_ISLAND, Builder, Handler
from xrefd.cpp.syntax.names import read_name, read_type, split_qualifier, template_arguments
from xrefd.model.facts import NONE, Decl, Flag, Form, Key, Site
from xrefd.model.symbols import RECORD_KINDS, Kind
from xrefd.model.terms import UNKNOWN, Pack, Term, Value

_TAGS = {
    "class_specifier": Kind.CLASS,
    "struct_specifier": Kind.STRUCT,
    "union_specifier": Kind.UNION,
    "enum_specifier": Kind.ENUM,
}
TAG_NODES = frozenset(_TAGS)


def read_members(b: Builder, node: Node) -> Term:
    handlers = b.handlers
    for child in node.named_children:
        b.catch_up(child.start_byte)
        kind = child.type
        if kind in _TAGS:
            read_tag(b, child, alone=True)
            continue
        if kind == "access_specifier":
            b.is_public = b.text_of(child) == "public"
        term = handlers[child.kind_id](b, child)
        if kind == "expression_statement" and isinstance(term, int):
            # Among declarations, a call can only be a macro's.
            use = b.uses[term]
            b.add_site(Site(use.offset, child.end_byte + b.base - 1, False, use.name), b.scope)
    b.catch_up(node.end_byte)
    return UNKNOWN


def _namespace(b: Builder, node: Node) -> Term:
    outer, flags = b.scope, b.flags
    name = node.child_by_field_name("name")
    start, end = node.start_byte + b.base, node.end_byte + b.base
    is_inline = node.children[0].type == "inline"
    for part in _namespace_parts(name) or [None]:
        text, offset = ("", start) if part is None else (b.text_of(part), part.start_byte + b.base)
        index = b.declare(Decl(text, Kind.NAMESPACE, offset, start, end, b.scope, Flag.DEFINITION))
        b.publish(index, b.scope)
        # Lookup sees through inline and anonymous namespaces, so they add nothing to the path.
        b.open_scope(Kind.NAMESPACE, index, text + "::" if text and not is_inline else "")
    if name is None:
        b.flags |= Flag.INTERNAL
    b.read(node.child_by_field_name("body"))
    b.scope, b.flags = outer, flags
    return UNKNOWN


def _linkage(b: Builder, node: Node) -> Term:
    flags, language = b.flags, node.child_by_field_name("value")
    is_c = language is not None and language.end_byte - language.start_byte == len('"C"')
    b.flags = flags | Flag.C_LINKAGE if is_c else flags & ~Flag.C_LINKAGE
    for part in node.named_children:
        b.read(part)
    b.flags = flags
    return UNKNOWN


def _namespace_parts(name: Node | None) -> list[Node | None]:
    if name is None or not name.named_child_count:
        return [] if name is None else [name]
    return [part for child in name.named_children for part in _namespace_parts(child)]


def read_tag(b: Builder, node: Node, alone: bool = False) -> Term:
    """Read a class or an enum. It is `alone` when no declarator follows."""
    template, b.template = b.template, None
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if body is None and name is not None:
        is_new = name.type == "type_identifier" or template is not None
        if not (alone and is_new):
            return read_name(b, name, Form.TAG)
    start, end = node.start_byte + b.base, node.end_byte + b.base
    flags = 0 if body is None else Flag.DEFINITION
    kind, text, offset, qualifier, specialises = _TAGS[node.type], "", start, None, None
    first_use = len(b.uses)
    if name is not None:
        qualifier, name = split_qualifier(b, name)
        if name.type == "template_type":
            specialises = template_arguments(b, name.named_children[-1])
            name = name.named_children[0]
        text, offset = b.text_of(name), name.start_byte + b.base
    if kind is Kind.ENUM and node.children[1].type in ("class", "struct"):
        flags |= Flag.SCOPED
    decl = Decl(
        text,
        kind,
        offset,
        start,
        end,
        b.scope,
        flags,
        qualifier=qualifier,
        template=template,
        specialises=specialises,
    )
    index = b.declare(decl)
    b.mark_head(index, first_use)
    term = b.use_index[decl.offset] if decl.name else b.add_declaring_use(index)
    if decl.qualifier is None:
        b.publish(index, b.scope)
    if body is not None and (decl.qualifier is not None or b.scopes[b.scope].kind in RECORD_KINDS):
        b.export(Key.QUALIFIED + decl.name, index)
    b.read(node.child_by_field_name("base") or node.child_by_field_name("underlying_type"))
    if body is None:
        return term
    if decl.kind is Kind.ENUM:
        _enumerators(b, body, index, term)
    else:
        _class_body(b, node, body, index)
        if alone and not decl.name:
            _lend_members(b, b.decls[index].inner)
    return term


def _lend_members(b: Builder, anonymous: int) -> None:
    """Those of an anonymous struct or union are found in the scope around it."""
    inner, outer = b.scopes[anonymous], b.scopes[b.scope]
    for members in inner.names.values():
        for member in members:
            b.publish(member, b.scope)
    if outer.kind in RECORD_KINDS:
        outer.open_scopes.extend([anonymous] * bool(inner.sites) + inner.open_scopes)


def _class_body(b: Builder, node: Node, body: Node, index: int) -> None:
    bases = [
        _base(b, base)
        for clause in node.named_children
        if clause.type == "base_class_clause"
        for base in clause.named_children
        if base.type != "access_specifier"
    ]
    for base in bases:
        if isinstance(base, int):
            b.export(Key.DERIVES + b.uses[base].name, index)
    b.catch_up(body.start_byte)
    outer = b.open_scope(b.decls[index].kind, index, bases=tuple(bases))
    was_public, b.is_public = b.is_public, b.decls[index].kind is not Kind.CLASS
    if not b.flags & Flag.IN_BODY:
        read_members(b, body)
    else:
        _local_class_body(b, body)
    b.scope, b.is_public = outer, was_public


def _base(b: Builder, node: Node) -> Term:
    term, after = read_type(b, node), node.next_sibling
    return Pack(term) if after is not None and after.type == "..." else term


def _local_class_body(b: Builder, body: Node) -> None:
    """Its methods see all its members first, and none of the function's variables."""
    block, late = b.open_block(), b.late
    b.late = []
    for name, index in list(b.visible.items()):
        decl = b.decls[index]
        if decl.kind in (Kind.LOCAL, Kind.PARAMETER) and not decl.flags & (
            Flag.STATIC | Flag.CONST
        ):
            b.rebind(name, NONE)
    islands = b.islands  # they lie in the bodies, which are read last
    next_island, b.islands, b.next_island = b.next_island, [], NO_ISLAND
    read_members(b, body)
    b.islands, b.next_island = islands, next_island
    for name in b.scopes[b.scope].names:
        b.rebind(name, NONE)
    methods, b.late, scope = b.late, None, b.scope
    for index, read_body in methods:
        method = b.decls[index]
        method_block, b.scope = b.open_block(), method.inner
        for parameter in method.parameters or ():
            b.rebind(b.decls[parameter].name, parameter)
        read_body()
        b.close_block(method_block)
    b.scope, b.late = scope, late
    b.close_block(block)


def _enumerators(b: Builder, body: Node, index: int, enum: Term) -> None:
    outer = b.open_scope(Kind.ENUM, index)
    for item in body.named_children:
        b.catch_up(item.start_byte)
        if item.type != "enumerator":
            b.read(item)
            continue
        name, *value = item.named_children
        for part in value:
            b.read(part)
        start, end = item.start_byte + b.base, item.end_byte + b.base
        span = start, start, end
        decl = Decl(b.text_of(name), Kind.ENUMERATOR, *span, b.scope, Flag.DEFINITION, Value(enum))
        enumerator = b.declare(decl)
        b.publish(enumerator, b.scope)
        if not b.decls[index].flags & Flag.SCOPED:
            b.publish(enumerator, outer)
    b.catch_up(body.end_byte)
    b.scope = outer


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(_TAGS, read_tag),
    "translation_unit": read_members,
    "declaration_list": read_members,
    "namespace_definition": _namespace,
    "linkage_specification": _linkage,
}
