"""One file as a search sees it: its text, its code, its definitions and its groups."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from xrefd.cpp.syntax.lexer import KEYWORDS, code_of, searchable_code
from xrefd.features.project import Project
from xrefd.features.search.hits import Hit, tag_at
from xrefd.features.search.patterns import Span, TextPattern
from xrefd.model.containers import container, container_of
from xrefd.model.facts import NONE
from xrefd.model.languages import FILE_KINDS
from xrefd.model.sources import DIALECT_SUFFIXES, suffix_of
from xrefd.model.symbols import Certainty, Container, OutlineItem, Role


class Document:
    def __init__(self, project: Project, path: str) -> None:
        self._project, self.path = project, path
        self._is_cpp = suffix_of(path) not in DIALECT_SUFFIXES

    @cached_property
    def text(self) -> bytes:
        return self._project.workspace.text(self.path)

    def spans(self, field: str, pattern: TextPattern) -> list[Span]:
        if not pattern.may_be_in(self.text):
            return []
        if field == "full":
            return list(pattern.spans(self.text))
        names = [span for span in pattern.spans(self._code) if self._is_name(*span)]
        return names if field == "refs" else [span for span in names if self._defines(span[0])]

    def hits(self, spans: Sequence[Span], *, is_annotated: bool) -> list[Hit]:
        """The spans must be sorted. A hit ends with its line."""
        hits = []
        for start, end in spans:
            line_end = self.text.find(b"\n", start, end)
            length = (end if line_end < 0 else line_end) - start
            hit = Hit(self.path, start, length, Role.READ, Certainty.UNDECIDED, None, is_code=False)
            hits.append(hit)
        if is_annotated and hits:
            for hit in hits:
                self._annotate(hit)
            if unplaced := [hit for hit in hits if not (hit.is_code and self._is_cpp)]:
                self._place(unplaced)
        return hits

    @cached_property
    def _code(self) -> bytes:
        if self._is_cpp:
            return searchable_code(self.text)
        dialect, text = self._project.semantics.dialect_for(self.path), self.text
        kind = FILE_KINDS[suffix_of(self.path)]
        if dialect is None and kind.is_shared:  # such as Markdown
            return b" " * len(text)
        if kind.prose:
            code = bytearray(re.sub(kind.prose, lambda found: b" " * len(found[0]), text))
        else:
            code = bytearray(code_of(text))
        # These languages write C++, and some of their own names, in strings.
        for snippet in dialect.snippets(self.path) if dialect else ():
            code[snippet.start : snippet.end] = code_of(text[snippet.start : snippet.end])
        for item in self._outline.values():
            name = slice(item.offset, item.offset + item.length)
            code[name] = text[name]
        return bytes(code)

    @cached_property
    def _outline(self) -> dict[int, OutlineItem]:
        dialect = self._project.semantics.dialect_for(self.path)
        items = list(dialect.outline(self.path)) if dialect else []
        for item in items:
            items += item.children
        return {item.offset: item for item in items}

    def _is_name(self, start: int, end: int) -> bool:
        word = self.text[start:end]
        if self._is_cpp and word in KEYWORDS:  # C may name a variable `class`
            return self._project.workspace.facts(self.path).use_at(start) != NONE
        return not word[:1].isdigit()

    def _defines(self, offset: int) -> bool:
        if self._is_cpp:
            return bool(tag_at(self._project, self.path, offset))
        return offset in self._outline

    def _annotate(self, hit: Hit) -> None:
        if not self._is_cpp:
            if hit.offset in self._outline:
                hit.role, hit.is_code = Role.DEFINITION, True
            return
        facts = self._project.workspace.facts(self.path)
        index = facts.use_at(hit.offset)
        if index != NONE:
            use = facts.uses[index]
            is_call = use.arguments is not None and use.role is Role.READ
            hit.role, hit.is_code = Role.CALL if is_call else use.role, True
            hit.container = container_of(facts, use)

    def _place(self, hits: Iterable[Hit]) -> None:
        """Give each hit the innermost container around it, as a comment has no scope."""
        ahead = sorted(self._extents(), key=lambda extent: (-extent[0], extent[1]))
        around: list[tuple[int, int, Container | None]] = []
        for hit in hits:
            while ahead and ahead[-1][0] <= hit.offset:
                around.append(ahead.pop())
            while around and around[-1][1] <= hit.offset:
                around.pop()
            hit.container = around[-1][2] if around else None

    def _extents(self) -> Iterator[tuple[int, int, Container | None]]:
        if not self._is_cpp:
            for item in self._outline.values():
                yield item.start, item.end, Container(item.name, item.name, item.kind, item.offset)
            return
        facts = self._project.workspace.facts(self.path)
        for index in range(1, len(facts.scopes)):
            if (owner := facts.scopes[index].owner) != NONE:
                yield facts.decls[owner].start, facts.decls[owner].end, container(facts, index)
