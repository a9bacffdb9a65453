"""What each occurrence of a word in a file means: the binder's result as plain data."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.entities import Entity, File, Host, word_of
from xrefd.cpp.binding.overload_sets import MANY
from xrefd.cpp.syntax.lexer import KEYWORDS, code_of, searchable_code
from xrefd.model.dialects import Dialect, Snippet
from xrefd.model.facts import NONE, Form, Op, Term, Use
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    RECORD_KINDS,
    TYPE_KINDS,
    Certainty,
    Container,
    Kind,
    Place,
    Role,
    Symbol,
)
from xrefd.text import word_around, word_offsets

_VARIABLES = (Kind.LOCAL, Kind.PARAMETER)
_ALLOCATOR = re.compile(r"operator (?:new|delete|co_await)(?:\[\])?")
_NOT_PLAIN_CODE = re.compile(rb"""//|["'#]""")
_NUMBER = re.compile(rb"\b\d[\w.']*\.\Z")  # `1.f` ends in a word
_NO_NAMES = KEYWORDS | {b"override", b"final"}
_LONGEST_COMMENT = 4000  # that is recognised at a glance
_LONGEST_GAP = 80  # after the `~` of a destructor


class Meaning(Struct, gc=False):
    offset: int
    symbols: tuple[Symbol, ...]  # it is each of them, or if undecided, one of them
    certainty: Certainty
    role: Role
    container: Container | None
    form: int
    is_qualified: bool = False
    is_macro_value: bool = False  # the macro whose body holds it stands for this very object
    missing_from: str = ""  # the class that has no such member, so that the use is broken

    @property
    def is_member_access(self) -> bool:
        return self.form in (Form.DOT, Form.ARROW)


def undeclared(name: str, owner: str = "") -> Symbol:
    """What stands for a name whose declaration is not in the tree."""
    qualified = f"{owner.removesuffix('::')}::{name}" if owner else name
    return Symbol("?" + qualified, name, qualified, Kind.UNKNOWN)


class Sought(NamedTuple):
    """What a search is for, which spares binding the uses that cannot be it."""

    also: Kind | None = None  # a place can name a constructor or a macro too, if that is asked
    no_local: bool = False
    no_member: bool = False
    only_member: bool = False
    name: str = ""  # where the word is only a part of it: `operator<`, `~Foo`


def meanings_in(
    binder: Binder,
    path: str,
    word: str,
    sought: Sought = Sought(),  # noqa: B008 - it is immutable
    span: tuple[int, int] | None = None,
) -> tuple[list[Meaning], int]:
    """Also returns the number of uses that were ruled out without being bound."""
    offsets = list(word_offsets(binder.sources.text(path), word.encode(), *span or ()))
    return meanings_at(binder, path, offsets, sought) if offsets else ([], 0)


def meanings_at(
    binder: Binder, path: str, offsets: list[int], sought: Sought
) -> tuple[list[Meaning], int]:
    text = binder.sources.text(path)
    file, meanings, skipped = binder.file(path), [], 0
    unread = []
    for offset in offsets:
        if (index := file.facts.use_at(offset)) == NONE:
            unread.append(offset)
            continue
        use = file.uses[index]
        if _is_ruled_out(binder, file, use, sought) or not _may_spell(text, use, sought.name):
            skipped += 1
        else:
            meanings.append(meaning_of(binder, file, index, sought.also))
            if sought.name.startswith("~") and (use.base is not None or use.form == Form.SCOPE):
                meanings[-1].symbols += _destructors(binder, file, index)
    if unread := _in_code(text, unread) if len(file.uses) else []:
        meanings += [
            Meaning(at, (), Certainty.UNDECIDED, Role.READ, None, Form.LOOSE) for at in unread
        ]
        meanings.sort(key=lambda meaning: meaning.offset)
    return meanings, skipped


def _in_code(text: bytes, offsets: list[int]) -> list[int]:
    """The parser passes over about one name in 10,000. Nearly all other words with no use are
    plainly in a comment or a string, which spares finding out."""
    suspects = [at for at in offsets if _may_be_name(text, at)]
    code = _searchable_code(text) if suspects else b""
    return [at for at in suspects if code[at] == text[at]]


_searchable_code = lru_cache(maxsize=1)(searchable_code)


def _may_be_name(text: bytes, at: int) -> bool:
    before = text[max(at - _LONGEST_COMMENT, 0) : at]
    line = before[before.rfind(b"\n") + 1 :]
    if _NOT_PLAIN_CODE.search(line) or before.rfind(b"/*") > before.rfind(b"*/"):
        return False
    return text[slice(*word_around(text, at))] not in _NO_NAMES and not _NUMBER.search(line[-40:])


def _destructors(binder: Binder, file: File, index: int) -> tuple[Symbol, ...]:
    """In `p->~Foo()` the name is bound to the class."""
    classes = [e for e in binder.bind(file, index).entities if e.kind in RECORD_KINDS]
    return tuple(
        binder.identity.symbol(destructor, file)
        for named in classes
        if (definition := binder.classes.definition(named, file))
        for destructor in binder.classes.own_members(definition, "~" + named.decl.name)
    )


def _may_spell(text: bytes, use: Use, name: str) -> bool:
    if name.startswith("~"):
        return text[max(use.offset - _LONGEST_GAP, 0) : use.offset].rstrip().endswith(b"~")
    if not name or use.name == name:
        return True
    # A type has many spellings, so one conversion may be another.
    return use.name == "operator" or (_is_conversion(name) and _is_conversion(use.name))


def _is_conversion(name: str) -> bool:
    return name.startswith("operator ") and not _ALLOCATOR.fullmatch(name)


def _is_ruled_out(binder: Binder, file: File, use: Use, sought: Sought) -> bool:
    if use.form in (Form.DOT, Form.ARROW):
        return sought.no_member
    if use.target != NONE:
        return sought.no_local and file.decls[use.target].kind in _VARIABLES
    if not sought.only_member or use.base is not None or use.form == Form.LOOSE:
        return False
    if sought.name.startswith("~"):  # it is written as its class's name
        return False
    around = binder.scopes.around(file, use.scope)
    if around.classes or around.is_open or around.macro:
        return False
    return binder.macro_arguments.bind(file, use) is None


def meaning_of(binder: Binder, file: File, index: int, sought: Kind | None = None) -> Meaning:
    use, binding = file.uses[index], binder.bind(file, index)
    entities, certainty = binding.entities, binding.certainty
    container = binder.container_of(file, use)
    if not entities:
        symbols: tuple[Symbol, ...] = ()  # it could be any namesake
        if binding.owner is not None and binding.owner.name.startswith("std::"):
            symbols, certainty = (undeclared(use.name, binding.owner.name),), Certainty.LIKELY
        role = Role.CALL if use.arguments is not None else use.role
        meaning = Meaning(use.offset, symbols, certainty, role, container, use.form)
        meaning.is_qualified = use.base is not None
        meaning.missing_from = str(binding.owner) if binding.is_broken else ""
        return meaning
    first = entities[0]
    kind = first.kind
    if kind is Kind.MACRO and (wrapped := _wrapped_by(binder, first)):
        first, kind = wrapped, wrapped.kind
    named = entities if kind in FUNCTION_KINDS and len(entities) > 1 else [first]
    if use.form == Form.DECLARES and (kind is Kind.CONSTRUCTOR or first.decl.name[:1] == "~"):
        named = [*named, *_class_of(binder, first)]
    elif sought is Kind.CONSTRUCTOR and kind in TYPE_KINDS:
        if constructor := binder.overloads.constructor(file, index):
            named, certainty, kind = constructor.entities, constructor.certainty, Kind.CONSTRUCTOR
    elif sought is Kind.MACRO and kind is not Kind.MACRO and use.target == NONE:
        named = [*named, *binder.lookup.macros(file, use, wide=False)[:1]]
    symbols = (binder.identity.symbol(named[0], file),)
    if len(named) > 1:
        symbols = _symbols_of(binder, file, named)
    is_its_name = kind is Kind.LOCAL and first.decl.offset == use.offset  # a macro declares it
    role = Role.DEFINITION if is_its_name else _role(use, kind)
    meaning = Meaning(use.offset, symbols, certainty, role, container, use.form)
    if container is not None and container.kind is Kind.MACRO:
        macro = file.decls[file.scopes[use.scope].owner]
        meaning.is_macro_value = _is_part_of(file, index, macro.type)
    return meaning


def _symbols_of(binder: Binder, file: File, named: list[Entity]) -> tuple[Symbol, ...]:
    if known := file.tied.get(id(named)):
        return known[1]
    symbols = tuple({s.id: s for s in (binder.identity.symbol(e, file) for e in named)}.values())
    if len(named) > MANY:  # calls that are alike share the list
        file.tied[id(named)] = named, symbols
    return symbols


def _wrapped_by(binder: Binder, macro: Entity) -> Entity | None:
    """`#define cfun (cfun + 0)` stands for the variable."""
    decl, file = macro.decl, macro.file
    if file.origins or decl.parameters is not None:
        return None
    text = binder.sources.text(file.path)
    for offset in word_offsets(text, decl.name.encode(), decl.offset + 1, decl.end):
        index = file.facts.use_at(offset)
        for entity in binder.bind(file, index).entities[:1] if index != NONE else ():
            if entity.kind is not Kind.MACRO and file.uses[index].base is None:
                return entity
    return None


def _class_of(binder: Binder, member: Entity) -> list[Entity]:
    if member.decl.qualifier is None:
        owner = member.owner
    else:
        named = binder.scopes.qualifier_of(member)
        owner = named.entity if named else None
    return [owner] if owner is not None and owner.kind in RECORD_KINDS else []


def _role(use: Use, kind: Kind) -> Role:
    role = use.role
    if use.form == Form.DECLARES or role in DECLARING_ROLES or kind is Kind.MACRO:
        return role
    if kind in FUNCTION_KINDS:
        return Role.ADDRESS if use.arguments is None else Role.CALL
    if kind in TYPE_KINDS or kind is Kind.ENUMERATOR:
        return Role.READ
    return Role.CALL if use.arguments is not None and use.form != Form.INITIALISER else role


def _is_part_of(file: File, index: int, value: Term | None) -> bool:
    """Would a write to the value write the use? It mirrors how roles are given."""
    while value is not None and not isinstance(value, str) and value != index:
        if isinstance(value, Op):
            value = value.operands[0] if value.operator == "index" else None
        else:
            value = file.uses[value].base if file.uses[value].form == Form.DOT else None
    return value == index


def snippet_file(binder: Binder, dialect: Dialect, path: str, snippet: Snippet) -> tuple[File, int]:
    """The snippet as C++, and what to add to an offset there to get one in the dialect's file."""
    prefix = snippet.prefix.encode()
    text = dialect.snippet_text(path, snippet)
    shift = snippet.start - len(prefix)
    text = prefix + text + b"\n" + snippet.suffix.encode()
    file = File(snippet.context, binder.read(text), text)
    file.host = Host(binder.file(snippet.context), 0)

    def origins(offset: int) -> tuple[Place, ...]:
        index = file.facts.use_at(offset)
        inside = index != NONE and offset >= len(prefix)
        return (Place(path, offset + shift, len(word_of(file.uses[index].name))),) if inside else ()

    file.origins = origins
    return file, shift


def meanings_in_snippets(
    binder: Binder, dialect: Dialect, path: str, word: str, sought: Sought
) -> tuple[list[Meaning], int]:
    """As `meanings_in`, for the C++ inside a dialect's file."""
    text, needle = binder.sources.text(path), word.encode()
    meanings, skipped = [], 0
    for snippet in dialect.snippets(path, word):
        offsets = list(word_offsets(text, needle, snippet.start, snippet.end))
        if not offsets:
            continue
        if sought.only_member and (count := _parameter_uses(dialect, path, snippet, word)):
            skipped += count
            continue
        file, shift = snippet_file(binder, dialect, path, snippet)
        for offset in offsets:
            index = file.facts.use_at(offset - shift)
            if index != NONE:
                meaning = meaning_of(binder, file, index, sought.also)
                meaning.offset, meaning.container = offset, snippet.container
                meanings.append(meaning)
    return meanings, skipped


def _parameter_uses(dialect: Dialect, path: str, snippet: Snippet, word: str) -> int:
    """0 unless every use of the word is plainly the parameter that the generator declares.
    GCC has `operands` in tens of thousands of snippets, and this spares parsing them."""
    name = re.escape(word)
    if not re.search(rf"[\w>][ *&]+{name}[,)]", snippet.prefix):
        return 0
    code = code_of(dialect.snippet_text(path, snippet))
    if re.search(rf"(?:\.|->|::)\s*{name}\b|struct|class|union|offsetof".encode(), code):
        return 0
    return sum(1 for _ in word_offsets(code, word.encode()))
