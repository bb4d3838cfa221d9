"""A floor under the p-value of counted data: what counting error alone could explain.

Shuffling takes units to be interchangeable. If one region's units are much smaller, they all tend
to lack a rare word or tag, and no shuffle repeats that. A difference must therefore also exceed
what drawing the tokens one by one would give. In text that test is nearly always the more lenient.
"""

import numpy as np
from scipy.special import betainc

from ...support.runtime import kernel
from .cells import Cells, Labels


def counting_p(cells: Cells, labels: Labels, inside: np.ndarray, chosen: bool) -> np.ndarray:
    """Word by contrast: the two-sided mid-p of the most lopsided category, for side ``inside`` against the rest.

    A side that was ``chosen`` for standing out pays for that choice.
    """
    if not cells.counts.shape[1]:
        return np.zeros(inside.shape)
    seen, expected, total = _tally(cells, labels, inside)
    # A binomial with the hypergeometric's mean and variance. It has the right skew only for a minority
    # category, and a majority's lopsidedness shows in the others anyway.
    minority = (total > 0) & (total <= total.sum(-1, keepdims=True) / 2)
    scale = total.sum(-1, keepdims=True) / np.maximum(total.sum(-1, keepdims=True) - total, 0.5)
    hits, misses, share = seen * scale, (total - seen) * scale, np.minimum(expected / np.maximum(total, 1), 1)
    hits, misses, share, p = hits[minority] + 0.5, misses[minority] + 0.5, share[minority], np.ones(total.shape)
    p[minority] = 2 * np.minimum(betainc(hits, misses, share), betainc(misses, hits, 1 - share))
    return np.minimum(p.min(-1) * (labels.sides if chosen and labels.sides > 2 else 1), 1)


@kernel
def _tally(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """By word, contrast and category: the uses inside, those expected there given the strata, and all uses."""
    categories = cells.counts.shape[1]
    out, strata = np.zeros((3, *inside.shape, categories)), np.zeros((labels.stratum.max() + 1, categories + 1))
    sums = np.zeros((2, labels.sides + 1, categories))  # seen and expected, by side and then in all
    for word in range(len(inside)):
        span = range(cells.starts[word], cells.starts[word + 1])
        sums[:] = 0
        for cell in span:
            stratum = labels.stratum[cells.units[cell]]
            for category in range(categories):
                strata[stratum, category] += cells.counts[cell, category]
                strata[stratum, categories] += cells.counts[cell, category]
        for cell in span:
            stratum, side, share = labels.stratum[cells.units[cell]], labels.side[cells.units[cell]], 0.0
            for category in range(categories):
                share += cells.counts[cell, category]
            share /= strata[stratum, categories]
            for category in range(categories):
                sums[0, side, category] += cells.counts[cell, category]
                sums[1, side, category] += share * strata[stratum, category]
                sums[0, labels.sides, category] += cells.counts[cell, category]
        for cell in span:
            for category in range(categories + 1):
                strata[labels.stratum[cells.units[cell]], category] = 0
        for column in range(inside.shape[1]):
            for category in range(categories):
                out[0, word, column, category] = sums[0, inside[word, column], category]
                out[1, word, column, category] = sums[1, inside[word, column], category]
                out[2, word, column, category] = sums[0, labels.sides, category]
    return out
