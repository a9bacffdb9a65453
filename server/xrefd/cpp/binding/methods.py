"""What calling a method does to its object, and which objects cannot be changed at all."""

from enum import Enum, auto

from xrefd.cpp.binding import library_calls as library
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import (
    POINTER,
    Binding,
    Entity,
    File,
    Referring,
    Substitution,
    pointee,
)
from xrefd.cpp.binding.exports import declared_in
from xrefd.cpp.binding.macro_calls import code_in
from xrefd.cpp.binding.reads import note
from xrefd.cpp.binding.redeclarations import canonical
from xrefd.cpp.syntax.interface import GETTER_BODY
from xrefd.cpp.syntax.lexer import words_in
from xrefd.model.facts import NONE, Flag, Form, Key
from xrefd.model.paths import stem_of
from xrefd.model.sources import is_header
from xrefd.model.symbols import FUNCTION_KINDS, LOCAL_KINDS, Kind, Role
from xrefd.model.terms import THIS, BuiltIn, Const, Reference, Term

_SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx")


class Access(Enum):
    READS = auto()
    CHANGES = auto()
    GIVES_PART = auto()  # what is then done to the result is done to the object
    GIVES_ITERATOR = auto()  # or a pointer into it
    UNKNOWN = auto()


def access_by(db: Db, asker: File, method: Binding, name: str) -> Access:
    entities = method.entities
    if not entities or entities[0].file.is_library:
        return _by_name(name) or Access.UNKNOWN
    first = entities[0]  # of twins, the one that is not `const`
    if first.decl.flags & (Flag.CONST | Flag.STATIC) or first.generated:
        return Access.READS
    note(asker.reads, GETTER_BODY + first.decl.name)
    known, key = first.file.memos.summaries, ("access", first)
    access: Access = known.get(key) or db.settle(known, key, Access.CHANGES, _of_method, first)
    return access


def _by_name(name: str) -> Access | None:
    if name in library.ELEMENT_METHODS:
        return Access.GIVES_PART
    if name in library.ITERATOR_METHODS:
        return Access.GIVES_ITERATOR
    if name in library.CHANGING_METHODS:
        return Access.CHANGES
    return Access.READS if name in library.READING_METHODS else None


def _of_method(db: Db, method: Entity) -> Access:
    name, owner = method.decl.name, method.owner
    note(method.file.reads, name)
    note(method.file.reads, GETTER_BODY + name)
    if method.decl.type == BuiltIn("void"):
        return Access.READS if _has_twin(method, owner) else Access.CHANGES
    getter = _getter_of(db, method)
    if not (_has_twin(method, owner) or (getter and _changes_nothing(db, getter))):
        return Access.CHANGES
    if name in library.ITERATOR_METHODS or (getter and _takes_address(db, getter)):
        return Access.GIVES_ITERATOR
    written, result = method.decl.type, declared_type(db, method)
    if type(written) is Reference:
        gives_part = type(written.operand) is not Const
    else:
        is_lent = (
            result is not None and result.reference is Referring.LVALUE and not result.is_const
        )
        gives_part = is_lent or name in library.ELEMENT_METHODS
    return Access.GIVES_PART if gives_part else Access.READS


def _has_twin(method: Entity, owner: Entity | None) -> bool:
    """One that differs only in being `const`."""
    count, namesakes = len(method.decl.parameters or ()), owner.inner.names if owner else {}
    decls = [owner.file.decls[i] for i in namesakes.get(method.decl.name, ())] if owner else []
    return any(d.flags & Flag.CONST and len(d.parameters or ()) == count for d in decls)


def _getter_of(db: Db, method: Entity) -> Entity | None:
    """Its definition, if that only returns a value: in the class, after it, or in the source file
    of the header's name. An override may do more."""
    if method.decl.flags & Flag.VIRTUAL or method.is_definition:
        is_getter = method.decl.flags & Flag.GETTER and not method.decl.flags & Flag.VIRTUAL
        return method if is_getter else None
    home, name = method.file, method.decl.name
    found = declared_in(home, Key.GETTER + name)
    for suffix in _SOURCE_SUFFIXES if is_header(home.path) and not (found or home.origins) else ():
        for path in db.sources.files_named(stem_of(home.path) + suffix)[:2]:
            db.borrow(path)
            if name.encode() in db.sources.text(path):
                found += declared_in(db.file(path), Key.GETTER + name)
    return next((each for each in found if canonical(db, each) is method), None)


def _uses_in(db: Db, getter: Entity) -> list[int]:
    decl, file = getter.decl, getter.file
    code = code_in(db.text_of(file))
    words = words_in(code, code.find(b"{", decl.offset), decl.end)
    return [index for word in words if (index := file.facts.use_at(word.start())) != NONE]


def _changes_nothing(db: Db, getter: Entity) -> bool:
    file = getter.file
    body = code_in(db.text_of(file))[getter.decl.offset : getter.decl.end]
    if any(sign in body for sign in (b"++", b"--", b"new ", b"<<")):
        return False
    for index in _uses_in(db, getter):
        use, binding = file.uses[index], db.bind(file, index)
        called = binding.entities[0] if binding.entities else None
        if use.role is Role.WRITE and not (called and called.kind in LOCAL_KINDS):
            return False
        if use.arguments is None or "assert" in use.name.lower() or use.name in db.profile.casts:
            continue
        if called is None or called.kind in (Kind.METHOD, Kind.MACRO):
            is_method = use.form in (Form.DOT, Form.ARROW) or (
                called and called.kind is Kind.METHOD
            )
            if not is_method or access_by(db, file, binding, use.name) in _MAY_CHANGE:
                return False
        elif called.kind in FUNCTION_KINDS and (use.name == "move" or not called.file.is_library):
            return False
    return True


_MAY_CHANGE = (Access.CHANGES, Access.UNKNOWN)


def _takes_address(db: Db, getter: Entity) -> bool:
    result = declared_type(db, getter)
    if result is None or result.shape is not POINTER or (result.first and result.first.is_const):
        return False
    return any(getter.file.uses[index].role is Role.ADDRESS for index in _uses_in(db, getter))


def is_constant(db: Db, file: File, term: Term | None, given: Substitution) -> bool:
    """Is the object `const`, or a part of one that is?"""
    while isinstance(term, int):
        use = file.uses[term]
        if use.user and file.uses[term + use.user].form is Form.CAST:
            return False
        type_ = db.type_of(file, term, given, use.scope)
        while type_ is not None and type_.is_array and not type_.is_const:
            type_ = type_.first
        if type_ is not None and type_.is_const:
            return True
        found = db.bind(file, term, given).entities if use.arguments is None else []
        member = found[0].decl if found and found[0].kind is Kind.MEMBER else None
        if (
            not member
            or member.flags & (Flag.MUTABLE | Flag.STATIC)
            or type(member.type) is Reference
        ):
            return False
        if use.base is THIS or use.form is Form.PLAIN:
            scope = file.scopes[use.scope]
            return scope.kind is Kind.FUNCTION and bool(file.decls[scope.owner].flags & Flag.CONST)
        if use.form is Form.ARROW:
            held = pointee(db.type_of(file, use.base, given, use.scope))
            return held is not None and held.is_const and not held.arguments
        term = use.base
    return False
