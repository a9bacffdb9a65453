"""Declarations that no file spells out: those of macro calls, of lists, and of the dialects."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from xrefd.cpp.binding.built import declared_by
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Entity, File, Host, placeholder
from xrefd.cpp.binding.expansions import Expanded, TreeHost, expansion_at
from xrefd.cpp.binding.exports import candidate_paths, candidates, declared_in
from xrefd.cpp.binding.includes import View
from xrefd.cpp.syntax.includes import scan_includes
from xrefd.cpp.syntax.marks import macro_bodies
from xrefd.model.facts import Key, Site
from xrefd.model.sources import LIST_SUFFIXES, is_header
from xrefd.model.symbols import Kind, Place

_MACRO_CALL = re.compile(
    rb"\n[ \t]*+([A-Za-z_]\w*_[A-Z0-9_]++|[A-Z]{3,}+)[ \t]*+\((?=([^;{}]{0,200}))"
)
_LOWER_CASE_CALL = re.compile(rb"\n([a-z]\w*+)\(([^;{}\n]{0,200})")  # of a macro of the same file
_WORD = re.compile(rb"[A-Za-z_]\w+")
_MOST_PASSED = 3
_WHOLE_HEADERS = (".h.inc", ".cpp.inc")
_MEMORY_A_BYTE = 8  # of expanded text, in the units of `Db.weight`
_LONGEST_NAME = 200  # that a macro call is expected to paste together


def parsed(db: Db, text: bytes, asker: File) -> File:
    """Text that is bound as if it stood at the top level of the asker."""
    if text not in asker.memos.parsed:
        asker.memos.parsed[text] = db.derived_file(text, Host(asker, 0))
    return asker.memos.parsed[text]


def expanded(db: Db, host: Host, site: Site, name: str = "") -> File | None:
    """With a name, it may be None for one that cannot declare that."""
    known = host.file.memos.expanded
    if site.start not in known:
        expansion = None if host.file.origins else expansion_at(db, host, site, name)
        if expansion and expansion.is_unread:
            return None
        known[site.start] = _as_file(db, host, expansion) if expansion else None
    return known[site.start]


def _as_file(db: Db, host: Host, known: Expanded) -> File | None:
    scope = host.file.scopes[host.scope]
    if known.facts is None:
        return None
    file = db.derived_file(known.stored.text, host, known.facts)
    file.top = scope.namespace.count("::") + (scope.kind is not Kind.NAMESPACE)
    if file.top >= len(file.scopes):
        return None
    file.origins = known.origins
    db.weight += _MEMORY_A_BYTE * known.size
    return file


def made_in_class(db: Db, definition: Entity, name: str, *, only_if_new: bool) -> list[Entity]:
    """With `only_if_new`, the class spells the name out, so lists are not read for more."""
    file = definition.file
    return [
        entity
        for index in (definition.decl.inner, *definition.inner.open_scopes)
        for site in file.scopes[index].sites
        if not (only_if_new and site.is_include)
        for entity in _made_at(db, Host(file, index), site, name)
    ]


def made_in_namespaces(
    db: Db, file: File, paths: list[str], name: str, *, wide: bool
) -> list[Entity]:
    key, known = ("*", name, wide, *paths), file.memos.found
    if key not in known:
        view = db.view(file, wide=wide)
        known[key] = next(filter(None, (_made_in(db, view, path, name) for path in paths)), [])
    return known[key]


def _made_in(db: Db, view: View, namespace: str, name: str) -> list[Entity]:
    sources, headers = candidates(db, Key.SITES + namespace, view)
    for path in sources:
        hints = _site_hints(db, path)
        if not hints.isdisjoint(_parts_of(name)) and (found := _made_by(db, path, namespace, name)):
            return found
    barren, key = db.memos.barren_headers, (namespace, name)
    if untried := headers & ~barren.get(key, 0):
        for path in _hinting_at(db, untried, name):
            if found := _made_by(db, path, namespace, name):
                return found
            barren[key] = barren.get(key, 0) | db.graph.bit(path)
        barren[key] = barren.get(key, 0) | untried
    return []


def _hinting_at(db: Db, headers: int, name: str) -> list[str]:
    """Those of the headers whose sites may make the name, sorted."""
    memos, by_hint = db.memos, db.memos.headers_by_hint
    for path in db.graph.headers_in(headers & ~memos.hinted_headers):
        for word in _site_hints(db, path):
            by_hint.setdefault(word, []).append(path)
    memos.hinted_headers |= headers
    paths = {path for part in by_hint.keys() & _parts_of(name) for path in by_hint[part]}
    return sorted(path for path in paths if headers & db.graph.bit(path))


def made_with_namespace(db: Db, file: File, paths: Iterable[str], name: str) -> list[Entity]:
    """By a call that opens the last of the namespaces itself, and has the name for an argument."""
    for path in paths:
        outer = path[: path.rfind(":", 0, -2) + 1]
        for holder in candidate_paths(db, Key.SITES + outer, db.view(file)):
            if name in _site_hints(db, holder):
                host = db.file(holder)
                sites = _sites_by_word(db, host, outer).get(name, ())
                made = filter(None, (expanded(db, Host(host, n), site) for n, site in sites))
                if found := [each for text in made for each in declared_in(text, path + name)]:
                    return found
    return []


def made_by_build(db: Db, file: File, paths: Sequence[str], name: str) -> Entity | None:
    """A name that one of the dialects generates in one of these namespaces or classes."""
    key, known = (name, *paths), file.memos.built
    return known[key] if key in known else db.keep(known, key, _generated(db, file, paths, name))


def _generated(db: Db, file: File, paths: Sequence[str], name: str) -> Entity | None:
    for path in paths:
        for dialect in db.dialects:
            generated = dialect.generated(path.removesuffix("::"), name, file.path)
            if generated is None:
                continue
            if generated.text:
                return next(iter(declared_by(db, generated.text, name, file, path)), None)
            # Each file has its own, since the bases are looked up in what that file sees.
            key, known = (generated.symbol.id, path + name), file.memos.generated
            if key not in known:
                kind = Kind.CLASS if generated.is_class else Kind.RECORD
                entity = known[key] = placeholder(file, name, kind)
                entity.generated, entity.generated_name = generated, path + name
            return known[key]
    return None


def born_at(db: Db, place: Place) -> Iterator[Entity]:
    """What the text at the place declares, as an entry of a list or a macro's argument."""
    for entity in _born(db, _with_includers(db, place.path), [place]):
        if entity.decl.scope == entity.file.top and entity.places[:1] == (place,):
            yield entity


def born_as(db: Db, name: str, places: Sequence[Place]) -> Iterator[Entity]:
    """The entity with these places, one of which is in the call or the include that makes it."""
    for entity in _born(db, dict.fromkeys(place.path for place in places), places):
        if entity.decl.name == name and entity.places[0] == places[0]:
            yield entity


def born_in(db: Db, path: str) -> Iterator[Entity]:
    """What a whole file declares so, with what its macro calls declare by themselves."""
    for host, site in _sites_in(db, _with_includers(db, path)):
        is_own = host.file.path == path
        is_wanted = not site.is_include if is_own else _holds(db, host, site, Place(path, 0, 0))
        for entity in _entities_at(db, host, site) if is_wanted else ():
            is_named = entity.decl.name and entity.decl.scope == entity.file.top
            if is_named and any(at.path == path for at in entity.places[:1]):
                yield entity


def _with_includers(db: Db, path: str) -> tuple[str, ...]:
    """A list is expanded where it is included."""
    return path, *(db.graph.includers(path) if _is_list(path) else ())


def _born(db: Db, paths: Iterable[str], places: Sequence[Place]) -> Iterator[Entity]:
    """All that the files' sites make which hold one of the places."""
    for host, site in _sites_in(db, paths):
        if any(_holds(db, host, site, place) for place in places):
            yield from _entities_at(db, host, site)


def _sites_in(db: Db, paths: Iterable[str]) -> Iterator[tuple[Host, Site]]:
    for file in map(db.file, paths):
        for index in range(len(file.scopes)):
            yield from ((Host(file, index), site) for site in file.scopes[index].sites)


def _entities_at(db: Db, host: Host, site: Site) -> Iterable[Entity]:
    made = expanded(db, host, site)
    return map(made.entity, range(len(made.decls))) if made else ()


def _holds(db: Db, host: Host, site: Site, place: Place) -> bool:
    if host.file.path == place.path:
        return site.start <= place.offset < site.end or _is_list_of(host.file, site, place)
    is_inside = site.is_include and host.file.scopes[host.scope].kind is not Kind.NAMESPACE
    return is_inside and place.path in db.graph.resolve(site.name, False, host.file.path)


def _is_list_of(file: File, site: Site, place: Place) -> bool:
    """Is the place in the body of the macro that the site calls?"""
    macros = declared_in(file, Key.MACRO + site.name)
    return any(macro.decl.offset < place.offset < macro.decl.end for macro in macros)


def _made_at(db: Db, host: Host, site: Site, name: str) -> list[Entity]:
    if site.is_include and not _may_list(db, host.file, site, name):
        return []
    file = expanded(db, host, site, name)
    if file is None:
        return []
    top = file.scopes[file.top]
    if top.kind is not Kind.NAMESPACE:
        return [file.entity(index) for index in top.names.get(name, ())]
    key = top.namespace + name
    return declared_in(file, key) or declared_in(file, Key.FORWARD + key)


def _may_list(db: Db, file: File, site: Site, name: str) -> bool:
    if site.start in file.memos.expanded or file.origins:
        return True
    key, known = (file.path, site.name), db.memos.vocabularies
    if key not in known:
        from xrefd.cpp.macros.vocabulary import Vocabulary

        known[key] = Vocabulary(TreeHost(db), file.path, site.name)
    return bool(known[key].may_make(name))


def _made_by(db: Db, path: str, namespace: str, name: str) -> list[Entity]:
    key = path, namespace, name
    if found := db.memos.made_by.get(key):
        return found
    file = db.file(path)
    by_word = _sites_by_word(db, file, namespace)
    parts = by_word.keys() & _parts_of(name)
    sites = {site.start: (index, site) for part in parts for index, site in by_word[part]}
    made = (
        _made_at(db, Host(file, index), site, name) for _, (index, site) in sorted(sites.items())
    )
    if (found := [entity for some in made for entity in some]) and is_header(path):
        db.memos.made_by[key] = found
    return found


def _sites_by_word(db: Db, file: File, namespace: str) -> dict[str, list[tuple[int, Site]]]:
    """A macro call among a namespace's declarations builds its names from its arguments.
    Lists stand under the empty word, which is a part of every name."""
    known = file.memos.sites_by_word
    if namespace not in known:
        text, by_word = db.sources.text(file.path), defaultdict(list)
        for index in file.facts.exports.get(Key.SITES + namespace, ()):
            for site in file.scopes[index].sites:
                if site.is_include:
                    # At the top level, what a whole header declares is found without expanding it.
                    is_whole = not index and site.name.endswith(_WHOLE_HEADERS)
                    words = [b""] * (_is_list(site.name) and not is_whole)
                else:
                    words = _WORD.findall(text, site.start + len(site.name), site.end)
                    words += _words_of_passed(text, site.name.encode(), words)
                for word in words:
                    by_word[word.decode()].append((index, site))
        known[namespace] = by_word
    return known[namespace]


def _site_hints(db: Db, path: str) -> frozenset[str]:
    """The words that its macro calls are given; and the empty one, if it includes a list."""
    known = db.memos.site_hints
    if path not in known:
        text = b"" if path.endswith(".def") else db.sources.text(path)
        has_list = any(_is_list(include.spelling) for include in scan_includes(text))
        words = {b""} if has_list else set[bytes]()
        for callee, arguments in _MACRO_CALL.findall(b"\n" + text):
            given = _WORD.findall(arguments)
            words.update(given, _words_of_passed(text, callee, given))
        for call in _LOWER_CASE_CALL.finditer(text):
            words.update(_WORD.findall(call[2]) if call[1] in macro_bodies(text) else ())
        known[path] = frozenset(word.decode() for word in words)
    return known[path]


def _words_of_passed(text: bytes, callee: bytes, arguments: list[bytes]) -> list[bytes]:
    """In `OPCODES(AS_ENUM)` the names come from the bodies of the two."""
    passed = [name for name in arguments[:_MOST_PASSED] if name.isupper()]
    bodies = macro_bodies(text) if passed else {}
    if bodies.keys().isdisjoint(passed):
        return []
    return _WORD.findall(b" ".join(bodies.get(name, b"") for name in (callee, *passed)))


def _is_list(spelling: str) -> bool:
    return spelling.endswith(LIST_SUFFIXES)


@lru_cache(maxsize=64)
def _parts_of(name: str) -> frozenset[str]:
    size = min(len(name), _LONGEST_NAME)
    return frozenset(["", *[name[start:end] for start, end in combinations(range(size + 1), 2)]])
