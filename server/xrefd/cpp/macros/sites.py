"""Expand one `#include` or macro call, and trace the result back to the source."""

from bisect import bisect_right
from collections.abc import Callable

from xrefd.cpp.macros.expander import Call, LimitReached, Output
from xrefd.cpp.macros.host import MacroHost
from xrefd.cpp.macros.preprocessor import Preprocessor
from xrefd.cpp.macros.tokens import Token, Written, tokenize
from xrefd.model.facts import Site
from xrefd.model.symbols import Place

__all__ = ["Expansion", "MacroHost", "expand_call", "expand_site", "trace"]


class Expansion:
    def __init__(self, output: Output, include: Place | None, cut: str | None, steps: int) -> None:
        self.steps = steps
        self._output = output
        self._include = include
        self.cut = cut  # the limit that stopped it; the text is then what came before
        self._starts: list[int] = []
        text = bytearray()
        previous: Token | None = None
        for token in output.tokens:
            if previous and not token.follows(previous):
                text += b"\n" if previous.text in (b";", b",", b"}") else b" "
            self._starts.append(len(text))
            text += token.text
            previous = token
        self.text = bytes(text)

    def origins(self, offset: int) -> tuple[Place, ...]:
        """For the token at the offset of `text`: the best place to land, then what expanded it."""
        index = bisect_right(self._starts, offset) - 1
        if index < 0:
            return ()
        chain = trace(self._output.tokens[index], self._output.calls[index])
        return (*chain, self._include) if self._include else chain


def trace(token: Token, call: Call | None) -> tuple[Place, ...]:
    callers: list[Token] = []
    while call:
        if not call.name.parts:
            callers.append(call.name)
        call = call.outer
    callers.reverse()
    parts = sorted(token.parts or (token,), key=lambda part: (part.written, -len(part.text)))
    entry = [part for part in parts[:1] if part.written != Written.IN_MACRO]
    # Of the calls that are written in the text, the last is the nearest to the token.
    written = [caller for caller in callers if caller.written == Written.IN_TEXT][-1:]
    return tuple(dict.fromkeys(step.place for step in (*entry, *written, *parts, *callers)))


def expand_call(preprocessor: Preprocessor, tokens: list[Token]) -> list[Token] | None:
    """None if it holds a directive, meets a limit, or calls no known macro."""
    if any(token.text == b"#" for token in tokens):
        return None
    try:
        return preprocessor.output.tokens if preprocessor.expand_call(tokens) else None
    except LimitReached:
        return None


def expand_site(
    host: MacroHost, path: str, site: Site, end_of: Callable[[str], Preprocessor] | None = None
) -> Expansion:
    """The text is empty when the header or the macro is not found."""
    preprocessor = Preprocessor(host, path, site.start, end_of=end_of)
    cut = None
    try:
        if site.is_include:
            preprocessor.expand_include(site.end)
        else:
            text = host.text(path)
            preprocessor.expand_call(tokenize(text, path, site.start, site.end, Written.IN_TEXT))
    except LimitReached as limit:
        cut = f"{site.name}: {limit}"
    include = Place(path, site.start, site.end - site.start) if site.is_include else None
    return Expansion(preprocessor.output, include, cut, preprocessor.steps)
