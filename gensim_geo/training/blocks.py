"""A block is a list of input rows against a list of output rows. All training is done in blocks.

A block's tally says, for each input and output, how many predictions pair the two, and how many of
those should come out true. So a pair that several windows share is scored and updated only once.
"""

from typing import NamedTuple

import numpy as np

from ..support.runtime import called_kernel, inner_kernel
from ..support.simd import LANES, address
from .arrays import INPUTS_AT_ONCE, PAIRED, TRUE, Scratch, Weights
from .register_tiles import COLUMNS, ROWS, error_tile, score_tile, update_both

GROUP = 4  # centre words that share their negatives
MOST_SHARED_NODES = 12
# A shared step stands for several, and overshoots where they are large. The limits are under half of what
# diverged on real text.
COMMONEST_SHARE = 0.1  # of one word; past this, a block often holds it many times
LARGEST_STEP = 0.08
FEWEST_WORDS = 2000  # for sharing negatives; with fewer, each is drawn so often that the vectors get noisier
LARGEST_NODE_STEP = 0.9  # times the windows that a word is in


def sharing(frequencies: np.ndarray, weights: Weights, skip_gram: bool, window: int, step: float) -> tuple[int, int]:
    """How many centre words form a group, and how many of the tree's nodes a whole piece shares.

    ``step`` is the learning rate, times the rows that make up a word's vector.
    """
    if frequencies.max() > COMMONEST_SHARE * frequencies.sum() or step > LARGEST_STEP:
        return 1, 0
    if not skip_gram or len(weights.noise_output):
        return GROUP if len(frequencies) >= FEWEST_WORDS else 1, 0
    # A node pays for its place if the windows around a word meet it more than once.
    nodes = min((window + 2) // COLUMNS * COLUMNS, MOST_SHARED_NODES, len(weights.tree_output))
    return 1, nodes if step * (window + 1) <= LARGEST_NODE_STEP else 0


class Block(NamedTuple):
    inputs: int  # the address of a list of row addresses
    gains: int  # the address of a factor on each input's step
    height: int  # inputs
    breadth: int  # outputs, which are listed in the scratch
    at_once: int  # outputs that are scored before any of them is updated


@inner_kernel
def train_block(block: Block, tally: np.ndarray, scratch: Scratch, rate: np.float32, compute_loss: bool) -> float:
    """One logistic step, and the loss before it. A tally of one row serves every input."""
    lists = address(scratch.outputs, 0), address(scratch.errors, 0), scratch.width
    return _step(block, tally, lists, scratch.scores, rate, compute_loss)


@inner_kernel
def _loss(scores: np.ndarray, tally: np.ndarray) -> float:
    loss = 0.0
    for j in range(len(tally)):
        score = np.float64(scores[j])
        loss += tally[j, PAIRED] * np.logaddexp(0.0, score) - tally[j, TRUE] * score
    return loss


@called_kernel
def _step(
    block: Block,
    tally: np.ndarray,
    lists: tuple[int, int, int],
    scores: np.ndarray,
    rate: np.float32,
    compute_loss: bool,
) -> float:
    outputs, errors, width = lists
    loss, row_step = 0.0, np.int64(len(tally) > 1)
    for top in range(0, block.height, INPUTS_AT_ONCE):
        bottom, first = min(top + INPUTS_AT_ONCE, block.height), 0
        while first < block.breadth:
            last = min(first + block.at_once, block.breadth)
            # Three passes, so that the slow steps of one tile's sigmoid overlap with the next one's.
            at = 0
            for i in range(top, bottom, ROWS):
                for j in range(first, last, COLUMNS):
                    tile = block.inputs + 8 * i, min(ROWS, bottom - i), outputs + 8 * j, min(COLUMNS, last - j), width
                    score_tile(tile, address(scores, at))
                    at += LANES
            at = 0
            for i in range(top, bottom, ROWS):
                for j in range(first, last, COLUMNS):
                    counts = address(tally, i * row_step) + 8 * j
                    error_tile(counts, row_step * tally.strides[0], rate, address(scores, at), errors + 4 * at)
                    at += LANES
            at = 0
            for i in range(top, bottom, ROWS):
                rows = min(ROWS, bottom - i)
                strip = block.inputs + 8 * i, rows, outputs + 8 * first, last - first, width
                update_both(strip, errors + 4 * at, block.gains + 4 * i)
                if compute_loss:
                    for row in range(rows):
                        loss += _loss(scores[at + row :: ROWS], tally[(i + row) * row_step, first:last])
                at += (last - first + COLUMNS - 1) // COLUMNS * LANES
            first = last
    return loss
