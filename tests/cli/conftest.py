import json
from typing import NamedTuple

import pytest

from marked import write_tree
from xrefd.cli.app import run


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def places(self):
        """Of `--format vimgrep`."""
        return [":".join(line.split(":")[:3]) for line in self.out.split("\n") if line]


class Shell:
    """Runs `xrefd` in this process, from the root of a scratch tree."""

    def __init__(self, root, capture):
        self.root, self._capture, self._marks = root, capture, {}

    def __call__(self, *arguments):
        code = run([str(argument) for argument in arguments])
        return Ran(code, *(s.decode(errors="surrogateescape") for s in self._capture.readouterr()))

    def write(self, fixture):
        self._marks |= write_tree(self.root, fixture)

    def places(self, label):
        return [
            f"{mark.path.removeprefix(f'{self.root}/')}:{mark.line + 1}:{mark.column + 1}"
            for mark in self._marks[label]
        ]

    def at(self, label):
        return self.places(label)[0]


@pytest.fixture
def xrefd(tmp_path, monkeypatch, capsysbinary):
    root = tmp_path / "tree"
    root.mkdir()
    (root / ".xrefd.toml").touch()
    monkeypatch.chdir(root)
    monkeypatch.setenv("XREFD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XREFD_DEBUG", "1")
    return Shell(root, capsysbinary)
