"""What one C or C++ file says, read from its bytes and the profile alone.

A file has three tables: scopes, declarations and uses. Entries refer to each other by index.
Types and expressions share one small language, `Term`, since the parser cannot tell them apart.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, Protocol, TypeAlias, TypeVar

from msgspec import Struct

from xrefd.model.symbols import Kind, Role

NONE: Final = -1  # no index


class Op(Struct, array_like=True, gc=False):
    """An operator or type constructor applied to terms. `binding.inference` lists them."""

    operator: str
    operands: list["Term"]


# An index into the file's uses; a built-in type, a number, "this" or "auto"; or an operator.
Term: TypeAlias = int | str | Op
OPAQUE: Final = "?"  # a term of which nothing is known


def is_deduced(term: Term | None) -> bool:
    """Is it `auto`, perhaps behind pointers and references?"""
    while isinstance(term, Op) and term.operands:
        term = term.operands[0]
    return term == "auto"


class Form:
    """How a name is written, which decides how it is looked up."""

    PLAIN: Final = 0  # `base`, if any, is its qualifier; "" is the global namespace
    SCOPE: Final = 1  # before `::` or in a list of bases, so a type or a namespace
    TAG: Final = 2  # after `struct`, `class`, `union` or `enum`
    DOT: Final = 3  # `base` is the receiver
    ARROW: Final = 4
    DECLARES: Final = 5  # `target` is what it declares
    INITIALISER: Final = 6  # in a constructor's list of initialisers
    MACRO: Final = 7  # in a directive, so only a macro will do
    LOOSE: Final = 8  # in text that did not parse, or that only a macro can give a meaning to


class Use(Struct, array_like=True, gc=False, omit_defaults=True):
    """One identifier in code. Every identifier outside comments and strings has one."""

    name: str
    offset: int
    scope: int
    form: int
    role: Role
    target: int = NONE  # the declaration, when the file alone settles it, as for a local
    base: Term | None = None
    arguments: list[Term] | None = None  # when it is called; the use then stands for the call
    template_arguments: list[Term] | None = None
    heads: int = NONE  # the out-of-line definition whose type, qualifier or name it is in


class Flag:
    DEFINITION: Final = 1
    STATIC: Final = 2
    INTERNAL: Final = 4  # in an anonymous namespace
    VIRTUAL: Final = 8
    CONST: Final = 16
    VARIADIC: Final = 32  # of a function, a macro or a parameter pack
    DEFAULTED: Final = 64  # a parameter with a default
    FRIEND: Final = 128
    SCOPED: Final = 256  # `enum class`
    EXPLICIT: Final = 512
    EXTERN: Final = 1024
    IN_BODY: Final = 2048  # declared inside a function or a macro
    C_LINKAGE: Final = 4096  # inside `extern "C"`


class Decl(Struct, array_like=True, gc=False, omit_defaults=True):
    name: str  # empty when it has none
    kind: Kind
    offset: int  # of the name
    start: int
    end: int
    scope: int  # where it is written
    flags: int = 0
    type: Term | None = None  # a function's result, an alias's target, a macro's expression
    inner: int = NONE  # the scope that it opens
    parameters: list[int] | None = None
    value: Term | None = None  # what `auto` is deduced from; a template parameter's default
    qualifier: Term | None = None  # the `A` of `void A::f() {}`
    template: list[int] | None = None  # its template parameters
    specialises: list[Term] | None = None
    undefined_at: int = NONE  # the offset of a macro's `#undef` in the same file


class Site(Struct, array_like=True, gc=False):
    """An `#include` or a macro call that stands among declarations, and so may make some."""

    start: int
    end: int
    is_include: bool
    name: str  # the header as spelled, or the macro


class Scope(Struct, array_like=True, gc=False, omit_defaults=True):
    """The file (scope 0), a namespace, class, enum, function or macro. Blocks are not scopes
    here: the names in them are settled while the file is read."""

    kind: Kind
    parent: int
    owner: int  # its declaration
    namespace: str  # the enclosing path, with `::` after each part: "llvm::ARM::"
    names: dict[str, list[int]] = {}  # the members of a class or an enum
    bases: list[Term] = []
    directives: list[Term] = []  # `using namespace`
    sites: list[Site] = []
    open_scopes: list[int] = []  # a class's plain enums and anonymous classes that hold sites


class Include(Struct, array_like=True, gc=False):
    spelling: str
    offset: int  # of the spelling
    angled: bool


class Key:
    """Prefixes of the keys of `FileFacts.exports`. The bare key is a qualified name."""

    MACRO: Final = "#"  # + name
    FORWARD: Final = "^"  # + qualified name: a class that is declared and not defined
    QUALIFIED: Final = "+"  # + name: a nested class's definition, as in `struct A::B {}`
    MEMBER: Final = "."  # + name: a member of any class
    DERIVES: Final = ":"  # + name: classes with a base of this name
    # These two list scopes, not declarations.
    DIRECTIVES: Final = "@"  # + namespace path: it holds `using namespace` there
    SITES: Final = "*"  # + namespace path: it holds sites there, or in a plain enum there


_Entry_co = TypeVar("_Entry_co", covariant=True)


class Table(Protocol[_Entry_co]):
    def __getitem__(self, index: int, /) -> _Entry_co: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Entry_co]: ...


class FileFacts(Protocol):
    """Facts fresh from the parser, or stored ones.

    Fresh facts read a function's body only when `use_at` or `complete` needs it, and then append
    to the tables. So indexes never change, but they differ between two readings of one file.
    """

    @property
    def scopes(self) -> Table[Scope]: ...
    @property
    def decls(self) -> Table[Decl]: ...
    @property
    def uses(self) -> Table[Use]: ...
    @property
    def exports(self) -> Mapping[str, Sequence[int]]:
        """What other files can look up, by `Key`. It does not depend on any body."""

    @property
    def errors(self) -> list[int]:
        """The offsets of parse errors."""

    @property
    def weight(self) -> int:
        """An estimate of their memory, in bytes."""

    def use_at(self, offset: int) -> int:
        """The use that starts at the offset, or NONE."""

    def complete(self) -> None:
        """Read every body that is still unread."""
