"""The differential vectors: a row for each (label, word) pair that occurs, and no others."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..corpus.columns import Label, find_label, label_key
from ..errors import UnknownKeyError, listing
from ..training.arrays import RowIndex, padded_zeros

FacetLabel = tuple[str, Label]  # "region" is a facet like any other
LabelUses = dict[int, tuple[np.ndarray, np.ndarray]]  # by a label's number: its words, and their counts
Facets = Mapping[str, Label] | None


def _union(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """As np.union1d, whose hash table is several times slower."""
    both = np.sort(np.concatenate([first, second]))
    return both[np.diff(both, prepend=-1) > 0]


class Differentials:
    """Rows are sorted by label and then by word, so each label's rows are one slice."""

    def __init__(self, size: int) -> None:
        self.labels: list[FacetLabel] = []
        self.starts = np.zeros(1, np.int64)  # of each label's rows
        self.words = np.zeros(0, np.int32)
        self.counts = np.zeros(0, np.int64)
        self.vectors = padded_zeros(0, size)

    def of_facet(self, facet: str) -> list[Label]:
        return [label for name, label in self.labels if name == facet]

    def find(self, facet: str, label: Label) -> int:
        labels = self.of_facet(facet)
        if not labels and facet != "region":
            facets = dict.fromkeys(name for name, _ in self.labels)
            raise UnknownKeyError(f"unknown facet {facet!r}. This model has: {listing(facets)}.")
        return self.labels.index((facet, labels[find_label(labels, label, facet, "model")]))

    def active(self, region: Label | None, facets: Facets = None) -> tuple[int, ...]:
        labels = ({} if region is None else {"region": region}) | dict(facets or {})
        return tuple(self.find(facet, label) for facet, label in labels.items())

    def numbers(self, facet: str, labels: Sequence[Label]) -> np.ndarray:
        """Each label's number here, or -1."""
        known = {label_key(label): number for number, (name, label) in enumerate(self.labels) if name == facet}
        return np.array([known.get(label_key(label), -1) for label in labels], np.int32)

    def rows(self, number: int) -> slice:
        return slice(self.starts[number], self.starts[number + 1])

    def among(self, number: int, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places in ``words`` of those that have a row under a label, and their rows."""
        own = self.words[self.rows(number)]
        at = np.searchsorted(own, words.astype(own.dtype))
        places = np.flatnonzero(at < len(own))
        places = places[own[at[places]] == words[places]]
        return places, self.starts[number] + at[places]

    def summed(self, main: np.ndarray, active: tuple[int, ...], words: np.ndarray) -> np.ndarray:
        """These words' main vectors, plus their differentials under the active labels."""
        vectors = main[words]
        for number in active:
            places, rows = self.among(number, words)
            vectors[places] += self.vectors[rows, : main.shape[1]]
        return vectors

    def word_counts(self, number: int, vocabulary: int) -> np.ndarray:
        counts = np.zeros(vocabulary, np.int64)
        counts[self.words[self.rows(number)]] = self.counts[self.rows(number)]
        return counts

    def add(self, seen: LabelUses, count_again: bool, check_fits: Callable[[int], None]) -> None:
        """Make a row of zeros for each new pair."""
        old_labels, nothing = len(self.starts) - 1, (np.zeros(0, np.int32), np.zeros(0, np.int64))
        olds = [self.rows(number) if number < old_labels else slice(0, 0) for number in range(len(self.labels))]
        words = [_union(self.words[old], seen.get(number, nothing)[0]) for number, old in enumerate(olds)]
        starts = np.cumsum([0, *map(len, words)])
        grown = starts[-1] > len(self.words)
        check_fits(int(starts[-1]) * grown)
        vectors = padded_zeros(starts[-1], self.vectors.shape[1]) if grown else self.vectors
        if grown:
            vectors.fill(0)  # a page that is read before it is written costs two faults
        counts = np.zeros(starts[-1], np.int64)
        for number, old in enumerate(olds):
            moved = starts[number] + np.searchsorted(words[number], self.words[old])
            counts[moved] = self.counts[old]
            if grown:
                vectors[moved] = self.vectors[old]
            new_words, new_counts = seen.get(number, nothing)
            rows = starts[number] + np.searchsorted(words[number], new_words)
            counts[rows] += new_counts * (count_again | (counts[rows] == 0))
        self.words = np.concatenate([nothing[0], *words]).astype(np.int32)
        self.starts, self.counts, self.vectors = starts, counts, vectors

    def index(self, vocabulary: int) -> RowIndex:
        blocks = np.zeros((len(self.labels) * vocabulary // 32 + 1, 2), np.uint32)
        for number in range(len(self.starts) - 1):
            pairs = number * vocabulary + self.words[self.rows(number)].astype(np.int64)
            np.add.at(blocks[:, 0], pairs >> 5, (1 << (pairs & 31)).astype(np.uint32))
        blocks[1:, 1] = np.cumsum(np.bitwise_count(blocks[:-1, 0]))
        return RowIndex(blocks, vocabulary)
