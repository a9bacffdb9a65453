"""The keys of stored entries. Each covers the code that made its value, so that a changed
program never reads what another one wrote."""

import os
import sys
from functools import cache
from hashlib import sha256
from importlib.util import find_spec

import msgspec

from xrefd.config.profile import Macros, data_path
from xrefd.model.languages import PACKAGES

DIGEST_BYTES = 16
# A key's first byte says what it names.
FACTS, DERIVED, TREE, LAST_USE, PIECE = b"f", b"d", b"t", b"u", b"p"
TABLE, LATEST_TABLE, RECENT_TABLES, SNAPSHOT, TEXT = b"r", b"l", b"w", b"n", b"s"

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_PARSERS = ("tree_sitter", "tree_sitter_c", "tree_sitter_cpp")


def digest(*parts: bytes | memoryview) -> bytes:
    hasher = sha256()
    for part in parts:
        hasher.update(part)
    return hasher.digest()[:DIGEST_BYTES]


def reader_version() -> bytes:
    """Changes with any code that turns bytes into stored facts."""
    data = (
        "model/facts.py",
        "model/terms.py",
        "model/symbols.py",
        "model/sources.py",
        "store/packed_facts.py",
    )
    sources = _sources("cpp/syntax", "text.py", *data)
    return digest(*sources, *map(_library_version, _PARSERS))


def reader_id(version: bytes, macros: Macros) -> bytes:
    return digest(version, msgspec.msgpack.encode(macros))


def facts_key(reader: bytes, content: bytes, is_c: bool) -> bytes:
    return FACTS + reader[:7] + (b"c" if is_c else b"+") + content


def derived_key(key: str) -> bytes:
    return DERIVED + digest(_expander_version(), key.encode(errors="surrogatepass"))


def tree_key(identity: str) -> bytes:
    """The identity names a root and the rules that pick its files."""
    return tree_prefix() + digest(identity.encode(errors="surrogatepass"))


@cache
def tree_prefix() -> bytes:
    sources = _sources(
        "store",
        "workspace",
        "text.py",
        "decoding.py",
        "cpp/syntax/includes.py",
        "model/sources.py",
        "model/paths.py",
    )
    return TREE + digest(sys.byteorder.encode(), _library_version("chardet"), *sources)[:8]


@cache
def binder_version() -> bytes:
    """Changes with any code or data that decides what a use is bound to."""
    dialects = [package.removeprefix("xrefd.") for package in PACKAGES]
    code = _sources("cpp", "model", "config", "semantics", "workspace", "store", *dialects)
    data = [path for name in ("library", "profiles") for path in _files_under(data_path(name))]
    return digest(tree_prefix(), *code, *map(_read, data))


@cache
def _expander_version() -> bytes:
    dialects = [package.removeprefix("xrefd.") for package in PACKAGES]
    cpp = "cpp/syntax", "cpp/macros", "cpp/binding/expansions.py"
    return digest(*_sources(*cpp, "model", "store/compression.py", *dialects))


def _sources(*names: str) -> list[bytes]:
    paths = []
    for name in names:
        place = os.path.join(_PACKAGE, name)
        paths += [place] if name.endswith(".py") else _files_under(place, ".py")
    return list(map(_read, paths))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:  # an upgrade is under way
        return b"gone"


def _files_under(folder: str, suffix: str = "") -> list[str]:
    return sorted(
        os.path.join(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(suffix)
    )


def _library_version(package: str) -> bytes:
    """The sizes of its files: `importlib.metadata` takes longer than a whole query."""
    spec = find_spec(package)
    if not spec or not spec.origin:
        return b""
    with os.scandir(os.path.dirname(spec.origin)) as entries:
        sizes = [(entry.name, entry.stat().st_size) for entry in entries if entry.is_file()]
    return repr(sorted(sizes)).encode()
