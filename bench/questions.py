"""The places that the benchmark asks about."""

import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from bench.trees import Tree
from xrefd.model.sources import is_header, is_test

# Three kinds have rows of their own. Questions of any other kind make up the sample.
RARE, POPULAR, COMMON = "rare", "popular", "common"
MEMBER = "member"
_SAMPLE_SIZE = 200  # of each shape
_SHAPES = {
    MEMBER: re.compile(r"(?:->|[a-z]\.)([A-Za-z_]\w+)(?=[;,)]| =)"),
    "method": re.compile(r"(?:->|[a-z]\.)([A-Za-z_]\w+) ?\("),
    "other": re.compile(r"(?:= |return |\()([A-Za-z_]\w+)(?<!void)(?<!true)(?<!false)[;,)]"),
}
_LOCAL = re.compile(r" +(?:int|unsigned|bool|tree|auto) (\w+) = [^;]*;")


class Question(NamedTuple):
    kind: str
    file: Path
    line: int  # from 0
    column: int  # from 0
    name: str

    def spelled(self) -> str:
        return f"{self.file}:{self.line + 1}:{self.column + 1}"


def lines_of(tree: Tree, file: Path) -> list[str]:
    return (tree.root / file).read_text(errors="replace").split("\n")


def read_questions(path: Path, tree: Tree) -> list[Question]:
    """Each line is `KIND FILE:LINE:COLUMN NAME`, counted from 1. `#` starts a comment."""
    questions = []
    for row in path.read_text().splitlines():
        if row and not row.startswith("#"):
            kind, place, name = row.split()
            file, line, column = place.rsplit(":", 2)
            questions.append(Question(kind, Path(file), int(line) - 1, int(column) - 1, name))
            found = (tree.root / file).exists() and lines_of(tree, Path(file))[int(line) - 1 :]
            if not found or not found[0].startswith(name, int(column) - 1):
                raise SystemExit(f"{path} is for another version of the tree: no {name} at {place}")
    return questions


def sample_questions(tree: Tree) -> list[Question]:
    """For a tree with no list of its own: identifiers that are picked by their shape."""
    chance = random.Random(0)
    sources = _sources(tree)
    found: dict[str, list[Question]] = {kind: [] for kind in _SHAPES}
    for file in chance.sample(sources, min(len(sources), 300)):
        for number, line in enumerate(lines_of(tree, file)):
            if line.isascii() and not re.search(r'//|/\*|^\s*[*#]|"', line):
                for kind, shape in _SHAPES.items():
                    found[kind] += [
                        Question(kind, file, number, m.start(1), m[1]) for m in shape.finditer(line)
                    ]
    if not found[MEMBER]:
        raise SystemExit(f"found no member to ask about in {tree.root}")
    accesses = found[MEMBER] + found["method"]
    counts = Counter(question.name for question in accesses)
    ranked = sorted({q.name: q for q in accesses}.values(), key=lambda q: -counts[q.name])
    members = [question for question in ranked if question.kind == MEMBER] or ranked
    return [
        members[len(members) // 2]._replace(kind=RARE),
        ranked[min(9, len(ranked) - 1)]._replace(kind=POPULAR),
        ranked[0]._replace(kind=COMMON),
        *(q for some in found.values() for q in chance.sample(some, min(len(some), _SAMPLE_SIZE))),
    ]


def local_in_long_file(tree: Tree) -> Question:
    """A local near the middle of the source file whose length is nearest to 10,000 lines."""
    lengths = {file: (tree.root / file).read_bytes().count(b"\n") for file in _sources(tree)}
    for file in sorted(lengths, key=lambda file: abs(lengths[file] - 10_000)):
        locals_ = [
            Question("local", file, number, found.start(1), found[1])
            for number, line in enumerate(lines_of(tree, file))
            if (found := _LOCAL.fullmatch(line))
        ]
        if locals_:
            return locals_[len(locals_) // 2]
    raise SystemExit(f"found no local to ask about in {tree.root}")


def some_sources(tree: Tree, count: int) -> list[Path]:
    sources = _sources(tree)
    return sorted(random.Random(0).sample(sources, min(count, len(sources))))


def _sources(tree: Tree) -> list[Path]:
    return [f for f in tree.cpp_files if not is_header(f.name) and not is_test(f"/{f}", "")]
