"""A class's bases, and walks up them in time that does not grow with the depth of a long chain."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import TypeVar

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import type_of_text
from xrefd.cpp.binding.entities import CLASS, Entity, File, Instance, Type
from xrefd.cpp.binding.exports import visible
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.packs import types_of
from xrefd.cpp.binding.reads import note
from xrefd.model.terms import Pack, Term

_Found = TypeVar("_Found")
_MOST_INSTANCES = 200  # of one template: ends a class that derives from ever new ones of itself
_STEPS_BETWEEN_MEMOS = 8  # a memo at each step would take memory for each name and each class
_LONGEST_KEPT = 64  # of lists of ancestors


def bases_of(db: Db, instance: Instance) -> list[Type | None]:
    found: list[Type | None] | None = instance.memos.get("bases")
    return db.settle(instance.memos, "bases", [], _bases, instance) if found is None else found


def _bases(db: Db, instance: Instance) -> list[Type | None]:
    entity = instance.definition
    if entity.generated:
        return [type_of_text(db, base, entity.file) for base in entity.generated.bases]
    file, given, bases = entity.file, instance.substitution, []
    for term in entity.inner.bases:
        if type(term) is Pack:
            bases += types_of(db, file, [term], given, 0)
        else:
            bases.append(_base(db, term, instance))
    return bases


def _base(db: Db, term: Term, derived: Instance) -> Type | None:
    """The profile knows the bases of classes that only a build makes."""
    file = derived.definition.file
    name = file.uses[term].name if isinstance(term, int) else ""
    for pattern, known in db.profile.bases.items():
        if fnmatchcase(name, pattern):
            note(file.reads, name)
            if not visible(db, derived.definition.inner.namespace + name, db.view(file)):
                return type_of_text(db, known, file)
    return db.type_of(file, term, derived.substitution, 0)


def parents_of(db: Db, instance: Instance) -> list[Instance]:
    """The bases that are known classes."""
    found: list[Instance] | None = instance.memos.get("parents")
    return db.settle(instance.memos, "parents", [], _parents, instance) if found is None else found


def _parents(db: Db, instance: Instance) -> list[Instance]:
    db.sources.check_cancelled()
    classes = [base for base in bases_of(db, instance) if base and base.shape is CLASS]
    return [found for base in classes if (found := instance_of(db, base, instance.definition.file))]


class _Walk:
    """Meets each base once, depth first."""

    def __init__(self, db: Db, start: Instance) -> None:
        self.is_cut = False
        self._db, self._seen = db, {start}
        self._instances: Counter[Entity] | None = None

    def above(self, instance: Instance) -> list[Instance]:
        """Last first."""
        return list(filter(self._admits, reversed(parents_of(self._db, instance))))

    def _admits(self, above: Instance) -> bool:
        if above in self._seen:
            return False
        if len(self._seen) >= _MOST_INSTANCES:
            self._instances = self._instances or Counter(each.definition for each in self._seen)
            self._instances[above.definition] += 1
            if self._instances[above.definition] > _MOST_INSTANCES:
                self.is_cut = True
                return False
        self._seen.add(above)
        return True


def ancestry(db: Db, instance: Instance | None) -> Iterable[Instance]:
    """The class, then its bases, depth first."""
    if instance is None:
        return ()
    known: list[Instance] | None = instance.memos.get("ancestors")
    return known or _climb(db, instance)


def _climb(db: Db, instance: Instance) -> Iterator[Instance]:
    walk, pending, climbed = _Walk(db, instance), [instance], []
    while pending:
        climbed.append(pending.pop())
        yield climbed[-1]
        pending += walk.above(climbed[-1])
    if len(climbed) <= _LONGEST_KEPT and all("parents" in each.memos for each in climbed):
        instance.memos["ancestors"] = climbed


def first_above(
    db: Db,
    instance: Instance,
    key: Hashable,
    probe: Callable[[Instance], _Found | None],
    if_endless: _Found | None = None,
) -> _Found | None:
    """What the probe first finds in the class's ancestry. The key names the probe."""
    if key in instance.memos:
        known: _Found | None = instance.memos[key]
        return known
    if (own := probe(instance)) is not None or instance.memos.get("parents") == []:
        db.keep(instance.memos, key, own)
        return own
    alike: list[Instance] = []  # the other classes for which the answer is the same

    def search(db: Db) -> _Found | None:
        found: _Found | None = None
        walk, way, met = _Walk(db, instance), [instance], [instance]
        pending = [(parent, 1) for parent in walk.above(instance)]
        while pending and found is None:
            current, depth = pending.pop()
            way[depth:] = [current]
            met.append(current)
            if key in current.memos:
                found = current.memos[key]
            elif (found := probe(current)) is None:
                pending += [(parent, depth + 1) for parent in walk.above(current)]
        if found is None and walk.is_cut:
            return if_endless
        alike.extend(
            islice(met if found is None else way, _STEPS_BETWEEN_MEMOS, None, _STEPS_BETWEEN_MEMOS)
        )
        return found

    found: _Found | None = db.settle(instance.memos, key, None, search)
    for other in alike if key in instance.memos else ():
        other.memos[key] = found
    return found


def as_base(db: Db, type_: Type, name: str, asker: File) -> tuple[int, Type] | None:
    """The class of this name that the type is or derives from, and how far up that is."""
    if type_.name == name:
        return 0, type_
    instance = instance_of(db, type_, asker) if type_.shape is CLASS else None
    for distance, above in enumerate(ancestry(db, instance)):
        if above.type.name == name:
            return distance, above.type
    return None


def is_closed(db: Db, type_: Type, asker: File) -> bool:
    """Are all its bases known?"""

    def is_open(above: Instance) -> bool | None:
        return len(parents_of(db, above)) < len(bases_of(db, above)) or None

    instance = instance_of(db, type_, asker)
    return instance is not None and not first_above(db, instance, "open", is_open, True)
