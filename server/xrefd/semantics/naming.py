"""From a name that a user types to symbols."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from xrefd.cpp.binding.built import built_named
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.binding.meanings import meaning_of, meanings_at
from xrefd.model.containers import spelled
from xrefd.model.facts import NONE, Form
from xrefd.model.meanings import ANYTHING, Meaning
from xrefd.model.sources import CPP_SUFFIXES, LIST_SUFFIXES, is_test, suffix_of
from xrefd.model.spellings import Target
from xrefd.model.symbols import (
    LOCAL_KINDS,
    Certainty,
    Kind,
    Symbol,
    scope_of,
    without_arguments,
    word_of,
)
from xrefd.semantics import in_libraries
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.generated_targets import one_user_each
from xrefd.semantics.locating import distinct, symbols_at
from xrefd.semantics.members import members_named
from xrefd.text import IDENTIFIER, word_offsets

_BEFORE_A_USE = (b"new ", b".", b"->", b"return ", b"= ")
_ARGUMENTS = rb"<(?:[^<>;{}]|<[^<>;{}]*+>)*+>"
_BEFORE_A_NAME = re.compile(rb"[ \t]*+(?:[A-Za-z_]|%b\s*+[\w(),;])" % _ARGUMENTS)
_OPENS = re.compile(rb"\b(?:class|struct|union|enum|namespace)\s[^;{}]*\Z")


def symbols_named(now: Analysis, name: str, paths: Iterable[str] | None = None) -> list[Symbol]:
    return [target.symbol for target in targets_named(now, name, paths)]


def targets_named(now: Analysis, typed: str, paths: Iterable[str] | None = None) -> list[Target]:
    name = without_arguments(typed.strip())
    scope = scope_of(name)
    word = word_of(name.removeprefix(scope + "::") if "::" in name else name)
    if not re.fullmatch(IDENTIFIER, word.encode()):
        return []
    inner, root = scope.rpartition("::")[2].encode(), now.workspace.root
    candidates = [
        path
        for path in (now.db.files_with_word(word) if paths is None else paths)
        if suffix_of(path) in CPP_SUFFIXES and inner in now.workspace.text(path)
    ]
    homes = [p for p in candidates if not inner or _may_open(now.workspace.text(p), inner, word)]
    found = [symbol for symbol in _declared(now, homes, word) if _fits(symbol, name)]
    found += (symbol for symbol in _built(now, word, scope) if _fits(symbol, name))
    in_sight = _library_headers(now, word, scope, paths)
    if scope:
        found += _in_libraries(now, word, name, in_sight)
    members = members_named(now, typed.strip(), candidates if found else None) if scope else []
    # A local or a test's own name must not stand for one that a macro or a list makes.
    if all(
        s.kind in LOCAL_KINDS or is_test(s.origins[0].path, root)
        for s in (*found, *members)
        if s.origins
    ):
        product = [path for path in candidates if not (found and is_test(path, root))]
        found[:0] = _spelled_so(now, one_user_each(now, scope, word, product), word, name)
    else:
        found += (symbol for symbol in _listed(now, candidates, word) if _fits(symbol, name))
        if in_sight and not scope:  # of a library's many `getType`, those that the tree uses
            used = _spelled_so(now, candidates, word, name)
            found += (symbol for symbol in used if in_libraries.is_of_library(now, symbol))
    # Of a template's specialisations, the arguments pick one.
    found = members if members and name != typed.strip() else found + members
    if not found or not scope:
        found += [symbol for dialect in now.db.dialects for symbol in dialect.symbols_named(name)]
    if not found and paths is None and (scope or not candidates):
        unseen = in_libraries.may_declare_unseen(now, word, scope.rpartition("::")[2])
        found = _in_libraries(now, word, name, unseen)
    named, whole = (
        distinct(_without_constructors(found, bool(scope), bool(members))),
        name.removeprefix("::"),
    )
    named.sort(key=lambda s: (s.kind in LOCAL_KINDS, s.qualified_name != whole))
    borrowed = {s.id for s in members if not _fits(s, name) and s.scope != scope_of(scope)}
    return [
        Target(s, f"{name} is {s.qualified_name}: its uses through any class are listed")
        if s.id in borrowed
        else Target(s)
        for s in named
    ]


def generated_named(now: Analysis, name: str) -> list[Symbol]:
    scope, _, word = name.rpartition("::")
    own = [symbol for dialect in now.db.dialects for symbol in dialect.symbols_named(name)]
    built = [symbol for symbol in _built(now, word, scope) if _fits(symbol, name)] if word else []
    return distinct(_without_constructors(own + built, bool(scope), False))


def _library_headers(
    now: Analysis, word: str, scope: str, paths: Iterable[str] | None
) -> list[str]:
    """Those that may declare it, and that a file with the word includes."""
    seen = in_libraries.headers_seen(now, now.db.files_with_word(word) if paths is None else paths)
    return in_libraries.may_declare(now, word, scope.rpartition("::")[2], seen)


def _in_libraries(now: Analysis, word: str, name: str, headers: list[str]) -> list[Symbol]:
    scope = scope_of(name).rpartition("::")[2]
    return [s for s in in_libraries.declared(now, word, headers, scope) if _fits(s, name)]


def symbols_used_in(now: Analysis, name: str, paths: Sequence[str]) -> list[Symbol]:
    found = {symbol.id: symbol for symbol in symbols_named(now, name, paths)}
    for path in paths:
        for meaning in (
            _meanings(now, path, word_of(name)) if suffix_of(path) in CPP_SUFFIXES else ()
        ):
            found |= {one.id: one for one in meaning.symbols[:1] if one.name == name}
    return list(found.values())


def is_a_name(now: Analysis, word: str) -> bool:
    paths = [path for path in now.db.files_with_word(word) if suffix_of(path) in CPP_SUFFIXES]
    declared = (symbol for symbol in _declared(now, paths, word) if _fits(symbol, word))
    return any(declared) or bool(symbols_named(now, word))


def _without_constructors(
    found: list[Symbol], is_qualified: bool, has_member: bool
) -> Iterator[Symbol]:
    """`Foo` means the class, and `Foo::size` its member: not `Foo::Foo` or `Foo::Foo::size`."""
    outer = {s.qualified_name for s in found if s.kind not in LOCAL_KINDS | {Kind.CONSTRUCTOR}}
    for symbol in found:
        owner = symbol.qualified_name.rpartition("::")[0]
        class_name, _, function = owner.rpartition("::")
        is_inside = symbol.kind in LOCAL_KINDS and class_name.rpartition("::")[2] == function
        is_shadow = (
            is_inside and is_qualified and (has_member or f"{class_name}::{symbol.name}" in outer)
        )
        if not is_shadow and not (symbol.kind is Kind.CONSTRUCTOR and owner in outer):
            yield symbol


def _fits(symbol: Symbol, name: str) -> bool:
    if name.startswith("::"):
        return symbol.qualified_name == name[2:]
    return ("::" + symbol.qualified_name).endswith("::" + name)


def _may_open(text: bytes, scope: bytes, word: str) -> bool:
    """Could the file declare the word in that scope? Most files only use a class."""
    name = re.escape(word).encode()
    is_used = re.compile(rb"\s*+(?:%b\s*+)?(?:[*&>.]|::\s*+(?!%b\b)\w)" % (_ARGUMENTS, name)).match
    for at in word_offsets(text, scope):
        end = at + len(scope)
        if not is_used(text, end) and not text.endswith(_BEFORE_A_USE, 0, at):
            is_typing = _BEFORE_A_NAME.match(text, end)
            if not is_typing or _OPENS.search(text, max(at - 200, 0), at):
                return True
    return False


def _declared(now: Analysis, paths: list[str], word: str) -> Iterator[Symbol]:
    for path in paths:
        now.workspace.check_cancelled()
        db, text = now.db, now.workspace.text(path)
        for offset in word_offsets(text, word.encode()):
            if text.endswith((b".", b"->"), 0, offset) and not text.endswith(b"...", 0, offset):
                continue
            file = db.file(path)
            index = file.facts.use_at(offset)
            if index != NONE and file.uses[index].form is Form.DECLARES:
                yield from meaning_of(db, file, index).symbols[:1]


def _built(now: Analysis, word: str, scope: str) -> Iterator[Symbol]:
    """Those that the dialects' generated texts declare."""
    for entity in built_named(now.db, word, scope):
        yield symbol_of(now.db, entity, entity.file)


def _listed(now: Analysis, paths: list[str], word: str) -> Iterator[Symbol]:
    """Those that an entry of a list declares."""
    for path in paths:
        if path.endswith(LIST_SUFFIXES) and not is_test(path, now.workspace.root):
            for offset in islice(word_offsets(now.workspace.text(path), word.encode()), 1):
                yield from (symbol for symbol in symbols_at(now, path, offset) if symbol.origins)


def _spelled_so(now: Analysis, paths: list[str], word: str, name: str) -> Iterator[Symbol]:
    """A generated name has no declaration to find, but its uses lead to it."""
    for path in paths:
        for meaning in _meanings(now, path, word):
            if meaning.certainty is not Certainty.UNDECIDED:
                facts = now.db.file(path).facts
                is_written_so = (
                    not meaning.is_member_access
                    and spelled(facts, facts.use_at(meaning.offset)) == name
                )
                yield from (s for s in meaning.symbols[:1] if is_written_so or _fits(s, name))


def _meanings(now: Analysis, path: str, word: str) -> list[Meaning]:
    offsets = list(word_offsets(now.workspace.text(path), word.encode()))
    return meanings_at(now.db, path, offsets, ANYTHING) if offsets else []
