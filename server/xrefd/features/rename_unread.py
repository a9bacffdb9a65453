"""A field's uses in files that hold C but are not read as the tree's, such as DynASM's."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from xrefd.cpp.syntax.lexer import code_of
from xrefd.features.project import Project
from xrefd.features.rename_places import Doubt, Renaming
from xrefd.model.paths import parent_of
from xrefd.model.sources import is_header
from xrefd.model.symbols import Kind, Place
from xrefd.text import word_offsets

_SUFFIXES = (".dasc", ".y", ".yy", ".ypp", ".l", ".lpp", ".rl", ".re", ".gperf", ".c.in", ".h.in")
# A macro may take a field.
_SELECTS = re.compile(rb"(?:->|[\w)\]]\.|\b[A-Z][A-Z\d_]++\(|offsetof\s*+\([\w\s]++,\s*+)\Z")
_LONGEST_MACRO = 80


def with_unread_files(project: Project, renaming: Renaming, family: Collection[str]) -> Renaming:
    """Those beside the edited files, or one folder up. A use that cannot be bound is sure if no
    other class in a header has such a field."""
    symbol, semantics = renaming.symbol, project.semantics
    home, word = symbol.origins[0].path, symbol.name.encode()
    if symbol.kind is not Kind.MEMBER or not is_header(home):
        return renaming
    sure, unbound = list[Place](), list[Place]()
    for path in unread_near(project, renaming.places):
        text = project.workspace.text(path)
        offsets = [
            offset
            for offset in (word_offsets(code_of(text), word) if word in text else ())
            if _SELECTS.search(text, max(offset - _LONGEST_MACRO, 0), offset)
        ]
        named = semantics.fields_named(path, offsets, home) if offsets else []
        for offset, field in zip(offsets, named, strict=True):
            if field is None or field.id in family:
                (sure if field else unbound).append(Place(path, offset, len(word)))
    namesakes = semantics.symbols_named(symbol.name) if unbound else []
    fields = (each for each in namesakes if each.kind is Kind.MEMBER and each.origins)
    if all(each.id in family for each in fields if is_header(each.origins[0].path)):
        sure, unbound = sure + unbound, []
    doubts = [Doubt(place, "undecided, in a kind of file that is not read") for place in unbound]
    return Renaming(symbol, sorted(renaming.places + sure), sorted(renaming.doubts + doubts))


def unread_near(project: Project, places: list[Place]) -> Iterator[str]:
    workspace, folders = project.workspace, {parent_of(place.path) for place in places}
    folders |= {parent_of(folder) for folder in folders if folder != workspace.root}
    for folder in sorted(folders):
        with suppress(OSError), os.scandir(folder) as entries:
            named = [e for e in entries if e.name.endswith(_SUFFIXES)]
            paths = sorted(e.path for e in named if e.is_file(follow_symlinks=False))
            yield from (path for path in paths if not workspace.holds(path))
