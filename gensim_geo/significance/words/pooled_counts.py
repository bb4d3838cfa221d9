"""Each unit's exact count of each word, zeros included.

Where units are many, they are dealt at random into equal pools within each side and stratum.
Pools are exchangeable if the units are, and unlike a sample they lose no use of a rare word.
"""

from typing import NamedTuple

import numpy as np

from ...corpus.contents import slots_of
from ...support.ragged import bounds_of, combine
from ...support.runtime import kernel
from ...support.storage import scratch_array
from ..design.design import Design
from ..options import Options
from .candidates import UnitTexts, row_at, unit_texts
from .occurrences import unit_cap


class PooledCounts(NamedTuple):
    counts: np.ndarray  # pool by word
    sizes: np.ndarray  # tokens
    stands_for: np.ndarray  # one unit of each


def pool_units(design: Design, per_pool: int, fewest: int) -> np.ndarray:
    """Each unit's pool. A side keeps ``fewest`` pools in a stratum if it has that many units."""
    groups = combine(design.unit_stratum, design.unit_side)
    members, order = np.bincount(groups), np.argsort(groups, kind="stable")
    made = np.maximum(members // per_pool, np.minimum(members, fewest))
    pool_of = np.empty(len(groups), np.int64)
    place = np.arange(len(groups)) - bounds_of(members)[groups[order]]
    pool_of[order] = bounds_of(made)[groups[order]] + place % made[groups[order]]
    return pool_of


def count_pooled(design: Design, ids: np.ndarray, options: Options) -> PooledCounts:
    pool_of = pool_units(design, max(len(design.unit_side) // unit_cap(design, options), 1), 2 * options.min_units)
    counts = scratch_array(int(pool_of.max() + 1) * len(ids), np.float32).reshape(-1, len(ids))
    by_pool, slots = np.argsort(pool_of, kind="stable"), slots_of(ids, len(design.corpus.words))
    _count(unit_texts(design), slots, by_pool, bounds_of(np.bincount(pool_of)), counts)
    return PooledCounts(counts, np.bincount(pool_of, design.unit_sizes), np.unique(pool_of, return_index=True)[1])


@kernel
def _count(texts: UnitTexts, slots: np.ndarray, units: np.ndarray, bounds: np.ndarray, counts: np.ndarray) -> None:
    exact = np.zeros(counts.shape[1] + 1, np.int64)  # words that are not wanted land in the last place
    for pool in range(len(counts)):
        for unit in units[bounds[pool] : bounds[pool + 1]]:
            for place in range(texts.bounds[unit], texts.bounds[unit + 1]):
                row = row_at(texts, place)
                for at in range(texts.offsets[row], texts.offsets[row + 1]):
                    exact[slots[texts.tokens[at]]] += texts.weights[row]
        for word in range(counts.shape[1]):
            counts[pool, word], exact[word] = exact[word], 0
