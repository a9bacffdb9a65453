"""One tree as it is now: files on disk, with unsaved buffers laid over them."""

import os
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from xrefd.cpp.syntax.includes import scan_includes
from xrefd.model.errors import Cancelled
from xrefd.model.facts import FileFacts, Include
from xrefd.model.paths import absolute, all_inside, as_in_tree, inside_any, parent_of
from xrefd.model.sources import DIALECT_SUFFIXES, Sources, is_test_program, suffix_of
from xrefd.store.compression import compress, decompress
from xrefd.store.database import Missing, Store
from xrefd.store.keys import derived_key, tree_key
from xrefd.store.location import cache_folder
from xrefd.text import word_offsets
from xrefd.workspace.configuration import Configuration, Selection
from xrefd.workspace.facts_cache import LARGEST_PARSE, FactsCache
from xrefd.workspace.files import Files, content_id
from xrefd.workspace.include_places import IncludePlaces
from xrefd.workspace.included import endings_of
from xrefd.workspace.marks import MarkScanner
from xrefd.workspace.reading import UNTRUSTED
from xrefd.workspace.roots import find_project, find_root, is_too_wide

if TYPE_CHECKING:
    from xrefd.store.records import Listing, TreeRecord
    from xrefd.workspace.lookups import Lookups
    from xrefd.workspace.view import TreeView

__all__ = ["Offer", "Recipe", "Workspace", "find_project", "find_root"]

_Answer = TypeVar("_Answer")
EVERYTHING = 1 << 30  # a count of changed files
_MOST_PATHS_TO_RECHECK = 10_000  # checking the whole tree is then as quick


class Offer(NamedTuple):
    """An index fresh from the indexer."""

    tree: "TreeRecord"
    selection: Selection
    checked_at: float  # it knows nothing of changes after this `time.monotonic()`


class Recipe(NamedTuple):
    """For another process to open the same tree, as it is on disk."""

    selection: Selection
    profile: str
    libraries: tuple[str, ...] | None
    cache_folder: str


class Workspace(IncludePlaces):
    """Implements `Sources`. One thread uses it; others may call `offer` and `open_paths`.

    A shallow workspace holds only the files directly in its root.
    """

    def __init__(
        self,
        root: str,
        *,
        shallow: bool = False,
        joined: tuple[Selection, ...] = (),
        cache: str = "",
    ) -> None:
        self.root = absolute(root)
        self.shallow = shallow or is_too_wide(self.root)
        self._joined = joined
        self.named_profile = ""
        self.named_libraries: Sequence[str] | None = None
        self.store = Store(cache or cache_folder())
        self.is_cancelled: Callable[[], bool] = bool
        self.on_stale: Callable[[int], object] = bool  # told how many files the index has missed
        self._generation = self._layout_generation = 0
        self._files = Files()
        self._includes: dict[str, Sequence[Include]] = {}
        self._loose_exports: dict[str, Collection[str]] = {}
        self._marks = MarkScanner(self.root, self._files)
        self._view: TreeView | None = None
        self._lookups: Lookups | None = None
        self._offers: deque[Offer] = deque(maxlen=1)
        self._unlisted: tuple[int, int, set[str]] = 0, 0, set()
        self._edited: dict[str, bytes | None] = {}
        self._refreshed_at: dict[str, float] = {}  # "" stands for every path
        self._configure()

    @classmethod
    def like(cls, recipe: Recipe) -> Self:
        root, shallow, *_ = selection = recipe.selection
        workspace = cls(root, shallow=shallow, joined=selection.joined, cache=recipe.cache_folder)
        workspace.use_profile(recipe.profile)
        workspace.use_libraries(recipe.libraries)
        return workspace

    @property
    def recipe(self) -> Recipe:
        libraries = None if self.named_libraries is None else tuple(self.named_libraries)
        return Recipe(self.selection, self.named_profile, libraries, parent_of(self.store.path))

    # What has changed

    @property
    def generation(self) -> int:
        """Grows when any answer may have changed. A query that finds a file changed under it
        makes it grow too, so an answer is sure only if this is the same before and after."""
        self._take_offer()
        return self._generation

    @property
    def layout_generation(self) -> int:
        """Grows when the set of files, the spellings of some file's includes, the settings, the
        index or a library change. An edit that only moves an include does not count."""
        self._take_offer()
        return self._layout_generation

    def take_edits(self) -> dict[str, bytes | None]:
        """The files that have changed since the last call, each with its text before that, if it
        is known. Nothing else has changed, unless `layout_generation` has."""
        edited, self._edited = self._edited, {}
        return edited

    def set_buffer(self, path: str, text: bytes, *, is_cpp: bool = True) -> None:
        """`is_cpp` matters for a file whose name does not tell its language."""
        buffers = self._files.buffers
        self._hold_text(path)
        buffers[path] = text
        (buffers.in_other_languages.discard if is_cpp else buffers.in_other_languages.add)(path)
        self._buffer_changed(path)

    def drop_buffer(self, path: str) -> None:
        if path in self._files.buffers:
            self._hold_text(path)
            del self._files.buffers[path]
            self._buffer_changed(path)

    def open_paths(self) -> Sequence[str]:
        return tuple(self._files.buffers)

    def refresh(self, paths: Iterable[str] | None = None) -> None:
        """Look again at these files and folders, or at everything. Other paths cost nothing."""
        named = None if paths is None else set(paths)
        is_cancelled, self.is_cancelled = self.is_cancelled, bool  # half a refresh would be wrong
        try:
            self._refresh(named)
        finally:
            self.is_cancelled = is_cancelled

    def join(self, trees: tuple[Selection, ...]) -> None:
        """Search these trees too, and no other further ones."""
        if trees != self._joined:
            self._joined = trees
            self._start_afresh()

    def use_profile(self, named: str) -> None:
        """A built-in profile or a file. It overrules that of the settings file."""
        if named != self.named_profile:
            self.named_profile = named
            self._start_afresh()

    def use_libraries(self, named: Sequence[str] | None) -> None:
        """They overrule those of the settings file."""
        if named != self.named_libraries:
            self.named_libraries = named
            self._start_afresh()

    def look_for_libraries(self) -> None:
        """Nothing tells of one that is installed."""
        if self._libraries and self._libraries.has_news():
            self._changed(layout=True)

    def offer(self, offer: Offer) -> None:
        """The workspace takes it up when it is next used."""
        self._offers.append(offer)

    @property
    def listing(self) -> "Listing | None":
        """None until a query has needed it."""
        self._take_offer()
        return self._view.listing if self._view else None

    @property
    def included(self) -> tuple[str, ...]:
        """`Listing.included`, for any thread."""
        view = self._view
        return view.listing.included if view else ()

    @property
    def settings_files(self) -> Sequence[str]:
        return self._configuration.files

    def unlisted_paths(self) -> Collection[str]:
        """The files that queries have read though the tree does not hold them."""
        shown = self._files.shown.keys()
        if self._view is None:
            return shown
        state, count, unlisted = self._unlisted  # a server asks before each answer
        if state != self._generation:
            count, unlisted = 0, set()
        unlisted |= {*islice(reversed(shown), len(shown) - count)} - self._view.members
        self._unlisted = self._generation, len(shown), unlisted
        return unlisted

    # What could not be used

    @property
    def problems(self) -> list[str]:
        """One line for each mistake in the settings files that have been read so far."""
        return self._configuration.problems

    @property
    def left_out(self) -> list[str]:
        """`problems`, in words for an answer."""
        return [f"{problem} (this is left out)" for problem in self.problems]

    def check_settings(self) -> list[str]:
        """`problems`, once every settings file has been read."""
        self.include_folders(self.root)
        return self.problems

    def skipped(self) -> dict[str, str]:
        """The files known to be unreadable or unparsable, and why. An index knows them all."""
        self._take_offer()
        known = self._view.skipped(self._facts.reader) if self._view else {}
        return dict(sorted((known | self._files.unreadable | self._facts.failures).items()))

    def skipped_with_word(self, word: str) -> dict[str, str]:
        """The skipped files that hold the word, or cannot be read to find out."""
        if not (skipped := self.skipped()):
            return skipped
        from xrefd.workspace.words import may_hold

        wanted = word.encode(errors="replace")
        buffers = self._files.buffers
        return {path: why for path, why in skipped.items() if may_hold(path, wanted, buffers)}

    def why_unparsed(self, path: str) -> str | None:
        """As far as is known without parsing it."""
        return self._facts.failures.get(path) or self._files.unreadable.get(path)

    def canonical(self, path: str) -> str:
        """The tree's own spelling of a path that may go through links, or be in another case."""
        own = as_in_tree(path, self.selection.roots)
        return (self.in_library(own) and self.library_files.file_at(own)) or own

    # Sources

    def paths(self) -> Sequence[str]:
        return self.view().paths

    def paths_in(self, folder: str) -> Sequence[str]:
        return all_inside(self.paths(), folder)

    def paths_ending(self, endings: tuple[str, ...]) -> Sequence[str]:
        return self.view().paths_ending(endings)

    def holds(self, path: str) -> bool:
        return path in self.view()

    def files_named(self, base_name: str) -> Sequence[str]:
        return self.view().files_named(base_name)

    def text(self, path: str) -> bytes:
        files = self._files
        text = files.texts.get(path)
        if text is not None:
            return text
        source = files.read(path)
        place = self._view and self._view.place_of(path)
        if place and UNTRUSTED != source.stamp == place[0].stamps[place[1]]:
            content = place[0].digest(place[1])
        else:
            content = content_id(source)
        if self._known_content(path) not in (None, content):  # and nobody has told us yet
            self.refresh([path])
        files.keep(path, source, content)
        return source.text

    def other_readings(self, path: str, *, lossy: bool = False) -> list[bytes]:
        """What the file's text may just as well be: nothing, unless its encoding was guessed."""
        return self._files.other_readings(path, lossy=lossy)

    def has_changed(self, path: str) -> bool:
        """Read the file again. If it is not what queries have seen, they see the new text now."""
        generation = self.generation
        if self.text(path) != self._files.read(path).text:
            self.refresh([path])
            return True
        return self.generation != generation

    def content(self, path: str) -> bytes:
        """Names the text that queries see. An indexed file need not be read for it."""
        if (content := self._known_content(path)) is None:
            self.text(path)
            return self._files.shown[path]
        return content

    def content_now(self, path: str) -> bytes:
        """Whatever queries have seen."""
        return content_id(self._files.read(path))

    def facts(self, path: str) -> FileFacts:
        facts = self._facts.kept.get(path)
        return self._get_facts(path, self.check_cancelled) if facts is None else facts

    def let_go_of(self, path: str) -> None:
        """Its facts, which have grown large."""
        self._facts.kept.drop(path)

    def prepare(self, path: str, meanwhile: Callable[[], None]) -> None:
        """Get the facts of a large file. `meanwhile` is called while another process parses it,
        and may use the workspace."""

        def poll() -> None:
            self.check_cancelled()
            meanwhile()

        is_large = len(self.text(path)) > LARGEST_PARSE and suffix_of(path) not in DIALECT_SUFFIXES
        if is_large and self._facts.kept.get(path) is None:
            self._get_facts(path, poll)

    def _get_facts(self, path: str, poll: Callable[[], None]) -> FileFacts:
        cache = self._facts
        content = self._files.shown[path] = self.content(path)
        if facts := cache.load(path, content) or cache.parse_here(path, self.text(path)):
            return facts
        content = self.content(path)  # reading it may have shown a change
        packed = cache.parse_apart(path, self.text(path), poll)
        if cache is not self._facts or content != self.content(path):
            return self._get_facts(path, poll)
        facts = cache.take(path, packed)
        if path not in self._files.buffers and path not in cache.failures:
            cache.save(path, content, packed)
        return facts

    def summarise_unparsed(
        self, paths: Iterable[str], summary_of: Callable[[FileFacts], _Answer]
    ) -> dict[str, _Answer]:
        """Workers parse the C and C++ files that none has tried, as one could crash or stall the
        parser. For each path that is left out of the result, ask `facts`."""
        texts = {
            path: self.text(path)
            for path in paths
            if suffix_of(path) not in DIALECT_SUFFIXES
            and not self._facts.is_known(path, self.content(path))
        }
        return self._facts.summarise_apart(texts, summary_of, self.check_cancelled)

    def includes(self, path: str) -> Sequence[Include]:
        found = self._includes.get(path)
        if found is None:
            found = self._indexed_includes(path)
        if found is None:
            found = scan_includes(self.text(path))
            if endings := endings_of(found):
                self._look_up(lambda _: self.view().note_included(path, endings))
            self._includes[path] = found
        return found

    def has_word(self, path: str, word: str) -> bool:
        return next(word_offsets(self.text(path), word.encode()), -1) >= 0

    def files_with_word(self, word: str, *, headers_only: bool = False) -> Sequence[str]:
        return self._look_up(lambda lookups: lookups.files_with_word(word, headers_only))

    def is_ready(self) -> bool:
        return self.includers("") is not None

    def is_done(self) -> bool:
        return self.exporters("") is not None

    def includers(self, base_name: str) -> Sequence[str] | None:
        return self._look_up(lambda lookups: lookups.includers(base_name))

    def exporters(self, key: str) -> Collection[str] | None:
        return self._look_up(lambda lookups: lookups.exporters(key))

    def marked(self, key: str) -> Sequence[str]:
        """The C and C++ files with one of the keys that text alone tells, less test programs."""
        paths = self.exporters(key)
        if paths is None:
            paths = self._marks.files_with(key, self.paths(), self.check_cancelled)
        return [path for path in paths if not is_test_program(path, self.root)]

    def derived(self, key: str) -> bytes | None:
        stored = self.store.get(derived_key(key))
        return stored and decompress(stored)

    def keep_derived(self, key: str, value: bytes) -> None:
        self.store.put({derived_key(key): compress(value)})

    def apart(self, work: Callable[[Sources], _Answer]) -> _Answer:
        from xrefd.workspace.remote_sources import work_apart

        return work_apart(self._facts.pool, self, work)

    def check_cancelled(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    # The index

    @property
    def reader(self) -> bytes:
        """Names the code and the macros that this tree's facts are read with."""
        return self._facts.reader

    @property
    def has_stored_facts(self) -> bool:
        """As far as is known without listing the tree."""
        segments = self._view.index.segments if self._view else ()
        return any(segment.reader == self.reader for segment in segments)

    def view(self) -> "TreeView":
        """The first call lists the tree, or checks its stored index against the disk."""
        if self._offers:
            self._take_offer()
        if self._view is None:
            from xrefd.workspace.view import TreeView

            buffers = self._files.buffers
            self._view = TreeView.open(self.selection, self.store, buffers, self.check_cancelled)
            for path, content in list(self._files.shown.items()):
                if (place := self._view.place_of(path)) and place[0].digest(place[1]) != content:
                    self._forget(path)
        return self._view

    def _look_up(self, ask: "Callable[[Lookups], _Answer]") -> _Answer:
        view = self.view()
        if self._lookups is None:
            from xrefd.workspace.lookups import Lookups

            self._lookups = Lookups(view, self, self._facts.reader, self._loose_exports)
        paths = view.paths
        try:
            return ask(self._lookups)
        except Missing:
            self._lose_index()
            return self._look_up(ask)
        finally:
            if view.paths is not paths:  # it has come upon included files
                self._changed(layout=True)

    def _indexed_includes(self, path: str) -> Sequence[Include] | None:
        if not self._view or not (place := self._view.place_of(path)):
            return None
        try:
            return self._view.index.includes(*place)
        except Missing:
            self._lose_index()
            return None

    def _lose_index(self) -> None:
        """Carry on without it. The files are the same, so what was answered so far stands."""
        self.store.delete([tree_key(repr(self.selection))])
        self._view = self._view and self._view.without_index()
        self._lookups = None
        self.on_stale(EVERYTHING)

    def _take_offer(self) -> None:
        if not self._offers:
            return
        tree, selection, checked_at = self._offers.pop()
        is_known = self._view and self._view.index.segments == tree.segments
        if is_known or selection != self.selection:
            return
        from xrefd.workspace.view import TreeView

        self._refreshed_at = {p: at for p, at in self._refreshed_at.items() if at >= checked_at}
        view = TreeView(selection, self.store, tree, self._files.buffers, self.check_cancelled)
        is_cancelled, self.is_cancelled = self.is_cancelled, bool
        try:
            if "" in self._refreshed_at:
                view.check_all()
            else:
                view.check_paths(self._refreshed_at)
        finally:
            self.is_cancelled = is_cancelled
        self._view = view
        self._forget_all()

    # Changes

    def _configure(self) -> None:
        joined = [tree.root for tree in self._joined]
        self._configuration = Configuration(
            self.root, joined, self.shallow, self.named_profile, self.named_libraries
        )
        self.profile_problem = self._configuration.profile_problem
        self.settings, self.profile = self._configuration.settings, self._configuration.profile
        globs = self.settings.include, self.settings.exclude
        self.selection = Selection(
            self.root,
            self.shallow,
            *globs,
            self.settings.encoding,
            self._joined,
            self._configuration.inner_libraries,
        )
        self._files.codec = self.settings.encoding
        self._facts = FactsCache(self.store, self.profile.macros)

    def _start_afresh(self) -> None:
        self._refreshed_at[""] = time.monotonic()
        self._configure()
        self._view = None
        self._forget_all()
        self.on_stale(EVERYTHING)

    def _refresh(self, named: set[str] | None) -> None:
        self._take_offer()
        self._refreshed_at.update(dict.fromkeys([""] if named is None else named, time.monotonic()))
        if len(self._refreshed_at) > _MOST_PATHS_TO_RECHECK:
            self._refreshed_at = {"": time.monotonic()}
        touches_settings = named is None or not named.isdisjoint(self.settings_files)
        if touches_settings and self._configuration.is_outdated():
            self._start_afresh()
            return
        for path in named or ():
            self._assume_shown(path)
        view, shown = self._view, self._files.shown
        paths_before = view and view.paths
        if named is None:
            suspects = view.check_all() if view else set()
            suspects.update(path for path in shown if not (view and view.place_of(path)))
        else:
            suspects = view.check_paths(named) if view else set()
            suspects |= named & shown.keys()
            folders = [path for path in named - suspects if not os.path.isfile(path)]
            suspects.update(inside_any(shown, folders))
        for path in suspects:
            self._compare(path)
        if view and view.paths is not paths_before:
            self._changed(layout=True)
        if missed := len(suspects) if view else EVERYTHING if named is None else len(named):
            self.on_stale(missed)

    def _hold_text(self, path: str) -> None:
        """So that `take_edits` has it."""
        if self._known_content(path) is not None:
            self.text(path)

    def _buffer_changed(self, path: str) -> None:
        self._take_offer()
        self._assume_shown(path)
        if view := self._view:
            paths_before = view.paths
            view.check_file(path)
            if view.paths is not paths_before:
                self._changed(layout=True)
        self._compare(path)

    def _assume_shown(self, path: str) -> None:
        """Lookups have shown an indexed file to queries, even if they never read it."""
        if self._view and (place := self._view.place_of(path)):
            self._files.shown.setdefault(path, place[0].digest(place[1]))
            if (includes := self._indexed_includes(path)) is not None:
                self._includes.setdefault(path, includes)

    def _compare(self, path: str) -> None:
        """Forget what is known of a file, unless its content is still the one that was shown."""
        shown = self._files.shown.get(path)
        if shown is None:
            self._forget(path)
            return
        source = self._files.read(path)
        content = content_id(source)
        if content != shown:
            self._edited.setdefault(path, self._files.texts.get(path))
            before = self._includes.get(path)
            after = scan_includes(source.text)
            is_rearranged = before is None or _spellings(before) != _spellings(after)
            self._forget(path, layout=is_rearranged or self.in_library(path))
            self._files.keep(path, source, content)
            self._includes[path] = after

    def _known_content(self, path: str) -> bytes | None:
        content = self._files.shown.get(path)
        if content is None and self._view and (place := self._view.place_of(path)):
            return place[0].digest(place[1])
        return content

    def _forget(self, path: str, *, layout: bool = True) -> None:
        self._files.forget(path)
        self._facts.forget(path)
        self._includes.pop(path, None)
        self._loose_exports.pop(path, None)
        self._marks.forget(path)
        self._changed(layout=layout)

    def _forget_all(self) -> None:
        self._files.forget_all()
        self._facts.kept.clear()
        self._facts.failures.clear()
        self._includes.clear()
        self._loose_exports.clear()
        self._marks = MarkScanner(self.root, self._files)
        self._changed(layout=True)

    def _changed(self, *, layout: bool) -> None:
        self._lookups = None
        self._generation += 1
        self._layout_generation += layout
        if layout:
            self._edited.clear()
            self._forget_places()


def _spellings(includes: Sequence[Include]) -> list[tuple[str, bool]]:
    return [(include.spelling, include.angled) for include in includes]
