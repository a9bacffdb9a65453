"""The editor: what it can do, and talking to it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from itertools import count
from typing import Any

from lsprotocol import types

from xrefd.lsp.connection import Connection, Json
from xrefd.lsp.params import Token
from xrefd.text import Encoding

_ENCODINGS: tuple[Encoding, ...] = ("utf-8", "utf-16", "utf-32")
_serials = count(1)


class Client:
    """Any thread may use it."""

    def __init__(self, connection: Connection, capabilities: Json) -> None:
        self._connection, self._capabilities = connection, capabilities
        offered = self.listed("general.positionEncodings")
        self.encoding: Encoding = next((e for e in offered if e in _ENCODINGS), "utf-16")

    def capability(self, dotted_name: str) -> Any:
        found: Any = self._capabilities
        for part in dotted_name.split("."):
            found = found.get(part) if isinstance(found, dict) else None
        return found

    def can(self, dotted_name: str) -> bool:
        return self.capability(dotted_name) is True

    def listed(self, dotted_name: str) -> list[Any]:
        found = self.capability(dotted_name)
        return found if isinstance(found, list) else []

    def show(self, message: str, level: types.MessageType = types.MessageType.Warning) -> None:
        params = {"type": level.value, "message": f"xrefd: {message}"}
        self._connection.notify(types.WINDOW_SHOW_MESSAGE, params)

    def log(self, message: str, level: types.MessageType = types.MessageType.Log) -> None:
        self._connection.notify(types.WINDOW_LOG_MESSAGE, {"type": level.value, "message": message})

    def notify(self, method: str, params: Json) -> None:
        self._connection.notify(method, params)

    def progress(self, token: Token, value: object) -> None:
        self._connection.notify(types.PROGRESS, {"token": token, "value": value})

    def ask(
        self,
        method: str,
        params: Json,
        on_result: Callable[[Any], object] = bool,
        on_refusal: Callable[[], object] = bool,
    ) -> None:
        """The callbacks run on the thread that reads messages, unless the reply is there first."""

        def settle(future: "Future[Any]") -> object:
            return on_refusal() if future.exception() else on_result(future.result())

        self._connection.send_request(method, params).add_done_callback(settle)


class WorkDone:
    """One progress bar. With no token from the client, it shows once the client accepts ours."""

    def __init__(
        self, client: Client, title: str, token: Token | None = None, *, cancellable: bool = False
    ) -> None:
        self.token = f"xrefd/{next(_serials)}" if token is None else token
        self._client = client
        self._lock = threading.Lock()
        self._is_shown = token is not None
        self._percentage = 0
        self._held: dict[str, Json] = {}  # the last of each kind
        self._send({"kind": "begin", "title": title, "cancellable": cancellable, "percentage": 0})
        if token is None and client.can("window.workDoneProgress"):
            client.ask(types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": self.token}, self._show)

    def report(self, message: str, percentage: int) -> None:
        """The bar never runs backwards, though the work may start over."""
        self._percentage = max(self._percentage, percentage)
        self._send({"kind": "report", "message": message, "percentage": self._percentage})

    def end(self) -> None:
        self._send({"kind": "end"})

    def _send(self, value: Json) -> None:
        with self._lock:
            if self._is_shown:
                self._client.progress(self.token, value)
            else:
                self._held[value["kind"]] = value

    def _show(self, _: object) -> None:
        with self._lock:
            self._is_shown = True
            for value in self._held.values():
                self._client.progress(self.token, value)
