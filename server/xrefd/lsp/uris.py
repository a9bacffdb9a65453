"""Between URIs and paths. pygls's own conversion spoils names that are not UTF-8."""

import os
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

_DRIVE = re.compile(r"/[A-Za-z]:")


def path_of(uri: str) -> str | None:
    """None for what is not a file, such as `untitled:`."""
    try:
        scheme, host, quoted, *_ = urlsplit(uri)
        path = unquote(quoted, errors="surrogateescape")
        if scheme != "file" or not path.startswith("/") or b"\0" in os.fsencode(path):
            return None
    except ValueError:
        return None
    if host not in ("", "localhost"):
        path = f"//{host}{path}"
    elif _DRIVE.match(path):  # editors differ on the case of its letter
        path = (path[:2].lower() + path[2:]).removeprefix("/" if os.name == "nt" else "")
    return os.path.normpath(path)


@lru_cache(maxsize=20_000)
def uri_of(path: str) -> str:
    return Path(path).as_uri()
