"""Each region's share of each sense, its interval over units, and the test of the shares."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from ...corpus.columns import Label
from ...significance.categories import Split, run_share_test, share_signal
from ...significance.design.design import Design, testable_sides
from ...significance.options import Options
from ...significance.result import Result
from ...significance.words.candidates import count_uses
from ...significance.words.occurrences import unit_cap
from ...support.ragged import bounds_of
from .uses import Division


def share_table(division: Division, unit_side: np.ndarray, sides: Sequence[Label], confidence: float) -> pd.DataFrame:
    """A row for each sense in each side that uses the word."""
    units, counts = division.by_unit()
    present, side = np.unique(unit_side[units], return_inverse=True)

    def by_side(values: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(present), values.shape[1]))
        np.add.at(sums, side, values)
        return sums

    sizes = counts.sum(1, keepdims=True)
    uses, totals = by_side(counts), by_side(sizes)
    shares = uses / totals
    # How far a share moves when one unit is left out. Their squares add up to the jackknife's variance.
    moves = (counts - shares[side] * sizes) / np.maximum(totals[side] - sizes, 1)
    even_units = totals**2 / by_side(sizes**2)  # as many equal units would be as sure
    low, high = _intervals(shares, by_side(moves**2), totals, even_units, confidence)
    columns = {"share": shares, "share_low": low, "share_high": high}
    columns |= {"uses": uses.astype(np.int64), "units": by_side(counts > 0).astype(np.int64)}
    labels = {"word": division.word, "sense": np.repeat(division.names, len(present))}
    labels["region"] = [sides[at] for at in present] * len(division.names)
    return pd.DataFrame(labels | {name: values.T.ravel() for name, values in columns.items()})


def _intervals(
    shares: np.ndarray, variance: np.ndarray, totals: np.ndarray, units: np.ndarray, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's, for the number of independent uses that would vary as much. Where none varies, each unit is one."""
    spread = shares * (1 - shares)
    size = np.where(spread > 0, np.minimum(spread / np.maximum(variance, 1e-300), totals), units)
    slack = stats.t.ppf((1 + confidence) / 2, np.maximum(units - 1, 1)) ** 2 / size
    centre, margin = shares + slack / 2, np.sqrt(slack * spread + slack**2 / 4)
    low, high = (centre - margin) / (1 + slack), (centre + margin) / (1 + slack)
    return np.where(units > 1, np.clip(low, 0, shares), 0), np.where(units > 1, np.clip(high, shares, 1), 1)


def compare_shares(
    divisions: Sequence[Division], shares: pd.DataFrame, design: Design, options: Options
) -> Result | None:
    """Test the words that enough units use on both sides, if there are any."""
    cells = [division.by_unit() for division in divisions]
    users = np.array([np.bincount(design.unit_side[units], minlength=len(design.sides)) for units, _ in cells])
    uses = np.array([np.bincount(design.unit_side[units], counts.sum(1), len(design.sides)) for units, counts in cells])
    if not any(_is_testable(units, design, options) for units, _ in cells):
        return None
    names, cap = [division.word for division in divisions], unit_cap(design, options)
    words = count_uses(design, {design.corpus.word_id(name): name for name in names}, {})
    words = replace(words, counts=uses.astype(np.int64), units=users)
    width = max(len(division.names) for division in divisions)

    def split(batch: np.ndarray) -> Split:
        units, counts = ([cells[word][part][:cap] for word in batch] for part in range(2))
        padded = [np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in counts]
        return Split(bounds_of(np.array([len(part) for part in units])), np.concatenate(units), np.vstack(padded))

    side_of = {side: at for at, side in enumerate(design.sides)}
    tallies = pd.DataFrame({"word": pd.Index(names).get_indexer(shares["word"]), "side": shares["region"].map(side_of)})
    tallies = tallies.assign(category=shares["sense"], count=shares["uses"])
    return run_share_test("senses", share_signal(split, users.sum(1)), tallies, design, words, options)


def _is_testable(units: np.ndarray, design: Design, options: Options) -> bool:
    """As the engine judges it: on the sampled units, in the strata that have more than one side."""
    units = units[: unit_cap(design, options)]
    side, stratum = design.unit_side[units], design.unit_stratum[units]
    mixed = np.bincount(np.unique(stratum.astype(np.int64) * len(design.sides) + side) // len(design.sides)) > 1
    return bool(testable_sides(np.bincount(side[mixed[stratum]], minlength=len(design.sides)), options.min_units).any())
