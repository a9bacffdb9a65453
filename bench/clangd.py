"""Run xrefd beside clangd on a copy of a tree that has a compile database."""

import argparse
import os
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

from bench.client import Server
from bench.processes import Cost, bytes_under, cache_in, resident_bytes, run, weigh_until, xrefd
from bench.questions import Question, sample_questions
from bench.report import shown_size, shown_time, table
from bench.trees import Tree
from xrefd.workspace.pool import worker_count

_HEADING = ["Tool", "Indexing", "Peak memory", "Index", "First answer in a file", "Later answers"]
_FILES_ASKED = 20
_SETTLING_SECONDS = 2.5


def _row(name: str, indexing: Cost, size: int, server: Server, asked: list[Question]) -> list[str]:
    """The first answer in a file includes opening it, for which clangd has to compile it."""
    firsts, others, last = list[float](), list[float](), None
    for question in asked:
        (others if question.file == last else firsts).append(server.references(question).seconds)
        last = question.file
    memory = resident_bytes(server.process.pid)
    server.close()
    costs = shown_time(indexing.seconds), shown_size(indexing.peak_bytes), shown_size(size)
    times = (shown_time(statistics.median(each or [0])) for each in (firsts, others))
    return [name, *costs, *times, shown_size(memory)]


def _index_with_clangd(program: str, root: Path, first: Question) -> tuple[Cost, Server]:
    command = [program, "--background-index", "--background-index-priority=normal"]
    command += [f"-j={worker_count()}", "--limit-references=0", "--log=error"]
    samples, ended, began = [0], threading.Event(), time.perf_counter()
    server = Server(root, root / "unused", command)
    weigh_until(ended, server.process.pid, samples)
    server.open(first.file)  # it looks for the database only then
    seconds = server.wait_until_idle() - began
    ended.set()
    return Cost(seconds, max(samples), b""), server


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.clangd", description=__doc__)
    parser.add_argument("tree", type=Path, help="it is only read")
    parser.add_argument("commands", type=Path, help="its compile_commands.json")
    parser.add_argument("--clangd", default="clangd", help="the program")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="xrefd-bench-") as scratch:
        cache, original = Path(scratch, "xrefd"), options.tree.resolve()
        os.environ.update(cache_in(cache), XDG_CACHE_HOME=os.path.join(scratch, "others"))
        tree = Tree(original).worktree(Path(scratch, "tree"))
        commands = options.commands.read_text().replace(str(original), str(tree.root))
        (tree.root / "compile_commands.json").write_text(commands)
        questions = [q for q in sample_questions(tree) if str(tree.root / q.file) in commands]
        files = sorted({question.file for question in questions})
        files = random.Random(0).sample(files, min(len(files), _FILES_ASKED))
        asked = sorted((q for q in questions if q.file in files), key=lambda q: q[1:])
        if not asked:
            parser.error(f"{options.commands} compiles none of the tree's sources")
        time.sleep(_SETTLING_SECONDS)

        ours = run(xrefd("index", "--root", tree.root), tree.root, cache_in(cache))
        server = Server(tree.root, cache)
        server.wait_until_idle()
        rows = [_row("xrefd", ours, bytes_under(cache), server, asked)]
        theirs, server = _index_with_clangd(options.clangd, tree.root, asked[0])
        size = bytes_under(tree.root / ".cache")
        rows.append(_row("clangd", theirs, size, server, asked))
    print(f"{original.name}: {len(asked)} questions, {worker_count()} cores\n")
    print(table([*_HEADING, "Memory after them"], rows))
    print(f"\nFrom no index to linked: {ours.seconds / theirs.seconds:.2g} × clangd's indexing")


if __name__ == "__main__":
    main()
