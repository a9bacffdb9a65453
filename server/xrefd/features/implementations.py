"""What implements a virtual method, a class or one of GCC's target hooks."""

from xrefd.features.class_hierarchy import HIERARCHY_KINDS, subtypes
from xrefd.features.project import Project
from xrefd.features.references import OnFile, find_references
from xrefd.model.symbols import FUNCTION_KINDS, Place, Symbol
from xrefd.semantics import Depth


def find_implementations(
    project: Project, symbol: Symbol, on_file: OnFile | None = None
) -> list[Place]:
    """A function that nothing overrides is implemented by its own definitions."""
    if symbol.kind in HIERARCHY_KINDS:
        return [heir.origins[0] for heir in subtypes(project, symbol, on_file) if heir.origins]
    for dialect in project.semantics.dialects:
        if (found := dialect.implementations(symbol)) is not None:
            return list(found)
    if symbol.kind not in FUNCTION_KINDS:
        return []
    if project.semantics.is_virtual(symbol):
        related = find_references(project, symbol, depth=Depth.SPELLED, on_file=on_file).related
        overrides = [each.symbol for each in related if each.relation == "override"]
        if overrides:
            return [origin for override in overrides for origin in override.origins[:1]]
    return project.semantics.definitions_of(symbol)
