"""The C++ inside a dialect's file."""

import re
from collections.abc import Iterator

from xrefd.cpp.binding.built import built_at
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import File, Host
from xrefd.cpp.binding.meanings import meaning_sought
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.dialects import Dialect, Snippet
from xrefd.model.facts import NONE
from xrefd.model.meanings import Meaning, Sought
from xrefd.model.symbols import Place, word_of
from xrefd.text import word_offsets


def snippet_file(db: Db, dialect: Dialect, path: str, snippet: Snippet) -> tuple[File, int]:
    """The snippet as C++, and what to add to an offset there to get one in the dialect's file."""
    prefix = snippet.prefix.encode()
    text = prefix + dialect.snippet_text(path, snippet) + b"\n" + snippet.suffix.encode()
    shift = snippet.start - len(prefix)
    db.borrow(snippet.context)
    file = db.derived_file(text, Host(db.file(snippet.context), 0))

    def origins(offset: int) -> tuple[Place, ...]:
        index = file.facts.use_at(offset)
        inside = index != NONE and offset >= len(prefix)
        return (Place(path, offset + shift, len(word_of(file.uses[index].name))),) if inside else ()

    file.origins = origins
    return file, shift


def meanings_in_snippets(
    db: Db, dialect: Dialect, path: str, word: str, sought: Sought
) -> list[Meaning]:
    """As `meanings_at`, for each use of the word."""
    text, needle = db.sources.text(path), word.encode()
    meanings = list(_meanings_where_built(db, dialect, path, word, sought))
    built = {meaning.offset for meaning in meanings}
    for snippet in dialect.snippets(path, word):
        written = word_offsets(text, needle, snippet.start, snippet.end)
        offsets = [offset for offset in written if offset not in built]
        if not offsets or (sought.only_member and _is_parameter(dialect, path, snippet, word)):
            continue
        file, shift = snippet_file(db, dialect, path, snippet)
        for offset in offsets:
            index = file.facts.use_at(offset - shift)
            if index != NONE:
                meaning = meaning_sought(db, file, index, sought)
                meaning.offset, meaning.container = offset, snippet.container
                meanings.append(meaning)
    return meanings


def _meanings_where_built(
    db: Db, dialect: Dialect, path: str, word: str, sought: Sought
) -> Iterator[Meaning]:
    """Code that a build copies is bound in its copies. A base class's has one for each record."""
    for place, container in dialect.texts.copied(path, word) if dialect.texts else ():
        copies = built_at(db, dialect.texts, place, verbatim_only=True)
        meanings = [meaning_sought(db, file, index, sought) for file, index in copies]
        if meanings:
            symbols = {symbol.id: symbol for each in meanings for symbol in each.symbols}
            meaning = min(meanings, key=lambda each: each.certainty)
            meaning.symbols = tuple(symbols.values())
            meaning.offset, meaning.container = place.offset, container
            yield meaning


def _is_parameter(dialect: Dialect, path: str, snippet: Snippet, word: str) -> bool:
    """Is every use of the word plainly the parameter that the generator declares?
    GCC has `operands` in tens of thousands of snippets, and this spares parsing them."""
    name = re.escape(word)
    if not re.search(rf"[\w>][ *&]+{name}[,)]", snippet.prefix):
        return False
    code = code_of(dialect.snippet_text(path, snippet))
    return not re.search(rf"(?:\.|->|::)\s*{name}\b|struct|class|union|offsetof".encode(), code)
