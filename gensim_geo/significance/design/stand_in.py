"""The one decision of what stands in for authors, where the corpus does not name them."""

from enum import Enum

import numpy as np
import pandas as pd

from ...corpus.columns import totals_by
from ...corpus.corpus import Corpus
from ...support.ragged import combine
from .blocks import PASSAGE_TOKENS, block_size, cut_blocks
from .hidden_authors import SharedSources, find_shared_sources

DOCS_PER_BLOCK = 10  # with fewer, documents stay the units
_UNKNOWN = "No author is known for most of the text"


class StandIn(Enum):
    DOCS = "docs"
    ADJACENT = "blocks of adjacent texts"
    REGROUPED = "blocks of passages that share rare words and phrases"
    UNSAFE = "blocks that cannot be trusted"  # the texts share sources, and are too short and mixed to be gathered

    @property
    def note(self) -> str:
        if self is StandIn.DOCS:
            return f"{_UNKNOWN}. The error rate assumes that no two docs share one."
        return (
            f"{_UNKNOWN}, so {self.value} were shuffled. The error rate assumes that blocks "
            "are independent, with no one person's texts spread over them. Name an author column if there is one."
        )


def choose_stand_in(sources: SharedSources, *, has_docs: bool, short: bool, asked: bool) -> StandIn:
    """``short`` texts or documents are under a passage long. A user who ``asked`` for blocks is not refused."""
    if not sources.spread:
        return StandIn.DOCS if has_docs else StandIn.ADJACENT
    if short and sources.strong and not sources.ordered and not asked:
        return StandIn.UNSAFE
    return StandIn.REGROUPED


def stand_in_for_authors(
    corpus: Corpus,
    rows: np.ndarray,
    row_side: np.ndarray,
    row_stratum: np.ndarray,
    row_doc: np.ndarray | None = None,
    asked: bool = False,
) -> tuple[StandIn, np.ndarray]:
    """The decision, and the unit that it gives each row of the corpus. Only ``rows`` take part."""
    side_sizes = totals_by(row_side[rows], corpus.text_sizes()[rows])
    size = block_size(side_sizes)
    if row_doc is not None:
        docs = pd.factorize(row_doc[rows])[0]
        if corpus.contents.count is not None or docs.max() < DOCS_PER_BLOCK * side_sizes.sum() / size:
            return StandIn.DOCS, row_doc
        rows = rows[np.argsort(docs, kind="stable")]
    parts = combine(corpus.column("region").codes[rows], row_stratum[rows])
    order = np.argsort(parts, kind="stable")
    rows, parts, sizes = rows[order], parts[order], corpus.text_sizes()[rows[order]]
    pieces = np.cumsum(np.diff(rows if row_doc is None else row_doc[rows], prepend=-1) != 0)
    short = np.average(totals_by(pieces, sizes)[pieces], weights=sizes) < PASSAGE_TOKENS
    sources = find_shared_sources(corpus, rows, row_side, row_doc)
    choice = choose_stand_in(sources, has_docs=row_doc is not None, short=short, asked=asked)
    if row_doc is not None and choice is StandIn.DOCS:
        return choice, row_doc
    if sources.ordered:  # only where the order says nothing must a passage keep to one text or document
        pieces[:] = 0
    row_unit = np.full(len(corpus), -1, np.int32)
    row_unit[rows] = cut_blocks(corpus, rows, parts, size, pieces if choice is StandIn.REGROUPED else None)
    return choice, row_unit
