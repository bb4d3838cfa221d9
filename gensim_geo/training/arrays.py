"""The arrays that the update kernels work on."""

from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ..support.runtime import inner_kernel
from ..support.simd import LANES, LINE, aligned_zeros, count_bits
from .register_tiles import COLUMNS, ROWS

PIECE = 64  # centre words trained between two write-backs
PAIRED, TRUE = 0, 1  # the two counts of a tally: predictions, and those whose answer is yes
INPUTS_AT_ONCE = 4  # that are scored before any of them is updated
HOT_BYTES = 1 << 20  # at most, of each output table's busiest rows, which each thread trains in a copy


class Job(NamedTuple):
    """One job, with every random choice already made. All but the first and last arrays have an entry per token."""

    bounds: np.ndarray  # where each text starts, and the last one ends
    words: np.ndarray
    active: np.ndarray  # the token's differential rows, one per facet; -1 for none
    reach: np.ndarray  # of the window, to each side
    negatives: np.ndarray  # a row for each group of centre words, in the texts of two or more


class Weights(NamedTuple):
    main: np.ndarray
    differentials: np.ndarray  # this and the two output tables have padded rows
    tree_output: np.ndarray  # no rows when unused
    noise_output: np.ndarray
    locks: np.ndarray  # a factor on each word's step; or one for all


class Tree(NamedTuple):
    """Huffman paths, root first. The root is the last node."""

    starts: np.ndarray
    nodes: np.ndarray
    codes: np.ndarray


NO_TREE = Tree(np.zeros(1, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.uint8))


class KernelSettings(NamedTuple):
    skip_gram: bool
    cbow_mean: bool
    window: int
    compute_loss: bool
    threads: int
    group: int  # neighbouring centre words that share their negatives and their reach; it divides PIECE
    shared_nodes: int  # the busiest nodes of the tree, which skip-gram trains once for a whole piece


class Scratch(NamedTuple):
    """One thread's working memory."""

    slot_of: np.ndarray  # word -> its local copy, or -1
    slot_token: np.ndarray  # local copy -> a token of that word
    local: np.ndarray
    fetched: np.ndarray  # the local copies as they were read
    token_rows: np.ndarray  # per token of the piece, the address of its copy
    token_gains: np.ndarray  # and how many rows take its step, times its lock
    inputs: np.ndarray  # the current window
    gains: np.ndarray
    outputs: np.ndarray
    tally: np.ndarray  # token of the piece, output, PAIRED or TRUE
    patterns: np.ndarray  # what one centre word adds to a tally: for its own nodes, and for the shared ones
    noise_patterns: (
        np.ndarray
    )  # the same for each member of a group, whose outputs are the negatives and then the members
    scores: np.ndarray
    errors: np.ndarray
    spare: np.ndarray  # rows: zeros, a step
    hidden: np.ndarray  # CBOW's hidden rows for a group, a copy of them, and as many zeros
    hot: np.ndarray  # the tree's rows, busiest first, and in the second half the noise table's
    hot_fetched: np.ndarray
    hot_pairs: np.ndarray  # pairs trained on each hot row since it was merged
    width: int  # floats in the registers that a row fills


def padded_zeros(rows: int, size: int) -> np.ndarray:
    """Rows that each start a cache line, whatever the CPU's register width."""
    return aligned_zeros(rows, size + -size % (LINE // 4))


def as_padded(table: np.ndarray) -> np.ndarray:
    """The padded rows that ``table`` is a view of, or else a padded copy."""
    rows, size = table.shape
    width = padded_zeros(0, size).shape[1]
    if table.dtype == np.float32 and table.strides == (4 * width, 4) and table.ctypes.data % LINE == 0:
        padded = np.lib.stride_tricks.as_strided(table, (rows, width)) if width > size else table
        owner = table.base if isinstance(table.base, np.ndarray) else table
        if byte_bounds(padded)[1] <= byte_bounds(owner)[1] and not padded[:, size:].any():
            return padded
    padded = padded_zeros(rows, size)
    padded[:, :size] = table
    return padded


def _tallies(rows: int, outputs: int) -> np.ndarray:
    """With room for a tile to read past the last row and output."""
    return padded_zeros(rows + ROWS, 2 * outputs).reshape(rows + ROWS, -1, 2)


def new_scratch(weights: Weights, settings: KernelSettings, depth: int, negatives: int) -> Scratch:
    words, size = weights.main.shape
    hot = 1 << min(HOT_BYTES // (8 * size), words).bit_length()  # a power of two
    tokens, tallied = PIECE + 2 * settings.window, max(negatives + settings.group, settings.shared_nodes)
    outputs = max(depth, tallied) + COLUMNS
    noise_patterns, members = _tallies(settings.group, tallied), np.arange(settings.group)
    noise_patterns[members, negatives + members] = 1
    return Scratch(
        slot_of=np.full(words, -1, np.int32),
        slot_token=np.zeros(tokens, np.int64),
        local=padded_zeros(tokens, size),
        fetched=padded_zeros(tokens, size),
        token_rows=np.zeros(tokens, np.int64),
        token_gains=np.zeros(tokens, np.float32),
        inputs=np.zeros(tokens, np.int64),
        gains=np.zeros(tokens, np.float32),
        outputs=np.zeros(outputs, np.int64),
        tally=_tallies(tokens, tallied),
        patterns=_tallies(2, outputs),
        noise_patterns=noise_patterns,
        scores=padded_zeros(1, outputs * INPUTS_AT_ONCE)[0],
        errors=padded_zeros(1, max(outputs, tokens) * INPUTS_AT_ONCE)[0],
        spare=padded_zeros(2, size),
        hidden=padded_zeros(3 * settings.group, size),
        hot=padded_zeros(2 * hot, size),
        hot_fetched=padded_zeros(2 * hot, size),
        hot_pairs=np.zeros(2 * hot, np.int64),
        width=size + -size % LANES,
    )


class RowIndex(NamedTuple):
    """Finds a pair's row in constant time, in two bits per possible pair."""

    blocks: np.ndarray  # per 32 pairs: a bit for each that has a row, and how many rows come before
    words: int


@inner_kernel
def find_row(index: RowIndex, label: int, word: int) -> int:
    pair = np.int64(label) * index.words + word
    bits, bit = np.int64(index.blocks[pair >> 5, 0]), 1 << (pair & 31)
    return index.blocks[pair >> 5, 1] + count_bits(bits & (bit - 1)) if bits & bit else -1
