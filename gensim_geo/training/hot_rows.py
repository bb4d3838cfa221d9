"""Each thread's copy of the busiest output rows, so that threads do not fight over their cache lines.

``hot`` is how many rows of each table have a copy: 0 for a single thread. ``pairs`` are about to be trained.
"""

import numpy as np

from ..support.runtime import inner_kernel, kernel
from ..support.simd import ONE, add_scaled, address
from .arrays import Scratch, Weights

HOTTEST = 128  # rows that are merged every time; each doubling of the rank halves how often
MERGE_EVERY = 1024  # centre words
# How far one pair takes a row towards its optimum, for each unit of rate. With the first figure for the rarer
# rows too, they learn a quarter as much on 16 threads.
SETTLING, RARE_SETTLING = 0.25, 0.002


@inner_kernel
def _output_row(scratch: Scratch, shared: int, rank: int, first_copy: int, pairs: int, hot: int) -> int:
    """The address to train: this thread's copy of a hot row, else the shared one. Branches here would often miss."""
    if not hot:
        return shared
    copy = first_copy + (rank & (hot - 1))
    scratch.hot_pairs[np.uint64(copy)] += pairs * (rank < hot)
    return shared + (address(scratch.hot, copy) - shared & (rank - hot) >> 63)


@inner_kernel
def tree_row(weights: Weights, scratch: Scratch, node: int, pairs: int, hot: int) -> int:
    rank = len(weights.tree_output) - 1 - np.int64(node)
    return _output_row(scratch, address(weights.tree_output, node), rank, 0, pairs, hot)


@inner_kernel
def noise_row(weights: Weights, scratch: Scratch, word: int, pairs: int, hot: int) -> int:
    return _output_row(scratch, address(weights.noise_output, word), word, hot, pairs, hot)


@inner_kernel
def rows_due(merges: int, hot: int) -> int:
    """Under Zipf's law, this trains every row about as much between two of its merges."""
    return HOTTEST * (merges & -merges) if merges else hot


@kernel
def merge_hot(weights: Weights, scratch: Scratch, rows: int, rate: float, threads: int) -> None:
    """Add what this thread's hottest rows learned to the shared rows, and take up the others' work."""
    width, zeros, hot = scratch.hot.shape[1], address(scratch.spare, 0), len(scratch.hot) // 2
    for first_copy, table in ((0, weights.tree_output), (hot, weights.noise_output)):
        for rank in range(min(rows, hot, len(table))):
            copy, shared = first_copy + rank, address(table, rank if first_copy else len(table) - 1 - rank)
            own, fetched = address(scratch.hot, copy), address(scratch.hot_fetched, copy)
            if scratch.hot_pairs[copy]:
                # Threads that each moved a row all the way to its optimum must average, or they overshoot.
                # Threads that barely moved it must add, or it learns too slowly.
                settled = min(1.0, (SETTLING if rank < HOTTEST else RARE_SETTLING) * rate * scratch.hot_pairs[copy])
                add_scaled(own, own, fetched, -ONE, width)
                add_scaled(shared, shared, own, np.float32(1 / (1 + (threads - 1) * settled)), width)
                scratch.hot_pairs[copy] = 0
            add_scaled(own, zeros, shared, ONE, width)
            add_scaled(fetched, zeros, own, ONE, width)
