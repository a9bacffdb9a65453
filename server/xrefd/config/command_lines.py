"""Splitting a command or a response file into arguments. Nothing in one is expanded or run."""

import re

# Not shlex, which takes a millisecond a command and knows neither of the other two syntaxes.
_ARGUMENT = re.compile(r"""(?:[^\s"'\\]++|"(?:[^"\\]++|\\.)*+"|'[^']*+'|\\.)++""", re.S)
_GCC_ARGUMENT = re.compile(
    r"""(?:[^\s"'\\]++|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|\\.)++""", re.S
)
_WINDOWS_ARGUMENT = re.compile(r"""(?:[^\s"\\]++|\\[\\"]?|"(?:[^"\\]++|\\[\\"]?)*+"?)++""")
# A backslash before a word stays, as no shell user writes that and a Windows path does.
_QUOTED = re.compile(r"""\\([^\w.])|"((?:[^"\\]++|\\.)*+)"|'([^']*+)'""", re.S)
_GCC_QUOTED = re.compile(r"""\\(.)|"((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)'""", re.S)
_ESCAPE_IN_QUOTES = re.compile(r"""\\([$`"\\])""")
_ESCAPE = re.compile(r"\\(.)", re.S)
_WINDOWS_QUOTES = re.compile(r'(?<!\\)(\\*+)("++)')


def split_shell(command: str) -> list[str]:
    def unquoted(found: re.Match[str]) -> str:
        return found[1] or found[3] or _ESCAPE_IN_QUOTES.sub(r"\1", found[2] or "")

    return [
        _QUOTED.sub(unquoted, word) if _has_quoting(word) else word
        for word in _ARGUMENT.findall(command)
    ]


def split_response_file(text: str) -> list[str]:
    """GCC's syntax, in which a backslash escapes anything anywhere."""

    def unquoted(found: re.Match[str]) -> str:
        return found[1] or _ESCAPE.sub(r"\1", found[2] or found[3] or "")

    return [_GCC_QUOTED.sub(unquoted, word) for word in _GCC_ARGUMENT.findall(text)]


def split_windows(command: str) -> list[str]:
    return [
        _without_windows_quotes(word) if '"' in word else word
        for word in _WINDOWS_ARGUMENT.findall(command)
    ]


def _has_quoting(word: str) -> bool:
    return '"' in word or "'" in word or "\\" in word


def _without_windows_quotes(word: str) -> str:
    """Backslashes escape only before a quote. Between quotes, two quotes are one."""
    is_open = False

    def unquoted(found: re.Match[str]) -> str:
        nonlocal is_open
        pairs, escaped = divmod(len(found[1]), 2)
        text, left = "\\" * pairs + '"' * escaped, len(found[2]) - escaped
        while left:
            if is_open and left > 1:
                text, left = text + '"', left - 2
            else:
                is_open, left = not is_open, left - 1
        return text

    return _WINDOWS_QUOTES.sub(unquoted, word)
