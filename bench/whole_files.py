"""Bind every use of some files, in this process, with the index in `XREFD_CACHE_DIR`.

python -m bench.whole_files ROOT FILE...    prints the uses and the seconds that they took
"""

import gc
import sys
import time

from xrefd.cpp.binding.meanings import meaning_sought
from xrefd.model.meanings import Sought
from xrefd.model.paths import joined
from xrefd.semantics.analysis import Analysis
from xrefd.workspace.workspace import Workspace

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


def main() -> None:
    root, *names = sys.argv[1:]
    now, uses, sought = Analysis(Workspace(root)), 0, Sought(only_ids=True)
    now.workspace.paths()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    began = time.perf_counter()
    for name in names:
        now.trim()
        db = now.db
        file = db.file(joined(root, name))
        file.load_all()
        for index in range(len(file.uses)):
            meaning_sought(db, file, index, sought)
        uses += len(file.uses)
    print(uses, time.perf_counter() - began)


if __name__ == "__main__":
    main()
