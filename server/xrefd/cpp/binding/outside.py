"""Classes of a library that was not found. Their members are never guessed among the tree's."""

from xrefd.cpp.binding.ancestry import bases_of, first_above
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import CLASS, UNDECLARED, Binding, File, Instance, Type
from xrefd.cpp.binding.instances import instance_of
from xrefd.model.symbols import Certainty

OF_OUTSIDE_CLASS = "it belongs to a class from a header that was not found"
# What a member of such a class gives. Only a template is likely to hand out a class of the tree.
FROM_OUTSIDE = Type(UNDECLARED, "a type from a header that was not found")


def is_outside(db: Db, type_: Type, asker: File) -> bool:
    """Is the class or one of its bases undefined, where an include is missing?"""

    def has_unknown_base(above: Instance) -> bool | None:
        return any(base and base.shape is UNDECLARED for base in bases_of(db, above)) or None

    if type_.shape not in (CLASS, UNDECLARED) or type_.arguments:
        return False
    instance = instance_of(db, type_, asker)
    is_undefined = instance is None or first_above(db, instance, "outside", has_unknown_base)
    return bool(is_undefined) and db.graph.has_gap(asker.path)


def of_outside_class(owner: Type) -> Binding:
    return Binding([], OF_OUTSIDE_CLASS, Certainty.UNDECIDED, owner)
