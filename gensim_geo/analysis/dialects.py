"""How far apart the regions are, and how they cluster."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy
from scipy.linalg.blas import ssyrk
from scipy.spatial.distance import squareform

from ..corpus.columns import Label
from ..corpus.corpus import as_corpus
from ..errors import InputError, check_whole, listing
from ..model.geoword2vec import WELL_ATTESTED, GeoWord2Vec
from ..significance.design.design import Design
from ..significance.options import OptionKeywords, Options, shows_options
from ..significance.usage.contexts import AXES, centred, fit_space
from ..significance.usage.replicates import Job, make_job, run_replicates
from ..significance.usage.score_test import check_method, usage_signal
from ..significance.verdict import null_interval
from ..significance.words.candidates import Candidates, find_candidates
from ..significance.words.pooled_counts import pool_units
from ..support.display import Displayed
from ..support.memory import check_fits
from ..support.ragged import summing
from ..support.random_streams import Stream
from ..support.runtime import in_threads, progress_bar
from ..support.storage import PathLike
from .pair_shuffles import pair_distances

MAX_REGIONS = 1000
WORDS = 2000
UNITS_PER_REGION = 10  # on average, after pooling; at least FEWEST_UNITS in all
FEWEST_UNITS = 600
PERMUTATIONS, FEWER_PERMUTATIONS, MANY_PAIRS = 9999, 999, 2000
_GRAM_WORDS = 32


@dataclass(repr=False)
class DialectDistances(Displayed):
    """``pairs`` has a row for each pair of regions: ``distance``, its ``null`` mean and interval, ``p`` and ``q``."""

    pairs: pd.DataFrame
    regions: list[Label]
    words: list[str]
    notes: list[str]

    def _square(self, values: pd.Series, diagonal: float) -> pd.DataFrame:
        square = squareform(values.to_numpy(float), checks=False)
        np.fill_diagonal(square, diagonal)
        return pd.DataFrame(square, pd.Index(self.regions, name="region"), self.regions)

    @property
    def matrix(self) -> pd.DataFrame:
        return self._square(self.pairs["distance"], 0)

    @property
    def null(self) -> pd.DataFrame:
        """The distance to expect between regions of these sizes if they did not differ."""
        return self._square(self.pairs["null"], 0)

    @property
    def p(self) -> pd.DataFrame:
        return self._square(self.pairs["p"], 1)

    @property
    def linkage(self) -> np.ndarray:
        """SciPy's average-linkage tree of the distances in excess of their null."""
        excess = (self.pairs["distance"] - self.pairs["null"]).clip(lower=0)
        return hierarchy.linkage(excess.fillna(excess.max()).fillna(0).to_numpy(), "average", optimal_ordering=True)

    def clusters(self, number: int) -> pd.Series:
        """The tree cut into at most that many groups."""
        check_whole("number", number, 1)
        return pd.Series(hierarchy.fcluster(self.linkage, number, "maxclust"), self.matrix.index, name="cluster")

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        title = (
            f"Distances between {len(self.regions)} regions, over {len(self.words):,} words: "
            f"{self.pairs['significant'].sum():,} of {len(self.pairs):,} pairs differ."
        )
        return title, self.pairs.sort_values("distance", ascending=False)[["distance", "null", "p", "q"]], self.notes


@shows_options
def dialect_distances(
    corpus: Iterable[Any],
    regions: Sequence[Label] | None = None,
    *,
    method: str = "score",
    model: GeoWord2Vec | None = None,
    checkpoint: PathLike | None = None,
    scheduler: Any = None,
    **options: Unpack[OptionKeywords],
) -> DialectDistances:
    """The mean distance in use between each pair of regions, beside its null.

    By default this is the ``effect`` of :func:`null_model`, averaged over the 2,000 most widely used
    words with more weight where there is more evidence. It does not grow as a region shrinks.
    ``method="retrain"`` gives the first paper's mean cosine, which does: read it against its null.
    Other options are as for :func:`null_model`.

    >>> import gensim_geo as geo
    >>> distances = geo.dialect_distances(geo.evaluation.demo_corpus())
    >>> distances.pairs["significant"].to_dict()
    {('UK', 'US'): True}
    """
    (settings, retraining), corpus = check_method(options, method, checkpoint, scheduler), as_corpus(corpus)
    design = settings.design(corpus if regions is None else corpus.select(regions), None, None)
    if len(design.sides) > MAX_REGIONS:
        raise InputError(
            f"the limit is {MAX_REGIONS:,} regions, and there are {len(design.sides):,}. Select or merge some."
        )
    kept = np.flatnonzero(design.side_units >= settings.min_units)
    if len(kept) < 2:
        raise InputError(
            f"only one region has {settings.min_units} {design.unit}s or more. Add text, or merge regions."
        )
    notes = list(design.notes)
    if small := [side for index, side in enumerate(design.sides) if index not in kept]:
        notes.append(f"Left out the regions with under {settings.min_units} {design.unit}s: {listing(small)}.")
    words = find_candidates(design, settings).shared(design, settings.min_units)
    if settings.words is None:
        words = words.keep(stats.rankdata(-words.units.sum(1), "ordinal") <= WORDS, "other words are more widely used")

    first, second = (kept[index] for index in np.triu_indices(len(kept), 1))
    if retraining:
        job, words = make_job(design, words, settings, model, mean_cosines)
        table = _summary(run_replicates(job, settings, retraining)[first, second], design, settings)
    else:
        table = _shuffle_pairs(_pooled(design, settings), words, np.column_stack([first, second]), settings)
    names = [(design.sides[a], design.sides[b]) for a, b in zip(first, second, strict=True)]
    table.index = pd.MultiIndex.from_tuples(names, names=["a", "b"])
    table["q"] = stats.false_discovery_control(table["p"])
    table["significant"] = table["q"] <= settings.fdr
    return DialectDistances(table, [design.sides[side] for side in kept], words.names, notes)


def _summary(distances: np.ndarray, design: Design, options: Options, noise: np.ndarray | float = 0) -> pd.DataFrame:
    """From each pair's real distance followed by its shuffled ones, from which ``noise`` has been taken off."""
    observed, nulls = distances[:, :1], distances[:, 1:]
    nulls = nulls + (design.design_effect - 1) * (nulls + noise)  # hidden authors are noise that no shuffle shows
    low, high = null_interval(nulls, options.confidence)
    reached = ~(nulls < observed - 1e-5 * np.abs(observed))  # a distance that cannot be computed is never significant
    p = (1 + reached.sum(1)) / (1 + nulls.shape[1])
    return pd.DataFrame({"distance": observed[:, 0], "null": nulls.mean(1), "null_low": low, "null_high": high, "p": p})


def _pooled(design: Design, options: Options) -> Design:
    per_pool = -(-len(design.unit_side) // max(FEWEST_UNITS, UNITS_PER_REGION * len(design.sides)))
    pool_of = pool_units(design, per_pool, 2 * options.min_units)
    pool_of = Stream.POOL_ORDER.generator(options.seed).permutation(pool_of.max() + 1).astype(np.int32)[pool_of]
    member = np.unique(pool_of, return_index=True)[1]
    row_unit = np.append(pool_of, np.int32(-1))[design.row_unit]
    sides, strata = design.unit_side[member], design.unit_stratum[member]
    return replace(design, row_unit=row_unit, unit_side=sides, unit_stratum=strata)


def _shuffle_pairs(design: Design, words: Candidates, pairs: np.ndarray, options: Options) -> pd.DataFrame:
    """Sum over words once, for each two units. Any shuffle of any pair, for all words at once, is then a small sum."""
    units = len(design.unit_side)
    check_fits(40 * units**2, f"comparing {units:,} groups of {design.unit}s", "Merge regions, or use fewer strata.")
    space = fit_space(design, options.workers)
    signal = usage_signal(space, design, words, replace(options, max_units=max(units, 12)))

    def spread_out(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cells = signal.cells(batch)
        place = cells.units, np.repeat(np.arange(len(batch)), np.diff(cells.starts))
        values, weights = np.zeros((units, len(batch), AXES), np.float32), np.zeros((units, len(batch)), np.float32)
        values[place], weights[place] = centred(cells)[1][:, :AXES] * cells.weights[:, None], cells.weights
        return values.reshape(units, -1), weights

    grams = [np.zeros((units, units), np.float32, "F") for _ in range(2)]
    batches = np.array_split(np.arange(len(words.ids)), -(-len(words.ids) // _GRAM_WORDS))
    with progress_bar("Comparing regions", len(words.ids), "words") as bar:
        for parts in in_threads(spread_out, batches, options.workers):
            for gram, part in zip(grams, parts, strict=True):
                ssyrk(1.0, part.T, 1.0, gram, trans=1, overwrite_c=True)
            bar.update(parts[1].shape[1])
    products = np.stack([np.triu(gram, 1) + np.triu(gram, 1).T for gram in grams], axis=-1)  # no unit pairs with itself
    by_side, (own_products, own_weights) = summing(design.unit_side, len(design.sides)), map(np.diagonal, grams)
    within_side = (by_side @ products[..., 1])[design.unit_side, np.arange(units)]
    noise = by_side @ own_products / np.maximum(by_side @ (own_weights + within_side), 1e-30)

    seed = Stream.PAIR_SHUFFLES.generator(options.seed).integers(2**63, dtype=np.uint64)
    shuffles = options.n_permutations or (PERMUTATIONS if len(pairs) < MANY_PAIRS else FEWER_PERMUTATIONS)

    def shuffle(batch: np.ndarray) -> pd.DataFrame:
        distances = pair_distances(products, design.unit_side, design.unit_stratum, batch, shuffles, seed)
        return _summary(distances, design, options, noise[batch].sum(1, keepdims=True))

    tables = in_threads(shuffle, np.array_split(pairs, -(-len(pairs) // 200)), options.workers)
    return pd.concat(tables, ignore_index=True)


def mean_cosines(job: Job, model: GeoWord2Vec) -> np.ndarray:
    """Side by side: the mean cosine distance over the words that both use often enough."""
    shared = np.array([model.region_counts(side)[job.rows] >= WELL_ATTESTED for side in model.regions], np.float32)
    vectors = np.array([model.region_wv(side).vectors[job.rows] for side in model.regions])
    vectors *= (shared / np.linalg.norm(vectors, axis=2))[:, :, None]
    flat, words = vectors.reshape(len(shared), -1), shared @ shared.T
    return 1 - flat @ flat.T / np.where(words > 0, words, np.nan)
