"""Blocks of text, which stand in for authors where the corpus names none."""

from itertools import pairwise

import numpy as np

from ...corpus.columns import totals_by
from ...corpus.corpus import Corpus
from ...support.ragged import bounds_of
from .passages import PASSAGE_TOKENS, Passages
from .regrouping import regroup

BLOCKS = 50
BLOCKS_PER_SIDE = 8  # on average, where there are many sides
FEWEST_BLOCKS = 5  # on the smaller of two sides
MOST_BLOCKS = 2000
MOST_REGROUPED = 25  # blocks of one part; finer ones would split its prolific authors


def block_size(side_sizes: np.ndarray) -> float:
    size = side_sizes.sum() / max(BLOCKS, BLOCKS_PER_SIDE * len(side_sizes))
    if len(side_sizes) == 2:
        size = max(min(size, side_sizes.min() / FEWEST_BLOCKS), side_sizes.sum() / MOST_BLOCKS)
    return float(size)


def cut_blocks(
    corpus: Corpus, rows: np.ndarray, parts: np.ndarray, size: float, pieces: np.ndarray | None
) -> np.ndarray:
    """The block of each of ``rows``, which are sorted by part: a region within a stratum.

    With ``pieces``, a rising number for each row, passages are regrouped, and none spans two pieces.
    """
    sizes = corpus.text_sizes()[rows]
    part_sizes = totals_by(parts, sizes)
    position = bounds_of(sizes)[:-1] - bounds_of(part_sizes)[parts]
    made = np.clip(np.round(part_sizes / size), 1, None if pieces is None else MOST_REGROUPED).astype(np.int64)
    blocks = position * made[parts] // part_sizes[parts]
    if pieces is not None:
        for start, stop in pairwise(bounds_of(totals_by(parts))):
            own = blocks[start:stop]
            opens = np.diff(position[start:stop] // PASSAGE_TOKENS + own + pieces[start:stop], prepend=-1) > 0
            bounds = np.flatnonzero(np.append(opens, True))
            passages = Passages(corpus.contents.tokens, corpus.contents.offsets, rows[start:stop], bounds)
            own[:] = np.repeat(regroup(passages, own[opens]), np.diff(bounds))
    return bounds_of(made)[parts] + blocks
