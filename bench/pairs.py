"""Times that are each taken between two times of their yardstick.

A shared machine can halve its speed within a run, so a yardstick from its start would mislead.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Pair(NamedTuple):
    seconds: float
    yardstick_seconds: float


def beside(
    yardstick: Callable[[], float], steps: Iterable[Callable[[], Result]]
) -> list[tuple[Result, float]]:
    """The result of each step, with the mean of the yardstick's times before and after it."""
    results, before = [], yardstick()
    for step in steps:
        result, after = step(), yardstick()
        results.append((result, (before + after) / 2))
        before = after
    return results


def percentile(pairs: Iterable[Pair], share: float = 0.5) -> Pair:
    """By ratio."""
    ranked = sorted(pairs, key=lambda pair: pair.seconds / pair.yardstick_seconds)
    return ranked[int(share * len(ranked))]
