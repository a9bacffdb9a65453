"""From a C++ name to the roots that may generate it, so that a miss expands nothing."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from xrefd.model.derived import by_content
from xrefd.model.paths import folders_above, inside_any, name_in, name_of, parent_of
from xrefd.model.sources import is_test
from xrefd.tablegen.binding.roots import Roots, matches_of
from xrefd.tablegen.binding.symbols import Expansion
from xrefd.tablegen.binding.words import QUOTED, words_of
from xrefd.tablegen.expansion import templates
from xrefd.tablegen.expansion.cpp_names import CppName
from xrefd.tablegen.expansion.rules import ANY_SCOPE, Generator, NameRule
from xrefd.tablegen.expansion.units import by_nearness, nearest

_PASTED = matches_of(r"defm\s+(\w\w+)|defm?\s+\"?(\w+)\"?\s*#")
_COMPUTED = re.compile(rb"\bdefm?\s+(![^:;{]*+)")
_LOOP = re.compile(rb"\bforeach\s+(\w+)\s*=\s*\[([^\]]*+)")
_PIECES = matches_of(r"#\s*(\w+)")


@by_content
def _starts_of(text: bytes) -> frozenset[str]:
    """How a computed name may start: as written, or with a string of an operator or a loop."""
    starts = _PASTED(text)
    sources = _COMPUTED.findall(text)
    sources += [items for name, items in _LOOP.findall(text) if name.decode() in starts]
    return starts.union(word.decode() for source in sources for word in QUOTED.findall(source))


def is_in_scope(entry: CppName, scope: str) -> bool:
    """Either side may lack its outer namespaces."""
    wanted = entry.scope.removeprefix(ANY_SCOPE).lstrip(":")
    if not wanted or not scope:
        return not wanted
    return f"::{wanted}".endswith(f"::{scope}") or scope.endswith(f"::{wanted}")


class _Names:
    """What some rules of one generator can spell."""

    def __init__(self, spelled: tuple[str, ...]) -> None:
        self.patterns = {templates.pattern(each): templates.is_bare(each) for each in spelled}
        self.may_spell = re.compile("|".join(each.pattern for each in self.patterns)).fullmatch


_names_of = lru_cache(maxsize=1024)(_Names)


class _RuleGroup(NamedTuple):
    """The rules of a generator that fit a scope in the same way."""

    generator: Generator
    keys: tuple[str, ...]  # the parts of the scope that stand for placeholders
    names: _Names


class GeneratedNames:
    def __init__(self, roots: Roots) -> None:
        self._roots = roots
        self._sources = roots.files.sources
        self._by_scope: dict[str, list[_RuleGroup]] = {}
        self._mentions: dict[tuple[str, str], bool] = {}
        self._candidates: dict[tuple[str, tuple[str, ...], str], list[str]] = {}
        self._words: dict[str, list[tuple[str, frozenset[str]]]] = {}

    def find(self, scope: str, name: str, path: str) -> tuple[Expansion, CppName] | None:
        if scope not in self._by_scope:
            self._by_scope[scope] = self._rule_groups(scope)
        for group in self._by_scope[scope]:
            for root in self._roots_for(group, name, path) if group.names.may_spell(name) else ():
                expansion = self._roots.expansion(root)
                for entry in expansion.catalog.names.get(name, ()):
                    if is_in_scope(entry, scope):
                        return expansion, entry
        return None

    def roots_with(self, name: str) -> list[str]:
        """The roots that may have a record or a C++ name spelled so, in any scope."""
        stems = {name}
        for generator in self._roots.rules.generators:
            for template in (each for rule in generator.rules for each in rule.names):
                if match := templates.pattern(template).fullmatch(name):
                    stems.update(match.groups())
        found = []
        for path in self._roots.paths:
            text = self._sources.text(path)
            is_written = any(s.encode() in text and s in words_of(text) for s in stems)
            if is_written or self._may_paste(path, name):
                found.append(path)
        found = [path for path in found if not is_test(path, self._sources.root)] or found
        return sorted(set(map(self._roots.home, found)))

    def _may_paste(self, path: str, name: str) -> bool:
        """Whether a defm or a paste in the file starts the name, and its folder spells the rest."""
        # A multiclass mostly appends to NAME, but may put a letter before it too.
        ends = {
            start + len(part)
            for part in _starts_of(self._sources.text(path))
            for start in ((0, 1) if len(part) > 2 else (0,))
            if name.startswith(part, start)
        }
        if not ends:
            return False
        texts = map(self._sources.text, self._roots.by_folder[parent_of(path)])
        pieces = [words for text in texts for words in (words_of(text), _PIECES(text))]
        for start in range(len(name)):
            for end in range(start + 1, len(name) + 1) if start in ends else ():
                piece = name[start:end]
                if piece.isdigit() or piece == "_" or any(piece in words for words in pieces):
                    ends.add(end)
        return len(name) in ends

    @cached_property
    def _rules(self) -> list[tuple[Generator, dict[tuple[str, ...], list[str]]]]:
        """The names of each generator's rules, by the scope that they are declared in."""
        found = []
        for generator in self._roots.rules.generators:
            by_scope: dict[tuple[str, ...], list[str]] = {}
            for rule in generator.rules:
                by_scope.setdefault(_scope_of(generator, rule), []).extend(rule.names)
            found.append((generator, by_scope))
        return found

    def _rule_groups(self, scope: str) -> list[_RuleGroup]:
        parts, groups = scope.split("::")[::-1], list[_RuleGroup]()
        for generator, by_scope in self._rules:
            by_keys: dict[tuple[str, ...], list[str]] = {}
            for wanted, names in by_scope.items():
                if (keys := _scope_keys(wanted, parts)) is not None:
                    by_keys.setdefault(keys, []).extend(names)
            groups += (_RuleGroup(generator, k, _names_of(tuple(n))) for k, n in by_keys.items())
        return groups

    def _roots_for(self, group: _RuleGroup, name: str, path: str) -> list[str]:
        generator, patterns = group.generator, group.names.patterns
        if generator.mention and path and not self._is_mentioned(generator.mention, path):
            return []
        if generator.reach == "words":
            matches = filter(None, (pattern.fullmatch(name) for pattern in patterns))
            keys = group.keys or [word for match in matches for word in match.groups()]
            holders = [p for p, words in self._words_in(generator) if not words.isdisjoint(keys)]
            return by_nearness(set(map(self._roots.home, holders)), path)
        key = generator.name, group.keys, parent_of(path)
        if key not in self._candidates:
            self._candidates[key] = list(dict.fromkeys(self._near(generator, group.keys, path)))
        roots = self._candidates[key]
        is_open = roots and generator.reach == "folder" and not group.keys
        if is_open and all(bare for each, bare in patterns.items() if each.fullmatch(name)):
            return [root for root in roots if self._spells(root, name)]
        return roots

    def _near(self, generator: Generator, keys: tuple[str, ...], path: str) -> Iterator[str]:
        if generator.reach == "tree":
            names = set(map(name_in, generator.roots))
            yield from self._nearest_named(generator, names, path)
            return
        yield from self._nearest_named(generator, {f"{key}.td" for key in keys}, path)
        for folder in folders_above(path):
            files = self._roots.by_folder.get(folder, ())
            if roots := [each for each in files if self._roots.generator_of(each) is generator]:
                yield from (root for root in roots if not keys or self._has(generator, root, keys))
                return

    def _nearest_named(self, generator: Generator, names: set[str], path: str) -> list[str]:
        named = [each for name in names for each in self._sources.files_named(name)]
        named += (each for each in self._sources.unbuilt_tables() if name_of(each) in names)
        found = [each for each in named if self._roots.claims(generator, each)]
        found = [each for each in found if not is_test(each, self._sources.root)] or found
        return [best] if (best := nearest(found, path)) else []

    def _own_files(self, root: str) -> list[str]:
        return inside_any(self._roots.files.unit(root).paths, [parent_of(root)])

    def _has(self, generator: Generator, root: str, scopes: tuple[str, ...]) -> bool:
        """PPC.td has the namespace PPC, but Sparc.td has SP too."""
        scan = self._roots.scan(generator.scopes)
        return any(
            not scan(self._sources.text(p)).isdisjoint(scopes) for p in self._own_files(root)
        )

    def _spells(self, root: str, name: str) -> bool:
        if root not in self._words:
            self._words[root] = self._with_words(self._own_files(root))
        return any(name in words for _, words in self._words[root])

    def _words_in(self, generator: Generator) -> list[tuple[str, frozenset[str]]]:
        if generator.name not in self._words:
            paths = [p for p in self._roots.generating if self._roots.claims(generator, p)]
            self._words[generator.name] = self._with_words(paths)
        return self._words[generator.name]

    def _with_words(self, paths: list[str]) -> list[tuple[str, frozenset[str]]]:
        return [(path, words_of(self._sources.text(path))) for path in paths]

    def _is_mentioned(self, word: str, path: str) -> bool:
        if (word, path) not in self._mentions:
            self._mentions[word, path] = self._sources.has_word(path, word)
        return self._mentions[word, path]


def _scope_of(generator: Generator, rule: NameRule) -> tuple[str, ...]:
    """As templates, innermost first."""
    is_anywhere = rule.scope == ANY_SCOPE or generator.reach == "words"
    return (*filter(None, [rule.owner]), *([] if is_anywhere else rule.scope.split("::")[::-1]))


def _scope_keys(wanted: tuple[str, ...], parts: list[str]) -> tuple[str, ...] | None:
    """None if the scope, whose parts come innermost first, is not of the wanted shape."""
    keys: tuple[str, ...] = ()
    for template, part in zip(wanted, parts, strict=False):
        if not (match := templates.pattern(template).fullmatch(part)):
            return None
        keys += match.groups()
    return keys
