"""The state of one file's reading: its tables so far, and the local names in sight."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from msgspec.structs import force_setattr, replace
from tree_sitter import Node

from xrefd.cpp.syntax.draft import Island
from xrefd.model.facts import NONE, Decl, Flag, Form, Key, Scope, Site, Use
from xrefd.model.symbols import TAG_KINDS, TYPE_KINDS, Kind, Role
from xrefd.model.terms import UNKNOWN, Choice, Either, Pack, Term, is_deduced

Handler: TypeAlias = Callable[["Builder", Node], Term]
NO_ISLAND = sys.maxsize
READ = Role.READ
_MOST_CHOICES = 8
_SCOPE = ""  # among the shadowed names: the scope to go back to
_UNSETTLED = (Role.READ, Role.CALL)
_PARAMETER_KINDS = (Kind.PARAMETER, Kind.TEMPLATE_PARAMETER)
_SCOPE_KINDS = TYPE_KINDS | {Kind.MACRO_PARAMETER, Kind.NAMESPACE, Kind.USING}


class Body(NamedTuple):
    """A function's body, an initialiser or a macro's body, left to be read when it is needed."""

    start: int
    end: int
    owner: int
    visible: dict[str, int]


class Builder:
    """`units.Reader` supplies the methods that start a parse.

    Entries are frozen, so one that is amended is replaced in its table: keep indexes, not entries.
    """

    def __init__(self, code: bytes) -> None:
        self.code = code
        self.written = code  # with its strings, once a reader has set it
        self.scopes = [Scope(Kind.NAMESPACE, NONE, NONE, "")]
        self.decls: list[Decl] = []
        self.uses: list[Use] = []
        self.use_index: dict[int, int] = {}
        self.exports: dict[str, list[int]] = {}
        self.errors: list[int] = []
        self.body_values: dict[int, Term] = {}  # by the owner's declaration
        self._namesakes: dict[tuple[int | str, str, bool], int] = {}
        self.bodies: list[Body] = []
        self.hollow: dict[int, int] = {}  # the spans of braces whose insides are still unread

        self.scope = 0
        self.flags = 0  # what every declaration made here inherits
        self.template: tuple[int, ...] | None = None  # parameters that await their declaration
        self.visible: dict[str, int] = {}
        self.shadowed: list[tuple[str, int]] = []
        self.block_start = 0  # where in `shadowed` the innermost block begins
        self.labels: dict[str, int] = {}
        self.is_c = False  # so that no operator or initialiser calls anything
        self.is_public = True  # here in a class
        self.lambda_parameters: tuple[int, ...] = ()  # of the one that was read last
        self.casts: dict[int, int] = {}  # by offset, the `T` of each `(T) (x)->field` being read
        # The first value that is returned, and before it those that `if constexpr` guards.
        self.returns: list[tuple[Term | None, Term]] = []
        self.result_type: Term = UNKNOWN
        self.late: list[tuple[int, Callable[[], None]]] | None = None  # a local class's methods

        self.base = 0  # the file offset of the start of the tree being read
        self.handlers: dict[int, Handler] = {}
        self.islands: list[Island] = []  # last first
        self.next_island = NO_ISLAND

    def read(self, node: Node | None) -> Term:
        return UNKNOWN if node is None else self.handlers[node.kind_id](self, node)

    def read_islands(self, before: int) -> None:
        raise NotImplementedError

    def read_block(self, start: int, end: int) -> None:
        raise NotImplementedError

    def read_initialiser(self, start: int, end: int, target: Term) -> Term:
        raise NotImplementedError

    def catch_up(self, offset: int) -> None:
        """Read what was cut out before this offset of the tree, while its scope is current."""
        if self.next_island < offset + self.base:
            self.read_islands(offset + self.base)

    def text_of(self, node: Node) -> str:
        return self.code[node.start_byte + self.base : node.end_byte + self.base].decode(
            "utf-8", "replace"
        )

    def use(self, node: Node, form: Form = Form.PLAIN, base: Term | None = None) -> int:
        offset = node.start_byte + self.base
        name = self.code[offset : node.end_byte + self.base].decode("utf-8", "replace")
        if name.startswith("operator"):
            name = operator_name(name)
        return self.add_use(name, offset, form, base)

    def add_use(self, name: str, offset: int, form: Form, base: Term | None = None) -> int:
        target = NONE
        if name in self.visible:
            target = self.visible[name]
            kind = self.decls[target].kind
            if base is not None or form is Form.INITIALISER:
                target = target if kind is Kind.MACRO_PARAMETER else NONE
            elif form in (Form.SCOPE, Form.TAG) and kind not in _SCOPE_KINDS:
                target = self.visible.get("struct " + name, NONE)
        index = len(self.uses)
        self.uses.append(Use(name, offset, self.scope, form, READ, target, base))
        if name:
            self.use_index[offset] = index
        return index

    def use_label(self, node: Node, *, is_local: bool = False) -> int:
        """A `goto` may come before its label. One that `__label__` declares ends with its block."""
        name, offset = self.text_of(node), node.start_byte + self.base
        index = self.visible.get("label " + name, self.labels.get(name, NONE))
        if index == NONE or is_local:
            end = node.end_byte + self.base
            index = self.add_decl(Decl(name, Kind.LABEL, offset, offset, end, self.scope))
            if is_local:
                self.rebind("label " + name, index)
            else:
                self.labels[name] = index
        use = self.use(node)
        self.amend_use(use, target=index, role=Role.DECLARATION if is_local else READ)
        return use

    def imply(
        self, form: Form, name: str, offset: int, base: Term | None, arguments: tuple[Term, ...]
    ) -> int:
        """Add a use that spells no name, as the user of its arguments."""
        index = len(self.uses)
        self.uses.append(Use(name, offset, self.scope, form, READ, NONE, base, arguments))
        for argument in arguments:
            self.pass_to(argument, index)
        return index

    def pass_to(self, term: Term, user: int) -> None:
        """What is done to a value is told by following these."""
        if type(term) is int:
            use = self.uses[term]
            if not use.user and use.role in _UNSETTLED:
                force_setattr(use, "user", user - term)  # a copy would slow all parsing by 5%
        elif type(term) is Either:
            self.pass_to(term.left, user)
            self.pass_to(term.right, user)
        elif type(term) is Pack:
            self.pass_to(term.operand, user)

    def note_macro_statement(self, use: int) -> None:
        scope = self.scopes[self.scope]
        if scope.kind is Kind.FUNCTION:
            self.scopes[self.decls[scope.owner].inner].macro_statements.append(use)

    def declare(self, decl: Decl) -> int:
        """Add the declaration, and the use that is its name."""
        index = self.add_decl(decl)
        if decl.name:
            self.add_declaring_use(index)
        return index

    def add_decl(self, decl: Decl) -> int:
        scope = self.scopes[self.scope]
        where = scope.namespace if scope.kind is Kind.NAMESPACE else scope.owner
        key = where, decl.name, decl.kind in _PARAMETER_KINDS
        ordinal = self._namesakes[key] = self._namesakes.get(key, -1) + 1
        if ordinal or self.flags:
            decl = replace(decl, flags=decl.flags | self.flags, ordinal=ordinal)
        self.decls.append(decl)
        return len(self.decls) - 1

    def amend(self, index: int, **changes: Any) -> None:
        self.decls[index] = replace(self.decls[index], **changes)

    def amend_use(self, index: int, **changes: Any) -> None:
        self.uses[index] = replace(self.uses[index], **changes)

    def mark_head(self, index: int, first_use: int) -> None:
        """The uses since the first are the `R A::f` of a definition outside its class."""
        if (
            self.decls[index].qualifier is not None
            and self.scopes[self.scope].kind is Kind.NAMESPACE
        ):
            self.uses[first_use:] = [replace(use, heads=index) for use in self.uses[first_use:]]

    def add_declaring_use(self, index: int) -> int:
        decl = self.decls[index]
        role = Role.DEFINITION if decl.flags & Flag.DEFINITION else Role.DECLARATION
        if decl.name:
            self.use_index[decl.offset] = len(self.uses)
        name = decl.name.removeprefix("~")
        self.uses.append(Use(name, decl.offset, self.scope, Form.DECLARES, role, index))
        return len(self.uses) - 1

    def publish(self, index: int, scope_index: int) -> None:
        """Make the declaration findable by its name in the scope."""
        decl, scope = self.decls[index], self.scopes[scope_index]
        if not decl.name:
            return
        if scope.kind in TAG_KINDS:
            scope.names.setdefault(decl.name, []).append(index)
            if scope.kind is not Kind.ENUM and decl.kind is not Kind.CONSTRUCTOR:
                self.export(Key.MEMBER + decl.name, index)
        elif scope.kind is not Kind.NAMESPACE or self.flags & Flag.IN_BODY:
            self.show(index)
        elif decl.kind in TAG_KINDS and not decl.flags & Flag.DEFINITION:
            self.export(Key.FORWARD + scope.namespace + decl.name, index)
        else:
            self.export(scope.namespace + decl.name, index)
            if decl.kind is Kind.FUNCTION and scope.namespace:
                self.export(Key.IN_NAMESPACE + decl.name, index)

    def export(self, key: str, index: int) -> None:
        if not self.flags & Flag.IN_BODY:
            entries = self.exports.setdefault(key, [])
            if not entries or entries[-1] != index:
                entries.append(index)

    def show(self, index: int) -> None:
        """Put a local name in sight until its block ends."""
        decl = self.decls[index]
        earlier = self.visible.get(decl.name, NONE)
        if (
            earlier != NONE
            and decl.kind is Kind.LOCAL is self.decls[earlier].kind
            and any(name == decl.name for name, _ in self.shadowed[self.block_start :])
        ):
            # Each arm of an `#if` declares it: one variable.
            self.amend_use(self.use_index[decl.offset], target=earlier)
            first = self.decls[earlier].type
            if type(first) is int and type(decl.type) is int:
                self.amend(earlier, type=Either(first, decl.type))
            return
        self.rebind(decl.name, index)
        if decl.kind in TAG_KINDS:
            self.rebind("struct " + decl.name, index)

    def rebind(self, name: str, index: int) -> None:
        if not name:
            return
        self.shadowed.append((name, self.visible.pop(name, NONE)))
        if index != NONE:
            self.visible[name] = index

    def open_block(self) -> int:
        outer, self.block_start = self.block_start, len(self.shadowed)
        return outer

    def close_block(self, outer: int) -> None:
        shadowed, visible = self.shadowed, self.visible
        while len(shadowed) > self.block_start:
            name, index = shadowed.pop()
            if name == _SCOPE:
                self.scope = index
            elif index == NONE:
                visible.pop(name, None)
            else:
                visible[name] = index
        self.block_start = outer

    def open_scope(
        self, kind: Kind, owner: int, namespace: str = "", bases: tuple[Term, ...] = ()
    ) -> int:
        """Enter a new scope; returns the one left."""
        outer, self.scope = self.scope, len(self.scopes)
        self.decls[owner] = replace(self.decls[owner], inner=self.scope)
        namespace = self.scopes[outer].namespace + namespace
        self.scopes.append(Scope(kind, outer, owner, namespace, bases=bases))
        return outer

    def open_rest_of_block(self) -> None:
        """A scope of the present function, which ends with the innermost block."""
        around = self.scopes[self.scope]
        self.shadowed.append((_SCOPE, self.scope))
        self.scopes.append(Scope(around.kind, self.scope, around.owner, around.namespace))
        self.scope = len(self.scopes) - 1

    @contextmanager
    def in_function(self, index: int) -> Iterator[None]:
        decl = self.decls[index]
        outer = self.labels, self.returns, self.result_type
        self.labels, self.returns = {}, []
        self.result_type = UNKNOWN if decl.type is None else decl.type
        yield
        if is_deduced(decl.type) and (returned := self.returned) is not None:
            self.body_values[index] = returned
        self.labels, self.returns, self.result_type = outer

    @property
    def is_awaiting_return(self) -> bool:
        return not self.returns or (
            self.returns[-1][0] is not None and len(self.returns) < _MOST_CHOICES
        )

    @property
    def returned(self) -> Term | None:
        whole = None
        for condition, value in reversed(self.returns):
            whole = value if condition is None or whole is None else Choice(condition, value, whole)
        return whole

    def add_site(self, site: Site, scope_index: int) -> None:
        """A site in a plain enum makes names for the scope around the enum too."""
        scope = self.scopes[scope_index]
        if scope.kind is not Kind.NAMESPACE and scope.kind not in TAG_KINDS:
            return
        scope.sites.append(site)
        if scope.kind is Kind.ENUM and not self.decls[scope.owner].flags & Flag.SCOPED:
            scope = self.scopes[scope.parent]
            if scope.kind in TAG_KINDS and scope_index not in scope.open_scopes:
                scope.open_scopes.append(scope_index)
        if scope.kind is Kind.NAMESPACE:
            self.export(Key.SITES + scope.namespace, scope_index)

    def mark(self, term: Term, role: Role) -> None:
        """Give a role to the name that the term ends in. A write to a part writes the whole."""
        while True:
            while type(term) is Either:
                self.mark(term.left, role)
                term = term.right
            if not isinstance(term, int) or (use := self.uses[term]).form is Form.DECLARES:
                return
            # On a call, the binder keeps the role only if the name is a macro.
            self.uses[term] = replace(use, role=role)
            is_part = use.name == "operator[]" or (use.form is Form.DOT and role is Role.WRITE)
            if not is_part or use.base is None:
                return
            term = use.base


def operator_name(spelling: str) -> str:
    """One spelling for each operator: `operator<<`, `operator bool`."""
    rest = spelling[len("operator") :]
    if not rest or rest[0].isalnum() or rest[0] in "_$":
        return spelling
    rest = "".join(rest.split())
    return "operator " + rest if rest[:1].isalpha() or rest[:1] == "_" else "operator" + rest
