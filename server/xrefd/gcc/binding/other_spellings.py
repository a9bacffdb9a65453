"""The names that GCC's languages write in a form of their own, as `plus:SI` for PLUS and SImode.

Such places are not references: there are tens of thousands, and iterators hide as many again.
"""

import re
from collections.abc import Callable, Iterator

from xrefd.model.paths import name_of, relative
from xrefd.model.sources import Sources
from xrefd.model.symbols import Symbol

_DEFINE = re.compile(
    rb"^[ \t]*#[ \t]*define[ \t]+(\w+)(?:\(([^)]*)\))?((?:[^\n\\]++|\\.)*+)", re.M | re.S
)
_WORD = re.compile(rb"\w+")
_PASTE = re.compile(rb"\s*##\s*")
_FUNCTION = re.compile(r"(?:BUILT_IN|IFN)_(\w+)")
_COMMENT = {".md": re.compile(rb";[^\n]*+"), ".pd": re.compile(rb"/\*.*?(?:\*/|\Z)", re.S)}


def other_spellings(
    sources: Sources, handles: Callable[[str], bool], symbol: Symbol, is_mode: bool
) -> list[str]:
    """A note for each form, with a place that has it."""

    def files(suffix: str) -> Iterator[tuple[str, bytes]]:
        for path in sources.paths():
            if path.endswith(suffix) and handles(path):
                sources.check_cancelled()
                yield relative(path, sources.root), sources.text(path)

    notes = []
    for suffix, word, pattern in _forms(symbol, is_mode):
        for path, text in files(suffix):
            if word.encode() not in text:
                continue
            code = _COMMENT[suffix].sub(lambda found: b"\n" * found[0].count(b"\n"), text)
            if found := re.search((pattern % re.escape(word)).encode(), code):
                notes.append(
                    f"{path}:{_line(code, found.end())}: {suffix} files write it as {word}, and "
                    f"such places are not listed: search for 'refs:{word} type:{suffix[1:]}'"
                )
                break
    for path, text in files(".pd"):
        for offset, macro in _calls_that_make(text, symbol.name.encode()):
            notes.append(f"{path}:{_line(text, offset)}: its uses through {macro} are not listed")
            break
    return notes


def _forms(symbol: Symbol, is_mode: bool) -> list[tuple[str, str, str]]:
    """The suffix of the files, the word, and what stands around it."""
    name, lists = symbol.name, {name_of(place.path) for place in symbol.origins}
    operator = r"[(\s]%s(?![\w.-])"
    if is_mode:
        return [(".md", name.removeprefix("E_").removesuffix("mode"), r"(?:\w:|[\[(\s])%s\b")]
    if "rtl.def" in lists:
        return [(".md", name.lower(), r"(?:\(|_iterator[^\]]*[\[\s])%s(?![\w-])")]
    if "tree.def" in lists:
        words = dict.fromkeys([name.removesuffix("_EXPR").lower(), name.lower()])
        words |= dict.fromkeys(["convert"] * (name == "NOP_EXPR"))
        return [(".pd", word, operator) for word in words]
    if function := _FUNCTION.fullmatch(name):  # the build lists each with its float and long forms
        words = dict.fromkeys([function[1], re.sub(r"[FL]\Z", "", function[1])])
        return [(".pd", word, operator) for word in words]
    return []


def _calls_that_make(text: bytes, name: bytes) -> Iterator[tuple[int, str]]:
    """The calls of the file's own macros whose bodies spell the name, or paste it together."""
    for define in _DEFINE.finditer(text):
        macro, parameters = define[1], _WORD.findall(define[2] or b"")
        calls = re.compile(rb"\b%b\b(?:\s*+\(([^()]*+)\))?" % macro)
        for call in calls.finditer(text, define.end()):
            given = dict(
                zip(parameters, map(bytes.strip, (call[1] or b"").split(b",")), strict=False)
            )
            pieces = (given.get(piece, piece) for piece in re.split(rb"(\w+)", define[3]))
            if name in _WORD.findall(_PASTE.sub(b"", b"".join(pieces))):
                yield call.start(), macro.decode()


def _line(text: bytes, offset: int) -> int:
    return text.count(b"\n", 0, offset) + 1
