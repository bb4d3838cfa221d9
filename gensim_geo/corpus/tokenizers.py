"""Splitting texts into tokens, keeping where each one stands in the text as written.

Every splitter decodes entities first, and makes a placeholder of each link, handle and address.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .text.addresses import PLACEHOLDERS, find_addresses
from .text.characters import character_classes
from .text.scanner import scan
from .text.spelling import decode_entities, is_word, normalise, without_entities, without_long_runs
from .text.tagged import split_tagged
from .text.tokens import Located, Tokens, collect, from_utf8, not_text, utf8, with_placeholders

SPACES = "spaces"
TAG_PARTS = "\x1f"  # between the fine, coarse and morphological tags and the lemma of a stored tag
_LANGUAGE_EXTRAS = ("zh", "ja", "th")
_PLACEHOLDER_OF_BYTE = {chr(kind): placeholder for kind, placeholder in PLACEHOLDERS.items()}
_INITIALS = re.compile(r"(?:[^\W\d]\.)+[^\W\d]")


class Splitter(NamedTuple):
    split: Callable[[pa.Array], Tokens]
    normalise: Callable[[str], str]
    language: str | None = None
    threads: bool = False  # whether it gains from threads, and is safe on them


def choose(tokenizer: Any = None, language: str | None = None, tagged: str | None = None) -> Splitter:
    """The splitter that the reading options ask for. For text that is split already, a language sets only the case."""
    if tokenizer is not None and (tagged or (language and tokenizer != SPACES)):
        raise InputError(
            "give only one of tokenizer, language and tagged; CoNLL-U needs none of them. "
            "Only language goes with tagged, or with tokenizer='spaces'."
        )
    if not tagged and tokenizer != SPACES:
        return for_language(language) if language else from_callable(tokenize if tokenizer is None else tokenizer)
    if language and not re.fullmatch("[a-z]{2,3}", language):
        raise InputError(f"language must be a code such as 'tr' or 'de', not {language!r}.")
    split = partial(split_tagged, separator=tagged) if tagged else _split_at_spaces
    return Splitter(split, partial(normalise, language=language), language, threads=not tagged)


def tokenize(text: str) -> list[str]:
    """The default tokeniser. See :doc:`tokens` for its rules.

    >>> from gensim_geo import tokenize
    >>> tokenize("Don’t miss the CAFÉ, @ann! #brunch https://example.org/menu")
    ["don't", 'miss', 'the', 'café', '<user>', '#brunch', '<url>']
    >>> tokenize("The U.S. has no A&amp;E")
    ['the', 'u.s.', 'has', 'no', 'a&e']
    """
    try:
        data = np.frombuffer(bytearray(decode_entities(text or ""), "utf-8"), np.uint8)
    except UnicodeEncodeError as error:
        raise not_text(error) from None
    count, (_, _, form_bytes, form_bounds) = _find_tokens(data, np.array([0, len(data)]))
    forms = form_bytes.tobytes()
    return [_default_word(forms[start:stop].decode()) for start, stop in pairwise(form_bounds[: count + 1].tolist())]


def _default_word(form: str) -> str:
    word = _PLACEHOLDER_OF_BYTE.get(form) or normalise(form)
    return word + "." if "." in word and _INITIALS.fullmatch(word) else word  # U.S is U.S.


def _find_tokens(data: np.ndarray, bounds: np.ndarray, at_spaces: bool = False) -> tuple[int, tuple[np.ndarray, ...]]:
    most = len(data)  # untouched pages of these arrays cost nothing
    lengths, spans = np.empty(len(bounds) - 1, np.int64), np.empty((most, 2), np.int32)
    found = lengths, spans, np.empty(most, np.uint8), np.zeros(most + 1, np.int64)
    addresses = np.zeros((0, 3), np.int64) if at_spaces else find_addresses(data, bounds)
    return scan(data, bounds, addresses, character_classes(), at_spaces, found), found


def _scan(texts: pa.Array, at_spaces: bool = False) -> Tokens:
    texts = without_entities(texts)
    count, (lengths, spans, form_bytes, form_bounds) = _find_tokens(*utf8(texts), at_spaces)
    coded = from_utf8(form_bytes, form_bounds[: count + 1]).dictionary_encode()
    forms, form_ids = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    capitals = np.array([form[0].isupper() for form in forms], bool)[form_ids]
    return Tokens(texts, lengths, forms, form_ids, spans[:count], capitals)


DEFAULT = Splitter(_scan, _default_word, threads=True)


def _split_at_spaces(texts: pa.Array) -> Tokens:
    return with_placeholders(_scan(texts, at_spaces=True))


def _split_unseen(texts: pa.Array, locate: Callable[[str], Located], stand_in: Callable[[bytes], bytes]) -> Tokens:
    """Run a tokeniser that may rewrite its tokens. It sees only a stand-in, of the same size, for each address."""
    texts = without_entities(texts)
    data, bounds = utf8(texts)
    for start, stop, _ in find_addresses(data, bounds).tolist():
        data.data[start:stop] = stand_in(data[start:stop].tobytes())
    shown = from_utf8(data, bounds).to_pylist()
    return with_placeholders(collect(shown, map(locate, shown))._replace(texts=texts))


def _same_shape(address: bytes) -> bytes:
    """``@xxx`` for ``@ann``: a tokeniser that drops handles or links still can."""
    return re.sub(rb"(?i)^(https?|www|u)\b|[a-z0-9\x80-\xff]", lambda found: found[1] or b"x", address)


def _find_each(tokens: Iterable[str], text: str) -> Iterator[tuple[str, int, int]]:
    """Locate tokens that came without positions. One that was rewritten gets an empty span."""
    lowered = text.replace("İ", "i").lower().replace("’", "'")  # the same length as the text
    at, missed = 0, 0
    for token in tokens:
        if not isinstance(token, str):
            raise InputError(f"the tokenizer must return a list of strings, and it returned {token!r} among them.")
        wanted = token.replace("İ", "i").lower().replace("’", "'")
        start = lowered.find(wanted, at, at + len(wanted) + min(200 + missed, 2000))
        if start < 0:
            missed += 20
            yield token, at, at
        elif token:
            at, missed = start + len(wanted), 0
            yield token, start, at


def from_callable(tokenizer: Callable[[str], Iterable[str]] | str) -> Splitter:
    if tokenizer is tokenize:
        return DEFAULT
    if tokenizer == SPACES:
        return choose(SPACES)
    if not callable(tokenizer):
        raise InputError(f"tokenizer must be a function from a text to its words, or {SPACES!r}, not {tokenizer!r}.")

    def locate(text: str) -> Located:
        tokens = tokenizer(text)
        if isinstance(tokens, str) or tokens is None:
            raise InputError(f"the tokenizer must return a list of strings, not {tokens!r:.60}.")
        return _find_each(tokens, text)

    return Splitter(partial(_split_unseen, locate=locate, stand_in=_same_shape), str)


def for_language(language: str) -> Splitter:
    """spaCy's tokeniser for a language, without punctuation."""
    import spacy

    # spaCy's default for Chinese splits into single characters.
    config = {"nlp": {"tokenizer": {"segmenter": "jieba"}}} if language == "zh" else {}
    try:
        nlp = spacy.blank(language, config=config)
    except ImportError as error:
        if language in _LANGUAGE_EXTRAS:
            raise InputError(f'language {language!r} needs its segmenter: pip install ".[{language}]"') from error
        raise InputError(f"spaCy cannot tokenise language {language!r}: {error}") from error

    def locate(text: str) -> Located:
        # A line at a time, and a long one in parts that end at a space, because some segmenters limit their input.
        for part in re.finditer(r".{1,4000}(?!\S)|.{1,4000}", without_long_runs(text)):
            for token in nlp.tokenizer(part[0]):
                if is_word(token.text):
                    yield token.text, part.start() + token.idx, part.start() + token.idx + len(token)

    split = partial(_split_unseen, locate=locate, stand_in=lambda address: b"x".center(len(address)))
    return Splitter(split, partial(normalise, language=nlp.lang), nlp.lang)
