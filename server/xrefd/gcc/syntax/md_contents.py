"""The names that a form of a machine description refers to, and the C++ in it."""

import re
from collections.abc import Iterator
from typing import Final

from xrefd.gcc.syntax.md_forms import PLACEHOLDER, Is, Node, entries, operands, parse
from xrefd.gcc.syntax.records import Code, Contents, Family, Record, Shape, Word, word_at

# What a form's operands are: c a condition, t an output template, s statements, f the name of a
# C++ function, and a letter of _NAME_LISTS a string of names.
_LAYOUTS: Final = {
    "define_insn": "..ct",
    "define_expand": "..cs",
    "define_insn_and_split": "..ctc.s",
    "define_insn_and_rewrite": "..ctcs",
    "define_split": ".c.s",
    "define_peephole2": ".c.s",
    "define_peephole": ".ct",
    "define_cond_exec": ".c",
    "define_subst": "..c",
    "define_predicate": "..s",
    "define_special_predicate": "..s",
    "define_register_constraint": ".c",
    "define_subst_attr": ".Scc",
    "define_enum_attr": ".E",
    "define_cpu_unit": ".A",
    "define_query_cpu_unit": ".A",
    "define_reservation": ".U",
    "define_insn_reservation": "...U",
    "define_bypass": ".RRf",
    "exclusion_set": "UU",
    "presence_set": "UU",
    "absence_set": "UU",
    "final_presence_set": "UU",
    "final_absence_set": "UU",
}
_NAME_LISTS: Final = {
    "S": Family.SUBST,
    "E": Family.ENUM,
    "A": Family.AUTOMATON,
    "U": Family.UNIT,
    "R": Family.INSN_RESERVATION,
}
# Which operands of an expression are its predicate and its constraints.
_MATCHERS: Final = {
    "match_operand": (1, 2),
    "match_operator": (1, None),
    "match_parallel": (1, None),
    "match_scratch": (None, 1),
}
_NAME = re.compile(rb"[\w.-]+")
_IDENTIFIER = re.compile(rb"[A-Za-z_]\w*")
_ATOM_PART = re.compile(rb"<[^<>]*>|([A-Za-z_][\w-]*)")
_PLACEHOLDER = re.compile(PLACEHOLDER.pattern.encode())
_CONSTRAINT_RUN = re.compile(rb"<[\w:-]+>|((?:[A-Za-z_@>]|<(?![\w:-]+>))(?:[\w@>]|<(?![\w:-]+>))*)")
_LEADING_AND = re.compile(rb"\s*(?:&&)?\s*")
_CODE_LINE = re.compile(rb"^[ \t]*\*(.+)", re.MULTILINE)
_LOOKS_LIKE_CODE = re.compile(
    rb"[\s!(]*[A-Z][A-Z0-9]*_[^%]*|\s*+[a-z][a-z0-9]*+_\w++ ?\([^%]*\)", re.DOTALL
)
TEMPLATED_PATTERN_NAME: Final = re.compile(
    rb"\b(?:gen|CODE_FOR|HAVE)_\w*+(?:<[\w:-]++>\w*+)++"  # gen_add<mode>3
)


def contents(text: bytes, record: Record) -> Contents:
    form = parse(text, record)
    reader = _Reader(text, Contents())
    reader.read(record, form)
    return reader.found


class _Reader:
    def __init__(self, text: bytes, found: Contents) -> None:
        self._text = text
        self.found = found

    def read(self, record: Record, form: Node) -> None:
        keyword, parts = record.keyword, operands(form)
        for role, node in zip(_LAYOUTS.get(keyword, ""), parts, strict=False):
            if node.kind in (Is.STRING, Is.BLOCK):
                self._operand(role, node, keyword)
        if keyword.endswith("_iterator"):
            for _, condition in entries(form):
                if condition:
                    self._code(Shape.EXPRESSION, condition.start, condition.end)
        elif keyword in ("define_mode_attr", "define_code_attr", "define_int_attr"):
            for _, value in entries(form):
                if value:
                    self._attribute_value(value)
        elif keyword in ("define_attr", "define_enum_attr") and len(parts) > 2:
            self._results(record.name, parts[2])
        for part in parts:
            for node in part.walk():
                if node.kind == Is.LIST:
                    self._expression(node)
                elif node.kind != Is.VECTOR:
                    self._leaf(node)

    def _operand(self, role: str, node: Node, keyword: str) -> None:
        text = self._text
        if role in _NAME_LISTS:
            for found in _NAME.finditer(text, node.start, node.end):
                self.found.mention(_NAME_LISTS[role], word_at(text, *found.span()))
        elif keyword == "define_subst_attr":
            if role == "c":
                self._attribute_value(node)
        elif role in "cf":
            self._condition(node)
        elif role == "s":
            self._code(Shape.STATEMENTS, node.start, node.end)
        elif role == "t":
            first = text[node.start : node.start + 1]
            if first == b"@":
                for line in _CODE_LINE.finditer(text, node.start, node.end):
                    self._code(Shape.STATEMENTS, *line.span(1))
            elif node.kind == Is.BLOCK or first == b"*":
                self._code(Shape.STATEMENTS, node.start + (node.kind == Is.STRING), node.end)

    def _condition(self, node: Node) -> None:
        if node.kind == Is.BLOCK:
            self._code(Shape.STATEMENTS, node.start, node.end)
        elif skipped := _LEADING_AND.match(self._text, node.start, node.end):
            self._code(Shape.EXPRESSION, skipped.end(), node.end)

    def _attribute_value(self, node: Node) -> None:
        """It may be pasted anywhere, so only its look says whether it is C++."""
        text = self._text
        if _IDENTIFIER.fullmatch(text, node.start, node.end) and text.endswith(
            (b"_operand", b"_operator"), node.start, node.end
        ):
            self._predicate(node)
        elif _LOOKS_LIKE_CODE.fullmatch(text, node.start, node.end):
            self._code(Shape.EXPRESSION, node.start, node.end)

    def _code(self, shape: Shape, start: int, end: int) -> None:
        if _IDENTIFIER.search(self._text, start, end):
            self.found.code.append(Code(shape, start, end))
            for found in TEMPLATED_PATTERN_NAME.finditer(self._text, start, end):
                self.found.mention(Family.PATTERN, word_at(self._text, *found.span()))

    def _predicate(self, node: Node) -> None:
        if _IDENTIFIER.fullmatch(self._text, node.start, node.end):
            self.found.mention(Family.PREDICATE, node.word(self._text))
            self.found.code.append(Code(Shape.PREDICATE, node.start, node.end))

    def _leaf(self, node: Node) -> None:
        text, mention = self._text, self.found.mention
        for found in _PLACEHOLDER.finditer(text, node.start, node.end):
            if found[1]:
                mention(Family.ITERATOR, word_at(text, *found.span(1)))
            mention(Family.ITERATOR_ATTRIBUTE, word_at(text, *found.span(2)))
        if node.kind == Is.ATOM:
            for found in _ATOM_PART.finditer(text, node.start, node.end):
                if found[1]:
                    word = word_at(text, *found.span())
                    mention(Family.ITERATOR, word)
                    mention(Family.CONSTANT, word)

    def _code_of(self, node: Node) -> tuple[str, list[Node]]:
        """The RTL code of an expression, without its mode, and its operands."""
        if node.kind != Is.LIST or not node.items:
            return "", []
        return node.items[0].word(self._text).text.partition(":")[0], operands(node)

    def _expression(self, node: Node) -> None:
        text, mention = self._text, self.found.mention
        code, parts = self._code_of(node)
        if not parts:
            return
        if code in _MATCHERS:
            predicate, constraints = _MATCHERS[code]
            if predicate and predicate < len(parts):
                self._predicate(parts[predicate])
            if constraints and constraints < len(parts):
                string = parts[constraints]
                for run in _CONSTRAINT_RUN.finditer(text, string.start, string.end):
                    if run[1]:
                        mention(Family.CONSTRAINT, word_at(text, *run.span()))
        elif code in ("match_test", "symbol_ref"):
            self._condition(parts[0])
        elif code in ("attr", "eq_attr", "set_attr", "set_attr_alternative"):
            attribute = parts[0].word(text)
            mention(Family.ATTRIBUTE, attribute)
            for values in parts[1:2]:
                self._results(attribute.text, values)
        elif code == "set" and len(parts) > 1:
            target, names = self._code_of(parts[0])
            if target == "attr" and names:
                self._results(names[0].word(text).text, parts[1])

    def _results(self, attribute: str, expression: Node) -> None:
        for value in self._values(expression):
            negated = value.text.startswith("!")
            word = Word(value.text[negated:], value.offset + negated)
            self.found.mention(Family.ATTRIBUTE_VALUE, word, attribute)

    def _values(self, expression: Node) -> Iterator[Word]:
        """The strings that the expression may yield, and not those of its tests."""
        pending = [expression]
        while pending:
            node = pending.pop()
            code, parts = self._code_of(node)
            if node.kind == Is.STRING:
                yield from node.listed(self._text)
            elif node.kind == Is.VECTOR:
                pending += node.items
            elif code == "const_string" or code == "const":
                pending += parts
            elif code == "if_then_else":
                pending += parts[1:]
            elif code == "cond" and parts:
                pending += parts[0].items[1::2] + parts[1:]
