"""The part of a search that no word leads to: every file that sees the declaration may hold it."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from xrefd.cpp.binding.construction import converting
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import Entity
from xrefd.cpp.binding.fields import is_aggregate, is_all_public
from xrefd.cpp.binding.overloaded_operators import REWRITTEN
from xrefd.cpp.binding.unspelled import STEPS_OF_A_LOOP, unspelled_in
from xrefd.model.facts import Flag, Key
from xrefd.model.meanings import ALL_SPELLED, Meaning, Sought, Unspelled, unspelled_word
from xrefd.model.sources import CPP_SUFFIXES, is_header, is_test, is_test_program, suffix_of
from xrefd.model.symbols import FUNCTION_KINDS, RECORD_KINDS, Kind, Symbol, is_conversion
from xrefd.semantics.analysis import FILES_WORTH_THE_TABLE, Analysis
from xrefd.semantics.kept_meanings import InFile

NEVER_LISTED = ("operator&&", "operator||", "operator,", "operator->*", "operator co_await")
MOST_FILES_UNINDEXED = 1000  # in a larger tree, a field's lists would take most of it to be parsed
_LIST = re.compile(rb"[=(,\w>\]]\s*+\{(?![^;{}]*+;)")


def sorts_of(now: Analysis, entity: Entity, *, with_lists: bool) -> Unspelled:
    decl, db, name = entity.decl, now.db, entity.decl.name
    if entity.kind is Kind.CONSTRUCTOR:
        return Unspelled.CONSTRUCTION | (Unspelled.CONVERSION if converting(db, [entity]) else 0)
    if entity.kind in FUNCTION_KINDS:
        if name in ("begin", "end"):
            is_fit = (entity.kind is Kind.METHOD) != bool(decl.parameters)
            return Unspelled.LOOP if is_fit else ALL_SPELLED
        is_worded = name.startswith("operator ") or is_conversion(name) or name in NEVER_LISTED
        is_special = name.startswith(("operator", "~")) and not name.isidentifier()
        return Unspelled.OPERATOR if is_special and not is_worded else ALL_SPELLED
    owner = (
        _class_of(entity) if entity.kind is Kind.MEMBER and not decl.flags & Flag.STATIC else None
    )
    if owner is None or not is_all_public(db, owner, entity.file):
        return ALL_SPELLED
    is_listed = with_lists and (owner is not entity.owner or is_aggregate(db, owner, entity.file))
    return Unspelled.BOUND_PART | (Unspelled.LISTED_FIELD if is_listed else 0)


def _class_of(field: Entity) -> Entity | None:
    """That of an anonymous union's member is the class around it."""
    owner = field.owner
    while owner and not owner.decl.name and (outer := owner.owner) and outer.kind in RECORD_KINDS:
        if field.decl.name not in outer.inner.names:
            break
        owner = outer
    return owner if owner and owner.kind in RECORD_KINDS else None


def _names_of_class(now: Analysis, owner: Entity) -> list[str]:
    """Its own, and those of the aliases and variables that its file declares with it."""
    file, names = owner.file, [owner.decl.name]
    for index, decl in enumerate(list(file.decls)):
        if decl.kind is Kind.ALIAS and decl.start <= owner.decl.start < decl.end:
            names.append(decl.name)
        elif decl.kind is Kind.ALIAS and isinstance(decl.type, int):
            is_alike = file.uses[decl.type].name == owner.decl.name
            named = declared_type(now.db, file.entity(index)) if is_alike else None
            names += [decl.name] * bool(named)
    return [name for name in dict.fromkeys(names) if name]


class UnspelledSearch:
    """It holds no entity, so it outlives a `Db`."""

    def __init__(
        self, now: Analysis, symbol: Symbol, entity: Entity, sorts: Unspelled, homes: Sequence[str]
    ) -> None:
        """The homes are the files that declare it, or what it overrides."""
        self._now, self._name, self._homes = now, symbol.name, homes
        self._word, self._sought = unspelled_word(symbol.name), Sought(unspelled=sorts)
        self._is_confined = bool(entity.decl.flags & Flag.IN_BODY)
        self._is_in_library = any(map(now.workspace.in_library, homes))
        self._class_names: list[str] = []
        self.is_cut = False  # files that do not name the class were not searched for lists
        workspace, owner = now.workspace, _class_of(entity)
        if owner and Unspelled.LISTED_FIELD in sorts and is_header(entity.file.path):
            is_large = not workspace.is_done() and len(workspace.paths()) > MOST_FILES_UNINDEXED
            self._class_names, self.is_cut = (
                _names_of_class(now, owner) if is_large else [],
                is_large,
            )

    def plan(
        self, within: Sequence[str] | None, matters: Callable[[tuple[Symbol, ...]], bool]
    ) -> tuple[dict[str, list[Meaning]], list[str]]:
        """What the table holds, and the files that are left to bind."""
        now, homes = self._now, self._homes
        is_local = self._is_confined or not any(
            is_header(h) or now.db.graph.modules_of(h) for h in homes
        )
        if within is not None:
            self.is_cut = False
            few = [path for path in within if self._may_hold(path) and self._sees(path)]
        elif is_local:
            seen = (path for home in homes for path in now.db.graph.view(home).sources)
            includers = (
                now.includers.seeing(homes, with_tests=True) if now.workspace.is_ready() else ()
            )
            few = sorted({*homes, *includers, *seen})
        else:
            few = None
        size = FILES_WORTH_THE_TABLE * (len(homes) + 50) if few is None else len(few)
        if table := now.linked(size):
            self.is_cut = False
            if few is not None:
                found, left = table.look_up(self._word, self._sought, few, matters)
                return found, sorted(left)
            found, left = table.look_up_everywhere(self._word, self._sought, matters)
            # A use that is bound to nothing counts only where binding the files would meet it.
            for path, meanings in found.items():
                typed = [meaning for meaning in meanings if meaning.symbols]
                if len(typed) == len(meanings) or any(table.sees(path, home) for home in homes):
                    continue
                if not self._sees(path):
                    meanings[:] = typed
            return found, self._among(left)
        return {}, self._among(None) if few is None else few

    def _among(self, unlinked: set[str] | None) -> list[str]:
        now, workspace, sorts = self._now, self._now.workspace, self._sought.unspelled
        paths = set[str]()
        if Unspelled.BOUND_PART in sorts:
            paths.update(workspace.marked(Key.BINDS_PARTS), self._homes)
        if self.is_cut:
            paths.update(
                path for name in self._class_names for path in now.db.files_with_word(name)
            )
        elif sorts & ~Unspelled.BOUND_PART:
            paths.update(self._seeing() if unlinked is None or len(unlinked) > 200 else unlinked)
        paths = paths if unlinked is None else paths & unlinked
        return sorted(path for path in paths if self._may_hold(path) and self._sees(path))

    def _seeing(self) -> set[str]:
        now, workspace = self._now, self._now.workspace
        if self._is_in_library or len(workspace.paths()) <= MOST_FILES_UNINDEXED:
            return set(workspace.paths())
        seeing = now.includers.seeing(self._homes, with_tests=True)
        if not workspace.is_ready():  # nothing else knows the tests
            tests = (path for path in workspace.paths() if is_test_program(path, workspace.root))
            seeing.update(path for path in tests if suffix_of(path) in CPP_SUFFIXES)
        # A header may count on its includer for the declaration.
        seen = now.includers.seen_with(self._homes)
        headers = workspace.paths() if seen is None else now.db.graph.headers_in(seen.headers)
        return seeing | {path for path in headers if is_header(path) and workspace.holds(path)}

    def _sees(self, path: str) -> bool:
        graph, workspace = self._now.db.graph, self._now.workspace
        is_program = is_test_program(path, workspace.root)  # so it is no other file's fragment
        is_fragment = is_header(path) or not (is_program or workspace.includes(path))
        if any(graph.holds(graph.view(path).joined(graph.per_target()), h) for h in self._homes):
            return True
        if not is_fragment or not self._may_share_includer(path):
            return False
        return any(graph.holds(graph.context(path), home) for home in self._homes)

    def _may_share_includer(self, path: str) -> bool:
        """With no index, one scan for all includes spares a search of the tree for each file."""
        workspace, includers = self._now.workspace, self._now.includers
        if workspace.is_ready() or is_test(path, workspace.root) or self._is_in_library:
            return True
        return not self._seeing_homes.isdisjoint(includers.seeing([path], with_tests=False))

    @cached_property
    def _seeing_homes(self) -> set[str]:
        return self._now.includers.seeing(self._homes, with_tests=False)

    def _may_hold(self, path: str) -> bool:
        if suffix_of(path) not in CPP_SUFFIXES:
            return False
        self._now.workspace.check_cancelled()
        sorts, text, name = self._sought.unspelled, self._now.workspace.text(path), self._name
        if sorts & (Unspelled.BOUND_PART | Unspelled.LISTED_FIELD):
            is_listing = Unspelled.LISTED_FIELD in sorts and _LIST.search(text)
            return bool(is_listing) or (b"auto" in text and b"[" in text)
        if sorts == Unspelled.OPERATOR:
            names = [name, *(written for written, meant in REWRITTEN.items() if meant == name)]
            signs = ["delete"] if name[0] == "~" else [each[8:].strip('"])') for each in names]
            signs += [] if {*names}.isdisjoint(STEPS_OF_A_LOOP) else ["for"]
            return any(sign.encode() in text for sign in signs)
        return True

    def in_file(self, path: str, pause: Callable[[], None]) -> list[Meaning]:
        now, word, sought = self._now, self._word, self._sought
        if kept := now.kept.get(word, sought, path):
            return kept.meanings
        now.workspace.prepare(path, pause)
        db, generation = now.db, now.workspace.generation
        file = db.file(path)
        found = unspelled_in(db, file, sought.unspelled, self._name)
        meanings = sorted((m for name, m in found if name == self._name), key=lambda m: m.offset)
        if now.workspace.generation == generation:
            own = () if file.reads is db.reads else file.reads
            now.kept.put(word, sought, path, InFile(meanings), own, db.reads, db.cuts)
        return meanings
