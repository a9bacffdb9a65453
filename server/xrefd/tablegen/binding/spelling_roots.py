"""The roots that may spell a typed text, so that few are expanded for it."""

import re
from collections.abc import Callable, Iterator, Sequence

from xrefd.config.spellings import RecordRule
from xrefd.model.flags import stem_of
from xrefd.model.paths import inside_any, parent_of
from xrefd.model.sources import is_test
from xrefd.model.spellings import Typed
from xrefd.tablegen.binding.roots import Roots, is_tablegen, matches_of
from xrefd.tablegen.expansion.rules import Generator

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
    clues = [b""] if rule.sort == "message" or rule.suffixes else _clues(texts)

    def has_clue(path: str) -> bool:
        return any(clue in sources.text(path) for clue in clues)

    def reads_clue(root: str) -> bool:
        return any(map(has_clue, roots.files.unit(root).paths))

    if rule.owner:
        files = list(_of_owner(roots, rule, typed.dotted, bool if is_thorough else has_clue))
    else:
        own = _outside_tests(roots, _claimed(roots, rule, roots.paths))
        files = own if is_thorough else list(filter(reads_clue, own))
        if rule.holds and is_thorough:
            files += filter(has_clue, _claimed(roots, rule, _in_libraries(roots, rule.of)))
        elif not own:
            endings = (end for each in _generators(roots, rule) for end in each.roots)
            files += filter(None, map(sources.library_file, endings))
    generators = _generators(roots, rule)
    return [r for r in dict.fromkeys(map(roots.home, files)) if roots.generator_of(r) in generators]


def _clues(texts: Sequence[str]) -> list[bytes]:
    """A name's last word is written out, though its first letter may be pasted on."""
    return [word[1:].encode() for text in texts for word in _WORD.findall(text)[-1:] or [""]]


def _generators(roots: Roots, rule: RecordRule) -> list[Generator]:
    return [each for each in roots.rules.generators if each.name in rule.generators]


def _claimed(roots: Roots, rule: RecordRule, paths: list[str]) -> list[str]:
    generators, text_of = _generators(roots, rule), roots.files.sources.text
    return [
        path
        for path in paths
        if any(roots.claims(generator, path) for generator in generators)
        and (not rule.holds or matches_of(rule.holds)(text_of(path)))
    ]


def _in_libraries(roots: Roots, word: str) -> list[str]:
    sources = roots.files.sources
    may_have = sources.may_have_libraries()
    return list(filter(is_tablegen, sources.library_files_with_word(word))) if may_have else []


def _of_owner(
    roots: Roots, rule: RecordRule, name: str, is_wanted: Callable[[str], bool]
) -> Iterator[str]:
    """The files that stand with the declaration of the name's first part, or include it."""
    sources, first = roots.files.sources, name.lstrip("!#").partition(".")[0]
    quoted = f'"{first}"'.encode()
    declares = re.compile(rule.owner.replace("{}", re.escape(first)).encode()).search

    def owners_among(paths: list[str]) -> list[str]:
        return [p for p in paths if quoted in (text := sources.text(p)) and declares(text)]

    if not (owners := _outside_tests(roots, owners_among(roots.paths))):
        for folder in set(map(parent_of, owners_among(_in_libraries(roots, first)))):
            yield from filter(is_wanted, filter(is_tablegen, sources.library_files_in(folder)))
        return
    beside = set(inside_any(roots.paths, map(parent_of, owners)))
    for path in filter(is_wanted, roots.paths):
        if path in beside or (
            not is_test(path, sources.root)
            and any(owner in roots.files.unit(path).paths for owner in owners)
        ):
            yield path


def _outside_tests(roots: Roots, paths: list[str]) -> list[str]:
    return [path for path in paths if not is_test(path, roots.files.sources.root)] or paths
