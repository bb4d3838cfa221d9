"""Turning batches of texts and labels into the arrays of a corpus, in one pass."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, listing
from ..support.ragged import batches, bounds_of
from ..support.storage import GrowingArray
from . import tokenizers
from .columns import ColumnBuilder, Interner, merge_spellings
from .contents import Contents, WrittenBuilder, rank_words
from .sentence import RegionSentence, as_sentence
from .text.spacing import SpacingCheck
from .text.tokens import Tokens, as_texts
from .times import as_years
from .tokenizers import Splitter

MAX_TEXT_BYTES = 32 << 20
MAX_REGIONS = 10_000
MAX_COUNT = 10**15
GIVEN_TAGS = "given"
RESERVED = ("text", "region", "author", "doc", "time", "count")
_BATCH_BYTES = 8 << 20
_BATCH_TOKENS = 1 << 18


class Encoder:
    """Call ``add_rows`` for each batch's labels, and ``add_words`` or ``add_tokens`` for its texts."""

    def __init__(self, splitter: Splitter | None) -> None:
        self.splitter = splitter
        self.rows = 0
        self._words, self._word_of_form = Interner(), dict[str, int]()
        self._tokens, self._lengths = GrowingArray(np.int32), GrowingArray(np.int64)
        self._written, self._tags = WrittenBuilder(), ColumnBuilder()
        self._columns = {"region": ColumnBuilder()}
        self._numbers: dict[str, GrowingArray] = {}
        self._spacing = SpacingCheck()

    def add_rows(self, size: int, labels: Mapping[str, Any], time: np.ndarray | None, count: np.ndarray | None) -> None:
        for name in labels.keys() - self._columns.keys():
            self._columns[name] = ColumnBuilder(self.rows)
        for name, column in self._columns.items():
            column.extend(labels[name] if name in labels else pa.nulls(size, pa.string()))
        for name, values, default in (("time", time, np.float64("nan")), ("count", count, np.int64(1))):
            if values is not None or name in self._numbers:
                numbers = self._numbers.setdefault(name, GrowingArray(default.dtype))
                numbers.extend(np.full(self.rows - len(numbers), default))
                numbers.extend(np.full(size, default) if values is None else values)
        self.rows += size

    def add_words(self, sentences: Sequence[Sequence[str]]) -> None:
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        try:
            self._tokens.extend(self._words.encode(chain.from_iterable(sentences), int(lengths.sum())))
        except TypeError as error:
            wrong = next(word for word in chain.from_iterable(sentences) if not isinstance(word, str))
            raise _not_a_word(wrong) from error
        self._lengths.extend(lengths)

    def add_tokens(self, tokens: Tokens) -> None:
        assert self.splitter is not None
        known = self._word_of_form
        new = [form for form in tokens.forms if form not in known]
        known.update(zip(new, self._words.encode(map(self.splitter.normalise, new)).tolist(), strict=True))
        if self.splitter is tokenizers.DEFAULT:
            self._spacing.add(tokens, new)
        self._tokens.extend(np.array([known[form] for form in tokens.forms], np.int32)[tokens.form_ids])
        self._lengths.extend(tokens.lengths)
        self._written.extend(tokens.texts, tokens.spans, tokens.capitals)
        self._tags.extend(tokens.tags or [])

    def finish(self, notes: Sequence[str] = ()) -> Contents:
        for word in self._words:
            if not isinstance(word, str):
                raise _not_a_word(word)
        numbers = {name: values.finish() for name, values in self._numbers.items()}
        tags = self._tags.finish()
        contents = Contents(
            words=list(map(str, self._words)),
            tokens=self._tokens.finish(),
            offsets=bounds_of(self._lengths.finish()),
            columns={},
            time=numbers.get("time"),
            count=numbers.get("count"),
            written=self._written.finish() if self.splitter else None,
            tags={GIVEN_TAGS: tags} if tags.labels else {},
            notes=list(notes),
            language=self.splitter.language if self.splitter else None,
        )
        for name in sorted(self._columns):
            column = self._columns[name].finish()
            if name not in ("author", "doc"):  # ids are often case-sensitive
                column, changes = merge_spellings(column)
                if changes:
                    # Notes reach the report, and another column's labels could be people's names.
                    merged = (
                        listing(f"{old!r} as {new!r}" for old, new in changes.items())
                        if name == "region"
                        else f"{len(changes):,} in all"
                    )
                    contents.notes.append(
                        f"Read {name} labels that differ only in case, spacing or punctuation as one: {merged}."
                    )
            if column.labels or name == "region":
                contents.columns[name] = column
        check_region_count(len(contents.columns["region"].labels))
        contents.notes += self._spacing.finish()
        return rank_words(contents)


def check_region_count(regions: int) -> None:
    if regions > MAX_REGIONS:
        raise InputError(
            f"there are over {MAX_REGIONS:,} different regions, which is the limit. Is that the right column?"
        )


def _not_a_word(word: object) -> InputError:
    return InputError(
        f"words must be strings, and a sentence holds {reprlib.repr(word)}. Give each sentence as (words, region), "
        "or as RegionSentence(words, region, author=...) where there are more labels."
    )


def text_batches(texts: pa.Array) -> Iterator[pa.Array]:
    sizes = pc.binary_length(texts).to_numpy()
    if len(sizes) and sizes.max() > MAX_TEXT_BYTES:
        raise InputError(f"a text is longer than the limit of {MAX_TEXT_BYTES >> 20} MB. Split it into paragraphs.")
    return (texts[start:stop] for start, stop in batches(bounds_of(sizes), _BATCH_BYTES))


def as_counts(values: Sequence[Any]) -> np.ndarray:
    numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce").to_numpy(float)
    wrong = ~((numbers >= 1) & (numbers <= MAX_COUNT) & (numbers == np.floor(numbers)))
    if wrong.any():
        raise InputError(f"a count must be a whole number from 1 to 10^15, not {values[int(wrong.argmax())]!r}.")
    return numbers.astype(np.int64)


def check_facet_name(name: object) -> None:
    if not isinstance(name, str) or name in RESERVED:
        raise InputError(f"{name!r} cannot name a facet. Use a string other than: {listing(RESERVED)}.")


def encode_sentences(sentences: Iterable[Any], splitter: Splitter | None) -> Contents:
    if isinstance(sentences, str | bytes | pd.DataFrame) or not isinstance(sentences, Iterable):
        raise InputError(
            f"expected sentences such as [(words, region), ...], not a {type(sentences).__name__}. "
            "To read a file or a DataFrame, use gensim_geo.read_corpus."
        )
    encoder, batch, size = Encoder(splitter), [], 0
    for item in sentences:
        sentence = as_sentence(item, raw=splitter is not None)
        # A copy, because a streamed corpus may fill the same list again.
        batch.append((sentence.words if splitter else tuple(sentence.words), *sentence[1:]))
        size += len(sentence.words) + 1
        if size >= _BATCH_TOKENS:
            _add_sentences(encoder, batch)
            batch, size = [], 0
    if batch:
        _add_sentences(encoder, batch)
    return encoder.finish()


def _add_sentences(encoder: Encoder, batch: list[tuple[Any, ...]]) -> None:
    fields = dict(zip(RegionSentence._fields, zip(*batch, strict=True), strict=True))
    given = {name: values for name, values in fields.items() if any(value is not None for value in values)}
    labels: dict[str, Any] = {name: given[name] for name in ("region", "author", "doc") if name in given}
    facets = [facets or {} for facets in given.get("facets", ())]
    if not all(isinstance(row, Mapping) for row in facets):
        raise InputError("facets must map names to labels, such as facets={'genre': 'news'}.")
    for name in dict.fromkeys(chain.from_iterable(facets)):
        check_facet_name(name)
        labels[name] = [row.get(name) for row in facets]
    time = as_years(given["time"]) if "time" in given else None
    count = as_counts(fields["count"]) if any(count != 1 for count in fields["count"]) else None
    encoder.add_rows(len(batch), labels, time, count)
    if encoder.splitter is None:
        encoder.add_words(fields["words"])
    else:
        for texts in text_batches(as_texts(fields["words"])):
            encoder.add_tokens(encoder.splitter.split(texts))
