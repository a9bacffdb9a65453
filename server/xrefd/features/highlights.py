"""The uses, in one file, of the symbol under the cursor."""

from xrefd.features.project import Project
from xrefd.features.references import find_references
from xrefd.model.symbols import Occurrence


def highlights(project: Project, path: str, offset: int) -> list[Occurrence]:
    symbols = project.semantics.symbols_at(path, offset)
    return find_references(project, symbols[0], within=[path]).occurrences if symbols else []
