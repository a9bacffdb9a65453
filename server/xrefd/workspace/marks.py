"""The marks of files that no index speaks for: see `cpp/syntax/marks`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from xrefd.config.files import Unreadable
from xrefd.cpp.syntax.marks import marks_of
from xrefd.decoding import clean
from xrefd.model.sources import CPP_SUFFIXES, is_test_program, suffix_of
from xrefd.workspace.files import Files
from xrefd.workspace.reading import read_listed


class MarkScanner:
    def __init__(self, root: str, files: Files) -> None:
        self._root, self._files = root, files
        self._paths: Sequence[str] = ()  # all of which are scanned
        self._scanned: set[str] = set()
        self._marked: dict[str, set[str]] = defaultdict(set)

    def files_with(self, key: str, paths: Sequence[str], poll: Callable[[], None]) -> list[str]:
        for path in () if paths is self._paths else paths:
            is_wanted = path not in self._scanned and not is_test_program(path, self._root)
            if is_wanted and suffix_of(path) in CPP_SUFFIXES:
                poll()
                self._scan(path)
        self._paths = paths
        return sorted(self._marked.get(key, ()))

    def forget(self, path: str) -> None:
        self._paths = ()
        if path in self._scanned:
            self._scanned.remove(path)
            for paths in self._marked.values():
                paths.discard(path)

    def _scan(self, path: str) -> None:
        with suppress(Unreadable):  # the search for its words tells of that
            text = self._files.buffers.get(path)
            for key in marks_of(
                clean(read_listed(path), self._files.codec) if text is None else text
            ):
                self._marked[key].add(path)
        self._scanned.add(path)
