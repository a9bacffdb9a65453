"""Runs a unit's statements, and so makes its records."""

from msgspec import Struct
from msgspec.structs import replace

from xrefd.tablegen.expansion.evaluator import ANONYMOUS, Evaluator, enter
from xrefd.tablegen.expansion.limits import (
    MAX_BLOCK_DEPTH,
    MAX_RECORDS,
    Budget,
    Exhausted,
    TooDeep,
    Unknown,
)
from xrefd.tablegen.expansion.units import Files, Inclusion, Unit
from xrefd.tablegen.expansion.values import (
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
from xrefd.tablegen.syntax import tree
from xrefd.tablegen.syntax.parser import MAX_NESTING


class Multiclass(Template):
    def __init__(self, statement: tree.Multiclass, scope: Scope, lets: Lets) -> None:
        super().__init__(statement.parameters, scope, lets)
        self.statement = statement


class Gap(Struct, array_like=True, frozen=True, gc=False):
    """Where and why records or their names may be missing."""

    spot: Spot
    reason: str
    record: str = ""  # the only one that it harms, if there is one
    harms_all: bool = False  # else it only kept records from being made


class Context(Struct, frozen=True):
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
    def __init__(self, files: Files, unit: Unit, *, keeps_anonymous: bool = False) -> None:
        self.evaluator = Evaluator(Budget(files.sources.check_cancelled))
        self.class_spots: dict[str, Spot] = {}
        self.multiclass_spots: dict[str, Spot] = {}
        self.cuts = dict.fromkeys(unit.cuts)
        self.gaps: dict[Gap, None] = {}
        self._files = files
        # Nothing else can refer to an anonymous record, and patterns are most of a target.
        self._keeps_anonymous = keeps_anonymous or any(
            b"!instances" in files.sources.text(p) for p in unit.paths
        )
        self._top = unit.top
        self._numbers = unit.paths
        self._multiclasses: dict[str, Multiclass] = {}
        # By the identity of the statement, which the entry keeps alive.
        self._layouts: dict[int, tuple[tree.Def, Layout, bool]] = {}
        self._open_sets: list[list[Value]] = []

    def run(self) -> None:
        try:
            self._file(self._top, None, Context(self._top))
        except Exhausted as limit:
            self.cuts[str(limit)] = None

    def check_listings(self) -> None:
        """`!instances` should also list each `Class<...>` value, but few are ever evaluated."""
        classes, listed = self.evaluator.classes, self.evaluator.listed_classes
        heirs = {name for name, known in classes.items() if not listed.isdisjoint(known.ancestors)}
        for path, number in self._numbers.items() if heirs else ():
            for value in tree.all_values(self._files.document(path).statements):
                if isinstance(value, tree.Instance) and value.name.text in heirs:
                    self._lose(number, value.name.offset, "!instances does not list this value")

    def _lose(self, file: int, offset: int, reason: str, *, harms_all: bool = False) -> None:
        self.gaps[Gap(Spot(file, offset, 0), reason, harms_all=harms_all)] = None

    def _file(self, inclusion: Inclusion, outer: Scope | None, context: Context) -> None:
        document = self._files.enabled_document(inclusion)
        if document.is_cut:
            where = self._files.relative(inclusion.path)
            self.cuts[f"{where} nests more than {MAX_NESTING} deep"] = None
        scope = Scope(self._numbers[inclusion.path], outer)
        for offset in document.errors:
            self._lose(scope.file, offset, "this text does not parse", harms_all=True)
        self._run(document.statements, scope, replace(context, inclusion=inclusion))

    def _block(self, body: tuple[tree.Statement, ...], scope: Scope, context: Context) -> None:
        if context.depth >= MAX_BLOCK_DEPTH:
            raise TooDeep(f"blocks and defms nest more than {MAX_BLOCK_DEPTH} deep")
        self.evaluator.budget.spend()
        self._run(body, scope, replace(context, depth=context.depth + 1))

    def _run(self, body: tuple[tree.Statement, ...], scope: Scope, context: Context) -> None:
        for statement in body:
            self.evaluator.budget.spend()
            try:
                scope = self._statement(statement, scope, context)
            except TooDeep as limit:
                self.cuts[str(limit)] = None
            except RecursionError:  # several kinds of nesting at once, each within its limit
                self.cuts["it nests too deeply"] = None
            except Unknown as error:  # TableGen would stop, but half-typed code is full of these
                self._lose(scope.file, statement.start, f"this statement was left out: {error}")

    def _statement(self, statement: tree.Statement, scope: Scope, context: Context) -> Scope:
        """Gives the scope of the next one."""
        if isinstance(statement, tree.Defvar):
            return self._defvar(statement, scope, context)
        if isinstance(statement, tree.Def):
            self._def(statement, scope, context)
        else:
            self._other(statement, scope, context)
        return scope

    def _other(self, statement: tree.Statement, scope: Scope, context: Context) -> None:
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
            case tree.Include(path=path):
                reason = f"{path.value} was not found, or not read"
                self._lose(scope.file, statement.start, reason, harms_all=True)

    def _defvar(self, statement: tree.Defvar, scope: Scope, context: Context) -> Scope:
        mentions_name = _mentions_name(statement.value, scope)
        variable = Deferred(statement.value, scope, self.evaluator.moment, mentions_name)
        if context.is_top:
            self.evaluator.globals.setdefault(statement.name.text, variable)
            return scope
        return Scope(scope.file, scope, {statement.name.text: variable})

    def _class(self, statement: tree.Class, scope: Scope, context: Context) -> None:
        name, classes = statement.name, self.evaluator.classes
        if statement.is_empty and name.text in classes:
            return
        layout = self._layout(statement.parents, statement.body)
        defined = Class(statement, layout, scope, context.lets)
        if defined.depth > MAX_BLOCK_DEPTH:
            raise TooDeep(f"a class has ancestors more than {MAX_BLOCK_DEPTH} deep")
        classes[name.text] = defined
        self.class_spots[name.text] = Spot(scope.file, name.offset, len(name.text))

    def _layout(
        self, written: tuple[tree.Instance, ...], body: tuple[tree.BodyItem, ...]
    ) -> Layout:
        classes = self.evaluator.classes
        parents = [(each, classes[each.name.text]) for each in written if each.name.text in classes]
        unknown = (each.name.text for each in written if each.name.text not in classes)
        return Layout(parents, body, next(unknown, ""))

    def _def(self, statement: tree.Def, scope: Scope, context: Context) -> None:
        is_anonymous = context.is_anonymous or statement.name is None
        if is_anonymous and not (self._open_sets or self._keeps_anonymous):
            return
        if id(statement) not in self._layouts:
            classes = statement.parents
            if statement.is_defm:
                classes = tuple(c for c in classes[1:] if c.name.text in self.evaluator.classes)
            layout = self._layout(classes, statement.body)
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
            self._add(Record(name, layers, self.evaluator.moment, () if is_anonymous else origins))
            return
        inner = replace(
            context, name=name, is_anonymous=is_anonymous, layers=layers, origins=origins
        )
        for position, parent in enumerate(statement.parents):
            if not position or parent.name.text not in self.evaluator.classes:
                self._instantiate(parent, scope, inner)

    def _instantiate(self, instance: tree.Instance, caller: Scope, context: Context) -> None:
        multiclass = self._multiclasses.get(instance.name.text)
        if multiclass is None:
            reason = f"the multiclass {instance.name.text} is not defined"
            self._lose(caller.file, instance.name.offset, reason)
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
        if len(self.evaluator.made) >= MAX_RECORDS:
            raise Exhausted(f"more than {MAX_RECORDS:,} records")
        self.evaluator.made.append(record)
        if record.origins:
            self.evaluator.records.setdefault(record.name, record)
            if unknown := record.layers[-1][0].unknown_ancestor:
                reason = f"{record.name} derives from {unknown}, which is not defined"
                self.gaps[Gap(record.origins[-1], reason, record.name)] = None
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
