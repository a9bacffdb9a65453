"""What each occurrence of a word in a file means: a binding, turned into plain data."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from msgspec.structs import replace

from xrefd.cpp.binding.alternatives import with_alternatives
from xrefd.cpp.binding.classes import constructors_of, own_members
from xrefd.cpp.binding.construction import constructor_called
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import value_of_macro
from xrefd.cpp.binding.effects import effect_on
from xrefd.cpp.binding.entities import GENERIC, Binding, Entity, File, Substitution
from xrefd.cpp.binding.identity import identify, symbol_of
from xrefd.cpp.binding.instances import definition_of
from xrefd.cpp.binding.instantiations import in_own_file
from xrefd.cpp.binding.macro_arguments import as_macro_argument
from xrefd.cpp.binding.macro_bodies import BY_ITS_CALLS, bind_fully
from xrefd.cpp.binding.names import qualifier_of
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.binding.overload_sets import MANY
from xrefd.cpp.binding.scopes import surroundings
from xrefd.cpp.binding.unfolding import is_named_by_macro, written_head
from xrefd.cpp.syntax.lexer import KEYWORDS, searchable_code
from xrefd.model.containers import container_of
from xrefd.model.facts import ACCESS_FORMS, NONE, Form, Use
from xrefd.model.meanings import Detail, Meaning, Sought, undeclared
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    LOCAL_KINDS,
    RECORD_KINDS,
    TYPE_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Container,
    Kind,
    Role,
    Symbol,
    is_conversion,
    word_of,
)
from xrefd.model.terms import Term
from xrefd.text import word_around, word_offsets

Naming: TypeAlias = Callable[[Db, Entity, File], Symbol]

_VARIABLES = frozenset({Kind.LOCAL, Kind.PARAMETER})
# An enum's members are slow to get.
_MACRO, _MEMBER, _DECLARES, _BOUND = Kind.MACRO, Kind.MEMBER, Form.DECLARES, Certainty.BOUND
_ROLE_KINDS = FUNCTION_KINDS | TYPE_KINDS | {Kind.ENUMERATOR}
_FREE_KINDS = TYPE_KINDS | (VARIABLE_KINDS - {Kind.MEMBER}) | {Kind.FUNCTION, Kind.NAMESPACE}
_NOT_PLAIN_CODE = re.compile(rb"""//|["'#]""")
_NUMBER = re.compile(rb"\b\d[\w.']*\.\Z")  # `1.f` ends in a word
_NO_NAMES = KEYWORDS | {b"override", b"final"}
_LONGEST_COMMENT = 4000  # that is recognised by a look back
_LONGEST_GAP = 80  # after the `~` of a destructor


def meanings_at(db: Db, path: str, offsets: Sequence[int], sought: Sought) -> list[Meaning]:
    """Less those that cannot be what is sought, which are not bound."""
    text, file = db.sources.text(path), db.file(path)
    meanings, unread = [], []
    for offset in offsets:
        if (index := file.facts.use_at(offset)) == NONE:
            unread.append(offset)
            continue
        use = file.uses[index]
        if _is_ruled_out(db, file, use, sought) or not _may_spell(text, use, sought.special_name):
            continue
        meanings.append(meaning_sought(db, file, index, sought))
        if sought.special_name.startswith("~") and (use.base is not None or use.form is Form.SCOPE):
            meanings[-1].symbols += _destructors(db, file, index)
        elif meanings[-1].certainty is not Certainty.BOUND:
            naming = identify if sought.only_ids else symbol_of
            meanings += as_instantiated(db, file, index, meanings.pop(), naming)
    if unread and (passed_over := unread_meanings(file, text, unread)):
        meanings += passed_over
        meanings.sort(key=lambda meaning: meaning.offset)
    return meanings


def meaning_sought(db: Db, file: File, index: int, sought: Sought) -> Meaning:
    return meaning_of(db, file, index, sought.also_kind, identify if sought.only_ids else symbol_of)


def meaning_of(
    db: Db, file: File, index: int, also: Kind | None = None, naming: Naming = symbol_of
) -> Meaning:
    """`also` asks for the constructor or the macro that the place names as well."""
    if (binding := db.bind(file, index)).certainty is not _BOUND:
        binding = bind_fully(db, file, index)
    return meaning_as_bound(db, file, index, binding, GENERIC, also, naming)


def as_instantiated(
    db: Db, file: File, index: int, generic: Meaning, naming: Naming
) -> list[Meaning]:
    """One for each symbol that instantiations give; then the generic one, if there may be more."""
    found, is_all = in_own_file(db, file, index)
    meanings: dict[tuple[Symbol, ...], Meaning] = {}
    also = next((s.kind for s in generic.symbols[:1] if s.kind is Kind.CONSTRUCTOR), None)
    for binding, instantiation in found:
        meaning = meaning_as_bound(db, file, index, binding, instantiation.given, also, naming)
        meaning.detail = replace(meaning.detail or Detail(), via_instance=instantiation.name)
        meanings.setdefault(meaning.symbols, meaning)
    return [*meanings.values()] if is_all else [*meanings.values(), generic]


def container_at(db: Db, file: File, use: Use) -> Container | None:
    """A function whose head a macro writes is named as the compiler names it."""
    found = file.container(use.scope) if use.heads == NONE else container_of(file.facts, use)
    if found is None or found.name[-1] != ")" or found.name == "operator()":
        return found
    known, key = file.memos.summaries, ("container", found)
    if key not in known:
        head = written_head(db, file, file.decls[file.scopes[use.scope].owner].inner)
        is_plain = (
            head and head.decl.qualifier is None and len(head.file.scopes) == head.file.top + 2
        )
        name = head.decl.name if head and is_plain else found.name
        qualified_name = found.qualified_name.removesuffix(found.name) + name
        known[key] = replace(found, name=name, qualified_name=qualified_name)
    named: Container = known[key]
    return named


def meaning_as_bound(
    db: Db,
    file: File,
    index: int,
    binding: Binding,
    given: Substitution,
    also: Kind | None = None,
    naming: Naming = symbol_of,
) -> Meaning:
    use, entities, certainty = file.uses[index], binding.entities, binding.certainty
    container = container_at(db, file, use)
    if not entities:
        symbols: tuple[Symbol, ...] = ()  # it could be any namesake
        if binding.owner is not None and binding.owner.name.startswith("std::"):
            symbols, certainty = (undeclared(use.name, binding.owner.name),), Certainty.LIKELY
        role = Role.CALL if use.arguments is not None else use.role
        meaning = Meaning(use.offset, symbols, certainty, role, container, use.form)
        meaning.is_qualified = use.base is not None
        meaning.missing_from = str(binding.owner) if binding.is_broken else ""
        if use.user and use.arguments is None:
            _follow(db, file, index, given, meaning)
        return meaning
    first = entities[0]
    if first.kind is _MACRO:
        first = _wrapped_by(db, first) or first
    kind = first.kind
    are_several = kind in FUNCTION_KINDS or binding.how == BY_ITS_CALLS
    named = entities if are_several and len(entities) > 1 else [first]
    if use.form is _DECLARES and (kind is Kind.CONSTRUCTOR or first.decl.name[:1] == "~"):
        named = [*named, *_class_of(db, first)]
    elif kind is _MEMBER and use.form in ACCESS_FORMS and len(named) == 1 and also is not _MACRO:
        named = with_alternatives(db, file, first)
    elif also is None:
        pass
    elif also is Kind.CONSTRUCTOR and kind in TYPE_KINDS:
        if constructor := constructor_called(db, file, index, given):
            named, certainty, kind = constructor.entities, constructor.certainty, Kind.CONSTRUCTOR
        elif binding.owner and names_constructors(file, use):
            named = constructors_of(db, binding.owner, file) or named
    elif also is _MACRO and kind is not _MACRO and use.target == NONE:
        named = [*named, *macros_at(db, file, use, wide=False)[:1]]
    symbols = (
        _symbols_of(db, file, named, naming) if len(named) > 1 else (naming(db, named[0], file),)
    )
    is_its_name = binding.is_declared_here and use.form is not _DECLARES
    role = _role(use, kind)
    if is_its_name:
        role = Role.DEFINITION if first.is_definition else Role.DECLARATION
    meaning = Meaning(use.offset, symbols, certainty, role, container, use.form)
    if use.user and not is_its_name:
        if kind in VARIABLE_KINDS and use.arguments is None:
            _follow(db, file, index, given, meaning)
        elif kind is _MACRO and _stands_for_object(first):
            _follow(db, file, index, given, meaning)
            if meaning.role is Role.READ and use.arguments is not None:
                meaning.role = Role.CALL
    if container is not None and container.kind is _MACRO:
        macro = file.entity(file.scopes[use.scope].owner)
        meaning.is_macro_value = _is_part_of(file, index, value_of_macro(macro))
    return meaning


def names_constructors(file: File, use: Use) -> bool:
    """As in `using Base::Base;`."""
    return isinstance(use.base, int) and file.uses[use.base].name == use.name


def _follow(db: Db, file: File, index: int, given: Substitution, meaning: Meaning) -> None:
    if meaning.role is not Role.CALL or file.uses[index].arguments is not None:
        meaning.role, how, _ = effect_on(db, file, index, given)
        meaning.detail = Detail(how) if how else None


def _stands_for_object(macro: Entity) -> bool:
    value = value_of_macro(macro) if macro.decl.inner != NONE else None
    return type(value) is int and macro.file.uses[value].form is not Form.DECLARES


def unread_meanings(file: File, text: bytes, offsets: list[int]) -> list[Meaning]:
    """The parser passes over about one name in 10,000. Nearly all other words with no use are
    plainly in a comment or a string, which spares finding out."""
    suspects = [at for at in offsets if _may_be_name(text, at)] if len(file.uses) else []
    code = _searchable_code(text) if suspects else b""
    return [
        Meaning(at, (), Certainty.UNDECIDED, Role.READ, None, Form.LOOSE)
        for at in suspects
        if code[at] == text[at]
    ]


_searchable_code = lru_cache(maxsize=1)(searchable_code)


def _may_be_name(text: bytes, at: int) -> bool:
    before = text[max(at - _LONGEST_COMMENT, 0) : at]
    line = before[before.rfind(b"\n") + 1 :]
    if _NOT_PLAIN_CODE.search(line) or before.rfind(b"/*") > before.rfind(b"*/"):
        return False
    return text[slice(*word_around(text, at))] not in _NO_NAMES and not _NUMBER.search(line[-40:])


def _destructors(db: Db, file: File, index: int) -> tuple[Symbol, ...]:
    """In `p->~Foo()` the name is bound to the class."""
    classes = [entity for entity in db.bind(file, index).entities if entity.kind in RECORD_KINDS]
    return tuple(
        symbol_of(db, destructor, file)
        for named in classes
        if (definition := definition_of(db, named, file))
        for destructor in own_members(db, definition, "~" + named.decl.name)
    )


def _may_spell(text: bytes, use: Use, name: str) -> bool:
    if name.startswith("~"):
        return text[max(use.offset - _LONGEST_GAP, 0) : use.offset].rstrip().endswith(b"~")
    if not name or use.name == name:
        return True
    # A type has many spellings, so one conversion may be another.
    return use.name == "operator" or (is_conversion(name) and is_conversion(use.name))


def sought_for(symbol: Symbol, entity: Entity | None, *, is_generated: bool) -> Sought:
    # An anonymous union's members may belong to a namespace or a block.
    is_member = bool(entity and entity.owner and entity.owner.decl.name)
    return Sought(
        symbol.kind if symbol.kind in (Kind.CONSTRUCTOR, Kind.MACRO) else None,
        only_ids=True,
        no_local=symbol.kind not in LOCAL_KINDS,
        no_member=symbol.kind in _FREE_KINDS and not is_generated,
        only_member=is_member and symbol.kind in (Kind.MEMBER, Kind.METHOD),
        special_name="" if is_generated or symbol.name == word_of(symbol.name) else symbol.name,
    )


def _is_ruled_out(db: Db, file: File, use: Use, sought: Sought) -> bool:
    if use.form in ACCESS_FORMS:
        return sought.no_member
    if use.target != NONE:
        may_be_macro = use.arguments is not None and sought.also_kind is _MACRO
        return sought.no_local and file.decls[use.target].kind in _VARIABLES and not may_be_macro
    is_destructor = sought.special_name.startswith("~")  # it is written as its class's name
    return sought.only_member and not is_destructor and cannot_be_member(db, file, use)


def cannot_be_member(db: Db, file: File, use: Use) -> bool:
    """Of a use that is no access, and that the file does not settle by itself."""
    if use.base is not None or use.form is Form.LOOSE:
        return False
    around = surroundings(db, file, use.scope)
    if around.classes or around.is_open or around.macro:
        return False
    return as_macro_argument(db, file, use) is None and not is_named_by_macro(db, file, use)


def _symbols_of(db: Db, file: File, named: list[Entity], naming: Naming) -> tuple[Symbol, ...]:
    if known := file.memos.tied.get((id(named), naming)):
        return known[1]
    symbols = tuple({s.id: s for s in (naming(db, entity, file) for entity in named)}.values())
    if len(named) > MANY:  # calls that are alike share the list
        file.memos.tied[id(named), naming] = named, symbols
    return symbols


def _wrapped_by(db: Db, macro: Entity) -> Entity | None:
    """`#define cfun (cfun + 0)` stands for the variable."""
    decl, file = macro.decl, macro.file
    if file.origins or decl.parameters is not None:
        return None
    for offset in word_offsets(db.text_of(file), decl.name.encode(), decl.offset + 1, decl.end):
        index = file.facts.use_at(offset)
        for entity in db.bind(file, index).entities[:1] if index != NONE else ():
            if entity.kind is not Kind.MACRO and file.uses[index].base is None:
                return entity
    return None


def _class_of(db: Db, member: Entity) -> list[Entity]:
    if member.decl.qualifier is None:
        owner = member.owner
    else:
        named = qualifier_of(db, member)
        owner = named.entity if named else None
    return [owner] if owner is not None and owner.kind in RECORD_KINDS else []


def _role(use: Use, kind: Kind) -> Role:
    role = use.role
    if use.arguments is None and kind not in _ROLE_KINDS:
        return role
    if use.form is _DECLARES or role in DECLARING_ROLES or kind is _MACRO:
        return role
    if kind in FUNCTION_KINDS:
        return Role.ADDRESS if use.arguments is None else Role.CALL
    if kind in TYPE_KINDS or kind is Kind.ENUMERATOR:
        return Role.READ
    return Role.CALL if use.arguments is not None and use.form is not Form.INITIALISER else role


def _is_part_of(file: File, index: int, value: Term | None) -> bool:
    """Would a write to the value write the use? It mirrors how roles are given."""
    while value != index:
        use = file.uses[value] if isinstance(value, int) else None
        if use is None or not (use.form is Form.DOT or use.name == "operator[]"):
            return False
        value = use.base
    return True
