"""C++ modules, read as headers are: the grammar knows none of their keywords."""

import re

from xrefd.cpp.syntax.brackets import bracket_pairs
from xrefd.cpp.syntax.draft import Draft

_LINE = re.compile(
    rb"(?m)^[ \t]*+(?:export\s++)?(?:module|import)\b\s*+"
    rb'(?:[\w.:]*+|<[^>;]++>|"[^;]*")\s*+;'
)
_EXPORT = re.compile(rb"(?m)^[ \t]*+(export\b\s*+(\{)?)(?=\s*+[\w}\[])")


def without_module_words(draft: Draft) -> None:
    text = bytes(draft.text)
    if b"module" not in text and b"import" not in text:
        return
    lines = list(_LINE.finditer(text))
    exports = list(_EXPORT.finditer(text)) if lines else []
    partners = dict(bracket_pairs(text)) if any(found[2] for found in exports) else {}
    for found in lines:
        draft.put(*found.span())
    for found in exports:
        draft.put(*found.span(1))
        if closer := partners.get(found.start(2)):
            draft.put(closer, closer + 1)
