"""How large a difference is, with its jackknife standard error."""

import numpy as np

from ..runtime import summing_kernel
from .shuffling import Cells, Labels


def squared_distances(cells: Cells, labels: Labels, inside: np.ndarray, axes: int | None = None) -> np.ndarray:
    """See ``_squared_distances``. Only the first ``axes`` count, if given."""
    return _squared_distances(cells, labels, inside, axes or cells.values.shape[1])


@summing_kernel
def _squared_distances(cells: Cells, labels: Labels, inside: np.ndarray, axes: int) -> np.ndarray:
    """Per word, the squared distance between the mean values of side ``inside[word]`` and of the rest, and its error.

    The difference is a weighted regression's, with a term for each stratum. Its noise is taken
    off, so a small sample does not look distant and the estimate can fall below zero. Leaving
    out a unit has a closed form, through the unit's leverage.
    """
    strata = labels.stratum.max() + 1
    out = np.full((len(inside), 2), np.nan)
    totals, means = np.zeros((strata, 2)), np.zeros((strata, axes))
    for word in range(len(inside)):
        span, members = range(cells.starts[word], cells.starts[word + 1]), 0
        for cell in span:
            members += labels.side[cells.units[cell]] == inside[word]
        if min(members, len(span) - members) < labels.min_units:
            continue
        for cell in span:
            stratum, weight = labels.stratum[cells.units[cell]], cells.weights[cell]
            totals[stratum, 0] += weight
            totals[stratum, 1] += weight * (labels.side[cells.units[cell]] == inside[word])
            for axis in range(axes):
                means[stratum, axis] += np.float64(weight) * cells.values[cell, axis]
        contrast, difference, information = np.zeros(len(span)), np.zeros(axes), 0.0
        for i, cell in enumerate(span):
            stratum = labels.stratum[cells.units[cell]]
            contrast[i] = (labels.side[cells.units[cell]] == inside[word]) - totals[stratum, 1] / totals[stratum, 0]
            information += cells.weights[cell] * contrast[i] ** 2
            for axis in range(axes):
                difference[axis] += cells.weights[cell] * contrast[i] * cells.values[cell, axis]
        effect = variance = 0.0
        for axis in range(axes):
            difference[axis] /= information
            effect += difference[axis] ** 2
        for i, cell in enumerate(span):
            stratum, pull = labels.stratum[cells.units[cell]], cells.weights[cell] * contrast[i] / information
            freedom = max(1 - cells.weights[cell] / totals[stratum, 0] - pull * contrast[i], 1e-6)
            square, along, unweight = 0.0, 0.0, 1 / totals[stratum, 0]
            for axis in range(axes):
                residual = cells.values[cell, axis] - means[stratum, axis] * unweight - contrast[i] * difference[axis]
                square, along = square + residual**2, along + residual * difference[axis]
            noise = pull**2 * square / freedom
            effect -= noise
            variance += freedom * (2 * (noise - pull * along) / freedom) ** 2
        out[word, 0], out[word, 1] = effect, np.sqrt(variance)
        for cell in span:
            stratum = labels.stratum[cells.units[cell]]
            if totals[stratum, 0]:
                totals[stratum, 0] = totals[stratum, 1] = 0
                for axis in range(axes):
                    means[stratum, axis] = 0
    return out
