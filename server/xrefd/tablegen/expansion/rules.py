"""The shape of a profile's TableGen rules, whose keys docs/tablegen.md explains."""

import tomllib
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from xrefd.config.profile import Profile, UserFile, data_path, profile_names
from xrefd.model.derived import digest

ANY_SCOPE = "*"
_FILES = ("tablegen.toml", "mlir.toml")


class Selection(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    of: str
    excluding: str = ""


class Variable(Selection, frozen=True, kw_only=True):
    value: str


class NameRule(Selection, frozen=True, kw_only=True):
    scope: str
    names: tuple[str, ...]
    owner: str = ""
    kind: Literal[
        "enumerator", "global", "member", "function", "method", "class", "enum", "namespace"
    ] = "enumerator"
    same: bool = False
    once: bool = False
    each: str = ""
    items: str = ""
    when: str = ""
    unless: str = ""
    type: str | dict[str, str] = ""
    base: str | dict[str, str] = ""
    blueprint: str = ""
    holds: str = ""
    labels: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()


class Generator(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    rules: tuple[NameRule, ...]
    roots: tuple[str, ...] = ()
    holds: str = ""
    reach: Literal["tree", "folder", "words"] = "tree"
    mention: str = ""
    scopes: str = ""
    other_prefixes: str = ""
    variables: dict[str, Variable] = {}
    landmarks: dict[str, str] = {}
    outputs: tuple[str, ...] = ()
    blueprints: dict[str, str] = {}


class CodeRule(Struct, frozen=True, forbid_unknown_fields=True):
    of: tuple[str, ...]
    fields: tuple[str, ...]
    context: tuple[str, ...]
    prefix: str = "void f() { "
    suffix: str = "; }"


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    generators: tuple[Generator, ...] = ()
    code: tuple[CodeRule, ...] = ()
    digest: str = ""
    file: UserFile | None = None  # that some of them come from

    def __add__(self, other: "Rules") -> "Rules":
        both = digest((self.digest + other.digest).encode())
        return Rules(self.generators + other.generators, self.code + other.code, both)


def rules_for(profile: Profile) -> Rules:
    """TableGen belongs to LLVM, so LLVM's rules serve any tree whose profile has none."""
    return _load(profile.name) or _load("llvm") or Rules()


@cache
def _load(profile_name: str) -> Rules | None:
    if profile_name not in profile_names():
        return None
    rules = Rules()
    for name in _FILES:
        try:
            with open(data_path("profiles", profile_name, name), "rb") as file:
                rules += parse_rules(file.read())
        except FileNotFoundError:
            continue
    return rules if rules.digest else None


def parse_rules(text: bytes) -> Rules:
    return msgspec.convert({**tomllib.loads(text.decode()), "digest": digest(text)}, Rules)
