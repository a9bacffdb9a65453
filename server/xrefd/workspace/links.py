"""Which symbolic links a walk follows, so that it meets each file once."""

import os
from collections.abc import Collection

from xrefd.model.sources import is_header
from xrefd.workspace.roots import is_too_wide


class Links:
    def __init__(self, roots: Collection[str]) -> None:
        self.met_elsewhere = set(roots)  # folders to pass over, as the walk would spell them
        self._roots = [_inside(os.path.realpath(root)) for root in roots]
        self._folders = list(self._roots)
        self._files: set[str] = set()

    def leads_to_new_folder(self, link: str) -> bool:
        """It counts as walked from then on. What lies around a root is not the tree's."""
        target = _inside(os.path.realpath(link))
        is_around = any(root.startswith(target) for root in self._roots) or is_too_wide(target)
        if is_around or target.startswith(tuple(self._folders)):
            return False
        below = (folder for folder in self._folders if folder.startswith(target))
        self.met_elsewhere.update(os.path.join(link, folder[len(target) : -1]) for folder in below)
        self._folders.append(target)
        return True

    def leads_to_new_file(self, link: str) -> bool:
        """To be asked once all the folders are known."""
        target = os.path.realpath(link)
        # Includes can reach a header under its other name only if that is listed.
        if is_header(link) and os.path.basename(target) != os.path.basename(link):
            return True
        is_met = target in self._files or target.startswith(tuple(self._folders))
        self._files.add(target)
        return not is_met


def _inside(folder: str) -> str:
    return os.path.join(folder, "")
