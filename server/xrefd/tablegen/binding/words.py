"""The words of a file that generated names may be made of, found without a parse."""

import re

from xrefd.model.derived import by_content
from xrefd.tablegen.expansion import templates

_DEF = re.compile(rb"defm?\s+(\w+)")
QUOTED = re.compile(rb'"(\w+)"(?!:\$)')  # before a label, it is a parameter's type
_NAMESPACE = re.compile(rb'cppNamespace = "[\w:]*::(\w+)"')
_COMPUTED = re.compile(
    rb"^[ \t]*(?:defm\s+([^:;{\n]*+)|def\s+([^:;{#\n]*+#[^:;{\n]*+))", re.MULTILINE
)
_PIECE = re.compile(rb"[A-Za-z0-9]{2,}+")
_LABEL = re.compile(rb":\s*\$(\w+)")
# The name of a method, an option or a case is a string that more arguments follow or precede.
_NAMED = re.compile(rb'[<,]\s*"(\w+)"\s*(?=[,>])')
STEM = "*"  # before a word that is only a part of names
_DECLARED = re.compile(
    rb"\b(?!return\b)\w+[>*& \t\n]*?[>*& \t](\w+)\s*\(|\b(?:using|struct|class|enum)\s+(\w+)"
)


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


@by_content
def members_of(text: bytes) -> frozenset[str]:
    """What may become a member's name, or its stem."""
    labels = [label.decode() for label in _LABEL.findall(text)]
    declared = [(a or b).decode() for a, b in _DECLARED.findall(text)]
    stems = [STEM + templates.FILTERS["camel"](label, "") for label in labels]
    return frozenset([*labels, *declared, *stems, *(w.decode() for w in _NAMED.findall(text))])
