"""The first paper's score, beside a test that did not need it."""

import numpy as np

from ...model.geoword2vec import GeoWord2Vec
from ...scores import cosine_against_rest
from ..design.design import Design
from ..result import Result


def add_cosine_scores(result: Result, design: Design, model: GeoWord2Vec) -> None:
    """Fill the column ``score``: the cosine distance between the side that each row describes and the rest."""
    table = result.table
    rows = np.array(
        [model.wv.key_to_index.get(design.corpus.words[design.corpus.look_up(word)], -1) for word in table.index]
    )
    regions = table.get("standout", table.get("region"))
    sides = 0 if regions is None else [design.sides.index(region) for region in regions]
    table["score"] = cosine_against_rest(model, design.regions, rows)[np.arange(len(table)), sides]
