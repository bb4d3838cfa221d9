"""The arrays of an encoded corpus, and how they are subset, saved and checked."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.notes import pack_notes, unpack_notes
from ..support.ragged import batches, bounds_of, gather
from ..support.runtime import inner_kernel, kernel
from ..support.simd import LINE, address, prefetch
from ..support.storage import GrowingArray, check_array, check_bounds
from .columns import MISSING, Column, recode
from .text.tokens import as_texts, utf8

BATCH_TOKENS = 1 << 21
_ROWS_AHEAD = 8


class Written(NamedTuple):
    """The texts as they were written."""

    data: np.ndarray  # UTF-8
    bounds: np.ndarray  # of each text in data
    spans: np.ndarray  # per token, its start and stop within its text
    capitals: np.ndarray  # per token, whether it starts with one


class WrittenBuilder:
    def __init__(self) -> None:
        self._parts = [GrowingArray(dtype) for dtype in (np.uint8, np.int64, np.int32, bool)]
        self._parts[1].extend([0])

    def extend(self, texts: pa.Array, spans: np.ndarray, capitals: np.ndarray) -> None:
        data, bounds = utf8(texts)
        for part, values in zip(self._parts, (data, bounds[1:] + len(self._parts[0]), spans, capitals), strict=True):
            part.extend(values)

    def finish(self) -> Written:
        data, bounds, spans, capitals = (part.finish() for part in self._parts)
        return Written(data, bounds, spans.reshape(-1, 2), capitals)


@dataclass
class Contents:
    words: list[str]  # commonest first
    tokens: np.ndarray  # index into words
    offsets: np.ndarray  # where each text starts in tokens, and the last one ends
    columns: dict[str, Column]  # region, author, doc and facets; a code per text
    time: np.ndarray | None = None  # fractional years
    count: np.ndarray | None = None
    written: Written | None = None  # None when the texts came as lists of words
    tags: dict[str, Column] = field(default_factory=dict)  # by where they came from; a code per token
    notes: list[str] = field(default_factory=list)
    read_from: dict[str, str] = field(default_factory=dict)  # the file's column for each role
    language: str | None = None  # the code that its tokeniser was chosen by

    def rows_of(self, tokens: np.ndarray) -> np.ndarray:
        """The text that holds each position."""
        return np.searchsorted(self.offsets, tokens, "right") - 1


def slots_of(ids: np.ndarray, vocabulary: int) -> np.ndarray:
    """Each corpus word's position in ``ids``, or -1."""
    slots = np.full(vocabulary, -1, np.int32)
    slots[ids] = np.arange(len(ids))
    return slots


def count_words(contents: Contents, weights: np.ndarray | None = None, rows: np.ndarray | None = None) -> np.ndarray:
    """Uses of each word in some rows (default: all), each row counting ``weights[row]`` times."""
    texts = len(contents.offsets) - 1
    weights = np.broadcast_to(np.int64(1), texts) if weights is None else weights
    totals = np.zeros(len(contents.words), np.int64)
    _count(contents.tokens, contents.offsets, np.arange(texts) if rows is None else rows, weights, totals)
    return totals


@inner_kernel
def fetch_ahead(per_token: np.ndarray, offsets: np.ndarray, rows: np.ndarray, place: int) -> None:
    """Start to read the rows that follow ``rows[place]``. Short texts in a random order would each wait for memory."""
    prefetch(address(offsets, rows[min(place + 2 * _ROWS_AHEAD, len(rows) - 1)]), 1)
    if len(per_token):
        start = offsets[rows[min(place + _ROWS_AHEAD, len(rows) - 1)]]
        prefetch(address(per_token, 0) + start * per_token.itemsize, LINE // 2)  # two cache lines


@kernel
def _count(tokens: np.ndarray, offsets: np.ndarray, rows: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    for place, row in enumerate(rows):
        fetch_ahead(tokens, offsets, rows, place)
        weight = weights[row]
        for at in range(offsets[row], offsets[row + 1]):
            totals[tokens[at]] += weight


def find_tokens(contents: Contents, wanted: np.ndarray) -> np.ndarray:
    """The positions of the words that a mask over the vocabulary picks."""
    starts = range(0, len(contents.tokens), BATCH_TOKENS)
    return np.concatenate([at + np.flatnonzero(wanted.take(contents.tokens[at : at + BATCH_TOKENS])) for at in starts])


def rank_words(contents: Contents) -> Contents:
    """Renumber the words in place, commonest first, and drop those that do not occur."""
    totals = count_words(contents, contents.count)
    alphabetical = np.array(sorted(np.flatnonzero(totals).tolist(), key=contents.words.__getitem__), np.int64)
    order = alphabetical[np.argsort(-totals[alphabetical], kind="stable")]
    rank = np.zeros(len(totals), np.int32)
    rank[order] = np.arange(len(order))
    recode(contents.tokens, rank)
    contents.words = [contents.words[word] for word in order]
    return contents


def take(contents: Contents, rows: np.ndarray) -> Contents:
    def per_token(values: np.ndarray) -> np.ndarray:
        return gather(values, contents.offsets, rows)

    written = contents.written
    if written is not None:
        data, bounds = gather(written.data, written.bounds, rows), bounds_of(np.diff(written.bounds)[rows])
        written = Written(data, bounds, per_token(written.spans), per_token(written.capitals))
    taken = Contents(
        words=contents.words,
        tokens=per_token(contents.tokens),
        offsets=bounds_of(np.diff(contents.offsets)[rows]),
        columns={name: column.take(rows) for name, column in contents.columns.items()},
        time=None if contents.time is None else contents.time[rows],
        count=None if contents.count is None else contents.count[rows],
        written=written,
        tags={source: Column(per_token(tags.codes), tags.labels) for source, tags in contents.tags.items()},
        notes=list(contents.notes),
        read_from=contents.read_from,
        language=contents.language,
    )
    return rank_words(taken)


def spell_out(contents: Contents) -> Written:
    """The written form of texts that came as lists of words: those words, with spaces between."""
    words, builder = as_texts(contents.words), WrittenBuilder()
    sizes, capitals = (
        pc.binary_length(words).to_numpy(),
        np.array([word[:1].isupper() for word in contents.words], bool),
    )
    for start, stop in batches(contents.offsets, BATCH_TOKENS):
        offsets = contents.offsets[start : stop + 1] - contents.offsets[start]
        tokens = contents.tokens[contents.offsets[start] : contents.offsets[stop]]
        texts = pc.binary_join(pa.LargeListArray.from_arrays(offsets, words.take(tokens)), as_texts([" "])[0])
        running = bounds_of(sizes[tokens] + 1)
        starts = running[:-1] - np.repeat(running[offsets[:-1]], np.diff(offsets))
        builder.extend(texts, np.column_stack([starts, starts + sizes[tokens]]), capitals[tokens])
    return builder.finish()


def pack(contents: Contents) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    details: dict[str, Any] = {"words": contents.words, "notes": pack_notes(contents.notes)}
    details |= {"read_from": contents.read_from, "language": contents.language}
    arrays = {"tokens": contents.tokens, "offsets": contents.offsets, "time": contents.time, "count": contents.count}
    for group, columns in (("columns", contents.columns), ("tags", contents.tags)):
        details[group] = [[name, list(column.labels)] for name, column in columns.items()]
        arrays |= {f"{group}_{index}": column.codes for index, column in enumerate(columns.values())}
    if contents.written is not None:
        arrays |= {f"written_{name}": array for name, array in contents.written._asdict().items()}
    return details, {name: array for name, array in arrays.items() if array is not None}


def unpack(details: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    columns, tags = (
        {name: Column(arrays[f"{group}_{index}"], labels) for index, (name, labels) in enumerate(details[group])}
        for group in ("columns", "tags")
    )
    written = Written(*(arrays[f"written_{name}"] for name in Written._fields)) if "written_data" in arrays else None
    contents = Contents(
        words=details["words"],
        tokens=arrays["tokens"],
        offsets=arrays["offsets"],
        columns=columns,
        time=arrays.get("time"),
        count=arrays.get("count"),
        written=written,
        tags=tags,
        notes=unpack_notes(details["notes"]),
        read_from=details["read_from"],
        language=details.get("language"),
    )
    _check(contents)
    return contents


def _check(contents: Contents) -> None:
    tokens, texts = len(contents.tokens), len(contents.offsets) - 1
    if not isinstance(contents.words, list) or set(map(type, contents.words)) - {str}:
        raise ValueError("its words are not all text")
    check_array("its tokens", contents.tokens, np.int32, [tokens], len(contents.words))
    check_bounds("its texts", contents.offsets, tokens, texts)
    if "region" not in contents.columns:
        raise KeyError("region")
    for columns, length in ((contents.columns, texts), (contents.tags, tokens)):
        for name, column in columns.items():
            check_array(
                f"the labels in {name!r}", column.codes, np.signedinteger, [length], len(column.labels), MISSING
            )
    if contents.time is not None:
        check_array("its times", contents.time, np.float64, [texts])
    if contents.count is not None:
        check_array("its counts", contents.count, np.int64, [texts], 1 << 63)
    if written := contents.written:
        check_array("its written texts", written.data, np.uint8, [None])
        check_bounds("its written texts", written.bounds, len(written.data), texts)
        check_array("its capitals", written.capitals, np.bool_, [tokens])
        check_array("its tokens' places", written.spans, np.int32, [tokens, 2])
        places = written.spans.reshape(-1).view(np.uint32)  # so that a negative place is a huge one
        if not written.spans.flags.c_contiguous or not _within_texts(places, contents.offsets, written.bounds):
            raise ValueError("its tokens' places are out of range")


@kernel
def _within_texts(places: np.ndarray, offsets: np.ndarray, bounds: np.ndarray) -> bool:
    for row in range(len(offsets) - 1):
        furthest = np.uint32(0)
        for at in range(np.uint64(2 * offsets[row]), np.uint64(2 * offsets[row + 1])):
            furthest = max(furthest, places[at])
        if furthest > min(bounds[row + 1] - bounds[row], 2**31 - 1):
            return False
    return True
