"""Apply one header's part of real commits, and hold `xrefd impact` against the compiler."""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from unidiff.patch import PatchSet

from bench.processes import cache_in, run, xrefd
from xrefd.cpp.syntax.lexer import KEYWORDS, code_of
from xrefd.text import words_of
from xrefd.workspace.pool import worker_count

_MOST_CHANGED_LINES = 12
_SOURCES_COMPILED = 2
_ERROR = re.compile(
    r"^(\S+?):(\d+):\d+: (?:(?:fatal )?error: (.*)|note: in .* (requested) here)", re.MULTILINE
)
_Line = tuple[str, int]


def git(repository: Path, *arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", repository, *arguments])


def small_changes(repository: Path, revision: str, seed: int) -> Iterator[tuple[str, str]]:
    """Commits, each with one header that loses a line."""
    log = git(repository, "log", "--first-parent", "--format=%H", revision, "--", "*.h").split()
    for commit in (each.decode() for each in random.Random(seed).sample(log[:-1], len(log) - 1)):
        counts = git(
            repository, "diff", "--numstat", "--diff-filter=M", f"{commit}^", commit, "*.h"
        )
        for added, removed, header in (line.split("\t") for line in counts.decode().splitlines()):
            if 0 < int(removed) <= _MOST_CHANGED_LINES - int(added) and "=>" not in header:
                yield commit, header


def suspects(tree: Path, diff: str) -> list[Path]:
    """The smallest sources that hold the rarest word of a removed line."""
    removed = "".join(line.value for hunk in PatchSet(diff)[0] for line in hunk if line.is_removed)
    words = {w for w in words_of(code_of(removed.encode())) if len(w) > 3} - KEYWORDS
    sources = {path: path.read_bytes() for path in sorted(tree.rglob("*.c*")) if path.is_file()}
    holders = ([p for p, text in sources.items() if word in text] for word in sorted(words))
    rarest = min(filter(None, holders), key=len, default=list[Path]())
    return sorted(rarest, key=lambda path: len(sources[path]))[:_SOURCES_COMPILED]


def rejected(tree: Path, compiler: list[str], source: Path) -> dict[_Line, str]:
    folders = {path.parent for path in tree.rglob("*.h")} | set(tree.rglob("include"))
    flags = [f"-iquote{folder.relative_to(tree)}" for folder in sorted(folders)]
    command = [
        *compiler,
        *flags,
        "-fsyntax-only",
        "-w",
        "-ferror-limit=0",
        str(source.relative_to(tree)),
    ]
    said = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False).stderr
    errors: list[tuple[_Line, str]] = []
    for path, line, text, is_request in _ERROR.findall(said):
        if text:
            errors.append(((path, int(line)), text))
        elif is_request and errors:  # an error in a template is that of the line that uses it
            errors[-1] = (path, int(line)), errors[-1][1]
    return dict(errors)


def listed_lines(value: Any, path: str = "") -> Iterator[_Line]:
    if isinstance(value, dict):
        path = value.get("path", path)
        yield from [(path, value["line"])] if "line" in value else ()
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        yield from listed_lines(part, path)


def is_listed(tree: Path, error: _Line, listed: set[_Line]) -> bool:
    """The compiler may point at an argument, on a later line of the same statement."""
    path, line = error
    lines = (tree / path).read_bytes().split(b"\n") if (tree / path).is_file() else []
    while (path, line) not in listed and 1 < line <= len(lines):
        if not lines[(line := line - 1) - 1].rstrip().endswith((b",", b"(")):
            return False
    return (path, line) in listed


def trial(options: argparse.Namespace, commit: str, header: str, scratch: Path) -> bool | None:
    """None unless the header compiles by itself, and breaks a source that compiled before."""
    diff = git(options.repository, "diff", f"{commit}^", commit, "--", header)
    (tree := scratch / "tree").mkdir()
    archive = git(options.repository, "archive", f"{commit}^", "*.h", "*.cpp")
    subprocess.run(["tar", "-x"], input=archive, cwd=tree, check=True)
    before, sources = (tree / header).read_bytes(), suspects(tree, diff.decode(errors="replace"))
    after = git(options.repository, "show", f"{commit}:{header}")
    compile_ = partial(rejected, tree, options.compiler.split())
    with ThreadPoolExecutor(worker_count()) as threads:
        (tree / header).write_bytes(after)
        errors = {s: e for s, e in zip(sources, threads.map(compile_, sources), strict=True) if e}
        lines = {line: text for some in errors.values() for line, text in some.items()}
        if not lines or any(path == header or "not found" in t for (path, _), t in lines.items()):
            return None
        (tree / header).write_bytes(before)
        if any(threads.map(compile_, errors)):
            return None
    (tree / header).write_bytes(after)
    (scratch / "part.diff").write_bytes(diff)
    command = xrefd("impact", scratch / "part.diff", "-d", "1", "-f", "json", "--root", tree)
    answer = json.loads(run(command, tree, cache_in(scratch / "cache"), weigh=False).output)
    listed = set(listed_lines(answer["symbols"]))
    missed = {line: text for line, text in lines.items() if not is_listed(tree, line, listed)}
    print(f"{commit[:10]} {header}: {len(lines) - len(missed)} of {len(lines)} lines", flush=True)
    for (path, line), text in list(missed.items())[:4]:
        print(f"    {path}:{line}: {text}")
    return not missed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.impacts", description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--revision", default="HEAD")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--compiler", default="clang++-19 -std=c++17")
    options = parser.parse_args()
    results: dict[str, bool] = {}
    for commit, header in small_changes(options.repository, options.revision, options.seed):
        with tempfile.TemporaryDirectory() as scratch:
            is_whole = None if commit in results else trial(options, commit, header, Path(scratch))
        results |= {} if is_whole is None else {commit: is_whole}
        if len(results) == options.commits:
            break
    print(f"every rejected line is listed for {sum(results.values())} of {len(results)} commits")


if __name__ == "__main__":
    main()
