"""Macro replacement: arguments, `#`, `##` and rescanning."""

from collections.abc import Callable
from typing import Final, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from xrefd.cpp.macros.definitions import Macro, closing_parenthesis
from xrefd.cpp.macros.tokens import Token, paste, quote

MAX_DEPTH: Final = 100  # of calls inside arguments; each level takes a few of Python's frames
MAX_TOKENS: Final = 1_000_000  # read or made for one site
MAX_TOKEN_BYTES: Final = 65_536  # `#` and `##` can double a token's size at each level


class LimitReached(Exception):
    """The message names the limit."""


class Call(Struct, gc=False):
    """A macro being expanded."""

    name: Token
    outer: "Call | None"


# Takes a name, and whether `(` follows it.
MacroLookup: TypeAlias = Callable[[Token, bool], Macro | None]


class Output:
    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.calls: list[Call | None] = []  # for each token, the innermost call that made it


class Expander:
    def __init__(self, lookup: MacroLookup) -> None:
        self._lookup = lookup
        self._active: set[bytes] = set()
        self._budget = MAX_TOKENS

    @property
    def spent(self) -> int:
        return MAX_TOKENS - self._budget

    def spend(self, tokens: int) -> None:
        self._budget -= tokens
        if self._budget < 0:
            raise LimitReached(f"more than {MAX_TOKENS:,} tokens")

    def expanded(self, tokens: list[Token], depth: int = 0) -> list[Token]:
        output = Output()
        unfinished = self.expand(tokens, output, depth)
        return output.tokens + unfinished

    def expand(self, tokens: list[Token], output: Output, depth: int = 0) -> list[Token]:
        """Returns the tokens of a last call that is still open, which later text may close."""
        if depth > MAX_DEPTH:
            raise LimitReached(f"macro calls nested more than {MAX_DEPTH} deep")
        self.spend(len(tokens))
        active, lookup = self._active, self._lookup
        # The next token is last. A call stands where its replacement ends.
        pending: list[Token | Call] = list(reversed(tokens))
        current: Call | None = None
        while pending:
            token = pending.pop()
            if isinstance(token, Call):
                active.discard(token.name.text)
                current = token.outer
                continue
            if token.is_name and not token.spent:
                called = _parenthesis_is_next(pending)
                if token.text in active:
                    token = replace(token, spent=True)
                elif (macro := lookup(token, called)) and (called or macro.parameters is None):
                    arguments: list[list[Token]] = []
                    if macro.parameters is not None:
                        taken, closed = self._take_call(pending)
                        if not closed:
                            return [token, *taken]
                        arguments = _split_arguments(taken, macro)
                    body = self._substitute(macro, macro.body, arguments, depth)
                    self.spend(len(body) + 1)
                    current = Call(token, current)
                    active.add(token.text)
                    pending.append(current)
                    pending.extend(reversed(body))
                    continue
            output.tokens.append(token)
            output.calls.append(current)
        return []

    def _take_call(self, pending: list[Token | Call]) -> tuple[list[Token], bool]:
        """The tokens from `(` to its `)`, and whether that was found."""
        taken: list[Token] = []
        active, nesting = self._active, 0
        while pending:
            token = pending.pop()
            if isinstance(token, Call):
                active.discard(token.name.text)
                continue
            text = token.text
            taken.append(replace(token, spent=True) if text in active else token)
            if text == b"(":
                nesting += 1
            elif text == b")":
                nesting -= 1
                if not nesting:
                    return taken, True
        return taken, False

    def _substitute(
        self, macro: Macro, body: list[Token], arguments: list[list[Token]], depth: int
    ) -> list[Token]:
        parameters = macro.parameters or {}
        if not parameters and not macro.has_operators:
            return body
        expanded: dict[int, list[Token]] = {}
        result: list[Token] = []
        pasting = left_is_empty = False
        at = 0
        while at < len(body):
            token = body[at]
            at += 1
            following = body[at].text if at < len(body) else b""
            position = parameters.get(token.text)
            if position is not None:
                if pasting or following == b"##":
                    operand = arguments[position]
                elif (known := expanded.get(position)) is not None:
                    operand = known
                else:
                    operand = expanded[position] = self.expanded(arguments[position], depth + 1)
                self.spend(len(operand))
                is_rest = macro.variadic and position == len(arguments) - 1
                if pasting and is_rest and not left_is_empty and result[-1].text == b",":
                    pasting = False  # GNU's `, ## __VA_ARGS__`
                    if not operand:
                        result.pop()
            elif token.text == b"##" and at > 1:
                pasting = True
                continue
            elif token.text == b"#" and following in parameters:
                operand = [self._checked(quote(token, arguments[parameters[following]]))]
                at += 1
            elif token.text == b"__VA_OPT__" and following == b"(" and macro.variadic:
                close = closing_parenthesis(body, at)
                self.spend(close - at)
                wanted = self.expanded(arguments[-1], depth + 1)
                inner = body[at + 1 : close] if wanted else []
                operand = self._substitute(macro, inner, arguments, depth + 1)
                at = close + 1
            else:
                operand = [token]
            if pasting and operand and not left_is_empty:
                result[-1] = self._checked(paste(result[-1], operand[0]))
                result += operand[1:]
            else:
                result += operand
            left_is_empty = not result or (not operand and (left_is_empty or not pasting))
            pasting = False
        return result

    def _checked(self, token: Token) -> Token:
        if len(token.text) > MAX_TOKEN_BYTES:
            raise LimitReached(f"a token of more than {MAX_TOKEN_BYTES:,} bytes")
        self.spend(len(token.text) // 8 + len(token.parts))
        return token


def _parenthesis_is_next(pending: list[Token | Call]) -> bool:
    for item in reversed(pending):
        if isinstance(item, Token):
            return item.text == b"("
    return False


def _split_arguments(call: list[Token], macro: Macro) -> list[list[Token]]:
    """Half-typed calls are common, so missing arguments are empty and extra ones are ignored."""
    count = max((macro.parameters or {}).values(), default=-1) + 1
    arguments: list[list[Token]] = []
    start, nesting = 1, 0
    for at, token in enumerate(call):
        text = token.text
        if text == b",":
            if nesting == 1 and not (macro.variadic and len(arguments) == count - 1):
                arguments.append(call[start:at])
                start = at + 1
        elif text == b"(":
            nesting += 1
        elif text == b")":
            nesting -= 1
    arguments.append(call[start:-1])
    return arguments + [[] for _ in range(count - len(arguments))]
