"""From a class's type to its definition, with the template arguments in place."""

from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace

from xrefd.cpp.binding.built import built_anywhere, built_in_namespaces
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    GENERIC,
    LIST,
    PARAMETER,
    UNDECLARED,
    Entity,
    File,
    Instance,
    Substitution,
    Type,
    pointee,
)
from xrefd.cpp.binding.exports import anywhere, beside, declared_in, in_libraries, visible
from xrefd.cpp.binding.names import qualified_name
from xrefd.cpp.binding.templates import Match, detail_of, fill, is_pack, unify
from xrefd.model.facts import Flag, Key
from xrefd.model.paths import shared_depth
from xrefd.model.symbols import RECORD_KINDS, TAG_KINDS
from xrefd.model.terms import Binary, BuiltIn, Term

_NO_TYPES = ("true", "false", "void")


def definition_of(db: Db, entity: Entity, asker: File) -> Entity | None:
    """A class that is only declared here is defined where the asker can see, or nearby."""
    if entity.is_definition:
        return entity
    known = asker.memos.definitions
    if entity in known:
        return known[entity]
    return db.settle(known, entity, None, _find_definition, entity, asker)


def _find_definition(db: Db, entity: Entity, asker: File) -> Entity | None:
    for found in _namesakes(db, entity, asker):
        if found.kind in TAG_KINDS and found.is_definition and found.decl.specialises is None:
            return found
    return None


def _namesakes(db: Db, entity: Entity, asker: File) -> Iterator[Entity]:
    name, owner = entity.decl.name, entity.owner
    key = qualified = qualified_name(db, entity)
    if entity.decl.flags & Flag.IN_BODY:
        return
    if owner is not None and owner.kind in RECORD_KINDS:
        key = Key.QUALIFIED + name
        yield from map(owner.file.entity, owner.inner.names.get(name, ()))

    def stages() -> Iterator[Entity]:
        yield from visible(db, key, db.view(asker))
        yield from visible(db, key, db.view(entity.file))
        if not entity.decl.flags & Flag.INTERNAL:
            yield from built_in_namespaces(db, asker, [qualified.removesuffix(name)], name)
            yield from anywhere(db, key, asker.path, headers_only=True)
            yield from visible(db, key, db.view(asker, wide=True))
            yield from built_anywhere(db, asker, qualified.removesuffix(name), name)
            yield from beside(db, key, entity.file.path)
            yield from in_libraries(db, key)

    yield from (found for found in stages() if qualified_name(db, found) == qualified)


def for_target_of(db: Db, type_: Type, asker: File) -> Type:
    """Each of GCC's targets has a `machine_function`. Its own files mean that one."""
    entity, known = type_.entity, asker.memos.definitions
    if not (db.profile.headers and entity and entity.is_definition):
        return type_
    if not db.graph.holds(db.graph.per_target(), entity.file.path):
        return type_
    if entity not in known:
        depth = shared_depth(asker.path, entity.file.path)
        nearer = (
            found
            for found in visible(db, type_.name, db.view(asker, wide=True))
            if found.kind in TAG_KINDS and shared_depth(asker.path, found.file.path) > depth
        )
        known[entity] = next(nearer, entity)
    return replace(type_, entity=known[entity] or entity)


def instance_of(db: Db, type_: Type, asker: File) -> Instance | None:
    entity = type_.entity
    if entity is None:
        return None
    if not entity.is_definition and (definition := definition_of(db, entity, asker)):
        type_ = Type(type_.shape, type_.name, definition, type_.arguments, type_.outer)
    known = db.memos.instances
    if found := known.get(type_) or known.get(type_ := type_.bare):
        return found
    return None if type_ in known else db.settle(known, type_, None, _instantiate, type_)


def substitution_of(db: Db, type_: Type | None, asker: File) -> Substitution:
    if type_ is None or type_.shape is not CLASS or not (type_.arguments or type_.outer):
        return GENERIC
    instance = instance_of(db, type_, asker)
    return GENERIC if instance is None else instance.substitution


def _instantiate(db: Db, type_: Type) -> Instance | None:
    entity = type_.entity
    assert entity is not None
    substitution = dict(substitution_of(db, type_.outer, entity.file))
    variants = _alike_but_for_members(db, entity, type_.arguments)
    if variants:
        substitution.update(zip(entity.template, type_.arguments, strict=False))
    elif type_.arguments and entity.decl.specialises is None:
        arguments = fill(db, entity, type_.arguments, substitution)
        if special := _specialisation(db, entity, arguments):
            entity, deduced = special
            substitution |= deduced
    if not entity.is_definition:
        return None
    if substitution or type_.arguments:
        substitution[entity] = type_
    return Instance(type_, entity, substitution or GENERIC, variants)


def for_member(db: Db, instance: Instance, name: str) -> Instance:
    """The instance, or if that matters for the name, the variant that its condition picks."""
    if not any(name in variant.inner.names for variant in instance.variants):
        return instance
    type_, template = instance.type, instance.definition
    arguments = fill(db, template, type_.arguments, dict(instance.substitution))
    return instance_of(db, replace(type_, arguments=tuple(arguments)), template.file) or instance


def _alike_but_for_members(
    db: Db, primary: Entity, arguments: Sequence[Type | None]
) -> Sequence[Entity]:
    """The template and its specialisations, if a last, nameless condition picks one and all have
    the same bases. Working it out may load many classes, and few lookups need it."""
    if len(arguments) + 1 != len(primary.decl.template or ()) or not primary.is_definition:
        return ()
    last = primary.template[-1].decl
    if last.name or type(last.value) is not Binary or primary.decl.specialises is not None:
        return ()
    variants = [primary, *_specialisations(db, primary, list(arguments))]
    bases = {tuple(_written(each.file, base) for base in each.inner.bases) for each in variants}
    is_plain = not any(each.inner.sites for each in variants)
    return variants if arguments and len(bases) == 1 and is_plain else ()


def _written(file: File, term: Term) -> Hashable:
    if not isinstance(term, int):
        return term if isinstance(term, BuiltIn) else object()
    use = file.uses[term]
    return use.name, *(_written(file, each) for each in use.template_arguments or ())


def _specialisations(db: Db, primary: Entity, arguments: list[Type | None]) -> list[Entity]:
    """They stand with the template, or with the classes that they are for."""
    owner = primary.owner
    if owner is not None and owner.kind in RECORD_KINDS:
        found = [owner.file.entity(index) for index in owner.inner.names.get(primary.decl.name, ())]
    else:
        view = db.view(primary.file)
        for argument in arguments:
            while argument is not None and argument.entity is None:
                argument = argument.first
            if argument is not None and argument.entity is not None:
                defined = argument.shape is CLASS and definition_of(
                    db, argument.entity, primary.file
                )
                view = view.joined(db.graph.only((defined or argument.entity).file.path))
        found = visible(db, qualified_name(db, primary), view)
        if primary.file.is_library and found and not found[0].file.is_library:
            found = [*found, *declared_in(primary.file, qualified_name(db, primary))]
    return [each for each in found if each.decl.specialises is not None and each.is_definition]


def _specialisation(
    db: Db, primary: Entity, arguments: list[Type | None]
) -> tuple[Entity, Substitution] | None:
    """The one that fits best. One that only may fit is taken if the primary is empty."""
    best: tuple[tuple[Match, int, int, int], Entity, Substitution] | None = None
    has_pack = any(each.decl.flags & Flag.VARIADIC for each in primary.template)
    for special in _specialisations(db, primary, arguments):
        patterns = _patterns(db, special)
        bare = {p.bare for p in patterns if p is not None and p.shape is PARAMETER}
        is_open = any(map(is_pack, patterns))
        if patterns and len(bare) == len(patterns) and primary.is_definition and not has_pack:
            continue  # it differs by `const` or `&`, which matching leaves out
        if has_pack and not is_open and len(patterns) < len(arguments):
            continue
        deduced: dict[Entity, Type | None] = {}
        match = unify(
            Type(LIST, arguments=patterns), Type(LIST, arguments=tuple(arguments)), deduced
        )
        unlike = sum(map(_differs_in_const, patterns, arguments))
        rank = match, -unlike, sum(map(detail_of, patterns)), -len(special.decl.template or ())
        if match is not Match.NO and (best is None or rank > best[0]):
            best = rank, special, deduced
    is_empty = not primary.is_definition or not (primary.inner.names or primary.inner.bases)
    if best is None or (best[0][0] is Match.MAYBE and not is_empty):
        return None
    return best[1], best[2]


def _differs_in_const(pattern: Type | None, actual: Type | None) -> bool:
    """It only ranks, since traits lose `const` on the way."""
    wanted, given = pointee(pattern), pointee(actual)
    if wanted is None or given is None or wanted.is_const == given.is_const:
        return False
    return wanted.is_const or wanted.shape is not PARAMETER


def _patterns(db: Db, special: Entity) -> tuple[Type | None, ...]:
    decl = special.decl
    return tuple(
        db.type_of(special.file, term, GENERIC, decl.scope) for term in decl.specialises or ()
    )


def is_picked_unsurely(db: Db, special: Entity) -> bool:
    """Is it a specialisation for a value, a condition, `const` or a reference?"""
    return any(map(_is_beyond_matching, _patterns(db, special)))


def _is_beyond_matching(pattern: Type | None) -> bool:
    if pattern is None or pattern.shape is UNDECLARED or pattern.is_const or pattern.reference:
        return True
    # `enable_if_t` and `void_t` come out as `void`.
    is_value = pattern.shape is BUILT_IN and (pattern.name.isdigit() or pattern.name in _NO_TYPES)
    return is_value or any(map(_is_beyond_matching, pattern.arguments))
