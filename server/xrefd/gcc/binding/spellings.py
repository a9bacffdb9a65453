"""GCC's flags, messages and hooks, as a `Speller`."""

import re
from collections.abc import Iterator
from functools import cached_property

from xrefd.config.profile import Profile
from xrefd.config.spellings import spellings_for
from xrefd.gcc.binding.flags import Flags
from xrefd.gcc.binding.hooks import Hook, hook_implementations, hooks_in
from xrefd.gcc.binding.messages import Site, format_of, message_targets, options_before, sites_like
from xrefd.gcc.binding.symbol_table import ID_PREFIX, SymbolTable, identity_of
from xrefd.gcc.syntax.records import Family
from xrefd.model.messages import example_of
from xrefd.model.sources import Sources, is_test
from xrefd.model.spellings import Face, Message, Target, Typed
from xrefd.model.symbols import Kind, Symbol

_HOOK_MACRO = "TARGET_"


class GccSpeller:
    def __init__(self, sources: Sources, profile: Profile, table: SymbolTable) -> None:
        self._sources, self._profile, self._table = sources, profile, table
        self._rules = spellings_for(profile.name)
        self._flags = Flags(table)
        self._sites: dict[Message, list[Site]] = {}
        self._implemented: dict[str, list[Face]] = {}

    def targets(self, typed: Typed, *, is_thorough: bool) -> list[Target]:
        found = self._flags.targets(typed.flags) if typed.flags else []
        if typed.message and all(target.is_guess for target in found):
            sites = self._sites_like(typed.message)
            found += message_targets(self._sources, self._rules.calls, typed.message, sites)
        return found

    def spellings(self, typed: Typed) -> Iterator[str]:
        yield from self._flags.spelled if typed.flags else ()
        yield from self._hooks if typed.dotted else ()
        for site in self._sites_like(typed.message) if typed.message else ():
            yield example_of(format_of(site.text))

    def respelled(self, name: str) -> list[str]:
        hooks = self._hooks.items() if name.startswith(_HOOK_MACRO) else ()
        return [dotted for dotted, hook in hooks if hook.macro == name]

    def faces(self, symbol: Symbol) -> list[Face]:
        if not symbol.id.startswith(ID_PREFIX):
            return list(self._hook_faces(symbol))
        identity = identity_of(symbol)
        if identity.family is not Family.MESSAGE:
            return list(self._flags.faces(identity))
        return [
            Face("option", "-" + option.name, option.origins[0])
            for place in symbol.origins
            for name in options_before(self._sources.text(place.path), place.offset)
            for option in self._option_behind(self._table.viewpoint(place.path), name)
        ]

    def _option_behind(self, viewpoint: str, cpp_name: str) -> list[Symbol]:
        found = self._table.find(viewpoint, lambda unit: unit.behind(cpp_name))
        return [found[0]] if found else []

    def _sites_like(self, message: Message) -> list[Site]:
        if message not in self._sites:
            found = sites_like(self._sources, self._table.layout, self._rules.calls, message)
            self._sites = {message: list(found)}
        return self._sites[message]

    @cached_property
    def _hooks(self) -> dict[str, Hook]:
        """By their dotted names."""
        sources = self._sources
        return {
            ".".join((variable, *hook.vector[-1:], hook.name)): hook
            for variable, base_name in self._rules.structures.items()
            for path in (sources.files_named(base_name) if base_name else ())
            if not is_test(path, sources.root)
            for hook in hooks_in(path, sources.text(path))
        }

    def _hook_faces(self, symbol: Symbol) -> Iterator[Face]:
        if symbol.kind is Kind.MEMBER and any(at.path.endswith(".def") for at in symbol.origins):
            for dotted, hook in self._hooks.items():
                if hook.place in symbol.origins:
                    yield Face("spelling", dotted, hook.place)
                    yield Face("macro", hook.macro, hook.place)
                    yield from self._implementations(dotted)
        elif symbol.kind in (Kind.MACRO, Kind.UNKNOWN):
            for dotted in self.respelled(symbol.name):
                yield Face("hook", dotted, self._hooks[dotted].place)
                yield from self._implementations(dotted)
        elif symbol.kind is Kind.FUNCTION and symbol.origins:
            yield from self._hooks_set_to(symbol)

    def _hooks_set_to(self, function: Symbol) -> Iterator[Face]:
        """By the file that declares it."""
        text = self._sources.text(function.origins[0].path)
        name = re.escape(function.name.encode())
        pattern = rb"define[ \t]+(%b\w+)(?:[ \t]|\\\n)+%b\b" % (_HOOK_MACRO.encode(), name)
        for macro in re.findall(pattern, text):
            for dotted in self.respelled(macro.decode()):
                yield Face("hook", dotted, self._hooks[dotted].place)

    def _implementations(self, dotted: str) -> list[Face]:
        if dotted not in self._implemented:
            text_of = self._sources.text
            self._implemented[dotted] = [
                Face(
                    "implementation",
                    text_of(at.path)[at.offset : at.offset + at.length].decode(errors="replace"),
                    at,
                )
                for at in hook_implementations(self._sources, self._profile, dotted)
            ]
        return self._implemented[dotted]
