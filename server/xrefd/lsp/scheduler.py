"""The analysis thread's queue. Analysis is not safe for threads, so a long query takes turns."""

import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcContentModified,
    JsonRpcException,
    JsonRpcInternalError,
    JsonRpcRequestCancelled,
)

from xrefd.lsp.client import Client
from xrefd.lsp.connection import Connection, RequestId
from xrefd.lsp.folders import Folders
from xrefd.lsp.params import Token
from xrefd.lsp.query import NoSuchFile, Query
from xrefd.model.errors import Cancelled, UserError
from xrefd.workspace.machine import Heap

Handler = Callable[[Query, Any], object]

_ATTEMPTS = 4  # each stage of indexing can spoil one
_SECONDS_BEFORE_WARMING = 0.3
_SECONDS_BEFORE_LISTING_NAMES = 5.0
_DEEPEST_NESTING = 8  # of queries that have paused for a later one


class _Question(NamedTuple):
    query: Query
    handler: Handler


class _Chore(NamedTuple):
    """A change to the set of trees, which no paused query could survive."""

    run: Callable[[], object]
    is_barrier: bool  # later questions need it done


class Scheduler:
    """`run` is the analysis thread. The methods above it are for other threads."""

    def __init__(self, connection: Connection, client: Client) -> None:
        self._connection, self._client = connection, client
        self.folders = Folders(client, self, self._wake)
        self.wants_names: Callable[[], bool] = bool
        self._changed = threading.Condition()
        self._waiting: deque[_Question | _Chore] = deque()
        self._unanswered: dict[RequestId, Query] = {}
        self._running: list[Query] = []
        self._has_news = self._is_closing = self._is_idle = False
        self._heap = Heap()

    def ask(self, query: Query, handler: Handler) -> None:
        self._unanswered[query.id] = query
        self._add(_Question(query, handler))

    def do(self, chore: Callable[[], object], *, is_barrier: bool = True) -> None:
        self._add(_Chore(chore, is_barrier))

    def cancel(self, request_id: RequestId) -> None:
        if query := self._unanswered.get(request_id):
            query.is_cancelled = True

    def cancel_bar(self, token: Token) -> None:
        for query in list(self._running):
            # The client may see a bar begin before the query holds it.
            if token == (query.bar.token if query.bar else query.request.work_done_token):
                query.is_cancelled = True

    def cancel_all(self) -> None:
        for request_id in list(self._unanswered):
            self.cancel(request_id)

    def close(self) -> None:
        """`run` returns once the queue is empty."""
        with self._changed:
            self._is_closing = True
            self._changed.notify()

    def run(self) -> None:
        idle_work: list[tuple[float, Callable[[], None]]] = []
        while True:
            with self._changed:
                quiet = idle_work[0][0] if idle_work else None
                is_needed = self._changed.wait_for(self._is_needed, quiet)
                if self._is_closing and not self._waiting:
                    return
                job = self._waiting.popleft() if self._waiting else None
                self._has_news = False
            if is_needed:
                idle_work = [
                    (_SECONDS_BEFORE_WARMING, self._warm),
                    (_SECONDS_BEFORE_LISTING_NAMES, self._list_names),
                ]
            self._guarded(self.folders.catch_up if is_needed else idle_work.pop(0)[1])
            if isinstance(job, _Question):
                self._guarded(partial(self._prepare_for, job.query))
                self._answer(*job)
            elif job:
                self._guarded(job.run)
            for folder in self.folders:
                folder.project.trim()
                folder.tell_problems()
            self._heap.tidy()

    def is_cancelled(self) -> bool:
        if self._is_idle:
            return self._is_needed()
        return bool(self._running) and self._running[-1].is_cancelled

    def take_turns(self) -> None:
        if self._running:
            self._running[-1].take_turns()

    def _is_needed(self) -> bool:
        return bool(self._waiting) or self._has_news or self._is_closing

    def _warm(self) -> None:
        with self._while_idle():
            for folder in self.folders:
                folder.workspace.view()
                folder.watcher.prepare()
                for _ in folder.project.semantics.warming_steps():
                    folder.workspace.check_cancelled()

    def _list_names(self) -> None:
        """List the tree's names, so that the first search for a symbol need not."""
        with self._while_idle():
            for folder in self.folders if self.wants_names() else ():
                while folder.names.step():
                    folder.workspace.check_cancelled()

    @contextmanager
    def _while_idle(self) -> Iterator[None]:
        """Any request cancels the work."""
        self._is_idle = True
        try:
            with suppress(Cancelled):
                yield
        finally:
            self._is_idle = False

    def _add(self, job: _Question | _Chore) -> None:
        with self._changed:
            self._waiting.append(job)
            self._changed.notify()

    def _wake(self) -> None:
        with self._changed:
            self._has_news = True
            self._changed.notify()

    def _guarded(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception:
            self._client.log(traceback.format_exc(), types.MessageType.Error)

    def _prepare_for(self, query: Query) -> None:
        self.folders.show(query.snapshot)  # an include that was just typed may join two trees
        self.folders.look()

    def _answer(self, query: Query, handler: Handler) -> None:
        self._running.append(query)
        query.let_others_through = self._let_others_through
        result = failure = None
        try:
            result = self._sure_result(query, handler)
        except Exception as error:
            failure = self._failure(error)
        self._running.pop()
        self._unanswered.pop(query.id, None)
        query.finish()
        if failure:
            self._connection.refuse(query.id, failure)
            return
        if query.notices:
            self._client.show("; ".join(query.notices))
        self._connection.reply(query.id, result)

    def _sure_result(self, query: Query, handler: Handler) -> object:
        for _ in range(_ATTEMPTS):
            if query.is_cancelled:
                raise Cancelled
            self.folders.show(query.snapshot)
            query.begin_attempt()
            try:
                result = handler(query, query.request)
            except NoSuchFile:
                return None
            except Exception:
                if query.is_sure():
                    raise
            else:
                if query.is_sure():
                    return result
        raise JsonRpcContentModified("the files kept changing during the search")

    def _failure(self, error: Exception) -> JsonRpcException:
        if isinstance(error, JsonRpcException):
            return error
        if isinstance(error, Cancelled):
            return JsonRpcRequestCancelled("cancelled")
        if isinstance(error, UserError):
            return JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value)
        self._client.log("".join(traceback.format_exception(error)), types.MessageType.Error)
        return JsonRpcInternalError(f"internal error: {error!r}; the log has the details")

    def _let_others_through(self) -> None:
        """Answer what was asked meanwhile, each on its own buffers, then put ours back."""
        if len(self._running) >= _DEEPEST_NESTING:
            return
        paused = self._running[-1]
        waiting = len(self._waiting)
        self.folders.catch_up()  # under our buffers, so that we see what it means for us
        if waiting:
            self.folders.look()
        for _ in range(waiting):
            question = self._next_question()
            if question is None:
                break
            self._answer(*question)
        self.folders.show(paused.snapshot)

    def _next_question(self) -> _Question | None:
        with self._changed:
            for index, job in enumerate(self._waiting):
                if isinstance(job, _Question):
                    del self._waiting[index]
                    return job
                if job.is_barrier:
                    break
        return None
