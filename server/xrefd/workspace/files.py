"""The texts of single files, and noticing when they change."""

from xrefd.config.files import Unreadable
from xrefd.decoding import other_readings
from xrefd.model.lru import SizedCache
from xrefd.store.keys import digest
from xrefd.workspace.reading import UNTRUSTED, Source, read_listed, read_source

_TEXT_BUDGET = 16 << 20
_GONE = Source(b"", UNTRUSTED, "gone")


def content_id(source: Source) -> bytes:
    """An unreadable file differs from an empty one."""
    return digest(source.text, source.failure.encode())


class Buffers(dict[str, bytes]):
    """The texts of open files, by path."""

    def __init__(self) -> None:
        self.in_other_languages: set[str] = set()  # than C and C++, as the editor says


class Files:
    """Remembers which content of each file has been shown to a query."""

    def __init__(self) -> None:
        self.codec = ""  # of the files that are not Unicode
        self.buffers = Buffers()
        self.shown: dict[str, bytes] = {}  # path: content id
        self.unreadable: dict[str, str] = {}
        self.texts: SizedCache[bytes] = SizedCache(_TEXT_BUDGET)

    def read(self, path: str) -> Source:
        """As it is now, whatever is cached."""
        if path in self.buffers:
            return Source(self.buffers[path], UNTRUSTED)
        return read_source(path, self.codec) or _GONE

    def other_readings(self, path: str, *, lossy: bool) -> list[bytes]:
        try:
            raw = b"" if path in self.buffers else read_listed(path)
        except Unreadable:
            return []
        return other_readings(raw, self.codec, lossy=lossy)

    def keep(self, path: str, source: Source, content: bytes) -> None:
        self.shown[path] = content
        self.texts.put(path, source.text, len(source.text) + 200)
        if source.failure and source is not _GONE:
            self.unreadable[path] = source.failure

    def forget(self, path: str) -> None:
        self.shown.pop(path, None)
        self.unreadable.pop(path, None)
        self.texts.drop(path)

    def forget_all(self) -> None:
        self.shown.clear()
        self.unreadable.clear()
        self.texts.clear()
