"""What rare words say of sources that the corpus does not name.

Two uses of a rare word often have one author. If uses far apart in the file still fall on one side,
then either authors are spread over the file or the regions have rare words of their own.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...corpus.contents import find_tokens
from ...corpus.corpus import Corpus
from ...support.random_streams import FIXED_SEED

MOST_USES = 5
FEWEST_PAIRS, MOST_PAIRS = 200, 50_000
NEAR = 0.01  # of a region's text
SLIGHT = 0.05  # an agreement beyond chance, where 1 is perfect


class SharedSources(NamedTuple):
    spread: bool = False  # distant texts of one side may share sources
    strong: bool = False  # they plainly share rare words
    ordered: bool = True  # adjacent texts, or documents, share more than distant ones


def find_shared_sources(
    corpus: Corpus, rows: np.ndarray, row_side: np.ndarray, row_doc: np.ndarray | None
) -> SharedSources:
    """``rows`` are those that take part, in the order of their blocks."""
    if np.ptp(row_side[rows]) == 0:
        return SharedSources()
    place = np.full(len(corpus), -1, np.int32)
    place[rows] = np.arange(len(rows))
    used = place >= 0
    pairs = _rare_pairs(corpus, used)
    if row_doc is not None:
        pairs = pairs[np.not_equal(*row_doc[pairs].T)]
    regions, lengths = corpus.column("region"), np.abs(np.diff(place[pairs])[:, 0])
    one_region = np.equal(*regions.codes[pairs].T)
    texts = regions.totals(used)[regions.codes[pairs[:, 0]]]
    near = one_region & (lengths <= np.maximum(NEAR * texts, 1))
    sides = row_side[pairs[~near]]
    if len(sides) < FEWEST_PAIRS or np.ptp(sides) == 0:
        return SharedSources()
    chance = np.square(np.bincount(sides.ravel()) / sides.size).sum()
    agreement = (np.equal(*sides.T).mean() - chance) / (1 - chance)
    z = agreement * np.sqrt(len(sides))
    ordered = (near - 2 * np.maximum(NEAR, 1 / texts))[one_region].sum() > SLIGHT * one_region.sum()
    return SharedSources(bool(z > 2), bool(z > 5 and agreement > SLIGHT), bool(ordered))


def _rare_pairs(corpus: Corpus, used: np.ndarray) -> np.ndarray:
    """For each of the rarest words, the rows of two of its uses."""
    contents, counts = corpus.contents, corpus.word_counts
    rare = np.flatnonzero((counts >= 2) & (counts <= MOST_USES))
    wanted = np.zeros(len(counts), bool)
    wanted[rare[:: len(rare) // MOST_PAIRS + 1]] = True
    tokens = np.random.default_rng(FIXED_SEED).permutation(find_tokens(contents, wanted))
    rows = contents.rows_of(tokens)
    first, last = contents.offsets[rows], contents.offsets[rows + 1] - 1
    uses = pd.DataFrame({"word": contents.tokens[tokens]})
    for distance in (-2, -1, 1, 2):  # a use among the same words is a copy
        uses[distance] = contents.tokens[np.clip(tokens + distance, first, last)]
    uses = uses[used[rows]].drop_duplicates()
    uses = uses.assign(row=rows[uses.index]).drop_duplicates(["word", "row"])
    uses = uses.groupby("word").head(2).sort_values("word", kind="stable")
    return uses["row"][uses["word"].duplicated(keep=False)].to_numpy().reshape(-1, 2)
