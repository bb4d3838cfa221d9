"""Sentence-sized stretches of the texts as written, for tagging and for examples."""

from typing import NamedTuple

import numpy as np

from ..corpus.contents import Written
from ..corpus.corpus import Corpus
from ..support.ragged import bounds_of
from ..support.runtime import inner_kernel, kernel

LONGEST = 120  # tokens
_ABBREVIATION = 3  # a capitalised word this short before a full stop, such as Mrs, ends no sentence
# Nor do these, in any case. Each is packed into a number, which a kernel can compare.
_OTHER_ABBREVIATIONS = (
    "hon rt rev revd prof capt col gen gov sen rep lieut sgt supt pres messrs mme mlle v vs cf viz "
    "bzw vgl sog ca evtl ggf inkl sra srta dra dott sig avv dhr mevr ul"
)
_PACKED = np.array([int.from_bytes(word.encode(), "little") for word in _OTHER_ABBREVIATIONS.split()])


class Segments(NamedTuple):
    bounds: np.ndarray  # where each starts in the corpus's tokens, and the last one ends
    starts: np.ndarray  # in the bytes of the written text
    stops: np.ndarray

    def tokens_of(self, segments: np.ndarray) -> np.ndarray:
        lengths = self.bounds[segments + 1] - self.bounds[segments]
        return np.arange(lengths.sum()) + np.repeat(self.bounds[segments] - bounds_of(lengths)[:-1], lengths)


def split_sentences(corpus: Corpus) -> Segments:
    offsets, nothing = corpus.contents.offsets, np.zeros(0, np.int64)
    count = _split(offsets, corpus.written, Segments(nothing, nothing, nothing))
    segments = Segments(np.full(count + 1, offsets[-1]), np.empty(count, np.int64), np.empty(count, np.int64))
    _split(offsets, corpus.written, segments)
    return segments


@inner_kernel
def _is_abbreviation(written: Written, base: int, token: int) -> bool:
    start, stop = base + written.spans[token, 0], base + written.spans[token, 1]
    if written.capitals[token] and stop - start <= _ABBREVIATION:
        return True
    packed, at = 0, stop - 1
    while at >= max(start, stop - 7) and written.data[at] > 64:  # the last word, should the token be a phrase
        packed, at = packed << 8 | written.data[at] | 0x20, at - 1
    known = False
    for abbreviation in _PACKED:
        known |= packed == abbreviation
    return known


@inner_kernel
def _break_before(written: Written, base: int, token: int) -> int:
    """The space at which a sentence ends before this token, or -1."""
    if not written.capitals[token]:
        return -1
    ended = False
    for at in range(base + written.spans[token - 1, 1], base + written.spans[token, 0]):
        byte = written.data[at]
        if byte <= 32 and ended:
            return at
        ended |= byte in (33, 63) or (byte == 46 and not _is_abbreviation(written, base, token - 1))
    return -1


@kernel
def _split(offsets: np.ndarray, written: Written, segments: Segments) -> int:
    """Count the segments, and record them if there is room."""
    count = 0
    for row in range(len(offsets) - 1):
        base, first = written.bounds[row], offsets[row]
        start = base
        for token in range(first + 1, offsets[row + 1] + 1):
            stop = written.bounds[row + 1] if token == offsets[row + 1] else _break_before(written, base, token)
            if stop < 0 and token - first >= LONGEST:
                stop = base + written.spans[token, 0]
            if stop >= 0:
                if len(segments.starts):
                    segments.bounds[count], segments.starts[count], segments.stops[count] = first, start, stop
                count, first, start = count + 1, token, stop
    return count


@kernel
def sentence_around(offsets: np.ndarray, written: Written, row: int, token: int) -> tuple[int, int, int, int]:
    """The first token and the end of the sentence that holds a token, then its start and stop in bytes."""
    base, first, last = written.bounds[row], token, token + 1
    while first > offsets[row] and token - first < LONGEST and _break_before(written, base, first) < 0:
        first -= 1
    while last < offsets[row + 1] and last - token < LONGEST and _break_before(written, base, last) < 0:
        last += 1
    start = _break_before(written, base, first) if first > offsets[row] else -1
    stop = _break_before(written, base, last) if last < offsets[row + 1] else -1
    return first, last, max(start, base), stop if stop >= 0 else written.bounds[row + 1]
