"""Find the declarations that a name may mean, by the language's rules and then by wider ones."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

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
from xrefd.cpp.binding.overload_sets import OverloadSet, as_set_if_many
from xrefd.cpp.binding.scopes import Surroundings
from xrefd.model.facts import NONE, Flag, Form, Key, Use
from xrefd.model.paths import shared_depth
from xrefd.model.sources import is_header
from xrefd.model.symbols import FUNCTION_KINDS, TAG_KINDS, TYPE_KINDS, Certainty, Kind, Role

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder

_SCOPE_KINDS = TYPE_KINDS | {Kind.NAMESPACE, Kind.USING}
_IMPLICIT_MEMBERS = ("operator=", "operator new", "operator delete", "operator!=", "operator==")
_LIKELY, _UNDECIDED = Certainty.LIKELY, Certainty.UNDECIDED


def _fitting(entities: list[Entity], form: int) -> list[Entity]:
    """A variable, a function or a typedef hides a class of its name, except after `struct`."""
    if isinstance(entities, OverloadSet):
        return [] if form in (Form.TAG, Form.SCOPE) else entities
    if form == Form.TAG:
        return [e for e in entities if e.kind in TAG_KINDS or e.kind is Kind.USING]
    if form == Form.SCOPE:
        entities = [e for e in entities if e.kind in _SCOPE_KINDS]
    if len(entities) > 1:
        entities = [e for e in entities if e.kind not in TAG_KINDS] or entities
    return entities


class Lookup:
    def __init__(self, binder: "Binder") -> None:
        self._binder, self._exports = binder, binder.exports

    def unqualified(self, file: File, use: Use, substitution: Substitution) -> Binding:
        around = self._binder.scopes.around(file, use.scope)
        found = self._in_classes(file, use, around, substitution)
        if found is not None:
            return found
        for wide in (False, True):
            if wide and (passed := self._binder.macro_arguments.bind(file, use)):
                return passed
            levels = self._binder.scopes.levels(file, around, wide=wide)
            for level in levels:
                entities = self._in_namespaces(file, level, use.name, use.form, wide=wide)
                if entities and around.macro is None:
                    entities = self._declared_before(file, use, entities, around)
                if entities:
                    how = "a file that includes this one" if wide else "the enclosing namespaces"
                    return Binding(entities, f"found through {how}")
            if macros := self.macros(file, use, wide=wide):
                return Binding(macros, "a macro that is visible here")
            paths = [path for level in levels for path in level]
            made = self._binder.generated.in_namespaces(file, paths, use.name, wide=wide)
            if made := _fitting(made, use.form):
                return Binding(made, "declared by an expansion")
            if not wide and (by_argument := self.by_argument(file, use, substitution)):
                return Binding(by_argument, "found in the namespace of an argument")
        return self._last_resort(file, use, around, paths, substitution)

    def with_includer(self, file: File, use: Use, owner: Type | None) -> list[Entity]:
        """A header may count on overloads that only the file that includes it brings in."""
        if owner is not None and owner.shape is NAMESPACE:
            levels = [[owner.name]]
        else:
            around = self._binder.scopes.around(file, use.scope)
            levels = self._binder.scopes.levels(file, around, wide=True)
        for level in levels:
            if found := self._in_namespaces(file, level, use.name, use.form, wide=True):
                named = self._binder.through_using(found, None)[0]
                return [entity for entity in named if entity.kind is Kind.FUNCTION]
        return []

    def _in_classes(
        self, file: File, use: Use, around: Surroundings, substitution: Substitution
    ) -> Binding | None:
        types_only = use.form in (Form.SCOPE, Form.TAG)
        for own in around.classes:
            if substitution and own.entity is not None:
                own = substitution.get(own.entity) or own
            members = self._binder.classes.member(own, use.name, file, types_only)
            if members is None:
                # Expanded text was read alone, so it does not know the template around it.
                template = own.entity.template if file.origins and own.entity else []
                if parameters := [each for each in template if each.decl.name == use.name]:
                    return Binding(parameters, "a parameter of the enclosing template")
                continue
            entities = members.entities
            if len(entities) > 1 and entities[0].kind in TAG_KINDS:
                entities = [e for e in entities if not _hides_later(file, use, e)] or entities
            entities = _fitting(entities, use.form)
            if entities and (
                entities[0].file is not file or not _comes_too_late(file, use, entities[0])
            ):
                return Binding(entities, "a member of the enclosing class", owner=members.owner)
        return None

    def _declared_before(
        self, file: File, use: Use, entities: list[Entity], around: Surroundings
    ) -> list[Entity]:
        if entities[0].file is not file and entities[-1].file is not file:
            return entities
        if isinstance(entities, OverloadSet):  # `narrow` leaves out the later ones
            return entities if entities.count_after(file, use.offset) < len(entities) else []
        if use.form == Form.TAG or (entities[0].kind in TAG_KINDS and not around.namespace):
            return entities  # `struct node *` declares it in passing
        earlier = [e for e in entities if e.file is not file or e.decl.offset <= use.offset]
        if earlier or entities[0].kind not in TYPE_KINDS:
            return earlier
        name = self._binder.classes.qualified_name(entities[0])
        forward = self._exports.visible(Key.FORWARD + name, self._binder.view(file))
        if entities[0].kind in TAG_KINDS:
            return entities if forward else []
        # Before `typedef struct node {...} node;`, the name can only be the struct's.
        return forward or _fitting(self._exports.declared_in(file, name), Form.TAG)

    def _in_namespaces(
        self, file: File, paths: list[str], name: str, form: int, *, wide: bool
    ) -> list[Entity]:
        key = name, form, wide, *paths
        found = file.found.get(key)
        if found is None:
            view = self._binder.view(file, wide=wide)
            for prefix in ("", Key.FORWARD):
                declared = [
                    e for p in paths for e in self._exports.visible(prefix + p + name, view)
                ]
                if found := _fitting(declared, form):
                    if not all(e.decl.specialises for e in found):
                        break
                    found = []
            assert found is not None
            if len(found) > 1 and found[0].kind not in FUNCTION_KINDS:
                found.sort(key=lambda entity: _distance(file, entity))
            found = file.found[key] = as_set_if_many(found)
        return found

    def macros(self, file: File, use: Use, *, wide: bool) -> list[Entity]:
        """The definitions that may be in force, those of the file itself first."""
        key = Key.MACRO + use.name
        visible = self._exports.visible(key, self._binder.view(file, wide=wide))
        own = [macro for macro in visible if macro.file is file]
        in_force = [
            macro
            for macro in own
            if macro.decl.offset <= use.offset
            and (macro.decl.undefined_at == NONE or use.offset < macro.decl.undefined_at)
        ]
        others = [macro for macro in visible if macro.file is not file]
        lasting = [macro for macro in others if macro.decl.undefined_at == NONE]
        is_deferred = use.form == Form.MACRO or file.scopes[use.scope].kind is Kind.MACRO
        found = in_force[::-1] or sorted(lasting, key=lambda macro: _distance(file, macro))
        if not found and (is_deferred or wide):
            found = [macro for macro in own if macro.decl.offset > use.offset][:1] or own or others
        if use.arguments is None and use.form != Form.MACRO:
            return [macro for macro in found if macro.decl.parameters is None]
        return found

    def macro_in_directive(self, file: File, use: Use) -> Binding:
        for wide in (False, True):
            if macros := self.macros(file, use, wide=wide):
                return Binding(macros, "a macro that is visible here")
        if made := self._binder.generated.by_dialect(file, [""], use.name):
            return Binding([made], "generated by the build")
        return self._out_of_sight(file, (), use)

    def by_argument(self, file: File, use: Use, substitution: Substitution) -> list[Entity]:
        """Argument-dependent lookup."""
        paths: dict[str, None] = {}
        for term in use.arguments or () if use.form == Form.PLAIN else ():
            pending = [self._binder.types.of_term(file, term, substitution, use.scope)]
            for type_ in pending:
                if type_ is None:
                    continue
                pending += type_.arguments
                instance = (
                    self._binder.classes.instance(type_, file) if type_.shape is CLASS else None
                )
                related = (
                    [above.definition for above in self._binder.classes.ancestry(instance)]
                    if instance
                    else [type_.entity]
                )
                for entity in filter(None, related):
                    paths[entity.file.scopes[entity.decl.scope].namespace] = None
        found = self._in_namespaces(file, list(paths), use.name, Form.PLAIN, wide=False)
        if isinstance(found, OverloadSet):
            return found
        return [entity for entity in found if entity.kind is Kind.FUNCTION]

    def _last_resort(
        self,
        file: File,
        use: Use,
        around: Surroundings,
        paths: list[str],
        substitution: Substitution,
    ) -> Binding:
        binder = self._binder
        for level in binder.scopes.levels(file, around, wide=False):
            for form in (use.form, Form.PLAIN) if use.form == Form.SCOPE else (use.form,):
                if later := self._in_namespaces(file, level, use.name, form, wide=False):
                    return Binding(later, "declared later in the file")
        if use.form == Form.SCOPE:
            plain = Use(use.name, use.offset, use.scope, Form.PLAIN, use.role)
            if member := self._in_classes(file, plain, around, substitution):
                return member
        for own in around.classes:
            if made := binder.generated.member_by_dialect(file, own, use.name):
                return Binding([made], "generated by the build", owner=own)
        if made := binder.generated.by_dialect(file, paths, use.name):
            return Binding([made], "generated by the build")
        if use.form in (Form.TAG, Form.SCOPE):
            nested = self._exports.visible(Key.QUALIFIED + use.name, binder.view(file))
            if nested and (use.form == Form.TAG or file.path.endswith(".c")):
                return Binding(nested[:1], "a struct inside another, which C makes global")
        is_open = around.is_open or not all(
            binder.classes.is_closed(own, file) for own in around.classes if own.shape is CLASS
        )
        if is_open or around.macro is not None or use.form == Form.LOOSE:
            guess = self.guess_member(file, use, "no declaration is in scope")
            if guess.entities and is_open:
                return guess
            if guess.entities:
                return Binding([], "only the place where the macro is used can tell", _UNDECIDED)
        return self._out_of_sight(file, paths, use)

    def _out_of_sight(self, file: File, paths: Iterable[str], use: Use) -> Binding:
        """An include may be missing, so visibility ranks and does not veto."""
        is_extern = use.role is Role.DECLARATION or use.form == Form.TAG
        keys = [path + use.name for path in paths]
        keys += [Key.FORWARD + key for key in keys] if use.form != Form.PLAIN else []
        for key in (*keys, Key.MACRO + use.name) if use.base is None else keys:
            found: list[Entity] = []
            for entity in self._exports.anywhere(key, file.path, headers_only=not is_extern):
                if found and entity.file is not found[0].file:
                    break
                is_private = entity.decl.flags & (Flag.STATIC | Flag.INTERNAL)
                if is_header(entity.file.path) or not is_private:
                    found += [entity] if entity.kind is Kind.MACRO else _fitting([entity], use.form)
            if found:
                how = "declared in a file that this one is not seen to include"
                return Binding(_fitting(found, use.form) or found, how, _LIKELY)
        return Binding([], "no declaration was found in the tree", _UNDECIDED)

    def qualified(self, file: File, use: Use, scope: Type | None) -> Binding:
        binder = self._binder
        if scope is not None and scope.shape is NAMESPACE:
            return self._in_namespace(file, use, scope)
        if scope is not None and scope.shape in (CLASS, ENUM):
            return self.member(file, use, scope)
        if scope is not None and scope.shape is UNDECLARED:
            if made := binder.generated.by_dialect(file, [scope.name + "::"], use.name):
                return Binding([made], "generated by the build")
            return Binding([], f"`{scope.name}` is not declared in the tree", _UNDECIDED, scope)
        return self.guess_member(file, use, "the qualifier depends on a template or is not known")

    def _in_namespace(self, file: File, use: Use, scope: Type) -> Binding:
        binder, how = self._binder, "a member of the named namespace"
        paths = [scope.name]
        for wide in (False, True):
            for form in (use.form, Form.PLAIN) if use.form == Form.SCOPE else (use.form,):
                if found := self._in_namespaces(file, [scope.name], use.name, form, wide=wide):
                    return Binding(found, how, owner=scope)
            if scope.name.startswith("std::"):
                return Binding([], "it belongs to the standard library", _UNDECIDED, scope)
            paths = binder.scopes.with_nominated([scope.name], binder.view(file, wide=wide))
            found = self._in_namespaces(file, paths, use.name, use.form, wide=wide)
            if found := found or binder.generated.in_namespaces(file, paths, use.name, wide=wide):
                return Binding(found, how, owner=scope)
            # As for a plain name, the global namespace's are last: they are dear to rule out.
            if (wide or scope.name) and (
                made := binder.generated.by_dialect(file, paths, use.name)
            ):
                return Binding([made], "generated by the build", owner=scope)
        if macros := self.macros(file, use, wide=False):
            return Binding(macros, "a macro that is visible here")
        binding = self._out_of_sight(file, paths, use)
        binding.owner = scope
        return binding

    def member(self, file: File, use: Use, owner: Type) -> Binding:
        classes = self._binder.classes
        members, owner = None, classes.for_target_of(owner, file)
        if use.form in (Form.SCOPE, Form.TAG):
            members = classes.member(owner, use.name, file, types_only=True)
        if members := members or classes.member(owner, use.name, file):
            entities = _fitting(members.entities, use.form) or members.entities
            return Binding(entities, "a member of the class", owner=members.owner)
        if made := self._binder.generated.member_by_dialect(file, owner, use.name):
            return Binding([made], "generated by the build", owner=owner)
        if macros := self.macros(file, use, wide=False):
            return Binding(macros, "a macro that is visible here")
        if owner.entity is not None and owner.entity.file.is_library:
            return Binding([], "it belongs to the standard library", _UNDECIDED, owner)
        if classes.is_fully_known(owner, file) and use.name not in _IMPLICIT_MEMBERS:
            how = f"`{owner}` has no member of that name, so this use is broken"
            broken = Binding([], how, _UNDECIDED, owner)
            broken.is_broken = True
            return broken
        return self.guess_member(file, use, f"no member of that name was found in `{owner}`")

    def guess_member(self, file: File, use: Use, stop: str) -> Binding:
        """Inference stopped. If one visible member alone fits, it is likely that one."""
        binder, key = self._binder, Key.MEMBER + use.name
        count = None if use.arguments is None else binder.overloads.count_of(use.arguments)
        memo = key, use.form, count, use.arguments is None
        fitting = file.found.get(memo)
        if fitting is None:
            fitting = []
            for wide in (False, True):
                paths = self._exports.paths(key, binder.view(file, wide=wide))
                modelled = self._exports.declared_in(binder.library, key)[:2]
                for entity in chain(modelled, self._exports.each(key, paths)):
                    if self._could_be(entity, use, count):
                        fitting.append(entity)
                        if entity.owner is not fitting[0].owner:
                            break
                if fitting:
                    break
            file.found[memo] = fitting
        if fitting and fitting[-1].owner is fitting[0].owner and not fitting[0].file.is_library:
            owner = fitting[0].owner
            how = f"{stop}; no other visible class has such a member"
            return Binding(fitting, how, _LIKELY, binder.classes.generic(owner) if owner else None)
        return Binding([], stop, _UNDECIDED)

    def _could_be(self, entity: Entity, use: Use, count: int | None) -> bool:
        if entity.kind is Kind.USING:
            return False
        if use.form in (Form.DOT, Form.ARROW):
            if entity.kind is Kind.METHOD:
                return use.arguments is not None and self._binder.overloads.takes(entity, count)
            return entity.kind is Kind.MEMBER
        return entity.kind in TYPE_KINDS or use.form not in (Form.SCOPE, Form.TAG)


def _comes_too_late(file: File, use: Use, member: Entity) -> bool:
    """Outside the bodies of its methods, a class sees only the members declared so far."""
    decl = member.decl
    if decl.scope != use.scope or decl.kind not in TYPE_KINDS or use.form == Form.TAG:
        return False
    if decl.kind is Kind.ALIAS:
        return use.offset < decl.end  # `using Base = Base<T>;`
    return use.offset < decl.offset


def _hides_later(file: File, use: Use, member: Entity) -> bool:
    """A member hides a class of its name, but among the class's declarations only from there on."""
    in_class = file.scopes[use.scope].kind in TAG_KINDS
    return in_class and member.file is file and use.offset < member.decl.offset


def _distance(file: File, entity: Entity) -> tuple[bool, bool, int]:
    is_special = bool(entity.decl.specialises)
    return is_special, entity.file is not file, -shared_depth(file.path, entity.file.path)
