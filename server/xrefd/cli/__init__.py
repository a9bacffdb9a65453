"""The command line. Commands import what they need when they run: start-up is half of a query."""

import gc
import os
import sys
from typing import NoReturn

# A query makes many objects and little garbage, so Python's 700 would be time lost.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


def main() -> NoReturn:
    is_server = "serve" in sys.argv[1:2]
    if not is_server:
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, 2, 2)
    from xrefd.cli.app import run

    code = run(sys.argv[1:])
    if is_server:
        sys.exit(code)
    os._exit(code)  # all is flushed and committed; freeing each object would take as long again
