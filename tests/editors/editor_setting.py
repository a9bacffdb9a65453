"""What every editor test stands on: a small tree, the programs, and waiting."""

import importlib
import os
import shutil
import sysconfig
import time

import pytest

PATIENCE_SECONDS = 60  # only a failing test waits this long

# The comment before the write is wider in UTF-8 than in UTF-16, and in that than in characters.
WIDE_LINE = "  /* größe 😀 */ B.Size = 0;"

FILES = {
    ".xrefd.toml": "",
    "Block.h": """\
struct Block {
  unsigned Size;
  bool isEmpty() const { return Size == 0; }
};
struct Section {
  unsigned Size;
};
""",
    "Block.cpp": f"""\
#include "Block.h"

void reset(Block &B) {{
{WIDE_LINE}
}}

unsigned total(Block &A, Block &B, Section &S) {{
  unsigned Sum = A.Size;
  Sum += S.Size;
  return Sum + B.Size;
}}

unsigned guess() {{ return undeclared().Size; }}
""",
    "Registers.td": "class Register;\ndef R0 : Register;\n",
    "Kinds.def": "// The kinds of node.\nKIND(Add)\n",
    "Table.inc": "#ifdef GET_TABLE\nint Table[2];\n#endif\n",
    "toy.md": ';; A machine.\n\n(define_insn "nop"\n  [(const_int 0)]\n  ""\n  "nop")\n',
    "toy.opt": "; Options.\n\nmfast\nTarget Var(toy_fast)\nGo fast.\n",
    "match.pd": "/* Patterns.  */\n(simplify (plus @0 integer_zerop) @0)\n",
    "README.md": '# Notes\n\n(define_insn "nop") is how a pattern starts.\n',
    "page.inc": "<?php echo 1; ?>\n",
}


def write_tree(root):
    root.mkdir()
    for name, text in FILES.items():
        (root / name).write_text(text, encoding="utf-8")
    return root


def lacking(what):
    """Skip the test, except in CI, which must have everything."""
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    stop(f"needs {what}")


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or lacking(f"{names[0]} on the PATH")


def driver(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        return lacking(f'{module}: pip install ".[editor-tests]"')


def editor_environment(home):
    """The installed xrefd comes first on the PATH, and nothing of the user's is read or written."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("XDG_", "VSCODE_", "NVIM", "VIM"))
    }
    return kept | {
        "HOME": str(home),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "XREFD_CACHE_DIR": str(home / "xrefd-cache"),
    }


def eventually(probe):
    """The probe's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := probe()):
        assert time.monotonic() < deadline, "the editor never got there"
        time.sleep(0.05)
    return value
