"""What a use is grouped under. It is named as written, so one file's facts are enough."""

from xrefd.model.facts import NONE, FileFacts, Use
from xrefd.model.symbols import FUNCTION_KINDS, Container, Kind
from xrefd.model.terms import Term


def spelled(facts: FileFacts, term: Term | None) -> str:
    """A qualified name as written, without template arguments."""
    parts = []
    while isinstance(term, int):
        use = facts.uses[term]
        parts.append(use.name)
        term = use.base
    return "::".join(reversed(parts))


def container_of(facts: FileFacts, use: Use) -> Container | None:
    return container(facts, use.scope) if use.heads == NONE else _declared(facts, use.heads)


def container(facts: FileFacts, scope_index: int) -> Container | None:
    scope = facts.scopes[scope_index]
    return None if scope.kind is Kind.NAMESPACE else _declared(facts, scope.owner)


def _declared(facts: FileFacts, owner: int) -> Container | None:
    decl = facts.decls[owner]
    outer = None if decl.kind is Kind.MACRO else container(facts, decl.scope)
    if not decl.name or (decl.kind is Kind.ENUM and outer and outer.kind in FUNCTION_KINDS):
        return outer
    namespace = facts.scopes[decl.scope].namespace
    prefix = outer.qualified_name + "::" if outer else namespace
    prefix = "" if decl.kind is Kind.MACRO else prefix
    if qualifier := spelled(facts, decl.qualifier):
        prefix += (qualifier + "::").removeprefix(namespace)
    return Container(decl.name, prefix + decl.name, decl.kind, decl.offset)
