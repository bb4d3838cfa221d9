"""A word's uses as they were written."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..annotation.sentences import sentence_around
from ..corpus.columns import MISSING, Label
from ..corpus.contents import find_tokens
from ..corpus.corpus import Corpus, as_corpus, as_list
from ..corpus.privacy import addresses_in, mask
from ..errors import check_whole

REACH = 25  # tokens to each side, at most
_SPACE = re.compile(r"\s+")
_TO_A_SPACE = 100  # bytes that a cut may move, to fall between words


class Line(NamedTuple):
    left: str
    word: str
    right: str

    def masked(self) -> "Line":
        """Without handles, addresses and links, even where the word is part of one."""
        data = "".join(self).encode()
        start = len(self.left.encode())
        stop = start + len(self.word.encode())
        for first, last, _ in addresses_in(data):
            if first < stop and last > start:
                start, stop = min(start, first), max(stop, last)
        return Line(*(mask(part.decode()) for part in (data[:start], data[start:stop], data[stop:])))


def line_at(corpus: Corpus, row: int, token: int) -> Line:
    """The sentence around a token. A long one is cut between tokens, so that no handle is cut in two."""
    written = corpus.written
    first, last, start, stop = sentence_around(corpus.contents.offsets, written, row, token)
    base = written.bounds[row]

    def text(start: int, stop: int) -> str:
        return _SPACE.sub(" ", written.data[start:stop].tobytes().decode(errors="ignore"))

    word_start, word_stop = base + written.spans[token]
    near, far = (
        base + written.spans[max(first, token - REACH), 0],
        base + written.spans[min(last - 1, token + REACH), 1],
    )
    if token - first <= REACH and near - start <= _TO_A_SPACE:
        left = text(start, word_start).lstrip()
    else:
        _, space, rest = text(max(start, near - _TO_A_SPACE), near).rpartition(" ")
        left = "… " + (rest if space else "") + text(near, word_start)
    if last - 1 - token <= REACH and stop - far <= _TO_A_SPACE:
        right = text(word_stop, stop).rstrip()
    else:
        rest, space, _ = text(far, min(stop, far + _TO_A_SPACE)).partition(" ")
        right = text(word_stop, far) + (rest if space else "") + " …"
    return Line(left, text(word_start, word_stop) or corpus.words[corpus.contents.tokens[token]], right)


def concordance(
    corpus: Iterable[Any], word: str, regions: Sequence[Label] | None = None, *, lines: int = 50, seed: int = 1
) -> pd.DataFrame:
    """Up to ``lines`` uses from each region, drawn at random: for checking a finding without picking.

    Beside ``region`` and the sentence (``left``, ``word``, ``right``), each line has ``row`` and ``position``, which
    find the use again as ``corpus[row].words[position]``, and its ``year``, ``doc`` and ``author`` where they are
    known. Documents and authors are numbered from 1, never named. The sentences are as written, handles and all.

    >>> from gensim_geo import Corpus, RegionSentence, concordance, tokenize
    >>> texts = [("Take the LIFT, Jo.", "UK", "ann", 1995), ("Need a lift?", "US", "bob", 2001)]
    >>> concordance(Corpus([RegionSentence(*text) for text in texts], tokenizer=tokenize), "lift")
      region       left  word  right  row  position  year   doc  author
    0     UK  Take the   LIFT  , Jo.    0         2  1995  <NA>       1
    1     US    Need a   lift      ?    1         2  2001  <NA>       2
    """
    corpus = as_corpus(corpus)
    return lines_table(corpus, draw_uses(corpus, word, regions, lines, seed))


def draw_uses(corpus: Corpus, word: str, regions: Sequence[Label] | None, lines: int, seed: int) -> np.ndarray:
    """The positions, among the corpus's tokens, of up to ``lines`` random uses from each region in turn."""
    check_whole("lines", lines, 1)
    check_whole("seed", seed, 0)
    wanted, contents, random = corpus.word_id(word), corpus.contents, np.random.default_rng(seed)
    tokens = find_tokens(contents, np.arange(len(corpus.words)) == wanted)
    rows = contents.rows_of(tokens)
    order = np.argsort(random.exponential(size=len(rows)) / (1 if contents.count is None else contents.count[rows]))
    codes = corpus.column("region").codes[rows[order]]
    chosen = range(len(corpus.regions)) if regions is None else map(corpus.region_code, as_list(regions))
    return tokens[np.concatenate([order[:0], *(order[codes == code][:lines] for code in chosen)])]


def lines_table(corpus: Corpus, tokens: np.ndarray, masked: bool = False) -> pd.DataFrame:
    """The concordance's line for each of these positions. A file that may be shared needs ``masked``."""
    contents, region = corpus.contents, corpus.column("region")
    rows = contents.rows_of(tokens)
    lines = (line_at(corpus, row, token) for row, token in zip(rows.tolist(), tokens.tolist(), strict=True))
    table = pd.DataFrame([line.masked() if masked else line for line in lines], columns=Line._fields)
    table.insert(0, "region", [region[row] for row in rows])
    years = np.full(len(rows), np.nan) if contents.time is None else np.floor(contents.time[rows])
    return table.assign(
        row=rows,
        position=tokens - contents.offsets[rows],
        year=pd.array(years, "Int64"),
        doc=_numbers(corpus, "doc", rows),
        author=_numbers(corpus, "author", rows),
    )


def _numbers(corpus: Corpus, column: str, rows: np.ndarray) -> pd.arrays.IntegerArray:
    codes = corpus.column(column).codes[rows] if column in corpus.contents.columns else np.full(len(rows), MISSING)
    return pd.arrays.IntegerArray(codes.astype(np.int64) + 1, codes == MISSING)
