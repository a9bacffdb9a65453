"""Check that the reference table changes no answer, for seeded symbols of a linked tree."""

import argparse
import gc
import random
import re
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from xrefd.features.groups import grouped
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.sources import CPP_SUFFIXES, is_test_program, suffix_of
from xrefd.model.symbols import LOCAL_KINDS, Symbol
from xrefd.semantics import Depth
from xrefd.text import IDENTIFIER
from xrefd.workspace.workspace import Workspace

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000
_SYMBOLS_A_FILE = 5
_TRIES_A_FILE = 40


def seeded_symbols(project: Project, chance: random.Random) -> Iterator[Symbol]:
    """By their uses, so common names are likeliest."""
    workspace, seen = project.workspace, set()
    paths = [path for path in workspace.paths() if suffix_of(path) in CPP_SUFFIXES]
    paths = [path for path in paths if not is_test_program(path, workspace.root)]
    for path in chance.sample(paths, len(paths)):
        words = list(re.finditer(IDENTIFIER, workspace.text(path)))
        tried = chance.sample(words, min(len(words), _TRIES_A_FILE))
        named = (project.semantics.symbols_at(path, word.start()) for word in tried)
        symbols = (chance.choice(some) for some in named if some)
        wanted = (s for s in symbols if s.kind not in LOCAL_KINDS and s.id not in seen)
        for symbol in islice(wanted, _SYMBOLS_A_FILE):
            seen.add(symbol.id)
            yield symbol


def summary(project: Project, symbol: Symbol) -> list[str]:
    answer = find_references(project, symbol, depth=Depth.LISTS)
    rows = [
        f"{file.path}:{row.line + 1}:{row.column + 1} {use.role.label} {use.certainty.label}"
        f" {use.container} {use.via_base} {use.via_instance} {use.how}"
        for file in grouped(project.workspace, answer.occurrences, "utf-16")
        for group in file.groups
        for row in group.rows
        if (use := row.occurrence)
    ]
    return [*rows, *(f"{r.relation} {r.symbol.id}" for r in answer.related), *answer.notes]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.equality", description=__doc__)
    parser.add_argument("tree", type=Path, help="after `xrefd index`")
    parser.add_argument("--symbols", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    linked = Project(Workspace(str(options.tree)))
    unlinked = Project(Workspace(str(options.tree)), uses_table=False)
    if linked.semantics.share_linked() < 1:
        parser.error("link the tree first, with `xrefd index`")
    symbols = list(islice(seeded_symbols(linked, random.Random(options.seed)), options.symbols))
    seconds, rows, unequal = [0.0, 0.0], 0, 0
    for symbol in symbols:
        answers = []
        for number, project in enumerate((linked, unlinked)):
            began = time.perf_counter()
            answers.append(summary(project, symbol))
            seconds[number] += time.perf_counter() - began
        rows += len(answers[1])
        if answers[0] != answers[1]:
            unequal += 1
            print(symbol.id, *sorted({*answers[0]} ^ {*answers[1]})[:4], sep="\n  ", flush=True)
    print(f"{len(symbols)} symbols, {rows:,} rows, {unequal} unequal answers")
    print(f"{seconds[0]:.1f} s linked, {seconds[1]:.1f} s unlinked")
    sys.exit(bool(unequal))


if __name__ == "__main__":
    main()
