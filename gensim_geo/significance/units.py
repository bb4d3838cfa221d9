"""Units: the authors, documents or blocks whose labels are shuffled."""

import numpy as np
import pandas as pd

from ..corpus.columns import MISSING, totals_by
from ..corpus.contents import bounds_of
from ..corpus.corpus import Corpus
from ..errors import InputError

BLOCKS = 50
BLOCKS_PER_SIDE = 8  # on average, where there are many sides
FEWEST_BLOCKS = 5  # on the smaller of two sides
MOST_BLOCKS = 2000
_CHUNK = 1 << 20


def default_unit(corpus: Corpus, row_side: np.ndarray) -> str:
    """The first of author and doc that is known for most of every side's text."""
    sizes = corpus.text_sizes()
    totals = totals_by(row_side, sizes)
    for name in ("author", "doc"):
        if name in corpus.contents.columns:
            known = totals_by(row_side, sizes * (corpus.column(name).codes != MISSING))
            if (known > totals / 2).all() if len(totals) == 2 else known.sum() > totals.sum() / 2:
                return name
    return "block"


def assign_units(
    corpus: Corpus, unit: str, row_side: np.ndarray, row_stratum: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Each row's unit, or -1. A unit has one side and one stratum."""
    sizes, regions = corpus.text_sizes(), corpus.column("region").codes
    used = (row_side >= 0) & (sizes > 0)
    total = sizes[used].sum()
    if unit == "text":
        notes.append("Texts were shuffled one by one. The error rate holds only if no two share an author or a source.")
        return np.where(used, np.arange(len(corpus)), -1)
    if unit == "block":
        if corpus.contents.count is not None:
            raise InputError(
                "rows with counts need a real unit to shuffle. Name one, such as unit='year' (--unit year)."
            )
        notes.append(
            "No author or document is known for most of the text, so blocks of adjacent texts were shuffled. The "
            "error rate assumes that blocks are independent, which fails if one person's texts are spread over the "
            "file. Name an author column if there is one."
        )
        return _blocks(np.where(used, row_side, -1), combine(regions, row_stratum), sizes)

    codes = corpus.column(unit).codes
    nameless = used & (codes == MISSING)
    if nameless.any():
        notes.append(
            f"Set aside {nameless.sum():,} texts ({sizes[nameless].sum() / total:.1%} of the tokens) with no {unit}"
            + (", or a placeholder such as [deleted]." if unit == "author" else ".")
        )
    rows = used & ~nameless
    # A year or a document number can recur in each region. An author is one person wherever they write.
    units = codes[rows] if unit == "author" else combine(codes[rows], regions[rows])
    kept = _in_largest_part(units, combine(units, row_side[rows], row_stratum[rows]), sizes[rows])
    if not kept.all():
        notes.append(
            f"{len(pd.unique(units[~kept])):,} {unit}s have text in several regions or strata. Each keeps the "
            f"largest part, which sets aside {sizes[rows][~kept].sum() / total:.1%} of the tokens."
        )
    row_unit = np.full(len(corpus), -1, np.int32)
    row_unit[rows] = np.where(kept, units, -1)
    return row_unit


def combine(*columns: np.ndarray) -> np.ndarray:
    """A code for each combination of codes, in their sorted order."""
    combined = np.zeros(len(columns[0]), np.int32)
    for codes in columns:
        if len(codes) and codes.min() < codes.max():
            keys = combined * np.int64(codes.max() + 2)
            keys += codes
            known = pd.Index(np.sort(pd.unique(keys)))
            for start in range(0, len(keys), _CHUNK):  # a corpus can have a hundred million rows
                combined[start : start + _CHUNK] = known.get_indexer(keys[start : start + _CHUNK])
    return combined


def _in_largest_part(units: np.ndarray, parts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    part_sizes = totals_by(parts, sizes)
    part_unit = np.zeros(len(part_sizes), np.int64)
    part_unit[parts] = units
    # Ties go by a fixed draw, so that they do not all fall to the first region.
    order = np.lexsort((np.random.default_rng(0).random(len(part_sizes)), -part_sizes))
    largest = np.zeros(len(part_sizes), bool)
    largest[order[np.unique(part_unit[order], return_index=True)[1]]] = True
    return largest[parts]


def _blocks(row_side: np.ndarray, row_part: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Cut each part (a region within a stratum) into runs of nearly equal size."""
    rows = np.flatnonzero(row_side >= 0)
    rows = rows[np.argsort(row_part[rows], kind="stable")]
    parts, sizes, side_sizes = row_part[rows], sizes[rows], np.bincount(row_side[rows], sizes[rows])
    target = sizes.sum() / max(BLOCKS, BLOCKS_PER_SIDE * len(side_sizes))
    if len(side_sizes) == 2:
        target = max(min(target, side_sizes.min() / FEWEST_BLOCKS), sizes.sum() / MOST_BLOCKS)
    part_sizes = np.bincount(parts, sizes).astype(np.int64)
    blocks = np.maximum(np.round(part_sizes / target), 1).astype(np.int64)
    position = bounds_of(sizes)[:-1] - bounds_of(part_sizes)[parts]
    row_unit = np.full(len(row_side), -1)
    row_unit[rows] = bounds_of(blocks)[parts] + position * blocks[parts] // part_sizes[parts]
    return row_unit
