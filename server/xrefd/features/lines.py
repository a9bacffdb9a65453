"""What a line declares, and which lines include a file."""

from collections.abc import Iterator

from xrefd.features.project import Project
from xrefd.model.paths import name_in, name_of
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    LOCAL_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Place,
    Role,
    Symbol,
)
from xrefd.text import NAME


def declared_between(project: Project, path: str, start: int, end: int) -> list[Symbol]:
    """Without locals and parameters, unless they are all that there is."""
    semantics, found = project.semantics, dict[str, Symbol]()
    for word in NAME.finditer(project.workspace.text(path), start, end):
        meaning = semantics.meaning_at(path, word.start())
        declares = meaning is not None and meaning.role in DECLARING_ROLES
        for number, symbol in enumerate(semantics.symbols_at(path, word.start())):
            is_born = any(at.path == path and at.offset == word.start() for at in symbol.origins)
            if is_born or (declares and not number and symbol.kind is not Kind.UNKNOWN):
                found.setdefault(symbol.id, symbol)
    return [s for s in found.values() if s.kind not in LOCAL_KINDS] or list(found.values())


def includes_of(project: Project, path: str) -> list[Occurrence]:
    """The `#include`s, and TableGen's `include`s, that may lead to the file."""
    workspace, name = project.workspace, name_of(path)
    words = [word[0].decode() for word in NAME.finditer(name.rpartition(".")[0].encode())]
    others = workspace.includers(name) if suffix_of(path) in CPP_SUFFIXES else None
    if others is None:
        word = max((each for each in words if not each[0].isdigit()), key=len, default="")
        is_whole = word and name.partition(".")[0] == word
        others = workspace.files_with_word(word) if is_whole else workspace.paths()
    return [
        Occurrence(at.path, at.offset, at.length, Role.READ, certainty, None)
        for other in sorted(set(others))
        for at, certainty in _leading_to(project, other, path)
    ]


def _leading_to(project: Project, includer: str, path: str) -> Iterator[tuple[Place, Certainty]]:
    project.workspace.check_cancelled()
    if suffix_of(includer) in DIALECT_SUFFIXES:
        dialect = project.semantics.dialect_for(includer)
        links = dialect.include_links(includer) if dialect else ()
        yield from ((place, Certainty.BOUND) for place, target in links if target == path)
        return
    for include in project.workspace.includes(includer):
        is_alike = name_in(include.spelling).lower() == name_of(path).lower()
        targets = project.semantics.targets_of(include, includer) if is_alike else ()
        if path in targets:
            place = Place(includer, include.offset, len(include.spelling.encode()))
            yield place, Certainty.BOUND if len(targets) == 1 else Certainty.LIKELY
