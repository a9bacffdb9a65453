"""What match.pd defines."""

from xrefd.gcc.expansion.definitions import Definition, FileDefinitions
from xrefd.gcc.syntax.records import Family, Record, Word
from xrefd.model.symbols import Kind


def match_definitions(path: str, text: bytes, records: list[Record]) -> list[Definition]:
    file = FileDefinitions(path)
    for record in records:
        name, word = record.name, Word(record.name, record.offset)
        if name and record.keyword == "match":
            file.add(
                Family.MATCH, Kind.FUNCTION, word, f"gimple_{name}", f"tree_{name}", type="bool"
            )
        elif name:
            file.add(Family.OPERATORS, Kind.RECORD, word)
    return file.found
