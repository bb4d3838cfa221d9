"""The permutation engine: batches of words, sequential stopping, p-values."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..corpus.contents import batches, bounds_of
from ..runtime import in_threads, progress_bar
from .counting import counting_p
from .design import Design
from .effects import squared_distances
from .options import Options
from .shuffling import ENOUGH, Cells, Labels, Tally, permute

FIRST_DRAWS = 999
MOST_CHEAP_DRAWS = 99_999
MIN_TESTS = 2000  # a short list gets the precision that this many words would
BATCH_CELLS = 1 << 15
BATCH_WORK = 1 << 27  # cells times draws: a fraction of a second, so that Ctrl-C is soon heard


@dataclass(frozen=True)
class Signal:
    """What a test measures. Words are positions in the list of words to test."""

    cells: Callable[[np.ndarray], Cells]
    sizes: np.ndarray  # the work of making each word's cells; at least their number
    by_residuals: bool
    effects: Callable[[Cells, Labels, np.ndarray], np.ndarray] = squared_distances
    stands_for: np.ndarray | None = None  # where cells are for bundles of units, one unit from each

    def labels(self, design: Design, options: Options) -> Labels:
        units = slice(None) if self.stands_for is None else self.stands_for
        return Labels(design.unit_side[units], design.unit_stratum[units], len(design.sides), options.min_units)


Scores = Callable[[np.ndarray], np.ndarray]


class Outcome(NamedTuple):
    tally: Tally
    p: np.ndarray
    effect: np.ndarray
    error: np.ndarray  # the effect's standard error
    freedom: np.ndarray  # and its degrees of freedom


def word_batches(signal: Signal, words: np.ndarray, most_cells: int = BATCH_CELLS) -> Iterator[np.ndarray]:
    return (words[start:stop] for start, stop in batches(bounds_of(signal.sizes[words]), max(most_cells, 1)))


def run(signal: Signal, labels: Labels, keys: Sequence[str], options: Options) -> Outcome:
    """Test every word. ``keys`` name the words' random streams, so batches and threads change nothing."""
    size = len(keys)
    null = np.zeros((size, options.null_draws), np.float32)
    standout, draws, exceedances = np.zeros((3, size), np.int64)
    tally = Tally(np.full(size, np.nan), standout, draws, exceedances, null)
    effects, freedom, floor = np.full((size, 2), np.nan), np.ones(size), np.zeros(size)
    streams = np.array([zlib.crc32(key.encode()) for key in keys], np.uint64) << np.uint64(32)
    streams ^= np.random.SeedSequence(options.seed).generate_state(1, np.uint64)

    def draw(words: np.ndarray, most: int) -> Cells:
        cells, part = signal.cells(words), Tally(*(array[words] for array in tally))
        permute(cells, labels, signal.by_residuals, streams[words] + np.uint64(most), most, part)
        for array, values in zip(tally, part, strict=True):
            array[words] = values
        return cells

    def begin(words: np.ndarray) -> int:
        cells = draw(words, most)
        floor[words] = counting_p(cells, labels, tally.standout[words])
        effects[words] = signal.effects(cells, labels, tally.standout[words])
        inside = labels.side[cells.units] == np.repeat(tally.standout[words], np.diff(cells.starts))
        units_inside = np.diff(bounds_of(inside)[cells.starts])
        freedom[words] = np.maximum(np.minimum(units_inside, np.diff(cells.starts) - units_inside) - 1, 1)
        return len(words)

    most = min(max(FIRST_DRAWS, options.null_draws), options.n_permutations or MOST_CHEAP_DRAWS)
    with progress_bar("Testing", size, "words") as bar:
        for done in in_threads(begin, word_batches(signal, np.arange(size)), options.workers):
            bar.update(done)
    floor = np.fmax(floor, _p_of_min_effect(effects, freedom, options.min_effect))

    tests = int(np.count_nonzero(~np.isnan(tally.statistic)))
    with progress_bar("Refining", None, "shuffles") as bar:
        while True:
            open_words = np.flatnonzero(
                ~np.isnan(tally.statistic) & (tally.exceedances < ENOUGH) & (floor < ENOUGH / most)
            )
            wanted = len(open_words) and (options.n_permutations or _draws_needed(tests, len(open_words), options.fdr))
            if most >= wanted:
                break
            more = min(max(wanted - most, 0 if options.n_permutations else most // 4), 3 * most)
            more = min(more, max(FIRST_DRAWS, 8 * BATCH_WORK // int(signal.sizes[open_words].max())))
            most += more
            most_cells = min(BATCH_CELLS, BATCH_WORK // more, int(signal.sizes[open_words].sum()) // 16)
            for cells in in_threads(
                partial(draw, most=most), word_batches(signal, open_words, most_cells), options.workers
            ):
                bar.update(more * (len(cells.starts) - 1))

    stopped = tally.exceedances >= ENOUGH
    p = np.where(stopped, ENOUGH / np.maximum(tally.draws, 1), (1 + tally.exceedances) / (1 + tally.draws))
    return Outcome(tally, np.maximum(p, floor), effects[:, 0], effects[:, 1], freedom)


def joint_effects(signal: Signal, labels: Labels, shuffles: np.ndarray, workers: int) -> np.ndarray:
    """Word by shuffle: the effect for side 0, with each row of ``shuffles`` applied to all words at once."""

    def measure(words: np.ndarray) -> np.ndarray:
        cells, first = signal.cells(words), np.zeros(len(words), np.int64)
        return np.column_stack([signal.effects(cells, labels._replace(side=side), first)[:, 0] for side in shuffles])

    return np.concatenate(list(in_threads(measure, word_batches(signal, np.arange(len(signal.sizes))), workers)))


def _draws_needed(tests: int, still_open: int, fdr: float) -> int:
    """Draws after which every word still open is on the list, however its further draws would fall.

    An open word's p-value is at most ENOUGH / draws, which Benjamini and Hochberg's rule then
    accepts for them all. So the list is the one that drawing without limit would give.
    """
    needed = ENOUGH / (fdr * still_open)
    return int(np.ceil(max(needed * tests, min(needed * MIN_TESTS, MOST_CHEAP_DRAWS))))


def _p_of_min_effect(effects: np.ndarray, freedom: np.ndarray, min_effect: float) -> np.ndarray:
    """The p-value of "the effect is at most min_effect", from its jackknife error."""
    if not min_effect:
        return np.zeros(len(effects))
    return stats.t.sf((effects[:, 0] - min_effect) / np.maximum(effects[:, 1], 1e-12), freedom)
