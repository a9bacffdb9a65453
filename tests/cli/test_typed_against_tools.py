"""Spellings, checked against what the real compilers and generators print."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from debian_sources import gcc_tree, require  # noqa: F401
from xrefd.features.project import Project
from xrefd.features.targets import find_targets
from xrefd.model.messages import fits
from xrefd.model.spellings import Message
from xrefd.tablegen.binding.diagnostic_text import format_of
from xrefd.workspace.workspace import Workspace

INCLUDE = Path("/usr/lib/llvm-19/include")
WORDS = ("value", "of", "type", "cannot", "be", "used", "here")


def random_format(rng, depth=0):
    """A format, and one message that it gives."""
    pieces = []
    for _ in range(rng.randint(1, 4)):
        sort = rng.randrange(5 if depth < 2 else 3)
        if sort < 2:
            pieces.append((word := rng.choice(WORDS), word))
        elif sort == 2:
            pieces.append((rng.choice(["%0", "%q1", "%ordinal2"]), "'a b'"))
        else:
            choices = [random_format(rng, depth + 1) for _ in range(rng.randint(1, 3))]
            head, condition = ("select", "") if sort == 3 else ("plural", "[1,4]:")
            written = "|".join(condition + text for text, _ in choices)
            pieces.append((f"%{head}{{{written}}}3", rng.choice(choices)[1]))
    return tuple(" ".join(side) for side in zip(*pieces, strict=True))


def test_a_format_fits_what_it_prints_and_not_more():
    rng = random.Random(13)
    for _ in range(300):
        written, printed = random_format(rng)
        formats = [(written, format_of(f"first {written} last", {}))]
        assert fits(Message(f"first {printed} last"), formats), written
        assert not fits(Message(f"first {printed} least"), formats), written


def sure(project, text):
    return [t.symbol for t in find_targets(project, text).targets if not t.is_guess]


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.slow
def test_what_gcc_prints(gcc_tree, private_cache):  # noqa: F811
    require(shutil.which("gcc-12"), "gcc-12")
    printed = subprocess.run(
        ["gcc-12", "-fsyntax-only", "-Wall", "-xc", "-"],
        input='int f(int p) { int x; if (p = 1) return; return "s"; }',
        env=os.environ | {"LC_ALL": "C"},
        capture_output=True,
        text=True,
    ).stderr
    warnings = re.findall(r"^.*: warning: .* \[(-W.*)\]$", printed, re.MULTILINE)
    lines = [line for line in printed.splitlines() if ": warning: " in line]
    assert len(warnings) == len(lines) >= 4
    project = Project(Workspace(str(gcc_tree)))
    for line, flag in zip(lines, warnings, strict=True):
        assert any("gcc/c" in at.path for s in sure(project, line) for at in s.origins), line
        assert sure(project, flag)[0].name == flag[1:]


@pytest.mark.slow
def test_a_librarys_operations_are_found_by_their_names(tmp_path, private_cache):
    built = INCLUDE / "mlir/Dialect/SCF/IR/SCFOps.h.inc"
    require(built.exists(), "libmlir-19-dev")
    names = re.findall(
        r"^class (\w+) : public ::mlir::Op<.*?StringLiteral\(\"(scf\.[\w.]+)\"\)",
        built.read_text(),
        re.MULTILINE | re.DOTALL,
    )
    assert len(names) > 10
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/.xrefd.toml").write_text(f'libraries = ["{INCLUDE}", "none"]\n')
    (tmp_path / "tree/a.cpp").write_text('#include "mlir/IR/Value.h"\n')
    project = Project(Workspace(str(tmp_path / "tree")))
    for class_name, typed in random.Random(0).sample(names, 3):
        assert {s.qualified_name for s in sure(project, typed)} == {f"mlir::scf::{class_name}"}
