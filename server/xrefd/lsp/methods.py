"""Every request that the server answers."""

from typing import NamedTuple

from xrefd.lsp import (
    grouped,
    hierarchies,
    hover,
    navigation,
    params,
    program,
    references,
    rename,
    structure,
    symbols,
)
from xrefd.lsp.scheduler import Handler


class Method(NamedTuple):
    feature: str  # the setting that switches it off, if there is one
    shape: type[params.Request]
    handler: Handler


METHODS = {
    "textDocument/references": Method("references", params.References, references.references),
    "textDocument/definition": Method("definition", params.AtPosition, navigation.definition),
    "textDocument/declaration": Method("declaration", params.AtPosition, navigation.declaration),
    "textDocument/typeDefinition": Method(
        "typeDefinition", params.AtPosition, navigation.type_definition
    ),
    "textDocument/implementation": Method(
        "implementation", params.AtPosition, navigation.implementation
    ),
    "textDocument/documentLink": Method(
        "documentLink", params.OfDocument, navigation.document_links
    ),
    "textDocument/switchSourceHeader": Method(
        "switchSourceHeader", params.OfResource, navigation.counterpart
    ),
    "textDocument/hover": Method("hover", params.AtPosition, hover.hover),
    "textDocument/documentHighlight": Method(
        "documentHighlight", params.AtPosition, structure.highlight
    ),
    "textDocument/foldingRange": Method(
        "foldingRange", params.OfDocument, structure.folding_ranges
    ),
    "textDocument/selectionRange": Method(
        "selectionRange", params.AtPositions, structure.selection_ranges
    ),
    "textDocument/documentSymbol": Method(
        "documentSymbol", params.OfDocument, symbols.document_symbols
    ),
    "workspace/symbol": Method("workspaceSymbol", params.Search, symbols.workspace_symbols),
    "textDocument/prepareCallHierarchy": Method(
        "callHierarchy", params.AtPosition, hierarchies.prepare_calls
    ),
    "callHierarchy/incomingCalls": Method(
        "callHierarchy", params.OfItem, hierarchies.incoming_calls
    ),
    "callHierarchy/outgoingCalls": Method(
        "callHierarchy", params.OfItem, hierarchies.outgoing_calls
    ),
    "textDocument/prepareTypeHierarchy": Method(
        "typeHierarchy", params.AtPosition, hierarchies.prepare_types
    ),
    "typeHierarchy/supertypes": Method("typeHierarchy", params.OfItem, hierarchies.supertypes),
    "typeHierarchy/subtypes": Method("typeHierarchy", params.OfItem, hierarchies.subtypes),
    "textDocument/prepareRename": Method("rename", params.AtPosition, rename.prepare_rename),
    "textDocument/rename": Method("rename", params.Rename, rename.rename),
    "xrefd/references": Method("", params.GroupedReferences, grouped.references),
    "xrefd/search": Method("", params.Search, grouped.search),
    "xrefd/callers": Method("", params.Calls, program.callers),
    "xrefd/callees": Method("", params.Calls, program.callees),
    "xrefd/paths": Method("", params.Paths, program.paths),
    "xrefd/impact": Method("", params.Impact, program.impact),
    "xrefd/unused": Method("", params.OfProgram, program.unused),
}
