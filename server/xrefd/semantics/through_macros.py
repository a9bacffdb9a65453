"""The uses that only an expansion holds, shown at its call, such as a caller's local that a macro's
body names."""

from collections.abc import Iterator

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import GENERIC, Binding, Entity, File
from xrefd.cpp.binding.identity import identify
from xrefd.cpp.binding.macro_bodies import bind_fully
from xrefd.cpp.binding.macro_calls import calls_between, unit_of
from xrefd.cpp.binding.meanings import container_at, meaning_as_bound, meaning_of
from xrefd.cpp.binding.unfolding import Made, Unfolded, unfold
from xrefd.model.facts import NONE, Form
from xrefd.model.meanings import Detail, Meaning


def at_call(
    db: Db, file: File, unfolded: Unfolded, index: int, made: Made, binding: Binding
) -> Meaning:
    """At the argument that it was pasted from, or else at the macro's name."""
    meaning = meaning_as_bound(db, unfolded.file, index, binding, GENERIC, None, identify)
    macro, written = made.call.macro.decl.name, made.written_in(file.path)
    meaning.offset = written[0].offset if written else made.call.start
    length = len(written[0].text if written else macro.encode())
    meaning.container = container_at(db, file, file.uses[file.facts.use_at(made.call.start)])
    meaning.detail = Detail(meaning.detail.how if meaning.detail else "", length, "", macro)
    return meaning


def local_in_expansions(db: Db, local: Entity) -> Iterator[tuple[Unfolded, int, Made, Binding]]:
    """Its uses that come from the bodies of macros."""
    file, name = local.file, local.decl.name
    unit = unit_of(db, file, local.decl.scope, local.decl.offset)
    every = calls_between(db, file, unit, only_likely=True) if unit else ()
    calls = [call for call in every if name in call.traits.words]
    if unit is None or not calls:
        return
    unfolded = unfold(db, file, unit, calls)
    for index, made in unfolded.uses_made(name.encode()):
        is_its_own = made.written_in(file.path) or unfolded.file.uses[index].form is Form.DECLARES
        if not is_its_own and (binding := unfolded.bind(index)).entities == [local]:
            yield unfolded, index, made, binding


def local_in_macros(db: Db, local: Entity) -> Iterator[tuple[str, Meaning, bool]]:
    """Each with its file, and whether it only repeats at a call what the body's own row says."""
    file = local.file
    for unfolded, index, made, binding in local_in_expansions(db, local):
        body = db.file(made.token.path)
        in_body = body.facts.use_at(made.token.offset)
        is_listed = in_body != NONE and bind_fully(db, body, in_body).entities == [local]
        if is_listed:
            yield body.path, meaning_of(db, body, in_body, None, identify), False
        yield file.path, at_call(db, file, unfolded, index, made, binding), is_listed
