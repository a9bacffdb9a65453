"""From one of GCC's flags to its option and the variable that it sets, and back."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xrefd.gcc.binding.layout import SHARED
from xrefd.gcc.binding.symbol_table import Identity, SymbolTable
from xrefd.gcc.expansion.units import Unit
from xrefd.gcc.syntax.options import OPTION, properties
from xrefd.gcc.syntax.records import Family, Record
from xrefd.model.flags import find_flag
from xrefd.model.spellings import Face, Target
from xrefd.model.symbols import Place


class _Link(NamedTuple):
    relation: str
    inverse: str
    family: Family


_LINKS = {
    "Var": _Link("variable", "set by", Family.VARIABLE),
    "Mask": _Link("mask", "set by", Family.MASK),
    "InverseMask": _Link("mask", "cleared by", Family.MASK),
    "Alias": _Link("alias of", "alias", Family.OPTION),
    "EnabledBy": _Link("enabled by", "enables", Family.OPTION),
    "LangEnabledBy": _Link("enabled by", "enables", Family.OPTION),
}


class _Option(NamedTuple):
    name: str
    target: str
    place: Place
    is_joined: bool
    links: list[tuple[_Link, str]]


class Flags:
    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._read: dict[str, list[_Option]] = {}

    @cached_property
    def spelled(self) -> dict[str, list[_Option]]:
        found: dict[str, list[_Option]] = {}
        for option in self._options(self._table.default_viewpoint):
            found.setdefault("-" + option.name, []).append(option)
        return found

    def targets(self, forms: Sequence[str]) -> list[Target]:
        """Each target's option of that name is a symbol of its own."""
        joined = {flag for flag, found in self.spelled.items() if any(o.is_joined for o in found)}
        if not (match := find_flag(forms, self.spelled, joined)):
            return []
        options = list(self.spelled[match.spelling])
        named: dict[tuple[str, Family, str], None] = {}
        for option in options:
            named[option.target, Family.OPTION, option.name] = None
            # An option that has a mask shares its variable with many others.
            has_mask = any(link.family is Family.MASK for link, _ in option.links)
            for link, name in option.links:
                if link.family is (Family.MASK if has_mask else Family.VARIABLE):
                    named[option.target, link.family, name] = None
                elif link is _LINKS["Alias"]:
                    others = self.spelled.get("-" + name, ())
                    seen = (SHARED, option.target)
                    options += [o for o in others if o.target in seen and o not in options]
        symbols = filter(None, (self._table.symbol(*each) for each in named))
        found = [Target(symbol, match.doubt, bool(match.doubt)) for symbol in symbols]
        if not match.doubt and any(
            (_LINKS["EnabledBy"], match.spelling[1:]) in option.links
            for option in self._options(self._table.default_viewpoint)
        ):
            note = f"the uses of the options that {match.spelling} enables are not listed"
            found[0] = Target(found[0].symbol, note)
        return found

    def faces(self, identity: Identity) -> Iterator[Face]:
        if identity.family not in (Family.OPTION, Family.VARIABLE, Family.MASK):
            return
        is_spelled = False
        for option in self._options(identity.target or self._table.default_viewpoint):
            is_own = identity.family is Family.OPTION and option.name == identity.name
            if is_own and not is_spelled:
                is_spelled = True
                yield from self._own_names(option)
            for link, name in option.links:
                if is_own and (symbol := self._table.symbol(option.target, link.family, name)):
                    shown = "-" + name if link.family is Family.OPTION else name
                    yield Face(link.relation, shown, symbol.origins[0])
                elif (link.family, name) == identity[1:]:
                    yield Face(link.inverse, "-" + option.name, option.place)

    def _own_names(self, option: _Option) -> Iterator[Face]:
        yield Face("spelling", "-" + option.name, option.place)
        for definition in self._table.unit(option.target).named(Family.OPTION, option.name)[:1]:
            yield from (Face("enumerator", name, option.place) for name in definition.cpp_names)

    def _options(self, viewpoint: str) -> Iterator[_Option]:
        for unit in (self._table.unit(SHARED), *self._table.target_units(viewpoint)):
            if unit.target not in self._read:
                self._read[unit.target] = [
                    _option(unit, path, record)
                    for path, records in unit.records.items()
                    for record in records
                    if record.keyword == OPTION
                ]
            yield from self._read[unit.target]


def _option(unit: Unit, path: str, record: Record) -> _Option:
    links, is_joined = [], False
    for each in properties(unit.texts[path], record):
        name, words = each.name.text, each.value.text.split(",")
        is_joined |= name.startswith("Joined")
        if link := _LINKS.get(name):
            # `LangEnabledBy(C C++, Wall || Wextra)`, `Var(flag_pic, 2)`
            argument = "".join(words[1:2] if name == "LangEnabledBy" else words[:1])
            links += [(link, word) for word in argument.split() if word not in ("&&", "||")]
    place = Place(path, record.offset, len(record.name.encode()))
    return _Option(record.name, unit.target, place, is_joined, links)
