"""Comparing an index with the disk."""

import os
from collections.abc import Callable, Iterator

from xrefd.store.records import Segment
from xrefd.workspace.files import content_id
from xrefd.workspace.reading import has_stamp, read_source, stamp_of

_FILES_A_POLL = 2048


def is_unchanged(segment: Segment, number: int) -> bool:
    path = segment.paths[number]
    return has_stamp(path, segment.stamps[number]) or _new_stamp(segment, number) is not None


def restamped(segment: Segment, poll: Callable[[], None]) -> Iterator[tuple[int, int | None]]:
    """The files whose stamps differ: with the new stamp if only that does, else with None."""
    for number, (path, stamp) in enumerate(zip(segment.paths, segment.stamps, strict=True)):
        if not number % _FILES_A_POLL:
            poll()
        if not path:
            continue
        try:
            if stamp_of(os.stat(path)) == stamp:
                continue
        except OSError:
            pass
        yield number, _new_stamp(segment, number)


def _new_stamp(segment: Segment, number: int) -> int | None:
    source = read_source(segment.paths[number])
    return source.stamp if source and content_id(source) == segment.digest(number) else None
