"""GCC's machine descriptions, option files and match.pd."""

from xrefd.model.file_kinds import FileKind

_LISP_PROSE = rb'(?s);[^\n]*+|"(?:[^"\\]++|\\.)*+"'

FILE_KINDS = (
    FileKind(".md", ("md",), "lisp", _LISP_PROSE, is_shared=True),
    FileKind(".opt", ("opt",), "text", _LISP_PROSE),
    FileKind(".pd", ("pd",), "lisp"),
)
