"""C inside files of kinds that are not the tree's: DynASM's, Yacc's and the like. It is bound only
for a rename, as if it stood in the file that declares the symbol."""

import re

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import File, Host
from xrefd.cpp.binding.identity import symbol_of
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.facts import NONE
from xrefd.model.symbols import Certainty, Kind, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.dynasm import Assembly, c_lines
from xrefd.text import word_offsets

# A macro may take a field.
_SELECTS = re.compile(rb"(?:->|[\w)\]]\.|\b[A-Z][A-Z\d_]++\(|offsetof\s*+\([\w\s]++,\s*+)\Z")
_LONGEST_MACRO = 80


def fields_named(now: Analysis, path: str, word: bytes, host: str) -> dict[int, list[Symbol]]:
    """By each offset where the word may select a field: those that it does, if that can be told."""
    db, code, is_dynasm = now.db, code_of(now.workspace.text(path)), path.endswith(".dasc")
    db.borrow(host)
    place, plain = Host(db.file(host), 0), c_lines(code) if is_dynasm else code
    found = _in_c(db, plain, word, place)
    for offset, objects in Assembly(code).selections_of(word) if is_dynasm else ():
        texts = [b"void f() { %b%b; }" % (each, word) for each in objects]
        fields = [_field_at(db, db.derived_file(t, place), t.rfind(word)) for t in texts]
        found[offset] = list(filter(None, fields)) if all(fields) else []
    return found


def _in_c(db: Db, code: bytes, word: bytes, place: Host) -> dict[int, list[Symbol]]:
    offsets = [
        offset
        for offset in word_offsets(code, word)
        if _SELECTS.search(code, max(offset - _LONGEST_MACRO, 0), offset)
    ]
    file = db.derived_file(code if offsets else b"", place)
    parameters = {decl.offset for decl in file.decls if decl.kind is Kind.MACRO_PARAMETER}
    fields = {at: _field_at(db, file, at) for at in offsets if at not in parameters}
    return {offset: [field] if field else [] for offset, field in fields.items()}


def _field_at(db: Db, file: File, offset: int) -> Symbol | None:
    if (index := file.facts.use_at(offset)) == NONE:
        return None
    binding = db.bind(file, index)
    is_told = binding.entities and binding.certainty is not Certainty.UNDECIDED
    is_field = is_told and binding.entities[0].kind is Kind.MEMBER
    return symbol_of(db, binding.entities[0], file) if is_field else None
