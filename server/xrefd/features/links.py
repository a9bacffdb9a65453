"""From a file to other files: what it includes, and its header or source."""

from typing import NamedTuple

from xrefd.cpp.syntax.includes import scan_includes
from xrefd.features.project import Project
from xrefd.model.paths import parent_of, parts_of, shared_depth, stem_of
from xrefd.model.sources import DIALECT_SUFFIXES, SOURCE_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import Place

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh")


class Link(NamedTuple):
    place: Place
    targets: list[str]  # several where a header that the build makes has several sources


def include_links(project: Project, path: str) -> list[Link]:
    """Those that lead to a file."""
    text = project.workspace.text(path)
    if suffix_of(path) not in DIALECT_SUFFIXES:
        return [
            Link(Place(path, include.offset, len(include.spelling.encode())), list(targets))
            for include in scan_includes(text)
            if (targets := project.semantics.targets_of(include, path))
        ]
    dialect = project.semantics.dialect_for(path)
    links = dialect.include_links(path) if dialect else ()
    return [Link(place, [target]) for place, target in links]


def included_at(project: Project, path: str, offset: int) -> list[str]:
    """The files that the include under the cursor names."""
    text = project.workspace.text(path)
    if b"include" not in text[text.rfind(b"\n", 0, offset) + 1 : offset]:
        return []
    return [
        target
        for place, targets in include_links(project, path)
        if place.offset - 1 <= offset <= place.offset + place.length
        for target in targets
    ]


def counterpart(project: Project, path: str) -> str | None:
    """The header of a source file, or the reverse: it has the same stem, and it lies in the same
    folder or else the source includes the header."""
    if suffix_of(path) in DIALECT_SUFFIXES:
        return None
    workspace = project.workspace
    stem = stem_of(path)
    suffixes = sorted(SOURCE_SUFFIXES) if is_header(path) else _HEADER_SUFFIXES
    namesakes = [
        other
        for suffix in suffixes
        for spelled in (suffix, suffix.upper())
        for other in workspace.files_named(stem + spelled)
    ]

    def is_paired(other: str) -> bool:
        source, header = (other, path) if is_header(path) else (path, other)
        is_beside = parent_of(source) == parent_of(header)
        return is_beside or header in project.semantics.included_by(source)

    def distance(other: str) -> tuple[int, int]:
        # `include/llvm/IR/Value.h` goes with `lib/IR/Value.cpp`.
        return -shared_depth(path, other), -len(set(parts_of(path)) & set(parts_of(other)))

    return next(filter(is_paired, sorted(namesakes, key=distance)), None)
