"""Declarations that no file spells out: those of macro calls, of lists, and of the dialects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from xrefd.cpp.binding.entities import ENUM, Entity, File, Host, Type, placeholder
from xrefd.cpp.binding.expansions import TreeHost
from xrefd.cpp.syntax.includes import scan_includes
from xrefd.model.facts import Key, Site
from xrefd.model.sources import LIST_SUFFIXES, is_header
from xrefd.model.symbols import Kind, Place

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder
    from xrefd.cpp.macros.vocabulary import Vocabulary

_MACRO_CALL = re.compile(
    rb"\n[ \t]*+(?:[A-Za-z_]\w*_[A-Z0-9_]++|[A-Z]{3,}+)[ \t]*+\(([^;{}]{0,200})"
)
_WORD = re.compile(rb"[A-Za-z_]\w+")
_MEMORY_A_BYTE = 8  # of expanded text, in the units of `Binder.weight`
_LONGEST_NAME = 200  # that a macro call is expected to paste together


class GeneratedNames:
    def __init__(self, binder: "Binder") -> None:
        self._binder = binder
        self._macros: dict[tuple[str, str], tuple[str, int] | None] = {}
        self._vocabularies: dict[tuple[str, str], Vocabulary] = {}
        self._entities: dict[str, Entity] = {}
        self._hints: dict[str, tuple[bool, frozenset[str]]] = {}
        self._found: dict[tuple[str, str, str], list[Entity]] = {}

    def macro_seen_from(self, name: str, path: str) -> tuple[str, int] | None:
        if (name, path) not in self._macros:
            binder, found = self._binder, None
            # Looking through the includers is dear, and only a name in capitals is worth it.
            for wide in (False, True) if name.isupper() else (False,):
                view = binder.view(binder.file(path), wide=wide)
                macros = binder.exports.visible(Key.MACRO + name, view)
                found = next(
                    (m for m in macros if m.file.path != path and m.decl.undefined_at < 0), None
                )
                if found:
                    break
            self._macros[name, path] = (found.file.path, found.decl.offset) if found else None
        return self._macros[name, path]

    def parsed(self, text: bytes, asker: File) -> File:
        """Text that is bound as if it stood at the top level of the asker."""
        if text not in asker.parsed:
            file = asker.parsed[text] = File(asker.path, self._binder.read(text), text)
            file.host, file.origins = Host(asker, 0), lambda offset: ()
        return asker.parsed[text]

    def expanded(self, host: Host, site: Site) -> File | None:
        known = host.file.expanded
        if site.start not in known:
            known[site.start] = None
            try:
                file = None if host.file.origins else self._expand(host, site)
            finally:
                del known[site.start]
            known[site.start] = file
        return known[site.start]

    def _expand(self, host: Host, site: Site) -> File | None:
        binder, scope = self._binder, host.file.scopes[host.scope]
        known = binder.expansions.at(binder, host, site)
        if known.facts is None:
            return None
        file = File(host.file.path, known.facts, known.stored.text)
        file.top = scope.namespace.count("::") + (scope.kind is not Kind.NAMESPACE)
        if file.top >= len(file.scopes):
            return None
        file.host, file.origins = host, known.origins
        binder.weight += _MEMORY_A_BYTE * known.size
        return file

    def _may_list(self, file: File, site: Site, name: str) -> bool:
        if site.start in file.expanded or file.origins:
            return True
        key = file.path, site.name
        if key not in self._vocabularies:
            from xrefd.cpp.macros.vocabulary import Vocabulary

            self._vocabularies[key] = Vocabulary(TreeHost(self._binder), file.path, site.name)
        return self._vocabularies[key].may_make(name)

    def _declared(self, host: Host, site: Site, name: str) -> list[Entity]:
        if site.is_include and not self._may_list(host.file, site, name):
            return []
        file = self.expanded(host, site)
        if file is None:
            return []
        top = file.scopes[file.top]
        if top.kind is not Kind.NAMESPACE:
            return [file.entity(index) for index in top.names.get(name, ())]
        key, exports = top.namespace + name, self._binder.exports
        return exports.declared_in(file, key) or exports.declared_in(file, Key.FORWARD + key)

    def in_class(self, definition: Entity, name: str, *, only_if_new: bool) -> list[Entity]:
        """With `only_if_new`, the class spells the name out, so lists are not read for more."""
        file = definition.file
        return [
            entity
            for index in (definition.decl.inner, *definition.inner.open_scopes)
            for site in file.scopes[index].sites
            if not (only_if_new and site.is_include)
            for entity in self._declared(Host(file, index), site, name)
        ]

    def in_namespaces(self, file: File, paths: list[str], name: str, *, wide: bool) -> list[Entity]:
        binder = self._binder
        key = "*", name, wide, *paths
        if key not in file.found:
            view = binder.view(file, wide=wide)
            file.found[key] = []
            try:
                found = next(
                    (
                        made
                        for path in paths
                        for holder in binder.exports.paths(Key.SITES + path, view)
                        if (made := self._made_by(holder, path, name))
                    ),
                    [],
                )
            finally:
                del file.found[key]
            file.found[key] = found
        return file.found[key]

    def _made_by(self, path: str, namespace: str, name: str) -> list[Entity]:
        key = path, namespace, name
        found = self._found.get(key)
        if found is None:
            found = []
            has_list, words = self._hints_of(path)
            parts = _parts_of(name)
            if has_list or not words.isdisjoint(parts):
                file = self._binder.file(path)
                by_word = self._sites_by_word(file, namespace)
                sites = {
                    site.start: (i, site) for part in parts for i, site in by_word.get(part, ())
                }
                for _, (index, site) in sorted(sites.items()):
                    found += self._declared(Host(file, index), site, name)
            if is_header(path):
                self._found[key] = found
        return found

    def _sites_by_word(self, file: File, namespace: str) -> dict[str, list[tuple[int, Site]]]:
        """A macro call among a namespace's declarations builds its names from its arguments.
        Lists stand under the empty word, which is a part of every name."""
        if namespace not in file.sites_by_word:
            text, by_word = self._binder.sources.text(file.path), defaultdict(list)
            for index in file.facts.exports.get(Key.SITES + namespace, ()):
                for site in file.scopes[index].sites:
                    if site.is_include:
                        words = [b""] * _is_list(site.name)
                    else:
                        words = _WORD.findall(text, site.start + len(site.name), site.end)
                    for word in words:
                        by_word[word.decode()].append((index, site))
            file.sites_by_word[namespace] = by_word
        return file.sites_by_word[namespace]

    def _hints_of(self, path: str) -> tuple[bool, frozenset[str]]:
        """Whether the file includes a list, and the words that its macro calls are given."""
        if path not in self._hints:
            text = self._binder.sources.text(path)
            has_list = any(_is_list(include.spelling) for include in scan_includes(text))
            arguments = b" ".join(_MACRO_CALL.findall(b"\n" + text))
            words = frozenset(word.decode() for word in _WORD.findall(arguments))
            self._hints[path] = (
                has_list and not path.endswith(".def"),
                words if not path.endswith(".def") else frozenset(),
            )
        return self._hints[path]

    def by_dialect(self, file: File, paths: Sequence[str], name: str) -> Entity | None:
        for path in paths:
            for dialect in self._binder.dialects:
                generated = dialect.generated(path.removesuffix("::"), name, file.path)
                if generated is None:
                    continue
                key = f"{generated.symbol.id} {name}"
                if key not in self._entities:
                    kind = Kind.CLASS if generated.bases else Kind.RECORD
                    entity = self._entities[key] = placeholder(file, name, kind)
                    entity.generated, entity.qualified_name = generated, path + name
                return self._entities[key]
        return None

    def member_by_dialect(self, file: File, owner: Type, name: str) -> Entity | None:
        """A member of a class that the build makes, or of such a base."""
        classes = self._binder.classes
        instance = classes.instance(owner, file)
        names = (
            [above.type.name for above in classes.ancestry(instance)] if instance else [owner.name]
        )
        if owner.shape is ENUM:
            names.append(owner.name.rpartition("::")[0])
        return self.by_dialect(file, [name + "::" for name in names], name)

    def born_at(self, place: Place) -> Iterator[Entity]:
        """What the text at the place declares, as an entry of a list or a macro's argument."""
        binder = self._binder
        is_list = _is_list(place.path)
        for path in (place.path, *(binder.graph.includers(place.path) if is_list else ())):
            file = binder.file(path)
            for index in range(len(file.scopes)):
                scope = file.scopes[index]
                for site in scope.sites:
                    if path == place.path:
                        is_there = site.start <= place.offset < site.end
                    else:
                        is_there = (
                            site.is_include
                            and scope.kind is not Kind.NAMESPACE
                            and (place.path in binder.graph.resolve(site.name, False, path))
                        )
                    made = self.expanded(Host(file, index), site) if is_there else None
                    for number in range(len(made.decls) if made else 0):
                        assert made is not None
                        entity = made.entity(number)
                        if entity.decl.scope == made.top and entity.places[:1] == (place,):
                            yield entity


def _is_list(spelling: str) -> bool:
    return spelling.endswith(LIST_SUFFIXES)


@lru_cache(maxsize=64)
def _parts_of(name: str) -> frozenset[str]:
    size = min(len(name), _LONGEST_NAME)
    return frozenset(name[start:end] for start in range(size) for end in range(start, size + 1))
