"""How large a difference is, with its jackknife standard error."""

import numpy as np

from ...support.runtime import summing_kernel
from .cells import Cells, Labels


def squared_distances(
    cells: Cells, labels: Labels, inside: np.ndarray, axes: int | None = None, inflation: float = 1.0
) -> np.ndarray:
    """Word by contrast: the squared distance between the mean values of a side and of the rest, and its error.

    ``inside`` names that side. ``labels.side`` may have a row for each contrast. Only the first
    ``axes`` count, if given. ``inflation`` multiplies the distance before its noise is taken off.
    """
    labels = labels._replace(side=np.atleast_2d(labels.side))
    return _squared_distances(cells, labels, inside, cells.values[:, :axes].shape[1], inflation)


@summing_kernel
def _squared_distances(cells: Cells, labels: Labels, inside: np.ndarray, axes: int, inflation: float) -> np.ndarray:
    """The difference is a weighted regression's, with a term for each stratum.

    Its noise is taken off, so a small sample does not look distant and the estimate can fall below
    zero. Leaving out a unit has a closed form, through the unit's leverage.
    """
    sides, unit_stratum, min_units = labels.side, labels.stratum, labels.min_units
    out, numbers = np.full((*inside.shape, 2), np.nan), np.full(unit_stratum.max() + 1, -1)
    for word in range(len(inside)):
        span = slice(cells.starts[word], cells.starts[word + 1])
        units, weights, size = cells.units[span], cells.weights[span], span.stop - span.start
        strata, totals, centred, squares = _centre(cells.values[span], weights, units, unit_stratum, numbers, axes)
        flags, dots, difference = np.zeros(size, np.bool_), np.zeros(size), np.zeros(axes, np.float32)
        shares, contrasts, leverages = np.zeros(len(totals)), np.zeros(size), np.zeros(size)
        for i in range(size):
            leverages[i] = weights[i] / totals[strata[i]]
        for column in range(inside.shape[1]):
            side, members, information, length = sides[column % len(sides)], 0, 0.0, 0.0
            shares[:] = 0
            difference[:] = 0
            for i in range(size):
                flags[i] = side[units[i]] == inside[word, column]
                if flags[i]:
                    members += 1
                    shares[strata[i]] += leverages[i]
                    for axis in range(axes):
                        difference[axis] += weights[i] * centred[i, axis]
            if min(members, size - members) < min_units:
                continue
            for i in range(size):
                contrasts[i] = flags[i] - shares[strata[i]]
                information += weights[i] * contrasts[i] ** 2
            if information < 1e-9:  # no stratum has both
                continue
            for axis in range(axes):
                difference[axis] /= information
                length += difference[axis] ** 2
            for i in range(size):
                dot = np.float32(0)
                for axis in range(axes):
                    dot += centred[i, axis] * difference[axis]
                dots[i] = dot
            effect, variance = inflation * length, 0.0
            for i in range(size):
                pull, along = weights[i] * contrasts[i] * (1 / information), dots[i] - contrasts[i] * length
                unbiasing = 1 / max(1 - leverages[i] - pull * contrasts[i], 1e-6)
                noise = pull**2 * max(squares[i] - contrasts[i] * (dots[i] + along), 0.0) * unbiasing
                effect -= noise
                variance += unbiasing * (2 * (noise - pull * along)) ** 2
            out[word, column, 0], out[word, column, 1] = effect, np.sqrt(variance)
    return out


@summing_kernel
def _centre(
    values: np.ndarray, weights: np.ndarray, units: np.ndarray, unit_stratum: np.ndarray, numbers: np.ndarray, axes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's stratum, numbered afresh; their weights; each cell less its stratum's mean; and that squared."""
    strata, found = np.zeros(len(units), np.int64), 0
    for i in range(len(units)):
        if numbers[unit_stratum[units[i]]] < 0:
            numbers[unit_stratum[units[i]]], found = found, found + 1
        strata[i] = numbers[unit_stratum[units[i]]]
    totals, sums = np.zeros(found), np.zeros((found, axes))
    centred, squares = np.zeros((len(units), axes), np.float32), np.zeros(len(units))
    for i in range(len(units)):
        numbers[unit_stratum[units[i]]] = -1
        totals[strata[i]] += weights[i]
        for axis in range(axes):
            sums[strata[i], axis] += np.float64(weights[i]) * values[i, axis]
    for i in range(len(units)):
        square, unweight = 0.0, 1 / totals[strata[i]]
        for axis in range(axes):
            centred[i, axis] = values[i, axis] - sums[strata[i], axis] * unweight
            square += np.float64(centred[i, axis]) ** 2
        squares[i] = square
    return strata, totals, centred, squares
