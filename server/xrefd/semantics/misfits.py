"""Uses that are bound, and that a compiler would reject all the same."""

from xrefd.cpp.binding.arity import count_of, takes
from xrefd.cpp.binding.construction import constructor_called
from xrefd.cpp.binding.conversions import IMPOSSIBLE
from xrefd.cpp.binding.declared import declared_type
from xrefd.cpp.binding.entities import GENERIC
from xrefd.cpp.binding.packs import types_of
from xrefd.cpp.binding.ranking import Arguments, best_of
from xrefd.cpp.binding.redeclarations import canonical
from xrefd.cpp.binding.signatures import agree, signature_of
from xrefd.model.facts import Form
from xrefd.model.symbols import FUNCTION_KINDS, TYPE_KINDS, Kind
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import use_at


def why_misfit(now: Analysis, path: str, offset: int) -> str | None:
    if (pointed := use_at(now, path, offset)) is None:
        return None
    db, file, use = now.db, pointed.file, pointed.use
    if use.form is Form.DECLARES:
        own = file.entity(use.target)
        if own.kind not in FUNCTION_KINDS:
            return None
        if (first := canonical(db, own)) is own:
            return None if own.decl.qualifier is None else "matches no declaration"
        is_alike = agree(signature_of(db, own), signature_of(db, first), [])
        is_alike &= str(declared_type(db, own)) == str(declared_type(db, first))
        return None if is_alike else "does not match its declaration"
    binding = db.bind(file, pointed.number)
    if use.arguments is None or not binding.entities:
        return None
    if binding.entities[0].kind in TYPE_KINDS:
        binding = constructor_called(db, file, pointed.number) or binding
    called = [e for e in binding.entities if e.kind in FUNCTION_KINDS | {Kind.MACRO}]
    fitting = [each for each in called if takes(each, count_of(use.arguments))]
    if called and not fitting:
        return "passes the wrong number of arguments"
    if not fitting or fitting[0].kind is Kind.MACRO or count_of(use.arguments) is None:
        return None
    passed = types_of(db, file, use.arguments, GENERIC, use.scope)
    explicit = types_of(db, file, use.template_arguments or (), GENERIC, use.scope)
    cost = best_of(db, fitting, binding.owner, Arguments(passed, explicit), file)[1]
    return "passes an argument of the wrong type" if cost >= IMPOSSIBLE else None
