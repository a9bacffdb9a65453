"""What expansions and dialects say that an answer may lack, in words for the user."""

from xrefd.features.project import Project
from xrefd.model.sources import LIST_SUFFIXES
from xrefd.model.symbols import Kind, Symbol


class Gaps:
    """Make it before a search, and ask it after: a long search makes the dialects start afresh.

    None stands for a symbol that was not found.
    """

    def __init__(self, project: Project, symbol: Symbol | None) -> None:
        self._project, self._symbol = project, symbol
        self._known = symbol if symbol and symbol.kind is not Kind.UNKNOWN else None
        owner = self._known and project.dialect_of(self._known)
        self._makers = [owner] if owner else [] if self._known else list(project.binder.dialects)

    def in_definitions(self) -> list[str]:
        cuts = sorted(self._project.binder.expansions.cuts)
        notes = [f"an expansion stopped at a limit: {cut}" for cut in cuts]
        return notes + [note for dialect in self._makers for note in dialect.gaps(self._known)]

    def in_uses(self) -> list[str]:
        symbol, dialects = self._symbol, self._makers
        if symbol is None:
            return self.in_definitions()
        if not dialects and any(place.path.endswith(LIST_SUFFIXES) for place in symbol.origins):
            dialects = list(self._project.binder.dialects)
        return self.in_definitions() + [note for one in dialects for note in one.unlisted(symbol)]
