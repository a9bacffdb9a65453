"""A source tree, and copies of all or part of it."""

import random
import shutil
from pathlib import Path

from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.workspace.workspace import Workspace


class Tree:
    def __init__(self, root: Path) -> None:
        workspace = Workspace(str(root))
        self.root, self.profile = root, workspace.profile.name
        self.files = [Path(path).relative_to(root) for path in workspace.paths()]
        self.cpp_files = [file for file in self.files if suffix_of(file.name) in CPP_SUFFIXES]

    def warm(self) -> int:
        """Bring the C and C++ files into the system's cache. Returns their size."""
        return sum(len((self.root / file).read_bytes()) for file in self.cpp_files)

    def worktree(self, root: Path) -> "Tree":
        shutil.copytree(self.root, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        if (self.root / ".git").exists():
            (root / ".git").mkdir()  # without it, rg does not read .gitignore
        return Tree(root)

    def part(self, root: Path, share: float) -> "Tree":
        """A seeded sample of its files, read with the same profile."""
        for file in random.Random(0).sample(self.files, max(1, round(share * len(self.files)))):
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.root / file, root / file)
        (root / ".xrefd.toml").write_text(f'profile = "{self.profile}"\n')
        return Tree(root)
