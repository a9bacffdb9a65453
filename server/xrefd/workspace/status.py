"""The state of a tree's index, and removing the cache."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from xrefd.model.errors import UserError
from xrefd.model.sources import Library
from xrefd.store.database import Store
from xrefd.store.location import cache_folder, cache_limit
from xrefd.workspace.workspace import Workspace


class Status(Struct, frozen=True):
    root: str
    profile: str  # the built-in one
    profile_file: str | None  # that extends it
    libraries: Sequence[Library]
    stage: Literal["none", "ready", "done"]
    files: int
    changed: int  # files that queries read from disk, because the index does not have them
    skipped: dict[str, str]
    problems: list[str]  # of the settings
    cache_path: str
    cache_bytes: int  # for all trees
    cache_limit: int


def status(workspace: Workspace) -> Status:
    view, store = workspace.view(), workspace.store
    is_done = all(segment.reader == workspace.reader for segment in view.index.segments)
    return Status(
        root=workspace.root,
        profile=workspace.profile.name,
        profile_file=workspace.profile.file.path if workspace.profile.file else None,
        libraries=workspace.libraries(),
        stage="none" if not view.has_index() else "done" if is_done else "ready",
        files=len(view.paths),
        changed=len(view.loose),
        skipped=workspace.skipped(),
        problems=workspace.check_settings(),
        cache_path=store.path,
        cache_bytes=store.size_on_disk(),
        cache_limit=cache_limit(),
    )


def clean() -> int:
    """Remove the indexes of all trees, which share their facts. Returns the bytes freed."""
    store = Store(cache_folder())
    size = store.size_on_disk()
    try:
        store.remove()
    except OSError as error:
        raise UserError(f"cannot remove {store.path}: {error.strerror}") from None
    return size
