"""Just enough of an editor to time `xrefd serve`."""

import os
import queue
import subprocess
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bench.processes import cache_in, xrefd
from bench.questions import Question

_PATIENCE = 600
_QUIET_SECONDS = 2.0  # with no progress for this long, the server is idle
_ROWS = "rows"  # the token of partial results


class Answer(NamedTuple):
    seconds: float
    first_rows_seconds: float
    rows: int


class Server:
    def __init__(self, root: Path, cache: Path) -> None:
        self._root, self._last_id = root, 0
        self._opened: Path | None = None
        self._messages: queue.SimpleQueue[tuple[float, Any]] = queue.SimpleQueue()
        self._working: set[object] = set()
        self.process = subprocess.Popen(
            xrefd("serve"),
            cwd=root,
            env=os.environ | cache_in(cache),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {
            "window": {"workDoneProgress": True},
            "textDocument": {"references": {"container": True}},
        }
        start = {"processId": os.getpid(), "rootUri": root.as_uri(), "capabilities": capabilities}
        self._request("initialize", start)
        self._send(method="initialized", params={})

    def close(self) -> None:
        self._request("shutdown", None)
        self._send(method="exit")
        self.process.wait(_PATIENCE)

    def wait_until_idle(self) -> None:
        while True:
            try:
                self._next(_PATIENCE if self._working else _QUIET_SECONDS)
            except queue.Empty:
                return

    def open(self, file: Path) -> None:
        """One file is open at a time."""
        if file == self._opened:
            return
        if self._opened:
            self._send(method="textDocument/didClose", params=self._document())
        self._opened, text = file, (self._root / file).read_text(errors="replace")
        opened = self._document(languageId="cpp", version=1, text=text)
        self._send(method="textDocument/didOpen", params=opened)

    def insert_line(self, before: int, text: str, version: int) -> None:
        start = {"line": before, "character": 0}
        change = {"range": {"start": start, "end": start}, "text": text + "\n"}
        params = self._document(version=version) | {"contentChanges": [change]}
        self._send(method="textDocument/didChange", params=params)

    def references(self, question: Question, *, streamed: bool = False) -> Answer:
        self.open(question.file)
        params = self._document() | {
            "position": {"line": question.line, "character": question.column},
            "context": {"includeDeclaration": True},
        }
        return self._request(
            "textDocument/references", params | ({"partialResultToken": _ROWS} if streamed else {})
        )

    def _document(self, **more: object) -> dict[str, object]:
        assert self._opened
        return {"textDocument": {"uri": (self._root / self._opened).as_uri(), **more}}

    def _request(self, method: str, params: object) -> Answer:
        self._last_id += 1
        began, first_rows_at, count = time.perf_counter(), None, 0
        self._send(id=self._last_id, method=method, **({"params": params} if params else {}))
        while True:
            at, message = self._next(_PATIENCE)
            if message.get("method") == "$/progress" and message["params"]["token"] == _ROWS:
                first_rows_at = first_rows_at or at
                count += len(message["params"]["value"])
            elif "method" not in message:
                if "error" in message:
                    raise SystemExit(f"{method} {params}: {message['error']}")
                count += len(message["result"] or ())
                return Answer(at - began, (first_rows_at or at) - began, count)

    def _next(self, patience: float) -> tuple[float, Any]:
        at, message = self._messages.get(timeout=patience)
        method, params = message.get("method"), message.get("params")
        if method and "id" in message:
            is_settings = method == "workspace/configuration"
            self._send(
                id=message["id"], result=[None] * len(params["items"]) if is_settings else None
            )
        elif method == "$/progress" and params["token"] != _ROWS:
            has_ended = params["value"]["kind"] == "end"
            (self._working.discard if has_ended else self._working.add)(params["token"])
        return at, message

    def _send(self, **message: object) -> None:
        assert self.process.stdin
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _listen(self) -> None:
        assert self.process.stdout
        length = 0
        while line := self.process.stdout.readline():
            if line.lower().startswith(b"content-length:"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                message = msgspec.json.decode(self.process.stdout.read(length))
                self._messages.put((time.perf_counter(), message))
        self._messages.put((time.perf_counter(), {"error": "the server ended"}))
