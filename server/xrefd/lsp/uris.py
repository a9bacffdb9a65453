"""Between URIs and paths."""

import os
from functools import lru_cache
from pathlib import Path

from pygls.uris import to_fs_path


def path_of(uri: str) -> str | None:
    """None for what is not a file, such as `untitled:`."""
    try:
        path = to_fs_path(uri.replace("file://localhost/", "file:///", 1))
        if not path or b"\0" in os.fsencode(path):
            return None
    except ValueError:
        return None
    # Away from Windows, `c:/a` would be taken as relative.
    return os.path.normpath(path if os.path.isabs(path) else os.sep + path)


@lru_cache(maxsize=20_000)
def uri_of(path: str) -> str:
    return Path(path).as_uri()
