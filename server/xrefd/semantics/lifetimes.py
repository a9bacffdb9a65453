"""Objects that a function makes and ends without saying so. References do not list these calls."""

import re
from collections.abc import Iterator

from xrefd.cpp.binding.ancestry import bases_of
from xrefd.cpp.binding.classes import own_members
from xrefd.cpp.binding.construction import constructor_for, parameter_type
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import CLASS, GENERIC, Binding, Entity, File, Instance, Type
from xrefd.cpp.binding.fields import fields_of
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.instances import definition_of, instance_of
from xrefd.cpp.binding.macro_calls import code_in
from xrefd.cpp.binding.names import type_named
from xrefd.cpp.binding.overloads import is_temporary
from xrefd.cpp.binding.scopes import surroundings
from xrefd.cpp.binding.unspelled import aggregate_listed, item_starts
from xrefd.model import terms
from xrefd.model.facts import Decl, Form, Use
from xrefd.model.meanings import BY_DEFAULT, DEFAULT_ARGUMENT
from xrefd.model.symbols import RECORD_KINDS, Certainty, Kind, Occurrence, Place, Role
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import cpp_entity_of
from xrefd.semantics.unseen_calls import Call

Part = tuple[Type | None, Entity | None]  # a field has an entity, and a base has none
_OUTLIVES = re.compile(rb"\b(?:new|return|static)\b(?:\s*+\([^()]*+\))?[\w\s:<>,]*+\Z")
_LOOK_BACK = 100
_MAKES_A_TEMPORARY = None, "conversion", "copy", DEFAULT_ARGUMENT


def destructions(now: Analysis, file: File, function: Decl, calls: list[Call]) -> Iterator[Call]:
    """Of the function's local objects, of the temporaries that those calls construct, and in a
    destructor, of its class's parts."""
    db, code = now.db, code_in(now.db.text_of(file))
    made: list[tuple[int, int, Type | None]] = []
    for index, decl in enumerate(list(file.decls)):
        is_object = decl.kind is Kind.LOCAL and type(decl.value) is not terms.Part
        if is_object and function.offset < decl.offset < function.end:
            type_ = declared_type(db, file.entity(index))
            made.append((decl.offset, len(decl.name.encode()), type_))
    for site, symbol in calls:
        is_direct = symbol and symbol.kind is Kind.CONSTRUCTOR and site.how in _MAKES_A_TEMPORARY
        constructor = cpp_entity_of(now, symbol) if symbol and is_direct else None
        if constructor and constructor.owner and constructor.owner.kind in RECORD_KINDS:
            made.append((site.offset, site.length, type_named(db, constructor.owner)))
    body = code.find(b"{", function.offset)  # what comes before it makes members and bases
    ended = [
        (offset, length, type_)
        for offset, length, type_ in made
        if offset > body and not _OUTLIVES.search(code, max(offset - _LOOK_BACK, 0), offset)
    ]
    if function.name.startswith("~"):
        name = function.offset, len(function.name.encode())
        ended += [(*name, type_) for type_, _ in _parts(db, file, function)]
    for offset, length, type_ in ended:
        is_class = type_ and type_.shape is CLASS and not type_.reference
        owner = is_class and type_ and type_.entity and definition_of(db, type_.entity, file)
        for destructor in own_members(db, owner, "~" + owner.decl.name)[:1] if owner else ():
            yield _call(db, file, destructor, offset, length)


def parts_left_out(db: Db, file: File, constructor: Decl, uses: list[Use]) -> list[Part]:
    """The bases and fields that none of its initialisers, among those uses, names."""
    initialisers = [use for use in uses if use.form is Form.INITIALISER]
    named = {use.name for use in initialisers}
    for use in initialisers:  # a base may go by an alias
        found = db.bind(file, file.facts.use_at(use.offset)).entities
        if found and found[0].kind is Kind.ALIAS and (base := declared_type(db, found[0])):
            named.add(_last_name(base))
    if constructor.name in named:
        return []  # it leaves all to another
    return [
        (type_, field)
        for type_, field in _parts(db, file, constructor)
        if (field.decl.name if field else type_ and _last_name(type_)) not in named
    ]


def parts_unlisted(db: Db, file: File, braces: Use) -> list[Part]:
    """Those that an aggregate's list has no item for."""
    if (instance := aggregate_listed(db, file, braces)) is None:
        return []
    parts = _parts_of(db, file, instance)
    starts = item_starts(code_in(db.text_of(file)), braces.offset)
    if designated := {name for _, name in starts if name}:
        return [part for part in parts if not part[1] or part[1].decl.name not in designated]
    return parts[len(starts) :]


def made_by_default(db: Db, file: File, at: Place, scope: int, part: Type | None) -> Iterator[Call]:
    for made in _constructor(db, file, at.offset, scope, part, ()):
        yield _call(db, file, made, at.offset, at.length, BY_DEFAULT)


def copies(db: Db, file: File, use: Use, callee: Binding) -> Iterator[Call]:
    """Of the objects that a call passes by value."""
    for position, value in enumerate(use.arguments or ()):
        wanted = parameter_type(db, callee.entities[0], position, callee.owner)
        if wanted is None or wanted.shape is not CLASS or wanted.reference:
            continue
        is_moved = isinstance(value, int) and file.uses[value].name == "move"
        is_same = str(db.type_of(file, value, GENERIC, use.scope)) == str(wanted)
        if is_same and (is_moved or not is_temporary(db, file, value)):
            for made in _constructor(db, file, use.offset, use.scope, wanted, (value,)):
                yield _call(db, file, made, use.offset, len(use.name.encode()), "copy")


def _parts(db: Db, file: File, method: Decl) -> list[Part]:
    classes = surroundings(db, file, method.inner).classes
    instance = instance_of(db, classes[0], file) if classes else None
    return _parts_of(db, file, instance) if instance else []


def _parts_of(db: Db, file: File, instance: Instance) -> list[Part]:
    if instance.definition.kind is Kind.UNION:
        return []
    parts: list[Part] = [(base, None) for base in bases_of(db, instance)]
    for group in fields_of(db, instance.definition, file):
        for field in group if not group[0].owner or group[0].owner.kind is not Kind.UNION else ():
            type_ = declared_type(db, field, instance.type)
            while type_ and type_.is_array:
                type_ = type_.first
            parts.append((type_, field))
    return parts


def _last_name(type_: Type) -> str:
    return type_.name.rpartition(":")[2]


def _constructor(
    db: Db,
    file: File,
    offset: int,
    scope: int,
    made: Type | None,
    arguments: tuple[terms.Term, ...],
) -> list[Entity]:
    asked = Use("", offset, scope, Form.DIRECT, Role.CALL, arguments=arguments)
    found = constructor_for(db, file, asked, made, GENERIC)
    is_known = found and found.certainty is not Certainty.UNDECIDED
    return [e for e in found.entities[:1] if not e.file.is_library] if found and is_known else []


def _call(
    db: Db, file: File, callee: Entity, offset: int, length: int, how: str | None = None
) -> Call:
    site = Occurrence(file.path, offset, length, Role.CALL, Certainty.LIKELY, None)
    site.is_implicit, site.how = True, how
    return Call(site, symbol_of(db, callee, file))
