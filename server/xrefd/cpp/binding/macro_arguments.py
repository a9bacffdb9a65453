"""An argument that a macro uses as a member of another, or qualifies. This follows the macro's
parameters and expands nothing, so it serves in other macros' bodies too, which `unfolding` cannot.

Asked when ordinary lookup finds nothing, so an outer name of the same spelling wins wrongly.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import CLASS, GENERIC, Binding, Entity, File, Substitution
from xrefd.cpp.binding.namespaces import macros_at
from xrefd.cpp.binding.operators import receiver_of
from xrefd.cpp.binding.qualified import guess_member, in_class, in_scope
from xrefd.cpp.syntax.lexer import split_arguments, word_before
from xrefd.model.facts import ACCESS_FORMS, NONE, Form, Use
from xrefd.model.symbols import Certainty
from xrefd.model.terms import ANY_ARGUMENTS, GLOBAL, Term
from xrefd.text import word_offsets

_LONGEST_CALL = 1000  # bytes from a call's parenthesis to its argument
_DEEPEST_HANDOVER = 4  # macros that pass the argument on to another
_ENDS_ARGUMENT = re.compile(rb"\w++[\s\\]*+[,)]")
_ONE_NAME = re.compile(rb"[\s\\(]*+(\w++)[\s\\)]*+")


class _Passed(NamedTuple):
    """A use of the parameter in the body of the macro that finally gets the argument."""

    file: File
    use: Use
    given: Callable[[], Substitution]  # dear, and seldom needed


def as_macro_argument(db: Db, file: File, use: Use) -> Binding | None:
    if file.origins or file.is_library or use.form not in (Form.PLAIN, Form.LOOSE):
        return None
    for passed in _passed(db, file, use.offset, lambda: GENERIC, 0):
        if passed.use.form in ACCESS_FORMS:
            return _as_member(db, file, use, passed)
        if passed.use.base not in (None, GLOBAL):
            owner = db.type_of(passed.file, passed.use.base, passed.given(), passed.use.scope)
            return in_scope(db, file, use, owner)
    return None


def _as_member(db: Db, file: File, use: Use, passed: _Passed) -> Binding:
    arguments = None if passed.use.arguments is None else ANY_ARGUMENTS
    member = Use(use.name, use.offset, use.scope, passed.use.form, use.role, arguments=arguments)
    receiver = receiver_of(db, passed.file, passed.use, passed.given())
    if receiver is None or receiver.shape is not CLASS:
        return guess_member(db, file, member, "a macro uses it as a member")
    binding = in_class(db, file, member, receiver)
    if binding.certainty is Certainty.BOUND:
        binding.how = "a member of the class that the macro applies it to"
    return binding


def _passed(
    db: Db, file: File, offset: int, given: Callable[[], Substitution], depth: int
) -> Iterator[_Passed]:
    """Where the name at the offset ends up, if it is a whole argument of a macro."""
    text = db.sources.text(file.path)
    found = _call_around(text, offset)
    if found is None or depth > _DEEPEST_HANDOVER:
        return
    opener, arguments = found
    index = file.facts.use_at(word_before(text, opener)[0])
    if index == NONE or file.uses[index].form not in (Form.PLAIN, Form.LOOSE):
        return
    call = file.uses[index]
    asked = Use(call.name, call.offset, call.scope, Form.PLAIN, call.role, arguments=())
    macros = macros_at(db, file, asked, wide=False)
    if not macros and call.name.isupper():
        macros = macros_at(db, file, asked, wide=True)
    for macro in macros[:1]:
        parameters, body = macro.parameters, macro.file
        if len(arguments) >= len(parameters) or body.origins or body.is_library:
            return
        name = parameters[len(arguments)].decl
        inner = partial(_types_of, db, macro, file, call, arguments, given)
        body_text = db.sources.text(body.path)
        for at in word_offsets(body_text, name.name.encode(), name.end, macro.decl.end):
            if (inner_index := body.facts.use_at(at)) != NONE:
                yield _Passed(body, body.uses[inner_index], inner)
                yield from _passed(db, body, at, inner, depth + 1)


def _types_of(
    db: Db,
    macro: Entity,
    file: File,
    call: Use,
    earlier: list[int],
    outer: Callable[[], Substitution],
) -> Substitution:
    """A loop macro's call has no terms, so only its arguments that are one name are typed."""
    given = outer()
    terms: Sequence[Term] = call.arguments or [file.facts.use_at(at) for at in earlier]
    return {
        parameter: None if term == NONE else db.type_of(file, term, given, call.scope)
        for parameter, term in zip(macro.parameters, terms, strict=False)
    }


def _call_around(text: bytes, offset: int) -> tuple[int, list[int]] | None:
    """The call's parenthesis, and for each earlier argument its offset if it is one name."""
    start = max(0, offset - _LONGEST_CALL)
    before = text[start:offset].rstrip(b" \t\n\\")
    if not before.endswith((b"(", b",")) or not _ENDS_ARGUMENT.match(text, offset):
        return None
    depth = 0
    for at in range(start + len(before) - 1, start - 1, -1):
        depth += (text[at] == 41) - (text[at] == 40)
        if depth < 0:
            pieces = split_arguments(text, at + 1, offset)[:-1]
            names = (_ONE_NAME.fullmatch(text, *piece) for piece in pieces)
            return at, [name.start(1) if name else NONE for name in names]
    return None
