"""The words of a model: how they are read and counted, and when they may change."""

import os
from collections.abc import Iterator
from heapq import nlargest
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import Word2Vec

from ..corpus.contents import count_words
from ..corpus.corpus import Corpus, as_corpus
from ..errors import EmptyCorpusError, InputError, listing
from ..support.storage import PathLike

_WEIGHT_STEPS = 1024  # words are counted in integers, so a text's weight is rounded up to one of these steps


def encode(sentences: Any, corpus_file: PathLike | None) -> Corpus:
    if (sentences is None) == (corpus_file is None):
        raise TypeError("give either sentences or corpus_file, and not both.")
    if corpus_file is None:
        return as_corpus(sentences)
    with utils.open(os.fspath(corpus_file), encoding="utf-8-sig") as lines:
        return Corpus(line.split() for line in lines)


def text_weights(corpus: Corpus, max_author_tokens: int | None) -> Any:
    """How often an epoch should visit each text; None for once each."""
    counts = corpus.contents.count
    if max_author_tokens is None:
        return counts
    authors = corpus.column("author")
    shares = np.minimum(1, max_author_tokens / np.maximum(authors.totals(corpus.text_sizes()), 1))
    return authors.spread(shares, 1.0) * (1 if counts is None else counts)


def raw_vocabulary(corpus: Corpus, max_author_tokens: int | None, most_words: int | None) -> dict[str, int]:
    counts = corpus.word_counts
    if max_author_tokens is not None:  # subsampling and the tree should fit what training sees
        weights = np.ceil(_WEIGHT_STEPS * text_weights(corpus, max_author_tokens)).astype(np.int64)
        counts = -(-count_words(corpus.contents, weights) // _WEIGHT_STEPS)
    pairs = zip(corpus.words, counts.tolist(), strict=True)
    return dict(nlargest(most_words, pairs, key=lambda pair: pair[1]) if most_words else pairs)


def check_update(model: Word2Vec, kept: Iterator[str]) -> None:
    if not len(model.wv.vectors):
        raise EmptyCorpusError("there is no vocabulary to update. Call build_vocab without update first.")
    if model.hs and (new := [word for word in kept if word not in model.wv.key_to_index]):
        raise InputError(
            f"cannot add words ({listing(new, 5)}) to a model with hierarchical softmax: a new tree would void "
            "what it has learned. Train a new model on all the text, or use negative=5 from the start."
        )


def noise_weights(model: Word2Vec) -> np.ndarray:
    return np.maximum(model.wv.expandos["count"], 1).astype(float) ** model.ns_exponent
