"""Time the questions about the whole program on a linked tree, beside `rg -w` and `gtags`."""

import argparse
import shlex
import statistics
import tempfile
from pathlib import Path

from bench import peers
from bench.processes import run, xrefd
from bench.trees import Tree

_RUNS = 3


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.program", description=__doc__)
    parser.add_argument("tree", type=Path, help="it is linked first, in your cache")
    parser.add_argument("word", help="for `rg -w`")
    parser.add_argument("questions", nargs="*", help="each the arguments of one command")
    parser.add_argument("--export", action="store_true")
    options = parser.parse_args()
    tree = Tree(options.tree.resolve())
    run(xrefd("index"), tree.root)
    for question in options.questions:
        before = peers.ripgrep(tree, options.word, _RUNS)
        command = xrefd(*shlex.split(question))
        seconds = statistics.median(
            run(command, tree.root, weigh=False).seconds for _ in range(_RUNS)
        )
        yardstick = (before + peers.ripgrep(tree, options.word, _RUNS)) / 2
        print(f"{question}: {seconds:.2f} s, {seconds / yardstick:.1f} × rg -w", flush=True)
    if options.export:
        with tempfile.TemporaryDirectory() as scratch:
            gtags = peers.gtags(tree, Path(scratch), options.word).indexing
            cost = run(xrefd("export", "-o", output := Path(scratch, "index.scip")), tree.root)
            assert gtags
            print(
                f"export: {cost.seconds:.0f} s, {cost.seconds / gtags.seconds:.1f} × gtags, "
                f"peak {cost.peak_bytes / 1e6:,.0f} MB, file {output.stat().st_size / 1e6:,.0f} MB"
            )


if __name__ == "__main__":
    main()
