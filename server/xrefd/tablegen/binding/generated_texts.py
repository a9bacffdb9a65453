"""Finds the texts that blueprints give, by a name, an include or a place."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property

from xrefd.model.paths import ending_of, name_in, parent_of, prefix_of, shared_depth, with_ending
from xrefd.model.sources import is_test
from xrefd.model.symbols import Container, Place, Symbol
from xrefd.tablegen.binding.placed_text import Text
from xrefd.tablegen.binding.roots import Roots, matches_of
from xrefd.tablegen.binding.snippets import may_be_quoted
from xrefd.tablegen.binding.symbols import Expansion, outermost_container
from xrefd.tablegen.binding.words import STEM, members_of, pieces_of_names, words_of
from xrefd.tablegen.expansion import templates
from xrefd.tablegen.expansion.units import by_nearness
from xrefd.tablegen.syntax import tree
from xrefd.text import name_offsets, word_around, word_offsets

_STARTS = re.compile(r"(\w*)\{[^{}]*\|camel\}|(\w*)\{\w+\.label\|\w+\}")


def _is_in_prose(text: bytes, offset: int) -> bool:
    """Most words of a file are in descriptions, which are not worth an expansion."""
    start = text.rfind(b"[{", 0, offset)
    is_in_block = start > text.rfind(b"}]", 0, offset)
    return is_in_block and text[max(start - 40, 0) : start].rstrip(b" =\n").endswith(b"description")


def _mentions(text: bytes, word: str) -> bool:
    return not word or next(word_offsets(text, word.encode()), -1) >= 0


class Texts:
    """`GeneratedTexts`. Words in the files say which roots are worth expanding."""

    def __init__(self, roots: Roots) -> None:
        self._roots, self._sources = roots, roots.files.sources
        self._generators = [each for each in roots.rules.generators if each.blueprints]
        self._folders: dict[tuple[str, str], str | None] = {}
        self._declaring: dict[tuple[str, str], list[tuple[str, Text]]] = {}
        self._with_member: dict[tuple[str, str], list[Text]] = {}
        self._texts: dict[tuple[str, int], Text] = {}
        self._files_in = cache(self._claimed_in)
        self._folders_naming = cache(self._naming)
        self._pieces = cache(lambda path: pieces_of_names(self._sources.text(path)))
        self._stems = cache(self._stems_of)

    def text(self, expansion: Expansion, number: int) -> Text:
        key = expansion.root, number
        return self._texts.get(key) or self._texts.setdefault(key, Text(expansion, number))

    def folder_behind(self, spelling: str, includer: str) -> str | None:
        if not any(spelling.endswith(each.outputs) for each in self._generators):
            return None
        key = spelling, parent_of(includer)
        if key not in self._folders:
            self._folders[key] = self._find_folder(spelling, includer)
        return self._folders[key]

    def _find_folder(self, spelling: str, includer: str) -> str | None:
        """Only the build knows which file an output is made from, but it mirrors the folders."""
        name, beside = name_in(spelling), parent_of(includer)
        folders = [beside]
        if written := spelling.removesuffix(name)[:-1]:
            folders += with_ending(list(self._roots.by_folder), ending_of(written))
            folders = folders[1:] or folders
        else:
            folders += map(parent_of, self._sources.files_named(name.partition(".")[0] + ".td"))
        ranked = sorted(folders, key=lambda f: (f != beside, -shared_depth(includer, f), f))
        return next(filter(self._files_in, ranked), None)

    def declaring(self, folder: str, name: str) -> Sequence[tuple[str, Text]]:
        found = self._declaring.get((folder, name))
        if found is None:
            found = self._declaring[folder, name] = [
                (entry.scope, self.text(expansion, entry.text))
                for expansion in self._expansions(self._may_declare(folder, name))
                for entry in expansion.catalog.names.get(name, ())
                if entry.text is not None
            ]
        return found

    def nearest(self, namespace: str, name: str, path: str) -> Text | None:
        scope = namespace.removesuffix("::")
        inner = scope.rpartition("::")[2].encode()
        folders = [f for f in self._folders_naming(inner) if self._may_declare(f, name)]
        found = (
            t for f in by_nearness(folders, path) for s, t in self.declaring(f, name) if s == scope
        )
        return next(found, None)

    def _naming(self, word: bytes) -> list[str]:
        """The folders in which a `cppNamespace` may end with the word."""
        return [
            folder
            for folder in (self._all_folders if word else ())
            if any(word + b'"' in self._sources.text(path) for path, _ in self._files_in(folder))
        ]

    def _may_declare(self, folder: str, name: str) -> list[str]:
        stems, scan = self._stems(name), self._fixed_names.get(name)
        return [
            path
            for path, words in self._files_in(folder)
            if not words.isdisjoint(stems)
            or (scan and scan(self._sources.text(path)))
            or (name[:1].isupper() and any(piece in name for piece in self._pieces(path)))
        ]

    @cached_property
    def _fixed_names(self) -> dict[str, Callable[[bytes], object]]:
        """No word of a file gives these away, so their rules say what to look for."""
        rules = (rule for each in self._generators for rule in each.rules if rule.holds)
        return {name: matches_of(rule.holds) for rule in rules for name in rule.names}

    def with_member(self, folder: str, word: str) -> list[Text]:
        if (folder, word) not in self._with_member:
            stems, text_of = set(self._member_stems(word)), self._sources.text
            files = [p for p, _ in self._files_in(folder) if stems & members_of(text_of(p))]
            declares = re.compile(rb"\b%b\b\s*[(;=,{:\[]" % re.escape(word.encode())).search
            self._with_member[folder, word] = [
                text
                for expansion in self._expansions(files)
                for text in self._all_of(expansion)
                if word.encode() in text.text and declares(text.text)
            ]
        return self._with_member[folder, word]

    def named(self, word: str, scopes: Sequence[str]) -> list[Text]:
        """A name that every class has, such as `build`, is found only with its class."""
        folders = self._all_folders
        found = [
            text
            for name in (word, *scopes[-3:])
            for folder in folders
            for _, text in self.declaring(folder, name)
            if word.encode() in text.text
        ]
        if not scopes:
            own = (f for f in folders if not self._sources.in_library(prefix_of(f)))
            found += (text for folder in own for text in self.with_member(folder, word))
        return list(dict.fromkeys(found))

    @cached_property
    def _all_folders(self) -> list[str]:
        sources, words = self._sources, {each.mention for each in self._generators}
        wanted: Collection[str] = self._roots.by_folder
        if sources.is_ready() and all(words):  # this spares reading every target's files
            holders = [path for word in words for path in sources.files_with_word(word)]
            wanted = set(map(parent_of, (*holders, *sources.unbuilt_tables())))
        folders = (f for f in self._roots.by_folder if f in wanted and self._files_in(f))
        return sorted(folders, key=lambda f: is_test(self._files_in(f)[0][0], self._sources.root))

    def made_from(self, path: str) -> list[Text]:
        """All those of the root that the file is read through."""
        return self._all_of(self._roots.expansion(self._roots.home(path)))

    def copied(self, path: str, word: str) -> Iterator[tuple[Place, Container | None]]:
        if not word and not self._has_texts(path):
            return
        text = self._sources.text(path)
        offsets = [
            at
            for at in name_offsets(text, word.encode())
            if text[at - 1 : at] != b"$" and may_be_quoted(text, at) and not _is_in_prose(text, at)
        ]
        if not (offsets and self._has_texts(path)):
            return
        statements = self._roots.files.document(path).statements
        for offset in offsets:
            container = outermost_container(tree.enclosing(statements, offset), text)
            yield Place(path, offset, word_around(text, offset)[1] - offset), container

    def _has_texts(self, path: str) -> bool:
        if not self._files_in(parent_of(path)) and self._sources.holds(path):
            return False
        generator = self._roots.backend_of(self._roots.home(path))
        return bool(generator and generator.blueprints)

    def at(self, path: str, offset: int, *, verbatim_only: bool) -> list[tuple[Text, int]]:
        if not self._has_texts(path):
            return []
        file = self._roots.files.unit(self._roots.home(path)).paths[path]
        return [
            (text, inside)
            for text in self._made_around(path, offset)
            for inside in text.offsets_of(file, offset, verbatim_only=verbatim_only)
        ]

    def _made_around(self, path: str, offset: int) -> list[Text]:
        """Those of the def around the place. What is written elsewhere may go into any."""
        expansion = self._roots.expansion(self._roots.home(path))
        around = tree.enclosing(self._roots.files.document(path).statements, offset)
        if len(around) == 1 and isinstance(around[0], tree.Def):
            records = expansion.records_at(path, around[0].name_start)
            if own := [text for text in self._all_of(expansion) if text.record in records]:
                return own
        return self._all_of(expansion)

    def _all_of(self, expansion: Expansion) -> list[Text]:
        return [self.text(expansion, number) for number in range(len(expansion.catalog.orders))]

    def mentions(self, symbol: Symbol) -> Iterator[Place]:
        """Where strings name the label that the member is made from."""
        origin = symbol.origins[0]
        if self._sources.text(origin.path)[origin.offset - 1 : origin.offset] != b"$":
            return
        for owner in symbol.scope.split("::")[-2:]:
            for folder in self._all_folders:
                for _, text in self.declaring(folder, owner):
                    yield from self._mentions_of(origin, text)

    def _mentions_of(self, label: Place, text: Text) -> Iterator[Place]:
        for other in self._all_of(text.expansion):
            for spots in other.stored.mentions if other.record == text.record else ():
                written, mention = text.expansion.places(spots)
                if written == label:
                    yield mention

    def _expansions(self, files: list[str]) -> Iterator[Expansion]:
        """A record may take its name from one in a file that it includes."""
        roots = dict.fromkeys(root for path in files for root in self._roots.homes_using(path))
        return map(self._roots.expansion, roots)

    def _claimed_in(self, folder: str) -> list[tuple[str, frozenset[str]]]:
        """A folder's files with their words, if a generator with blueprints claims any."""
        paths = self._roots.by_folder.get(folder, ())
        claimed = (
            _mentions(self._sources.text(path), each.mention) and self._roots.claims(each, path)
            for path in paths
            for each in self._generators
        )
        if not any(claimed):
            return []
        return [(path, words_of(self._sources.text(path))) for path in paths]

    def _stems_of(self, name: str) -> frozenset[str]:
        matches = (pattern.fullmatch(name) for pattern in self._patterns)
        return frozenset(stem for match in matches if match for stem in match.groups())

    @cached_property
    def _patterns(self) -> set[re.Pattern[str]]:
        rules = (rule for each in self._generators for rule in each.rules if rule.blueprint)
        return {templates.pattern(template) for rule in rules for template in rule.names}

    def _member_stems(self, word: str) -> Iterator[str]:
        yield word
        for prefix, suffix in self._affixes:
            if word.startswith(prefix) and word.endswith(suffix):
                stem = word.removeprefix(prefix).removesuffix(suffix)
                yield from (stem, STEM + stem) if prefix or suffix else ()

    @cached_property
    def _affixes(self) -> set[tuple[str, str]]:
        blueprints = [text for each in self._generators for text in each.blueprints.values()]
        # An accessor's name is often kept in a variable, and given endings later.
        endings = {"", *(end for text in blueprints for end in re.findall(r"\}(\w+)", text))}
        starts = {a + b for text in blueprints for a, b in _STARTS.findall(text)}
        return {(start, end) for start in starts for end in endings}
