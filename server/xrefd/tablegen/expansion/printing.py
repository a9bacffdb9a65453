"""A value as TableGen prints it, which `!repr` gives."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from xrefd.tablegen.expansion.values import Bits, Code, Dag, Layout, Record, Value, as_text
from xrefd.tablegen.syntax import tree

if TYPE_CHECKING:
    from xrefd.tablegen.expansion.evaluator import Evaluator


def printed(evaluator: "Evaluator", value: Value) -> str:
    """A record is printed whole, but inside another value only by its name."""
    if not isinstance(value, Record):
        return _inline(evaluator, value)
    classes: list[str] = []
    fields: dict[str, tree.Field] = {}
    for layout, _, _ in reversed(value.layers):
        for item in _contents(evaluator, layout):
            if isinstance(item, str):
                classes.append(item)
            else:
                fields.setdefault(item.name.text, item)
    head = value.name + " {" + ("\t// " + " ".join(classes) if classes else "")
    ordered = sorted(fields.values(), key=lambda field: not field.has_keyword)
    return "\n".join([head, *(_field(evaluator, value, field) for field in ordered), "}\n"])


def _contents(evaluator: "Evaluator", layout: Layout) -> Iterator[str | tree.Field]:
    """The names of its ancestors, and its fields, in the order in which a record gets them."""
    evaluator.budget.spend()
    for _, parent in layout.parents:
        yield from _contents(evaluator, parent.layout)
        yield parent.name
    yield from (item for item in layout.body if isinstance(item, tree.Field))


def _field(evaluator: "Evaluator", record: Record, field: tree.Field) -> str:
    value = evaluator.field(record, field.name.text)
    declared = evaluator.aliases.get(field.type.text, field.type)
    shown_type, shown = str(declared), _inline(evaluator, value)
    if declared.text in ("string", "code"):
        shown_type = "code" if isinstance(value, Code) else "string"
    elif declared.text == "bits" and value is None:
        evaluator.budget.spend(abs(declared.width))
        shown = "{ " + ", ".join("?" * declared.width) + " }"
    return f"  {'field ' * field.has_keyword}{shown_type} {field.name.text} = {shown};"


def _inline(evaluator: "Evaluator", value: Value) -> str:
    match value:
        case None:
            shown = "?"
        case Bits():
            digits = (str(value >> bit & 1) for bit in reversed(range(value.width)))
            shown = "{ " + ", ".join(digits) + " }"
        case Code():
            shown = "[{" + value + "}]"
        case str():
            shown = f'"{value}"'
        case tuple():
            shown = "[" + ", ".join([_inline(evaluator, item) for item in value]) + "]"
        case Dag():
            pairs = zip(value.arguments, value.labels, strict=False)
            arguments = ", ".join([_labelled(evaluator, *pair) for pair in pairs])
            head = _labelled(evaluator, value.operator, value.operator_label)
            shown = f"({head} {arguments})" if arguments else f"({head})"
        case _:
            shown = as_text(value)
    evaluator.budget.spend(1 + len(shown) // 32)
    return shown


def _labelled(evaluator: "Evaluator", value: Value, label: str | None) -> str:
    return _inline(evaluator, value) + (f":${label}" if label else "")
