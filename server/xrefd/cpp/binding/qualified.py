"""Looking a name up in a known place: after `::`, `.` or `->`, or behind a `using`."""

from itertools import chain

from xrefd.cpp.binding.ancestry import ancestry
from xrefd.cpp.binding.arity import count_of, takes
from xrefd.cpp.binding.built import built_members
from xrefd.cpp.binding.classes import is_fully_known, members_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.derived import made_by_build, made_in_namespaces, made_with_namespace
from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    NAMESPACE,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Substitution,
    Type,
)
from xrefd.cpp.binding.exports import candidate_paths, declared_in, each
from xrefd.cpp.binding.instances import for_target_of, instance_of, substitution_of
from xrefd.cpp.binding.names import type_named
from xrefd.cpp.binding.namespaces import (
    A_MACRO,
    BY_THE_BUILD,
    fitting,
    in_namespaces,
    macros_at,
    out_of_sight,
)
from xrefd.cpp.binding.outside import is_outside, of_outside_class
from xrefd.cpp.binding.reads import note
from xrefd.cpp.binding.scopes import enclosing_paths, with_nominated
from xrefd.cpp.binding.signatures import signature_of
from xrefd.model.facts import ACCESS_FORMS, TYPE_FORMS, Form, Key, Use
from xrefd.model.symbols import TYPE_KINDS, Certainty, Kind
from xrefd.model.terms import GLOBAL

OF_THE_LIBRARY = "it belongs to the standard library"
_IMPLICIT_MEMBERS = ("operator=", "operator new", "operator delete", "operator!=", "operator==")
_DEEPEST_USING = 8
_LIKELY, _UNDECIDED = Certainty.LIKELY, Certainty.UNDECIDED


def after_qualifier(db: Db, file: File, use: Use, given: Substitution) -> Binding:
    scope = Type(NAMESPACE) if use.base is GLOBAL else db.type_of(file, use.base, given, use.scope)
    return in_scope(db, file, use, scope)


def in_scope(db: Db, file: File, use: Use, scope: Type | None) -> Binding:
    note(file.reads, use.name)
    if scope is not None and scope.shape is NAMESPACE:
        return _in_namespace(db, file, use, scope)
    if scope is not None and scope.shape in (CLASS, ENUM):
        return in_class(db, file, use, scope)
    if scope is not None and scope.shape is UNDECLARED:
        if made := made_by_build(db, file, [scope.name + "::"], use.name):
            return Binding([made], BY_THE_BUILD)
        around = enclosing_paths(file.scopes[use.scope].namespace)
        paths = [f"{path}{scope.name}::" for path in around]
        if found := made_with_namespace(db, file, paths, use.name):
            return Binding(found, "declared by an expansion")
        return Binding([], f"`{scope.name}` is not declared in the tree", _UNDECIDED, scope)
    return guess_member(db, file, use, "the qualifier depends on a template or is not known")


def _in_namespace(db: Db, file: File, use: Use, scope: Type) -> Binding:
    how, paths = "a member of the named namespace", [scope.name]
    for wide in (False, True):
        for form in (use.form, Form.PLAIN) if use.form is Form.SCOPE else (use.form,):
            if found := in_namespaces(db, file, [scope.name], use.name, form, wide=wide):
                return Binding(found, how, owner=scope)
        if scope.name.startswith("std::"):
            return Binding([], OF_THE_LIBRARY, _UNDECIDED, scope)
        paths = with_nominated(db, [scope.name], db.view(file, wide=wide))
        found = in_namespaces(db, file, paths, use.name, use.form, wide=wide)
        if found := found or made_in_namespaces(db, file, paths, use.name, wide=wide):
            return Binding(found, how, owner=scope)
        # As for a plain name, the global namespace's are last: they are dear to rule out.
        if (wide or scope.name) and (made := made_by_build(db, file, paths, use.name)):
            return Binding([made], BY_THE_BUILD, owner=scope)
    if found := made_with_namespace(db, file, filter(None, [scope.name]), use.name):
        return Binding(found, how, owner=scope)
    if macros := macros_at(db, file, use, wide=False):
        return Binding(macros, A_MACRO)
    binding = out_of_sight(db, file, paths, use)
    binding.owner = scope
    return binding


def in_class(db: Db, file: File, use: Use, owner: Type) -> Binding:
    members, owner = None, for_target_of(db, owner.bare, file)
    if use.form in TYPE_FORMS:
        members = members_of(db, owner, use.name, file, types_only=True)
    if members := members or members_of(db, owner, use.name, file):
        entities = fitting(members.entities, use.form) or members.entities
        return Binding(entities, "a member of the class", owner=members.owner)
    if made := member_made_by_build(db, file, owner, use.name):
        return Binding([made], BY_THE_BUILD, owner=owner)
    if macros := macros_at(db, file, use, wide=False):
        return Binding(macros, A_MACRO)
    if owner.entity is not None and owner.entity.file.is_library:
        return Binding([], OF_THE_LIBRARY, _UNDECIDED, owner)
    if use.name not in _IMPLICIT_MEMBERS and is_fully_known(db, owner, file):
        how = f"`{owner}` has no member of that name, so this use is broken"
        return Binding([], how, _UNDECIDED, owner, is_broken=True)
    if is_outside(db, owner, file):
        return of_outside_class(owner)
    return guess_member(db, file, use, f"no member of that name was found in `{owner}`")


def member_made_by_build(db: Db, file: File, owner: Type, name: str) -> Entity | None:
    """A member of a class that the build makes, or of such a base."""
    ancestors = ancestry(db, instance_of(db, owner, file))
    paths = [above.type.name + "::" for above in ancestors] or [owner.name + "::"]
    if owner.shape is ENUM:
        paths.append(owner.name.rpartition("::")[0] + "::")
    return made_by_build(db, file, paths, name)


def guess_member(db: Db, file: File, use: Use, stop: str) -> Binding:
    """Inference stopped. If one visible member alone fits, it is likely that one."""
    count = None if use.arguments is None else count_of(use.arguments)
    memo = Key.MEMBER + use.name, use.form, count, use.arguments is None
    found = file.memos.found.get(memo)
    if found is None:
        note(file.reads, use.name)
        found = _possible_members(db, file, use, count, wide=False)
        found = file.memos.found[memo] = found or _possible_members(db, file, use, count, wide=True)
    if found and found[-1].owner is found[0].owner and not found[0].file.is_library:
        owner = found[0].owner
        how = f"{stop}; no other visible class has such a member"
        return Binding(found, how, _LIKELY, type_named(db, owner) if owner else None)
    return Binding([], stop, _UNDECIDED)


def _possible_members(
    db: Db, file: File, use: Use, count: int | None, *, wide: bool
) -> list[Entity]:
    """Up to the first one of a second class."""
    key, found = Key.MEMBER + use.name, []
    paths = candidate_paths(db, key, db.view(file, wide=wide))
    built = () if wide else built_members(db, file, use.name)
    for entity in chain(declared_in(db.library, key)[:2], each(db, key, paths), built):
        if _could_be(entity, use, count):
            found.append(entity)
            if entity.owner is not found[0].owner:
                break
    return found


def _could_be(entity: Entity, use: Use, count: int | None) -> bool:
    if entity.kind is Kind.USING:
        return False
    if use.form in ACCESS_FORMS:
        if entity.kind is Kind.METHOD:
            return use.arguments is not None and takes(entity, count)
        return entity.kind is Kind.MEMBER
    return entity.kind in TYPE_KINDS or use.form not in TYPE_FORMS


def through_using(
    db: Db, entities: list[Entity], owner: Type | None, depth: int = 0
) -> tuple[list[Entity], Type | None]:
    """Put what `using` declarations name in their place."""
    found = [entity for entity in entities if entity.kind is not Kind.USING]
    has_own, outer = bool(found), owner
    for using in entities if depth <= _DEEPEST_USING else ():
        if using.kind is not Kind.USING or not isinstance(using.decl.type, int):
            continue
        given = substitution_of(db, outer, using.file)
        named = after_qualifier(db, using.file, using.file.uses[using.decl.type], given)
        others = [entity for entity in named.entities if entity is not using]
        theirs, their_owner = through_using(db, others, named.owner, depth + 1)
        hidden = {_head_of(db, own) for own in found} if has_own else set()
        found += [
            e for e in theirs if e not in found and not (hidden and _head_of(db, e) in hidden)
        ]
        owner = owner if has_own else their_owner
    return found, owner


def declaring_class(db: Db, file: File, member: Entity, named: Type | None) -> Type | None:
    """The class that was named, or the base of it that a `using` took the member from."""
    ancestors = ancestry(db, instance_of(db, named, file)) if named else ()
    return next((above.type for above in ancestors if above.definition is member.owner), named)


def _head_of(db: Db, member: Entity) -> tuple[int, tuple[str, ...]]:
    return len(member.decl.template or ()), signature_of(db, member)
