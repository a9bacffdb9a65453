"""What the comparisons of generated names share: listing a text's names, and the table."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xrefd.model.containers import spelled
from xrefd.model.facts import Decl, FileFacts, Flag
from xrefd.model.symbols import LOCAL_KINDS, RECORD_KINDS, Kind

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


def declared_names(facts: FileFacts, text: bytes) -> Iterator[tuple[str, bool, Decl]]:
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
        yield prefix + decl.name, is_public, decl


def _is_public(facts: FileFacts, text: bytes, scope: int, offset: int) -> bool:
    owner = facts.decls[facts.scopes[scope].owner]
    members = (facts.decls[i] for found in facts.scopes[scope].names.values() for i in found)
    nested = [each for each in members if each.kind in RECORD_KINDS]
    access = b"private" if owner.kind is Kind.CLASS else b"public"
    for label in _ACCESS.finditer(text, owner.offset, offset):
        if not any(each.start < label.start() < each.end for each in nested):
            access = label[1]
    return access == b"public"


def print_table(heading: str, rows: Iterable[tuple[str, Comparison]], show: bool) -> None:
    print(f"{heading:22}{'public':>8}{'found %':>9}{'made':>8}{'invented %':>12}")
    for name, result in rows:
        found, invented = 100 * result.found_share, 100 * result.invented_share
        print(f"{name:22}{result.public:8}{found:9.2f}{result.made:8}{invented:12.2f}", flush=True)
        for fault, names in ("missing", result.missing), ("invented", result.invented):
            for each in names if show else ():
                print(f"  {fault} {each}")
