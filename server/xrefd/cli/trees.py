"""Which tree a command is about, and how its paths are shown."""

import os
from collections.abc import Sequence

from xrefd.cli.options import given_libraries, given_profile, given_root
from xrefd.model.errors import UserError
from xrefd.model.paths import absolute, is_within, joined, parts_of, resolved, way_to
from xrefd.model.sources import is_library_name
from xrefd.workspace.roots import find_project, is_too_wide
from xrefd.workspace.workspace import Workspace


def existing(path: str) -> str:
    try:
        os.stat(path)
    except OSError as error:
        raise UserError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    return path


def open_workspace(paths: Sequence[str] = ()) -> Workspace:
    if not given_root() and any(map(_may_be_of_library, paths)):
        here = _current_folder()
        user = _configured(Workspace(find_project(here) or here))
        of_library = [path for path in paths if user.library_of(user.canonical(path))]
        if len(of_library) == len(paths):
            return user
        paths = [path for path in paths if path not in of_library]
    return _configured(_workspace_for(paths))


def _may_be_of_library(path: str) -> bool:
    """A header that the current folder's project may include. It spares listing that project."""
    here, path = _current_folder(), absolute(path)
    if is_too_wide(here) or not os.path.isfile(path) or not is_library_name(path):
        return False
    project = find_project(here)
    if not (project or given_libraries() or "include" in parts_of(path)):
        return False
    return find_project(path) != project or not is_within(path, project or here)


def _configured(workspace: Workspace) -> Workspace:
    workspace.use_profile(given_profile())
    if workspace.named_profile and workspace.profile_problem:
        raise UserError(workspace.profile_problem)
    workspace.use_libraries(given_libraries())
    return workspace


def _workspace_for(paths: Sequence[str]) -> Workspace:
    """`--root`; else the project that holds the paths or the current folder; else that folder."""
    if root := given_root():
        return Workspace(root)
    here = _current_folder()
    start = os.path.commonpath([absolute(path) for path in paths]) if paths else here
    if root := find_project(start) or find_project(resolved(start)):
        return Workspace(root)
    if is_within(start, here) and not is_too_wide(here):
        return Workspace(here)
    if os.path.isdir(start):
        return Workspace(start)
    return Workspace(os.path.dirname(start), shallow=True)


class PathNames:
    """Paths that can be opened from the current folder: relative in the tree or below here."""

    def __init__(self, root: str) -> None:
        self._root, self._here = root, _current_folder()
        real_root = resolved(root)
        self._is_inside = is_within(self._here, real_root)
        if self._is_inside:  # the root may be spelled through a link
            self._here = joined(root, way_to(self._here, real_root))

    def __call__(self, path: str) -> str:
        is_near = is_within(path, self._here) or (self._is_inside and is_within(path, self._root))
        return way_to(path, self._here) if is_near else path


def _current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise UserError("the current folder no longer exists") from None
