"""What each kind of term matches: words of a text, or a file's path."""

import fnmatch
import math
import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from xrefd.features.search.query import Term, bad_query
from xrefd.model.languages import FILE_KINDS
from xrefd.model.sources import C_SUFFIXES, CPP_SUFFIXES, suffix_of
from xrefd.text import word_offsets, words_of

Span: TypeAlias = tuple[int, int]
Test: TypeAlias = Callable[[str], object]

_TYPES = {
    "c": C_SUFFIXES | {".h", ".def"},
    "cxx": CPP_SUFFIXES - C_SUFFIXES,
    **{kind.search_types[0]: {suffix} for suffix, kind in FILE_KINDS.items()},
}
_TYPE_ALIASES = {"c++": "cxx", "cpp": "cxx"} | {
    alias: kind.search_types[0] for kind in FILE_KINDS.values() for alias in kind.search_types[1:]
}
_SECONDS_A_WORD = 1.0  # a regular expression that needs more is backtracking without end
_MOST_REPEATS = 10_000  # all counts of a regular expression multiplied, as compiling unrolls them
_WORDS_REMEMBERED = 1_000_000
_LETTER = r"[\w$\x80-\U0010ffff]"
_WORD = re.compile(rb"[\w$\x80-\xff]+")
_NEXT_WORD = re.compile(rb"[^\w$\x80-\xff]++([\w$\x80-\xff]+)")


class Word:
    """Matches whole words. Every match holds the `needle`; with no test, that is the word."""

    def __init__(self, needle: str, *, folds: bool, test: Test | None = None) -> None:
        if folds and not needle.isascii():  # the bytes of other letters have no case
            folded = needle.casefold()
            needle, test = "", test or (lambda word: word.casefold() == folded)
        self.exact = None if test or folds else needle
        self._needle = (needle.lower() if folds else needle).encode(errors="replace")
        self._folds, self._test = folds, test
        self._verdicts: dict[bytes, bool] = {}

    def may_be_in(self, text: bytes) -> bool:
        return self._needle in (text.lower() if self._folds else text)

    def matches(self, word: bytes) -> bool:
        if self._test is None:
            return self._needle == (word.lower() if self._folds else word)
        if word not in self._verdicts:
            if len(self._verdicts) > _WORDS_REMEMBERED:
                self._verdicts.clear()
            self._verdicts[word] = bool(self._test(word.decode(errors="replace")))
        return self._verdicts[word]

    def spans(self, text: bytes) -> Iterator[Span]:
        if self._test is None:
            offsets = word_offsets(text.lower() if self._folds else text, self._needle)
            return ((offset, offset + len(self._needle)) for offset in offsets)
        matching = set(filter(self.matches, words_of(text)))
        words = _WORD.finditer(text) if matching else ()
        return (found.span() for found in words if found[0] in matching)


class TextPattern:
    """Words in a row, whatever stands between them; or, if it has no word, the text itself."""

    def __init__(self, term: Term) -> None:
        folds = term.field == "full"
        self._literal = _unescaped(term.text).encode(errors="replace")
        if term.form == "regex":
            self.words = [Word("", folds=folds, test=_regex_test(term.text, folds))]
        else:
            plain = re.sub(r"\\(.)", lambda found: found[1].strip("*?") or " ", term.text)
            letter = _LETTER if term.form == "phrase" else f"(?:{_LETTER}|[*?])"
            self.words = [_word(word, folds) for word in re.findall(letter + "+", plain, re.ASCII)]
        if not self.words and not (folds and self._literal):
            raise bad_query(f"{term.field}:{term.text} holds no name")
        if len(self.words) > 1 and term.field == "defs":
            raise bad_query(f"defs: takes one unqualified name, not {term.text}")

    def may_be_in(self, text: bytes) -> bool:
        return all(word.may_be_in(text) for word in self.words)

    def spans(self, text: bytes) -> Iterator[Span]:
        if not self.words:
            yield from (found.span() for found in re.finditer(re.escape(self._literal), text))
            return
        for start, end in self.words[0].spans(text):
            for word in self.words[1:]:
                following = _NEXT_WORD.match(text, end)
                if not following or not word.matches(following[1]):
                    break
                end = following.end()
            else:
                yield start, end


def path_test(term: Term) -> Test:
    """For `path:` and `type:`. The test takes a path relative to the root."""
    text = _unescaped(term.text).lower()
    if term.field == "type":
        suffixes = _TYPES.get(_TYPE_ALIASES.get(text, text))
        if suffixes is None:
            raise bad_query(f"no type {term.text} (there are {', '.join(_TYPES)})")
        return lambda path: suffix_of(path) in suffixes
    if term.form == "regex":
        test = _regex_test(term.text, True)
        return lambda path: any(map(test, {path, *path.split("/"), *_parts(path)}))
    wanted = [_glob_test(part, True) for part in _parts(text)]
    if not wanted:
        raise bad_query(f"path:{term.text} names no file or folder")

    def holds_in_a_row(path: str) -> bool:
        parts = _parts(path)
        return any(
            wanted[0](parts[start])
            and all(test(part) for test, part in zip(wanted, parts[start:], strict=False))
            for start in range(len(parts) - len(wanted) + 1)
        )

    return holds_in_a_row


def _parts(path: str) -> list[str]:
    return re.findall(r"[^/\\. ]+", path)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)


def _word(text: str, folds: bool) -> Word:
    pieces = re.split(r"[*?]", text)
    test = _glob_test(text, folds) if len(pieces) > 1 else None
    return Word(max(pieces, key=len), folds=folds, test=test)


def _glob_test(glob: str, folds: bool) -> Test:
    return re.compile(fnmatch.translate(glob.replace("[", "[[]")), re.I if folds else 0).match


def _regex_test(pattern: str, folds: bool) -> Test:
    """The standard library's engine cannot be stopped, and would hang a server."""
    import regex

    counts = re.findall(r"[0-9]+", "".join(re.findall(r"\{[^}]*", pattern)))
    if math.prod(max(1, int(count)) for count in counts) > _MOST_REPEATS:
        raise bad_query(f"/{pattern}/ repeats more than {_MOST_REPEATS:,} times")
    if "(?" in pattern.replace("(?:", ""):  # Lucene has no flags, recursion or look-around
        raise bad_query(f"/{pattern}/: only plain groups are supported, not (?...)")
    try:
        compiled = regex.compile(pattern, regex.I if folds else 0, cache_pattern=False)
    except (regex.error, RecursionError, ValueError, OverflowError) as error:
        raise bad_query(f"/{pattern}/: {error}") from None

    def test(word: str) -> object:
        try:
            return compiled.fullmatch(word, timeout=_SECONDS_A_WORD)
        except TimeoutError:
            raise bad_query(f"/{pattern}/ backtracks too much: simplify it") from None

    return test
