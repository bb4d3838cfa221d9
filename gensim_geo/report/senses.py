"""Each meaning's senses, for the page."""

from dataclasses import dataclass

import pandas as pd

from ..analysis.examples import Line
from ..analysis.senses.result import Senses
from .encoding import Columns, columns_of

TYPICAL_LINES = 2
_SHARES = ["share", "share_low", "share_high", "uses", "units"]


@dataclass
class SenseData:
    """A sense is its row in ``senses``."""

    senses: Columns
    shares: Columns  # a row for each sense and side
    rests: Columns  # among many regions, each sense's share outside the side that its word's row describes
    lines: list[tuple[int, int, Line]]  # sense, side and sentence


def sense_data(found: Senses, words: pd.Index, standouts: pd.Series, examples: bool) -> SenseData:
    """The senses of the words that the page has. ``standouts`` has each word's side."""
    senses = found.senses.reset_index().loc[lambda rows: rows["word"].isin(words)]
    number_of = {key: number for number, key in enumerate(zip(senses["word"], senses["sense"], strict=True))}
    side_of = {side: number for number, side in enumerate(found.sides)}

    shares = found.shares[found.shares.index.isin(words, level="word")]
    numbers = [(number_of[word, sense], side_of[region]) for word, sense, region in shares.index]
    shares = pd.DataFrame(numbers, columns=["sense", "side"]).join(shares[_SHARES].reset_index(drop=True))
    rests, lines = [], []
    for word in senses["word"].unique():
        if len(found.sides) > 2 and word in standouts:
            region = found.sides[standouts[word]]
            for row in found.contrast(word, region).loc[lambda rows, own=region: rows["region"] != own].itertuples():
                rests.append((number_of[word, row.sense], side_of[region], row.share, row.share_low, row.share_high))
        for row in found.examples(word, TYPICAL_LINES).itertuples() if examples else ():
            line = Line(row.left, row.word, row.right).masked()
            lines.append((number_of[word, row.sense], side_of[row.region], line))

    senses = senses.assign(word=words.get_indexer(senses["word"])).drop(columns="sense")
    rest_table = pd.DataFrame(rests, columns=["sense", "side", *_SHARES[:3]])
    return SenseData(columns_of(senses), columns_of(shares), columns_of(rest_table), lines)
