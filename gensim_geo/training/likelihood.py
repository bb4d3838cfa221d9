"""The log probability of texts under hierarchical softmax."""

from typing import NamedTuple

import numpy as np

from ..support.runtime import inner_kernel, kernel
from ..support.simd import LANES, ONE, add_scaled, address, aligned_zeros, clear
from .arrays import KernelSettings, Tree
from .register_tiles import COLUMNS, ROWS, score_tile

_LARGEST_PRODUCT = 1e250  # leaves room for one more tile's factors, each at most 2


class ScoredTexts(NamedTuple):
    bounds: np.ndarray
    words: np.ndarray  # per token
    rows: np.ndarray  # per token, its row in vectors
    vectors: np.ndarray  # padded


@inner_kernel
def _surprise(inputs: np.ndarray, outputs: np.ndarray, codes: np.ndarray, width: int, scores: np.ndarray) -> float:
    """Minus the log probability that each input takes this path. Inputs and outputs are row addresses."""
    total, product = 0.0, 1.0
    for i in range(0, len(inputs), ROWS):
        for j in range(0, len(codes), COLUMNS):
            rows, columns = min(ROWS, len(inputs) - i), min(COLUMNS, len(codes) - j)
            score_tile((address(inputs, i), rows, address(outputs, j), columns, width), address(scores, 0))
            for column in range(columns):
                for row in range(rows):
                    against = scores[column * ROWS + row] * np.float32(2.0 * codes[j + column] - 1)
                    total += max(against, 0)
                    product *= ONE + np.exp(-abs(against))
            if product > _LARGEST_PRODUCT:  # one logarithm serves many factors
                total, product = total + np.log(product), 1.0
    return total + np.log(product)


@kernel
def log_probabilities(
    texts: ScoredTexts, nodes: np.ndarray, tree: Tree, depth: int, settings: KernelSettings
) -> np.ndarray:
    """``nodes`` holds the tree's padded rows, and ``depth`` is its longest path."""
    width, totals = nodes.shape[1], np.zeros(len(texts.bounds) - 1)
    hidden, scores = aligned_zeros(1, width), np.zeros(LANES, np.float32)
    inputs, outputs = np.zeros(2 * settings.window, np.int64), np.zeros(depth, np.int64)
    for text in range(len(totals)):
        begin, end = texts.bounds[text], texts.bounds[text + 1]
        for centre in range(begin, end if end - begin > 1 else begin):
            start, stop = max(begin, centre - settings.window), min(end, centre + settings.window + 1)
            count = stop - start - 1
            for i in range(count):
                inputs[i] = address(texts.vectors, texts.rows[start + i + (start + i >= centre)])
            if not settings.skip_gram:
                row, share = address(hidden, 0), ONE / np.float32(count) if settings.cbow_mean else ONE
                clear(row, hidden.nbytes)
                for i in range(count):
                    add_scaled(row, row, inputs[i], share, width)
                inputs[0], count = row, 1
            first, last = tree.starts[texts.words[centre]], tree.starts[texts.words[centre] + 1]
            for step in range(first, last):
                outputs[step - first] = address(nodes, tree.nodes[step])
            totals[text] -= _surprise(inputs[:count], outputs, tree.codes[first:last], width, scores)
    return totals
