"""Drift: what a side does to the contexts of all words, through its period, genre or spelling."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...support.ragged import combine, summing
from ..design.design import Design
from ..engine.cells import Cells
from ..usage.context_kernels import cell_means
from ..words.occurrences import Grouped, Occurrences, over_batches

_ROUNDS = 10


class Drift(NamedTuple):
    unit_group: np.ndarray  # a side within a stratum
    averages: np.ndarray  # per group, the context of an average word there

    def cells(self, contexts: np.ndarray, uses: Grouped) -> Cells:
        """How each unit's mean context departs from that of an average word."""
        means, weights = cell_means(contexts, uses)
        return Cells(uses.starts, uses.units, means - self.averages[self.unit_group[uses.units]], weights)


def fit_drift(
    design: Design, contexts: Callable[[Grouped], np.ndarray], references: Occurrences, workers: int
) -> Drift:
    """Fit the reference words' contexts as a term for the word plus a term for the group."""
    unit_group = combine(design.unit_side, design.unit_stratum)
    groups = int(unit_group.max()) + 1

    def sum_by_group(words: np.ndarray, uses: Grouped) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        means, weights = cell_means(contexts(uses), uses)
        pairs, pair = np.unique(
            np.repeat(words, np.diff(uses.starts)) * groups + unit_group[uses.units], return_inverse=True
        )
        by_pair = summing(pair, len(pairs), weights)
        return pairs, by_pair @ means / by_pair.sum(1)[:, None], by_pair.sum(1)

    parts = zip(*over_batches(design, references, sum_by_group, workers), strict=True)
    pairs, means, weights = map(np.concatenate, parts)
    word, group = np.unique(pairs // groups, return_inverse=True)[1], pairs % groups
    by_word, by_group = summing(word, word.max() + 1, weights), summing(group, groups, weights)
    shifts = np.zeros((groups, means.shape[1]), np.float32)
    for _ in range(_ROUNDS):
        centres = by_word @ (means - shifts[group]) / by_word.sum(1)[:, None]
        shifts = by_group @ (means - centres[word]) / np.maximum(by_group.sum(1), 1)[:, None]
    return Drift(unit_group, (shifts + centres.mean(0)).astype(np.float32))
