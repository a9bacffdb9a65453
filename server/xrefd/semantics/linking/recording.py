"""Noting all that binding asks about the layout of a tree, and about what lies outside it."""

import gc
import json
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, cast

from xrefd.cpp.binding.includes import IncludeGraph, View
from xrefd.cpp.binding.reads import Read, Reads, note
from xrefd.model.facts import FileFacts, Include
from xrefd.model.paths import folded, name_in, name_of, prefix_of, shared_folder
from xrefd.model.sources import Sources, suffix_of
from xrefd.store.keys import digest
from xrefd.store.tables import Outside
from xrefd.workspace.reading import UNTRUSTED, read_source
from xrefd.workspace.workspace import Workspace

_Result = TypeVar("_Result")
_ROOT = "\1"  # stands for the root's prefix in what is stored
# Their answers are asked for again before the table is believed.
_ABOUT_OUTSIDE = frozenset(
    {"library_file", "library_files_in", "library_files_with_word", "may_have_libraries"}
    | {"prelude_of", "unbuilt_tables"}
)
# The setting covers these, or their callers note what they look for.
_COVERED = frozenset(
    {"root", "in_library", "is_ready", "check_cancelled", "derived", "keep_derived"}
    | {"exporters", "includers", "files_with_word", "has_word"}
    | {"has_commands", "search_path", "search_paths", "command_folders"}
    | {"include_folders", "set_folders"}
)


def stored(text: str, root: str) -> str:
    """A path or a read, as it is the same in every worktree."""
    return text.replace(prefix_of(root), _ROOT, 1)


def local(path: str, root: str) -> str:
    return prefix_of(root) + path[1:] if path[:1] == _ROOT else path


def answer_to(question: str, workspace: Workspace) -> bytes:
    """Asks a stored question again."""
    method, *arguments = json.loads(question)
    asked = [local(argument, workspace.root) for argument in arguments]
    return _digest_of(getattr(workspace, method)(*asked), workspace)


def _digest_of(answer: Any, workspace: Workspace) -> bytes:
    """The tree's own files are left out, since `Read.NAMED` tells of them. Candidates are sorted by
    path, so it matters which come before the tree's."""
    root = workspace.root
    if not isinstance(answer, bool):
        paths = [answer] if isinstance(answer, str) else answer or ()
        answer = [(stored(path, root), path < root) for path in paths if not workspace.holds(path)]
    return digest(json.dumps(answer).encode())


class RecordingSources:
    """Implements `Sources`. A method that it does not know is an error, never an unnoted input."""

    def __init__(self, workspace: Workspace, reads: Reads) -> None:
        self._workspace, self._reads = workspace, reads
        self._answers: dict[tuple[str, ...], Any] = {}
        vars(self).update({name: getattr(workspace, name) for name in _COVERED})

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method not in _ABOUT_OUTSIDE:
            raise AttributeError(method)
        return lambda *arguments: self._ask(method, *arguments)

    def outside(self) -> Outside:
        """All that has been taken from there so far."""
        workspace, found = self._workspace, Outside()
        for (method, *arguments), answer in self._answers.items():
            question = json.dumps([method, *(stored(each, workspace.root) for each in arguments)])
            found.answers[question] = _digest_of(answer, workspace)
        for read in self._reads:
            if read.startswith(Read.SEEN) and not workspace.holds(path := read[1:]):
                source = read_source(path, workspace.selection.codec)
                stamp = (
                    source.stamp if source and source.text == workspace.text(path) else UNTRUSTED
                )
                name = os.fsencode(stored(path, workspace.root))
                found.files[name] = stamp, workspace.content(path)
        return found

    def text(self, path: str) -> bytes:
        note(self._reads, Read.SEEN + path)
        return self._workspace.text(path)

    def facts(self, path: str) -> FileFacts:
        note(self._reads, Read.SEEN + path)
        return self._workspace.facts(path)

    def includes(self, path: str) -> Sequence[Include]:
        note(self._reads, Read.SEEN + path)
        return self._workspace.includes(path)

    def paths(self) -> Sequence[str]:
        note(self._reads, Read.INSIDE + "")
        return self._workspace.paths()

    def paths_in(self, folder: str) -> Sequence[str]:
        note(self._reads, Read.INSIDE + prefix_of(folder))
        return self._workspace.paths_in(folder)

    def paths_ending(self, endings: tuple[str, ...]) -> Sequence[str]:
        for ending in endings:
            note(self._reads, Read.ENDING + suffix_of(ending))
        return self._workspace.paths_ending(endings)

    def holds(self, path: str) -> bool:
        note(self._reads, Read.NAMED + folded(name_of(path)))
        return self._workspace.holds(path)

    def files_named(self, base_name: str) -> Sequence[str]:
        note(self._reads, Read.NAMED + folded(base_name))
        return self._workspace.files_named(base_name)

    def file_in(self, folder: str, spelling: str) -> str | None:
        note(self._reads, Read.NAMED + folded(name_in(spelling)))
        return cast(str | None, self._ask("file_in", folder, spelling))

    def commanded_files(self, spelling: str) -> Sequence[str]:
        note(self._reads, Read.NAMED + folded(name_in(spelling)))
        return cast(Sequence[str], self._ask("commanded_files", spelling))

    def portable(self, path: str) -> str:
        is_foreign = self._workspace.in_library(path)
        return str(self._ask("portable", path)) if is_foreign else self._workspace.portable(path)

    def apart(self, work: Callable[[Sources], _Result]) -> _Result:
        """This is a worker already, and has memory to use again."""
        result = work(cast(Sources, self))
        gc.collect(0)
        return result

    def _ask(self, *question: str) -> Any:
        if question not in self._answers:
            self._answers[question] = getattr(self._workspace, question[0])(*question[1:])
        return self._answers[question]


class RecordingGraph(IncludeGraph):
    """It must be as new as the log, since it notes only what it has yet to work out."""

    def __init__(self, sources: Sources, workspace: Workspace, reads: Reads) -> None:
        super().__init__(sources, workspace.profile)
        self._reads = reads

    def per_target(self) -> View:
        is_new, view = self._per_target is None, super().per_target()
        for path in self.headers_in(view.headers) if is_new else ():
            note(self._reads, Read.SEEN + path)
        return view

    def _naming(self, path: str) -> Iterator[str]:
        """The nearest come first, so a new includer beyond the last changes nothing."""
        name = folded(name_of(path))
        for other in super()._naming(path):
            note(self._reads, Read.INCLUDERS + shared_folder(path, other) + name)
            yield other
        note(self._reads, Read.INCLUDERS + name)
