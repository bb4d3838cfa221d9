"""The phrases that gensim's Phrases would find, counted on the encoded corpus."""

import numpy as np
import pandas as pd
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, npmi_scorer

from ..corpus.contents import BATCH_TOKENS
from ..corpus.corpus import Corpus
from ..support.ragged import batches
from ..support.random_streams import scramble
from ..support.runtime import kernel

MIN_COUNT = 20
THRESHOLD = 0.5  # of normalised pointwise mutual information
_COMMON, _CONNECTOR = 1, 2  # and 0 for a word too rare to be in a phrase


def find_phrases(corpus: Corpus) -> list[list[str]]:
    """Two words that go together, with any connectors between them, as in "bank of the west"."""
    contents, counts, total = corpus.contents, corpus.word_counts, corpus.n_tokens
    kinds = np.where([word in ENGLISH_CONNECTOR_WORDS for word in corpus.words], _CONNECTOR, counts >= MIN_COUNT)
    parts: list[pd.DataFrame] = []
    for first, last in batches(contents.offsets, BATCH_TOKENS):
        found = pd.DataFrame(_spans(contents.tokens, contents.offsets[first : last + 1], kinds))
        found.columns = pd.Index(["key", "start", "stop"])
        found["uses"] = 1 if contents.count is None else contents.count[contents.rows_of(found["start"].to_numpy())]
        parts.append(_totals(found))
        if sum(map(len, parts)) > 2 * len(parts[0]):  # merging only as the parts double keeps the time linear
            parts = [_totals(pd.concat(parts))]
    phrases, totals = [], _totals(pd.concat(parts))
    for _, start, stop, uses in totals[totals["uses"] >= MIN_COUNT].to_numpy().tolist():
        words = contents.tokens[start:stop]
        if npmi_scorer(int(counts[words[0]]), int(counts[words[-1]]), uses, 0, MIN_COUNT, total) > THRESHOLD:
            phrases.append([corpus.words[word] for word in words])
    return phrases


def _totals(found: pd.DataFrame) -> pd.DataFrame:
    return found.groupby("key", sort=False, as_index=False).agg({"start": "first", "stop": "first", "uses": "sum"})


@kernel
def _spans(tokens: np.ndarray, offsets: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """A row for each candidate: a hash of its words, its start and its stop."""
    spans, filled = np.empty((offsets[-1] - offsets[0], 3), np.int64), 0
    for row in range(len(offsets) - 1):
        start, key = -1, np.uint64(0)
        for at in range(offsets[row], offsets[row + 1]):
            word, kind = np.uint64(tokens[at] + 1), kinds[tokens[at]]
            key = scramble(key + word)
            if kind == _COMMON and start >= 0:
                spans[filled, 0], spans[filled, 1], spans[filled, 2] = np.int64(key), start, at + 1
                filled += 1
            if kind != _CONNECTOR:
                start, key = at if kind == _COMMON else -1, scramble(word)
    return spans[:filled]
