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
from ..simd import LANES
from .cells import Cells, Labels
from .counting import counting_p
from .design import Design
from .effects import squared_distances
from .options import Options
from .shuffling import ENOUGH, Tally, permute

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
    same_units: bool = False  # every word has one axis and the same cells, so one shuffle can serve many

    def labels(self, design: Design, options: Options) -> Labels:
        units = slice(None) if self.stands_for is None else self.stands_for
        return Labels(design.unit_side[units], design.unit_stratum[units], len(design.sides), options.min_units)


Scores = Callable[[np.ndarray], np.ndarray]
DrawsWanted = Callable[[np.ndarray, np.ndarray], np.ndarray]  # per word, from which tests can be made and are open


class Outcome(NamedTuple):
    """But for ``null``, an entry for each test, word by word."""

    null: np.ndarray
    statistic: np.ndarray  # NaN if the test cannot be made
    side: np.ndarray
    p: np.ndarray
    effect: np.ndarray
    error: np.ndarray  # the effect's standard error
    freedom: np.ndarray  # and its degrees of freedom


def word_batches(
    signal: Signal, words: np.ndarray, most_cells: int = BATCH_CELLS, together: int = 1
) -> Iterator[np.ndarray]:
    """Runs of whole packs of ``together`` words."""
    bounds = bounds_of(signal.sizes[words])
    bounds = np.append(bounds[:-1:together], bounds[-1])
    return (words[start * together : stop * together] for start, stop in batches(bounds, max(most_cells, 1)))


def run(
    signal: Signal, labels: Labels, keys: Sequence[str], options: Options, each_side: DrawsWanted | None = None
) -> Outcome:
    """Test every word. ``keys`` name the words' random streams, so batches and threads change nothing.

    With ``each_side``, a word has a test for each side against the rest, and that says how far to go.
    """
    shape = len(keys), labels.sides if each_side else 1
    together = LANES if signal.same_units and not each_side else 1
    null = np.zeros((len(keys), 0 if each_side else options.null_draws), np.float32)
    draws, exceedances = np.zeros((2, *shape), np.int64)
    tally = Tally(np.full(shape, np.nan), draws + np.arange(shape[1]), draws, exceedances, null)
    effects, freedom, floor = np.full((*shape, 2), np.nan), np.ones(shape), np.zeros(shape)
    streams = np.array([zlib.crc32(key.encode()) * (together == 1) for key in keys], np.uint64) << np.uint64(32)
    streams ^= np.random.SeedSequence(options.seed).generate_state(1, np.uint64)

    def draw(words: np.ndarray, most: int) -> Cells:
        cells, part = signal.cells(words), Tally(*(array[words] for array in tally))
        permute(cells, labels, signal.by_residuals, together, streams[words] + np.uint64(most), most, part)
        for array, values in zip(tally, part, strict=True):
            array[words] = values
        return cells

    def begin(words: np.ndarray) -> int:
        cells, inside = draw(words, most), tally.side[words]
        floor[words] = counting_p(cells, labels, inside, chosen=not each_side)
        effects[words], freedom[words] = signal.effects(cells, labels, inside), _freedom(cells, labels, inside)
        return len(words)

    # A pack goes on as long as its slowest word, so it stops early for the open words to be packed anew.
    most = min(max(FIRST_DRAWS * (together == 1), options.null_draws), options.n_permutations or MOST_CHEAP_DRAWS)
    with progress_bar("Testing", len(keys), "words") as bar:
        first_batches = word_batches(signal, np.arange(len(keys)), BATCH_CELLS, together)
        for done in in_threads(begin, first_batches, options.workers):
            bar.update(done)
    floor = np.fmax(floor, _p_of_min_effect(effects, freedom, options.min_effect))

    tested = ~np.isnan(tally.statistic)
    with progress_bar("Refining", None, "shuffles") as bar:
        while (is_open := tested & (tally.exceedances < ENOUGH) & (floor < ENOUGH / most)).any():
            wanted = options.n_permutations or (
                each_side(tested, is_open) if each_side else _draws_needed(tested.sum(), is_open.sum(), options.fdr)
            )
            open_words = np.flatnonzero(is_open.any(1) & (wanted > most))
            if not len(open_words):
                break
            more = int(np.broadcast_to(wanted, len(keys))[open_words].max()) - most
            more = min(max(more, 0 if options.n_permutations else most // 4), 3 * most)
            more = min(more, max(FIRST_DRAWS, 8 * BATCH_WORK // int(signal.sizes[open_words].max())))
            most += more
            most_cells = min(BATCH_CELLS, BATCH_WORK // more, int(signal.sizes[open_words].sum()) // 16)
            open_batches = word_batches(signal, open_words, most_cells, together)
            for cells in in_threads(partial(draw, most=most), open_batches, options.workers):
                bar.update(more * (len(cells.starts) - 1))

    stopped = tally.exceedances >= ENOUGH
    p = np.where(stopped, ENOUGH / np.maximum(tally.draws, 1), (1 + tally.exceedances) / (1 + tally.draws))
    columns = tally.statistic, tally.side, np.maximum(p, floor), effects[..., 0], effects[..., 1], freedom
    return Outcome(null, *(column.ravel() for column in columns))


def joint_effects(signal: Signal, labels: Labels, shuffles: np.ndarray, workers: int) -> np.ndarray:
    """Word by shuffle: the effect for side 0, with each row of ``shuffles`` applied to all words at once."""

    def measure(words: np.ndarray) -> np.ndarray:
        inside = np.zeros((len(words), len(shuffles)), np.int64)
        return signal.effects(signal.cells(words), labels._replace(side=shuffles), inside)[..., 0]

    return np.concatenate(list(in_threads(measure, word_batches(signal, np.arange(len(signal.sizes))), workers)))


def _freedom(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """One less than the units on the smaller side of each contrast."""
    sizes = np.diff(cells.starts)
    pairs = np.repeat(np.arange(len(sizes)) * labels.sides, sizes) + labels.side[cells.units]
    members = np.bincount(pairs, minlength=len(sizes) * labels.sides).reshape(len(sizes), -1)
    within = np.take_along_axis(members, inside, 1)
    return np.maximum(np.minimum(within, sizes[:, None] - within) - 1, 1)


def _draws_needed(tests: int, still_open: int, fdr: float) -> int:
    """Draws after which every word still open is on the list, however its further draws would fall.

    An open word's p-value is at most ENOUGH / draws, which Benjamini and Hochberg's rule then
    accepts for them all. So the list is the one that drawing without limit would give.
    """
    needed = ENOUGH / (fdr * still_open)
    return int(np.ceil(max(needed * tests, min(needed * MIN_TESTS, MOST_CHEAP_DRAWS), FIRST_DRAWS)))


def _p_of_min_effect(effects: np.ndarray, freedom: np.ndarray, min_effect: float) -> np.ndarray:
    """The p-value of "the effect is at most min_effect", from its jackknife error."""
    if not min_effect:
        return np.zeros(freedom.shape)
    return stats.t.sf((effects[..., 0] - min_effect) / np.maximum(effects[..., 1], 1e-12), freedom)
