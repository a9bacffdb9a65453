import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xrefd.decoding import clean
from xrefd.text import Lines, positions, word_around, word_offsets

seeded = settings(derandomize=True, database=None, deadline=None)
texts = st.text("ab_ \t\f\v\r\n\\é語😀\u2028\x85", max_size=30)
encodings = st.sampled_from(["utf-8", "utf-16", "utf-32"])
UNIT = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@seeded
@given(texts, encodings, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_positions_are_those_of_the_saved_text(text, encoding, saved_as):
    cleaned, (codec, unit) = clean(text.encode(saved_as)), UNIT[encoding]
    expected, offsets, offset = [], [], 0
    for number, line in enumerate(re.split("\r\n|\r|\n", text)):
        for end in range(len(line) + 1):
            expected.append((number, len(line[:end].encode(codec)) // unit))
            offsets.append(offset + len(line[:end].encode()))
        offset = offsets[-1] + 1
    lines = Lines(cleaned)
    assert positions(cleaned, offsets, encoding) == expected
    assert [lines.position(offset, encoding) for offset in offsets] == expected
    assert [lines.offset(*position, encoding) for position in expected] == offsets


@seeded
@given(texts, encodings, st.integers(0, 40), st.integers(0, 99))
def test_any_position_lands_between_characters_of_its_line(text, encoding, line, column):
    cleaned = clean(text.encode())
    before = cleaned[: Lines(cleaned).offset(line, column, encoding)].decode()
    assert before.count("\n") == min(line, cleaned.count(b"\n"))


@seeded
@given(st.binary(max_size=40))
def test_any_bytes_become_utf8_with_the_same_lines(raw):
    raw = b" " + raw  # no byte order mark
    cleaned = clean(raw)
    assert cleaned.decode().count("\n") == len(re.findall(b"\r\n|\r|\n", raw))
    assert clean(cleaned) == cleaned


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("// 変更可能\nint x;", "shift_jis"),
        ("/* 命令を追加する */ int x; // 可能\n", "shift_jis"),
        ("/* 命令を追加する */ int x;", "euc_jp"),
        ("/* 偏移量 */ int x;", "gbk"),
        ("/* 暫存器數量 */ int x; // 成功\n", "big5"),
        ("/* 오프셋 */ int x;", "euc_kr"),
        ("/* смещение */ int x;", "cp1251"),
        ("/* Größe, déjà */ int x;", "latin-1"),
        ("#define CAFÉ\\\n 1", "latin-1"),
    ],
)
def test_a_few_words_among_much_code_tell_the_encoding(text, codec):
    text = "static int plain(void) { return 0; }\n" * 200 + text
    assert clean(text.encode(codec)).decode() == text


@pytest.mark.parametrize("comment", ["表", "ソ"])
def test_a_wrong_guess_does_not_continue_a_comment(comment):
    assert b"\\" not in clean(f"int y; // {comment}\r\nint x;".encode("shift_jis"))


def test_a_named_encoding_overrules_the_guess_but_not_unicode():
    text = "/* αβγ */ int x;"
    assert clean(text.encode("iso8859-7")).decode() != text
    for saved_as in ("iso8859-7", "utf-8", "utf-8-sig", "utf-16"):
        assert clean(text.encode(saved_as), "iso8859-7").decode() == text


def test_words_are_whole():
    text = "size sizes _size $size size2 ésize (size)".encode()
    assert list(word_offsets(text, b"size")) == [0, len(text) - 5]
    assert word_around(text, 4) == (0, 4)


@seeded
@given(st.text("ab é$.\n", max_size=30), st.text("ab$", min_size=1, max_size=4), st.data())
def test_words_of_any_length_are_found_in_any_span(text, word, data):
    text, word = text.encode(), word.encode()
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    words = re.finditer(rb"[^ .\n]+", text)
    inside = [m.start() for m in words if m[0] == word and start <= m.start() and m.end() <= end]
    assert list(word_offsets(text, word, start, end)) == inside
