"""Hovers. All that comes from a source file is fenced, so it can hold no link, image or tag."""

import re

from xrefd.features.hover import describe
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query
from xrefd.model.languages import FILE_KINDS
from xrefd.model.sources import suffix_of
from xrefd.model.symbols import Certainty

_CERTAINTIES = {
    Certainty.BOUND: "",
    Certainty.LIKELY: " (likely)",
    Certainty.UNDECIDED: " (undecided: one of several)",
}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_TICKS = re.compile(r"`+")


def hover(query: Query, request: params.AtPosition) -> Json | None:
    path, offset = query.cursor(request)
    found = describe(query.project, path, offset)
    if found is None:
        return None
    formats = query.client.listed("textDocument.hover.contentFormat")
    kind = next((f for f in formats if f in ("markdown", "plaintext")), "plaintext")
    span, block = (_code_span, _code_block) if kind == "markdown" else (str, _plain_block)
    symbol = found.symbol
    suffix = suffix_of(symbol.origins[0].path) if symbol.origins else ""
    owner = f" in {span(found.owner)}" if found.owner else ""
    parts = [f"{symbol.kind.label} {span(symbol.name)}{owner}{_CERTAINTIES[found.certainty]}"]
    if found.type:
        parts.append(f"type: {span(found.type)}")
    if found.declaration:
        file_kind = FILE_KINDS.get(suffix)
        parts.append(block(found.declaration, file_kind.highlighting if file_kind else "cpp"))
    if found.comment:
        parts.append(block(found.comment, "text"))
    value = _CONTROL.sub("\ufffd", "\n\n".join(parts))
    return {"contents": {"kind": kind, "value": value}, "range": query.range(found.place)}


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _TICKS.findall(text))])


def _code_span(text: str) -> str:
    fence, padding = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{padding}{' '.join(text.split())}{padding}{fence}"


def _code_block(text: str, language: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _plain_block(text: str, language: str) -> str:
    return text
