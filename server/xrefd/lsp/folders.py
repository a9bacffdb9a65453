"""The trees that are open, and which of them answers for a file."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from itertools import permutations

from xrefd.lsp.client import Client
from xrefd.lsp.documents import Snapshot
from xrefd.lsp.folder import Folder, SharedProject, Turns
from xrefd.lsp.settings import Settings
from xrefd.model.paths import is_inside, is_within, parent_of
from xrefd.workspace.roots import find_project, is_too_wide
from xrefd.workspace.workspace import Workspace


class Folders:
    """The editor's workspace folders, and a guest for each open file that lies outside them.

    Only the analysis thread may use it, but for `note`.
    """

    def __init__(self, client: Client, turns: Turns, on_news: Callable[[], object]) -> None:
        self._client, self._turns, self._on_news = client, turns, on_news
        self._given: dict[str, Folder] = {}
        self._guests: dict[str, Folder] = {}
        self._hinted: set[tuple[str, str]] = set()
        self._snapshot: Snapshot = {}
        self._settings = Settings()
        self._news: deque[Collection[str]] = deque()
        self._has_client_events = client.can("workspace.didChangeWatchedFiles.dynamicRegistration")

    def __iter__(self) -> Iterator[Folder]:
        return iter([*self._given.values(), *self._guests.values()])

    def distinct(self) -> list[Folder]:
        """One for each set of trees that are searched as one."""
        return list({frozenset(folder.partners): folder for folder in self}.values())

    def set_roots(self, folders: Collection[str]) -> None:
        """A folder stands for its project, as on the command line, and a project inside another is
        part of that. The home folder is no project."""
        folders = [folder for folder in folders if not is_too_wide(folder)]
        opened = [*dict.fromkeys([*(find_project(f) or f for f in folders), *folders])]
        outermost = [r for r in opened if not any(is_inside(r, o) for o in opened)]
        for root in self._given.keys() - outermost:
            self._given.pop(root).stop()
        for root in outermost:
            if root not in self._given:
                self._configure(workspace := Workspace(root))
                self._given[root] = self._open(workspace)
            self._given[root].reopen([f for f in opened if is_within(f, root)])
            self._given[root].watcher.has_editor_events = (
                self._has_client_events and root in folders
            )

    def configure(self, settings: Settings) -> None:
        """The editor's settings are for its own folders. A guest is another project."""
        self._settings = settings
        for folder in self._given.values():
            self._configure(folder.workspace)
            folder.forget_spellings()
        for folder in self:
            folder.linker.switch(is_on=settings.link)
        self.follow(self._snapshot)

    def _configure(self, workspace: Workspace) -> None:
        workspace.use_profile(self._settings.profile)
        workspace.use_libraries(self._settings.libraries or None)

    def do_without_client_events(self) -> None:
        """For when the client turns out to send no file events."""
        self._has_client_events = False
        for folder in self:
            folder.watcher.has_editor_events = False

    def holding(self, path: str) -> tuple[Folder, str]:
        """The folder that answers for a file, and its spelling of the path."""
        holders = [(folder, own) for folder in self if (own := folder.spelling_of(path))]
        if holders:  # its own tree, then those that are joined with that, then a library's users
            return min(
                holders,
                key=lambda h: (h[0].workspace.in_library(h[1]), not is_inside(h[1], h[0].root)),
            )
        project = find_project(path)
        root = project or parent_of(path)
        if root not in self._guests:
            self._guests[root] = self._open(Workspace(root, shallow=project is None))
        return self._guests[root], self._guests[root].workspace.canonical(path)

    def show(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        for folder in self:
            folder.show(snapshot)

    def follow(self, snapshot: Snapshot) -> None:
        """After a file is opened or closed: guests come and go with their files."""
        self.show(snapshot)
        for path in snapshot:
            if not any(path in folder.buffers for folder in self):
                self.holding(path)
        given = {path for folder in self._given.values() for path in folder.buffers}
        for root, guest in list(self._guests.items()):
            if guest.buffers.keys() <= given:
                self._guests.pop(root).stop()

    def note(self, paths: Collection[str]) -> None:
        """The client says that these have changed on disk."""
        self._news.append(paths)
        self._on_news()

    def catch_up(self) -> None:
        """Take in all that the client and the system have told of."""
        news = {path for _ in range(len(self._news)) for path in self._news.popleft()}
        for folder in self:
            changed: set[str] = set()
            for path in news:
                if spelled := folder.spelling_of(path):  # a link counts, and so does its target
                    changed |= (
                        {spelled, path} if folder.workspace.selection.spans(path) else {spelled}
                    )
            if changed:
                folder.workspace.refresh(changed)
            folder.watcher.catch_up()

    def look(self) -> None:
        """Before a question: take in what nobody has told of yet, and join the trees that belong
        together."""
        for folder in self:
            folder.watcher.look()
        for one, other in permutations(self._given.values(), 2):
            if other not in one.partners:
                self._tie(one, other)
        for folder in self._given.values():
            folder.join_partners()

    def _tie(self, one: Folder, other: Folder) -> None:
        """Two checkouts of one project must stay apart, so only an include joins two trees."""
        tie = one.neighbours.tie_to(other.workspace)
        if tie and tie.is_sure:
            partners = one.partners | other.partners
            for folder in partners:
                folder.partners = partners
        elif tie and (one.root, other.root) not in self._hinted:
            self._hinted.add((one.root, other.root))
            self._client.show(
                f"{one.root} and {other.root} are searched apart, though the first includes"
                f" {tie.spelling} and only the second has it. To search them as one, name that"
                " header's folder under include_folders in .xrefd.toml"
            )

    def stop(self) -> None:
        for folder in self:
            folder.stop()
        self._given, self._guests = {}, {}

    def _open(self, workspace: Workspace) -> Folder:
        project = SharedProject(workspace, self._turns)
        folder = Folder(project, self._client, self._on_news)
        folder.show(self._snapshot)
        folder.linker.switch(is_on=self._settings.link)
        folder.start()
        return folder
