"""An order of texts and of units that follows from their words alone.

It looks random, so the first few of any set are a fair sample. But it needs no seed, and it stays the same when rows
are reordered or authors renamed, so the same text always gives the same sample.
"""

import zlib

import numpy as np
import pandas as pd

from ...corpus.corpus import Corpus, once_per_corpus
from ...support.random_streams import FIXED_SEED, scramble
from ...support.runtime import kernel
from ...support.storage import scratch_array


@once_per_corpus
def word_hashes(corpus: Corpus) -> np.ndarray:
    """From each word's spelling, since its number changes when any text is added."""
    return np.array([zlib.crc32(word.encode(errors="surrogatepass")) + 1 for word in corpus.words], np.uint64)


def text_keys(corpus: Corpus) -> np.ndarray:
    """A hash of each row's words, times its count, so that a unit's sum is that of so many copies."""
    contents = corpus.contents
    keys = scratch_array(len(corpus), np.uint64)
    _hash_texts(contents.tokens, contents.offsets, word_hashes(corpus), keys)
    return keys if contents.count is None else keys * contents.count.astype(np.uint64)


@kernel
def _hash_texts(tokens: np.ndarray, offsets: np.ndarray, hashes: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(keys)):
        key = np.uint64(1)
        for at in range(offsets[row], offsets[row + 1]):
            key = (key ^ key >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) + hashes[tokens[at]]
        keys[row] = scramble(key)


def unit_keys(texts: np.ndarray, row_unit: np.ndarray, row_side: np.ndarray) -> np.ndarray:
    """A hash of each unit's texts, whose keys are ``texts``. Units with the very same texts get different ones."""
    keys, sides = np.zeros(row_unit.max() + 2, np.uint64), np.zeros(row_unit.max() + 2, row_side.dtype)
    np.add.at(keys, row_unit, texts)
    sides[row_unit] = row_side
    keys = keys[:-1]
    twins = np.flatnonzero(pd.Index(keys, copy=False).duplicated(keep=False) & (keys > 0))
    # Twins differ only in their side, so this order is fixed, and a fixed draw then favours no side.
    twins = twins[np.lexsort((sides[twins], keys[twins]))]
    keys[twins] = np.random.default_rng(FIXED_SEED).integers(2**64, size=len(twins), dtype=np.uint64)
    return keys


def rows_in_order(corpus: Corpus, row_unit: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The rows that have a unit, unit by unit and then by their keys. ``bounds`` are those of each unit's."""
    rows = scratch_array(int(bounds[-1]), np.int64)
    _sort_rows(row_unit, bounds, text_keys(corpus), rows)
    return rows


@kernel
def _sort_rows(row_unit: np.ndarray, bounds: np.ndarray, keys: np.ndarray, rows: np.ndarray) -> None:
    filled = bounds.copy()
    for row, unit in enumerate(row_unit):
        if unit >= 0:
            rows[filled[unit]] = row
            filled[unit] += 1
    for unit in range(len(bounds) - 1):
        own = rows[bounds[unit] : bounds[unit + 1]]
        if len(own) > 1:
            for place, row in enumerate(own[np.argsort(keys[own], kind="mergesort")]):
                own[place] = row
