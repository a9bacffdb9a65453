"""Compare the names that xrefd works out from LLVM's `.td` files with those that LLVM generated.

An installed LLVM ships both. The truth is what the generated files declare once `c++ -E` has put
them into the public headers. xrefd gets a copy of the headers without them, and must bind a use of
each name to a `.td` file. A name is invented if the generated files do not declare it.
"""

import argparse
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.name_lists import Comparison, declared_names, print_table
from xrefd.config.profile import Macros
from xrefd.cpp.syntax.reader import read_facts
from xrefd.features.project import Project
from xrefd.model.facts import Flag
from xrefd.model.symbols import Certainty, Kind
from xrefd.tablegen.binding.roots import Roots
from xrefd.tablegen.expansion.rules import ANY_SCOPE, rules_for
from xrefd.tablegen.expansion.units import Files
from xrefd.workspace.workspace import Workspace

_LINE_MARKER = re.compile(rb'^# \d+ "([^"]*)".*\n', re.MULTILINE)
_INCLUDED_LIST = re.compile(rb'#\s*include "(llvm/[^"]*\.inc)"')
_USES_A_FILE = 500


class Part(NamedTuple):
    """All that is generated from one root."""

    root: Path
    outputs: list[Path]
    headers: list[Path]  # that a user includes to get them


def parts_of(include: Path) -> dict[str, Part]:
    """By the root's name. The target parser's files are left out, as their sources do not ship."""
    parts: dict[str, Part] = {}
    files = sorted((include / "llvm").rglob("*.*"))
    for path in files:
        if root := _root_of(path):
            parts.setdefault(root.stem, Part(root, [], [])).outputs.append(path)
    lists = {
        path: {include / name.decode() for name in _INCLUDED_LIST.findall(path.read_bytes())}
        for path in files
        if path.suffix == ".h"
    }
    for part in parts.values():
        part.headers.extend(path for path in lists if not lists[path].isdisjoint(part.outputs))
        part.headers.extend(path for path in part.outputs if path.name.endswith((".h", ".h.inc")))
    return parts


def _root_of(path: Path) -> Path | None:
    if path.suffix not in (".h", ".inc"):
        return None
    beside = path.with_name(path.name.partition(".")[0] + ".td")
    if path.suffix == ".inc" and beside.exists():
        return beside
    with path.open("rb") as file:
        banner = file.read(600)
    if b"TableGen'erated" not in banner:
        return None
    named = re.search(rb"From: (\S+)", banner)
    return path.with_name(named[1].decode() if named else "Intrinsics.td")


def copy_sources(include: Path, parts: dict[str, Part], scratch: Path) -> None:
    generated = {str(path) for part in parts.values() for path in part.outputs}

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if f"{folder}/{name}" in generated]

    shutil.copytree(include / "llvm", scratch / "llvm", ignore=left_out)


def compare(include: Path, part: Part, scratch: Path, most: int | None = None) -> Comparison:
    """With `most`, only a seeded sample of the public names is asked for."""
    declared: set[str] = set()
    public: dict[str, Path] = {}
    for header in part.headers:
        for name, is_public in _generated_names(include, header, part):
            declared.add(name)
            if is_public:
                public.setdefault(name, header)
    asked = sorted(random.Random(0).sample(sorted(public), min(most or len(public), len(public))))
    missing: list[str] = []
    for header in part.headers:
        names = [name for name in asked if public[name] == header]
        missing += _unbound(scratch, header.relative_to(include), names)
    words = {w for path in part.outputs for w in re.findall(r"\w+", path.read_text("latin-1"))}
    made = set(_made(scratch, scratch / part.root.relative_to(include)))
    # What no header includes stands in whichever source file does, so only its word can be checked.
    local = {n for n in made if not n.startswith("llvm::") and n.rpartition("::")[2] in words}
    return Comparison(len(asked), missing, len(made), sorted(made - declared - local))


def _generated_names(include: Path, header: Path, part: Part) -> Iterator[tuple[str, bool]]:
    command = ["c++", "-std=c++17", "-E", "-w", "-DLLVM_BUILD_STATIC", f"-I{include}", "-xc++"]
    output = subprocess.run([*command, str(header)], capture_output=True, check=True).stdout
    pieces, text, spans = _LINE_MARKER.split(output), bytearray(), []
    outputs = {path.resolve() for path in part.outputs}
    real = {name: Path(name.decode()).resolve() for name in set(pieces[1::2])}
    for name, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        if real[name] in outputs:
            spans.append(range(len(text), len(text) + len(piece)))
        if real[name] in outputs or real[name] == header.resolve():
            text += piece
    plain_enums = set()
    facts = read_facts(bytes(text), Macros(), is_c=False)
    for qualified, is_public, decl in declared_names(facts, bytes(text)):
        if decl.kind is Kind.ENUM and not decl.flags & Flag.SCOPED:
            plain_enums.add(qualified)
        scope = qualified.rpartition("::")[0]
        if scope in plain_enums:
            qualified = f"{scope.rpartition('::')[0]}::{decl.name}"
        is_forward = decl.kind is Kind.CLASS and not decl.flags & Flag.DEFINITION
        if not is_forward and any(decl.offset in span for span in spans):
            yield qualified, is_public


def _unbound(scratch: Path, header: Path, names: list[str]) -> Iterator[str]:
    if not names:
        return
    project, probe = Project(Workspace(str(scratch))), str(scratch / "probe.cpp")
    for start in range(0, len(names), _USES_A_FILE):
        text, ends = f'#include "{header.as_posix()}"\nvoid probe() {{\n', {}
        for name in names[start : start + _USES_A_FILE]:
            text += f"  sizeof({name});\n"
            ends[name] = len(text) - len(");\n") - len(name.rpartition("::")[2])
        project.workspace.set_buffer(probe, (text + "}\n").encode())
        for name, offset in ends.items():
            meaning = project.semantics.meaning_at(probe, offset)
            is_bound = meaning and meaning.certainty is Certainty.BOUND
            origins = meaning.symbols[0].origins if meaning and is_bound else ()
            if not origins or not origins[0].path.endswith(".td"):
                yield name


def _made(scratch: Path, root: Path) -> Iterator[str]:
    workspace = Workspace(str(scratch))
    roots = Roots(Files(workspace), rules_for(workspace.profile))
    for name, entries in roots.expansion(str(root)).catalog.names.items():
        yield from (
            name if each.scope == ANY_SCOPE else f"{each.scope}::{name}" for each in entries
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("include", type=Path, help="such as /usr/lib/llvm-19/include")
    parser.add_argument("roots", nargs="*", help="such as ValueTypes; by default all")
    parser.add_argument("--most", type=int, help="ask for only so many names of each root")
    parser.add_argument("--show", action="store_true", help="list the names that differ")
    options = parser.parse_args()
    parts = parts_of(options.include)
    with tempfile.TemporaryDirectory() as folder:
        copy_sources(options.include, parts, scratch := Path(folder))
        rows = (
            (name, compare(options.include, parts[name], scratch, options.most))
            for name in options.roots or parts
        )
        print_table("root", rows, options.show)


if __name__ == "__main__":
    main()
