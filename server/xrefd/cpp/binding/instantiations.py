"""What a template's dependent uses mean in the instantiations that the tree has.

Those of the template's own file are heard, and for a class, those that its heirs derive from.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from xrefd.cpp.binding.ancestry import parents_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.deduction import deduce
from xrefd.cpp.binding.entities import (
    CLASS,
    GENERIC,
    Binding,
    Entity,
    File,
    Instantiated,
    Substitution,
    Type,
)
from xrefd.cpp.binding.exports import anywhere
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.names import qualifier_of, type_named
from xrefd.cpp.binding.packs import types_of
from xrefd.cpp.binding.redeclarations import canonical
from xrefd.cpp.binding.templates import is_dependent
from xrefd.model.facts import NONE, Form, Key
from xrefd.model.sources import is_header
from xrefd.model.symbols import FUNCTION_KINDS, RECORD_KINDS, Certainty, Kind
from xrefd.text import word_offsets

MOST_INSTANCES, MOST_MENTIONS, MOST_HEIRS = 8, 200, 100
_LONGEST_CHAIN = 3  # of templates that instantiate each other, which may well be a cycle


class Instantiation(NamedTuple):
    name: str
    given: Substitution


class Instantiations(NamedTuple):
    some: list[Instantiation]
    are_all: bool


_UNKNOWN = Instantiations([], False)


def template_around(file: File, scope: int) -> Entity | None:
    """The innermost. Text that macros made is in its host's."""
    while True:
        if file.origins and file.host and scope == file.top:
            file, scope = file.host
        around = file.scopes[scope]
        if around.kind in (Kind.NAMESPACE, Kind.MACRO):
            return None
        if file.decls[around.owner].template:
            return file.entity(around.owner)
        scope = around.parent


def in_own_file(db: Db, file: File, index: int) -> tuple[list[tuple[Binding, Instantiation]], bool]:
    """What the use is bound to in each instantiation, and whether that is all it can be."""
    template = None if file.origins else template_around(file, file.uses[index].scope)
    if template is None:
        return [], False
    some, are_all = _instantiations(db, template)
    found = [(db.bind(file, index, each.given), each) for each in some]
    sure = [pair for pair in found if pair[0].entities and pair[0].certainty is Certainty.BOUND]
    return sure, are_all and bool(sure) and len(sure) == len(found)


def in_instance(db: Db, file: File, index: int, instance: Type) -> tuple[Binding, str] | None:
    """For a use in a member of the class template that this is an instance of."""
    template = template_around(file, file.uses[index].scope)
    if template is None or not (given := _given_to(db, template, instance)):
        return None
    binding = db.bind(file, index, given)
    is_sure = binding.entities and binding.certainty is Certainty.BOUND
    return (binding, str(instance)) if is_sure else None


def class_template_of(db: Db, template: Entity) -> Entity | None:
    """Itself, or the one that it is a member of."""
    if template.kind in RECORD_KINDS:
        return template
    named = qualifier_of(db, template) if template.decl.qualifier is not None else None
    owner = named.entity if named else template.owner
    return owner if owner and owner.kind in RECORD_KINDS and owner.decl.template else None


def instances_in_heirs(db: Db, template: Entity) -> Iterator[Type]:
    """Nearest first."""
    key, name = Key.DERIVES + template.decl.name, type_named(db, template).name
    heirs = anywhere(db, key, template.file.path, headers_only=False)
    for heir in islice(heirs, MOST_HEIRS):
        db.sources.check_cancelled()
        instance = instance_of(db, type_named(db, heir), heir.file)
        parents = parents_of(db, instance) if instance else []
        yield from (each.type for each in parents if each.type.name == name and each.type.arguments)


def _given_to(db: Db, template: Entity, type_: Type) -> Substitution:
    """A method that is defined outside its class has parameters of its own for the class's."""
    instance, owner = instance_of(db, type_, template.file), class_template_of(db, template)
    if instance is None or owner is None or type_named(db, owner).name != type_.name:
        return GENERIC
    if template.decl.qualifier is None:
        return instance.substitution if instance.definition is owner else GENERIC
    theirs = map(instance.substitution.get, instance.definition.template)
    return {**instance.substitution, **dict(zip(template.template, theirs, strict=False))}


def _instantiations(db: Db, template: Entity, chain: int = _LONGEST_CHAIN) -> Instantiations:
    known, key = template.file.memos.instantiations, (template, chain)
    found: Instantiations | None = known.get(key) if chain else _UNKNOWN
    return found or db.settle(known, key, _UNKNOWN, _gather, template, chain)


def _gather(db: Db, template: Entity, chain: int) -> Instantiations:
    file, is_function = template.file, template.kind in FUNCTION_KINDS
    if is_function and not canonical(db, template).decl.template:
        is_function = False  # a plain method of a class template
    named = template if is_function else class_template_of(db, template)
    if named is None or not named.decl.name.isidentifier():
        return _UNKNOWN
    found: dict[str, Substitution] = {}
    are_all, failures = not is_header(file.path), 0
    offsets = list(islice(word_offsets(db.text_of(file), named.decl.name.encode()), MOST_MENTIONS))
    uses = [(i, file.uses[i]) for i in map(file.facts.use_at, offsets) if i != NONE]
    outers = {
        index: template_around(file, use.scope)
        for index, use in uses
        if use.form is not Form.DECLARES and use.heads == NONE
    }
    # Those in other templates come last: they cost most, and tell least.
    for index, outer in sorted(outers.items(), key=lambda pair: pair[1] is not None):
        if outer is template or (
            outer and not is_function and class_template_of(db, outer) is named
        ):
            continue
        if len(found) > MOST_INSTANCES or (outer and failures > MOST_INSTANCES):
            break
        if is_function and _of_call(db, template, index, GENERIC) is _NO_INSTANTIATION:
            continue
        around = _instantiations(db, outer, chain - 1) if outer else _UNKNOWN
        for given in [each.given for each in around.some] or [GENERIC]:
            made = (_of_call if is_function else _of_type)(db, template, index, given)
            failures += made is None
            if made is None or (outer and not around.are_all):
                are_all = False
            if made and made.given and len(found) <= MOST_INSTANCES:
                found.setdefault(*made)
    are_all = are_all and len(found) <= MOST_INSTANCES and len(offsets) < MOST_MENTIONS
    some = [Instantiation(name, Instantiated(given, file)) for name, given in found.items()]
    return Instantiations(some, are_all)


_NO_INSTANTIATION = Instantiation("", GENERIC)  # the name is another's


def _of_call(db: Db, template: Entity, index: int, outer: Substitution) -> Instantiation | None:
    file, own = template.file, canonical(db, template)
    use, binding = file.uses[index], db.bind(file, index, outer)
    callee = next((each for each in binding.entities if canonical(db, each) is own), None)
    if binding.certainty is not Certainty.BOUND:
        return None
    if callee is None:
        return _NO_INSTANTIATION
    explicit = types_of(db, file, use.template_arguments or (), outer, use.scope)
    passed = types_of(db, file, use.arguments or (), outer, use.scope)
    given = deduce(db, callee, binding.owner, explicit, passed, file)
    arguments = [given.get(parameter) for parameter in callee.template]
    if not any(arguments) or any(map(is_dependent, arguments)):
        return None
    name = f"{template.decl.name}<{', '.join(str(each or '?') for each in arguments)}>"
    return Instantiation(name, {**given, **dict(zip(template.template, arguments, strict=False))})


def _of_type(db: Db, template: Entity, index: int, outer: Substitution) -> Instantiation | None:
    type_ = db.type_of(template.file, index, outer, template.file.uses[index].scope)
    if type_ is None or type_.shape is not CLASS or not type_.arguments or is_dependent(type_):
        return None
    return Instantiation(str(type_), _given_to(db, template, type_.bare))


def casts_itself(db: Db, template: Entity) -> bool:
    """To one of its parameters, which is then its heir."""
    text = db.text_of(template.file)[template.decl.start : template.decl.end]
    return any(b"cast<" + each.decl.name.encode() in text for each in template.template)


def in_heirs(db: Db, file: File, index: int) -> list[tuple[Binding, str]]:
    """What a dependent use in such a template means for the classes that derive from it."""
    around = template_around(file, file.uses[index].scope)
    template = around and class_template_of(db, around)
    if template is None or not casts_itself(db, template):
        return []
    found = (in_instance(db, file, index, each) for each in instances_in_heirs(db, template))
    return list(filter(None, found))
