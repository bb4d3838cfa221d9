"""The log probability of texts under hierarchical softmax."""

import numpy as np

from ..support.runtime import summing_kernel
from .arrays import Tree


@summing_kernel
def log_probabilities(
    tokens: tuple[np.ndarray, np.ndarray],
    bounds: np.ndarray,
    tables: tuple[np.ndarray, np.ndarray],
    tree: Tree,
    shape: tuple[int, bool, bool],
) -> np.ndarray:
    """``tokens`` holds each token's word and its input row; ``tables`` the input and output vectors; and ``shape``
    the window, skip-gram and cbow_mean.
    """
    (words, rows), (vectors, outputs), (window, skip_gram, mean) = tokens, tables, shape
    size, longest = vectors.shape[1], 2 * window if skip_gram else 1
    totals, hidden = np.zeros(len(bounds) - 1), np.zeros((longest, size), np.float32)
    output = np.zeros(size, np.float32)
    for text in range(len(totals)):
        for centre in range(bounds[text], bounds[text + 1]):
            start, stop = max(bounds[text], centre - window), min(bounds[text + 1], centre + window + 1)
            inputs, scale = 0, np.float32(1 / max(stop - start - 1, 1) if mean and not skip_gram else 1)
            for context in range(start, stop):
                if context != centre:
                    fresh = skip_gram or not inputs
                    inputs += fresh
                    target, source = hidden[inputs - 1], vectors[rows[context]]
                    for axis in range(size):
                        target[axis] = scale * source[axis] + (np.float32(0) if fresh else target[axis])
            for at in range(tree.starts[words[centre]], tree.starts[words[centre] + 1]):
                node, sign, product = tree.nodes[at], np.float32(2.0 * tree.codes[at] - 1), 1.0
                for axis in range(size):
                    output[axis] = outputs[node, axis]
                for i in range(inputs):
                    score = np.float32(0)
                    for axis in range(size):
                        score += hidden[i, axis] * output[axis]
                    totals[text] -= max(sign * score, 0)
                    product *= 1 + np.exp(-abs(score))
                    if i % 512 == 511 or i == inputs - 1:  # one logarithm for many factors, each at most 2
                        totals[text], product = totals[text] - np.log(product), 1.0
    return totals
