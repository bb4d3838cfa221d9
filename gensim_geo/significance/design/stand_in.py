"""The one decision of what stands in for authors, where the corpus does not name them.

No stand-in is as good as the authors. Regrouping gathers about two fifths of a speaker's text, and the rest is
in blocks that the shuffles take to be independent. So chance varies more than the shuffles show, by a factor that
surveys call the design effect, and the tests allow for it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...corpus.columns import totals_by
from ...corpus.corpus import Corpus
from ...support.ragged import combine
from .blocks import block_size, cut_blocks
from .hidden_authors import SLIGHT, Share, find_shared_sources
from .passages import PASSAGE_TOKENS

DOCS_PER_BLOCK = 10  # with fewer, and no sign of shared sources, documents stay the units
# Set on fake regions of speeches with their speakers hidden; benchmarks/no_authors.py checks it.
DESIGN_EFFECT_PER_SHARE = 4
MOST_DOUBT = 0.075  # a parliament's share, which is assumed where the rare words cannot tell
MOST_DESIGN_EFFECT = 2  # where many regions need more, what is left of the list is mostly one person's words

_SHUFFLED = (
    "no author is known, and the texts seem to be in random order, yet each region's texts share rare words. One "
    "person's habits could not be told from a region's, and most of the list could be false. Name an author column "
    "(author=, --author), or give the texts in their original order. If no one wrote more than a few of them, say so "
    "with unit='text' (--unit text)."
)
_FEW_PEOPLE = (
    "no author is known, and the rare words suggest that some of these regions are the work of a few people. Their "
    "habits could not be told from a region's, and most of the list could be false. Name an author column (author=, "
    "--author), or merge the regions into a few large ones (corpus.merge_regions, --merge). To run the test all the "
    "same, pass unit='block' (--unit block)."
)


@dataclass(frozen=True)
class StandIn:
    unit: str  # "doc" or "block"
    design_effect: float
    refusal: str | None = None  # why no list would be safe

    @property
    def note(self) -> str:
        shuffled = "docs" if self.unit == "doc" else "blocks of passages that share rare words and phrases"
        return (
            f"No author is known for most of the text, so {shuffled} were shuffled. One person's texts may be in "
            f"several, so each word's test allows for {self.design_effect:.2f} times the variance that the shuffles "
            "show. A short list is then no evidence that the regions are alike, and a region that is mostly one or "
            "two people's text can still mislead. Name an author column if there is one."
        )


def design_effect(one_source: Share, sides: int) -> float:
    """From the share of distant rare-word pairs that have one source. Its error counts against the test.

    One person's habit keeps to one side, and the surprise of that grows with the logarithm of the number of sides.
    """
    share = max(one_source.value, 0) + min(one_source.error, MOST_DOUBT)
    return float(1 + DESIGN_EFFECT_PER_SHARE * share * np.log2(sides))


def stand_in_for_authors(
    corpus: Corpus,
    rows: np.ndarray,
    row_side: np.ndarray,
    row_stratum: np.ndarray,
    row_doc: np.ndarray | None = None,
    asked: bool = False,
) -> tuple[StandIn, np.ndarray]:
    """The decision, and the unit that it gives each row of the corpus. Only ``rows`` take part.

    A user who ``asked`` for blocks is not refused.
    """
    side_sizes = totals_by(row_side[rows], corpus.text_sizes()[rows])
    size, sides = block_size(side_sizes), int(np.count_nonzero(side_sizes))
    sources = find_shared_sources(corpus, rows, row_side, row_doc, size)
    one_source = sources.one_source or Share(0, np.inf)
    if row_doc is not None:
        docs = pd.factorize(row_doc[rows])[0]
        shared = sources.one_side is not None and sources.one_side.exceeds(errors=2)
        few = docs.max() < side_sizes.sum() / size * (1 if shared else DOCS_PER_BLOCK)
        if few or sides == 1 or corpus.contents.count is not None:
            return StandIn("doc", design_effect(one_source, sides)), row_doc
        rows = rows[np.argsort(docs, kind="stable")]
    parts = combine(corpus.column("region").codes[rows], row_stratum[rows])
    order = np.argsort(parts, kind="stable")
    rows, parts, sizes = rows[order], parts[order], corpus.text_sizes()[rows[order]]
    pieces = np.cumsum(np.diff(rows if row_doc is None else row_doc[rows], prepend=-1) != 0)
    short = np.average(totals_by(pieces, sizes)[pieces], weights=sizes) < PASSAGE_TOKENS
    refusal = None
    if sources.ordered:  # only where the order says nothing must a passage keep to one text or document
        pieces[:] = 0
    elif short and sources.one_side is not None:
        # Too little text goes with a use to tell a person's rare words from a region's, so all count as a person's.
        one_source = sources.one_side
        refusal = _SHUFFLED if one_source.exceeds(errors=5, least=SLIGHT) else None
    allowance = design_effect(one_source, sides)
    if not refusal and sides > 2 and allowance > MOST_DESIGN_EFFECT and one_source.exceeds(errors=5):
        refusal = _FEW_PEOPLE
    refusal = None if asked else refusal
    row_unit = np.full(len(corpus), -1, np.int32)
    row_unit[rows] = cut_blocks(corpus, rows, parts, size, pieces if sides > 1 and not refusal else None)
    return StandIn("block", allowance, refusal), row_unit
