"""Change a copy of a tree as a day's commits might."""

import random
import re

from bench.trees import Tree
from xrefd.model.sources import is_test

_HEADER_SHARE = 4  # one file in so many
_EVERY_FIFTH = 5
_METHOD = re.compile(rb"^  \w[\w *&]* [*&]?(\w+)\([^()]*\)(?: const)?;\n", re.MULTILINE)
_INCLUDE = re.compile(rb'^#include "[^"]+\.h"\n', re.MULTILINE)


def change_files(tree: Tree, count: int) -> int:
    """Each source gains a function, and every fifth also loses its last include. Each header gains
    a declaration: in every fifth, it is an overload of a method. Returns how many were changed."""
    chance = random.Random(0)
    files = [file for file in tree.cpp_files if not is_test(f"/{file}", "")]
    headers = [file for file in files if file.suffix == ".h"]
    sources = [file for file in files if file.suffix in (".c", ".cc", ".cpp")]
    headers = chance.sample(headers, min(len(headers), count // _HEADER_SHARE))
    sources = chance.sample(sources, min(len(sources), count - len(headers)))
    for number, file in enumerate(headers):
        text = (tree.root / file).read_bytes()
        method = _METHOD.search(text)
        name = method[1] if method and not number % _EVERY_FIFTH else b"added%d" % number
        at = method.end() if method else max(text.rfind(b"#endif"), 0)
        (tree.root / file).write_bytes(text[:at] + b"  void %b(short);\n" % name + text[at:])
    for number, file in enumerate(sources):
        text = (tree.root / file).read_bytes()
        for include in [*_INCLUDE.finditer(text)][-1:] if not number % _EVERY_FIFTH else ():
            text = text[: include.start()] + text[include.end() :]
        (tree.root / file).write_bytes(text + b"\nint added%d(void) { return 0; }\n" % number)
    return len(headers) + len(sources)
