"""Whether a value converts to a type, as `!isa` asks."""

from typing import TYPE_CHECKING

from xrefd.tablegen.expansion.limits import Unknown
from xrefd.tablegen.expansion.values import Bits, Dag, EmptyList, Record, Value
from xrefd.tablegen.syntax import tree

if TYPE_CHECKING:
    from xrefd.tablegen.expansion.evaluator import Evaluator

_NUMBERS = ("bit", "bits", "int")
_TEXTS = ("string", "code")


def has_type(evaluator: "Evaluator", value: Value, wanted: tree.Type) -> bool:
    evaluator.budget.spend()
    wanted = evaluator.aliases.get(wanted.text, wanted)
    match value:
        case Record():
            return wanted.is_named and value.is_a(wanted.text)
        case Bits():
            return _converts(evaluator, tree.Type("bits", 0, width=value.width), wanted)
        case int():
            return wanted.text in _NUMBERS
        case str():
            return wanted.text in _TEXTS
        case Dag():
            return wanted.text == "dag"
        case EmptyList() if wanted.element:
            return _converts(evaluator, value.element, wanted.element)
        case tuple() if wanted.element:
            if not (items := [item for item in value if item is not None]):
                raise Unknown("the type of an empty list is not known")
            return all(has_type(evaluator, item, wanted.element) for item in items)
    return False


def _converts(evaluator: "Evaluator", given: tree.Type, wanted: tree.Type) -> bool:
    given, wanted = (evaluator.aliases.get(each.text, each) for each in (given, wanted))
    if given.element and wanted.element:
        return _converts(evaluator, given.element, wanted.element)
    if given.is_named:
        known = evaluator.classes.get(given.text)
        return known is not None and wanted.text in known.ancestors
    if given.text in _NUMBERS and wanted.text in _NUMBERS:
        return "int" in (given.text, wanted.text) or (given.width or 1) == (wanted.width or 1)
    return given.text == wanted.text or (given.text in _TEXTS and wanted.text in _TEXTS)
