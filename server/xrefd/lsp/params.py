"""What clients send, as far as the server reads it. msgspec checks it and names any fault."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

Token: TypeAlias = int | str
RoleName: TypeAlias = Literal["declaration", "definition", "read", "write", "call", "address"]
MAX_QUERY_LENGTH = 4096


class _Message(Struct, rename="camel", kw_only=True):
    pass


class Position(_Message):
    line: Annotated[int, Meta(ge=0)]
    character: Annotated[int, Meta(ge=0)]


class Range(_Message):
    start: Position
    end: Position


class Resource(_Message):
    uri: str


class Initialize(_Message):
    process_id: int | None = None
    root_path: str | None = None
    root_uri: str | None = None
    workspace_folders: list[Resource] | None = None
    capabilities: dict[str, Any] = {}
    initialization_options: Any = None


class Cancel(_Message):
    id: Token


class CancelProgress(_Message):
    token: Token


class OpenedDocument(Resource):
    text: str
    version: int | None = None
    language_id: str | None = None


class DidOpen(_Message):
    text_document: OpenedDocument


class ChangedDocument(Resource):
    version: int | None = None


class Change(_Message):
    text: str
    range: Range | None = None


class DidChange(_Message):
    text_document: ChangedDocument
    content_changes: list[Change]


class DidChangeFiles(_Message):
    changes: list[Resource]


class FolderChanges(_Message):
    added: list[Resource] = []
    removed: list[Resource] = []


class DidChangeFolders(_Message):
    event: FolderChanges


class DidChangeSettings(_Message):
    settings: Any = None


class Request(_Message, kw_only=True):
    work_done_token: Token | None = None
    partial_result_token: Token | None = None


class OfResource(Request):
    uri: str


class OfDocument(Request):
    text_document: Resource


class AtPosition(OfDocument):
    position: Position


class AtPositions(OfDocument):
    positions: list[Position]


class ReferenceContext(_Message):
    include_declaration: bool = True


class References(AtPosition):
    context: ReferenceContext | None = None


class GroupedReferences(AtPosition):
    roles: list[RoleName] | None = None
    library_uses: bool | None = None


class Rename(AtPosition):
    new_name: Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)]


class Search(Request):
    query: Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)]
    text_document: Resource | None = None
    roles: list[RoleName] | None = None
    library_uses: bool | None = None


class OfProgram(Request):
    text_document: Resource | None = None  # picks the tree
    within: list[str] = []  # the URIs of files and folders
    depth: Annotated[int, Meta(ge=1, le=100)] | None = None


class Calls(OfProgram):
    position: Position | None = None
    target: Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)] = ""
    roles: list[RoleName] = []
    wide: bool = False


class Paths(Calls, kw_only=True):
    to: Annotated[str, Meta(min_length=1, max_length=MAX_QUERY_LENGTH)]


class Impact(OfProgram, kw_only=True):
    diff: str


class ItemData(_Message):
    """What we put in an item, to know it again."""

    root: str | None = None
    id: str | None = None
    word: str | None = None  # empty for an item that is a file


class HierarchyItem(Resource):
    selection_range: Range
    data: ItemData | None = None


class OfItem(Request):
    item: HierarchyItem
