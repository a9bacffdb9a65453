"""Records, as containers of references and as items of a file's outline."""

from typing import Final

from xrefd.gcc.syntax.readers import record_end
from xrefd.gcc.syntax.records import Record
from xrefd.model.symbols import Container, Kind, OutlineItem

_NOT_OUTLINED: Final = frozenset(
    {"include", "HeaderInclude", "SourceInclude", "EnumValue", "for", "if"}
)
_KINDS: Final = {
    "define_predicate": Kind.FUNCTION,
    "define_special_predicate": Kind.FUNCTION,
    "match": Kind.FUNCTION,
    "define_c_enum": Kind.ENUM,
    "define_enum": Kind.ENUM,
    "Enum": Kind.ENUM,
    "Variable": Kind.GLOBAL,
    "TargetVariable": Kind.GLOBAL,
}
_MAX_DESCRIPTION_LINES: Final = 24


def container_of(record: Record) -> Container:
    name = " ".join(record.name.split()) or record.keyword
    return Container(name, name, Kind.RECORD, record.offset)


def outline_of(path: str, text: bytes, records: list[Record]) -> list[OutlineItem]:
    return [
        OutlineItem(
            container_of(record).name,
            _KINDS.get(record.keyword, Kind.RECORD),
            record.offset,
            len((record.name or record.keyword.partition(" ")[0]).encode()),
            record.start,
            record_end(path, text, record),
            record.keyword if record.name else "",
        )
        for record in records
        if record.keyword and record.keyword not in _NOT_OUTLINED
    ]


def describe(path: str, text: bytes, record: Record | None, offset: int) -> str:
    """The record that the offset names, or else the line that it is on."""
    if record and (record.offset == offset or not path.endswith(".md")):
        start, end = record.start, record_end(path, text, record)
    else:
        start, end = text.rfind(b"\n", 0, offset) + 1, text.find(b"\n", offset) % (len(text) + 1)
    lines = text[start:end].decode(errors="replace").strip().split("\n")
    more = ["…"] if len(lines) > _MAX_DESCRIPTION_LINES else []
    return "\n".join(lines[:_MAX_DESCRIPTION_LINES] + more)
