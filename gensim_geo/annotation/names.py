"""Which uses of a word are part of a name, judged from capitals and never from labels.

A capital alone proves little: it may open a sentence, honour a title (the Minister), or mark any noun, as in German.
So a use is in a name if it has a capital beside another, or if the word's capitals stand where no common noun would.
"""

from typing import NamedTuple

import numpy as np

from ..corpus.contents import Written
from ..corpus.corpus import Corpus, once_per_corpus
from ..support.runtime import inner_kernel, kernel

COMMONEST = 128  # words whose presence just before a word shows its place in the sentence
PROFILED = 30_000  # words; any rarer is a name wherever it has a capital inside a sentence
MOSTLY, NEARLY_ALWAYS = 0.5, 0.9  # shares of a word's uses inside sentences that have a capital
FEWEST_PLAIN = 5  # uses in lower case, to show where the common word stands
SAME_PLACES = 0.5  # overlap between the words before its capitalised uses and before its plain ones
EXPECTED_CAPITAL = 0.33  # mean chance of a capital after the words before it; about 0.5 for a German noun
SHOUTED = 4  # words to each side; if all have capitals, as in a headline, none means anything
ABBREVIATION = 3  # letters, at most, in a word such as Mrs whose full stop ends nothing

# What a word's capitals mean, from least to most.
_NOTHING, _COMMON, _USUAL, _WHEN_INSIDE, _WHEN_CAPITAL, _ALWAYS = range(6)
# What stands between two tokens.
_BREAK, _COMMA, _SPACE = range(3)
_NOT_NAME, ALONE = 2, 0  # besides -1 and 1, for a name that goes on in the word before or after


class Names(NamedTuple):
    tokens: np.ndarray
    offsets: np.ndarray
    written: Written
    is_word: np.ndarray  # per word of the vocabulary: not punctuation
    role: np.ndarray  # per word: what its capitals mean

    def find(self, rows: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For some uses: whether each is in a name, and the distance to the name's next word, or 0."""
        steps = np.full(len(rows), _NOT_NAME, np.int8)
        if self.role.any():
            _find(self, rows, positions, steps)
        return steps != _NOT_NAME, np.where(steps == _NOT_NAME, 0, steps)


@once_per_corpus
def names_in(corpus: Corpus) -> Names:
    contents, size = corpus.contents, len(corpus.words)
    is_word = np.array([word[:1].isalnum() for word in corpus.words])
    role = np.zeros(size, np.uint8)
    if contents.written is None and not any(word[:1].isupper() for word in corpus.words):
        return Names(contents.tokens, contents.offsets, Written(*np.zeros((4, 0))), is_word, role)
    names = Names(contents.tokens, contents.offsets, corpus.written, is_word, role)
    inside, before = np.zeros((size, 2)), np.zeros((min(size, PROFILED), 2, COMMONEST), np.float32)
    _count_capitals(names, inside, before)
    share = inside[:, 1] / np.maximum(inside.sum(1), 1)
    common = np.zeros(size, bool)
    common[: len(before)] = _common_nouns(inside[: len(before)], before)
    role[:] = _WHEN_INSIDE + (share > MOSTLY) + (share > NEARLY_ALWAYS)
    role[common] = _COMMON + (share[common] > MOSTLY)
    # One letter is an initial or a pronoun, as in I and I've.
    role[[len(word.partition("'")[0]) < 2 for word in corpus.words]] = _NOTHING
    role[~is_word | (inside[:, 1] == 0)] = _NOTHING
    return names


def _common_nouns(inside: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Words whose capitalised uses stand where their plain uses do, or where the language expects a capital."""
    places = before / np.maximum(inside, 1, dtype=np.float32)[..., None]
    same_places = (places.min(1).sum(1) > SAME_PLACES) & (inside[:, 0] >= FEWEST_PLAIN)
    capital_next = before[:, 1].sum(0) / np.maximum(before.sum((0, 1)), 1)
    expected = before[:, 1] @ capital_next / np.maximum(before[:, 1].sum(1), 1)
    return same_places | (expected > EXPECTED_CAPITAL)


@inner_kernel
def _gap_before(names: Names, row: int, at: int) -> int:
    written = names.written
    if at == names.offsets[row] or not names.is_word[names.tokens[at - 1]]:
        return _BREAK
    start, stop = written.spans[at - 1, 0], written.spans[at - 1, 1]
    abbreviated, gap = written.capitals[at - 1] and stop - start <= ABBREVIATION, _SPACE
    for place in range(written.bounds[row] + stop, written.bounds[row] + written.spans[at, 0]):
        byte = written.data[place]
        if byte == ord(","):
            gap = _COMMA
        elif byte != ord(" ") and byte != ord("-") and not (byte == ord(".") and abbreviated):
            return _BREAK
    return gap


@inner_kernel
def _is_shouted(names: Names, row: int, at: int) -> bool:
    for other in range(max(at - SHOUTED, names.offsets[row]), min(at + SHOUTED + 1, names.offsets[row + 1])):
        if not names.written.capitals[other] and names.is_word[names.tokens[other]]:
            return False
    return True


@kernel
def _count_capitals(names: Names, inside: np.ndarray, before: np.ndarray) -> None:
    """Each word's uses inside sentences without and with a capital, and the common plain words before them."""
    capitals = names.written.capitals
    for row in range(len(names.offsets) - 1):
        for at in range(names.offsets[row] + 1, names.offsets[row + 1]):
            word, previous, capital = names.tokens[at], names.tokens[at - 1], int(capitals[at])
            if not capital or (_gap_before(names, row, at) != _BREAK and not _is_shouted(names, row, at)):
                inside[word, capital] += 1
                if word < len(before) and previous < COMMONEST and names.is_word[previous] and not capitals[at - 1]:
                    before[word, capital, previous] += 1


@inner_kernel
def _has_telling_capital(names: Names, row: int, at: int) -> bool:
    role = names.role[names.tokens[at]]
    if role == _NOTHING or not names.written.capitals[at]:
        return False
    return role == _USUAL or role >= _WHEN_CAPITAL or _gap_before(names, row, at) != _BREAK


@kernel
def _find(names: Names, rows: np.ndarray, positions: np.ndarray, steps: np.ndarray) -> None:
    for use in range(len(rows)):
        row, at = rows[use], positions[use]
        role = names.role[names.tokens[at]]
        if role == _ALWAYS:
            steps[use] = ALONE
        if _has_telling_capital(names, row, at) and not _is_shouted(names, row, at):
            more = at + 1 < names.offsets[row + 1]
            if more and _gap_before(names, row, at + 1) == _SPACE and _has_telling_capital(names, row, at + 1):
                steps[use] = 1
            elif _gap_before(names, row, at) == _SPACE and _has_telling_capital(names, row, at - 1):
                steps[use] = -1
            elif role >= _WHEN_INSIDE:
                steps[use] = ALONE
