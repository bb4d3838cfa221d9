"""A batch of texts as UTF-8 bytes, and the tokens that were found in it."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ..columns import Interner
from .addresses import PLACEHOLDERS, URL, find_addresses

Located = Iterable[tuple[str, int, int]]  # each token, with its start and stop in characters


class Tokens(NamedTuple):
    """A batch of tokenised texts."""

    texts: pa.Array  # as written
    lengths: np.ndarray  # tokens per text
    forms: list[str]  # the distinct tokens
    form_ids: np.ndarray  # per token
    spans: np.ndarray  # per token, its start and stop in the UTF-8 bytes of its text
    capitals: np.ndarray  # per token
    tags: list[str] | None = None


def not_text(error: UnicodeEncodeError) -> InputError:
    return InputError(f"the text {error.object[:60]!r} holds half of a surrogate pair, which is no character.")


def as_texts(texts: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError as error:
        raise not_text(error) from None


def utf8(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of some large strings, and the bounds of each within them."""
    _, bounds, data = texts.buffers()
    bounds = np.frombuffer(bounds, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]].copy(), bounds - bounds[0]


def from_utf8(data: np.ndarray, bounds: np.ndarray) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data))


def collect(texts: Sequence[str], tokens_of_each: Iterable[Located]) -> Tokens:
    forms = Interner()
    lengths, form_ids, spans, capitals = [], list[int](), list[int](), []
    for text, located in zip(texts, tokens_of_each, strict=True):
        byte_at = range(len(text) + 1) if text.isascii() else [0, *accumulate(map(len, map(str.encode, text)))]
        before = len(form_ids)
        for token, start, stop in located:
            form_ids.append(forms[token])
            spans += byte_at[start], byte_at[stop]
            capitals.append(text[start:stop][:1].isupper())
        lengths.append(len(form_ids) - before)
    return Tokens(
        as_texts(texts),
        np.array(lengths, np.int64),
        list(forms),
        np.array(form_ids, np.int32),
        np.array(spans, np.int32).reshape(-1, 2),
        np.array(capitals, bool),
    )


def in_addresses(spans: np.ndarray, addresses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens that reach into an address, and which one each reaches into. Both count bytes from one start."""
    nearest = np.searchsorted(addresses[:, 1], spans[:, 0], "right")
    inside = np.flatnonzero(np.append(addresses[:, 0], np.iinfo(np.int64).max)[nearest] < spans[:, 1])
    return inside, nearest[inside]


def with_placeholders(tokens: Tokens) -> Tokens:
    """The same tokens, but that each address is one placeholder, however it was split."""
    data, bounds = utf8(tokens.texts)
    addresses = find_addresses(data, bounds)
    if not len(addresses):
        return tokens
    rows = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
    spans = tokens.spans + bounds[rows, None]
    inside, which = in_addresses(spans, addresses)
    starts, stops, kinds = addresses[which].T
    spans[inside] = np.column_stack([np.minimum(spans[inside, 0], starts), np.maximum(spans[inside, 1], stops)])
    form_ids, capitals, kept = tokens.form_ids.copy(), tokens.capitals.copy(), np.ones(len(rows), bool)
    form_ids[inside], capitals[inside] = len(tokens.forms) + kinds - URL, False
    kept[inside[1:][which[1:] == which[:-1]]] = False
    return Tokens(
        tokens.texts,
        np.bincount(rows[kept], minlength=len(tokens.lengths)),
        [*tokens.forms, *PLACEHOLDERS.values()],
        form_ids[kept],
        (spans - bounds[rows, None])[kept].astype(np.int32),
        capitals[kept],
        tokens.tags and [tokens.tags[token] for token in np.flatnonzero(kept)],
    )
