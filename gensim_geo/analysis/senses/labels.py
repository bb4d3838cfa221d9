"""What a person reads to know a sense: keywords, words that could stand in for it, and typical uses."""

from typing import NamedTuple

import numpy as np

from ...corpus.corpus import Corpus
from ...corpus.privacy import is_private
from ...significance.usage.word_vectors import unit_length
from .clustering import FEWEST_UNITS
from .contexts import Contexts
from .uses import Division, Uses

READ_USES = 400  # of a sense, to describe it
KEYWORDS, SUBSTITUTES, TYPICAL = 6, 4, 20
KEYWORD_REACH = 8  # tokens to each side
LEAST_LIFT = 3  # times commoner near the sense than in the corpus
FUNCTION_WORD, ORDINARY_WORDS = 8, 2000  # it is so many times commoner than the median of the first so many words


class Description(NamedTuple):
    keywords: list[str]
    substitutes: list[str]
    typical: np.ndarray  # positions in the corpus: the most typical first, and no two by one unit


def describe(division: Division, corpus: Corpus, contexts: Contexts) -> list[Description]:
    samples = [uses.take(uses.even_sample(READ_USES)) for uses in map(division.of, range(len(division.names)))]
    target = corpus.words[corpus.word_id(division.word)]

    def words_at(slots: np.ndarray, most: int) -> list[str]:
        words = (corpus.words[word] for word in contexts.vectors.ids[slots[: 4 * most] - 1])
        return [word for word in words if _is_worth_showing(word, target)][:most]

    vectors = [contexts.of(uses, np.arange(len(uses.tokens))) for uses in samples]
    centres = unit_length(np.array([own.mean(0) for own in vectors]))
    return [
        Description(
            words_at(keywords, KEYWORDS),
            words_at(contexts.words_like(samples[code]), SUBSTITUTES),
            _typical(samples[code], vectors[code] @ centres.T, code),
        )
        for code, keywords in enumerate(_keywords(samples, contexts))
    ]


def _is_worth_showing(word: str, target: str) -> bool:
    return word != target and any(map(str.isalpha, word)) and not word.startswith("<") and not is_private(word)


def _keywords(samples: list[Uses], contexts: Contexts) -> list[np.ndarray]:
    """For each sense, the slots of the words that are near it more than near the others, and than anywhere."""
    near = [contexts.around(uses, KEYWORD_REACH)[0] for uses in samples]
    slots = np.setdiff1d(np.concatenate(near), 0)
    counts, users = np.zeros((2, len(samples), len(slots)))
    for code, (uses, words) in enumerate(zip(samples, near, strict=True)):
        use, place = np.nonzero(words)
        found = np.searchsorted(slots, words[use, place])
        counts[code] = np.bincount(found, minlength=len(slots))
        users[code] = np.bincount(
            np.unique(uses.units[use] * np.int64(len(slots)) + found) % len(slots), None, len(slots)
        )
    sizes = counts.sum(1, keepdims=True)
    in_corpus, in_others = contexts.shares[slots], (counts.sum(0) - counts) / np.maximum(sizes.sum() - sizes, 1)
    lift = (counts + 1) / (sizes * np.maximum(in_corpus, in_others) + 1)
    scores = np.sqrt(users * contexts.weights[slots]) * np.log(lift)
    scores[(users < FEWEST_UNITS) | (counts < LEAST_LIFT * sizes * in_corpus)] = 0
    scores[:, in_corpus > FUNCTION_WORD * np.median(contexts.shares[1 : ORDINARY_WORDS + 1])] = 0
    return [slots[np.argsort(-row, kind="stable")[: np.count_nonzero(row > 0)]] for row in scores]


def _typical(uses: Uses, similar: np.ndarray, code: int) -> np.ndarray:
    """Near this sense's centre, and far from the other senses'. ``similar`` is use by sense."""
    rivals = np.delete(similar, code, axis=1).max(1, initial=0)
    order = np.argsort(rivals / 2 - similar[:, code], kind="stable")
    return uses.tokens[order[np.sort(np.unique(uses.units[order], return_index=True)[1])[:TYPICAL]]]
