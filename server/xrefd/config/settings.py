"""The user's `.xrefd.toml`."""

import os
import re

import msgspec
from msgspec import Struct

from xrefd.config.detection import detect_profile
from xrefd.config.files import read_config
from xrefd.config.globs import read_glob
from xrefd.config.profile import Macros, Profile, built_in_names, load_profile
from xrefd.config.toml_files import Mistake, Table, converted, line_of, parsed
from xrefd.model.errors import UserError
from xrefd.model.paths import joined

SETTINGS_NAME = ".xrefd.toml"
_MOST_PROBLEMS = 10
_STATEMENT_START = re.compile(
    r"""(?m)^(?=[ \t]*+(?:\[|(?:[\w.-]|"[^"\n]*+"|'[^'\n]*+')++[ \t]*+=))"""
)
_PLAIN_CODE = b"int main(void) { return a[0] + -1; } // +AGE-\n"


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    profile: str = ""  # a built-in one, or a file; detected when empty
    target: str = ""
    encoding: str = ""  # of the files that are not Unicode; guessed when empty
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include_folders: tuple[str, ...] = ()
    libraries: tuple[str, ...] | None = None  # found unasked when not set
    casts: tuple[str, ...] = ()
    macros: Macros = Macros()
    bases: dict[str, str] = {}


def load_settings(root: str) -> tuple[Settings, list[str]]:
    """Each wrong key or value is left out, and named with its file and line."""
    path = os.path.join(root, SETTINGS_NAME)
    try:
        text = (read_config(path) or b"").decode()
        return msgspec.convert(_checked(text), Settings), []
    except UserError as error:
        return Settings(), [str(error)]
    except Mistake as first:
        table, mistakes = _sound_part(text)
        mistakes.setdefault(first.line, first.cause)  # a repeated key is wrong only in the whole
    problems = [f"{path}:{line}: {cause}" for line, cause in sorted(mistakes.items())]
    return msgspec.convert(table, Settings), problems[:_MOST_PROBLEMS]


def _sound_part(text: str) -> tuple[Table, dict[int, str]]:
    """The statements that are right on their own, and by line why the others are not."""
    sound: Table = {}
    mistakes: dict[int, str] = {}
    line, header, is_sound_table = 1, "\n", True
    for statement in _STATEMENT_START.split(text):
        if is_header := statement.lstrip().startswith("["):
            header, is_sound_table = "\n", True
        try:
            for key, value in _checked(header + statement).items() if is_sound_table else ():
                known = sound.setdefault(key, value)
                if isinstance(known, dict):
                    known.update(value)
        except Mistake as mistake:
            mistakes[line + max(mistake.line - 2, 0)] = mistake.cause
            is_sound_table = not is_header
        if is_header:
            header = statement.partition("\n")[0] + "\n"
        line += statement.count("\n")
    return sound, mistakes


def _checked(text: str) -> Table:
    table = parsed(text)
    if problem := _wrong_value(converted(text, table, Settings)):
        raise Mistake(line_of(text, [problem[0]]), problem[1])
    return table


def profile_path(root: str, settings: Settings) -> str | None:
    """Of the user's own profile."""
    is_built_in = not settings.profile or settings.profile in built_in_names()
    return None if is_built_in else joined(root, settings.profile)


def profile_for(root: str, settings: Settings, shallow: bool = False) -> Profile:
    """A built-in profile with the user's additions. Raises `UserError` for a wrong file."""

    def built_in(name: str) -> Profile:
        return load_profile(name) if name else detect_profile(root, shallow=shallow)

    if path := profile_path(root, settings):
        from xrefd.config.user_profile import read_user_profile

        own, file = read_user_profile(path)
        profile = own.laid_over(built_in(own.extends), file)
    else:
        profile = built_in(settings.profile)
    return msgspec.structs.replace(
        profile,
        macros=profile.macros + settings.macros,
        casts=profile.casts + settings.casts,
        bases=profile.bases | settings.bases,
        target=settings.target,
    )


def _wrong_value(settings: Settings) -> tuple[str, str] | None:
    """A key whose value has the right type and no meaning, and why."""
    name, known = settings.profile, built_in_names()
    if name and name not in known and not name.endswith(".toml"):
        return "profile", f"unknown profile {name!r} (use {', '.join(known)} or a .toml file)"
    if settings.encoding and (why := _wrong_encoding(settings.encoding)):
        return "encoding", f"encoding: {settings.encoding!r} {why}"
    for key, globs in (("include", settings.include), ("exclude", settings.exclude)):
        for glob in globs:
            try:
                read_glob(glob.encode())
            except ValueError:
                return key, f"{key}: {glob!r} is not a valid glob"
    if any("\0" in folder for folder in settings.include_folders):
        return "include_folders", "include_folders: a folder's name holds a null character"
    if any("\0" in folder for folder in settings.libraries or ()):
        return "libraries", "libraries: a folder's name holds a null character"
    return None


def _wrong_encoding(name: str) -> str:
    try:
        if _PLAIN_CODE.decode(name, "replace") == _PLAIN_CODE.decode():
            return ""
    except (LookupError, ValueError):
        return "is unknown (use a name such as gbk, shift_jis, euc-kr, big5 or latin-1)"
    return "does not extend ASCII (UTF-16 and UTF-32 are known by their byte order mark)"
