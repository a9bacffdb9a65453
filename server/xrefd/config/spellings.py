"""The shape of a profile's `spellings.toml`, whose keys docs/targets.md explains."""

import tomllib
from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct

from xrefd.config.profile import data_path, profile_names


class _Rule(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Link(_Rule, frozen=True):
    field: str
    relation: str
    inverse: str
    follow: Literal["forward", "backward", "never"] = "never"


class RecordRule(_Rule, frozen=True):
    """How the TableGen records of a class are typed."""

    generators: tuple[str, ...]
    of: str
    sort: Literal["flag", "dotted", "message", "substitution"]
    spellings: tuple[str, ...]
    otherwise: tuple[str, ...] = ()
    each: str = ""
    links: tuple[Link, ...] = ()
    merges: bool = False
    has_faces: bool = True
    holds: str = ""
    starts: str = ""
    owner: str = ""
    suffixes: str = ""
    tag: str = ""
    tags: dict[str, tuple[str, ...]] = {}


class VariableRule(_Rule, frozen=True):
    """C++ variables whose constructor is given the name of a flag."""

    word: str
    types: str
    values: str = ""
    joined: str = ""
    links: dict[str, str] = {}


class Member(_Rule, frozen=True):
    """`{}` stands for what the members of a family share."""

    relation: str
    name: str
    pattern: str
    files: tuple[str, ...] = ()


class Family(_Rule, frozen=True):
    file: str
    pattern: str
    members: tuple[Member, ...]


class Calls(_Rule, frozen=True):
    """Where GCC's messages are."""

    folders: tuple[str, ...]
    functions: str
    appended: str = ""


class Spellings(_Rule, frozen=True):
    rewrites: tuple[tuple[str, str], ...] = ()
    negation: tuple[tuple[str, str], ...] = ()
    records: tuple[RecordRule, ...] = ()
    variables: tuple[VariableRule, ...] = ()
    families: tuple[Family, ...] = ()
    structures: dict[str, str] = {}
    calls: tuple[Calls, ...] = ()


@cache
def spellings_for(profile_name: str) -> Spellings:
    """A profile that has none gets those of all the others."""
    tables = {name: _table(name) for name in profile_names()}
    merged = tables.get(profile_name) or {}
    for table in () if merged else tables.values():
        for key, value in table.items():
            known = merged.get(key, type(value)())
            merged[key] = known | value if isinstance(value, dict) else known + value
    return msgspec.convert(merged, Spellings)


def _table(profile_name: str) -> dict[str, Any]:
    try:
        with open(data_path("profiles", profile_name, "spellings.toml"), "rb") as file:
            return tomllib.load(file)
    except FileNotFoundError:
        return {}
