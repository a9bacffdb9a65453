"""Our kinds of symbol, as the nearest that the client knows."""

from lsprotocol.types import SymbolKind

from xrefd.lsp.client import Client
from xrefd.model.symbols import Kind

_KINDS = {
    Kind.MEMBER: SymbolKind.Field,
    Kind.ENUMERATOR: SymbolKind.EnumMember,
    Kind.FUNCTION: SymbolKind.Function,
    Kind.METHOD: SymbolKind.Method,
    Kind.CONSTRUCTOR: SymbolKind.Constructor,
    Kind.CLASS: SymbolKind.Class,
    Kind.STRUCT: SymbolKind.Struct,
    Kind.UNION: SymbolKind.Struct,
    Kind.ENUM: SymbolKind.Enum,
    Kind.ALIAS: SymbolKind.Class,
    Kind.TEMPLATE_PARAMETER: SymbolKind.TypeParameter,
    Kind.NAMESPACE: SymbolKind.Namespace,
    Kind.MACRO: SymbolKind.Constant,
    Kind.RECORD: SymbolKind.Object,
    Kind.MULTICLASS: SymbolKind.Interface,
}
# For a client that lists no kinds, and so knows only those of the first protocol.
_OLDER = {
    SymbolKind.EnumMember: SymbolKind.Constant,
    SymbolKind.Struct: SymbolKind.Class,
    SymbolKind.TypeParameter: SymbolKind.Class,
    SymbolKind.Object: SymbolKind.Variable,
}


def symbol_kind(kind: Kind, client: Client, capability: str = "textDocument.documentSymbol") -> int:
    found = _KINDS.get(kind, SymbolKind.Variable)
    if found in _OLDER and found.value not in client.listed(f"{capability}.symbolKind.valueSet"):
        found = _OLDER[found]
    return found.value
