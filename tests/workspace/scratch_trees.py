"""Small trees on disk, and what a workspace should say of them."""

import os
import shutil
import subprocess
import sys
import textwrap

import pytest

from xrefd.cpp.syntax.includes import scan_includes
from xrefd.cpp.syntax.reader import read_facts
from xrefd.decoding import clean
from xrefd.model.sources import CPP_SUFFIXES, is_header, suffix_of
from xrefd.text import word_offsets
from xrefd.workspace.indexer import Indexer
from xrefd.workspace.workspace import Workspace

SAMPLE = {
    "inc/block.h": "struct Block { int size; };\n",
    "lib/pass.cpp": '#include "inc/block.h"\nint grow(Block b) { return b.size + 1; }\n',
    "lib/other.c": "int unrelated(void) { return 0; }\n",
}


class Tree:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.root = folder, str(folder)

    def __getitem__(self, name):
        return str(self.folder / name)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def write_many(self, count):
        source = '#include "inc/block.h"\nint step{0}(Block b) {{ return b.size + {0}; }}\n'
        return self.write(SAMPLE | {f"many/{n}.cpp": source.format(n) for n in range(count)})

    def git(self, *arguments, at=""):
        if not shutil.which("git"):
            pytest.skip("needs git")
        user = "-c", "user.name=A", "-c", "user.email=a@example.com"
        command = ["git", "-C", self[at], *user, "-c", "protocol.file.allow=always", *arguments]
        return os.fsdecode(subprocess.run(command, check=True, capture_output=True).stdout)

    def names(self, paths):
        return [os.path.relpath(path, self.root) for path in paths]

    def open(self):
        return Workspace(self.root)

    def listed(self):
        return self.names(self.open().paths())

    def index(self, **options):
        return Indexer(self.open(), workers=2).run(**options)

    def indexed(self):
        self.index()
        return self.open()


def assert_true_to_disk(workspace, words, buffers=None):
    """Checks every answer against plain reads of the files, with no cache of any kind."""
    texts = {}
    for folder, _, names in os.walk(workspace.root):
        for path in (os.path.join(folder, name) for name in names):
            if suffix_of(path) in CPP_SUFFIXES:
                with open(path, "rb") as file:
                    texts[path] = clean(file.read())
    texts = dict(sorted((texts | (buffers or {})).items()))
    macros = workspace.profile.macros
    facts = {path: read_facts(text, macros, path.endswith(".c")) for path, text in texts.items()}
    assert list(workspace.paths()) == list(texts)
    for word in words:
        holders = [path for path in texts if list(word_offsets(texts[path], word.encode()))]
        assert list(workspace.files_with_word(word)) == holders
        headers = workspace.files_with_word(word, headers_only=True)
        assert list(headers) == list(filter(is_header, holders))
        if (exporters := workspace.exporters(word)) is not None:
            assert list(exporters) == [path for path in texts if word in facts[path].exports]
    spellings = {path: [i.spelling for i in scan_includes(texts[path])] for path in texts}
    for path, text in texts.items():
        name = os.path.basename(path)
        assert path in workspace.files_named(name)
        assert workspace.facts(path).exports.keys() == facts[path].exports.keys()
        assert workspace.includes(path) == scan_includes(text)
        assert workspace.text(path) == text
        if (includers := workspace.includers(name)) is not None:
            assert list(includers) == [
                p for p in texts if name in map(os.path.basename, spellings[p])
            ]


def python_command(script):
    """The script finds a workspace as `workspace`, and this module's names."""
    prelude = (
        f"import sys; sys.path.insert(0, {os.path.dirname(__file__)!r})\n"
        "from scratch_trees import *\nworkspace = Workspace(sys.argv[1])\n"
    )
    return [sys.executable, "-c", prelude + textwrap.dedent(script)]


def run_python(tree, script, under=()):
    done = subprocess.run(
        [*under, *python_command(script), tree.root], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def obeying_permissions():
    """A command prefix under which even root is refused by a file's mode."""
    if os.geteuid():
        return []
    prefix = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    if not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("root cannot give up its privileges here")
    return prefix
