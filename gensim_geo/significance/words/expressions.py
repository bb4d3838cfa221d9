"""Names and fixed phrases among a word's uses. Neither is found from labels, so a test of the other uses is valid."""

from typing import NamedTuple

import numpy as np

from ...annotation.names import names_in
from ...corpus.corpus import Corpus
from ...support.runtime import kernel
from .occurrences import Grouped

REACH = 2  # words between which a phrase is looked for
# A partner makes a phrase if it stands at one distance in this share of the word's uses, and is so many times commoner
# there than elsewhere, in the texts of so many units.
LEAST_SHARE, LEAST_LIFT, LEAST_UNITS = 0.05, 30, 3
LONGEST = 3  # words to each side in the wording of a phrase
AGREEMENT = 0.6  # of a phrase's uses that must share a word for it to be in the wording
FREE = 0
_DISTANCES = 2 * REACH + 1


class Expressions(NamedTuple):
    """Per use."""

    keys: np.ndarray  # FREE, or a number that one word's uses in one name or phrase share
    in_name: np.ndarray

    @property
    def free(self) -> np.ndarray:
        return self.keys == FREE


def find_expressions(corpus: Corpus, uses: Grouped) -> Expressions:
    """Each word's phrases are found in its own sample, so that must be of all sides together."""
    tokens, keys = corpus.contents.tokens, np.zeros(len(uses.tokens), np.int64)
    _find_phrases(tokens, corpus.contents.offsets, corpus.word_counts, uses, uses.weights(), keys)
    in_name, steps = names_in(corpus).find(uses.rows, uses.tokens)
    named = in_name & ((steps != 0) | (keys == FREE))
    keys[named] = tokens[uses.tokens[named] + steps[named]].astype(np.int64) * _DISTANCES + steps[named] + REACH + 1
    return Expressions(keys, in_name)


@kernel
def _find_phrases(
    tokens: np.ndarray, offsets: np.ndarray, counts: np.ndarray, uses: Grouped, weights: np.ndarray, keys: np.ndarray
) -> None:
    """A use with several partners goes with the one that binds most strongly."""
    mass, units, last_cell = np.zeros(len(counts)), np.zeros(len(counts), np.int32), np.zeros(len(counts), np.int32)
    partners, strengths, total = np.empty((_DISTANCES, len(keys)), np.int32), np.zeros(len(keys)), counts.sum()
    for use in range(len(keys)):
        start, stop = offsets[uses.rows[use]], offsets[uses.rows[use] + 1]
        for place in range(_DISTANCES):
            at = uses.tokens[use] + place - REACH
            partners[place, use] = tokens[at] if start <= at < stop and place != REACH else -1
    for word in range(len(uses.starts) - 1):
        first, last = uses.bounds[uses.starts[word]], uses.bounds[uses.starts[word + 1]]
        whole = weights[first:last].sum()
        for place, near in enumerate(partners):
            for cell in range(uses.starts[word], uses.starts[word + 1]):
                for use in range(uses.bounds[cell], uses.bounds[cell + 1]):
                    if near[use] >= 0:
                        mass[near[use]] += weights[use]
                        units[near[use]] += last_cell[near[use]] != cell + 1
                        last_cell[near[use]] = cell + 1
            for use in range(first, last):
                partner = near[use]
                if partner >= 0 and mass[partner] >= LEAST_SHARE * whole and units[partner] >= LEAST_UNITS:
                    share = mass[partner] / whole
                    lift = share * total / counts[partner]
                    if lift >= LEAST_LIFT and share * np.log(lift) > strengths[use]:
                        strengths[use], keys[use] = share * np.log(lift), np.int64(partner) * _DISTANCES + place + 1
            for partner in near[first:last]:
                if partner >= 0:
                    mass[partner] = units[partner] = last_cell[partner] = 0


def wording(corpus: Corpus, uses: Grouped, members: np.ndarray, key: int, is_name: bool) -> str:
    """The words that the uses of one expression share. ``members`` are their places in ``uses``.

    Only words that several units have there are given, so that no one person's text is quoted.
    """
    contents, weights = corpus.contents, uses.weights()[members]
    rows, positions, cells = uses.rows[members], uses.tokens[members], np.searchsorted(uses.bounds, members, "right")
    partner_at = (key - 1) % _DISTANCES - REACH

    def usual_word(distance: int) -> str | None:
        at = positions + distance
        inside = np.flatnonzero((at >= contents.offsets[rows]) & (at < contents.offsets[rows + 1]))
        if not len(inside):
            return None
        codes = np.unique(contents.tokens[at[inside]], return_inverse=True)[1]
        best = np.bincount(codes, weights[inside]).argmax()
        agreeing = inside[codes == best]
        if distance and (
            weights[agreeing].sum() < AGREEMENT * weights.sum() or len(set(cells[agreeing])) < LEAST_UNITS
        ):
            return None
        return _as_written(corpus, rows[agreeing], at[agreeing])

    def outwards(direction: int) -> list[str]:
        words = []
        for step in range(1, LONGEST + 1):
            word = usual_word(direction * step)
            if word is None and step >= direction * partner_at:
                break
            words.append(word or "…")
        return words

    words = [*reversed(outwards(-1)), usual_word(0) or "", *outwards(1)]
    capitals = [place for place, word in enumerate(words) if word[:1].isupper() and word != "I"]
    return " ".join(words[capitals[0] : capitals[-1] + 1] if is_name and capitals else words).strip("… ")


def _as_written(corpus: Corpus, rows: np.ndarray, positions: np.ndarray) -> str:
    """The word at these positions, with its capitals if it mostly has them."""
    word, written = corpus.words[corpus.contents.tokens[positions[0]]], corpus.contents.written
    if written is None or written.capitals[positions].mean() < AGREEMENT:
        return word
    use = written.capitals[positions].argmax()
    start, stop = written.bounds[rows[use]] + written.spans[positions[use]]
    spelling = written.data[start:stop].tobytes().decode(errors="ignore")
    return spelling if spelling.lower() == word else word[:1].upper() + word[1:]
