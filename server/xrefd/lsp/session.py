"""What an initialized server knows of its editor, kept up to date by notifications."""

from collections.abc import Callable, Iterable
from typing import Any

from lsprotocol import types

from xrefd import __version__
from xrefd.lsp import params
from xrefd.lsp.client import Client
from xrefd.lsp.connection import Connection, Json, RequestId
from xrefd.lsp.documents import Documents
from xrefd.lsp.methods import METHODS, Method
from xrefd.lsp.query import Query
from xrefd.lsp.scheduler import Scheduler
from xrefd.lsp.settings import Preferences
from xrefd.lsp.uris import path_of
from xrefd.model.paths import absolute


class Session:
    """Used by the thread that reads messages, so nothing here may take long."""

    def __init__(self, connection: Connection, request: params.Initialize) -> None:
        self.client = Client(connection, request.capabilities)
        self.scheduler = Scheduler(connection, self.client)
        self._connection, self._folders = connection, self.scheduler.folders
        self._documents = Documents(self.client.encoding)
        self._preferences = Preferences(self.client, request.initialization_options)
        self._preferences.on_change = self._pass_on_settings
        self._roots = _roots_of(request)
        self.scheduler.wants_names = lambda: self._preferences.settings.is_on("workspaceSymbol")
        self.notifications: dict[str, tuple[type[Any], Callable[[Any], object]]] = {
            types.INITIALIZED: (object, self._on_initialized),
            types.CANCEL_REQUEST: (params.Cancel, lambda given: self.scheduler.cancel(given.id)),
            types.WINDOW_WORK_DONE_PROGRESS_CANCEL: (
                params.CancelProgress,
                lambda given: self.scheduler.cancel_bar(given.token),
            ),
            types.TEXT_DOCUMENT_DID_OPEN: (params.DidOpen, self._on_open),
            types.TEXT_DOCUMENT_DID_CHANGE: (params.DidChange, self._on_change),
            types.TEXT_DOCUMENT_DID_SAVE: (params.OfDocument, self._on_save),
            types.TEXT_DOCUMENT_DID_CLOSE: (params.OfDocument, self._on_close),
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: (params.DidChangeFiles, self._on_files),
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: (
                params.DidChangeFolders,
                self._on_folders,
            ),
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: (
                params.DidChangeSettings,
                lambda given: self._preferences.changed(given.settings),
            ),
        }

    def introduction(self) -> Json:
        sync = types.TextDocumentSyncKind.Incremental.value
        capabilities = {
            "positionEncoding": self.client.encoding,
            "textDocumentSync": {"openClose": True, "change": sync, "save": {}},
            "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
            "experimental": {"xrefd": [name for name in METHODS if name.startswith("xrefd/")]},
        }
        return {
            "capabilities": capabilities | self._preferences.providers(),
            "serverInfo": {"name": "xrefd", "version": __version__},
        }

    def ask(self, request_id: RequestId, method: Method, request: params.Request) -> None:
        settings = self._preferences.settings
        if method.feature and not settings.is_on(method.feature):
            self._connection.reply(request_id, None)
            return
        snapshot = self._documents.snapshot()
        query = Query(request_id, request, self.client, settings, snapshot, self._folders)
        self.scheduler.ask(query, method.handler)

    def _on_initialized(self, _: object) -> None:
        self._pass_on_settings()
        self._open_roots()
        self._preferences.changed()
        if self.client.can("workspace.didChangeWatchedFiles.dynamicRegistration"):
            # Every path, since a folder that is moved or deleted may be the only event.
            self._register(
                types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
                {"watchers": [{"globPattern": "**/*"}]},
                lambda: self.scheduler.do(self._folders.do_without_client_events, is_barrier=False),
            )
        if self.client.can("workspace.didChangeConfiguration.dynamicRegistration"):
            self._register(types.WORKSPACE_DID_CHANGE_CONFIGURATION, {})

    def _register(
        self, method: str, options: Json, on_refusal: Callable[[], object] = bool
    ) -> None:
        registration = {"id": method, "method": method, "registerOptions": options}
        request = {"registrations": [registration]}
        self.client.ask(types.CLIENT_REGISTER_CAPABILITY, request, on_refusal=on_refusal)

    def _on_open(self, given: params.DidOpen) -> None:
        document = given.text_document
        self._documents.open(document.uri, document.version, document.text, document.language_id)
        self._follow_documents()

    def _on_change(self, given: params.DidChange) -> None:
        document = given.text_document
        self._documents.change(document.uri, document.version, given.content_changes)

    def _on_save(self, given: params.OfDocument) -> None:
        self._folders.note(_paths([given.text_document]))

    def _on_close(self, given: params.OfDocument) -> None:
        self._documents.close(given.text_document.uri)
        self._follow_documents()

    def _on_files(self, given: params.DidChangeFiles) -> None:
        self._folders.note(_paths(given.changes))

    def _on_folders(self, given: params.DidChangeFolders) -> None:
        removed = _paths(given.event.removed)
        self._roots = [root for root in self._roots if root not in removed]
        self._roots += _paths(given.event.added)
        self._open_roots()
        self._follow_documents()

    def _pass_on_settings(self) -> None:
        settings = self._preferences.settings
        self.scheduler.do(lambda: self._folders.configure(settings))

    def _open_roots(self) -> None:
        roots = list(self._roots)
        self.scheduler.do(lambda: self._folders.set_roots(roots))

    def _follow_documents(self) -> None:
        snapshot = self._documents.snapshot()
        self.scheduler.do(lambda: self._folders.follow(snapshot), is_barrier=False)


def _roots_of(request: params.Initialize) -> list[str]:
    if request.workspace_folders:
        return _paths(request.workspace_folders)
    if request.root_uri:
        return _paths([params.Resource(request.root_uri)])
    return [absolute(request.root_path)] if request.root_path else []


def _paths(resources: Iterable[params.Resource]) -> list[str]:
    return [path for resource in resources if (path := path_of(resource.uri))]
