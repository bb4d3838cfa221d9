"""What a test measures, as the engine takes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...support.ragged import batches, bounds_of
from ..design.design import Design
from ..options import Options
from .cells import Cells, Labels
from .effects import squared_distances

BATCH_CELLS = 1 << 15


@dataclass(frozen=True)
class Signal:
    """What a test measures. Words are positions in the list of words to test."""

    cells: Callable[[np.ndarray], Cells]
    sizes: np.ndarray  # the work of making each word's cells; at least their number
    by_residuals: bool
    effects: Callable[[Cells, Labels, np.ndarray], np.ndarray] = squared_distances
    stands_for: np.ndarray | None = None  # where cells are for pools of units, one unit from each
    same_units: bool = False  # every word has one axis and the same cells, so one shuffle can serve many

    def of(self, words: np.ndarray) -> "Signal":
        return replace(self, cells=lambda batch: self.cells(words[batch]), sizes=self.sizes[words])

    def labels(self, design: Design, options: Options) -> Labels:
        units = slice(None) if self.stands_for is None else self.stands_for
        side, stratum = design.unit_side[units], design.unit_stratum[units]
        return Labels(side, stratum, len(design.sides), options.min_units, design.design_effect)


def word_batches(
    signal: Signal, words: np.ndarray, most_cells: int = BATCH_CELLS, together: int = 1
) -> Iterator[np.ndarray]:
    """Runs of whole layouts of ``together`` words."""
    bounds = bounds_of(signal.sizes[words])
    bounds = np.append(bounds[:-1:together], bounds[-1])
    return (words[start * together : stop * together] for start, stop in batches(bounds, max(most_cells, 1)))
