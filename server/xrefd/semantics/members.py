"""What `Class::name` and `variable.member` mean to C++'s own lookup, which sees into the bases."""

import re
from collections.abc import Iterator, Sequence

from xrefd.cpp.binding.ancestry import ancestry, parents_of
from xrefd.cpp.binding.classes import own_members
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type, type_of_text
from xrefd.cpp.binding.entities import CLASS, ENUM, GENERIC, Entity, File, Instance, Type, pointee
from xrefd.cpp.binding.exports import anywhere
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.instances import for_member, instance_of
from xrefd.cpp.binding.names import qualified_name, type_named
from xrefd.cpp.binding.qualified import member_made_by_build, through_using
from xrefd.model.facts import NONE, Flag, Form
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_test, suffix_of
from xrefd.model.symbols import TAG_KINDS, Kind, Symbol, scope_of, without_arguments
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import distinct
from xrefd.text import word_offsets

_TYPE_KINDS = TAG_KINDS | {Kind.ALIAS}
_LOOK_BACK = 300
_OPENS_TAG = re.compile(rb"\b(?:class|struct|union|enum)\s[^;{}<>,=]*\Z")
_AFTER_TAG = re.compile(rb"\s*+(?:final\b|\{|:(?!:)|/)")
_ALIAS = re.compile(rb"\busing\s+\Z|\btypedef\s[^;]*\Z|\}[\s\w,*]*\Z")
_AFTER_ALIAS = re.compile(rb"\s*+[=;,]")
_USES_TRIED = 20

_Owner = tuple[Type, File]  # and a file that sees it


def members_named(now: Analysis, qualified: str, near: Sequence[str] | None) -> list[Symbol]:
    """In each class whose name ends as the scope does: those of headers and of the `near` files,
    or with none given, all. Tests count only if nothing else does."""
    db, scope = now.db, scope_of(qualified)
    name = qualified.removeprefix(scope + "::")
    for in_tests in (False, True) if near is None else (False,):
        found = [
            symbol_of(db, entity, asker)
            for owner, asker in _owners(now, scope, in_tests, near)
            for entity, holder in _look_up(db, owner, name, asker)
            if not (holder and holder.entity is entity)  # `Foo::Foo` is a constructor
        ]
        if found:
            return distinct(found)
    return []


def member_names(now: Analysis, scope: str) -> set[str]:
    db = now.db
    return {
        name
        for owner, asker in _owners(now, scope, False) or _owners(now, scope, True)
        for above in ancestry(db, instance_of(db, owner, asker))
        if not above.definition.generated
        for name in above.definition.inner.names
    }


def member_at_path(now: Analysis, dotted: str) -> list[Symbol]:
    """`targetm.calls.function_arg`, whose first part is a global that a header declares."""
    db, (variable, *names) = now.db, dotted.split(".")
    for entity in anywhere(db, variable, now.workspace.root, headers_only=True):
        found: list[tuple[Entity, Type | None]] = [(entity, None)]
        for name in names:
            type_ = pointee(declared_type(db, *found[0])) if found else None
            found = list(_look_up(db, type_, name, entity.file)) if type_ else []
            found = [each for each in found if each[0].kind not in TAG_KINDS]  # `struct a {} a;`
        if found:
            return distinct(symbol_of(db, member, entity.file) for member, _ in found)
    return []


def _look_up(db: Db, owner: Type, name: str, asker: File) -> Iterator[tuple[Entity, Type | None]]:
    """A class hides its bases' names. Where two bases have the name, both are given."""
    start = instance_of(db, owner, asker)
    declaring: dict[Instance, list[Entity]] = {}
    pending, seen = [start] if start else [], {start}
    admitted = set(ancestry(db, start))  # it ends an endless chain of bases
    while pending:
        instance = pending.pop()
        picked = for_member(db, instance, name)
        if own := own_members(db, picked.definition, name):
            declaring[picked] = own
        else:
            fresh = [p for p in parents_of(db, instance) if p in admitted and p not in seen]
            seen.update(fresh)
            pending += reversed(fresh)
    hidden = {above for each in declaring for above in ancestry(db, each) if above is not each}
    for instance, entities in declaring.items():
        if instance not in hidden:
            named, holder = through_using(db, entities, instance.type)
            yield from ((entity, holder) for entity in named)
    if not declaring and (made := member_made_by_build(db, asker, owner, name)):
        yield made, owner


def _owners(
    now: Analysis, scope: str, in_tests: bool, near: Sequence[str] | None = None
) -> list[_Owner]:
    db, plain = now.db, without_arguments(scope + "::").removesuffix("::")
    outer, _, word = plain.rpartition("::")
    if not word.isidentifier():
        return []
    holders = {*db.files_with_word(word, headers_only=near is not None), *(near or ())}
    paths = [
        path
        for path in sorted(holders)
        if suffix_of(path) in CPP_SUFFIXES and is_test(path, now.workspace.root) == in_tests
    ]
    found: list[tuple[Type | None, File]] = []
    for entity in _declarations(now, paths, word):
        name = qualified_name(db, entity)
        if f"::{name}".endswith(plain if plain.startswith("::") else f"::{plain}"):
            type_ = _type_of(db, entity, None)
            if scope != plain:  # a specialisation may have other members
                whole = f"::{name}".removesuffix(plain.removeprefix("::")) + scope.lstrip(":")
                type_ = type_of_text(db, whole, entity.file) or type_
            found.append((type_, entity.file))
    if outer and not found:
        found += [
            (_type_of(db, entity, holder), asker)
            for owner, asker in _owners(now, outer, in_tests)
            for entity, holder in _look_up(db, owner, word, asker)
            if entity.kind in _TYPE_KINDS
        ]
    found = found or list(_as_used(now, paths, plain))
    return [(type_, file) for type_, file in found if type_ and type_.shape in (CLASS, ENUM)]


def _type_of(db: Db, entity: Entity, holder: Type | None) -> Type | None:
    if entity.kind is Kind.ALIAS:
        return declared_type(db, entity, holder)
    return type_named(db, entity, (), holder)


def _declarations(now: Analysis, paths: list[str], word: str) -> Iterator[Entity]:
    """Of classes and aliases. Only files that look as if they had one are parsed."""
    for path in paths:
        now.workspace.check_cancelled()
        text = now.workspace.text(path)
        for offset in word_offsets(text, word.encode()):
            start, end = max(offset - _LOOK_BACK, 0), offset + len(word)
            if (_AFTER_TAG.match(text, end) and _OPENS_TAG.search(text, start, offset)) or (
                _AFTER_ALIAS.match(text, end) and _ALIAS.search(text, start, offset)
            ):
                file = now.db.file(path)
                index = file.facts.use_at(offset)
                use = None if index == NONE else file.uses[index]
                if use and use.form is Form.DECLARES and use.target != NONE:
                    entity = file.entity(use.target)
                    if entity.kind in _TYPE_KINDS and not entity.decl.flags & Flag.IN_BODY:
                        yield entity


def _as_used(now: Analysis, paths: list[str], scope: str) -> Iterator[tuple[Type | None, File]]:
    """A class of a library, a macro or the build is found through its uses."""
    db, word = now.db, scope.rpartition("::")[2]
    for path in sorted(paths, key=lambda path: (not is_header(path), len(path)))[:_USES_TRIED]:
        now.workspace.check_cancelled()
        file = db.file(path)
        indexes = map(file.facts.use_at, word_offsets(now.workspace.text(path), word.encode()))
        for index in filter(lambda index: index != NONE, indexes):
            entities = db.bind(file, index).entities
            if entities and entities[0].kind is Kind.NAMESPACE:
                return
            if entities and entities[0].kind in _TYPE_KINDS:
                generated = entities[0].generated
                name = (
                    generated.symbol.qualified_name
                    if generated
                    else qualified_name(db, entities[0])
                )
                if f"::{name}".endswith("::" + scope.removeprefix("::")):
                    yield db.type_of(file, index, GENERIC, file.uses[index].scope), file
                    return
