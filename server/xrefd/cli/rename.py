"""`xrefd rename`: a diff, or the files rewritten."""

import sys
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import groupby

from xrefd.cli.formats import as_json, symbol_json
from xrefd.cli.options import FOUND
from xrefd.cli.session import Position, Session
from xrefd.cli.terminal import inert, show, warn
from xrefd.features import rename as renaming
from xrefd.features.groups import line_text
from xrefd.features.labels import title_of
from xrefd.features.rename_places import Renaming
from xrefd.model.errors import UserError
from xrefd.model.paths import relative, with_slashes
from xrefd.model.symbols import Symbol
from xrefd.text import counted
from xrefd.workspace.rewriting import Rewrite, rewrite_of, write_all

_CHOICES_NAMED = 4
_NO_NEWLINE = "\n\\ No newline at end of file\n"


def rename(
    session: Session,
    target: Position | str,
    name: str,
    *,
    writes: bool,
    partial: bool,
    as_data: bool,
) -> int:
    def plan() -> tuple[Renaming, list[Rewrite]]:
        def on_file(_: object, done: int, total: int) -> None:
            session.bars.show("searching", done, total)

        symbol = _the_symbol(session, target)
        found = renaming.rename(session.project, symbol, name, on_file, None)
        by_file = groupby(found.places, key=lambda place: place.path)
        return found, [rewrite_of(session.workspace, list(some), name) for _, some in by_file]

    found, rewrites = session.settled(plan)
    is_held_back = writes and bool(found.doubts) and not partial
    report = _as_data(session, found, writes and not is_held_back) if as_data else None
    doubts = list(_doubt_lines(session, found))
    if writes and not is_held_back:
        write_all(rewrites)
    if report:
        show([report])
    elif not writes:
        _print_diff(session, rewrites)
    elif not is_held_back:
        files = counted(len(rewrites), "file")
        show([inert(f"Renamed {counted(len(found.places), 'place')} in {files} to {name}")])
    for line in () if as_data else doubts:
        warn(line)
    if is_held_back:
        count = counted(len(found.doubts), "doubtful use")
        raise UserError(f"no file was changed, for {count}: --partial renames all the others")
    return FOUND


def _the_symbol(session: Session, target: Position | str) -> Symbol:
    targets = session.targets(target)
    if any(each.is_guess for each in targets):
        raise UserError(f"no symbol is named exactly {target}")
    named = targets[:1] if isinstance(target, Position) and target.column else targets
    symbols = {each.symbol.id: each.symbol for each in named}
    if len(symbols) > 1:
        choices = [
            f"{title_of(symbol)} at {session.where(symbol.origins[0])}"
            for symbol in list(symbols.values())[:_CHOICES_NAMED]
            if symbol.origins
        ]
        listed = ", ".join(choices) + ", …" * (len(symbols) > _CHOICES_NAMED)
        raise UserError(f"{target} names {len(symbols)} symbols: give the place of one ({listed})")
    return renaming.renamable(session.project, named[0].symbol)


def _doubt_lines(session: Session, found: Renaming) -> Iterator[str]:
    for place, why in found.doubts:
        text = line_text(session.workspace.text(place.path), place.offset).strip()
        yield f"{session.where(place)}: not renamed, as it is {why}: {text[:200]}"


def _as_data(session: Session, found: Renaming, is_written: bool) -> str:
    doubts = [session.position_of(place)._asdict() | {"why": why} for place, why in found.doubts]
    return as_json(
        {
            "symbol": symbol_json(session, found.symbol),
            "edits": [session.position_of(place)._asdict() for place in found.places],
            "doubtful": doubts,
            "written": is_written,
        }
    )


def _print_diff(session: Session, rewrites: Sequence[Rewrite]) -> None:
    """Into a pipe go the file's own bytes, so that `patch` and `git apply` take it."""
    for rewrite in rewrites:
        name = with_slashes(relative(rewrite.path, session.workspace.root))
        lines = list(unified_diff(rewrite.old_lines, rewrite.new_lines, "a/" + name, "b/" + name))
        lines = [each if each.endswith(("\n", "\r")) else each + _NO_NEWLINE for each in lines]
        if sys.stdout.isatty() or rewrite.codec.startswith(("utf-16", "utf-32")):
            show([inert(part) for line in lines for part in line.rstrip("\r\n").split("\n")])
        else:
            sys.stdout.flush()
            heading = "".join(lines[:2]).encode(errors="surrogateescape")
            sys.stdout.buffer.write(heading + rewrite.encoded(lines[2:]))
