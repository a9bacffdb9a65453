"""What outlives an edit. Every key is a hash of content, so nothing here can go stale."""

import os
from functools import cache

from xrefd import __version__
from xrefd.model.derived import digest, digest_of, load, save
from xrefd.model.lru import SizedCache
from xrefd.model.sources import Sources
from xrefd.tablegen.syntax import parser
from xrefd.tablegen.syntax.tree import Document

_WORTH_STORING = 16 << 10  # a smaller file is parsed in about the time that a write takes


@cache
def code_version(*modules: str) -> str:
    """Changes with the parser and the modules' packages, in a checkout as well as in a release."""
    parts = [__version__.encode(), parser.grammar_version().encode()]
    for folder in map(os.path.dirname, (parser.__file__, *modules)):
        for name in sorted(os.listdir(folder)):
            if name.endswith(".py"):
                with open(os.path.join(folder, name), "rb") as file:
                    parts.append(file.read())
    return digest(b"\0".join(parts))


_documents: SizedCache[Document] = SizedCache(3 << 19)  # bytes of source; each takes 15 as a tree


def document_of(sources: Sources, text: bytes) -> Document:
    content = digest_of(text)
    if document := _documents.get(content):
        return document
    sources.check_cancelled()
    if len(text) < _WORTH_STORING:
        return _documents.put(content, parser.parse(text), len(text) + 1024)
    key = f"tablegen-document:{code_version()}:{content}"
    if not (document := load(sources, key, Document)):
        document = parser.parse(text)
        save(sources, key, document)
    return _documents.put(content, document, len(text))
