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
from typing import NamedTuple

from xrefd.config.profile import Macros
from xrefd.cpp.binding.built import built_file
from xrefd.cpp.syntax.reader import read_facts
from xrefd.features.project import Project
from xrefd.model.containers import spelled
from xrefd.model.facts import FileFacts, Flag
from xrefd.model.symbols import LOCAL_KINDS, RECORD_KINDS, Kind
from xrefd.tablegen.binding.generated_texts import Texts
from xrefd.workspace.workspace import Workspace

DIALECTS = ("Arith", "Async", "Func", "GPU", "MemRef", "SCF", "Tensor", "Vector")
_ACCESS = re.compile(rb"\b(public|protected|private)\s*:(?!:)")
_UNNAMED = LOCAL_KINDS | {Kind.NAMESPACE, Kind.USING, Kind.MACRO}


class Comparison(NamedTuple):
    public: int
    missing: list[str]
    made: int
    invented: list[str]

    @property
    def found_share(self) -> float:
        return 1 - len(self.missing) / self.public

    @property
    def invented_share(self) -> float:
        return len(self.invented) / self.made


def compare(include: Path, dialect: str, scratch: Path) -> Comparison:
    folder = Path("mlir/Dialect", dialect)
    for source in (include / "mlir").rglob("*.td"):
        copy = scratch / source.relative_to(include)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    public, declared = set[str](), set[str]()
    for path in (include / folder).rglob("*.inc"):
        text = path.read_bytes()
        for name, is_public in _names(read_facts(text, Macros(), is_c=False), text):
            declared.add(name)
            if is_public and path.name.endswith(".h.inc"):
                public.add(name)
    project = Project(Workspace(str(scratch)))
    missing = [name for name in sorted(public) if not project.semantics.symbols_named(f"::{name}")]
    made = set(_made(project, scratch / folder))
    return Comparison(len(public), missing, len(made), sorted(made - declared))


def _made(project: Project, folder: Path) -> Iterator[str]:
    db = project.semantics._now.db
    (texts,) = (each for dialect in db.dialects if isinstance(each := dialect.texts, Texts))
    for path in folder.rglob("*.td"):
        for text in texts.made_from(str(path)):
            file = built_file(db, text)
            yield from (name for name, _ in _names(file.facts, db.text_of(file)))


def _names(facts: FileFacts, text: bytes) -> Iterator[tuple[str, bool]]:
    """Each qualified name, and whether it is public. A specialisation declares no new name."""
    around: dict[int, tuple[str, bool]] = {}
    for decl in list(facts.decls):
        scope = facts.scopes[decl.scope]
        is_own = not decl.flags & (Flag.IN_BODY | Flag.FRIEND) and not decl.specialises
        if decl.kind in _UNNAMED or not is_own or not decl.name or "$" in decl.name:
            continue
        if scope.kind is Kind.NAMESPACE:
            prefix, is_public = scope.namespace, True
        elif decl.scope in around:
            prefix, is_public = around[decl.scope]
            if scope.kind in RECORD_KINDS:
                is_public &= _is_public(facts, text, decl.scope, decl.start)
        else:
            continue
        if decl.qualifier is not None:
            if decl.kind not in RECORD_KINDS:
                continue
            prefix += spelled(facts, decl.qualifier) + "::"
        around[decl.inner] = f"{prefix}{decl.name}::", is_public
        yield prefix + decl.name, is_public


def _is_public(facts: FileFacts, text: bytes, scope: int, offset: int) -> bool:
    owner = facts.decls[facts.scopes[scope].owner]
    members = (facts.decls[i] for found in facts.scopes[scope].names.values() for i in found)
    nested = [each for each in members if each.kind in RECORD_KINDS]
    access = b"private" if owner.kind is Kind.CLASS else b"public"
    for label in _ACCESS.finditer(text, owner.offset, offset):
        if not any(each.start < label.start() < each.end for each in nested):
            access = label[1]
    return access == b"public"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("include", type=Path, help="such as /usr/lib/llvm-19/include")
    parser.add_argument("dialects", nargs="*", default=DIALECTS, help="folders of mlir/Dialect")
    parser.add_argument("--show", action="store_true", help="list the names that differ")
    options = parser.parse_args()
    print(f"{'dialect':14}{'public':>8}{'found %':>9}{'made':>8}{'invented %':>12}")
    with tempfile.TemporaryDirectory() as scratch:
        for dialect in options.dialects:
            result = compare(options.include, dialect, Path(scratch))
            found, invented = 100 * result.found_share, 100 * result.invented_share
            print(f"{dialect:14}{result.public:8}{found:9.2f}{result.made:8}{invented:12.2f}")
            if options.show:
                print(*(f"  missing {name}" for name in result.missing), sep="\n")
                print(*(f"  invented {name}" for name in result.invented), sep="\n")


if __name__ == "__main__":
    main()
