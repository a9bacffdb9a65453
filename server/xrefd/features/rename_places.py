"""Which of a symbol's uses a rename can edit, and which a person must look at."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from xrefd.features.project import Project
from xrefd.features.references import Answer
from xrefd.model.errors import UserError
from xrefd.model.sources import is_header
from xrefd.model.symbols import (
    DECLARING_ROLES,
    LOCAL_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Place,
    Role,
    Symbol,
)

_PLACES_NAMED = 3
_WHY = {Certainty.UNDECIDED: "undecided", Certainty.LIKELY: "only likely"}


class Doubt(NamedTuple):
    place: Place
    why: str  # it completes "the use is"


class Renaming(NamedTuple):
    symbol: Symbol
    places: list[Place]  # in order
    doubts: list[Doubt]


def sort_out(project: Project, answers: Sequence[Answer]) -> Renaming:
    """Of the answers for a symbol and for all that must be renamed with it."""
    symbol, family = answers[0].symbol, {answer.symbol.id for answer in answers}
    doubts: dict[Place, str | None] = {}  # None for a place that is sure
    for answer in answers:
        if answer.notes:
            raise _refusal(answer.symbol, answer.notes[0])
        for use in answer.occurrences:
            if _is_written(project, answer.symbol, use):
                place = Place(use.path, use.offset, use.length)
                doubts[place] = _doubt_about(use) if doubts.get(place, "new") else None
    maybe = dict.fromkeys(project.semantics.names_that_macros_bind(symbol))
    for place in sorted({*doubts, *maybe}):
        project.workspace.check_cancelled()
        project.trim()
        _hear_expansions(project, symbol, family, place, doubts)
    places = sorted(place for place, why in doubts.items() if why is None)
    return Renaming(symbol, places, sorted(Doubt(at, why) for at, why in doubts.items() if why))


def _doubt_about(use: Occurrence) -> str | None:
    if use.via_instance and is_header(use.path):
        return "in a template that other files may instantiate"
    return _WHY.get(use.certainty)


def _is_written(project: Project, symbol: Symbol, use: Occurrence) -> bool:
    """A structured binding goes by position, and a local in a macro's body is sought apart."""
    if use.is_implicit and use.role not in DECLARING_ROLES:
        is_by_position = use.role is Role.READ and not use.via_macro
        if is_by_position or (use.via_macro and symbol.kind in LOCAL_KINDS):
            return False
    elif (
        project.workspace.text(use.path)[use.offset : use.offset + use.length]
        == symbol.name.encode()
    ):
        return True
    how = f" ({use.how})" if use.how and use.is_implicit else ""
    raise _refusal(symbol, f"{project.semantics.shown(use)} spells it another way{how}")


def _hear_expansions(
    project: Project,
    symbol: Symbol,
    family: Collection[str],
    place: Place,
    doubts: dict[Place, str | None],
) -> None:
    """A name that macros copy is renamed only if every copy is the symbol."""
    shown, copies = project.semantics.shown, project.semantics.copies_of(place)
    if copies is None:
        doubts[place] = "in a macro with too many calls to check"
        return
    is_unused = all(copy.is_dropped for copy in copies) and doubts.get(place) == "undecided"
    if is_unused and (copies or _is_in_unrelated_macro(project, symbol, place)):
        del doubts[place]
    copies = [copy for copy in copies if not copy.is_dropped]
    own = [copy for copy in copies if any(each.id in family for each in copy.symbols)]
    others = [copy for copy in copies if copy.symbols and copy not in own]
    pasted = [copy.pasted_into for copy in copies if copy.pasted_into]
    if pasted and (own or place in doubts):
        raise _refusal(symbol, f"a macro pastes it into {pasted[0]} at {shown(place)}")
    if own and others:
        other = others[0].symbols[0].qualified_name
        where = f"{shown(place)} also names {other}, in the call at {shown(others[0].call)}"
        raise _refusal(symbol, where)
    if own:
        is_sure = len(own) == len(copies) or doubts.get(place, "new") is None
        doubts[place] = None if is_sure else "undecided in some calls of its macro"
    elif others and len(others) == len(copies):
        doubts.pop(place, None)


def _is_in_unrelated_macro(project: Project, symbol: Symbol, place: Place) -> bool:
    """One that nothing calls, in a header that does not see the symbol."""
    semantics = project.semantics
    meaning = semantics.meaning_at(place.path, place.offset)
    around = meaning and meaning.container
    if not around or around.kind is not Kind.MACRO:
        return False
    is_called = list(project.workspace.files_with_word(around.name)) != [place.path]
    is_called |= project.workspace.text(place.path).count(around.name.encode()) > 1
    return not is_called and symbol.origins[0].path not in semantics.included_by(place.path)


def refusal_for(project: Project, renaming: Renaming) -> UserError:
    """Where nobody can be asked about the doubtful uses."""
    why = min(renaming.doubts, key=lambda doubt: doubt.why != "undecided").why
    unsure = [doubt.place for doubt in renaming.doubts if doubt.why == why]
    count = "1 use is" if len(unsure) == 1 else f"{len(unsure)} uses are"
    places = ", ".join(map(project.semantics.shown, unsure[:_PLACES_NAMED]))
    more = ", …" if len(unsure) > _PLACES_NAMED else ""
    return _refusal(renaming.symbol, f"{count} {why} ({places}{more})")


def _refusal(symbol: Symbol, why: str) -> UserError:
    return UserError(f"cannot rename {symbol.qualified_name}: {why}")
