"""Keeping the cache under its limit."""

import os
import time

from xrefd.model.sources import C_SUFFIXES, suffix_of
from xrefd.store.database import Store
from xrefd.store.keys import LAST_USE, TREE, facts_key, tree_prefix
from xrefd.store.records import TreeRecord, load_tree
from xrefd.store.tables import keys_of_table

_AIM = 0.75  # of the limit, so that the next few changes evict nothing
_KEYS_A_WRITE = 2000


def note_use(store: Store, tree_key: bytes) -> None:
    store.put({LAST_USE + tree_key: time.time_ns().to_bytes(8)})


def evict(store: Store, limit: int, spared_tree: bytes) -> None:
    """First what no tree refers to, oldest first; then whole trees, least recently used first."""
    if store.size() <= limit:
        return
    sizes = store.sizes()
    trees = [key for key in sizes if key.startswith(tree_prefix())]
    trees.sort(key=lambda key: (key == spared_tree, store.get(LAST_USE + key) or b""))
    rank: dict[bytes, int] = {}  # of the most recently used tree that needs the entry
    for place, key in enumerate(trees, 1):
        tree = load_tree(store, key)
        if tree and os.path.isdir(tree.root):
            needed = [key, LAST_USE + key, *_needed_by(tree), *keys_of_table(store, key)]
            rank.update(dict.fromkeys(needed, place))
    spared_rank = rank.get(spared_tree)
    excess = sum(sizes.values()) - limit * _AIM
    doomed, last_rank = [], 0
    # A tree's record goes before its parts, and a tree goes whole.
    for key in sorted(sizes, key=lambda key: (rank.get(key, 0), not key.startswith(TREE))):
        own_rank = rank.get(key, 0)
        if own_rank == spared_rank or (excess <= 0 and not 0 < own_rank == last_rank):
            break
        doomed.append(key)
        excess -= sizes[key]
        last_rank = own_rank
    for first in range(0, len(doomed), _KEYS_A_WRITE):
        store.delete(doomed[first : first + _KEYS_A_WRITE])
    store.shrink()


def _needed_by(tree: TreeRecord) -> list[bytes]:
    keys: list[bytes] = []
    for segment in tree.segments:
        keys += [*segment.words.keys(), *segment.includes.keys()]
        if segment.exports:
            keys += segment.exports.keys()
            keys += [
                facts_key(segment.reader, segment.digest(number), suffix_of(path) in C_SUFFIXES)
                for number, path in segment.files()
            ]
    return keys
