"""What a test compares and what it shuffles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...corpus.columns import MISSING, Label, totals_by
from ...corpus.contents import count_words
from ...corpus.corpus import Corpus, as_list
from ...corpus.sides import choose_sides, side_of_rows
from ...errors import InputError, listing
from ...support.ragged import bounds_of, combine
from .confounds import Imbalance, find_imbalances, least_p
from .content_order import rows_in_order, text_keys, unit_keys
from .duplicates import find_copies
from .stand_in import StandIn
from .units import assign_units

MIN_UNITS = 3  # on each side; an effect has no interval with fewer


@dataclass(frozen=True)
class Design:
    """Units are numbered by a hash of their text, so the first few of any set are a sample that ignores the labels."""

    corpus: Corpus
    sides: list[Label]  # two regions, a region and the rest, or every region
    regions: list[list[Label]]  # of each side
    unit: str
    strata: list[str]
    row_unit: np.ndarray  # -1 for rows that take no part
    unit_side: np.ndarray
    unit_stratum: np.ndarray
    unit_notes: list[str]  # what was set aside or assumed in making the units
    stand_in: StandIn | None  # for authors, where they are not known
    set_aside: np.ndarray  # the sides' rows that take no part

    @property
    def named(self) -> list[Label | None]:
        """The arguments ``a`` and ``b`` that give these sides."""
        alone = [members[0] if len(members) == 1 else None for members in self.regions]
        return alone if len(alone) == 2 else [None, None]

    @cached_property
    def imbalances(self) -> list[Imbalance]:
        """Looked for only where there are no strata."""
        rows, bounds = self.rows_by_unit
        present = np.flatnonzero(np.diff(bounds))
        if self.strata or not len(present):
            return []
        return find_imbalances(self.corpus, self.unit, rows[bounds[present]], self.unit_side[present])

    @property
    def notes(self) -> list[str]:
        return self.unit_notes + [imbalance.note for imbalance in self.imbalances]

    @cached_property
    def rows_by_unit(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that take part, unit by unit, and where each unit's rows start."""
        bounds = bounds_of(totals_by(self.row_unit, None, len(self.unit_side)))
        return rows_in_order(self.corpus, self.row_unit, bounds), bounds

    @cached_property
    def unit_sizes(self) -> np.ndarray:
        return totals_by(self.row_unit, self.corpus.text_sizes(), len(self.unit_side))

    @cached_property
    def word_counts(self) -> np.ndarray:
        """Uses of each word in the rows that take part."""
        return count_words(self.corpus.contents, self.corpus.contents.count, self.rows_by_unit[0])

    @property
    def side_tokens(self) -> np.ndarray:
        return totals_by(self.unit_side, self.unit_sizes, len(self.sides))

    @property
    def side_units(self) -> np.ndarray:
        return np.bincount(self.unit_side, minlength=len(self.sides))

    @property
    def design_effect(self) -> float:
        """How many times the variance that shuffling shows is allowed for: 1 where the units are independent."""
        return self.stand_in.design_effect if self.stand_in else 1.0

    def row_sides(self, unit_side: np.ndarray | None = None) -> np.ndarray:
        return np.append(self.unit_side if unit_side is None else unit_side, np.int32(MISSING))[self.row_unit]

    def shuffled(self, random: np.random.Generator) -> np.ndarray:
        """One shuffle of the units' sides within their strata, for all words at once."""
        shuffled = np.empty_like(self.unit_side)
        order = np.lexsort((random.random(len(shuffled)), self.unit_stratum))
        shuffled[np.argsort(self.unit_stratum, kind="stable")] = self.unit_side[order]
        return shuffled

    def compact(self) -> "Design":
        """Without the units that have no rows."""
        present = totals_by(self.row_unit, None, len(self.unit_side)) > 0
        row_unit = np.append(np.cumsum(present) - 1, -1).astype(np.int32)[self.row_unit]
        sides, strata = self.unit_side[present], self.unit_stratum[present]
        return replace(self, row_unit=row_unit, unit_side=sides, unit_stratum=strata)

    def least_p(self) -> float:
        return least_p(self.unit_stratum, self.unit_side)

    def check(self, fdr: float) -> None:
        if self.stand_in and self.stand_in.refusal:
            raise InputError(self.stand_in.refusal)
        more = "Give more texts, or split long ones" if self.unit in ("block", "text") else f"Add more {self.unit}s"
        units, fix = self.side_units, f"{more}, or merge regions (corpus.merge_regions, --merge)."
        if self.unit == "doc" and self.corpus.contents.read_from.get("doc") == "path":
            fix += (
                " Each file was read as one document. If each line is a text of its own, read them with "
                "format='lines' (--format lines)."
            )
        found = listing(f"{side} has {count:,}" for side, count in zip(self.sides, units, strict=True))
        if not testable_sides(units, MIN_UNITS).any():
            problem = f"too few {self.unit}s to test: {found}, and a side needs at least {MIN_UNITS}."
            raise InputError(" ".join([problem, fix, *self.notes]))
        if self.strata and self.least_p() == 1:
            strata = " and ".join(self.strata)
            raise InputError(
                f"the regions share no {strata}, so there is nothing to compare within one: a difference of region "
                f"cannot be told from a difference of {strata}. Use wider strata, or none."
            )
        if self.least_p() > fdr:
            within = f" within each {' and '.join(self.strata)}" if self.strata else ""
            if self.strata:
                fix += " Or use wider strata."
            raise InputError(
                f"too few {self.unit}s for any word ever to be significant ({found}): shuffling them{within} cannot "
                f"give a p-value below {self.least_p():.2g}, and fdr is {fdr}. {fix}"
            )


def testable_sides(units: np.ndarray, least: int) -> np.ndarray:
    """Which sides (on the last axis) have enough units, and enough left to be compared with."""
    return (units >= least) & (units.sum(-1, keepdims=True) - units >= least)


def make_design(
    corpus: Corpus,
    a: Label | None = None,
    b: Label | None = None,
    unit: str | None = None,
    strata: str | Sequence[str] = (),
    keep_copies: bool = False,
) -> Design:
    sides, regions = choose_sides(corpus.regions, a, b, "corpus")
    row_side = side_of_rows(corpus, regions)
    strata = as_list(strata or ())
    row_stratum = combine(np.zeros(len(corpus), np.int8), *(corpus.column(name).codes for name in strata))
    unit, row_unit, notes, stand_in = assign_units(corpus, unit, row_side, row_stratum)
    row_unit, unit_row, copies = _number_units(corpus, unit, row_unit, row_side, keep_copies)
    if copies:
        notes.append(f"Set aside {copies:,} texts that copy another {unit}'s, apart from handles, links and digits.")
    unit_side, unit_stratum = row_side[unit_row], row_stratum[unit_row]
    if strata and (alone := (pd.Series(unit_side).groupby(unit_stratum).transform("nunique") == 1).sum()):
        notes.append(f"{alone:,} {unit}s are in strata with just one region, and add nothing to the test.")
    set_aside = np.flatnonzero((row_side >= 0) & (row_unit < 0))
    return Design(corpus, sides, regions, unit, strata, row_unit, unit_side, unit_stratum, notes, stand_in, set_aside)


def whole_corpus(corpus: Corpus) -> Design:
    """All texts as one side, for learning about words without any label. A text with no author is its own unit."""
    nowhere, row_unit, unit = np.zeros(len(corpus), np.int8), np.arange(len(corpus), dtype=np.int32), "text"
    if "author" in corpus.contents.columns:
        authors, unit = corpus.column("author"), "author"
        row_unit = np.where(authors.codes == MISSING, row_unit + len(authors.labels), authors.codes)
    row_unit, unit_row, _ = _number_units(corpus, unit, row_unit, nowhere, keep_copies=False)
    zeros = nowhere[unit_row]
    return Design(corpus, ["all"], [corpus.regions], unit, [], row_unit, zeros, zeros, [], None, unit_row[:0])


def _number_units(
    corpus: Corpus, unit: str, row_unit: np.ndarray, row_side: np.ndarray, keep_copies: bool
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each row's unit in its final numbering, a row of each unit, and how many copies were set aside."""
    keys, copies = unit_keys(text_keys(corpus), row_unit, row_side), np.zeros(0, np.int64)
    # An n-gram is listed again for each year on purpose.
    if not keep_copies and not (corpus.contents.count is not None and unit not in ("author", "doc")):
        copies = find_copies(corpus, row_unit, keys)
        row_unit[copies] = MISSING
    present = np.flatnonzero(totals_by(row_unit))
    numbers = np.full(len(keys) + 1, MISSING, np.int32)
    numbers[present[np.argsort(keys[present])]] = np.arange(len(present))
    row_unit = numbers[row_unit]
    unit_row = np.zeros(len(present) + 1, np.int64)
    unit_row[row_unit] = np.arange(len(row_unit), dtype=np.int32)
    return row_unit, unit_row[:-1], len(copies)
