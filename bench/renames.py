"""Rename seeded fields in a copy of a tree, and compile what they touch before and after."""

import argparse
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice
from pathlib import Path

from xrefd.features.project import Project
from xrefd.features.rename import renamable, rename
from xrefd.features.rename_places import refusal_for
from xrefd.model.errors import UserError
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_test, suffix_of
from xrefd.model.symbols import Kind, Place, Symbol
from xrefd.workspace.pool import worker_count
from xrefd.workspace.rewriting import rewrite_of
from xrefd.workspace.workspace import Workspace

_SUFFIX = "_renamed"
_ERRORS_SHOWN = 4


def seeded_fields(project: Project, compiled: Sequence[str], seed: int) -> Iterator[Symbol]:
    """Of the product's files that a command compiles or includes."""
    workspace, seen = project.workspace, set[str]()
    paths = {each for path in compiled for each in project.semantics.included_by(path)}
    own = (p for p in sorted(paths) if workspace.holds(p) and not is_test(p, workspace.root))
    places = [
        (path, decl.offset)
        for path in own
        if suffix_of(path) in CPP_SUFFIXES
        for decl in workspace.facts(path).decls
        if decl.kind is Kind.MEMBER and decl.name
    ]
    for place in random.Random(seed).sample(sorted(places), len(places)):
        for symbol in project.semantics.symbols_at(*place)[:1]:
            if symbol.id not in seen:
                seen.add(symbol.id)
                yield symbol


def commands_of(database: Path) -> dict[str, tuple[str, list[str]]]:
    """Each checks its file and writes nothing."""
    commands = {}
    for entry in json.loads(database.read_text()):
        words = entry.get("arguments") or shlex.split(entry["command"])
        words = [
            w for w, before in zip(words, ["", *words], strict=False) if "-o" not in (w, before)
        ]
        path = os.path.join(entry["directory"], entry["file"])
        commands[os.path.normpath(path)] = entry["directory"], [*words, "-fsyntax-only", "-w"]
    return commands


def errors_of(command: tuple[str, list[str]], root: str, copy: str) -> list[str]:
    folder, *words = (each.replace(root, copy) for each in (command[0], *command[1]))
    ran = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    errors = [line for line in ran.stderr.splitlines() if "error" in line]
    return (errors or [ran.stderr]) if ran.returncode else []


def write_renamed(workspace: Workspace, places: list[Place], copy: str) -> None:
    """All at once: each new name is its old one with a suffix, and so clashes with no other."""
    for path, in_file in groupby(sorted(places), key=lambda place: place.path):
        ends = [Place(path, place.offset + place.length, 0) for place in in_file]
        rewrite = rewrite_of(workspace, ends, _SUFFIX)
        Path(path.replace(workspace.root, copy)).write_bytes(rewrite.encoded(rewrite.new_lines))


def builds(workspace: Workspace, places: list[Place], command: str) -> bool:
    """For a tree whose build generates code from what was renamed."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(workspace.root, os.path.join(folder, "tree"))
        write_renamed(workspace, places, copy)
        ran = subprocess.run(shlex.split(command), cwd=copy, stdout=subprocess.DEVNULL, check=False)
    print("the build fails" if ran.returncode else "the build passes")
    return not ran.returncode


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.renames", description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("commands", type=Path, help="its compile_commands.json, which is run")
    parser.add_argument("--fields", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-compile", action="store_true", help="only count the refusals")
    parser.add_argument(
        "--build", metavar="COMMAND", help="run this in the copy instead, as `make`"
    )
    options = parser.parse_args()
    project, commands = Project(Workspace(str(options.tree))), commands_of(options.commands)
    workspace, places, names = project.workspace, list[Place](), list[str]()
    fields = list(islice(seeded_fields(project, list(commands), options.seed), options.fields))
    for symbol in fields:
        try:
            renaming = rename(project, renamable(project, symbol), symbol.name + _SUFFIX)
            if renaming.doubts:
                raise refusal_for(project, renaming)
        except UserError as refusal:
            print(refusal)
        else:
            places += renaming.places
            names.append(symbol.name)
    print(f"{len(fields) - len(names)} of {len(fields)} refused; {len(places):,} places renamed")
    if options.no_compile:
        return
    if options.build:
        sys.exit(not builds(workspace, places, options.build))
    # A use that was missed is in a file that was not touched, so all that see a change count.
    touched = {place.path for place in places}
    units = [p for p in commands if not touched.isdisjoint(project.semantics.included_by(p))]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(worker_count()) as threads:
        root, copy = workspace.root, shutil.copytree(workspace.root, os.path.join(folder, "tree"))
        write_renamed(workspace, places, copy)
        after = threads.map(lambda path: errors_of(commands[path], root, copy), units)
        failed = {path: errors for path, errors in zip(units, after, strict=True) if errors}
        shutil.copytree(root, copy, dirs_exist_ok=True)
        broken = [path for path in failed if not errors_of(commands[path], root, copy)]
    for path in broken:
        print(path, *failed[path][:_ERRORS_SHOWN], sep="\n    ")
    headers = sum(map(is_header, touched))
    print(f"{len(touched)} files touched, {headers} of them headers; {len(units)} compiled")
    print(f"{len(broken)} no longer compile; {len(failed) - len(broken)} did not before either")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
