"""Fuzz one of the readers that xrefd has of its own, with atheris.

    python -m bench.fuzz cpp CORPUS_FOLDER -max_total_time=600

The rest of the arguments are libFuzzer's. Short pieces of real sources make a good corpus.
"""

import importlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress

atheris = importlib.import_module("atheris")

with atheris.instrument_imports(include=["xrefd"]):
    from xrefd.config.profile import Macros
    from xrefd.cpp.macros import sites, vocabulary
    from xrefd.cpp.syntax.lexer import code_of
    from xrefd.cpp.syntax.reader import read_facts
    from xrefd.decoding import clean
    from xrefd.features.outline import outline
    from xrefd.features.project import Project
    from xrefd.features.search import search
    from xrefd.gcc.binding.dialect import MachineDescriptions
    from xrefd.model.errors import UserError
    from xrefd.store.packed_facts import pack
    from xrefd.tablegen.binding.dialect import TableGen
    from xrefd.workspace.workspace import Workspace

_LAZILY_IMPORTED = TableGen, MachineDescriptions, sites, vocabulary  # so they are instrumented
_PLACES_ASKED = 12
_GCC_FILES = ("gcc/config/toy/toy.md", "gcc/common.opt", "gcc/match.pd")


class Targets:
    """Each takes any bytes, and must end with no exception but a `UserError`."""

    def __init__(self, root: str) -> None:
        self._root = root
        for name in ("gcc/tree.def", "main.cpp", "list.def", "toy.td", *_GCC_FILES):
            os.makedirs(os.path.dirname(f"{root}/{name}"), exist_ok=True)
            with open(f"{root}/{name}", "w") as file:
                file.write("int size; // of the list\n" * (name == "main.cpp"))
        self._project = Project(Workspace(root))

    def cpp(self, data: bytes) -> None:
        text = clean(data)
        assert len(code_of(text)) == len(text)
        facts = read_facts(text, Macros(), is_c=len(text) % 4 == 0)
        pack(facts)
        assert all(0 <= offset < len(text) for offset in facts.use_index)

    def macros(self, data: bytes) -> None:
        """The preprocessor, and the binder behind it. A form feed starts the included list."""
        main, _, listed = data.partition(b"\f")
        self._write("list.def", listed)
        self._ask("main.cpp", main + b'\nenum E {\n#include "list.def"\n}; int x = A + E::B;')

    def tablegen(self, data: bytes) -> None:
        self._ask("toy.td", data)

    def gcc(self, data: bytes) -> None:
        self._ask(_GCC_FILES[data[0] % len(_GCC_FILES) if data else 0], data[1:])

    def query(self, data: bytes) -> None:
        with suppress(UserError):
            search(self._project, data.decode(errors="replace"))

    def _write(self, name: str, data: bytes) -> bytes:
        self._project.workspace.set_buffer(f"{self._root}/{name}", text := clean(data))
        return text

    def _ask(self, name: str, data: bytes) -> None:
        path, size = f"{self._root}/{name}", len(self._write(name, data))
        outline(self._project, path)
        for offset in range(size - 2, -1, -(size // _PLACES_ASKED + 1)):
            self._project.semantics.symbols_at(path, offset)
        self._project.trim()
        self._write(name, b"")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="xrefd-fuzz-") as scratch:
        os.environ["XREFD_CACHE_DIR"] = f"{scratch}/cache"
        names = [name for name in vars(Targets) if not name.startswith("_")]
        if len(sys.argv) < 2 or sys.argv[1] not in names:
            sys.exit(f"{__doc__}\nThe readers are: {', '.join(names)}")
        target: Callable[[bytes], None] = getattr(Targets(f"{scratch}/tree"), sys.argv.pop(1))
        atheris.Setup(sys.argv, target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
