"""What a `#define` says."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from xrefd.cpp.macros.tokens import Token, Written


class Macro(Struct):
    name: Token
    parameters: dict[bytes, int] | None  # each one's position; None for an object-like macro
    variadic: bool
    body: list[Token]
    has_operators: bool  # `#`, `##` or `__VA_OPT__`


def read_macro(tokens: list[Token]) -> Macro:
    """The tokens are those after `define`, and start with a name."""
    name, body = tokens[0], tokens[1:]
    parameters, variadic = None, False
    if body and body[0].text == b"(" and body[0].follows(name):
        close = next((at for at, token in enumerate(body) if token.text == b")"), len(body))
        names = [token.text for token in body[:close] if token.is_name]
        variadic = body[close - 1].text == b"..."
        if variadic and not body[close - 2].is_name:
            names.append(b"__VA_ARGS__")
        parameters = {parameter: position for position, parameter in enumerate(names)}
        body = body[close + 1 :]
    _mark_list_entries(body, parameters or {})
    has_operators = any(token.text in (b"#", b"##", b"__VA_OPT__") for token in body)
    return Macro(name, parameters, variadic, body, has_operators)


def closing_parenthesis(tokens: list[Token], opening: int) -> int:
    """Its index, or the number of tokens if there is none."""
    depth = 0
    for at in range(opening, len(tokens)):
        text = tokens[at].text
        depth += (text == b"(") - (text == b")")
        if not depth:
            return at
    return len(tokens)


def _outer_calls(body: list[Token]) -> Iterator[tuple[bytes, range]]:
    at = 0
    while at + 1 < len(body):
        if body[at].is_name and body[at + 1].text == b"(":
            close = closing_parenthesis(body, at + 1)
            yield body[at].text, range(at + 2, close)
            at = close
        at += 1


def _mark_list_entries(body: list[Token], parameters: dict[bytes, int]) -> None:
    """A macro is itself a list when it calls a parameter, or one macro again and again."""
    calls = list(_outer_calls(body))
    counts = Counter(callee for callee, _ in calls)
    for callee, arguments in calls:
        if callee in parameters or counts[callee] > 1:
            for at in arguments:
                if all(near.text != b"##" for near in body[at - 1 : at + 2]):
                    body[at].written = Written.IN_LIST_MACRO
