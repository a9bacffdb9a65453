"""Rename. A refusal is an error reply, which editors show to the user."""

from itertools import groupby

from pygls.exceptions import JsonRpcContentModified

from xrefd.features import rename as renaming
from xrefd.features.rename_places import refusal_for
from xrefd.lsp import params
from xrefd.lsp.connection import Json
from xrefd.lsp.query import Query
from xrefd.model.symbols import LOCAL_KINDS


def prepare_rename(query: Query, request: params.AtPosition) -> Json:
    path, offset = query.cursor(request)
    symbol, place = renaming.renamable_at(query.project, path, offset)
    return {"range": query.range(place), "placeholder": symbol.name}


def rename(query: Query, request: params.Rename) -> Json:
    path, offset = query.cursor(request)
    query.title = f"Renaming to {request.new_name}"
    if query.attempts == 1:
        _look_for_unreported_changes(query, path, offset)
    project, new_name = query.project, request.new_name
    symbol = renaming.renamable_at(project, path, offset).symbol
    found = renaming.rename(project, symbol, new_name, query.on_file, query.client.encoding)
    if found.doubts and not _can_confirm(query):
        raise refusal_for(project, found)
    doubts = dict(found.doubts)
    edits = {
        path: [
            {"range": query.range(place), "newText": new_name}
            | ({"annotationId": doubts[place]} if place in doubts else {})
            for place in in_file
        ]
        for path, in_file in groupby(sorted([*found.places, *doubts]), key=lambda at: at.path)
    }
    if not query.client.can("workspace.workspaceEdit.documentChanges"):
        return {"changes": {query.uri(path): changes for path, changes in edits.items()}}
    # With its version, the editor refuses an edit to a buffer that has been typed in since.
    versions = {path: buffer.version for path, buffer in query.folder.buffers.items()}
    annotations = {
        why: {
            "label": f"Uses of {symbol.name} that are {why}",
            "description": "Each may be something else of the same name.",
            "needsConfirmation": True,
        }
        for why in doubts.values()
    }
    return ({"changeAnnotations": annotations} if annotations else {}) | {
        "documentChanges": [
            {
                "textDocument": {"uri": query.uri(path), "version": versions.get(path)},
                "edits": changes,
            }
            for path, changes in edits.items()
        ]
    }


def _can_confirm(query: Query) -> bool:
    annotations = query.client.capability("workspace.workspaceEdit.changeAnnotationSupport")
    return annotations is not None and query.client.can("workspace.workspaceEdit.documentChanges")


def _look_for_unreported_changes(query: Query, path: str, offset: int) -> None:
    """News of a file that was saved a moment ago may be on its way, and it may hold a new use."""
    if renaming.renamable_at(query.project, path, offset).symbol.kind not in LOCAL_KINDS:
        query.project.workspace.refresh()
    if not query.is_sure():
        raise JsonRpcContentModified("files have changed")  # the request is tried again
