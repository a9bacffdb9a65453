"""What the indexer asks of a worker, and the work itself."""

import os
import struct
from collections.abc import Iterable
from typing import IO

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
from xrefd.workspace.machine import STALLED
from xrefd.workspace.reading import Source, read_source

_LENGTH = struct.Struct("<Q")
_GROUP_BYTES = 200_000


class Job(Struct, array_like=True):
    paths: list[bytes]
    codec: str = ""  # of the files that are not Unicode
    macros: Macros | None = None  # given in the second stage, which reads facts
    patience: float = 0.0  # seconds of CPU for a file, and twice as many again for each MB


class Result(Struct, array_like=True, gc=False):
    """Of one file. An empty `content` means that it is gone."""

    content: bytes = b""
    stamp: int = 0
    failure: str = ""
    keys: bytes = b""  # first stage: the hashes of its words and of the headers it includes
    includes: bytes = b"\x90"  # first stage: a list, as MessagePack
    included: list[str] = []  # first stage: see `Listing.included`
    facts: bytes = b""  # second stage: a `FactsEntry`


def scan(paths: Iterable[bytes], codec: str) -> list[Result]:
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
        source = read_source(os.fsdecode(path), codec)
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


def extract(path: bytes, source: Source | None, macros: Macros) -> Result:
    if source is None:
        return Result()
    return Result(content_id(source), facts=packed_facts(os.fsdecode(path), source.text, macros))


def packed_facts(path: str, text: bytes, macros: Macros) -> bytes:
    """A `FactsEntry`."""
    from xrefd.cpp.syntax.grammars import TooSlow
    from xrefd.cpp.syntax.reader import read_facts
    from xrefd.store.packed_facts import pack, pack_failure

    try:
        return pack(read_facts(text, macros, suffix_of(path) in C_SUFFIXES))
    except RecursionError:
        return pack_failure("nested too deeply")
    except MemoryError:
        return pack_failure("needs too much memory")
    except TooSlow:
        return pack_failure(STALLED)
    except Exception as error:  # a fault of ours must cost this file only
        return pack_failure(f"the reader failed: {error!a:.200}")


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(_LENGTH.pack(len(message)))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """None when the other process has ended."""
    header = stream.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        return None
    (length,) = _LENGTH.unpack(header)
    message = stream.read(length)
    return message if len(message) == length else None
