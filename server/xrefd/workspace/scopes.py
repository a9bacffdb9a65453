"""Which of git's ignore rules hold in a folder, and which files those were read from."""

import os
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from xrefd.model.paths import parts_of, prefix_of, resolved, way_to
from xrefd.store.records import RuleSources
from xrefd.workspace.ignore import IgnoreRules, verdicts
from xrefd.workspace.reading import MAX_FILE_BYTES, settled_stamp, stamp_of
from xrefd.workspace.repository import Repository, read_bytes, user_config_files
from xrefd.workspace.roots import project_folders

_IGNORE_NAME = ".gitignore"
RULE_NAMES = frozenset({_IGNORE_NAME, ".git"})  # a folder with one of them changes the rules
_ABSENT = 1  # a stamp


class Scope(NamedTuple):
    """The rules inside a folder. A repository starts afresh."""

    rules: tuple[IgnoreRules, ...] = ()  # a later one overrules an earlier one
    repository: Repository | None = None
    folder: str = ""  # the repository's top, or the root if that lies below it
    way_down: str = ""  # from the top to that folder

    def ignored(self, folder: str, names: Collection[str]) -> list[str]:
        return [name for name, ignores in verdicts(self.rules, folder, names).items() if ignores]

    def from_top(self, path: str) -> str:
        return os.path.join(self.way_down, path[len(prefix_of(self.folder)) :])


class Rules:
    """Those of a root, or of a folder with one of `RULE_NAMES`. They are read when first needed,
    so a walk that knows the folders already runs no git."""

    def __init__(self, folder: str, outer: "Rules | None") -> None:
        self._folder, self._outer = folder, outer
        self._sources = RuleSources(user=_user())

    @cached_property
    def scope(self) -> Scope:
        scope = self._of_repository(self._folder)
        if scope is None:
            scope = self._outer.scope if self._outer else self._from_above()
        return self._with_ignore_file(scope, self._folder)

    @property
    def sources(self) -> RuleSources:
        _ = self.scope
        return self._sources

    def _of_repository(self, top: str) -> Scope | None:
        repository, dot_git = Repository(top), os.path.join(top, ".git")
        if os.path.isfile(dot_git):
            self._note(dot_git)
        self._note(repository.head_file)
        if not repository.exists():
            return None
        settings = repository.settings
        for path in (repository.index_file, *settings.config_files):
            self._note(path)
        self._add_to_digest(repr((repository.git_folder, settings.ignore_case)).encode())
        scope = Scope((), repository, top)
        for path in settings.exclude_files:
            scope = self._with_file(scope, top, path)
        return scope

    def _from_above(self) -> Scope:
        """A root that its repository ignores was opened all the same, so no outer rule holds."""
        real = resolved(self._folder)
        tops = map(self._of_repository, project_folders(real)[1:])
        if (scope := next(filter(None, tops), None)) is None:
            return Scope()
        folder, way_down = scope.folder, way_to(real, scope.folder)
        for name in parts_of(way_down):
            scope = self._with_ignore_file(scope, folder)
            if scope.ignored(folder, [name + "/"]):
                return Scope()
            folder = os.path.join(folder, name)
        rules = tuple(each.seen_from(real, self._folder) for each in scope.rules)
        return Scope(rules, scope.repository, self._folder, way_down)

    def _with_ignore_file(self, scope: Scope, folder: str) -> Scope:
        path = os.path.join(folder, _IGNORE_NAME)
        if os.path.islink(path):  # git follows none inside a checkout
            self._note(path)
            return scope
        return self._with_file(scope, folder, path)

    def _with_file(self, scope: Scope, folder: str, path: str) -> Scope:
        self._note(path)
        if not (text := read_bytes(path, MAX_FILE_BYTES)):
            return scope
        self._add_to_digest(os.fsencode(path) + b"\0" + text + b"\0")
        ignore_case = bool(scope.repository and scope.repository.settings.ignore_case)
        return scope._replace(rules=(*scope.rules, IgnoreRules(folder, text, ignore_case)))

    def _note(self, path: str) -> None:
        try:
            self._sources.stamps[path] = settled_stamp(os.stat(path))
        except OSError:
            self._sources.stamps[path] = _ABSENT

    def _add_to_digest(self, text: bytes) -> None:
        self._sources.digest = crc32(text, self._sources.digest)


def may_have_changed(sources: RuleSources) -> bool:
    return sources.user != _user() or any(
        stamp_now(path) != stamp for path, stamp in sources.stamps.items()
    )


def _user() -> int:
    """A stored listing may have been made with another user's settings for git."""
    return crc32(os.fsencode("\0".join(user_config_files())))


def stamp_now(path: str) -> int:
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return _ABSENT
