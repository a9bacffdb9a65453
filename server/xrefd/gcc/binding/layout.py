"""Which files of a tree are GCC's descriptions, and which target each belongs to."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Final

from xrefd.gcc.expansion.built_names import rule_files
from xrefd.gcc.expansion.units import Inputs
from xrefd.gcc.syntax.readers import SUFFIXES
from xrefd.model.paths import PathPattern, child, is_inside, joined, parent_of
from xrefd.model.sources import Sources, is_test, suffix_of

SHARED: Final = ""  # stands for a target, for the files that all targets share
_TARGET_FOLDER = PathPattern(r"/config/([^/]+)(?=/)")
_FOREIGN_INCLUDE = re.compile(rb'"(\.\./[^"\n]+\.md)"\s*\)')
_MODES_SUFFIX: Final = "-modes.def"
_LANDMARKS: Final = ("machmode.def", "rtl.def", "tree.def")


class Layout:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def compiler_folder(self) -> str:
        """The `gcc` folder, or empty when the tree holds only a part of it."""
        root = self._sources.root
        for folder in (child(root, "gcc"), root):
            if any(self._sources.text(child(folder, name)) for name in _LANDMARKS):
                return folder
        return ""

    def sees_generated_names(self, path: str) -> bool:
        """Of a whole checkout, only the compiler and libgcc include the generated headers."""
        folder, root = self.compiler_folder, self._sources.root
        if is_test(path, root):
            return False
        return not folder or is_inside(path, folder) or is_inside(path, child(root, "libgcc"))

    def target_of(self, path: str) -> str:
        """Also for `common/config/arm/` and `libgcc/config/arm/`."""
        name = self._folder_name(path)
        return name if name in self._files else SHARED

    @property
    def targets(self) -> list[str]:
        return [target for target in self._files if target != SHARED]

    def inputs(self, target: str, foreign: Sequence[str] | None = None) -> Inputs:
        """A target may include another's files, as aarch64 does `../arm/types.md`. Pass
        those as `foreign` when they are known, to save the search."""
        paths = self._files.get(target, [])
        files = [path for path in paths if not path.endswith(_MODES_SUFFIX)]
        others = self._foreign_files(files) if foreign is None else foreign
        folder = self.compiler_folder
        rules = [(name, joined(folder, name)) for name in rule_files() if folder]
        return Inputs(
            tuple(files),
            tuple(others),
            tuple(rule for rule in rules if self.target_of(rule[1]) == target),
            child(folder, "machmode.def") if folder else "",
            tuple(path for path in paths if path.endswith(_MODES_SUFFIX)) if target else None,
        )

    def context_of(self, path: str) -> str:
        """A C++ file that includes about what the generated code does."""
        folder, target = parent_of(path), self.target_of(path)
        if suffix_of(path) == ".pd":
            stems = [child(folder, "gimple-match-head")]
        else:
            stems = [child(folder, target)] if target else []
            stems += [
                child(
                    self.compiler_folder or folder, "opts" if suffix_of(path) == ".opt" else "recog"
                )
            ]
        candidates = [stem + suffix for stem in stems for suffix in (".cc", ".c")]
        return next(filter(self._sources.text, candidates), candidates[0])

    def _folder_name(self, path: str) -> str:
        # Folders above the root count only when the root is itself inside `config`.
        start = len(self._sources.root) if self.compiler_folder else 0
        names: list[str] = _TARGET_FOLDER.findall(path, start)
        return names[-1] if names else SHARED

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """By target. A folder of `config` with no machine description is an operating system's."""
        endings = (*SUFFIXES, *(suffix.upper() for suffix in SUFFIXES), _MODES_SUFFIX)
        by_folder: dict[str, list[str]] = {SHARED: []}
        for path in self._sources.paths_ending(endings):
            if self.sees_generated_names(path):
                by_folder.setdefault(self._folder_name(path), []).append(path)
        files: dict[str, list[str]] = {SHARED: []}
        for name, paths in by_folder.items():
            is_target = any(suffix_of(path) == ".md" for path in paths)
            files.setdefault(name if is_target else SHARED, []).extend(paths)
        # Several front ends define `-Wall`. The compiler's own files come first, then C's.
        files[SHARED].sort(
            key=lambda path: (parent_of(path) != self.compiler_folder, "c-family" not in path)
        )
        return files

    def _foreign_files(self, own: list[str]) -> list[str]:
        found = list(own)
        for path in found:
            for include in _FOREIGN_INCLUDE.finditer(self._sources.text(path)):
                spelling = include[1].decode(errors="replace")
                other = joined(parent_of(path), spelling)
                if other not in found and other in self._files.get(self.target_of(other), ()):
                    found.append(other)
        return found[len(own) :]
