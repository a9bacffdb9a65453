"""Small trees written as one string, with places marked in the text: no counted columns.

`--- path` starts a file; text before the first is `main.cpp`. `«label:word»` marks a word.
After the label, `@function` names the enclosing function, `=role` the role, `~` says that the
use is only likely and `?` that it is undecided: `«size@grow=write:Size»`. With `+` the use is
implicit, and nothing is asked from it. `|how` ends a role: `«v=write|push_back:v»`.
"""

import re
import threading
from functools import cache
from textwrap import dedent
from typing import NamedTuple
from unittest import mock

from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.symbols import Certainty
from xrefd.semantics import Depth, analysis, link
from xrefd.semantics.linking import linker, whole_files
from xrefd.workspace.indexer import Indexer
from xrefd.workspace.pool import Pool
from xrefd.workspace.workspace import Workspace

IS_QUICK_RUN = False
_MARK = re.compile(r"«(\w+)(?:@([^:=~?+»]+))?(?:=([\w| <>,]+))?([~?]?\+?):([^»]+)»")
_CERTAINTY = {"": Certainty.BOUND, "~": Certainty.LIKELY, "?": Certainty.UNDECIDED}


class Mark(NamedTuple):
    path: str
    offset: int
    line: int  # from 0
    column: int  # in bytes, from 0
    word: str
    function: str | None
    role: str | None
    certainty: Certainty
    is_implicit: bool


def write_tree(root, fixture):
    """Write the files without their marks; return {label: [Mark]}."""
    first, *parts = re.split(r"^--- (.+)\n", dedent(fixture).lstrip("\n"), flags=re.MULTILINE)
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    marks = {}
    for name, text in ({"main.cpp": first} if first.strip() else {}).items() | files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_MARK.sub(r"\5", text).encode())
        for found in _MARK.finditer(text):
            before = _MARK.sub(r"\5", text[: found.start()]).encode()
            position = len(before), before.count(b"\n"), len(before.rpartition(b"\n")[2])
            signs = _CERTAINTY[found[4].rstrip("+")], "+" in found[4]
            mark = Mark(str(path), *position, found[5], found[2], found[3], *signs)
            marks.setdefault(found[1], []).append(mark)
    return {label: sorted(found, key=lambda mark: mark[:2]) for label, found in marks.items()}


def open_tree(root, fixture):
    """A project on the fixture, and its marks."""
    marks = write_tree(root, fixture)
    return Project(Workspace(str(root))), marks


def db_of(project):
    return project.semantics._now.db


def check(root, fixture):
    """The marks of one label are all the uses of one symbol, asked from any that is bound: first
    with no index, then with one, and then, but for a quick run, from the reference table."""
    project, marks = open_tree(root, fixture)
    assert marks, "the fixture has no marks"
    _check_marks(project, marks)
    _check_marks(indexed(Project(Workspace(str(root)))), marks)
    if IS_QUICK_RUN:
        return
    with mock.patch.object(analysis, "FILES_WORTH_THE_TABLE", 0):
        with mock.patch.object(linker, "Pool", InProcess):
            assert link(Workspace(str(root)), lambda done, total: None, 1) is not None
        _check_marks(Project(Workspace(str(root))), marks)


class InProcess:
    """Stands for the linker's pool, since starting a worker takes longer than a test."""

    def __init__(self, *_):
        whole_files._opened.cache_clear()

    def map(self, work, batches, poll):
        for batch in batches:
            yield from zip(batch, work(batch), strict=True)

    def end_idle(self):
        whole_files._opened.cache_clear()


class _KeptPool(Pool):
    """Starting a worker takes longer than a test, so only the pool's timer ends an idle one."""

    def end_idle(self):
        if threading.current_thread() is not threading.main_thread():
            super().end_idle()


_kept_pool = cache(_KeptPool)


def indexed(project):
    with mock.patch("xrefd.workspace.indexer.Pool", _kept_pool):
        Indexer(project.workspace).run()
    assert project.workspace.is_done()
    return project


def _check_marks(project, marks):
    for label, uses in marks.items():
        expected = [(_shown(project, use), use.certainty.label) for use in uses]
        asked = [use for use in uses if use.certainty is Certainty.BOUND and not use.is_implicit]
        assert asked, f"{label} has no bound mark to ask from"
        for place in asked:
            symbols = project.semantics.symbols_at(place.path, place.offset)
            found = find_references(project, symbols[0], depth=Depth.LISTS).occurrences
            rows = [(_shown(project, row), row.certainty.label) for row in found]
            assert rows == expected, f"{label} from {_shown(project, place)}: {rows} != {expected}"
            for use, row in zip(uses, found, strict=True):
                function = row.container and row.container.name
                assert use.function in (None, function), f"{_shown(project, use)} in {function}"
                told = f"{row.role.label}|{row.how or ''}"
                assert use.role in (None, row.role.label, told), f"{_shown(project, use)}: {told}"
                assert use.is_implicit == row.is_implicit, _shown(project, use)


def _shown(project, place):
    before = project.workspace.text(place.path)[: place.offset].split(b"\n")
    name = place.path.removeprefix(project.workspace.root + "/")
    return f"{name}:{len(before)}:{len(before[-1]) + 1}"
