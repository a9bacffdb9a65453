"""Every use in many files at once: from the reference table, or bound now as linking would."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from xrefd.model.meanings import BoundFiles, Group
from xrefd.semantics.analysis import FILES_WORTH_THE_TABLE, Analysis
from xrefd.semantics.linking.freshness import linkable
from xrefd.semantics.linking.shards import Shard, ShardWriter, Trait
from xrefd.semantics.linking.whole_files import uses_in
from xrefd.store.database import Missing

_FILES_A_RUN = 40


def unparsed_tests(now: Analysis) -> set[str]:
    """The test programs that linking leaves out. With no index they cannot be told."""
    workspace = now.workspace
    try:
        return {*workspace.paths()} - {*linkable(workspace)} if workspace.is_ready() else set()
    except Missing:
        return set()


def runs_of(now: Analysis, paths: Sequence[str]) -> list[tuple[Shard | None, list[str]]]:
    """Those of one run are best read together."""
    table = now.linked(FILES_WORTH_THE_TABLE * len(paths))
    by_shard: dict[Shard | None, list[str]] = {}
    for path in paths:
        shard = table.shard_of(path) if table else None
        by_shard.setdefault(shard, []).append(path)
    left = iter(by_shard.pop(None, []))
    return [
        *by_shard.items(),
        *((None, r) for r in iter(lambda: [*islice(left, _FILES_A_RUN)], [])),
    ]


def bound_files(
    now: Analysis, paths: Sequence[str], on_files: Callable[[int], None], *, with_lists: bool
) -> Iterator[BoundFiles]:
    """`on_files` is told how many more are done, and may ask other questions."""
    for shard, run in runs_of(now, paths):
        try:
            found = _stored(shard, run) if shard else _bound_now(now, run, on_files)
        except Missing:
            found = _bound_now(now, run, on_files)
        else:
            on_files(len(run) if shard else 0)
        yield found._replace(groups=list(_plain(found.groups, with_lists)))


def _plain(groups: list[Group], with_lists: bool) -> Iterator[Group]:
    """A row that is kept for a macro's sake repeats the other symbols of its place."""
    special = int(Trait.FOR_MACRO | (0 if with_lists else Trait.LISTED_FIELD))
    for word, symbols, rows in groups:
        if len(kept := [row for row in rows if not row.traits & special]) < len(rows):
            of_macro = [row for row in rows if row.traits & Trait.FOR_MACRO]
            yield from [(word, symbols[-1:], of_macro)] * bool(of_macro)
        if kept:
            yield word, symbols, kept


def _stored(shard: Shard, run: list[str]) -> BoundFiles:
    wanted = set(run)
    numbers = {number for number, path in enumerate(shard.paths) if path in wanted}
    return BoundFiles(shard.paths, list(shard.groups(numbers)), shard.container_finder())


def _bound_now(now: Analysis, run: list[str], on_files: Callable[[int], None]) -> BoundFiles:
    workspace, writer = now.workspace, ShardWriter(now.workspace.root, {})
    for path in run:
        workspace.prepare(path, lambda: on_files(0))
        text = workspace.text(path)
        writer.add(text, uses_in(now.db, path, text), (), ())
        now.trim()
        on_files(1)
    return BoundFiles(run, list(writer.groups()), writer.container_of)
