"""Facts by path: from memory, else from the store, else from the parser."""

from xrefd.config.profile import Macros
from xrefd.model.facts import FileFacts
from xrefd.model.lru import SizedCache
from xrefd.model.sources import C_SUFFIXES, suffix_of
from xrefd.store.database import Store
from xrefd.store.keys import facts_key, reader_id, reader_version

_BUDGET = 20 << 20  # what an edit makes a query load again; the binder holds what it needs


class FactsCache:
    def __init__(self, store: Store, macros: Macros) -> None:
        self.reader = reader_id(reader_version(), macros)
        self.failures: dict[str, str] = {}
        self.kept: SizedCache[FileFacts] = SizedCache(_BUDGET)
        self._store, self._macros = store, macros

    def load(self, path: str, content: bytes) -> FileFacts | None:
        value = self._store.get(facts_key(self.reader, content, suffix_of(path) in C_SUFFIXES))
        if value is None:
            return None
        from xrefd.store.packed_facts import StoredFacts, decode_entry

        entry = decode_entry(value)
        if entry.failure:  # it crashed or stalled a worker, so it must not be parsed here
            return self._give_up(path, entry.failure)
        return self._keep(path, StoredFacts(entry))

    def parse(self, path: str, text: bytes) -> FileFacts:
        from xrefd.syntax.cpp.reader import read_facts

        try:
            facts = read_facts(
                b"" if path in self.failures else text, self._macros, suffix_of(path) in C_SUFFIXES
            )
        except RecursionError:
            return self._give_up(path, "nested too deeply")
        return self._keep(path, facts)

    def forget(self, path: str) -> None:
        self.kept.drop(path)
        self.failures.pop(path, None)

    def _give_up(self, path: str, reason: str) -> FileFacts:
        self.failures[path] = reason
        return self.parse(path, b"")

    def _keep(self, path: str, facts: FileFacts) -> FileFacts:
        self.kept.put(path, facts, facts.weight)
        return facts
