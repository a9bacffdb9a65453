"""A name of one of GCC's languages, and the C++ names that come of it."""

from msgspec import Struct

from xrefd.gcc.syntax.records import Family, Word
from xrefd.model.symbols import Kind, Place

MEMBER = "."  # leads a C++ name that is a member of the structures of options


class Definition(Struct, frozen=True, array_like=True, gc=False):
    family: Family
    name: str
    kind: Kind
    path: str
    offset: int
    length: int
    cpp_names: tuple[str, ...] = ()
    type: str = ""  # in C++

    @property
    def place(self) -> Place:
        return Place(self.path, self.offset, self.length)


class FileDefinitions:
    """Collects the definitions of one file."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.found: list[Definition] = []

    def add(
        self,
        family: Family,
        kind: Kind,
        word: Word,
        *cpp_names: str,
        name: str = "",
        type: str = "",
    ) -> None:
        """Its name is the word as written, unless another is given."""
        self.found.append(
            Definition(
                family,
                name or word.text,
                kind,
                self._path,
                word.offset,
                word.length,
                cpp_names,
                type,
            )
        )
