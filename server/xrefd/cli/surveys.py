"""What `impact` and `unused` print."""

import os
from collections.abc import Sequence
from functools import partial
from typing import BinaryIO

from msgspec.structs import replace

from xrefd.cli.branches import section_lines
from xrefd.cli.formats import (
    Json,
    Printout,
    as_json,
    container_json,
    files_json,
    rows_json,
    symbol_json,
)
from xrefd.cli.readable import heading
from xrefd.cli.session import Session
from xrefd.cli.terminal import Paint
from xrefd.decoding import clean
from xrefd.features.program.diffs import LARGEST_DIFF, Diff
from xrefd.features.program.impact import Affected, Test, find_impact
from xrefd.features.program.reports import impact_items, impact_summary, unused_items
from xrefd.features.program.unused import find_unused
from xrefd.model.errors import UserError
from xrefd.text import counted


def print_impact(file: BinaryIO, depth: int, format: str, color: str) -> int:
    if len(raw := file.read(LARGEST_DIFF + 1)) > LARGEST_DIFF:
        raise UserError(f"a diff may have at most {LARGEST_DIFF >> 20} MB")
    session = Session()
    text = clean(raw, session.workspace.selection.codec).decode(errors="replace")

    def ask() -> Printout:
        diff = Diff(session.workspace, text, [os.getcwd()])
        impact = find_impact(session.project, diff, depth, partial(session.bars.show, "searching"))
        if format == "json":
            symbols = [_affected_json(session, each) for each in impact.affected]
            tests = [_test_json(session, test) for test in impact.tests]
            report = as_json({"symbols": symbols, "tests": tests, "notes": impact.notes})
            return Printout([report], (), bool(symbols))
        paint = Paint(color)
        lines = [heading(paint, "Impact", impact_summary(impact), False)]
        lines += section_lines(session, paint, impact_items(session.workspace, impact))
        return Printout(lines, session.warnings_for(impact.notes), bool(impact.affected))

    return session.settled(ask).print()


def _affected_json(session: Session, affected: Affected) -> Json:
    change = affected.change
    symbol = symbol_json(session, change.after) if change.after else None
    return {
        "change": change.what,
        "part": change.part,
        "symbol": symbol or symbol_json(session, replace(change.symbol, origins=())),
        "broken": [
            {"why": why, "path": session.shown(use.path)}
            | container_json(use.container)
            | rows_json(session, [use])[0]
            for use, why in affected.broken
        ],
        "files": files_json(session, affected.uses),
        "undecided": files_json(session, affected.undecided),
        "overrides": [symbol_json(session, each) for each in affected.overrides],
    }


def _test_json(session: Session, test: Test) -> Json:
    return container_json(test.edge.other) | {
        "path": session.shown(test.edge.place.path),
        "rows": rows_json(session, test.edge.sites),
        "through": [symbol.qualified_name for symbol in test.chain],
    }


def print_unused(paths: Sequence[str], format: str, color: str) -> int:
    session = Session(*paths)

    def ask() -> Printout:
        files = session.files_under(paths) if paths else session.workspace.paths()
        found = find_unused(session.project, files, partial(session.bars.show, "searching"))
        if format == "json":
            entries = [
                {"why": dead.why, "symbol": symbol_json(session, dead.symbol)}
                | session.position_of(dead.place)._asdict()
                | {"files": files_json(session, dead.uses)}
                for dead in found.dead
            ]
            return Printout([as_json({"unused": entries, "notes": found.notes})], (), bool(entries))
        paint = Paint(color)
        summary = f"{counted(len(found.dead), 'symbol')} in {counted(len(files), 'file')}"
        lines = [heading(paint, "Not needed", summary, False)]
        lines += section_lines(session, paint, list(unused_items(session.workspace, found.dead)))
        return Printout(lines, session.warnings_for(found.notes), bool(found.dead))

    return session.settled(ask).print()
