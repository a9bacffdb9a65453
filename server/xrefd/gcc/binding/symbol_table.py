"""From definitions to symbols, as one target or the common code sees them."""

from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from xrefd.gcc.binding.layout import SHARED, Layout
from xrefd.gcc.expansion.caches import make_unit, remembered_unit
from xrefd.gcc.expansion.definitions import Definition
from xrefd.gcc.expansion.units import Unit
from xrefd.gcc.syntax.records import Family
from xrefd.model.sources import Sources
from xrefd.model.symbols import Kind, Symbol

ID_PREFIX: Final = "gcc:"


class Identity(NamedTuple):
    target: str  # SHARED for a name of the shared files, or one that several targets define
    family: Family
    name: str

    @property
    def id(self) -> str:
        return f"{ID_PREFIX}{self.target}:{self.family}:{self.name}"


def identity_of(symbol: Symbol) -> Identity:
    target, family, name = symbol.id.removeprefix(ID_PREFIX).split(":", 2)
    return Identity(target, Family(family), name)


def may_be_same(one: Symbol, other: Symbol) -> bool:
    """Common code's `gen_blockage` is each target's in turn, though no two targets' are one."""
    if not (one.id.startswith(ID_PREFIX) and other.id.startswith(ID_PREFIX)):
        return one.id == other.id
    first, second = identity_of(one), identity_of(other)
    return first[1:] == second[1:] and (
        first.target == second.target or SHARED in (first.target, second.target)
    )


def make_symbol(identity: Identity, definitions: Sequence[Definition]) -> Symbol:
    # A variable's `TargetSave` copy comes after the variable itself.
    ordered = sorted(definitions, key=lambda definition: definition.kind is Kind.MEMBER)
    name = identity.name
    short = name.partition("::")[2] if identity.family is Family.ATTRIBUTE_VALUE else name
    qualified = f"{identity.target}::{name}" if identity.target else name
    origins = tuple(dict.fromkeys(definition.place for definition in ordered))
    return Symbol(identity.id, short, qualified, ordered[0].kind, origins)


class SymbolTable:
    def __init__(self, sources: Sources, chosen_target: str) -> None:
        self._sources = sources
        self._chosen_target = chosen_target
        self.layout = Layout(sources)
        self.loaded: dict[str, Unit] = {}
        self._seen_from: dict[str, list[Unit]] = {}

    def unit(self, target: str) -> Unit:
        if target not in self.loaded:
            self._sources.check_cancelled()
            unit = remembered_unit(self._sources, target)
            if not unit or unit.inputs != self.layout.inputs(target, unit.inputs.foreign_files):
                unit = make_unit(self._sources, target, self.layout.inputs(target))
            self.loaded[target] = unit
        return self.loaded[target]

    def viewpoint(self, path: str) -> str:
        """The target whose names the file sees; SHARED if it sees every target's."""
        return self.layout.target_of(path) or self.default_viewpoint

    @property
    def default_viewpoint(self) -> str:
        return self._chosen_target if self._chosen_target in self.layout.targets else SHARED

    def target_units(self, viewpoint: str) -> list[Unit]:
        if viewpoint not in self._seen_from:
            targets = [viewpoint] if viewpoint else self.layout.targets
            self._seen_from[viewpoint] = [self.unit(target) for target in targets]
        return self._seen_from[viewpoint]

    def find(
        self, viewpoint: str, search: Callable[[Unit], list[Definition]]
    ) -> tuple[Symbol, Definition] | None:
        """The symbol of the first definition that the search finds, and that definition."""
        found = search(self.unit(SHARED))
        if not found:
            found = next((each for each in map(search, self.target_units(viewpoint)) if each), [])
        symbol = self.symbol(viewpoint, found[0].family, found[0].name) if found else None
        return (symbol, found[0]) if symbol else None

    def symbol(self, viewpoint: str, family: Family, name: str) -> Symbol | None:
        shared = self.unit(SHARED).named(family, name)
        # A shared name is complete without the targets that repeat it, so none is loaded for it.
        units = self.target_units(viewpoint) if viewpoint or not shared else []
        by_target = {unit.target: found for unit in units if (found := unit.named(family, name))}
        definitions = shared + [each for found in by_target.values() for each in found]
        target = next(iter(by_target)) if len(by_target) == 1 and not shared else SHARED
        return make_symbol(Identity(target, family, name), definitions) if definitions else None

    def units_of(self, identity: Identity) -> list[Unit]:
        """Those whose files may name it."""
        if identity.family in (Family.MATCH, Family.OPERATORS, Family.BUILT) and (
            self.unit(SHARED).named(identity.family, identity.name)
        ):
            return [self.unit(SHARED)]
        return [self.unit(SHARED), *self.target_units(identity.target or self.default_viewpoint)]

    def definitions(self, identity: Identity) -> list[Definition]:
        return [each for unit in self.units_of(identity) for each in unit.named(*identity[1:])]
