"""Moving passages between blocks, so that those with the same rare words and phrases share one.

This is spherical k-means on tf-idf vectors, a passage at a time, started from the blocks as they stand.
"""

import numpy as np

from ...support.ragged import batches, bounds_of
from ...support.random_streams import FIXED_SEED
from ...support.runtime import summing_kernel
from .passages import Passages, PhraseWeights

FITTED_TOKENS = 6_000_000  # passages beyond a sample of this size join the nearest block
MOST_SWEEPS = 15


def regroup(passages: Passages, blocks: np.ndarray) -> np.ndarray:
    """Each passage's new block, from 0. Passage i is now in ``blocks[i]``."""
    blocks = np.unique(blocks, return_inverse=True)[1]
    if not 0 < blocks.max() < len(blocks) - 1:
        return blocks
    order = np.random.default_rng(FIXED_SEED).permutation(len(blocks))
    sample, *others = (order[slice(*span)] for span in batches(bounds_of(passages.sizes()[order]), FITTED_TOKENS))
    weights, table = PhraseWeights.fit(passages, sample)
    own = blocks[sample]
    sums = table.T @ np.eye(blocks.max() + 1, dtype=np.float32)[own]
    _climb(table.indptr, table.indices, table.data, own, sums)
    blocks[sample] = own
    sums /= np.linalg.norm(sums, axis=0) + 1e-9
    for batch in others:
        nearness = weights.vectors(passages, batch) @ sums
        blocks[batch] = np.where(nearness.any(1), nearness.argmax(1), blocks[batch])
    return np.unique(blocks, return_inverse=True)[1]


@summing_kernel
def _climb(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, blocks: np.ndarray, sums: np.ndarray) -> None:
    """Move each unit vector to the block whose sum it lengthens most, until few move."""
    squares, products = np.zeros(sums.shape[1]), np.zeros(sums.shape[1], np.float32)
    for column in range(len(sums)):
        for block in range(len(squares)):
            squares[block] += sums[column, block] ** 2
    for _ in range(MOST_SWEEPS):
        moved = 0
        for passage in range(len(blocks)):
            if starts[passage] == starts[passage + 1]:
                continue
            products[:] = 0
            for at in range(starts[passage], starts[passage + 1]):
                for block in range(len(products)):
                    products[block] += values[at] * sums[columns[at], block]
            old, new, best = blocks[passage], blocks[passage], -np.inf
            products[old] -= 1
            squares[old] = max(squares[old] - 2 * products[old] - 1, 0)
            for block in range(len(products)):
                gain = np.sqrt(squares[block] + 2 * products[block] + 1) - np.sqrt(squares[block])
                if gain > best:
                    new, best = block, gain
            squares[new] += 2 * products[new] + 1
            if new != old:
                blocks[passage], moved = new, moved + 1
                for at in range(starts[passage], starts[passage + 1]):
                    sums[columns[at], old] -= values[at]
                    sums[columns[at], new] += values[at]
        if moved <= len(blocks) // 200:
            break
