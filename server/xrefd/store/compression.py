"""Zstandard. Its contexts are costly to make and cannot be shared, so each thread has its own."""

import threading

import zstandard


class _Contexts(threading.local):
    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1)  # level 3 saves little, and is slower
        self.tight_compressor = zstandard.ZstdCompressor(level=5)
        self.decompressor = zstandard.ZstdDecompressor()


_contexts = _Contexts()


def compress(data: bytes, *, tightly: bool = False) -> bytes:
    """Source text and shards gain from a tighter compression."""
    return (_contexts.tight_compressor if tightly else _contexts.compressor).compress(data)


def decompress(data: bytes | memoryview) -> bytes:
    return _contexts.decompressor.decompress(data)
