"""Retweets and templated posts, which are one piece of evidence however many people post them."""

import re

import numpy as np
import pandas as pd

from ...corpus.corpus import Corpus, once_per_corpus
from ...support.random_streams import scramble
from ...support.runtime import kernel
from ...support.storage import scratch_array
from .content_order import word_hashes

COPY_WORDS = 7  # people often write a shorter text, such as "thank you so much", on their own
TEMPLATE_WORDS = 3  # enough beside a link or a number
_WORD, _HANDLE, _SLOT, _RETWEET = range(4)
_KINDS = re.compile(r"(<user>$|<email>$|@\w)|(<url>$|https?:|www\.|\W?\d)|(rt$)", re.IGNORECASE)


def find_copies(corpus: Corpus, row_unit: np.ndarray, unit_keys: np.ndarray) -> np.ndarray:
    """The rows that repeat another unit's text. A lottery on the units' keys picks who keeps each."""
    prints = scratch_array(len(corpus), np.uint64)
    _fingerprint(corpus.contents.tokens, corpus.contents.offsets, (_word_kinds(corpus), word_hashes(corpus)), prints)
    prints[row_unit < 0] = 0
    rows = np.flatnonzero(pd.Index(prints, copy=False).isin(_repeated(prints)))
    rows = rows[np.argsort(pd.util.hash_array(prints[rows] + unit_keys[row_unit[rows]]))]
    _, first, text = np.unique(prints[rows], return_index=True, return_inverse=True)
    return rows[row_unit[rows] != row_unit[rows[first]][text]]


@once_per_corpus
def _word_kinds(corpus: Corpus) -> np.ndarray:
    return np.array([found.lastindex if (found := _KINDS.match(word)) else _WORD for word in corpus.words], np.uint8)


def _repeated(prints: np.ndarray) -> np.ndarray:
    ordered = np.sort(prints)
    return np.unique(ordered[1:][(ordered[1:] == ordered[:-1]) & (ordered[1:] > 0)])


@kernel
def _fingerprint(
    tokens: np.ndarray, offsets: np.ndarray, vocabulary: tuple[np.ndarray, np.ndarray], prints: np.ndarray
) -> None:
    """A hash of each text's plain words; 0 where it is too slight to count as a copy."""
    kinds, hashes = vocabulary
    for row in range(len(prints)):
        start, stop = offsets[row], offsets[row + 1]
        retweet = stop - start > 1 and kinds[tokens[start]] == _RETWEET and kinds[tokens[start + 1]] == _HANDLE
        value, words, slots = np.uint64(0), 0, 0
        for at in range(start + retweet, stop):
            kind = kinds[tokens[at]]
            slots += kind == _SLOT
            if kind != _SLOT and kind != _HANDLE:
                value = value * np.uint64(0x100000001B3) + scramble(hashes[tokens[at]])
                words += 1
        enough = words >= (1 if retweet else TEMPLATE_WORDS if slots else COPY_WORDS)
        prints[row] = value | np.uint64(1) if enough else np.uint64(0)
