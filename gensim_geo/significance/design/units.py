"""Units: the authors, documents or blocks whose labels are shuffled."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...corpus.columns import MISSING, totals_by
from ...corpus.corpus import Corpus
from ...errors import InputError
from ...support.ragged import combine
from ...support.random_streams import FIXED_SEED
from .stand_in import StandIn, stand_in_for_authors


class Units(NamedTuple):
    name: str
    of_row: np.ndarray  # -1 for rows that take no part
    notes: list[str]
    stand_in: StandIn | None = None  # for authors, where they are not known


def _default_unit(corpus: Corpus, row_side: np.ndarray) -> str:
    """The first of author and doc that is known for most of every side's text."""
    sizes = corpus.text_sizes()
    totals = totals_by(row_side, sizes)
    for name in ("author", "doc"):
        if name in corpus.contents.columns:
            known = totals_by(row_side, sizes * (corpus.column(name).codes != MISSING))
            if (known > totals / 2).all() if len(totals) == 2 else known.sum() > totals.sum() / 2:
                return name
    return "block"


def assign_units(corpus: Corpus, unit: str | None, row_side: np.ndarray, row_stratum: np.ndarray) -> Units:
    """A unit has one side and one stratum. With none named, it is the best that the corpus offers."""
    name, notes = unit or _default_unit(corpus, row_side), list[str]()
    used = (row_side >= 0) & (corpus.text_sizes() > 0)
    if not used.any():
        raise InputError("these regions have no words.")
    if name == "text":
        notes.append("Texts were shuffled one by one. The error rate holds only if no two share an author or a source.")
        return Units(name, np.where(used, np.arange(len(corpus)), -1), notes)
    if name == "block":
        if corpus.contents.count is not None:
            raise InputError(
                "rows with counts need a real unit to shuffle. Name one, such as unit='year' (--unit year)."
            )
        stand_in, blocks = stand_in_for_authors(corpus, np.flatnonzero(used), row_side, row_stratum, asked=bool(unit))
        return Units(name, blocks, [stand_in.note], stand_in)
    row_unit = _named_units(corpus, name, used, row_side, row_stratum, notes)
    if name != "doc" or unit is not None:
        return Units(name, row_unit, notes)
    stand_in, row_unit = stand_in_for_authors(corpus, np.flatnonzero(row_unit >= 0), row_side, row_stratum, row_unit)
    return Units(stand_in.unit, row_unit, [*notes, stand_in.note], stand_in)


def _named_units(
    corpus: Corpus, unit: str, used: np.ndarray, row_side: np.ndarray, row_stratum: np.ndarray, notes: list[str]
) -> np.ndarray:
    sizes, regions = corpus.text_sizes(), corpus.column("region").codes
    total = sizes[used].sum()
    codes = corpus.column(unit).codes
    nameless = used & (codes == MISSING)
    if nameless.any():
        lacking = "author, or a placeholder such as [deleted]" if unit == "author" else unit
        share = sizes[nameless].sum() / total
        notes.append(f"Set aside {nameless.sum():,} texts ({share:.1%} of the tokens) with no {lacking}.")
    rows = used & ~nameless
    # A year or a document number can recur in each region. An author is one person wherever they write.
    units = codes[rows] if unit == "author" else combine(codes[rows], regions[rows])
    kept = np.ones(len(units), bool)
    if any(_varies_within(units, labels[rows]) for labels in (row_side, row_stratum)):
        kept = _in_largest_part(units, combine(units, row_side[rows], row_stratum[rows]), sizes[rows])
        notes.append(
            f"{len(pd.unique(units[~kept])):,} {unit}s have text in several regions or strata. Each keeps the "
            f"largest part, which sets aside {sizes[rows][~kept].sum() / total:.1%} of the tokens."
        )
    row_unit = np.full(len(corpus), -1, np.int32)
    row_unit[rows] = np.where(kept, units, -1)
    return row_unit


def _varies_within(units: np.ndarray, labels: np.ndarray) -> bool:
    one_each = np.zeros(units.max(initial=0) + 1, labels.dtype)
    one_each[units] = labels
    return bool((one_each[units] != labels).any())


def _in_largest_part(units: np.ndarray, parts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    part_sizes = totals_by(parts, sizes)
    part_unit = np.zeros(len(part_sizes), np.int64)
    part_unit[parts] = units
    # Ties go by a fixed draw, so that they do not all fall to the first region.
    order = np.lexsort((np.random.default_rng(FIXED_SEED).random(len(part_sizes)), -part_sizes))
    largest = np.zeros(len(part_sizes), bool)
    largest[order[np.unique(part_unit[order], return_index=True)[1]]] = True
    return largest[parts]
