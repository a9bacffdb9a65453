"""Delete seeded entries of `xrefd unused` in a copy of a tree, and compile what sees them."""

import argparse
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.renames import commands_of, errors_of
from xrefd.features.program.unused import find_unused
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.symbols import DECLARING_ROLES, Kind, Symbol
from xrefd.workspace.pool import worker_count
from xrefd.workspace.workspace import Workspace

_TEMPLATE_OPENS = re.compile(rb"template\s*<\s*\Z")
_MACROS_BEFORE = re.compile(rb"\n(?:[ \t]*+\w++)+[ \t]+\Z")
_COMMA = re.compile(rb"\s*,")


def cuts_for(project: Project, symbol: Symbol) -> Iterator[tuple[str, int, int]]:
    """Its declarations and definitions. One of several in a declaration loses only its name."""
    for use in find_references(project, symbol).occurrences:
        if use.role not in DECLARING_ROLES:
            continue
        text, every = project.workspace.text(use.path), project.semantics.declarations_in(use.path)
        own = every[use.offset]
        start, end = own.start, own.end
        if own.template_start and (head := _TEMPLATE_OPENS.search(text, 0, own.template_start)):
            start = min(start, head.start())
        if macros := _MACROS_BEFORE.search(text, max(start - 80, 0), start):
            start = macros.start() + 1
        if symbol.kind is Kind.ENUMERATOR and (comma := _COMMA.match(text, end)):
            end = comma.end()
        if sum(other.start == own.start and other.kind is own.kind for other in every.values()) > 1:
            start, end = use.offset, use.offset + 1
        yield use.path, start, end


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.deletions", description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("commands", type=Path, help="its compile_commands.json, which is run")
    parser.add_argument("--entries", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    project, commands = Project(Workspace(str(options.tree))), commands_of(options.commands)
    workspace = project.workspace
    seen = {path: set(project.semantics.included_by(path)) for path in commands}
    found = find_unused(project, workspace.paths(), lambda *_: None)
    print(dict(Counter(each.why for each in found.dead)), *found.notes, sep="\n")
    built = set().union(*seen.values())
    unused = [
        each.symbol for each in found.dead if each.why == "unused" and each.place.path in built
    ]
    symbols = random.Random(options.seed).sample(unused, min(options.entries, len(unused)))
    cuts = defaultdict[str, list[tuple[int, int]]](list)
    for symbol in symbols:
        print("deleting", symbol.kind.label, symbol.qualified_name, flush=True)
        for path, start, end in cuts_for(project, symbol):
            cuts[path].append((start, end))
    units = [path for path in commands if not seen[path].isdisjoint(cuts)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(worker_count()) as threads:
        root, copy = workspace.root, shutil.copytree(workspace.root, os.path.join(folder, "tree"))
        for path, spans in cuts.items():  # all at once, as none uses another
            text = bytearray(workspace.text(path))
            for start, end in spans:
                text[start:end] = re.sub(
                    rb"[^\n]", b" " if end > start + 1 else b"Z", text[start:end]
                )
            Path(path.replace(root, copy)).write_bytes(text)
        after = threads.map(lambda path: errors_of(commands[path], root, copy), units)
        failed = {path: errors for path, errors in zip(units, after, strict=True) if errors}
        shutil.copytree(root, copy, dirs_exist_ok=True)
        first_with = {errors[0]: path for path, errors in failed.items()}
        broken = [path for path in first_with.values() if not errors_of(commands[path], root, copy)]
    print(*sorted({error for path in broken for error in failed[path]}), sep="\n")
    print(f"{len(symbols)} deleted in {len(cuts)} files; {len(units)} compiled")
    print(f"{len(broken)} distinct failures")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
