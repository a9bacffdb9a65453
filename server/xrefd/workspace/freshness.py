"""Comparing an index with the disk."""

import os
from collections.abc import Callable, Iterator

from xrefd.store.records import Segment
from xrefd.workspace.files import content_id
from xrefd.workspace.reading import has_stamp, read_source

_FILES_A_POLL = 2048


def is_unchanged(segment: Segment, number: int) -> bool:
    path = segment.paths[number]
    return has_stamp(path, segment.stamps[number]) or _new_stamp(segment, number) is not None


def restamped(segment: Segment, poll: Callable[[], None]) -> Iterator[tuple[int, int | None]]:
    """The files whose stamps differ: with the new stamp if only that does, else with None."""
    stat = os.stat
    for number, (path, stamp) in enumerate(zip(segment.paths, segment.stamps, strict=True)):
        if not number % _FILES_A_POLL:
            poll()
        if not path:
            continue
        try:
            now = stat(path)
        except OSError:
            pass
        else:
            # This is `stamp_of`. Every command waits for this loop, so it makes no call.
            if hash((now.st_size, now.st_mtime_ns, now.st_ctime_ns, now.st_ino)) == stamp:
                continue
        yield number, _new_stamp(segment, number)


def _new_stamp(segment: Segment, number: int) -> int | None:
    source = read_source(segment.paths[number])
    return source.stamp if source and content_id(source) == segment.digest(number) else None
