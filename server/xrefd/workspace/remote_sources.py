"""Work in a worker that reads the tree as its parent sees it, buffers included."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar, cast

from xrefd.model.sources import Sources
from xrefd.store.keys import derived_key
from xrefd.workspace.pool import Death, NoWorker, Pool
from xrefd.workspace.worker import ask_parent

_Result = TypeVar("_Result")


class _Call(NamedTuple):
    method: str
    arguments: tuple[object, ...]
    options: dict[str, object]


class _RemoteSources:
    """Implements `Sources` by asking the parent."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.text = cache(self.__getattr__("text"))

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments, **options: ask_parent(_Call(method, arguments, options))

    def check_cancelled(self) -> None:
        """The parent ends the worker instead."""


def work_apart(pool: Pool, sources: Sources, work: Callable[[Sources], _Result]) -> _Result:
    """What no worker delivers is done here."""

    def answer(call: _Call) -> object:
        return getattr(sources, call.method)(*call.arguments, **call.options)

    with suppress(NoWorker):
        task = partial(_work, work, sources.root, derived_key(""))
        if not isinstance(result := pool.call(task, sources.check_cancelled, answer), Death):
            return result
    return work(sources)


def _work(work: Callable[[Sources], _Result], root: str, version: bytes) -> _Result | Death:
    if version != derived_key(""):  # the parent would store the result as that of its own code
        return Death("xrefd was changed while it ran")
    return work(cast(Sources, _RemoteSources(root)))
