"""The Huffman tree of hierarchical softmax, in gensim's numbering and as flat arrays."""

import numpy as np

from ..support.runtime import kernel
from .arrays import Tree


def huffman_tree(counts: np.ndarray) -> Tree:
    return Tree(*_paths(counts.astype(np.float64), np.argsort(counts, kind="stable")))


@kernel
def _paths(counts: np.ndarray, rarest_first: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    words = len(counts)
    total = max(2 * words - 1, 0)  # words, then inner nodes
    weight, parent, side = np.zeros(total), np.zeros(total, np.int64), np.zeros(total, np.uint8)
    leaf, inner = 0, words
    for new in range(words, total):
        for branch in range(2):
            if leaf < words and (inner == new or counts[rarest_first[leaf]] <= weight[inner]):
                child = rarest_first[leaf]
                weight[new] += counts[child]
                leaf += 1
            else:
                child = inner
                weight[new] += weight[child]
                inner += 1
            parent[child], side[child] = new, branch

    depth, starts = np.zeros(total, np.int64), np.zeros(words + 1, np.int64)
    for node in range(total - 2, -1, -1):
        depth[node] = depth[parent[node]] + 1
    for word in range(words):
        starts[word + 1] = starts[word] + depth[word]
    nodes, codes = np.empty(starts[words], np.uint32), np.empty(starts[words], np.uint8)
    for word in range(words):
        node = word
        for at in range(starts[word + 1] - 1, starts[word] - 1, -1):
            nodes[at], codes[at] = parent[node] - words, side[node]
            node = parent[node]
    return starts, nodes, codes
