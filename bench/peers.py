"""The tools that xrefd is compared with. Each gets the same C and C++ files."""

import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import tree_sitter
import tree_sitter_c
import tree_sitter_cpp

from bench.processes import Command, Cost, bytes_under, median_of, run
from bench.trees import Tree
from xrefd.workspace.pool import worker_count

PROGRAMS = ("gtags", "global", "ctags", "cscope", "rg")


class Peer(NamedTuple):
    name: str
    indexing: Cost | None
    index_bytes: int | None
    query_seconds: float | None


def gtags(tree: Tree, scratch: Path, word: str) -> Peer:
    files, index = _prepare(tree, scratch, "gtags")
    environment = {"GTAGSFORCECPP": "1", "GTAGSROOT": str(tree.root), "GTAGSDBPATH": str(index)}
    indexing = run(["gtags", "-f", files, index], tree.root, environment)
    query = median_of(5, ["global", "-rsx", word], tree.root, environment)
    size = bytes_under(index)
    shutil.rmtree(index)  # it is run again, and must start with nothing
    return Peer("gtags", indexing, size, query.seconds)


def ctags(tree: Tree, scratch: Path) -> Peer:
    files, index = _prepare(tree, scratch, "ctags")
    indexing = run(["ctags", "-L", files, "-f", index / "tags"], tree.root)
    return Peer("ctags", indexing, bytes_under(index), None)


def cscope(tree: Tree, scratch: Path, word: str) -> Peer:
    files, index = _prepare(tree, scratch, "cscope")
    command: Command = ["cscope", "-k", "-q", "-f", index / "cscope.out"]
    indexing = run([*command, "-b", "-i", files], tree.root)
    query = median_of(5, [*command, "-d", "-L0", word], tree.root)
    return Peer("cscope", indexing, bytes_under(index), query.seconds)


def ripgrep(tree: Tree, word: str, times: int) -> float:
    return median_of(times, ["rg", "-w", "-tc", "-tcpp", word, "."], tree.root).seconds


def bare_parse(tree: Tree, files: list[Path]) -> float:
    """The seconds that stock tree-sitter takes, on as many cores as xrefd uses."""
    paths = [str(tree.root / file) for file in files]
    began = time.perf_counter()
    with ProcessPoolExecutor(worker_count()) as pool:
        list(pool.map(_parse, paths, chunksize=64))
    return time.perf_counter() - began


def parse_in_turn(tree: Tree, files: list[Path]) -> float:
    began = time.perf_counter()
    for file in files:
        _parse(str(tree.root / file))
    return time.perf_counter() - began


def _parse(path: str) -> None:
    _parser(path.endswith(".c")).parse(Path(path).read_bytes())


@cache
def _parser(is_c: bool) -> tree_sitter.Parser:
    grammar = tree_sitter_c.language() if is_c else tree_sitter_cpp.language()
    return tree_sitter.Parser(tree_sitter.Language(grammar))


def _prepare(tree: Tree, scratch: Path, name: str) -> tuple[Path, Path]:
    """A list of the files, and an empty folder for the index."""
    files, index = scratch / f"{name}.files", scratch / name
    index.mkdir(parents=True)
    files.write_bytes(b"".join(os.fsencode(file) + b"\n" for file in tree.cpp_files))
    return files, index
