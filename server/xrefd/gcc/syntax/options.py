"""Option files: paragraphs of a name, a line of properties and help text."""

import re
from typing import Final

from msgspec import Struct

from xrefd.gcc.syntax.records import Code, Contents, Family, Record, Shape, Word, word_at

OPTION: Final = "option"
DECLARATION_KEYWORDS: Final = frozenset({"Variable", "TargetVariable", "TargetSave"})
_KEYWORDS: Final = DECLARATION_KEYWORDS | {
    "Language",
    "HeaderInclude",
    "SourceInclude",
    "Enum",
    "EnumValue",
}
_LINE = re.compile(rb"^[ \t]*+([^;\s][^\n]*)", re.MULTILINE)
_PROPERTY = re.compile(rb"([\w+-]++)(?:\((?:\{([^}\n]*+)\}\)|([^)\n]*+)\)?))?")
_DECLARATOR = re.compile(rb"\b([A-Za-z_]\w*+)\s*+(?:\[[^=\[\]]*+\]\s*+){0,8}+(?:=(.*))?$")
_ARGUMENT = re.compile(rb"[^\s,&|]+")
_CODE_PROPERTIES: Final = {
    "Init": Shape.EXPRESSION,
    "Value": Shape.EXPRESSION,
    "Condition": Shape.EXPRESSION,
    "CppReason": Shape.EXPRESSION,
    "Type": Shape.TYPE,
}


class Property(Struct, frozen=True):
    """`Var(flag_pic, 2)` or `Joined`."""

    name: Word
    value: Word  # all that is in the parentheses

    def arguments(self) -> list[Word]:
        raw = self.value.text.encode()
        return [
            Word(found[0].decode(errors="replace"), self.value.offset + found.start())
            for found in _ARGUMENT.finditer(raw)
        ]


class Declaration(Struct, frozen=True):
    """The `enum cmodel ix86_cmodel = CM_32` of a `Variable` record."""

    type: Word
    name: Word
    value: Word | None


def records(text: bytes) -> list[Record]:
    paragraphs: list[list[re.Match[bytes]]] = []
    for line in _LINE.finditer(text):
        if paragraphs and paragraphs[-1][-1].end() + 1 == line.start():
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [
        _record(text, lines[0].start(1), lines[0].end(), lines[-1].end()) for lines in paragraphs
    ]


def _record(text: bytes, start: int, title_end: int, end: int) -> Record:
    title = text[start:title_end].rstrip().decode(errors="replace")
    nameless = Record(title, "", start, start, end)
    if title.startswith("Mask("):
        return Record("Mask", title[5:].partition(")")[0], start + 5, start, end)
    if title not in _KEYWORDS:
        return Record(OPTION, title, start, start, end)
    name = None
    if title in DECLARATION_KEYWORDS:
        declared = declaration(text, nameless)
        name = declared.name if declared else None
    elif title == "Language":
        name = word_at(text, *_second_line(text, nameless))
    elif title == "Enum":
        found = properties(text, nameless)
        name = next((each.value for each in found if each.name.text == "Name"), None)
    return Record(title, name.text, name.offset, start, end) if name and name.text else nameless


def _second_line(text: bytes, record: Record) -> tuple[int, int]:
    title_end = text.find(b"\n", record.start, record.limit)
    line = _LINE.search(text, title_end, record.limit) if title_end >= 0 else None
    return (line.start(1), line.start(1) + len(line[1].rstrip())) if line else (record.limit,) * 2


def properties(text: bytes, record: Record) -> list[Property]:
    return [
        Property(
            word_at(text, *found.span(1)),
            word_at(text, *found.span(found.lastindex))
            if found.lastindex and found.lastindex > 1
            else Word("", found.end()),
        )
        for found in _PROPERTY.finditer(text, *_second_line(text, record))
    ]


def declaration(text: bytes, record: Record) -> Declaration | None:
    start, end = _second_line(text, record)
    found = _DECLARATOR.search(text, start, end)
    if not found:
        return None
    value = word_at(text, *found.span(2)) if found[2] else None
    return Declaration(word_at(text, start, found.start()), word_at(text, *found.span(1)), value)


def contents(text: bytes, record: Record) -> Contents:
    found = Contents()

    def add_code(shape: Shape, word: Word | None) -> None:
        if word and any(character.isalpha() for character in word.text):
            found.code.append(Code(shape, word.offset, word.offset + word.length))

    if record.keyword in DECLARATION_KEYWORDS:
        if declared := declaration(text, record):
            add_code(Shape.TYPE, declared.type)
            add_code(Shape.EXPRESSION, declared.value)
    elif record.keyword in (OPTION, "Enum", "EnumValue"):
        for each in properties(text, record):
            name, arguments = each.name.text, each.arguments()
            if name in _CODE_PROPERTIES:
                add_code(_CODE_PROPERTIES[name], each.value)
            elif name == "Var" and len(arguments) > 1:
                add_code(
                    Shape.EXPRESSION,
                    word_at(text, arguments[1].offset, each.value.offset + each.value.length),
                )
            for family, word in _property_mentions(each, arguments):
                found.mention(family, word)
    return found


def _property_mentions(each: Property, arguments: list[Word]) -> list[tuple[Family, Word]]:
    name = each.name.text
    if name == "EnabledBy":
        return [(Family.OPTION, word) for word in arguments]
    if name in ("Alias", "Negative"):
        return [(Family.OPTION, word) for word in arguments[:1]]
    if name == "Enum":
        return [(Family.OPTION_ENUM, word) for word in arguments]
    if name == "LangEnabledBy":
        languages, _, rest = each.value.text.partition(",")
        options_start = each.value.offset + len(languages.encode())
        options_end = options_start + 1 + len(rest.partition(",")[0].encode())
        return [
            (Family.LANGUAGE if word.offset < options_start else Family.OPTION, word)
            for word in arguments
            if word.offset < options_end
        ]
    return [] if arguments else [(Family.LANGUAGE, each.name)]
