"""Algorithm 1 of Kulkarni, Perozzi and Skiena: train again on each shuffle, and test the cosine itself."""

import numpy as np
import pandas as pd

from ...errors import InputError
from ...model.geoword2vec import GeoWord2Vec
from ...scores import cosine_against_rest
from ..design.design import Design, testable_sides
from ..options import Options
from ..result import Result
from ..verdict import conclude, null_interval
from ..words.candidates import find_candidates
from .replicates import Job, Retraining, make_job, run_replicates

REPLICATES = 100
EFFECT_PERCENTILE = 95
FEWEST_TO_CENTRE = 200  # words; the median of fewer, or of a chosen list, could be a changed word
POOL_WORDS = 500  # of like frequency, whose standardised null scores are pooled


def word_distances(job: Job, model: GeoWord2Vec) -> np.ndarray:
    """Each word's score, and the side that stands out."""
    distances = np.nan_to_num(cosine_against_rest(model, [[side] for side in model.regions], job.rows))
    distances[:, ~testable_sides(job.design.side_units, job.min_units)] = -1
    return np.stack([distances.max(1), distances.argmax(1) * (len(job.design.sides) > 2)])


def pooled_p(
    observed: np.ndarray,
    nulls: np.ndarray,
    counts: np.ndarray,
    min_effect: float = 0,
    centre: bool = True,
    design_effect: float = 1,
) -> np.ndarray:
    """p-values finer than one word's few shuffles allow, from the standardised nulls of words of like frequency."""
    pools = np.array_split(np.argsort(counts, kind="stable"), max(len(counts) // POOL_WORDS, 1))
    tested = (observed - min_effect) / design_effect
    logs = np.log(np.maximum(np.column_stack([tested, observed, nulls]).astype(float), 1e-12))
    for pool in pools if centre and len(counts) >= FEWEST_TO_CENTRE else ():
        # A split moves all words' scores together, as when the regions differ in spelling or in one large author.
        shifts = np.median(logs[pool, 1:] - logs[pool, 2:].mean(1, keepdims=True), axis=0)
        logs[pool] -= np.r_[shifts[0], shifts]
    observed, nulls = logs[:, 0], logs[:, 2:]
    shuffles, residuals = nulls.shape[1], nulls - nulls.mean(1, keepdims=True)
    squares = np.square(residuals).sum(1, keepdims=True)
    z = (observed - nulls.mean(1)) / np.sqrt(squares[:, 0] / (shuffles - 1) + 1e-12)
    # Each null score is standardised by the others alone, just as the observed score is.
    others = np.maximum(squares - residuals**2 * shuffles / (shuffles - 1), 0) / (shuffles - 2)
    null_z = residuals * shuffles / (shuffles - 1) / np.sqrt(others + 1e-12)

    def among(pool: np.ndarray) -> np.ndarray:
        ordered = np.sort(null_z[pool], axis=None)
        return (1 + len(ordered) - np.searchsorted(ordered, z[pool] - 1e-6)) / (1 + len(ordered))

    p = among(np.arange(len(z)))
    for pool in pools:
        # Beyond its own pool's reach, a word may draw on all the others, or one alone could never be listed.
        own = among(pool)
        p[pool] = np.where(own * (1 + len(pool) * shuffles) < 1.5, np.minimum(own, p[pool]), own)
    return p


def retrain_test(
    design: Design,
    options: Options,
    model: GeoWord2Vec | None,
    retraining: Retraining,
    percentile: float = EFFECT_PERCENTILE,
) -> Result:
    assert options.n_permutations is not None
    if not 0 <= percentile < 100:
        raise InputError(f"effect_percentile must be from 0 to under 100, not {percentile!r}.")
    if options.by_region or options.n_permutations < 3:
        raise InputError("method='retrain' needs at least 3 permutations, and by_region needs method='score'.")
    words = find_candidates(design, options).shared(design, options.min_units)
    job, words = make_job(design, words, options, model, word_distances)
    scores, standouts = run_replicates(job, options, retraining)
    observed, nulls = scores[:, 0], scores[:, 1:]
    low, high = null_interval(nulls, options.confidence)
    # Pooling cannot give more certainty than the number of ways to split the units.
    p = pooled_p(observed, nulls, words.counts.sum(1), options.min_effect, options.words is None, design.design_effect)
    p = p.clip(design.least_p())
    columns = {"score": observed, "effect": observed - nulls.mean(1)}
    columns |= {"effect_low": observed - high, "effect_high": observed - low}
    columns |= {"paper_rule": (observed > high) & (observed > np.percentile(observed, percentile))}
    columns |= {"statistic": observed, "p": p, "standout": standouts[:, 0].astype(int)}
    result = conclude("usage", "retrain", pd.DataFrame(columns), nulls, design, words, options)
    result.setup.effect_percentile = float(percentile)
    return result
