"""JSON-RPC over a pair of streams: pygls, mended where it leaves a request unanswered."""

import json
import logging
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, TypeAlias

from msgspec import to_builtins
from msgspec.json import encode
from pygls import io_
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcParseError
from pygls.protocol import JsonRPCProtocol

Json: TypeAlias = dict[str, Any]
RequestId: TypeAlias = int | str

MAX_MESSAGE_BYTES = 256 << 20  # the largest file that is read, with every character escaped
_LENGTH = re.compile(rb"content-length\s*:\s*(\d{1,18})\s*\Z", re.IGNORECASE)
_log = logging.getLogger(__name__)


class Connection(JsonRPCProtocol):
    """pygls's own dispatch drops malformed requests and those that follow `shutdown`, and its
    encoder is slow. So messages are handed over as plain JSON, and msgspec writes them.

    Any thread may send. `on_call` gets a method, its parameters, and an id if it is a request.
    """

    def __init__(
        self, output: BinaryIO, on_call: Callable[[str, Any, RequestId | None], object]
    ) -> None:
        unused: Any = None  # only the parts that are replaced need a server and a converter
        super().__init__(unused, unused)
        self._output, self._on_call = output, on_call
        self._writing = threading.Lock()

    def listen(self, source: BinaryIO) -> None:
        """Returns at the end of the input."""
        silent = logging.Logger("pygls", logging.CRITICAL)
        io_.run(threading.Event(), _Reader(source), self, silent, self._on_unreadable)

    def reply(self, request_id: RequestId, result: object) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "result": result})

    def refuse(self, request_id: RequestId | None, error: JsonRpcException) -> None:
        failure = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "error": failure})

    def structure_message(self, data: Json) -> Json:
        return data

    def handle_message(self, message: Any) -> None:
        if not isinstance(message, dict):
            self.refuse(None, JsonRpcInvalidRequest("a message must be a JSON object"))
            return
        method, given_id = message.get("method"), message.get("id")
        request_id = given_id if type(given_id) in (int, str) else None
        if method is None and ("result" in message or "error" in message):
            self._settle(request_id, message)
        elif message.get("jsonrpc") != self.VERSION or not isinstance(method, str):
            self.refuse(request_id, JsonRpcInvalidRequest('expected "jsonrpc": "2.0" and a method'))
        elif "id" in message and request_id is None:
            self.refuse(None, JsonRpcInvalidRequest("an id must be an integer or a string"))
        else:
            self._on_call(method, message.get("params"), request_id)

    def _settle(self, request_id: RequestId | None, response: Json) -> None:
        future = None if request_id is None else self._request_futures.get(request_id)
        if future is not None and response.get("error") is not None:
            future.set_exception(JsonRpcInvalidRequest(str(response["error"])))
        elif future is not None:
            future.set_result(response.get("result"))

    def _on_unreadable(self, error: Exception, _: object) -> None:
        if isinstance(error, ValueError | RecursionError):
            self.refuse(None, JsonRpcParseError(f"the message is not JSON: {error}"))
        else:
            _log.error("a message could not be handled", exc_info=error)

    def _send_data(self, data: Any) -> None:
        try:
            body = encode(data)
        except UnicodeEncodeError:  # a file's name, or the client's own text, is not Unicode
            body = json.dumps(to_builtins(data)).encode()
        # When the editor has gone, the end of the input stops the server.
        with self._writing, suppress(OSError, ValueError):
            self._output.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self._output.flush()


class _Reader:
    """pygls knows one spelling of the length's header, and never recovers from another."""

    def __init__(self, source: BinaryIO) -> None:
        self._source = source

    def readline(self) -> bytes:
        line = self._source.readline(MAX_MESSAGE_BYTES)
        # The header may follow a body whose own length was missing or too short.
        found = _LENGTH.search(line[-100:])
        return b"Content-Length: %d\r\n" % int(found[1]) if found else line

    def read(self, n: int) -> bytes:
        return self._source.read(n) if n <= MAX_MESSAGE_BYTES else b"too long"
