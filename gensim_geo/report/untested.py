"""Why a word has no row, so that a search can say.

A corpus's rarest words include surnames and slips that could identify someone. So the page holds
only a checksum of each: it can answer for a word that is typed, and has no list to read. Checksums can
be guessed, though, so a page without the corpus's text has none for the very rarest.
"""

import base64
import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..corpus.text.spelling import normalise
from ..significance.design.design import Design
from ..significance.result import Result

MOST_WORDS = 300_000
FEWEST_USES_WITHOUT_TEXT = 5
# Numbers, handles and addresses could be guessed one after another, so they get no checksum either.
UNRECORDED = r"[0-9@＠/]|\S\.\S"


@dataclass
class Group:
    uses: int  # in the regions compared
    reason: str | None  # None for a word that was tested, but for which the page has no room
    checksums: str  # CRC-32 of each word, as little-endian numbers in base 64


@dataclass
class Untested:
    groups: list[Group]
    unrecorded: str  # a pattern
    forgotten: int | None  # if the rarest words are left out, the most uses that one of them has


def untested_words(design: Design, results: Sequence[Result], shown: pd.Index, examples: bool) -> Untested:
    """Every word of the corpus that is not ``shown``, grouped by its uses and its reason."""
    corpus, unrecorded = design.corpus, re.compile(UNRECORDED)
    compared = corpus.rows_in([region for members in design.regions for region in members])
    counts = corpus.word_counts if compared.all() else corpus.counts_in(compared)
    order = np.argsort(-counts, kind="stable")
    order = order[~np.isin(order, [corpus.look_up(word) for word in shown])]
    tested = set().union(*(result.table.index for result in results))
    skipped = [result.skipped for result in results if result.setup.signal != "variants"] or [{}]

    forgotten = int(counts[order[MOST_WORDS]]) if len(order) > MOST_WORDS else None
    order = order[:MOST_WORDS]
    if not examples:
        order = order[counts[order] >= FEWEST_USES_WITHOUT_TEXT]
        forgotten = max(forgotten or 0, FEWEST_USES_WITHOUT_TEXT - 1)

    checksums = defaultdict(list)
    for index, uses in zip(order.tolist(), counts[order].tolist(), strict=True):
        word = corpus.words[index]
        if not unrecorded.search(word):
            reason = None if word in tested else skipped[0].get(word, "it is not among the words chosen for the test")
            checksums[uses, reason].append(
                zlib.crc32(normalise(word, corpus.contents.language).encode(errors="replace"))
            )
    groups = [
        Group(uses, reason, base64.b64encode(np.sort(np.array(sums, "<u4")).tobytes()).decode())
        for (uses, reason), sums in checksums.items()
    ]
    return Untested(groups, UNRECORDED, forgotten)
