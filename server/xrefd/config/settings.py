"""The user's `.xrefd.toml`."""

import os
import re
import tomllib
from typing import Any

import msgspec
from msgspec import Struct

from xrefd.config.detection import detect_profile
from xrefd.config.files import read_config
from xrefd.config.globs import read_glob
from xrefd.config.profile import Macros, Profile, load_profile, profile_names
from xrefd.model.errors import UserError

SETTINGS_NAME = ".xrefd.toml"
_MOST_PROBLEMS = 10
_STATEMENT_START = re.compile(
    r"""(?m)^(?=[ \t]*+(?:\[|(?:[\w.-]|"[^"\n]*+"|'[^'\n]*+')++[ \t]*+=))"""
)
_PLAIN_CODE = b"int main(void) { return a[0] + -1; } // +AGE-\n"


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    profile: str = ""  # detected when empty
    target: str = ""
    encoding: str = ""  # of the files that are not Unicode; guessed when empty
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include_folders: tuple[str, ...] = ()
    libraries: tuple[str, ...] | None = None  # found unasked when not set
    casts: tuple[str, ...] = ()
    macros: Macros = Macros()
    bases: dict[str, str] = {}


class _Mistake(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


def load_settings(root: str) -> tuple[Settings, list[str]]:
    """Each wrong key or value is left out, and named with its file and line."""
    path = os.path.join(root, SETTINGS_NAME)
    try:
        text = (read_config(path) or b"").decode()
        return msgspec.convert(_checked(text), Settings), []
    except UserError as error:
        return Settings(), [str(error)]
    except _Mistake as first:
        table, mistakes = _sound_part(text)
        mistakes.setdefault(first.line, first.cause)  # a repeated key is wrong only in the whole
    problems = [f"{path}:{line}: {cause}" for line, cause in sorted(mistakes.items())]
    return msgspec.convert(table, Settings), problems[:_MOST_PROBLEMS]


def _sound_part(text: str) -> tuple[dict[str, Any], dict[int, str]]:
    """The statements that are right on their own, and by line why the others are not."""
    sound: dict[str, Any] = {}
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
        except _Mistake as mistake:
            mistakes[line + max(mistake.line - 2, 0)] = mistake.cause
            is_sound_table = not is_header
        if is_header:
            header = statement.partition("\n")[0] + "\n"
        line += statement.count("\n")
    return sound, mistakes


def _checked(text: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
        settings = msgspec.convert(table, Settings)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        found = re.match(r"line (\d+)", where)
        raise _Mistake(int(found[1]) if found else text.rstrip().count("\n") + 1, cause) from None
    except RecursionError:
        raise _Mistake(1, "values are nested too deeply") from None
    except msgspec.ValidationError as error:
        keys, cause = _explain(str(error))
        raise _Mistake(_line_of(text, keys), cause) from None
    except ValueError:  # from `int`, which tomllib does not catch
        longest = max(re.finditer(r"[\d_]+", text), key=lambda found: len(found[0]))
        raise _Mistake(text.count("\n", 0, longest.start()) + 1, "a number is too long") from None
    if problem := _wrong_value(settings):
        raise _Mistake(_line_of(text, [problem[0]]), problem[1])
    return table


def profile_for(root: str, settings: Settings, shallow: bool = False) -> Profile:
    """The built-in profile with the user's additions."""
    if not settings.profile:
        profile = detect_profile(root, shallow=shallow)
    else:
        profile = Profile() if settings.profile == "none" else load_profile(settings.profile)
    return msgspec.structs.replace(
        profile,
        macros=profile.macros + settings.macros,
        casts=profile.casts + settings.casts,
        bases=profile.bases | settings.bases,
        target=settings.target,
    )


def _wrong_value(settings: Settings) -> tuple[str, str] | None:
    """A key whose value has the right type and no meaning, and why."""
    if settings.profile and settings.profile not in (known := [*profile_names(), "none"]):
        return "profile", f"unknown profile {settings.profile!r} (use {', '.join(known)})"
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


def _explain(message: str) -> tuple[list[str], str]:
    """The keys that lead to a validation error, and its cause in TOML's terms."""
    cause, _, where = message.partition(" - at `$")
    keys = re.findall(r"\.(\w+)", where)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        known = (Macros if keys else Settings).__struct_fields__
        keys.append(unknown[1])
        return keys, f"unknown key {'.'.join(keys)!r} (use {', '.join(known)})"
    cause = cause.replace("`object`", "`table`").replace("`str`", "`string`").replace("`", "")
    return keys, f"{'.'.join(keys)}: {cause[0].lower()}{cause[1:]}"


def _line_of(text: str, keys: list[str]) -> int:
    """tomllib keeps no positions, so look for each key after the one before it."""
    at = 0
    for key in keys:
        written = rf"""^[^#\n]*?(?<![\w-])(["']?{re.escape(key)}["']?)[ \t]*[=.\]]"""
        if found := re.compile(written, re.MULTILINE).search(text, at):
            at = found.start(1)
    if keys == ["bases"]:  # msgspec does not say which entry of a table is wrong
        not_a_string = re.compile(r"""^[^#\n=]+=[ \t]*[^"'\s]""", re.MULTILINE).search(text, at)
        if not_a_string and text[at - 1 : at] == "[":
            at = not_a_string.start()
    return text.count("\n", 0, at) + 1
