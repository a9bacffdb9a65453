"""What binding works with: files, their declarations, types, and the result of binding."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import IntEnum, auto
from functools import cache
from types import MappingProxyType
from typing import Any, Final, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from xrefd.cpp.binding.includes import View
from xrefd.cpp.binding.reads import Reads
from xrefd.model.containers import container
from xrefd.model.dialects import Generated, GeneratedText, GeneratedTexts
from xrefd.model.facts import NONE, Decl, FileFacts, Flag, Scope, Site
from xrefd.model.symbols import RECORD_KINDS, Certainty, Container, Kind, Place, Symbol, word_of

Typed: TypeAlias = tuple["Type | None", bool]  # and does it rest on a guess?
_DEFINITION = int(Flag.DEFINITION)


class Host(NamedTuple):
    """Where derived text, or a fragment that is included mid-file, stands."""

    file: "File"
    scope: int


class Built(NamedTuple):
    """What a file of generated declarations is made from."""

    text: GeneratedText
    start: int  # of that text, after the namespaces that were opened for it
    namespace: str


class Output(NamedTuple):
    """An include of a file that the build has not made."""

    includer: str
    spelling: str


# By the folder that they are made from
Outputs: TypeAlias = dict[tuple[GeneratedTexts, str], list[Output]]


class Surroundings(NamedTuple):
    classes: tuple["Type", ...]  # and enums, innermost first
    namespace: str
    nominated: tuple[str, ...] = ()  # by directives inside functions
    macro: "Entity | None" = None  # whose body this is
    enums: tuple["Type", ...] = ()  # whose enumerators `using enum` brings in
    is_open: bool = False  # a method of a class that was not found


class SeenMacros(NamedTuple):
    """The definitions of one name."""

    own: list["Entity"]
    others: list["Entity"]
    lasting: list["Entity"]  # of the others, nearest first


class File:
    """A file's facts, with the memos that go when the `Db` lets go of it."""

    def __init__(
        self, path: str, facts: FileFacts, reads: Reads, text: bytes | None = None
    ) -> None:
        self.path = path  # for derived text, that of the file that it sees through
        self.facts = facts
        self.uses, self.decls, self.scopes = facts.uses, facts.decls, facts.scopes
        self.reads = reads  # where the names that are looked up for it are noted
        self.text = text  # if it is not that of the path
        self.host: Host | None = None
        self.top = 0  # the scope that stands for the host's
        self.origins: Callable[[int], tuple[Place, ...]] | None = None  # set for derived text
        self.built: Built | None = None
        self.is_library = self.is_placed = False
        self.view: View | None = None
        self.wide_view: View | None = None
        self.symbol_ids: list[str] = []
        self.memos = FileMemos()

    def load_all(self) -> Mapping[int, int]:
        """See `FileFacts.load_all`."""
        facts = self.facts
        index_at = facts.load_all()
        self.uses, self.decls, self.scopes = facts.uses, facts.decls, facts.scopes
        return index_at

    def forget(self) -> None:
        """Break the cycles, so that the memory is freed at once. The file stays usable."""
        memos, self.memos = self.memos, FileMemos()
        for derived in memos.derived():
            if derived is not None:
                derived.forget()

    def share_lookups(self, host: "File") -> None:
        """All text that is derived for one file, and declares no class, finds the same names."""
        own, shared = self.memos, host.memos.of_derived or FileMemos()
        host.memos.of_derived = shared
        own.found, own.absent, own.levels = shared.found, shared.absent, shared.levels
        own.macros_seen, own.built = shared.macros_seen, shared.built

    def share_reads(self, reads: Reads) -> None:
        self.reads = reads
        for derived in filter(None, self.memos.derived()):
            derived.share_reads(reads)

    def container(self, scope: int) -> Container | None:
        known = self.memos.containers
        if scope not in known:
            known[scope] = container(self.facts, scope)
        return known[scope]

    def entity(self, index: int) -> "Entity":
        entity = self.memos.entities.get(index)
        if entity is None:
            entity = self.memos.entities[index] = Entity(self, self.decls[index], index)
        return entity


class FileMemos(Struct):
    """Each belongs to the query of the same name."""

    name: str = ""  # in ids
    entities: dict[int, "Entity"] = {}
    # By use
    bindings: dict[int, "Binding"] = {}
    types: dict[int, Typed] = {}
    # By scope
    surroundings: dict[int, Surroundings] = {}
    containers: dict[int, Container | None] = {}
    ways: dict[int, str] = {}
    # By the file's own entities
    declared: dict["Entity", Typed] = {}
    qualified_names: dict["Entity", str] = {}
    canonical: dict["Entity", "Entity"] = {}
    signatures: dict["Entity", tuple[str, ...]] = {}
    overload_keys: dict["Entity", tuple[str, tuple[str, ...]]] = {}
    symbols: dict["Entity", Symbol] = {}
    described: dict["Entity", Symbol] = {}
    # What the file sees
    found: dict[tuple[object, ...], list["Entity"]] = {}
    absent: set[tuple[object, ...]] = set()
    macros_seen: dict[tuple[str, bool], "SeenMacros"] = {}
    definitions: dict["Entity", "Entity | None"] = {}
    alternatives: dict["Entity", list["Entity"]] = {}
    in_qualifier: dict[tuple[str, int], Surroundings] = {}
    nominated: dict[str, list[str]] = {}
    levels: dict[tuple[str, tuple[str, ...], bool], list[list[str]]] = {}
    homes: dict[tuple[Kind, bool, str], str] = {}
    twins: dict[tuple[object, ...], dict[tuple[str, ...], list["Entity"]]] = {}
    tied: dict[tuple[int, object], tuple[list["Entity"], tuple[Symbol, ...]]] = {}  # by `id`
    # What macros and builds make for it
    of_derived: "FileMemos | None" = None
    expanded: dict[int, "File | None"] = {}  # by the start of the site
    parsed: dict[bytes, "File"] = {}
    sites_by_word: dict[str, dict[str, list[tuple[int, Site]]]] = {}
    generated: dict[tuple[str, str], "Entity"] = {}
    built: dict[tuple[str, ...], "Entity | None"] = {}
    outputs: Outputs | None = None
    # `macro_calls` and `unfolding`
    macros: dict[tuple[str, bool], "Entity | None"] = {}
    no_macros: set[bytes] = set()
    traits: dict["Entity", Any] = {}
    calls: dict[Hashable, Any] = {}  # by the function
    macro_declared: dict[int, frozenset[str]] = {}  # by scope
    unfolded: dict[tuple[object, ...], Any] = {}
    macro_locals: dict[tuple[int, str], "Entity"] = {}
    summaries: dict[Hashable, Any] = {}  # what its macros, methods and classes amount to
    # `overloaded_operators`, `construction` and `instantiations`
    operators: dict[tuple[object, ...], "Binding"] = {}
    conversions: dict[tuple["Type", "Type | None", bool], "Binding | None"] = {}
    instantiations: dict[tuple["Entity", int], Any] = {}

    def derived(self) -> list["File | None"]:
        unfolded = (each and each.file for each in self.unfolded.values())
        return [*self.expanded.values(), *self.parsed.values(), *unfolded]


class Entity:
    """One declaration. There is one object for each, so identity is equality."""

    __slots__ = (
        *("decl", "file", "generated", "generated_name"),
        *("index", "is_definition", "kind", "made_by"),
    )

    def __init__(self, file: File, decl: Decl, index: int = NONE) -> None:
        self.file, self.decl, self.index, self.kind = file, decl, index, decl.kind
        self.is_definition = decl.flags & _DEFINITION != 0
        self.generated: Generated | None = None
        self.generated_name = ""
        self.made_by: Entity | None = None  # of a local that a macro declares: in the expansion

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
        file, scope = self.home if self.file.origins else (self.file, self.decl.scope)
        return file.entity(file.scopes[scope].owner) if scope else None

    @property
    def is_member(self) -> bool:
        """Is it written in a class?"""
        file, scope = self.home
        return file.scopes[scope].kind in RECORD_KINDS

    @property
    def parameters(self) -> list["Entity"]:
        return list(map(self.file.entity, self.decl.parameters or ()))

    @property
    def template(self) -> list["Entity"]:
        return list(map(self.file.entity, self.decl.template)) if self.decl.template else []

    @property
    def places(self) -> tuple[Place, ...]:
        if self.generated:
            return self.generated.symbol.origins
        if self.made_by:
            return self.made_by.places
        if self.file.origins:
            return self.file.origins(self.decl.offset)
        if self.file.is_library:
            return ()
        return (Place(self.file.path, self.decl.offset, len(word_of(self.decl.name).encode())),)


class Shape(IntEnum):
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


class Referring(IntEnum):
    LVALUE = auto()
    RVALUE = auto()


class Type(Struct, frozen=True, cache_hash=True):
    """It is shown without `const` and references, which do not change what member a name is."""

    shape: Shape
    name: str = ""
    entity: Entity | None = None
    arguments: tuple["Type | None", ...] = ()
    outer: "Type | None" = None  # the template instance that a nested class belongs to
    is_const: bool = False
    reference: Referring | None = None
    is_array: bool = False

    @property
    def bare(self) -> "Type":
        """Without its own `const` and reference, and decayed."""
        is_bare = not (self.is_const or self.reference or self.is_array)
        return (
            self
            if is_bare
            else Type(self.shape, self.name, self.entity, self.arguments, self.outer)
        )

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


NO_TYPES: Final = Type(LIST)  # an empty pack. As the only argument, it tells `X<>` from `X`


@cache
def built_in(name: str) -> Type:
    return pointer_to(built_in("char")) if name == "string" else Type(BUILT_IN, name)


def as_const(type_: Type | None) -> Type | None:
    return type_ if type_ is None or type_.reference else replace(type_, is_const=True)


def reference_to(type_: Type | None, kind: Referring) -> Type | None:
    """A reference to an lvalue reference is one too."""
    is_settled = type_ is None or type_.reference is Referring.LVALUE
    return type_ if type_ is None or is_settled else replace(type_, reference=kind)


def pointee(type_: Type | None) -> Type | None:
    """What it points to, or else itself."""
    return type_.first if type_ is not None and type_.shape is POINTER else type_


def pointer_to(target: Type | None, *, is_array: bool = False) -> Type:
    return Type(POINTER, "", None, (target,), is_array=is_array)


def some_enum_in(scope: str) -> Type:
    """The type of a generated constant, whose enum has no known name."""
    return Type(ENUM, scope + "::")


# Template and macro parameters to their arguments, and a class to its instance.
Substitution: TypeAlias = Mapping[Entity, Type | None]
GENERIC: Final[Substitution] = MappingProxyType({})


class Instantiated(dict[Entity, Type | None]):
    """A substitution for a whole template, which keeps the types of the uses in its file."""

    def __init__(self, given: Substitution, file: File) -> None:
        super().__init__(given)
        self.file = file
        self.types: dict[int, Typed] = {}


class Binding(Struct, eq=False):
    """What a use refers to. With no entities, `how` says where inference stopped."""

    entities: list[Entity]  # several when they are declarations of one symbol, or tie
    how: str
    certainty: Certainty = Certainty.BOUND
    owner: Type | None = None  # the class or namespace that the name was looked up in
    is_broken: bool = False  # the owner is fully known, and has no such member
    is_declared_here: bool = False  # by the macro that the use is an argument of


class Members(NamedTuple):
    entities: list[Entity]
    owner: Type  # the class that declares them, as instantiated


class Instance:
    """A class with its template arguments in place."""

    __slots__ = ("definition", "memos", "substitution", "type", "variants")

    def __init__(
        self,
        type_: Type,
        definition: Entity,
        substitution: Substitution,
        variants: Sequence[Entity],
    ) -> None:
        self.type, self.definition, self.substitution = type_, definition, substitution
        self.variants = variants  # among which `for_member` has still to choose
        self.memos: dict[Hashable, Any] = {}  # its bases, and what was found among them


def placeholder(file: File, name: str, kind: Kind) -> Entity:
    """An entity for a name that no file declares."""
    return Entity(file, Decl(name, kind, 0, 0, 0, 0, Flag.DEFINITION))
