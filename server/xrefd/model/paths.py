"""Parts of a sorted list of paths."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence

_LAST = "\U0010ffff"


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
