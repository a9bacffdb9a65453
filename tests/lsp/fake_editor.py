"""A client for a real server process, which can also send what no editor should."""

import json
import os
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

from marked import write_tree

COMMAND = [sys.executable, "-c", "from xrefd.cli import main; main()", "serve", "--stdio"]
PATIENCE = 60  # seconds: only a hang gets near it
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-8"]},
    "window": {"workDoneProgress": True},
    "workspace": {
        "configuration": True,
        "workspaceEdit": {"documentChanges": True},
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
    "textDocument": {
        "references": {"container": True},
        "hover": {"contentFormat": ["markdown"], "dynamicRegistration": True},
        "rename": {"prepareSupport": True},
        "foldingRange": {"lineFoldingOnly": True},
        "documentSymbol": {
            "hierarchicalDocumentSymbolSupport": True,
            "symbolKind": {"valueSet": list(range(1, 27))},
        },
    },
}


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def uri(path):
    return path if str(path).startswith(("file:", "untitled:")) else Path(path).as_uri()


def document(path):
    return {"textDocument": {"uri": uri(path)}}


def position(line, character):
    return {"line": line, "character": character}


def at(mark):
    return document(mark.path) | {"position": position(mark.line, mark.column)}


def start_of(range_):
    return range_["start"]["line"], range_["start"]["character"]


def places(found):
    """Locations or marks, in one form."""
    return [
        (one["uri"], *start_of(one["range"]))
        if isinstance(one, dict)
        else (uri(one.path), one.line, one.column)
        for one in found
    ]


class Editor:
    def __init__(self, cache, arguments=()):
        self.settings, self.cache = None, cache
        self.refuses = set()  # the methods of the server's requests that get an error
        self.received, self.opened = [], []
        self._ids, self._versions = count(1), count(1)
        self._changed, self._writing = threading.Condition(), threading.Lock()
        environment = os.environ | {"XREFD_CACHE_DIR": str(cache)}
        pipe = subprocess.PIPE
        command = [*COMMAND, *arguments]
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def initialize(self, root=None, capabilities=CAPABILITIES, **more):
        params = {"processId": None, "rootUri": root and uri(root), "capabilities": capabilities}
        self.capabilities = self.request("initialize", params | more)["capabilities"]
        self.notify("initialized", {})
        return self

    def end(self):
        """Fails if the server has logged a traceback."""
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        self._listener.join()
        self.process.stdout.close()
        assert not [text for text in self.messages("window/logMessage") if "Traceback" in text]

    # Messages

    def write(self, raw):
        with self._writing:
            self.process.stdin.write(raw)
            self.process.stdin.flush()

    def send_body(self, body):
        self.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def send(self, **message):
        self.send_body(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def notify(self, method, params):
        self.send(method=method, params=params)

    def ask(self, method, params):
        request_id = next(self._ids)
        self.send(id=request_id, method=method, params=params)
        return request_id

    def result(self, request_id, since=0):
        reply = self.wait(lambda m: "method" not in m and m["id"] == request_id, since)
        if "error" in reply:
            raise Refused(reply["error"])
        return reply["result"]

    def request(self, method, params):
        since = len(self.received)
        return self.result(self.ask(method, params), since)

    def wait(self, is_wanted, since=0):
        with self._changed:
            found = self._changed.wait_for(
                lambda: next(filter(is_wanted, self.received[since:]), None), PATIENCE
            )
        assert found, f"it never came; the last messages were {self.received[-3:]}"
        return found

    def sent(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    def messages(self, method="window/showMessage"):
        return [params["message"] for params in self.sent(method)]

    def progress(self, token):
        return [params["value"] for params in self.sent("$/progress") if params["token"] == token]

    def _listen(self):
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
            if "method" in message and "id" in message:
                self._answer(message)
            with self._changed:
                self.received.append(message)
                self._changed.notify_all()

    def _answer(self, request):
        reply = {"result": [self.settings] if "configuration" in request["method"] else None}
        if request["method"] in self.refuses:
            reply = {"error": {"code": -32601, "message": "no"}}
        try:
            self.send(id=request["id"], **reply)
        except (OSError, ValueError):
            return  # the test is over

    # What users do

    def folders(self, added=(), removed=()):
        event = {"added": [{"uri": uri(root), "name": ""} for root in added]}
        event["removed"] = [{"uri": uri(root), "name": ""} for root in removed]
        self.notify("workspace/didChangeWorkspaceFolders", {"event": event})

    def add_tree(self, root, fixture):
        marks = write_tree(root, fixture)
        self.folders(added=[root])
        return marks

    def open(self, path, text=None, language="cpp"):
        text = Path(path).read_bytes().decode() if text is None else text
        self.opened.append(path)
        opened = {"uri": uri(path), "languageId": language, "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": opened})

    def edit(self, path, start, end, text):
        change = {"range": {"start": position(*start), "end": position(*end)}, "text": text}
        changed = {"uri": uri(path), "version": next(self._versions)}
        self.notify("textDocument/didChange", {"textDocument": changed, "contentChanges": [change]})
        return changed["version"]

    def close(self, path):
        self.notify("textDocument/didClose", document(path))

    def files_changed(self, *paths):
        changes = [{"uri": uri(path), "type": 2} for path in paths]
        self.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", {"settings": {"xrefd": settings}})

    def references(self, params, declarations=True):
        context = {"context": {"includeDeclaration": declarations}}
        return self.request("textDocument/references", params | context)

    def starts(self, path, line, character):
        """Where the references to the name there start."""
        found = self.references(document(path) | {"position": position(line, character)})
        return [start_of(location["range"]) for location in found or ()]
