"""Finds the C++ in a file: the strings and code blocks that end up in a field that holds C++."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import msgspec
from msgspec import Struct

from xrefd.model.derived import digest, load
from xrefd.model.dialects import Snippet
from xrefd.model.paths import (
    child,
    ending_of,
    folders_above,
    inside_any,
    joined,
    name_of,
    parent_of,
    spelled,
    stem_of,
    with_ending,
)
from xrefd.model.sources import SOURCE_SUFFIXES, suffix_of
from xrefd.model.symbols import Container
from xrefd.tablegen.binding.declarations import Declarations, parent_names
from xrefd.tablegen.binding.roots import Roots
from xrefd.tablegen.binding.symbols import container_of
from xrefd.tablegen.expansion.caches import code_version
from xrefd.tablegen.expansion.rules import CodeRule, Rules
from xrefd.tablegen.expansion.templates import fill
from xrefd.tablegen.expansion.units import Files, nearest
from xrefd.tablegen.syntax import tree
from xrefd.text import word_offsets

_COMPUTED = "_"  # stands in for text that only expansion would give
_MAX_NEIGHBOURS = 16  # on each side of a pasted piece
_MAX_FILES_NEAR = 300  # that are read to find what includes a generated file
_TEXTS_MARKED = 64
_LEADING_WORD = re.compile(rb"\w*")
_LETTER = re.compile(rb"[A-Za-z]")
_Template = tuple[bool, str]  # is it a multiclass, and its name


class _Flow(NamedTuple):
    """Where a piece of text is going, and what is pasted to it on the way."""

    rule: CodeRule
    before: str = ""
    after: str = ""


class _Site(NamedTuple):
    container: Container | None = None
    record: str = "Record"  # the name of the def around it
    first: str = ""  # the first argument of its first parent


class _StoredSnippet(Struct, array_like=True, gc=False):
    """A snippet less its context, which depends on more than the TableGen files."""

    start: int
    end: int
    container: Container | None
    contexts: tuple[str, ...]  # as its rule names them
    prefix: str
    suffix: str


def may_be_in_snippet(text: bytes, word: str) -> bool:
    return any(may_be_quoted(text, at) for at in word_offsets(text, word.encode()))


def may_be_quoted(text: bytes, at: int) -> bool:
    """It needs no parse. A quote in a comment can only make it say yes wrongly."""
    line = text[text.rfind(b"\n", 0, at) + 1 : at]
    if line.lstrip().startswith(b"//"):
        return False
    marks = _code_marks(text)
    before = bisect_right(marks, at - len(b"[{"))
    is_in_code = before > 0 and text.startswith(b"[{", marks[before - 1])
    return is_in_code or bool(line.replace(b'\\"', b"").count(b'"') % 2)


@lru_cache(maxsize=_TEXTS_MARKED)
def _code_marks(text: bytes) -> list[int]:
    return [mark.start() for mark in re.finditer(rb"\[\{|\}\]", text)]


class SnippetFinder:
    """Serves the files of one root."""

    def __init__(self, roots: Roots, root: str) -> None:
        self._roots = roots
        self._sources = roots.files.sources
        self._root = root
        self._stem = stem_of(root)
        self._found: dict[str, list[_StoredSnippet]] = {}
        self._rules: dict[str, list[CodeRule]] = {}
        for rule in roots.rules.code:
            for field in rule.fields:
                self._rules.setdefault(field, []).append(rule)
        self._flows: dict[_Template, dict[str, _Flow]] = {}
        self._awaited: list[_Template] | None = None  # by the template that is being followed
        self._contexts: dict[tuple[str, ...], str] = {}

    def snippets(self, path: str, word: str = "") -> list[Snippet]:
        if path not in self._found:
            found = load(self._sources, self._key(path), list[_StoredSnippet])
            self._found[path] = self._find_and_store(path) if found is None else found
        text, wanted = self._sources.text(path), word.encode()
        return [
            Snippet(
                each.start,
                each.end,
                each.container,
                self._context(each.contexts),
                each.prefix,
                each.suffix,
            )
            for each in self._found[path]
            if text.find(wanted, each.start, each.end) >= 0
        ]

    def _key(self, path: str) -> str:
        return f"tablegen-snippets:{self._inputs}:{self._roots.files.relative(path)}"

    def _find_and_store(self, path: str) -> list[_StoredSnippet]:
        """Reading the root is most of the work, so the files beside it are done too."""
        files = self._roots.files
        paths = {path, *inside_any(files.unit(self._root).paths, [parent_of(self._root)])}
        found = files.work_on(self._root, partial(self._find_all, self._roots.rules, paths))
        for each, snippets in found.items():
            self._sources.keep_derived(self._key(each), msgspec.msgpack.encode(snippets))
        return found[path]

    @classmethod
    def _find_all(
        cls, rules: Rules, paths: set[str], files: Files, root: str
    ) -> dict[str, list[_StoredSnippet]]:
        finder = cls(Roots(files, rules), root)
        return {path: finder._find(path) for path in paths}

    @cached_property
    def _inputs(self) -> str:
        """Finding snippets needs every class of the root, so they are stored."""
        read = self._roots.files.contents(self._root)
        return digest(repr((code_version(__file__), self._roots.rules.digest, read)).encode())

    @property
    def _declarations(self) -> Declarations:
        return self._roots.declarations(self._root)

    def _find(self, path: str) -> list[_StoredSnippet]:
        text, found = self._sources.text(path), {}
        for statement in tree.flatten(self._roots.files.document(path).statements):
            self._sources.check_cancelled()
            for leaf, flow in self._leaves_in(path, statement):
                if isinstance(leaf, tree.Text) and leaf.value and leaf.start not in found:
                    found[leaf.start] = self._snippet(text, leaf, flow, _site(statement, text))
        return [snippet for _, snippet in sorted(found.items()) if snippet]

    def _leaves_in(self, path: str, statement: tree.Statement) -> Iterator[tuple[tree.Expr, _Flow]]:
        """The strings and names that flow into C++, in the statement or in a multiclass's body."""
        values: list[tree.Expr] = []
        if isinstance(statement, tree.Class | tree.Multiclass | tree.Def):
            is_multi = isinstance(statement, tree.Multiclass) or getattr(
                statement, "is_defm", False
            )
            for parent in statement.parents:
                yield from self._leaves_of_instance(parent, is_multi)
                values += tree.operands(parent)
        if isinstance(statement, tree.Class | tree.Multiclass):
            flows = self._flows_of(statement.name.text, isinstance(statement, tree.Multiclass))
            for field in statement.parameters:
                if flow := flows.get(field.name.text):
                    yield from _leaves(field.value, flow)
        match statement:
            case tree.Class() | tree.Def():
                for item in statement.body:
                    if isinstance(item, tree.Field | tree.Override):
                        values.append(item.value)
                        if rule := self._rule_for(item.name.text, statement):
                            yield from _leaves(item.value, _Flow(rule))
            case tree.Multiclass():
                for inner in tree.flatten(statement.body):
                    yield from self._leaves_in(path, inner)
            case tree.Let():
                for item in statement.overrides:
                    values.append(item.value)
                    if item.name.text in self._rules:
                        makers = self._declarations.makers(path, statement.body)
                        rules = (self._rule_for(item.name.text, maker) for _, _, maker in makers)
                        if rule := next(filter(None, rules), None):
                            yield from _leaves(item.value, _Flow(rule))
            case tree.Defvar():
                values.append(statement.value)
        while values:
            value = values.pop()
            if isinstance(value, tree.Instance):
                yield from self._leaves_of_instance(value, False)
            values += tree.operands(value)

    def _rule_for(self, field: str, maker: tree.Class | tree.Def) -> CodeRule | None:
        if field not in self._rules:
            return None
        classes = (
            (maker.name.text,) if isinstance(maker, tree.Class) else parent_names(maker.parents)
        )
        ancestors = self._declarations.ancestors(classes).keys()
        return next(
            (rule for rule in self._rules[field] if not ancestors.isdisjoint(rule.of)), None
        )

    def _leaves_of_instance(
        self, instance: tree.Instance, is_multiclass: bool
    ) -> Iterator[tuple[tree.Expr, _Flow]]:
        tables, name = self._declarations.tables, instance.name.text
        is_multiclass = is_multiclass and name in tables.multiclasses
        if not (instance.arguments or instance.named):
            return
        if flows := self._flows_of(name, is_multiclass):
            template = (tables.multiclasses if is_multiclass else tables.classes)[name].node
            keys = [field.name for field in template.parameters]
            for key, value in (*zip(keys, instance.arguments, strict=False), *instance.named):
                if key.text in flows:
                    yield from _leaves(value, flows[key.text])

    def _flows_of(self, name: str, is_multiclass: bool) -> dict[str, _Flow]:
        """For each template argument that ends up as C++."""
        template = is_multiclass, name
        if template not in self._flows:
            if self._awaited is not None:
                self._awaited.append(template)
                return {}
            self._follow(template)
        return self._flows[template]

    def _follow(self, first: _Template) -> None:
        """Each template is done after those that it hands arguments to. Such a chain may be of
        any length, so this does not recurse."""
        pending, done = [first], set[_Template]()
        while pending:
            if (template := pending[-1]) in done:
                pending.pop()
                continue
            self._flows[template] = {}  # which ends any cycle
            awaited = self._awaited = list[_Template]()
            try:
                flows = self._own_flows(*template)
            finally:
                self._awaited = None
            pending += dict.fromkeys(awaited)
            if not awaited:
                self._flows[template] = flows
                done.add(template)

    def _own_flows(self, is_multiclass: bool, name: str) -> dict[str, _Flow]:
        tables = self._declarations.tables
        found = (tables.multiclasses if is_multiclass else tables.classes).get(name)
        flows: dict[str, _Flow] = {}
        if found and (parameters := {field.name.text for field in found.node.parameters}):
            for leaf, flow in self._leaves_in(found.path, found.node):
                if isinstance(leaf, tree.Name) and leaf.text in parameters:
                    flows.setdefault(leaf.text, flow)
        return flows

    def _snippet(
        self, text: bytes, leaf: tree.Text, flow: _Flow, site: _Site
    ) -> _StoredSnippet | None:
        # A word that a paste continues is only part of a name.
        start, end, before, after = leaf.start, leaf.end, flow.before, flow.after
        if _is_word(before[-1:]) and (part := _LEADING_WORD.match(text, start, end)):
            start, before = part.end(), before + part[0].decode()
        if _is_word(after[:1]) and (part := _LEADING_WORD.match(text[start:end][::-1])):
            end, after = end - part.end(), part[0][::-1].decode() + after
        if not _LETTER.search(text, start, end):
            return None
        words = {"root": self._stem, "def": site.record, "first": site.first}
        prefix = fill(flow.rule.prefix, lambda placeholder: words[placeholder[0]]) + before
        return _StoredSnippet(
            start, end, site.container, flow.rule.context, prefix, after + flow.rule.suffix
        )

    def _context(self, templates: tuple[str, ...]) -> str:
        if templates not in self._contexts:
            names = (fill(template, lambda _: self._stem) for template in templates)
            found = (
                self._includer(name)
                if name.endswith(".inc")
                else nearest(self._sources.files_named(name), self._root)
                for name in names
            )
            context = next(filter(None, found), None) or self._includer("")
            # With no source file near, they are bound as in an empty one beside the root.
            self._contexts[templates] = context or child(parent_of(self._root), f"{self._stem}.cpp")
        return self._contexts[templates]

    def _includer(self, generated: str) -> str:
        """The nearest source file that includes the generated one; any source file for ""."""
        paths_in, root = self._sources.paths_in, self._sources.root
        # The sources for `include/mlir/X` are in `lib/X`.
        mirror = joined(re.sub(r"(.*)/include/[^/]+/", r"\1/lib/", spelled(self._root)))
        beside = f"{name_of(parent_of(self._root))}/{generated}"
        read: set[str] = set()
        found = []
        for folders in zip(folders_above(self._root), folders_above(mirror), strict=False):
            below = (path for each in dict.fromkeys(folders) for path in paths_in(each))
            near = [path for path in below if suffix_of(path) in SOURCE_SUFFIXES]
            for path in [each for each in near if each not in read][: _MAX_FILES_NEAR - len(read)]:
                read.add(path)
                endings = [ending_of(include.spelling) for include in self._sources.includes(path)]
                if not generated or with_ending(endings, ending_of(beside)):
                    return path
                found += [path] * bool(with_ending(endings, ending_of(generated)))
            if found or len(read) >= _MAX_FILES_NEAR or len(folders[0]) <= len(root):
                break
        return found[0] if found else ""


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _site(statement: tree.Statement, text: bytes) -> _Site:
    site = _Site(container_of(statement, text))
    if isinstance(statement, tree.Def) and isinstance(statement.name, tree.Name):
        site = site._replace(record=statement.name.text)
        match statement.parents:
            case (tree.Instance(arguments=(tree.Name() as first, *_)), *_):
                site = site._replace(first=first.text)
    return site


def _leaves(value: tree.Expr, flow: _Flow) -> Iterator[tuple[tree.Expr, _Flow]]:
    match value:
        case tree.Text() | tree.Name():
            yield value, flow
        case tree.Paste(parts) | tree.Operation("strconcat", parts):
            texts = [part.value if isinstance(part, tree.Text) else _COMPUTED for part in parts]
            for at, part in enumerate(parts):
                before = "".join(texts[max(0, at - _MAX_NEIGHBOURS) : at])
                after = "".join(texts[at + 1 : at + 1 + _MAX_NEIGHBOURS])
                yield from _leaves(part, _Flow(flow.rule, flow.before + before, after + flow.after))
        case tree.Operation("if" | "cond" as operator, operands):
            for arm in operands[1:] if operator == "if" else operands[1::2]:
                yield from _leaves(arm, flow)
