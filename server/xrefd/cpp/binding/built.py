"""Declarations that a dialect writes out as the build would. They are bound as ordinary C++."""

from collections.abc import Iterator, Sequence

from xrefd.cpp.binding.db import Db
from xrefd.cpp.binding.entities import Built, Entity, File, Host, Output, Outputs
from xrefd.cpp.binding.exports import declared_in
from xrefd.cpp.binding.includes import NOTHING, View
from xrefd.model.dialects import GeneratedText, GeneratedTexts
from xrefd.model.facts import NONE, Flag, Key
from xrefd.model.paths import name_in, parent_of, prefix_of, stem_of
from xrefd.model.sources import CPP_SUFFIXES, is_header, suffix_of
from xrefd.model.symbols import LOCAL_KINDS, Kind, Place, word_of

_MEMORY_A_BYTE = 40  # of text, in the units of `Db.weight`
_ANYWHERE = "*"
_UNNAMED_KINDS = LOCAL_KINDS | {Kind.NAMESPACE, Kind.USING}


def built_in_namespaces(db: Db, file: File, paths: Sequence[str], name: str) -> list[Entity]:
    """What the outputs that the file includes declare in these namespaces."""
    if file.built and (own := [e for path in paths for e in declared_in(file, path + name)]):
        return own
    found: list[Entity] = []
    for texts, folder in _outputs_seen(db, file):
        for scope, text in texts.declaring(folder, name):
            if text.namespace is None:
                host, namespace = _included_at(db, file, text) or (None, "")
                inner = scope.removeprefix(_ANYWHERE).lstrip(":")
                path = namespace + inner + "::" * bool(inner)
                if host and path in paths:
                    found += declared_in(_file_of(db, text, host, namespace), path + name)
            elif (path := scope + "::" * bool(scope)) in paths:
                found += declared_in(built_file(db, text, file), path + name)
    return list(dict.fromkeys(found))


def built_anywhere(db: Db, asker: File, namespace: str, name: str) -> Iterator[Entity]:
    """Whatever the asker includes: it may only declare a class that a build defines."""
    for texts in _all_texts(db):
        if text := texts.nearest(namespace, name, asker.path):
            yield from declared_in(built_file(db, text, asker), namespace + name)


def declared_by(db: Db, text: GeneratedText, name: str, asker: File, scope: str) -> list[Entity]:
    """In any of its namespaces. The scope is the one that the name was sought in."""
    file, inner = built_file(db, text, asker), scope.split("::")[-2:-1]
    keys = [key for key in file.facts.exports if key.rpartition("::")[2] == name]
    keys.sort(key=lambda key: (key.split("::")[-2:-1] != inner, len(key)))
    return [entity for key in keys if key[0] != Key.FORWARD for entity in declared_in(file, key)]


def built_named(db: Db, word: str, scope: str) -> Iterator[Entity]:
    """In the whole tree. The scope is as much of a qualifier as a user has typed."""
    for texts in _all_texts(db):
        for text in texts.named(word, scope.split("::") if scope else ()):
            db.sources.check_cancelled()
            file = built_file(db, text)
            for index in range(len(file.decls)):
                decl = file.decls[index]
                is_hidden = decl.kind in _UNNAMED_KINDS or decl.flags & Flag.IN_BODY
                if word_of(decl.name) == word and not is_hidden:
                    yield file.entity(index)


def built_members(db: Db, file: File, name: str) -> Iterator[Entity]:
    """Those of the outputs that the file includes."""
    for texts, folder in _outputs_seen(db, file):
        for text in texts.with_member(folder, name):
            yield from declared_in(built_file(db, text, file), Key.MEMBER + name)


def built_file(db: Db, text: GeneratedText, asker: File | None = None) -> File:
    if text.namespace is None and asker and (place := _included_at(db, asker, text)):
        return _file_of(db, text, *place)
    host = _host_of(db, parent_of(text.source)) or _outermost(asker or _nobody(db, text.source))
    if text.namespace is None and (place := _included_at(db, host, text)):
        return _file_of(db, text, *place)
    return _file_of(db, text, host, text.namespace or "")


def built_at(
    db: Db, texts: GeneratedTexts | None, place: Place, *, verbatim_only: bool
) -> list[tuple[File, int]]:
    """The uses in generated texts that come from the place. Of names that are only made from
    what is written there, these are the declarations."""
    found = []
    held = texts.at(place.path, place.offset, verbatim_only=verbatim_only) if texts else ()
    for text, offset in held:
        file = built_file(db, text)
        assert file.built is not None
        while offset and _is_in_word(text.text[offset - 1]) and not verbatim_only:
            offset -= 1
        index = file.facts.use_at(offset + file.built.start)
        if index == NONE:
            continue
        use = file.uses[index]
        if len(word_of(use.name)) == place.length or not verbatim_only:
            found.append((file, index))
    return found


def is_worked_out(db: Db, spelling: str, includer: str) -> bool:
    """Do generated texts stand for what the include would bring?"""
    return any(texts.folder_behind(spelling, includer) for texts in _all_texts(db))


def _all_texts(db: Db) -> list[GeneratedTexts]:
    return [dialect.texts for dialect in db.dialects if dialect.texts]


def _is_in_word(byte: int) -> bool:
    return chr(byte).isalnum() or byte == ord("_")


def _file_of(db: Db, text: GeneratedText, host: File, namespace: str) -> File:
    key, known = f"{text.key}:{namespace}".encode(errors="replace"), host.memos.parsed
    if key not in known:
        parts = namespace.split("::")[:-1]
        opening = "".join(f"namespace {part} {{\n" for part in parts).encode()
        db.borrow(host.path)
        whole = opening + text.text + b"}" * len(parts)
        file = known[key] = db.derived_file(whole, Host(host, 0), is_built=True)
        file.built = Built(text, len(opening), namespace)
        file.view, file.wide_view = db.view(host), host.wide_view

        def origins(offset: int) -> tuple[Place, ...]:
            index = file.facts.use_at(offset)
            length = 1 if index == NONE else len(word_of(file.uses[index].name))
            return text.origins(offset - len(opening), length)

        file.origins = origins
        db.weight += _MEMORY_A_BYTE * len(text.text)
    return known[key]


def _outermost(file: File) -> File:
    while file.origins and file.host:
        file = file.host.file
    return file


def _host_of(db: Db, folder: str) -> File | None:
    """It sees all that the files see which include the folder's outputs, from beside its files.
    So every asker gets the same classes."""
    if folder not in db.memos.hosts:
        sources, prefix = db.sources, prefix_of(folder)
        is_foreign = sources.in_library(prefix)
        inside = sources.library_files_in(prefix) if is_foreign else sources.paths_in(folder)
        beside = [p for p in inside if parent_of(p) == folder and suffix_of(p) in CPP_SUFFIXES]
        hosts = [
            path
            for path in list(filter(is_header, beside)) or beside
            if any(behind == folder for _, behind, _ in _outputs_of(db, path))
        ]
        db.memos.hosts[folder] = None
        if hosts:
            view = db.view(db.file(hosts[0]))
            for path in hosts[1:]:
                view = view.joined(db.view(db.file(path)))
            db.memos.hosts[folder] = _empty_file(db, hosts[0], view)
    return db.memos.hosts[folder]


def _nobody(db: Db, source: str) -> File:
    """An empty header beside the source, for a question that no C++ file asks."""
    path = source + ".h"
    file = db.memos.hosts[path] = db.memos.hosts.get(path) or _empty_file(db, path, NOTHING)
    return file


def _empty_file(db: Db, path: str, view: View) -> File:
    file = File(path, db.read(b""), db.reads, b"")
    file.view = file.wide_view = view
    return file


def _outputs_of(db: Db, path: str) -> Iterator[tuple[GeneratedTexts, str, Output]]:
    for spelling in db.graph.unbuilt_by(path):
        for texts in _all_texts(db):
            if folder := texts.folder_behind(spelling, path):
                yield texts, folder, Output(path, spelling)


def _outputs_seen(db: Db, file: File) -> Outputs:
    """Those of source files come first."""
    if file.memos.outputs is None:
        includers, known = db.graph.with_unbuilt(db.view(file)), db.memos.outputs
        if includers not in known:
            found: Outputs = {}
            for path in (
                *sorted(includers.sources),
                *sorted(db.graph.headers_in(includers.headers)),
            ):
                for texts, folder, output in _outputs_of(db, path):
                    found.setdefault((texts, folder), []).append(output)
            known[includers] = found
        file.memos.outputs = known[includers]
    return file.memos.outputs


def _included_at(db: Db, asker: File, text: GeneratedText) -> tuple[File, str] | None:
    """The file and the namespace in which the asker sees a text that names no namespace."""
    folder, stem = parent_of(text.source), stem_of(text.source) + "."
    outputs = [o for (_, f), some in _outputs_seen(db, asker).items() if f == folder for o in some]
    for includer, spelling in sorted(outputs, key=lambda o: not name_in(o[1]).startswith(stem)):
        file = db.file(includer)
        for index in range(len(file.scopes)):
            scope = file.scopes[index]
            if any(site.is_include and site.name == spelling for site in scope.sites):
                return file, scope.namespace
    return None
