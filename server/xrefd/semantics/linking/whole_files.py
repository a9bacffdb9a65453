"""A worker's part of linking: every use of some files, bound as a search would bind it."""

import gc
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

from xrefd.cpp.binding.binder import Binder
from xrefd.cpp.binding.db import Db, Layout
from xrefd.cpp.binding.entities import File
from xrefd.cpp.binding.exports import visible
from xrefd.cpp.binding.identity import identify
from xrefd.cpp.binding.meanings import (
    as_instantiated,
    cannot_be_member,
    meaning_of,
    names_constructors,
    unread_meanings,
)
from xrefd.cpp.binding.reads import Reads
from xrefd.cpp.binding.snippets import is_parameter, spots_of
from xrefd.cpp.binding.unspelled import EVERY_SORT, unspelled_in
from xrefd.cpp.syntax.lexer import KEYWORDS, searchable_code
from xrefd.model.facts import ACCESS_FORMS, NONE, Form, Key
from xrefd.model.lru import SizedCache
from xrefd.model.meanings import Sought, unspelled_word
from xrefd.model.sources import DIALECT_SUFFIXES, Sources, is_header, suffix_of
from xrefd.model.symbols import LOCAL_KINDS, TYPE_KINDS, Certainty, Kind
from xrefd.semantics.guessed_text import may_be_misread
from xrefd.semantics.linking.freshness import setting_of, snapshot_of
from xrefd.semantics.linking.recording import RecordingGraph, RecordingSources, stored
from xrefd.semantics.linking.shards import ShardWriter, Trait, Use
from xrefd.store.records import join_paths
from xrefd.store.tables import Outside, ShardRecord, encode_snapshot
from xrefd.text import NAME, word_around
from xrefd.workspace.machine import die_after
from xrefd.workspace.workspace import Recipe, Workspace

_SETTLED_LOCALS = LOCAL_KINDS - {Kind.LABEL}  # a label in capitals may be a macro
_MEMBER_KINDS = frozenset({Kind.MEMBER, Kind.METHOD})
_EXPANDED_BYTES_KEPT = 2 << 20
_SOURCES_KEPT = 2  # one that is bound whole takes a hundred times the memory of one that is not
_MEMORY_A_USE = 80  # of a header that is bound whole, in the units of `Db.weight`
_ACCESS, _NO_MEMBER = int(Trait.ACCESS), int(Trait.NO_MEMBER)
_ALSO_NAMED = (
    (Kind.CONSTRUCTOR, Trait.FOR_CONSTRUCTOR, Trait.NOT_FOR_CONSTRUCTOR),
    (Kind.MACRO, Trait.FOR_MACRO, Trait.NOT_FOR_MACRO),
)
_SECONDS_A_FILE, _SECONDS_A_BYTE = 120, 1e-4  # of CPU; the first may expand a TableGen root


class Job(NamedTuple):
    """The tree must be in the state that the table is for."""

    recipe: Recipe
    setting: bytes
    snapshot: bytes


class Bound(NamedTuple):
    record: ShardRecord
    entries: dict[bytes, bytes]
    outside: Outside


def bind_runs(job: Job, runs: Sequence[Sequence[str]]) -> list[Bound | None]:
    """None if the tree has changed."""
    opened = _opened(job)
    gc.disable()  # the `Db` breaks most of its cycles itself, and a collection walks all it holds
    try:
        return [opened and bind_run(*opened, paths) for paths in runs]
    finally:
        die_after(0)
        gc.enable()
        gc.collect(0)  # all that the run has made is still young


@lru_cache(maxsize=1)
def _opened(job: Job) -> tuple[Workspace, int] | None:
    workspace = Workspace.like(job.recipe)
    state = setting_of(workspace), encode_snapshot(snapshot_of(workspace))[0]
    is_same = workspace.is_done() and state == (job.setting, job.snapshot)
    return (workspace, workspace.generation) if is_same else None


@lru_cache(maxsize=1)
def _expansions(workspace: Workspace) -> SizedCache[Any]:
    """Each checks itself for a new `Db`, and so notes its inputs again."""
    return SizedCache(_EXPANDED_BYTES_KEPT)


def bind_run(workspace: Workspace, generation: int, paths: Sequence[str]) -> Bound | None:
    """With a new graph and new memos, so that the log holds all that the results rest on."""
    reads: Reads = {}
    recording = RecordingSources(workspace, reads)
    sources = cast(Sources, recording)
    graph = RecordingGraph(sources, workspace, reads)
    layout = Layout(sources, workspace.profile, graph)
    layout.expansions = _expansions(workspace)
    db = Binder(layout, reads)
    writer, unbound = ShardWriter(workspace.root, reads), []
    for number, path in enumerate(paths):
        db.trim(has_stored_facts=True, sources_kept=_SOURCES_KEPT)
        text = workspace.text(path)
        die_after(_SECONDS_A_FILE + _SECONDS_A_BYTE * len(text))
        seen, own_reads = list[str](), dict[str, int]()
        uses = uses_in(db, path, text)
        if suffix_of(path) not in DIALECT_SUFFIXES:
            file, view = db.file(path), graph.view(path)
            seen = [*view.sources, *graph.headers_in(view.headers)]
            own_reads = own_reads if file.reads is reads else file.reads
            workspace.let_go_of(path)
            db.weight += _MEMORY_A_USE * len(file.uses) * is_header(path)
        # An answer has notes on these, which only binding them gives.
        if db.cuts or workspace.why_unparsed(path) or may_be_misread(text):
            unbound.append(number)
            uses.clear()
        if db.cuts:
            db.cuts.clear()
            db.reset()  # or the next file would meet the cut in silence
        writer.add(text, uses, seen, own_reads)
        if workspace.generation != generation:
            return None
    db.reset()
    pieces, entries = writer.pieces()
    names = join_paths(stored(path, workspace.root) for path in paths)
    outside = recording.outside()
    is_sure = workspace.generation == generation
    return Bound(ShardRecord(pieces, names, unbound), entries, outside) if is_sure else None


def uses_in(db: Db, path: str, text: bytes) -> list[Use]:
    """In order."""
    if suffix_of(path) in DIALECT_SUFFIXES:
        uses = list(_in_dialect(db, path, text))
    else:
        uses = [*_in_cpp(db, db.file(path), text), *_unspelled_in(db, db.file(path))]
    return sorted(uses, key=lambda use: use[1].offset)


def _in_dialect(db: Db, path: str, text: bytes) -> Iterator[Use]:
    dialect = next((each for each in db.dialects if each.handles(path)), None)
    last: File | None = None
    for spot in spots_of(db, dialect, path, "") if dialect else ():
        if last and last is not spot.copies[0][0]:
            last.forget()
        last = spot.copies[0][0] if spot.snippet else None
        meaning, traits = spot.meaning(db, Sought(only_ids=True)), 0
        kinds = {symbol.kind for symbol in meaning.symbols}
        if kinds and kinds <= _SETTLED_LOCALS:
            continue
        word = text[spot.offset : word_around(text, spot.offset)[1]]
        if dialect and spot.snippet and (not kinds or kinds & _MEMBER_KINDS):
            name = word.decode(errors="replace")
            traits = _NO_MEMBER if is_parameter(dialect, path, spot.snippet, name) else 0
        for kind, own, others in _ALSO_NAMED:
            if (also := spot.meaning(db, Sought(kind, only_ids=True))) != meaning:
                traits |= others
                yield word, also, own
        yield word, meaning, traits


def _in_cpp(db: Db, file: File, text: bytes) -> Iterator[Use]:
    places = _places(file, text)
    uses, view, is_macro = file.uses, db.view(file), dict[str, bool]()
    macro, constructor, bound = Kind.MACRO, Kind.CONSTRUCTOR, Certainty.BOUND
    for at, index in places:
        if not (word := NAME.match(text, at)):
            continue
        if index == NONE:
            yield from ((word[0], each, 0) for each in unread_meanings(file, text, [at]))
            continue
        use, meaning, traits = uses[index], meaning_of(db, file, index, None, identify), 0
        symbols, is_open = meaning.symbols, use.target == NONE
        kind = symbols[0].kind if symbols else None
        if use.form in ACCESS_FORMS:
            traits = _ACCESS
        elif is_open and use.base is None:
            may_be_member = len(symbols) != 1 or kind in _MEMBER_KINDS
            traits = _NO_MEMBER if may_be_member and cannot_be_member(db, file, use) else 0
        if kind in TYPE_KINDS and (use.arguments is not None or names_constructors(file, use)):
            made = meaning_of(db, file, index, constructor, identify)
            if made != meaning:
                traits |= Trait.NOT_FOR_CONSTRUCTOR
                is_bound = made.certainty is bound
                for each in (
                    [made] if is_bound else as_instantiated(db, file, index, made, identify)
                ):
                    yield word[0], each, Trait.FOR_CONSTRUCTOR
        if symbols and is_open and kind is not macro:
            if use.name not in is_macro:
                is_macro[use.name] = bool(visible(db, Key.MACRO + use.name, view))
            if is_macro[use.name]:
                traits |= Trait.NOT_FOR_MACRO
                yield word[0], meaning_of(db, file, index, macro, identify), Trait.FOR_MACRO
        if meaning.certainty is bound:
            yield word[0], meaning, traits
        else:
            every = as_instantiated(db, file, index, meaning, identify)
            yield from ((word[0], each, traits) for each in every)


def _unspelled_in(db: Db, file: File) -> Iterator[Use]:
    for name, meaning in unspelled_in(db, file, EVERY_SORT):
        traits = Trait.LISTED_FIELD if meaning.form is Form.BRACED else 0
        yield unspelled_word(name).encode(), meaning, traits


def _places(file: File, text: bytes) -> list[tuple[int, int]]:
    """Each name's offset, with its use if it has one. Locals are left out: a search for one binds
    its body."""
    index_at, uses = file.load_all(), file.uses
    locals_ = {index for index, decl in enumerate(file.decls) if decl.kind in _SETTLED_LOCALS}
    places = [
        (at, index)
        for at, index in index_at.items()
        if (use := uses[index]).target not in locals_
        or use.form in ACCESS_FORMS
        or use.arguments is not None  # a macro may have its name
    ]
    places += [
        (word.start(), NONE)
        for word in NAME.finditer(searchable_code(text))
        if word.start() not in index_at and word[0] not in KEYWORDS
    ]
    return sorted(places)
