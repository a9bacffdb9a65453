"""Expanding `pattern...` once for each type of the packs that it names."""

from collections.abc import Iterator, Sequence

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import LIST, Entity, File, Substitution, Type
from xrefd.model.facts import NONE, Flag
from xrefd.model.symbols import Kind
from xrefd.model.terms import Pack, Term, parts_of


def types_of(
    db: Db, file: File, terms: Sequence[Term], given: Substitution, scope: int
) -> list[Type | None]:
    """With the packs among them expanded."""
    types: list[Type | None] = []
    for term in terms:
        if given and type(term) is Pack:
            types += (db.type_of(file, term.operand, one, scope) for one in each(file, term, given))
        else:
            types.append(db.type_of(file, term, given, scope))
    return types


def each(file: File, pattern: Pack, given: Substitution) -> list[Substitution]:
    """What is given for each copy of the pattern. There is one copy if no pack is known."""
    packs = {
        pack: known.arguments
        for pack in _packs_in(file, pattern.operand)
        if (known := given.get(pack)) is not None and known.shape is LIST
    }
    if not packs:
        return [given]
    copies = zip(*packs.values(), strict=False)
    return [{**given, **dict(zip(packs, types, strict=True))} for types in copies]


def _packs_in(file: File, pattern: Term) -> Iterator[Entity]:
    pending: list[Term | None] = [pattern]
    for term in pending:
        if isinstance(term, int):
            use = file.uses[term]
            pending += [use.base, *(use.arguments or ()), *(use.template_arguments or ())]
            if use.target != NONE and (named := file.entity(use.target)).decl.flags & Flag.VARIADIC:
                if named.kind is Kind.TEMPLATE_PARAMETER:
                    yield named
                elif named.kind is Kind.PARAMETER:
                    pending.append(named.decl.type)
        elif term is not None and type(term) is not Pack:  # that one has its own copies
            pending += parts_of(term)
