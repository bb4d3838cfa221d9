"""The first paper's three scores, with no test of significance.

Each takes two regions, or one to compare with all the others together.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr

from .annotation.tag_sample import USES, tagged_uses
from .annotation.tagging import Tagger
from .corpus.columns import Label
from .corpus.corpus import Corpus, as_corpus, as_list
from .corpus.sides import choose_sides, side_of_rows
from .errors import InputError, listing
from .model.differentials import Differentials
from .model.geoword2vec import GeoWord2Vec
from .support.runtime import worker_count

_WORDS_AT_ONCE = 512


def _two_sides(regions: Sequence[Label], a: Label | None, b: Label | None, owner: str) -> list[list[Label]]:
    _, members = choose_sides(regions, a, b, owner)
    if len(members) > 2:
        raise InputError(f"name one or two regions. This {owner} has: {listing(regions, 60)}.")
    return members


def _ranked(scores: Any, words: Any) -> pd.Series:
    return pd.Series(scores, pd.Index(words, name="word"), float, "score").sort_values(ascending=False, kind="stable")


def cosine_scores(
    model: GeoWord2Vec, a: Label | None = None, b: Label | None = None, *, min_count: int = 1
) -> pd.Series:
    """Cosine distance between each word's vectors in two regions, largest first.

    A word needs ``min_count`` uses on each side. The vector of "the rest" is the mean of the other
    regions' vectors, weighted by how often each uses the word.

    >>> import gensim_geo as geo
    >>> model = geo.GeoWord2Vec([(["lift", "up"], "UK"), (["lift", "home"], "US")], min_count=1)
    >>> geo.cosine_scores(model, "UK", "US").index.tolist()
    ['lift']
    """
    sides = _two_sides(model.regions, a, b, "model")
    first, second = (np.sum([model.region_counts(region) for region in regions], axis=0) for regions in sides)
    rows = np.flatnonzero(np.minimum(first, second) >= max(min_count, 1))
    return _ranked(cosine_against_rest(model, sides, rows)[:, 0], [model.wv.index_to_key[row] for row in rows])


def cosine_against_rest(model: GeoWord2Vec, sides: list[list[Label]], rows: np.ndarray) -> np.ndarray:
    """Word by side: the cosine distance from the other sides' vector. NaN where either lacks the word."""
    table = model.differentials
    numbers = [[table.find("region", region) for region in regions] for regions in sides]
    distances = np.full((len(rows), len(sides)), np.nan)
    for start in range(0, len(rows), _WORDS_AT_ONCE):
        words = rows[start : start + _WORDS_AT_ONCE]  # -1 for a word that the model lacks
        own = [_regional_sum(table, members, words, model.vector_size) for members in numbers]
        all_sums, all_counts = np.zeros((len(words), model.vector_size)), np.zeros((len(words), 1))
        for places, sums, counts in own:
            all_sums[places] += sums
            all_counts[places] += counts
        for side, (places, sums, counts) in enumerate(own[:1] if len(sides) == 2 else own):
            main, rest = model.wv.vectors[words[places]], all_counts[places] - counts
            inside, outside = main + sums / counts, main + (all_sums[places] - sums) / np.where(rest, rest, np.nan)
            lengths = np.sqrt(np.vecdot(inside, inside) * np.vecdot(outside, outside))
            cosines = np.vecdot(inside, outside) / np.maximum(lengths, 1e-300)
            distances[start + places, side] = np.maximum(1 - cosines, 0)
    return distances[:, [0, 0]] if len(sides) == 2 else distances


def _regional_sum(table: Differentials, numbers: list[int], words: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    """The places of the words that these regions use; their differentials, summed over uses; and the uses."""
    places, rows = map(np.concatenate, zip(*(table.among(number, words) for number in numbers), strict=True))
    used, which = np.unique(places, return_inverse=True)
    uses = sparse.csr_array((table.counts[rows].astype(float), (which, np.arange(len(rows)))), (len(used), len(rows)))
    return used, uses @ table.vectors[rows, :size], uses.sum(1)[:, None]


def frequency_scores(
    corpus: Iterable[Any], a: Label | None = None, b: Label | None = None, *, min_count: int = 1
) -> pd.Series:
    """log2 of the ratio of each word's probabilities, largest first: positive where ``a`` uses it more.

    Where one side never uses the word, the ratio is one plus twice the count expected there.

    >>> import gensim_geo as geo
    >>> texts = [(["tea", "tea", "coffee"], "UK"), (["tea", "coffee", "coffee"], "US")]
    >>> geo.frequency_scores(texts, "UK", "US").to_dict()
    {'tea': 1.0, 'coffee': -1.0}
    """
    corpus = as_corpus(corpus)
    first, second = (
        corpus.counts_in(corpus.rows_in(regions)) for regions in _two_sides(corpus.regions, a, b, "corpus")
    )
    if not first.any() or not second.any():
        raise InputError("one of these regions has no words.")
    kept = np.flatnonzero(first + second >= max(min_count, 1))
    return _ranked(
        log_ratios(first[kept], first.sum(), second[kept], second.sum()), [corpus.words[word] for word in kept]
    )


def log_ratios(first: np.ndarray, first_total: Any, second: np.ndarray, second_total: Any) -> np.ndarray:
    """Adding half a use to a zero would give a small region the higher rate of a word that it never uses."""
    p, q = first / np.maximum(first_total, 1), second / np.maximum(second_total, 1)
    return np.log2(
        np.where(p > 0, p, q / (1 + 2 * q * first_total)) / np.where(q > 0, q, p / (1 + 2 * p * second_total))
    )


def jensen_shannon(first: pd.Series, second: pd.Series) -> pd.Series:
    """The divergence in bits between two sets of counts, for each value of the first index level."""
    p, q = (counts / counts.groupby(level=0).transform("sum") for counts in (first, second))
    bits = (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)) / (2 * np.log(2))
    return bits.groupby(level=0).sum(min_count=1).clip(0, 1)


def pos_distributions(
    corpus: Iterable[Any],
    regions: Sequence[Label] | None = None,
    *,
    nlp: Any = None,
    tags: str = "fine",
    words: Sequence[str] | None = None,
    min_count: int = 1,
    uses_per_word: int | None = USES,
    normalize: bool = True,
    seed: int = 1,
    workers: int = -1,
) -> pd.DataFrame:
    """The share of each tag (the columns) for each word and region. The tags stay with the corpus.

    :param nlp: a spaCy pipeline: its name, its path or the object. By default the corpus's own tags
        if it came with any, else en_core_web_sm.
    :param tags: ``"fine"`` (Penn's, for English), ``"coarse"`` or ``"morph"``.
    :param uses_per_word: tag about this many uses of each word; None tags them all.
    :param normalize: False gives counts.

    >>> import gensim_geo as geo
    >>> import pandas as pd
    >>> texts = pd.DataFrame({"text": ["the_DT lift_NN", "to_TO lift_VB"], "region": ["UK", "US"]})
    >>> geo.pos_distributions(geo.read_corpus(texts, tagged="_")).loc["lift", "NN"].to_dict()
    {'UK': 1.0, 'US': 0.0}
    """
    corpus = as_corpus(corpus)
    names = (
        corpus.regions if regions is None else [corpus.regions[corpus.region_code(name)] for name in as_list(regions)]
    )
    sampling: dict[str, Any] = {"uses_per_word": uses_per_word, "seed": seed, "workers": workers}
    counts = _tag_counts(corpus, [[name] for name in names], Tagger(corpus, nlp, tags), words, min_count, **sampling)
    table = counts.unstack("tag", fill_value=0).rename(index=dict(enumerate(names)), level="region")
    return table.div(table.sum(axis=1), axis=0) if normalize else table


def pos_scores(
    corpus: Iterable[Any],
    a: Label | None = None,
    b: Label | None = None,
    *,
    nlp: Any = None,
    tags: str = "fine",
    words: Sequence[str] | None = None,
    min_count: int = 1,
    **sampling: Any,
) -> pd.Series:
    """The Jensen-Shannon divergence, in bits, between each word's tags in two regions, largest first.

    Words that only one side uses are left out. Options are as for :func:`pos_distributions`.

    >>> import gensim_geo as geo
    >>> import pandas as pd
    >>> texts = pd.DataFrame({"text": ["the_DT lift_NN", "to_TO lift_VB"], "region": ["UK", "US"]})
    >>> geo.pos_scores(geo.read_corpus(texts, tagged="_"), "UK", "US").to_dict()
    {'lift': 1.0}
    """
    corpus = as_corpus(corpus)
    sides = _two_sides(corpus.regions, a, b, "corpus")
    counts = _tag_counts(corpus, sides, Tagger(corpus, nlp, tags), words, min_count, **sampling)
    table = counts.unstack("region", fill_value=0).reindex(columns=[0, 1], fill_value=0)
    scores = jensen_shannon(table[0], table[1]).dropna()
    return _ranked(scores.to_numpy(), scores.index)


def _tag_counts(
    corpus: Corpus,
    sides: list[list[Label]],
    tagger: Tagger,
    words: Sequence[str] | None,
    min_count: int,
    uses_per_word: int | None = USES,
    seed: int = 1,
    workers: int = -1,
) -> pd.Series:
    ids = (
        np.arange(len(corpus.words)) if words is None else np.unique([corpus.word_id(word) for word in as_list(words)])
    )
    ids = ids[corpus.word_counts[ids] >= min_count]
    uses, names = tagged_uses(tagger, side_of_rows(corpus, sides), ids, uses_per_word, seed, worker_count(workers))
    levels = np.array(corpus.words, object)[ids[uses["word"]]], uses["group"], np.array(names, object)[uses["tag"]]
    return pd.Series(uses["count"].to_numpy(), pd.MultiIndex.from_arrays(levels, names=["word", "region", "tag"]))
