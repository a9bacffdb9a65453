"""What surrounds a scope: its classes, its namespaces, and those that `using` brings in."""

from typing import TYPE_CHECKING, NamedTuple

from xrefd.cpp.binding.entities import CLASS, ENUM, GENERIC, NAMESPACE, Entity, File, Type
from xrefd.cpp.binding.includes import View
from xrefd.model.facts import Key, Term
from xrefd.model.symbols import TAG_KINDS, Kind

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder


class Surroundings(NamedTuple):
    classes: tuple[Type, ...]  # and enums, innermost first
    namespace: str
    nominated: tuple[str, ...] = ()  # by directives inside functions
    macro: Entity | None = None  # whose body this is
    is_open: bool = False  # a method of a class that was not found


def enclosing_paths(namespace: str) -> list[str]:
    """From "a::b::" to "a::b::", "a::" and ""."""
    paths = [namespace]
    while namespace:
        namespace = namespace[: namespace.rfind(":", 0, -2) + 1]
        paths.append(namespace)
    return paths


def spelled(file: File, term: Term | None) -> str:
    """A qualified name as written, without template arguments."""
    parts = []
    while isinstance(term, int):
        use = file.uses[term]
        parts.append(use.name)
        term = use.base
    return "::".join(reversed(parts))


class Scopes:
    def __init__(self, binder: "Binder") -> None:
        self._binder = binder
        self._by_headers: dict[tuple[str, int], list[str]] = {}

    def around(self, file: File, scope: int) -> Surroundings:
        found = file.surroundings.get(scope)
        # A function's directives appear when its body is read, which may be after its parameters.
        if found is None or (
            scope
            and not found.nominated
            and file.scopes[scope].directives
            and file.scopes[scope].kind is Kind.FUNCTION
        ):
            # A qualifier that names its own declaration must not loop.
            file.surroundings[scope] = Surroundings((), file.scopes[scope].namespace, ("",))
            try:
                found = self._work_out(file, scope)
            finally:
                del file.surroundings[scope]
            file.surroundings[scope] = found
        return found

    def _work_out(self, file: File, index: int) -> Surroundings:
        if index == file.top and (host := self._binder.host_of(file)):
            return self.around(*host)
        scope = file.scopes[index]
        if not index:
            return Surroundings((), "")
        outer = self.around(file, scope.parent)
        if scope.kind is Kind.NAMESPACE:
            added = scope.namespace.removeprefix(file.scopes[scope.parent].namespace)
            return outer._replace(namespace=outer.namespace + added)
        owner = file.entity(scope.owner)
        if scope.kind is Kind.MACRO:
            return outer._replace(macro=owner)
        if owner.decl.qualifier is not None:
            outer = self._qualified(owner, outer)
        if scope.kind in TAG_KINDS:
            own = self._binder.classes.generic(owner)
            return outer._replace(classes=(own, *outer.classes))
        nominated = list(outer.nominated)
        for directive in scope.directives:
            known = [path for level in self.levels(file, outer, wide=False) for path in level]
            nominated.append(self._namespace_named(file, directive, known + nominated))
        return outer._replace(nominated=tuple(nominated)) if scope.directives else outer

    def _qualified(self, owner: Entity, outer: Surroundings) -> Surroundings:
        """A file defines many methods of one class, and they share the work."""
        file, qualifier = owner.file, owner.decl.qualifier
        use = file.uses[qualifier] if isinstance(qualifier, int) else None
        if use is None or use.base is not None or use.template_arguments is not None:
            return self._in_qualifier(owner, outer)
        key = use.name, use.scope
        if key not in file.qualified:
            file.qualified[key] = self._in_qualifier(owner, outer)
        return file.qualified[key]

    def _in_qualifier(self, owner: Entity, outer: Surroundings) -> Surroundings:
        named = self.qualifier_of(owner)
        if named is not None and named.shape is NAMESPACE:
            return outer._replace(namespace=named.name)
        if named is not None and named.shape in (CLASS, ENUM):
            instance = self._binder.classes.instance(named, owner.file)
            if instance is not None:
                above = self.around(instance.definition.file, instance.definition.decl.inner)
                return outer._replace(
                    classes=(named, *above.classes[1:]), namespace=above.namespace
                )
        return outer._replace(is_open=True)

    def qualifier_of(self, entity: Entity) -> Type | None:
        decl = entity.decl
        if decl.qualifier == "":
            return Type(NAMESPACE)
        return self._binder.types.of_term(entity.file, decl.qualifier, GENERIC, decl.scope)

    def levels(self, file: File, around: Surroundings, *, wide: bool) -> list[list[str]]:
        """The namespaces to search, innermost first. Those in one level are searched as one.

        A nominated namespace joins the innermost level that encloses it, as the standard says.
        """
        key = around.namespace, around.nominated, wide
        levels = file.levels.get(key)
        if levels is None:
            view = self._binder.view(file, wide=wide)
            paths = enclosing_paths(around.namespace)
            levels = [[path] for path in paths]
            for depth, path in enumerate(paths):
                extra = around.nominated if not depth else ()
                for nominated in self.with_nominated([path, *extra], view):
                    level = next(lv for lv in levels[depth:] if nominated.startswith(lv[0]))
                    if nominated not in level and nominated not in paths:
                        level.append(nominated)
            file.levels[key] = levels
        return levels

    def with_nominated(self, paths: list[str], view: View) -> list[str]:
        """The namespaces, and all that their directives bring in, at any depth."""
        found = list(paths)
        for path in found:
            sources, headers = self._binder.exports.holders(Key.DIRECTIVES + path, view)
            if (path, headers) not in self._by_headers:
                holders = sorted(self._binder.graph.headers_in(headers))
                self._by_headers[path, headers] = self._nominated_in(holders, path)
            for nominated in self._nominated_in(sources, path) + self._by_headers[path, headers]:
                if nominated not in found:
                    found.append(nominated)
        return found

    def _nominated_in(self, paths: list[str], namespace: str) -> list[str]:
        files = map(self._binder.file, paths)
        return list({name: None for file in files for name in self._nominated_by(file, namespace)})

    def _nominated_by(self, file: File, namespace: str) -> list[str]:
        found = file.nominated.get(namespace)
        if found is None:
            found = []
            paths = enclosing_paths(namespace)
            above = [path for outer in paths[1:] for path in self._nominated_by(file, outer)]
            for index in file.facts.exports.get(Key.DIRECTIVES + namespace, ()):
                for directive in file.scopes[index].directives:
                    found.append(self._namespace_named(file, directive, paths + found + above))
            file.nominated[namespace] = found
        return found

    def _namespace_named(self, file: File, term: Term, known: list[str]) -> str:
        name = spelled(file, term)
        exports = self._binder.exports
        for wide in (False, True):
            for path in known:
                for entity in exports.visible(path + name, self._binder.view(file, wide=wide)):
                    if entity.kind is Kind.NAMESPACE and entity.decl.type is not None:
                        return spelled(entity.file, entity.decl.type) + "::"
                    if entity.kind is Kind.NAMESPACE:
                        return path + name + "::"
        return name + "::"
