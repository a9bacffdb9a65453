"""What a machine description defines, apart from its patterns."""

from typing import Final

from xrefd.gcc.expansion.definitions import Definition, FileDefinitions
from xrefd.gcc.syntax.md_forms import Is, Node, entries, operands, parse
from xrefd.gcc.syntax.records import Family, Record, Word
from xrefd.model.symbols import Kind

_NO_CPP_NAME: Final = {
    "define_mode_iterator": Family.ITERATOR,
    "define_code_iterator": Family.ITERATOR,
    "define_int_iterator": Family.ITERATOR,
    "define_mode_attr": Family.ITERATOR_ATTRIBUTE,
    "define_code_attr": Family.ITERATOR_ATTRIBUTE,
    "define_int_attr": Family.ITERATOR_ATTRIBUTE,
    "define_subst_attr": Family.ITERATOR_ATTRIBUTE,
    "define_reservation": Family.UNIT,
    "define_insn_reservation": Family.INSN_RESERVATION,
}
_NAME_LISTS: Final = {
    "define_cpu_unit": Family.UNIT,
    "define_query_cpu_unit": Family.UNIT,
    "define_automaton": Family.AUTOMATON,
}
_MANGLED: Final = str.maketrans({"_": "__", "<": "_l", ">": "_g"})


def md_definitions(path: str, text: bytes, records: list[Record]) -> list[Definition]:
    file = FileDefinitions(path)
    for record in records:
        keyword, word = record.keyword, Word(record.name, record.offset)
        if keyword == "define_constants":
            for constant, _ in entries(parse(text, record)):
                name = constant.word(text)
                file.add(Family.CONSTANT, Kind.MACRO, name, name.text, type="int")
        elif not record.name:
            continue
        elif keyword in _NO_CPP_NAME:
            file.add(_NO_CPP_NAME[keyword], Kind.RECORD, word)
        elif keyword in _NAME_LISTS:
            for name in Node(Is.STRING, word.offset, word.offset + word.length, []).listed(text):
                file.add(_NAME_LISTS[keyword], Kind.RECORD, name)
        elif keyword.endswith("_predicate"):
            file.add(Family.PREDICATE, Kind.FUNCTION, word, word.text, type="bool")
        elif keyword.endswith("_constraint"):
            _add_constraint(file, word, keyword == "define_register_constraint")
        elif keyword in ("define_c_enum", "define_enum"):
            _add_enum(file, word, text, record)
        elif keyword in ("define_attr", "define_enum_attr"):
            values = operands(parse(text, record))[1:2] if keyword == "define_attr" else []
            _add_attribute(file, word, values[0].listed(text) if values else [])
        elif keyword == "define_subst":
            # A subst also makes an attribute, which says whether it was applied.
            upper = word.text.upper()
            cpp_names = f"get_attr_{word.text}", f"attr_{word.text}", f"{upper}_NO", f"{upper}_YES"
            file.add(Family.SUBST, Kind.RECORD, word, *cpp_names, f"HAVE_ATTR_{word.text}")
    return file.found


def _add_constraint(file: FileDefinitions, word: Word, is_register: bool) -> None:
    letters = "m" if word.text == "TARGET_MEM_CONSTRAINT" else word.text  # that macro's default
    name = letters.translate(_MANGLED)
    tests = () if is_register else (f"satisfies_constraint_{name}",)
    file.add(Family.CONSTRAINT, Kind.RECORD, word, f"CONSTRAINT_{name}", *tests, name=letters)


def _add_enum(file: FileDefinitions, word: Word, text: bytes, record: Record) -> None:
    upper = word.text.upper()
    file.add(Family.ENUM, Kind.ENUM, word, word.text)
    for kind, name in (Kind.MACRO, f"NUM_{upper}_VALUES"), (Kind.GLOBAL, f"{word.text}_strings"):
        file.add(Family.BUILT, kind, word, name, name=name)
    for node, _ in entries(parse(text, record)):
        value = node.word(text)
        name = value.text if record.keyword == "define_c_enum" else f"{upper}_{value.text.upper()}"
        file.add(Family.CONSTANT, Kind.ENUMERATOR, value, name, name=name, type=word.text)


def _add_attribute(file: FileDefinitions, word: Word, values: list[Word]) -> None:
    name = word.text
    enum = f"attr_{name}" if values else ""
    file.add(
        Family.ATTRIBUTE, Kind.RECORD, word, f"get_attr_{name}", f"HAVE_ATTR_{name}", type=enum
    )
    if enum:
        file.add(Family.ENUM, Kind.ENUM, word, enum, name=enum)
    for value in values:
        cpp_name = f"{name}_{value.text}".upper()
        qualified = f"{name}::{value.text}"
        file.add(
            Family.ATTRIBUTE_VALUE, Kind.ENUMERATOR, value, cpp_name, name=qualified, type=enum
        )
