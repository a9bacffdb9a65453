"""Account for every use of some seeded names over a whole tree, and sample rows to be read.

Each use that `refs:NAME` finds is bound by itself. A search for one symbol of that name skips
most of that work, and must still list exactly the uses that were bound to the symbol.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from xrefd.features.groups import line_text
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.features.search import search
from xrefd.model.sources import CPP_SUFFIXES, SOURCE_SUFFIXES, is_test, suffix_of
from xrefd.model.symbols import Certainty, Kind, Occurrence, Symbol, word_of
from xrefd.semantics import Depth
from xrefd.workspace.workspace import Workspace

_LEFT_OUT = (Kind.LOCAL, Kind.PARAMETER, Kind.UNKNOWN, Kind.CONSTRUCTOR, Kind.NAMESPACE)
_COLUMNS = ("bound", "likely", "undecided", "elsewhere", "out of reach", "lost", "unread")


def seeded_symbols(project: Project, folder: str, chance: random.Random) -> Iterator[Symbol]:
    """Those of random uses in random source files, so common names come up as they do for users."""
    workspace, seen = project.workspace, set()
    paths = [
        path
        for path in workspace.paths()
        if path.startswith(folder)
        and suffix_of(path) in SOURCE_SUFFIXES
        and not is_test(path, workspace.root)
    ]
    while True:
        facts = workspace.facts(path := chance.choice(paths))
        facts.complete()
        for use in chance.sample(list(facts.uses), min(1, len(facts.uses))):
            for symbol in project.semantics.symbols_at(path, use.offset)[:1]:
                if symbol.kind not in _LEFT_OUT and symbol.name == use.name not in seen:
                    seen.add(use.name)
                    yield symbol


def account(project: Project, symbol: Symbol, rows: list[Occurrence]) -> Counter[str]:
    listed = {(row.path, row.offset): row for row in rows if not row.via_macro}
    counts: Counter[str] = Counter()
    for hit in search(project, f"refs:{word_of(symbol.name)}", annotate=False).occurrences:
        if suffix_of(hit.path) not in CPP_SUFFIXES:
            continue
        if row := listed.get((hit.path, hit.offset)):
            counts[row.certainty.label] += 1
            continue
        project.trim()
        meaning = project.semantics.meaning_at(hit.path, hit.offset)
        if meaning is None:
            verdict = "unread"
        elif not meaning.symbols:
            verdict = "out of reach"
        elif all(other.id != symbol.id for other in meaning.symbols):
            verdict = "elsewhere"
        elif meaning.certainty is Certainty.BOUND and not is_test(hit.path, project.workspace.root):
            verdict = "lost"
        else:
            verdict = "out of reach"
        counts[verdict] += 1
        if verdict in ("lost", "unread"):
            print(verdict, shown(project, hit), file=sys.stderr)
    return counts


def shown(project: Project, row: Occurrence) -> str:
    text = project.workspace.text(row.path)
    line = text.count(b"\n", 0, row.offset) + 1
    word = text[row.offset : row.offset + row.length].decode()
    path = row.path.removeprefix(project.workspace.root + "/")
    return f"{word}  {path}:{line}  {line_text(text, row.offset).strip()[:120]}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.accounting", description=__doc__)
    parser.add_argument("tree", type=Path, help="index it first")
    parser.add_argument("--folder", default="", help="where in it to pick the names")
    parser.add_argument("--names", type=int, default=50)
    parser.add_argument("--rows", type=int, default=25, help="of each sort, to print")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    project, chance = Project(Workspace(str(options.tree.resolve()))), random.Random(options.seed)
    symbols = seeded_symbols(project, f"{project.workspace.root}/{options.folder}", chance)
    total: Counter[str] = Counter()
    plain: list[tuple[Symbol, Occurrence]] = []
    macros: list[tuple[Symbol, Occurrence]] = []
    for _, symbol in zip(range(options.names), symbols, strict=False):
        rows = find_references(project, symbol, depth=Depth.LABELLED).occurrences
        total += (counts := account(project, symbol, rows))
        print(symbol.qualified_name, dict(counts), file=sys.stderr)
        sure = [row for row in rows if row.certainty is not Certainty.UNDECIDED]
        for row in chance.sample(sure, min(5, len(sure))):
            is_macro = row.via_macro or symbol.kind is Kind.MACRO
            (macros if is_macro else plain).append((symbol, row))
    print(f"{total.total()} uses:", ", ".join(f"{total[name]} {name}" for name in _COLUMNS))
    for sort in (plain, macros):
        for symbol, row in chance.sample(sort, min(options.rows, len(sort))):
            print(f"{symbol.kind.label} {symbol.qualified_name} {row.role.label}:", end=" ")
            print(shown(project, row))


if __name__ == "__main__":
    main()
