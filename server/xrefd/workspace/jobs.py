"""What the indexer asks of a worker, and the work itself."""

import os
import struct
from typing import IO

from msgspec import Struct
from msgspec.msgpack import encode

from xrefd.config.profile import Macros
from xrefd.model.sources import C_SUFFIXES, suffix_of
from xrefd.store.postings import hash_keys
from xrefd.store.tree_index import includer_key
from xrefd.syntax.cpp.includes import scan_includes
from xrefd.workspace.files import content_id
from xrefd.workspace.reading import Source
from xrefd.workspace.words import words_of

_LENGTH = struct.Struct("<Q")


class Job(Struct, array_like=True):
    paths: list[bytes]
    macros: Macros | None = None  # given in the second stage, which reads facts
    patience: float = 0.0  # seconds of CPU for a file, and twice as many again for each MB


class Result(Struct, array_like=True, gc=False):
    """Of one file. An empty `content` means that it is gone."""

    content: bytes = b""
    stamp: int = 0
    failure: str = ""
    keys: bytes = b""  # first stage: the hashes of its words and of the headers it includes
    includes: bytes = b"\x90"  # first stage: a list, as MessagePack
    facts: bytes = b""  # second stage: a `FactsEntry`


def scan(source: Source | None) -> Result:
    if source is None:
        return Result()
    includes = scan_includes(source.text)
    keys = words_of(source.text)
    keys.update([includer_key(include.spelling) for include in includes])
    return Result(
        content_id(source), source.stamp, source.failure, hash_keys(keys), encode(includes)
    )


def extract(path: bytes, source: Source | None, macros: Macros) -> Result:
    from xrefd.store.packed_facts import pack, pack_failure
    from xrefd.syntax.cpp.reader import read_facts

    if source is None:
        return Result()
    try:
        facts = pack(read_facts(source.text, macros, suffix_of(os.fsdecode(path)) in C_SUFFIXES))
    except RecursionError:
        facts = pack_failure("nested too deeply")
    except MemoryError:
        facts = pack_failure("needs too much memory")
    except Exception as error:  # a fault of ours must cost this file only
        facts = pack_failure(f"the reader failed: {error!a:.200}")
    return Result(content_id(source), facts=facts)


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
