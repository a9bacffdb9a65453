"""Finding the copies of a library on this machine. Files are read, and nothing is run."""

import glob
import os
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from xrefd.config.files import read_config
from xrefd.config.library_places import Family, families, installations
from xrefd.model.errors import UserError
from xrefd.model.paths import (
    child,
    folders_above,
    is_inside,
    joined,
    name_of,
    parent_of,
    parts_of,
    resolved,
)

_BUILD_FOLDERS = ("build*", "cmake-build*", "build/*", "out/*", "out/build/*")
_LONGEST_CLIMB = 4  # from `lib/cmake/mlir` to the top of an installation
_LARGEST_FILE = 8 << 20


class Copy(NamedTuple):
    """One installation or checkout."""

    folders: tuple[str, ...]  # to include from
    why: str


def has_header(folders: Iterable[str], spelling: str) -> bool:
    return "\0" not in spelling and any(os.path.isfile(joined(f, spelling)) for f in folders)


def header_text(folders: Iterable[str], spelling: str) -> bytes:
    return next(filter(None, (_bytes(joined(folder, spelling)) for folder in folders)), b"")


def may_belong(family: Family, folder: str) -> bool:
    """A build's include folder has a part's top folder, but none of its sources."""
    return any(os.path.isdir(joined(folder, top)) for top in family.prefixes) or bool(
        parts_in(family, folder)
    )


def parts_in(family: Family, folder: str) -> list[str]:
    """In a folder named `include`, a part's top folder is sign enough."""
    tops = family.prefixes if name_of(folder) == "include" else ()
    return [
        part
        for part, marker in family.markers.items()
        if has_header([folder], marker) or (part in tops and os.path.isdir(child(folder, part)))
    ]


def folders_of(family: Family, top: str) -> tuple[str, ...]:
    """The include folders of an installation or a checkout, with those of a checkout's build."""
    if parts_in(family, top):
        return (top,)
    if family.is_fallback:
        globs = (layout.format(machine=platform.machine()) for layout in family.layouts)
        found = [
            joined(f) for each in globs for f in sorted(glob.glob(f"{glob.escape(top)}/{each}"))
        ]
        return tuple(found) if has_header(found, family.marker) else ()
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
            return ".".join(found.groups())
    if not family.version:
        return ""
    for part in (part for folder in folders for part in reversed(parts_of(folder)[-4:])):
        if found := re.fullmatch(rf"(?i)(?:(?:{family.name})[-@_]?)?(\d\d?\d?)(?:\.\d+)*", part):
            return found[1]
    return ""


def submodules(root: str) -> list[str]:
    """Those that are checkouts of a library."""
    named = re.findall(
        r'(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\0\r\n]*[^"\0\s])', _text(child(root, ".gitmodules"))
    )
    tops = (top for path in named if is_inside(top := joined(root, path), root))
    return [top for top in tops if any(_is_checkout(family, top) for family in families())]


def _is_checkout(family: Family, top: str) -> bool:
    """A project that is built on a library may have an `include/mlir` of its own."""
    folders = folders_of(family, top) if family.checkouts else ()
    return has_header(folders, family.marker) or not {*folders} <= {child(top, "include")}


def version_asked(family: Family, root: str) -> str:
    """By the tree's `CMakeLists.txt`. May be empty."""
    found = family.asked and re.search(family.asked, _text(child(root, "CMakeLists.txt")))
    return found[1] if found else ""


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
    seen: set[str] = set()
    for top in installations(family):
        folders = folders_of(family, joined(top))
        markers = (joined(f, marker) for f in folders for marker in family.markers.values())
        real = set(map(resolved, filter(os.path.isfile, markers)))
        if not real <= seen:  # `/usr/include/llvm` may be a link to one of the others
            seen |= real
            yield Copy(folders, "installed")


def _around(family: Family, folder: str) -> tuple[str, ...]:
    """The include folders of the installation, or of the build, that holds the folder."""
    folder = joined(folder)
    for top in [folder, *folders_above(folder)][: _LONGEST_CLIMB + 1]:
        source = _cmake_entries(child(top, "CMakeCache.txt")).get("CMAKE_HOME_DIRECTORY")
        if source and family.built:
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
    return _bytes(path).decode(errors="replace")


def _bytes(path: str) -> bytes:
    with suppress(UserError):
        return read_config(path, _LARGEST_FILE) or b""
    return b""
