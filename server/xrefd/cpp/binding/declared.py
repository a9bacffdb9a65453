"""The type that a declaration gives: a variable's, an alias's, or a function's result."""

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.derived import parsed
from xrefd.cpp.binding.entities import (
    CLASS,
    Entity,
    File,
    Referring,
    Substitution,
    Type,
    Typed,
    as_const,
    reference_to,
)
from xrefd.cpp.binding.exports import declared_in
from xrefd.cpp.binding.instances import substitution_of
from xrefd.cpp.binding.names import type_named
from xrefd.model.symbols import FUNCTION_KINDS, Kind
from xrefd.model.terms import Const, Reference, Term, is_deduced

NO_TYPE: Typed = None, False


def declared_type(db: Db, entity: Entity, owner: Type | None = None) -> Type | None:
    """The owner is the instance of its class that it was found in."""
    if owner is not None and owner.shape is CLASS and (owner.arguments or owner.outer):
        key, in_instances = (entity, owner.bare), db.memos.declared_in
        known = in_instances.get(key) or db.settle(
            in_instances, key, NO_TYPE, _typed, entity, owner
        )
    else:
        table = entity.file.memos.declared
        known = table.get(entity) or db.settle(table, entity, NO_TYPE, _typed, entity, None)
    db.guesses += known[1]
    return known[0]


def _typed(db: Db, entity: Entity, owner: Type | None) -> Typed:
    given, guesses = substitution_of(db, owner, entity.file), db.guesses
    return declared_with(db, entity, given), db.guesses != guesses


def declared_with(db: Db, entity: Entity, given: Substitution) -> Type | None:
    decl, file = entity.decl, entity.file
    if entity.made_by:
        return declared_with(db, entity.made_by, given)
    if entity.kind is Kind.ENUMERATOR and file.origins and (enum := entity.owner):
        return type_named(db, enum)
    if entity.kind is Kind.MACRO:
        return db.type_of(file, value_of_macro(entity), given, decl.scope)
    if decl.type is None or not is_deduced(decl.type):
        return db.type_of(file, decl.type, given, decl.scope)
    value = file.facts.value_of_body(entity.index) if entity.kind in FUNCTION_KINDS else decl.value
    deduced = db.type_of(file, value, given, max(decl.scope, decl.inner))
    return deduced and _as_deduced(decl.type, deduced)


def _as_deduced(written: Term, value: Type) -> Type | None:
    """`auto` drops `const` and references, and those that are written with it add them."""
    if isinstance(written, Reference):
        held = as_const(value.bare) if isinstance(written.operand, Const) else value
        return reference_to(held, Referring.RVALUE if written.is_rvalue else Referring.LVALUE)
    return as_const(value.bare) if isinstance(written, Const) else value.bare


def value_of_macro(macro: Entity) -> Term | None:
    written = macro.decl.type
    return macro.file.facts.value_of_body(macro.index) if written is None else written


def type_of_text(db: Db, text: str, asker: File) -> Type | None:
    """A type that a profile or a dialect spells in C++."""
    aliases = declared_in(parsed(db, f"typedef {text} type;".encode(), asker), "type")
    return declared_type(db, aliases[0]) if aliases else None
