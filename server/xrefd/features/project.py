"""A workspace, with what its names mean."""

from xrefd.semantics import Semantics
from xrefd.workspace.workspace import Workspace


class Project:
    def __init__(self, workspace: Workspace, *, uses_table: bool = True) -> None:
        self.workspace, self.semantics = workspace, Semantics(workspace, uses_table=uses_table)

    def trim(self) -> None:
        """To be called between files. A server lets other requests through here."""
        self.semantics.trim()

    def prepare(self, path: str) -> None:
        """Parse the file if that may take long, and `trim` while waiting."""
        self.workspace.prepare(path, self.trim)
