"""A 32-bit hash of words, written twice: for one word, and for every word of many texts.

Making a Python object of each word of a tree would double the time of the first stage.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from xrefd.text import WORD_BYTES

_MULTIPLIER = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio
_FOLD = 29  # brings a product's high bits down, where the next product can spread them
_HASHED_BYTES = 96  # longer words that agree so far share a code
_IS_WORD = bytes(byte in WORD_BYTES for byte in range(256))


def word_code(word: bytes) -> int:
    state = 0
    for at in range(0, min(len(word), _HASHED_BYTES), 8):
        state ^= state >> _FOLD ^ int.from_bytes(word[at : at + 8], "little")
        state = state * _MULTIPLIER % 2**64
    return state >> 32


def word_codes(texts: Sequence[bytes]) -> list[bytes]:
    """For each text, the distinct codes of its words, as an array."""
    import numpy  # slow to import, and only the indexer gets here

    joined = b" ".join([b"", *texts, bytes(8)])
    is_word = numpy.frombuffer(joined.translate(_IS_WORD), numpy.bool_)
    edges = numpy.flatnonzero(is_word[1:] != is_word[:-1])
    starts, lengths = edges[::2] + 1, edges[1::2] - edges[::2]
    eight_bytes_at = numpy.ndarray(len(joined) - 7, "<u8", joined, strides=(1,))
    masks = numpy.array([256**size - 1 for size in range(9)], numpy.uint64)
    multiplier, fold = numpy.uint64(_MULTIPLIER), numpy.uint64(_FOLD)

    states = eight_bytes_at[starts] & masks.take(lengths, mode="clip")
    states *= multiplier
    longer = numpy.flatnonzero(lengths > 8)
    for at in range(8, _HASHED_BYTES, 8):
        left, before = lengths[longer] - at, states[longer]
        chunks = eight_bytes_at[starts[longer] + at] & masks.take(left, mode="clip")
        states[longer] = (before ^ before >> fold ^ chunks) * multiplier
        if not len(longer := longer[left > 8]):
            break
    states >>= numpy.uint64(32)
    codes = states.astype(numpy.uint32)

    bounds = starts.searchsorted([0, *accumulate(len(text) + 1 for text in texts)]).tolist()
    for first, end in pairwise(bounds):
        codes[first:end].sort()
    is_new = numpy.ones(len(codes) + 1, numpy.bool_)
    is_new[1:-1] = codes[1:] != codes[:-1]
    is_new[bounds] = True
    kept = numpy.flatnonzero(is_new[:-1])
    distinct = codes[kept]
    return [distinct[a:b].tobytes() for a, b in pairwise(kept.searchsorted(bounds).tolist())]
