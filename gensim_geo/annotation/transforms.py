"""A corpus with other tokens over the same written text: lemmas, or joined phrases."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models.phrases import FrozenPhrases, Phrases

from ..corpus.columns import MISSING, Column, Interner, Label
from ..corpus.contents import BATCH_TOKENS, Written, rank_words
from ..corpus.corpus import Corpus, as_corpus, as_list
from ..corpus.encoding import GIVEN_TAGS
from ..corpus.privacy import is_private, mask
from ..corpus.text.addresses import PLACEHOLDERS
from ..corpus.text.spelling import normalise
from ..corpus.tokenizers import tokenize
from ..errors import InputError
from ..support.runtime import kernel, worker_count
from ..support.storage import scratch_array
from .collocations import find_phrases
from .tagging import Tagger

JOINER = "_"


def lemmatize(corpus: Iterable[Any], nlp: Any = None, *, workers: int = -1) -> Corpus:
    """Replace each word by its lemma, from a spaCy pipeline or the corpus's CoNLL-U. Contractions stay as they are.

    >>> from gensim_geo import Corpus, lemmatize, tokenize
    >>> corpus = Corpus([("The lifts weren't working", "UK")], tokenizer=tokenize)
    >>> lemmatize(corpus, "en_core_web_sm")[0].words
    ['the', 'lift', "weren't", 'work']
    """
    corpus = as_corpus(corpus)
    tagger, old = Tagger(corpus, nlp, "lemma"), corpus.contents
    tagger.tag(None, worker_count(workers))
    words, tokens = (
        Interner((word, index) for index, word in enumerate(old.words)),
        scratch_array(len(old.tokens), np.int32),
    )
    fixed = np.array([word in PLACEHOLDERS.values() or word[:1] == "#" or is_private(word) for word in old.words])

    def as_word(lemma: Label) -> str | None:
        return None if lemma == "_" else normalise(mask(str(lemma)), old.language)

    for start in range(0, len(tokens), BATCH_TOKENS):
        part = slice(start, start + BATCH_TOKENS)
        lemmas = tagger.tags_at(part).renamed(as_word)
        new = lemmas.spread(words.encode(lemmas.labels), np.int32(MISSING))
        tokens[part] = np.where((new == MISSING) | fixed[old.tokens[part]], old.tokens[part], new)
    return Corpus(
        rank_words(replace(old, words=list(words), tokens=tokens, written=corpus.written, tags=dict(old.tags)))
    )


def join_phrases(
    corpus: Iterable[Any], phrases: Sequence[str | Sequence[str]] | Phrases | FrozenPhrases | None = None
) -> Corpus:
    """Make each phrase one word, such as ``hot_dog``. The longest match wins, and none spans punctuation.

    :param phrases: a list such as ``["hot dog"]``, or gensim's Phrases. By default, those that
        it would find with ``min_count=20, threshold=0.5, scoring="npmi"`` and its English connector words.

    >>> from gensim_geo import Corpus, join_phrases, tokenize
    >>> corpus = Corpus([("A hot dog? It's hot, dog.", "US")], tokenizer=tokenize)
    >>> join_phrases(corpus, ["hot dog"])[0].words
    ['a', 'hot_dog', "it's", 'hot', 'dog']
    """
    corpus = as_corpus(corpus)
    if phrases is None:
        phrases = find_phrases(corpus)
    if isinstance(phrases, Phrases):
        phrases = phrases.freeze()
    if isinstance(phrases, FrozenPhrases):
        phrases = [phrase.split(phrases.delimiter) for phrase in phrases.phrasegrams]
    old, written = corpus.contents, corpus.written
    words = Interner((word, index) for index, word in enumerate(old.words))
    edges, ends = Interner({-1: 0}), {}  # a trie: (node, word) -> node, and node -> the phrase that ends there
    for phrase in as_list(phrases):
        for path in _spellings(_parts(phrase, corpus), corpus):
            node = 0
            for word in path:
                node = edges[node * len(old.words) + word]
            if len(path) > 1:
                ends[node] = words[JOINER.join(old.words[word] for word in path)]
    keys = np.array(list(edges), np.int64)
    trie = np.sort(keys), np.argsort(keys), np.array([ends.get(node, -1) for node in range(len(keys))]), len(old.words)

    tokens, lasts, offsets = (
        scratch_array(len(old.tokens), np.int32),
        scratch_array(len(old.tokens), np.int64),
        old.offsets.copy(),
    )
    spans, capitals = scratch_array(2 * len(tokens), np.int32).reshape(-1, 2), scratch_array(len(tokens), bool)
    size = _join(old.tokens, offsets, written, trie, (tokens, lasts), written._replace(spans=spans, capitals=capitals))
    tags = {
        name: Column(given.codes[lasts[:size]], given.labels) for name, given in old.tags.items() if name == GIVEN_TAGS
    }
    written = written._replace(spans=spans[:size], capitals=capitals[:size])
    return Corpus(
        rank_words(replace(old, words=list(words), tokens=tokens[:size], offsets=offsets, written=written, tags=tags))
    )


def _parts(phrase: str | Sequence[str], corpus: Corpus) -> list[str]:
    parts = phrase.replace(JOINER, " ").split() if isinstance(phrase, str) else list(phrase)
    if not all(isinstance(part, str) for part in parts):
        raise InputError(f"a phrase is a string such as 'hot dog', or a list of words, not {phrase!r}.")
    words = []
    for part in parts:
        index = corpus.look_up(part)
        words += [corpus.words[index]] if index >= 0 else tokenize(normalise(part, corpus.contents.language))
    return words


def _spellings(parts: list[str], corpus: Corpus) -> Iterator[list[int]]:
    """The runs of corpus words that spell a phrase. Some may be phrases already."""
    if not parts:
        yield []
    for size in range(1, len(parts) + 1):
        if (word := corpus.word_index.get(JOINER.join(parts[:size]))) is not None:
            yield from ([word, *rest] for rest in _spellings(parts[size:], corpus))


@kernel
def _join(
    tokens: np.ndarray,
    offsets: np.ndarray,
    written: Written,
    trie: Any,
    out: tuple[np.ndarray, np.ndarray],
    joined: Written,
) -> int:
    """Fill ``out`` (each new token, and the last old one in it) and ``joined``, and rewrite ``offsets``."""
    keys, nodes, ends, vocabulary = trie
    size = at = 0
    for row in range(len(offsets) - 1):
        while at < offsets[row + 1]:
            word, last, node = tokens[at], at, 0
            for token in range(at, offsets[row + 1]):
                place = min(np.searchsorted(keys, node * vocabulary + tokens[token]), len(keys) - 1)
                if keys[place] != node * vocabulary + tokens[token] or (token > at and _apart(written, row, token)):
                    break
                node = nodes[place]
                if ends[node] >= 0:
                    word, last = ends[node], token
            out[0][size], out[1][size], joined.capitals[size] = word, last, written.capitals[at]
            joined.spans[size, 0], joined.spans[size, 1] = written.spans[at, 0], written.spans[last, 1]
            size, at = size + 1, last + 1
        offsets[row + 1] = size
    return size


@kernel
def _apart(written: Written, row: int, token: int) -> bool:
    """Whether more than space or a hyphen stands before this token. The stop of St. does not count."""
    start, stop = written.spans[token - 1, 0], written.spans[token - 1, 1]
    for byte in written.data[written.bounds[row] + stop : written.bounds[row] + written.spans[token, 0]]:
        if byte > 32 and byte != 45 and not (byte == 46 and stop - start <= 2 and written.capitals[token - 1]):
            return True
    return False
