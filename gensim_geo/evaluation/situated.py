"""The evaluation of Bamman, Dyer and Smith: which name does a word evoke in each state?"""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import stats

from ..annotation.transforms import JOINER, join_phrases
from ..corpus.corpus import as_corpus
from ..errors import InputError, listing
from ..model.geoword2vec import GeoWord2Vec
from ..support.runtime import progress_bar, step_name
from .baseline import plain_model


class SituatedSimilarity(NamedTuple):
    summary: pd.DataFrame  # by category and model: mean cosine with its 95% interval, mean distance, median rank
    coverage: pd.DataFrame  # by category: the answers, and how many all three models know
    items: pd.DataFrame


def state_answers() -> pd.DataFrame:
    """Each US state's name, largest city, major-league teams and national parks, as of early 2024.

    The table is model-labelled, from general knowledge. It is not the authors' own.

    >>> import gensim_geo as geo
    >>> geo.evaluation.state_answers().query("region == 'IL' and category == 'city'")["answer"].tolist()
    ['chicago']
    """
    with files(__package__).joinpath("state_answers.csv").open(encoding="utf-8") as file:
        table = pd.read_csv(file).melt("region", var_name="category", value_name="answer").dropna()
    return table.assign(answer=table["answer"].str.split(";")).explode("answer", ignore_index=True)


def situated_similarity(
    corpus: Iterable[Any], answers: pd.DataFrame | None = None, **options: Any
) -> SituatedSimilarity:
    """JOINT (one model with regions) against INDIVIDUAL (a model per region) and -GEO (no regions).

    Each is judged by how near a category's word (``city``) lies to the answer (``chicago``) in the
    region, on just the items that all three know. Options go to the models.

    :param answers: columns region, category and answer. By default :func:`state_answers`.

    >>> import gensim_geo as geo
    >>> import pandas as pd
    >>> answers = pd.DataFrame({"region": ["US", "UK"], "category": "test", "answer": ["exam", "match"]})
    >>> found = geo.evaluation.situated_similarity(geo.evaluation.demo_corpus(), answers, vector_size=20, epochs=1)
    >>> found.summary.empty
    False
    """
    answers = state_answers() if answers is None else answers
    corpus = join_phrases(as_corpus(corpus), list(answers["answer"]))
    present = answers[answers["region"].isin(corpus.regions)]
    if present.empty:
        raise InputError(
            f"the answers are for regions such as {listing(answers['region'].unique(), 4)}, "
            f"and the corpus has: {listing(corpus.regions)}."
        )
    joint, pooled, rows = GeoWord2Vec(corpus, **options), plain_model(corpus, **options), []
    with progress_bar("Training each region", present["region"].nunique(), "models") as bar, step_name(None):
        for region, items in present.groupby("region"):
            own = corpus.select([region])
            known = {word for word, count in zip(own.words, own.word_counts, strict=True) if count >= joint.min_count}
            joined = zip(items["category"], items["answer"].str.replace(" ", JOINER), strict=True)
            pairs = [pair for pair in joined if set(pair) <= known]
            if pairs:
                spaces = {
                    "JOINT": joint.region_wv(region, min_count=joint.min_count),
                    "INDIVIDUAL": plain_model(own, **options).wv,
                    "-GEO": pooled.wv,
                }
                for pair in pairs:
                    rows += [(region, *pair, model, *_nearness(wv, *pair, known)) for model, wv in spaces.items()]
            bar.update()
    table = pd.DataFrame(rows, columns=["region", "category", "answer", "model", "cosine", "euclidean", "rank"])
    grouped = pd.concat([table, table.assign(category="all")]).groupby(["category", "model"])
    summary = grouped.agg(
        items=("cosine", "size"), cosine=("cosine", "mean"), euclidean=("euclidean", "mean"), rank=("rank", "median")
    )
    margin = grouped["cosine"].sem() * stats.t.ppf(0.975, summary["items"] - 1)
    summary.insert(2, "cosine_low", summary["cosine"] - margin)
    summary.insert(3, "cosine_high", summary["cosine"] + margin)
    covered = table[table["model"] == "JOINT"].groupby("category").size()
    coverage = pd.DataFrame({"answers": present.groupby("category").size(), "covered": covered})
    return SituatedSimilarity(summary, coverage.fillna(0).astype(int), table)


def _nearness(wv: KeyedVectors, word: str, answer: str, candidates: set[str]) -> tuple[float, float, int]:
    """Ranks are among the region's own words, so that a smaller vocabulary is no advantage."""
    rivals = wv.cosine_similarities(
        wv[word], wv[[other for other in candidates - {word, answer} if other in wv.key_to_index] or [answer]]
    )
    cosine = float(wv.similarity(word, answer))
    return cosine, float(np.linalg.norm(wv[word] - wv[answer])), 1 + int((rivals > cosine + 1e-6).sum())
