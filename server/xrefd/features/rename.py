"""Renaming a symbol, or saying why that would not be safe. Each refusal is a `UserError`."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from xrefd.features.project import Project
from xrefd.features.references import Answer, OnFile, find_references
from xrefd.features.rename_clashes import check_new_name, check_outcome
from xrefd.model.errors import UserError
from xrefd.model.symbols import RECORD_KINDS, Certainty, Kind, Place, Symbol
from xrefd.text import Encoding

_PLACES_NAMED = 3


class Renamable(NamedTuple):
    symbol: Symbol
    place: Place  # the word under the cursor


def renamable_at(project: Project, path: str, offset: int) -> Renamable:
    """Only the checks that need no search. A constructor or a destructor stands for its class."""
    symbols = project.semantics.symbols_at(path, offset)
    if not symbols:
        raise UserError("there is no name here to rename")
    symbol = symbols[0]
    if symbol.kind is Kind.CONSTRUCTOR or symbol.name.startswith("~"):
        declared = (
            project.semantics.symbols_at(symbol.origins[0].path, symbol.origins[0].offset)
            if symbol.origins
            else []
        )
        symbol = next((s for s in declared if s.kind in RECORD_KINDS), symbol)
    _check_symbol(project, symbol)
    return Renamable(symbol, project.semantics.place_at(path, offset))


def rename(
    project: Project,
    path: str,
    offset: int,
    new_name: str,
    on_file: OnFile | None = None,
    unit: Encoding = "utf-16",
) -> list[Place]:
    """The places to write the new name at, in order. A method takes along those that it
    overrides and those that override any of them. `unit` is what the editor's columns count."""
    symbol = renamable_at(project, path, offset).symbol
    if new_name == symbol.name:
        return []
    check_new_name(project, symbol, new_name)
    family, answers = {symbol.id: symbol}, []
    pending = [symbol]
    for member in pending:
        answer = find_references(project, member, on_file=on_file)
        # A call through the base is found, bound, in the base's own answer.
        answer.occurrences = [use for use in answer.occurrences if use.via_base is None]
        for related in answer.related:
            if related.relation == "overridden":
                _check_not_of_library(project, symbol, related.symbol)
        _check_uses(project, answer)
        answers.append(answer)
        for related in answer.related:
            if related.relation in ("override", "overridden") and related.symbol.id not in family:
                _check_symbol(project, related.symbol)
                check_new_name(project, related.symbol, new_name)
                family[related.symbol.id] = related.symbol
                pending.append(related.symbol)
    places = sorted({Place(o.path, o.offset, o.length) for a in answers for o in a.occurrences})
    if any(related.relation == "overload" for answer in answers for related in answer.related):
        _check_unshared(project, symbol, places, family.keys())
    check_outcome(project, answers, places, new_name, on_file)
    _check_files(project, symbol, places, unit)
    return places


def _check_files(project: Project, symbol: Symbol, places: list[Place], unit: Encoding) -> None:
    """The editor must find the old name at each place, in the file as it is now."""
    refusal = f"cannot rename {symbol.qualified_name}: "
    for path, in_file in groupby(places, key=lambda place: place.path):
        if project.workspace.in_library(path):
            raise UserError(refusal + f"it is also named {_outside(project, path)}")
        if project.workspace.has_changed(path):
            raise UserError(refusal + f"{path} changed during the search")
        if why := project.semantics.why_columns_are_unsure(list(in_file), unit):
            raise UserError(refusal + why)


def _check_symbol(project: Project, symbol: Symbol) -> None:
    name = symbol.qualified_name
    if not symbol.origins:
        raise UserError(f"cannot rename {name}: no declaration of it was found in the tree")
    origin = symbol.origins[0]
    if project.workspace.in_library(origin.path):
        raise UserError(f"cannot rename {name}: it is declared {_outside(project, origin.path)}")
    if project.semantics.dialect_of(symbol):
        raise UserError(
            f"cannot rename {name}: it is not declared in C or C++, but at "
            f"{project.semantics.shown(origin)}, and the build generates names from there"
        )
    if project.semantics.declaration_of(symbol) is None:
        raise UserError(
            f"cannot rename {name}: it is generated from {project.semantics.shown(origin)}"
        )
    if not symbol.name.replace("$", "_").isidentifier():
        raise UserError(f"cannot rename {name}: its name is not an identifier")


def _check_not_of_library(project: Project, symbol: Symbol, base: Symbol) -> None:
    for origin in base.origins[:1]:
        if project.workspace.in_library(origin.path):
            raise UserError(
                f"cannot rename {symbol.qualified_name}: it overrides {base.qualified_name}, "
                f"which is declared {_outside(project, origin.path)}"
            )


def _outside(project: Project, path: str) -> str:
    library = project.workspace.library_of(path)
    which = f" ({library.name})" if library and library.name else ""
    return f"outside the tree, in {path}, and a library{which} is never edited"


def _check_uses(project: Project, answer: Answer) -> None:
    name = answer.symbol.qualified_name
    if answer.notes:
        raise UserError(f"cannot rename {name}: {answer.notes[0]}")
    for certainty, words in ((Certainty.UNDECIDED, "undecided"), (Certainty.LIKELY, "only likely")):
        if unsure := [use for use in answer.occurrences if use.certainty is certainty]:
            count = "1 use is" if len(unsure) == 1 else f"{len(unsure)} uses are"
            places = ", ".join(project.semantics.shown(use) for use in unsure[:_PLACES_NAMED])
            more = ", …" if len(unsure) > _PLACES_NAMED else ""
            raise UserError(f"cannot rename {name}: {count} {words} ({places}{more})")
    word = answer.symbol.name.encode()
    for use in answer.occurrences:
        if project.workspace.text(use.path)[use.offset : use.offset + use.length] != word:
            raise UserError(
                f"cannot rename {name}: {project.semantics.shown(use)} spells it another way"
            )


def _check_unshared(
    project: Project, symbol: Symbol, places: list[Place], family: Iterable[str]
) -> None:
    """`using Base::f` names every overload, and would lose the others."""
    ids = set(family)
    for place in places:
        project.workspace.check_cancelled()
        for other in project.semantics.symbols_at(place.path, place.offset):
            if other.id not in ids and other.name == symbol.name:
                where = project.semantics.shown(place)
                raise UserError(
                    f"cannot rename {symbol.qualified_name}: {where} also names "
                    f"{other.qualified_name}{other.signature}"
                )
        project.trim()
