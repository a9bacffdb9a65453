"""Why an answer about a TableGen symbol may be short, in words for the user."""

from collections.abc import Iterable, Iterator

from xrefd.model.paths import all_inside, parent_of
from xrefd.model.sources import CPP_SUFFIXES, suffix_of
from xrefd.model.symbols import Kind, Place, Symbol
from xrefd.tablegen.binding.computed_uses import ComputedUses
from xrefd.tablegen.binding.roots import Roots
from xrefd.tablegen.binding.symbols import Expansion, is_cpp_only
from xrefd.tablegen.expansion.expander import Gap
from xrefd.tablegen.syntax import tree
from xrefd.text import word_offsets

_PLACES_NAMED = 3
_Remark = tuple[str, int, str]  # a path, an offset and what to say of that place


class Notes:
    def __init__(self, roots: Roots, computed: ComputedUses) -> None:
        self._roots, self._files, self._computed = roots, roots.files, computed
        self._sources = roots.files.sources

    def gaps(self, symbol: Symbol | None) -> list[str]:
        remarks: list[_Remark] = []
        if symbol is None:
            for expansion in self._roots.expansions.values():
                remarks += _remarks(expansion, expansion.gaps)
        elif symbol.origins and (symbol.kind is Kind.RECORD or is_cpp_only(symbol)):
            expansion = self._roots.expansion(self._roots.home(symbol.origins[0].path))
            remarks += _remarks(expansion, self._gaps_of(symbol, expansion))
            remarks += self._instances_elsewhere(symbol.origins[-1], expansion.root)
        cuts = [
            f"an expansion stopped at a limit: {self._files.relative(root)}: {cut}"
            for root, expansion in self._roots.expansions.items()
            for cut in expansion.cuts
        ]
        return sorted(cuts) + self._in_words(remarks)

    def unlisted(self, symbol: Symbol) -> list[str]:
        if symbol.kind is not Kind.RECORD or not symbol.origins:
            return []
        return [*self._in_words(self._computed.unlisted(symbol)), *self._other_spellings(symbol)]

    def _gaps_of(self, symbol: Symbol, expansion: Expansion) -> Iterator[Gap]:
        """A `defm`, or a `def` in a loop or a multiclass, stands for what it failed to make too."""
        at = symbol.origins[0]
        is_plain = is_cpp_only(symbol) or (
            symbol.name in expansion.catalog.records
            and len(symbol.origins) == 1
            and self._sources.text(at.path)[at.offset : at.offset + at.length]
            == symbol.name.encode()
        )
        for gap in expansion.gaps:
            if gap.harms_all or (gap.record == symbol.name if gap.record else not is_plain):
                yield gap

    def _instances_elsewhere(self, place: Place, root: str) -> list[_Remark]:
        """A library's multiclass makes records in every root that uses it."""
        generator = self._roots.generator_of(root)
        if generator and generator.scopes:  # nothing includes a target
            return []
        names = self._multiclasses_around(place.path, [place.offset])
        for name in names:
            for path in self._roots.with_word(name):
                offsets = list(word_offsets(self._sources.text(path), name.encode()))
                if (home := self._roots.home(path)) == root:
                    names += [n for n in self._multiclasses_around(path, offsets) if n not in names]
                elif place.path in self._files.unit(home).paths:
                    words = f"other roots use {name}, as here: their records of it are not included"
                    return [(path, offsets[0], words)]
        return []

    def _multiclasses_around(self, path: str, offsets: list[int]) -> list[str]:
        if b"multiclass" not in self._sources.text(path):
            return []
        statements = self._files.document(path).statements
        around = (each for offset in offsets for each in tree.enclosing(statements, offset))
        return list({s.name.text: None for s in around if isinstance(s, tree.Multiclass)})

    def _other_spellings(self, symbol: Symbol) -> Iterator[str]:
        """C++ may know the record under names that no rule gives."""
        root, paths = self._roots.home(symbol.origins[0].path), self._sources.paths()
        generator = self._roots.backend_of(root)
        if not generator:
            if any(suffix_of(path) in CPP_SUFFIXES for path in paths):
                yield (
                    f"xrefd knows no backend for {self._files.relative(root)}: if a build makes "
                    f"a C++ name from {symbol.name}, its uses are not listed"
                )
        elif generator.other_prefixes:
            scan = self._roots.scan(generator.other_prefixes)
            for path in all_inside(paths, parent_of(root)):
                if prefixes := suffix_of(path) in CPP_SUFFIXES and scan(self._sources.text(path)):
                    names = " or ".join(prefix + symbol.name for prefix in sorted(prefixes))
                    yield f"{self._files.relative(path)} may call it {names}: those are not listed"

    def _in_words(self, remarks: Iterable[_Remark]) -> list[str]:
        distinct = list(dict.fromkeys(remarks))
        notes = []
        for path, offset, words in distinct[:_PLACES_NAMED]:
            line = self._sources.text(path).count(b"\n", 0, offset) + 1
            notes.append(f"{self._files.relative(path)}:{line}: {words}")
        if more := len(distinct) - len(notes):
            notes[-1] += f" (and {more:,} more such places)"
        return notes


def _remarks(expansion: Expansion, gaps: Iterable[Gap]) -> list[_Remark]:
    """A cause, such as a missing include, comes before what follows from it."""
    return [
        (expansion.paths[gap.spot.file], gap.spot.offset, f"the answer may be short: {gap.reason}")
        for gap in sorted(gaps, key=lambda gap: not gap.harms_all)
    ]
