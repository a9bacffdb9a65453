"""Runs a unit's statements, and so makes its records."""

from msgspec import Struct
from msgspec.structs import replace

from xrefd.expansion.tablegen.evaluator import ANONYMOUS, Evaluator, enter
from xrefd.expansion.tablegen.limits import (
    MAX_BLOCK_DEPTH,
    MAX_RECORDS,
    Budget,
    Exhausted,
    TooDeep,
    Unknown,
)
from xrefd.expansion.tablegen.units import Files, Inclusion, Unit
from xrefd.expansion.tablegen.values import (
    Call,
    Class,
    Deferred,
    Layer,
    Layout,
    Lets,
    Record,
    Scope,
    Spot,
    Template,
    Value,
    as_number,
    as_text,
)
from xrefd.syntax.tablegen import tree
from xrefd.syntax.tablegen.parser import MAX_NESTING


class Multiclass(Template):
    def __init__(self, statement: tree.Multiclass, scope: Scope, lets: Lets) -> None:
        super().__init__(statement.parameters, scope, lets)
        self.statement = statement


class _Context(Struct, frozen=True):
    """What the statements around a statement do to it."""

    inclusion: Inclusion
    lets: Lets = {}
    is_top: bool = True  # a defvar here is global
    depth: int = 0
    # These come from the defms that are being run, outermost first.
    name: str | None = None
    is_anonymous: bool = False
    layers: tuple[Layer, ...] = ()
    origins: tuple[Spot, ...] = ()
    active: tuple[Multiclass, ...] = ()


class Expander:
    def __init__(self, files: Files, unit: Unit) -> None:
        self.evaluator = Evaluator(Budget(files.sources.check_cancelled))
        self.class_spots: dict[str, Spot] = {}
        self.multiclass_spots: dict[str, Spot] = {}
        self.cuts = dict.fromkeys(unit.cuts)
        self._files = files
        self._top = unit.top
        self._numbers = unit.paths
        self._multiclasses: dict[str, Multiclass] = {}
        # By the identity of the statement, which the entry keeps alive.
        self._layouts: dict[int, tuple[tree.Def, Layout, bool]] = {}
        self._open_sets: list[list[Value]] = []

    def run(self) -> None:
        try:
            self._file(self._top, None, _Context(self._top))
        except Exhausted as limit:
            self.cuts[str(limit)] = None

    def _file(self, inclusion: Inclusion, outer: Scope | None, context: _Context) -> None:
        document = self._files.enabled_document(inclusion)
        if document.is_cut:
            where = self._files.relative(inclusion.path)
            self.cuts[f"{where} nests more than {MAX_NESTING} deep"] = None
        scope = Scope(self._numbers[inclusion.path], outer)
        self._run(document.statements, scope, replace(context, inclusion=inclusion))

    def _block(self, body: tuple[tree.Statement, ...], scope: Scope, context: _Context) -> None:
        if context.depth >= MAX_BLOCK_DEPTH:
            raise TooDeep(f"blocks and defms nest more than {MAX_BLOCK_DEPTH} deep")
        self.evaluator.budget.spend()
        self._run(body, scope, replace(context, depth=context.depth + 1))

    def _run(self, body: tuple[tree.Statement, ...], scope: Scope, context: _Context) -> None:
        for statement in body:
            self.evaluator.budget.spend()
            try:
                if isinstance(statement, tree.Def):
                    self._def(statement, scope, context)
                elif isinstance(statement, tree.Defvar):
                    scope = self._defvar(statement, scope, context)
                else:
                    self._other(statement, scope, context)
            except TooDeep as limit:
                self.cuts[str(limit)] = None
            except RecursionError:  # several kinds of nesting at once, each within its limit
                self.cuts["it nests too deeply"] = None
            except Unknown:
                continue  # TableGen would report an error; half-typed code is full of them

    def _other(self, statement: tree.Statement, scope: Scope, context: _Context) -> None:
        evaluator = self.evaluator
        match statement:
            case tree.Class():
                self._class(statement, scope, context)
            case tree.Multiclass(name=name):
                self._multiclasses[name.text] = Multiclass(statement, scope, context.lets)
                self.multiclass_spots[name.text] = Spot(scope.file, name.offset, len(name.text))
            case tree.Let():
                lets = dict(context.lets)
                for item in statement.overrides:
                    lets[item.name.text] = (*lets.get(item.name.text, ()), (item, scope))
                self._block(statement.body, scope, replace(context, lets=lets, is_top=False))
            case tree.Foreach(name=name):
                inner = replace(context, is_top=False)
                for value in evaluator.sequence(statement.values, scope):
                    self._block(statement.body, Scope(scope.file, scope, {name.text: value}), inner)
            case tree.If():
                holds = as_number(evaluator.evaluate(statement.condition, scope))
                arm = statement.body if holds else statement.otherwise
                self._block(arm, scope, replace(context, is_top=False))
            case tree.Defset(name=name):
                self._open_sets.append([])
                try:
                    self._block(statement.body, scope, context)
                finally:
                    evaluator.globals[name.text] = tuple(self._open_sets.pop())
            case tree.Deftype(name=name, type=target):
                evaluator.aliases[name.text] = evaluator.aliases.get(target.text, target)
            case tree.Include() if statement.start in context.inclusion.includes:
                self._file(context.inclusion.includes[statement.start], scope, context)

    def _defvar(self, statement: tree.Defvar, scope: Scope, context: _Context) -> Scope:
        variable = Deferred(statement.value, scope, _mentions_name(statement.value, scope))
        if context.is_top:
            self.evaluator.globals.setdefault(statement.name.text, variable)
            return scope
        return Scope(scope.file, scope, {statement.name.text: variable})

    def _class(self, statement: tree.Class, scope: Scope, context: _Context) -> None:
        name, classes = statement.name, self.evaluator.classes
        if statement.is_empty and name.text in classes:
            return
        layout = Layout(self._parents(statement.parents), statement.body)
        defined = Class(statement, layout, scope, context.lets)
        if defined.depth > MAX_BLOCK_DEPTH:
            raise TooDeep(f"a class has ancestors more than {MAX_BLOCK_DEPTH} deep")
        classes[name.text] = defined
        self.class_spots[name.text] = Spot(scope.file, name.offset, len(name.text))

    def _parents(self, written: tuple[tree.Instance, ...]) -> list[tuple[tree.Instance, Class]]:
        classes = self.evaluator.classes
        return [(each, classes[each.name.text]) for each in written if each.name.text in classes]

    def _def(self, statement: tree.Def, scope: Scope, context: _Context) -> None:
        is_anonymous = context.is_anonymous or statement.name is None
        if is_anonymous and not self._open_sets:
            return  # nothing can refer to it, and patterns are most of a target
        if id(statement) not in self._layouts:
            classes = statement.parents[1:] if statement.is_defm else statement.parents
            layout = Layout(self._parents(classes), statement.body)
            self._layouts[id(statement)] = statement, layout, _mentions_name(statement.name, scope)
        _, layout, mentions_name = self._layouts[id(statement)]

        value = self.evaluator.evaluate_as_name(statement.name, scope)
        is_anonymous = is_anonymous or value is None
        name = ANONYMOUS if value is None else as_text(value)
        if context.name is not None and not mentions_name:
            name = context.name + name
        self.evaluator.budget.spend(len(name) >> 5)
        layers = (*context.layers, (layout, scope, context.lets))
        spot = Spot(scope.file, statement.name_start, statement.name_end - statement.name_start)
        origins = (*context.origins, spot)
        if not statement.is_defm:
            self._add(Record(name, layers, () if is_anonymous else origins))
            return
        inner = replace(
            context, name=name, is_anonymous=is_anonymous, layers=layers, origins=origins
        )
        for position, parent in enumerate(statement.parents):
            if not position or parent.name.text not in self.evaluator.classes:
                self._instantiate(parent, scope, inner)

    def _instantiate(self, instance: tree.Instance, caller: Scope, context: _Context) -> None:
        multiclass = self._multiclasses.get(instance.name.text)
        if multiclass is None:
            return
        if multiclass in context.active:
            raise TooDeep(f"the multiclass {instance.name.text} instantiates itself")
        self.evaluator.budget.spend()
        scope = enter(Call(multiclass, instance, caller, context.name or ""))
        active = (*context.active, multiclass)
        inner = replace(context, lets=multiclass.lets, is_top=False, active=active)
        for parent in multiclass.statement.parents:
            self._instantiate(parent, scope, inner)
        self._block(multiclass.statement.body, scope, inner)

    def _add(self, record: Record) -> None:
        records = self.evaluator.records
        if len(records) >= MAX_RECORDS:
            raise Exhausted(f"more than {MAX_RECORDS:,} records")
        if record.origins:
            records.setdefault(record.name, record)
        for members in self._open_sets:
            members.append(record)


def _mentions_name(expression: tree.Expr, scope: Scope) -> bool:
    """In a multiclass, NAME is put before any name that does not mention it."""
    if not isinstance(expression, tree.Name):
        return any(_mentions_name(operand, scope) for operand in tree.operands(expression))
    at: Scope | None = scope
    while at and expression.text not in at.variables:
        at = at.parent
    variable = at.variables[expression.text] if at else None
    return expression.text == "NAME" or (isinstance(variable, Deferred) and variable.mentions_name)
