"""A tree of labelled places, as text."""

from collections.abc import Iterator, Sequence

from xrefd.cli.session import Session
from xrefd.cli.terminal import Paint
from xrefd.features.program.reports import Item


def branch_lines(session: Session, paint: Paint, items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        joint, rail = ("└─ ", "   ") if item is items[-1] else ("├─ ", "│  ")
        yield joint + _line(session, paint, item)
        yield from (rail + line for line in branch_lines(session, paint, item.children))


def section_lines(session: Session, paint: Paint, sections: Sequence[Item]) -> Iterator[str]:
    for section in sections:
        yield from ("", _line(session, paint, section))
        yield from branch_lines(session, paint, section.children)


def _line(session: Session, paint: Paint, item: Item) -> str:
    cells = (
        paint("group", item.label),
        paint("path", session.where(item.place)) if item.place else "",
        paint("faint", item.count),
        paint("label", item.marks),
        paint("faint", f"({item.remark})") if item.remark else "",
    )
    return "  ".join(filter(None, cells))
