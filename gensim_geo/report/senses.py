"""Each meaning's senses, for the page."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..analysis.examples import Line
from ..corpus.columns import Label
from .encoding import Columns, columns_of

TYPICAL_LINES = 2


@dataclass
class SenseData:
    """A sense is its row in ``senses``."""

    senses: Columns
    shares: Columns  # a row for each sense and side
    lines: list[tuple[int, int, Line]]  # sense, side and sentence


def sense_data(found: Any, words: pd.Index, sides: list[Label], examples: bool) -> SenseData:
    """The senses of the words that the page has."""
    senses = found.senses[found.senses.index.isin(words, level="word")]
    number_of = {key: number for number, key in enumerate(senses.index)}
    side_of = {side: number for number, side in enumerate(sides)}
    shares = found.shares[found.shares.index.isin(words, level="word")]
    lines = [
        (number_of[word, row.sense], side_of[row.region], Line(row.left, row.word, row.right).masked())
        for word in (senses.index.unique("word") if examples else [])
        for row in found.examples(word, TYPICAL_LINES).itertuples()
    ]
    return SenseData(
        columns_of(
            senses[["kind", "label", "keywords", "substitutes", "uses", "units"]].assign(
                word=words.get_indexer(senses.index.get_level_values("word"))
            )
        ),
        columns_of(
            shares[["share", "share_low", "share_high", "uses", "units"]].assign(
                sense=[number_of[word, sense] for word, sense, _ in shares.index],
                side=[side_of[region] for _, _, region in shares.index],
            )
        ),
        lines,
    )
