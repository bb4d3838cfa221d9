"""A sample of each word's uses, grouped by unit. It depends on neither the labels nor the order of the rows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from ...corpus.contents import count_words, slots_of
from ...support.ragged import batches, bounds_of, close_gaps, gather
from ...support.random_streams import FIXED_SEED, draw
from ...support.runtime import in_threads, kernel
from ...support.storage import scratch_array
from ..design.design import Design
from ..options import Options
from .candidates import Candidates, UnitTexts, row_at, unit_texts

MAX_UNITS = 1000
MOST_UNITS = 20_000
UNITS_FOR_SMALL_SIDE = 20  # that a sample should be expected to hold
AUTHOR_SHARE = 0.25  # how alike two uses by one unit are taken to be
_Limits = tuple[int, np.ndarray]  # units for a word, and by word the uses from a unit
_BATCH_USES = 1 << 14

Part = TypeVar("Part")


class Occurrences(NamedTuple):
    starts: np.ndarray  # of each word's uses
    uses: np.ndarray  # per use, its row and its position in that row; each unit's are adjacent

    def of(self, words: np.ndarray) -> "Occurrences":
        sizes = self.starts[words + 1] - self.starts[words]
        return Occurrences(bounds_of(sizes), gather(self.uses, self.starts, words))

    def where(self, kept: np.ndarray) -> "Occurrences":
        return Occurrences(bounds_of(kept)[self.starts], self.uses[kept])


class Grouped(NamedTuple):
    """Some words' uses, cut into cells."""

    starts: np.ndarray  # of each word's cells
    units: np.ndarray  # per cell
    bounds: np.ndarray  # of each cell's uses
    rows: np.ndarray  # per use
    tokens: np.ndarray  # position in the corpus
    counts: np.ndarray

    def totals(self) -> np.ndarray:
        """The uses in each cell."""
        return np.add.reduceat(self.counts, self.bounds[:-1])

    def weights(self) -> np.ndarray:
        """Each use's part of its unit's weight."""
        totals = self.totals()
        return self.counts * np.repeat(unit_weights(totals) / totals, np.diff(self.bounds))


def unit_weights(uses: np.ndarray) -> np.ndarray:
    """A weight that levels off with a unit's uses, so that no unit counts for many."""
    return (uses / (1 + AUTHOR_SHARE * uses)).astype(np.float32)


def uses_per_unit(units: np.ndarray, least: int = 5, in_all: int = 3200) -> np.ndarray:
    """More uses of a common word would add little power, and let the test see its neighbours' spellings."""
    return np.maximum(least, in_all // np.maximum(units, 1))


def unit_cap(design: Design, options: Options) -> int:
    """Sides' sizes are the same under every shuffle, so the cap may depend on them."""
    units = design.side_units
    small = units.min() if len(units) == 2 else np.median(units)
    return options.max_units or int(np.clip(UNITS_FOR_SMALL_SIDE * units.sum() / max(small, 1), MAX_UNITS, MOST_UNITS))


def sample_uses(
    design: Design, ids: np.ndarray, most_units: int, most_uses: np.ndarray, seed: int = FIXED_SEED
) -> Occurrences:
    """For each word, up to ``most_uses[word]`` random uses from each of the first ``most_units`` that have any."""
    texts, slots = unit_texts(design), slots_of(ids, len(design.corpus.words))
    state, limits = np.random.default_rng(seed).integers(2**63, dtype=np.uint64), (most_units, most_uses)
    contents = design.corpus.contents
    found = design.word_counts if contents.count is None else count_words(contents, rows=texts.rows)
    room = bounds_of(np.minimum(found[ids], min(most_units, len(design.unit_side)) * most_uses))
    uses, ends = scratch_array(2 * int(room[-1]), np.uint32, busy=True).reshape(-1, 2), room[:-1].copy()
    _sample(texts, slots, limits, state, ends, uses)
    return Occurrences(bounds_of(ends - room[:-1]), close_gaps(uses, room[:-1], ends))


@kernel
def _sample(
    texts: UnitTexts, slots: np.ndarray, limits: _Limits, state: np.uint64, ends: np.ndarray, uses: np.ndarray
) -> None:
    """Record each use taken at its word's place in ``ends``, and advance that."""
    most_units, most_uses = limits
    progress = np.zeros((len(ends), 4), np.int64)  # last unit + 1, units, uses seen in that unit, where its cell starts
    for unit in range(len(texts.bounds) - 1):
        for text in range(texts.bounds[unit], texts.bounds[unit + 1]):
            row = row_at(texts, text)
            for at in range(texts.offsets[row], texts.offsets[row + 1]):
                slot = slots[texts.tokens[at]]
                if slot < 0:
                    continue
                if progress[slot, 0] != unit + 1:
                    if progress[slot, 1] == most_units:
                        slots[texts.tokens[at]] = -1
                        continue
                    progress[slot, 0], progress[slot, 2], progress[slot, 3] = unit + 1, 0, ends[slot]
                    progress[slot, 1] += 1
                place = progress[slot, 2]
                progress[slot, 2] += 1
                if place < most_uses[slot]:
                    ends[slot] += 1
                else:  # a reservoir; an edit elsewhere in the corpus does not change its draws
                    place = draw(state + np.uint64((at - texts.offsets[row]) << 32 | place))[1] * (place + 1) >> 32
                if place < most_uses[slot]:
                    uses[progress[slot, 3] + place, 0] = row
                    uses[progress[slot, 3] + place, 1] = at - texts.offsets[row]


def over_batches(
    design: Design, sample: Occurrences, work: Callable[[np.ndarray, Grouped], Part], workers: int
) -> Iterator[Part]:
    """Do some work on the sample, a few words at a time. It is given their places in the sample, and their uses."""

    def run(span: tuple[int, int]) -> Part:
        words = np.arange(*span)
        return work(words, group_by_unit(design, sample.of(words)))

    return in_threads(run, batches(sample.starts, _BATCH_USES), workers)


def sample_words(design: Design, words: Candidates, options: Options) -> Occurrences:
    """The uses on which words are tested."""
    cap = unit_cap(design, options)
    return sample_uses(design, words.ids, cap, uses_per_unit(np.minimum(words.units.sum(1), cap)))


def group_by_unit(design: Design, occurrences: Occurrences) -> Grouped:
    contents, rows = design.corpus.contents, occurrences.uses[:, 0].astype(np.int64)
    units = design.row_unit[rows]
    opens = np.ones(len(rows) + 1, bool)
    opens[1:-1] = units[1:] != units[:-1]
    opens[occurrences.starts] = True
    bounds = np.flatnonzero(opens)
    counts = np.ones(len(rows), np.float32) if contents.count is None else contents.count[rows].astype(np.float32)
    tokens = contents.offsets[rows] + occurrences.uses[:, 1]
    return Grouped(np.searchsorted(bounds, occurrences.starts), units[bounds[:-1]], bounds, rows, tokens, counts)
