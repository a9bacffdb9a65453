"""Would a new name collide with another, shadow one, or be shadowed?"""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from itertools import groupby

from xrefd.cpp.syntax.lexer import KEYWORDS
from xrefd.features.project import Project
from xrefd.features.references import Answer, OnFile, find_references
from xrefd.model.errors import UserError
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import LOCAL_KINDS, Certainty, Kind, Occurrence, Place, Symbol
from xrefd.workspace.workspace import Workspace


def check_new_name(project: Project, symbol: Symbol, new_name: str) -> None:
    """What the new name means now, where the symbol is declared."""
    if not new_name.replace("$", "_").isidentifier():
        raise UserError(f"cannot rename to {new_name!r}: it is not an identifier")
    if new_name.encode() in KEYWORDS:
        raise UserError(f"cannot rename to {new_name}: it is a keyword")
    if other := project.semantics.rival_of(symbol, new_name):
        is_beside = other.scope == symbol.scope or other.kind is Kind.MACRO
        raise _clash(project, symbol, "collide with" if is_beside else "shadow", other)


def check_outcome(
    project: Project,
    answers: Sequence[Answer],
    places: Sequence[Place],
    new_name: str,
    on_file: OnFile | None,
) -> None:
    """Rename in a copy of the workspace: each symbol must have the uses that it had, no more."""
    workspace, symbol = project.workspace, answers[0].symbol
    if symbol.kind in LOCAL_KINDS:
        is_in_use = any(new_name.encode() in workspace.text(place.path) for place in places[:1])
    else:
        is_in_use = bool(workspace.files_with_word(new_name))
    if not is_in_use:
        return
    _check_macros(project, symbol, places, new_name)
    copy = Workspace(workspace.root, shallow=workspace.shallow, joined=workspace.selection.joined)
    copy.use_profile(workspace.named_profile)
    copy.use_libraries(workspace.named_libraries)
    copy.is_cancelled = workspace.is_cancelled
    with closing(copy.store):
        for path in workspace.open_paths():
            copy.set_buffer(path, workspace.text(path))
        renamed = _Renamed(project, copy, places, new_name)
        for answer in answers:
            renamed.compare(answer, on_file)
        renamed.check_expansions(places)


class _Renamed:
    def __init__(
        self, project: Project, copy: Workspace, places: Sequence[Place], new_name: str
    ) -> None:
        self._before, self._after, self._new_name = project, Project(copy), new_name
        self._growth = len(new_name.encode()) - places[0].length
        self._offsets: dict[str, list[int]] = {}
        self._ids: set[str] = set()  # of the symbols, once they are renamed
        for path, in_file in groupby(places, key=lambda place: place.path):
            offsets = self._offsets[path] = [place.offset for place in in_file]
            text = project.workspace.text(path)
            starts = [0, *(offset + places[0].length for offset in offsets)]
            kept = (text[a:b] for a, b in zip(starts, [*offsets, len(text)], strict=True))
            copy.set_buffer(path, new_name.encode().join(kept))

    def compare(self, answer: Answer, on_file: OnFile | None) -> None:
        symbol, after = answer.symbol, self._after
        expected = {self._moved(use): use for use in answer.occurrences}
        sure = {key for key, use in expected.items() if use.certainty is Certainty.BOUND}
        refusal = f"cannot rename {symbol.qualified_name} to {self._new_name}: "
        declared = after.semantics.symbols_at(*self._moved(symbol.origins[0]))
        if not declared:
            raise UserError(refusal + "its declaration would no longer be read as one")
        renamed = next((each for each in declared if each.kind is symbol.kind), declared[0])
        self._ids.add(renamed.id)
        again = find_references(after, renamed, on_file=on_file)
        bound = {(o.path, o.offset): o for o in again.occurrences if o.certainty is Certainty.BOUND}
        for key in sorted(bound.keys() - expected.keys() - self._edited):
            raise UserError(
                refusal + f"it would shadow what {after.semantics.shown(bound[key])} names"
            )
        for key in sorted(sure & self._edited - bound.keys()):
            place = self._before.semantics.shown(expected[key])
            raise UserError(refusal + f"another {self._new_name} would shadow it at {place}")
        for related in again.related:
            origins = related.symbol.origins[:1]
            if not any((origin.path, origin.offset) in self._edited for origin in origins):
                raise _clash(after, symbol, "collide with", related.symbol)

    def check_expansions(self, places: Sequence[Place]) -> None:
        """A name that a macro declares or spells may take the place of the new one."""
        semantics, length = self._after.semantics, len(self._new_name.encode())
        for place in places:
            self._after.workspace.check_cancelled()
            for copy in semantics.copies_of(Place(*self._moved(place), length)) or ():
                if copy.symbols and self._ids.isdisjoint(each.id for each in copy.symbols):
                    raise UserError(
                        f"cannot rename to {self._new_name}: in the macro call at "
                        f"{semantics.shown(copy.call)}, another {self._new_name} would shadow it"
                    )
            self._after.trim()

    @cached_property
    def _edited(self) -> set[tuple[str, int]]:
        return {
            self._moved(Place(path, at, 0)) for path, some in self._offsets.items() for at in some
        }

    def _moved(self, place: Place | Occurrence) -> tuple[str, int]:
        earlier = bisect_left(self._offsets.get(place.path, []), place.offset)
        return place.path, place.offset + earlier * self._growth


def _clash(project: Project, symbol: Symbol, verb: str, other: Symbol) -> UserError:
    where = f" ({project.semantics.shown(other.origins[0])})" if other.origins else ""
    return UserError(
        f"cannot rename {symbol.qualified_name} to {other.name}: "
        f"it would {verb} the {other.kind.label} {other.qualified_name}{where}"
    )


def _check_macros(project: Project, symbol: Symbol, places: Sequence[Place], name: str) -> None:
    """Binding lets a declaration win over a macro, which the preprocessor does not."""
    for path in dict.fromkeys(place.path for place in places):
        project.workspace.check_cancelled()
        if suffix_of(path) in CPP_SUFFIXES and (macro := project.semantics.macro_named(path, name)):
            raise _clash(project, symbol, "collide with", macro)
