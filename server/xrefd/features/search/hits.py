"""What a search finds, and what a file alone says about a place in it."""

from msgspec import Struct

from xrefd.features.project import Project
from xrefd.model.containers import container
from xrefd.model.facts import NONE, Decl, Flag, Form
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Occurrence

# The words of ctags, which OpenGrok shows. Other kinds go by their own labels.
_TAG_WORDS = {
    Kind.PARAMETER: "argument",
    Kind.GLOBAL: "variable",
    Kind.METHOD: "function",
    Kind.CONSTRUCTOR: "function",
    Kind.ALIAS: "typedef",
}
_UNTAGGED = (Kind.USING, Kind.MACRO_PARAMETER, Kind.TEMPLATE_PARAMETER)


class Hit(Occurrence, gc=False):
    """Text that matches. Nothing is bound: the certainty says nothing; the role is as written."""

    is_code: bool = True  # if not, as in a comment, the role says nothing either


class Matches(Struct):
    occurrences: list[Hit]  # by path, then by offset
    files: list[str]  # all that match; with `path:` alone, none of their lines does
    notes: list[str]


def tag_at(project: Project, path: str, offset: int) -> str:
    """OpenGrok's tag for the name defined at the offset, such as `member in A::B`; or nothing."""
    if suffix_of(path) in DIALECT_SUFFIXES:
        return ""
    facts = project.workspace.facts(path)
    index = facts.use_at(offset)
    if index == NONE or (use := facts.uses[index]).form is not Form.DECLARES or use.target == NONE:
        return ""
    decl = facts.decls[use.target]
    if decl.kind in _UNTAGGED or not _defines(decl):
        return ""
    if decl.kind is Kind.PARAMETER:
        scope = facts.scopes[decl.scope]
        if scope.kind not in FUNCTION_KINDS or not _defines(facts.decls[scope.owner]):
            return ""
    if decl.kind is Kind.MEMBER and (owner := container(facts, decl.scope)):
        scope, name = facts.scopes[decl.scope], owner.qualified_name
        if facts.decls[scope.owner].flags & Flag.INTERNAL:
            name = f"{scope.namespace}(anonymous namespace)::{name.removeprefix(scope.namespace)}"
        return f"member in {name}"
    return _TAG_WORDS.get(decl.kind, decl.kind.label)


def _defines(decl: Decl) -> bool:
    return bool(decl.flags & Flag.DEFINITION) or decl.kind in (Kind.MEMBER, Kind.PARAMETER)
