"""Only `model/paths.py` knows how a path is made, so the rest works on every system."""

import re
from pathlib import Path

import pytest

SERVER = Path(__file__).parents[2] / "server" / "xrefd"
ANYWHERE = re.compile(
    r"""\b(?:os\.(?:path\.)?(?:alt)?sep|posixpath|ntpath)\b
    | os\.path\.(?:normpath|normcase|realpath|relpath|commonprefix)\b
    | os\.path\.join\(.*,\ ""\)
    | \.(?:r?split|r?partition|r?find|r?index|count)\("/"
    | \.(?:startswith|removeprefix)\(+(?:f"\{)?[\w.]*(?:root|folder)s?\b
    | (?:root|folder|path)\ \+\ "/" | f"\{[\w.]*(?:root|folder)\}/
    """,
    re.VERBOSE,
)
# What analyses a tree follows the flavour that tests switch, so it may only ask the disk.
IN_ANALYSIS = re.compile(r"os\.path\.(?!isfile|isdir|exists)(?!.*__file__)")
ANALYSIS = {"cpp", "features", "gcc", "model", "semantics", "tablegen"}
ALLOWED = {
    ("features/search/patterns.py", '.split("/"'),  # it is given spellings
    ("tablegen/expansion/caches.py", "os.path."),  # of its own code
}


def offences(name, text):
    rules = [ANYWHERE, IN_ANALYSIS] if name.partition("/")[0] in ANALYSIS else [ANYWHERE]
    return [
        f"{name}: {line.strip()}"
        for line in text.splitlines()
        if any((name, hit[0]) not in ALLOWED for rule in rules for hit in rule.finditer(line))
    ]


def test_no_other_module_takes_paths_apart():
    files = {path.relative_to(SERVER).as_posix(): path for path in SERVER.rglob("*.py")}
    del files["model/paths.py"]
    found = [
        line for name, path in files.items() for line in offences(name, path.read_text("utf-8"))
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "line",
    [
        "path.split(os.sep)",
        'path[: path.rfind("/")]',
        "path.startswith(self.root)",
        'other.startswith(folder + "/")',
        "os.path.dirname(path)",
    ],
)
def test_the_scan_finds_each_kind(line):
    assert offences("cpp/binding/includes.py", line)
