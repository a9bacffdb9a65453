"""Applies a generator's rules to the records, which gives the names that a build would declare."""

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from xrefd.model.symbols import Kind
from xrefd.tablegen.expansion.expander import Expander, Gap
from xrefd.tablegen.expansion.limits import Exhausted, TooDeep, Unknown
from xrefd.tablegen.expansion.register_sets import tuple_names
from xrefd.tablegen.expansion.rules import Generator, NameRule, Selection
from xrefd.tablegen.expansion.templates import fill
from xrefd.tablegen.expansion.values import Dag, Record, Spot, Value, Written, as_text, written
from xrefd.tablegen.syntax import tree

_CODE_TOKEN = re.compile(
    rb'//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|(?P<open>[{(])|(?P<close>[})])'
    rb"|\b(?:using|class|struct|enum)\s+(?:class\s+)?(?P<type>\w++)(?=\s*(?:[={]|:[^:]))"
    rb"|(?<![:~])\b(?P<method>[A-Za-z_]\w*+)(?=\s*\()"
)


class CppName(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    scope: str
    kind: Kind
    record: str  # the record that it comes from, if it comes from one
    is_record: bool  # it and the record are one symbol
    origins: tuple[Spot, ...] = ()  # if they are not the record's
    type: str = ""
    base: str = ""
    text: int | None = None  # the number of the text that declares it, if a blueprint does

    @property
    def needs_text(self) -> bool:
        """Only its text can say whether it is declared, and with which overloads."""
        return self.text is not None and not self.is_record


class Order(Struct, array_like=True, frozen=True, gc=False):
    """For a text. It stands in the scope of the first rule that asks for it."""

    record: str
    rule: int
    scope: str


class _Subject(Struct):
    """What the placeholders of one use of a rule refer to."""

    record: Record
    item: Value = None
    label: str | None = None  # of the item, in a dag
    spot: Spot | None = None  # of the first string that was read from the item


def cpp_names(
    expander: Expander, generator: Generator, own_files: Container[int]
) -> tuple[dict[str, list[CppName]], list[Order]]:
    """Blueprints are filled in only for records of its own files. Other roots do the rest."""
    namer = _Namer(expander, generator.rules, own_files)
    try:
        namer.run(generator)
    except Exhausted as limit:
        expander.cuts[str(limit)] = None
    return namer.names, namer.orders


class _Namer:
    def __init__(
        self, expander: Expander, rules: tuple[NameRule, ...], own_files: Container[int]
    ) -> None:
        self.names: dict[str, list[CppName]] = {}
        self.orders: list[Order] = []
        self._rules, self._own_files = rules, own_files
        self._numbers: dict[tuple[str, str], int] = {}
        self._expander = expander
        self._evaluator = expander.evaluator
        self._variables: dict[str, str] = {}
        self._are_variables_known = False
        self._by_parents: dict[tuple[object, ...], list[Record]] = {}
        for record in self._evaluator.records.values():
            self._by_parents.setdefault(tuple(record.classes()), []).append(record)

    def run(self, generator: Generator) -> None:
        for name, variable in generator.variables.items():
            for record in self._selected(variable):
                if value := self._attempt(variable.value, _Subject(record)):
                    self._variables[name] = value
                    break
        self._are_variables_known = True
        for rule in generator.rules:
            records = self._selected(rule)
            for record in records[:1] if rule.once else records:
                try:
                    self._apply(rule, record)
                except TooDeep as limit:
                    self._expander.cuts[str(limit)] = None
                except RecursionError:
                    self._expander.cuts["it nests too deeply"] = None
                except Unknown:
                    continue  # as when a field is unset, or this version of LLVM lacks it

    def _selected(self, selection: Selection) -> list[Record]:
        evaluator = self._evaluator
        if selection.of not in evaluator.classes and selection.of in evaluator.records:
            return [evaluator.records[selection.of]]
        return [
            record
            for group in self._by_parents.values()
            if group[0].is_a(selection.of) and not group[0].is_a(selection.excluding)
            for record in group
        ]

    def _apply(self, rule: NameRule, record: Record) -> None:
        whole = _Subject(record)
        if rule.blueprint and record.origins[0].file not in self._own_files:
            return
        if rule.when and self._attempt(rule.when, whole) in ("", "0"):
            return
        if rule.unless and self._attempt(rule.unless, whole) not in ("", "0"):
            return
        scope = self._filled(rule.scope, whole)
        if rule.owner:
            scope += "::" + self._filled(rule.owner, whole)
        scope = scope.strip(":")
        for subject in self._items(rule.each, record) if rule.each else (whole,):
            if rule.items and not _is_of(subject.item, rule.items):
                continue
            for position, template in enumerate(rule.names):
                subject.spot = None
                name = self._attempt(template, subject)
                rivals = [each for each in self.names.get(name, ()) if each.scope == scope]
                if rule.blueprint and rule.kind == "function":  # each record adds overloads
                    rivals = [each for each in rivals if each.record == record.name]
                if rivals or not name.isidentifier():
                    continue
                entry = self._entry(rule, scope, subject, rule.same and not position)
                if rule.blueprint:
                    entry = replace(entry, text=self._text(rule, record, scope))
                self.names.setdefault(name, []).append(entry)

    def _text(self, rule: NameRule, record: Record, scope: str) -> int:
        number = self._numbers.setdefault((rule.blueprint, record.name), len(self.orders))
        if number == len(self.orders):
            self.orders.append(Order(record.name, self._rules.index(rule), scope))
        return number

    def _entry(self, rule: NameRule, scope: str, subject: _Subject, is_record: bool) -> CppName:
        record, origins = subject.record.name, (subject.spot,) if subject.spot else ()
        if rule.once and rule.of in self._expander.class_spots:
            record, origins = "", (self._expander.class_spots[rule.of],)
        elif isinstance(subject.item, Record) and subject.item.origins and subject.label is None:
            record, origins = subject.item.name, ()
        kind = Kind[rule.kind.upper()]
        types = self._chosen(rule.type, subject), self._chosen(rule.base, subject)
        return CppName(scope, kind, record, is_record, origins, *types)

    def _chosen(self, choice: str | dict[str, str], subject: _Subject) -> str:
        if isinstance(choice, dict):
            record = subject.item if isinstance(subject.item, Record) else subject.record
            choice = next((text for name, text in choice.items() if record.is_a(name)), "")
        return choice and self._attempt(choice, subject).removeprefix("::")

    def _items(self, path: str, record: Record) -> list[_Subject]:
        if path == "@tuples":
            with self._reporting(record, "tuples"):
                return [_Subject(record, name) for name in tuple_names(self._evaluator, record)]
        if path == "@fields":
            return [_Subject(record, name) for name in _own_fields(record)]
        found = [_Subject(record, record)]
        for field in path.removeprefix("@declared:").split("."):
            holders = [
                s.item for s in found if isinstance(s.item, Record) and s.item.type_of(field)
            ]
            values = [self._field(record, holder, field) for holder in holders]
            found = [item for value in values for item in _spread(record, value)]
        if path.startswith("@declared:"):
            return [_Subject(record, name) for s in found for name in _declared(s.item)]
        return found

    def _field(self, named: Record, holder: Record, field: str) -> Value:
        """That a field is absent is usual, but not that it cannot be evaluated."""
        if field in holder.values or holder.type_of(field) is None:
            return self._evaluator.field(holder, field)
        with self._reporting(named, field):
            return self._evaluator.field(holder, field)

    @contextmanager
    def _reporting(self, record: Record, part: str) -> Iterator[None]:
        try:
            yield
        except Unknown as error:
            reason = f"the C++ names of {record.name} need its {part}, but {error}"
            gap = Gap(record.origins[0], reason, record.name, not self._are_variables_known)
            self._expander.gaps[gap] = None
            raise

    def _attempt(self, template: str, subject: _Subject) -> str:
        try:
            return self._filled(template, subject)
        except TooDeep:
            raise
        except Unknown:
            return ""

    def _filled(self, template: str, subject: _Subject) -> str:
        self._evaluator.budget.spend()
        return fill(template, lambda path: self._look_up(path, subject))

    def _look_up(self, path: tuple[str, ...], subject: _Subject) -> str:
        head, *fields = path
        if head in self._variables:
            return self._variables[head]
        if head == "class":
            return _class_below(subject.record, fields[0])
        roots = {"def": subject.record, "item": subject.item, "label": subject.label}
        record = subject.record
        value = roots[head] if head in roots else self._field(record, record, head)
        for field in fields:
            if isinstance(value, tuple) and value:
                value = value[0]
            if not isinstance(value, Record):
                raise Unknown("not a record")
            value = self._field(record, value, field)
        if head in ("item", "label") and isinstance(value, Written):
            subject.spot = subject.spot or value.spot
        return as_text(value)


def _class_below(record: Record, ancestor: str) -> str:
    """The record's class that derives directly from the ancestor."""
    parents, name = list(record.classes()), ancestor
    while found := next((p for p in parents if ancestor in p.ancestors - {p.name}), None):
        parents, name = [parent for _, parent in found.layout.parents], found.name
    return name


def _own_fields(record: Record) -> Iterator[str]:
    for layout, scope, _ in record.layers:
        for name in (item.name for item in layout.body if isinstance(item, tree.Field)):
            yield written(name.text, Spot(scope.file, name.offset, len(name.text)))


def _is_of(item: Value, class_pattern: str) -> bool:
    parents = item.classes() if isinstance(item, Record) else ()
    return any(fnmatchcase(name, class_pattern) for parent in parents for name in parent.ancestors)


def _spread(record: Record, value: Value) -> list[_Subject]:
    if isinstance(value, Dag):
        return [
            _Subject(record, *pair) for pair in zip(value.arguments, value.labels, strict=False)
        ]
    if isinstance(value, tuple):
        return [each for item in value for each in _spread(record, item)]
    return [_Subject(record, value)]


def _declared(code: Value) -> Iterator[str]:
    """The methods and types that a piece of a C++ class's body declares."""
    if not isinstance(code, str):
        return
    depth = 0
    for token in _CODE_TOKEN.finditer(code.encode()):
        group = token.lastgroup
        if group in ("open", "close"):
            depth += 1 if group == "open" else -1
        elif group and not depth:
            name = token[group].decode()
            if isinstance(code, Written):
                spot = Spot(code.spot.file, code.spot.offset + token.start(group), len(name))
                name = written(name, spot)
            yield name
