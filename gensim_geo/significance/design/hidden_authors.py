"""What rare words say of sources that the corpus does not name.

If two uses of a rare word are far apart in the file and still tend to fall on one side, then either they often have
one author, or the regions have rare words of their own. The text around them tells which. A region's word keeps to
its side wherever it is used. An author's does so where the two passages have other uncommon phrases in common.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from ...corpus.columns import totals_by
from ...corpus.contents import Contents, find_tokens
from ...corpus.corpus import Corpus
from ...support.ragged import bounds_of
from ...support.random_streams import FIXED_SEED
from .passages import PASSAGE_TOKENS, Passages, PhraseWeights

MOST_USES = 5
FEWEST_PAIRS, MOST_PAIRS = 200, 10_000
MOST_WORDS = 50_000
NEAR = 0.05  # of a side's text
ALIKE = 0.25  # the share of pairs whose passages count as alike
SLIGHT = 0.05  # a share beyond chance


class Share(NamedTuple):
    """An estimated share of the distant pairs."""

    value: float
    error: float

    def exceeds(self, errors: float, least: float = 0) -> bool:
        return self.value > max(errors * self.error, least)


class SharedSources(NamedTuple):
    ordered: bool = True  # adjacent texts, or documents, share more than distant ones
    one_side: Share | None = None  # beyond chance, for whatever reason; None where the pairs are too few to tell
    one_source: Share | None = None


class _Uses(NamedTuple):
    """Uses of rare words. A pair is a row of two indices into them."""

    tokens: np.ndarray
    sides: np.ndarray
    places: np.ndarray  # a row for each measure of where they are, on which a distance of 1 is still near

    def together(self, pairs: np.ndarray) -> np.ndarray:
        return np.equal(*self.sides[pairs].T)

    def near(self, pairs: np.ndarray) -> np.ndarray:
        return (np.ptp(self.places[:, pairs], axis=2) <= 1).any(0)


def find_shared_sources(
    corpus: Corpus, rows: np.ndarray, row_side: np.ndarray, row_doc: np.ndarray | None, block_size: float
) -> SharedSources:
    """``rows`` are those that take part, in the file's order. Uses within ``block_size`` tokens are near."""
    if np.ptp(row_side[rows]) == 0:
        return SharedSources()
    tokens, sizes = _rare_pairs(corpus, rows), corpus.text_sizes()[rows]
    use_rows, random = corpus.contents.rows_of(tokens), np.random.default_rng(FIXED_SEED)
    at = np.searchsorted(rows, use_rows)
    # A file in date order may be sorted by region first. The same days are then at like places in each side.
    places = np.stack([bounds_of(sizes)[at] / block_size, _places(row_side[rows], sizes)[at] / NEAR])
    uses, pairs = _Uses(tokens, row_side[use_rows], places), random.permutation(np.arange(len(tokens)).reshape(-1, 2))
    if row_doc is not None:
        pairs = pairs[np.not_equal(*row_doc[use_rows[pairs]].T)]
    if len(pairs) < FEWEST_PAIRS:
        return SharedSources()
    near, by_chance = uses.near(pairs), _paired_by_chance(pairs, random)
    ordered = bool(near.mean() > uses.near(by_chance).mean() + SLIGHT)
    pairs = pairs[~near][:MOST_PAIRS]
    by_chance = _paired_by_chance(pairs, random)
    by_chance = by_chance[~uses.near(by_chance)]
    if len(pairs) < FEWEST_PAIRS or len(np.unique(uses.together(by_chance))) < 2:
        return SharedSources(ordered)
    together, alike = uses.together(pairs), _most_alike(corpus.contents, uses, pairs, by_chance)
    value, error = _excess(together[alike], together[~alike])
    return SharedSources(ordered, _excess(together, uses.together(by_chance)), Share(ALIKE * value, ALIKE * error))


def _paired_by_chance(pairs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return np.concatenate([random.permutation(pairs.ravel()) for _ in range(2)]).reshape(-1, 2)


def _most_alike(contents: Contents, uses: _Uses, pairs: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """Marks the pairs whose surroundings are most alike, beyond what being on one side does for any two passages."""
    edges = np.clip(uses.tokens[:, None] + np.array([-1, 1]) * (PASSAGE_TOKENS // 2), 0, len(contents.tokens))
    each, chosen = np.arange(len(edges) + 1), np.sort(pairs.ravel())
    _, vectors = PhraseWeights.fit(Passages(contents.tokens, edges.ravel(), 2 * each[:-1], each), chosen)
    vectors.sort_indices()

    def likeness(pairs: np.ndarray) -> np.ndarray:
        first, second = np.searchsorted(chosen, pairs).T
        return np.sqrt((vectors[first] * vectors[second]).sum(1))

    usual = pd.Series(likeness(by_chance)).groupby(uses.together(by_chance)).mean().to_numpy()
    beyond = likeness(pairs) - usual[uses.together(pairs).astype(int)]
    return stats.rankdata(-beyond, "ordinal") <= ALIKE * len(pairs)


def _excess(together: np.ndarray, baseline: np.ndarray) -> Share:
    """The share of pairs that must be bound to one side, if the others are as often together as ``baseline``."""
    usual = (baseline.sum() + 0.5) / (len(baseline) + 1)
    error = np.sqrt(usual / (1 - usual) * (1 / len(together) + 1 / len(baseline)))
    return Share(float((together.mean() - usual) / (1 - usual)), float(error))


def _places(sides: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """How far through its side's text each row starts, from 0 to 1."""
    order, totals, before = np.argsort(sides, kind="stable"), totals_by(sides, sizes), np.empty(len(sizes))
    before[order] = bounds_of(sizes[order])[:-1]
    return (before - bounds_of(totals)[sides]) / totals[sides]


def _rare_pairs(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """For each of the rarest words in turn, the positions of two of its uses in ``rows``."""
    contents, counts = corpus.contents, corpus.word_counts
    rare = np.flatnonzero((counts >= 2) & (counts <= MOST_USES))
    wanted, used = np.zeros(len(counts), bool), np.zeros(len(corpus), bool)
    wanted[rare[:: len(rare) // MOST_WORDS + 1]], used[rows] = True, True
    tokens = np.random.default_rng(FIXED_SEED).permutation(find_tokens(contents, wanted))
    use_rows = contents.rows_of(tokens)
    first, last = contents.offsets[use_rows], contents.offsets[use_rows + 1] - 1
    uses = pd.DataFrame({"word": contents.tokens[tokens]})
    for distance in (-2, -1, 1, 2):  # a use among the same words is a copy
        uses[distance] = contents.tokens[np.clip(tokens + distance, first, last)]
    uses = uses[used[use_rows]].drop_duplicates()
    uses = uses.assign(row=use_rows[uses.index]).drop_duplicates(["word", "row"])
    uses = uses.groupby("word").head(2).sort_values("word", kind="stable")
    return tokens[uses.index[uses["word"].duplicated(keep=False)]]
