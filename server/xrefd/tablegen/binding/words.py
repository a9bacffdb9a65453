"""The words of a file that generated names may be made of, found without a parse."""

import re

from xrefd.model.derived import by_content

_DEF = re.compile(rb"defm?\s+(\w+)")
QUOTED = re.compile(rb'"(\w+)"(?!:\$)')  # before a label, it is a parameter's type
_NAMESPACE = re.compile(rb'cppNamespace = "[\w:]*::(\w+)"')
_COMPUTED = re.compile(
    rb"^[ \t]*(?:defm\s+([^:;{\n]*+)|def\s+([^:;{#\n]*+#[^:;{\n]*+))", re.MULTILINE
)
_PIECE = re.compile(rb"[A-Za-z0-9]{2,}+")


@by_content
def pieces_of_names(text: bytes) -> frozenset[str]:
    """The parts that are written of the names which a `defm` or a paste computes."""
    names = b" ".join(defm + pasted for defm, pasted in _COMPUTED.findall(text))
    return frozenset(piece.decode() for piece in _PIECE.findall(names))


@by_content
def words_of(text: bytes) -> frozenset[str]:
    """What a rule may put into a name: a record's name, its tail, or a string."""
    names = [name.decode() for name in _DEF.findall(text)]
    tails = [name.partition("_")[2] for name in names]
    joined = [name.replace("_", "") for name in names]
    strings = [word.decode() for scan in (QUOTED, _NAMESPACE) for word in scan.findall(text)]
    return frozenset([*names, *tails, *joined, *strings])
