"""The compilers' own languages, as the rest of xrefd sees them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from msgspec import Struct

from xrefd.model.spellings import Speller
from xrefd.model.symbols import Container, Kind, Occurrence, OutlineItem, Place, Role, Symbol


class GeneratedText(Protocol):
    """C++ declarations as a build would write them, such as one class."""

    key: str  # tells it from the tree's other texts
    namespace: str | None  # as "a::b::"; None if it stands wherever it is included
    source: str  # the file that it is made from

    @property
    def text(self) -> bytes: ...

    def origins(self, offset: int, length: int) -> tuple[Place, ...]:
        """Where a name in it comes from."""

    def symbol(
        self, namespace: str, name: str, kind: Kind, span: tuple[int, int], overload: str
    ) -> Symbol:
        """What it declares at this offset and length, when it stands in the namespace."""


class GeneratedTexts(Protocol):
    def folder_behind(self, spelling: str, includer: str) -> str | None:
        """The folder of the files that the build makes an included file from, if any."""

    def declaring(self, folder: str, name: str) -> Sequence[tuple[str, GeneratedText]]:
        """The folder's texts that declare the name in a namespace, each with that namespace.
        Misses must be cheap."""

    def nearest(self, namespace: str, name: str, path: str) -> GeneratedText | None:
        """The text of any folder that declares the name in this very namespace."""

    def with_member(self, folder: str, word: str) -> Iterable[GeneratedText]:
        """The folder's texts that may take this name of a member from its files."""

    def named(self, word: str, scopes: Sequence[str]) -> Iterable[GeneratedText]:
        """Those of any folder that may declare what a user means by the word in these scopes."""

    def copied(self, path: str, word: str) -> Iterable[tuple[Place, Container | None]]:
        """The places of the word in the file that some text may hold as they are written. An empty
        word stands for every name."""

    def at(
        self, path: str, offset: int, *, verbatim_only: bool
    ) -> Sequence[tuple[GeneratedText, int]]:
        """The texts that hold what is written at the place, and where they hold it."""


class Generated(Struct, frozen=True):
    """A C++ name that only a build declares."""

    symbol: Symbol  # the dialect's own symbol: `ARM::ADDri` and `def ADDri` are one
    type: str = ""  # in C++, of the variable or of the function's result, if known
    bases: tuple[str, ...] = ()  # in C++, when it names a class
    text: GeneratedText | None = None  # that declares it, which says more than the above

    @property
    def is_class(self) -> bool:
        return bool(self.bases) or self.symbol.kind is Kind.CLASS


class Snippet(Struct, frozen=True):
    """C++ inside a dialect's file: a block of code, or a name in a string."""

    start: int
    end: int
    container: Container | None
    context: str  # a C++ file of the tree: the snippet sees what that file sees
    # The C++ that the generator writes around it, such as "bool ARMDAGToDAGISel::f(SDNode *N) {"
    prefix: str = ""
    suffix: str = ""


class OwnUse(NamedTuple):
    """Of one of a dialect's symbols, in one of its files."""

    offset: int
    length: int
    role: Role
    symbol: Symbol


# Is this a generated name? Takes the scope (see `Dialect.generated`), the name and the C++ file.
GeneratedLookup: TypeAlias = Callable[[str, str, str], Generated | None]


class Dialect(Protocol):
    """One is built for each state of the tree. Building one reads nothing."""

    @property
    def texts(self) -> GeneratedTexts | None: ...

    @property
    def speller(self) -> Speller:
        """Its flags, messages and dotted names."""

    def handles(self, path: str) -> bool: ...

    def symbols_at(self, path: str, offset: int) -> Sequence[Symbol]:
        """What the name at the offset stands for: a `defm` stands for many records."""

    def symbols_named(self, qualified_name: str) -> Sequence[Symbol]:
        """Its symbols that a user may mean by this name, in its own or in C++ spelling."""

    def owns(self, symbol: Symbol) -> bool: ...

    def occurrences(self, symbol: Symbol, also_in: Sequence[str] = ()) -> Iterable[Occurrence]:
        """Those of one of its own symbols, in its own files, outside snippets. `also_in` names
        files of libraries to search."""

    def uses_in(self, path: str) -> Iterable[OwnUse]:
        """The same for every symbol that one file spells, less the undecided ones."""

    def cpp_names(self, symbol: Symbol) -> Sequence[str]:
        """The unqualified words under which C++ may know one of its symbols."""

    def generated(self, scope: str, name: str, path: str) -> Generated | None:
        """Asked, often, when C++ lookup in the file `path` finds nothing, so misses must be cheap.

        The scope is the qualified name of a namespace or class, as far as it is known
        ("llvm::ARM", or "ARM" when no file declares that), and "" for the global one.
        """

    def snippets(self, path: str, word: str = "") -> Sequence[Snippet]:
        """Given a word, it may leave out those that lack it."""

    def snippet_text(self, path: str, snippet: Snippet) -> bytes:
        """As C++, at the same length."""

    def include_links(self, path: str) -> Sequence[tuple[Place, str]]:
        """Each include that leads to a file, with that file."""

    def implementations(self, symbol: Symbol) -> Sequence[Place] | None:
        """Of any language's symbol, if its own conventions say what implements that."""

    def outline(self, path: str) -> Sequence[OutlineItem]: ...

    def describe(self, symbol: Symbol) -> str:
        """Its declaration, as source text."""

    def supertypes(self, symbol: Symbol) -> Sequence[Symbol]: ...

    def subtypes(self, symbol: Symbol) -> Sequence[Symbol]: ...

    def gaps(self, symbol: Symbol | None) -> Sequence[str]:
        """Why one of its symbols may lack definitions or C++ names, a line for each cause. With
        None, why a symbol may be missing from the files that questions have read so far."""

    def unlisted(self, symbol: Symbol) -> Sequence[str]:
        """The uses in or from its files that are not followed. The symbol may be one of C++."""
