"""Tests of how a word's uses divide among categories: its tags, or the variants of a set."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..scores import jensen_shannon
from .design.design import Design
from .engine.cells import Cells
from .engine.signal import Signal
from .options import Options
from .result import Result
from .verdict import run_test
from .words.candidates import Candidates
from .words.occurrences import unit_weights


class Split(NamedTuple):
    """A batch of words: each cell's count in each of its word's categories."""

    starts: np.ndarray
    units: np.ndarray
    counts: np.ndarray


def share_signal(
    split: Callable[[np.ndarray], Split], sizes: np.ndarray, stands_for: np.ndarray | None = None
) -> Signal:
    def cells(words: np.ndarray) -> Cells:
        starts, units, counts = split(words)
        totals = counts.sum(1)
        shares = counts / totals[:, None] * np.sqrt(0.5)  # so that no overlap is an effect of 1
        exact = np.ascontiguousarray(counts, float)
        return Cells(starts, units, shares.astype(np.float32), unit_weights(totals), exact)

    return Signal(cells, sizes, False, stands_for=stands_for)


def run_share_test(
    name: str, signal: Signal, tallies: pd.DataFrame, design: Design, words: Candidates, options: Options
) -> Result:
    """``tallies`` has the columns word and side (both positions), category and count."""

    def scores(standout: np.ndarray) -> np.ndarray:
        inside = tallies["side"].to_numpy() == standout[tallies["word"]]
        parts = tallies.assign(inside=tallies["count"] * inside, rest=tallies["count"] * ~inside)
        sums = parts.groupby(["word", "category"]).sum()
        return jensen_shannon(sums["inside"], sums["rest"]).reindex(range(len(standout))).to_numpy()

    result = run_test(name, signal, design, words, options, scores)
    shares = _shares(tallies, words.names, design.sides)
    result.details["shares"] = shares[shares.index.isin(result.table.index, level=0)]
    return result


def _shares(tallies: pd.DataFrame, names: Sequence[str], sides: Sequence[object]) -> pd.DataFrame:
    labels = np.array(names, object)[tallies["word"]], np.array(sides, object)[tallies["side"]], tallies["category"]
    index = pd.MultiIndex.from_arrays([list(values) for values in labels], names=["word", "region", "category"])
    share = tallies["count"] / tallies.groupby(["word", "side"])["count"].transform("sum")
    return pd.DataFrame({"count": tallies["count"].to_numpy(np.int64), "share": share.to_numpy()}, index).sort_index()
