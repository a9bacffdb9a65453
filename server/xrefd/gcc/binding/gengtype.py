"""The routines that gengtype writes for each type marked `GTY`."""

import re
from typing import Final

from xrefd.gcc.binding.layout import SHARED
from xrefd.gcc.binding.symbol_table import Identity
from xrefd.gcc.syntax.records import Family
from xrefd.model.sources import Sources, is_test
from xrefd.model.symbols import Kind, Place, Symbol

_ROUTINE: Final = re.compile(r"gt_(?:ggc_mx_|pch_nx_|(?:ggc_m|pch_n|pch_p)_\d+)([A-Za-z_]\w*)")


def is_gengtype_routine(name: str) -> bool:
    return _ROUTINE.fullmatch(name) is not None


def gengtype_routine(sources: Sources, name: str) -> Symbol | None:
    """`gt_ggc_mx_line_maps` is defined at `class GTY(()) line_maps`."""
    routine = _ROUTINE.fullmatch(name)
    if not routine:
        return None
    type_name = routine[1].encode()
    marked = re.compile(rb"\bGTY\s*\(\([^;{]{0,2000}?\)\)\s*(%b)\s*[:{]" % re.escape(type_name))
    for headers_only in (True, False):  # with no index, the headers are a far shorter search
        origins = tuple(
            Place(path, found.start(1), len(type_name))
            for path in sources.files_with_word(routine[1], headers_only=headers_only)
            if not is_test(path, sources.root)
            for found in marked.finditer(sources.text(path))
        )
        if origins:
            return Symbol(
                Identity(SHARED, Family.BUILT, name).id, name, name, Kind.FUNCTION, origins
            )
    return None
