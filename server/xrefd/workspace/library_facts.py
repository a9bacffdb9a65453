"""Storing the facts of the library headers that a tree includes, at any depth."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from xrefd.cpp.syntax.includes import scan_includes
from xrefd.model.facts import Include
from xrefd.model.paths import folded, joined, name_of, parent_of
from xrefd.model.sources import CPP_SUFFIXES, outside_tests, suffix_of
from xrefd.store.tree_index import TreeIndex
from xrefd.text import words_of
from xrefd.workspace.configuration import Configuration, Selection
from xrefd.workspace.files import content_id
from xrefd.workspace.libraries import Libraries
from xrefd.workspace.library_choice import Choice
from xrefd.workspace.reading import read_source

_MOST_BYTES = 64 << 20  # the rest are parsed when a query needs them


class _IndexedTree:
    """Implements `Tree` for the indexer, which may not use the workspace."""

    def __init__(self, selection: Selection, paths: Sequence[str], index: TreeIndex) -> None:
        self.root, self._selection, self._paths, self._index = (
            selection.root,
            selection,
            paths,
            index,
        )

    def paths(self) -> Sequence[str]:
        return self._paths

    def files_named(self, base_name: str) -> Sequence[str]:
        return self._named.get(folded(base_name), ())

    def includes(self, path: str) -> Sequence[Include]:
        place = self._index.find(path)
        return self._index.includes(*place) if place else ()

    def text(self, path: str) -> bytes:
        source = read_source(path, self._selection.codec)
        return source.text if source else b""

    def files_with_word(self, word: str) -> Sequence[str]:
        return sorted(set.intersection(*map(self._index.files_with_word, words_of(word.encode()))))

    def in_library(self, path: str) -> bool:
        return not self._selection.spans(path)

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for path in self._paths:
            named.setdefault(folded(name_of(path)), []).append(path)
        return named


def included_headers(
    configuration: Configuration,
    selection: Selection,
    paths: Sequence[str],
    index: TreeIndex,
    poll: Callable[[], None],
) -> Iterator[tuple[str, bytes]]:
    """Each with its content id, nearest first. To miss one only costs a parse later."""
    tree = _IndexedTree(selection, paths, index)
    libraries = Libraries(choice := Choice(tree, configuration))
    if not choice.may_have_any:
        return
    others = [library.folder for library in choice.in_use if not library.name]

    def find(spelling: str, *folders: str) -> str | None:
        near = (libraries.file_at(joined(folder, spelling)) for folder in (*folders, *others))
        return next(filter(None, near), None) or libraries.find(spelling)

    sources = (p for p in outside_tests(paths, tree.root) if suffix_of(p) in CPP_SUFFIXES)
    spellings = sorted({include.spelling for path in sources for include in tree.includes(path)})
    found = (find(spelling) for spelling in spellings if not choice.holds(spelling))
    pending = list(dict.fromkeys(filter(None, found)))
    seen, size = set(pending), 0
    for path in pending:
        poll()
        source = read_source(path, selection.codec)
        if source is None or not tree.in_library(path):
            continue
        if (size := size + len(source.text)) > _MOST_BYTES:
            return
        yield path, content_id(source)
        for include in scan_includes(source.text):
            inner = find(include.spelling, *[parent_of(path)] * (not include.angled))
            if inner and inner not in seen:
                seen.add(inner)
                pending.append(inner)
