"""The default format: file, then function, then lines."""

from collections.abc import Iterator, Sequence

from xrefd.cli.results import Line, Result, by_line, left_out_line, role_of
from xrefd.cli.session import Session
from xrefd.cli.terminal import Paint, inert
from xrefd.features.groups import Group, grouped
from xrefd.features.labels import labels_of, name_of, title_of
from xrefd.model.spellings import Face
from xrefd.model.symbols import Certainty, Occurrence
from xrefd.text import Lines, counted

_LONGEST_LINE = 240  # bytes; generated tables have lines of a megabyte
_LEAD = 60  # bytes kept before the match when a line is cut
# A line with several rows shows the first of these that it has.
_SHORT_ROLES = {
    "definition": "def",
    "declaration": "decl",
    "write": "write",
    "address": "addr",
    "call": "call",
    "read": "read",
}


class Readable:
    def __init__(self, session: Session, paint: Paint, context: int) -> None:
        self._session, self._paint, self._context = session, paint, context

    def lines(self, results: Sequence[Result]) -> Iterator[str]:
        for number, result in enumerate(results):
            if number:
                yield ""
            is_repeat = bool(number) and result.faces == results[number - 1].faces
            yield from self._result(result, () if is_repeat else result.faces)

    def _result(self, result: Result, faces: Sequence[Face]) -> Iterator[str]:
        paint = self._paint
        yield heading(paint, result.title, _summary(result), result.is_guess)
        yield from self._files(result.rows)
        if result.bare_files:
            yield ""
            yield from (paint("path", self._session.shown(path)) for path in result.bare_files)
        if result.undecided:
            yield ""
            count = counted(len(result.undecided), "use")
            yield paint("label", f"Undecided: {count} of the name that may be something else")
            yield from self._files(result.undecided, is_labelled=False)
        if result.related:
            yield ""
            yield paint("title", "Related")
        for related in result.related:
            where = "".join(map(self._session.where, related.symbol.origins[:1]))
            name = inert(title_of(related.symbol))
            yield f"  {paint('label', related.relation)}  {name}  {paint('path', where)}"
        yield from face_lines(self._session, paint, faces)
        if result.lacks_library_uses:
            yield ""
            yield paint("faint", "The library's own uses are left out: --library-uses lists them.")
        if result.notes:
            yield ""
            yield from (f"{paint('label', 'Note:')} {inert(note)}" for note in result.notes)
        if result.addresses_left_out:
            yield ""
            yield paint("label", left_out_line(result))

    def _files(self, rows: Sequence[Occurrence], *, is_labelled: bool = True) -> Iterator[str]:
        workspace = self._session.workspace
        for file in grouped(workspace, rows, "utf-8"):
            yield ""
            yield self._paint("path", self._session.shown(file.path))
            text = Lines(workspace.text(file.path))
            last = max(group.rows[-1].line for group in file.groups)
            digits = len(str(last + 1 + min(self._context, len(text))))
            for group in file.groups:
                name = name_of(group.container) if group.container else "(top level)"
                yield f"  {self._paint('group', name)}"
                yield from self._group(group, text, digits, is_labelled)

    def _group(self, group: Group, text: Lines, digits: int, is_labelled: bool) -> Iterator[str]:
        paint = self._paint
        matched = {line.number: line for line in by_line(group.rows)}
        for number, run in enumerate(_runs(list(matched), self._context, text)):
            if number and self._context:
                yield paint("faint", f"    {'--':>{digits}}")
            indent = _shared_indent([text.line(n) for n in run])
            for n in run:
                line = matched.get(n, Line(n, []))
                roles = {role_of(row.occurrence) for row in line.rows}
                role = next((short for role, short in _SHORT_ROLES.items() if role in roles), "")
                labels = labels_of((row.occurrence for row in line.rows), explains=True)
                if not is_labelled:
                    labels = labels.replace("[undecided]", "").replace("undecided, ", "")
                cells = (
                    paint("number" if line.rows else "faint", f"{n + 1:>{digits}}"),
                    paint("label" if role == "write" else "faint", f"{role:5}"),
                    self._highlighted(text.line(n), indent, line),
                    paint("label", labels),
                )
                yield f"    {'  '.join(cells)}".rstrip()

    def _highlighted(self, text: bytes, start: int, line: Line) -> str:
        before = after = ""
        end = len(text.rstrip())
        if end - start > _LONGEST_LINE:
            if line.rows and line.rows[0].column - _LEAD > start:
                start, before = line.rows[0].column - _LEAD, "…"
            if end - start > _LONGEST_LINE:
                end, after = start + _LONGEST_LINE, "…"
        parts = [before]
        for row in line.rows:
            first, last = max(row.column, start), min(row.end_column, end)
            if first < last:
                parts.append(inert(text[start:first].decode(errors="ignore")))
                parts.append(self._paint("match", text[first:last].decode(errors="ignore")))
                start = last
        return "".join((*parts, inert(text[start:end].decode(errors="ignore")), after))


def heading(paint: Paint, title: str, summary: str, is_guess: bool) -> str:
    guess = "  " + paint("label", "[guess]") if is_guess else ""
    return f"{paint('title', title)}  {paint('faint', summary)}{guess}"


def face_lines(session: Session, paint: Paint, faces: Sequence[Face]) -> Iterator[str]:
    if faces:
        yield from ("", paint("title", "Also"))
    for face in faces:
        where = paint("path", session.where(face.place))
        yield f"  {paint('label', face.relation)}  {inert(face.name)}  {where}"


def _runs(numbers: list[int], context: int, text: Lines) -> list[range]:
    """The lines to show. Those of one run keep their indentation relative to each other."""
    end = len(text) - (not text.line(len(text) - 1))
    runs: list[range] = []
    for number in numbers:
        start = max(0, number - context)
        if context and runs and start <= runs[-1].stop:
            start = runs.pop().start
        runs.append(range(start, max(number + 1, min(number + context + 1, end))))
    return runs


def _shared_indent(lines: list[bytes]) -> int:
    indents = [line[: -len(rest)] for line in lines if (rest := line.lstrip())] or [b""]
    pairs = list(zip(min(indents), max(indents), strict=False))
    return next((at for at, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _summary(result: Result) -> str:
    files = len({row.path for row in result.rows}) + len(result.bare_files)
    if not result.rows:
        summary = counted(files, "file") if files else f"no {result.noun}s"
    else:
        summary = f"{counted(len(result.rows), result.noun)} in {counted(files, 'file')}"
    if likely := sum(row.certainty is Certainty.LIKELY for row in result.rows):
        summary += f" ({likely:,} of them likely)"
    return summary + (f", and {len(result.undecided):,} undecided" if result.undecided else "")
