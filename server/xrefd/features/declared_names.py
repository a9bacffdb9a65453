"""The names that each file declares, laid out for searching by pattern.

The index holds only hashes of names. These lists are made from its facts, and stored beside it.
"""

import os
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec.msgpack import decode, encode

from xrefd.features.outline import is_listed, outline
from xrefd.features.project import Project
from xrefd.model.containers import container, spelled
from xrefd.model.facts import FileFacts
from xrefd.model.paths import relative
from xrefd.model.sources import DIALECT_SUFFIXES, is_test, is_test_program, suffix_of
from xrefd.model.symbols import Kind, OutlineItem, Place, word_of
from xrefd.store.keys import DIGEST_BYTES, digest
from xrefd.store.records import Segment
from xrefd.workspace.view import TreeView

_FORMAT = 1  # part of each stored key: raise it when a page's contents change
_FILES_A_PAGE = 128


class Declared(NamedTuple):
    name: str
    scope: str
    kind: Kind
    place: Place
    is_typed: bool = False  # the name is the query's, and the scope says what that is


class Page:
    """The names of a run of files, in lower case, each between two line ends."""

    def __init__(self, paths: Sequence[str], sections: Sequence[bytes], root: str) -> None:
        self.paths, self.names = paths, b"".join(sections)
        self.starts = [0, *accumulate(map(len, sections))]
        self.are_tests = [is_test(path, root) for path in paths]
        self.gaps = _gaps(paths, sections)


def declared_as(project: Project, path: str, lower_names: set[str]) -> Iterator[Declared]:
    """The file's declarations whose names, in lower case, are among these."""
    if suffix_of(path) in DIALECT_SUFFIXES:
        for scope, item in _outlined(outline(project, path), ""):
            if item.name.lower() in lower_names:
                yield Declared(item.name, scope, item.kind, Place(path, item.offset, item.length))
        return
    facts = project.workspace.facts(path)
    for decl in [d for d in facts.decls if d.name.lower() in lower_names and is_listed(d)]:
        owner = container(facts, decl.scope)
        namespace = facts.scopes[decl.scope].namespace
        qualifier = spelled(facts, decl.qualifier)
        scope = owner.qualified_name + "::" if owner else namespace
        scope += (qualifier + "::").removeprefix(namespace) if qualifier else ""
        place = Place(path, decl.offset, len(word_of(decl.name).encode()))
        yield Declared(decl.name, "" if decl.kind is Kind.MACRO else scope[:-2], decl.kind, place)


class DeclaredNames:
    """It outlives changes to the tree. A page may still list a file's old names, so look at the
    file before believing it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._view: TreeView | None = None
        self._wanted: dict[str, list[str]] = {}  # the files of each of the index's pages, by key
        self._pages: dict[str, Page] = {}
        self._sections: dict[str, list[bytes]] = {}  # of a page that is half made
        self._postponed: set[str] = set()
        self._loose: dict[str, tuple[int, Page]] = {}

    def pages(self) -> list[Page]:
        return [*(page for _, page in self._loose.values()), *self._pages.values()]

    def progress(self) -> tuple[int, int]:
        """How many files `step` has read, and how many it will."""
        self._follow_index()
        return len(self._pages) * _FILES_A_PAGE, len(self._wanted) * _FILES_A_PAGE

    def step(self, *, with_tests: bool = True) -> bool:
        """Read a little more of the index, or one stored page. False once there is none left.

        Pages of test programs are slow to make, since the index has not parsed most of those."""
        self._follow_index()
        left = (key for key in self._wanted if key not in self._pages)
        key = next((key for key in left if with_tests or key not in self._postponed), None)
        if key is None:
            return False
        workspace, paths = self._project.workspace, self._wanted[key]
        if key not in self._sections:
            stored = workspace.derived(key)
            self._sections[key] = decode(stored, type=list[bytes]) if stored else []
        sections = self._sections[key]
        if rest := paths[len(sections) :]:
            if not with_tests and _is_all_tests(paths, workspace.root):
                self._postponed.add(key)
            elif is_test_program(rest[0], workspace.root):
                self._add_contained(sections, rest)
            else:
                sections.append(self._indexed_section(rest[0]))
            if len(sections) == len(paths) and not _gaps(paths, sections):
                workspace.keep_derived(key, encode(sections))
        if len(sections) == len(paths):
            self._pages[key] = Page(paths, self._sections.pop(key), workspace.root)
            self._postponed.discard(key)
        self._project.trim()
        return True

    def _add_contained(self, sections: list[bytes], paths: Sequence[str]) -> None:
        """No worker may have tried these files, and one could crash or stall the parser."""
        workspace = self._project.workspace
        indexed = filter(workspace.view().place_of, paths)
        made = workspace.summarise_unparsed(indexed, _section_of)
        for path in paths:
            is_made = path in made and workspace.view().place_of(path)
            sections.append(made[path] if is_made else self._indexed_section(path))

    def _indexed_section(self, path: str) -> bytes:
        """Empty if the file is not as it was indexed, which reading it may bring to light."""
        view = self._project.workspace.view()
        section = self._section(path) if view.place_of(path) else b""
        return section if view.place_of(path) else b""

    def postponed(self) -> list[str]:
        """The tests that `step` has passed over."""
        return [path for key in self._postponed for path in self._wanted[key] if path]

    def unindexed(self, also: Sequence[str] = ()) -> list[str]:
        """The files that `step` does not cover, and that have not been read as they are now."""
        workspace = self._project.workspace
        view = workspace.view()
        behind = [s for s in view.index.segments if s.reader != workspace.reader]
        waiting = (path for s in behind for _, path in s.files() if path not in view.masked)
        gaps = (path for page in self._pages.values() for path in page.gaps)
        paths = list(dict.fromkeys([*view.loose, *gaps, *waiting, *also]))
        self._loose = {path: self._loose[path] for path in paths if path in self._loose}
        return [
            path
            for path in paths
            if path not in self._loose or self._loose[path][0] != hash(workspace.text(path))
        ]

    def read(self, path: str) -> None:
        """One of the `unindexed` files."""
        workspace = self._project.workspace
        page = Page([path], [self._section(path)], workspace.root)
        self._loose[path] = hash(workspace.text(path)), page

    def _follow_index(self) -> None:
        workspace = self._project.workspace
        if (view := workspace.view()) is self._view:
            return
        self._view, self._sections, self._postponed = view, {}, set()
        self._wanted = {
            self._key(segment, first): segment.paths[first : first + _FILES_A_PAGE]
            for segment in view.index.segments
            if segment.reader == workspace.reader
            for first in range(0, len(segment.paths), _FILES_A_PAGE)
        }
        self._pages = {key: page for key, page in self._pages.items() if key in self._wanted}

    def _key(self, segment: Segment, first: int) -> str:
        """The same in each worktree of a commit."""
        last, root = first + _FILES_A_PAGE, self._project.workspace.root
        paths = "\0".join(path and relative(path, root) for path in segment.paths[first:last])
        contents = segment.digests[first * DIGEST_BYTES : last * DIGEST_BYTES]
        return f"names {_FORMAT} {digest(segment.reader, os.fsencode(paths), contents).hex()}"

    def _section(self, path: str) -> bytes:
        project = self._project
        project.workspace.check_cancelled()
        if suffix_of(path) in DIALECT_SUFFIXES:
            return _section_with({item.name for _, item in _outlined(outline(project, path), "")})
        return _section_of(project.workspace.facts(path))


def _section_of(facts: FileFacts) -> bytes:
    names = set()
    for decl in filter(is_listed, facts.decls):
        names.add(decl.name)
        if isinstance(decl.qualifier, int):  # so that a search within a class finds it
            names.add(facts.uses[decl.qualifier].name)
    return _section_with(names)


def _section_with(names: set[str]) -> bytes:
    return "\n".join(["", *sorted(names - {""}), ""]).lower().encode(errors="replace")


def _is_all_tests(paths: Sequence[str], root: str) -> bool:
    return len(paths) == _FILES_A_PAGE and all(is_test(path, root) for path in paths if path)


def _gaps(paths: Sequence[str], sections: Sequence[bytes]) -> list[str]:
    """The files that were left out of a page because they differed from the index."""
    return [path for path, section in zip(paths, sections, strict=True) if path and not section]


def _outlined(items: Sequence[OutlineItem], scope: str) -> Iterator[tuple[str, OutlineItem]]:
    for item in items:
        yield scope, item
        yield from _outlined(item.children, item.name)
