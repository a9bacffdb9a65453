"""What the preprocessor needs to know about the tree."""

from collections.abc import Sequence
from typing import Protocol


class MacroHost(Protocol):
    """An expansion depends on nothing but the answers to these calls."""

    def text(self, path: str) -> bytes: ...

    def resolve_include(self, spelling: str, angled: bool, from_path: str) -> Sequence[str]:
        """Several paths for a header that the build makes from them; none if it is missing."""

    def find_macro(self, name: str, from_path: str) -> tuple[str, int] | None:
        """The path and the offset of the name in a `#define` that the file can see."""
