"""The first paper's baseline: a model for each region, aligned afterwards."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.columns import Column, Label
from ..corpus.corpus import Corpus, as_corpus
from ..errors import InputError
from ..model.geoword2vec import GeoWord2Vec


def plain_model(corpus: Corpus, **options: Any) -> GeoWord2Vec:
    """Ordinary word2vec, with no regions."""
    return GeoWord2Vec(corpus.with_regions(Column(np.full(len(corpus), -1, np.int32), [])), **options)


def aligned_scores(corpus: Iterable[Any], a: Label, b: Label, **options: Any) -> pd.Series:
    """Cosine distance after the least-squares linear map from ``a``'s vectors to ``b``'s, largest first.

    Options go to the two models.

    >>> import gensim_geo as geo
    >>> scores = geo.evaluation.aligned_scores(geo.evaluation.demo_corpus(), "US", "UK", vector_size=20, epochs=2)
    >>> bool(scores["boot"] > scores.median())
    True
    """
    corpus = as_corpus(corpus)
    first, second = (plain_model(corpus.select([region]), **options).wv for region in (a, b))
    words = [word for word in first.index_to_key if word in second.key_to_index]
    if len(words) <= first.vector_size:
        raise InputError(
            f"{len(words)} shared words can be mapped exactly in {first.vector_size} dimensions. Lower vector_size."
        )
    source, target = first[words].astype(float), second[words].astype(float)
    mapped = source @ np.linalg.lstsq(source, target)[0]
    cosines = np.einsum("ij,ij->i", mapped, target) / (np.linalg.norm(mapped, axis=1) * np.linalg.norm(target, axis=1))
    return pd.Series(1 - cosines, pd.Index(words, name="word"), name="score").sort_values(ascending=False)
