"""The meaning score: how much of a word's typical context on one side is missing on the other.

With mean contexts A and B it is 1 - A.B / max(A.A, B.B). If one side gives a share of the word's uses to a sense
whose contexts are unrelated, the score is that share. Dividing by the length makes words with narrow and with broad
contexts comparable, and the lengths have their noise taken off, so that a rare word scores no higher than a common one.
"""

import numpy as np
from scipy import special

from ...support.runtime import summing_kernel
from ..engine.cells import Cells, Labels

SHORTEST = 0.15  # of the usual squared length; a word with hardly any context of its own is not divided by nothing
WORDS_LIKE_IT = 100  # reference words, the nearest in frequency
_ROUNDS = 200


@summing_kernel
def mean_products(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """By word, for side ``inside`` and the rest: A.B, max(A.A, B.B) and the fewer units. NaN where those are too few.

    Both means weigh the strata alike, each by how much it has of both sides. No unit is multiplied by itself.
    """
    axes = cells.values.shape[1]
    out, totals = np.full((len(inside), 3), np.nan), np.zeros((labels.stratum.max() + 1, 2))
    for word in range(len(inside)):
        span = range(cells.starts[word], cells.starts[word + 1])
        sums, own, squares, members, whole = np.zeros((2, axes)), np.zeros(2), np.zeros(2), np.zeros(2), 0.0
        for cell in span:
            unit = cells.units[cell]
            totals[labels.stratum[unit], int(labels.side[unit] != inside[word])] += cells.weights[cell]
        for cell in span:
            unit = cells.units[cell]
            stratum, side = totals[labels.stratum[unit]], int(labels.side[unit] != inside[word])
            weight, square = cells.weights[cell] * stratum[1 - side] / (stratum[0] + stratum[1]), 0.0
            for axis in range(axes):
                sums[side, axis] += weight * cells.values[cell, axis]
                square += cells.values[cell, axis] ** 2
            own[side] += weight**2 * square
            squares[side] += weight**2
            members[side] += weight > 0
            whole += weight / 2
        for cell in span:
            totals[labels.stratum[cells.units[cell]]] = 0
        if min(members[0], members[1]) >= labels.min_units:
            cross = first = second = 0.0
            for axis in range(axes):
                cross += sums[0, axis] * sums[1, axis]
                first, second = first + sums[0, axis] ** 2, second + sums[1, axis] ** 2
            out[word, 0], out[word, 2] = cross / whole**2, min(members[0], members[1])
            out[word, 1] = max((first - own[0]) / (whole**2 - squares[0]), (second - own[1]) / (whole**2 - squares[1]))
    return out


def missing_share(products: np.ndarray, usual_length: float, sides: int) -> np.ndarray:
    """A side that was picked from many, for standing out, looks the more unusual the fewer units it has."""
    cross, length, units = products.T
    share = np.clip((length - cross) / np.maximum(length, max(SHORTEST * usual_length, 1e-9)), 0, 1)
    return share * (units / np.maximum(units + np.log(sides / 2), 1))


def chance_of_difference(z: np.ndarray, reference_z: np.ndarray, null_z: np.ndarray) -> np.ndarray:
    """Empirical Bayes: the probability that a word with this z differs at all.

    Each further standard deviation makes a difference e times likelier. The share of words that differ is fitted to
    the reference words, so a doubtful word is shrunk hard where few do, and hardly at all where most do.
    """
    offset, share = special.logsumexp(null_z) - np.log(null_z.size), 0.5
    for _ in range(_ROUNDS):
        # Half a word each way keeps the share from 0 and 1.
        share = (special.expit(reference_z - offset + special.logit(share)).sum() + 0.5) / (len(reference_z) + 1)
    return special.expit(z - offset + special.logit(share))


def usual_scores(counts: np.ndarray, reference_counts: np.ndarray, reference_scores: np.ndarray) -> np.ndarray:
    """For words with these counts, the median score of reference words that are about as common."""
    order, width = np.argsort(reference_counts, kind="stable"), min(WORDS_LIKE_IT, len(reference_counts))
    medians = np.median(np.lib.stride_tricks.sliding_window_view(reference_scores[order], width), axis=1)
    return medians[np.clip(np.searchsorted(reference_counts[order], counts) - width // 2, 0, len(medians) - 1)]
