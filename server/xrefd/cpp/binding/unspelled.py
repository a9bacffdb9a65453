"""The uses that do not spell their name: constructions, operators, loops and lists of fields."""

import re
from collections.abc import Iterator

from xrefd.cpp.binding import library_calls as library
from xrefd.cpp.binding.ancestry import bases_of
from xrefd.cpp.binding.arity import takes
from xrefd.cpp.binding.classes import members_of
from xrefd.cpp.binding.construction import (
    callee_of,
    constructor_for,
    conversion_of,
    held_by,
    is_base,
    parameter_type,
)
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.deduction import result_of
from xrefd.cpp.binding.entities import (
    CLASS,
    GENERIC,
    PARAMETER,
    Binding,
    Entity,
    File,
    Instance,
    Referring,
    Type,
)
from xrefd.cpp.binding.fields import fields_of, is_aggregate
from xrefd.cpp.binding.identity import identify
from xrefd.cpp.binding.instances import instance_of
from xrefd.cpp.binding.macro_calls import code_in
from xrefd.cpp.binding.meanings import Naming, container_at
from xrefd.cpp.binding.methods import is_constant
from xrefd.cpp.binding.namespaces import in_namespaces, namespaces_of
from xrefd.cpp.binding.operators import field_at, receiver_of
from xrefd.cpp.binding.overloaded_operators import REWRITTEN, operator_for
from xrefd.cpp.binding.overloads import is_temporary
from xrefd.cpp.binding.qualified import through_using
from xrefd.cpp.binding.ranking import Arguments, best_of
from xrefd.model.facts import Flag, Form, Use
from xrefd.model.meanings import Detail, Meaning, Unspelled
from xrefd.model.symbols import FUNCTION_KINDS, TYPE_KINDS, VARIABLE_KINDS, Certainty, Kind, Role
from xrefd.model.terms import Pack, Part, Reference, Term, parts_of
from xrefd.text import word_around

STEPS_OF_A_LOOP = "operator!=", "operator++", "operator*"
EVERY_SORT = ~Unspelled(0)
_USES_BETWEEN_LOOKS = 256
_ITEM_MARK = re.compile(rb"[(){}\[\],]")
_ITEM = re.compile(rb"\s*+(?:\.\s*+(\w++))?")
_Found = Iterator[tuple[str, Meaning]]
_DECLARES, _OPERATOR, _ARROW, _BRACED = Form.DECLARES, Form.OPERATOR, Form.ARROW, Form.BRACED


def unspelled_in(
    db: Db,
    file: File,
    sorts: Unspelled,
    name: str = "",
    *,
    span: tuple[int, int] | None = None,
    naming: Naming = identify,
) -> _Found:
    """Each with the name of what it uses, in no order. A name only spares some work."""
    file.facts.complete()
    finder = _Finder(db, file, sorts, name, naming)
    for index, use in enumerate(file.uses):
        if not index % _USES_BETWEEN_LOOKS:
            db.sources.check_cancelled()
            yield from finder.found
            finder.found.clear()
        is_suspect = use.arguments is not None or use.form is _ARROW or use.form is _DECLARES
        if is_suspect and (not span or span[0] <= use.offset < span[1]):
            finder.visit(index, use)
    yield from finder.found


class _Finder:
    def __init__(self, db: Db, file: File, sorts: Unspelled, name: str, naming: Naming) -> None:
        self._db, self._file, self._name, self._naming = db, file, name, naming
        self.found: list[tuple[str, Meaning]] = []
        self._constructions = Unspelled.CONSTRUCTION in sorts
        self._conversions = Unspelled.CONVERSION in sorts
        self._operators = Unspelled.OPERATOR in sorts
        self._loops = Unspelled.LOOP in sorts
        self._parts = Unspelled.BOUND_PART in sorts
        self._fields = Unspelled.LISTED_FIELD in sorts

    def visit(self, index: int, use: Use) -> None:
        form = use.form
        if form is _OPERATOR:
            self._operator(index, use)
        elif form is _DECLARES:
            if self._parts and type(value := self._file.decls[use.target].value) is Part:
                self._bound_part(use, value)
        elif form is Form.COPIED:
            if self._constructions and use.arguments:
                self._copy(use, use.arguments[0])
        elif form is Form.RANGE:
            if self._loops or any(map(self._wants, STEPS_OF_A_LOOP)):
                self._loop(use)
        elif form is not Form.CAST:
            if form is _ARROW and use.base is not None and self._wants("operator->"):
                self._arrow(use)
            if form is _BRACED and self._fields:
                self._listed_fields(use)
            if use.arguments is not None:
                self._call(index, use)

    def _wants(self, operator: str) -> bool:
        return self._operators and self._name in ("", operator, REWRITTEN.get(operator))

    def _type(self, term: Term | None, use: Use) -> Type | None:
        return self._db.type_of(self._file, term, GENERIC, use.scope)

    def _add(
        self,
        use: Use,
        binding: Binding,
        how: str = "",
        span: tuple[int, int] | None = None,
        role: Role = Role.CALL,
        name: str = "",
    ) -> None:
        """With a name, a use that could not be bound is kept under that."""
        file, entities = self._file, [e for e in binding.entities if not e.file.is_library]
        if not entities and (binding.certainty is Certainty.BOUND or binding.entities or not name):
            return
        offset, length = span or self._span(use.offset)
        symbols = tuple(
            {s.id: s for s in [self._naming(self._db, e, file) for e in entities]}.values()
        )
        container = container_at(self._db, file, use)
        form = _BRACED if role is Role.WRITE else _OPERATOR
        meaning = Meaning(offset, symbols, binding.certainty, role, container, form)
        meaning.detail = Detail(how, length)
        names = dict.fromkeys([entity.decl.name for entity in entities] or [name])
        self.found += [(each, meaning) for each in names]

    def _span(self, offset: int) -> tuple[int, int]:
        return offset, max(word_around(self._db.text_of(self._file), offset)[1] - offset, 1)

    def _operator(self, index: int, use: Use) -> None:
        is_deletion = use.name == "delete" and self._operators and self._name[:1] in ("", "~")
        if use.name == "co_await" or not (
            is_deletion or self._conversions or self._wants(use.name)
        ):
            return
        binding = self._db.bind(self._file, index)
        if binding.certainty is Certainty.BOUND and not binding.entities:
            return
        if is_deletion:
            self._add(use, binding, "delete")
        elif self._wants(use.name):
            sign = use.name.removeprefix("operator")
            is_sign = self._db.text_of(self._file).startswith(sign.encode(), use.offset)
            self._add(use, binding, "", (use.offset, len(sign)) if is_sign else None, name=use.name)
        if self._conversions and binding.entities and use.base is not None:
            first = (use.base,) if binding.entities[0].kind is Kind.FUNCTION else ()
            self._convert_arguments(use, (*first, *(use.arguments or ())), binding)

    def _arrow(self, use: Use) -> None:
        receiver = self._type(use.base, use)
        if receiver is not None and receiver.shape is CLASS:
            binding = operator_for(self._db, self._file, "operator->", use.scope, (receiver,))
            arrow = self._db.text_of(self._file).rfind(b"->", 0, use.offset)
            self._add(use, binding, "", (arrow, len("->")))

    def _call(self, index: int, use: Use) -> None:
        db, file = self._db, self._file
        if not (self._constructions or self._conversions or self._wants("operator()")):
            return
        binding = db.bind(file, index)
        first = binding.entities[0] if binding.entities else None
        if first and first.kind in VARIABLE_KINDS and use.form is not Form.INITIALISER:
            if self._wants("operator()"):
                self._function_object(use, first, binding)
            return
        if self._constructions:
            self._forwarded(use, first)
        if not (self._constructions or self._conversions) or self._is_noted_on_name(index, use):
            return
        if not (callee := callee_of(db, file, index, GENERIC)):
            return
        made = callee.entities[0]
        is_spelled = first is not None and first.kind in TYPE_KINDS and made.decl.name == use.name
        if self._constructions and made.kind is Kind.CONSTRUCTOR and not is_spelled:
            self._add(use, callee)
        if self._conversions:
            self._convert_arguments(use, use.arguments or (), callee)

    def _is_noted_on_name(self, index: int, use: Use) -> bool:
        """The name in `Foo{1, 2}` has the list's items for its arguments."""
        name = getattr(use.base, "operand", use.base) if use.form is _BRACED else None
        return (
            type(name) is int and name + self._file.uses[name].user == index and is_base(use, name)
        )

    def _function_object(self, use: Use, variable: Entity, found: Binding) -> None:
        called = declared_type(self._db, variable, found.owner)
        if called is not None and called.shape is CLASS:
            operands = (called, *(self._type(term, use) for term in use.arguments or ()))
            self._add(use, operator_for(self._db, self._file, "operator()", use.scope, operands))

    def _forwarded(self, use: Use, callee: Entity | None) -> None:
        """`make_unique<T>(...)`, `emplace_back(...)`, and any template that does as they do."""
        db, file, span = self._db, self._file, None
        is_maker = use.name in library.MAKING_FUNCTIONS or (
            callee and callee.decl.flags & Flag.FORWARDS
        )
        arguments = use.arguments or ()
        if is_maker and use.template_arguments:
            made = self._type(named := use.template_arguments[0], use)
            span = self._span(file.uses[named].offset) if isinstance(named, int) else None
            own = len(callee.decl.parameters or (0,)) - 1 if callee else 0  # it takes these first
            arguments = arguments[own:]
        elif use.name in library.EMPLACING_METHODS and use.form in (Form.DOT, _ARROW):
            container = receiver_of(db, file, use, GENERIC)
            is_sequence = container and (
                use.name != "emplace" or not members_of(db, container, "at", file)
            )
            made = held_by(db, file, container) if container and is_sequence else None
        else:
            return
        asked = Use(use.name, use.offset, use.scope, Form.DIRECT, use.role, arguments=arguments)
        if constructor := constructor_for(db, file, asked, made and made.bare, GENERIC):
            self._add(use, constructor, use.name, span)
            if self._conversions:
                self._convert_arguments(use, arguments, constructor)

    def _copy(self, use: Use, value: Term) -> None:
        db, file, wanted = self._db, self._file, self._type(use.base, use)
        if wanted is None or wanted.shape is not CLASS:
            return
        if self._convert(use, value, wanted) or type(use.base) is Reference or wanted.reference:
            return
        is_named = use.name != "return" and not is_temporary(db, file, value)
        is_copy = is_named and str(self._type(value, use)) == str(wanted)
        if is_copy and (copying := constructor_for(db, file, use, wanted, GENERIC)):
            self._add(use, copying, "copy")

    def _convert_arguments(self, use: Use, arguments: tuple[Term, ...], callee: Binding) -> None:
        if callee.certainty is Certainty.UNDECIDED:
            return
        for position, value in enumerate(arguments):
            if type(value) is Pack:
                return
            wanted = parameter_type(self._db, callee.entities[0], position, callee.owner)
            if wanted is not None and wanted.shape is CLASS and _may_be_temporary(wanted):
                self._convert(use, value, wanted)

    def _convert(self, use: Use, value: Term, wanted: Type) -> bool:
        constructor = conversion_of(self._db, self._file, value, use.scope, wanted)
        if constructor:
            span = self._span(self._start_of(value) or use.offset)
            self._add(use, constructor, "conversion", span, name=wanted.name.rpartition(":")[2])
        return bool(constructor)

    def _start_of(self, term: Term) -> int:
        """The offset of its first name, or 0 if it has none."""
        offset, pending = 0, list[Term | None]([term])
        while pending and (first := pending.pop()) is not None:
            if isinstance(first, int):
                use = self._file.uses[first]
                offset, pending = use.offset, [use.base]
            else:
                pending += parts_of(first)[:1]
        return offset

    def _loop(self, use: Use) -> None:
        db, file, range_ = self._db, self._file, self._type(use.base, use)
        for name in ("begin", "end"):
            is_wanted = self._loops and self._name in ("", name)
            if not is_wanted and not (name == "begin" and self._operators):
                continue
            if range_ is None or range_.shape is PARAMETER:
                binding = Binding([], "the range's type is not known", Certainty.UNDECIDED)
            elif range_.shape is CLASS and (members := members_of(db, range_, name, file)):
                found = through_using(db, members.entities, members.owner)[0]
                binding = Binding([e for e in found if e.kind is Kind.METHOD and takes(e, 0)], "")
            else:
                paths = namespaces_of(db, file, [range_]) if not range_.is_array else []
                found = in_namespaces(db, file, paths, name, Form.PLAIN, wide=False)
                found = [each for each in found if each.kind in FUNCTION_KINDS and takes(each, 1)]
                binding = Binding(best_of(db, found, None, Arguments([range_]), file)[0][:1], "")
            if is_wanted:
                self._add(use, binding, "range-based for", name=name)
            if name == "begin" and binding.entities:
                is_const = bool(range_ and range_.is_const) or is_constant(
                    db, file, use.base, GENERIC
                )
                alike = (e for e in binding.entities if bool(e.decl.flags & Flag.CONST) == is_const)
                self._steps(use, next(alike, binding.entities[0]), range_)

    def _steps(self, use: Use, begin: Entity, range_: Type | None) -> None:
        db, file = self._db, self._file
        owner, passed = (range_, ()) if begin.kind is Kind.METHOD else (None, (range_,))
        steps = list(filter(self._wants, STEPS_OF_A_LOOP))
        iterator = result_of(db, begin, owner, (), passed, file) if steps else None
        for name in steps if iterator is not None and iterator.shape is CLASS else ():
            operands = (iterator,) * (2 if name == "operator!=" else 1)
            self._add(use, operator_for(db, file, name, use.scope, operands), "range-based for")

    def _bound_part(self, use: Use, part: Part) -> None:
        whole = self._type(part.operand, use)
        found = (
            whole and whole.shape is CLASS and field_at(self._db, self._file, whole, part.position)
        )
        if whole and found and not members_of(self._db, whole, "get", self._file):
            self._add(use, Binding(found.entities, ""), "structured binding", role=Role.READ)

    def _listed_fields(self, use: Use) -> None:
        """Every field is written, with an item or without. One that is designated is spelled."""
        db, file, items = self._db, self._file, use.arguments or ()
        if (instance := aggregate_listed(db, file, use)) is None:
            return
        starts = item_starts(code_in(db.text_of(file)), use.offset)
        designated = {name for _, name in starts if name}
        places = [] if designated or len(starts) != len(items) else [at for at, _ in starts]
        places = places[len(bases_of(db, instance)) :]
        fields = fields_of(db, instance.definition, file)
        if instance.definition.kind is Kind.UNION:
            fields = [] if designated else fields[:1]
        for position, group in enumerate(fields):
            is_union = group[0].owner is not None and group[0].owner.kind is Kind.UNION
            span = self._span(places[position]) if position < len(places) else (use.offset, 1)
            for field in group[: 1 if is_union else None]:
                if designated.isdisjoint(
                    each.decl.name for each in (group if is_union else [field])
                ):
                    self._add(
                        use, Binding([field], ""), "aggregate initialisation", span, Role.WRITE
                    )


def aggregate_listed(db: Db, file: File, braces: Use) -> Instance | None:
    """The one whose parts the list gives. A list of one such object only copies it."""
    whole, items = db.type_of(file, braces.base, GENERIC, braces.scope), braces.arguments or ()
    instance = instance_of(db, whole, file) if whole and whole.shape is CLASS else None
    if instance is None or not is_aggregate(db, instance.definition, file):
        return None
    if len(items) == 1 and str(db.type_of(file, items[0], GENERIC, braces.scope)) == str(whole):
        return None
    return instance


def _may_be_temporary(wanted: Type) -> bool:
    return wanted.is_const or wanted.reference is not Referring.LVALUE


def item_starts(code: bytes, opener: int) -> list[tuple[int, str]]:
    """Each with the field that it designates, if any."""
    starts, depth = [], 0
    for mark in _ITEM_MARK.finditer(code, opener):
        depth += (mark[0] in b"({[") - (mark[0] in b")}]")
        if not depth:
            break
        item = _ITEM.match(code, mark.end()) if depth == 1 and mark[0] in b"{," else None
        if item and not code.startswith(b"}", item.end()):
            starts.append((item.end(), (item[1] or b"").decode()))
    return starts
