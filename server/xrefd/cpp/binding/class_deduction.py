"""A class template's arguments, from those of its constructor: `Cursor one(loop);`."""

from xrefd.cpp.binding.arity import takes
from xrefd.cpp.binding.classes import constructors_of
from xrefd.cpp.binding.conversions import BY_USER
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.deduction import Types, result_of, unify_argument
from xrefd.cpp.binding.entities import Entity, File, Type
from xrefd.cpp.binding.exports import visible
from xrefd.cpp.binding.instances import definition_of
from xrefd.cpp.binding.names import type_named
from xrefd.cpp.binding.ranking import Arguments, best_of
from xrefd.model.facts import Key


def deduced_class(db: Db, file: File, template: Type, passed: Types) -> Type:
    """The template itself if they cannot be told."""
    if len(passed) == 1 and passed[0] is not None and passed[0].name == template.name:
        return passed[0].bare
    definition = template.entity and definition_of(db, template.entity, file)
    if definition is None:
        return template
    guides = visible(db, Key.GUIDE + template.name, db.view(file))
    guides = [guide for guide in guides if takes(guide, len(passed))]
    best, cost = best_of(db, guides, None, Arguments(passed), file)
    if cost < BY_USER and (guided := result_of(db, best[0], None, (), passed, file)):
        return guided
    constructors = [c for c in constructors_of(db, template, file) if takes(c, len(passed))]
    while constructors:
        best = best_of(db, constructors, None, Arguments(passed), file)[0]
        deduced: dict[Entity, Type | None] = {}
        for parameter, argument in zip(best[0].parameters, passed, strict=False):
            unify_argument(db, declared_type(db, parameter), argument, deduced, file)
        needed = [p for p in definition.template if p in deduced or p.decl.value is None]
        if any(arguments := tuple(map(deduced.get, needed))):
            return type_named(db, definition, arguments, template.outer)
        constructors.remove(best[0])
    return template
