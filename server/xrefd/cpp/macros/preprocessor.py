"""Directives: which macros are in force, which arms are read, which files are entered."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cache, partial
from typing import Final

from xrefd.cpp.macros.conditions import evaluate
from xrefd.cpp.macros.definitions import Macro, closing_parenthesis
from xrefd.cpp.macros.directives import (
    ALTERNATIVES,
    INCLUDES,
    OPENERS,
    Piece,
    ScannedFile,
    header_name,
    is_list_name,
    scan,
)
from xrefd.cpp.macros.expander import Expander, LimitReached, Output
from xrefd.cpp.macros.host import MacroHost
from xrefd.cpp.macros.tokens import Token, Written

MAX_INCLUDE_DEPTH: Final = 32
_PREDEFINED: Final = {b"__cplusplus": b"201703", b"true": b"1", b"false": b"0"}


class _Arm(IntEnum):
    SKIPPED = 0
    # Only another build would take it. Its list entries count, and its macros are a last resort.
    POSSIBLE = 1
    TAKEN = 2


class _Conditional:
    def __init__(self, outer: _Arm, holds_site: bool) -> None:
        self.outer = outer
        self.holds_site = holds_site
        self.left = outer  # the most that a later arm can be


class Preprocessor:
    """The state of the preprocessor at one offset of one file.

    Ordinary headers are never entered: the host finds their macros, one name at a time.
    """

    def __init__(
        self,
        host: MacroHost,
        path: str,
        offset: int,
        *,
        alone: bool = False,
        end_of: "Callable[[str], Preprocessor] | None" = None,
    ) -> None:
        """`end_of` may keep the results of `at_end_of` from one expansion to the next."""
        self._host = host
        self._end_of = end_of or cache(partial(at_end_of, host))
        self._file = scan(path, host.text(path))
        self._offset = offset
        self._alone = alone  # do not ask the host for macros
        self._macros: dict[bytes, Piece | None] = {}  # None after `#undef`
        self._possible: dict[bytes, Piece] = {}
        self._outside: dict[bytes, Piece | None] = {}
        self._forced: dict[bytes, Piece] = {}
        self._is_only_forced = False
        self._entered = {path}
        self._depth = 0
        self._replayed = False
        self._in_list = False
        self._unfinished: list[Token] = []
        self._expander = Expander(self._lookup)
        self.output = Output()

    @property
    def steps(self) -> int:
        return self._expander.spent

    def restart(self, definitions: Iterable[tuple[str, int]], *, alone: bool) -> None:
        """For another call, with no directive since the last. The `#define`s at these offsets are
        in force, whichever arm of an `#if` they are in. If `alone`, no other macro is."""
        self._expander, self.output, self._forced = Expander(self._lookup), Output(), {}
        for path, offset in definitions:
            pieces = scan(path, self._host.text(path)).pieces
            piece = pieces[bisect_right(pieces, offset, key=lambda each: each.start) - 1]
            self._forced[piece.name] = piece
        self._is_only_forced = alone

    def expand_call(self, tokens: list[Token]) -> bool:
        """Nothing comes of it unless the tokens call a known macro."""
        if is_known := bool(self._entries(tokens)):
            self._expander.expand(tokens, self.output)
        return is_known

    def expand_include(self, end: int) -> None:
        self._replay()
        self._in_list = True
        for piece in self._file.pieces:
            if piece.keyword in INCLUDES and piece.end > self._offset and piece.start <= end:
                self._include(piece, _Arm.TAKEN, emit=True, even_guarded=True)
                return

    def expand_file(self) -> None:
        self._replayed = self._in_list = True
        self._walk(self._file, _Arm.TAKEN, emit=True)

    def _replay(self) -> None:
        if not self._replayed:
            self._replayed, forced, self._forced = True, self._forced, {}
            self._walk(self._file, _Arm.TAKEN, emit=False, site=self._offset)
            self._forced = forced

    def _lookup(self, name: Token, called: bool) -> Macro | None:
        if self._forced and ((forced := self._forced.get(name.text)) or self._is_only_forced):
            return forced.macro if forced else None
        # A list's thousands of plain arguments are not worth a search of the headers each.
        search = called or not self._in_list or name.written != Written.IN_TEXT
        definition = self._own_definition(name.text)
        if not definition and search and name.text not in self._macros:
            definition = self._outside_definition(name.text)
        return definition.macro if definition else None

    def _own_definition(self, name: bytes) -> Piece | None:
        if not self._replayed:
            # Most names are settled by the file's one `#define` or by none, with no replay.
            changes = [p for p in self._file.changes.get(name, ()) if p.end <= self._offset]
            if not changes:
                return None
            first, includes = changes[0], self._file.list_includes
            may_be_undone = any(first.end < piece.start < self._offset for piece in includes)
            if len(changes) == 1 and first.keyword == b"define" and not may_be_undone:
                return first
            if self._alone and not includes and self._offset == len(self._file.text):
                return self._in_force_at_end().get(name)
            self._replay()
        return self._macros.get(name) or self._possible.get(name)

    def _in_force_at_end(self) -> dict[bytes, Piece]:
        """They depend on the header's text alone, and many sites ask."""
        if self._file.in_force_at_end is None:
            self._replay()
            defined = {name: piece for name, piece in self._macros.items() if piece}
            self._file.in_force_at_end = self._possible | defined
        return self._file.in_force_at_end

    def _outside_definition(self, name: bytes) -> Piece | None:
        """A header's macro counts only if it is still in force where that header ends."""
        if name not in self._outside:
            self._outside[name] = None
            spelling = name.decode(errors="replace")
            found = None if self._alone else self._host.find_macro(spelling, self._file.path)
            if found and found[0] not in self._entered:
                self._outside[name] = self._end_of(found[0])._own_definition(name)
        return self._outside[name]

    def _walk(self, file: ScannedFile, arm: _Arm, *, emit: bool, site: int | None = None) -> None:
        self._expander.spend(len(file.pieces))
        conditionals: list[_Conditional] = []
        for piece in file.pieces:
            if site is not None and piece.end > site:
                return
            keyword = piece.keyword
            if keyword in OPENERS:
                holds_site = site is not None and site < piece.group_end
                conditionals.append(_Conditional(arm, holds_site))
                arm = self._choose(file, piece, conditionals[-1], site)
            elif keyword in ALTERNATIVES and conditionals:
                arm = self._choose(file, piece, conditionals[-1], site)
            elif keyword == b"endif" and conditionals:
                arm = conditionals.pop().outer
            elif arm is _Arm.SKIPPED:
                continue
            elif keyword is None:
                if emit:
                    self._emit(piece.tokens, arm)
            elif keyword == b"define":
                (self._macros if arm is _Arm.TAKEN else self._possible)[piece.name] = piece
            elif keyword == b"undef":
                self._possible.pop(piece.name, None)
                if arm is _Arm.TAKEN:
                    self._macros[piece.name] = None
            elif keyword in INCLUDES and (site is None or piece in file.list_includes):
                self._include(piece, arm, emit=emit)

    def _emit(self, tokens: list[Token], arm: _Arm) -> None:
        if arm is _Arm.POSSIBLE:
            if self._unfinished:
                return
            tokens = self._entries(tokens)
        self._unfinished = self._expander.expand(self._unfinished + tokens, self.output)

    def _entries(self, tokens: list[Token]) -> list[Token]:
        """The calls of known macros that the tokens start with."""
        at = 0
        while at < len(tokens) and tokens[at].is_name:
            called = at + 1 < len(tokens) and tokens[at + 1].text == b"("
            macro = self._lookup(tokens[at], called)
            if not macro or (macro.parameters is not None and not called):
                break
            at = closing_parenthesis(tokens, at + 1) + 1 if called else at + 1
            if at < len(tokens) and tokens[at].text in (b",", b";"):
                at += 1
        return tokens[:at]

    def _include(self, piece: Piece, arm: _Arm, *, emit: bool, even_guarded: bool = False) -> None:
        header = piece.header or header_name(
            b"".join(token.text for token in self._expander.expanded(piece.tokens))
        )
        if not header:
            return
        for path in self._host.resolve_include(*header, piece.path):
            file = scan(path, self._host.text(path))
            is_wanted = even_guarded or (is_list_name(path) and path not in self._entered)
            if file.is_guarded and not is_wanted:
                continue
            if self._depth >= MAX_INCLUDE_DEPTH:
                raise LimitReached(f"includes nested more than {MAX_INCLUDE_DEPTH} deep")
            self._entered.add(path)
            self._depth += 1
            self._walk(file, arm, emit=emit)
            self._depth -= 1

    def _choose(
        self, file: ScannedFile, piece: Piece, conditional: _Conditional, site: int | None
    ) -> _Arm:
        if conditional.holds_site and site is not None:
            return _Arm.TAKEN if site < piece.arm_end else _Arm.SKIPPED
        most = conditional.left
        if most is _Arm.SKIPPED:
            return most
        holds, certain = self._test(file, piece)
        if holds:
            conditional.left = _Arm.SKIPPED if certain else _Arm.POSSIBLE
            return most
        return _Arm.SKIPPED if certain else _Arm.POSSIBLE

    def _test(self, file: ScannedFile, piece: Piece) -> tuple[bool, bool]:
        """Whether the condition holds with no switch set, and whether every build agrees."""
        keyword = piece.keyword or b""
        if keyword == b"else":
            return True, True
        if keyword.endswith(b"def"):
            defined, certain = self._is_defined(file, piece.name)
            return defined != keyword.endswith(b"ndef"), certain
        certain, tokens, at = True, [], 0
        while at < len(piece.tokens):
            token = piece.tokens[at]
            at += 1
            if token.text == b"defined":
                operand = [following.text for following in piece.tokens[at : at + 2]] or [b""]
                in_parentheses = operand[0] == b"("
                defined, known = self._is_defined(file, operand[-1 if in_parentheses else 0])
                certain &= known
                token = Token(b"%d" % defined, False, token.path, token.offset, token.written)
                at += 3 if in_parentheses else 1
            tokens.append(token)
        words = []
        for token in self._expander.expanded(tokens):
            if token.is_name:
                certain &= token.text in _PREDEFINED or token.text in self._macros
            words.append(_PREDEFINED.get(token.text, b"0") if token.is_name else token.text)
        value = evaluate(words)
        return bool(value), certain and value is not None

    def _is_defined(self, file: ScannedFile, name: bytes) -> tuple[bool, bool]:
        if name in self._macros:
            return self._macros[name] is not None, True
        if name in _PREDEFINED:
            return True, True
        definition = self._outside_definition(name)
        # What another list left behind is its own default, not the includer's choice.
        if definition and not is_list_name(definition.path):
            return True, file.expects_from_includer(name)
        return False, file.expects_from_includer(name)


def at_end_of(host: MacroHost, header: str) -> Preprocessor:
    return Preprocessor(host, header, len(host.text(header)), alone=True)
