"""One text with its labels, and the forms in which callers may give it."""

import reprlib
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from ..errors import InputError
from .columns import Label

_FORM = 'Give each sentence as (words, region), such as (["we", "won", "the", "test"], "IN").'


class RegionSentence(NamedTuple):
    """A sentence, tweet or paragraph, and what is known of it.

    ``time`` is a year, a date or a Unix time. ``count`` says how often the text occurred, as for
    an n-gram. ``facets`` holds any further labels, such as ``{"genre": "news"}``.

    >>> from gensim_geo import RegionSentence
    >>> RegionSentence(["we", "won", "the", "test"], "IN", author="ann", time=2012).region
    'IN'
    """

    words: Sequence[str]
    region: Label | None = None
    author: Label | None = None
    time: float | str | date | None = None
    count: int = 1  # type: ignore[assignment]
    facets: Mapping[str, Label] | None = None
    doc: Label | None = None


def as_sentence(item: Any, raw: bool) -> RegionSentence:
    """Accept a RegionSentence, a (words, region) pair, or bare words. ``raw`` texts are strings."""
    if type(item) is tuple and len(item) == 2 and type(item[0]) is list and type(item[1]) is str and not raw:
        return RegionSentence(*item)  # the usual form, which needs no further look
    if isinstance(item, RegionSentence):
        sentence = item
    elif isinstance(item, str | bytes):
        sentence = RegionSentence(item)  # type: ignore[arg-type]
    elif isinstance(item, Mapping | set) or not hasattr(item, "__iter__"):
        raise InputError(f"{reprlib.repr(item)} is not a sentence. {_FORM}")
    else:
        parts = item if isinstance(item, list | tuple) else list(item)
        sentence = RegionSentence(*parts) if len(parts) == 2 and _is_pair(parts, raw) else RegionSentence(parts)

    if _is_many(sentence.region) and not _is_many(sentence.words):
        raise InputError(f"{reprlib.repr(item)} has the region first and the words second. {_FORM}")
    if raw and not isinstance(sentence.words, str):
        raise InputError(f"with tokenizer=, each text must be a string, not {reprlib.repr(sentence.words)}.")
    if not raw and not _is_many(sentence.words):
        raise InputError(
            f"{reprlib.repr(sentence.words)} is not a list of words. {_FORM} "
            "To split raw text, use Corpus(sentences, tokenizer=gensim_geo.tokenize)."
        )
    return sentence if hasattr(sentence.words, "__len__") else sentence._replace(words=list(sentence.words))


def _is_many(value: object) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str | bytes)


def _is_pair(parts: Sequence[Any], raw: bool) -> bool:
    if raw or not (isinstance(parts[0], str) and isinstance(parts[1], str)):
        return True
    return isinstance(parts, tuple) and any(" " in part for part in parts)  # ("raw text", "US"), not two words
