"""Facts by path: from memory, else from the store, else from the parser."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from xrefd.config.profile import Macros
from xrefd.model.facts import FileFacts
from xrefd.model.lru import SizedCache
from xrefd.model.sources import C_SUFFIXES, suffix_of
from xrefd.store.database import Store
from xrefd.store.keys import facts_key, reader_id, reader_version
from xrefd.workspace.machine import PATIENCE, STALLED

if TYPE_CHECKING:
    from xrefd.workspace.pool import Pool

_Summary = TypeVar("_Summary")
_FILES_A_BATCH = 16

# What this process parses by itself: each takes about a second at most, and under 200 MB.
LARGEST_PARSE = 512 << 10  # a file's declarations, or one body
_LARGEST_FILE = 4 << 20
_BUDGET = 20 << 20  # what an edit makes a query load again; the binder holds what it needs


class FactsCache:
    def __init__(self, store: Store, macros: Macros) -> None:
        self._version = reader_version()
        self.reader = reader_id(self._version, macros)
        self.failures: dict[str, str] = {}
        self.kept: SizedCache[FileFacts] = SizedCache(_BUDGET)
        self._store, self._macros = store, macros

    @cached_property
    def pool(self) -> "Pool":
        """The workers that queries use."""
        from xrefd.workspace.pool import Pool

        return Pool(self._version)

    def load(self, path: str, content: bytes) -> FileFacts | None:
        value = self._store.get(self._key(path, content))
        return None if value is None else self.take(path, value)

    def is_known(self, path: str, content: bytes) -> bool:
        """Can its facts be had with no parse?"""
        in_memory = path in self.failures or self.kept.get(path) is not None
        return in_memory or self._store.get(self._key(path, content)) is not None

    def take(self, path: str, packed: bytes) -> FileFacts:
        """From another process."""
        from xrefd.store.packed_facts import StoredFacts, decode_entry

        entry = decode_entry(packed)
        if entry.failure:  # it crashed or stalled that process, so it must not be parsed here
            return self._give_up(path, entry.failure)
        return self._keep(path, StoredFacts(entry))

    def save(self, path: str, content: bytes, packed: bytes) -> None:
        self._store.put({self._key(path, content): packed})

    def parse_here(self, path: str, text: bytes) -> FileFacts | None:
        """None if that could take much time or memory."""
        from xrefd.cpp.syntax.grammars import TooSlow
        from xrefd.cpp.syntax.reader import read_facts
        from xrefd.cpp.syntax.units import TooLarge

        text = b"" if path in self.failures else text
        if len(text) > _LARGEST_FILE:
            return None
        try:
            facts = read_facts(text, self._macros, suffix_of(path) in C_SUFFIXES, LARGEST_PARSE)
        except TooLarge:
            return None
        except TooSlow:
            return self._give_up(path, STALLED)
        except RecursionError:
            return self._give_up(path, "nested too deeply")
        return self._keep(path, facts)

    def parse_apart(self, path: str, text: bytes, poll: Callable[[], None]) -> bytes:
        """In a worker, whose time and memory are bounded. The result is for `take`."""
        from xrefd.store.packed_facts import pack_failure
        from xrefd.workspace.jobs import Parsing, packed_facts
        from xrefd.workspace.pool import Death, NoWorker

        task = partial(packed_facts, Parsing(self._macros, PATIENCE), path, text)
        try:
            packed = self.pool.call(task, poll)
        except NoWorker:
            return packed_facts(Parsing(self._macros, 0), path, text)
        return pack_failure(STALLED) if isinstance(packed, Death) else packed

    def summarise_apart(
        self,
        texts: Mapping[str, bytes],
        summary_of: Callable[[FileFacts], _Summary],
        poll: Callable[[], None],
    ) -> dict[str, _Summary]:
        """In workers. A file that fails one is left out, and noted in `failures`. With no worker
        to be had, the files that remain are left out too."""
        from xrefd.workspace.jobs import Failure, Parsing, summarise
        from xrefd.workspace.pool import Death, NoWorker, batches

        work = partial(summarise, Parsing(self._macros, PATIENCE), summary_of)
        results = self.pool.map(work, batches(texts.items(), _FILES_A_BATCH), poll)
        summaries = {}
        with suppress(NoWorker):
            for (path, _), result in results:
                if isinstance(result, Death | Failure):
                    self.failures[path] = result.reason
                else:
                    summaries[path] = result
        return summaries

    def forget(self, path: str) -> None:
        self.kept.drop(path)
        self.failures.pop(path, None)

    def _give_up(self, path: str, reason: str) -> FileFacts:
        self.failures[path] = reason
        facts = self.parse_here(path, b"")
        assert facts is not None
        return facts

    def _key(self, path: str, content: bytes) -> bytes:
        return facts_key(self.reader, content, suffix_of(path) in C_SUFFIXES)

    def _keep(self, path: str, facts: FileFacts) -> FileFacts:
        self.kept.put(path, facts, facts.weight)
        return facts
