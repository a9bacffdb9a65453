"""What surrounds a scope: its classes, its namespaces, and those that `using` brings in."""

from xrefd.cpp.binding.built import built_in_namespaces
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    GENERIC,
    NAMESPACE,
    Entity,
    File,
    Host,
    Surroundings,
    Type,
)
from xrefd.cpp.binding.exports import candidates, visible
from xrefd.cpp.binding.includes import View
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.names import qualifier_of, type_named
from xrefd.cpp.binding.reads import Read, note
from xrefd.cpp.binding.unfolding import written_head
from xrefd.model.containers import spelled
from xrefd.model.facts import Key
from xrefd.model.symbols import TAG_KINDS, Kind
from xrefd.model.terms import Term

_LONGEST_GAP = 40


def enclosing_paths(namespace: str) -> list[str]:
    """From "a::b::" to "a::b::", "a::" and ""."""
    paths = [namespace]
    while namespace:
        namespace = namespace[: namespace.rfind(":", 0, -2) + 1]
        paths.append(namespace)
    return paths


def surroundings(db: Db, file: File, scope: int) -> Surroundings:
    known = file.memos.surroundings
    if found := known.get(scope):
        return found
    if_circular = Surroundings((), file.scopes[scope].namespace)
    return db.settle(known, scope, if_circular, _work_out, file, scope)


def _work_out(db: Db, file: File, index: int) -> Surroundings:
    if index == file.top and (host := _host_of(db, file)):
        return surroundings(db, *host)
    scope = file.scopes[index]
    if not index:
        return Surroundings((), "")
    outer = surroundings(db, file, scope.parent)
    if scope.kind is Kind.NAMESPACE:
        added = scope.namespace.removeprefix(file.scopes[scope.parent].namespace)
        return outer._replace(namespace=outer.namespace + added)
    owner = file.entity(scope.owner)
    if scope.kind is Kind.MACRO:
        return outer._replace(macro=owner)
    is_headed_by_macro = scope.kind is Kind.FUNCTION and owner.decl.name.endswith(")")
    is_headed_by_macro &= owner.decl.name != "operator()"
    if is_headed_by_macro and scope.macro_statements and (head := written_head(db, file, index)):
        outer = surroundings(db, head.file, head.decl.inner)
    elif owner.decl.qualifier is not None:
        outer = _qualified(db, owner, outer)
    if scope.kind in TAG_KINDS:
        return outer._replace(classes=(type_named(db, owner), *outer.classes))
    nominated = list(outer.nominated)
    for directive in scope.directives:
        if enum := enum_used(db, file, directive):
            outer = outer._replace(enums=(enum, *outer.enums))
            continue
        known = [path for level in levels_of(db, file, outer, wide=False) for path in level]
        nominated.append(_namespace_named(db, file, directive, known + nominated))
    return outer._replace(nominated=tuple(nominated)) if scope.directives else outer


def enum_used(db: Db, file: File, directive: Term) -> Type | None:
    """If the directive is a `using enum`."""
    first = directive
    while isinstance(first, int) and isinstance(base := file.uses[first].base, int):
        first = base
    offset = file.uses[first].offset if isinstance(first, int) else 0
    if (
        not db.text_of(file)[max(offset - _LONGEST_GAP, 0) : offset]
        .rstrip(b": \t\n")
        .endswith(b"enum")
    ):
        return None
    named = db.type_of(file, directive, GENERIC, 0)
    return named if named and named.shape is ENUM else None


def _host_of(db: Db, file: File) -> Host | None:
    """A fragment stands where it is included, which may be inside a class or a namespace."""
    if file.host is None and not file.is_placed and file.path.endswith((".inc", ".inl")):
        if includer := db.graph.includer(file.path):
            note(db.reads, Read.INTERFACE + includer)
            db.borrow(includer)
            outer = db.file(includer)
            for index in range(1, len(outer.scopes)):
                sites = [site for site in outer.scopes[index].sites if site.is_include]
                if any(file.path in db.graph.resolve(s.name, False, includer) for s in sites):
                    file.host = Host(outer, index)
                    break
        file.is_placed = True
    return file.host


def _qualified(db: Db, owner: Entity, outer: Surroundings) -> Surroundings:
    """A file defines many methods of one class, and they share the work."""
    file, qualifier = owner.file, owner.decl.qualifier
    use = file.uses[qualifier] if isinstance(qualifier, int) else None
    if use is None or use.base is not None or use.template_arguments is not None:
        return _in_qualifier(db, owner, outer)
    key, known = (use.name, use.scope), file.memos.in_qualifier
    return known.get(key) or db.settle(known, key, outer, _in_qualifier, owner, outer)


def _in_qualifier(db: Db, owner: Entity, outer: Surroundings) -> Surroundings:
    named = qualifier_of(db, owner)
    if named is not None and named.shape is NAMESPACE:
        return outer._replace(namespace=named.name)
    if named is not None and named.shape in (CLASS, ENUM):
        instance = instance_of(db, named, owner.file)
        if instance is not None:
            above = surroundings(db, instance.definition.file, instance.definition.decl.inner)
            return outer._replace(classes=(named, *above.classes[1:]), namespace=above.namespace)
    return outer._replace(is_open=True)


def levels_of(db: Db, file: File, around: Surroundings, *, wide: bool) -> list[list[str]]:
    """The namespaces to search, innermost first. Those in one level are searched as one.

    A nominated namespace joins the innermost level that encloses it, as the standard says.
    """
    key = around.namespace, around.nominated, wide
    levels = file.memos.levels.get(key)
    if levels is None:
        view = db.view(file, wide=wide)
        paths = enclosing_paths(around.namespace)
        levels = [[path] for path in paths]
        for depth, path in enumerate(paths):
            extra = around.nominated if not depth else ()
            for nominated in with_nominated(db, [path, *extra], view):
                level = next(each for each in levels[depth:] if nominated.startswith(each[0]))
                if nominated not in level and nominated not in paths:
                    level.append(nominated)
        file.memos.levels[key] = levels
    return levels


def with_nominated(db: Db, paths: list[str], view: View) -> list[str]:
    """The namespaces, and all that their directives bring in, at any depth."""
    found, by_headers = list(paths), db.memos.nominated
    for path in found:
        sources, headers = candidates(db, Key.DIRECTIVES + path, view)
        if (path, headers) not in by_headers:
            by_headers[path, headers] = _nominated_in(
                db, sorted(db.graph.headers_in(headers)), path
            )
        for nominated in _nominated_in(db, sources, path) + by_headers[path, headers]:
            if nominated not in found:
                found.append(nominated)
    return found


def _nominated_in(db: Db, paths: list[str], namespace: str) -> list[str]:
    files = map(db.file, paths)
    return list({name: None for file in files for name in _nominated_by(db, file, namespace)})


def _nominated_by(db: Db, file: File, namespace: str) -> list[str]:
    found = file.memos.nominated.get(namespace)
    if found is None:
        found = []
        paths = enclosing_paths(namespace)
        above = [path for outer in paths[1:] for path in _nominated_by(db, file, outer)]
        for index in file.facts.exports.get(Key.DIRECTIVES + namespace, ()):
            for directive in file.scopes[index].directives:
                found.append(_namespace_named(db, file, directive, paths + found + above))
        file.memos.nominated[namespace] = found
    return found


def _namespace_named(db: Db, file: File, term: Term, known: list[str]) -> str:
    name = spelled(file.facts, term)
    note(file.reads, name.rpartition("::")[2])
    for wide in (False, True):
        for path in known:
            for entity in visible(db, path + name, db.view(file, wide=wide)):
                if entity.kind is Kind.NAMESPACE and entity.decl.type is not None:
                    return spelled(entity.file.facts, entity.decl.type) + "::"
                if entity.kind is Kind.NAMESPACE:
                    return path + name + "::"
    outer, _, last = name.rpartition("::")
    for path in known:
        if built_in_namespaces(db, file, [path + outer + "::" * bool(outer)], last):
            return path + name + "::"
    return name + "::"
