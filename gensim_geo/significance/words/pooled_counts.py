"""Each unit's exact count of each word, zeros included.

Where units are many, they are pooled at random into equal bundles within each side and stratum.
Bundles are exchangeable if the units are, and unlike a sample they lose no use of a rare word.
"""

from typing import NamedTuple

import numpy as np

from ...corpus.contents import slots_of
from ...support.ragged import bounds_of
from ...support.runtime import kernel
from ...support.storage import scratch_array
from ..design.design import Design
from ..design.units import combine
from ..options import Options
from .candidates import UnitTexts, unit_texts
from .occurrences import unit_cap


class Bundles(NamedTuple):
    counts: np.ndarray  # bundle by word
    sizes: np.ndarray  # tokens
    stands_for: np.ndarray  # one unit of each


def bundle_units(design: Design, per_bundle: int, fewest: int) -> np.ndarray:
    """Each unit's bundle. A side keeps ``fewest`` bundles in a stratum if it has that many units."""
    groups = combine(design.unit_stratum, design.unit_side)
    members, order = np.bincount(groups), np.argsort(groups, kind="stable")
    made = np.maximum(members // per_bundle, np.minimum(members, fewest))
    bundle_of = np.empty(len(groups), np.int64)
    place = np.arange(len(groups)) - bounds_of(members)[groups[order]]
    bundle_of[order] = bounds_of(made)[groups[order]] + place % made[groups[order]]
    return bundle_of


def count_bundles(design: Design, ids: np.ndarray, options: Options) -> Bundles:
    bundle_of = bundle_units(design, max(len(design.unit_side) // unit_cap(design, options), 1), 2 * options.min_units)
    counts = scratch_array(int(bundle_of.max() + 1) * len(ids), np.float32).reshape(-1, len(ids))
    by_bundle = np.argsort(bundle_of, kind="stable")
    _count(
        unit_texts(design),
        slots_of(ids, len(design.corpus.words)),
        by_bundle,
        bounds_of(np.bincount(bundle_of)),
        counts,
    )
    return Bundles(counts, np.bincount(bundle_of, design.unit_sizes), np.unique(bundle_of, return_index=True)[1])


@kernel
def _count(texts: UnitTexts, slots: np.ndarray, units: np.ndarray, bounds: np.ndarray, counts: np.ndarray) -> None:
    exact = np.zeros(counts.shape[1] + 1, np.int64)  # words that are not wanted land in the last place
    for bundle in range(len(counts)):
        for unit in units[bounds[bundle] : bounds[bundle + 1]]:
            for row in texts.rows[texts.bounds[unit] : texts.bounds[unit + 1]]:
                for at in range(texts.offsets[row], texts.offsets[row + 1]):
                    exact[slots[texts.tokens[at]]] += texts.weights[row]
        for word in range(counts.shape[1]):
            counts[bundle, word], exact[word] = exact[word], 0
