"""How a name was bound: the chain of names that its meaning rests on."""

from msgspec import Struct

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import GENERIC, NAMESPACE, UNDECLARED, File, Type
from xrefd.cpp.binding.macro_bodies import bind_fully
from xrefd.cpp.binding.meanings import meaning_of
from xrefd.model.facts import Form
from xrefd.model.symbols import VARIABLE_KINDS, Certainty, Kind, Place, Role, Symbol, word_of
from xrefd.model.terms import Term, is_deduced, parts_of
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import place_at, symbols_at, use_at, word_at

_MOST_STEPS = 24  # the nearest ones, of a chain that may be thousands of calls long
_WRITTEN = {Form.DOT: ".", Form.ARROW: "->"}


class Step(Struct):
    written: str  # the name, with what joins it to the step before: `->getParent()`
    place: Place | None
    certainty: Certainty
    how: str  # when no symbol was found, why not
    symbols: tuple[Symbol, ...]
    type: str = ""  # of its value, if that is known


class Explanation(Struct):
    steps: list[Step]  # the name that was asked about comes last
    role: Role | None
    is_cut: bool = False  # earlier steps were left out

    @property
    def stopped_at(self) -> Step | None:
        """The step to blame when the name is not bound."""
        if self.steps[-1].certainty is Certainty.BOUND:
            return None
        weak = (s for s in self.steps if s.certainty is not Certainty.BOUND or not s.type)
        return next(weak, None)


def explain(now: Analysis, path: str, offset: int) -> Explanation | None:
    pointed = use_at(now, path, offset)
    if pointed is None:
        symbols = tuple(symbols_at(now, path, offset))
        if not symbols:
            return None
        place = place_at(now, path, offset)
        word = word_at(now, place)
        how = "found by the rules of this file's own language"
        return Explanation([Step(word, place, Certainty.BOUND, how, symbols)], None)
    db, chain = now.db, [(pointed.file, pointed.number)]
    while (earlier := _rests_on(db, *chain[-1])) and earlier not in chain:
        if len(chain) == _MOST_STEPS:
            break
        chain.append(earlier)
    return Explanation(
        [_step(db, file, index) for file, index in reversed(chain)],
        meaning_of(db, pointed.file, pointed.number).role,
        is_cut=earlier is not None and earlier not in chain,
    )


def _rests_on(db: Db, file: File, index: int) -> tuple[File, int] | None:
    """Its receiver or qualifier; for a variable, the source of its `auto`, or its lost type."""
    use = file.uses[index]
    if use.base is not None:
        return _first_name(file, use.base)
    entity = next(iter(db.bind(file, index).entities), None)
    if entity is None or entity.kind not in VARIABLE_KINDS or entity.file.is_library:
        return None
    if is_deduced(entity.decl.type):
        return _first_name(entity.file, entity.decl.value)
    named = _first_name(entity.file, entity.decl.type)
    return named if named and db.bind(*named).certainty is not Certainty.BOUND else None


def _first_name(file: File, term: Term | None) -> tuple[File, int] | None:
    while term is not None and not isinstance(term, int):
        term = next(
            (part for part in parts_of(term) if isinstance(part, int) or parts_of(part)), None
        )
    return (file, term) if isinstance(term, int) else None


def _step(db: Db, file: File, index: int) -> Step:
    use, meaning = file.uses[index], meaning_of(db, file, index)
    joint = _WRITTEN.get(use.form, "" if use.base is None else "::")
    place: Place | None = Place(file.path, use.offset, len(word_of(use.name).encode()))
    if file.origins:
        place = next(iter(file.origins(use.offset)), None)
    return Step(
        joint + use.name + ("" if use.arguments is None else "()"),
        place,
        meaning.certainty,
        bind_fully(db, file, index).how,
        tuple(symbol for symbol in meaning.symbols if symbol.kind is not Kind.UNKNOWN),
        _spelled(db.type_of(file, index, GENERIC, use.scope)),
    )


def _spelled(type_: Type | None) -> str:
    if type_ is None:
        return ""
    if type_.shape is UNDECLARED:
        return f"{type_} (not declared in the tree)"
    return f"namespace {type_}" if type_.shape is NAMESPACE else str(type_)
