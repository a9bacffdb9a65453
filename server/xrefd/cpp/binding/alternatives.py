"""Classes of one name that a file sees at once. Each stands in an arm of an `#if`, often as the
header of one target, so a use of a member is a use of each one's."""

from xrefd.cpp.binding.classes import own_members
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import Entity, File
from xrefd.cpp.binding.exports import visible
from xrefd.cpp.binding.reads import note
from xrefd.model.facts import NONE, Flag
from xrefd.model.symbols import RECORD_KINDS, Kind


def with_alternatives(db: Db, asker: File, field: Entity) -> list[Entity]:
    owner, known = field.owner, asker.memos.alternatives
    if owner is None:
        return [field]
    if (others := known.get(owner)) is None:
        others = db.keep(known, owner, _alternatives(db, asker, owner))
    namesakes = (each for other in others for each in own_members(db, other, field.decl.name))
    return [field, *(each for each in namesakes if each.kind is Kind.MEMBER)]


def _alternatives(db: Db, asker: File, record: Entity) -> list[Entity]:
    decl, scope = record.decl, record.file.scopes[record.decl.scope]
    is_plain = scope.kind is Kind.NAMESPACE and decl.template is None and not record.file.origins
    name = (decl.name or _alias_of(record)) if is_plain and not decl.flags & Flag.IN_BODY else ""
    if not name or record.file.is_library:
        return []
    note(asker.reads, name)
    found = []
    for other in visible(db, scope.namespace + name, db.view(asker)):
        is_alias = other.kind is Kind.ALIAS and not decl.name
        named = declared_type(db, other) if is_alias else None
        other = named.entity if named and named.entity else other
        if other is not record and other.kind in RECORD_KINDS and other.decl.inner != NONE:
            found.append(other)
    return found


def _alias_of(record: Entity) -> str:
    """The name that follows it in `typedef struct {...} Name;`."""
    decls = record.file.decls
    for index in range(record.index + 1, len(decls)):
        if (decl := decls[index]).offset >= record.decl.end:
            return decl.name if decl.kind is Kind.ALIAS and decl.start < record.decl.end else ""
    return ""
