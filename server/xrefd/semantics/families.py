"""Names that a code base spells after one another, as `pass_pre` and `make_pass_pre` are."""

import re
from collections.abc import Iterator, Sequence

from xrefd.config.spellings import Family, Member
from xrefd.cpp.syntax.lexer import code_of
from xrefd.model.paths import ending_of, name_in, spelled
from xrefd.model.sources import is_test
from xrefd.model.spellings import Face, Target
from xrefd.model.symbols import LOCAL_KINDS, Place, Symbol
from xrefd.semantics.analysis import Analysis
from xrefd.semantics.locating import symbols_at


def family_faces(now: Analysis, families: Sequence[Family], symbol: Symbol) -> list[Face]:
    if symbol.kind in LOCAL_KINDS:
        return []
    for family, own, stem in _fitting(now, families, symbol.qualified_name):
        return [
            Face(member.relation, member.name.replace("{}", stem), place)
            for member in family.members
            if member is not own
            for place in _places(now, member, stem)
        ]
    return []


def family_targets(now: Analysis, families: Sequence[Family], name: str) -> list[Target]:
    """For a name that nothing declares: the first member of its family that is written out."""
    for family, _, stem in _fitting(now, families, name):
        for member in family.members:
            note = f"{name} is not declared in the tree: it goes with "
            if found := [
                Target(symbol, note + symbol.qualified_name, is_guess=True)
                for place in _places(now, member, stem)
                for symbol in symbols_at(now, place.path, place.offset)[:1]
                if symbol.origins
            ]:
                return found
    return []


def _fitting(
    now: Analysis, families: Sequence[Family], name: str
) -> Iterator[tuple[Family, Member, str]]:
    """A member whose name has no scope may be in any."""
    for family in families:
        # `pass_data_pre` would fit `pass_{}` too.
        for member in sorted(family.members, key=lambda member: -len(member.name)):
            own = name if "::" in member.name else name.rpartition("::")[2]
            found = re.fullmatch(re.escape(member.name).replace(r"\{\}", r"(\w+)"), own)
            if found and _is_listed(now, family, found[1]):
                yield family, member, found[1]


def _is_listed(now: Analysis, family: Family, stem: str) -> bool:
    pattern, workspace = _pattern(family.pattern, stem), now.workspace
    paths = workspace.files_named(name_in(family.file))
    return any(
        pattern.search(workspace.text(p)) for p in paths if p.endswith(ending_of(family.file))
    )


def _places(now: Analysis, member: Member, stem: str) -> Iterator[Place]:
    workspace, pattern = now.workspace, _pattern(member.pattern, stem)
    if member.files:
        parts, start = list(map(spelled, member.files)), len(workspace.root)
        paths: Sequence[str] = [p for part in parts for p in workspace.paths() if part in p[start:]]
    else:
        paths = workspace.files_with_word(member.name.rpartition("::")[2].replace("{}", stem))
    for path in paths:
        text = b"" if is_test(path, workspace.root) else workspace.text(path)
        if stem.encode() in text and pattern.search(text):
            for found in pattern.finditer(code_of(text)):
                yield Place(path, found.start(1), len(found[1]))


def _pattern(template: str, stem: str) -> re.Pattern[bytes]:
    return re.compile(template.replace("{}", stem).encode())
