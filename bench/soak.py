"""Send a server mixed requests and edits at random places of a tree, which is only read.

It fails on an internal error, or if memory keeps growing after the first half.
"""

import argparse
import os
import queue
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from bench.client import Server
from bench.processes import resident_bytes
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, suffix_of

Json = dict[str, Any]

_WEIGHTS = {
    "edit": 20,
    "textDocument/hover": 12,
    "textDocument/documentHighlight": 12,
    "textDocument/references": 8,
    "textDocument/definition": 8,
    "textDocument/declaration": 4,
    "textDocument/typeDefinition": 4,
    "textDocument/implementation": 2,
    "textDocument/documentSymbol": 3,
    "textDocument/documentLink": 2,
    "textDocument/foldingRange": 2,
    "textDocument/selectionRange": 3,
    "textDocument/switchSourceHeader": 1,
    "textDocument/prepareRename": 2,
    "textDocument/rename": 2,
    "textDocument/prepareCallHierarchy": 3,
    "textDocument/prepareTypeHierarchy": 3,
    "workspace/symbol": 2,
    "xrefd/references": 2,
    "xrefd/search": 1,
}
_FOLLOW_UPS = {
    "textDocument/prepareCallHierarchy": (
        "callHierarchy/incomingCalls",
        "callHierarchy/outgoingCalls",
    ),
    "textDocument/prepareTypeHierarchy": ("typeHierarchy/supertypes", "typeHierarchy/subtypes"),
}
_TYPED = ("x", " ", "\n", ";", "{", "}", "(", ")", "<", "::", "->", "/*", '"', "#if 0\n", "é😀", "")
_OUTCOMES = {-32800: "cancelled", -32801: "modified", -32803: "refused"}
_STEPS_A_FILE = 40
_SAMPLES = 20
_FLAT = 1.15  # the most that the peak of the second half may be, over that of the first
_WORD = re.compile(r"[A-Za-z_]\w*")


class Soak(Server):
    def __init__(self, root: Path, cache: Path, seed: int, patience: float) -> None:
        super().__init__(root, cache)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.outcomes: Counter[str] = Counter()
        self.faults: list[str] = []
        self._random, self._patience = random.Random(seed), patience
        self._lines: list[str] = []
        self._file = Path()

    def visit(self, files: list[Path]) -> None:
        self._file = file = self._random.choice(files)
        for previous in self._versions:
            self._send(method="textDocument/didClose", params=self._document(previous))
        self._versions.clear()
        self.open(file)
        self._lines = (self._root / file).read_text(errors="replace").split("\n")

    def step(self) -> None:
        [method] = self._random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
        position, word = self._place()
        if method == "edit":
            self._edit(position)
            return
        prefix = self._random.choice(("", "refs:", "defs:")) if method == "xrefd/search" else ""
        params = self._document(self._file) | {
            "uri": self._uri(),
            "position": position,
            "positions": [position],
            "query": prefix + word,
            "newName": self._random.choice((word + "2", self._place()[1])),
        }
        items = self._ask(method, params)
        if items and method in _FOLLOW_UPS:
            self._ask(self._random.choice(_FOLLOW_UPS[method]), {"item": items[0]})

    def _uri(self) -> str:
        return (self._root / self._file).as_uri()

    def _place(self) -> tuple[dict[str, int], str]:
        """Mostly on a word; else anywhere, past the ends too."""
        for _ in range(5 if self._random.random() < 0.9 else 0):
            line = self._random.randrange(len(self._lines))
            if words := list(_WORD.finditer(self._lines[line])):
                word = self._random.choice(words)
                return {"line": line, "character": word.start()}, word[0]
        line = self._random.randrange(len(self._lines) + 2)
        return {"line": line, "character": self._random.randrange(100)}, "x"

    def _edit(self, start: dict[str, int]) -> None:
        end = start | {"character": start["character"] + self._random.choice((0, 0, 1, 8))}
        text = self._random.choice(_TYPED)
        if start["line"] < len(self._lines):
            line = self._lines[start["line"]]
            line = line[: start["character"]] + text + line[end["character"] :]
            self._lines[start["line"] : start["line"] + 1] = line.split("\n")
        version = self._versions[self._file] = self._versions[self._file] + 1
        changes = [{"range": {"start": start, "end": end}, "text": text}]
        params = self._document(self._file, version=version) | {"contentChanges": changes}
        self._send(method="textDocument/didChange", params=params)
        self.outcomes["edits"] += 1

    def _ask(self, method: str, params: Json) -> Any:
        """A request that outlasts the patience is cancelled, as a user would."""
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        began, is_cancelled = time.perf_counter(), False
        while True:
            if not is_cancelled and time.perf_counter() - began > self._patience:
                self._send(method="$/cancelRequest", params={"id": self._last_id})
                is_cancelled = True
            try:
                at, message = self._next(self._patience / 4)
            except queue.Empty:
                continue
            if message.get("method") == "window/logMessage" and message["params"]["type"] == 1:
                self.faults.append(f"{method} {params}\n{message['params']['message']}")
            elif "method" not in message:
                break
        self.seconds[method].append(at - began)
        if "id" not in message:
            sys.exit(f"the server ended at {method} {params}")
        code = message.get("error", {}).get("code")
        if code and code not in _OUTCOMES:
            self.faults.append(f"{method} {params}: {message['error']}")
        self.outcomes[_OUTCOMES.get(code, "internal errors") if code else "answered"] += 1
        return message.get("result")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.soak", description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--patience", type=float, default=2.0, help="seconds before a cancellation")
    parser.add_argument("--cache", type=Path, help="one that holds the index (default: a new one)")
    options = parser.parse_args()
    root, suffixes = options.tree.resolve(), CPP_SUFFIXES | DIALECT_SUFFIXES
    files = sorted(
        Path(folder, name).relative_to(root)
        for folder, _, names in os.walk(root)
        for name in names
        if suffix_of(name) in suffixes and os.path.isfile(os.path.join(folder, name))
    )
    if not files:
        parser.error(f"{root} holds no source file")
    with tempfile.TemporaryDirectory(prefix="xrefd-soak-") as scratch:
        soak = Soak(root, options.cache or Path(scratch), options.seed, options.patience)
        soak.wait_until_idle()
        megabytes = []
        for step in range(options.steps):
            if step % _STEPS_A_FILE == 0:
                soak.visit(files)
            soak.step()
            if (step + 1) % max(options.steps // _SAMPLES, 1) == 0:
                megabytes.append(resident_bytes(soak.process.pid) >> 20)
                print(
                    f"{step + 1} steps: {megabytes[-1]} MB, {len(soak.faults)} faults", flush=True
                )
        soak.close()
    _report(soak, megabytes)


def _report(soak: Soak, megabytes: list[int]) -> None:
    print("\n| Request | Count | Median, ms | 95th percentile | Slowest |\n|---|--:|--:|--:|--:|")
    for method, seconds in sorted(soak.seconds.items()):
        figures = (
            statistics.median(seconds),
            sorted(seconds)[len(seconds) * 95 // 100],
            max(seconds),
        )
        print(f"| {method} | {len(seconds)} |", *(f"{1000 * one:.0f} |" for one in figures))
    print("", ", ".join(f"{count} {what}" for what, count in soak.outcomes.items()), sep="\n")
    half = (len(megabytes) + 1) // 2
    early, late = max(megabytes[:half], default=0), max(megabytes[half:], default=0)
    print(
        f"peak memory: {early} MB in the first half, {late} MB in the second",
        *soak.faults,
        sep="\n",
    )
    if soak.faults or late > _FLAT * early:
        sys.exit("failed: there were internal errors" if soak.faults else "failed: memory grew")


if __name__ == "__main__":
    main()
