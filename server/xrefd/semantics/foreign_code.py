"""C inside files of kinds that are not the tree's: DynASM's, Yacc's and the like. It is bound only
for a rename, as if it stood in the file that declares the symbol."""

import re
from collections.abc import Iterator

from xrefd.cpp.binding.entities import Host
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.syntax.draft import Draft
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.facts import NONE
from xrefd.model.symbols import Certainty, Kind, Symbol
from xrefd.semantics.analysis import Analysis

_ASSEMBLY = re.compile(rb"(?m)^[ \t]*+(\|\||\|[^\n]*+)")  # after `||` comes C
_TYPE = re.compile(rb"\|[ \t]*+\.type\s++(\w++)\s*+,\s*+([\w ]++)")
_TYPED_OPERAND = re.compile(
    rb"\b(\w++)(:\w++)?(?:\[[^]\n]*+\])?(?:(?:->|\.)\w++(?:\[[^]\n]*+\])?)++"
)


def fields_named(now: Analysis, path: str, offsets: list[int], host: str) -> list[Symbol | None]:
    """For each offset, the field that the name there selects, if that can be told."""
    db, found = now.db, dict[int, Symbol]()
    db.borrow(host)
    for prefix, code in _readings(code_of(now.workspace.text(path)), path.endswith(".dasc")):
        file = db.derived_file(prefix + code + b"}" * bool(prefix), Host(db.file(host), 0))
        for offset in offsets:
            if (index := file.facts.use_at(offset + len(prefix))) != NONE:
                binding = db.bind(file, index)
                is_told = binding.entities and binding.certainty is not Certainty.UNDECIDED
                if is_told and binding.entities[0].kind is Kind.MEMBER:
                    found[offset] = symbol_of(db, binding.entities[0], file)
    return list(map(found.get, offsets))


def _readings(code: bytes, is_dynasm: bool) -> Iterator[tuple[bytes, bytes]]:
    """Each keeps the offsets, after its prefix. DynASM declares the types of its operands."""
    own, operands = Draft(code, 0), Draft(b" " * (len(code) + 1), 0)
    types = dict(_TYPE.findall(code))
    for line in _ASSEMBLY.finditer(code) if is_dynasm else ():
        own.put(*line.span(1))
        for operand in _TYPED_OPERAND.finditer(code, *line.span(1)):
            if operand[1] in types:
                plain = operand[0].replace(operand[2] or b":", b" " * len(operand[2] or b":"), 1)
                operands.put(operand.start(), operand.end() + 1, plain + b";")
    yield b"", bytes(own.text)
    if types:
        parameters = b", ".join(b"%b *%b" % (type_, name) for name, type_ in types.items())
        yield b"void f(%b) {" % parameters, bytes(operands.text)
