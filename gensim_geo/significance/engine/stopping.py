"""The permutation engine: sequential stopping and p-values."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from ...support.runtime import in_threads, progress_bar
from ..options import Options
from .cells import Cells, Labels
from .counting import counting_p
from .scheduling import BATCH_WORK, Shuffler
from .shuffling import ENOUGH, Tally
from .signal import BATCH_CELLS, Signal, word_batches

FIRST_SHUFFLES = 999
MOST_CHEAP_SHUFFLES = 99_999
MIN_TESTS = 2000  # a short list gets the precision that this many words would
# A word whose exceedances are within DOUBT standard deviations of what the list's threshold would give is shuffled on,
# until that is CLOSE_EXCEEDANCES, which fixes its p to a tenth, or until MOST_CLOSE_SHUFFLES.
DOUBT, CLOSE_EXCEEDANCES, MOST_CLOSE_SHUFFLES = 2, 100, 250_000


Scores = Callable[[np.ndarray], np.ndarray]
ShufflesWanted = Callable[[np.ndarray, np.ndarray], np.ndarray]  # per word, from which tests can be made and are open


class Outcome(NamedTuple):
    """But for ``null``, an entry for each test, word by word."""

    null: np.ndarray
    statistic: np.ndarray  # NaN if the test cannot be made
    side: np.ndarray
    p: np.ndarray
    effect: np.ndarray
    error: np.ndarray  # the effect's standard error
    freedom: np.ndarray  # and its degrees of freedom


class Family(NamedTuple):
    """For words that are corrected together with others."""

    size: int
    floor: np.ndarray  # under each word's p-value
    others: np.ndarray  # the p-values of those others that may be listed


def run(
    signal: Signal,
    labels: Labels,
    keys: Sequence[str],
    options: Options,
    each_side: ShufflesWanted | None = None,
    family: Family | None = None,
) -> Outcome:
    """Test every word. With ``each_side``, which says how far to go, test each of its sides against the rest."""
    shuffler = Shuffler(signal, labels, keys, options, each_side is not None)
    tally, shape = shuffler.tally, shuffler.tally.shuffles.shape
    effects, freedom, floor = np.full((*shape, 2), np.nan), np.ones(shape), np.zeros(shape)

    def begin(words: np.ndarray) -> int:
        cells, inside = shuffler.advance(words, most), tally.side[words]
        floor[words] = counting_p(cells, labels, inside, chosen=not each_side)
        effects[words], freedom[words] = signal.effects(cells, labels, inside), _freedom(cells, labels, inside)
        return len(words)

    # Words laid out together go on as long as the slowest, so they stop early and the open ones are laid out anew.
    most = max(FIRST_SHUFFLES if shuffler.together == 1 else 0, options.null_shuffles)
    most = min(most, options.n_permutations or most)
    with progress_bar("Testing", len(keys), "words") as bar:
        first_batches = word_batches(signal, np.arange(len(keys)), BATCH_CELLS, shuffler.together)
        for done in in_threads(begin, first_batches, options.workers):
            bar.update(done)
    effects[..., 1] *= np.sqrt(labels.design_effect)
    floor = np.fmax(floor, _p_of_min_effect(effects, freedom, options.min_effect))

    tested = ~np.isnan(tally.statistic)
    tests, least, others = family or Family(int(tested.sum()), np.zeros(len(keys)), np.zeros(0))
    floor = np.maximum(floor, least[:, None])
    with progress_bar("Refining", None, "shuffles") as bar:
        while (is_open := tested & (tally.exceedances < ENOUGH) & (floor < ENOUGH / most)).any():
            ranks = is_open.sum() + np.sum(others < ENOUGH / most)
            wanted = options.n_permutations or (
                each_side(tested, is_open) if each_side else _shuffles_needed(tests, ranks, options.fdr)
            )
            open_words = np.flatnonzero(is_open.any(1) & (wanted > most))
            if not len(open_words):
                break
            more = int(np.broadcast_to(wanted, len(keys))[open_words].max()) - most
            more = min(max(more, 0 if options.n_permutations else most // 4), 3 * most)
            more = min(more, max(FIRST_SHUFFLES, 8 * BATCH_WORK // int(signal.sizes[open_words].max())))
            for done in shuffler.refine(open_words, most, most + more):
                bar.update(done)
            most += more
        if not each_side and not options.n_permutations:
            for done in _settle_close_calls(shuffler, Family(tests, floor[:, 0], others), options.fdr):
                bar.update(done)

    columns = (
        tally.statistic,
        tally.side,
        np.maximum(_p_values(tally), floor),
        effects[..., 0],
        effects[..., 1],
        freedom,
    )
    return Outcome(tally.null, *(column.ravel() for column in columns))


def _p_values(tally: Tally) -> np.ndarray:
    """Besag and Clifford's for a test that stopped early, and the usual one for the others."""
    stopped = tally.exceedances >= tally.enough
    p = np.where(stopped, tally.exceedances, tally.exceedances + 1) / np.where(
        stopped, tally.shuffles, tally.shuffles + 1
    )
    return np.where(np.isnan(tally.statistic), 1, p)


def _settle_close_calls(shuffler: Shuffler, family: Family, fdr: float) -> Iterator[int]:
    """Shuffle on where another seed might put a word on the other side of the threshold."""
    tally, (tests, floor, others) = shuffler.tally, family
    shuffles, exceedances = tally.shuffles[:, 0], tally.exceedances[:, 0]
    most = 0
    while True:
        p = np.sort(np.r_[np.maximum(_p_values(tally)[:, 0], floor), others])
        ranks = np.arange(1, len(p) + 1)
        threshold = fdr * ranks[p <= fdr * ranks / tests].max(initial=1) / tests
        expected, last = threshold * shuffles, min(int(CLOSE_EXCEEDANCES / threshold), MOST_CLOSE_SHUFFLES)
        close = np.flatnonzero(
            (np.abs(exceedances - expected) < DOUBT * np.sqrt(expected))
            & (expected >= ENOUGH / 2)
            & (floor <= threshold)
            & (shuffles < last)
        )
        if not len(close) or most >= last:
            return
        done = int(shuffles[close].min())
        most = min(2 * max(most, int(shuffles[close].max())), last)
        tally.enough[close] = most + 1
        yield from shuffler.refine(close, done, most)


def _freedom(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """One less than the units on the smaller side of each contrast."""
    sizes = np.diff(cells.starts)
    pairs = np.repeat(np.arange(len(sizes)) * labels.sides, sizes) + labels.side[cells.units]
    members = np.bincount(pairs, minlength=len(sizes) * labels.sides).reshape(len(sizes), -1)
    within = np.take_along_axis(members, inside, 1)
    return np.maximum(np.minimum(within, sizes[:, None] - within) - 1, 1)


def _shuffles_needed(tests: int, still_open: int, fdr: float) -> int:
    """Shuffles after which every word still open is on the list, however its further shuffles would fall.

    An open word's p-value is at most ENOUGH / shuffles, which Benjamini and Hochberg's rule then
    accepts for them all. So the list is the one that shuffling without limit would give.
    """
    needed = ENOUGH / (fdr * still_open)
    return int(np.ceil(max(needed * tests, min(needed * MIN_TESTS, MOST_CHEAP_SHUFFLES), FIRST_SHUFFLES)))


def _p_of_min_effect(effects: np.ndarray, freedom: np.ndarray, min_effect: float) -> np.ndarray:
    """The p-value of "the effect is at most min_effect", from its jackknife error."""
    if not min_effect:
        return np.zeros(freedom.shape)
    return stats.t.sf((effects[..., 0] - min_effect) / np.maximum(effects[..., 1], 1e-12), freedom)
