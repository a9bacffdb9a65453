"""The types of terms.

The operators of `Op`: `*`, `&`, `&&`, `[]` and `function` build types; `value` is its operand as
a value; `deref`, `address`, `index`, `call`, `binary` and `either` are the language's operators;
`each` is an element of a range; `binding` and `part` pick a field by number; `list` is braces;
`...` expands a pack; `unsigned` stands before a macro. `(T) (x)->field` is the `cast` of T and a
field of the `operand` of T and x, since only lookup can tell that T is no function.
"""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    FUNCTION,
    GENERIC,
    LIST,
    NAMESPACE,
    PARAMETER,
    POINTER,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Substitution,
    Type,
    pointer_to,
    some_enum_in,
)
from xrefd.cpp.binding.scopes import spelled
from xrefd.model.dialects import Generated
from xrefd.model.facts import OPAQUE, Flag, Form, Op, Term, Use, is_deduced
from xrefd.model.symbols import FUNCTION_KINDS, TAG_KINDS, Certainty, Kind

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder

# Past these, inference says "cannot tell". LLVM's iterators, the deepest real case, need about
# 60 levels and 3,000 steps.
DEEPEST = 200
MOST_STEPS = 50_000
_LONGEST_TYPE = 12  # levels of template arguments
_NAMED_TYPES = TAG_KINDS | {Kind.ALIAS}


@cache
def built_in(name: str) -> Type:
    return pointer_to(built_in("char")) if name == "string" else Type(BUILT_IN, name)


class Types:
    def __init__(self, binder: "Binder") -> None:
        self._binder = binder
        self._in_instances: dict[tuple[Entity, Type], tuple[Type | None, bool]] = {}
        self._depth = 0
        self._steps = 0
        self.guesses = 0  # rises whenever a type rests on a guess

    def of_term(
        self, file: File, term: Term | None, given: Substitution, scope: int
    ) -> Type | None:
        if term is None:
            return None
        if isinstance(term, str):
            if term == "this":
                return self._this(file, given, scope)
            return None if term in (OPAQUE, "auto") else built_in(term)
        self._steps = self._steps + 1 if self._depth else 0
        if self._depth > DEEPEST or self._steps > MOST_STEPS:
            return None
        self._depth += 1
        try:
            if isinstance(term, int):
                return self._of_use(file, term, given)
            return self._of_operator(file, term, given, scope)
        finally:
            self._depth -= 1

    def of_terms(
        self, file: File, terms: Sequence[Term], given: Substitution, scope: int
    ) -> list[Type | None]:
        types: list[Type | None] = []
        for term in terms:
            type_ = self.of_term(file, term, given, scope)
            if type_ is not None and type_.shape is LIST and _is_expansion(term):
                types += type_.arguments
            else:
                types.append(type_)
        return types

    def of_text(self, text: str, asker: File) -> Type | None:
        """A type that a profile or a dialect spells in C++."""
        file = self._binder.generated.parsed(f"typedef {text} type;".encode(), asker)
        aliases = self._binder.exports.declared_in(file, "type")
        return self.declared(aliases[0], None) if aliases else None

    def _this(self, file: File, given: Substitution, scope: int) -> Type | None:
        for own in self._binder.scopes.around(file, scope).classes[:1]:
            return pointer_to((own.entity and given.get(own.entity)) or own)
        return None

    def _of_use(self, file: File, index: int, given: Substitution) -> Type | None:
        binding = self._binder.bind(file, index, given)
        if not binding.is_typed:
            binding.is_typed = True
            guesses = self.guesses
            try:
                binding.type = self._of_binding(file, file.uses[index], binding, given, index)
            except BaseException:
                binding.is_typed = False
                raise
            binding.guessed = self.guesses != guesses or binding.certainty is Certainty.LIKELY
        self.guesses += binding.guessed
        return binding.type

    def _of_binding(
        self, file: File, use: Use, binding: Binding, given: Substitution, index: int
    ) -> Type | None:
        if not binding.entities:
            if binding.owner is not None and binding.owner.shape is ENUM:
                return binding.owner
            is_named = use.base is None or (binding.owner and binding.owner.shape is not CLASS)
            is_name = (
                is_named
                and use.form in (Form.PLAIN, Form.SCOPE, Form.TAG)
                and use.arguments is None
            )
            return Type(UNDECLARED, spelled(file, index)) if is_name else None
        entity, owner = binding.entities[0], binding.owner
        kind = entity.kind
        if entity.generated is not None:
            return self._of_generated(file, use, entity, entity.generated)
        if kind in FUNCTION_KINDS:
            return self._of_function_use(file, use, binding, given)
        if kind is Kind.MACRO:
            return self._of_macro(file, use, binding.entities, given)
        if kind is Kind.NAMESPACE:
            if entity.decl.type is not None:
                return self.declared(entity, None)
            return Type(NAMESPACE, entity.inner.namespace)
        arguments = None
        if use.template_arguments is not None:
            types = self.of_terms(file, use.template_arguments, given, use.scope)
            arguments = tuple(
                type_ if _depth_of(type_) < _LONGEST_TYPE else None for type_ in types
            )
        if kind in TAG_KINDS:
            if (
                owner is not None
                and owner.entity is not None
                and owner.name == self._binder.classes.qualified_name(entity)
            ):
                if arguments is None:
                    return owner  # the injected name
                entity, owner = self._binder.identity.primary(entity), owner.outer
            return self._binder.classes.named(entity, arguments or (), owner)
        if kind is Kind.ALIAS and entity.decl.template and arguments is not None:
            inner = dict(self._binder.classes.substitution(owner, file))
            self.fill(entity, arguments, inner)
            return self.of_term(entity.file, entity.decl.type, inner, entity.decl.scope)
        if kind in (Kind.TEMPLATE_PARAMETER, Kind.MACRO_PARAMETER):
            return self._of_parameter(entity, use, given, arguments)
        if given and use.target >= 0:  # a local of a template that is being instantiated
            type_ = self._as_declared(entity, given)
        else:
            type_ = self.declared(entity, owner)
        if use.arguments is None or kind is Kind.ALIAS:
            return type_
        return self._binder.operators.call(file, type_, use.arguments, given, use.scope)

    def _of_generated(
        self, file: File, use: Use, entity: Entity, generated: Generated
    ) -> Type | None:
        name = self._binder.classes.qualified_name(entity)
        if generated.bases:
            return self._binder.classes.named(entity)
        if generated.symbol.kind is Kind.ENUM:
            return Type(ENUM, name)
        if generated.type:
            return self.of_text(generated.type, file)
        if use.form == Form.SCOPE:
            return Type(UNDECLARED, name)
        is_constant = generated.symbol.kind in (Kind.RECORD, Kind.ENUMERATOR)
        return some_enum_in(name.rpartition("::")[0]) if is_constant and not use.arguments else None

    def _of_parameter(
        self,
        entity: Entity,
        use: Use,
        given: Substitution,
        arguments: tuple[Type | None, ...] | None,
    ) -> Type | None:
        if entity not in given:
            is_template = entity.kind is Kind.TEMPLATE_PARAMETER
            return Type(PARAMETER, use.name, entity) if is_template else None
        type_ = given[entity]
        if use.base is not None:
            return None  # a macro's parameter that names a member
        if type_ is not None and type_.entity is not None and arguments is not None:
            return Type(type_.shape, type_.name, type_.entity, arguments, type_.outer)
        return type_.first if type_ and type_.shape is FUNCTION and use.arguments else type_

    def declared(self, entity: Entity, owner: Type | None) -> Type | None:
        """The type of a variable or an alias, or a function's result."""
        if owner is not None and owner.shape is CLASS and (owner.arguments or owner.outer):
            return self._declared_in(entity, owner)
        known = entity.declared
        if known is None:
            entity.declared = None, False
            try:
                known = self._worked_out(entity, GENERIC)
            finally:
                entity.declared = None
            if self._is_within_limits():
                entity.declared = known
        self.guesses += known[1]
        return known[0]

    def _declared_in(self, entity: Entity, instance: Type) -> Type | None:
        key = entity, instance
        known = self._in_instances.get(key)
        if known is None:
            self._in_instances[key] = None, False
            try:
                given = self._binder.classes.substitution(instance, entity.file)
                known = self._worked_out(entity, given)
            finally:
                del self._in_instances[key]
            if self._is_within_limits():
                self._in_instances[key] = known
        self.guesses += known[1]
        return known[0]

    def _worked_out(self, entity: Entity, given: Substitution) -> tuple[Type | None, bool]:
        guesses = self.guesses
        return self._as_declared(entity, given), self.guesses != guesses

    def _is_within_limits(self) -> bool:
        return self._depth <= DEEPEST and self._steps <= MOST_STEPS

    def assume(self, entity: Entity, like: Entity, given: Substitution) -> None:
        """Give a local that a macro declares the type that it has in the macro's body."""
        entity.declared = self._worked_out(like, given)

    def _as_declared(self, entity: Entity, given: Substitution) -> Type | None:
        decl = entity.decl
        if entity.kind is Kind.ENUMERATOR and entity.file.origins and (enum := entity.owner):
            return self._binder.classes.named(enum)
        if not is_deduced(decl.type):
            return self.of_term(entity.file, decl.type, given, decl.scope)
        if entity.kind in FUNCTION_KINDS:
            entity.file.facts.use_at(decl.end - 1)  # reads the body
        return self.of_term(entity.file, decl.value, given, max(decl.scope, decl.inner))

    def fill(
        self, template: Entity, arguments: Sequence[Type | None], given: dict[Entity, Type | None]
    ) -> list[Type | None]:
        """Add a template's arguments to `given`; returns them with the defaults."""
        filled = list(arguments)
        for position, parameter in enumerate(template.template):
            decl = parameter.decl
            if decl.flags & Flag.VARIADIC:
                given[parameter] = Type(LIST, arguments=tuple(arguments[position:]))
                break
            if position >= len(filled):
                filled.append(self._default(template, position, given))
            given[parameter] = filled[position]
        return filled

    def _default(self, template: Entity, position: int, given: Substitution) -> Type | None:
        """It may stand on an earlier declaration of the template, with other parameters."""
        parameters = template.template
        if parameters[position].decl.value is None and template.kind in TAG_KINDS:
            for earlier in self._binder.identity.forward_declarations(template):
                theirs = earlier.template
                if len(theirs) > position and theirs[position].decl.value is not None:
                    renamed = {
                        new: given.get(old) for new, old in zip(theirs, parameters, strict=False)
                    }
                    parameters, given = theirs, {**given, **renamed}
                    break
        parameter = parameters[position]
        return self.of_term(parameter.file, parameter.decl.value, given, parameter.decl.scope)

    def _of_function_use(
        self, file: File, use: Use, binding: Binding, given: Substitution
    ) -> Type | None:
        entities, owner = binding.entities, binding.owner
        if use.arguments is None:
            return Type(FUNCTION, arguments=(self.declared(entities[0], owner),))
        explicit = self.of_terms(file, use.template_arguments or (), given, use.scope)
        if explicit and use.name in self._binder.profile.casts and use.arguments:
            operand = self.of_term(file, use.arguments[0], given, use.scope)
            return self._binder.operators.cast(file, explicit[0], operand)
        results = []
        for entity in entities if binding.certainty is Certainty.UNDECIDED else entities[:1]:
            arguments = (
                self.of_terms(file, use.arguments, given, use.scope) if entity.decl.template else []
            )
            results.append(self.result(entity, owner, explicit, arguments, file))
        if len({str(result) for result in results}) > 1:
            self.guesses += 1
        return results[0]

    def result(
        self,
        function: Entity,
        owner: Type | None,
        explicit: Sequence[Type | None],
        arguments: Sequence[Type | None],
        asker: File,
    ) -> Type | None:
        if function.kind is Kind.CONSTRUCTOR:
            return owner
        if not function.decl.template:
            return self.declared(function, owner)
        given = self._binder.overloads.deduce(function, owner, explicit, arguments, asker)
        result = self._as_declared(function, given)
        if (
            result is None
            and explicit
            and explicit[0] is not None
            and explicit[0].shape in (CLASS, POINTER)
        ):
            # When traits hide the result of `f<T>(x)`, it is nearly always a T or points to one.
            self.guesses += 1
            return explicit[0]
        return result

    def _of_macro(
        self, file: File, use: Use, macros: list[Entity], given: Substitution
    ) -> Type | None:
        """Each arm of an `#if` may define it: the first whose type can be told is taken."""
        for macro in macros[:4]:
            decl = macro.decl
            macro.file.facts.use_at(decl.end - 1)  # reads the body
            if decl.parameters is None:
                type_ = self.declared(macro, None)
                if use.arguments is not None:
                    type_ = self._binder.operators.call(
                        file, type_, use.arguments, given, use.scope
                    )
            elif isinstance(decl.type, str):
                type_ = self.of_term(macro.file, decl.type, GENERIC, decl.scope)
            else:
                inner = self.macro_arguments(macro, file, use, given)
                type_ = self.of_term(macro.file, decl.type, inner, decl.inner)
            if type_ is not None and type_.shape is not UNDECLARED:
                return type_
        return None

    def macro_arguments(
        self, macro: Entity, file: File, call: Use, given: Substitution
    ) -> Substitution:
        types = [self.of_term(file, term, given, call.scope) for term in call.arguments or ()]
        return dict(zip(macro.parameters, types, strict=False))

    def _of_operator(self, file: File, op: Op, given: Substitution, scope: int) -> Type | None:
        operator, operands = op.operator, op.operands
        if operator == "list":
            return Type(LIST)
        if operator == "function":
            return Type(FUNCTION, arguments=tuple(self.of_terms(file, operands, given, scope)))
        if not operands:
            return None
        operators = self._binder.operators
        if operator == "binary":
            left, right = (self.of_term(file, term, given, scope) for term in operands[1:])
            if self._names_type(file, operands[1]):
                return left  # `(T) *p` is a cast
            return operators.binary(file, str(operands[0]), left, right)
        if operator in ("cast", "operand"):
            return self._of_possible_cast(file, op, given, scope)
        first = self.of_term(file, operands[0], given, scope)
        if operator in ("&", "&&", "value", "..."):
            return first
        if operator in ("*", "[]", "address"):
            return pointer_to(first)
        if operator == "unsigned":
            return built_in(
                "unsigned " + (first.name if first and first.shape is BUILT_IN else "long")
            )
        if operator == "either":
            return operators.either(file, first, self.of_term(file, operands[-1], given, scope))
        if first is None:
            return None
        if operator == "deref":
            return operators.dereference(file, first)
        if operator == "index":
            return operators.subscript(file, first, operands[1:], given, scope)
        if operator == "call":
            return operators.call(file, first, operands[1:], given, scope)
        if operator == "each":
            return operators.element(file, first)
        return operators.part(file, first, int(str(operands[1])))

    def _of_possible_cast(self, file: File, op: Op, given: Substitution, scope: int) -> Type | None:
        name, rest = op.operands
        if self._names_type(file, name):
            return self.of_term(file, name if op.operator == "cast" else rest, given, scope)
        if op.operator == "cast":
            return self.of_term(file, rest, given, scope)
        callee = self.of_term(file, name, given, scope)
        return self._binder.operators.call(file, callee, [rest], given, scope)

    def _names_type(self, file: File, term: Term) -> bool:
        if not isinstance(term, int) or file.uses[term].arguments is not None:
            return False
        entities = self._binder.bind(file, term).entities
        return any(
            (entity.generated.symbol.kind if entity.generated else entity.kind) in _NAMED_TYPES
            for entity in entities
        )


def _is_expansion(term: Term) -> bool:
    return isinstance(term, Op) and term.operator == "..."


def _depth_of(type_: Type | None) -> int:
    depth = 0
    while type_ is not None:
        depth, type_ = depth + 1, type_.first
    return depth
