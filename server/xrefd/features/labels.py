"""The words for symbols, functions and rows that every listing shares."""

from collections.abc import Iterable

from xrefd.features.search.hits import Hit
from xrefd.model.symbols import FUNCTION_KINDS, Certainty, Container, Occurrence, Symbol


def title_of(symbol: Symbol) -> str:
    return f"{symbol.kind.label} {symbol.qualified_name}{symbol.signature}"


def name_of(container: Container) -> str:
    if container.kind in FUNCTION_KINDS:
        is_macro_call = container.name.endswith(")") and not container.name.startswith("operator")
        return container.qualified_name + ("" if is_macro_call else "()")
    return f"{container.kind.label} {container.qualified_name}"


def certainty_of(occurrence: Occurrence) -> str | None:
    """A search binds nothing, so it claims nothing."""
    return None if isinstance(occurrence, Hit) else occurrence.certainty.label


def labels_of(occurrences: Iterable[Occurrence], *, explains: bool = False) -> str:
    """What sets rows apart from plain bound uses, as in `[likely, via macro BB_END]`.
    Formats that programs read keep a plain row free of labels, and so do not explain."""
    labels = []
    for occurrence in occurrences:
        if occurrence.certainty is not Certainty.BOUND and (label := certainty_of(occurrence)):
            labels.append(label)
        if occurrence.via_macro:
            labels.append(f"via macro {occurrence.via_macro}")
        if occurrence.via_base:
            labels.append(f"via base {occurrence.via_base}")
        if occurrence.via_instance:
            labels.append(f"in {occurrence.via_instance}")
        if occurrence.is_implicit:
            labels.append("implicit")
        if occurrence.how and explains:
            labels.append(occurrence.how)
    return f"[{', '.join(dict.fromkeys(labels))}]" if labels else ""
