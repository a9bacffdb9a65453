"""How well a tree is understood, measured on a seeded sample of its files."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from xrefd.cpp.syntax.lexer import code_of, words_in
from xrefd.features.project import Project
from xrefd.model.facts import NONE, UNSPELLED_FORMS, FileFacts, Form, Include
from xrefd.model.sources import CPP_SUFFIXES, is_test, suffix_of
from xrefd.model.symbols import Certainty, Kind, Place

USES_A_FILE = 50  # so that a few huge tables do not decide the shares
_UNCOUNTED = UNSPELLED_FORMS | {Form.DECLARES}
_COSTLIEST = 8
_MOST_BYTES_BEFORE_AN_ERROR = 200


class Cost(Struct):
    name: str
    files: int  # of the sample
    count: int  # parse errors for a macro; undecided uses for an include or a name
    example: Place


class Uses(Struct):
    bound: int = 0
    likely: int = 0
    library: int = 0  # names of the standard library that its model leaves out
    undecided: int = 0

    @property
    def total(self) -> int:
        return self.bound + self.likely + self.library + self.undecided


class Checkup(Struct):
    population: int  # the files that the sample was drawn from
    sampled: int
    clean: int  # sampled files with no parse error
    uses: Uses
    errors: list[Place]  # the first in each file that has any
    macros: list[Cost]
    missing_includes: list[Cost]
    undecided_names: list[Cost]


class _Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.files: defaultdict[str, set[str]] = defaultdict(set)
        self._examples: dict[str, Place] = {}

    def add(self, name: str, path: str, example: Place, count: int = 1) -> None:
        self.counts[name] += count
        self.files[name].add(path)
        self._examples.setdefault(name, example)

    def costliest(self, weight: Callable[[str], float]) -> list[Cost]:
        names = sorted(self.counts, key=lambda name: (-weight(name), -self.counts[name], name))
        return [
            Cost(name, len(self.files[name]), self.counts[name], self._examples[name])
            for name in names[:_COSTLIEST]
        ]


def examine(
    project: Project,
    *,
    size: int,
    seed: int,
    paths: Sequence[str] | None = None,
    on_file: Callable[[int, int], object] | None = None,
) -> Checkup:
    """Draw `size` of the C and C++ files among `paths`, or of the tree outside its test suites."""
    workspace = project.workspace
    files = [p for p in (workspace.paths() if paths is None else paths) if _is_cpp(p)]
    if paths is None:
        files = [path for path in files if not is_test(path, workspace.root)] or files
    sample = sorted(random.Random(seed).sample(files, min(size, len(files))))
    study = _Study(project, seed)
    for done, path in enumerate(sample):
        if on_file:
            on_file(done, len(sample))
        workspace.check_cancelled()
        study.add(path)
        project.trim()
    unclean = {place.path for place in study.errors} | workspace.skipped().keys()
    return Checkup(
        len(files),
        len(sample),
        sum(path not in unclean for path in sample),
        study.uses,
        study.errors,
        study.macros.costliest(lambda name: len(study.macros.files[name])),
        study.includes.costliest(study.excess),
        study.names.costliest(lambda name: len(study.names.files[name])),
    )


def _is_cpp(path: str) -> bool:
    return suffix_of(path) in CPP_SUFFIXES


class _Study:
    def __init__(self, project: Project, seed: int) -> None:
        self._project, self._seed = project, seed
        self.uses = Uses()
        self.errors: list[Place] = []
        self.macros, self.includes, self.names = _Tally(), _Tally(), _Tally()
        self._tried: dict[str, int] = {}
        self._missing: dict[str, list[Include]] = {}

    def add(self, path: str) -> None:
        workspace = self._project.workspace
        facts = workspace.facts(path)
        facts.complete()
        code = code_of(workspace.text(path))
        for offset in facts.errors:
            if macro := _macro_at(self._project, path, code, offset):
                self.macros.add(code[macro.offset :][: macro.length].decode(), path, macro)
        if facts.errors:
            self.errors.append(Place(path, min(facts.errors), 0))
        undecided = self._bind_some(facts, path)
        for spelling, place in dict(self._missing_includes(path)).items():
            self.includes.add(spelling, path, place, undecided)

    def excess(self, include: str) -> float:
        """How many more uses are undecided in the files that lack it than the sample's rate gives.
        So a missing header that every file includes, and none needs, does not come first."""
        tried = sum(self._tried[path] for path in self.includes.files[include])
        return self.includes.counts[include] - tried * self.uses.undecided / (self.uses.total or 1)

    def _bind_some(self, facts: FileFacts, path: str) -> int:
        """Returns how many were undecided."""
        semantics, before = self._project.semantics, self.uses.undecided
        # By offset, since fresh facts and stored ones number their uses differently.
        offsets = sorted({use.offset for use in facts.uses if use.form not in _UNCOUNTED})
        chosen = random.Random(self._seed).sample(offsets, min(USES_A_FILE, len(offsets)))
        meanings = [
            semantics.meaning_at(path, at) for at in sorted(chosen) if facts.use_at(at) != NONE
        ]
        self._tried[path] = len(meanings)
        for meaning in filter(None, meanings):
            if meaning.symbols and meaning.symbols[0].kind is Kind.UNKNOWN:
                self.uses.library += 1
            elif meaning.certainty is Certainty.BOUND:
                self.uses.bound += 1
            elif meaning.certainty is Certainty.LIKELY:
                self.uses.likely += 1
            else:
                self.uses.undecided += 1
                use = facts.uses[facts.use_at(meaning.offset)]
                self.names.add(use.name, path, Place(path, use.offset, len(use.name.encode())))
        return self.uses.undecided - before

    def _missing_includes(self, path: str) -> Iterator[tuple[str, Place]]:
        """At any depth; the file's own come last."""
        semantics = self._project.semantics
        for seen in sorted(semantics.included_by(path), key=lambda p: (p == path, p)):
            if seen not in self._missing:
                includes = self._project.workspace.includes(seen)
                self._missing[seen] = [
                    each for each in includes if semantics.is_missing(each, seen)
                ]
            for include in self._missing[seen]:
                yield include.spelling, Place(seen, include.offset, len(include.spelling))


def _macro_at(project: Project, path: str, code: bytes, error: int) -> Place | None:
    """The macro nearest to a parse error, in the statement or on the line that holds it."""
    earliest = max(0, error - _MOST_BYTES_BEFORE_AN_ERROR)
    start = max(earliest, *(code.rfind(end, earliest, error) + 1 for end in (b";", b"{", b"}")))
    line_end = code.find(b"\n", error, error + _MOST_BYTES_BEFORE_AN_ERROR)
    words = words_in(
        code, start, line_end if line_end >= 0 else error + _MOST_BYTES_BEFORE_AN_ERROR
    )
    facts = project.workspace.facts(path)
    for word in sorted(words, key=lambda word: abs(word.start() - error)):
        name, index = word[0].decode(errors="replace"), facts.use_at(word.start())
        if index != NONE and facts.uses[index].form in (Form.MACRO, Form.DECLARES):
            continue
        is_shaped_so = name.isupper() and "_" in name
        if is_shaped_so or project.semantics.macro_named(path, name):
            return Place(path, word.start(), len(word[0]))
    return None
