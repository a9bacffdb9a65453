"""Comparing an index with the disk."""

from collections.abc import Callable, Iterator

from xrefd.store.records import Segment
from xrefd.workspace.files import content_id
from xrefd.workspace.reading import has_stamp, read_source

_FILES_A_STEP = 512


def is_unchanged(segment: Segment, number: int, codec: str) -> bool:
    path = segment.paths[number]
    return has_stamp(path, segment.stamps[number]) or _new_stamp(segment, number, codec) is not None


def restamped(
    segment: Segment, codec: str, poll: Callable[[], None]
) -> Iterator[tuple[int, int | None]]:
    """The files whose stamps differ: with the new stamp if only that does, else with None."""
    for first in range(0, len(segment.paths), _FILES_A_STEP):
        poll()
        paths, stamps = segment.paths[first : first + _FILES_A_STEP], segment.stamps
        yield from [
            (number, _new_stamp(segment, number, codec))
            for number, path in enumerate(paths, first)
            if path and not has_stamp(path, stamps[number])
        ]


def _new_stamp(segment: Segment, number: int, codec: str) -> int | None:
    source = read_source(segment.paths[number], codec)
    return source.stamp if source and content_id(source) == segment.digest(number) else None
