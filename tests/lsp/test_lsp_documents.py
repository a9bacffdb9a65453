"""Incremental edits give the text that the editor has."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from xrefd.decoding import clean
from xrefd.lsp.documents import Documents
from xrefd.lsp.params import Change, Position, Range

URI = "file:///a.cpp"
UNITS = {"utf-8": 1, "utf-16": 2, "utf-32": 4}
TEXTS = st.text("ab \t\r\n\f\x85\u2028é😀", max_size=12)


def position_of(text, index, encoding):
    *before, line = re.split(r"\r\n|\r|\n", text[:index])
    codec = encoding if encoding == "utf-8" else f"{encoding}-le"
    return Position(len(before), len(line.encode(codec)) // UNITS[encoding])


def text_in(documents):
    [buffer] = documents.snapshot().values()
    return buffer.text


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.sampled_from(list(UNITS)), TEXTS, st.data())
def test_edits_agree_with_slicing(encoding, text, data):
    documents = Documents(encoding)
    documents.open(URI, 0, text)
    for version in range(4):
        indexes = [
            i for i in range(len(text) + 1) if text[max(i - 1, 0) : i + 1] != "\r\n" or not i
        ]
        start, end = sorted(data.draw(st.sampled_from(indexes)) for _ in range(2))
        new = data.draw(TEXTS)
        range_ = Range(position_of(text, start, encoding), position_of(text, end, encoding))
        documents.change(URI, version, [Change(new, range_)])
        text = text[:start] + new + text[end:]
        assert text_in(documents) == clean(text.encode())


def test_odd_edits_and_texts():
    documents = Documents("utf-16")
    documents.open(URI, 0, "gone")
    past_the_end = Range(Position(9, 9), Position(9, 9))
    backwards = Range(Position(0, 99), Position(0, 3))
    changes = [Change("\ufeff\ud800abc\nd"), Change("e", past_the_end), Change("", backwards)]
    documents.change(URI, 1, changes)
    assert text_in(documents).decode() == " \ufffda\nde"
