"""A word's uses as they were written."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..annotation.sentences import sentence_around
from ..corpus.columns import Label
from ..corpus.contents import find_tokens
from ..corpus.corpus import Corpus, as_corpus, as_list
from ..errors import check_whole

REACH = 25  # tokens to each side, at most
_SPACE = re.compile(r"\s+")
_PRIVATE = re.compile(
    r"(?P<url>(?:\b[a-z]{3,6}://|\bwww\.|\b[\w-]{1,63}\.[a-z]{2,6}/)\S+)"
    r"|(?P<email>[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<user>[@＠]\w+(?:[.-]\w+)*|\bu/[\w-]{3,})",
    re.IGNORECASE,
)


class Line(NamedTuple):
    left: str
    word: str
    right: str

    def masked(self) -> "Line":
        """Without handles, addresses and links, even where the word is part of one."""
        start, stop = len(self.left), len(self.left) + len(self.word)
        text = "".join(self)
        for found in _PRIVATE.finditer(text):
            if found.start() < stop and found.end() > start:
                start, stop = min(start, found.start()), max(stop, found.end())
        return Line(mask(text[:start]), mask(text[start:stop]), mask(text[stop:]))


def mask(text: str) -> str:
    return _PRIVATE.sub(lambda found: f"<{found.lastgroup}>", text)


def line_at(corpus: Corpus, row: int, token: int) -> Line:
    """The sentence around a token. A long one is cut at spaces, so that no handle is cut in two."""
    written, (first, last, start, stop) = (
        corpus.written,
        sentence_around(corpus.contents.offsets, corpus.written, row, token),
    )
    base = written.bounds[row]
    near, far = max(first, token - REACH), min(last - 1, token + REACH)
    edges = [
        max(start, base + written.spans[near, 0] - 40),
        *(base + written.spans[token]),
        min(stop, base + written.spans[far, 1] + 40),
    ]
    left, word, right = (
        _SPACE.sub(" ", written.data[a:b].tobytes().decode(errors="ignore")) for a, b in pairwise(edges)
    )
    left = "… " + left.split(" ", 1)[-1] if edges[0] > start else left.lstrip()
    right = right.rsplit(" ", 1)[0] + " …" if edges[-1] < stop else right.rstrip()
    return Line(left, word or corpus.words[corpus.contents.tokens[token]], right)


def concordance(
    corpus: Iterable[Any], word: str, regions: Sequence[Label] | None = None, *, lines: int = 50, seed: int = 1
) -> pd.DataFrame:
    """Up to ``lines`` uses from each region, drawn at random: for checking a finding without picking.

    The column ``row`` is the text's position in the corpus.
    """
    corpus = as_corpus(corpus)
    check_whole("lines", lines, 1)
    check_whole("seed", seed, 0)
    wanted, contents, random = corpus.word_id(word), corpus.contents, np.random.default_rng(seed)
    tokens = find_tokens(contents, np.arange(len(corpus.words)) == wanted)
    rows = contents.rows_of(tokens)
    order = np.argsort(random.exponential(size=len(rows)) / (1 if contents.count is None else contents.count[rows]))
    codes = corpus.column("region").codes[rows[order]]
    table = [
        (corpus.regions[code], *line_at(corpus, rows[use], tokens[use]), rows[use])
        for code in map(corpus.region_code, corpus.regions if regions is None else as_list(regions))
        for use in order[codes == code][:lines]
    ]
    return pd.DataFrame(table, columns=["region", *Line._fields, "row"])
