"""One interface to the three languages, chosen by a file's suffix."""

from xrefd.gcc.syntax import match_pd, md_contents, md_forms, options
from xrefd.gcc.syntax.records import Contents, Record
from xrefd.model.sources import suffix_of

_READERS = {
    ".md": (md_forms.records, md_contents.contents),
    ".opt": (options.records, options.contents),
    ".pd": (match_pd.records, match_pd.contents),
}
SUFFIXES = tuple(_READERS)


def read_records(path: str, text: bytes) -> list[Record]:
    return _READERS[suffix_of(path)][0](text)


def read_contents(path: str, text: bytes, record: Record) -> Contents:
    return _READERS[suffix_of(path)][1](text, record)


def record_end(path: str, text: bytes, record: Record) -> int:
    """A form's limit is only where the next one starts."""
    return md_forms.parse(text, record).end if suffix_of(path) == ".md" else record.limit
