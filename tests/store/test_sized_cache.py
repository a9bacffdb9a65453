from xrefd.model.lru import SizedCache


def kept(cache):
    return "".join(key for key in "abcd" if cache.get(key))


def test_the_least_recently_used_make_room():
    cache = SizedCache(10)
    for key in "abc":
        cache.put(key, key, 3)
    cache.get("a")
    cache.put("d", "d", 4)
    assert kept(cache) == "acd"
    cache.drop("d")
    cache.drop("d")
    cache.put("c", "again", 7)
    assert (kept(cache), cache.get("c")) == ("ac", "again")
    cache.clear()
    assert not kept(cache)


def test_the_newest_value_stays_however_large():
    cache = SizedCache(10)
    cache.put("a", "a", 1)
    cache.put("b", "b", 1000)
    assert kept(cache) == "b"
    cache.put("c", "c", 1)
    assert kept(cache) == "c"
