"""Fills a blueprint in from a record, and marks which parts of the text were written where."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from xrefd.tablegen.expansion import blueprints
from xrefd.tablegen.expansion.blueprints import Path, Phrase, Placeholder, Statement, Test
from xrefd.tablegen.expansion.evaluator import Evaluator
from xrefd.tablegen.expansion.limits import TooDeep, Unknown
from xrefd.tablegen.expansion.templates import FILTERS
from xrefd.tablegen.expansion.values import (
    Dag,
    Record,
    Spot,
    Value,
    Written,
    as_text,
    pasted,
    pieces_of,
    written,
)
from xrefd.tablegen.syntax import tree

_DEEPEST_USE = 16
_CHARACTERS_PER_STEP = 16


class Mark(Struct, array_like=True, frozen=True, gc=False):
    start: int
    end: int
    spot: Spot
    is_verbatim: bool  # each byte stands for the same byte at the spot


class _Respelled(Written):
    """A filter has changed it, so only the whole of it leads to its spot."""


class _Item(NamedTuple):
    value: "Value | list[_Item]"
    label: str | None = None  # in a dag
    is_first: bool = True  # in its loop


_NOTHING = _Item(None)


class Renderer:
    """For one text. Its variables are shared by all the blueprints that it uses."""

    def __init__(
        self, evaluator: Evaluator, named: Mapping[str, str], record: Record, truths: list[str]
    ) -> None:
        self.lacks: dict[str, None] = {}  # the fields that could not be evaluated, and why
        self._evaluator, self._named, self._record = evaluator, named, record
        self._variables = {"def": _Item(record)} | dict.fromkeys(truths, _Item(1))
        self._written: list[str] = []
        self._depth = 0

    def render(self, blueprint: str) -> tuple[bytes, list[Mark]]:
        self._use(blueprint)
        chunks, marks, at = [], [], 0
        for piece in (piece for text in self._written for piece in pieces_of(text)):
            chunks.append(chunk := piece.encode(errors="replace"))
            if isinstance(piece, Written) and chunk:
                is_verbatim = len(chunk) == piece.spot.length and type(piece) is not _Respelled
                marks.append(Mark(at, at + len(chunk), piece.spot, is_verbatim))
            at += len(chunk)
        return b"".join(chunks), marks

    def _use(self, blueprint: str) -> None:
        if self._depth >= _DEEPEST_USE:
            raise TooDeep(f"blueprints use each other more than {_DEEPEST_USE} deep")
        self._depth += 1
        self._run(blueprints.parse(self._named[blueprint]))
        self._depth -= 1

    def _run(self, statements: list[Statement]) -> None:
        self._evaluator.budget.spend(1 + len(statements))
        for statement in statements:
            match statement:
                case blueprints.Line():
                    self._written += self._texts(statement.phrase)
                case blueprints.Choice():
                    for condition, body in statement.arms:
                        if self._holds(condition):
                            self._run(body)
                            break
                case blueprints.Loop():
                    self._loop(statement)
                case blueprints.Assignment():
                    self._assign(statement)
                case blueprints.Inclusion():
                    self._use(statement.blueprint)

    def _loop(self, loop: blueprints.Loop) -> None:
        outer = self._variables.get(loop.variable, _NOTHING)
        for position, item in enumerate(list(_items(self._at(loop.path)))):
            self._variables[loop.variable] = _Item(item.value, item.label, not position)
            self._run(loop.body)
        self._variables[loop.variable] = outer

    def _assign(self, assignment: blueprints.Assignment) -> None:
        match assignment.phrase:
            case ():
                item = _NOTHING
            case (Placeholder(paths, ()),):
                item = self._first(paths)
            case phrase:
                item = _Item(pasted(self._texts(phrase)))
        if assignment.appends:
            item = _Item([*_items(self._variables.get(assignment.variable, _NOTHING)), item])
        self._variables[assignment.variable] = item

    def _holds(self, condition: blueprints.Condition) -> bool:
        for tests in condition:
            for test in tests:
                if self._passes(test) == test.is_negated:
                    break
            else:
                return True
        return False

    def _passes(self, test: Test) -> bool:
        if test.operator == "known":
            return test.left in self._evaluator.classes or test.left in self._evaluator.records
        if test.operator == "has":
            holder = self._at(tuple(test.left[:-1]) or ("def",)).value
            return isinstance(holder, Record) and holder.type_of(test.left[-1]) is not None
        left = self._operand(test.left).value
        match test.operator:
            case "is":
                return isinstance(left, Record) and left.is_a(str(test.right))
            case "=":
                return _text(left) == _text(self._operand(test.right).value)
            case "in":
                whole = self._operand(test.right)
                if isinstance(whole.value, str):
                    return _text(left) in whole.value
                return _text(left) in (_text(item.value) for item in _items(whole))
        return bool(left.arguments if isinstance(left, Dag) else left)

    def _operand(self, operand: Path | str) -> _Item:
        return _Item(operand) if isinstance(operand, str) else self._at(operand)

    def _texts(self, phrase: Phrase) -> list[str]:
        texts = [part if isinstance(part, str) else self._filled(part) for part in phrase]
        self._evaluator.budget.spend(sum(map(len, texts)) // _CHARACTERS_PER_STEP)
        return texts

    def _filled(self, placeholder: Placeholder) -> str:
        text = source = _text(self._first(placeholder.paths).value)
        for name, argument in placeholder.filters:
            text = FILTERS[name](text, argument)
        if placeholder.filters and isinstance(source, Written) and name != "unplaced":
            text = _Respelled(text)
            text.spot = source.spot
        return text

    def _first(self, paths: tuple[Path, ...]) -> _Item:
        for path in paths:
            if (item := self._at(path)).value:
                break
        return item

    def _at(self, path: Path) -> _Item:
        """What is missing is nothing, since each version of MLIR has its own fields."""
        item = self._variables.get(path[0])
        value, label, is_first = item or _Item(self._record)
        for step in path[1:] if item else path:
            if step == "count":
                value = sum(1 for _ in _items(_Item(value)))
                continue
            if isinstance(value, list | tuple | Dag):
                value, label, _ = next(_items(_Item(value)), _NOTHING)
            if step == "label":
                value = label
            elif step == "fields" and isinstance(value, Record) and not value.type_of(step):
                value = list(self._record_fields(value))
            elif step == "comma":
                value = "" if is_first else ","
            elif isinstance(value, Record) and step in value.values:
                value = value.values[step]
            elif isinstance(value, Record) and value.type_of(step):
                try:
                    value = self._evaluator.field(value, step)
                except TooDeep:
                    raise
                except Unknown as error:
                    self.lacks[f"{step}, but {error}"] = None
                    value = None
            else:
                value = None
        return _Item(value, label)

    def _record_fields(self, record: Record) -> Iterator[_Item]:
        """Those of its fields that hold a record, each with its name as the label."""
        types = {name: type_ for each in record.classes() for name, type_ in each.fields.items()}
        for layout, scope, _ in record.layers:
            for field in (item for item in layout.body if isinstance(item, tree.Field)):
                name = field.name
                types[written(name.text, Spot(scope.file, name.offset, len(name.text)))] = (
                    field.type
                )
        for label, type_ in types.items():
            if type_.text in self._evaluator.classes:
                yield _Item(self._at(("def", label)).value, label)


def _items(item: _Item) -> Iterator[_Item]:
    value = item.value
    if isinstance(value, list):
        yield from value
    elif isinstance(value, tuple):
        yield from map(_Item, value)
    elif isinstance(value, Dag):
        yield from map(_Item, value.arguments, value.labels)
    elif value is not None:
        yield item


def _text(value: Value | list[_Item]) -> str:
    if isinstance(value, list | tuple | Dag):
        return _text(next(_items(_Item(value)), _NOTHING).value)
    return "" if value is None else as_text(value)
