"""Units and snippets, kept by content: in memory across edits, and in the index across runs.

The store adds the version of this code to every key.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import sha256
from typing import Final, TypeVar

from xrefd.gcc.expansion.built_names import rules_text
from xrefd.gcc.expansion.units import Inputs, Tables, Unit, read_tables
from xrefd.gcc.syntax.readers import read_contents, read_records
from xrefd.gcc.syntax.records import Code, Record
from xrefd.model.derived import load, save
from xrefd.model.sources import Sources

_MAX_UNITS: Final = 128  # GCC has about fifty targets
_Value = TypeVar("_Value")
FileCode = list[tuple[Record, list[Code]]]

_units: dict[tuple[str, str], Unit] = {}  # the latest for each root and target


def remembered_unit(sources: Sources, target: str) -> Unit | None:
    """The last one that was made, if none of its texts has changed since."""
    unit = _units.get((sources.root, target))
    if unit and all(sources.text(path) == text for path, text in unit.texts.items()):
        return unit
    return None


def make_unit(sources: Sources, target: str, inputs: Inputs) -> Unit:
    texts = {path: sources.text(path) for path in inputs.paths()}
    parts = [rules_text(), repr(inputs).encode(errors="backslashreplace"), *texts.values()]
    tables = _derived(sources, "gcc-unit", parts, Tables, lambda: read_tables(inputs, texts))
    _units.pop((sources.root, target), None)
    if len(_units) >= _MAX_UNITS:
        del _units[next(iter(_units))]
    unit = _units[sources.root, target] = Unit(target, inputs, texts, tables)
    return unit


def file_code(sources: Sources, path: str) -> FileCode:
    """The records that hold C++, each with its spans."""
    text = sources.text(path)

    def read() -> FileCode:
        found = []
        for record in file_records(path, text):
            sources.check_cancelled()
            if code := read_contents(path, text, record).code:
                found.append((record, code))
        return found

    return _derived(sources, "gcc-code" + path[path.rfind(".") :], [text], FileCode, read)


file_records = lru_cache(maxsize=8)(read_records)


def _derived(
    sources: Sources,
    tag: str,
    parts: Iterable[bytes],
    kind: type[_Value],
    make: Callable[[], _Value],
) -> _Value:
    hasher = sha256()
    for part in parts:
        hasher.update(b"%d:" % len(part))
        hasher.update(part)
    key = f"{tag}:{hasher.hexdigest()}"
    value = load(sources, key, kind)
    if value is None:
        save(sources, key, value := make())
    return value
