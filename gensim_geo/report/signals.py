"""Each test's figures, for the page. A word is its position in the page's word list, and a side in the sides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..significance.result import Result
from .encoding import Columns, columns_of, rounded

MOST_ROWS = 30_000
NEAREST_MISSES = 20
MOST_MAP_CELLS = 50_000  # of regions that are not significant, in each test
BINS = 30
_FIGURES = ["effect", "effect_low", "effect_high", "q", "significant"]
_WHERE_GIVEN = ["score", "log_ratio", "meaning_score", "kind", "phrase", "holds", "q_within"]


@dataclass
class Histogram:
    """A word's statistic under the first shuffles."""

    bins: list[int]
    marks: list[float | None]  # the ends of the axis, the ends of the null's interval, and the observed value


@dataclass
class SignalData:
    name: str
    method: str
    within: str  # the strata behind the column ``holds``
    table: Columns  # a row for each word, in the result's order
    regions: Columns  # a row for each listed word and side
    partly_mapped: list[int]  # words of which ``regions`` has only the significant sides
    shares: Columns  # a row for each word, side and tag or variant
    glossary: dict[str, str]  # what the tags stand for
    nulls: dict[int, Histogram]
    skipped: dict[str, list[int]]  # by reason


def page_words(results: Sequence[Result]) -> pd.Index:
    """Every listed word, then the other tested ones as far as there is room."""
    listed = dict.fromkeys(word for result in results for word in result.significant.index)
    others = dict.fromkeys(word for result in results for word in result.table["p"].sort_values(kind="stable").index)
    return pd.Index(list(listed | others)[: max(MOST_ROWS, len(listed))])


def featured(result: Result) -> pd.Index:
    """The words that get evidence: the list, and its nearest misses. Every set of variants does."""
    if result.setup.signal == "variants":
        return result.table.index
    misses = result.table.loc[~result.table["significant"], "p"].nsmallest(NEAREST_MISSES)
    return result.significant.index.append(misses.index)


def counts_every_text(result: Result) -> bool:
    """The counts of version 0.1 leave out the texts that the test set aside."""
    return result.setup.version != "0.1.0"


def fully_mapped(result: Result) -> pd.Index:
    """The words whose every region has its figures on the page."""
    return result.significant.index[: MOST_MAP_CELLS // len(result.sides)]


def significant_sides(result: Result) -> dict[str, list[int]]:
    """The sides in which each word differs, the largest effect first."""
    found = defaultdict(list)
    if "by_region" in result.details:
        rows = result.by_region.query("significant").sort_values("effect", ascending=False, kind="stable").reset_index()
        for word, side in zip(rows["word"], _sides_of(result, rows["region"]), strict=True):
            found[word].append(side)
    return found


def signal_data(result: Result, words: pd.Index, shown: pd.Index) -> SignalData:
    """``shown`` are the words that have evidence on the page."""
    regions, partly_mapped = _regions(result, words, shown)
    shares = _numbered(result, "shares", words, shown)
    skipped = defaultdict(list)
    for number, word in enumerate(words):
        if word in result.skipped:
            skipped[result.skipped[word]].append(number)
    return SignalData(
        result.setup.signal,
        result.setup.method,
        " and ".join(result.setup.within or ()),
        columns_of(_table(result, words)),
        columns_of(regions),
        partly_mapped,
        columns_of(shares.filter(["word", "side", "category", "count"])),
        _glossary(result.shares.index.unique("category")) if result.setup.signal == "grammar" else {},
        _histograms(result, words, shown),
        skipped,
    )


def _sides_of(result: Result, regions: Any) -> list[int]:
    side_of = {side: number for number, side in enumerate(result.sides)}
    return [side_of[region] for region in regions]


def _table(result: Result, words: pd.Index) -> pd.DataFrame:
    table = result.table
    rows = table.filter(_FIGURES + _WHERE_GIVEN).assign(word=words.get_indexer(table.index))
    rows["side"] = result.standout_sides()
    names = result.sides if len(result.sides) == 2 else ["region", "rest"]
    for amount in ("count", "units"):
        rows[amount], rows[f"{amount}_rest"] = (table[f"{amount}_{name}"] for name in names)
    return rows[rows["word"] >= 0]


def _numbered(result: Result, detail: str, words: pd.Index, shown: pd.Index) -> pd.DataFrame:
    """One of the result's further tables, with no rows if it has none."""
    if detail not in result.details:
        return pd.DataFrame()
    rows = result.details[detail].reset_index()
    rows = rows[rows["word"].isin(shown)]
    return rows.assign(word=words.get_indexer(rows["word"]), side=_sides_of(result, rows["region"]))


def _regions(result: Result, words: pd.Index, shown: pd.Index) -> tuple[pd.DataFrame, list[int]]:
    rows = _numbered(result, "by_region", words, shown)
    if rows.empty:
        return rows, []
    partly = ~rows["word"].isin(words.get_indexer(fully_mapped(result)))
    kept = rows[rows["significant"] | ~partly]
    return kept.filter(["word", "side", *_FIGURES, "log_ratio"]), rows.loc[partly, "word"].unique().tolist()


def _histograms(result: Result, words: pd.Index, shown: pd.Index) -> dict[int, Histogram]:
    rows = result.table.loc[result.table.index.intersection(shown), ["null_low", "null_high", "statistic"]]
    found = {}
    for word, band_low, band_high, observed in rows.itertuples():
        null = result.null(word)
        low = min(null.min(), observed)
        high = max(null.max(), observed, low + 1e-3)
        bins = np.bincount(np.minimum((null - low) / (high - low) * BINS, BINS - 1).astype(int), minlength=BINS)
        found[words.get_loc(word)] = Histogram(bins.tolist(), rounded([low, high, band_low, band_high, observed]))
    return found


def _glossary(tags: pd.Index) -> dict[str, str]:
    from spacy.glossary import GLOSSARY

    return {tag: GLOSSARY[tag] for joined in tags for tag in joined.split("+") if tag in GLOSSARY}
