"""Looking up a name that stands alone: by the language's rules, and then by wider ones."""

from xrefd.cpp.binding.ancestry import is_closed
from xrefd.cpp.binding.classes import members_of
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.derived import made_by_build, made_in_namespaces
from xrefd.cpp.binding.entities import CLASS, Binding, Entity, File, Substitution, Surroundings
from xrefd.cpp.binding.exports import declared_in, visible
from xrefd.cpp.binding.macro_arguments import as_macro_argument
from xrefd.cpp.binding.names import qualified_name
from xrefd.cpp.binding.namespaces import (
    A_MACRO,
    BY_THE_BUILD,
    by_argument,
    fitting,
    in_namespaces,
    macros_at,
    out_of_sight,
)
from xrefd.cpp.binding.overload_sets import OverloadSet
from xrefd.cpp.binding.qualified import guess_member, member_made_by_build
from xrefd.cpp.binding.scopes import levels_of, surroundings
from xrefd.model.facts import TYPE_FORMS, Form, Key, Use
from xrefd.model.symbols import TAG_KINDS, TYPE_KINDS, Certainty, Kind

_IN_NAMESPACES = "found through the enclosing namespaces"
_BY_INCLUDER = "found through a file that includes this one"


def unqualified(db: Db, file: File, use: Use, given: Substitution) -> Binding:
    around = surroundings(db, file, use.scope)
    for enum in around.enums:
        if enumerators := members_of(db, enum, use.name, file):
            return Binding(enumerators.entities, "brought in by `using enum`", owner=enum)
    if around.classes and (member := _in_classes(db, file, use, around, given)):
        return member
    plain = use.name, use.form, around.namespace, around.nominated
    if entities := file.memos.found.get(plain):
        return Binding(entities, _IN_NAMESPACES)
    for wide in (False, True):
        is_anywhere_alike = not wide  # no declaration of the file's own makes the place matter
        if wide and (passed := as_macro_argument(db, file, use)):
            return passed
        levels = levels_of(db, file, around, wide=wide)
        for level in levels if wide or plain not in file.memos.absent else ():
            entities = in_namespaces(db, file, level, use.name, use.form, wide=wide)
            if entities and (entities[0].file is file or entities[-1].file is file):
                is_anywhere_alike = False
                if around.macro is None:
                    entities = _declared_before(db, file, use, entities, around)
            if entities:
                if is_anywhere_alike:
                    file.memos.found[plain] = entities
                return Binding(entities, _BY_INCLUDER if wide else _IN_NAMESPACES)
        if is_anywhere_alike:
            file.memos.absent.add(plain)
        if macros := macros_at(db, file, use, wide=wide):
            return Binding(macros, A_MACRO)
        paths = [path for level in levels for path in level]
        if made := fitting(made_in_namespaces(db, file, paths, use.name, wide=wide), use.form):
            return Binding(made, "declared by an expansion")
        if not wide and (found := by_argument(db, file, use, given)):
            return Binding(list(found), "found in the namespace of an argument")
    return _last_resort(db, file, use, around, paths, given)


def _in_classes(
    db: Db, file: File, use: Use, around: Surroundings, given: Substitution
) -> Binding | None:
    types_only = use.form in TYPE_FORMS
    for own in around.classes:
        if given and own.entity is not None:
            own = given.get(own.entity) or own
        members = members_of(db, own, use.name, file, types_only)
        if members is None:
            # Expanded text was read alone, so it does not know the template around it.
            template = own.entity.template if file.origins and own.entity else []
            if parameters := [each for each in template if each.decl.name == use.name]:
                return Binding(parameters, "a parameter of the enclosing template")
            continue
        entities = members.entities
        if len(entities) > 1 and entities[0].kind in TAG_KINDS:
            entities = [e for e in entities if not _hides_later(file, use, e)] or entities
        entities = fitting(entities, use.form)
        if entities and (entities[0].file is not file or not _comes_too_late(use, entities[0])):
            return Binding(entities, "a member of the enclosing class", owner=members.owner)
    return None


def _declared_before(
    db: Db, file: File, use: Use, entities: list[Entity], around: Surroundings
) -> list[Entity]:
    if isinstance(entities, OverloadSet):  # `narrow` leaves out the later ones
        return entities if entities.count_after(file, use.offset) < len(entities) else []
    if use.form is Form.TAG or (entities[0].kind in TAG_KINDS and not around.namespace):
        return entities  # `struct node *` declares it in passing
    earlier = [e for e in entities if e.file is not file or e.decl.offset <= use.offset]
    if earlier or entities[0].kind not in TYPE_KINDS:
        return earlier
    name = qualified_name(db, entities[0])
    forward = visible(db, Key.FORWARD + name, db.view(file))
    if entities[0].kind in TAG_KINDS:
        return entities if forward else []
    # Before `typedef struct node {...} node;`, the name can only be the struct's.
    return forward or fitting(declared_in(file, name), Form.TAG)


def _last_resort(
    db: Db, file: File, use: Use, around: Surroundings, paths: list[str], given: Substitution
) -> Binding:
    for level in levels_of(db, file, around, wide=False):
        for form in (use.form, Form.PLAIN) if use.form is Form.SCOPE else (use.form,):
            if later := in_namespaces(db, file, level, use.name, form, wide=False):
                return Binding(later, "declared later in the file")
    if use.form is Form.SCOPE:
        plain = Use(use.name, use.offset, use.scope, Form.PLAIN, use.role)
        if member := _in_classes(db, file, plain, around, given):
            return member
    for own in around.classes:
        if made := member_made_by_build(db, file, own, use.name):
            return Binding([made], BY_THE_BUILD, owner=own)
    if made := made_by_build(db, file, paths, use.name):
        return Binding([made], BY_THE_BUILD)
    if use.form in TYPE_FORMS:
        nested = visible(db, Key.QUALIFIED + use.name, db.view(file))
        if nested and (use.form is Form.TAG or file.path.endswith(".c")):
            return Binding(nested[:1], "a struct inside another, which C makes global")
    classes = [own for own in around.classes if own.shape is CLASS]
    is_open = around.is_open or not all(is_closed(db, own, file) for own in classes)
    if is_open or around.macro is not None or use.form is Form.LOOSE:
        guess = guess_member(db, file, use, "no declaration is in scope")
        if guess.entities and is_open:
            return guess
        if guess.entities:
            how = "only the place where the macro is used can tell"
            return Binding([], how, Certainty.UNDECIDED)
    return out_of_sight(db, file, paths, use)


def _comes_too_late(use: Use, member: Entity) -> bool:
    """Outside the bodies of its methods, a class sees only the members declared so far."""
    decl = member.decl
    if decl.scope != use.scope or decl.kind not in TYPE_KINDS or use.form is Form.TAG:
        return False
    if decl.kind is Kind.ALIAS:
        return use.offset < decl.end  # `using Base = Base<T>;`
    return use.offset < decl.offset


def _hides_later(file: File, use: Use, member: Entity) -> bool:
    """A member hides a class of its name, but among the class's declarations only from there on."""
    in_class = file.scopes[use.scope].kind in TAG_KINDS
    return in_class and member.file is file and use.offset < member.decl.offset
