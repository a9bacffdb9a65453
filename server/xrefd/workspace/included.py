"""Files that count only because a source includes them, as their names say nothing."""

import re
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from xrefd.cpp.syntax.includes import scan_includes
from xrefd.model.facts import Include
from xrefd.model.paths import ending_of, folded
from xrefd.model.sources import is_source_name

if TYPE_CHECKING:
    from xrefd.store.records import Segment

# Nearly every file is dismissed by this, in a fraction of the time that its includes take to list.
_MAY_HAVE_ONE = re.compile(
    rb'#[ \t]*i(?:nclude(?:_next)?|mport)[ \t]*+(?:"[^"\n]++|<\w*+[^>\n]++)(?<!\.h)(?<!\.inc)'
)


def endings_in(text: bytes) -> list[str]:
    return endings_of(scan_includes(text)) if _MAY_HAVE_ONE.search(text) else []


def endings_of(includes: Iterable[Include]) -> list[str]:
    """How the paths of such files end. One like `<vector>` names none: it is the system's, or
    lies in an `include` folder and counts for that reason."""
    return [
        folded(ending_of(include.spelling))
        for include in includes
        if not is_source_name(include.spelling)
        and not (include.angled and include.spelling.isidentifier())
    ]


def indexed_endings(segments: Iterable["Segment"], masked: Container[str] = ()) -> set[str]:
    return {
        ending
        for segment in segments
        for number, endings in segment.included.items()
        if segment.paths[number] and segment.paths[number] not in masked
        for ending in endings
    }
