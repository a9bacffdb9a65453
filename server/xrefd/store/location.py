"""Where the cache is, and how large it may grow."""

import os

DEFAULT_LIMIT_MB = 2048  # several whole compilers, each with a few branches


def cache_folder() -> str:
    if chosen := os.environ.get("XREFD_CACHE_DIR"):
        return os.path.abspath(chosen)
    import platformdirs

    return platformdirs.user_cache_dir("xrefd", appauthor=False)


def cache_limit() -> int:
    """In bytes."""
    chosen = os.environ.get("XREFD_CACHE_LIMIT_MB", "")
    return (int(chosen) if chosen.isdecimal() else DEFAULT_LIMIT_MB) << 20
