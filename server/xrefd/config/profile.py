"""Knowledge of a code base's conventions, as data."""

import importlib.util
import os
import tomllib

import msgspec
from msgspec import Struct


class Macros(Struct, frozen=True, forbid_unknown_fields=True):
    """Macros whose shape does not give them away. Names may hold `*`."""

    attribute: tuple[str, ...] = ()  # stand for nothing: `GTY(())`, `LLVM_NODISCARD`
    loop: tuple[str, ...] = ()  # head a statement: `FOR_EACH_EDGE (e, ei, succs) ...`
    statement: tuple[str, ...] = ()  # take statements: `LLVM_DEBUG(a; b)`

    def __add__(self, other: "Macros") -> "Macros":
        return Macros(
            self.attribute + other.attribute,
            self.loop + other.loop,
            self.statement + other.statement,
        )


class Signs(Struct, frozen=True, forbid_unknown_fields=True):
    """What shows that a tree is built on the code base."""

    includes: tuple[str, ...] = ()  # how the spellings of its headers start
    build: tuple[str, ...] = ()  # phrases in the root's build files, in lower case and unspaced
    names: tuple[str, ...] = ()  # files and folders whose names hold one are looked at first


class UserFile(Struct, frozen=True):
    """A user's profile, free of mistakes. A language reads its own rules from the text."""

    path: str
    text: str


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    name: str = "none"
    markers: tuple[str, ...] = ()  # paths below the root, any of which selects the profile
    signs: Signs = Signs()
    macros: Macros = Macros()  # the only part that facts depend on
    casts: tuple[str, ...] = ()  # `f<T>(x)` is a T, behind a pointer if x is one
    bases: dict[str, str] = {}  # a class that only a build makes (may hold `*`): its base
    headers: dict[str, tuple[str, ...]] = {}  # a header that only a build makes: globs of sources
    passive_records: tuple[str, ...] = ()  # TableGen classes whose records matter only where named
    target: str = ""  # narrows per-target names to one target; from the user's settings
    file: UserFile | None = None  # that extends the built-in profile


def data_path(*parts: str) -> str:
    """A file under `grammars/`, wherever that is installed."""
    spec = importlib.util.find_spec("xrefd_grammars")
    assert spec and spec.origin, "xrefd_grammars ships with xrefd"
    return os.path.join(os.path.dirname(spec.origin), *parts)


def profile_names() -> list[str]:
    return sorted(os.listdir(data_path("profiles")))


def built_in_names() -> list[str]:
    return [*profile_names(), "none"]


def load_profile(name: str) -> Profile:
    if name == "none":
        return Profile()
    with open(data_path("profiles", name, "profile.toml"), "rb") as file:
        return msgspec.convert({"name": name, **tomllib.load(file)}, Profile)
