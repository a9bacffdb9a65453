"""What macro calls and included lists expand to, kept across edits and across runs.

Each is kept with all that the preprocessor asked of the tree, and holds while the answers do.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, encode

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Host
from xrefd.cpp.binding.exports import visible
from xrefd.cpp.binding.reads import Read, Reads, note
from xrefd.model.facts import FileFacts, Key, Site
from xrefd.model.sources import is_header
from xrefd.model.symbols import RECORD_KINDS, Kind, Place, word_of
from xrefd.text import word_offsets

if TYPE_CHECKING:
    from xrefd.cpp.macros.preprocessor import Preprocessor

_BYTES_A_SITE = 300
_WORTH_STORING = 1000  # steps; fewer take about as long as a write
_QUOTE = ord('"')
_decode_places = Decoder(list[tuple[int, int, int]]).decode


class TreeHost:
    """A `MacroHost` that notes what it is asked."""

    def __init__(self, db: Db) -> None:
        self._db = db
        self.texts: dict[str, bytes] = {}
        self.includes: dict[tuple[str, bool, str], list[str]] = {}
        self.macros: dict[tuple[str, str], str] = {}
        self._of_headers: dict[TreeHost, None] = {}

    def end_of(self, header: str) -> "Preprocessor":
        known = self._db.memos.macro_headers
        if header not in known:
            from xrefd.cpp.macros.preprocessor import at_end_of

            known[header] = (own := TreeHost(self._db)), at_end_of(own, header)
        self._of_headers[known[header][0]] = None
        state: Preprocessor = known[header][1]
        return state

    def add_those_of_headers(self) -> None:
        """What was asked for the results of `end_of`, which all expansions share."""
        for other in self._of_headers:
            self.texts |= other.texts
            self.includes |= other.includes

    def text(self, path: str) -> bytes:
        note(self._db.reads, Read.MACROS + path)
        text = self.texts[path] = self._db.sources.text(path)
        return text

    def resolve_include(self, spelling: str, angled: bool, from_path: str) -> Sequence[str]:
        found = list(self._db.graph.resolve(spelling, angled, from_path))
        for path in found:
            note(self._db.reads, Read.INTERFACE + path)
        self.includes[spelling, angled, from_path] = found
        return found

    def find_macro(self, name: str, from_path: str) -> tuple[str, int] | None:
        known, key = self._db.memos.macros_seen, (name, from_path)
        if key not in known:
            known[key] = _macro_seen_from(self._db, name, from_path)
        found = known[key]
        self.macros[key] = found[0] if found else ""
        return found


def leans_on_includer(db: Db, path: str) -> bool:
    return is_header(path) and not db.graph.included_by(path)


def _macro_seen_from(db: Db, name: str, path: str) -> tuple[str, int] | None:
    note(db.reads, name)
    # Looking through the includers is dear, and only a name in capitals is worth it.
    for wide in (False, True) if name.isupper() or leans_on_includer(db, path) else (False,):
        for macro in visible(db, Key.MACRO + name, db.view(db.file(path), wide=wide)):
            if macro.file.path != path and macro.decl.undefined_at < 0:
                return macro.file.path, macro.decl.offset
    return None


class _Stored(Struct, array_like=True):
    digests: dict[str, str]  # by path
    includes: dict[tuple[str, bool, str], list[str]]
    macros: dict[tuple[str, str], str]
    text: bytes  # inside the namespaces and the class of its site; empty if nothing came of it
    origins: dict[int, Raw]  # by the offset of each declaration; a number stands for each path
    cut: str | None

    def holds(self, db: Db) -> bool:
        from xrefd.model.derived import digest_of

        tree = TreeHost(db)
        if any(digest_of(tree.text(path)) != known for path, known in self.digests.items()):
            return False
        for include in self.includes:
            tree.resolve_include(*include)
        for macro in self.macros:
            tree.find_macro(*macro)
        return (tree.includes, tree.macros) == (self.includes, self.macros)

    def is_worth_reading(self, name: str) -> bool:
        """For one who seeks the name; an empty one stands for any."""
        text, word = self.text, word_of(name).encode()
        return bool(text) and (
            not word or any(text[at - 1] != _QUOTE for at in word_offsets(text, word))
        )


class Expanded:
    def __init__(self, stored: _Stored, facts: FileFacts | None) -> None:
        self.stored, self.size, self.cut = stored, len(stored.text), stored.cut
        self.facts = facts  # None if nothing came of it, or it is unread
        self.is_unread = bool(stored.text) and facts is None
        self.checked_for: Reads | None = None  # each `Db` has its own

    @cached_property
    def _paths(self) -> list[str]:
        return list(self.stored.digests)

    def origins(self, offset: int) -> tuple[Place, ...]:
        packed = self.stored.origins.get(offset)
        places = _decode_places(packed) if packed else ()
        return tuple([Place(self._paths[number], at, length) for number, at, length in places])


def expansion_at(db: Db, host: Host, site: Site, name: str) -> Expanded:
    """With a name, it may be left unread if it does not spell that."""
    key = f"{host.file.path} {site.start}"
    known: Expanded | None = db.layout.expansions.get(key)
    if (
        known is None
        or (known.checked_for is not db.reads and not known.stored.holds(db))
        or (known.is_unread and known.stored.is_worth_reading(name))
    ):
        known = _load_or_expand(db, host, site, key, "" if site.is_include else name)
        db.layout.expansions.put(key, known, known.size + _BYTES_A_SITE)
    known.checked_for = db.reads
    if known.cut:
        db.cuts.add(known.cut)
    return known


def _load_or_expand(db: Db, host: Host, site: Site, place: str, name: str) -> Expanded:
    from xrefd.model.derived import digest_of, load, save

    sources = db.sources
    key = f"site:{digest_of(encode(db.profile.macros))}:{place}"
    stored = load(sources, key, _Stored)
    if stored and stored.holds(db):
        return Expanded(stored, db.read(stored.text) if stored.is_worth_reading(name) else None)
    expanded, steps = _expand(db, host, site, name)
    if steps >= _WORTH_STORING and not expanded.is_unread:
        save(sources, key, expanded.stored)
    return expanded


def _expand(db: Db, host: Host, site: Site, name: str) -> tuple[Expanded, int]:
    """Also returns the steps that it took."""
    from xrefd.cpp.macros.sites import expand_site
    from xrefd.model.derived import digest_of

    tree = TreeHost(db)
    tree.text(host.file.path)
    expansion = expand_site(tree, host.file.path, site, tree.end_of)
    tree.add_those_of_headers()
    if expansion.cut:
        db.memos.macro_headers.clear()  # or the next would meet a header's cut in silence
    digests = {path: digest_of(text) for path, text in tree.texts.items()}
    stored = _Stored(digests, tree.includes, tree.macros, b"", {}, expansion.cut)
    facts = None
    opening, closing = text_around(host)
    if body := expansion.text.lstrip(b", \n"):
        stored.text = opening + body.rjust(len(expansion.text)) + closing
    if stored.is_worth_reading(name):
        facts = db.read(stored.text)
        numbers = {path: number for number, path in enumerate(digests)}
        for decl in facts.decls:
            if decl.kind is not Kind.PARAMETER:
                places = expansion.origins(decl.offset - len(opening))
                rows = [(numbers[place.path], place.offset, place.length) for place in places]
                stored.origins[decl.offset] = Raw(encode(rows))
    return Expanded(stored, facts), expansion.steps


def text_around(host: Host) -> tuple[bytes, bytes]:
    scope = host.file.scopes[host.scope]
    opening = "".join(f"namespace {name} {{" for name in scope.namespace.split("::")[:-1])
    if scope.kind is Kind.ENUM:
        opening += "enum {"
    elif scope.kind in RECORD_KINDS:
        opening += f"struct {host.file.decls[scope.owner].name} {{"
    return opening.encode(), b"\n" + b";" * (scope.kind is not Kind.ENUM) + b"};" * opening.count(
        "{"
    )
