"""Small word vectors that never see a label, so they are the same under every shuffle."""

import numpy as np

from ...corpus.columns import Column
from ...corpus.corpus import Corpus
from ...model.trainable import TrainableModel
from ...support.runtime import step_name
from ..design.design import Design

SIZE = 48
MOST_WORDS = 50_000  # their numbers must fit 16 bits
MOST_TOKENS = 28_000_000  # trained, over all epochs
LEAST_TOKENS = 1_000_000  # a small corpus gets more epochs
_OPTIONS = {"vector_size": SIZE, "window": 2, "sg": 1, "hs": 0, "negative": 5, "alpha": 0.03, "workers": 1}


class _BlindModel(TrainableModel):
    def __init__(self, visits: np.ndarray, **options: float) -> None:
        self.l2, self.max_author_tokens, self._visits = 0.0, None, visits
        self._start(None, (), _OPTIONS | options)

    def _columns(self, corpus: Corpus) -> dict[str, Column]:
        return {}

    def _text_weights(self, corpus: Corpus) -> np.ndarray:
        return self._visits


def blind_vectors(design: Design, counts: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The corpus's ids of the words that got a vector, and those vectors. One thread makes them repeatable."""
    corpus, tokens = design.corpus, float(counts.sum())
    ids = np.argsort(-counts, kind="stable")[:MOST_WORDS]
    ids = ids[counts[ids] >= (10 if tokens > 1e6 else min(2, counts.max()))]
    weights = np.multiply(
        design.row_unit >= 0, 1 if corpus.contents.count is None else corpus.contents.count, dtype=float
    )
    epochs = int(np.clip(LEAST_TOKENS / tokens, 4, 20))
    weights *= min(1.0, MOST_TOKENS / (epochs * tokens))
    model = _BlindModel(weights, epochs=epochs, seed=seed, min_count=0, sorted_vocab=0)
    model.build_vocab_from_freq({corpus.words[word]: int(counts[word]) for word in ids})
    with step_name("Label-blind vectors"):
        model.train(corpus, total_examples=len(corpus), epochs=epochs)
    return ids, model.wv.vectors
