"""Between URIs and paths. pygls's own conversion spoils names that are not UTF-8."""

import os
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from xrefd.model.paths import from_uri_parts


def path_of(uri: str) -> str | None:
    """None for what is not a file, such as `untitled:`."""
    try:
        scheme, host, quoted, *_ = urlsplit(uri)
        path = unquote(quoted, errors="surrogateescape")
        if scheme != "file" or not path.startswith("/") or b"\0" in os.fsencode(path):
            return None
    except ValueError:
        return None
    return from_uri_parts(host, path)


@lru_cache(maxsize=20_000)
def uri_of(path: str) -> str:
    return Path(path).as_uri()
