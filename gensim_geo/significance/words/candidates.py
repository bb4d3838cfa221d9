"""Which words a test takes up, why it skips the others, and how much each side uses them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...corpus.contents import fetch_ahead, slots_of
from ...corpus.privacy import is_private
from ...corpus.sides import side_of_rows
from ...errors import InputError, listing
from ...support.memory import check_fits
from ...support.runtime import inner_kernel, kernel
from ..design.design import Design, testable_sides
from ..options import Options


class UnitTexts(NamedTuple):
    """A design's texts, unit by unit, as kernels take them."""

    tokens: np.ndarray
    offsets: np.ndarray
    weights: np.ndarray  # each row's count
    rows: np.ndarray
    bounds: np.ndarray  # of each unit in rows


@inner_kernel
def row_at(texts: UnitTexts, place: int) -> int:
    fetch_ahead(texts.tokens, texts.offsets, texts.rows, place)
    return texts.rows[place]


def unit_texts(design: Design) -> UnitTexts:
    contents = design.corpus.contents
    count = np.broadcast_to(np.int64(1), len(design.corpus)) if contents.count is None else contents.count
    return UnitTexts(contents.tokens, contents.offsets, count, *design.rows_by_unit)


@dataclass
class Candidates:
    names: list[str]
    ids: np.ndarray  # in the corpus
    counts: np.ndarray  # word by side, as in the corpus
    set_aside: np.ndarray  # the part of those counts that is in texts that take no part
    units: np.ndarray  # word by side: how many use it
    capitalised: np.ndarray  # share of uses
    skipped: dict[str, str]

    def keep(self, kept: np.ndarray, reason: str) -> "Candidates":
        skipped = self.skipped | {self.names[word]: reason for word in np.flatnonzero(~kept)}
        names = [self.names[word] for word in np.flatnonzero(kept)]
        ids, counts, aside, units = self.ids[kept], self.counts[kept], self.set_aside[kept], self.units[kept]
        return Candidates(names, ids, counts, aside, units, self.capitalised[kept], skipped)

    def shared(self, design: Design, least: int) -> "Candidates":
        reason = f"fewer than {least} {design.unit}s use it on one side"
        return self.keep(np.any(testable_sides(self.units, least), axis=1), reason).required()

    def required(self) -> "Candidates":
        if not self.names:
            reasons = listing((f"{word}: {reason}" for word, reason in self.skipped.items()), 3)
            raise InputError(f"no word can be tested ({reasons}). Give more text, or lower min_count (--min-count).")
        return self


def find_candidates(design: Design, options: Options) -> Candidates:
    corpus, skipped = design.corpus, {}
    named = dict(enumerate(corpus.words)) if options.words is None else {}
    for word in options.words or ():
        index = corpus.look_up(word)
        if index < 0 or index in named:
            skipped[word] = "it is not in the corpus" if index < 0 else f"it is the same word as {named[index]!r}"
        else:
            named[index] = word
    common = (design.word_counts >= options.least_count).tolist()
    reason = f"it has fewer than {options.least_count} uses"
    skipped |= {word: reason for index, word in named.items() if not common[index]}
    named = {index: word for index, word in named.items() if common[index]}
    if options.words is None:  # lists of words can hold addresses, which no table may show unasked
        private = {index: word for index, word in named.items() if is_private(word)}
        skipped |= dict.fromkeys(private.values(), "it is a handle, a link or an address")
        named = {index: word for index, word in named.items() if index not in private}
    return count_uses(design, named, skipped)


def count_uses(design: Design, named: dict[int, str], skipped: dict[str, str]) -> Candidates:
    ids = np.array(list(named), np.int64)
    return _counted(design, list(named.values()), ids, [slots_of(ids, len(design.corpus.words))], skipped)


def count_sets(design: Design, sets: dict[str, list[int]], skipped: dict[str, str]) -> Candidates:
    """Count each set as one word. Only sets that share a word need another pass over the corpus."""
    passes: list[np.ndarray] = []
    for slot, members in enumerate(sets.values()):
        slots = next((slots for slots in passes if (slots[members] < 0).all()), None)
        if slots is None:
            passes.append(slots := np.full(len(design.corpus.words), -1, np.int32))
        slots[members] = slot
    return _counted(design, list(sets), np.array([members[0] for members in sets.values()], np.int64), passes, skipped)


def _counted(
    design: Design, names: list[str], ids: np.ndarray, passes: list[np.ndarray], skipped: dict[str, str]
) -> Candidates:
    corpus, shape = design.corpus, (len(design.sides), len(ids))
    check_fits(32 * shape[0] * shape[1], "counting words by region", "Raise min_count, or merge regions.")
    counts, units, capitals = np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(len(ids))
    written = corpus.contents.written
    flags = np.zeros(0, bool) if written is None else written.capitals
    aside, aside_sides = np.zeros(shape, np.int64), side_of_rows(corpus, design.regions)[design.set_aside]
    alone = unit_texts(design)._replace(rows=design.set_aside, bounds=np.arange(len(aside_sides) + 1))
    for slots in passes:
        _count(alone, slots, aside_sides.astype(design.unit_side.dtype), flags, (aside, units.copy(), capitals))
        _count(unit_texts(design), slots, design.unit_side, flags, (counts, units, capitals))
    counts += aside
    share = capitals / np.maximum(counts.sum(0), 1)
    if written is None:
        share = np.array([corpus.words[index][:1].isupper() for index in ids], float)
    return Candidates(names, ids, counts.T, aside.T, units.T, share, skipped)


@kernel
def _count(
    texts: UnitTexts, slots: np.ndarray, unit_side: np.ndarray, flags: np.ndarray, out: tuple[np.ndarray, ...]
) -> None:
    counts, units, capitals = out
    last_unit = np.full(len(capitals), -1, np.int32)
    for unit, side in enumerate(unit_side):
        for place in range(texts.bounds[unit], texts.bounds[unit + 1]):
            row = row_at(texts, place)
            fetch_ahead(flags, texts.offsets, texts.rows, place)
            for at in range(texts.offsets[row], texts.offsets[row + 1]):
                slot = slots[texts.tokens[at]]
                if slot >= 0:
                    counts[side, slot] += texts.weights[row]
                    units[side, slot] += last_unit[slot] != unit
                    last_unit[slot] = unit
                    if len(flags) and flags[at]:
                        capitals[slot] += texts.weights[row]
