"""Whether a file can declare a name, told from its text. With no index, that spares most parses."""

import re

from xrefd.binding.entities import word_of
from xrefd.model.facts import Key
from xrefd.text import word_offsets

_PREFIXES = Key.MACRO + Key.FORWARD + Key.QUALIFIED + Key.MEMBER + Key.DERIVES
_ONLY_USES = (b".", b"->", b"<", b"!", b"=", b"return", b"?", b"|", b"+")
_CLASS_KEYS = (b"class", b"struct", b"union", b"enum")
_AFTER_DECLARED = re.compile(
    rb"\s*+([(;=,\[{})</#]|:(?!:)|final\b|asm\b|_*+[A-Z][A-Z0-9_]++\b|__|\Z)"
)
_AFTER_FORWARD = re.compile(rb"\s*+;")
_LONGEST_HEAD = 600  # of a declaration, before the name
# `tree f (int, ` has a type and a name, and so is not `tree (x)` or a macro's call.
_IN_PARAMETERS = re.compile(
    rb"""\n[ \t]*+(?:(?:extern|static|inline|virtual|const|unsigned|struct|class)\s++)*+
    \w++[\w \t:<>,]*?[\s*&]++(?!(?:int|long|char|short|double|const)\b)[a-z]\w*+\s*+
    \((?:[\w\s,*&:<>=]*,)?\s*+(?:const\s++)?\Z""",
    re.VERBOSE,
)


def word_of_key(key: str) -> str:
    name = key.lstrip(_PREFIXES)
    return word_of(name[name.partition("operator")[0].rfind(":") + 1 :])


def may_export(text: bytes, key: str) -> bool:
    """It may say yes wrongly, but not no."""
    prefix = key[:1] if key[:1] in _PREFIXES else ""
    if key.startswith(Key.DIRECTIVES):
        return b"using namespace" in text or b"using enum" in text
    if key.startswith(Key.SITES):
        return True
    word = word_of_key(key).encode()
    for at in word_offsets(text, word):
        before = text[text.rfind(b"\n", 0, at) + 1 : at].strip()
        if prefix == Key.MACRO:
            if before.endswith(b"define"):
                return True
        elif prefix == Key.DERIVES or word == b"operator" or b"namespace" in before:
            return True
        elif not (b"//" in before or before.endswith(_ONLY_USES)):
            after = at + len(word)
            if before.endswith(b"::") and b"using" not in before and prefix != Key.QUALIFIED:
                continue
            is_forward = before.endswith(_CLASS_KEYS) and _AFTER_FORWARD.match(text, after)
            if is_forward and prefix in ("", Key.QUALIFIED):
                continue
            follower = _AFTER_DECLARED.match(text, after)
            if follower and not _is_only_mentioned(text, at, follower[1]):
                return True
    return False


def _is_only_mentioned(text: bytes, at: int, follower: bytes) -> bool:
    head = text[max(0, at - _LONGEST_HEAD) : at]
    head = head[max(head.rfind(b";"), head.rfind(b"{")) + 1 :]
    if follower == b"<" and len(head) < _LONGEST_HEAD and b"template" not in head:
        return True  # only a specialisation is declared with arguments
    if follower in (b",", b")") and b"typedef" not in head and _IN_PARAMETERS.search(head):
        return True
    opener = text.rfind(b"/*", 0, at)
    if opener < 0 or text.find(b"*/", opener + 1, at) >= 0:
        return False
    lead = text[text.rfind(b"\n", 0, opener) + 1 : opener + 1]
    return b'"' not in lead and b"//" not in lead and b"#" not in lead  # else it opens no comment
