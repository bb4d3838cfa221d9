"""Where each listed word differs: every region against the rest, for maps."""

from dataclasses import replace
from math import ceil

import numpy as np
import pandas as pd
from scipy import stats

from ..corpus.contents import bounds_of, gather
from . import engine
from .design import Design
from .options import Options
from .result import Result
from .shuffling import Cells, Labels

MOST_DRAWS = 199_999


def tabulate_by_region(
    signal: engine.Signal, design: Design, names: list[str], result: Result, options: Options
) -> pd.DataFrame:
    """Benjamini and Bogomolov (2014): within each of the R listed words of m, correct at fdr * R / m.

    That bounds the expected share of false regions per word, averaged over the listed words.
    """
    listed = result.significant.index[: None if options.by_region is True else options.by_region]
    share, labels = max(len(result.significant), 1) / len(result.table), signal.labels(design, options)
    words = np.repeat(pd.Index(names).get_indexer(listed), labels.sides)
    sides = np.tile(np.arange(labels.sides), len(listed))

    def cells(pairs: np.ndarray) -> Cells:
        """Each pair's units, renamed to say just their stratum and whether they are in its region."""
        distinct, which = np.unique(words[pairs], return_inverse=True)
        own = signal.cells(distinct)
        units, *summaries = (gather(array, own.starts, which) if array.size else array for array in own[1:])
        sizes = np.diff(own.starts)[which]
        outside = labels.side[units] != np.repeat(sides[pairs], sizes)
        return Cells(bounds_of(sizes), (2 * labels.stratum[units] + outside).astype(np.int32), *summaries)

    kinds = np.arange(2 * labels.stratum.max() + 2, dtype=np.int32)
    keys = [f"{names[word]}\t{side}" for word, side in zip(words, sides, strict=True)]
    draws = options.n_permutations or min(ceil(2 * labels.sides / (options.fdr * share)), MOST_DRAWS)
    pairs = replace(signal, cells=cells, sizes=signal.sizes[words] // 4 + 1)
    outcome = engine.run(
        pairs,
        Labels(kinds % 2, kinds // 2, 2, labels.min_units),
        keys,
        replace(options, n_permutations=max(draws, options.null_draws)),
    )

    index = pd.MultiIndex.from_arrays(
        [listed.repeat(labels.sides), [design.sides[side] for side in sides]], names=["word", "region"]
    )
    table = pd.DataFrame({"effect": outcome.effect, "statistic": outcome.tally.statistic, "p": outcome.p}, index)
    table = table.dropna(subset="statistic")
    table["q"] = np.minimum(table.groupby("word")["p"].transform(stats.false_discovery_control) / share, 1)
    table["significant"] = table["q"] <= options.fdr
    return table
