"""The log probability of texts under hierarchical softmax."""

import numpy as np

from .layout import Tree
from .runtime import summing_kernel


@summing_kernel
def log_probabilities(
    words: np.ndarray,
    bounds: np.ndarray,
    tables: tuple[np.ndarray, np.ndarray],
    tree: Tree,
    shape: tuple[int, bool, bool],
) -> np.ndarray:
    """``tables`` holds the input and output vectors; ``shape`` the window, skip-gram and cbow_mean."""
    (vectors, outputs), (window, skip_gram, mean) = tables, shape
    totals, hidden = np.zeros(len(bounds) - 1), np.zeros(vectors.shape[1], np.float32)
    for text in range(len(totals)):
        for centre in range(bounds[text], bounds[text + 1]):
            start, stop = max(bounds[text], centre - window), min(bounds[text + 1], centre + window + 1)
            last, joined = stop - 1 - (stop - 1 == centre), 0
            for context in range(start, stop):
                if context == centre:
                    continue
                for axis in range(len(hidden)):
                    hidden[axis] = vectors[words[context], axis] + (hidden[axis] if joined else 0)
                joined += 1
                if skip_gram or context == last:
                    for at in range(tree.starts[words[centre]], tree.starts[words[centre] + 1]):
                        score = 0.0
                        for axis in range(len(hidden)):
                            score += hidden[axis] * outputs[tree.nodes[at], axis]
                        totals[text] -= np.logaddexp(0.0, score / (joined if mean else 1) * (2.0 * tree.codes[at] - 1))
                    joined = 0
    return totals
