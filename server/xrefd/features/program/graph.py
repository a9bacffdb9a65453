"""The call graph, read from either end as it is asked for.

Its nodes are functions, and what a function is reached through: a table, a pointer or a hook.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from xrefd.features.calls import MADE_BY_MACRO, Caller, incoming_calls, symbol_of_caller
from xrefd.features.program.lambdas import is_in_lambda
from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.meanings import BY_DEFAULT, DEFAULT_ARGUMENT
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import (
    FUNCTION_KINDS,
    HOLDER_KINDS,
    Certainty,
    Container,
    Kind,
    Occurrence,
    Place,
    Role,
    Symbol,
)
from xrefd.semantics import Depth

WIDEST_DISPATCH = 8  # past this many functions, most are unrelated to the one that was asked about
Via: TypeAlias = Literal["virtual", "template", "hook", "table", "pointer", "lambda", "address"]
Progress: TypeAlias = Callable[[int, int], None]
_DIRECT = None, "conversion", "copy", DEFAULT_ARGUMENT, BY_DEFAULT
_NULLS = (b"0", b"NULL", b"nullptr")


class Edge(Struct):
    """To a caller or a callee. Either way, the sites are in the one that calls."""

    other: Container | None  # None at the top level of a file
    sites: list[Occurrence]
    symbol: Symbol | None = None  # of a caller, only once `CallGraph.symbol_of` has looked
    via: Via | None = None
    stop: str | None = None  # why it is not followed

    @property
    def place(self) -> Place:
        return Place(self.sites[0].path, self.sites[0].offset, self.sites[0].length)


class Edges(Struct):
    sure: list[Edge]
    undecided: list[Edge]  # never followed: a doubt would spread to all beyond it


def _edge_to(symbol: Symbol, sites: list[Occurrence], via: Via | None) -> Edge:
    offset = symbol.origins[0].offset if symbol.origins else 0
    other = Container(symbol.name, symbol.qualified_name, symbol.kind, offset)
    return Edge(other, sites, symbol, via)


def is_forwarded(callee: Symbol, site: Occurrence) -> bool:
    """Does a template such as `make_unique` call the constructor on the site's behalf?"""
    return callee.kind is Kind.CONSTRUCTOR and site.how not in _DIRECT


def _too_wide(name: str, what: str) -> str:
    return f"not followed: {name} has over {WIDEST_DISPATCH} {what}"


class CallGraph:
    """For one question. With `is_wide` it follows every dispatch."""

    def __init__(self, project: Project, progress: Progress, *, is_wide: bool = False) -> None:
        self.project, self._semantics = project, project.semantics
        self._progress, self._is_wide = progress, is_wide
        self._notes: dict[str, None] = {}
        self._callers: dict[str, Edges] = {}
        self._callees: dict[str, Edges] = {}
        self._overrides: dict[str, list[Symbol] | None] = {}
        self._files_done = 0

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def symbol_of(self, edge: Edge) -> Symbol | None:
        if edge.symbol is None and edge.other and not edge.stop:
            caller = Caller(edge.sites[0].path, edge.other, edge.sites)
            edge.symbol = symbol_of_caller(self.project, caller)
            edge.stop = None if edge.symbol else MADE_BY_MACRO
        return edge.symbol

    def _on_file(self, _: object, done: int, total: int) -> None:
        self._files_done += 1
        self._progress(self._files_done, self._files_done + total - done + 1)

    # Upwards

    def users(self, symbol: Symbol, roles: Collection[str] = ()) -> Edges:
        """Of the symbol that was asked about."""
        edges = self._all_users(symbol)
        return _with_sites(edges, lambda site: site.role.label in roles) if roles else edges

    def callers(self, symbol: Symbol) -> Edges:
        """Of one that was met on the way. To set a pointer, or to test a macro, is no call."""
        if symbol.kind is Kind.MACRO:
            return _with_sites(self._all_users(symbol), lambda site: not self._is_directive(site))
        if symbol.kind in HOLDER_KINDS:
            return _with_sites(self._all_users(symbol), lambda site: site.role is not Role.WRITE)
        return self._all_users(symbol)

    def past_macros(self, edges: Edges) -> Edges:
        """With the callers of each macro in place of it."""
        found, seen, pending = Edges([], list(edges.undecided)), set[str](), list(edges.sure)
        for edge in pending:
            macro = self.symbol_of(edge) if edge.other and edge.other.kind is Kind.MACRO else None
            if macro is None or macro.kind is not Kind.MACRO:
                found.sure.append(edge)
            elif macro.id not in seen:
                seen.add(macro.id)
                above = self.callers(macro)
                found.undecided += above.undecided
                pending += [_through(macro, edge, each) for each in above.sure]
        return found

    def _is_directive(self, site: Occurrence) -> bool:
        text = self.project.workspace.text(site.path)
        line = text[text.rfind(b"\n", 0, site.offset) + 1 : site.offset]
        return line.lstrip().startswith(b"#") and b"define " not in line

    def _all_users(self, symbol: Symbol) -> Edges:
        if symbol.id not in self._callers:
            found = incoming_calls(self.project, symbol, self._on_file)
            self._notes.update(dict.fromkeys(found.notes))
            self._callers[symbol.id] = Edges(
                [edge for caller in found.callers for edge in self._edges_from(symbol, caller)],
                [Edge(caller.container, caller.sites) for caller in found.undecided],
            )
        return self._callers[symbol.id]

    def _edges_from(self, symbol: Symbol, caller: Caller) -> Iterator[Edge]:
        container, is_function = caller.container, symbol.kind in FUNCTION_KINDS
        if container and (hook := self._hook_behind(symbol, container)):
            yield Edge(container, caller.sites, hook, "hook")
            return
        is_cpp = suffix_of(caller.path) in CPP_SUFFIXES
        is_in_code = container and container.kind in FUNCTION_KINDS | {Kind.MACRO}
        holders: dict[str, Edge] = {}
        own: list[Occurrence] = []
        for site in caller.sites:
            is_address = is_cpp and is_function and site.role is Role.ADDRESS
            may_be_held = is_cpp and not is_in_code and (is_function or symbol.kind is Kind.GLOBAL)
            table = self._semantics.holder_around(site.path, site.offset) if may_be_held else None
            pointer = self._semantics.receiver_of(site) if is_address else None
            if table:
                is_entry = site.role is not Role.CALL and table.kind in HOLDER_KINDS
                via = "table" if is_entry else self._via(symbol, [site])
                for holder in (table, *(() if is_entry else self._initialising(table, symbol))):
                    holders.setdefault(holder.id, _edge_to(holder, [], via)).sites.append(site)
            else:
                own.append(site)
            if pointer and not (table and table.id == pointer.id):
                holders.setdefault(pointer.id, _edge_to(pointer, [], "pointer")).sites.append(site)
        if own:
            edge = Edge(container, own, via=self._via(symbol, own))
            if edge.via == "virtual" and all(map(self._is_wide_dispatch, own)):
                edge.stop = _too_wide(own[0].via_base or "", "overrides")
            yield edge
        yield from holders.values()

    def _initialising(self, member: Symbol, callee: Symbol) -> list[Symbol]:
        """The constructors that call it in the member's default initialiser."""
        if member.kind is not Kind.MEMBER:
            return []
        owner = member.scope.removesuffix("::")
        named = self._semantics.symbols_named(f"::{owner}::{owner.rpartition(':')[2]}")
        return [
            each
            for each in named
            if each.kind is Kind.CONSTRUCTOR
            for edge in self.callees(each).sure
            if edge.symbol and edge.symbol.id == callee.id
            if any(site.how == BY_DEFAULT for site in edge.sites)
        ]

    def _via(self, callee: Symbol, sites: list[Occurrence]) -> Via | None:
        """One plain call makes the edge plain."""
        if all(site.via_base for site in sites):
            return "virtual"
        if all(site.via_instance or is_forwarded(callee, site) for site in sites):
            return "template"
        if callee.kind in FUNCTION_KINDS and all(site.role is Role.ADDRESS for site in sites):
            return "address"
        text = self.project.workspace.text(sites[0].path)
        return "lambda" if all(is_in_lambda(text, site.offset) for site in sites) else None

    def _hook_behind(self, function: Symbol, macro: Container) -> Symbol | None:
        if function.kind is not Kind.FUNCTION or macro.kind is not Kind.MACRO:
            return None
        for face in (f for f in self._semantics.faces_of(function) if f.relation == "hook"):
            for target in self._semantics.targets_spelled(face.name, may_guess=False).targets:
                if any(f.name == macro.name for f in self._semantics.faces_of(target.symbol)):
                    return target.symbol
        return None

    def _is_wide_dispatch(self, site: Occurrence) -> bool:
        bases = [] if self._is_wide else self._semantics.symbols_at(site.path, site.offset)
        return any(self.overrides(base) is None for base in bases if base.kind is Kind.METHOD)

    def overrides(self, method: Symbol) -> list[Symbol] | None:
        """None if they are too many."""
        if method.id not in self._overrides:
            search = self._semantics.search(method, self.project.trim, depth=Depth.SPELLED)
            found: list[Symbol] | None = []
            for done, (_, total) in enumerate(search.by_file(), 1):
                self._on_file(None, done, total)
                found = [each.symbol for each in search.related if each.relation == "override"]
                if len(found) > WIDEST_DISPATCH and not self._is_wide:
                    found = None
                    break
            self._overrides[method.id] = found
        return self._overrides[method.id]

    # Downwards

    def callees(self, symbol: Symbol) -> Edges:
        if symbol.id not in self._callees:
            self._on_file(None, 1, 1)
            self.project.trim()
            is_holder = symbol.kind in HOLDER_KINDS
            self._callees[symbol.id] = self._held(symbol) if is_holder else self._called(symbol)
        return self._callees[symbol.id]

    def stop_at_many(self, holder: Symbol) -> str | None:
        """For a table, a pointer or a hook."""
        may_stop = holder.kind in HOLDER_KINDS and not self._is_wide
        is_many = may_stop and len(self.callees(holder).sure) > WIDEST_DISPATCH
        return _too_wide(holder.qualified_name, "functions") if is_many else None

    def _sites_in(self, symbol: Symbol) -> tuple[list[tuple[Symbol, list[Occurrence]]], list[Edge]]:
        used: dict[str, tuple[Symbol, dict[tuple[str, int], Occurrence]]] = {}
        unknown: dict[tuple[str, int], Occurrence] = {}
        for definition in self._semantics.definitions_of(symbol):
            for site, callee in self._semantics.calls_in(definition, expands=True):
                if callee is None:
                    unknown[site.path, site.offset] = site
                elif callee.origins:
                    sites = used.setdefault(callee.id, (callee, {}))[1]
                    if site.role is Role.CALL or (site.path, site.offset) not in sites:
                        sites[site.path, site.offset] = site
        bound = [(callee, [at[key] for key in sorted(at)]) for callee, at in used.values()]
        bound.sort(key=lambda pair: (pair[1][0].path, pair[1][0].offset))
        known = {(s.path, s.offset) for _, sites in bound for s in sites if not s.via_macro}
        doubts = [unknown[key] for key in sorted(unknown.keys() - known)]
        return bound, [Edge(None, [replace(s, certainty=Certainty.UNDECIDED)]) for s in doubts]

    def _called(self, function: Symbol) -> Edges:
        bound, undecided = self._sites_in(function)
        edges: list[Edge] = []
        for callee, sites in bound:
            if callee.kind in HOLDER_KINDS:
                via = self._holding(callee, sites)
                edges += [_edge_to(callee, sites, via)] if via else []
            else:
                edges.append(_edge_to(callee, sites, self._via(callee, sites)))
                edges += self._dispatched(callee, edges[-1])
        return Edges(edges, undecided)

    def _dispatched(self, method: Symbol, edge: Edge) -> list[Edge]:
        text = self.project.workspace.text(edge.place.path)
        sites = [s for s in edge.sites if not text.endswith(b"::", 0, s.offset)]
        sites = [
            s for s in sites if not (s.is_implicit and s.how is None and method.name[0] == "~")
        ]
        if not sites or method.kind is not Kind.METHOD or not self._semantics.is_virtual(method):
            return []
        if (overrides := self.overrides(method)) is None:
            edge.via = "virtual"
            self._notes[_too_wide(method.qualified_name, "overrides")] = None
        return [_edge_to(override, sites, "virtual") for override in overrides or ()]

    def _holding(self, variable: Symbol, sites: list[Occurrence]) -> Via | None:
        if all(site.role is Role.WRITE for site in sites):
            return None
        is_called = any(site.role is Role.CALL for site in sites)
        if is_called or self._semantics.may_hold_function(variable, in_a_part=False):
            if self._implementations(variable) is not None:
                return "hook"
            return "table" if self._listed_in(variable) else "pointer"
        may_be_table = variable.kind is Kind.GLOBAL and variable.origins
        if may_be_table and self._semantics.may_hold_function(variable, in_a_part=True):
            return "table" if self._listed_in(variable) else None
        return None

    def _implementations(self, hook: Symbol) -> list[Place] | None:
        found = (dialect.implementations(hook) for dialect in self._semantics.dialects)
        return next((list(places) for places in found if places is not None), None)

    def _listed_in(self, table: Symbol) -> list[Edge]:
        """What its initialiser names or, in a lambda, calls."""
        bound = self._sites_in(table)[0] if table.kind is Kind.GLOBAL else []
        edges = [_edge_to(f, at, self._via(f, at)) for f, at in bound if f.kind in FUNCTION_KINDS]
        return [replace(e, via="table") if e.via == "address" else e for e in edges if e.via]

    def _held(self, holder: Symbol) -> Edges:
        if (places := self._implementations(holder)) is not None:
            return Edges(self._named_at(places, "hook"), [])
        answer = find_references(self.project, holder, depth=Depth.LISTS, on_file=self._on_file)
        self._notes.update(dict.fromkeys(answer.notes))
        edges = Edges(self._listed_in(holder), [])
        is_pointer = not edges.sure or self._semantics.may_hold_function(holder, in_a_part=False)
        values = []
        for write in answer.occurrences:
            if write.role is not Role.WRITE or not is_pointer:
                continue
            value = self._semantics.value_written(write)
            text = self.project.workspace.text(write.path)
            if value and text[value.offset : value.offset + value.length] in _NULLS:
                continue
            if value and write.certainty is not Certainty.UNDECIDED and self._named_at([value]):
                values.append(value)
            else:
                edges.undecided.append(Edge(None, [replace(write, certainty=Certainty.UNDECIDED)]))
        edges.sure += self._named_at(values)
        return edges

    def _named_at(self, places: list[Place], via: Via = "pointer") -> list[Edge]:
        edges: dict[str, Edge] = {}
        for at in places:
            self.project.trim()
            for function in self._semantics.symbols_at(at.path, at.offset)[:1]:
                site = Occurrence(
                    at.path, at.offset, at.length, Role.ADDRESS, Certainty.BOUND, None
                )
                if function.kind in FUNCTION_KINDS and function.origins:
                    edges.setdefault(function.id, _edge_to(function, [], via)).sites.append(site)
        return list(edges.values())


def _with_sites(edges: Edges, is_wanted: Callable[[Occurrence], bool]) -> Edges:
    def kept(some: list[Edge]) -> list[Edge]:
        return [replace(e, sites=at) for e in some if (at := list(filter(is_wanted, e.sites)))]

    return Edges(kept(edges.sure), kept(edges.undecided))


def _through(macro: Symbol, below: Edge, above: Edge) -> Edge:
    doubt = min(site.certainty for site in below.sites)
    sites = [
        replace(site, via_macro=macro.name, certainty=max(site.certainty, doubt))
        for site in above.sites
    ]
    return replace(above, sites=sites, via=below.via or above.via, stop=below.stop or above.stop)
