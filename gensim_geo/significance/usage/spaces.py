"""Where a use's vectors come from: the corpus's own contexts, or a pretrained encoder. All else is the same."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..design.design import Design
from ..engine.cells import Cells
from ..engine.effects import squared_distances
from ..engine.signal import Signal
from ..options import Options
from ..words.candidates import Candidates
from ..words.occurrences import Grouped, Occurrences, group_by_unit, sample_uses, sample_words, uses_per_unit
from .context_kernels import cell_means
from .contexts import AXES, fit_space
from .encoders import Encoder
from .topics import topic_contexts
from .word_vectors import unit_length

REFERENCES = 1000  # words that show what is usual between the regions
# Encoding is a thousand times slower, so it gets less of everything.
ENCODED_USES, ENCODED_REFERENCES, ENCODED_REFERENCE_UNITS = 800, 40, 100


class Space(NamedTuple):
    """For one design."""

    cells: Callable[[Occurrences], Cells]  # what is tested
    effect_axes: int | None  # how many of their first columns make the effect; None for all
    topics: Callable[[Grouped], np.ndarray]  # a unit vector for each use, for the meaning score
    sample: Callable[[Candidates], Occurrences]
    references: int
    sample_references: Callable[[Candidates], Occurrences]

    def signal(self, sample: Occurrences) -> Signal:
        return make_signal(self.cells, self.effect_axes, sample)


def make_signal(cells: Callable[[Occurrences], Cells], effect_axes: int | None, sample: Occurrences) -> Signal:
    effects = partial(squared_distances, axes=effect_axes)
    return Signal(lambda batch: cells(sample.of(batch)), np.diff(sample.starts), True, effects)


def make_space(design: Design, options: Options, encoder: Encoder | None = None) -> Space:
    if encoder is not None:
        return _encoded_space(design, options, encoder)
    cells, topics = fit_space(design, options.workers).cells, topic_contexts(design.corpus, options.workers)
    sample = partial(sample_words, design, options=options)
    return Space(cells, AXES, topics, sample, REFERENCES, sample)


def _encoded_space(design: Design, options: Options, encoder: Encoder) -> Space:
    def vectors(uses: Grouped) -> np.ndarray:
        return unit_length(encoder.vectors(design.corpus, uses.tokens))

    def cells(sample: Occurrences) -> Cells:
        uses = group_by_unit(design, sample)
        return Cells(uses.starts, uses.units, *cell_means(vectors(uses), uses))

    def encoded(sample: Occurrences) -> Occurrences:
        """All at once, so that one progress bar gives the expected time."""
        encoder.vectors(design.corpus, group_by_unit(design, sample).tokens)
        return sample

    def sample_references(words: Candidates) -> Occurrences:
        quota = uses_per_unit(words.units.sum(1), least=1, in_all=ENCODED_REFERENCE_UNITS)
        return encoded(sample_uses(design, words.ids, ENCODED_REFERENCE_UNITS, quota))

    def sample(words: Candidates) -> Occurrences:
        cap = options.max_units or ENCODED_USES
        quota = uses_per_unit(np.minimum(words.units.sum(1), cap), least=1, in_all=ENCODED_USES)
        return encoded(sample_uses(design, words.ids, cap, quota))

    return Space(cells, None, vectors, sample, ENCODED_REFERENCES, sample_references)
