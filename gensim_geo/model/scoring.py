"""The log probability of each text of a corpus under a model."""

from collections.abc import Iterator

import numpy as np
from gensim.models import Word2Vec

from ..corpus.columns import MISSING, Label
from ..corpus.corpus import Corpus
from ..support.ragged import batches, bounds_of, gather
from ..support.runtime import in_threads
from ..training.arrays import Tree, as_padded
from ..training.likelihood import ScoredTexts, log_probabilities
from .differentials import Facets
from .kernel_inputs import check_fit, kernel_settings

_SCORED_AT_ONCE = 1 << 14  # tokens


def score_texts(model: Word2Vec, tree: Tree, corpus: Corpus, region: Label | None, facets: Facets) -> np.ndarray:
    check_fit(model, tree)
    word_rows, own, contents = model.corpus_rows(corpus), corpus.column("region"), corpus.contents
    settings, nodes, table = kernel_settings(model), as_padded(model.syn1), model.differentials
    codes = own.codes if region is None else np.full(len(corpus), MISSING)

    def parts() -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
        for code in np.unique(codes):
            active, rows = (
                table.active(region if code == MISSING else own.labels[code], facets),
                np.flatnonzero(codes == code),
            )
            for start, stop in batches(bounds_of(contents.offsets[rows + 1] - contents.offsets[rows]), _SCORED_AT_ONCE):
                yield active, rows[start:stop]

    def score(part: tuple[tuple[int, ...], np.ndarray]) -> None:
        active, rows = part
        words = word_rows[gather(contents.tokens, contents.offsets, rows)]
        bounds = bounds_of(words >= 0)[bounds_of(contents.offsets[rows + 1] - contents.offsets[rows])]
        words = words[words >= 0]
        used, places = np.unique(words, return_inverse=True)
        texts = ScoredTexts(bounds, words, places, as_padded(table.summed(model.wv.vectors, active, used)))
        scores[rows] = log_probabilities(texts, nodes, tree, depth, settings)

    scores, depth = np.zeros(len(corpus)), int(np.diff(tree.starts).max(initial=0))
    list(in_threads(score, parts(), settings.threads))
    return scores
