"""The user's `.xrefd.toml`."""

import os
import re
import tomllib

import msgspec
from msgspec import Struct

from xrefd.config.files import read_config
from xrefd.config.profile import Macros, Profile, detect_profile, load_profile, profile_names
from xrefd.model.errors import UserError

SETTINGS_NAME = ".xrefd.toml"


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    profile: str = ""  # detected when empty
    target: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include_folders: tuple[str, ...] = ()
    casts: tuple[str, ...] = ()
    macros: Macros = Macros()
    bases: dict[str, str] = {}


def load_settings(root: str) -> Settings:
    """Raises `UserError`, with the file and line, for a wrong key or value."""
    path = os.path.join(root, SETTINGS_NAME)
    raw = read_config(path)
    if raw is None:
        return Settings()
    text = raw.decode()
    try:
        settings = msgspec.convert(tomllib.loads(text), Settings)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        found = re.match(r"line (\d+)", where)
        line = found[1] if found else text.rstrip().count("\n") + 1
        raise UserError(f"{path}:{line}: {cause}") from None
    except RecursionError:
        raise UserError(f"{path}:1: values are nested too deeply") from None
    except msgspec.ValidationError as error:
        keys, cause = _explain(str(error))
        raise UserError(f"{path}:{_line_of(text, keys)}: {cause}") from None
    except ValueError:  # from `int`, which tomllib does not catch
        longest = max(re.finditer(r"[\d_]+", text), key=lambda found: len(found[0]))
        line = text.count("\n", 0, longest.start()) + 1
        raise UserError(f"{path}:{line}: a number is too long") from None
    if problem := _wrong_value(settings):
        raise UserError(f"{path}:{_line_of(text, [problem[0]])}: {problem[1]}")
    return settings


def profile_for(root: str, settings: Settings) -> Profile:
    """The built-in profile with the user's additions."""
    if not settings.profile:
        profile = detect_profile(root)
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
    for key, globs in (("include", settings.include), ("exclude", settings.exclude)):
        for glob in globs:
            from pathspec import GitIgnoreSpec

            try:
                GitIgnoreSpec.from_lines([glob])
            except (ValueError, re.error):
                return key, f"{key}: {glob!r} is not a valid glob"
    if any("\0" in folder for folder in settings.include_folders):
        return "include_folders", "include_folders: a folder's name holds a null character"
    return None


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
