"""What an option file defines."""

import re

from xrefd.gcc.expansion.definitions import MEMBER, Definition, FileDefinitions
from xrefd.gcc.syntax.options import DECLARATION_KEYWORDS, OPTION, Property, declaration, properties
from xrefd.gcc.syntax.records import Family, Record, Word
from xrefd.model.symbols import Kind

_NOT_ALPHANUMERIC = re.compile(r"[^A-Za-z0-9]")
_INSTRUCTION_SET = re.compile(r"ISA2?_")


def option_definitions(path: str, text: bytes, records: list[Record]) -> list[Definition]:
    file = FileDefinitions(path)
    for record in records:
        keyword, word = record.keyword, Word(record.name, record.offset)
        if not record.name:
            continue
        if keyword == OPTION:
            _add_option(file, word, {each.name.text: each for each in properties(text, record)})
        elif keyword == "Mask":
            _add_mask(file, word, "MASK_")
        elif keyword == "Enum":
            file.add(Family.OPTION_ENUM, Kind.RECORD, word)
        elif keyword == "Language":
            name = re.sub(r"\W", "X", word.text)
            file.add(Family.LANGUAGE, Kind.RECORD, word, f"CL_{name}", f"{name}_handle_option_auto")
        elif keyword in DECLARATION_KEYWORDS and (declared := declaration(text, record)):
            type_name = declared.type.text.strip()
            if keyword == "TargetSave":
                # One named `x_v` saves the variable `v`, and is one with it.
                name = word.text.removeprefix("x_")
                file.add(
                    Family.VARIABLE,
                    Kind.MEMBER,
                    word,
                    MEMBER + word.text,
                    name=name,
                    type=type_name,
                )
            else:
                _add_variable(file, word, type_name)
    return file.found


def _add_option(file: FileDefinitions, word: Word, flags: dict[str, Property]) -> None:
    sanitised = _NOT_ALPHANUMERIC.sub("_", word.text)
    file.add(Family.OPTION, Kind.RECORD, word, f"OPT_{sanitised}")
    arguments = {
        name: flags[name].arguments() for name in ("Var", "Mask", "InverseMask") if name in flags
    }
    prefix = "OPTION_MASK_" if arguments.get("Var") else "MASK_"
    for variable in arguments.get("Var", [])[:1]:
        _add_variable(file, variable, _type_of(flags), "SetByCombined" in flags)
    for mask in (arguments.get("Mask") or arguments.get("InverseMask", []))[:1]:
        _add_mask(file, mask, prefix)
    for inverse in arguments.get("InverseMask", [])[1:2]:
        file.add(Family.MASK, Kind.MACRO, inverse, f"TARGET_{inverse.text}", type="bool")


def _type_of(flags: dict[str, Property]) -> str:
    if "Defer" in flags:
        return "void *"
    if "Enum" in flags:
        return ""  # another record names it, perhaps in another file
    if "Host_Wide_Int" in flags:
        return "HOST_WIDE_INT"
    takes_text = any(name.startswith(("Joined", "Separate")) for name in flags)
    return "const char *" if takes_text and "UInteger" not in flags else "int"


def _add_variable(
    file: FileDefinitions, word: Word, type_name: str, combined: bool = False
) -> None:
    name = word.text
    extra = (f"{MEMBER}frontend_set_{name}",) if combined else ()
    file.add(Family.VARIABLE, Kind.GLOBAL, word, name, f"{MEMBER}x_{name}", *extra, type=type_name)


def _add_mask(file: FileDefinitions, word: Word, prefix: str) -> None:
    test = _INSTRUCTION_SET.sub("", word.text)
    tests = f"TARGET_{test}", f"TARGET_{test}_P", f"TARGET_EXPLICIT_{test}_P", f"SET_TARGET_{test}"
    file.add(Family.MASK, Kind.MACRO, word, prefix + word.text, *tests)
