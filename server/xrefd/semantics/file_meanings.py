"""What a search's words mean in one file: kept from an earlier search, or bound now and kept."""

from collections.abc import Callable
from typing import NamedTuple

from xrefd.cpp.binding.meanings import meanings_at
from xrefd.cpp.binding.reads import note_all, since
from xrefd.cpp.binding.snippets import meanings_in_snippets
from xrefd.model.meanings import Meaning, Sought
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.guessed_text import may_hide
from xrefd.semantics.kept_meanings import InFile
from xrefd.text import word_offsets

_USES_A_TURN = 200  # a table may hold a name a hundred thousand times


class Parcel(NamedTuple):
    """One file's meanings, with all else that a fork must tell its parent."""

    by_word: dict[str, InFile]
    new: list[str]  # the words that were not kept
    content: bytes
    generation: int
    cuts: tuple[str, ...]
    own_reads: set[str]
    shared_reads: list[str]  # since the process's last file


class FileMeanings:
    """`find` may run in a fork. `take_reads` and `keep` then run in its parent, in that order."""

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
        self._reads_sent = len(now.db.reads)

    def find(self, path: str, words: list[str]) -> Parcel:
        now, workspace = self._now, self._now.workspace
        generation, by_word, new, own_reads = workspace.generation, {}, [], set[str]()
        for word in words:
            kept = None if self._body else now.kept.get(word, self._sought, path)
            by_word[word] = kept or self._bind(path, word, own_reads)
            if not kept and not self._body:
                new.append(word)
        shared_reads = since(now.db.reads, self._reads_sent)
        self._reads_sent += len(shared_reads)
        content = workspace.content(path) if new else b""
        return Parcel(
            by_word, new, content, generation, tuple(now.db.cuts), own_reads, shared_reads
        )

    def take_reads(self, parcel: Parcel) -> None:
        note_all(self._now.db.reads, parcel.shared_reads)

    def keep(self, path: str, parcel: Parcel) -> dict[str, InFile]:
        now = self._now
        if parcel.new and parcel.content != now.workspace.content(path):
            parcel = self.find(path, list(parcel.by_word))  # it changed after a fork read it
        now.db.cuts.update(parcel.cuts)
        for word in parcel.new if now.workspace.generation == parcel.generation else ():
            uses, reads = parcel.by_word[word], (parcel.own_reads, now.db.reads)
            now.kept.put(word, self._sought, path, uses, *reads, parcel.cuts)
        return parcel.by_word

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
