"""Splitting texts into tokens, keeping where each one stands in the text as written."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ..errors import InputError
from . import scanner
from .columns import Interner

PLACEHOLDERS = {chr(scanner.URL): "<url>", chr(scanner.USER): "<user>", chr(scanner.EMAIL): "<email>"}
_PLAIN = str.maketrans(
    dict.fromkeys("’‘´ʼ", "'")
    | dict.fromkeys("\u00ad\u2060\ufe0e\ufe0f", "")
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
    | {"İ": "i"}
)
_LANGUAGE_EXTRAS = ("zh", "ja", "th")
TAG_PARTS = "\x1f"  # between the fine, coarse and morphological tags and the lemma of a stored tag


class Tokens(NamedTuple):
    """A batch of tokenised texts."""

    texts: pa.Array  # as written
    lengths: np.ndarray  # tokens per text
    forms: list[str]  # the distinct tokens
    form_ids: np.ndarray  # per token
    spans: np.ndarray  # per token, its start and stop in the UTF-8 bytes of its text
    capitals: np.ndarray  # per token
    tags: list[str] | None = None


class Splitter(NamedTuple):
    split: Callable[[pa.Array], Tokens]
    normalise: Callable[[str], str]


def normalise(form: str) -> str:
    """The word that a written form counts as: lower case, composed accents, a straight apostrophe."""
    if form.isascii():
        return PLACEHOLDERS.get(form) or form.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFC", form).translate(_PLAIN).lower())


def tokenize(text: str) -> list[str]:
    """The default tokeniser.

    >>> tokenize("Don’t miss the CAFÉ, @ann! #brunch https://example.org/menu")
    ["don't", 'miss', 'the', 'café', '<user>', '#brunch', '<url>']
    """
    try:
        data = np.frombuffer(bytearray(text or "", "utf-8"), np.uint8)
    except UnicodeEncodeError as error:
        raise _not_text(error) from None
    count, (_, _, form_bytes, form_bounds) = _find_tokens(data, np.array([0, len(data)]))
    forms = form_bytes.tobytes()
    return [normalise(forms[start:stop].decode()) for start, stop in pairwise(form_bounds[: count + 1].tolist())]


def _not_text(error: UnicodeEncodeError) -> InputError:
    return InputError(f"the text {error.object[:60]!r} holds half of a surrogate pair, which is no character.")


def as_texts(texts: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError as error:
        raise _not_text(error) from None


def utf8(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of some large strings, and the bounds of each within them."""
    _, bounds, data = texts.buffers()
    bounds = np.frombuffer(bounds, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]].copy(), bounds - bounds[0]


def _find_tokens(data: np.ndarray, bounds: np.ndarray) -> tuple[int, tuple[np.ndarray, ...]]:
    most = len(data)  # untouched pages of these arrays cost nothing
    lengths, spans = np.empty(len(bounds) - 1, np.int64), np.empty((most, 2), np.int32)
    found = lengths, spans, np.empty(most, np.uint8), np.zeros(most + 1, np.int64)
    return scanner.scan(data, bounds, scanner.character_classes(), found), found


def _scan(texts: pa.Array) -> Tokens:
    count, (lengths, spans, form_bytes, form_bounds) = _find_tokens(*utf8(texts))
    written = pa.LargeStringArray.from_buffers(count, pa.py_buffer(form_bounds), pa.py_buffer(form_bytes))
    coded = written.dictionary_encode()
    forms, form_ids = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    capitals = np.array([form[0].isupper() for form in forms], bool)[form_ids]
    return Tokens(texts, lengths, forms, form_ids, spans[:count], capitals)


DEFAULT = Splitter(_scan, normalise)
Located = Iterable[tuple[str, int, int]]  # token, start and stop in characters


def _collect(texts: Sequence[str], locate: Callable[[str], Located], tags: list[str] | None = None) -> Tokens:
    forms = Interner()
    lengths, form_ids, spans, capitals = [], [], list[int](), []
    for text in texts:
        byte_at = range(len(text) + 1) if text.isascii() else [0, *accumulate(map(len, map(str.encode, text)))]
        located = list(locate(text))
        lengths.append(len(located))
        for token, start, stop in located:
            form_ids.append(forms[token])
            spans += byte_at[start], byte_at[stop]
            capitals.append(text[start:stop][:1].isupper())
    return Tokens(
        as_texts(texts),
        np.array(lengths, np.int64),
        list(forms),
        np.array(form_ids, np.int32),
        np.array(spans, np.int32).reshape(-1, 2),
        np.array(capitals, bool),
        tags,
    )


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


def from_callable(tokenizer: Callable[[str], Iterable[str]]) -> Splitter:
    if tokenizer is tokenize:
        return DEFAULT
    if not callable(tokenizer):
        raise InputError(f"tokenizer must be a function from a text to its words, not {tokenizer!r}.")

    def locate(text: str) -> Located:
        tokens = tokenizer(text)
        if isinstance(tokens, str) or tokens is None:
            raise InputError(f"the tokenizer must return a list of strings, not {tokens!r:.60}.")
        return _find_each(tokens, text)

    return Splitter(lambda texts: _collect(texts.to_pylist(), locate), str)


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def for_language(language: str) -> Splitter:
    """spaCy's tokeniser for a language, without punctuation."""
    import spacy

    # spaCy's default for Chinese splits into single characters.
    config = {"nlp": {"tokenizer": {"segmenter": "jieba"}}} if language == "zh" else {}
    try:
        split = spacy.blank(language, config=config).tokenizer
    except ImportError as error:
        if language in _LANGUAGE_EXTRAS:
            raise InputError(f'language {language!r} needs its segmenter: pip install ".[{language}]"') from error
        raise InputError(f"spaCy cannot tokenise language {language!r}: {error}") from error

    def locate(text: str) -> Located:
        # Links and handles are found first, and lines go one at a time because some segmenters limit their input.
        for part in re.finditer(r"(https?://[!-~]+)|(@\w{1,30}(?a:\b))|(?:(?!https?://|@\w).){1,4000}", text):
            if part.lastindex:
                yield chr(scanner.URL if part[1] else scanner.USER), *part.span()
                continue
            for token in split(part[0]):
                if _is_word(token.text):
                    yield token.text, part.start() + token.idx, part.start() + token.idx + len(token)

    return Splitter(lambda texts: _collect(texts.to_pylist(), locate), normalise)


def for_tagged(separator: str) -> Splitter:
    """Text such as ``The_DT lift_NN``. The tags leave the text and stay with their words."""

    def locate(text: str) -> Located:
        return ((word[0], *word.span()) for word in re.finditer("[^ ]+", text) if _is_word(word[0]))

    def split(texts: pa.Array) -> Tokens:
        plain, tags = [], []
        for text in texts.to_pylist():
            pairs = [token.rpartition(separator) for token in re.findall("[^ \t\r\n]+", text)]
            for word, _, tag in pairs:
                if not word or not tag:
                    raise InputError(f"{word + tag!r} has no tag. Tagged text looks like: lift{separator}NN.")
            plain.append(" ".join(word for word, _, _ in pairs))
            tags += [tag for word, _, tag in pairs if _is_word(word)]
        return _collect(plain, locate, tags)

    return Splitter(split, normalise)


def choose(tokenizer: Any = None, language: str | None = None, tagged: str | None = None) -> Splitter:
    """The splitter that the reading options ask for."""
    if tagged:
        return for_tagged(tagged)
    return (
        for_language(language)
        if language
        else from_callable(str.split if tokenizer == "spaces" else tokenizer or tokenize)
    )
