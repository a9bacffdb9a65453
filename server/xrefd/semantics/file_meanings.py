"""What a search's word means in one file: kept from an earlier search, or bound now and kept."""

from collections.abc import Callable

from xrefd.cpp.binding.meanings import meanings_at
from xrefd.cpp.binding.snippets import meanings_in_snippets
from xrefd.model.meanings import Meaning, Sought
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.guessed_text import may_hide
from xrefd.semantics.kept_meanings import InFile
from xrefd.text import word_offsets

_USES_A_TURN = 200  # a table may hold a name a hundred thousand times


class FileMeanings:
    def __init__(
        self,
        now: Analysis,
        sought: Sought,
        declared_in: str | None,
        body: tuple[int, int] | None,
        pause: Callable[[], None],
    ) -> None:
        """Only the `body` is searched, if there is one, and then nothing is kept."""
        self._now, self._sought, self._pause = now, sought, pause
        self._declared_in, self._body = declared_in, body

    def of(self, path: str, word: str) -> InFile:
        now, own_reads = self._now, set[str]()
        if not self._body and (kept := now.kept.get(word, self._sought, path)):
            return kept
        generation, uses = now.workspace.generation, self._bind(path, word, own_reads)
        if not self._body and now.workspace.generation == generation:
            now.kept.put(word, self._sought, path, uses, own_reads, now.db.reads, now.db.cuts)
        return uses

    def _bind(self, path: str, word: str, own_reads: set[str]) -> InFile:
        now, workspace = self._now, self._now.workspace
        meanings: list[Meaning] = []
        if dialect := now.dialect_for(path):
            meanings = meanings_in_snippets(now.db, dialect, path, word, self._sought)
        elif suffix_of(path) in CPP_SUFFIXES or path == self._declared_in:
            offsets = list(word_offsets(workspace.text(path), word.encode(), *self._body or ()))
            for first in range(0, len(offsets), _USES_A_TURN):
                if first:
                    workspace.check_cancelled()
                    self._pause()
                else:
                    workspace.prepare(path, self._pause)
                db, some = now.db, offsets[first : first + _USES_A_TURN]
                meanings += meanings_at(db, path, some, self._sought)
                if (reads := db.file(path).reads) is not db.reads:
                    own_reads.update(reads)
        return InFile(meanings, may_hide(workspace, path, word))
