"""Where each listed word differs: every region against the rest, for maps."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from .design.design import Design
from .engine import stopping
from .engine.shuffling import ENOUGH
from .engine.signal import Signal
from .options import Options
from .result import Result

MOST_SHUFFLES = 199_999


def tabulate_by_region(
    signal: Signal, design: Design, names: list[str], result: Result, options: Options
) -> pd.DataFrame:
    """Benjamini and Bogomolov (2014): within each of the R listed words of m, correct at fdr * R / m.

    That bounds the expected share of false regions per word, averaged over the listed words.
    """
    listed = result.significant.index[: None if options.by_region is True else options.by_region]
    share, labels = max(len(result.significant), 1) / len(result.table), signal.labels(design, options)
    words, level = pd.Index(names).get_indexer(listed), options.fdr * share

    def shuffles_wanted(tested: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        """Enough to settle the word's open regions together, or else for one that no shuffle reaches."""
        per_region = np.minimum(2, ENOUGH / np.maximum(is_open.sum(1), 1))
        return np.minimum(np.ceil(per_region * tested.sum(1) / level), MOST_SHUFFLES)

    own = replace(signal, cells=lambda batch: signal.cells(words[batch]), sizes=signal.sizes[words])
    outcome = stopping.run(own, labels, [f"{word}\tby region" for word in listed], options, shuffles_wanted)
    index = pd.MultiIndex.from_arrays(
        [listed.repeat(labels.sides), design.sides * len(listed)], names=["word", "region"]
    )
    table = pd.DataFrame({"effect": outcome.effect, "statistic": outcome.statistic, "p": outcome.p}, index)
    table = table.dropna(subset="statistic")
    table["q"] = np.minimum(table.groupby("word")["p"].transform(stats.false_discovery_control) / share, 1)
    table["significant"] = table["q"] <= options.fdr
    return table
