"""The results, as Markdown tables and a plot."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.peers import Peer


class Yardstick(NamedTuple):
    name: str
    value: float
    is_bytes: bool = False


class Row(NamedTuple):
    what: str
    value: float  # in the yardstick's unit
    yardstick: Yardstick
    target: float | None  # the largest ratio that meets it
    fault: str = ""  # a wrong answer meets no target

    def cells(self) -> list[str]:
        ratio = self.value / self.yardstick.value
        verdict = "" if self.target is None else "met" if ratio <= self.target else "**missed**"
        return [
            self.what,
            shown_size(self.value) if self.yardstick.is_bytes else shown_time(self.value),
            f"{ratio:.3g} × {self.yardstick.name}",
            "" if self.target is None else f"{self.target:g} ×",
            f"**missed**: {self.fault}" if self.fault else verdict,
        ]


class Point(NamedTuple):
    """One size of the tree."""

    source_bytes: int
    seconds: dict[str, float]
    peak_bytes: dict[str, int]


def targets_table(rows: Iterable[Row]) -> str:
    return table(["What", "Measured", "Ratio", "Target", ""], [row.cells() for row in rows])


def peers_table(peers: Iterable[Peer]) -> str:
    rows = [
        [
            peer.name,
            shown_time(peer.indexing.seconds) if peer.indexing else "",
            shown_size(peer.indexing.peak_bytes)
            if peer.indexing and peer.indexing.peak_bytes
            else "",
            shown_size(peer.index_bytes) if peer.index_bytes else "",
            shown_time(peer.query_seconds) if peer.query_seconds else "",
        ]
        for peer in peers
    ]
    return table(["Tool", "Indexing", "Peak memory", "Index", "One query"], rows)


def growth_table(points: Sequence[Point]) -> str:
    tools = list(points[0].seconds)
    rows = [
        [shown_size(point.source_bytes)]
        + [
            f"{shown_time(point.seconds[tool])}, {shown_size(point.peak_bytes[tool])}"
            for tool in tools
        ]
        for point in points
    ]
    return table(["Source", *tools], rows)


def plot(points: Sequence[Point], title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    time, memory = figure.subplots(1, 2)
    sizes = [point.source_bytes / 1e6 for point in points]
    for tool in points[0].seconds:
        time.plot(sizes, [point.seconds[tool] for point in points], "o-", label=tool)
        memory.plot(sizes, [point.peak_bytes[tool] / 1e6 for point in points], "o-")
    for axes, label in ((time, "seconds"), (memory, "peak MB, all processes")):
        axes.set(xlabel="MB of C and C++", ylabel=label, xlim=(0, None), ylim=(0, None))
    time.legend()
    figure.suptitle(title)
    figure.savefig(path)


def table(heading: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def shown_time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def shown_size(size: float) -> str:
    return f"{size / 1e6:.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"
