"""Renaming a symbol, or saying why that would not be safe. Each refusal is a `UserError`."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from xrefd.features.project import Project
from xrefd.features.references import Answer, OnFile, find_references
from xrefd.features.rename_clashes import check_new_name, check_outcome
from xrefd.features.rename_places import Renaming, sort_out
from xrefd.features.rename_unread import with_unread_files
from xrefd.model.errors import UserError
from xrefd.model.sources import LIST_SUFFIXES
from xrefd.model.symbols import RECORD_KINDS, Kind, Place, Symbol
from xrefd.semantics import Depth
from xrefd.text import Encoding


class Renamable(NamedTuple):
    symbol: Symbol
    place: Place  # the word under the cursor


def renamable_at(project: Project, path: str, offset: int) -> Renamable:
    symbols = project.semantics.symbols_at(path, offset)
    if not symbols:
        raise UserError("there is no name here to rename")
    return Renamable(renamable(project, symbols[0]), project.semantics.place_at(path, offset))


def renamable(project: Project, symbol: Symbol) -> Symbol:
    """Only the checks that need no search. A constructor or a destructor stands for its class."""
    if symbol.kind is Kind.CONSTRUCTOR or symbol.name.startswith("~"):
        declared = (
            project.semantics.symbols_at(symbol.origins[0].path, symbol.origins[0].offset)
            if symbol.origins
            else []
        )
        symbol = next((s for s in declared if s.kind in RECORD_KINDS), symbol)
    _check_symbol(project, symbol)
    return symbol


def rename(
    project: Project,
    symbol: Symbol,
    new_name: str,
    on_file: OnFile | None = None,
    unit: Encoding | None = "utf-16",
) -> Renaming:
    """Of what `renamable` gave. `unit` is what the editor's columns count, if there is one."""
    if new_name == symbol.name:
        return Renaming(symbol, [], [])
    check_new_name(project, symbol, new_name)
    answers = _family_of(project, symbol, new_name, on_file)
    renaming, family = sort_out(project, answers), {answer.symbol.id for answer in answers}
    has_overloads = any(each.relation == "overload" for a in answers for each in a.related)
    uses = (use for answer in answers for use in answer.occurrences)
    shared = {Place(u.path, u.offset, u.length) for u in uses if has_overloads or u.via_instance}
    _check_unshared(project, symbol, [at for at in renaming.places if at in shared], family)
    check_outcome(project, answers, renaming.places, new_name, on_file)
    renaming = with_unread_files(project, renaming, family)
    doubtful = (doubt.place for doubt in renaming.doubts)
    _check_files(project, symbol, sorted([*renaming.places, *doubtful]), unit)
    return renaming


def _family_of(
    project: Project, symbol: Symbol, new_name: str, on_file: OnFile | None
) -> list[Answer]:
    """A method takes along those that it overrides, and those that override any of them. A field
    takes along its namesakes in the other arms of an `#if`."""
    known, answers, pending = {symbol.id}, [], [symbol]
    for member in pending:
        answer = find_references(project, member, depth=Depth.RENAMING, on_file=on_file)
        # A call through the base is found, bound, in the base's own answer.
        answer.occurrences = [use for use in answer.occurrences if use.via_base is None]
        answers.append(answer)
        for related in answer.related:
            if related.relation == "overridden":
                _check_not_of_library(project, symbol, related.symbol)
        for related in answer.related:
            is_alternative = related.relation == "namesake" and member.kind is Kind.MEMBER
            is_kin = is_alternative or related.relation in ("override", "overridden")
            if is_kin and related.symbol.id not in known:
                _check_symbol(project, related.symbol)
                check_new_name(project, related.symbol, new_name)
                known.add(related.symbol.id)
                pending.append(related.symbol)
    return answers


def _check_files(
    project: Project, symbol: Symbol, places: list[Place], unit: Encoding | None
) -> None:
    """The editor must find the old name at each place, in the file as it is now."""
    refusal = f"cannot rename {symbol.qualified_name}: "
    for path, in_file in groupby(places, key=lambda place: place.path):
        if project.workspace.in_library(path):
            raise UserError(refusal + f"it is also named {_outside(project, path)}")
        if project.workspace.has_changed(path):
            raise UserError(refusal + f"{path} changed during the search")
        if why := unit and project.semantics.why_columns_are_unsure(list(in_file), unit):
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
    if project.semantics.declaration_of(symbol) is None and not _is_an_argument(project, symbol):
        raise UserError(
            f"cannot rename {name}: it is generated from {project.semantics.shown(origin)}"
        )
    if not symbol.name.replace("$", "_").isidentifier():
        raise UserError(f"cannot rename {name}: its name is not an identifier")


def _is_an_argument(project: Project, symbol: Symbol) -> bool:
    """Is its name written out in the one macro call that declares it?"""
    origin = symbol.origins[0]
    written = project.workspace.text(origin.path)[origin.offset : origin.offset + origin.length]
    if written != symbol.name.encode() or origin.path.endswith(LIST_SUFFIXES):
        return False
    meaning = project.semantics.meaning_at(origin.path, origin.offset)
    is_in_macro = meaning and meaning.container and meaning.container.kind is Kind.MACRO
    return not is_in_macro and bool(project.semantics.copies_of(origin))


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
