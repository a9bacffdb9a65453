"""What is known about libraries and where they are kept, as data."""

import glob
import os
import tomllib
from collections.abc import Iterator
from functools import cache

import msgspec
from msgspec import Struct

from xrefd.config.profile import data_path

NO_LIBRARIES = "none"  # among the folders that the user names: look for no others


class Family(Struct, frozen=True, forbid_unknown_fields=True):
    """Libraries that are released together. A tree gets one version of them all."""

    name: str
    markers: dict[str, str]  # a header of each part, by its top folder. All need the first part
    prefixes: tuple[str, ...] = ()  # the top folders of its headers
    layouts: tuple[str, ...] = ("include",)  # include folders, below an installation or a checkout
    built: tuple[str, ...] = ()  # include folders, below a checkout's build folder
    checkouts: tuple[str, ...] = ()  # globs for the name of a checkout beside the tree
    cmake: tuple[str, ...] = ()  # keys of `CMakeCache.txt` that name a folder in it
    version_files: tuple[str, ...] = ()  # below an include folder
    version: str = ""  # a regular expression, for those files
    installed: tuple[str, ...] = ()


class _Places(Struct, frozen=True, forbid_unknown_fields=True):
    families: tuple[Family, ...]


@cache
def families() -> tuple[Family, ...]:
    with open(data_path("library", "places.toml"), "rb") as file:
        return msgspec.convert(tomllib.load(file), _Places).families


def installations(family: Family) -> Iterator[str]:
    """The folders that exist. `XREFD_SYSROOT` stands for the top of the file system."""
    top = os.environ.get("XREFD_SYSROOT", "")
    for place in family.installed:
        if place.startswith("$"):
            variable, slash, below = place[1:].partition("/")
            if top or not (start := os.environ.get(variable)):
                continue
            yield from sorted(glob.glob(glob.escape(start) + slash + below))
        else:
            yield from sorted(glob.glob(glob.escape(top) + place))
