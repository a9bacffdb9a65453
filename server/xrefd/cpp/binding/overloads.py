"""Choose among overloads: by the count of arguments, then by what converting each would cost."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import TYPE_CHECKING, NamedTuple

from xrefd.cpp.binding.entities import (
    BUILT_IN,
    CLASS,
    ENUM,
    FUNCTION,
    LIST,
    PARAMETER,
    POINTER,
    UNDECLARED,
    Binding,
    Entity,
    File,
    Substitution,
    Type,
    pointer_to,
)
from xrefd.cpp.binding.overload_sets import ANY, MANY, OverloadSet
from xrefd.cpp.binding.templates import Match, is_dependent, unify
from xrefd.model.facts import Flag, Form, Op, Term, Use
from xrefd.model.sources import is_header
from xrefd.model.symbols import FUNCTION_KINDS, TYPE_KINDS, VARIABLE_KINDS, Certainty, Kind

if TYPE_CHECKING:
    from xrefd.cpp.binding.binder import Binder

# The ranks of the standard, as costs that add up. A step up the bases costs one.
EXACT, DEDUCED, PROMOTED, CONVERTED, TO_BOOL = 0, 1, 10, 20, 40
UNSURE = 50  # a parameter whose type is not known: it beats only a user's conversion
BY_USER, ELLIPSIS, IMPOSSIBLE = 100, 300, 10_000
_SMALL = frozenset({"bool", "char", "short", "unsigned char", "unsigned short"})


class Call(NamedTuple):
    arguments: Sequence[Type | None]
    explicit: Sequence[Type | None] = ()  # template arguments
    temporaries: Sequence[bool] = ()  # for each argument, if known


def _with_templates_as_written(functions: list[Entity], use: Use) -> list[Entity]:
    # `template <> void f(int)` is the template itself.
    functions = [entity for entity in functions if entity.decl.template != []] or functions
    if use.template_arguments is not None:
        return [entity for entity in functions if entity.decl.template] or functions
    return functions


def _without(functions: list[Entity], others: list[Entity]) -> list[Entity]:
    return list(filterfalse(set(others).__contains__, functions))


def _pointee(type_: Type | None) -> Type | None:
    return type_.first if type_ is not None and type_.shape is POINTER else type_


def _is_const(function: Entity) -> int:
    return function.decl.flags & Flag.CONST


def _in_one_file(functions: list[Entity]) -> bool:
    return all(function.file is functions[0].file for function in functions)


def _detail(pattern: Type | None) -> int:
    if pattern is None or pattern.shape is PARAMETER:
        return 0
    return 1 + sum(map(_detail, pattern.arguments))


def _arithmetic(type_: Type) -> str:
    name = type_.name
    return "int" if name.isdigit() else "bool" if name in ("true", "false") else name


class Overloads:
    def __init__(self, binder: "Binder") -> None:
        self._binder = binder
        self._costs: dict[tuple[Type, Type, bool], int] = {}
        self._settled_by_count: dict[tuple[object, ...], list[Entity]] = {}

    def count_of(self, arguments: Sequence[Term]) -> int | None:
        if any(isinstance(term, Op) and term.operator == "..." for term in arguments):
            return None
        return len(arguments)

    def takes(self, function: Entity, count: int | None) -> bool:
        decl, decls = function.decl, function.file.decls
        if count is None or decl.parameters is None:
            return True
        if count >= len(decl.parameters):
            return count == len(decl.parameters) or bool(decl.flags & Flag.VARIADIC)
        return bool(decls[decl.parameters[count]].flags & (Flag.DEFAULTED | Flag.VARIADIC))

    def narrow(self, file: File, use: Use, binding: Binding, given: Substitution) -> None:
        """Keep the functions that the call can mean; a tie of two symbols is undecided."""
        functions = binding.entities
        if not isinstance(functions, OverloadSet):
            self._narrow(file, use, binding, given)
            return
        # Lookup leaves in such a set what is declared after the use.
        is_ordered = use.base is None and binding.owner is None
        is_ordered = is_ordered and self._binder.scopes.around(file, use.scope).macro is None
        later = functions.count_after(file, use.offset) % len(functions) if is_ordered else 0

        def in_sight(some: list[Entity]) -> list[Entity]:
            return [
                e for e in some if not later or e.file is not file or e.decl.offset <= use.offset
            ]

        if not (use.arguments and self.count_of(use.arguments)):
            binding.entities = in_sight(functions)
            self._narrow(file, use, binding, given)
            return
        guesses = self._binder.types.guesses
        call = self._call(file, use, given)
        is_guessed = self._binder.types.guesses != guesses
        if best := self._best_of_shortlist(file, use, binding, given, call, in_sight):
            binding.entities = sorted(best, key=_is_const)
            binding.certainty = max(
                binding.certainty, Certainty.LIKELY if is_guessed else Certainty.BOUND
            )
            return
        written = file.path, file.scopes[use.scope].namespace, use.base is None, later
        key = *written, binding.owner, binding.certainty, is_guessed, *map(tuple, call)
        if key not in functions.narrowed:
            binding.entities = in_sight(functions)
            self._narrow(file, use, binding, given)
            functions.narrowed[key] = binding.entities, binding.certainty, binding.how
        binding.entities, binding.certainty, binding.how = functions.narrowed[key]

    def _best_of_shortlist(
        self,
        file: File,
        use: Use,
        binding: Binding,
        given: Substitution,
        call: Call,
        in_sight: Callable[[list[Entity]], list[Entity]],
    ) -> list[Entity]:
        """A parameter that is a class, an enum or a pointer to one takes only that type or an heir,
        short of a user's conversion. So if one of the shortlist needs none, no other can win."""
        owner, functions = binding.owner, binding.entities
        if use.template_arguments is not None or (owner and (owner.arguments or owner.outer)):
            return []
        passed = [self._types_of(argument, file) for argument in call.arguments]

        def shortlist(some: list[Entity]) -> list[Entity]:
            return some.shortlist(passed, self._taken) if isinstance(some, OverloadSet) else some

        if len(short := shortlist(functions)) > MANY:
            return []
        short = in_sight(short)
        if functions[0].kind is Kind.FUNCTION and use.base is None:
            short += _without(shortlist(self._binder.lookup.by_argument(file, use, given)), short)
        short = [each for each in short if self.takes(each, len(passed))]
        best, cost = self.best(_with_templates_as_written(short, use), owner, call, file)
        return best if cost < BY_USER - len(passed) and self._are_one(best) else []

    def _types_of(self, argument: Type | None, asker: File) -> list[str] | None:
        if argument is not None and argument.shape is BUILT_IN:
            return None if argument.name in ("0", "nullptr") else []
        named = _pointee(argument)
        if named is None or named.shape not in (CLASS, ENUM) or named.name.endswith("::"):
            return None
        classes = self._binder.classes
        instance = classes.instance(named, asker) if named.shape is CLASS else None
        ancestors = classes.ancestry(instance) if instance else ()
        return [named.name, *(each.type.name for each in ancestors)]

    def _taken(self, function: Entity, position: int) -> str:
        parameters = function.parameters[position : position + 1]
        named = _pointee(self._binder.types.declared(parameters[0], None)) if parameters else None
        is_plain = named and named.shape in (CLASS, ENUM) and not is_dependent(named)
        return named.name if named and is_plain else ANY

    def _narrow(self, file: File, use: Use, binding: Binding, given: Substitution) -> None:
        binder, count = self._binder, self.count_of(use.arguments or ())
        key = count, use.arguments is None, use.template_arguments is None, *binding.entities
        if settled := self._settled_by_count.get(key):
            binding.entities = settled
            return
        functions = [entity for entity in binding.entities if entity.kind in FUNCTION_KINDS]
        is_free, cost = functions[0].kind is Kind.FUNCTION, None
        may_lean = is_free and is_header(file.path) and not functions[0].file.is_library
        functions = _with_templates_as_written(functions, use)
        if use.arguments is not None:
            fitting = [entity for entity in functions if self.takes(entity, count)]
            is_in_doubt = not fitting or (len(fitting) > 1 and use.template_arguments is None)
            if is_free and use.base is None and is_in_doubt:
                extra = binder.lookup.by_argument(file, use, given)
                fitting += [e for e in _without(extra, functions) if self.takes(e, count)]
            if count is not None and (may_lean or not self._are_one(fitting)):
                guesses = binder.types.guesses
                call = self._call(file, use, given)
                best, cost = self.best(fitting, binding.owner, call, file)
                if may_lean and cost >= BY_USER:
                    more = binder.lookup.with_includer(file, use, binding.owner)
                    more = _with_templates_as_written(more, use)
                    fitting += [e for e in _without(more, fitting) if self.takes(e, count)]
                    best, cost = self.best(fitting, binding.owner, call, file)
                if binder.types.guesses != guesses and not self._are_one(fitting):
                    binding.certainty = max(binding.certainty, Certainty.LIKELY)
                fitting, cost = best, None if None in call.arguments else cost
            elif fitting and not is_free and self._are_one(fitting):
                self._settled_by_count[key] = sorted(fitting, key=_is_const)
            functions = fitting or functions
        binding.entities = sorted(functions, key=_is_const)
        if not self._are_one(functions) and not self._in_using(file, use):
            # No compiler would take a tie of exact matches, so each stands in an arm of an `#if`.
            is_each = cost is not None and cost < PROMOTED and _in_one_file(functions)
            binding.certainty = Certainty.LIKELY if is_each else Certainty.UNDECIDED
            binding.how = "the types of the arguments do not tell its overloads apart"

    def _call(self, file: File, use: Use, given: Substitution) -> Call:
        types, terms = self._binder.types, use.arguments or ()
        return Call(
            types.of_terms(file, terms, given, use.scope),
            types.of_terms(file, use.template_arguments or (), given, use.scope),
            [self._is_temporary(file, term) for term in terms],
        )

    def _in_using(self, file: File, use: Use) -> bool:
        """`using Base::f;` names every overload."""
        if use.arguments is not None or use.base is None:
            return False
        scope = file.scopes[use.scope]
        named = scope.names.get(use.name) or file.facts.exports.get(scope.namespace + use.name, [])
        return any(file.decls[index].offset == use.offset for index in named)

    def _are_one(self, functions: list[Entity]) -> bool:
        if len(functions) < 2:
            return True
        identity = self._binder.identity
        first = identity.overload_key(functions[0])
        return all(identity.overload_key(other) == first for other in functions[1:])

    def _is_temporary(self, file: File, term: Term) -> bool:
        if isinstance(term, str):
            return True
        if isinstance(term, Op):
            return term.operator not in ("deref", "index", "either")
        use = file.uses[term]
        found = self._binder.bind(file, term).entities
        if use.arguments is None:
            return bool(found) and found[0].kind not in VARIABLE_KINDS
        result = found[0].decl.type if found and found[0].kind not in TYPE_KINDS else None
        if isinstance(result, int) and found[0].file.uses[result].name.endswith("reference"):
            return False
        return not (isinstance(result, Op) and result.operator == "&")

    def best(
        self, functions: list[Entity], owner: Type | None, call: Call, asker: File
    ) -> tuple[list[Entity], int]:
        """The cheapest functions, and their cost."""
        ranks = [self._rank(function, owner, call, asker) for function in functions]
        least = min(ranks, default=(IMPOSSIBLE,))
        size = 1 if None in call.arguments else len(least)  # an unknown argument breaks no tie
        pairs = zip(functions, ranks, strict=True)
        return [function for function, rank in pairs if rank[:size] == least[:size]], least[0]

    def _rank(
        self, function: Entity, owner: Type | None, call: Call, asker: File
    ) -> tuple[int, ...]:
        """The cost, then what breaks a tie: a plain function beats a template, and a template
        that spells out more of its parameters' types beats one that spells out less."""
        binder, parameters = self._binder, function.parameters
        arguments, explicit, temporaries = call
        detail = steps_up = 0
        given = self._explicit(function, owner, explicit) if explicit else None
        total = 0
        for position, argument in enumerate(arguments):
            if position >= len(parameters):
                is_pack = parameters and parameters[-1].decl.flags & Flag.VARIADIC
                total += DEDUCED if is_pack else ELLIPSIS
                continue
            parameter = parameters[position]
            term = parameter.decl.type
            if given is None:
                wanted = binder.types.declared(parameter, owner)
            else:
                wanted = binder.types.of_term(parameter.file, term, given, parameter.decl.scope)
            cost = 0 if argument is None else self.cost(wanted, argument, asker)
            if position < len(temporaries) and isinstance(term, Op) and not is_dependent(wanted):
                is_temporary = temporaries[position] or cost >= CONVERTED
                if term.operator == "&&" and not is_temporary:
                    cost += IMPOSSIBLE
                elif term.operator == "&&":
                    cost -= 1
            total += cost
            if function.decl.template and wanted is not None and argument is not None:
                steps_up += self._distance(wanted, argument, asker)
                detail += _detail(wanted)
        if self._cannot_deduce(function, len(explicit)) or self._is_hidden(function, call, asker):
            total += IMPOSSIBLE
        is_variadic = bool(function.decl.flags & Flag.VARIADIC)
        return total, bool(function.decl.template), is_variadic, not detail, steps_up, -detail

    def _is_hidden(self, function: Entity, call: Call, asker: File) -> bool:
        """A friend that a class template defines is found only through an instance."""
        owner = function.owner if function.decl.flags & Flag.FRIEND else None
        if owner is None or not owner.decl.template or None in call.arguments:
            return False
        classes = self._binder.classes
        name = classes.qualified_name(owner)
        return not any(type_ and classes.as_base(type_, name, asker) for type_ in call.arguments)

    def _cannot_deduce(self, function: Entity, explicit: int) -> bool:
        template = function.template
        if not template:
            return False
        if explicit > len(template):
            return not template[-1].decl.flags & Flag.VARIADIC
        left = [p for p in template[explicit:] if p.decl.value is None and p.decl.name]
        left = [p for p in left if not p.decl.flags & Flag.VARIADIC]
        mentioned: set[int] = set()
        pending = [parameter.decl.type for parameter in function.parameters]
        for term in pending if left else ():
            if isinstance(term, Op):
                pending += term.operands
            elif isinstance(term, int):
                use = function.file.uses[term]
                mentioned.add(use.target)
                pending += [use.base, *(use.template_arguments or ())]
        named = {function.file.entity(index) for index in mentioned if index >= 0}
        return not named.issuperset(left)

    def _explicit(
        self, function: Entity, owner: Type | None, explicit: Sequence[Type | None]
    ) -> dict[Entity, Type | None]:
        given = dict(self._binder.classes.substitution(owner, function.file))
        for position, parameter in enumerate(function.template[: len(explicit)]):
            is_pack = parameter.decl.flags & Flag.VARIADIC
            given[parameter] = (
                Type(LIST, arguments=tuple(explicit[position:])) if is_pack else explicit[position]
            )
        return given

    def deduce(
        self,
        function: Entity,
        owner: Type | None,
        explicit: Sequence[Type | None],
        arguments: Sequence[Type | None],
        asker: File,
    ) -> Substitution:
        binder = self._binder
        given = self._explicit(function, owner, explicit)
        deduced: dict[Entity, Type | None] = {}
        for position, parameter in enumerate(function.parameters[: len(arguments)]):
            argument = arguments[position]
            if parameter.decl.flags & Flag.VARIADIC:
                argument = Type(LIST, arguments=tuple(arguments[position:]))
            elif argument is not None and argument.shape is BUILT_IN:
                argument = Type(BUILT_IN, _arithmetic(argument))
            self._unify(binder.types.declared(parameter, owner), argument, deduced, asker)
        for parameter in function.template:
            if parameter not in given:
                decl = parameter.decl
                given[parameter] = deduced.get(parameter) or (
                    binder.types.of_term(parameter.file, decl.value, given, decl.scope)
                    if decl.name
                    else None
                )
        return given

    def _unify(
        self,
        pattern: Type | None,
        actual: Type | None,
        deduced: dict[Entity, Type | None],
        asker: File,
    ) -> Match:
        def as_base(type_: Type, name: str) -> Type | None:
            found = self._binder.classes.as_base(type_, name, asker)
            return found and self._with_defaults(found[1])

        if pattern is not None and pattern.shape is POINTER and pattern.first is not None:
            pattern = pointer_to(self._with_defaults(pattern.first))
        return unify(pattern and self._with_defaults(pattern), actual, deduced, as_base)

    def _with_defaults(self, type_: Type) -> Type:
        template = type_.entity
        if template is None or not 0 < len(type_.arguments) < len(template.decl.template or ()):
            return type_
        arguments = tuple(self._binder.types.fill(template, type_.arguments, {}))
        return Type(type_.shape, type_.name, template, arguments, type_.outer)

    def cost(self, wanted: Type | None, given: Type, asker: File, by_user: bool = True) -> int:
        if wanted is None:
            return UNSURE
        if wanted.shape is PARAMETER:
            return 2 * DEDUCED
        key = wanted, given, by_user
        cost = self._costs.get(key)
        if cost is None:
            if is_dependent(wanted) and self._unify(wanted, given, {}, asker) is not Match.NO:
                cost = DEDUCED
            else:
                cost = self._standard(wanted, given, asker)
                if cost >= IMPOSSIBLE and by_user and not is_dependent(wanted):
                    cost = self._by_user(wanted, given, asker)
            self._costs[key] = cost
        return cost

    def _distance(self, wanted: Type, given: Type, asker: File) -> int:
        found = self._binder.classes.as_base(given, wanted.name, asker)
        return found[0] if found else 0

    def _standard(self, wanted: Type, given: Type, asker: File) -> int:
        if wanted.shape is UNDECLARED or given.shape in (UNDECLARED, PARAMETER):
            return EXACT if wanted.name == given.name else UNSURE
        if given.shape is LIST:
            is_list = wanted.name == "std::initializer_list"
            return EXACT if is_list else BY_USER if wanted.shape is CLASS else 2 * BY_USER
        if wanted.shape is BUILT_IN:
            return self._to_built_in(wanted.name, given)
        if wanted.shape is POINTER:
            if given.shape is BUILT_IN:
                return CONVERTED if given.name in ("0", "nullptr") else IMPOSSIBLE
            if given.shape is FUNCTION:
                return EXACT if wanted.first and wanted.first.shape is FUNCTION else IMPOSSIBLE
            if given.shape is not POINTER:
                return IMPOSSIBLE
            if wanted.first is None or given.first is None:
                return UNSURE
            if wanted.first.name == "void":
                return EXACT if given.first.name == "void" else TO_BOOL - 1
            if wanted.first.shape is not CLASS:
                return EXACT if str(wanted) == str(given) else IMPOSSIBLE
            wanted, given = wanted.first, given.first
            if given.shape in (UNDECLARED, PARAMETER):
                return UNSURE
        if wanted.shape is not given.shape:
            return IMPOSSIBLE
        if given.shape is ENUM and given.name.endswith("::"):
            is_beside = wanted.name.rpartition("::")[0] == given.name[:-2]
            return EXACT if is_beside else UNSURE
        found = self._binder.classes.as_base(given, wanted.name, asker)
        if found is None:
            is_open = given.shape is CLASS and not self._binder.classes.is_closed(given, asker)
            return 2 * BY_USER if is_open else IMPOSSIBLE
        distance, base = found
        if wanted.shape is CLASS and self._unify(wanted, base, {}, asker) is Match.NO:
            return IMPOSSIBLE
        return CONVERTED + min(distance, 15) if distance else EXACT

    def _to_built_in(self, wanted: str, given: Type) -> int:
        if given.shape in (POINTER, FUNCTION):
            return TO_BOOL if wanted == "bool" else IMPOSSIBLE
        if given.shape is ENUM:
            if given.entity is not None and given.entity.decl.flags & Flag.SCOPED:
                return IMPOSSIBLE
            return (
                PROMOTED
                if wanted == "int"
                else PROMOTED + 1
                if wanted == "unsigned int"
                else CONVERTED
            )
        if given.shape is not BUILT_IN:
            return IMPOSSIBLE
        name = _arithmetic(given)
        if name == wanted:
            return EXACT
        if "nullptr" in (name, wanted):
            return CONVERTED if given.name == "0" else IMPOSSIBLE
        is_promoted = (name in _SMALL and wanted == "int") or (name, wanted) == ("float", "double")
        return PROMOTED if is_promoted else CONVERTED

    def _by_user(self, wanted: Type, given: Type, asker: File) -> int:
        binder, least = self._binder, IMPOSSIBLE
        for constructor in (
            binder.classes.constructors(wanted, asker) if wanted.shape is CLASS else ()
        ):
            parameters = constructor.parameters
            if (
                parameters
                and self.takes(constructor, 1)
                and not constructor.decl.flags & Flag.EXPLICIT
            ):
                taken = binder.types.declared(parameters[0], wanted)
                cost = self.cost(taken, given, asker, by_user=False)
                if taken is None or taken.shape is PARAMETER:
                    # Such a constructor has a constraint, most often that it gets a callable.
                    cost = EXACT if given.shape is FUNCTION else 2 * BY_USER
                least = min(least, cost)
        for converted in binder.operators.conversions(asker, given) if given.shape is CLASS else ():
            if converted is not None:
                least = min(least, self._standard(wanted, converted, asker))
        return least if least >= IMPOSSIBLE else BY_USER + least // 4

    def constructor(self, file: File, index: int) -> Binding | None:
        """The constructor that `Foo(...)`, `new Foo(...)` or `Foo x(...)` calls."""
        binder, use = self._binder, file.uses[index]
        made = binder.types.of_term(file, index, {}, use.scope)
        if (
            use.arguments is None
            or use.form == Form.DECLARES
            or made is None
            or made.shape is not CLASS
        ):
            return None
        constructors = binder.classes.constructors(made, file)
        count = self.count_of(use.arguments)
        if not any(self.takes(constructor, count) for constructor in constructors):
            return None
        binding = Binding(constructors, "a constructor of the class", owner=made)
        self.narrow(file, use, binding, {})
        return binding
