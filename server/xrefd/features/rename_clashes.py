"""Would a new name collide with another, shadow one, or be shadowed?"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from itertools import groupby

from xrefd.cpp.binding.entities import GENERIC, Entity
from xrefd.cpp.binding.identity import LOCAL_KINDS
from xrefd.cpp.syntax.lexer import KEYWORDS, code_of
from xrefd.features.locate import entity_of, symbols_at
from xrefd.features.notes import shown
from xrefd.features.project import Project
from xrefd.features.references import Answer, OnFile, find_references
from xrefd.features.regions import bracket_pairs
from xrefd.model.errors import UserError
from xrefd.model.facts import NONE, Decl, Flag, Form, Use
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import VARIABLE_KINDS, Certainty, Kind, Occurrence, Place, Role, Symbol
from xrefd.text import word_offsets
from xrefd.workspace.workspace import Workspace

_BLOCK_OR_END = re.compile(rb"[{;]")


def check_new_name(project: Project, symbol: Symbol, new_name: str) -> None:
    """What the new name means now, where the symbol is declared."""
    if not new_name.replace("$", "_").isidentifier():
        raise UserError(f"cannot rename to {new_name!r}: it is not an identifier")
    if new_name.encode() in KEYWORDS:
        raise UserError(f"cannot rename to {new_name}: it is a keyword")
    entity = entity_of(project, symbol)
    if entity is None:
        return
    rival = _local_rival(project, entity, new_name) or _visible_rival(project, entity, new_name)
    if rival is not None:
        other = project.binder.identity.symbol(rival, entity.file)
        is_beside = _scope_of(other) == _scope_of(symbol) or other.kind is Kind.MACRO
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
    copy.is_cancelled = workspace.is_cancelled
    with closing(copy.store):
        for path in workspace.open_paths():
            copy.set_buffer(path, workspace.text(path))
        renamed = _Renamed(project, copy, places, new_name)
        for answer in answers:
            renamed.compare(answer, on_file)


class _Renamed:
    def __init__(
        self, project: Project, copy: Workspace, places: Sequence[Place], new_name: str
    ) -> None:
        self._before, self._after, self._new_name = project, Project(copy), new_name
        self._growth = len(new_name.encode()) - places[0].length
        self._offsets: dict[str, list[int]] = {}
        for path, in_file in groupby(places, key=lambda place: place.path):
            offsets = self._offsets[path] = [place.offset for place in in_file]
            text = project.workspace.text(path)
            starts = [0, *(offset + places[0].length for offset in offsets)]
            kept = (text[a:b] for a, b in zip(starts, [*offsets, len(text)], strict=True))
            copy.set_buffer(path, new_name.encode().join(kept))

    def compare(self, answer: Answer, on_file: OnFile | None) -> None:
        symbol, after = answer.symbol, self._after
        expected = {self._moved(use): use for use in answer.occurrences}
        refusal = f"cannot rename {symbol.qualified_name} to {self._new_name}: "
        declared = symbols_at(after, *self._moved(symbol.origins[0]))
        if not declared:
            raise UserError(refusal + "its declaration would no longer be read as one")
        again = find_references(after, declared[0], on_file=on_file)
        bound = {(o.path, o.offset): o for o in again.occurrences if o.certainty is Certainty.BOUND}
        for key in sorted(bound.keys() - expected.keys()):
            raise UserError(refusal + f"it would shadow what {shown(after, bound[key])} names")
        for key in sorted(expected.keys() - bound.keys()):
            place = shown(self._before, expected[key])
            raise UserError(refusal + f"another {self._new_name} would shadow it at {place}")
        for related in again.related:
            origins = related.symbol.origins[:1]
            if not any(self._is_renamed(origin) for origin in origins):
                raise _clash(after, symbol, "collide with", related.symbol)

    def _moved(self, place: Place | Occurrence) -> tuple[str, int]:
        earlier = bisect_left(self._offsets.get(place.path, []), place.offset)
        return place.path, place.offset + earlier * self._growth

    def _is_renamed(self, place: Place) -> bool:
        offsets = enumerate(self._offsets.get(place.path, []))
        return any(offset + earlier * self._growth == place.offset for earlier, offset in offsets)


def _clash(project: Project, symbol: Symbol, verb: str, other: Symbol) -> UserError:
    where = f" ({shown(project, other.origins[0])})" if other.origins else ""
    return UserError(
        f"cannot rename {symbol.qualified_name} to {other.name}: "
        f"it would {verb} the {other.kind.label} {other.qualified_name}{where}"
    )


def _scope_of(symbol: Symbol) -> str:
    return symbol.qualified_name.rpartition("::")[0]


def _visible_rival(project: Project, entity: Entity, new_name: str) -> Entity | None:
    """To hide a function or a type of an outer namespace is harmless, unless a use changes."""
    binder, file = project.binder, entity.file
    if entity.kind in (Kind.LABEL, Kind.MACRO_PARAMETER):
        return None
    probe = Use(new_name, 1 << 40, entity.decl.scope, Form.PLAIN, Role.READ)
    if macros := _macros(project, file.path, new_name):
        return macros[0]
    binding = binder.lookup.unqualified(file, probe, GENERIC)
    if binding.certainty is not Certainty.BOUND or not binding.entities:
        return None
    rival = binding.entities[0]
    if entity.kind in LOCAL_KINDS:
        return rival if rival.kind in VARIABLE_KINDS else None
    own, other = (binder.identity.symbol(each, file) for each in (entity, rival))
    is_member = binding.owner is not None
    return rival if is_member or _scope_of(own) == _scope_of(other) else None


def _macros(project: Project, path: str, name: str) -> list[Entity]:
    binder = project.binder
    probe = Use(name, 1 << 40, 0, Form.MACRO, Role.READ)
    return binder.lookup.macros(binder.file(path), probe, wide=False)


def _check_macros(project: Project, symbol: Symbol, places: Sequence[Place], name: str) -> None:
    """The binder lets a declaration win over a macro, which the preprocessor does not."""
    for path in dict.fromkeys(place.path for place in places):
        project.workspace.check_cancelled()
        for macro in _macros(project, path, name) if suffix_of(path) in CPP_SUFFIXES else ():
            other = project.binder.identity.symbol(macro, macro.file)
            raise _clash(project, symbol, "collide with", other)


def _local_rival(project: Project, entity: Entity, new_name: str) -> Entity | None:
    """Facts have no blocks, so brackets tell whether one local is in sight of another."""
    file, own = entity.file, entity.decl
    if own.kind not in LOCAL_KINDS and not own.flags & Flag.IN_BODY:
        return None
    text = project.workspace.text(file.path)
    indexes = (file.facts.use_at(offset) for offset in word_offsets(text, new_name.encode()))
    uses = [file.uses[index] for index in indexes if index != NONE]
    namesakes = [file.entity(use.target) for use in uses if use.form == Form.DECLARES]
    code = code_of(text)
    partners = dict(bracket_pairs(code))
    for other in namesakes:
        if other.decl.scope != own.scope or (other.kind is Kind.LABEL) != (own.kind is Kind.LABEL):
            continue
        first, second = sorted((own, other.decl), key=lambda decl: decl.offset)
        is_function_wide = own.kind in (Kind.LABEL, Kind.MACRO_PARAMETER)
        if is_function_wide or second.offset < _end_of_sight(first, code, partners):
            return other
    return None


def _end_of_sight(decl: Decl, code: bytes, partners: dict[int, int]) -> int:
    """The end of its block; for one in parentheses, that of the statement or body after them."""
    around = [start for start, end in partners.items() if start < decl.offset < end]
    if around and code[around[-1]] == ord("{") and decl.kind is not Kind.TEMPLATE_PARAMETER:
        return partners[around[-1]]
    is_in_head = around and code[around[-1]] == ord("(")
    found = _BLOCK_OR_END.search(code, partners[around[-1]] if is_in_head else decl.offset)
    return partners.get(found.start(), found.start()) if found else len(code)
