"""The fields that DynASM's lines of assembly select, as C expressions."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from xrefd.cpp.syntax.draft import Draft
from xrefd.cpp.syntax.lexer import split_arguments

_ASSEMBLY = re.compile(rb"(?m)^[ \t]*+(\|\||\|[^\n]*+)")  # after `||` comes C
_TYPE = re.compile(rb"\|[ \t]*+\.type[ \t]++(\w++)\s*+,[ \t]*+([\w ]++)")
_DEFINE = re.compile(rb"\|[ \t]*+\.define[ \t]++(\w++)\s*+,[ \t]*+([^\n;]*+)")
_MACRO = re.compile(rb"\|[ \t]*+\.macro[ \t]++([\w.]++)([^\n;]*+)")
_MACRO_ENDS = re.compile(rb"\.endmacro\b|\Z")
_C_MACRO = re.compile(rb"#[ \t]*+define[ \t]++(\w++)\(\s*+(\w++)\s*+\)((?:\\\n|[^\n])*+)")
_STEPS = rb"(?:\[[^]\n]*+\]|(?:->|\.)\w++)*+"
_OPERAND = re.compile(rb"(?<![\w.])(\w++)(?::\w++)?(%b)" % _STEPS)
_OFFSET = re.compile(rb"\b(?:offsetof\s*+\(([\w\s]++),|([A-Z][A-Z\d_]++)\()\s*+(\w++%b)" % _STEPS)
_CALL_MAY_FOLLOW = re.compile(rb"(?<!\.macro)[|;:\s]\Z|\|\.\Z")
_MOST_VALUES, _DEEPEST = 20, 8


class Selection(NamedTuple):
    offset: int
    objects: list[bytes]  # each ends in the `->` or `.` before the field; none if not all are known


class _Macro(NamedTuple):
    name: bytes
    parameters: list[bytes]
    start: int
    end: int


def c_lines(code: bytes) -> bytes:
    draft = Draft(code, 0)
    for line in _ASSEMBLY.finditer(code):
        draft.put(*line.span(1))
    return bytes(draft.text)


class Assembly:
    def __init__(self, code: bytes) -> None:
        """The code has no comments."""
        self._code, self._types = code, dict(_TYPE.findall(code))
        self._defines = defaultdict[bytes, list[int]](list)
        for define in _DEFINE.finditer(code):
            self._defines[define[1]].append(define.start(2))
        self._macros = [
            _Macro(head[1], re.findall(rb"\w++", head[2]), head.end(), end.start())
            for head in _MACRO.finditer(code)
            if (end := _MACRO_ENDS.search(code, head.end()))
        ]
        self._c_macros = {each[1]: (each[2], each[3]) for each in _C_MACRO.finditer(code)}
        self._arguments = cache(self._find_arguments)

    def selections_of(self, word: bytes) -> Iterator[Selection]:
        """A label (`->name`), a mnemonic (`cvt.d.s`) and a join (`a..name`) select nothing."""
        for line in _ASSEMBLY.finditer(self._code):
            may_select = word in line[1] or self._macro_at(line.start(1))
            for start, end, objects in self._paths(*line.span(1)) if may_select else ():
                for name in re.finditer(rb"\[[^]]*+\]|\w++", self._code[start:end]):
                    at = start + name.start()
                    if (values := self._values_of(name[0], at)) is not None:
                        given = (v for v in values if re.match(rb"%b\b" % word, self._code[v:]))
                        yield from (Selection(value, []) for value in given)
                    elif name[0] == word:
                        yield Selection(at, [each + self._code[start:at] for each in objects])

    def _paths(self, start: int, end: int) -> Iterator[tuple[int, int, list[bytes]]]:
        """The span of each run of fields, and what may stand before it."""
        at = start
        while operand := _OPERAND.search(self._code, at, end):
            at, base, steps = operand.end(1), operand[1], operand[2]
            is_known = base in self._types or self._values_of(base, operand.start()) is not None
            is_after_mark = self._code.startswith(b"->", operand.start() - len(b"->"))
            if steps and not is_after_mark and (is_known or not steps.startswith(b".")):
                yield *operand.span(2), self._objects(base, operand.start(), _DEEPEST)
            at = max(at, operand.start(2))
        for call in _OFFSET.finditer(self._code, start, end):
            parameter, body = self._c_macros.get(call[2], (b"", b""))
            inner = re.search(rb"offsetof\s*+\(([\w\s]++),\s*+%b\b" % parameter, body)
            if type_ := call[1] or (inner and inner[1]):
                yield *call.span(3), [b"((%b *)0)->" % type_]
            elif not parameter or re.search(rb"(?:->|[.(,])\s*+%b\b" % parameter, body):
                yield *call.span(3), []

    def _objects(self, name: bytes, at: int, depth: int) -> list[bytes]:
        values = self._values_of(name, at)
        if values is None:
            return [b"((%b *)0)" % self._types[name]] if name in self._types else []
        found: dict[bytes, None] = {}
        for value in {self._written_at(value): value for value in values}.values():
            operand = _OPERAND.match(self._code, value)
            objects = self._objects(operand[1], value, depth - 1) if operand and depth else []
            if not operand or not objects:
                return []
            found |= dict.fromkeys(each + operand[2] for each in objects)
        return [] if len(found) > _MOST_VALUES else list(found)

    def _written_at(self, value: int) -> tuple[bytes, int]:
        """Values that read alike in one macro mean the same."""
        operand, macro = _OPERAND.match(self._code, value), self._macro_at(value)
        return operand[0] if operand else b"", macro.start if macro else 0

    def _macro_at(self, at: int) -> _Macro | None:
        before = bisect_right(self._macros, at, key=attrgetter("start"))
        return self._macros[before - 1] if before and at < self._macros[before - 1].end else None

    def _values_of(self, name: bytes, at: int) -> list[int] | None:
        """Where the texts start that a macro's parameter, or a `.define`, stands for."""
        macro = self._macro_at(at)
        if macro is None or name not in macro.parameters:
            return None if name in self._types else self._defines.get(name)
        return self._arguments(macro.name, macro.parameters.index(name))

    def _find_arguments(self, macro: bytes, position: int) -> list[int]:
        code = self._code
        calls = re.finditer(rb"%b[ \t]++([^\n;]++)" % re.escape(macro), code)
        return [
            end - len(code[start:end].lstrip())
            for call in calls
            if _CALL_MAY_FOLLOW.search(code, call.start() - len(b"|."), call.start())
            for start, end in islice(split_arguments(code, *call.span(1)), position, position + 1)
        ]
