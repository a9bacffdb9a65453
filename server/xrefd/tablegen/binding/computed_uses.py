"""The uses of a record whose name is computed there: by a `!cast`, `instregex` or `sequence`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec.msgpack import decode, encode

from xrefd.model.derived import by_content, digest, load
from xrefd.model.symbols import Kind, Place, Symbol
from xrefd.tablegen.binding.roots import Roots
from xrefd.tablegen.binding.symbols import Expansion
from xrefd.tablegen.expansion import posix_regex, tracer
from xrefd.tablegen.expansion.caches import code_version
from xrefd.tablegen.expansion.limits import Unknown
from xrefd.tablegen.expansion.tracer import NAMED_BY, Trace
from xrefd.tablegen.expansion.units import Files
from xrefd.tablegen.expansion.values import Spot

_LOOKUPS = "cast", "exists", *NAMED_BY
_CAST = re.compile(
    rb"!(?:cast|exists)\s*+<\s*+(?!(?:string|int|bit|code|dag)\b)(\w++)\s*+>\s*+\("
    rb'(?!\s*+"[^"]*+"\s*+\))(?:((?:"[^"]*+"|[\w.\s#])*+)\)|\s*+(?:!strconcat\s*+\()?("[^"]*+"))?'
)
_SET = re.compile(rb'\(\s*+(%b)\b\s*+(?:"([^"%%]*+)%%)?' % "|".join(NAMED_BY).encode())
_PATTERNS = re.compile(rb'\binstregex\b(?:"[^"\n]*+"|//[^\n]*+|[^"();])*+')
_QUOTED = re.compile(r'"([^"]*)"')
_PLAIN_START = re.compile(r"\^?(\w*)(?![?*{])")


class _Site(NamedTuple):
    """What the text alone says of a computed name."""

    offset: int
    wanted: str  # the class of its records
    start: str
    pieces: tuple[str, ...]

    def may_give(self, name: str, classes: set[str]) -> bool:
        fits = name.startswith(self.start) and all(piece in name for piece in self.pieces)
        return fits and self.wanted in classes


@by_content
def _sites_in(text: bytes) -> list[_Site]:
    sites = []
    for found in _CAST.finditer(text):
        operand = (found[2] or found[3] or b"").decode(errors="replace").strip()
        pieces = tuple(_QUOTED.findall(operand))
        start = pieces[0] if operand.startswith('"') else ""
        sites.append(_Site(found.start(1), found[1].decode(), start, pieces))
    for found in _SET.finditer(text):
        start = (found[2] or b"").decode(errors="replace")
        sites.append(_Site(found.start(1), NAMED_BY[found[1].decode()], start, ()))
    return [s for s in sites if b"//" not in text[text.rfind(b"\n", 0, s.offset) + 1 : s.offset]]


@lru_cache(maxsize=4)
def _pattern_spans(text: bytes) -> list[tuple[int, int]]:
    return [found.span() for found in _PATTERNS.finditer(text)] if b"instregex" in text else []


class ComputedUses:
    """Only the record's own root is traced: a library's record would need every target."""

    def __init__(self, roots: Roots) -> None:
        self._roots, self._files = roots, roots.files
        self._sources = roots.files.sources
        self._last: tuple[str, Trace] | None = None

    def places(self, symbol: Symbol) -> list[Place]:
        expansion, classes = self._record(symbol)
        if not expansion or not self._sites(expansion.paths, symbol.name, classes):
            return []
        trace = self._trace(expansion.root)
        spots = list(trace.names.get(symbol.name, ()))
        if NAMED_BY[tracer.REGEX_OPERATOR] in classes:
            spots += [spot for regex, spot in trace.patterns if _matches(regex, symbol.name)]
        return list(expansion.places(tuple(dict.fromkeys(spots))))

    def matched_at(self, path: str, offset: int) -> list[Symbol]:
        """The instructions that the pattern of an `instregex` there matches."""
        if not any(
            start <= offset < end for start, end in _pattern_spans(self._sources.text(path))
        ):
            return []
        expansion = self._roots.expansion(self._roots.home(path))
        patterns = [
            regex
            for regex, spot in self._trace(expansion.root).patterns
            if expansion.paths[spot.file] == path and 0 <= offset - spot.offset <= spot.length
        ]
        catalog, wanted = expansion.catalog, NAMED_BY[tracer.REGEX_OPERATOR]
        names = [name for name in catalog.records if any(_matches(p, name) for p in patterns)]
        return [expansion.record(name) for name in names if wanted in catalog.classes_of(name)]

    def unlisted(self, symbol: Symbol) -> Iterator[tuple[str, int, str]]:
        """The places that may name it but are not among its `places`, and why."""
        expansion, classes = self._record(symbol)
        if not expansion:
            return
        if sites := self._sites(expansion.paths, symbol.name, classes):
            trace = self._trace(expansion.root)
            for cut in trace.cuts if not expansion.cuts else ():
                yield *sites[0], f"computed names such as this were not all followed: {cut}"
            for spot, reason in trace.failures:
                if (place := _start_of(expansion, spot)) in sites:
                    yield *place, f"this computed name may be {symbol.name}, but {reason}"
        generator = self._roots.generator_of(expansion.root)
        if generator and generator.scopes:  # nothing includes a target
            return
        others = {path for word in _LOOKUPS for path in self._roots.with_word(word)}
        for path, offset in self._sites(sorted(others), symbol.name, classes):
            root = self._roots.home(path)
            if root != expansion.root and symbol.origins[0].path in self._files.unit(root).paths:
                yield path, offset, f"names that other roots compute, as here, may be {symbol.name}"
                return

    def _record(self, symbol: Symbol) -> tuple[Expansion | None, set[str]]:
        if symbol.kind is Kind.RECORD and symbol.origins:
            expansion = self._roots.expansion(self._roots.home(symbol.origins[0].path))
            if symbol.name in expansion.catalog.records:
                return expansion, expansion.catalog.classes_of(symbol.name)
        return None, set()

    def _sites(self, paths: list[str], name: str, classes: set[str]) -> list[tuple[str, int]]:
        """Those that may give the name; first the ones that spell most of it."""
        found = [
            (-len(site.start) - sum(map(len, site.pieces)), path, site.offset)
            for path in paths
            for site in _sites_in(self._sources.text(path))
            if site.may_give(name, classes)
        ]
        return [(path, offset) for _, path, offset in sorted(found)]

    def _trace(self, root: str) -> Trace:
        if not self._last or self._last[0] != root:
            files = self._files
            inputs = code_version(tracer.__file__), files.contents(root)
            key = "tablegen-trace:" + digest(repr(inputs).encode())
            if not (trace := load(self._sources, key, Trace)):
                encoded = files.work_on(root, _encoded_trace)
                self._sources.keep_derived(key, encoded)
                trace = decode(encoded, type=Trace)
            self._last = root, trace
        return self._last[1]


def _encoded_trace(files: Files, root: str) -> bytes:
    return encode(tracer.trace(files, files.unit(root)))


def _start_of(expansion: Expansion, spot: Spot) -> tuple[str, int]:
    return expansion.paths[spot.file], spot.offset


def _matches(regex: str, name: str) -> bool:
    """A target has thousands, so few may be compiled."""
    start = _PLAIN_START.match(regex)
    if start and not name.startswith(start[1]) and not _has_alternatives(regex):
        return False
    try:
        return posix_regex.occurs(f"^({regex})", name)
    except Unknown:
        return False


def _has_alternatives(regex: str) -> bool:
    depth = 0
    for character in regex:
        depth += (character == "(") - (character == ")")
        if character == "|" and not depth:
            return True
    return False
