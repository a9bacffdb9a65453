"""A unit is a root file with all that it includes, after `#ifdef`. Finding one needs no parse."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TypeVar

from msgspec import Struct

from xrefd.model.derived import by_content, digest_of
from xrefd.model.paths import (
    ending_of,
    folds_case,
    joined,
    name_in,
    name_of,
    parent_of,
    same_among,
    shared_depth,
    with_ending,
)
from xrefd.model.sources import Sources, is_test
from xrefd.tablegen.expansion.caches import document_of
from xrefd.tablegen.expansion.limits import MAX_INCLUDE_DEPTH, MAX_INCLUSIONS
from xrefd.tablegen.syntax.directives import Directive, blank, scan_directives
from xrefd.tablegen.syntax.tree import Document

LARGE_UNIT = 400_000  # bytes; its syntax trees and records take up to fifty times that
_Result = TypeVar("_Result")
_directives_of = by_content(scan_directives)


class Inclusion(Struct):
    """One reading of a file."""

    path: str
    disabled: list[tuple[int, int]] = []
    includes: dict[int, "Inclusion"] = {}  # by the offset of the keyword


class Unit(Struct):
    top: Inclusion
    inclusions: list[Inclusion] = []  # all of them, in order
    paths: dict[str, int] = {}  # each file once, numbered in order
    cuts: list[str] = []
    lacks_files: bool = False


def by_nearness(paths: Iterable[str], origin: str) -> list[str]:
    """First those that share most folders with the origin, and of those the shortest."""
    return sorted(
        paths, key=lambda path: (path != origin, -shared_depth(origin, path), len(path), path)
    )


def nearest(paths: Iterable[str], origin: str) -> str | None:
    return next(iter(by_nearness(paths, origin)), None)


class Files:
    """The TableGen files of one state of a tree."""

    def __init__(self, sources: Sources, units: Iterable[Unit] = ()) -> None:
        self.sources = sources
        self.relative = cache(sources.portable)
        self._targets: dict[tuple[str, str], str | None] = {}
        self._units = {unit.top.path: unit for unit in units}

    def include_lines(self, path: str) -> list[tuple[Directive, str]]:
        """Each include, in any arm of an `#ifdef`, whose file is found; and that file."""
        return [
            (directive, target)
            for directive in self.directives(path)
            if directive.keyword == "include" and (target := self._target(path, directive.argument))
        ]

    def finds(self, includer: str, spelling: str) -> bool:
        return self._target(includer, spelling) is not None

    def directives(self, path: str) -> tuple[Directive, ...]:
        return _directives_of(self.sources.text(path))

    def unit(self, root: str) -> Unit:
        if root not in self._units:
            unit = Unit(Inclusion(root))
            self._read(unit.top, unit, set(), (root,))
            self._units[root] = unit
        return self._units[root]

    def contents(self, root: str) -> list[tuple[str, str]]:
        """Names all that the root reads, in a form that is the same in every worktree."""
        paths = (inclusion.path for inclusion in self.unit(root).inclusions)
        return [(self.relative(path), digest_of(self.sources.text(path))) for path in paths]

    def work_on(self, root: str, work: Callable[["Files", str], _Result]) -> _Result:
        """For work that reads all of the root, and has a small result. Both may be pickled."""
        if sum(len(self.sources.text(path)) for path in self.unit(root).paths) > LARGE_UNIT:
            return self.sources.apart(partial(_work_on, self.unit(root), work))
        return work(self, root)

    def enabled_document(self, inclusion: Inclusion) -> Document:
        text = self.sources.text(inclusion.path)
        return document_of(self.sources, blank(text, inclusion.disabled))

    def document(self, path: str) -> Document:
        """With every arm of each `#ifdef`, unless only the enabled arms parse."""
        whole = document_of(self.sources, self.sources.text(path))
        if whole.errors and (top := self.unit(path).top).disabled:
            enabled = self.enabled_document(top)
            if not enabled.errors:
                return enabled
        return whole

    def _target(self, includer: str, spelling: str) -> str | None:
        key = parent_of(includer), spelling
        if key not in self._targets:
            self._targets[key] = self._search(includer, spelling)
        return self._targets[key]

    def _search(self, includer: str, spelling: str) -> str | None:
        """There is no build to give the `-I` folders, so take the nearest file that fits."""
        if "\0" in spelling:
            return None
        sources = self.sources
        for folder in (parent_of(includer), *sources.include_folders(includer)):
            path = joined(folder, spelling)
            if folds_case():  # the file opens under any case, but must have one name here
                path = same_among(path, sources.files_named(name_of(path))) or path
            if sources.in_library(path):
                path = sources.library_file(spelling, folder) or path
            if sources.text(path):
                return path
        found = with_ending(sources.files_named(name_in(spelling)), ending_of(spelling))
        if not is_test(includer, sources.root):
            found = [path for path in found if not is_test(path, sources.root)] or found
        return nearest(found, includer) or sources.library_file(spelling)

    def _read(
        self, inclusion: Inclusion, unit: Unit, defined: set[str], active: tuple[str, ...]
    ) -> None:
        unit.inclusions.append(inclusion)
        unit.paths.setdefault(inclusion.path, len(unit.paths))
        arms: list[bool] = []  # of each open `#ifdef`: is its present arm taken?
        untaken = 0
        disabled_from = 0
        for directive in self.directives(inclusion.path):
            keyword, was_enabled = directive.keyword, not untaken
            if keyword in ("ifdef", "ifndef"):
                arms.append((directive.argument in defined) == (keyword == "ifdef"))
                untaken += not arms[-1]
            elif keyword == "else" and arms:
                arms[-1] = not arms[-1]
                untaken += -1 if arms[-1] else 1
            elif keyword == "endif" and arms:
                untaken -= not arms.pop()
            elif keyword == "define" and was_enabled:
                defined.add(directive.argument)
            elif keyword == "include" and was_enabled:
                self._include(inclusion, directive, unit, defined, active)
            if was_enabled and untaken:
                disabled_from = directive.end
            elif not (was_enabled or untaken):
                inclusion.disabled.append((disabled_from, directive.start))
        if untaken:
            inclusion.disabled.append((disabled_from, len(self.sources.text(inclusion.path))))

    def _include(
        self,
        parent: Inclusion,
        line: Directive,
        unit: Unit,
        defined: set[str],
        active: tuple[str, ...],
    ) -> None:
        target = self._target(parent.path, line.argument)
        if target is None:
            unit.lacks_files = True
            return
        if active.count(target) > 1:  # once is harmless behind an include guard
            cut = f"{self.relative(target)} includes itself"
        elif len(active) >= MAX_INCLUDE_DEPTH:
            cut = f"includes nest more than {MAX_INCLUDE_DEPTH} deep"
        elif len(unit.inclusions) >= MAX_INCLUSIONS:
            cut = f"more than {MAX_INCLUSIONS:,} includes"
        else:
            parent.includes[line.start] = child = Inclusion(target)
            self._read(child, unit, defined, (*active, target))
            return
        if cut not in unit.cuts:
            unit.cuts.append(cut)


def _work_on(unit: Unit, work: Callable[[Files, str], _Result], sources: Sources) -> _Result:
    return work(Files(sources, [unit]), unit.top.path)
