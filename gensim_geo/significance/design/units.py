"""Units: the authors, documents or blocks whose labels are shuffled."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...corpus.columns import MISSING, totals_by
from ...corpus.corpus import Corpus
from ...errors import InputError
from .blocks import PASSAGE_TOKENS, block_size, cut_blocks
from .hidden_authors import find_echoes

DOCS_PER_BLOCK = 10  # with fewer, documents stay the units
_CHUNK = 1 << 20


class Units(NamedTuple):
    name: str
    of_row: np.ndarray  # -1 for rows that take no part
    notes: list[str]
    shared: bool = False  # distant texts seem to share sources
    unsafe: bool = False  # the texts share sources, and are too short and too mixed to be gathered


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
        return _blocks(corpus, np.flatnonzero(used), (row_side, row_stratum), None, unit is not None)
    named = Units(name, _named_units(corpus, name, used, row_side, row_stratum, notes), notes)
    if name != "doc" or unit is not None:
        return named
    notes.append("No author is known for most of the text. The error rate assumes that no two docs share one.")
    rows = np.flatnonzero(named.of_row >= 0)
    docs = pd.factorize(named.of_row[rows])[0]
    side_sizes = totals_by(row_side[rows], corpus.text_sizes()[rows])
    if corpus.contents.count is not None or docs.max() < DOCS_PER_BLOCK * side_sizes.sum() / block_size(side_sizes):
        return named
    blocks = _blocks(corpus, rows[np.argsort(docs, kind="stable")], (row_side, row_stratum), named.of_row, False)
    return blocks._replace(notes=notes[:-1] + blocks.notes) if blocks.shared else named


def _blocks(
    corpus: Corpus, rows: np.ndarray, labels: tuple[np.ndarray, np.ndarray], row_doc: np.ndarray | None, asked: bool
) -> Units:
    """``labels`` are each row's side and stratum."""
    row_side, parts = labels[0], combine(corpus.column("region").codes[rows], labels[1][rows])
    order = np.argsort(parts, kind="stable")
    rows, parts, sizes = rows[order], parts[order], corpus.text_sizes()[rows[order]]
    echoes, row_unit = find_echoes(corpus, rows, row_side, row_doc), np.full(len(corpus), -1, np.int32)
    pieces = np.cumsum(np.diff(rows if row_doc is None else row_doc[rows], prepend=-1) != 0)
    short = np.average(totals_by(pieces, sizes)[pieces], weights=sizes) < PASSAGE_TOKENS
    unsafe = bool(short and echoes.strong and not echoes.ordered and not asked)
    # Where the order says nothing, a passage must not join unrelated pieces.
    apart = pieces * (not echoes.ordered) if echoes.spread and not unsafe else None
    row_unit[rows] = cut_blocks(corpus, rows, parts, block_size(totals_by(row_side[rows], sizes)), apart)
    made = "passages that share rare words and phrases" if echoes.spread else "adjacent texts"
    note = (
        f"No author is known for most of the text, so blocks of {made} were shuffled. The error rate assumes that "
        "blocks are independent, with no one person's texts spread over them. Name an author column if there is one."
    )
    return Units("block", row_unit, [note], echoes.spread, unsafe)


def _named_units(
    corpus: Corpus, unit: str, used: np.ndarray, row_side: np.ndarray, row_stratum: np.ndarray, notes: list[str]
) -> np.ndarray:
    sizes, regions = corpus.text_sizes(), corpus.column("region").codes
    total = sizes[used].sum()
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
