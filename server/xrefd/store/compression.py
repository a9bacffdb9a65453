"""Zstandard. Its contexts are costly to make and cannot be shared, so each thread has its own."""

import threading

import zstandard


class _Contexts(threading.local):
    def __init__(self) -> None:
        self.quick = zstandard.ZstdCompressor(level=1)
        self.tight = zstandard.ZstdCompressor(level=3)  # level 6 saves 5%, in twice the time
        self.decompressor = zstandard.ZstdDecompressor()


_contexts = _Contexts()


def compress(data: bytes, *, tight: bool = False) -> bytes:
    return (_contexts.tight if tight else _contexts.quick).compress(data)


def decompress(data: bytes) -> bytes:
    return _contexts.decompressor.decompress(data)
