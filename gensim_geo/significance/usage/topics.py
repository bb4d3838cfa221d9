"""What each use of a word is about, from a wide window around it."""

from collections.abc import Callable

import numpy as np

from ...corpus.corpus import Corpus, once_per_corpus
from ..words.occurrences import Grouped
from .context_kernels import Recipe, use_contexts
from .contexts import TAPER, slot_tables
from .word_vectors import WIDE_SIZE, unit_length, word_vectors

SIZE = 48  # the broadest axes; finer ones tell topics apart more than senses
CLIFF = 2  # between the strengths of two successive axes; in ordinary text they differ by about 1%
HALF_WEIGHT_SHARE = 1e-3  # of the tokens; a word this common counts half in a context


@once_per_corpus
def _recipe(corpus: Corpus, workers: int) -> Recipe:
    vectors = word_vectors(corpus, workers)
    weights = HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + vectors.counts / vectors.counts.sum())
    strengths = vectors.wide.strengths[SIZE - 1 :]
    # A formulaic corpus may have a few more topics than SIZE, all equally strong, and then nothing. None is dropped.
    size = WIDE_SIZE if (strengths[:-1] > CLIFF * strengths[1:]).any() else SIZE
    table = vectors.wide.vectors(size)
    table = unit_length(table - np.average(table, 0, vectors.counts * weights)) * weights[:, None]
    terms = np.array([(distance, 0, 0) for distance in TAPER])
    tables = slot_tables(table[:, None])
    return Recipe(vectors.slots, tables, terms, np.array(list(TAPER.values()), np.float32), size)


def topic_contexts(corpus: Corpus, workers: int) -> Callable[[Grouped], np.ndarray]:
    """The wide vectors of the words around a use, near and rare ones counting most."""
    recipe = _recipe(corpus, workers)
    return lambda uses: unit_length(use_contexts(corpus.contents.offsets, uses, recipe))
