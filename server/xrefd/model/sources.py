"""What analysis needs to know about a tree. The workspace provides it."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol, TypeVar

from xrefd.model.facts import FileFacts, Include
from xrefd.model.languages import FILE_KINDS
from xrefd.model.paths import PathPattern, starting_with
from xrefd.model.search_path import SearchPath

C_SUFFIXES = frozenset({".c", ".m"})
MODULE_SUFFIXES = (".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".mpp", ".mxx")
SOURCE_SUFFIXES = C_SUFFIXES.union(
    {".cc", ".cpp", ".cxx", ".c++", ".cp", ".mm", ".cu", ".hip", ".ino"},
    MODULE_SUFFIXES,
)
HEADER_SUFFIXES = frozenset({".h", ".hh", ".hpp", ".hxx", ".h++", ".hp", ".cuh"}).union(
    {".inc", ".inl", ".ipp", ".tcc", ".tpp", ".txx", ".def"}
)
CPP_SUFFIXES = SOURCE_SUFFIXES | HEADER_SUFFIXES
DIALECT_SUFFIXES = frozenset(FILE_KINDS)
LISTED_SUFFIXES = CPP_SUFFIXES | DIALECT_SUFFIXES
LIST_SUFFIXES = (".def", ".inc")  # of files that macros turn into declarations

_Result = TypeVar("_Result")
_NO_HEADERS = SOURCE_SUFFIXES | DIALECT_SUFFIXES
_SYSTEM_HEADER = re.compile(r"[^/]*|(?:sys|bits|linux|asm|net\w*|arpa|mach\w*)/.*")
_LIBRARY_SUFFIXES = (*HEADER_SUFFIXES, ".td")
_TEST_FOLDER = PathPattern(r"/(?:tests?|testsuite|unittests?|Inputs|testdata)/")


def is_source_name(path: str) -> bool:
    """Does the file count by its name alone?"""
    return path[path.rfind(".") :].lower() in LISTED_SUFFIXES


def suffix_of(path: str) -> str:
    """The suffix in lower case, but `.C` and `.M` are C++ by GCC's convention. A file of no known
    kind is read only if it is known to be code, and then as a fragment."""
    suffix = path[path.rfind(".") :]
    if suffix in LISTED_SUFFIXES:
        return suffix
    if suffix in (".C", ".M"):
        return ".cc"
    return suffix.lower() if suffix.lower() in LISTED_SUFFIXES else ".inl"


def is_header(path: str) -> bool:
    return path[path.rfind(".") :].lower() not in _NO_HEADERS


def is_of_system(include: Include) -> bool:
    return include.angled and _SYSTEM_HEADER.fullmatch(include.spelling) is not None


def is_library_name(path: str) -> bool:
    """Is it named as the files are that libraries offer?"""
    return path.endswith(_LIBRARY_SUFFIXES)


def is_test(path: str, root: str) -> bool:
    """Test suites hold copies of real headers, and thousands of unrelated programs."""
    return _TEST_FOLDER.search(path, len(root)) is not None


def is_test_program(path: str, root: str) -> bool:
    return not is_header(path) and is_test(path, root)


def outside_tests(paths: Sequence[str], root: str) -> list[str]:
    """Of sorted paths. A test suite is passed over in one step."""
    found, at = [], 0
    while at < len(paths):
        if suite := _TEST_FOLDER.search(paths[at], len(root)):
            at += len(starting_with(paths, paths[at][: suite.end()]))
        else:
            found.append(paths[at])
            at += 1
    return found


class Library(NamedTuple):
    """An include folder whose files are read, but are not the tree's."""

    folder: str
    name: str  # with its version, as in "LLVM 19"; empty if it is of no known family
    why: str  # it was chosen
    is_fallback: bool = False  # the system's own, which holds all manner of packages


class Sources(Protocol):
    """One state of a tree, with unsaved buffers laid over it.

    Every answer is right with no index at all. The tree is not listed until a call needs that.
    """

    @property
    def root(self) -> str: ...

    def paths(self) -> Sequence[str]:
        """Every C, C++ and dialect file, sorted."""

    def paths_in(self, folder: str) -> Sequence[str]:
        """Those at any depth below it. A result outlives more changes than one from `paths`."""

    def paths_ending(self, endings: tuple[str, ...]) -> Sequence[str]:
        """The same for endings, each of which holds a whole suffix."""

    def holds(self, path: str) -> bool:
        """Is it among `paths`? No index speaks for any other file, such as a library's header."""

    def files_named(self, base_name: str) -> Sequence[str]:
        """The paths with this last part, sorted. Where file names fold case, it does too."""

    def text(self, path: str) -> bytes:
        """The clean text; empty when the file is gone or was skipped."""

    def facts(self, path: str) -> FileFacts:
        """The facts of `text(path)`, read as C or C++."""

    def includes(self, path: str) -> Sequence[Include]:
        """Cheaper than facts: it needs no parse."""

    def has_word(self, path: str, word: str) -> bool:
        """Unlike what is taken from `text`, the answer outlives most edits to the file."""

    def files_with_word(self, word: str, *, headers_only: bool = False) -> Sequence[str]:
        """The files that may hold the whole word, sorted: all that do, and perhaps a few more."""

    def is_ready(self) -> bool:
        """Does the index know words and includes?"""

    def includers(self, base_name: str) -> Sequence[str] | None:
        """The files that may include a header with this last part; None if not yet indexed."""

    def exporters(self, key: str) -> Collection[str] | None:
        """The files whose `exports` may hold the key; None if not yet indexed. Test programs may
        be missing."""

    def include_folders(self, path: str) -> Sequence[str]:
        """All folders of its compile command or of a neighbour's, and then `set_folders`."""

    def set_folders(self, path: str) -> Sequence[str]:
        """The `include_folders` of the settings that hold for the file."""

    def has_commands(self) -> bool:
        """Is there a compile database?"""

    def search_path(self, path: str, *, or_neighbours: bool = False) -> SearchPath | None:
        """That of the file's compile command."""

    def search_paths(self) -> Sequence[SearchPath]:
        """Those of all commands, which takes reading each of them once."""

    def command_folders(self) -> Sequence[str]:
        """Every include folder that some command names, in the order of the commands."""

    def commanded_files(self, spelling: str) -> Sequence[str]:
        """Every file that the spelling, which has no `./`, names from one of those folders."""

    def file_in(self, folder: str, spelling: str) -> str | None:
        """A file of the tree or outside it, by its one path, whichever links lead to it."""

    def libraries(self) -> Sequence[Library]:
        """Those that the user named, and those that were found for the tree's includes."""

    def may_have_libraries(self) -> bool:
        """Cheaper than `libraries`, which may search the tree."""

    def library_file(self, spelling: str, folder: str = "") -> str | None:
        """What an include names in the libraries, or from a folder outside the tree. A file has
        one path, whichever links lead to it."""

    def library_files_in(self, folder: str) -> Sequence[str]:
        """The headers and TableGen files directly in a folder outside the tree, sorted."""

    def library_files_with_word(self, word: str) -> Sequence[str]:
        """Whether or not the tree includes them. The system's own headers are left out."""

    def prelude_of(self, path: str) -> Sequence[str]:
        """The headers that a library's header counts on its users to have included."""

    def unbuilt_tables(self) -> Sequence[str]:
        """The TableGen files of the libraries that lack the headers which a build makes of them."""

    def in_library(self, path: str) -> bool:
        """Is it outside the tree, and so read-only? Cheap."""

    def portable(self, path: str) -> str:
        """A file's name for ids and keys, which is the same wherever the tree and its libraries
        are: `lib/Pass.cpp`, or `<llvm/Pass.h>`."""

    def derived(self, key: str) -> bytes | None:
        """What `keep_derived` stored. The key must hash everything that the value depends on."""

    def keep_derived(self, key: str, value: bytes) -> None: ...

    def apart(self, work: Callable[["Sources"], _Result]) -> _Result:
        """Do work that needs much memory in another process, if one can be had. The work and its
        result are pickled."""

    def check_cancelled(self) -> None:
        """Raise `Cancelled` if the running query is no longer wanted. Cheap."""
