"""Every request that the server answers."""

from typing import NamedTuple

from lsprotocol import types

from xrefd.lsp import grouped, navigation, params, references
from xrefd.lsp.scheduler import Handler


class Method(NamedTuple):
    feature: str  # the setting that switches it off, if there is one
    shape: type[params.Request]
    handler: Handler


METHODS = {
    types.TEXT_DOCUMENT_REFERENCES: Method("references", params.References, references.references),
    types.TEXT_DOCUMENT_DEFINITION: Method("definition", params.AtPosition, navigation.definition),
    types.TEXT_DOCUMENT_DECLARATION: Method(
        "declaration", params.AtPosition, navigation.declaration
    ),
    "xrefd/references": Method("", params.GroupedReferences, grouped.references),
    "xrefd/search": Method("", params.Search, grouped.search),
}
