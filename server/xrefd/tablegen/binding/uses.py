"""Binds the names at chosen offsets of a file. Statements that hold none of them are skipped."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, partial

from msgspec import Struct

from xrefd.model.symbols import Certainty, Container, Kind, Role, Symbol
from xrefd.tablegen.binding.declarations import FieldOf, RecordType, parent_names
from xrefd.tablegen.binding.ordinals import local_offsets
from xrefd.tablegen.binding.roots import Roots
from xrefd.tablegen.binding.scopes import Resolver, Scope, Variable
from xrefd.tablegen.binding.symbols import container_of, declared, numbered
from xrefd.tablegen.syntax import tree


class Use(Struct):
    name: tree.Name
    role: Role
    container: Container | None
    symbols: tuple[Symbol, ...] = ()  # a `let` around several records may set several fields
    certainty: Certainty = Certainty.BOUND
    # It names a record or a global variable. Which one is left open, since that needs expansion.
    is_global: bool = False
    heir: tree.Class | tree.Multiclass | tree.Def | None = None  # when it names a parent


def uses_at(roots: Roots, path: str, offsets: Sequence[int]) -> list[Use]:
    """The offsets are sorted, and each is the start of a word."""
    walker = _Walker(roots, path, offsets)
    document = roots.files.document(path)
    walker.statements(document.statements, Scope(), is_top=True)
    for name in document.loose:
        if name.offset in walker.wanted and name.offset not in walker.uses:
            walker.uses[name.offset] = Use(name, Role.READ, None, (), Certainty.UNDECIDED, True)
    return [use for _, use in sorted(walker.uses.items())]


class _Walker:
    def __init__(self, roots: Roots, path: str, offsets: Sequence[int]) -> None:
        self.uses: dict[int, Use] = {}
        self.wanted = frozenset(offsets)
        self._offsets = offsets
        self._files = roots.files
        self._path = path
        self._text = roots.files.sources.text(path)
        self._resolver = Resolver(roots, roots.home(path))
        self._declarations = self._resolver.declarations
        self._local_offsets = cache(partial(local_offsets, roots.files, path))

    def _add(self, name: tree.Name, role: Role, scope: Scope, *symbols: Symbol) -> Use:
        certainty = Certainty.BOUND if symbols else Certainty.UNDECIDED
        use = self.uses[name.offset] = Use(name, role, scope.container, symbols, certainty)
        return use

    def _symbol(self, target: Variable | FieldOf) -> Symbol:
        if isinstance(target, FieldOf):
            return declared(self._files, Kind.MEMBER, target.path, target.node.name, target.owner)
        symbol = declared(self._files, target.kind, self._path, target.name, target.owner)
        if target.kind is not Kind.LOCAL:
            return symbol
        namesakes = self._local_offsets(target.name.text).get(target.owner, ())
        return numbered(symbol, bisect_left(namesakes, target.name.offset))

    def _define(self, kind: Kind, name: tree.Name, scope: Scope) -> None:
        if name.offset in self.wanted:
            self._add(name, Role.DEFINITION, scope, declared(self._files, kind, self._path, name))

    def _declare(self, variable: Variable, scope: Scope) -> Scope:
        if variable.name.offset in self.wanted:
            self._add(variable.name, Role.DEFINITION, scope, self._symbol(variable))
        return scope.with_variable(variable)

    # Statements

    def statements(self, body: tuple[tree.Statement, ...], scope: Scope, is_top: bool) -> None:
        offsets = self._offsets
        for statement in body:
            if isinstance(statement, tree.Defvar):
                scope = self._defvar(statement, scope, is_top)
                continue
            at = bisect_left(offsets, statement.start)
            if at == len(offsets):
                return
            if offsets[at] < statement.end:
                self._files.sources.check_cancelled()
                inner = scope.inside(container_of(statement, self._text))
                self._statement(statement, inner, is_top)

    def _defvar(self, statement: tree.Defvar, scope: Scope, is_top: bool) -> Scope:
        self._value(statement.value, scope)
        if is_top:
            self._define(Kind.GLOBAL, statement.name, scope)
            return scope
        variable = self._resolver.local(statement.name, statement.value, scope, is_element=False)
        return self._declare(variable, scope)

    def _statement(self, statement: tree.Statement, scope: Scope, is_top: bool) -> None:
        match statement:
            case tree.Class():
                self._class_name(statement, scope)
                self._record(statement, self._parameters(statement, scope))
            case tree.Def():
                self._value(statement.name, scope, sees_globals=False)
                self._record(statement, scope)
            case tree.Multiclass():
                self._define(Kind.MULTICLASS, statement.name, scope)
                scope = self._parameters(statement, scope)
                for parent in statement.parents:
                    self._instance(parent, scope, statement, is_multiclass=True)
            case tree.Let():
                for item in statement.overrides:
                    self._override(item, scope)
                    if item.name.offset in self.wanted:
                        self._outer_let(item.name, statement, scope)
            case tree.Foreach():
                self._value(statement.values, scope)
                variable = self._resolver.local(statement.name, statement.values, scope, True)
                scope = self._declare(variable, scope)
            case tree.If():
                self._value(statement.condition, scope)
                self.statements(statement.body, scope, is_top=False)
                self.statements(statement.otherwise, scope, is_top=False)
                return
            case tree.Defset() | tree.Deftype():
                self._type(statement.type, scope)
                kind = Kind.GLOBAL if isinstance(statement, tree.Defset) else Kind.ALIAS
                self._define(kind, statement.name, scope)
            case tree.Check():
                for value in statement.values:
                    self._value(value, scope)
        self.statements(
            tree.nested(statement), scope, is_top and isinstance(statement, tree.Defset)
        )

    def _class_name(self, statement: tree.Class, scope: Scope) -> None:
        name = statement.name
        if name.offset not in self.wanted:
            return
        known = self._declarations.tables.classes.get(name.text) if statement.is_empty else None
        if known and known != (self._path, statement):
            symbol = declared(self._files, Kind.CLASS, known.path, known.node.name)
            self._add(name, Role.DECLARATION, scope, symbol)
        else:
            self._define(Kind.CLASS, name, scope)

    def _parameters(self, template: tree.Class | tree.Multiclass, scope: Scope) -> Scope:
        for field in template.parameters:
            self._type(field.type, scope)
            self._value(field.value, scope)
            scope = self._declare(self._resolver.parameter(field, template.name.text), scope)
        return scope

    def _record(self, maker: tree.Class | tree.Def, scope: Scope) -> None:
        is_defm = isinstance(maker, tree.Def) and maker.is_defm
        for position, parent in enumerate(maker.parents):
            # The arguments of a parent see the fields of those before it.
            earlier = RecordType(parent_names(maker.parents[:position]))
            inner = scope.with_record(earlier) if position and not is_defm else scope
            self._instance(parent, inner, maker, is_multiclass=is_defm, is_first=not position)
        if not maker.body:
            return
        multiclass = (
            scope.owner if scope.container and scope.container.kind is Kind.MULTICLASS else ""
        )
        record = self._resolver.type_of_maker(self._path, multiclass, maker)
        scope = scope.with_record(record)
        for item in maker.body:
            match item:
                case tree.Defvar():
                    scope = self._defvar(item, scope, is_top=False)
                case tree.Check():
                    self._statement(item, scope, is_top=False)
                case tree.Field():
                    self._type(item.type, scope)
                    self._value(item.value, scope)
                    self._field(item.name, record, Role.WRITE, scope)
                case tree.Override():
                    self._override(item, scope)
                    self._field(item.name, record, Role.WRITE, scope)

    def _override(self, item: tree.Override, scope: Scope) -> None:
        for value in (*item.bits, item.value):
            self._value(value, scope)

    # Fields

    def _field(self, name: tree.Name, record: RecordType | None, role: Role, scope: Scope) -> None:
        if name.offset not in self.wanted:
            return
        if field := record and self._declarations.field(record, name.text):
            is_itself = field.path == self._path and field.node.name == name
            self._add(name, Role.DEFINITION if is_itself else role, scope, self._symbol(field))
        else:
            self._guess_field(name, role, scope)

    def _outer_let(self, name: tree.Name, statement: tree.Let, scope: Scope) -> None:
        fields = {
            self._declarations.field(self._resolver.type_of_maker(*maker), name.text): None
            for maker in self._declarations.makers(self._path, statement.body)
        }
        if symbols := [self._symbol(field) for field in fields if field]:
            self._add(name, Role.WRITE, scope, *symbols)
        else:
            self._guess_field(name, Role.WRITE, scope)

    def _guess_field(self, name: tree.Name, role: Role, scope: Scope) -> None:
        fields = self._declarations.fields_named(name.text)
        use = self._add(name, role, scope, *map(self._symbol, fields))
        use.certainty = Certainty.LIKELY if len(fields) == 1 else Certainty.UNDECIDED

    # Types and values

    def _type(self, written: tree.Type | None, scope: Scope) -> None:
        while written and written.element:
            written = written.element
        if not (written and written.is_named and written.offset in self.wanted):
            return
        tables, symbols = self._declarations.tables, []
        if found := tables.classes.get(written.text):
            symbols.append(declared(self._files, Kind.CLASS, found.path, found.node.name))
        elif alias := tables.aliases.get(written.text):
            symbols.append(declared(self._files, Kind.ALIAS, alias.path, alias.node.name))
        self._add(tree.Name(written.text, written.offset), Role.READ, scope, *symbols)

    def _instance(
        self,
        instance: tree.Instance,
        scope: Scope,
        heir: tree.Class | tree.Multiclass | tree.Def | None = None,
        is_multiclass: bool = False,
        is_first: bool = True,
    ) -> None:
        for value in tree.operands(instance):
            self._value(value, scope)
        name, keys = instance.name, [key for key, _ in instance.named if key.offset in self.wanted]
        if name.offset not in self.wanted and not keys:
            return
        tables = self._declarations.tables
        # A defm may list classes after its multiclasses.
        is_multiclass = is_multiclass and (is_first or name.text not in tables.classes)
        found = (tables.multiclasses if is_multiclass else tables.classes).get(name.text)
        if name.offset in self.wanted:
            kind = Kind.MULTICLASS if is_multiclass else Kind.CLASS
            symbols = [declared(self._files, kind, found.path, found.node.name)] if found else []
            self._add(name, Role.READ, scope, *symbols).heir = heir
        for key in keys:
            symbols = [
                declared(self._files, Kind.PARAMETER, path, field.name, name.text)
                for path, node in ([found] if found else [])
                for field in node.parameters
                if field.name.text == key.text
            ]
            self._add(key, Role.WRITE, scope, *symbols)

    def _value(self, value: tree.Expr, scope: Scope, sees_globals: bool = True) -> None:
        match value:
            case tree.Name():
                if value.offset in self.wanted:
                    self._name(value, scope, sees_globals)
            case tree.Instance():
                self._instance(value, scope)
            case tree.Operation():
                self._operation(value, scope)
            case tree.Member():
                self._value(value.base, scope)
                if value.name.offset in self.wanted:
                    record = self._resolver.type_of(value.base, scope)
                    self._field(value.name, record, Role.READ, scope)
            case tree.Paste(parts=(first, *rest)):
                self._value(first, scope, sees_globals)
                for part in rest:
                    is_wanted = isinstance(part, tree.Name) and part.offset in self.wanted
                    self._value(
                        part, scope, is_wanted and sees_globals and self._is_list(first, scope)
                    )
            case _:
                if isinstance(value, tree.ListOf):
                    self._type(value.element, scope)
                for operand in tree.operands(value):
                    self._value(operand, scope)

    def _is_list(self, value: tree.Expr, scope: Scope) -> bool:
        """After a string's `#` a global is only text, but after a list's it is a value."""
        variables = self._declarations.tables.variables
        if isinstance(value, tree.Name) and value.text in variables:
            node = variables[value.text].node
            if isinstance(node, tree.Defset) or isinstance(node.value, tree.ListOf):
                return True
        record_type = self._resolver.type_of(value, scope)
        return isinstance(value, tree.ListOf) or bool(record_type and record_type.depth)

    def _name(self, name: tree.Name, scope: Scope, sees_globals: bool) -> None:
        if target := self._resolver.look_up(name.text, scope):
            self._add(name, Role.READ, scope, self._symbol(target))
        elif sees_globals and name.text != "NAME":
            self.uses[name.offset] = Use(name, Role.READ, scope.container, is_global=True)

    def _operation(self, operation: tree.Operation, scope: Scope) -> None:
        self._type(operation.type, scope)
        inner, variables = scope, self._resolver.variables_of(operation, scope)
        for variable in variables:
            inner = self._declare(variable, inner)
        for position, operand in enumerate(operation.operands, 1):
            if not any(operand is variable.name for variable in variables):
                self._value(operand, inner if position == len(operation.operands) else scope)
        match operation:
            case tree.Operation(
                "cast" | "exists", (tree.Text() as text,), tree.Type(is_named=True)
            ):
                if text.start in self.wanted and text.value.isascii():
                    name = tree.Name(text.value, text.start)
                    self.uses[name.offset] = Use(name, Role.READ, scope.container, is_global=True)
