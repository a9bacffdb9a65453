"""Reading a user's TOML into a struct, so that each mistake has a line, a key and a cause."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec

Table = dict[str, Any]
Keys = Sequence[str | int]  # the way to a value: names in tables, and places in arrays
_Shape = TypeVar("_Shape")


class Mistake(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


def mistake_at(text: str, keys: Keys, cause: str) -> Mistake:
    return Mistake(line_of(text, keys), f"{dotted(keys)}: {cause}")


def dotted(keys: Keys) -> str:
    return ".".join(key for key in keys if isinstance(key, str))


def parsed(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).rpartition(" (at ")
        found = re.match(r"line (\d+)", where)
        raise Mistake(int(found[1]) if found else text.rstrip().count("\n") + 1, cause) from None
    except RecursionError:
        raise Mistake(1, "values are nested too deeply") from None
    except ValueError:  # from `int`, which tomllib does not catch
        longest = max(re.finditer(r"[\d_]+", text), key=lambda found: len(found[0]))
        raise Mistake(text.count("\n", 0, longest.start()) + 1, "a number is too long") from None


def converted(text: str, table: Table, shape: type[_Shape]) -> _Shape:
    """The table is that of the text, or has some of its keys."""
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        message = str(error)
    cause, _, where = message.partition(" - at `$")
    steps = re.findall(r"\.(\w+)|\[(\d+)\]|\[\.\.\.\]", where)
    keys: list[str | int] = []
    for name, place in steps:
        keys.append(int(place) if place else name or _wrong_entry(table, shape, keys, message))
    named = dotted([name for name, _ in steps if name])
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        key, known = f"{named}.{unknown[1]}".lstrip("."), ", ".join(_fields_at(shape, keys))
        raise Mistake(line_of(text, [*keys, unknown[1]]), f"unknown key {key!r} (use {known})")
    if cause.startswith("Invalid enum value"):
        choices = getattr(_type_at(shape, keys), "values", ())
        cause = f"{_at(table, keys)!r} is unknown (use {', '.join(choices)})"
    cause = cause.replace("Object missing required field", "lacks the key")
    cause = re.sub(r"`[^`]*`", _in_toml_terms, cause)
    raise Mistake(line_of(text, keys), f"{named}: {cause[0].lower()}{cause[1:]}")


def line_of(text: str, keys: Keys) -> int:
    """tomllib keeps no positions. So parse a copy in which the last key tells its line."""
    value = _at(tomllib.loads(text), keys)
    if keys and isinstance(keys[-1], int) and isinstance(value, dict) and value:
        keys = [*keys, next(iter(value))]
    for depth, key in reversed(list(enumerate(keys))):
        if isinstance(key, str) and (line := _line_of_key(text, keys[:depth], key)):
            return line
    return 1


def _line_of_key(text: str, above: Keys, key: str) -> int | None:
    written = re.compile(rf"""(?<![\w-]){re.escape(key)}(?=["']?[ \t]*[=.\]])""")
    lines = enumerate(text.split("\n"), 1)
    marked = "\n".join(written.sub(rf"\g<0>-at-{number}", line) for number, line in lines)
    try:
        names = _at(tomllib.loads(marked), above)
    except ValueError:
        return None
    found = (re.fullmatch(rf"{re.escape(key)}-at-(\d+)", name) for name in names or ())
    return next((int(each[1]) for each in found if each), None)


def _at(value: Any, keys: Keys) -> Any:
    try:
        for key in keys:
            value = value[key]
    except LookupError:
        return None
    return value


def _wrong_entry(table: Table, shape: type, keys: Keys, message: str) -> str:
    """msgspec does not say which entry of a table is wrong, so try each alone."""
    holder = _at(table, keys)
    entries = dict(holder)
    try:
        for name, value in entries.items():
            holder.clear()
            holder[name] = value
            try:
                msgspec.convert(table, shape)
            except msgspec.ValidationError as error:
                if str(error) == message:
                    return str(name)
        return ""
    finally:
        holder.clear()
        holder.update(entries)


def _type_at(shape: type, keys: Keys) -> Any:
    from msgspec import inspect

    found: Any = inspect.type_info(shape)
    for key in keys:
        for option in getattr(found, "types", (found,)):
            fields = {field.encode_name: field.type for field in getattr(option, "fields", ())}
            inner = getattr(option, "item_type" if isinstance(key, int) else "value_type", None)
            found = fields.get(key) or inner or found
    return found


def _fields_at(shape: type, keys: Keys) -> list[str]:
    found = _type_at(shape, keys)
    options = getattr(found, "types", (found,))
    return [field.encode_name for option in options for field in getattr(option, "fields", ())]


def _in_toml_terms(quoted: re.Match[str]) -> str:
    words = quoted[0].strip("`").removesuffix(" | null").split(" | ")
    return " or ".join({"object": "table", "str": "string"}.get(word, word) for word in words)
