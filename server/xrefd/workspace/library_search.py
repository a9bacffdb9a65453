"""Finding the copies of a library on this machine. Files are read, and nothing is run."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from xrefd.config.files import read_config
from xrefd.config.library_places import Family, installations
from xrefd.model.errors import UserError
from xrefd.model.paths import child, folders_above, joined, parent_of, parts_of, resolved

_BUILD_FOLDERS = ("build*", "cmake-build*", "build/*", "out/*", "out/build/*")
_LONGEST_CLIMB = 4  # from `lib/cmake/mlir` to the top of an installation
_LARGEST_CACHE = 8 << 20


class Copy(NamedTuple):
    """One installation or checkout."""

    folders: tuple[str, ...]  # to include from
    why: str


def has_header(folders: Iterable[str], spelling: str) -> bool:
    return "\0" not in spelling and any(os.path.isfile(joined(f, spelling)) for f in folders)


def parts_in(family: Family, folder: str) -> list[str]:
    return [part for part, marker in family.markers.items() if has_header([folder], marker)]


def folders_of(family: Family, top: str) -> tuple[str, ...]:
    """The include folders of an installation or a checkout, with those of a checkout's build."""
    if parts_in(family, top):
        return (top,)
    layouts = (joined(top, layout) for layout in family.layouts)
    folders = [folder for folder in layouts if parts_in(family, folder)]
    if folders and family.built and joined(top, "include") not in folders:
        builds = (cache for cache in _cmake_caches(top) if _built(family, parent_of(cache)))
        if cache := next(builds, None):
            folders += _built(family, parent_of(cache))
    return tuple(folders)


def version_of(family: Family, folders: Iterable[str]) -> str:
    """From a file that states it, else from a folder's name such as `llvm-19`. May be empty."""
    folders = list(folders)
    for path in (joined(folder, name) for name in family.version_files for folder in folders):
        if found := re.search(family.version, _text(path)):
            return found[1]
    for part in (part for folder in folders for part in reversed(parts_of(folder)[-4:])):
        if found := re.fullmatch(rf"(?i)(?:(?:{family.name})[-@_]?)?(\d+)(?:\.\d+)*", part):
            return found[1]
    return ""


def configured(family: Family, root: str) -> Iterator[Copy]:
    """What the tree's own build was set up with."""
    for cache in _cmake_caches(root) if family.cmake else ():
        entries = _cmake_entries(cache)
        keys = [key for key in family.cmake if os.path.isabs(entries.get(key, ""))]
        found = {key: folders for key in keys if (folders := _around(family, entries[key]))}
        if found:
            every = dict.fromkeys(folder for folders in found.values() for folder in folders)
            yield Copy(tuple(every), f"{next(iter(found))} in {cache}")


def checked_out(family: Family, root: str) -> Iterator[Copy]:
    """Around the tree, or beside it."""
    if not family.checkouts:
        return
    for above in list(folders_above(root))[:_LONGEST_CLIMB]:
        if (folders := folders_of(family, above)) and joined(above, "include") not in folders:
            yield Copy(folders, "the checkout that holds the tree")
    for name in family.checkouts:
        for top in sorted(glob.glob(child(glob.escape(parent_of(root)), name))):
            if top != root and (folders := folders_of(family, top)):
                yield Copy(folders, "a checkout beside the tree")


def installed(family: Family) -> Iterator[Copy]:
    seen = set()
    for top in installations(family):
        folders = folders_of(family, joined(top))
        markers = (joined(f, marker) for f in folders for marker in family.markers.values())
        if (real := frozenset(resolved(m) for m in markers if os.path.isfile(m))) not in seen:
            seen.add(real)
            if folders:
                yield Copy(folders, "installed")


def _around(family: Family, folder: str) -> tuple[str, ...]:
    """The include folders of the installation, or of the build, that holds the folder."""
    folder = joined(folder)
    for top in [folder, *folders_above(folder)][: _LONGEST_CLIMB + 1]:
        if source := _cmake_entries(child(top, "CMakeCache.txt")).get("CMAKE_HOME_DIRECTORY"):
            tops = (joined(top, source, ".."), joined(top, source))
            found = next(filter(None, (folders_of(family, each) for each in tops)), ())
            own = [each for each in found if not _is_built(each)]
            return (*own, *_built(family, top)) if own else ()
        if folders := folders_of(family, top):
            return folders
    return ()


def _is_built(folder: str) -> bool:
    above = list(folders_above(folder))[:3]
    return any(os.path.isfile(child(each, "CMakeCache.txt")) for each in above)


def _built(family: Family, build: str) -> list[str]:
    return [folder for layout in family.built if os.path.isdir(folder := joined(build, layout))]


def _cmake_caches(top: str) -> Iterator[str]:
    for folder in (".", *_BUILD_FOLDERS):
        for path in sorted(glob.glob(f"{glob.escape(top)}/{folder}/CMakeCache.txt")):
            yield joined(path)


def _cmake_entries(cache: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\w+):\w+=([^\0\r\n]+)", _text(cache)))


def _text(path: str) -> str:
    with suppress(UserError):
        return (read_config(path, _LARGEST_CACHE) or b"").decode(errors="replace")
    return ""
