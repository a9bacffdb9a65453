"""A profile that a user wrote. docs/profiles.md explains its keys."""

import re
from importlib import import_module

import msgspec

from xrefd.config.files import read_config
from xrefd.config.profile import Macros, Profile, UserFile, built_in_names
from xrefd.config.toml_files import Mistake, converted, mistake_at, parsed
from xrefd.model.errors import UserError
from xrefd.model.languages import PROFILE_RULES

_MOST_STARS = 3  # matching takes the name's length to this power


class UserProfile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    extends: str = ""  # detected when empty
    casts: tuple[str, ...] = ()
    macros: Macros = Macros()
    bases: dict[str, str] = {}
    passive_records: tuple[str, ...] = ()
    headers: dict[str, tuple[str, ...]] = {}

    def laid_over(self, base: Profile, file: UserFile) -> Profile:
        headers = {name: base.headers.get(name, ()) + globs for name, globs in self.headers.items()}
        return msgspec.structs.replace(
            base,
            macros=base.macros + self.macros,
            casts=base.casts + self.casts,
            passive_records=base.passive_records + self.passive_records,
            bases=self.bases | base.bases | self.bases,  # the first pattern that fits is taken
            headers=base.headers | headers,
            file=file,
        )


def read_user_profile(path: str) -> tuple[UserProfile, UserFile]:
    """Raises `UserError` with the line of the first mistake."""
    if (content := read_config(path)) is None:
        raise UserError(f"{path}: there is no such profile")
    text = content.decode()
    try:
        return _checked(text), UserFile(path, text)
    except Mistake as mistake:
        raise UserError(f"{path}:{mistake.line}: {mistake.cause}") from None


def _checked(text: str) -> UserProfile:
    table, rules = parsed(text), import_module(PROFILE_RULES)
    try:
        own = converted(text, {k: v for k, v in table.items() if k not in rules.KEYS}, UserProfile)
    except Mistake as mistake:
        mistake.cause = mistake.cause.replace("headers)", f"headers, {', '.join(rules.KEYS)})")
        raise
    if own.extends and own.extends not in (known := built_in_names()):
        raise mistake_at(text, ["extends"], f"{own.extends!r} is unknown (use {', '.join(known)})")
    for kind, names in msgspec.structs.asdict(own.macros).items():
        for name in names:
            if not re.fullmatch(r"[\w$*]+", name):
                raise mistake_at(text, ["macros", kind], f"{name!r} is no macro's name")
            _check_stars(text, ["macros", kind], name)
    for header, globs in own.headers.items():
        for glob in globs:
            _check_stars(text, ["headers", header], glob)
    rules.checked_rules(text)
    return own


def _check_stars(text: str, keys: list[str], pattern: str) -> None:
    if pattern.count("*") > _MOST_STARS:
        raise mistake_at(text, keys, f"{pattern!r} holds more than {_MOST_STARS} stars")
