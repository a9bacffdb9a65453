"""Facts by path: from memory, else from the store, else from the parser."""

from xrefd.config.profile import Macros
from xrefd.model.facts import FileFacts
from xrefd.model.sources import C_SUFFIXES, suffix_of
from xrefd.store.database import Store
from xrefd.store.keys import facts_key, reader_id, reader_version
from xrefd.workspace.lru import SizedCache

_BUDGET = 96 << 20
_PARSED_BYTES_A_BYTE = 30  # a syntax tree and the facts read from it, for each byte of text
_BYTES_A_FILE = 3000


class FactsCache:
    def __init__(self, store: Store, macros: Macros) -> None:
        self.reader = reader_id(reader_version(), macros)
        self.failures: dict[str, str] = {}
        self.kept: SizedCache[FileFacts] = SizedCache(_BUDGET)
        self.bytes_loaded = 0
        self._store, self._macros = store, macros

    def load(self, path: str, content: bytes) -> FileFacts | None:
        value = self._store.get(facts_key(self.reader, content, suffix_of(path) in C_SUFFIXES))
        if value is None:
            return None
        from xrefd.store.packed_facts import StoredFacts, decode_entry

        entry = decode_entry(value)
        if entry.failure:  # it crashed or stalled a worker, so it must not be parsed here
            return self._give_up(path, entry.failure)
        if not entry.packed:
            return None
        facts = StoredFacts(entry)
        return self._keep(path, facts, facts.size * 5 // 4)  # a little gets decoded

    def parse(self, path: str, text: bytes) -> FileFacts:
        from xrefd.syntax.cpp.reader import read_facts

        try:
            facts = read_facts(text, self._macros, suffix_of(path) in C_SUFFIXES)
        except RecursionError:
            return self._give_up(path, "nested too deeply")
        return self._keep(path, facts, _PARSED_BYTES_A_BYTE * len(text))

    def forget(self, path: str) -> None:
        self.kept.drop(path)
        self.failures.pop(path, None)

    def _give_up(self, path: str, reason: str) -> FileFacts:
        self.failures[path] = reason
        return self.parse(path, b"")

    def _keep(self, path: str, facts: FileFacts, size: int) -> FileFacts:
        self.kept.put(path, facts, size + _BYTES_A_FILE)
        self.bytes_loaded += size + _BYTES_A_FILE
        return facts
