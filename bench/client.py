"""Just enough of an editor to time a language server."""

import os
import queue
import subprocess
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

import msgspec

from bench.processes import Command, cache_in, xrefd
from bench.questions import Question

_PATIENCE = 600
_QUIET_SECONDS = 2.0  # with no progress for this long, the server is idle


class Answer(NamedTuple):
    seconds: float
    rows: int


class Server:
    def __init__(self, root: Path, cache: Path, command: Command = ()) -> None:
        """xrefd's own linker is switched off: the tree is linked, and is not saved to."""
        self._root, self._last_id = root, 0
        self._versions: dict[Path, int] = {}  # of the open files
        self._messages: queue.SimpleQueue[tuple[float, Any]] = queue.SimpleQueue()
        self._last_result: Any = None
        self._working: set[object] = set()
        self.process = subprocess.Popen(
            command or xrefd("serve"),
            cwd=root,
            env=os.environ | cache_in(cache),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if command else None,
        )
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {
            "window": {"workDoneProgress": True},
            "textDocument": {"references": {"container": True}},
        }
        start = {"processId": os.getpid(), "rootUri": root.as_uri(), "capabilities": capabilities}
        self._request("initialize", start | {"initializationOptions": {"link": False}})
        self._send(method="initialized", params={})

    def close(self) -> None:
        self._request("shutdown", None)
        self._send(method="exit")
        self.process.wait(_PATIENCE)

    def wait_until_idle(self) -> float:
        """Returns the `perf_counter` of the last message."""
        at = time.perf_counter()
        while True:
            try:
                at, _ = self._next(_PATIENCE if self._working else _QUIET_SECONDS)
            except queue.Empty:
                return at

    def open(self, file: Path, *, alone: bool = True) -> None:
        if file in self._versions:
            return
        for other in list(self._versions) if alone else ():
            self._send(method="textDocument/didClose", params=self._document(other))
            del self._versions[other]
        self._versions[file], text = 1, (self._root / file).read_text(errors="replace")
        opened = self._document(file, languageId="cpp", version=1, text=text)
        self._send(method="textDocument/didOpen", params=opened)

    def insert_line(self, file: Path, before: int, text: str) -> None:
        start = {"line": before, "character": 0}
        change = {"range": {"start": start, "end": start}, "text": text + "\n"}
        self._versions[file] += 1
        params = self._document(file, version=self._versions[file]) | {"contentChanges": [change]}
        self._send(method="textDocument/didChange", params=params)

    def references(self, question: Question) -> Answer:
        params = self._cursor(question) | {"context": {"includeDeclaration": True}}
        return self._request("textDocument/references", params)

    def declaration(self, question: Question) -> tuple[Path, int]:
        """Its file and line."""
        self._request("textDocument/declaration", self._cursor(question))
        place = self._last_result[0]
        file = Path(url2pathname(urlparse(place["uri"]).path)).relative_to(self._root)
        return file, place["range"]["start"]["line"]

    def _cursor(self, question: Question) -> dict[str, object]:
        self.open(question.file)
        position = {"line": question.line, "character": question.column}
        return self._document(question.file) | {"position": position}

    def _document(self, file: Path, **more: object) -> dict[str, object]:
        return {"textDocument": {"uri": (self._root / file).as_uri(), **more}}

    def _request(self, method: str, params: object) -> Answer:
        self._last_id += 1
        began = time.perf_counter()
        self._send(id=self._last_id, method=method, **({"params": params} if params else {}))
        while True:
            at, message = self._next(_PATIENCE)
            if "method" not in message:
                if "error" in message:
                    raise SystemExit(f"{method} {params}: {message['error']}")
                self._last_result = message["result"]
                return Answer(at - began, len(message["result"] or ()))

    def _next(self, patience: float) -> tuple[float, Any]:
        at, message = self._messages.get(timeout=patience)
        method, params = message.get("method"), message.get("params")
        if method and "id" in message:
            is_settings = method == "workspace/configuration"
            self._send(
                id=message["id"], result=[None] * len(params["items"]) if is_settings else None
            )
        elif method == "$/progress":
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
