"""The reference table as a SCIP index. Workers write its documents, a shard at a time."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xrefd import __version__
from xrefd.features.program import scip_schema as scip
from xrefd.features.program.graph import Progress
from xrefd.features.program.scip_documents import documents
from xrefd.features.project import Project
from xrefd.model.errors import UserError
from xrefd.model.paths import child, is_within, parent_of, resolved
from xrefd.store.keys import reader_version
from xrefd.text import counted
from xrefd.workspace.machine import die_after
from xrefd.workspace.pool import Death, Pool
from xrefd.workspace.workspace import Recipe, Workspace

_MEGABYTES_A_WORKER = 250
_SECONDS_A_RUN = 1800  # of CPU


class Exported(NamedTuple):
    files: int
    notes: list[str]


def export_scip(project: Project, output: str, progress: Progress, workers: int) -> Exported:
    workspace, semantics = project.workspace, project.semantics
    tests = semantics.unparsed_tests()
    paths = [p for p in workspace.paths() if p not in tests and is_within(p, workspace.root)]
    runs, done = semantics.runs_of(paths), 0
    pool = Pool(reader_version(), workers, _MEGABYTES_A_WORKER)
    work = partial(_write_runs, workspace.recipe)
    try:
        with (
            _whole_or_not(output) as file,
            closing(pool.map(work, ([run] for run in runs), workspace.check_cancelled)) as results,
        ):
            file.write(_heading(workspace))
            for run, result in results:
                if result is None:
                    raise UserError("the files changed during the export: try again")
                if isinstance(result, Death):
                    raise UserError(f"a worker ended at or after {run[0]}: {result.reason}")
                file.write(result)
                progress(done := done + len(run), len(paths))
    finally:
        pool.end_idle()
    notes = [f"{path} was skipped: {why}" for path, why in workspace.skipped().items()]
    if tests:
        notes.append(f"left out: {counted(len(tests), 'standalone test program')}")
    return Exported(len(paths), notes + workspace.left_out)


def _heading(workspace: Workspace) -> bytes:
    index = scip.Index()
    index.metadata.tool_info.name, index.metadata.tool_info.version = "xrefd", __version__
    index.metadata.project_root = Path(workspace.root).as_uri()
    index.metadata.text_document_encoding = scip.UTF8
    return bytes(index.SerializeToString())


@lru_cache(maxsize=1)
def _opened(recipe: Recipe) -> Project:
    return Project(Workspace.like(recipe))


def _write_runs(recipe: Recipe, runs: Sequence[Sequence[str]]) -> list[bytes | None]:
    """None if a file changed meanwhile."""
    project = _opened(recipe)
    project.workspace.paths()
    generation = project.workspace.generation
    die_after(_SECONDS_A_RUN)
    written = [documents(project, run, lambda _: None) for run in runs]
    die_after(0)
    return [each if project.workspace.generation == generation else None for each in written]


@contextmanager
def _whole_or_not(path: str) -> Iterator[BinaryIO]:
    target = resolved(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise UserError(f"{path}: is not a regular file")
    try:
        folder = tempfile.TemporaryDirectory(".tmp", ".xrefd-", parent_of(target))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    with folder:
        with open(draft := child(folder.name, "index"), "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
