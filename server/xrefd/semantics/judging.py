"""Whether a bound use is one of the sought symbol, and what the other uses tell about it."""

from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct

from xrefd.cpp.binding.ancestry import is_closed
from xrefd.cpp.binding.classes import members_of
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import CLASS, FUNCTION, PARAMETER, UNDECLARED, Entity, pointee
from xrefd.cpp.binding.identity import differ_only_in_home, share_home, symbol_of
from xrefd.cpp.binding.overrides import is_virtual, overridden_by, overrides
from xrefd.model.meanings import Meaning
from xrefd.model.symbols import (
    DECLARING_ROLES,
    FUNCTION_KINDS,
    LOCAL_KINDS,
    TAG_KINDS,
    TYPE_KINDS,
    VARIABLE_KINDS,
    Certainty,
    Kind,
    Occurrence,
    Role,
    Symbol,
)
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.candidates import Candidates, are_linked
from xrefd.semantics.heirs_templates import HeirsTemplates
from xrefd.semantics.locating import entity_of, symbols_at
from xrefd.semantics.notes import (
    are_specialised_apart,
    broken_use_notes,
    specialisation_note,
    untyped_note,
)

Relation: TypeAlias = Literal["overload", "override", "overridden", "namesake"]

_RELATED_KINDS = FUNCTION_KINDS | TAG_KINDS | {Kind.ALIAS}
_MEMBER_KINDS = frozenset({Kind.MEMBER, Kind.METHOD, Kind.ENUMERATOR, Kind.UNKNOWN, Kind.RECORD})


class Related(Struct, frozen=True):
    relation: Relation
    symbol: Symbol


def _can_be_called(now: Analysis, entity: Entity | None) -> bool:
    """A field cannot, unless it holds a function or an object that may act as one."""
    type_ = declared_type(now.db, entity) if entity and entity.kind is Kind.MEMBER else None
    if entity and type_ is not None and type_.shape is CLASS:
        is_known = is_closed(now.db, type_, entity.file)
        return not is_known or members_of(now.db, type_, "operator()", entity.file) is not None
    held = pointee(type_)
    return held is None or held.shape in (FUNCTION, PARAMETER, UNDECLARED)


class Judge:
    """For one search. It holds no entity, so it outlives a `Db`."""

    def __init__(
        self, now: Analysis, symbol: Symbol, entity: Entity | None, is_local: bool
    ) -> None:
        self.now, self.symbol = now, symbol
        self.related: dict[str, Related] = {}
        self.is_narrowed = False  # to files that the user named
        self._is_local, self._is_specialised = is_local, False
        self._twins: set[str] = set()  # the ids of namesakes in other specialisations
        self._broken: list[tuple[Occurrence, str]] = []  # with the class that lacks the member
        self._linked: dict[str, bool] = {}
        self._untyped = 0  # operators, loops and conversions whose operands have no known type
        self._is_field = entity is not None and entity.kind is Kind.MEMBER
        self.templates = HeirsTemplates(now, symbol, entity)
        self.doubts_guesses = False  # one at another symbol may be wrong, and so be this one
        db = now.db
        self._is_virtual = bool(entity and entity.kind is Kind.METHOD and is_virtual(db, entity))
        bases = overridden_by(db, entity) if entity and self._is_virtual else []
        for base in bases:
            overridden = symbol_of(db, base, base.file)
            self.related[overridden.id] = Related("overridden", overridden)
        self._bases = set(self.related)
        self.candidates = Candidates(now, entity, bases) if entity else None
        self.homes = list(dict.fromkeys(each.file.path for each in (entity, *bases) if each))

    @cached_property
    def _is_called(self) -> bool:
        return not self._is_field or _can_be_called(self.now, entity_of(self.now, self.symbol))

    def may_matter(self, symbols: tuple[Symbol, ...]) -> bool:
        """Could `occurrence` keep, or learn from, a use of these? Not for a local."""
        symbol = self.symbol
        if not symbols or any(each.id == symbol.id or each.id in self._bases for each in symbols):
            return True
        other = symbols[0]
        if self.doubts_guesses or other.scope in self.templates.names:
            return True
        may_override = self._is_virtual and other.kind is Kind.METHOD
        is_namesake = other.qualified_name == symbol.qualified_name
        return may_override or is_namesake or differ_only_in_home(symbol, other)

    def occurrence(self, path: str, meaning: Meaning, length: int) -> Occurrence | None:
        """None if the use is something else."""
        if meaning.certainty is not Certainty.BOUND and self.templates:
            meaning = self.templates.bind_again(path, meaning)
        detail = meaning.detail
        if detail and detail.implicit_length and not (meaning.symbols or detail.via_macro):
            self._untyped += bool(self.candidates and self.candidates.may_hide_use(path))
            return None
        symbol, certainty, role, via_base = self.symbol, meaning.certainty, meaning.role, None
        for named in meaning.symbols:
            if named.id == symbol.id:
                if (
                    named is not meaning.symbols[0]
                    and role in DECLARING_ROLES
                    and named.kind in TYPE_KINDS
                ):
                    role = Role.READ  # the name of a constructor or a destructor
                if len(meaning.symbols) > 1 and named.kind is Kind.MEMBER:
                    self._relate_alternatives(path, meaning)
                break
            if named.id in self._bases:
                certainty, via_base = max(certainty, Certainty.LIKELY), named.qualified_name
                break
        else:
            if meaning.symbols:
                if role in DECLARING_ROLES and symbol.kind in _RELATED_KINDS:
                    self._relate(path, meaning)
                self._note_specialisation(path, meaning)
                if self._is_linked_with(path, meaning):
                    certainty = max(certainty, Certainty.LIKELY)
                elif self._is_wrong_guess(path, meaning) or self._is_macro_on_local(meaning):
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
        found.via_base, found.line, found.column = via_base, meaning.line, meaning.column
        if detail:
            found.how, found.via_instance = detail.how or None, detail.via_instance or None
            found.via_macro, found.is_implicit = (
                detail.via_macro or None,
                detail.implicit_length > 0,
            )
            found.length = detail.implicit_length or length
        if meaning.missing_from:
            self._broken.append((found, meaning.missing_from))
        return found

    def notes(self) -> list[str]:
        notes = broken_use_notes(self.now, self.symbol, self._broken)
        notes += [untyped_note(self.symbol, self._untyped)] if self._untyped else []
        return notes + [specialisation_note(self.symbol)] * self._is_specialised

    def _is_wrong_guess(self, path: str, meaning: Meaning) -> bool:
        """May it be one?"""
        is_guess = self.doubts_guesses and meaning.certainty is not Certainty.BOUND
        in_macro = meaning.container is not None and meaning.container.kind is Kind.MACRO
        is_member = meaning.symbols[0].kind is self.symbol.kind in (Kind.MEMBER, Kind.METHOD)
        return is_guess and (in_macro or is_member) and self._could_be(path, meaning)

    def _located(self, path: str, meaning: Meaning) -> Symbol:
        """The use's first symbol, with the origins that a kept meaning lacks."""
        first = meaning.symbols[0]
        found = () if first.origins else symbols_at(self.now, path, meaning.offset)
        return next((symbol for symbol in found if symbol.id == first.id), first)

    def _note_specialisation(self, path: str, meaning: Meaning) -> None:
        symbol, other = self.symbol, meaning.symbols[0]
        is_twin = other.qualified_name == symbol.qualified_name and other.kind is symbol.kind
        if is_twin and not self._is_specialised and other.id not in self._twins:
            self._twins.add(other.id)
            if not share_home(symbol, other):
                other = self._located(path, meaning)
                self._is_specialised = are_specialised_apart(self.now, symbol, other)

    def _is_in_reach(self, path: str) -> bool:
        """With no index more files are searched, and a guess in one must not change the answer."""
        return self.is_narrowed or self.candidates is None or self.candidates.is_with_class(path)

    def _is_linked_with(self, path: str, meaning: Meaning) -> bool:
        """What a test program declares by itself, and does not define, is likely the product's."""
        symbol, other = self.symbol, meaning.symbols[0]
        if not (self.candidates and self.candidates.is_linked and other.kind is symbol.kind):
            return False
        if other.id not in self._linked:
            is_alike = differ_only_in_home(symbol, other)
            self._linked[other.id] = is_alike and are_linked(
                self.now, symbol, self._located(path, meaning)
            )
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
        if meaning.is_member_access and meaning.role is Role.CALL and not self._is_called:
            return False
        if self._is_local:
            return not meaning.is_qualified
        return self.candidates is None or self.candidates.may_hide_use(path)

    def _relate(self, path: str, meaning: Meaning) -> None:
        other = meaning.symbols[0]
        is_new = other.id not in self.related and other.name == self.symbol.name
        if is_new and (relation := self._relation(path, meaning)):
            self.related[other.id] = Related(relation, self._located(path, meaning))

    def _relate_alternatives(self, path: str, meaning: Meaning) -> None:
        ids = {each.id for each in meaning.symbols} - {self.symbol.id} - self.related.keys()
        is_telling = ids and meaning.certainty is Certainty.BOUND and meaning.is_member_access
        for other in symbols_at(self.now, path, meaning.offset) if is_telling else ():
            if other.id in ids:
                self.related[other.id] = Related("namesake", other)

    def _relation(self, path: str, meaning: Meaning) -> Relation | None:
        symbol, other = self.symbol, meaning.symbols[0]
        is_namesake = other.qualified_name == symbol.qualified_name
        if symbol.kind not in FUNCTION_KINDS:  # `typedef struct node node;` declares two
            kinds = {symbol.kind, other.kind}
            return "namesake" if is_namesake and Kind.ALIAS in kinds and kinds & TAG_KINDS else None
        if is_namesake:
            return (
                "overload" if other.kind in FUNCTION_KINDS and share_home(symbol, other) else None
            )
        if not self._is_virtual or other.kind is not Kind.METHOD:
            return None
        if self.candidates and not self.candidates.may_derive(path):
            return None
        entity = entity_of(self.now, self._located(path, meaning))
        return "override" if entity and overrides(self.now.db, entity, symbol.id) else None
