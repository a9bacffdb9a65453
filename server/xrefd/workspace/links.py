"""Which symbolic links a walk follows, so that it meets each file once."""

from collections.abc import Collection

from xrefd.model.paths import inside_any, is_within, joined, name_of, relative, resolved
from xrefd.model.sources import is_header
from xrefd.workspace.roots import is_too_wide


class Links:
    def __init__(self, roots: Collection[str]) -> None:
        self.met_elsewhere = set(roots)  # folders to pass over, as the walk would spell them
        self._roots = list(map(resolved, roots))
        self._folders = list(self._roots)
        self._files: set[str] = set()

    def leads_to_new_folder(self, link: str) -> bool:
        """It counts as walked from then on. What lies around a root is not the tree's."""
        target = resolved(link)
        is_around = any(is_within(root, target) for root in self._roots) or is_too_wide(target)
        if is_around or self._is_walked(target):
            return False
        below = inside_any(self._folders, [target])
        self.met_elsewhere.update(joined(link, relative(folder, target)) for folder in below)
        self._folders.append(target)
        return True

    def leads_to_new_file(self, link: str) -> bool:
        """To be asked once all the folders are known."""
        target = resolved(link)
        # Includes can reach a header under its other name only if that is listed.
        if is_header(link) and name_of(target) != name_of(link):
            return True
        is_met = target in self._files or self._is_walked(target)
        self._files.add(target)
        return not is_met

    def _is_walked(self, target: str) -> bool:
        return any(is_within(target, folder) for folder in self._folders)
