"""Facts by path: from memory, else from the store, else from the parser."""

from typing import TYPE_CHECKING

from xrefd.config.profile import Macros
from xrefd.model.facts import FileFacts
from xrefd.model.lru import SizedCache
from xrefd.model.sources import C_SUFFIXES, suffix_of
from xrefd.store.database import Store
from xrefd.store.keys import facts_key, reader_id, reader_version
from xrefd.workspace.machine import PATIENCE, STALLED, seconds_to_parse

if TYPE_CHECKING:
    from xrefd.workspace.forks import Helpers

# What this process parses by itself: each takes about a second at most, and under 200 MB.
LARGEST_PARSE = 512 << 10  # a file's declarations, or one body
_LARGEST_FILE = 4 << 20
_BUDGET = 20 << 20  # what an edit makes a query load again; the binder holds what it needs


class FactsCache:
    def __init__(self, store: Store, macros: Macros) -> None:
        self.reader = reader_id(reader_version(), macros)
        self.failures: dict[str, str] = {}
        self.kept: SizedCache[FileFacts] = SizedCache(_BUDGET)
        self._store, self._macros = store, macros

    def load(self, path: str, content: bytes) -> FileFacts | None:
        value = self._store.get(self._key(path, content))
        return None if value is None else self.take(path, value)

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

    def parse_apart(self, path: str, text: bytes, helpers: "Helpers") -> bytes:
        """In a process whose time and memory are bounded. The result is for `take`."""
        from xrefd.store.packed_facts import pack_failure
        from xrefd.workspace.jobs import packed_facts

        def work(text: bytes) -> bytes:
            return packed_facts(path, text, self._macros)

        [packed] = helpers.contained(work, [text], lambda text: seconds_to_parse(text, PATIENCE))
        return packed or pack_failure(STALLED)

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
