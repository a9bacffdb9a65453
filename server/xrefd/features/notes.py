"""What a list of references must say of itself, where it is not the compiler's."""

import os
from collections.abc import Sequence

from xrefd.features.locate import entity_of
from xrefd.features.project import Project
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Occurrence, Place, Symbol

_BROKEN_USES_NAMED = 3


def shown(project: Project, place: Place | Occurrence) -> str:
    line = project.workspace.text(place.path).count(b"\n", 0, place.offset) + 1
    return f"{os.path.relpath(place.path, project.workspace.root)}:{line}"


def broken_use_notes(
    project: Project, symbol: Symbol, broken: Sequence[tuple[Occurrence, str]]
) -> list[str]:
    """Each use comes with the class that lacks the member."""
    notes = [
        f"the use at {shown(project, use)} is broken: {owner} has no member {symbol.name}"
        for use, owner in broken[:_BROKEN_USES_NAMED]
    ]
    more = len(broken) - len(notes)
    return [*notes, f"{more:,} more of the undecided uses are broken"] if more else notes


def unread_programs_note(symbol: Symbol, count: int) -> str:
    return (
        f"{count:,} test programs hold the word {symbol.name} without including its declaration, "
        "and were not searched: name their folder after the symbol in `xrefd refs` to search them"
    )


def are_specialised_apart(project: Project, one: Symbol, other: Symbol) -> bool:
    """Are they members of one template, where more than types may pick the specialisation?"""
    entities = [entity_of(project, symbol) for symbol in (one, other)]
    owners = [entity.owner for entity in entities if entity and entity.owner]
    if len(owners) != 2 or owners[0] is owners[1]:
        return False
    return any(project.binder.classes.is_picked_unsurely(owner) for owner in owners)


def specialisation_note(symbol: Symbol) -> str:
    return (
        f"uses of {symbol.qualified_name} may be mixed up with those of its namesake in another "
        "specialisation, since `const` and constant expressions are not evaluated"
    )


def unspelled_use_notes(symbol: Symbol) -> list[str]:
    """The compiler calls some functions where the source does not name them."""
    name, has_parameters = symbol.name, not symbol.signature.startswith("()")
    if symbol.kind not in FUNCTION_KINDS:
        return []
    if symbol.kind is Kind.CONSTRUCTOR:
        example = "conversions, copies, and variables, members or bases that name no arguments"
    elif name.startswith("~"):
        example = "`delete` and the end of a scope"
    elif name.startswith("operator") and not name.isidentifier():
        example = "expressions that use it without the word `operator`"
    elif name in ("begin", "end") and (symbol.kind is Kind.METHOD) != has_parameters:
        example = "range-based `for` loops"
    else:
        return []
    return [f"calls that do not spell {name} are not listed: {example}"]
