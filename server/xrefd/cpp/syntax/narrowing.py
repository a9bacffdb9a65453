"""Under `if constexpr (std::is_same_v<T, Add>)`, a variable of type `T` is an `Add`."""

from xrefd.cpp.syntax.builder import Builder
from xrefd.model.facts import ACCESS_FORMS, NONE
from xrefd.model.symbols import Kind
from xrefd.model.terms import Const, Pointer, Reference, Term, Value

_TESTS = ("is_same", "is_same_v", "same_as")


def narrow_types(b: Builder, condition: Term, first: int) -> None:
    """The uses from the first on are those that the condition guards."""
    test = b.uses[condition] if type(condition) is int else None
    if test and test.name == "value" and type(test.base) is int:
        test = b.uses[test.base]
    if test is None or test.name not in _TESTS or len(test.template_arguments or ()) != 2:
        return
    one, other = test.template_arguments or ()
    subject, known = _subject(b, one), other
    if subject == NONE:
        subject, known = _subject(b, other), one
    for index in range(first, len(b.uses)) if subject != NONE else ():
        use = b.uses[index]
        if use.form in ACCESS_FORMS and type(use.base) is int:
            variable = b.uses[use.base]
            if variable.target != NONE and variable.arguments is None:
                is_of_it = _type_named(b, b.decls[variable.target].type) == subject
                if variable.target == subject or is_of_it:
                    b.amend_use(index, base=Value(known))


def _subject(b: Builder, term: Term | None) -> int:
    """The template's parameter that the type is, or the variable whose type it is."""
    while isinstance(term, (Value, Const, Reference)):
        term = term.operand
    if type(term) is not int:
        return NONE
    use = b.uses[term]
    if use.target == NONE:  # `std::decay_t<...>`
        is_trait = use.template_arguments and use.name.startswith(("decay", "remove_"))
        return (
            _subject(b, use.template_arguments[0]) if use.template_arguments and is_trait else NONE
        )
    decl = b.decls[use.target]
    return _subject(b, decl.type) if decl.kind is Kind.ALIAS else use.target


def _type_named(b: Builder, term: Term | None) -> int:
    while isinstance(term, (Const, Reference, Pointer)):
        term = term.operand
    return b.uses[term].target if type(term) is int else NONE
