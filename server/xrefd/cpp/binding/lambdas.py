"""What the `auto` parameter of a lambda is given."""

from xrefd.cpp.binding.construction import parameter_type
from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import CLASS, FUNCTION, File, Substitution, Type
from xrefd.cpp.binding.library_calls import ALGORITHMS
from xrefd.cpp.binding.operators import dereference, element
from xrefd.model.containers import spelled
from xrefd.model.facts import NONE, Form, Use
from xrefd.model.symbols import FUNCTION_KINDS
from xrefd.model.terms import Function, Passed
from xrefd.text import word_offsets

_MOST_CALLS = 20


def passed_type(db: Db, file: File, term: Passed, given: Substitution) -> Type | None:
    use = file.uses[term.use]
    if use.form is Form.DECLARES:
        return _from_calls(db, file, use, term.position, given)
    if use.name in ALGORITHMS and use.arguments and type(use.arguments[0]) is not Function:
        return _from_algorithm(db, file, term, given)
    binding = db.bind(file, term.use, given)
    if len(binding.entities) != 1 or binding.entities[0].kind not in FUNCTION_KINDS:
        return None
    lambdas = [at for at, each in enumerate(use.arguments or ()) if type(each) is Function]
    taken = parameter_type(db, binding.entities[0], lambdas[0], binding.owner) if lambdas else None
    signature = taken and taken.first  # as in `function_ref<void (Block *)>`
    if len(lambdas) > 1 or signature is None or signature.shape is not FUNCTION:
        return None
    return next(iter(signature.arguments[term.position + 1 :]), None)


def _from_algorithm(db: Db, file: File, term: Passed, given: Substitution) -> Type | None:
    """Code bases wrap the standard's algorithms under the same names, and for whole ranges."""
    use = file.uses[term.use]
    if use.arguments is None or term.position not in ALGORITHMS[use.name]:
        return None
    first = db.type_of(file, use.arguments[0], given, use.scope)
    if first is None:
        return None
    db.guesses += not spelled(file.facts, term.use).startswith("std::")
    held = element(db, file, first) if first.shape is CLASS else None
    return held or dereference(db, file, first)


def _from_calls(db: Db, file: File, holder: Use, position: int, given: Substitution) -> Type | None:
    """All calls of the variable must agree."""
    decl = file.decls[holder.target]
    owner = file.scopes[decl.scope].owner
    end = file.decls[owner].end if owner != NONE else decl.end
    types: list[Type | None] = []
    for offset in word_offsets(db.text_of(file), decl.name.encode(), decl.end, end):
        index = file.facts.use_at(offset)
        if index == NONE or (call := file.uses[index]).target != holder.target:
            continue
        if call.arguments is None or position >= len(call.arguments) or len(types) > _MOST_CALLS:
            return None
        types.append(db.type_of(file, call.arguments[position], given, call.scope))
    return types[0] if len(set(map(str, types))) == 1 else None
