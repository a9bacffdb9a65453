"""The files under the root that are no part of the tree, which a search's filter may ask for."""

import os
from collections.abc import Callable, Iterator, Sequence

from xrefd.model.paths import prefix_of, relative
from xrefd.model.sources import is_source_name
from xrefd.workspace.roots import VCS_FOLDERS
from xrefd.workspace.workspace import Workspace


def unread_note(
    workspace: Workspace, folders: Sequence[str], is_asked_for: Callable[[str], bool]
) -> list[str]:
    """It names the first such file, since counting them would walk every build folder."""
    known = {*workspace.paths(), *workspace.skipped()}
    for path in _files(workspace, folders):
        if path not in known and is_asked_for(path):
            rule = (
                "ignored and excluded files are not read"
                if is_source_name(path)
                else "only C, C++, TableGen and GCC sources are read"
            )
            shown = relative(path, workspace.root)
            return [f"{rule}: files such as {shown} were not searched"]
    return []


def _files(workspace: Workspace, folders: Sequence[str]) -> Iterator[str]:
    for top in folders:
        for folder, inner, names in os.walk(top or workspace.root):
            workspace.check_cancelled()
            inner[:] = [] if workspace.shallow else sorted(set(inner).difference(VCS_FOLDERS))
            prefix = prefix_of(folder)
            yield from (prefix + name for name in sorted(names) if name not in VCS_FOLDERS)
