"""Tagging only the sentences that the words need, chosen without regard to region."""

import numpy as np
import pandas as pd

from ..corpus.columns import MISSING
from ..corpus.contents import BATCH_TOKENS, slots_of
from ..errors import check_whole
from ..support.ragged import batches, bounds_of
from ..support.random_streams import Stream
from ..support.runtime import kernel
from .tagging import Tagger

USES = 2000
PILOT_USES = 50  # a word whose first uses all get one tag needs no more


def tagged_uses(
    tagger: Tagger, row_group: np.ndarray, ids: np.ndarray, uses_per_word: int | None, seed: int, workers: int
) -> tuple[pd.DataFrame, list[str]]:
    """Counts by word (a position in ``ids``), group and tag, in that order, and the tags' names.

    Rows whose group is -1 take no part. Tags left from earlier calls save work, and never change the sample.
    """
    corpus, bounds = tagger.corpus, tagger.segments.bounds
    rows = corpus.contents.rows_of(bounds[:-1])
    slots = slots_of(ids, len(corpus.words))
    order = Stream.TAGGED_SENTENCES.generator(seed).permutation(len(rows))
    order = order[row_group[rows[order]] >= 0]
    chosen = np.zeros(len(rows), bool)

    def extend(wanted: np.ndarray) -> tuple[pd.DataFrame, list[str]]:
        _choose(corpus.contents.tokens, bounds, order, slots, np.append(wanted, 0), chosen)
        sentences = np.flatnonzero(chosen)
        tagger.tag(sentences, workers)
        return _count_tags(tagger, sentences, rows, row_group, slots)

    if uses_per_word is None or tagger.nlp is None:
        return extend(np.full(len(ids), len(corpus.contents.tokens)))
    check_whole("uses_per_word", uses_per_word, 1)
    pilot, _ = extend(np.full(len(ids), min(PILOT_USES, uses_per_word)))
    ambiguous = np.bincount(pilot.drop_duplicates(["word", "tag"])["word"], minlength=len(ids)) > 1
    return extend(np.where(ambiguous, uses_per_word, 0))


@kernel
def _choose(
    tokens: np.ndarray, bounds: np.ndarray, order: np.ndarray, slots: np.ndarray, wanted: np.ndarray, chosen: np.ndarray
) -> None:
    """Add each sentence that has a word of which more uses are wanted."""
    for adding in (False, True):
        for sentence in order:
            if chosen[sentence] == adding:
                continue
            for at in range(bounds[sentence], bounds[sentence + 1]):
                chosen[sentence] |= wanted[slots[tokens[at]]] > 0
            for at in range(bounds[sentence], bounds[sentence + 1]):
                wanted[slots[tokens[at]]] -= chosen[sentence]


def _count_tags(
    tagger: Tagger, sentences: np.ndarray, rows: np.ndarray, row_group: np.ndarray, slots: np.ndarray
) -> tuple[pd.DataFrame, list[str]]:
    contents, lengths = tagger.corpus.contents, np.diff(tagger.segments.bounds)[sentences]
    groups, parts, names = int(row_group.max()) + 1, [pd.Series([], pd.Index([], np.int64), np.int64)], list[str]()
    for start, stop in batches(bounds_of(lengths), BATCH_TOKENS):
        tokens, token_rows = (
            tagger.segments.tokens_of(sentences[start:stop]),
            np.repeat(rows[sentences[start:stop]], lengths[start:stop]),
        )
        tags, words = tagger.tags_at(tokens), slots[contents.tokens[tokens]].astype(np.int64)
        names = list(map(str, tags.labels))
        keys = (words * groups + row_group[token_rows]) * len(names) + tags.codes
        counts = np.ones(len(keys), np.int64) if contents.count is None else contents.count[token_rows]
        kept = (words >= 0) & (tags.codes != MISSING)
        parts.append(pd.Series(counts[kept]).groupby(keys[kept]).sum())
    totals = pd.concat(parts).groupby(level=0).sum()
    cell, tag = np.divmod(totals.index.to_numpy(), max(len(names), 1))
    return pd.DataFrame({"word": cell // groups, "group": cell % groups, "tag": tag, "count": totals.to_numpy()}), names
