"""Paths: how they are taken apart, joined and compared."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

_LAST = "\U0010ffff"


def folder_of(path: str) -> str:
    """With its last separator, so that it is a prefix of all that it holds."""
    return path[: path.rfind(os.sep) + 1]


def name_of(path: str) -> str:
    return path[path.rfind(os.sep) + 1 :]


def depth_of(path: str) -> int:
    return path.count(os.sep)


def is_inside(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def relative(path: str, root: str) -> str:
    """The same in every checkout and on every system."""
    below = path.removeprefix(os.path.join(root, ""))
    return (below if below != path else os.path.relpath(path, root)).replace(os.sep, "/")


def joined(folder: str, spelling: str) -> str:
    """Where an include's spelling leads from the folder."""
    return os.path.normpath(os.path.join(folder, spelling.replace("\\", "/")))


def shared_depth(one: str, other: str) -> int:
    """How many folders two paths share."""
    return _shared_depth(folder_of(one), folder_of(other))


@lru_cache(maxsize=1 << 14)
def _shared_depth(one: str, other: str) -> int:
    return depth_of(os.path.commonprefix((one, other)))  # noqa: RUF071 - only separators count


def starting_with(paths: Sequence[str], prefix: str) -> Sequence[str]:
    return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + _LAST)]


def under(paths: Sequence[str], prefix: str, depth: int) -> Iterator[str]:
    """Those with at most `depth` separators after the prefix. Deeper folders cost nothing."""
    at = bisect_left(paths, prefix)
    while at < len(paths) and (path := paths[at]).startswith(prefix):
        *folders, rest = path[len(prefix) :].split(os.sep, depth + 1)
        if len(folders) > depth:
            at = bisect_left(paths, path.removesuffix(rest) + _LAST, at + 1)
        else:
            at += 1
            yield path
