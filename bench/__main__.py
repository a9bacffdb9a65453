"""Run xrefd beside gtags, ctags, cscope and ripgrep on a tree, and print the results."""

import argparse
import compileall
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import xrefd
from bench.peers import PROGRAMS
from bench.questions import read_questions, sample_questions
from bench.report import growth_table, peers_table, plot, targets_table
from bench.session import Session, say
from bench.trees import Tree
from xrefd.workspace.pool import worker_count


def _measure(session: Session, shares: list[float] | None) -> None:
    """A run is long, so each row is also shown when it is known."""
    steps: list[Callable[[], None]] = [
        session.measure_peers,
        session.measure_empty_cache,
        session.measure_indexing,
        session.measure_commands,
        session.measure_sample,
        session.measure_large_answers,
        session.measure_edit,
        session.measure_keystrokes,
        session.measure_whole_files,
    ]
    if shares is not None:
        steps += [session.measure_worktree, partial(session.measure_growth, shares)]
    for step in steps:
        shown = list(session.rows)
        step()
        for row in session.rows:
            if row not in shown:
                say("  ".join(row.cells()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("tree", type=Path, help="it is only read")
    parser.add_argument("--questions", type=Path, help="a list as in bench/questions/")
    parser.add_argument("--plot", type=Path, default=Path("growth.svg"), help="an .svg or .png")
    parser.add_argument(
        "--shares",
        type=float,
        nargs="*",
        default=[0.1, 0.3],
        help="the parts of the tree to index for the plot (default: 0.1 0.3)",
    )
    parser.add_argument("--short", action="store_true", help="link once: no checkout, no growth")
    parser.add_argument("--keep", type=Path, help="move the linked cache here at the end")
    options = parser.parse_args()
    if not options.tree.is_dir():
        parser.error(f"{options.tree} is not a folder")
    if absent := [program for program in PROGRAMS if not shutil.which(program)]:
        parser.error(f"install {', '.join(absent)} first")

    # pip does this too, but not for an editable install, which may then compile at each start.
    compileall.compile_dir(Path(xrefd.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="xrefd-bench-") as scratch:
        os.environ["XREFD_CACHE_DIR"] = os.path.join(scratch, "unused")  # never the user's own
        tree = Tree(options.tree.resolve())
        listed = options.questions
        questions = read_questions(listed, tree) if listed else sample_questions(tree)
        session = Session(tree, questions, Path(scratch))
        try:
            _measure(session, None if options.short else options.shares)
            if options.keep:
                shutil.move(session.cache, options.keep)
        finally:  # a late failure must not lose the rest
            title = f"{tree.root.name}: {len(tree.cpp_files):,} files, {worker_count()} cores"
            print(title, targets_table(session.rows), peers_table(session.peers), sep="\n\n")
    if not options.short:
        print(f"\n{growth_table(session.points)}")
        plot(session.points, title, options.plot)


if __name__ == "__main__":
    main()
