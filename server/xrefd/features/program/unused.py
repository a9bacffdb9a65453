"""Functions, members, enumerators and TableGen records that nothing needs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from xrefd.cpp.syntax.lexer import code_of
from xrefd.features.program.graph import Progress
from xrefd.features.project import Project
from xrefd.features.rename_unread import unread_near
from xrefd.model.facts import Form
from xrefd.model.sources import CPP_SUFFIXES, DIALECT_SUFFIXES, is_test, suffix_of
from xrefd.model.symbols import (
    DECLARING_ROLES,
    Certainty,
    Kind,
    Occurrence,
    OutlineItem,
    Place,
    Role,
    Symbol,
)
from xrefd.semantics import BoundFiles, Depth, Search
from xrefd.text import NAME, counted, words_of

Why: TypeAlias = Literal["unused", "only-written", "only-in-tests"]
_LISTED_KINDS = frozenset({Kind.FUNCTION, Kind.METHOD, Kind.MEMBER, Kind.ENUMERATOR})
_OVERRIDES = re.compile(rb"[^;{]{0,1000}?\)[\s\w&]*?\b(?:override|final)\b")
_OBJECT = rb"(?:[\w.*\s]|->|::|\[[^\[\];]*+\]|\((?:[^();]|\([^();]*+\))*+\)(?=[-.\[]))*"
_STARTS_STATEMENT = re.compile(
    rb"(?:[;{}]|(?<!:):(?!:)|\belse\b|\)\s|#[^\n]*+\n)(?!\s*+return\b)\s*+(?:\+\+|--)?%b\Z"
    % _OBJECT
)
_LOOK_BACK = 200
_NOT_JUDGED = "constructors, destructors, operators, types, globals and what macros declare"


class Dead(NamedTuple):
    symbol: Symbol
    place: Place
    why: Why
    uses: list[Occurrence]


class Unused(Struct):
    dead: list[Dead]  # by place
    notes: list[str]


def find_unused(project: Project, paths: Sequence[str], progress: Progress) -> Unused:
    """Among what the files declare. Tests are judged only if there is nothing else."""
    root = project.workspace.root
    own = [path for path in paths if not is_test(path, root)] or list(paths)
    finder = _Finder(project, own, progress)
    dead = sorted(finder.run(), key=lambda each: each.place)
    notes = [f"not judged: {_NOT_JUDGED}", *project.workspace.left_out]
    if finder.doubtful:
        notes.append(
            f"not listed, for a use or a limit in doubt: {counted(finder.doubtful, 'name')}"
        )
    if finder.generated_users:
        names = counted(finder.generated_users, "name")
        notes.append(f"not listed, as generated code may use them: {names}")
    if finder.active_records:
        records = counted(finder.active_records, "TableGen record")
        notes.append(f"not listed, as a generator may take them unnamed: {records}")
    return Unused(dead, notes)


class _Finder:
    def __init__(self, project: Project, paths: Sequence[str], progress: Progress) -> None:
        self._project, self._semantics, self._workspace = (
            project,
            project.semantics,
            project.workspace,
        )
        self._paths, self._progress = paths, progress
        self._done, self._total = 0, len(paths) + 1
        self._declared: dict[str, Place] = {}
        self._used: set[str] = set()
        self._beside_generated: set[str] = set()
        self._includes_generated = cache(self._includes_generated_code)
        self.doubtful = self.active_records = self.generated_users = 0

    def run(self) -> Iterator[Dead]:
        """Most names are used nearby, so one pass over the files leaves few to search for."""
        cpp = [path for path in self._paths if suffix_of(path) in CPP_SUFFIXES]
        for files in self._semantics.bound_files(cpp, self._advance, with_lists=False):
            self._sift(files)
        left = sorted(
            (place, key) for key, place in self._declared.items() if key not in self._used
        )
        records = list(self._lone_records())
        self._done, self._total = len(self._paths), len(self._paths) + len(left) + len(records) + 1
        near = unread_near(self._project, [place for place, _ in left])
        foreign = {word for path in near for word in words_of(self._workspace.text(path))}
        for place, key in left:
            self._advance(1)
            if key in self._beside_generated or self._is_known_to_generators(place):
                self.generated_users += 1
                continue
            for symbol in self._semantics.symbols_at(place.path, place.offset)[:1]:
                if symbol.id == key and symbol.name.encode() not in foreign:
                    is_needed = self._semantics.is_needed_unnamed(symbol)
                    yield from () if is_needed else self._judged(symbol, place)
        for place in records:
            self._advance(1)
            yield from self._judged_record(place)

    def _advance(self, more: int) -> None:
        self._done += more
        self._progress(self._done, self._total)
        self._project.trim()

    def _sift(self, files: BoundFiles) -> None:
        for word, symbols, rows in files.groups:
            listed = [s for s in symbols if s.kind in _LISTED_KINDS and s.id not in self._used]
            if not listed or not listed[0].name.isidentifier():
                continue
            for row in rows:
                path = files.paths[row.file]
                if row.role in DECLARING_ROLES:
                    if row.form is not Form.DECLARES:
                        continue
                    self._declared.setdefault(listed[0].id, Place(path, row.offset, len(word)))
                    if self._includes_generated(path):
                        self._beside_generated.add(listed[0].id)
                    is_method = listed[0].kind is Kind.METHOD
                    if not (is_method and _OVERRIDES.match(self._workspace.text(path), row.offset)):
                        continue
                elif row.role is Role.WRITE and listed[0].kind is Kind.MEMBER:
                    continue
                elif (inside := files.container_of(row)) and inside.name == listed[0].name:
                    continue  # it may only call itself
                self._used.update(symbol.id for symbol in listed)
                break

    def _includes_generated_code(self, path: str) -> bool:
        """It may call anything before it, by names that a generator puts together."""
        return any(
            include.spelling.endswith(".inc")
            and not any(t.endswith(".inc") for t in self._semantics.targets_of(include, path))
            for include in self._workspace.includes(path)
        )

    def _is_known_to_generators(self, name: Place) -> bool:
        word = self._workspace.text(name.path)[name.offset : name.offset + name.length]
        paths = self._workspace.files_with_word(word.decode(errors="replace"))
        return any(suffix_of(path) in DIALECT_SUFFIXES for path in paths)

    def _judged(self, symbol: Symbol, place: Place) -> Iterator[Dead]:
        """Guesses at other symbols are doubted, as for a rename."""
        own_tests = is_test(place.path, self._workspace.root)
        search = self._semantics.search(symbol, self._project.trim, depth=Depth.RENAMING)
        if (uses := self._idle_uses(symbol, search, own_tests)) is None:
            return
        if symbol.kind is Kind.MEMBER and not uses:
            search = self._semantics.search(symbol, self._project.trim, depth=Depth.LISTS)
            uses = self._idle_uses(symbol, search, own_tests) or []
        if any(r.relation != "overload" or _is_twin(symbol, r.symbol) for r in search.related):
            return
        if set(search.notes()) - set(self._workspace.left_out):
            self.doubtful += 1
            return
        is_read = any(not self._only_writes(symbol, use) for use in uses)
        why: Why = "only-in-tests" if is_read else "only-written" if uses else "unused"
        yield Dead(symbol, place, why, sorted(uses, key=lambda use: (use.path, use.offset)))

    def _idle_uses(
        self, symbol: Symbol, search: Search, own_tests: bool
    ) -> list[Occurrence] | None:
        """Its writes and its uses in tests. None if it has any other."""
        idle = []
        for found in chain((some for some, _ in search.by_file()), map(search.entries, [None])):
            self._progress(self._done, self._total)
            for use in found:
                if use.role in DECLARING_ROLES or self._is_recursive(symbol, use):
                    continue
                if use.certainty is Certainty.UNDECIDED:
                    self.doubtful += 1
                    return None
                in_test = is_test(use.path, self._workspace.root) and not own_tests
                if not in_test and not self._only_writes(symbol, use):
                    return None
                idle.append(use)
        return idle

    def _is_recursive(self, symbol: Symbol, use: Occurrence) -> bool:
        if use.container is None or use.container.name != symbol.name:
            return False
        around = self._semantics.symbols_at(use.path, use.container.offset)[:1]
        return any(each.id == symbol.id for each in around)

    def _only_writes(self, symbol: Symbol, use: Occurrence) -> bool:
        """A method that changes it may do more, and `return n++` reads it too."""
        if symbol.kind is not Kind.MEMBER or use.role is not Role.WRITE:
            return False
        meaning = self._semantics.meaning_at(use.path, use.offset)
        if use.is_implicit or (meaning and meaning.form is Form.INITIALISER):
            return not use.via_macro
        if use.how or (use.container and use.container.kind is Kind.MACRO):
            return False
        before = code_of(
            self._workspace.text(use.path)[max(use.offset - _LOOK_BACK, 0) : use.offset]
        )
        is_designator = re.search(rb"[{,]\s*+\.\Z", before)
        return bool(is_designator or _STARTS_STATEMENT.search(before))

    def _lone_records(self) -> Iterator[Place]:
        """A name that the code of these files holds twice is used."""
        paths = [path for path in self._paths if suffix_of(path) == ".td"]
        counts = Counter(w for p in paths for w in NAME.findall(code_of(self._workspace.text(p))))
        for path in paths:
            dialect = self._semantics.dialect_for(path)
            for item in dialect.outline(path) if dialect else ():
                is_lone = item.name.isidentifier() and counts[item.name.encode()] == 1
                if is_lone and _may_be_passive(item):
                    yield Place(path, item.offset, item.length)

    def _judged_record(self, place: Place) -> Iterator[Dead]:
        dialect = self._semantics.dialect_for(place.path)
        if dialect is None or len(symbols := dialect.symbols_at(place.path, place.offset)) != 1:
            return
        passive = self._workspace.profile.passive_records
        is_record = symbols[0].kind is Kind.RECORD
        if is_record and not any(s.name in passive for s in dialect.supertypes(symbols[0])):
            self.active_records += 1
        else:
            yield from self._judged(symbols[0], place)


def _may_be_passive(item: OutlineItem) -> bool:
    return item.kind in (Kind.RECORD, Kind.CLASS, Kind.MULTICLASS)


def _is_twin(one: Symbol, other: Symbol) -> bool:
    """`const` does not choose between overloads here, so their uses may be mixed up."""
    bare = [re.sub(r"\bconst\b|[&\s]", "", each.signature) for each in (one, other)]
    return bare[0] == bare[1]
