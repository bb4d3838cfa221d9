"""Words near a word in each region, and words that shift together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from ..corpus.columns import Label
from ..corpus.corpus import as_list
from ..errors import InputError, check_share, check_whole
from ..model.geoword2vec import WELL_ATTESTED, Facets, GeoWord2Vec
from ..scores import cosine_scores

MOST_GROUPED = 5000
FEWEST_FOR_DRIFT = 100  # words; the mean shift of fewer could be one group's own


def nearest(
    model: GeoWord2Vec, words: Sequence[str], region: Label | None, topn: int, min_count: int, facets: Facets = None
) -> list[list[tuple[str, float]]]:
    """Each word's neighbours among the words that the region uses ``min_count`` times."""
    view = model.region_wv(region, facets, min_count=min_count)
    queries = np.array([model.region_vector(word, region, facets) for word in words])
    view.fill_norms()
    similarities = queries @ view.vectors.T / view.norms / np.linalg.norm(queries, axis=1, keepdims=True)
    found = []
    for word, row in zip(words, similarities, strict=True):
        best = np.argpartition(-row, topn + 1)[: topn + 1] if len(row) > topn + 1 else np.arange(len(row))
        ranked = [(view.index_to_key[index], float(row[index])) for index in best[np.argsort(-row[best])]]
        found.append([pair for pair in ranked if pair[0] != word][:topn])
    return found


def neighbours(
    model: GeoWord2Vec,
    word: str,
    regions: Sequence[Label] | None = None,
    *,
    topn: int = 10,
    min_count: int = WELL_ATTESTED,
    facets: Facets = None,
) -> pd.DataFrame:
    """A word's nearest words in each region, side by side, with their similarity.

    Only words that a region uses ``min_count`` times are its candidates: a rarer one has hardly
    left its main vector. A region that never uses ``word`` has an empty column.

    >>> import gensim_geo as geo
    >>> model = geo.GeoWord2Vec(geo.evaluation.demo_corpus(), vector_size=32, negative=5, window=5, workers=1)
    >>> table = geo.neighbours(model, "boot", topn=5)
    >>> table["UK"].columns.tolist(), len(table)
    (['word', 'similarity'], 5)
    """
    check_whole("topn", topn, 1)
    columns = {}
    for region in model.regions if regions is None else as_list(regions):
        used = model.region_counts(region)[model.word_row(word)]
        columns[region] = pd.DataFrame(
            nearest(model, [word], region, topn, min_count, facets)[0] if used else [], columns=["word", "similarity"]
        )
    if not columns:
        raise InputError("this model has no regions. Use model.wv.most_similar.")
    return pd.concat(columns, axis=1).rename(index=lambda rank: rank + 1)


def shifting_groups(
    model: GeoWord2Vec,
    region: Label,
    words: Sequence[str] | None = None,
    *,
    similarity: float = 0.25,
    min_size: int = 3,
) -> pd.DataFrame:
    """Groups of words whose vectors move the same way in a region, the tightest first.

    :param words: those to group, best a test's significant words. By default the 300 that move most.
    :param similarity: the mean cosine between the shifts of a group's words must reach this.

    >>> import gensim_geo as geo
    >>> model = geo.GeoWord2Vec(geo.evaluation.demo_corpus(), vector_size=32, negative=5, window=5, workers=1)
    >>> geo.shifting_groups(model, "UK").columns.tolist()
    ['cohesion', 'words']
    """
    check_share("similarity", similarity)
    check_whole("min_size", min_size, 2)
    words = list(cosine_scores(model, region, min_count=WELL_ATTESTED).index[:300]) if words is None else as_list(words)
    if len(words) > MOST_GROUPED:
        raise InputError(
            f"at most {MOST_GROUPED:,} words can be grouped, not {len(words):,}. Give the top of the list."
        )
    used = model.region_counts(region)
    words = [word for word in words if used[model.word_row(word)]]
    groups = []
    if len(words) >= min_size:
        shifts = _shifts(model, region, words)
        # Some of each shift is what the region does to all words. Left in, it would join them all in one group.
        attested = np.flatnonzero(used >= WELL_ATTESTED)
        if len(attested) >= FEWEST_FOR_DRIFT:
            sample = [model.wv.index_to_key[row] for row in attested[:: -(-len(attested) // MOST_GROUPED)]]
            drift = _shifts(model, region, sample).mean(0)
            shifts -= np.outer(shifts @ drift, drift) / (drift @ drift + 1e-24)
        shifts /= np.linalg.norm(shifts, axis=1, keepdims=True) + 1e-12
        distances = np.maximum(1 - (shifts @ shifts.T)[np.triu_indices(len(words), 1)], 0)
        labels = hierarchy.fcluster(hierarchy.linkage(distances, "average"), 1 - similarity, "distance")
        for label in np.flatnonzero(np.bincount(labels) >= min_size):
            members = np.flatnonzero(labels == label)
            fit = (shifts[members] @ shifts[members].sum(0) - 1) / (len(members) - 1)
            groups.append((fit.mean(), [words[member] for member in members[np.argsort(-fit)]]))
    return pd.DataFrame(sorted(groups, reverse=True), columns=["cohesion", "words"]).rename_axis("group")


def _shifts(model: GeoWord2Vec, region: Label, words: Sequence[str]) -> np.ndarray:
    """The direction in which each word's vector moves in the region."""
    shifts = np.array([model.region_vector(word, region) - model.wv[word] for word in words], float)
    # A differential takes every step that the main vector takes, so part of it merely repeats that vector.
    mains = np.array([model.wv.get_vector(word, norm=True) for word in words], float)
    shifts -= mains * np.einsum("ij,ij->i", shifts, mains)[:, None]
    return shifts / (np.linalg.norm(shifts, axis=1, keepdims=True) + 1e-12)
