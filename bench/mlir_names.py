"""Compare the names that xrefd works out from MLIR's `.td` files with those that MLIR generated.

An installed MLIR ships both. xrefd gets a copy of the `.td` files alone, and is asked for each
public name that the `.h.inc` files declare. A name is invented if no `.inc` file declares it.
"""

import argparse
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.name_lists import Comparison, declared_names, print_table
from xrefd.config.profile import Macros
from xrefd.cpp.binding.built import built_file
from xrefd.cpp.syntax.reader import read_facts
from xrefd.features.project import Project
from xrefd.tablegen.binding.generated_texts import Texts
from xrefd.workspace.workspace import Workspace

DIALECTS = ("Arith", "Async", "Func", "MemRef", "SCF", "Tensor")
_INCLUDE = re.compile(r'^\s*include "(.+)"', re.MULTILINE)


def compare(include: Path, dialect: str, scratch: Path) -> Comparison:
    folder = Path("mlir/Dialect", dialect)
    _copy_with_includes(include, folder, scratch)
    public, declared = set[str](), set[str]()
    for path in (include / folder).rglob("*.inc"):
        text = path.read_bytes()
        for name, is_public, _ in declared_names(read_facts(text, Macros(), is_c=False), text):
            declared.add(name)
            if is_public and path.name.endswith(".h.inc"):
                public.add(name)
    project = Project(Workspace(str(scratch)))
    missing = [name for name in sorted(public) if not project.semantics.symbols_named(f"::{name}")]
    made = set(_made(project, scratch / folder))
    return Comparison(len(public), missing, len(made), sorted(made - declared))


def _copy_with_includes(include: Path, folder: Path, scratch: Path) -> None:
    """The interfaces come too: one of them tells the version."""
    pending = [*(include / folder).rglob("*.td"), *(include / "mlir/Interfaces").glob("*.td")]
    while pending:
        source = pending.pop()
        copy = scratch / source.relative_to(include)
        if source.exists() and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
            for name in _INCLUDE.findall(source.read_text()):
                pending += include / name, source.parent / name


def _made(project: Project, folder: Path) -> Iterator[str]:
    db = project.semantics._now.db
    (texts,) = (each for dialect in db.dialects if isinstance(each := dialect.texts, Texts))
    for path in folder.rglob("*.td"):
        for text in texts.made_from(str(path)):
            file = built_file(db, text)
            yield from (name for name, *_ in declared_names(file.facts, db.text_of(file)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("include", type=Path, help="such as /usr/lib/llvm-19/include")
    parser.add_argument("dialects", nargs="*", default=DIALECTS, help="folders of mlir/Dialect")
    parser.add_argument("--show", action="store_true", help="list the names that differ")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = (
            (each, compare(options.include, each, Path(scratch, each))) for each in options.dialects
        )
        print_table("dialect", rows, options.show)


if __name__ == "__main__":
    main()
