"""The uses, in one file, of the symbol under the cursor."""

from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.symbols import Occurrence
from xrefd.semantics import Depth


def highlights(project: Project, path: str, offset: int) -> list[Occurrence]:
    symbols = project.semantics.symbols_at(path, offset)
    if not symbols:
        return []
    is_sign = not symbols[0].name.isidentifier()
    depth = Depth.CALLS if is_sign else Depth.SPELLED
    return find_references(project, symbols[0], depth=depth, within=[path]).occurrences
