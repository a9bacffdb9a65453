"""Bind a use to its declarations. A binder serves one state of the tree, and memoises freely."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from importlib import import_module

from xrefd.config.profile import Macros, Profile, data_path
from xrefd.cpp.binding.classes import Classes
from xrefd.cpp.binding.entities import (
    CLASS,
    ENUM,
    GENERIC,
    NAMESPACE,
    POINTER,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Host,
    Substitution,
    Type,
)
from xrefd.cpp.binding.expansions import Expansions
from xrefd.cpp.binding.exports import Exports
from xrefd.cpp.binding.generated import GeneratedNames
from xrefd.cpp.binding.identity import Identity
from xrefd.cpp.binding.includes import IncludeGraph, View
from xrefd.cpp.binding.inference import Types
from xrefd.cpp.binding.lookup import Lookup
from xrefd.cpp.binding.macro_arguments import MacroArguments
from xrefd.cpp.binding.operators import Operators
from xrefd.cpp.binding.overloads import Overloads
from xrefd.cpp.binding.released import Released
from xrefd.cpp.binding.scopes import Scopes, spelled
from xrefd.model.dialects import Dialect
from xrefd.model.facts import NONE, FileFacts, Form, Use
from xrefd.model.languages import PACKAGES
from xrefd.model.sources import CPP_SUFFIXES, Sources, is_header, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, Certainty, Container, Kind, Role
from xrefd.text import word_offsets

_LONG_CHAIN = 16  # a longer chain of calls is bound from its start, so that it needs no depth
_MACRO_CALLS_TRIED = 6
_DEEPEST_USING = 8
_SETTLED_KINDS = frozenset(Kind) - FUNCTION_KINDS - {Kind.USING}
_IN_PROGRESS = Binding([], "its meaning depends on itself", Certainty.UNDECIDED)
_IN_PROGRESS.is_typed = True


def _read(text: bytes, macros: Macros) -> FileFacts:
    from xrefd.cpp.syntax.reader import read_facts

    return read_facts(text, macros, is_c=False)


class Binder:
    def __init__(
        self,
        sources: Sources,
        profile: Profile,
        graph: IncludeGraph,
        expansions: Expansions,
    ) -> None:
        self.sources, self.profile = sources, profile
        self.graph, self.expansions = graph, expansions
        self._begin()

    def reset(self) -> None:
        """Forget all, and free it now: the collector is slow to walk its many cycles."""
        self.classes.forget()
        for file in self.files.values():
            file.forget()
        self.released.forget()
        self._begin()

    def _begin(self) -> None:
        vars(self).pop("dialects", None)
        vars(self).pop("library", None)
        self.files: dict[str, File] = {}
        self._with_word: dict[tuple[str, bool], Sequence[str]] = {}
        self._placed: set[File] = set()
        self._recent_sources: deque[File] = deque()
        self.weight = 0  # of the facts that it holds
        self.released = Released()
        self.exports = Exports(self)
        self.scopes = Scopes(self)
        self.classes = Classes(self)
        self.lookup = Lookup(self)
        self.types = Types(self)
        self.operators = Operators(self)
        self.overloads = Overloads(self)
        self.identity = Identity(self)
        self.macro_arguments = MacroArguments(self)
        self.generated = GeneratedNames(self)

    @cached_property
    def dialects(self) -> Sequence[Dialect]:
        modules = [import_module(f"{package}.binding.dialect") for package in PACKAGES]
        return [module.DIALECT(self.sources, self.profile) for module in modules]

    @cached_property
    def library(self) -> File:
        """The model of the standard library, which every file sees."""
        file = File(data_path("library", "std.h"), *_library())
        file.is_library = True
        file.view = file.wide_view = View(0, frozenset())
        return file

    def read(self, text: bytes) -> FileFacts:
        from xrefd.cpp.syntax.grammars import TooSlow

        try:
            return _read(text, self.profile.macros)
        except TooSlow:
            self.expansions.cuts.add("its text stalled the parser")
            return _read(b"", self.profile.macros)

    def file(self, path: str) -> File:
        file = self.files.get(path)
        if file is None:
            file = self.files[path] = File(path, self.sources.facts(path))
            self.weight += file.facts.weight
            if not is_header(path):
                self._recent_sources.append(file)
        return file

    def release_sources(self, kept: int) -> None:
        """Let go of all but the latest source files. Other files seldom refer to one."""
        while len(self._recent_sources) > kept:
            file = self._recent_sources.popleft()
            del self.files[file.path]
            self.weight -= file.facts.weight
            for symbol_id in file.symbol_ids:
                self.identity.entities.pop(symbol_id, None)
            self.released.add(file)

    def files_with_word(self, word: str, *, headers_only: bool = False) -> Sequence[str]:
        key = word, headers_only
        if key not in self._with_word:
            self._with_word[key] = self.sources.files_with_word(word, headers_only=headers_only)
        return self._with_word[key]

    def view(self, file: File, *, wide: bool = False) -> View:
        """What the file includes; if `wide`, also what a file that includes it does."""
        if wide:
            if file.wide_view is None:
                file.wide_view = self.graph.context(file.path)
            return file.wide_view
        if file.view is None:
            file.view = self.graph.view(file.path)
        return file.view

    def host_of(self, file: File) -> Host | None:
        """A fragment stands where it is included, which may be inside a class or a namespace."""
        if file.host is None and file.path.endswith((".inc", ".inl")) and file not in self._placed:
            self._placed.add(file)
            if includer := self.graph.includer(file.path):
                outer = self.file(includer)
                for index in range(1, len(outer.scopes)):
                    sites = [site for site in outer.scopes[index].sites if site.is_include]
                    if any(file.path in self.graph.resolve(s.name, False, includer) for s in sites):
                        file.host = Host(outer, index)
                        break
        return file.host

    def container(self, file: File, index: int) -> Container | None:
        """What a use in the scope is grouped under. It is named as written, with no lookup."""
        if index not in file.containers:
            scope = file.scopes[index]
            is_open = scope.kind is Kind.NAMESPACE
            file.containers[index] = None if is_open else self._container(file, scope.owner)
        return file.containers[index]

    def container_of(self, file: File, use: Use) -> Container | None:
        if use.heads == NONE:
            return self.container(file, use.scope)
        return self._container(file, use.heads)

    def _container(self, file: File, owner: int) -> Container | None:
        decl = file.decls[owner]
        outer = None if decl.kind is Kind.MACRO else self.container(file, decl.scope)
        if not decl.name or (decl.kind is Kind.ENUM and outer and outer.kind in FUNCTION_KINDS):
            return outer
        namespace = file.scopes[decl.scope].namespace
        prefix = outer.qualified_name + "::" if outer else namespace
        prefix = "" if decl.kind is Kind.MACRO else prefix
        qualifier = spelled(file, decl.qualifier)
        if qualifier:
            prefix += (qualifier + "::").removeprefix(namespace)
        return Container(decl.name, prefix + decl.name, decl.kind, decl.offset)

    def bind(self, file: File, index: int, given: Substitution = GENERIC) -> Binding:
        if given:
            return self._bind(file, file.uses[index], given)
        bindings = file.bindings
        binding = bindings.get(index)
        if binding is None:
            bindings[index] = _IN_PROGRESS
            try:
                binding = self._bind(file, file.uses[index], GENERIC)
            finally:
                del bindings[index]
            bindings[index] = binding
        return binding

    def _bind(self, file: File, use: Use, given: Substitution) -> Binding:
        form = use.form
        if use.target != NONE:
            entity = file.entity(use.target)
            may_be_macro = entity.kind is Kind.LABEL and use.name.isupper()  # `CASE_CONVERT:`
            if may_be_macro and (macros := self.lookup.macros(file, use, wide=False)):
                return Binding(macros, "a macro that is visible here")
            how = (
                "this is its declaration"
                if form == Form.DECLARES
                else "declared in an enclosing block"
            )
            binding = Binding([entity], how)
            if entity.kind is not Kind.USING:
                return binding
        elif form in (Form.DOT, Form.ARROW):
            binding = self._bind_member(file, use, given)
        elif use.base is not None:
            scope = (
                Type(NAMESPACE)
                if use.base == ""
                else self.types.of_term(file, use.base, given, use.scope)
            )
            binding = self.lookup.qualified(file, use, scope)
        elif form == Form.MACRO:
            binding = self.lookup.macro_in_directive(file, use)
        else:
            binding = self.lookup.unqualified(file, use, given)
        entities = binding.entities
        if len(entities) == 1 and entities[0].kind in _SETTLED_KINDS:
            return binding
        if type(entities) is list and any(entity.kind is Kind.USING for entity in entities):
            entities, binding.owner = self.through_using(entities, binding.owner)
            binding.entities = entities
            if not entities:
                binding.certainty = Certainty.UNDECIDED
                binding.how = "a `using` declaration names something that was not found"
        if entities and entities[0].kind in FUNCTION_KINDS:
            self.overloads.narrow(file, use, binding, given)
        return binding

    def through_using(
        self, entities: list[Entity], owner: Type | None, depth: int = 0
    ) -> tuple[list[Entity], Type | None]:
        """Put what `using` declarations name in their place."""
        found = [entity for entity in entities if entity.kind is not Kind.USING]
        has_own, outer = bool(found), owner
        for using in entities:
            if (
                using.kind is not Kind.USING
                or not isinstance(using.decl.type, int)
                or depth > _DEEPEST_USING
            ):
                continue
            use = using.file.uses[using.decl.type]
            given = self.classes.substitution(outer, using.file)
            scope = (
                Type(NAMESPACE)
                if use.base == ""
                else self.types.of_term(using.file, use.base, given, use.scope)
            )
            named = self.lookup.qualified(using.file, use, scope)
            others = [entity for entity in named.entities if entity is not using]
            theirs, their_owner = self.through_using(others, named.owner, depth + 1)
            hidden = {self.identity.signature(own) for own in found} if has_own else set()
            found += [
                e
                for e in theirs
                if e not in found and not (hidden and self.identity.signature(e) in hidden)
            ]
            owner = owner if has_own else their_owner
        return found, owner

    def receiver_of(self, file: File, use: Use, given: Substitution = GENERIC) -> Type | None:
        receiver = self.types.of_term(file, use.base, given, use.scope)
        if use.form == Form.ARROW:
            return self.operators.arrow(file, receiver)
        return receiver.first if receiver is not None and receiver.shape is POINTER else receiver

    def _bind_member(self, file: File, use: Use, given: Substitution) -> Binding:
        if not given:
            self._bind_start_of_chain(file, use)
        guesses = self.types.guesses
        receiver = self.receiver_of(file, use, given)
        if receiver is not None and receiver.shape in (CLASS, ENUM):
            is_guessed = self.types.guesses != guesses
            binding = self.lookup.member(file, use, receiver)
            binding.is_broken &= not is_guessed
            if is_guessed and binding.certainty is Certainty.BOUND:
                binding.certainty = Certainty.LIKELY
                binding.how = "a member of the class that the receiver is likely to be"
            return binding
        if (
            receiver is not None
            and receiver.shape is UNDECLARED
            and receiver.name.startswith("std::")
        ):
            return Binding([], "it belongs to the standard library", Certainty.UNDECIDED, receiver)
        stop = (
            f"`{receiver}` is not a known class" if receiver else "the receiver's type is not known"
        )
        binding = self.lookup.guess_member(file, use, stop)
        macro = self.scopes.around(file, use.scope).macro
        if macro is not None and not binding.entities and not given:
            return self._bind_by_calls(macro, use) or binding
        return binding

    def _bind_start_of_chain(self, file: File, use: Use) -> None:
        chain = []
        base = use.base
        while isinstance(base, int) and base not in file.bindings:
            chain.append(base)
            base = file.uses[base].base
        if len(chain) > _LONG_CHAIN:
            for index in reversed(chain):
                self.types.of_term(file, index, GENERIC, use.scope)

    def _bind_by_calls(self, macro: Entity, use: Use) -> Binding | None:
        """A macro's parameter has no type, but its calls show what it is given."""
        if not macro.decl.parameters:
            return None
        name, tries = macro.decl.name, 0
        for path in _then(macro.file.path, lambda: self.files_with_word(name)):
            if suffix_of(path) not in CPP_SUFFIXES:
                continue
            for offset in word_offsets(self.sources.text(path), name.encode()):
                caller = self.file(path)
                index = caller.facts.use_at(offset)
                call = None if index == NONE else caller.uses[index]
                if call is None or not call.arguments or call.role is Role.DEFINITION:
                    continue
                if (
                    caller.scopes[call.scope].kind is Kind.MACRO
                    or macro not in self.bind(caller, index).entities
                ):
                    continue
                given = self.types.macro_arguments(macro, caller, call, GENERIC)
                binding = self._bind(macro.file, use, given)
                if binding.entities:
                    binding.certainty = max(binding.certainty, Certainty.LIKELY)
                    binding.how = "a member of the class that a call of the macro passes"
                    return binding
                tries += 1
                if tries >= _MACRO_CALLS_TRIED:
                    return None
        return None


def _then(first: str, rest: Callable[[], Sequence[str]]) -> Iterator[str]:
    yield first
    yield from (path for path in rest() if path != first)


@cache
def _library() -> tuple[FileFacts, bytes]:
    with open(data_path("library", "std.h"), "rb") as file:
        text = file.read()
    return _read(text, Macros()), text
