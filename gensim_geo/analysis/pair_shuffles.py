"""The distance between two regions under shuffles of their units, from sums over pairs of units."""

import numpy as np

from ..support.random_streams import draw, scramble
from ..support.runtime import summing_kernel


@summing_kernel
def pair_distances(
    products: np.ndarray, sides: np.ndarray, strata: np.ndarray, pairs: np.ndarray, shuffles: int, seed: np.uint64
) -> np.ndarray:
    """Per pair, the real distance and then the shuffled ones.

    ``products[u, v]`` holds, summed over words, the weighted product of two units' contexts, and
    its weight. The distance is the mean product within each region, less twice that between them.
    """
    distances, by_stratum = np.empty((len(pairs), shuffles + 1)), np.argsort(strata, kind="mergesort")
    for index in range(len(pairs)):
        a, b = pairs[index, 0], pairs[index, 1]
        units = np.array([unit for unit in by_stratum if sides[unit] in (a, b)])
        size, state = len(units), scramble(seed + np.uint64(a * 1_000_003 + b))
        local = np.empty((2, size, size), np.float32)
        inside, first = np.empty(size, np.float32), np.zeros(size, np.int64)
        for i in range(size):
            inside[i] = sides[units[i]] == a
            first[i] = first[i - 1] if i and strata[units[i]] == strata[units[i - 1]] else i
            for j in range(size):
                local[0, i, j], local[1, i, j] = products[units[i], units[j], 0], products[units[i], units[j], 1]
        rows, totals = np.zeros((2, size)), np.zeros(2)
        for part in range(2):
            for i in range(size):
                for j in range(size):
                    rows[part, i] += local[part, i, j]
                totals[part] += rows[part, i]
        sums = np.empty((2, 3))  # within a, between, within b
        for step in range(shuffles + 1):
            for part in range(2):
                within = touching = 0.0
                for i in range(size):
                    if inside[i]:
                        touching += rows[part, i]
                        for j in range(size):
                            within += np.float64(inside[j] * local[part, i, j])
                sums[part, 0], sums[part, 1] = within, touching - within
                sums[part, 2] = totals[part] - 2 * touching + within
            distances[index, step] = sums[0, 0] / sums[1, 0] + sums[0, 2] / sums[1, 2] - 2 * sums[0, 1] / sums[1, 1]
            for i in range(size):
                state, luck, _ = draw(state)
                other = first[i] + (luck * (i + 1 - first[i]) >> 32)
                inside[i], inside[other] = inside[other], inside[i]
    return distances
