"""A word's uses, and their division into senses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...significance.design.design import Design
from ...significance.words.occurrences import Grouped
from ...support.ragged import bounds_of

FEWEST_EACH = 10  # uses that a unit may always give to an even sample


class Uses(NamedTuple):
    """Each unit's uses are adjacent, and the units are in the design's order."""

    tokens: np.ndarray  # positions in the corpus
    rows: np.ndarray
    units: np.ndarray
    counts: np.ndarray  # how often each row occurred

    @classmethod
    def at(cls, design: Design, tokens: np.ndarray) -> "Uses":
        contents = design.corpus.contents
        rows = contents.rows_of(tokens)
        counts = np.ones(len(rows), np.int64) if contents.count is None else contents.count[rows]
        return cls(tokens, rows, design.row_unit[rows], counts)

    def take(self, chosen: np.ndarray) -> "Uses":
        return Uses(*(values[chosen] for values in self))

    def grouped(self) -> Grouped:
        units, sizes = np.unique(self.units, return_counts=True)
        counts = self.counts.astype(np.float32)
        return Grouped(np.array([0, len(units)]), units, bounds_of(sizes), self.rows, self.tokens, counts)

    def even_sample(self, size: int) -> np.ndarray:
        """The places of up to ``size`` uses, taken from the units in turn. None gives far more than a usual one."""
        _, first, unit, each = np.unique(self.units, return_index=True, return_inverse=True, return_counts=True)
        # Multiples of the golden ratio spread a unit's first turns over all of its text.
        turn = np.empty(len(unit), np.int64)
        place = np.arange(len(unit)) - first[unit]
        turn[np.lexsort((place * 0.6180339887 % 1, unit))] = place
        allowed = np.count_nonzero(turn < max(FEWEST_EACH, 2 * np.median(each)))
        return np.sort(np.argsort(turn, kind="stable")[: min(size, allowed)])


class Division(NamedTuple):
    """A word's uses, each with its sense."""

    word: str
    uses: Uses
    codes: np.ndarray  # per use, its place in names
    names: list[str]
    kinds: list[str]  # of each name: sense, phrase or name

    def of(self, code: int) -> Uses:
        return self.uses.take(self.codes == code)

    def by_unit(self) -> tuple[np.ndarray, np.ndarray]:
        """The units that use the word, and each one's uses of each sense."""
        units, unit = np.unique(self.uses.units, return_inverse=True)
        width = len(self.names)
        counts = np.bincount(unit * width + self.codes, self.uses.counts, len(units) * width)
        return units, counts.reshape(-1, width)

    def renamed(self, names: Sequence[str]) -> "Division":
        """With a new name for each sense. Those that get one name become one, of the first one's kind."""
        kept = list(dict.fromkeys(names))
        kinds = [self.kinds[names.index(name)] for name in kept]
        codes = np.array([kept.index(name) for name in names])[self.codes]
        return Division(self.word, self.uses, codes, kept, kinds)
