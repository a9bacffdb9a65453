"""What `outline` prints."""

from collections.abc import Iterator, Sequence

from xrefd.cli.formats import Json, Printout, as_json
from xrefd.cli.session import Session
from xrefd.cli.terminal import Paint, inert
from xrefd.features.outline import outline as outline_of
from xrefd.model.errors import UserError
from xrefd.model.symbols import OutlineItem
from xrefd.text import Lines


def outline(session: Session, given: str, paint: Paint | None) -> Printout:
    """With no paint, as JSON."""
    path = session.source(given)
    items, lines = outline_of(session.project, path), Lines(session.workspace.text(path))
    if not items and (why := session.why_unread(path)):
        raise UserError(f"{given}: {why}")
    if paint is None:
        shown: Json = {"path": session.shown(path), "items": _items_json(items, lines)}
        return Printout([as_json(shown)], (), bool(items))
    return Printout(list(_rows(items, lines, paint, "")), (), bool(items))


def _rows(items: Sequence[OutlineItem], lines: Lines, paint: Paint, indent: str) -> Iterator[str]:
    for item in items:
        number = f"{lines.position(item.offset, 'utf-8')[0] + 1:>{len(str(len(lines)))}}"
        detail = item.detail if item.detail.startswith("(") else f" {item.detail}".rstrip()
        name = paint("group", item.name) + inert(detail)
        yield f"{paint('number', number)}  {indent}{paint('faint', item.kind.label)} {name}"
        yield from _rows(item.children, lines, paint, indent + "  ")


def _items_json(items: Sequence[OutlineItem], lines: Lines) -> list[Json]:
    found: list[Json] = []
    for item in items:
        line, column = lines.position(item.offset, "utf-8")
        found.append(
            {
                "name": item.name,
                "kind": item.kind.label,
                "detail": item.detail,
                "line": line + 1,
                "column": column + 1,
                "endLine": lines.position(max(item.offset, item.end - 1), "utf-8")[0] + 1,
                "children": _items_json(item.children, lines),
            }
        )
    return found
