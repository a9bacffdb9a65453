"""Hold the direct edges of the call graph against the calls in Clang's unoptimised IR."""

import argparse
import os
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bench.renames import commands_of
from xrefd.features.outline import outline
from xrefd.features.program.graph import is_forwarded
from xrefd.features.project import Project
from xrefd.model.sources import is_test
from xrefd.model.symbols import FUNCTION_KINDS, OutlineItem, Place, Role
from xrefd.text import Lines, words_of
from xrefd.workspace.workspace import Workspace

_AS_WRITTEN = "-g", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"  # or some are inlined
_NODE = re.compile(r"^!(\d+) = (?:distinct )?!(\w+)\((.*)\)$", re.MULTILINE)
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,]*)')
_CALL = re.compile(r'\b(?:call|invoke) [^@\n]*@"?([\w.$]+)"?\(.*(?:\n +to label.*)?!dbg !(\d+)')
_MARKER = re.compile(r'# (\d+) "(.*)"')
_ARGUMENTS = re.compile(r"<[^<>]*>|\[abi:\w+\]|\(anonymous namespace\)::")
_OPERATOR = re.compile(r"operator(?:\(\)|\[\]|[^\w\s(]+| \w[^(]*)")


class Compiled(NamedTuple):
    calls: set[tuple[int, str]]  # lines, and mangled names
    function_lines: set[int]
    generated: set[str]  # the special members that nobody declared
    words: dict[int, set[bytes]]  # of each line, after preprocessing


def compiled(path: str, folder: str, command: list[str], clang: str) -> Compiled:
    flags = [clang, *(w for w in command[1:] if w not in ("-c", "-fsyntax-only")), "-O0", "-o", "-"]
    text = subprocess.check_output([*flags, *_AS_WRITTEN], cwd=folder, text=True)
    nodes = {n: (sort, dict(_FIELD.findall(fields))) for n, sort, fields in _NODE.findall(text)}

    def is_here(fields: dict[str, str]) -> bool:
        name = nodes[fields["file"][1:]][1]["filename"].strip('"') if "file" in fields else ""
        return os.path.basename(name) == os.path.basename(path)

    spots = ((name, nodes[number][1]) for name, number in _CALL.findall(text))
    calls = {(int(at["line"]), name) for name, at in spots if is_here(nodes[at["scope"][1:]][1])}
    functions = [fields for sort, fields in nodes.values() if sort == "DISubprogram"]
    lines = {int(f["line"]) for f in functions if "unit" in f and "line" in f and is_here(f)}
    made = {f["linkageName"].strip('"') for f in functions if _is_generated(f)}
    words, line, is_own = defaultdict[int, set[bytes]](set), 0, False
    for each in subprocess.check_output([*flags, "-E"], cwd=folder, text=True).split("\n"):
        if marker := _MARKER.match(each):
            line, is_own = int(marker[1]) - 1, marker[2].endswith(os.path.basename(path))
        elif (line := line + 1) and is_own:
            words[line] = words_of(each.encode())
    return Compiled(calls, lines, made, words)


def _is_generated(function: dict[str, str]) -> bool:
    return "linkageName" in function and "Artificial" in function.get("flags", "")


def plain_names(mangled: list[str]) -> dict[str, str]:
    """Qualified, with no template arguments, result or parameters."""
    shown = subprocess.check_output(["c++filt", "-p", "-r"], input="\n".join(mangled), text=True)
    return dict(zip(mangled, map(_plain, shown.split("\n")), strict=False))


def _plain(name: str) -> str:
    operator = _OPERATOR.search(name)
    rest, count = name[: operator.start()] if operator else name, 1
    while count:
        rest, count = _ARGUMENTS.subn("", rest)
    sign = re.sub(r"(?<=.{9})<\w*$| .*", "", operator[0]) if operator else ""
    return rest + sign


def functions_in(items: list[OutlineItem]) -> Iterator[OutlineItem]:
    for item in items:
        yield from [item] if item.kind in FUNCTION_KINDS else functions_in(item.children)


class Tally:
    def __init__(self, project: Project) -> None:
        self._project, self.counts = project, Counter[str]()
        self._is_of_tree = cache(self._declares)

    def _declares(self, name: str) -> bool:
        if (
            name.startswith(("std::", "llvm.", "__"))
            or "(" in name.removesuffix("()")
            or "$" in name
        ):
            return False  # a lambda's calls count for the function around it
        symbols = self._project.semantics.symbols_named("::" + name)
        return any(s.kind in FUNCTION_KINDS and self._is_inside(s.origins) for s in symbols)

    def _is_inside(self, origins: tuple[Place, ...]) -> bool:
        return any(self._project.workspace.holds(place.path) for place in origins[:1])

    def add(self, path: str, truth: Compiled) -> None:
        lines = Lines(self._project.workspace.text(path))
        names = plain_names(sorted({name for _, name in truth.calls}))
        for item in functions_in(outline(self._project, path)):
            first, last = (lines.position(at, "utf-8")[0] + 1 for at in (item.start, item.end))
            span = range(first, last + 1)
            if truth.function_lines.isdisjoint(span):
                continue  # it is disabled, or a template that nothing instantiates
            made = {names[n] for line, n in truth.calls if line in span and n in truth.generated}
            real = {
                names[n] for line, n in truth.calls if line in span and n not in truth.generated
            }
            ours, judged = self._edges(Place(path, item.offset, item.length), lines, truth, span)
            for name in sorted(filter(self._is_of_tree, real - ours)):
                self.counts["missed destructors" if "~" in name else "missed"] += 1
                print(f"{path}:{first}: missed {name}")
            for name in sorted(judged - real - made):
                self.counts["invented"] += 1
                print(f"{path}:{first}: invented {name}")
            self.counts["found"] += len(real & ours)
            self._project.trim()

    def _edges(
        self, name: Place, lines: Lines, truth: Compiled, span: range
    ) -> tuple[set[str], set[str]]:
        """All, and those that can be judged: the compiler saw neither other arms nor overrides."""
        semantics, ours, judged = self._project.semantics, set[str](), set[str]()
        kept = {word for line in span for word in truth.words.get(line, ())}
        for site, callee in semantics.calls_in(name, expands=True):
            is_call = callee and callee.kind in FUNCTION_KINDS and site.role is not Role.ADDRESS
            if not callee or not is_call or not self._is_inside(callee.origins):
                continue
            ours.add(plain := _plain(callee.qualified_name))
            is_compiled = truth.words.get(lines.position(site.offset, "utf-8")[0] + 1)
            is_kept = site.is_implicit or callee.name.encode() in kept
            if (
                is_compiled
                and is_kept
                and not semantics.is_virtual(callee)
                and not is_forwarded(callee, site)
            ):
                judged.add(plain)
        return ours, judged


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.call_edges", description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("commands", type=Path, help="its compile_commands.json, which is run")
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clang", default="clang-19")
    options = parser.parse_args()
    project, commands = Project(Workspace(str(options.tree))), commands_of(options.commands)
    workspace, tally = project.workspace, Tally(project)
    paths = [p for p in sorted(commands) if workspace.holds(p) and not is_test(p, workspace.root)]
    for path in random.Random(options.seed).sample(paths, min(options.files, len(paths))):
        tally.add(path, compiled(path, *commands[path], options.clang))
    counts = tally.counts
    real = counts["found"] + counts["missed"] + counts["missed destructors"]
    print(dict(counts))
    print(f"found {counts['found'] / real:.1%} of {real:,} edges")
    print(f"invented {counts['invented'] / (counts['found'] + counts['invented']):.2%}")


if __name__ == "__main__":
    main()
