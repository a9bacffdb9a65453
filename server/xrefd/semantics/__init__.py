"""What names mean. Features see `Semantics` and plain values, and nothing of how binding works."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from xrefd.cpp.binding.built import is_worked_out
from xrefd.cpp.binding.identity import has_home
from xrefd.model.dialects import Dialect
from xrefd.model.facts import Include
from xrefd.model.meanings import BoundFiles, Meaning
from xrefd.model.sources import is_of_system
from xrefd.model.spellings import Face, Found, Target
from xrefd.model.symbols import Container, Occurrence, Place, Symbol
from xrefd.semantics import (
    bodies,
    definitions,
    describing,
    expanded_names,
    explaining,
    file_contents,
    foreign_code,
    guessed_text,
    hierarchy,
    holders,
    in_libraries,
    liveness,
    locating,
    members,
    misfits,
    naming,
    notes,
    rivals,
    targets,
)
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.describing import Declaration
from xrefd.semantics.expanded_names import Copy
from xrefd.semantics.explaining import Explanation, Step
from xrefd.semantics.file_contents import LocalUse
from xrefd.semantics.judging import Related
from xrefd.semantics.notes import Gaps
from xrefd.semantics.searching import Depth, Search
from xrefd.semantics.unseen_calls import Call
from xrefd.semantics.warming import Warming
from xrefd.store.database import Missing
from xrefd.text import Encoding
from xrefd.workspace.workspace import Workspace

__all__ = [
    "BoundFiles",
    "Call",
    "Copy",
    "Declaration",
    "Depth",
    "Explanation",
    "Gaps",
    "Related",
    "Search",
    "Semantics",
    "Step",
    "has_home",
    "link",
]

_FILES_OF_A_LONG_SEARCH = 600


def link(
    workspace: Workspace,
    on_progress: Callable[[int, int], object],
    workers: int = 0,
    only: Collection[str] | None = None,
) -> int | None:
    """Bring the reference table of an indexed tree with no buffers up to date. Returns how many
    files were bound, or None if the files have changed since they were indexed."""
    from xrefd.semantics.linking.linker import Linker, Outdated

    try:
        return Linker(workspace, on_progress, workers).run(only)
    except Outdated:
        return None


class Semantics:
    """It follows the workspace's changes. Not safe for threads: ask one question at a time."""

    def __init__(self, workspace: Workspace, *, uses_table: bool = True) -> None:
        """Doing without the reference table is for checking it."""
        self._now = Analysis(workspace, uses_table=uses_table)
        self._warming = Warming(self._now)

    # From a place or a name to symbols

    def place_at(self, path: str, offset: int) -> Place:
        """The word at the offset; in `operator<<`, that is `operator`. It may be empty."""
        return locating.place_at(self._now, path, offset)

    def symbols_at(self, path: str, offset: int) -> list[Symbol]:
        """The first is the one for a standard reply. There are more where a place names several:
        a class and its constructor, tied overloads, or all that a list's entry generates.

        A name that could not be bound gives a symbol of kind UNKNOWN; no name gives none.
        """
        return locating.symbols_at(self._now, path, offset)

    def symbols_named(self, name: str) -> list[Symbol]:
        """Those whose qualified name ends so. A function qualifies its locals, which come last."""
        return naming.symbols_named(self._now, name)

    def generated_named(self, name: str) -> list[Symbol]:
        """Of those, the dialects' own and the ones that they generate. It searches no C++."""
        return naming.generated_named(self._now, name)

    def targets_named(self, name: str) -> list[Target]:
        """The same, each with a note if the name is not its own: a class may inherit it."""
        return naming.targets_named(self._now, name)

    def targets_unnamed(self, name: str) -> Found:
        """What a name that no symbol has may stand for."""
        return targets.targets_unnamed(self._now, name)

    def targets_spelled(self, text: str, *, may_guess: bool) -> Found:
        """By a flag, a dotted name or a compiler's message. Guesses and near names take longer."""
        return targets.targets_spelled(self._now, text, may_guess=may_guess)

    def members_named(self, name: str) -> list[Symbol]:
        """What `Class::name` finds in the class or its bases."""
        return members.members_named(self._now, name, near=None)

    def member_names(self, scope: str) -> set[str]:
        """Of the classes whose names end so, and of their bases."""
        return members.member_names(self._now, scope)

    def symbols_used_in(self, name: str, paths: Sequence[str]) -> list[Symbol]:
        """Those of this bare name that the files declare or use."""
        return naming.symbols_used_in(self._now, name, paths)

    def is_a_name(self, word: str) -> bool:
        """Would `symbols_named` find anything? It stops at the first symbol."""
        return naming.is_a_name(self._now, word)

    # One use

    def meaning_at(self, path: str, offset: int) -> Meaning | None:
        return describing.meaning_at(self._now, path, offset)

    def type_at(self, path: str, offset: int) -> str:
        """Of a variable or an alias, without `const` and references. Empty if it is not known."""
        return describing.type_at(self._now, path, offset)

    def types_at(self, path: str, offset: int) -> list[Symbol]:
        """Those of a variable, of a function's result or behind an alias. Pointers and the
        standard library's templates stand for what they hold."""
        return hierarchy.types_at(self._now, path, offset)

    def explain(self, path: str, offset: int) -> Explanation | None:
        """None when no name is there."""
        return explaining.explain(self._now, path, offset)

    def calls_in(self, name: Place, *, expands: bool = False) -> Iterator[Call]:
        """In the definition that has its name at the place, with the globals and members that it
        uses. With `expands`, what a macro calls stands in place of the macro."""
        return bodies.calls_in(self._now, name, expands=expands)

    def holder_around(self, path: str, offset: int) -> Symbol | None:
        return holders.holder_around(self._now, path, offset)

    def function_headed_at(self, path: str, container: Container) -> Symbol | None:
        """The one whose head a macro writes, if the rest of the program can name it."""
        return holders.function_headed_at(self._now, path, container)

    def receiver_of(self, site: Occurrence) -> Symbol | None:
        """The member or the global that the function named at the site is stored in."""
        return holders.receiver_of(self._now, site)

    def value_written(self, write: Occurrence) -> Place | None:
        """If that is a lone name or number."""
        return holders.value_written(self._now, write)

    def implemented_at(self, path: str, offset: int) -> list[Symbol]:
        """The bases of the class that is defined there, or what the method overrides."""
        return file_contents.implemented_at(self._now, path, offset)

    def why_misfit(self, path: str, offset: int) -> str | None:
        """Why a compiler would reject the call or the definition, though its name is bound."""
        return misfits.why_misfit(self._now, path, offset)

    def copies_of(self, place: Place) -> list[Copy] | None:
        """What the name becomes in each macro call that has a say. None if there are too many."""
        return expanded_names.copies_of(self._now, place)

    # One symbol

    def names_that_macros_bind(self, symbol: Symbol) -> list[Place]:
        """They may name it once a macro is expanded, whatever they seem to name."""
        return list(expanded_names.names_that_macros_bind(self._now, symbol))

    def search(
        self,
        symbol: Symbol,
        pause: Callable[[], None],
        *,
        library_uses: bool = False,
        depth: Depth = Depth.CALLS,
    ) -> Search:
        """For its references. `pause` may ask other questions, and must call `trim`."""
        return Search(self._now, symbol, pause, library_uses=library_uses, depth=depth)

    def definitions_of(self, symbol: Symbol) -> list[Place]:
        """Each arm of an `#if` and each target may have one. With none, its declaration will do.
        A generated name gives its chain of origins."""
        return definitions.find_definitions(self._now, symbol)

    def declaration_of(self, symbol: Symbol) -> Declaration | None:
        """None unless a C or C++ file of the tree spells it out."""
        return describing.declaration_of(self._now, symbol)

    def nearest_definition_of(self, symbol: Symbol) -> Declaration | None:
        return describing.nearest_definition_of(self._now, symbol)

    def is_virtual(self, symbol: Symbol) -> bool:
        return describing.is_virtual(self._now, symbol)

    def may_hold_function(self, variable: Symbol, *, in_a_part: bool) -> bool:
        return holders.may_hold_function(self._now, variable, in_a_part=in_a_part)

    def is_needed_unnamed(self, symbol: Symbol) -> bool:
        """An entry point, an override, a part of a protocol, or a member that acts as it ends."""
        return liveness.is_needed_unnamed(self._now, symbol)

    def faces_of(self, symbol: Symbol) -> list[Face]:
        """Its flag, its variable, its group, each target's function for a hook, and so on."""
        return targets.faces_of(self._now, symbol)

    def bases_of(self, symbol: Symbol) -> list[Symbol]:
        return hierarchy.bases_named(self._now, symbol)

    def files_with_heirs(self, symbol: Symbol) -> list[str]:
        """All that do, and perhaps more."""
        return hierarchy.files_with_heirs(self._now, symbol)

    def heirs_in(self, path: str, symbol: Symbol) -> list[Symbol]:
        """The classes, outside functions, that name it among their bases."""
        return hierarchy.heirs_in(self._now, path, symbol)

    def rival_of(self, symbol: Symbol, name: str) -> Symbol | None:
        """What the name means where the symbol is declared, if the two could not both have it."""
        return rivals.rival_of(self._now, symbol, name)

    def gaps(self, symbol: Symbol | None) -> Gaps:
        return Gaps(self._now, symbol)

    def missing_headers(self, paths: Iterable[str]) -> list[str]:
        """Notes on the libraries that the files include and that were not found."""
        return in_libraries.missing_header_notes(self._now, paths)

    # One file

    def fields_named(self, path: str, word: bytes, host: str) -> dict[int, list[Symbol]]:
        """In a file of another kind that holds C, which is read as if the host included it."""
        return foreign_code.fields_named(self._now, path, word, host)

    def declarations_in(self, path: str) -> dict[int, Declaration]:
        """By the offsets of their names. It binds nothing."""
        return file_contents.declarations_in(self._now, path)

    def made_in(self, path: str) -> list[tuple[Place, Symbol]]:
        """What its macro calls and the entries of its lists declare."""
        return file_contents.made_in(self._now, path)

    def locals_in(self, path: str) -> Iterator[LocalUse]:
        return file_contents.locals_in(self._now, path)

    def macro_named(self, path: str, name: str) -> Symbol | None:
        return rivals.macro_named(self._now, path, name)

    def targets_of(self, include: Include, path: str) -> Sequence[str]:
        """Several where a header that the build makes has several sources."""
        return self._now.db.graph.resolve(include.spelling, include.angled, path)

    def is_missing(self, include: Include, path: str) -> bool:
        """Is it neither found, nor the system's, nor known to the profile or a dialect?"""
        is_known = is_of_system(include) or include.spelling in self._now.db.profile.headers
        is_known = is_known or self._now.workspace.in_library(path)
        is_known = is_known or is_worked_out(self._now.db, include.spelling, path)
        return not is_known and not self.targets_of(include, path)

    def included_by(self, path: str) -> Iterable[str]:
        """The file, and all that it includes at any depth."""
        graph = self._now.db.graph
        view = graph.view(path)
        return (*view.sources, *graph.headers_in(view.headers))

    def why_columns_are_unsure(self, places: Sequence[Place], unit: Encoding) -> str | None:
        """Of places in one file, for an editor whose columns count this unit."""
        unsure = guessed_text.first_unsure(self._now.workspace, places, unit)
        cause = unsure and f"the column at {self.shown(unsure)} depends on how the file is read"
        return f"{cause}, and {guessed_text.ADVICE}" if cause else None

    def shown(self, place: Place | Occurrence) -> str:
        """For a message: the path below the root, and the line."""
        return notes.shown(self._now.workspace, place)

    # Many files. Linking's modules are slow to load, so only these load them.

    def bound_files(
        self, paths: Sequence[str], on_files: Callable[[int], None], *, with_lists: bool
    ) -> Iterator[BoundFiles]:
        """Every use but those of locals. `on_files` is told how many more files are done."""
        from xrefd.semantics.bound_files import bound_files

        return bound_files(self._now, paths, on_files, with_lists=with_lists)

    def runs_of(self, paths: Sequence[str]) -> list[list[str]]:
        """Those of one run are best given to `bound_files` together."""
        from xrefd.semantics.bound_files import runs_of

        return [run for _, run in runs_of(self._now, paths)]

    def unparsed_tests(self) -> set[str]:
        from xrefd.semantics.bound_files import unparsed_tests

        return unparsed_tests(self._now)

    # The other languages

    @property
    def dialects(self) -> Sequence[Dialect]:
        return self._now.db.dialects

    def dialect_for(self, path: str) -> Dialect | None:
        return self._now.dialect_for(path)

    def dialect_of(self, symbol: Symbol) -> Dialect | None:
        return self._now.dialect_of(symbol)

    # Upkeep

    def share_linked(self) -> float:
        """Of the files that linking binds, from 0 to 1. After many changes it is 0, as it then is
        for most searches."""
        from xrefd.semantics.linking.freshness import linkable

        workspace = self._now.workspace
        if not workspace.view().has_index():
            return 0.0
        linked = self._now.linked(_FILES_OF_A_LONG_SEARCH)
        try:
            paths = linkable(workspace) if linked else []
        except Missing:  # the index is about to be made again
            paths = []
        return (
            sum(path in linked.places for path in paths) / len(paths) if linked and paths else 0.0
        )

    def link_for_searches(self, on_progress: Callable[[int, int], object]) -> None:
        """A search that must bind many files whole then links them, so that the next one need not.
        It is for a workspace with no buffers, which nothing links in the background."""
        self._now.link_files = partial(link, self._now.workspace, on_progress, 0)

    def trim(self) -> None:
        """Let go of what has been loaded, if it is too much. Call it between files."""
        self._now.trim()

    def warming_steps(self) -> Iterator[None]:
        """For an idle server. It may be dropped at any step, and goes on when called again."""
        return self._warming.steps()
