"""What one C or C++ file says, read from its bytes and the profile alone.

A file has three tables: scopes, declarations and uses. Entries refer to each other by index.
Its *interface* is what other files can see. A *body* is read apart, and changes nothing outside it.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Final, Protocol, TypeVar

from msgspec import Struct

from xrefd.model.symbols import Kind, Role
from xrefd.model.terms import Term

NONE: Final = -1  # no index


class Form(IntEnum):
    """How a name is written, which decides how it is looked up."""

    PLAIN = 0  # `base`, if any, is its qualifier; `GLOBAL` is the global namespace
    SCOPE = 1  # before `::` or in a list of bases, so a type or a namespace
    TAG = 2  # after `struct`, `class`, `union` or `enum`
    DOT = 3  # `base` is the receiver
    ARROW = 4
    DECLARES = 5  # `target` is what it declares
    INITIALISER = 6  # in a constructor's list of initialisers
    MACRO = 7  # in a directive, so only a macro will do
    LOOSE = 8  # in text that did not parse, or that only a macro can give a meaning to
    # The rest spell no name. `base` is the first operand, or what is initialised.
    OPERATOR = 9  # named as its function is; also `delete` and `co_await`
    RANGE = 10  # the colon of a `for`; the one argument is the type of the loop's variable
    BRACED = 11  # `{arguments}`
    DIRECT = 12  # `name(arguments)`, or a variable with no initialiser
    COPIED = 13  # `name = argument` and `return argument`
    CAST = 14  # of its argument, to a reference


ACCESS_FORMS = frozenset({Form.DOT, Form.ARROW})
TYPE_FORMS = frozenset({Form.SCOPE, Form.TAG})
UNSPELLED_FORMS = frozenset(form for form in Form if form >= Form.OPERATOR)


class Use(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    """One identifier in code. Every identifier outside comments and strings has one. So has each
    operator and initialiser that may call a function or change an object, which `use_at` lacks."""

    name: str
    offset: int
    scope: int
    form: Form
    role: Role  # by the syntax alone
    target: int = NONE  # the declaration, when the file alone settles it, as for a local
    base: Term | None = None
    arguments: tuple[Term, ...] | None = None  # when it is called; the use then stands for the call
    user: int = 0  # how far on the use is that has it as its `base` or among its `arguments`
    template_arguments: tuple[Term, ...] | None = None
    heads: int = NONE  # the out-of-line definition whose type, qualifier or name it is in


class Flag(IntEnum):
    """Bits. An `IntFlag` would make each test ten times as slow."""

    DEFINITION = 1
    STATIC = 2
    INTERNAL = 4  # in an anonymous namespace
    VIRTUAL = 8
    CONST = 16
    VARIADIC = 32  # of a function, a macro or a parameter pack
    DEFAULTED = 64  # a parameter with a default, or a function that is `= default`
    FRIEND = 128
    SCOPED = 256  # `enum class`
    EXPLICIT = 512
    EXTERN = 1024
    IN_BODY = 2048  # declared inside a function or a macro
    C_LINKAGE = 4096  # inside `extern "C"`
    MUTABLE = 8192
    HIDDEN = 16384  # a field that is not public
    GETTER = 32768  # a method that is not `const`, and only returns a value
    FORWARDS = 65536  # a template that makes its first argument from its parameters


class Decl(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    name: str  # empty when it has none
    kind: Kind
    offset: int  # of the name
    start: int
    end: int
    scope: int  # where it is written
    flags: int = 0
    type: Term | None = None  # a function's result, an alias's target, a macro's number
    inner: int = NONE  # the scope that it opens
    parameters: tuple[int, ...] | None = None
    value: Term | None = (
        None  # what an `auto` variable is deduced from; a template parameter's default
    )
    qualifier: Term | None = None  # the `A` of `void A::f() {}`
    template: tuple[int, ...] | None = None  # its template parameters
    specialises: tuple[Term, ...] | None = None
    undefined_at: int = NONE  # the offset of a macro's `#undef` in the same file
    ordinal: int = 0  # how many namesakes its scope declares before it


class Site(Struct, frozen=True, array_like=True, gc=False):
    """An `#include` or a macro call that stands among declarations, and so may make some."""

    start: int
    end: int
    is_include: bool
    name: str  # the header as spelled, or the macro


class Scope(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    """The file (scope 0), a namespace, class, enum, function or macro. Blocks are not scopes
    here: the names in them are settled while the file is read. But the rest of a block after a
    `using namespace` is one, with the same owner as the function's."""

    kind: Kind
    parent: int
    owner: int  # its declaration
    namespace: str  # the enclosing path, with `::` after each part: "llvm::ARM::"
    names: dict[str, list[int]] = {}  # the members of a class or an enum
    bases: tuple[Term, ...] = ()
    directives: list[Term] = []  # `using namespace`
    sites: list[Site] = []
    open_scopes: list[int] = []  # a class's plain enums and anonymous classes that hold sites
    macro_statements: list[int] = []  # a function's uses that may be macros which declare for it


class Include(Struct, frozen=True, array_like=True, gc=False):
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
    IN_NAMESPACE: Final = "&"  # + name: a function of any named namespace
    GUIDE: Final = "<"  # + qualified name: a class's deduction guides
    GETTER: Final = "="  # + name: a getter that is defined outside its class
    # These two list scopes, not declarations.
    DIRECTIVES: Final = "@"  # + namespace path: it holds `using namespace` there
    SITES: Final = "*"  # + namespace path: it holds sites there, or in a plain enum there
    # These list nothing, and are told from the whole text: see `syntax/marks`.
    PASTES: Final = "%"  # + `get#` or `#Node`: a macro pastes this to its argument
    BINDS_PARTS: Final = "["  # it has a structured binding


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
        """What other files can look up, by `Key`. No body is parsed for it."""

    @property
    def errors(self) -> list[int]:
        """The offsets of parse errors."""

    @property
    def weight(self) -> int:
        """An estimate of their memory, in bytes."""

    def use_at(self, offset: int) -> int:
        """The use that starts at the offset, or NONE."""

    def value_of_body(self, owner: int) -> Term | None:
        """What a macro stands for, or what a function with a deduced result returns."""

    def complete(self) -> None:
        """Read every body that is still unread."""

    def load_all(self) -> Mapping[int, int]:
        """The same, for one who is about to touch nearly every use. Returns them by offset.
        The tables may be replaced by quicker ones."""
