"""The TableGen rules in a user's profile: checked, bounded in time, and joined to our own."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import msgspec

from xrefd.config.profile import Profile, UserFile
from xrefd.config.toml_files import Keys, converted, dotted, line_of, mistake_at, parsed
from xrefd.model.derived import by_content, digest
from xrefd.model.errors import UserError
from xrefd.tablegen.expansion import blueprints, templates
from xrefd.tablegen.expansion.posix_regex import MOST_REPEATS, repeats_of
from xrefd.tablegen.expansion.rules import Generator, Rules, rules_for

KEYS = tuple(key for key in Rules.__struct_fields__ if key not in ("digest", "file"))
_PATTERN_KEYS = ("holds", "scopes", "other_prefixes")
_MATCHED_KEYS = ("names", "scope", "owner")  # templates that names are matched against
_WORDS_IN_CODE = ("root", "def", "first")
_MOST_PLACEHOLDERS = 4  # matching takes the name's length to this power
_SECONDS_A_FILE, _SECONDS_A_BYTE = 0.25, 1e-6

Scan = Callable[[bytes], frozenset[str]]


def all_rules(profile: Profile) -> Rules:
    """The user's generators claim roots first. One with the name of a built-in one adds to it."""
    built_in = rules_for(profile)
    if not profile.file:
        return built_in
    own = checked_rules(profile.file.text)
    additions = {generator.name: generator for generator in own.generators}
    kept = [_extended(each, additions.pop(each.name, None)) for each in built_in.generators]
    generators = *additions.values(), *kept
    return msgspec.structs.replace(own + built_in, generators=generators, file=profile.file)


def _extended(base: Generator, addition: Generator | None) -> Generator:
    if addition is None:
        return base
    return msgspec.structs.replace(
        base,
        rules=addition.rules + base.rules,
        variables=base.variables | addition.variables,
        blueprints=base.blueprints | addition.blueprints,
    )


@lru_cache(maxsize=4)
def checked_rules(text: str) -> Rules:
    """Raises `Mistake`."""
    table = {key: value for key, value in parsed(text).items() if key in KEYS}
    rules = converted(text, table, Rules)
    built_in = {generator.name: generator for generator in rules_for(Profile()).generators}
    seen: set[str] = set()
    for number, generator in enumerate(rules.generators):
        written = table["generators"][number]
        if generator.name in seen:
            raise mistake_at(text, ["generators", number, "name"], "two generators have this name")
        seen.add(generator.name)
        if generator.name in built_in:
            for key in sorted(written.keys() - {"name", "rules", "variables", "blueprints"})[:1]:
                why = f"{generator.name!r} is built in: add only rules, variables or blueprints"
                raise mistake_at(text, ["generators", number, key], why)
        elif not generator.roots and not generator.holds:
            why = f"give roots or holds, or the name of a built-in one ({', '.join(built_in)})"
            raise mistake_at(text, ["generators", number, "name"], why)
        elif not generator.roots and generator.reach == "tree":
            why = 'needs reach = "folder" or "words"'
            raise mistake_at(text, ["generators", number, "holds"], why)
        _check_blueprints(text, number, generator, built_in.get(generator.name, generator))
    for keys, value in _strings(table, []):
        if keys[2:3] == ["blueprints"]:
            continue
        if why := _wrong_pattern(value) if _is_pattern(keys) else _wrong_template(keys, value):
            raise mistake_at(text, keys, why)
    return msgspec.structs.replace(rules, digest=digest(repr(table).encode()))


def _check_blueprints(text: str, number: int, generator: Generator, base: Generator) -> None:
    known, place = generator.blueprints.keys() | base.blueprints.keys(), ("generators", number)
    for name, blueprint in generator.blueprints.items():
        try:
            used = set(blueprints.included(blueprints.parse(blueprint)))
        except ValueError as error:
            raise mistake_at(text, [*place, "blueprints", name], str(error)) from None
        if unknown := used - known:
            why = f"no blueprint is named {min(unknown)!r}"
            raise mistake_at(text, [*place, "blueprints", name], why)
    for position, rule in enumerate(generator.rules):
        if rule.blueprint and rule.blueprint not in known:
            why = f"no blueprint is named {rule.blueprint!r}"
            raise mistake_at(text, [*place, "rules", position, "blueprint"], why)
        if rule.holds:  # it only saves time, and its time would not be bounded
            why = "only a built-in rule takes this key"
            raise mistake_at(text, [*place, "rules", position, "holds"], why)


@lru_cache(maxsize=4)
def bounded_scans(file: UserFile | None) -> dict[str, Scan]:
    """For each of the file's regular expressions, a scan that gives up rather than stall."""
    if file is None:
        return {}
    strings = _strings(parsed(file.text), [])
    return {value: _bounded(file, keys, value) for keys, value in strings if _is_pattern(keys)}


def _bounded(file: UserFile, keys: Keys, pattern: str) -> Scan:
    import regex

    compiled = regex.compile(pattern.encode())

    def scan(text: bytes) -> frozenset[str]:
        seconds = _SECONDS_A_FILE + _SECONDS_A_BYTE * len(text)
        try:
            found = compiled.finditer(text, timeout=seconds)
            return frozenset(each[each.lastindex or 0].decode("latin-1") for each in found)
        except (TimeoutError, MemoryError):
            raise UserError(
                f"{file.path}:{line_of(file.text, keys)}: {dotted(keys)}: the regular expression"
                f" takes more than {seconds:.2g} s on one file"
            ) from None

    return by_content(scan)


def _strings(value: object, keys: list[str | int]) -> Iterator[tuple[Keys, str]]:
    if isinstance(value, str):
        yield keys, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(inner, [*keys, key])


def _is_pattern(keys: Keys) -> bool:
    return len(keys) == 3 and keys[0] == "generators" and keys[2] in _PATTERN_KEYS


def _wrong_pattern(pattern: str) -> str:
    import regex

    if repeats_of(pattern) > MOST_REPEATS:
        return f"the regular expression repeats more than {MOST_REPEATS:,} times"
    try:
        regex.compile(pattern.encode())
    except (regex.error, ValueError, RecursionError, OverflowError) as error:
        return f"the regular expression is malformed: {error}"
    return ""


def _wrong_template(keys: Keys, template: str) -> str:
    if why := templates.mistake_in(template):
        return why
    if dotted(keys) == "code.prefix":
        for placeholder in templates.placeholders(template):
            if placeholder.path[0] not in _WORDS_IN_CODE:
                return f"{placeholder.path[0]!r} is unknown (use {', '.join(_WORDS_IN_CODE)})"
    if dotted(keys).rpartition(".")[2] not in _MATCHED_KEYS:
        return ""
    pattern = templates.pattern(template)
    if re.search("[{}]", pattern.pattern):
        return f"{template!r} has a brace outside a placeholder"
    if pattern.groups > _MOST_PLACEHOLDERS:
        return f"{template!r} holds more than {_MOST_PLACEHOLDERS} placeholders"
    return ""
