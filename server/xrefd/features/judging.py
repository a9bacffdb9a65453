"""Whether a bound use is one of the sought symbol, and what the other uses tell about it."""

from typing import Literal, TypeAlias

from msgspec import Struct

from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.identity import LOCAL_KINDS
from xrefd.cpp.binding.meanings import Meaning
from xrefd.cpp.binding.overrides import is_virtual, overridden_by, overrides
from xrefd.features.candidates import Candidates, are_linked
from xrefd.features.locate import entity_of
from xrefd.features.notes import are_specialised_apart, broken_use_notes, specialisation_note
from xrefd.features.project import Project
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    TAG_KINDS,
    TYPE_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Role,
    Symbol,
)

Relation: TypeAlias = Literal["overload", "override", "overridden", "namesake"]

_RELATED_KINDS = FUNCTION_KINDS | TAG_KINDS | {Kind.ALIAS}
_MEMBER_KINDS = frozenset({Kind.MEMBER, Kind.METHOD, Kind.ENUMERATOR, Kind.UNKNOWN, Kind.RECORD})


class Related(Struct, frozen=True):
    relation: Relation
    symbol: Symbol


class Judge:
    """For one search. It holds no entity, so it outlives a binder."""

    def __init__(
        self, project: Project, symbol: Symbol, entity: Entity | None, is_local: bool
    ) -> None:
        self.project, self.symbol = project, symbol
        self.related: dict[str, Related] = {}
        self.is_narrowed = False  # to files that the user named
        self._is_local, self._is_specialised = is_local, False
        self._twins: set[str] = set()  # the ids of namesakes in other specialisations
        self._broken: list[tuple[Occurrence, str]] = []  # with the class that lacks the member
        self._linked: dict[str, bool] = {}
        binder = project.binder
        self._is_virtual = bool(
            entity and entity.kind is Kind.METHOD and is_virtual(binder, entity)
        )
        bases = overridden_by(binder, entity) if entity and self._is_virtual else []
        for base in bases:
            overridden = binder.identity.symbol(base, base.file)
            self.related[overridden.id] = Related("overridden", overridden)
        self._bases = set(self.related)
        self.users = Candidates(project, entity, bases) if entity else None

    def occurrence(self, path: str, meaning: Meaning, length: int) -> Occurrence | None:
        """None if the use is something else."""
        symbol, certainty, role, via_base = self.symbol, meaning.certainty, meaning.role, None
        for named in meaning.symbols:
            if named.id == symbol.id:
                if (
                    named is not meaning.symbols[0]
                    and role in DECLARING_ROLES
                    and named.kind in TYPE_KINDS
                ):
                    role = Role.READ  # the name of a constructor or a destructor
                break
            if named.id in self._bases:
                certainty, via_base = max(certainty, Certainty.LIKELY), named.qualified_name
                break
        else:
            if meaning.symbols:
                if role in DECLARING_ROLES and symbol.kind in _RELATED_KINDS:
                    self._relate(meaning.symbols[0])
                self._note_specialisation(meaning.symbols[0])
                if self._is_linked_with(meaning.symbols[0]):
                    certainty = max(certainty, Certainty.LIKELY)
                elif self._is_macro_on_local(meaning):
                    certainty = Certainty.UNDECIDED
                else:
                    return None
            elif not self._could_be(path, meaning):
                return None
            elif symbol.kind is Kind.UNKNOWN and not meaning.is_member_access:
                certainty = Certainty.LIKELY
        if certainty is not Certainty.BOUND and meaning.symbols and not self._is_in_reach(path):
            return None
        found = Occurrence(path, meaning.offset, length, role, certainty, meaning.container)
        found.via_base = via_base
        if meaning.missing_from:
            self._broken.append((found, meaning.missing_from))
        return found

    def notes(self) -> list[str]:
        notes = broken_use_notes(self.project, self.symbol, self._broken)
        return notes + [specialisation_note(self.symbol)] * self._is_specialised

    def _note_specialisation(self, other: Symbol) -> None:
        is_twin = (
            other.qualified_name == self.symbol.qualified_name and other.kind is self.symbol.kind
        )
        if is_twin and not self._is_specialised and other.id not in self._twins:
            self._twins.add(other.id)
            self._is_specialised = are_specialised_apart(self.project, self.symbol, other)

    def _is_in_reach(self, path: str) -> bool:
        """With no index more files are searched, and a guess in one must not change the answer."""
        return self.is_narrowed or self.users is None or self.users.is_with_class(path)

    def _is_linked_with(self, other: Symbol) -> bool:
        """What a test program declares by itself, and does not define, is likely the product's."""
        if not (self.users and self.users.is_linked and other.kind is self.symbol.kind):
            return False
        if other.id not in self._linked:
            self._linked[other.id] = are_linked(self.project, self.symbol, other)
        return self._linked[other.id]

    def _is_macro_on_local(self, meaning: Meaning) -> bool:
        """A macro that is defined inside a function may use the function's locals."""
        if self.symbol.kind not in VARIABLE_KINDS or not self._is_local or meaning.is_member_access:
            return False
        in_macro = meaning.container is not None and meaning.container.kind is Kind.MACRO
        return in_macro and meaning.symbols[0].kind not in LOCAL_KINDS

    def _could_be(self, path: str, meaning: Meaning) -> bool:
        """For a use that was not bound to anything."""
        if meaning.is_member_access and self.symbol.kind not in _MEMBER_KINDS:
            return False
        if self._is_local:
            return not meaning.is_qualified
        return self.users is None or self.users.may_hide_use(path)

    def _relate(self, other: Symbol) -> None:
        symbol = self.symbol
        if other.id in self.related or other.name != symbol.name:
            return
        if symbol.kind not in FUNCTION_KINDS:  # `typedef struct node node;` declares two
            is_pair = (
                Kind.ALIAS in (symbol.kind, other.kind) and {symbol.kind, other.kind} & TAG_KINDS
            )
            if is_pair and other.qualified_name == symbol.qualified_name:
                self.related[other.id] = Related("namesake", other)
        elif other.qualified_name == symbol.qualified_name:
            if (
                other.kind in FUNCTION_KINDS
                and other.id.rpartition("@")[2] == symbol.id.rpartition("@")[2]
            ):
                self.related[other.id] = Related("overload", other)
        elif self._is_virtual and other.kind is Kind.METHOD:
            entity = entity_of(self.project, other)
            if entity and overrides(self.project.binder, entity, symbol.id):
                self.related[other.id] = Related("override", other)
