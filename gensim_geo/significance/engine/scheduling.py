"""Sharing the shuffles among threads, so that their number changes no result."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from ...support.runtime import in_threads
from ...support.simd import LANES
from ..options import Options
from .cells import Cells, Labels
from .shuffling import ENOUGH, Tally, permute
from .signal import BATCH_CELLS, Signal, word_batches

LEGS = 16  # into which a round for few words is cut
FEW_TOGETHER, FEW_ALONE = 64, 3  # words that are laid out together, or each on its own
BATCH_WORK = 1 << 27  # cells times shuffles: a fraction of a second, so that Ctrl-C is soon heard


class Shuffler:
    """The shuffles of all the words. ``keys`` name their random streams."""

    def __init__(self, signal: Signal, labels: Labels, keys: Sequence[str], options: Options, each_side: bool) -> None:
        self.signal, self.labels, self.workers = signal, labels, options.workers
        self.together = LANES if signal.same_units and not each_side else 1
        shape = len(keys), labels.sides if each_side else 1
        shuffles, exceedances = np.zeros((2, *shape), np.int64)
        null = np.zeros((len(keys), 0 if each_side else options.null_shuffles), np.float32)
        self.tally = Tally(
            np.full(shape, np.nan), shuffles + np.arange(shape[1]), shuffles, exceedances, shuffles + ENOUGH, null
        )
        names = np.array([zlib.crc32(key.encode()) if self.together == 1 else 0 for key in keys], np.uint64)
        self.streams = names << np.uint64(32) ^ np.random.SeedSequence(options.seed).generate_state(1, np.uint64)

    def part(self, words: np.ndarray) -> Tally:
        return Tally(*(array[words] for array in self.tally))

    def shuffle(self, words: np.ndarray, cells: Cells, part: Tally, most: int) -> Tally:
        seeds = self.streams[words] + np.uint64(most)
        permute(cells, self.labels, self.signal.by_residuals, self.together, seeds, most, part)
        return part

    def keep(self, words: np.ndarray, part: Tally) -> None:
        for array, values in zip(self.tally, part, strict=True):
            array[words] = values

    def advance(self, words: np.ndarray, most: int) -> Cells:
        cells = self.signal.cells(words)
        self.keep(words, self.shuffle(words, cells, self.part(words), most))
        return cells

    def refine(self, words: np.ndarray, done: int, most: int) -> Iterator[int]:
        """Take the words from ``done`` shuffles to ``most``, and report the shuffles as they are made."""
        part = self.part(words)
        level = (part.shuffles[part.exceedances < part.enough] == done).all()
        if level and len(words) <= (FEW_TOGETHER if self.together > 1 else FEW_ALONE):
            yield from self._in_legs(words, done, most)
            return
        most_cells = min(BATCH_CELLS, BATCH_WORK // (most - done), int(self.signal.sizes[words].sum()) // 16)
        parts = word_batches(self.signal, words, most_cells, self.together)
        for cells in in_threads(partial(self.advance, most=most), parts, self.workers):
            yield (most - done) * (len(cells.starts) - 1)

    def _in_legs(self, words: np.ndarray, done: int, most: int) -> Iterator[int]:
        """Too few layouts to share among threads, so share their shuffles. The tally is as if the legs ran in turn."""
        cells, before = self.signal.cells(words), self.part(words)
        legs = list(pairwise(np.unique(np.linspace(done, most, LEGS + 1).astype(int)).tolist()))

        def alone(leg: tuple[int, int]) -> np.ndarray:
            fresh = Tally(*map(np.copy, before))
            fresh.shuffles[:] = leg[0]
            return self.shuffle(words, cells, fresh, leg[1]).exceedances - before.exceedances

        for (start, stop), found in zip(legs, in_threads(alone, legs, self.workers), strict=True):
            part = self.part(words)
            going = part.exceedances < part.enough
            if not going.any():
                return
            if (part.exceedances + found >= part.enough)[going].any():  # only a replay can tell at which shuffle
                self.shuffle(words, cells, part, stop)
            else:
                part.shuffles[going], part.exceedances[going] = stop, (part.exceedances + found)[going]
            self.keep(words, part)
            yield (stop - start) * len(words)
