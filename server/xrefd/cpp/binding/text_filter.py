"""Whether a file can declare a name, told from its text. It only offers candidates: with no index
that spares most parses, and the facts still decide."""

import re
from functools import lru_cache

from xrefd.cpp.syntax.lexer import code_of
from xrefd.cpp.syntax.namespace_map import NamespaceMap, namespace_map
from xrefd.model.facts import Key
from xrefd.model.lru import SizedCache
from xrefd.model.symbols import word_of
from xrefd.text import word_offsets

_PREFIXES = Key.MACRO + Key.FORWARD + Key.QUALIFIED + Key.MEMBER + Key.DERIVES
_PREFIXES += Key.IN_NAMESPACE + Key.GUIDE + Key.GETTER
_BEFORE_A_USE = re.compile(rb"(?:[.<!=?|+]|->|\breturn)\Z")
_CLASS_KEYS = (b"class", b"struct", b"union", b"enum")
_AFTER_DECLARED = re.compile(
    rb"\s*+([(;=,\[{})</#\\]|:(?!:)|final\b|asm\b|_*+[A-Z][A-Z0-9_]++\b|__|\Z)"
)
# In `int count unused;` a macro follows the name. In `const tree count;` none does.
_ENDS_IN_TYPE = re.compile(
    rb"(?:\b(?!(?:const|static|extern|inline|struct|class|enum|union|typedef|virtual|new)\Z)\w++|\*)\Z"
)
_MACRO_FOLLOWS = re.compile(rb"\s++\w++\s*+[;=,(\[/\\#]")
_DIRECTIVE_WORDS = re.compile(rb"using(?:\s++(?:namespace|enum)\b|\s*+[/\\#])")
_OPENS_NAMESPACE = re.compile(rb"\bnamespace\s[\w\s:]*+\Z")
_DIRECTIVE = re.compile(rb"#[^\n]*+\n")
_BLANKS = re.compile(rb"   ++")
_SHORT_HEAD = 40
_LONGEST_WITH_COMMENTS = 8000
_AFTER_WRAPPED = re.compile(rb"\s*+\)\s*+[(\[]")  # `API void (name) (int);`
_AFTER_FORWARD = re.compile(rb"\s*+;")
_LONGEST_HEAD = 600  # of a declaration, before the name
# `tree f (int, ` has a type and a name, and so is not `tree (x)` or a macro's call.
_IN_PARAMETERS = re.compile(
    rb"""\n[ \t]*+(?:(?:extern|static|inline|virtual|const|unsigned|struct|class)\s++)*+
    \w++[\w \t:<>,]*?[\s*&]++(?!(?:int|long|char|short|double|const)\b)[a-z]\w*+\s*+
    \((?:[\w\s,*&:<>=]*,)?\s*+(?:const\s++)?\Z""",
    re.VERBOSE,
)


def name_of_key(key: str) -> str:
    name = key.lstrip(_PREFIXES)
    return name[name.partition("operator")[0].rfind(":") + 1 :]


def word_of_key(key: str) -> str:
    return word_of(name_of_key(key))


def namespace_of_key(key: str) -> str | None:
    """As in "a::b::". None if the key is the same in every namespace."""
    if key.startswith((Key.MACRO, Key.QUALIFIED, Key.MEMBER, Key.DERIVES, Key.IN_NAMESPACE)):
        return None
    if key.startswith((Key.DIRECTIVES, Key.SITES)):
        return key[1:]
    return key.lstrip(_PREFIXES).removesuffix(name_of_key(key))


def words_needed(key: str) -> list[str]:
    """A file that exports the key holds them all."""
    words = (namespace_of_key(key) or "").split("::")
    if not key.startswith((Key.DIRECTIVES, Key.SITES)):
        words.append(word_of_key(key))
    return list(filter(None, words))


def may_export(text: bytes, key: str) -> bool:
    """It may say yes wrongly, but not no."""
    prefix = key[:1] if key[:1] in _PREFIXES else ""
    namespace = namespace_of_key(key)
    if key.startswith(Key.DIRECTIVES):
        if _DIRECTIVE_WORDS.search(text) is None:
            return False
        return (known := _map_of(text)) is None or namespace in known.with_directives
    if key.startswith(Key.SITES):
        return True
    word = word_of_key(key).encode()
    offsets = word_offsets(text, word)
    if prefix == Key.DERIVES or word == b"operator":
        return any(True for _ in offsets)
    known = None
    for at in offsets:
        if known and known.path_at(at) != namespace:
            continue
        if prefix == Key.IN_NAMESPACE and (paths := _map_of(text)) and not paths.path_at(at):
            continue
        if _is_plainly_a_use(text, at, len(word), prefix):
            continue
        if namespace is not None and (known := _map_of(text)) and known.path_at(at) != namespace:
            continue
        code = _code_of(text)
        if code.startswith(word, at) and _may_declare(code, at, len(word), prefix):
            return True
    return False


_code_of = lru_cache(maxsize=16)(code_of)  # one name is looked up under several keys
_maps: SizedCache[tuple[NamespaceMap | None]] = SizedCache(4096)


def _map_of(text: bytes) -> NamespaceMap | None:
    key = f"{hash(text)}:{len(text)}"  # Python's own hash is keyed, and is kept with the text
    return (_maps.get(key) or _maps.put(key, (namespace_map(_code_of(text)),), 1))[0]


def _is_plainly_a_use(text: bytes, at: int, size: int, prefix: str) -> bool:
    """Most files are turned down here, without their comments and strings being found."""
    start = max(at - _LONGEST_HEAD, 0)
    before = text[max(text.rfind(b"\n", start, at) + 1, start) : at].strip()
    if before.startswith(b"//") and b"*/" not in before and b'"' not in before:
        return True
    if not before or b"/" in before:
        return False
    if prefix == Key.MACRO:
        return not before.endswith(b"define")
    if _BEFORE_A_USE.search(before[-_SHORT_HEAD:]):
        return True
    return b"namespace" not in before and not _follower(text, before, at + size)


def _follower(text: bytes, before: bytes, end: int) -> bytes | None:
    """What comes after a word, if it is what may follow a declared name."""
    if found := _AFTER_DECLARED.match(text, end):
        return found[1] or b";"
    is_marked = _MACRO_FOLLOWS.match(text, end) and _ENDS_IN_TYPE.search(before[-_SHORT_HEAD:])
    return b";" if is_marked else None


def _may_declare(code: bytes, at: int, size: int, prefix: str) -> bool:
    earliest = max(at - _LONGEST_WITH_COMMENTS, 0)
    if prefix == Key.MACRO:
        return code[earliest:at].rstrip().endswith(b"define")
    start = max(code.rfind(b";", earliest, at), code.rfind(b"{", earliest, at)) + 1
    head = _BLANKS.sub(b" ", code[max(start, earliest) : at])
    is_whole = len(head) < _LONGEST_HEAD and (start or not earliest)
    head = _DIRECTIVE.sub(b"\n", head[-_LONGEST_HEAD:])  # one may stand between any two words
    before = head.rstrip()
    if _OPENS_NAMESPACE.search(head):
        return True
    if _BEFORE_A_USE.search(before[-_SHORT_HEAD:]):
        return False
    if before.endswith(b"::") and b"using" not in head and prefix != Key.QUALIFIED:
        return False
    is_forward = before.endswith(_CLASS_KEYS) and _AFTER_FORWARD.match(code, at + size)
    if is_forward and prefix in ("", Key.QUALIFIED):
        return False
    follower = _follower(code, before, at + size)
    if follower == b"<":  # only a specialisation is declared with arguments
        return b"template" in head or not is_whole
    if follower in (b",", b")") and b"typedef" not in head:
        is_wrapped = before.endswith(b"(") and _AFTER_WRAPPED.match(code, at + size)
        return bool(is_wrapped) or not _IN_PARAMETERS.search(head)
    return follower is not None
