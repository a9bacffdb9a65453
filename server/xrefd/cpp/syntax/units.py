"""Parse one stretch of a file at a time: its outline, a body, a macro, or something cut out."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from xrefd.config.profile import Macros
from xrefd.cpp.syntax import (
    declarations,
    declarators,
    expressions,
    names,
    operators,
    records,
    statements,
)
from xrefd.cpp.syntax.blocks import hollow_out
from xrefd.cpp.syntax.builder import NO_ISLAND, Body, Builder, Handler
from xrefd.cpp.syntax.conditionals import without_directives
from xrefd.cpp.syntax.directives import read_directives
from xrefd.cpp.syntax.draft import Cut, Draft, Island, looks_like_macro
from xrefd.cpp.syntax.gaps import bridge_gaps, respell_misread
from xrefd.cpp.syntax.grammars import Grammar, TooSlow, errors_in, grammar_for
from xrefd.cpp.syntax.initialisers import apply, read_value
from xrefd.cpp.syntax.lexer import KEYWORDS, code_of, directives_of, split_arguments, word_before
from xrefd.cpp.syntax.marks import marks_of
from xrefd.cpp.syntax.modules import without_module_words
from xrefd.cpp.syntax.repair import repair
from xrefd.cpp.syntax.shapes import (
    rewrite_declarations,
    shapes_for,
    unwrap_declarations,
    unwrap_enums,
)
from xrefd.cpp.syntax.tokens import read_tokens
from xrefd.model.facts import NONE, Flag, Form, Site
from xrefd.model.symbols import RECORD_KINDS, Kind, Role
from xrefd.model.terms import INT, STRING, UNKNOWN, Braces, Term
from xrefd.text import word_around

_DEEPEST_ISLAND = 24  # islands in islands; each level parses its text again
_LONGEST_TABLE_OF_NUMBERS = 4000  # bytes; a longer one is not parsed
_PASTED = re.compile(rb"\w*+(?:\s*+##\s*+\w*+)++|#\s*+\w++")
_NAME = re.compile(rb"[A-Za-z_$\x80-\xff](?<!\w.)(?<!\d\..)")
_ELSE = re.compile(rb"\s*+else\b")
_ONE_NAME = re.compile(rb"\s*+([A-Za-z_]\w*+)\s*+")
_NO_CALLS = re.compile(rb'[\w\s,"]*+')


@cache
def _handlers(grammar: Grammar) -> dict[int, Handler]:
    by_name: dict[str, Handler] = {}
    for module in (names, expressions, operators, declarators, records, declarations, statements):
        by_name |= module.HANDLERS
    language = grammar.language
    by_id: dict[int, Handler] = defaultdict(lambda: expressions.read_children)
    for kind in range(language.node_kind_count):
        name = language.node_kind_for_id(kind)
        if name in by_name and language.node_kind_is_named(kind):
            by_id[kind] = by_name[name]
    return by_id


class TooLarge(Exception):
    """One parse would take more text than the caller allows."""


class _Parse(NamedTuple):
    draft: Draft
    root: Node
    grammar: Grammar
    start: int
    end: int


class Reader(Builder):
    def __init__(self, text: bytes, macros: Macros, is_c: bool, largest: int) -> None:
        super().__init__(code_of(text))
        self.written = text
        self._shapes = shapes_for(macros)
        self._grammar = grammar_for(is_c)
        self._depth = 0
        directives = directives_of(self.code)
        draft = without_directives(self.code, directives)
        if not is_c:
            without_module_words(draft)
        self._source = bytes(draft.text)
        self._dropped_arms = sorted(draft.islands, key=lambda arm: (arm.start, -arm.end))
        self._plain = self._source
        if draft.islands:
            plain = Draft(self.code, 0)
            for directive in directives:
                plain.put(directive.start, directive.end)
            self._plain = bytes(plain.text)
        self._in_macro = False
        self._largest = largest
        self._read_outline()
        read_directives(self, text, directives)
        self.exports.update({key: [] for key in sorted(marks_of(text))})
        for body in self.bodies if len(text) > largest else ():
            if body.end - body.start > largest and _NAME.search(self.code, body.start, body.end):
                raise TooLarge

    def _within_limit(self, draft: Draft) -> Draft:
        if len(draft.text) - draft.text.count(b" ") > self._largest:
            raise TooLarge
        return draft

    def _outline_draft(self, prefix: bytes, start: int, end: int, suffix: bytes) -> Draft:
        draft = Draft(prefix + self._source[start:end] + suffix, start - len(prefix))
        unwrap_enums(draft)
        blocks = hollow_out(draft)
        unwrap_declarations(draft)
        self._shapes.take_attributes(draft)
        rewrite_declarations(draft, blocks)
        bridge_gaps(draft, in_body=False)
        return draft

    def _read_outline(self) -> None:
        size = len(self.code)
        if b";" not in self._source and self._source.rstrip().endswith((b",", b"}")):
            # The rows of a table, for the file that includes them to put braces around.
            draft = Draft(b"void f(){int v={" + self._source + b"};}", -len(b"void f(){int v={"))
            root = self._grammar.parse(self._within_limit(draft).text)
            if not root.has_error:
                self._read_tokens(0, size)
                return
        draft = self._within_limit(self._outline_draft(b"", 0, size, b""))
        parse = self._parse(draft, 0, size, in_body=False)
        self._grammar, self.is_c = parse.grammar, parse.grammar.is_c and self._grammar.is_c
        self._walk(parse, self.read)

    def _read_alone(self, start: int, end: int) -> None:
        """What the parser's own recovery makes of it is better than nothing."""
        in_class = self.scopes[self.scope].kind in RECORD_KINDS
        prefix, suffix = (b"struct{", b"};") if in_class else (b"", b"")
        draft = self._outline_draft(prefix, start, end, suffix)

        def read(root: Node) -> Term:
            opener = (
                root.descendant_for_byte_range(len(prefix) - 1, len(prefix)) if prefix else None
            )
            return records.read_members(self, (opener and opener.parent) or root)

        self._walk(_Parse(draft, self._grammar.parse(draft.text), self._grammar, start, end), read)

    def read_body(self, body: Body) -> None:
        state = self.base, self.handlers, self.islands, self.next_island, self._depth, self.late
        try:
            self._read_body(body)
        except TooSlow:
            self.base, self.handlers, self.islands, self.next_island, self._depth, self.late = state
            self.scope, self.flags = self.decls[body.owner].inner, 0
            self.errors.append(body.start)
            self._read_tokens(body.start, body.end)
            self._in_macro = False

    def _read_body(self, body: Body) -> None:
        decl = self.decls[body.owner]
        self.scope, self.visible, self.flags = decl.inner, body.visible, 0
        self.shadowed, self.block_start = [], 0
        with self.in_function(body.owner):
            if decl.kind is Kind.MACRO:
                self._in_macro = True
                if (value := self._read_macro_text(body.start, body.end)) is not None:
                    self.body_values[body.owner] = value
                self._in_macro = False
            elif decl.kind is Kind.GLOBAL:
                self.read_initialiser(
                    body.start, body.end, UNKNOWN if decl.type is None else decl.type
                )
            else:
                self.read_block(body.start, body.end)

    def read_block(self, start: int, end: int) -> None:
        if self._depth > _DEEPEST_ISLAND:
            self._read_tokens(start, end)
        elif _NAME.search(self.code, start, end):
            unclosed = self._source.count(b"{", start, end) - self._source.count(b"}", start, end)
            parse = self._parse_in_body(b"void f(){", start, end, b"}" * (1 + max(unclosed, 0)))
            flags, self.flags = self.flags, self.flags | Flag.IN_BODY
            self._walk(parse, self._read_wrapped_statements)
            self.flags = flags

    def read_initialiser(self, start: int, end: int, target: Term) -> Term:
        if end - start > _LONGEST_TABLE_OF_NUMBERS and not _NAME.search(self.code, start, end):
            return UNKNOWN
        parse = self._parse_in_body(b"void f(){int v=", start, end, b";}")

        def read(root: Node) -> Term:
            node = root.descendant_for_byte_range(start - self.base, end - self.base)
            if node is None or node.type != "initializer_list":
                return UNKNOWN
            read_value(self, node, target)
            return Braces()

        return self._walk(parse, read)

    def read_islands(self, before: int) -> None:
        while self.next_island < before:
            start, end, cut = self.islands.pop()
            self.next_island = self.islands[-1].start if self.islands else NO_ISLAND
            if cut is Cut.TOKENS or self._depth > _DEEPEST_ISLAND:
                self._read_tokens(start, end)
            elif cut is Cut.ARGUMENTS:
                self._read_arguments(start, end)
            elif cut is Cut.OF_TYPE:
                self._read_type_arguments(start, end)
            elif cut is Cut.ALONE:
                self._read_alone(start, end)
            elif cut is not Cut.BRACES:
                self._read_macro_call(start, end, cut is Cut.SITE)
            elif self.hollow.pop(start, None) is not None:
                self.read_block(start, end)

    def _read_tokens(self, start: int, end: int) -> None:
        read_tokens(self, start, end, self.code if self._in_macro else self._plain)

    def _read_macro_call(self, start: int, end: int, is_site: bool) -> None:
        name_end = word_around(self.code, start)[1]
        name = self.code[start:name_end].decode("utf-8", "replace")
        use = self.add_use(name, start, Form.PLAIN)
        if is_site:
            self.add_site(Site(start, end, False, name), self.scope)
        self.note_macro_statement(use)
        opener = self.code.find(b"(", name_end, end)
        if opener >= 0:
            self.amend_use(use, role=Role.CALL, arguments=())
            self._read_arguments(opener + 1, end - 1)

    def _read_type_arguments(self, start: int, end: int) -> None:
        """A lone name among them is a type, unless a local has it."""
        self._read_tokens(start, end)
        arguments: list[Term] = []
        for piece in split_arguments(self.code, start + 1, end - 1):
            name = _ONE_NAME.fullmatch(self.code, *piece)
            index = self.use_index.get(name.start(1)) if name else None
            arguments.append(UNKNOWN if index is None else index)
            if index is not None and self.uses[index].target == NONE:
                self.amend_use(index, form=Form.SCOPE)
        macro = self.use_index.get(word_before(self.code, start)[0])
        if macro is not None:
            self.amend_use(macro, arguments=tuple(arguments))

    def _read_arguments(self, start: int, end: int) -> None:
        """A macro's arguments may be statements, expressions, types or mere tokens."""
        code = self.code if self._in_macro else self._plain
        if not _NAME.search(code, start, end):
            return
        if _NO_CALLS.fullmatch(code, start, end):
            self._read_tokens(start, end)
            names = (_ONE_NAME.fullmatch(code, *each) for each in split_arguments(code, start, end))
            self._give_to_macro(start - 1, [n and self.use_index.get(n.start(1)) for n in names])
            return
        pieces = [(start, end)]
        if code.find(b";", start, end) < 0:
            pieces = split_arguments(code, start, end)
        terms = []
        for piece in pieces:
            # `DEBUG_ONLY(int n);` declares for the code after it; a list of statements does not.
            outer = self.open_block() if code.find(b";", *piece) >= 0 else None
            terms.append(self._read_macro_text(*piece))
            if terms[-1] is None and not self._in_macro:
                callee = code[slice(*word_before(code, start - 1))]
                self.errors += [] if looks_like_macro(callee) else [start]
            if outer is not None:
                self.close_block(outer)
        self._give_to_macro(start - 1, terms)

    def _give_to_macro(self, opener: int, terms: Sequence[Term | None]) -> None:
        macro = self.use_index.get(word_before(self.code, opener)[0])
        if macro is not None and self.uses[macro].arguments == () and self.code[opener] == ord("("):
            self.amend_use(macro, arguments=None)
            apply(self, macro, tuple(UNKNOWN if term is None else term for term in terms))

    def _read_macro_text(self, start: int, end: int) -> Term | None:
        """Its value, or None if it had to be read as tokens."""
        code = self.code if self._in_macro else self._source
        if not _NAME.search(code, start, end):
            self._read_tokens(start, end)
            return STRING if b'"' in code[start:end] else INT
        if (name := _ONE_NAME.fullmatch(code, start, end)) and name[1] not in KEYWORDS:
            return self.add_use(name[1].decode(), name.start(1), Form.PLAIN)
        opening = b"void f(){if(0);" if _ELSE.match(code, start, end) else b"void f(){"
        for prefix, suffix in ((opening, b";}"), (b"void f(){(", b")0;}")):
            draft = self._draft(prefix, start, end, suffix)
            root = self._grammar.parse(draft.text)
            parse = _Parse(draft, root, self._grammar, start, end)
            if root.has_error and suffix == b";}" and code.find(b"(", start, end) >= 0:
                parse = self._parse(draft, start, end, in_body=True, root=root, switch=False)
            if not parse.root.has_error:
                flags, self.flags = self.flags, self.flags | Flag.IN_BODY
                term = self._walk(parse, self._read_wrapped_statements)
                self.flags = flags
                return term
        self._read_tokens(start, end)
        return None

    def _read_wrapped_statements(self, root: Node) -> Term:
        """The wrapper's own names lie before the stretch, so they must not be read."""
        term: Term = UNKNOWN
        wrapper = root.descendant_for_byte_range(8, 9)
        block = None if wrapper is None else wrapper.parent
        if block is not None and block.type == "compound_statement":
            term = statements.read_statements(self, block)
            rest = [node for node in root.named_children if node.start_byte >= block.end_byte]
        else:
            outer = root if root.is_error or not root.named_child_count else root.named_children[0]
            rest = [*outer.named_children, *(root.named_children[1:] if outer != root else ())]
        for node in rest:
            if node.start_byte >= 8:
                self.read(node)
        return term

    def _draft(self, prefix: bytes, start: int, end: int, suffix: bytes) -> Draft:
        source = self.code if self._in_macro else self._source
        draft = Draft(prefix + source[start:end] + suffix, start - len(prefix))
        if self._in_macro and b"#" in draft.text:
            for found in _PASTED.finditer(bytes(draft.text)):
                size = len(found[0])
                filler = b"x" * size if b"##" in found[0] else b'"' + b" " * (size - 2) + b'"'
                draft.take(*found.span(), Cut.TOKENS, filler)
        self._shapes.take_attributes(draft)
        self._shapes.rewrite_statements(draft)
        respell_misread(draft)
        return draft

    def _parse_in_body(self, prefix: bytes, start: int, end: int, suffix: bytes) -> _Parse:
        return self._parse(self._draft(prefix, start, end, suffix), start, end, in_body=True)

    def _parse(
        self,
        draft: Draft,
        start: int,
        end: int,
        *,
        in_body: bool,
        root: Node | None = None,
        switch: bool = True,
    ) -> _Parse:
        """Parse, mending errors. With `switch`, the other language's grammar may be tried: a
        header may be in C, and old GCC's `.c` files are in C++."""
        grammar = self._grammar
        root = root or grammar.parse(draft.text)
        if root.has_error and in_body:
            before = bytes(draft.text)
            bridge_gaps(draft, in_body=True)
            if draft.text != before:
                root = grammar.parse(draft.text)
        if root.has_error and switch and grammar.is_c:
            grammar, root = _better(draft, grammar, root)
        if root.has_error and repair(draft, root, grammar, in_body):
            root = grammar.parse(draft.text)
        if root.has_error and switch and not grammar.is_c and b"::" not in draft.text:
            grammar, root = _better(draft, grammar, root)
        return _Parse(draft, root, grammar, start, end)

    def _walk(self, parse: _Parse, read: Callable[[Node], Term]) -> Term:
        outer = self.base, self.handlers, self.islands, self.next_island
        state = self.scope, self.flags, self.late, len(self.shadowed), self.block_start
        self.base, self.handlers = parse.draft.base, _handlers(parse.grammar)
        self.islands = self._islands_of(parse)
        self.next_island = self.islands[-1].start if self.islands else NO_ISLAND
        self._depth += 1
        faults = errors_in(parse.root) if parse.root.has_error else ()
        errors = [max(parse.start, node.start_byte + self.base) for node in faults]
        try:
            term = read(parse.root)
        except RecursionError:  # nested too deeply for a tree to be of use
            term = UNKNOWN
            errors.append(parse.start)
            self.scope, self.flags, self.late, self.block_start, block_start = state
            self.close_block(block_start)
        self.read_islands(NO_ISLAND)
        if errors:
            self.errors += errors
            self._read_missed_names(parse)
        self._depth -= 1
        self.base, self.handlers, self.islands, self.next_island = outer
        return term

    def _read_missed_names(self, parse: _Parse) -> None:
        """An error can hide names from the walk. Bodies that are still unread stay so."""
        start = parse.start
        for body in sorted(body[:2] for body in self.bodies if start <= body.start < parse.end):
            self._read_tokens(start, body[0])
            start = body[1]
        self._read_tokens(start, parse.end)

    def _islands_of(self, parse: _Parse) -> list[Island]:
        """The outermost ones, last first. Reading an island finds those inside it again."""
        arms = self._dropped_arms
        found = parse.draft.islands
        if arms and not self._in_macro:
            found = (
                found + arms[bisect_left(arms, (parse.start,)) : bisect_left(arms, (parse.end,))]
            )
        outermost: list[Island] = []
        for island in sorted(found, key=lambda island: (island.start, -island.end)):
            if not outermost or island.start >= outermost[-1].end:
                outermost.append(island)
                if island.cut is Cut.BRACES:
                    self.hollow[island.start] = island.end
        return outermost[::-1]


def _better(draft: Draft, grammar: Grammar, root: Node) -> tuple[Grammar, Node]:
    other = grammar_for(not grammar.is_c)
    other_root = other.parse(draft.text)
    if (
        2 * len(list(errors_in(other_root))) < len(list(errors_in(root)))
        and not other_root.is_error
    ):
        return other, other_root
    return grammar, root
