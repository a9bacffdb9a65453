import random
import re
from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xrefd.config.profile import Macros
from xrefd.cpp.syntax.reader import read_facts
from xrefd.store.database import Missing, Store
from xrefd.store.packed_facts import StoredFacts, decode_entry, pack
from xrefd.store.postings import Postings, PostingsBuilder, hash_keys
from xrefd.store.word_codes import word_code, word_codes

UNIT = """
#define TWICE{0}(x) ((x) + (x))
namespace pass {{
template <class T> struct Block{0} : Base<T> {{ T *next; enum {{ A, B }}; int size() const; }};
int grow{0}(Block{0}<int> &b) {{ auto *n = b.next; return TWICE{0}(n->size()) + [&] {{ @ }}(); }}
}} /* {1} */
"""


@pytest.mark.parametrize("units", [0, 1, 40])
def test_stored_facts_equal_fresh_ones(units):
    text = "".join(UNIT.format(n, "gap " * 10 * n) for n in range(units)).encode()
    fresh = read_facts(text, Macros(), False)
    stored = StoredFacts(decode_entry(pack(fresh)))
    assert {key: list(found) for key, found in stored.exports.items()} == fresh.exports
    assert stored.errors == fresh.errors
    for name in ("scopes", "decls", "uses"):
        table, expected = getattr(stored, name), getattr(fresh, name)
        assert list(table) == [table[index] for index in range(len(table))] == expected
        if expected:
            assert table[-1] is table[len(table) - 1]
        with pytest.raises(IndexError):
            table[len(table)]
    offsets = range(-1, len(text) + 600)
    assert list(map(stored.use_at, offsets)) == list(map(fresh.use_at, offsets))


@pytest.mark.parametrize("file_count", [0, 3, 400])
def test_postings_give_the_files_of_each_key(tmp_path, file_count):
    chance, keys = random.Random(0), [b"key%d" % number for number in range(500)]
    files = {n * 1000: {b"everywhere", *chance.sample(keys, 40)} for n in range(file_count)}
    store, builder = Store(str(tmp_path)), PostingsBuilder()
    for number in chance.sample(sorted(files), file_count):
        builder.add(number, hash_keys(files[number]))
    postings = builder.write(store)
    for key in [*keys, b"everywhere", b"nowhere"]:
        assert Postings(store, postings).files_with(crc32(key)) == [
            n for n in files if key in files[n]
        ]
    store.delete(list(postings.keys()))
    with pytest.raises(Missing):
        Postings(store, postings).files_with(0)


pieces = st.sampled_from([b"a", b"_$", b" ", b"\0", b"\xff", b"8 bytes_", b"x" * 7, b"long" * 11])


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.lists(pieces).map(b"".join)))
def test_words_hash_alike_one_by_one_and_in_bulk(texts):
    expected = [sorted(set(map(word_code, re.findall(rb"[\w$\xff]+", text)))) for text in texts]
    assert [memoryview(codes).cast("I").tolist() for codes in word_codes(texts)] == expected


def test_a_flipped_bit_empties_the_store(tmp_path):
    store = Store(str(tmp_path))
    store.put({b"key": b"precious", b"other": b"value"})
    store.close()
    (database,) = tmp_path.iterdir()
    database.write_bytes(database.read_bytes().replace(b"precious", b"previous"))
    assert (store.get(b"key"), store.get(b"other")) == (None, None)
    store.put({b"key": b"again"})
    assert Store(str(tmp_path)).get(b"key") == b"again"


def test_a_cache_folder_that_cannot_exist_means_memory(tmp_path):
    (tmp_path / "file").touch()
    store = Store(str(tmp_path / "file" / "cache"))
    store.put({b"key": b"value"})
    assert store.get(b"key") == b"value" and "cannot write" in store.trouble
