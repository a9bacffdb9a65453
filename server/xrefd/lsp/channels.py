"""The streams that lead to the editor. On a socket it is the editor that listens, as LSP has it."""

import os
import socket
from typing import BinaryIO, TypeAlias

from xrefd.model.errors import UserError

Streams: TypeAlias = tuple[BinaryIO, BinaryIO]  # from the editor, and to it


def standard_streams() -> Streams:
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray `print` must not reach the editor
    return streams


def local_port(port: int) -> Streams:
    return _connect(socket.AF_INET, ("127.0.0.1", port), f"port {port}")


def socket_file(path: str) -> Streams:
    if not hasattr(socket, "AF_UNIX"):
        raise UserError("this system has no socket files: use --stdio or --socket")
    return _connect(socket.AF_UNIX, path, path)


def _connect(family: int, address: str | tuple[str, int], shown: str) -> Streams:
    with socket.socket(family) as channel:  # it stays open for as long as its streams do
        try:
            channel.connect(address)
        except OSError as error:
            raise UserError(f"no editor listens at {shown}: {error.strerror or error}") from None
        if family == socket.AF_INET:  # or a reply would wait behind a progress report
            channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return channel.makefile("rb"), channel.makefile("wb")
