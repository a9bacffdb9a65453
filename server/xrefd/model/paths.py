"""Paths: the one place where they are resolved, taken apart, joined, compared and spelled.

A *path* is absolute and normalised, and has the system's separator. Those of a tree's files have
the case that the disk gives them, so they are compared with `==`. A *spelling* is what an include
or a profile writes, with `/` on every system.
"""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from types import ModuleType

_LAST = "\U0010ffff"
_DRIVE_IN_URI = re.compile(r"/[A-Za-z]:")

_path, _sep = os.path, os.sep
_folds = sys.platform in ("win32", "darwin")
_patterns: list["PathPattern"] = []


class PathPattern:
    """A regular expression in which `/` stands for the system's separator."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self.compile()
        _patterns.append(self)

    def compile(self) -> None:
        regex = re.compile(self._pattern.replace("/", re.escape(_sep)))
        self.search, self.findall = regex.search, regex.findall


@contextmanager
def flavour(module: ModuleType, *, folds_case: bool) -> Iterator[None]:
    """Follow `posixpath` or `ntpath` for a while, so that any system can test both."""
    before = _path, _folds
    _set_flavour(module, folds_case)
    try:
        yield
    finally:
        _set_flavour(*before)


def _set_flavour(module: ModuleType, folds_case: bool) -> None:
    global _path, _sep, _folds
    _path, _sep, _folds = module, module.sep, folds_case
    _shared_depth.cache_clear()
    for pattern in _patterns:
        pattern.compile()


# Taking apart


def folder_of(path: str) -> str:
    """With its last separator, so that it is a prefix of all that it holds."""
    return path[: path.rfind(_sep) + 1]


def parent_of(path: str) -> str:
    """The top of a file system is its own parent."""
    parent = path.rpartition(_sep)[0]
    is_near_top = parent.rfind(_sep) < 2 or parent.startswith("\\\\")
    return _path.dirname(path) if is_near_top else parent


def folders_above(path: str) -> Iterator[str]:
    """Nearest first."""
    while (folder := parent_of(path)) != path:
        yield folder
        path = folder


def name_of(path: str) -> str:
    return path[path.rfind(_sep) + 1 :]


def stem_of(path: str) -> str:
    return _path.splitext(name_of(path))[0]


def parts_of(path: str) -> list[str]:
    return path.split(_sep)


def depth_of(path: str) -> int:
    return path.count(_sep)


# Making


def absolute(path: str) -> str:
    return _with_one_drive_case(_path.abspath(path))


def child(folder: str, name: str) -> str:
    return _path.join(folder, name)


def joined(folder: str, *spellings: str) -> str:
    """Where the spellings lead from the folder, each from the one before."""
    return _with_one_drive_case(_path.normpath(_path.join(folder, *spellings)))


def prefix_of(folder: str) -> str:
    """What the paths inside it start with, and those in `folder-2` do not."""
    return folder if folder.endswith(_sep) or not folder else folder + _sep


def from_uri_parts(host: str, path: str) -> str:
    """The parts of a `file:` URI, unquoted."""
    if host not in ("", "localhost"):
        path = f"//{host}{path}"
    elif _DRIVE_IN_URI.match(path):  # an editor on Windows may talk to a server elsewhere
        path = path[1:] if _sep != "/" else path[:2].lower() + path[2:]
    return joined(path)


def _with_one_drive_case(path: str) -> str:
    """Editors, shells and build tools differ on it."""
    return path[0].upper() + path[1:] if _sep != "/" and path[1:2] == ":" else path


def resolved(path: str) -> str:
    """With no link in it."""
    return _with_one_drive_case(_path.realpath(path))


def as_in_tree(path: str, roots: Iterable[str]) -> str:
    """The tree's own form of a path that may go through links, or be in another case."""
    real = resolved(path)
    for root in roots:
        if is_within(real, real_root := resolved(root)):
            below = real[len(prefix_of(real_root)) :]
            for name in below.split(_sep) if below else ():
                root = child(root, _stored_name(root, name))
            return root
    return absolute(path)


def _stored_name(folder: str, name: str) -> str:
    if _folds:
        with suppress(OSError):
            return same_among(name, os.listdir(folder)) or name
    return name


# Comparing


def folds_case() -> bool:
    return _folds


def folded(name: str) -> str:
    """A key that is equal for names that the file system does not tell apart."""
    return name.lower() if _folds else name


def same_among(path: str, paths: Collection[str]) -> str | None:
    """The one that names the same file. An exact match wins, as some volumes do not fold."""
    if path in paths:
        return path
    if not _folds:
        return None
    wanted = path.lower()
    return next((other for other in paths if other.lower() == wanted), None)


def is_inside(path: str, folder: str) -> bool:
    prefix = prefix_of(folder)
    return path.startswith(prefix) or (_folds and path.lower().startswith(prefix.lower()))


def is_within(path: str, folder: str) -> bool:
    """Inside it, or the folder itself."""
    return is_inside(prefix_of(path), folder)


def inside_any(paths: Iterable[str], folders: Iterable[str]) -> list[str]:
    """All are in the tree's own form. The folder "" holds everything."""
    prefixes = tuple(map(prefix_of, folders))
    return [path for path in paths if path.startswith(prefixes)] if prefixes else []


def shared_folder(one: str, other: str) -> str:
    """The prefix of the deepest that holds both."""
    return folder_of(os.path.commonprefix((one, other)))  # noqa: RUF071 - cut at a separator


def shared_depth(one: str, other: str) -> int:
    """How many folders two paths share."""
    return _shared_depth(one[: one.rfind(_sep) + 1], other[: other.rfind(_sep) + 1])


@lru_cache(maxsize=1 << 14)
def _shared_depth(one: str, other: str) -> int:
    return depth_of(os.path.commonprefix((one, other)))  # noqa: RUF071 - only separators count


# Spellings


def spelled(path: str) -> str:
    """With `/` on every system."""
    return path.replace(_sep, "/")


def relative(path: str, root: str) -> str:
    """The same in every checkout and on every system."""
    below = path.removeprefix(prefix_of(root))
    return spelled(below if below != path else way_to(path, root))


def way_to(path: str, folder: str) -> str:
    """As a shell in the folder would take it. No relative way leads to another drive."""
    try:
        return _path.relpath(path, folder)
    except ValueError:
        return path


def with_slashes(spelling: str) -> str:
    """Code that was written on Windows is read on every system."""
    return spelling.replace("\\", "/")


def name_in(spelling: str) -> str:
    return spelling.replace("\\", "/").rpartition("/")[2]


def top_of(spelling: str) -> str:
    """Its first folder; empty if it has none."""
    top, slash, _ = with_slashes(spelling).partition("/")
    return top if slash else ""


def may_name(text: bytes, name: str) -> bool:
    """Could an include in the text name such a file?"""
    wanted = os.fsencode(name)
    return wanted in text or (_folds and (not name.isascii() or wanted.lower() in text.lower()))


def ending_of(spelling: str) -> str:
    """How the path ends that it names, from whichever folder."""
    return _sep + with_slashes(spelling).rpartition("./")[2].replace("/", _sep)


def with_ending(paths: Iterable[str], ending: str) -> list[str]:
    """Those that end so in any case that the file system accepts."""
    if not _folds:
        return [path for path in paths if path.endswith(ending)]
    ending = ending.lower()
    return [path for path in paths if path.lower().endswith(ending)]


# Sorted lists


def starting_with(paths: Sequence[str], prefix: str) -> Sequence[str]:
    return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + _LAST)]


def all_inside(paths: Sequence[str], folder: str) -> Sequence[str]:
    return starting_with(paths, prefix_of(folder))


def under(paths: Sequence[str], prefix: str, depth: int) -> Iterator[str]:
    """Those with at most `depth` separators after the prefix. Deeper folders cost nothing."""
    at = bisect_left(paths, prefix)
    while at < len(paths) and (path := paths[at]).startswith(prefix):
        *folders, rest = path[len(prefix) :].split(_sep, depth + 1)
        if len(folders) > depth:
            at = bisect_left(paths, path.removesuffix(rest) + _LAST, at + 1)
        else:
            at += 1
            yield path


def near_glob(paths_in: Callable[[str], Sequence[str]], root: str, glob: str) -> Iterator[str]:
    """Those that may match a glob whose wildcards, `*` and `{name}`, each stay in one part."""
    fixed = re.split(r"[*{]", glob)[0]
    prefix = prefix_of(root) + fixed.replace("/", _sep)
    return under(paths_in(parent_of(prefix)), prefix, glob.count("/", len(fixed)))
