"""Mistaken arguments, files as people save them, and odd paths."""

import codecs
import os

import pytest

from xrefd.cli import answers

SOURCE = """\
struct Block { int Size; };
// NOTE
int grow(Block *B) {
  int Size = 1;
  return B->Size + Size;
}
"""
PLAIN = ["1:20", "5:13"]


def noted(note, encoding="utf-8"):
    return SOURCE.replace("NOTE", note).encode(encoding)


def edited(old, new):
    return SOURCE.replace(old, new).encode()


SAVED_AS = {
    "crlf": (edited("\n", "\r\n"), PLAIN),
    "lone-cr": (edited("\n", "\r"), PLAIN),
    "bom": (codecs.BOM_UTF8 + noted(""), PLAIN),
    "utf-16-le": (codecs.BOM_UTF16_LE + noted("é", "utf-16-le"), PLAIN),
    "utf-16-be": (codecs.BOM_UTF16_BE + noted("é", "utf-16-be"), PLAIN),
    "latin-1": (noted("Größe à côté", "latin-1"), PLAIN),
    "shift-jis-ending-in-a-backslash-byte": (noted("サイズの表", "shift_jis"), PLAIN),
    "non-ascii-names": (edited("B)", "bé)").replace(b"B->", "bé->".encode()), ["1:20", "5:15"]),
    "emoji": (edited("return", "/*🙂*/ return"), ["1:20", "5:22"]),
    "tabs": (edited("  ", "\t"), ["1:20", "5:12"]),
    "form-feed": (edited("// NOTE", "\f"), PLAIN),
    "unicode-line-separator": (noted("a\u2028b\x85c"), PLAIN),
    "continued-code": (edited("B->", "B-> \\\n"), ["1:20", "6:1"]),
    "continued-comment": (noted("\\\n Block().Size"), ["1:20", "6:13"]),
    "raw-string": (edited("// NOTE", 'auto s = R"x(" Block().Size )" )x";'), PLAIN),
    "digraphs": (edited("{", "<%").replace(b"}", b"%>"), ["1:21", "5:13"]),
    "no-last-newline": (SOURCE.rstrip().encode(), PLAIN),
    "conflict-markers": (
        edited(
            "  int Size = 1;\n",
            "<<<<<<< HEAD\n  int Size = 1;\n=======\n  int Size = 2;\n>>>>>>> b\n",
        ),
        ["1:20", "9:13"],
    ),
    "half-typed-statement": (edited("int Size = 1;", "int Size = 1; if (B->"), PLAIN),
    "half-typed-function": (edited("+ Size;\n}\n", "+ "), PLAIN),
}


def positions(ran):
    return [place.partition(":")[2] for place in ran.places]


@pytest.mark.parametrize(("content", "expected"), SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(xrefd, content, expected):
    (xrefd.root / "a.cpp").write_bytes(content)
    for target in ("Block::Size", *(f"a.cpp:{position}" for position in expected)):
        assert positions(xrefd("refs", target, "-f", "vimgrep")) == expected
    assert set(expected) <= set(positions(xrefd("search", "refs:Size", "-f", "vimgrep")))


@pytest.mark.parametrize(
    "name", ["my dir/a b.cpp", "#1/100%20.cpp", "größe/表.cpp", "OLD.CPP", "a[1]*.cc", "c:2:3/d.cc"]
)
def test_odd_paths(xrefd, name):
    xrefd.write(f"--- {name}\n{SOURCE}")
    expected = [f"{name}:1:20", f"{name}:5:13"]
    for target in ("Block::Size", expected[1]):
        rows = xrefd("refs", target, "-f", "vimgrep").out.splitlines()
        assert [row.rpartition(":")[0] for row in rows] == expected


def test_a_name_that_is_not_utf8_keeps_its_bytes(xrefd):
    name = os.fsdecode(b"caf\xe9.cpp")
    (xrefd.root / name).write_text(SOURCE)
    assert xrefd("refs", "Block::Size", "-c").out == f"{name}:2\n"
    assert xrefd("refs", "Block::Size", "-c", "-f", "json").json["counts"][0]["path"] == name


def test_a_symlinked_root_gives_each_row_once(xrefd, tmp_path):
    xrefd.write(SOURCE)
    link = tmp_path / "link"
    link.symlink_to(xrefd.root)
    expected = [f"main.cpp:{position}" for position in PLAIN]
    assert xrefd("refs", f"{link}/main.cpp:5:13", "-f", "vimgrep").places == expected
    assert xrefd("--root", link, "refs", "main.cpp:5:13", "-f", "vimgrep").places == expected


def test_paths_can_be_opened_from_the_current_folder(xrefd, monkeypatch, tmp_path):
    xrefd.write(f"--- lib/a.cpp\n{SOURCE}--- docs/x.txt\n\n")
    monkeypatch.chdir("docs")
    assert xrefd("refs", "grow", "-c").out == "../lib/a.cpp:1\n"
    (tmp_path / "away").mkdir()
    monkeypatch.chdir(tmp_path / "away")
    assert xrefd("refs", "grow", "-c", "--root", xrefd.root).out == f"{xrefd.root}/lib/a.cpp:1\n"


@pytest.mark.parametrize(
    "command",
    [
        "refs Block::Size -C 2",
        "refs Block::Size -f vimgrep",
        "refs Block::Size -f opengrok",
        "refs Block::Size -f json",
        "refs Block::Size -c",
        "search defs:Size -f opengrok",
        "search path:cpp",
        "callers Block::Size",
        "doctor --no-index",
        "outline {}",
        "explain {}:5:13",
        "refs {}:99:1",
    ],
)
def test_escape_codes_stay_text(xrefd, command):
    name, codes = "a\x1b[2J\n.cpp", "\x1b]0;x\x07\x9b\u202e"
    text = SOURCE.replace("+ Size;", f"+ lost; // {codes}").replace("*B", f"*B /*{codes}*/")
    (xrefd.root / name).write_text(text)
    ran = xrefd(*(part.format(name) for part in command.split()))
    assert "1b" in ran.out + ran.err
    assert not set(ran.out + ran.err) & set("\x1b\x07\x9b\u202e")
    assert "\n.cpp" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("refs gone.cpp:1:1", 2, "gone.cpp: no such file or directory"),
        ("search a gone", 2, "gone: no such file or directory"),
        ("refs main.cpp:99:1", 2, "the file has 6 lines"),
        ("refs main.cpp:0:1", 2, "count from 1"),
        ("refs main.cpp:4:1", 2, "no name here; the line has Size (column 7)"),
        ("refs main.cpp:4:900", 2, "no name here"),
        ("refs main.cpp:4:Block", 2, "no name here"),
        ("refs main.cpp:2:5", 2, "'NOTE' names no symbol here"),
        ("refs gone.cpp:4", 2, "expected FILE:LINE:COLUMN"),
        ("refs .:1:1", 2, "is a folder"),
        ("refs pipe.cpp:1:1", 2, "pipe.cpp: "),
        ("refs Blokc", 1, "did you mean Block?"),
        ("refs Block::Sise", 1, "did you mean Block::Size?"),
        pytest.param("refs " + "x" * 5000, 2, "at most 1000 characters", id="long"),
        ("explain grow", 2, "needs a place"),
        ("outline gone.h", 2, "no such file"),
        ("refs", 2, "Missing argument"),
        ("refs grow --role poke", 2, "'poke' is not one of"),
        ("refs grow --root gone", 2, "does not exist"),
        ("callers grow --depth 0", 2, "--depth"),
        ("ref grow", 2, "No such command"),
    ],
)
def test_a_mistake_gets_one_line(xrefd, command, code, cause):
    xrefd.write(SOURCE)
    os.mkfifo("pipe.cpp")
    ran = xrefd(*command.split())
    assert (ran.code, ran.out, ran.err.count("\n")) == (code, "", 1)
    assert cause in ran.err


def test_bad_settings_are_named_and_the_answer_still_comes(xrefd):
    xrefd.write(SOURCE + "--- .xrefd.toml\n\nexclude = 3\n")
    ran = xrefd("refs", "grow", "-c")
    assert (ran.code, ran.out, ran.err.count("\n")) == (0, "main.cpp:1\n", 1)
    assert ".xrefd.toml:2: exclude" in ran.err


def test_a_fault_of_ours_is_one_line_too(xrefd, monkeypatch):
    xrefd.write(SOURCE)
    monkeypatch.delenv("XREFD_DEBUG")
    monkeypatch.setattr(answers, "find_references", None)
    ran = xrefd("refs", "grow")
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert "internal error: TypeError" in ran.err
