"""What else, besides the region, sets the sides' units apart."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from ...corpus.corpus import PERIODS, Corpus

MOST_LEVELS = 1000  # a facet with more is an identifier
LONG_SPAN = 25  # years, beyond which time is held fixed by decade
SEPARABLE_P = 0.001  # shuffles within the strata must be able to reach this, or hardly any word could be listed


class Imbalance(NamedTuple):
    """Something besides the region in which the sides' units differ."""

    column: str  # a facet, or "time"
    strata: str  # the column to shuffle within, so that like is compared with like
    separable: bool  # enough strata have more than one side

    @property
    def note(self) -> str:
        problem = f"The regions are unbalanced in {self.column}, so some findings may be due to that."
        if self.separable:
            return f"{problem} strata={self.strata!r} (--strata {self.strata}) compares like with like."
        return f"{problem} They hardly ever share a {self.strata}, so no test can tell the two apart."


def least_p(unit_stratum: np.ndarray, unit_side: np.ndarray) -> float:
    """The smallest p-value that any word could get: the chance to draw the real split."""
    table = pd.crosstab(unit_stratum, unit_side).to_numpy()
    log_splits = special.gammaln(table.sum(1) + 1).sum() - special.gammaln(table + 1).sum()
    log_mirrors = special.gammaln(np.unique(table, axis=1, return_counts=True)[1] + 1).sum()
    return min(float(np.exp(log_mirrors - log_splits)), 1.0)


def find_imbalances(corpus: Corpus, unit: str, unit_row: np.ndarray, unit_side: np.ndarray) -> list[Imbalance]:
    """``unit_row`` is one text of each unit."""
    columns = {name: (corpus.column(name).codes[unit_row], name) for name in corpus.facets if name != unit}
    if corpus.contents.time is not None and unit not in PERIODS:
        times = corpus.contents.time[unit_row]
        if len(known := times[~np.isnan(times)]):
            thirds = np.searchsorted(np.quantile(known, [1 / 3, 2 / 3]), times) - 3 * np.isnan(times)
            columns["time"] = thirds, "decade" if np.ptp(known) > LONG_SPAN else "year"
    return [
        Imbalance(name, strata, least_p(corpus.column(strata).codes[unit_row], unit_side) < SEPARABLE_P)
        for name, (codes, strata) in columns.items()
        if _unbalanced(codes, unit_side)
    ]


def _unbalanced(codes: np.ndarray, unit_side: np.ndarray) -> bool:
    if not 1 < len(np.unique(codes)) <= min(len(codes) / 2, MOST_LEVELS) or np.ptp(unit_side) == 0:
        return False
    table = pd.crosstab(codes, unit_side)
    # With very many units any imbalance is significant, so it must be sizeable too.
    return stats.chi2_contingency(table).pvalue < 0.01 and stats.contingency.association(table) > 0.1
