"""Files that a `Db` has let go of, for as long as something else keeps them in memory."""

from weakref import ref

from xrefd.cpp.binding.entities import File


class LingeringFiles:
    """A memo about `vector<Local>` keeps the whole source file that declares `Local`."""

    def __init__(self) -> None:
        self.weight = 0
        self._weights: dict[ref[File], int] = {}

    def add(self, file: File) -> None:
        self._weights[ref(file, self._freed)] = file.facts.weight
        self.weight += file.facts.weight
        file.forget()

    def forget(self) -> None:
        """One that was used since has cycles again."""
        for reference in list(self._weights):
            if file := reference():
                file.forget()

    def _freed(self, reference: ref[File]) -> None:
        self.weight -= self._weights.pop(reference)
