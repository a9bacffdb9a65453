"""What a file declares, beyond the uses that the reference table holds."""

from collections.abc import Iterator
from typing import NamedTuple

from xrefd.cpp.binding.derived import born_in
from xrefd.cpp.binding.identity import identify
from xrefd.cpp.binding.overrides import overridden_by
from xrefd.model.facts import NONE, Flag, Form
from xrefd.model.symbols import LOCAL_KINDS, RECORD_KINDS, Kind, Place, Role, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.describing import Declaration
from xrefd.semantics.hierarchy import bases_of_entity

_LOCALS = LOCAL_KINDS - {Kind.LABEL}  # labels are in the table


class LocalUse(NamedTuple):
    offset: int
    length: int
    role: Role  # by the syntax alone
    declared_at: int


def declarations_in(now: Analysis, path: str) -> dict[int, Declaration]:
    """By the offsets of their names. It binds nothing."""
    facts = now.workspace.facts(path)
    facts.complete()
    decls = list(facts.decls)
    return {
        d.offset: Declaration(
            path, d.kind, d.start, d.offset, d.end,
            decls[d.template[0]].start if d.template else None, bool(d.flags & Flag.DEFINITION),
        )
        for d in decls
    }  # fmt: skip


def locals_in(now: Analysis, path: str) -> Iterator[LocalUse]:
    facts = now.workspace.facts(path)
    facts.complete()
    homes = {n: decl.offset for n, decl in enumerate(facts.decls) if decl.kind in _LOCALS}
    for index, use in enumerate(facts.uses):
        if use.target in homes and use.arguments is None and facts.use_at(use.offset) == index:
            yield LocalUse(use.offset, len(use.name.encode()), use.role, homes[use.target])


def implemented_at(now: Analysis, path: str, offset: int) -> list[Symbol]:
    """The bases of the class that is defined there, or what the method overrides."""
    db, file = now.db, now.db.file(path)
    index = file.facts.use_at(offset)
    if index == NONE or file.uses[index].form is not Form.DECLARES:
        return []
    entity = file.entity(file.uses[index].target)
    if entity.kind in RECORD_KINDS:
        has_bases = entity.decl.inner != NONE and entity.inner.bases
        return list(bases_of_entity(db, entity)) if has_bases else []
    if entity.kind is Kind.METHOD and file.scopes[entity.decl.scope].bases:
        return [identify(db, base, base.file) for base in overridden_by(db, entity)]
    return []


def made_in(now: Analysis, path: str) -> list[tuple[Place, Symbol]]:
    """What its macro calls and the entries of its lists declare."""
    db = now.db
    made = (each for each in born_in(db, path) if each.kind not in LOCAL_KINDS)
    return [(entity.places[0], identify(db, entity, entity.file)) for entity in made]
