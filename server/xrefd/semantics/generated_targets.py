"""Finding what a typed name such as `Intrinsic::memcpy` means, without binding all of its uses."""

import re

from xrefd.semantics.analysis import Analysis

_FEWEST_USERS = 4  # fewer files are bound sooner than a dialect can be asked


def one_user_each(now: Analysis, scope: str, word: str, paths: list[str]) -> list[str]:
    """All the paths, unless the build makes the name. Then the smallest user of each symbol that
    has the name will do, and C++'s own lookup still decides what it means there."""
    text_of, inner = now.workspace.text, scope.rpartition("::")[2]
    written = re.compile(rf"{re.escape(inner)}::{word}\b".encode()).search
    users = [path for path in paths if written(text_of(path))]
    if not scope or len(users) < _FEWEST_USERS:
        return paths
    by_symbol: dict[str, str] = {}
    for path in sorted(users, key=lambda path: len(text_of(path))):
        made = (dialect.generated(scope, word, path) for dialect in now.db.dialects)
        generated = next(filter(None, made), None)
        if generated is None or generated.text:
            return paths
        by_symbol.setdefault(generated.symbol.id, path)
    return list(by_symbol.values())
