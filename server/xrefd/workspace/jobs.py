"""What workers do with files. Each function takes a batch, and gives a result for each file."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.msgpack import encode

from xrefd.config.profile import Macros
from xrefd.cpp.syntax.includes import scan_includes
from xrefd.model.sources import C_SUFFIXES, suffix_of
from xrefd.store.postings import hash_keys
from xrefd.store.tree_index import includer_key
from xrefd.store.word_codes import word_codes
from xrefd.workspace.files import content_id
from xrefd.workspace.included import endings_of
from xrefd.workspace.machine import STALLED, die_after
from xrefd.workspace.reading import Source, read_source

if TYPE_CHECKING:
    from xrefd.cpp.syntax.reader import ParsedFacts

_Summary = TypeVar("_Summary")
_GROUP_BYTES = 200_000


class Parsing(NamedTuple):
    macros: Macros
    patience: float  # seconds of CPU for a file, and twice as many again for each MB; 0 for no end


class Failure(NamedTuple):
    reason: str


class Result(Struct, array_like=True, gc=False):
    """Of one file. An empty `content` means that it is gone."""

    content: bytes = b""
    stamp: int = 0
    failure: str = ""
    keys: bytes = b""  # first stage: the hashes of its words and of the headers it includes
    includes: bytes = b"\x90"  # first stage: a list, as MessagePack
    included: list[str] = []  # first stage: see `Listing.included`
    facts: bytes = b""  # second stage: a `FactsEntry`


def scan(codec: str, paths: Iterable[str]) -> list[Result]:
    """The first stage. Texts are hashed in groups that fit the processor's cache."""
    results: list[Result] = []
    texts: list[bytes] = []
    size = 0

    def add_words() -> None:
        for result, codes in zip(results[-len(texts) :], word_codes(texts), strict=True):
            result.keys += codes
        texts.clear()

    for path in paths:
        if size > _GROUP_BYTES:
            add_words()
            size = 0
        source = read_source(path, codec)
        results.append(_without_words(source) if source else Result())
        texts.append(source.text if source else b"")
        size += len(texts[-1])
    add_words()
    return results


def _without_words(source: Source) -> Result:
    includes = scan_includes(source.text)
    keys = hash_keys({includer_key(include.spelling) for include in includes})
    return Result(
        content_id(source),
        source.stamp,
        source.failure,
        keys,
        encode(includes),
        endings_of(includes),
    )


def extract(parsing: Parsing, codec: str, paths: Iterable[str]) -> list[Result]:
    """The second stage."""
    return [
        Result(content_id(source), facts=packed_facts(parsing, path, source.text))
        if (source := read_source(path, codec))
        else Result()
        for path in paths
    ]


def packed_facts(parsing: Parsing, path: str, text: bytes) -> bytes:
    """A `FactsEntry`."""
    from xrefd.store.packed_facts import pack, pack_failure

    [packed] = summarise(parsing, pack, [(path, text)])
    return pack_failure(packed.reason) if isinstance(packed, Failure) else packed


def summarise(
    parsing: Parsing,
    summary_of: Callable[["ParsedFacts"], _Summary],
    texts: Iterable[tuple[str, bytes]],
) -> list[_Summary | Failure]:
    """Bodies are parsed only if `summary_of` reads them."""
    from xrefd.cpp.syntax.grammars import TooSlow
    from xrefd.cpp.syntax.reader import read_facts

    def one(path: str, text: bytes) -> _Summary | Failure:
        try:
            with _bounded(parsing.patience * (1 + 2 * len(text) / 1e6)):
                return summary_of(read_facts(text, parsing.macros, suffix_of(path) in C_SUFFIXES))
        except RecursionError:
            return Failure("nested too deeply")
        except MemoryError:
            return Failure("needs too much memory")
        except TooSlow:
            return Failure(STALLED)
        except Exception as error:  # a fault of ours must cost this file only
            return Failure(f"the reader failed: {error!a:.200}")

    return [one(path, text) for path, text in texts]


@contextmanager
def _bounded(seconds: float) -> Iterator[None]:
    die_after(seconds)
    try:
        yield
    finally:
        die_after(0)
        gc.collect(0)  # all that is left of this file
