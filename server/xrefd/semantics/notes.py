"""What a list of references must say of itself, where it is not the compiler's."""

from collections.abc import Sequence

from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.instances import is_picked_unsurely
from xrefd.cpp.binding.meanings import meanings_at
from xrefd.model.meanings import Sought
from xrefd.model.paths import relative
from xrefd.model.sources import CPP_SUFFIXES, LIST_SUFFIXES, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Occurrence, Place, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import entity_of
from xrefd.workspace.workspace import Workspace

_BROKEN_USES_NAMED = 3


def shown(workspace: Workspace, place: Place | Occurrence) -> str:
    line = workspace.text(place.path).count(b"\n", 0, place.offset) + 1
    is_outside = workspace.in_library(place.path)
    return f"{place.path if is_outside else relative(place.path, workspace.root)}:{line}"


class Gaps:
    """What expansions and dialects say that an answer may lack. None stands for a symbol that was
    not found. Make it before a search, and ask it after: a long one makes dialects start afresh."""

    def __init__(self, now: Analysis, symbol: Symbol | None) -> None:
        self._now, self._symbol = now, symbol
        self._known = symbol if symbol and symbol.kind is not Kind.UNKNOWN else None
        owner = self._known and now.dialect_of(self._known)
        self._makers = [owner] if owner else [] if self._known else list(now.db.dialects)

    def of_undeclared(self, uses: Sequence[Occurrence]) -> list[str]:
        """What the lookup for the first use met. A new `Db` has met nothing else, so the notes are
        the same whatever was bound before, and if the table spared all binding."""
        in_cpp = (use for use in uses if suffix_of(use.path) in CPP_SUFFIXES)
        first = min(((use.path, use.offset) for use in in_cpp), default=None)
        db = Binder(self._now.db.layout)
        if first:
            meanings_at(db, first[0], [first[1]], Sought(only_ids=True))
        self._makers = list(db.dialects)
        self._now.db.cuts.update(db.cuts)
        notes = self.in_uses()
        db.reset()
        return notes

    def in_definitions(self) -> list[str]:
        notes = [f"an expansion stopped at a limit: {cut}" for cut in sorted(self._now.db.cuts)]
        return notes + [note for dialect in self._makers for note in dialect.gaps(self._known)]

    def in_uses(self) -> list[str]:
        symbol, dialects = self._symbol, self._makers
        if symbol is None:
            return self.in_definitions()
        if not dialects and any(place.path.endswith(LIST_SUFFIXES) for place in symbol.origins):
            dialects = list(self._now.db.dialects)
        return self.in_definitions() + [note for one in dialects for note in one.unlisted(symbol)]


def broken_use_notes(
    now: Analysis, symbol: Symbol, broken: Sequence[tuple[Occurrence, str]]
) -> list[str]:
    """Each use comes with the class that lacks the member."""
    notes = [
        f"the use at {shown(now.workspace, use)} is broken: {owner} has no member {symbol.name}"
        for use, owner in broken[:_BROKEN_USES_NAMED]
    ]
    more = len(broken) - len(notes)
    return [*notes, f"{more:,} more of the undecided uses are broken"] if more else notes


def unread_programs_note(symbol: Symbol, count: int) -> str:
    return (
        f"{count:,} test programs hold the word {symbol.name} without including its declaration, "
        "and were not searched: name their folder after the symbol in `xrefd refs` to search them"
    )


def are_specialised_apart(now: Analysis, one: Symbol, other: Symbol) -> bool:
    """Are they members of one template, where more than types may pick the specialisation?"""
    entities = [entity_of(now, symbol) for symbol in (one, other)]
    owners = [entity.owner for entity in entities if entity and entity.owner]
    if len(owners) != 2 or owners[0] is owners[1]:
        return False
    return any(is_picked_unsurely(now.db, owner) for owner in owners)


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
