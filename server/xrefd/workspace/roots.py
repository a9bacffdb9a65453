"""Which folder a file's project starts at."""

import os

from xrefd.config.profile import load_profile, profile_names
from xrefd.config.settings import SETTINGS_NAME
from xrefd.model.paths import absolute, child, folders_above, is_within, parent_of, resolved

VCS_FOLDERS = (".git", ".hg", ".svn", ".jj")


def find_project(start: str) -> str | None:
    """The root of the project that holds the file or folder; None for a lone file."""
    folders = project_folders(_folder_of(start))
    for markers in ((SETTINGS_NAME,), VCS_FOLDERS):
        for folder in folders:
            if _holds_any(folder, markers):
                return folder
    profiles = tuple(m for name in profile_names() for m in load_profile(name).markers)
    return next((folder for folder in reversed(folders) if _holds_any(folder, profiles)), None)


def find_root(start: str) -> str:
    """The project's root, or else the start's own folder."""
    return find_project(start) or _folder_of(start)


def project_folders(start: str) -> list[str]:
    """The folder and those above it, as far as they can be the root of a project."""
    return [folder for folder in (start, *folders_above(start)) if not is_too_wide(folder)]


def is_too_wide(folder: str) -> bool:
    """The home folder, those above it and the temporary folder are never walked."""
    real = resolved(folder)
    shared = (os.path.expanduser("~"), os.environ.get("TMPDIR") or "/tmp")
    return parent_of(real) == real or any(is_within(resolved(place), real) for place in shared)


def _folder_of(start: str) -> str:
    start = absolute(start)
    return start if os.path.isdir(start) else parent_of(start)


def _holds_any(folder: str, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(child(folder, name)) for name in names)
