"""Moving passages between blocks, so that those with the same rare words and phrases share one.

This is spherical k-means on tf-idf vectors, a passage at a time, started from the blocks as they stand.
"""

import numpy as np
from scipy import sparse

from ...corpus.contents import Contents
from ...support.ragged import batches, bounds_of
from ...support.random_streams import FIXED_SEED, scramble
from ...support.runtime import kernel, summing_kernel

FITTED_TOKENS = 6_000_000  # passages beyond a sample of this size join the nearest block
COMMON = 0.01  # a phrase in a larger share of the passages, and in over ten, tells of no source
MOST_SWEEPS = 15


def regroup(contents: Contents, rows: np.ndarray, bounds: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Each passage's new block, from 0. Passage i is ``rows[bounds[i]:bounds[i + 1]]``, now in ``blocks[i]``."""
    blocks = np.unique(blocks, return_inverse=True)[1]
    if not 0 < blocks.max() < len(blocks) - 1:
        return blocks
    running = bounds_of(contents.offsets[rows + 1] - contents.offsets[rows])[bounds]
    order = np.random.default_rng(FIXED_SEED).permutation(len(blocks))
    sizes = np.diff(running)[order]
    width = 1 << int(2 * min(running[-1], FITTED_TOKENS)).bit_length()
    spans = batches(bounds_of(sizes), FITTED_TOKENS)

    def phrases(span: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        passages, keys = order[slice(*span)], np.empty(2 * sizes[slice(*span)].sum(), np.int32)
        starts = _hash_phrases((contents.tokens, contents.offsets, rows, bounds), passages, width, keys)
        return passages, starts, keys[: starts[-1]]

    passages, starts, keys = phrases(next(spans))
    spread = np.bincount(keys, minlength=width)
    telling = np.flatnonzero((spread >= 3) & (spread <= max(COMMON * len(passages), 10)))
    weights, slots = np.log(len(passages) / spread[telling], dtype=np.float32), np.full(width, -1, np.int32)
    slots[telling] = np.arange(len(telling))

    def vectors(starts: np.ndarray, keys: np.ndarray) -> sparse.csr_array:
        columns = slots[keys]
        starts, columns = bounds_of(columns >= 0)[starts], columns[columns >= 0]
        table = sparse.csr_array((weights[columns], columns, starts), (len(starts) - 1, len(telling)))
        table.data /= np.repeat(np.sqrt(table.power(2).sum(1)) + 1e-9, np.diff(starts))
        return table

    table, own = vectors(starts, keys), blocks[passages]
    sums = table.T @ np.eye(blocks.max() + 1, dtype=np.float32)[own]
    _climb(table.indptr, table.indices, table.data, own, sums)
    blocks[passages] = own
    sums /= np.linalg.norm(sums, axis=0) + 1e-9
    for passages, starts, keys in map(phrases, spans):
        nearness = vectors(starts, keys) @ sums
        blocks[passages] = np.where(nearness.any(1), nearness.argmax(1), blocks[passages])
    return np.unique(blocks, return_inverse=True)[1]


@kernel
def _hash_phrases(texts: tuple[np.ndarray, ...], passages: np.ndarray, width: int, keys: np.ndarray) -> np.ndarray:
    """Fill ``keys`` with each passage's distinct words and pairs of words. Returns where each passage's start."""
    (tokens, offsets, rows, bounds), seen = texts, np.zeros(width // 8 + 1, np.uint8)
    starts, filled = np.zeros(len(passages) + 1, np.int64), 0
    for index, passage in enumerate(passages):
        for row in rows[bounds[passage] : bounds[passage + 1]]:
            before = np.int64(0)
            for at in range(offsets[row], offsets[row + 1]):
                word = np.int64(tokens[at]) + 1
                for phrase in (word, before << 32 | word):
                    key = np.int64(scramble(np.uint64(phrase))) & (width - 1)
                    keys[filled] = key
                    filled += 1 - (seen[key >> 3] >> (key & 7) & 1)
                    seen[key >> 3] |= 1 << (key & 7)
                before = word
        for key in keys[starts[index] : filled]:
            seen[key >> 3] = 0
        starts[index + 1] = filled
    return starts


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
