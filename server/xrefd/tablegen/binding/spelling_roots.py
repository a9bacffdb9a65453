"""The roots that may spell a typed text, so that few are expanded for it."""

import re
from collections.abc import Iterator, Sequence

from xrefd.config.spellings import RecordRule
from xrefd.model.flags import stem_of
from xrefd.model.paths import inside_any, parent_of
from xrefd.model.sources import is_test
from xrefd.model.spellings import Typed
from xrefd.tablegen.binding.roots import Roots, matches_of

_WORD = re.compile(r"[A-Za-z]+")


def roots_for(roots: Roots, rule: RecordRule, typed: Typed, is_thorough: bool) -> list[str]:
    texts = {
        "flag": [stem_of(flag) for flag in typed.flags],
        "dotted": [typed.dotted] if typed.dotted else [],
        "message": [typed.text] if typed.message else [],
    }.get(rule.sort, [])
    if not any(re.match(rule.starts, text) for text in texts):
        return []
    sources = roots.files.sources
    clues = [b""] if is_thorough or rule.sort == "message" or rule.suffixes else _clues(texts)

    def has_clue(path: str) -> bool:
        return any(clue in sources.text(path) for clue in clues)

    if rule.owner:
        files = _of_owner(roots, rule, typed.dotted, list(filter(has_clue, roots.paths)))
    else:
        files = (
            path
            for path in _outside_tests(roots, list(_claimed(roots, rule)))
            if any(map(has_clue, roots.files.unit(path).paths))
        )
    found = dict.fromkeys(map(roots.home, files))
    return [
        r
        for r in found
        if (generator := roots.generator_of(r)) and generator.name in rule.generators
    ]


def _clues(texts: Sequence[str]) -> list[bytes]:
    """A name's last word is written out, though its first letter may be pasted on."""
    return [word[1:].encode() for text in texts for word in _WORD.findall(text)[-1:] or [""]]


def _claimed(roots: Roots, rule: RecordRule) -> Iterator[str]:
    generators = [each for each in roots.rules.generators if each.name in rule.generators]
    for path in roots.paths:
        is_claimed = any(roots.claims(generator, path) for generator in generators)
        if is_claimed and (
            not rule.holds or matches_of(rule.holds)(roots.files.sources.text(path))
        ):
            yield path


def _of_owner(roots: Roots, rule: RecordRule, name: str, paths: list[str]) -> Iterator[str]:
    """Those that stand with the declaration of the name's first part, or include it."""
    sources, first = roots.files.sources, name.lstrip("!#").partition(".")[0]
    quoted = f'"{first}"'.encode()
    declares = re.compile(rule.owner.replace("{}", re.escape(first)).encode()).search
    owners = [p for p in roots.paths if quoted in (text := sources.text(p)) and declares(text)]
    if owners := _outside_tests(roots, owners):
        beside = set(inside_any(paths, map(parent_of, owners)))
        for path in paths:
            if path in beside or (
                not is_test(path, sources.root)
                and any(owner in roots.files.unit(path).paths for owner in owners)
            ):
                yield path


def _outside_tests(roots: Roots, paths: list[str]) -> list[str]:
    return [path for path in paths if not is_test(path, roots.files.sources.root)] or paths
