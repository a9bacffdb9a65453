"""The C++ in .md, .opt and .pd files, and the code that the generators put around it."""

import re
from collections.abc import Callable
from typing import Final

from xrefd.gcc.binding.outline import container_of
from xrefd.gcc.expansion.caches import FileCode
from xrefd.gcc.syntax.records import Record, Shape
from xrefd.model.dialects import Snippet
from xrefd.model.sources import suffix_of

_PATTERN_PARAMETERS: Final = "rtx *operands, rtx_insn *insn, rtx_insn *curr_insn"
_PREDICATE_PARAMETERS: Final = "rtx op, machine_mode mode"
_CONSTRAINT_PARAMETERS: Final = (
    "rtx op, machine_mode mode, HOST_WIDE_INT ival, unsigned HOST_WIDE_INT lval, "
    "HOST_WIDE_INT hval, const real_value *rval"
)
_AROUND: Final = {
    Shape.EXPRESSION: ("return (", "\n); }"),
    Shape.PREDICATE: ("return (", "\n); }"),
    Shape.STATEMENTS: ("", "\n; }"),
    Shape.TYPE: ("typedef ", " generated_type; }"),
}
_PLACEHOLDER_WORD = re.compile(rb"(?<!\w)\w*+(?:<(?:[\w-]++:)?[\w-]++>\w*+)++")
_ATTRIBUTE = re.compile(rb"([\w-]+)>")
_BUILT_IN_ATTRIBUTES: Final = frozenset({"mode", "MODE", "code", "CODE"})


def _parameters(path: str, record: Record) -> str:
    if suffix_of(path) == ".pd":
        return "tree type, tree *captures"
    if record.keyword.endswith("_predicate"):
        return _PREDICATE_PARAMETERS
    if record.keyword.endswith("_constraint"):
        return _CONSTRAINT_PARAMETERS
    return _PATTERN_PARAMETERS if suffix_of(path) == ".md" else ""


def make_snippets(
    path: str, text: bytes, code: FileCode, context: str, is_own_predicate: Callable[[str], bool]
) -> list[Snippet]:
    snippets = []
    for record, spans in code:
        container = container_of(record)
        head = f"static auto generated_code ({_parameters(path, record)}) {{ "
        around = {shape: (head + before, after) for shape, (before, after) in _AROUND.items()}
        for span in spans:
            if span.shape is Shape.PREDICATE and is_own_predicate(
                text[span.start : span.end].decode()
            ):
                continue
            prefix, suffix = around[span.shape]
            if span.declared:
                prefix = head + span.declared + _AROUND[span.shape][0]
            snippets.append(Snippet(span.start, span.end, container, context, prefix, suffix))
    return sorted(snippets, key=lambda snippet: snippet.start)


def as_cpp(path: str, code: bytes, is_attribute: Callable[[str], bool]) -> bytes:
    """A snippet's text, made fit for a C++ parser with every offset kept."""
    if suffix_of(path) == ".pd":
        return code.replace(b"@", b"_")
    if suffix_of(path) != ".md":
        return code

    def mask(word: re.Match[bytes]) -> bytes:
        """`<MODE>mode` is one word, but `vec<rtx>` is a template."""
        names = [name.decode() for name in _ATTRIBUTE.findall(word[0])]
        if all(name in _BUILT_IN_ATTRIBUTES or is_attribute(name) for name in names):
            return re.sub(rb"\W", b"_", word[0])
        return word[0]

    code = re.sub(rb"\\(.)", _unescape, code)
    return _PLACEHOLDER_WORD.sub(mask, code) if b"<" in code else code


def _unescape(escape: re.Match[bytes]) -> bytes:
    return b" " + escape[1] if escape[1] == b'"' else escape[0]
