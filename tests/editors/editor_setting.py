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

TWO_POPS = "void pop(Queue &Q) {\n  Q.Depth--;\n}\nvoid drop(Queue &Q) {\n  Q.Depth--;\n}\n"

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
    "Twins.cpp": """\
struct Pair { int Left; };
int first(Pair &P) {
  return P.Left;
}
int second(Pair &P) {
  return P.Left;
}
int third(Pair &P) { return -P.Left; }
""",
    "queue/Queue.h": "struct Queue { int Depth; };\n",
    "queue/pop.cpp": f'#include "Queue.h"\n{TWO_POPS}',
    "queue/push.cpp": '#include "Queue.h"\nvoid push(Queue &Q) { Q.Depth++; }\n',
    "Calls.cpp": """\
struct Set {
  int Count, Spare;
  bool operator<(Set &) { return --Count; }
};
bool order(Set &A) { return A < A; }
int main() { Set S; return order(S); }
""",
    "calls.diff": """\
--- a/Calls.cpp
+++ b/Calls.cpp
@@ -5 +5 @@
-bool order(Set &A) { return false; }
+bool order(Set &A) { return A < A; }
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


def write_tree(root, files=FILES):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def write_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def hanging_program(folder):
    """Its path, and a probe of whether it is running."""
    noted = folder / "hangs.pid"
    path = write_program(folder / "hangs", f"echo $$ > '{noted}'; exec sleep 600")

    def is_running():
        pid = noted.read_text().strip() if noted.exists() else ""
        return bool(pid) and os.path.exists(f"/proc/{pid}")

    return path, is_running


def crashing_program(folder):
    return write_program(folder / "crashes", "echo 'No module named xrefd' >&2; exit 3")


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


LONG_TO_LINK = "int total;\n" + "".join(
    f"int step{number}() {{ return total + total * total; }}\n" for number in range(5000)
)
