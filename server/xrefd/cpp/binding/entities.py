"""What the binder works with: files, their declarations, types, and the result of binding."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import TYPE_CHECKING, Final, NamedTuple, TypeAlias

from msgspec import Struct

from xrefd.cpp.binding.includes import View
from xrefd.model.dialects import Generated
from xrefd.model.facts import Decl, FileFacts, Flag, Scope, Site
from xrefd.model.symbols import RECORD_KINDS, Certainty, Container, Kind, Place, Symbol

if TYPE_CHECKING:
    from xrefd.cpp.binding.scopes import Surroundings


class Host(NamedTuple):
    """Where derived text, or a fragment that is included mid-file, stands."""

    file: "File"
    scope: int


class File:
    """A file's facts, with what has been worked out about them."""

    def __init__(self, path: str, facts: FileFacts, text: bytes | None = None) -> None:
        self.path = path  # for derived text, that of the file that it sees through
        self.facts = facts
        self.text = text  # if it is not that of the path
        self.uses, self.decls, self.scopes = facts.uses, facts.decls, facts.scopes
        self.host: Host | None = None
        self.top = 0  # the scope that stands for the host's
        self.origins: Callable[[int], tuple[Place, ...]] | None = None  # set for derived text
        self.is_library = False
        self.view: View | None = None
        self.wide_view: View | None = None
        self.entities: dict[int, Entity] = {}
        self.bindings: dict[int, Binding] = {}
        self.surroundings: dict[int, Surroundings] = {}
        self.qualified: dict[tuple[str, int], Surroundings] = {}  # of `A::f`, by `A` and its scope
        self.containers: dict[int, Container | None] = {}
        self.found: dict[tuple[object, ...], list[Entity]] = {}
        self.homes: dict[tuple[Kind, bool, str], str] = {}  # of its functions and variables
        self.tied: dict[int, tuple[list[Entity], tuple[Symbol, ...]]] = {}  # by the list's id
        self.twins: dict[tuple[object, ...], dict[tuple[str, ...], list[Entity]]] = {}
        self.nominated: dict[str, list[str]] = {}
        self.levels: dict[tuple[str, tuple[str, ...], bool], list[list[str]]] = {}
        self.definitions: dict[Entity, Entity | None] = {}  # of the classes only declared here
        self.expanded: dict[int, File | None] = {}  # by the start of the site
        self.sites_by_word: dict[str, dict[str, list[tuple[int, Site]]]] = {}  # by namespace
        self.parsed: dict[bytes, File] = {}
        self.macro_locals: dict[int, Entity | None] = {}
        self.symbol_ids: list[str] = []

    def forget(self) -> None:
        """Break the cycles, so that the memory is freed at once. The file stays usable."""
        for derived in (*self.expanded.values(), *self.parsed.values()):
            if derived is not None:
                derived.forget()
        for entity in self.entities.values():
            entity.canonical = entity.declared = None
        for memo in vars(self).values():
            if type(memo) is dict:
                memo.clear()

    def entity(self, index: int) -> "Entity":
        entity = self.entities.get(index)
        if entity is None:
            entity = self.entities[index] = Entity(self, self.decls[index])
        return entity


class Entity:
    """One declaration. There is one object for each, so identity is equality."""

    __slots__ = (
        *("canonical", "decl", "declared", "file", "generated"),
        *("kind", "qualified_name", "signature", "symbol"),
    )

    def __init__(self, file: File, decl: Decl) -> None:
        self.file, self.decl, self.kind = file, decl, decl.kind
        self.generated: Generated | None = None
        self.qualified_name: str | None = None
        self.symbol: Symbol | None = None
        self.canonical: Entity | None = None
        self.signature: tuple[str, ...] | None = None
        self.declared: tuple[Type | None, bool] | None = None  # its type, and is that a guess?

    @property
    def is_definition(self) -> bool:
        return bool(self.decl.flags & Flag.DEFINITION)

    @property
    def inner(self) -> Scope:
        return self.file.scopes[self.decl.inner]

    @property
    def home(self) -> Host:
        """The scope that it is written in."""
        file, scope = self.file, self.decl.scope
        return file.host if file.host and file.origins and scope == file.top else Host(file, scope)

    @property
    def owner(self) -> "Entity | None":
        file, scope = self.home
        return file.entity(file.scopes[scope].owner) if scope else None

    @property
    def is_member(self) -> bool:
        """Is it written in a class?"""
        file, scope = self.home
        return file.scopes[scope].kind in RECORD_KINDS

    @property
    def parameters(self) -> list["Entity"]:
        return [self.file.entity(index) for index in self.decl.parameters or ()]

    @property
    def template(self) -> list["Entity"]:
        return [self.file.entity(index) for index in self.decl.template or ()]

    @property
    def places(self) -> tuple[Place, ...]:
        if self.generated:
            return self.generated.symbol.origins
        if self.file.origins:
            return self.file.origins(self.decl.offset)
        if self.file.is_library:
            return ()
        return (Place(self.file.path, self.decl.offset, len(word_of(self.decl.name).encode())),)


def word_of(name: str) -> str:
    """The word by which a name is found in text."""
    if name.startswith("operator") and not name.isidentifier():
        return "operator"
    return name.removeprefix("~").partition("(")[0].strip()


class Shape(Enum):
    CLASS = auto()
    ENUM = auto()
    POINTER = auto()  # or an array; the argument is what it points to
    FUNCTION = auto()  # the arguments are its result, then its parameters
    BUILT_IN = auto()  # a constant too, as a template's argument may be
    NAMESPACE = auto()  # the name is its path
    PARAMETER = auto()  # of a template, and not substituted
    LIST = auto()  # `{a, b}`, or the types of a pack
    UNDECLARED = auto()  # only its name is known


CLASS, ENUM, POINTER, FUNCTION, BUILT_IN, NAMESPACE, PARAMETER, LIST, UNDECLARED = Shape


class Type(Struct, frozen=True, cache_hash=True):
    """References and `const` are left out: they do not change which member a name is."""

    shape: Shape
    name: str = ""
    entity: Entity | None = None
    arguments: tuple["Type | None", ...] = ()
    outer: "Type | None" = None  # the template instance that a nested class belongs to

    @property
    def first(self) -> "Type | None":
        return self.arguments[0] if self.arguments else None

    def __str__(self) -> str:
        arguments = [str(argument or "?") for argument in self.arguments]
        if self.shape is POINTER:
            return f"{arguments[0]} *"
        if self.shape is FUNCTION:
            return f"{arguments[0]} ({', '.join(arguments[1:])})"
        if self.shape is LIST:
            return ", ".join(arguments)
        name = self.name.removesuffix("::")
        return f"{name}<{', '.join(arguments)}>" if arguments else name


def pointer_to(target: Type | None) -> Type:
    return Type(POINTER, "", None, (target,))


def some_enum_in(scope: str) -> Type:
    """The type of a generated constant, whose enum has no known name."""
    return Type(ENUM, scope + "::")


# Template and macro parameters to their arguments, and a class to its instance.
Substitution: TypeAlias = Mapping[Entity, Type | None]
GENERIC: Final[Substitution] = MappingProxyType({})


class Binding:
    """What a use refers to. With no entities, `how` says where inference stopped."""

    __slots__ = (
        "certainty",
        "entities",
        "guessed",
        "how",
        "is_broken",
        "is_typed",
        "owner",
        "type",
    )

    def __init__(
        self,
        entities: list[Entity],
        how: str,
        certainty: Certainty = Certainty.BOUND,
        owner: Type | None = None,
    ) -> None:
        self.entities = entities  # several when they are declarations of one symbol, or tie
        self.how = how
        self.certainty = certainty
        self.owner = owner  # the class or namespace that the name was looked up in
        self.type: Type | None = None
        self.is_broken = False  # the owner is fully known, and has no such member
        self.is_typed = False
        self.guessed = False  # the type rests on a guess


def placeholder(file: File, name: str, kind: Kind) -> Entity:
    """An entity for a name that no file declares."""
    return Entity(file, Decl(name, kind, 0, 0, 0, 0, Flag.DEFINITION))
