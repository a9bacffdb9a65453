"""Which built-in profile fits a tree. It needs no index, and reads a bounded part of the tree."""

import heapq
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from xrefd.config.files import read_start
from xrefd.config.profile import Profile, load_profile, profile_names
from xrefd.model.paths import child, prefix_of
from xrefd.model.sources import CPP_SUFFIXES, is_test, suffix_of

_MOST_FOLDERS = 100
_MOST_ENTRIES = 2000  # of one folder
_MOST_SOURCES = 60
_SOURCES_A_FOLDER = 3
_SOURCE_BYTES = 8 << 10  # includes come first
_BUILD_BYTES = 128 << 10
_BUILD_FILES = (
    *(".gitmodules", "CMakeLists.txt", "Makefile", "GNUmakefile", "meson.build", "configure.ac"),
    *("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", "compile_flags.txt"),
)
_SAMPLED_SUFFIXES = CPP_SUFFIXES | {".td"}
_INCLUDE = re.compile(r'include[ \t]*["<]([^">\n]*)')
_LINE_BEFORE_INCLUDE = re.compile(r"[ \t]*#?[ \t]*")


def detect_profile(root: str, *, shallow: bool = False) -> Profile:
    """That of the code base which the tree is, or else of one that it is built on."""
    profiles = [load_profile(name) for name in profile_names()]
    for profile in profiles:
        if any(os.path.exists(child(root, marker)) for marker in profile.markers):
            return profile
    used = _named_by_build(root, profiles) or _named_by_sources(root, profiles, shallow)
    # `headers` stand for files of the code base's own tree. Here, `config.h` is the user's.
    return msgspec.structs.replace(used, headers={}) if used else Profile()


def _named_by_build(root: str, profiles: Sequence[Profile]) -> Profile | None:
    for name in _BUILD_FILES:
        lines = _start_of(child(root, name), _BUILD_BYTES).lower().splitlines()
        text = "".join("".join(line.partition("#")[0].split()) + "\n" for line in lines)
        for profile in profiles:
            if any(phrase in text for phrase in profile.signs.build):
                return profile
    return None


def _named_by_sources(root: str, profiles: Sequence[Profile], shallow: bool) -> Profile | None:
    hints = [hint for profile in profiles for hint in profile.signs.names]
    for path in islice(_sample(root, hints, 1 if shallow else _MOST_FOLDERS), _MOST_SOURCES):
        text = _start_of(path, _SOURCE_BYTES)
        for found in _INCLUDE.finditer(text):
            for profile in profiles:
                if found[1].startswith(profile.signs.includes) and _starts_line(text, found):
                    return profile
    return None


def _starts_line(text: str, found: re.Match[str]) -> bool:
    start = text.rfind("\n", 0, found.start()) + 1
    return _LINE_BEFORE_INCLUDE.fullmatch(text, start, found.start()) is not None


def _sample(root: str, hints: Sequence[str], most_folders: int) -> Iterator[str]:
    """A few sources of each folder: first where a name holds a hint, then from the top down."""

    def rank(name: str) -> int:
        return -any(hint in name.lower() for hint in hints)

    waiting = [(0, 0, root)]
    for _ in range(most_folders):
        if not waiting:
            return
        promise, depth, folder = heapq.heappop(waiting)
        folders, files = _entries_of(folder)
        sources = sorted((rank(n), n) for n in files if suffix_of(n) in _SAMPLED_SUFFIXES)
        yield from (child(folder, name) for _, name in sources[:_SOURCES_A_FOLDER])
        for name in folders:
            below = child(folder, name)
            if not name.startswith(".") and not is_test(prefix_of(below), root):
                heapq.heappush(waiting, (promise + rank(name), depth + 1, below))


def _entries_of(folder: str) -> tuple[list[str], list[str]]:
    folders: list[str] = []
    files: list[str] = []
    try:
        with os.scandir(folder) as entries:
            for entry in islice(entries, _MOST_ENTRIES):
                (folders if entry.is_dir(follow_symlinks=False) else files).append(entry.name)
    except OSError:
        pass  # the tree's listing reports it
    return folders, files


def _start_of(path: str, size: int) -> str:
    """Signs are ASCII, which is what any encoding leaves once its marks and nulls are gone."""
    text = read_start(path, size).replace(b"\0", b"").replace(b"\r", b"\n")
    return text.decode("ascii", "ignore")
