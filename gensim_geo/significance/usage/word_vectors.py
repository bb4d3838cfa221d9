"""Small word vectors that never see a label, so they are the same under every shuffle."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...corpus.columns import MISSING, Column
from ...corpus.corpus import Corpus
from ...model import GeoWord2Vec
from ...support.runtime import step_name
from ..design.design import Design

SIZE = 48
MOST_WORDS = 50_000  # their numbers must fit 16 bits
MOST_TOKENS = 28_000_000  # trained, over all epochs
LEAST_TOKENS = 1_000_000  # a small corpus gets more epochs
_OPTIONS: dict[str, Any] = {"vector_size": SIZE, "window": 2, "negative": 5, "alpha": 0.03, "workers": 1}


def label_free_vectors(design: Design, counts: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The corpus's ids of the words that got a vector, and those vectors. One thread makes them repeatable."""
    corpus, tokens = design.corpus, float(counts.sum())
    ids = np.argsort(-counts, kind="stable")[:MOST_WORDS]
    ids = ids[counts[ids] >= (10 if tokens > 1e6 else min(2, counts.max()))]
    weights = np.multiply(
        design.row_unit >= 0, 1 if corpus.contents.count is None else corpus.contents.count, dtype=float
    )
    epochs = int(np.clip(LEAST_TOKENS / tokens, 4, 20))
    weights *= min(1.0, MOST_TOKENS / (epochs * tokens))
    no_regions = Column(np.broadcast_to(np.int32(MISSING), len(corpus)), [])
    unlabelled = Corpus(replace(corpus.contents, columns={"region": no_regions}, count=weights))
    model = GeoWord2Vec(epochs=epochs, seed=seed, min_count=0, sorted_vocab=0, **_OPTIONS)
    model.build_vocab_from_freq({corpus.words[word]: int(counts[word]) for word in ids})
    with step_name("Context vectors"):
        model.train(unlabelled, total_examples=len(corpus), epochs=epochs)
    return ids, model.wv.vectors
