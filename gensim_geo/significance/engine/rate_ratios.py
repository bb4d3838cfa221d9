"""How large a difference of frequency is, with its jackknife standard error."""

import numpy as np

from ...support.runtime import summing_kernel
from .cells import Cells, Labels

_NEAR_ONE = 0.05  # of (r - 1) / (r + 1); three terms of the series then give log(r) to nine digits


def log_rate_ratios(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """Word by contrast: the size of log2 of the Mantel-Haenszel rate ratio over strata, and its error.

    All words have the same units. ``inside`` names the side that is set against the rest.
    """
    units = cells.units[: cells.starts[1]]
    order = np.argsort(labels.stratum[units], kind="stable")
    bounds = np.append(np.unique(labels.stratum[units[order]], return_index=True)[1], len(order))
    weights = cells.weights.reshape(len(inside), -1).take(order, 1).astype(float)
    uses = weights * cells.values.reshape(len(inside), -1).take(order, 1)
    return _log_rate_ratios(uses, weights, labels.side[units[order]], bounds, inside)


@summing_kernel
def _log_rate_ratios(
    uses: np.ndarray, weights: np.ndarray, sides: np.ndarray, bounds: np.ndarray, inside: np.ndarray
) -> np.ndarray:
    """Units are sorted by stratum. With many regions this runs for each word, region and unit, so it must vectorise."""
    out, ratios, sums = np.zeros((*inside.shape, 2)), np.empty(len(sides)), np.empty((len(bounds) - 1, 4))
    for word in range(len(inside)):
        for column in range(inside.shape[1]):
            side, uses_in, uses_out, weight_in, weight_out = inside[word, column], 0.0, 0.0, 0.0, 0.0
            above = below = 0.0
            for stratum in range(len(sums)):
                span = slice(bounds[stratum], bounds[stratum + 1])
                u, v, w, x = _totals(uses[word, span], weights[word, span], sides[span], side)
                sums[stratum, 0], sums[stratum, 1], sums[stratum, 2], sums[stratum, 3] = u, v, w, x
                uses_in, uses_out, weight_in, weight_out = uses_in + u, uses_out + v, weight_in + w, weight_out + x
                above, below = above + u * x / max(w + x, 1e-30), below + v * w / max(w + x, 1e-30)
            # The terms are about the smaller side's observed and expected uses. Half a use keeps their ratio finite.
            prior = 0.5 * max(weight_in, weight_out) / (weight_in + weight_out)
            terms = above + prior, below + prior, prior
            for stratum in range(len(sums)):
                span = slice(bounds[stratum], bounds[stratum + 1])
                _leave_each_out(
                    uses[word, span], weights[word, span], sides[span], side, sums[stratum], terms, ratios[span]
                )
            # A side with no uses has no spread for the jackknife to see, so counting error is the floor.
            variance = max(_scatter_of_logs(ratios), 1 / (uses_in + 0.5) + 1 / (uses_out + 0.5))
            out[word, column, 0], out[word, column, 1] = (
                abs(np.log2(terms[0] / terms[1])),
                np.sqrt(variance) / np.log(2),
            )
    return out


@summing_kernel
def _totals(uses: np.ndarray, weights: np.ndarray, sides: np.ndarray, side: int) -> tuple[float, float, float, float]:
    """The uses inside and outside, and then the weights."""
    uses_in = uses_out = weight_in = weight_out = 0.0
    for unit in range(len(sides)):
        own = np.float64(sides[unit] == side)
        uses_in, uses_out = uses_in + own * uses[unit], uses_out + (1 - own) * uses[unit]
        weight_in, weight_out = weight_in + own * weights[unit], weight_out + (1 - own) * weights[unit]
    return uses_in, uses_out, weight_in, weight_out


@summing_kernel
def _leave_each_out(
    uses: np.ndarray,
    weights: np.ndarray,
    sides: np.ndarray,
    side: int,
    sums: np.ndarray,
    terms: tuple[float, float, float],
    ratios: np.ndarray,
) -> None:
    """For each unit of one stratum, the factor by which leaving it out changes the rate ratio."""
    (above, below, prior), uses_in, uses_out, weight_in, weight_out = terms, sums[0], sums[1], sums[2], sums[3]
    whole = max(weight_in + weight_out, 1e-30)
    other_above, other_below = above - uses_in * weight_out / whole, below - uses_out * weight_in / whole
    for unit in range(len(sides)):
        own, use, weight = np.float64(sides[unit] == side), uses[unit], weights[unit]
        scale = 1 / max(whole - weight, 1e-30)
        new_above = other_above + (uses_in - own * use) * (weight_out - (1 - own) * weight) * scale
        new_below = other_below + (uses_out - (1 - own) * use) * (weight_in - own * weight) * scale
        ratios[unit] = max(new_above, prior) * below / (max(new_below, prior) * above)


@summing_kernel
def _scatter_of_logs(ratios: np.ndarray) -> float:
    """The sum of squares about their mean. Most ratios are near 1, where a series is far quicker than a logarithm."""
    total = squares = 0.0
    far = 0
    for unit in range(len(ratios)):
        t = (ratios[unit] - 1) / (ratios[unit] + 1)
        near = abs(t) < _NEAR_ONE
        change = 2 * t * (1 + t * t * (1 / 3 + t * t * 0.2)) * near
        total, squares, far = total + change, squares + change**2, far + (not near)
    for ratio in ratios[: len(ratios) if far else 0]:
        if abs(ratio - 1) >= _NEAR_ONE * (ratio + 1):
            total, squares = total + np.log(ratio), squares + np.log(ratio) ** 2
    return squares - total**2 / len(ratios)
