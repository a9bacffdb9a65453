"""The dags that describe lists of registers, and the tuples that the backend builds from them."""

from collections.abc import Iterator
from itertools import zip_longest

from xrefd.tablegen.expansion.evaluator import Evaluator
from xrefd.tablegen.expansion.limits import MAX_BLOCK_DEPTH, TooDeep, Unknown
from xrefd.tablegen.expansion.values import Dag, Record, Value, as_list, as_number, as_text


def tuple_names(evaluator: Evaluator, tuples: Record) -> list[str]:
    """`R0_R1` and the like, for a RegisterTuples record."""
    return _Sets(evaluator).members(tuples, 0)


def set_members(evaluator: Evaluator, value: Dag) -> list[str]:
    return _Sets(evaluator).members(value, 0)


class _Sets:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def members(self, value: Value, depth: int) -> list[str]:
        if depth > MAX_BLOCK_DEPTH:
            raise TooDeep(f"register sets nest more than {MAX_BLOCK_DEPTH} deep")
        found = list(dict.fromkeys(self._members(value, depth + 1)))
        self._evaluator.budget.spend(1 + sum(1 + len(name) // 32 for name in found))
        return found

    def _members(self, value: Value, depth: int) -> Iterator[str]:
        field = self._evaluator.field
        if isinstance(value, tuple):
            for item in value:
                yield from self.members(item, depth)
        elif isinstance(value, Dag):
            yield from self._operation(as_text(value.operator), value.arguments, depth)
        elif not isinstance(value, Record):
            raise Unknown("not a set")
        elif value.is_a("RegisterClass"):
            yield from self.members(field(value, "MemberList"), depth)
        elif value.is_a("RegisterTuples"):
            columns = [self.members(each, depth) for each in as_list(field(value, "SubRegs"))]
            yield from map("_".join, zip(*columns, strict=False))
        else:
            yield value.name

    def _operation(self, name: str, operands: tuple[Value, ...], depth: int) -> list[str]:
        match name, operands:
            case "add", _:
                return self.members(operands, depth)
            case "sub", (first, *rest):
                dropped = set(self.members(tuple(rest), depth))
                return [each for each in self.members(first, depth) if each not in dropped]
            case "and", (first, second):
                kept = set(self.members(second, depth))
                return [each for each in self.members(first, depth) if each in kept]
            case "interleave", _:
                rows = zip_longest(*(self.members(operand, depth) for operand in operands))
                return [each for row in rows for each in row if each]
            case "sequence", (str(form), int(first), int(last), *stride):
                step = max(1, abs(as_number(stride[0]))) if stride else 1
                self._evaluator.budget.spend(abs(last - first) * (1 + len(form) // 32))
                step, end = (step, last + 1) if first <= last else (-step, last - 1)
                form = form.replace("%d", "%u")
                return [form.replace("%u", str(number)) for number in range(first, end, step)]
            case _, (source, int(count)):
                return _reordered(name, self.members(source, depth), count)
        raise Unknown(f"no set operator {name}")


def _reordered(operator: str, items: list[str], count: int) -> list[str]:
    match operator:
        case "shl":
            return items[count:]
        case "trunc":
            return items[:count]
        case "decimate" if count > 0:
            return items[::count]
        case "rotl" | "rotr":
            at = (count if operator == "rotl" else -count) % max(1, len(items))
            return items[at:] + items[:at]
    raise Unknown(f"no set operator {operator}")
