"""Take directives out of the code, and choose among `#if` arms that cannot all stand."""

from itertools import pairwise

from xrefd.cpp.syntax.draft import Cut, Draft
from xrefd.cpp.syntax.lexer import Directive

_OPENERS = frozenset({b"if", b"ifdef", b"ifndef"})
_ALTERNATIVES = frozenset({b"else", b"elif", b"elifdef", b"elifndef"})


def without_directives(code: bytes, directives: list[Directive]) -> Draft:
    draft = Draft(code, 0)
    open_conditionals: list[list[Directive]] = []
    for directive in directives:
        draft.put(directive.start, directive.end)
        if directive.word in _OPENERS:
            open_conditionals.append([directive])
        elif open_conditionals and directive.word in _ALTERNATIVES:
            open_conditionals[-1].append(directive)
        elif open_conditionals and directive.word == b"endif":
            _settle(draft, code, [*open_conditionals.pop(), directive])
    return draft


def _settle(draft: Draft, code: bytes, chain: list[Directive]) -> None:
    """Arms that split a brace or a signature are alternatives: the first live one is parsed."""
    disabled = code[chain[0].rest : chain[0].end].strip() == b"0"
    if len(chain) == 2 and not disabled:
        return
    arms = [(head.end, tail.start) for head, tail in pairwise(chain)]
    if disabled and not _stands_alone(draft.text[slice(*arms[0])]):
        draft.take(*arms.pop(0), Cut.TOKENS)
    arms = [arm for arm in arms if not draft.text[slice(*arm)].isspace()]
    if len(arms) > 1 and not all(_stands_alone(draft.text[slice(*arm)]) for arm in arms):
        for arm in arms[1:]:
            draft.take(*arm, Cut.TOKENS)


def _stands_alone(arm: bytearray) -> bool:
    if arm.count(b"{") != arm.count(b"}") or arm.count(b"(") != arm.count(b")"):
        return False
    return b";" in arm or b"}" in arm or arm.rstrip().endswith((b",", b":")) or arm.isspace()
