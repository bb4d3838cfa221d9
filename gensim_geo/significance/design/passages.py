"""Passages as vectors of their uncommon words and pairs of words, by which one source's passages are alike."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...support.ragged import bounds_of
from ...support.random_streams import scramble
from ...support.runtime import kernel

PASSAGE_TOKENS = 300
COMMON = 0.01  # a phrase in a larger share of the passages, and in over ten, tells of no source


class Passages(NamedTuple):
    """Passage i is ``rows[bounds[i]:bounds[i + 1]]``, and row j is ``tokens[offsets[j]:offsets[j + 1]]``."""

    tokens: np.ndarray
    offsets: np.ndarray
    rows: np.ndarray
    bounds: np.ndarray

    def sizes(self) -> np.ndarray:
        return np.diff(bounds_of(self.offsets[self.rows + 1] - self.offsets[self.rows])[self.bounds])


@dataclass(frozen=True)
class PhraseWeights:
    """The tf-idf weighting of hashed phrases."""

    columns: np.ndarray  # of each hash; -1 for a phrase that is left out
    weights: np.ndarray  # of each column

    @classmethod
    def fit(cls, passages: Passages, chosen: np.ndarray) -> tuple["PhraseWeights", sparse.csr_array]:
        """The weighting that the ``chosen`` passages give, and their vectors."""
        width = 1 << int(2 * passages.sizes()[chosen].sum()).bit_length()
        starts, keys = _phrases(passages, chosen, width)
        spread = np.bincount(keys, minlength=width)
        telling = np.flatnonzero((spread >= 3) & (spread <= max(COMMON * len(chosen), 10)))
        columns = np.full(width, -1, np.int32)
        columns[telling] = np.arange(len(telling))
        fitted = cls(columns, np.log(len(chosen) / spread[telling], dtype=np.float32))
        return fitted, fitted._weigh(starts, keys)

    def vectors(self, passages: Passages, chosen: np.ndarray) -> sparse.csr_array:
        """A row of unit length for each of the ``chosen`` passages."""
        return self._weigh(*_phrases(passages, chosen, len(self.columns)))

    def _weigh(self, starts: np.ndarray, keys: np.ndarray) -> sparse.csr_array:
        columns = self.columns[keys]
        starts, columns = bounds_of(columns >= 0)[starts], columns[columns >= 0]
        table = sparse.csr_array((self.weights[columns], columns, starts), (len(starts) - 1, len(self.weights)))
        table.data /= np.repeat(np.sqrt(table.power(2).sum(1)) + 1e-9, np.diff(starts))
        return table


def _phrases(passages: Passages, chosen: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    keys = np.empty(2 * passages.sizes()[chosen].sum(), np.int32)
    starts = _hash_phrases(passages, chosen, width, keys)
    return starts, keys[: starts[-1]]


@kernel
def _hash_phrases(passages: Passages, chosen: np.ndarray, width: int, keys: np.ndarray) -> np.ndarray:
    """Fill ``keys`` with each passage's distinct words and pairs of words. Returns where each passage's start."""
    (tokens, offsets, rows, bounds), seen = passages, np.zeros(width // 8 + 1, np.uint8)
    starts, filled = np.zeros(len(chosen) + 1, np.int64), 0
    for index, passage in enumerate(chosen):
        for row in rows[bounds[passage] : bounds[passage + 1]]:
            before = np.int64(0)
            for at in range(offsets[row], offsets[row + 1]):
                word = np.int64(tokens[at]) + 1
                for phrase in (word, before << 32 | word):
                    key = np.int64(scramble(np.uint64(phrase))) & (width - 1)
                    keys[filled] = key
                    filled += 1 - (seen[key >> 3] >> (key & 7) & 1)
                    seen[key >> 3] |= 1 << (key & 7)
                before = word
        for key in keys[starts[index] : filled]:
            seen[key >> 3] = 0
        starts[index + 1] = filled
    return starts
