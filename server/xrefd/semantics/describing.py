"""What is known of one use or one declaration, as plain values."""

from typing import NamedTuple

from xrefd.cpp.binding.entities import GENERIC, Entity
from xrefd.cpp.binding.meanings import meaning_of
from xrefd.cpp.binding.overrides import is_virtual as overrides_or_is_virtual
from xrefd.model.facts import Form
from xrefd.model.meanings import Meaning
from xrefd.model.symbols import Kind, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.definitions import nearest_definition
from xrefd.semantics.locating import cpp_entity_of, use_at


class Declaration(NamedTuple):
    """As a file of the tree spells it."""

    path: str
    kind: Kind
    start: int
    offset: int  # of its name
    end: int
    template_start: int | None  # of its first template parameter
    is_definition: bool


def meaning_at(now: Analysis, path: str, offset: int) -> Meaning | None:
    pointed = use_at(now, path, offset)
    return meaning_of(now.db, pointed.file, pointed.number) if pointed else None


def type_at(now: Analysis, path: str, offset: int) -> str:
    pointed = use_at(now, path, offset)
    if pointed is None:
        return ""
    use = pointed.use
    if use.arguments is not None and use.form not in (Form.DECLARES, Form.INITIALISER):
        return ""
    type_ = now.db.type_of(pointed.file, pointed.number, GENERIC, use.scope)
    return "" if type_ is None or "?" in str(type_) else str(type_)


def declaration_of(now: Analysis, symbol: Symbol) -> Declaration | None:
    return _as_written(cpp_entity_of(now, symbol))


def nearest_definition_of(now: Analysis, symbol: Symbol) -> Declaration | None:
    return _as_written(nearest_definition(now, symbol))


def is_virtual(now: Analysis, symbol: Symbol) -> bool:
    entity = cpp_entity_of(now, symbol)
    return entity is not None and overrides_or_is_virtual(now.db, entity)


def _as_written(entity: Entity | None) -> Declaration | None:
    if entity is None or entity.file.origins or entity.file.is_library:
        return None
    decl, template = entity.decl, entity.template
    span = decl.start, decl.offset, decl.end, template[0].decl.start if template else None
    return Declaration(entity.file.path, decl.kind, *span, entity.is_definition)
