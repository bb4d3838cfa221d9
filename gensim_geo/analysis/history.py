"""Whether two regions drift apart or together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from ..corpus.columns import Column, Label
from ..corpus.corpus import as_corpus
from ..errors import InputError, UnknownKeyError, check_non_negative, check_whole, listing
from ..model.geoword2vec import GeoWord2Vec
from ..significance.design.design import Design
from ..significance.engine.cells import Labels
from ..significance.engine.effects import squared_distances
from ..significance.engine.signal import Signal, word_batches
from ..significance.options import OptionKeywords, Options, shows_options
from ..significance.result import Result
from ..significance.usage.contexts import AXES, fit_space
from ..significance.usage.replicates import Retraining
from ..significance.usage.retrain import retrain_test
from ..significance.usage.score_test import check_method, usage_signal
from ..significance.verdict import null_interval, run_test
from ..significance.words.candidates import Candidates, find_candidates
from ..support.display import Displayed
from ..support.ragged import combine
from ..support.random_streams import Stream
from ..support.runtime import in_threads, progress_bar, step_name
from ..support.storage import PathLike

SHUFFLES = 99
MAX_WINDOWS = 500
NOISE_BANDS = 20
STANDARDISED_BY = ("words", "null", "none")


class Window(NamedTuple):
    start: Label
    design: Design
    words: Candidates


@dataclass(repr=False)
class DistanceOverTime(Displayed):
    """The first paper's Sem_t.

    :ivar table: by window: ``sem``, the mean distance of the chosen words, with its ``null`` and that
        null's interval; and the same for ``all`` the words tested often enough, with no choosing.
    :ivar words: the chosen words, significant in at least ``min_windows`` windows.
    :ivar paths: by word and window: each word's own distance, null, q and significance.
    """

    table: pd.DataFrame
    words: list[str]
    paths: pd.DataFrame
    sides: list[Label]
    min_windows: int
    notes: list[str]

    def path(self, word: str) -> pd.DataFrame:
        if word not in self.paths.index:
            raise UnknownKeyError(f"{word!r} was not tested in any window. It may be too rare.")
        return self.paths.loc[word]

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        title = (
            f"{self.sides[0]} against {self.sides[1]}: {len(self.words):,} words differ in at least "
            f"{self.min_windows} of {len(self.table)} windows."
        )
        return title, self.table, self.notes


@shows_options
def distance_over_time(
    corpus: Iterable[Any],
    a: Label | None = None,
    b: Label | None = None,
    *,
    period: float = 5,
    min_windows: int | None = None,
    standardise: str | None = None,
    method: str = "score",
    model: GeoWord2Vec | None = None,
    checkpoint: PathLike | None = None,
    scheduler: Any = None,
    **options: Unpack[OptionKeywords],
) -> DistanceOverTime:
    """The mean distance, in each window of ``period`` years, of the words that differ in every window.

    The distance is the ``effect`` of :func:`null_model`, which more text does not raise; with
    ``method="retrain"`` it is the cosine distance. The null curve comes from choosing as
    many words again under each shuffle, so it shows what the choosing alone produces.

    :param min_windows: choose the words that are significant in at least this many windows.
    :param standardise: ``"words"`` turns the distances of each window into z-scores across all its words, as
        the paper does. Sem_t then says how far the chosen words stand out, and cannot show all words
        converging together. ``"null"`` measures each word against its own shuffles, which more text raises;
        it is the default for retraining. ``"none"`` is the default otherwise.

    >>> import gensim_geo as geo
    >>> demo = geo.evaluation.demo_corpus()
    >>> dated = [text._replace(time=2000 + 10 * (row % 2)) for row, text in enumerate(demo)]
    >>> history = geo.distance_over_time(dated, "US", "UK", period=10)
    >>> history.table.index.tolist(), "boot" in history.words
    ([2000, 2010], True)
    """
    (settings, retraining), corpus = check_method(options, method, checkpoint, scheduler), as_corpus(corpus)
    standardise = standardise or ("null" if retraining else "none")
    if standardise not in STANDARDISED_BY:
        raise InputError(f"standardise must be one of {listing(STANDARDISED_BY)}, not {standardise!r}.")
    check_non_negative("period", period)
    if not period or len((periods := corpus.periods(period)).labels) > MAX_WINDOWS:
        raise InputError(f"period={period} gives more than {MAX_WINDOWS} windows. Make it longer; it is in years.")
    design = settings.design(corpus, a, b)
    if len(design.sides) > 2:
        raise InputError(
            f"name one or two regions, or merge them into blocs. This corpus has: {listing(design.sides, 60)}."
        )
    notes = design.unit_notes + [found.note for found in design.imbalances if found.column != "time"]
    windows = list(_windows(design, periods, settings, notes))
    if len(windows) < 2:
        raise InputError(
            " ".join([f"fewer than two windows of {period} years can be tested. Try a longer period.", *notes])
        )
    needed = len(windows) if min_windows is None else min_windows
    check_whole("min_windows", needed, 1, len(windows))

    if retraining:
        tested = _retrained(windows, settings, model, retraining)
    else:
        tested = _scored(design, periods, windows, settings)
    tested = ((result, _standardised(distances, standardise)) for result, distances in tested)
    return _curves(windows, tested, needed, settings, notes)


def _windows(design: Design, periods: Column, options: Options, notes: list[str]) -> Iterator[Window]:
    """The windows that can be tested. Each keeps the whole design's numbering of units."""
    thin = []
    for code, start in enumerate(periods.labels):
        part = replace(design, row_unit=np.where(periods.codes == code, design.row_unit, np.int32(-1)))
        try:
            part.compact().check(options.fdr)
            yield Window(start, part, find_candidates(part, options).shared(part, options.min_units))
        except InputError:
            thin.append(start)
    if thin:
        notes.append(f"Left out the windows with too few {design.unit}s or words to test: {listing(thin)}.")
    if undated := np.count_nonzero((periods.codes < 0) & (design.row_unit >= 0)):
        notes.append(f"Left out {undated:,} texts with no time.")


Tested = Iterator[tuple[Result, pd.DataFrame]]  # and by word, its distance followed by its shuffled distances


def _scored(design: Design, periods: Column, windows: list[Window], options: Options) -> Tested:
    space, random = fit_space(design, options.workers), Stream.WINDOW_SHUFFLES.generator(options.seed)
    # An author keeps one label in all windows, and trades it with authors of the same first window.
    rows, bounds = design.rows_by_unit
    first_window = np.minimum.reduceat(periods.codes[rows], bounds[:-1])
    cohorts = replace(design, unit_stratum=combine(design.unit_stratum, first_window))
    number = max(SHUFFLES, options.fewest_shuffles)
    shuffles = np.array([cohorts.shuffled(random) for _ in range(number)])
    with progress_bar("Testing windows", len(windows), "windows") as bar:
        for _, part, words in windows:
            signal = usage_signal(space, part, words, options)
            with step_name(None):
                result = run_test("usage", signal, part, words, options)
            effects = joint_effects(signal, signal.labels(part, options), shuffles, options.workers)
            yield result, pd.DataFrame(effects, words.names)
            bar.update()


def joint_effects(signal: Signal, labels: Labels, shuffles: np.ndarray, workers: int) -> np.ndarray:
    """By word: its effect, and then that under each row of ``shuffles``, which all words share."""

    def measure(words: np.ndarray) -> np.ndarray:
        cells, inside = signal.cells(words), np.zeros((len(words), len(shuffles)), np.int64)
        real = squared_distances(cells, labels, inside[:, :1].copy(), AXES)
        nulls = squared_distances(cells, labels._replace(side=shuffles), inside, AXES, labels.design_effect)
        return np.hstack([real, nulls])[..., 0]

    return np.concatenate(list(in_threads(measure, word_batches(signal, np.arange(len(signal.sizes))), workers)))


def _retrained(windows: list[Window], options: Options, model: GeoWord2Vec | None, retraining: Retraining) -> Tested:
    for start, part, _ in windows:
        folder = None if retraining.checkpoint is None else Path(retraining.checkpoint, str(start))
        result = retrain_test(part.compact(), options, model, replace(retraining, checkpoint=folder))
        nulls = part.design_effect * result.nulls
        yield result, pd.DataFrame(np.column_stack([result.table["score"], nulls]), result.table.index)


def _standardised(distances: pd.DataFrame, by: str) -> pd.DataFrame:
    """``distances`` has a row for each word: its real distance, and then its shuffled ones."""
    if by == "words":
        return (distances - distances.mean()) / (distances.std(ddof=0) + 1e-12)
    if by == "null":
        nulls = distances.iloc[:, 1:]
        return distances.sub(nulls.mean(axis=1), axis=0).div(nulls.std(axis=1, ddof=0) + 1e-12, axis=0)
    return distances


def _mean(values: np.ndarray) -> np.ndarray:
    """Over the first axis, without the NaNs, and NaN where there is nothing else."""
    known = np.isfinite(values)
    return np.where(known, values, 0).sum(0) / np.where(known.any(0), known.sum(0), np.nan)


def _curves(windows: list[Window], tested: Tested, needed: int, options: Options, notes: list[str]) -> DistanceOverTime:
    results, measures = zip(*tested, strict=True)
    starts = pd.Index([window.start for window in windows], name="window")
    rows = [_path_rows(result, measure, options) for result, measure in zip(results, measures, strict=True)]
    paths = pd.concat(rows, keys=starts, names=["window", "word"]).swaplevel().sort_index()
    hits = paths["significant"].groupby("word").agg(["sum", "size"])
    eligible, chosen = hits.index[hits["size"] >= needed], hits.index[hits["sum"] >= needed]

    # By word, window and shuffle.
    distances = np.stack([measure.reindex(eligible).to_numpy(np.float32) for measure in measures], 1)
    nulls = np.moveaxis(distances[:, :, 1:], 2, 0)
    picks = _choose_again(nulls, eligible.isin(chosen), needed)
    again = np.array([_mean(null[pick]) for null, pick in zip(nulls, picks, strict=True)])
    curves = {"sem": (_mean(distances[eligible.get_indexer(chosen), :, 0]), again)}
    curves["all"] = _mean(distances[:, :, 0]), _mean(distances[:, :, 1:]).T
    table = pd.DataFrame(index=starts)
    for name, (observed, shuffled) in curves.items():
        prefix = "null" if name == "sem" else "all_null"
        table[name], table[prefix] = observed, _mean(shuffled)
        filled = np.where(np.isnan(shuffled), _mean(shuffled), shuffled)
        table[f"{prefix}_low"], table[f"{prefix}_high"] = null_interval(filled.T, options.confidence)
    table["significant"] = [len(result.significant) for result in results]
    table[f"{windows[0].design.unit}s"] = [len(window.design.compact().unit_side) for window in windows]
    table["tokens"] = [sum(result.setup.tokens) for result in results]
    if not len(chosen):
        counts = {k: (hits["sum"] >= k).sum() for k in range(needed - 1, 0, -1)}
        offers = [f"min_windows={k} gives {found:,}" for k, found in counts.items() if found]
        advice = f"To use the words significant in at least k windows: {listing(offers, 4)}."
        where = "every window" if needed == len(windows) else f"{needed} windows"
        notes.append(
            f"No word is significant in {where}, so sem is empty. {advice if offers else 'None is in any window.'}"
        )
    return DistanceOverTime(table, list(chosen), paths, windows[0].design.sides, needed, notes)


def _choose_again(nulls: np.ndarray, chosen: np.ndarray, needed: int) -> np.ndarray:
    """Under each shuffle, the words that come nearest to the rule: as many as were chosen, and as noisy.

    Chance gives rare words huge effects, so without that match the null would outgrow any real curve.
    """
    noise = np.sqrt(_mean((nulls - _mean(nulls)) ** 2))
    z = np.nan_to_num((nulls - _mean(nulls)) / (noise + 1e-12), nan=-np.inf)
    strength = np.sort(z, 2)[:, :, -needed]
    bands = np.array_split(np.argsort(_mean(noise.T), kind="stable"), np.clip(len(chosen) // 20, 1, NOISE_BANDS))
    return np.hstack([band[np.argsort(-strength[:, band], 1)[:, : chosen[band].sum()]] for band in bands])


def _path_rows(result: Result, measure: pd.DataFrame, options: Options) -> pd.DataFrame:
    distances = measure.reindex(result.table.index).to_numpy()
    null = _mean(distances[:, 1:].T)
    low, high = null_interval(np.where(np.isnan(distances[:, 1:]), null[:, None], distances[:, 1:]), options.confidence)
    columns = {"distance": distances[:, 0], "null": null, "null_low": low, "null_high": high}
    return pd.DataFrame(columns, result.table.index).join(result.table[["q", "significant"]])
