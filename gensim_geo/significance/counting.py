"""A floor under the p-value of counted data: what counting error alone could explain.

Shuffling takes units to be interchangeable. If one region's units are much smaller, they all tend
to lack a rare word or tag, and no shuffle repeats that. A difference must therefore also exceed
what drawing the tokens one by one would give. In text that test is nearly always the more lenient.
"""

import numpy as np
from scipy.special import betainc

from ..runtime import kernel
from .shuffling import Cells, Labels


def counting_p(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """Per word, the two-sided mid-p of its most lopsided category, for side ``inside[word]`` against the rest."""
    if not cells.counts.shape[1]:
        return np.zeros(len(inside))
    seen, expected, total = _tally(cells, labels, inside)
    # A binomial with the hypergeometric's mean and variance. It has the right skew only for a minority
    # category, and a majority's lopsidedness shows in the others anyway.
    minority = (total > 0) & (total <= total.sum(1, keepdims=True) / 2)
    scale = total.sum(1, keepdims=True) / np.maximum(total.sum(1, keepdims=True) - total, 0.5)
    hits, misses, share = seen * scale, (total - seen) * scale, expected / np.maximum(total, 1)
    hits, misses, share, p = hits[minority] + 0.5, misses[minority] + 0.5, share[minority], np.ones(total.shape)
    p[minority] = 2 * np.minimum(betainc(hits, misses, share), betainc(misses, hits, 1 - share))
    return np.minimum(p.min(1) * (labels.sides if labels.sides > 2 else 1), 1)


@kernel
def _tally(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """By word and category: the uses inside, those expected there given the strata, and all uses."""
    out, sizes = np.zeros((3, len(inside), cells.counts.shape[1])), np.zeros((labels.stratum.max() + 1, 2))
    for word in range(len(inside)):
        for stage in range(3):
            for cell in range(cells.starts[word], cells.starts[word + 1]):
                stratum, within = labels.stratum[cells.units[cell]], labels.side[cells.units[cell]] == inside[word]
                for category in range(cells.counts.shape[1]):
                    count = cells.counts[cell, category]
                    if stage == 0:
                        sizes[stratum, 0] += count * within
                        sizes[stratum, 1] += count
                    elif stage == 1:
                        out[0, word, category] += count * within
                        out[1, word, category] += count * sizes[stratum, 0] / sizes[stratum, 1]
                        out[2, word, category] += count
                    else:
                        sizes[stratum, 0] = sizes[stratum, 1] = 0
    return out
