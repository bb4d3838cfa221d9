"""Where each listed word differs: every region against the rest. The word's row then names a region that does."""

import numpy as np
import pandas as pd
from scipy import stats

from ..corpus.columns import totals_by
from ..corpus.sides import side_of_rows
from ..support.ragged import summing
from .design.design import Design
from .engine import stopping
from .engine.cells import Labels
from .engine.shuffling import ENOUGH
from .engine.signal import Signal, word_batches
from .options import Options
from .result import Result, region_column
from .words.candidates import Candidates

MOST_SHUFFLES = 199_999
_EFFECTS = ["effect", "effect_low", "effect_high"]


def locate_findings(
    result: Result, signal: Signal, design: Design, words: Candidates, scores: stopping.Scores | None = None
) -> None:
    """Give the result its table by region, and make its rows agree with that. ``words`` are those of the signal.

    A listed word's ``region`` becomes the significant one with the largest effect, and is missing if there
    is none. ``standout`` always names the region that the row's effect, score and counts describe.
    """
    table, options, names = result.table, result.setup.options, pd.Index(words.names)
    listed = result.significant.index[: None if options.by_region is True else options.by_region]
    rows = _test_each_region(signal, design, words, names.get_indexer(listed), len(table), options)
    result.details["by_region"] = rows.set_index(["word", "region"]).drop(columns="side")

    largest_first = rows[rows["significant"]].sort_values("effect", ascending=False, kind="stable")
    named = largest_first.drop_duplicates("word").set_index("word")
    places, sides = names.get_indexer(named.index), named["side"].to_numpy()
    table.loc[named.index, ["region", *_EFFECTS]] = named[["region", *_EFFECTS]]
    for prefix, amounts in (("count", words.counts), ("units", words.units)):
        table.loc[named.index, f"{prefix}_region"] = amounts[places, sides]
        table.loc[named.index, f"{prefix}_rest"] = amounts[places].sum(1) - amounts[places, sides]
    if scores is not None:
        standouts = np.zeros(len(names), np.int64)
        standouts[places] = sides
        table.loc[named.index, "score"] = scores(standouts)[places]
    table.insert(table.columns.get_loc("region") + 1, "standout", table["region"])
    nowhere = set(listed.difference(named.index))
    table["region"] = region_column(None if word in nowhere else region for word, region in table["region"].items())


def add_log_ratios(result: Result, signal: Signal, design: Design, words: Candidates) -> None:
    """Give a test of rates the column ``log_ratio``: each listed word's effect, negative where its side has less."""
    listed = result.significant
    places, sides = pd.Index(words.names).get_indexer(listed.index), result.standout_sides()[listed.index]
    directions = _directions(signal, signal.labels(design, result.setup.options), places)
    ratios = listed["effect"] * directions[np.arange(len(places)), sides]
    result.table.insert(result.table.columns.get_loc("effect_high") + 1, "log_ratio", ratios)


def side_sizes(design: Design) -> np.ndarray:
    """Each side's tokens, with those of the texts that are set aside, since a word's counts include them too."""
    corpus = design.corpus
    return totals_by(side_of_rows(corpus, design.regions), corpus.text_sizes(), len(design.sides))


def _test_each_region(
    signal: Signal, design: Design, words: Candidates, listed: np.ndarray, tested: int, options: Options
) -> pd.DataFrame:
    """Benjamini and Bogomolov (2014): within each of R words chosen from m, correct at fdr * R / m.

    That bounds the expected share of false regions per word, averaged over the chosen words.
    """
    share, labels = max(len(listed), 1) / tested, signal.labels(design, options)
    names, level = np.array(words.names, object)[listed], options.fdr * share

    def shuffles_wanted(testable: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        """Enough to settle the word's open regions together, or else for one that no shuffle reaches."""
        per_region = np.minimum(2, ENOUGH / np.maximum(is_open.sum(1), 1))
        return np.minimum(np.ceil(per_region * testable.sum(1) / level), MOST_SHUFFLES)

    keys = [f"{word}\tby region" for word in names]
    outcome = stopping.run(signal.of(listed), labels, keys, options, shuffles_wanted)
    margin = outcome.error * stats.t.ppf((1 + options.confidence) / 2, outcome.freedom)
    table = pd.DataFrame(
        {"word": names.repeat(labels.sides), "region": design.sides * len(listed), "side": outcome.side}
    )
    table[_EFFECTS] = np.column_stack([outcome.effect, outcome.effect - margin, outcome.effect + margin])
    if signal.same_units:
        table["log_ratio"] = outcome.effect * _directions(signal, labels, listed).ravel()
    table["count"], table["units"] = words.counts[listed].ravel(), words.units[listed].ravel()
    table["per_million"] = (1e6 * words.counts[listed] / np.maximum(side_sizes(design), 1)).ravel()
    table = table.assign(statistic=outcome.statistic, p=outcome.p).dropna(subset="statistic")
    table["q"] = np.minimum(table.groupby("word")["p"].transform(stats.false_discovery_control) / share, 1)
    table["significant"] = table["q"] <= options.fdr
    return table


def _directions(signal: Signal, labels: Labels, words: np.ndarray) -> np.ndarray:
    """Word by side, for rates: 1 where the side's units have more than their strata do, and -1 where less.

    These are the rates that were tested, in which no one unit counts for much. The plain counts can lean the other way.
    """
    in_stratum, on_side = summing(labels.stratum, labels.stratum.max() + 1).T, summing(labels.side, labels.sides).T
    excess = np.zeros((len(signal.sizes), labels.sides))
    for batch in word_batches(signal, words):
        cells = signal.cells(batch)
        weights = cells.weights.reshape(len(batch), -1).astype(float)
        uses = weights * cells.values.reshape(len(batch), -1)
        rates = uses @ in_stratum / np.maximum(weights @ in_stratum, 1e-30)
        excess[batch] = (uses - weights * rates[:, labels.stratum]) @ on_side
    return np.where(excess[words] < 0, -1, 1)
