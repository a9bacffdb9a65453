"""What is known about libraries and where they are kept, as data."""

import glob
import os
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

import msgspec
from msgspec import Struct

from xrefd.config.profile import data_path
from xrefd.model.paths import top_of


class Family(Struct, frozen=True, forbid_unknown_fields=True):
    """Libraries that are released together. A tree gets one version of them all."""

    name: str
    markers: dict[str, str]  # a header of each part, by its top folder. All need the first part
    packages: str = ""  # Debian's, for advice
    prefixes: tuple[str, ...] = ()  # the top folders of its headers
    prelude: tuple[str, ...] = ()  # with no top folder, its users include these first
    is_fallback: bool = False  # it is asked for any header that no other family claims
    unread: tuple[str, ...] = ()  # globs of includes that are not followed
    wrapped: tuple[str, ...] = ()  # C++ includes `<stdio.h>` as `<cstdio>`
    generated: dict[str, str] = {}  # by part, a header that a build makes from TableGen
    layouts: tuple[str, ...] = ("include",)  # include folders, below an installation or a checkout
    built: tuple[str, ...] = ()  # include folders, below a checkout's build folder
    checkouts: tuple[str, ...] = ()  # globs for the name of a checkout beside the tree
    cmake: tuple[str, ...] = ()  # keys of `CMakeCache.txt` that name a folder in it
    version_files: tuple[str, ...] = ()  # below an include folder
    version: str = ""  # a regular expression, for those files
    asked: str = ""  # a regular expression, for the version that a `CMakeLists.txt` wants
    installed: tuple[str, ...] = ()

    @property
    def marker(self) -> str:
        return next(iter(self.markers.values()))

    @property
    def entry(self) -> tuple[str, ...]:
        """The header that tells its users, if no top folder does."""
        return self.prelude[:1]


class _Places(Struct, frozen=True, forbid_unknown_fields=True):
    self_contained: tuple[str, ...]
    families: tuple[Family, ...]


@cache
def _places() -> _Places:
    with open(data_path("library", "places.toml"), "rb") as file:
        return msgspec.convert(tomllib.load(file), _Places)


def families() -> tuple[Family, ...]:
    return _places().families


def self_contained() -> tuple[str, ...]:
    """For a tree that holds one of these headers, no library is looked for."""
    return _places().self_contained


def header_meant(spelling: str) -> str | None:
    """None if it is one that is not read."""
    for family in families():
        if spelling.startswith("c") and spelling[1:] in family.wrapped:
            return spelling[1:] + ".h"
        if any(fnmatchcase(spelling, pattern) for pattern in family.unread):
            return None
    return spelling


def installations(family: Family) -> Iterator[str]:
    """The folders that exist. `XREFD_SYSROOT` stands for the top of the file system."""
    top = os.environ.get("XREFD_SYSROOT", "")
    for place in family.installed:
        if place.startswith("$"):
            variable = top_of(place) or place
            if not top and (start := os.environ.get(variable[1:])):
                yield from sorted(glob.glob(glob.escape(start) + place.removeprefix(variable)))
        else:
            yield from sorted(glob.glob(glob.escape(top) + place))
