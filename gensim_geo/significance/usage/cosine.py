"""The first paper's score, beside a test that did not need it."""

import numpy as np

from ...model.geoword2vec import GeoWord2Vec
from ...scores import cosine_against_rest
from ..design.design import Design
from ..result import Result


def add_cosine_scores(result: Result, design: Design, model: GeoWord2Vec) -> None:
    """Fill the column ``score``: the cosine distance between the side that each row describes and the rest."""
    corpus, words = design.corpus, result.table.index
    rows = model.corpus_rows(corpus)[[corpus.look_up(word) for word in words]]
    distances = cosine_against_rest(model, design.regions, rows)
    result.table["score"] = distances[np.arange(len(words)), result.standout_sides()]
