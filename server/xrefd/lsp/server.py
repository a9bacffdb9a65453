"""The server's life, from `initialize` to `exit`, and the routing of each message."""

import gc
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

import msgspec
import psutil
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
    JsonRpcServerNotInitialized,
)

from xrefd.lsp import params
from xrefd.lsp.connection import Connection, RequestId
from xrefd.lsp.editor_process import find_editor, wait_for_end
from xrefd.lsp.methods import METHODS
from xrefd.lsp.session import Session
from xrefd.model.errors import UserError

_Params = TypeVar("_Params")
_SECONDS_TO_FINISH = 2.0  # for what was asked before `shutdown`
_SECONDS_TO_END = 10.0
# Analysis makes millions of small objects and few cycles: by default the collector would
# walk them again and again.
_GC_THRESHOLDS = (50_000, 10, 10)


def serve(source: BinaryIO, output: BinaryIO, editor_id: int | None) -> int:
    """Speak LSP until the input or the editor's process ends. Returns the exit code."""
    server = Server(output)
    if editor_id is not None:
        if not (editor := find_editor(editor_id)):
            raise UserError(f"the editor's process, {editor_id}, is not running")
        server.end_with(editor)
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)
    code = server.run(source)
    gc.freeze()  # or Python would collect everything on its way out
    return code


class Server:
    """One thread reads messages and never waits for analysis, which runs on the caller's."""

    def __init__(self, output: BinaryIO) -> None:
        self._connection = Connection(output, self._on_call)
        self._session: Session | None = None
        self._has_begun_or_ended = threading.Event()
        self._is_shut_down = self._has_ended = False

    def run(self, source: BinaryIO) -> int:
        _start(lambda: self._listen(source))
        try:
            self._has_begun_or_ended.wait()
            if self._session:
                self._session.scheduler.run()
        except KeyboardInterrupt:
            return 130
        finally:
            if self._session:
                self._session.scheduler.folders.stop()
        return self._exit_code()

    def end_with(self, editor: psutil.Process) -> None:
        """The editor's children may hold our input open after it has died."""

        def watch() -> None:
            wait_for_end(editor)
            self._end()

        _start(watch)

    def _listen(self, source: BinaryIO) -> None:
        try:
            with suppress(ConnectionError):  # how a socket ends when the editor is killed
                self._connection.listen(source)
        finally:
            self._end()

    def _end(self) -> None:
        self._has_ended = True
        if self._session:
            if not self._is_shut_down:
                self._session.scheduler.cancel_all()
            self._session.scheduler.close()
        self._has_begun_or_ended.set()
        # In case analysis is stuck, or a write is: nobody may be reading our output any more.
        _after(_SECONDS_TO_END, lambda: os._exit(self._exit_code()))

    def _exit_code(self) -> int:
        return 0 if self._is_shut_down else 1

    def _on_call(self, method: str, given: Any, request_id: RequestId | None) -> None:
        if self._has_ended:
            return
        try:
            if request_id is not None:
                self._on_request(method, given, request_id)
            elif method == types.EXIT:
                self._end()
            elif self._session and not self._is_shut_down and method in self._session.notifications:
                shape, handler = self._session.notifications[method]
                handler(_checked({} if given is None else given, shape))
        except JsonRpcException as error:
            if request_id is not None:
                self._connection.refuse(request_id, error)
            elif self._session:
                self._session.client.log(f"{method}: {error.message}", types.MessageType.Error)

    def _on_request(self, method: str, given: Any, request_id: RequestId) -> None:
        session = self._session
        if session is None:
            if method != types.INITIALIZE:
                raise JsonRpcServerNotInitialized("the first request must be `initialize`")
            self._initialize(_checked(given, params.Initialize), request_id)
        elif self._is_shut_down:
            raise JsonRpcInvalidRequest("the server has been shut down")
        elif method == types.INITIALIZE:
            raise JsonRpcInvalidRequest("the server is already initialized")
        elif method == types.SHUTDOWN:
            self._shut_down(session, request_id)
        elif method in METHODS:
            session.ask(request_id, METHODS[method], _checked(given, METHODS[method].shape))
        else:
            raise JsonRpcMethodNotFound(f"unknown method: {method}")

    def _initialize(self, request: params.Initialize, request_id: RequestId) -> None:
        self._session = Session(self._connection, request)
        self._connection.reply(request_id, self._session.introduction())
        self._has_begun_or_ended.set()
        # An editor in another container has an id that means nothing here.
        if request.process_id and (editor := find_editor(request.process_id)):
            self.end_with(editor)

    def _shut_down(self, session: Session, request_id: RequestId) -> None:
        self._is_shut_down = True
        session.scheduler.do(session.scheduler.folders.stop)
        session.scheduler.do(lambda: self._connection.reply(request_id, None))
        _after(_SECONDS_TO_FINISH, session.scheduler.cancel_all)


def _checked(given: Any, shape: type[_Params]) -> _Params:
    try:
        return msgspec.convert(given, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise JsonRpcInvalidParams(f"bad parameters: {error}") from None


def _start(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _after(seconds: float, work: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()
