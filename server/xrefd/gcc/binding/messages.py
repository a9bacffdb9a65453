"""From a message that GCC printed to the calls that hold its format string."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xrefd.config.spellings import Calls
from xrefd.cpp.syntax.lexer import code_of
from xrefd.cpp.syntax.literals import RUN, text_of_run
from xrefd.gcc.binding.layout import SHARED, Layout
from xrefd.gcc.binding.symbol_table import Identity
from xrefd.gcc.syntax.records import Family
from xrefd.model.containers import container
from xrefd.model.messages import Fit, Format, Part, fits, own_words
from xrefd.model.paths import all_inside, child
from xrefd.model.sources import CPP_SUFFIXES, Sources, outside_tests, suffix_of
from xrefd.model.spellings import Message, Target
from xrefd.model.symbols import Certainty, Kind, Occurrence, Place, Role, Symbol

_DIRECTIVE = re.compile(r"%(?:\d+\$)?([q+#]*)(?:\.\*(?:\d+\$)?|\.\d+)?(?:ll?|[wzt])?(.)|[^%]+|%")
_LITERALS = {"%": "%", "<": "'", ">": "'", "'": "'", "r": "", "R": "", "{": "", "}": ""}
_STATEMENT_END = re.compile(rb"[;{}][ \t]*\n|\*/")
_OPTION = re.compile(rb"\bOPT_\w+")
_LONGEST_CALL = 1000
_WORDS_SOUGHT = 3  # one may be an argument, or cut in two by a line's end


class Site(NamedTuple):
    text: str  # of the format
    place: Place  # of its first line
    options: list[str]  # as C++ names them


def format_of(text: str) -> Format:
    parts: list[Part] = []
    for found in _DIRECTIVE.finditer(" ".join(text.split())):
        if not (letter := found[2] or "") or letter in _LITERALS:
            parts.append(_LITERALS.get(letter, found[0]))
        else:  # a quoted type may go on, as in `'T' {aka 'int'}`
            parts += ["'", None, (("'",), ("'}",))] if "q" in found[1] else [None]
    return parts


def sites_like(
    sources: Sources, layout: Layout, rules: Sequence[Calls], message: Message
) -> Iterator[Site]:
    """Those whose format has one of the message's longest words."""
    words = (own_words(message) or re.findall(r"\w+", message.text))[:_WORDS_SOUGHT]
    for rule in rules if layout.compiler_folder else ():
        is_call = re.compile(rb"\b(?:%b)\s*\(" % rule.functions.encode()).search
        folders = [layout.compiler_folder, *(child(sources.root, name) for name in rule.folders)]
        for folder in dict.fromkeys(folders):
            for path in outside_tests(all_inside(sources.paths(), folder), sources.root):
                sources.check_cancelled()
                text = sources.text(path) if suffix_of(path) in CPP_SUFFIXES else b""
                for run in _runs_with(text, words):
                    before = _statement_before(text, run.start())
                    if is_call(before):
                        yield _site(path, text, run)


def message_targets(
    sources: Sources, rules: Sequence[Calls], message: Message, sites: Sequence[Site]
) -> list[Target]:
    """A format is a symbol, and each call that has it is a reference."""
    formats = [(site, format_of(site.text)) for site in sites]
    texts = {message.text, *(re.sub(rule.appended, "", message.text) for rule in rules)}
    found = [fit for text in sorted(texts) for fit in fits(Message(text), formats)]
    found, doubt = _in_code(sources, found), "its format spells little of the message"
    if not found:
        starts = fits(message, ((site, [*parts, None]) for site, parts in formats))
        found = [fit._replace(is_sure=False) for fit in _in_code(sources, starts)]
        doubt = "its format fits only the start of the message"
    wanted = {"OPT_" + re.sub(r"\W", "_", flag[1:]) for flag in message.flags}
    # Many calls are given their option in a variable.
    if any(wanted.intersection(fit.key.options) for fit in found):
        found = [f for f in found if not f.key.options or wanted.intersection(f.key.options)]
    best: dict[str, set[Place]] = {}
    for fit in found:
        if fit.letters == found[0].letters:
            best.setdefault(fit.key.text, set()).add(fit.key.place)
    note = "" if not found or found[0].is_sure else doubt
    is_guess = bool(note)
    if others := len({fit.key.text for fit in found} - set(best)):
        note = note or f"the message also fits {others} more of the formats, less closely"
    targets = []
    for text, places in best.items():
        name, identity = '"' + " ".join(text.split()) + '"', Identity(SHARED, Family.MESSAGE, text)
        symbol = Symbol(identity.id, name, name, Kind.RECORD, tuple(sorted(places)))
        targets.append(Target(symbol, note, is_guess))
    return targets


def _in_code(sources: Sources, found: list[Fit[Site]]) -> list[Fit[Site]]:
    """Those outside comments, the closest first."""
    code = {path: code_of(sources.text(path)) for path in {fit.key.place.path for fit in found}}
    kept = [f for f in found if code[f.key.place.path].startswith(b'"', f.key.place.offset)]
    return sorted(kept, key=lambda fit: -fit.letters)


def message_calls(sources: Sources, symbol: Symbol) -> Iterator[Occurrence]:
    for at in symbol.origins:
        facts = sources.facts(at.path)
        before = (use for use in facts.uses if use.offset < at.offset)
        nearest = max(before, key=lambda use: use.offset, default=None)
        around = container(facts, nearest.scope) if nearest else None
        yield Occurrence(at.path, at.offset, at.length, Role.CALL, Certainty.BOUND, around)


def options_before(text: bytes, offset: int) -> list[str]:
    return [name.decode() for name in _OPTION.findall(_statement_before(text, offset))]


def _runs_with(text: bytes, words: Sequence[str]) -> Iterator[re.Match[bytes]]:
    seen = set()
    for word in map(str.encode, words):
        at = text.find(word)
        while at >= 0:
            start = text.rfind(b"\n", 0, at) + 1
            if text.find(b'"', start, at) >= 0:
                run = RUN.search(text, _first_line(text, start))
                while run and run.end() < at:
                    run = RUN.search(text, run.end())
                if run and run.start() < at and run.start() not in seen:
                    seen.add(run.start())
                    yield run
            at = text.find(word, at + len(word))


def _first_line(text: bytes, start: int) -> int:
    """Of the literals that go on in the line that starts here."""
    while start and text[start : start + 200].lstrip().startswith(b'"'):
        above = text.rfind(b"\n", 0, start - 1) + 1
        if not text[above:start].rstrip(b" \t\n\\").endswith(b'"'):
            break
        start = above
    return start


def _statement_before(text: bytes, offset: int) -> bytes:
    return _STATEMENT_END.split(text[max(offset - _LONGEST_CALL, 0) : offset])[-1]


def _site(path: str, text: bytes, run: re.Match[bytes]) -> Site:
    place = Place(path, run.start(), len(run[0].partition(b"\n")[0].rstrip()))
    return Site(text_of_run(run[0]), place, options_before(text, run.start()))
