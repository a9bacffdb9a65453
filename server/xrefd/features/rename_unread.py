"""A field's uses in files that hold C but are not read as the tree's, such as DynASM's."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress

from xrefd.features.project import Project
from xrefd.features.rename_places import Doubt, Renaming
from xrefd.model.paths import parent_of
from xrefd.model.sources import is_header
from xrefd.model.symbols import Kind, Place

_SUFFIXES = (".dasc", ".y", ".yy", ".ypp", ".l", ".lpp", ".rl", ".re", ".gperf", ".c.in", ".h.in")


def with_unread_files(project: Project, renaming: Renaming, family: Collection[str]) -> Renaming:
    """Those beside the edited files, or one folder up. A use that cannot be bound is sure if no
    other class in a header has such a field."""
    symbol, semantics = renaming.symbol, project.semantics
    home, word = symbol.origins[0].path, symbol.name.encode()
    if symbol.kind is not Kind.MEMBER or not is_header(home):
        return renaming
    sure, unbound, shared = list[Place](), list[Place](), list[Place]()
    for path in unread_near(project, renaming.places):
        is_named = word in project.workspace.text(path)
        for offset, named in (semantics.fields_named(path, word, home) if is_named else {}).items():
            own = [field.id in family for field in named]
            if any(own) or not own:
                places = unbound if not own else sure if all(own) else shared
                places.append(Place(path, offset, len(word)))
    namesakes = semantics.symbols_named(symbol.name) if unbound else []
    fields = (each for each in namesakes if each.kind is Kind.MEMBER and each.origins)
    if all(each.id in family for each in fields if is_header(each.origins[0].path)):
        sure, unbound = sure + unbound, []
    doubts = [Doubt(place, "undecided, in a kind of file that is not read") for place in unbound]
    doubts += [Doubt(place, "also another field, in some calls of its macro") for place in shared]
    return Renaming(symbol, sorted(renaming.places + sure), sorted(renaming.doubts + doubts))


def unread_near(project: Project, places: list[Place]) -> Iterator[str]:
    workspace, folders = project.workspace, {parent_of(place.path) for place in places}
    folders |= {parent_of(folder) for folder in folders if folder != workspace.root}
    for folder in sorted(folders):
        with suppress(OSError), os.scandir(folder) as entries:
            named = [e for e in entries if e.name.endswith(_SUFFIXES)]
            paths = sorted(e.path for e in named if e.is_file(follow_symlinks=False))
            yield from (path for path in paths if not workspace.holds(path))
