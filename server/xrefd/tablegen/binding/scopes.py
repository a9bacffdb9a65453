"""What a name means at a point of a file, and what type of record a value has."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from xrefd.model.symbols import Container, Kind
from xrefd.tablegen.binding.declarations import FieldOf, RecordType, own_fields, parent_names
from xrefd.tablegen.binding.ordinals import def_ordinals
from xrefd.tablegen.binding.roots import Roots
from xrefd.tablegen.binding.symbols import written_name
from xrefd.tablegen.syntax import tree

_MAX_INFERENCE_STEPS = 120  # for one value; also bounds the depth of the recursion


class Variable(NamedTuple):
    kind: Kind
    name: tree.Name
    owner: str
    record_type: Callable[[], RecordType | None]


class Scope(Struct, frozen=True):
    container: Container | None = None
    variable: Variable | None = None
    record: RecordType | None = None  # whose fields come into sight here
    parent: "Scope | None" = None

    def with_variable(self, variable: Variable) -> "Scope":
        return Scope(self.container, variable, None, self)

    def with_record(self, record: RecordType) -> "Scope":
        return Scope(self.container, None, record, self)

    def inside(self, container: Container | None) -> "Scope":
        """All that a multiclass holds is grouped under it: its defs' names say little alone."""
        return self if self.container else replace(self, container=container)

    @property
    def owner(self) -> str:
        return self.container.name if self.container else ""


class Resolver:
    """Serves the files of one root."""

    def __init__(self, roots: Roots, root: str) -> None:
        self.declarations = roots.declarations(root)
        self._roots = roots
        self._root = root
        self._steps = 0
        self._def_ordinals = cache(partial(def_ordinals, roots.files))

    def look_up(self, name: str, scope: Scope) -> Variable | FieldOf | None:
        """None for a global. As in TableGen, an inherited field hides a template argument."""
        own = None
        at: Scope | None = scope
        while at:
            if at.variable and at.variable.name.text == name:
                return at.variable
            if at.record:
                if inherited := self.declarations.field(RecordType(at.record.classes), name):
                    return inherited
                own = own or self.declarations.field(at.record, name)
            at = at.parent
        return own

    def local(self, name: tree.Name, value: tree.Expr, scope: Scope, is_element: bool) -> Variable:
        def record_type() -> RecordType | None:
            found = self._infer(value, scope)
            return _element(found) if is_element else found

        return Variable(Kind.LOCAL, name, scope.owner, record_type)

    def parameter(self, field: tree.Field, owner: str) -> Variable:
        resolve_type = self.declarations.resolve_type
        return Variable(Kind.PARAMETER, field.name, owner, lambda: resolve_type(field.type))

    def variables_of(self, operation: tree.Operation, scope: Scope) -> list[Variable]:
        return [
            self.local(name, source, scope, is_element)
            for name, source, is_element in tree.variables_of(operation)
        ]

    def type_of_maker(self, path: str, multiclass: str, maker: tree.Class | tree.Def) -> RecordType:
        """That of the records which a class or def describes."""
        if isinstance(maker, tree.Class):
            owner = maker.name.text
        else:
            owner = written_name(maker, self._roots.files.sources.text(path))
            if maker.name is None and any(isinstance(item, tree.Field) for item in maker.body):
                owner += f"#{self._def_ordinals(path)[maker.start]}"
            owner = f"{multiclass}::{owner}" if multiclass else owner
        return RecordType(parent_names(maker.parents), own_fields(path, maker.body, owner))

    def type_of(self, value: tree.Expr, scope: Scope) -> RecordType | None:
        self._steps = 0
        return self._infer(value, scope)

    def _infer(self, value: tree.Expr, scope: Scope) -> RecordType | None:
        self._steps += 1
        if self._steps > _MAX_INFERENCE_STEPS:
            return None
        match value:
            case tree.Name():
                return self._type_of_name(value.text, scope)
            case tree.Instance():
                return RecordType((value.name.text,))
            case tree.Member():
                record = self._infer(value.base, scope)
                field = record and self.declarations.field(record, value.name.text)
                return self.declarations.resolve_type(field.node.type) if field else None
            case tree.ListOf(element=tree.Type() as element):
                return _listed(self.declarations.resolve_type(element))
            case tree.ListOf():
                return _listed(self._first_type(value.items, scope))
            case tree.Slice(of_bits=False):
                whole = self._infer(value.base, scope)
                is_element = value.is_single and not isinstance(value.pieces[0], tree.Range)
                return _element(whole) if is_element else whole
            case tree.Paste():
                return self._infer(value.parts[0], scope)
            case tree.Operation():
                return self._type_of_operation(value, scope)
        return None

    def _first_type(self, values: tuple[tree.Expr, ...], scope: Scope) -> RecordType | None:
        for value in values:
            if record_type := self._infer(value, scope):
                return record_type
        return None

    def _type_of_operation(self, operation: tree.Operation, scope: Scope) -> RecordType | None:
        operands = operation.operands
        match operation.operator:
            case "instances" if operation.type:
                return _listed(self.declarations.resolve_type(operation.type))
            case _ if operation.type:
                return self.declarations.resolve_type(operation.type)
            case "if" | "filter" | "subst":
                return self._first_type(operands[1:], scope)
            case "cond":
                return self._first_type(operands[1::2], scope)
            case "listconcat" | "listremove" | "tail" | "foldl":
                return self._first_type(operands[:2], scope)
            case "head" | "listflatten":
                return _element(self._first_type(operands, scope))
            case "listsplat":
                return _listed(self._first_type(operands[:1], scope))
            case "foreach":
                for variable in self.variables_of(operation, scope):
                    scope = scope.with_variable(variable)
                return _listed(self._first_type(operands[2:], scope))
        return None

    def _type_of_name(self, name: str, scope: Scope) -> RecordType | None:
        found = self.look_up(name, scope)
        if isinstance(found, Variable):
            return found.record_type()
        if found:
            return self.declarations.resolve_type(found.node.type)
        if variable := self.declarations.tables.variables.get(name):
            if isinstance(variable.node, tree.Defset):
                return self.declarations.resolve_type(variable.node.type)
            return self._infer(variable.node.value, Scope())
        expansion = self._roots.expansion(self._root)
        if not (record := expansion.catalog.records.get(name)):
            return None
        (place,) = expansion.places(record.origins[-1:])
        around = tree.enclosing(self._roots.files.document(place.path).statements, place.offset)
        multiclass = next((s.name.text for s in around if isinstance(s, tree.Multiclass)), "")
        makers = [
            self.type_of_maker(place.path, multiclass, s) for s in around if type(s) is tree.Def
        ]
        return RecordType(
            expansion.catalog.parents[record.parents], makers[0].fields if makers else ()
        )


def _listed(record_type: RecordType | None) -> RecordType | None:
    return record_type and record_type._replace(depth=record_type.depth + 1)


def _element(record_type: RecordType | None) -> RecordType | None:
    return (
        record_type._replace(depth=record_type.depth - 1)
        if record_type and record_type.depth
        else None
    )
