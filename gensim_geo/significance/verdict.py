"""From p-values to the result table: q, order, counts and notes."""

from math import ceil

import numpy as np
import pandas as pd
from scipy import stats

from .by_region import locate_findings
from .design.design import Design
from .engine import stopping
from .engine.signal import Signal
from .options import Options
from .result import Result, Setup
from .words.candidates import Candidates

_ROWS_AT_ONCE = 4096


def run_test(
    name: str,
    signal: Signal,
    design: Design,
    words: Candidates,
    options: Options,
    scores: stopping.Scores | None = None,
) -> Result:
    """Run the permutation engine on a signal. ``scores`` gives the paper's score for each word's standout side."""
    outcome = stopping.run(signal, signal.labels(design, options), words.names, options)
    tested = ~np.isnan(outcome.statistic)
    margin = outcome.error * stats.t.ppf((1 + options.confidence) / 2, outcome.freedom)
    columns = {"score": scores(outcome.side) if scores else np.nan, "effect": outcome.effect}
    columns |= {"effect_low": outcome.effect - margin, "effect_high": outcome.effect + margin}
    columns |= {"statistic": outcome.statistic, "p": outcome.p, "standout": outcome.side}
    where = "in the strata that have both sides" if design.strata else "in its sample (see max_units)"
    kept = words.keep(tested, f"fewer than {options.min_units} {design.unit}s use it on one side {where}").required()
    nulls = outcome.null if tested.all() else outcome.null[tested]
    result = conclude(name, "score", pd.DataFrame(columns)[tested], nulls, design, kept, options)
    if options.by_region and len(design.sides) > 2:
        locate_findings(result, signal, design, words, scores)
        result.sort()
    return result


def conclude(
    signal: str,
    method: str,
    table: pd.DataFrame,
    nulls: np.ndarray,
    design: Design,
    words: Candidates,
    options: Options,
) -> Result:
    table = table.set_axis(pd.Index(words.names, name="word"))
    p, standout = table.pop("p").to_numpy(), table.pop("standout").to_numpy()
    parts = np.array_split(nulls, len(nulls) // _ROWS_AT_ONCE + 1)  # each summary copies what it is given
    table["null_low"], table["null_high"] = np.hstack([null_interval(part, options.confidence) for part in parts])
    table["z"] = standardised(table["statistic"].to_numpy(), nulls)
    table["p"], table["q"] = p, stats.false_discovery_control(p)
    table["significant"] = table["q"] <= options.fdr
    if len(design.sides) > 2:
        table.insert(0, "region", [design.sides[side] for side in standout])
    names = design.sides if len(design.sides) == 2 else ["region", "rest"]
    for prefix, amounts in (("count", words.counts), ("units", words.units)):
        inside = amounts[np.arange(len(table)), standout]
        table[f"{prefix}_{names[0]}"], table[f"{prefix}_{names[1]}"] = inside, amounts.sum(1) - inside
    table["capitalised"] = words.capitalised

    sizes = design.side_units.tolist(), design.side_tokens.tolist()
    setup = Setup(signal, method, design.sides, design.named, design.unit, *sizes, options)
    notes = design.notes + _limits(table, design, options, method)
    result = Result(table, words.skipped, notes, setup, nulls.astype(np.float32, copy=False))
    result.sort()
    return result


def standardised(statistic: np.ndarray, nulls: np.ndarray) -> np.ndarray:
    """In standard deviations of each word's null."""
    parts = np.array_split(nulls, len(nulls) // _ROWS_AT_ONCE + 1)
    mean, spread = nulls.mean(1, dtype=float), np.concatenate([part.std(1, dtype=float) for part in parts])
    varies = spread > 1e-6 * np.abs(mean)
    # A null that never varies has no scale of its own.
    return (statistic - mean) / np.where(varies, spread, np.maximum(np.abs(mean), 1.0))


def null_interval(nulls: np.ndarray, confidence: float) -> np.ndarray:
    """Order statistics between which one more draw falls with that probability."""
    return np.quantile(nulls, [(1 - confidence) / 2, (1 + confidence) / 2], axis=1, method="weibull")


def _limits(table: pd.DataFrame, design: Design, options: Options, method: str) -> list[str]:
    """Say so when a short list may be due to the design and not to the language."""
    notes, listed = [], int(table["significant"].sum())
    if small := np.count_nonzero(design.side_units < options.min_units):
        notes.append(
            f"Regions that count only as part of the rest, having under {options.min_units} {design.unit}s: {small:,}."
        )
    floors = {f"so few {design.unit}s": (design.least_p(), f"Add {design.unit}s")}
    if options.n_permutations:
        shuffles = options.n_permutations * (len(table) if method == "retrain" else 1)  # retraining pools the words
        floors[f"{options.n_permutations} permutations"] = (1 / (shuffles + 1), "Raise n_permutations")
    for cause, (least_p, fix) in floors.items():
        together = ceil(least_p * len(table) / options.fdr)
        if together > max(listed, 1):
            notes.append(
                f"With {cause}, no p-value can be below {least_p:.2g}, so no word can be significant unless at least "
                f"{together:,} are. This empty list is no evidence that the regions are alike. {fix}, or test a short "
                "list chosen in advance (words=)."
            )
    return notes
