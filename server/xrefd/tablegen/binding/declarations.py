"""The classes, multiclasses and global variables of a unit. They need a parse, but no expansion."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.syntax import tree

_Node = TypeVar("_Node")


class Declared(NamedTuple, Generic[_Node]):
    path: str
    node: _Node


class FieldOf(NamedTuple):
    path: str
    node: tree.Field
    owner: str


class RecordType(NamedTuple):
    """What is known of a value before expansion: it is a record, or lists of them `depth` deep."""

    classes: tuple[str, ...] = ()
    fields: tuple[FieldOf, ...] = ()  # those that a def adds
    depth: int = 0


class _Tables(NamedTuple):
    classes: dict[str, Declared[tree.Class]]
    multiclasses: dict[str, Declared[tree.Multiclass]]
    variables: dict[str, Declared[tree.Defvar | tree.Defset]]
    aliases: dict[str, Declared[tree.Deftype]]


class Declarations:
    """Nothing is read until it is asked for."""

    def __init__(self, files: Files, root: str) -> None:
        self.root = root
        self._files = files
        self._ancestors: dict[tuple[str, ...], dict[str, Declared[tree.Class]]] = {}
        self._fields: dict[tuple[str, ...], dict[str, FieldOf]] = {}

    @cached_property
    def tables(self) -> _Tables:
        tables = _Tables({}, {}, {}, {})
        later = []  # an arm that `#ifdef` disables declares only what no other does
        seen = set()
        for inclusion in self._files.unit(self.root).inclusions:
            if inclusion.path in seen:
                continue
            seen.add(inclusion.path)
            for statement in _declaring(self._files.document(inclusion.path).statements, True):
                if any(start <= statement.start < end for start, end in inclusion.disabled):
                    later.append((inclusion.path, statement))
                else:
                    _declare(tables, inclusion.path, statement)
        for path, statement in later:
            _declare(tables, path, statement)
        return tables

    def knows_parents_in(self, path: str) -> bool:
        """If not, the file makes sense only where another includes it."""
        classes, multiclasses = self.tables.classes, self.tables.multiclasses
        return all(
            parent.name.text in classes or parent.name.text in multiclasses
            for statement in tree.flatten(self._files.document(path).statements)
            if isinstance(statement, tree.Class | tree.Def)
            for parent in statement.parents
        )

    def ancestors(self, names: tuple[str, ...]) -> dict[str, Declared[tree.Class]]:
        """The classes and theirs, each after its own parents. Cycles and depth do no harm."""
        if names not in self._ancestors:
            found: dict[str, Declared[tree.Class]] = {}
            seen = set()
            pending = [(name, False) for name in reversed(names)]
            while pending:
                name, has_parents_done = pending.pop()
                if has_parents_done:
                    found[name] = self.tables.classes[name]
                elif name not in seen and name in self.tables.classes:
                    seen.add(name)
                    parents = parent_names(self.tables.classes[name].node.parents)
                    pending += [(name, True), *((parent, False) for parent in reversed(parents))]
            self._ancestors[names] = found
        return self._ancestors[names]

    def inherited(self, classes: tuple[str, ...]) -> dict[str, FieldOf]:
        """A field belongs to the first class that declares it; later ones only assign to it."""
        if classes not in self._fields:
            found: dict[str, FieldOf] = {}
            for name, (path, node) in self.ancestors(classes).items():
                for field in own_fields(path, node.body, name):
                    found.setdefault(field.node.name.text, field)
            self._fields[classes] = found
        return self._fields[classes]

    def field(self, record_type: RecordType, name: str) -> FieldOf | None:
        inherited = self.inherited(record_type.classes).get(name) if record_type.classes else None
        return inherited or next(
            (own for own in record_type.fields if own.node.name.text == name), None
        )

    def fields_named(self, name: str) -> list[FieldOf]:
        return self._all_fields.get(name, [])

    @cached_property
    def _all_fields(self) -> dict[str, list[FieldOf]]:
        found: dict[str, dict[FieldOf, None]] = {}
        for name, (path, node) in self.tables.classes.items():
            for own in own_fields(path, node.body, name):
                field = self.inherited((name,))[own.node.name.text]
                found.setdefault(own.node.name.text, {})[field] = None
        return {name: list(fields) for name, fields in found.items()}

    def resolve_type(self, written: tree.Type) -> RecordType | None:
        depth, seen = 0, set()
        while written.element or (written.text in self.tables.aliases and written not in seen):
            seen.add(written)
            depth += written.element is not None
            written = written.element or self.tables.aliases[written.text].node.type
        return RecordType((written.text,), (), depth) if written.is_named else None

    def makers(
        self, path: str, statements: tuple[tree.Statement, ...]
    ) -> Iterator[tuple[str, str, tree.Class | tree.Def]]:
        """The classes and defs that a `let` around the statements reaches, through any defm.

        Each comes with its file and its multiclass.
        """
        pending, seen = [(path, "", statements)], set()
        while pending:
            path, multiclass, statements = pending.pop()
            for statement in tree.flatten(statements):
                parents: tuple[tree.Instance, ...] = ()
                if isinstance(statement, tree.Class | tree.Def):
                    yield path, multiclass, statement
                    parents = statement.parents if getattr(statement, "is_defm", False) else ()
                elif isinstance(statement, tree.Multiclass):
                    pending.append((path, statement.name.text, statement.body))
                    parents = statement.parents
                elif isinstance(statement, tree.Include):
                    for line, target in self._files.include_lines(path):
                        if line.start == statement.start and target not in seen:
                            seen.add(target)
                            pending.append((target, "", self._files.document(target).statements))
                for name in parent_names(parents):
                    if name not in seen and (found := self.tables.multiclasses.get(name)):
                        seen.add(name)
                        pending.append((found.path, "", (found.node,)))


def parent_names(parents: Iterable[tree.Instance]) -> tuple[str, ...]:
    return tuple(parent.name.text for parent in parents)


def own_fields(path: str, body: tuple[tree.BodyItem, ...], owner: str) -> tuple[FieldOf, ...]:
    return tuple(FieldOf(path, item, owner) for item in body if isinstance(item, tree.Field))


def _declaring(statements: tuple[tree.Statement, ...], is_top: bool) -> Iterator[tree.Statement]:
    for statement in statements:
        if isinstance(statement, tree.Def):
            continue
        if is_top or not isinstance(statement, tree.Defvar):
            yield statement
        if not isinstance(statement, tree.Multiclass):
            stays_top = is_top and isinstance(statement, tree.Defset)
            yield from _declaring(tree.nested(statement), stays_top)


def _declare(tables: _Tables, path: str, statement: tree.Statement) -> None:
    match statement:
        case tree.Class(name=name):
            known = tables.classes.get(name.text)
            if known is None or (known.node.is_empty and not statement.is_empty):
                tables.classes[name.text] = Declared(path, statement)
        case tree.Multiclass(name=name):
            tables.multiclasses.setdefault(name.text, Declared(path, statement))
        case tree.Defvar(name=name) | tree.Defset(name=name):
            tables.variables.setdefault(name.text, Declared(path, statement))
        case tree.Deftype(name=name):
            tables.aliases.setdefault(name.text, Declared(path, statement))
