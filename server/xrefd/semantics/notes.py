"""What a list of references must say of itself, where it is not the compiler's."""

from collections.abc import Sequence

from xrefd.cpp.binding.arity import takes
from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.construction import is_copying
from xrefd.cpp.binding.instances import is_picked_unsurely
from xrefd.cpp.binding.macro_traits import macro_giving_out
from xrefd.cpp.binding.meanings import meanings_at
from xrefd.model.meanings import Sought
from xrefd.model.paths import relative
from xrefd.model.sources import CPP_SUFFIXES, LIST_SUFFIXES, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, Kind, Occurrence, Place, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import cpp_entity_of, entity_of
from xrefd.semantics.unspelled_search import NEVER_LISTED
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


def unspelled_use_notes(now: Analysis, symbol: Symbol) -> list[str]:
    """Of the calls that the source does not name, these are not seen."""
    name = symbol.name
    entity = entity_of(now, symbol) if symbol.kind is Kind.CONSTRUCTOR else None
    if symbol.kind not in FUNCTION_KINDS:
        return []
    if entity and is_copying(now.db, entity):
        example = "arguments and results that are passed by value, and copies of an enclosing class"
    elif entity and takes(entity, 0):
        example = "members, bases and elements of arrays that have no initialiser"
    elif name.startswith("~"):
        example = "the end of a scope, and of an object that holds one"
    elif name.startswith("operator ") or name in NEVER_LISTED or _is_address_of(symbol):
        example = "expressions that use it without the word `operator`"
    else:
        return []
    return [f"some calls that do not spell {name} are not listed: {example}"]


def given_out_notes(now: Analysis, symbol: Symbol) -> list[str]:
    entity = cpp_entity_of(now, symbol)
    if entity is None or (macro := macro_giving_out(now.db, entity)) is None:
        return []
    each = f"each call of {macro.decl.name} declares its own {symbol.name}"
    return [f"{each}, whose uses are not listed: ask at one of those"]


def _is_address_of(symbol: Symbol) -> bool:
    return symbol.name == "operator&" and symbol.signature.startswith("()")


def untyped_note(symbol: Symbol, count: int) -> str:
    what = "argument" if symbol.kind is Kind.CONSTRUCTOR else "operand"
    places = "1 place, which is" if count == 1 else f"{count:,} places, which are"
    return f"{symbol.name} may also be called in {places} not listed: the {what} has no known type"


def unlisted_lists_note(symbol: Symbol) -> str:
    return (
        f"braced lists that write {symbol.name} were sought only in files that name its class: "
        "after `xrefd index`, all are"
    )


def hidden_member_note(symbol: Symbol, template: str) -> str:
    return (
        f"{symbol.qualified_name} hides a member of {template}, which may call it through a macro "
        "or a list that was not followed"
    )
