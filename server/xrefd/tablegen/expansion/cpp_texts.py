"""The texts that a root's blueprints give. A question needs few, so each is made when asked for."""

from collections.abc import Sequence

from msgspec import Struct

from xrefd.model.derived import load, save
from xrefd.model.lru import SizedCache
from xrefd.tablegen.expansion.cpp_names import Order
from xrefd.tablegen.expansion.expander import Expander, Gap
from xrefd.tablegen.expansion.labels import label_mentions
from xrefd.tablegen.expansion.limits import Exhausted, Unknown
from xrefd.tablegen.expansion.rendering import Mark, Renderer
from xrefd.tablegen.expansion.rules import Generator
from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.expansion.values import Spot

_expanders: SizedCache[Expander] = SizedCache(20_000)  # records: about twenty dialects


class CppText(Struct, array_like=True, frozen=True, gc=False):
    text: bytes = b""
    marks: Sequence[Mark] = ()
    mentions: Sequence[tuple[Spot, Spot]] = ()  # a label, and a string's mention of it
    gaps: Sequence[Gap] = ()


def text_for(files: Files, root: str, generator: Generator, order: Order, key: str) -> CppText:
    """The key is that of the root's catalog."""
    seen = [name for name, spelling in generator.landmarks.items() if files.finds(root, spelling)]
    own_key = f"{key}:{order.rule}:{order.record}:{seen}"
    if text := load(files.sources, own_key, CppText):
        return text
    if not (expander := _expanders.get(key)):
        expander = Expander(files, files.unit(root))
        expander.run()
        keep_expander(key, expander)
    expander.evaluator.budget.renew(files.sources.check_cancelled)
    text = _render(expander, generator, order, seen)
    save(files.sources, own_key, text)
    return text


def keep_expander(key: str, expander: Expander) -> None:
    _expanders.put(key, expander, len(expander.evaluator.records) + 100)


def _render(expander: Expander, generator: Generator, order: Order, seen: list[str]) -> CppText:
    evaluator, rule = expander.evaluator, generator.rules[order.rule]
    record = evaluator.records[order.record]
    renderer = Renderer(evaluator, generator.blueprints, record, seen)
    try:
        text, marks = renderer.render(rule.blueprint)
        mentions = label_mentions(evaluator, record, rule.labels, rule.mentions)
    except (Unknown, Exhausted, RecursionError) as limit:
        reason = f"the C++ of {record.name} is not worked out: {limit}"
        return CppText(gaps=[Gap(record.origins[0], reason, record.name, harms_all=True)])
    reasons = (f"the C++ of {record.name} needs its {lack}" for lack in renderer.lacks)
    return CppText(text, marks, mentions, [Gap(record.origins[0], r, record.name) for r in reasons])
