"""The C++ inside a dialect's file."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xrefd.cpp.binding.built import built_at
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import File, Host
from xrefd.cpp.binding.meanings import meaning_sought
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.dialects import Dialect, Snippet
from xrefd.model.facts import NONE
from xrefd.model.meanings import Meaning, Sought
from xrefd.model.symbols import Container, Place, word_of
from xrefd.text import name_offsets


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


class Spot(NamedTuple):
    """A name in a dialect's file. Code that a build copies is bound in its copies, and a base
    class's has one for each record."""

    offset: int
    container: Container | None
    copies: list[tuple[File, int]]
    snippet: Snippet | None = None  # that is its one copy

    def meaning(self, db: Db, sought: Sought) -> Meaning:
        meanings = [meaning_sought(db, file, index, sought) for file, index in self.copies]
        meaning = min(meanings, key=lambda each: each.certainty)
        if len(meanings) > 1:
            meaning.symbols = tuple({s.id: s for each in meanings for s in each.symbols}.values())
        meaning.offset, meaning.container = self.offset, self.container
        return meaning


def meanings_in_snippets(
    db: Db, dialect: Dialect, path: str, word: str, sought: Sought
) -> list[Meaning]:
    """As `meanings_at`, for each use of the word."""

    def is_wanted(snippet: Snippet) -> bool:
        return not (sought.only_member and is_parameter(dialect, path, snippet, word))

    meanings = [spot.meaning(db, sought) for spot in spots_of(db, dialect, path, word, is_wanted)]
    return sorted(meanings, key=lambda meaning: meaning.offset)


def spots_of(
    db: Db, dialect: Dialect, path: str, word: str, is_wanted: Callable[[Snippet], bool] = bool
) -> Iterator[Spot]:
    """Of the word, or of every name if it is empty."""
    text, built = db.sources.text(path), set()
    for place, container in dialect.texts.copied(path, word) if dialect.texts else ():
        if copies := built_at(db, dialect.texts, place, verbatim_only=True):
            built.add(place.offset)
            yield Spot(place.offset, container, copies)
    for snippet in dialect.snippets(path, word):
        written = name_offsets(text, word.encode(), snippet.start, snippet.end)
        offsets = [offset for offset in written if offset not in built]
        if offsets and is_wanted(snippet):
            file, shift = snippet_file(db, dialect, path, snippet)
            for offset in offsets:
                if (index := file.facts.use_at(offset - shift)) != NONE:
                    yield Spot(offset, snippet.container, [(file, index)], snippet)


def is_parameter(dialect: Dialect, path: str, snippet: Snippet, word: str) -> bool:
    """Is every use of the word plainly the parameter that the generator declares?
    GCC has `operands` in tens of thousands of snippets, and this spares parsing them."""
    name = re.escape(word)
    if not re.search(rf"[\w>][ *&]+{name}[,)]", snippet.prefix):
        return False
    code = code_of(dialect.snippet_text(path, snippet))
    return not re.search(rf"(?:\.|->|::)\s*{name}\b|struct|class|union|offsetof".encode(), code)
