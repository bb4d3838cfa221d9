"""Keeping links, handles, addresses and the values of filters out of files that get passed on."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..support.ragged import batches
from ..support.storage import scratch_array
from .columns import Interner
from .contents import BATCH_TOKENS, Contents, rank_words
from .text.addresses import PLACEHOLDERS, URL, find_addresses
from .text.tokens import in_addresses

_MAY_HAVE_ADDRESS = re.compile(r"[@＠/]|[wW]\.")
_YEAR_BOUND = re.compile(r"[^=!<>]*[<>]=?\s*\d{4}(-\d\d){0,2}\s*")


def addresses_in(data: bytes) -> list[list[int]]:
    """The start, stop and kind of each address in some UTF-8."""
    return find_addresses(np.frombuffer(bytearray(data), np.uint8), np.array([0, len(data)])).tolist()


def mask(text: str) -> str:
    """The text with a placeholder for each link, handle and address.

    >>> mask("Ask @ann or josé.garcía@example.com (www.example.com/josé).")
    'Ask <user> or <email> (<url>).'
    """
    if not _MAY_HAVE_ADDRESS.search(text):
        return text
    data, parts, done = text.encode(errors="replace"), list[str](), 0
    for start, stop, kind in addresses_in(data):
        parts += data[done:start].decode(), PLACEHOLDERS[kind]
        done = stop
    return "".join(parts) + data[done:].decode() if parts else text


def is_private(word: str) -> bool:
    """Only a corpus that was given as lists of words can have such a word."""
    return mask(word) != word


def shareable_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A filter keeps its column, and loses its value unless that is a bound on the date.

    >>> shareable_settings({"where": ["screen_name!=ann", "year>=1900"], "sample": 0.1})
    {'where': ['screen_name!=…', 'year>=1900'], 'sample': 0.1}
    """
    if not (where := settings.get("where")):
        return dict(settings)
    if isinstance(where, Mapping):
        where = [f"{column}=" for column in where]
    rules = [where] if isinstance(where, str) else where
    return {**settings, "where": [_without_value(rule) for rule in rules]}


def _without_value(rule: str) -> str:
    return rule if _YEAR_BOUND.fullmatch(rule) else re.sub(r"(?s)(!=|[<>]=?|=).*", r"\1…", rule, count=1)


def hide_addresses(contents: Contents) -> Contents:
    """For a corpus in format 1, whose tokenisers let some addresses through, whole or in pieces.

    Each such token becomes a placeholder. The text as written and the number of tokens stay.
    """
    written = contents.written
    if written is None:
        return contents
    words = Interner((word, index) for index, word in enumerate(contents.words))
    placeholders, tokens = words.encode(PLACEHOLDERS.values()), contents.tokens
    for first, last in batches(contents.offsets, BATCH_TOKENS):
        bounds, offsets = written.bounds[first : last + 1], contents.offsets[first : last + 1]
        addresses = find_addresses(written.data, bounds)
        if not len(addresses):
            continue
        spans = written.spans[offsets[0] : offsets[-1]] + np.repeat(bounds[:-1], np.diff(offsets))[:, None]
        inside, which = in_addresses(spans, addresses)
        shown = ~np.isin(tokens[offsets[0] + inside], placeholders)
        if not shown.any():
            continue
        if tokens is contents.tokens:  # which may be mapped read-only
            tokens = scratch_array(len(tokens), np.int32)
            tokens[:] = contents.tokens
        tokens[offsets[0] + inside[shown]] = placeholders[addresses[which[shown], 2] - URL]
    if tokens is contents.tokens:
        return contents
    note = "Links, handles and addresses that this corpus held as words are now <url>, <user> and <email>."
    return rank_words(replace(contents, words=list(words), tokens=tokens, notes=[*contents.notes, note]))
