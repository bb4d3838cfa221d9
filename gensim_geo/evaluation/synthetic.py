"""The synthetic corpus of Kulkarni, Perozzi and Skiena (their Algorithm 2)."""

import numpy as np
import pandas as pd

from ..corpus.columns import Column
from ..corpus.contents import Contents, rank_words
from ..corpus.corpus import Corpus
from ..errors import InputError, check_whole
from .planting import Planted

WORDS, BLOCK = 100, 10


def synthetic_corpus(
    effect: float,
    *,
    pairs: int = 100_000,
    changed: int = 10,
    exponent: float = 1.01,
    concentration: float = 1.0,
    seed: int = 1,
) -> Planted:
    """Regions A and B, each of ``pairs`` independent two-word texts over 100 words.

    The first word follows a power law. The second comes from that word's own distribution over its
    block of ten, drawn from a symmetric Dirichlet. In B, with probability ``effect``, each changed
    word draws from a second distribution over another block. The constants that our copy of the
    paper lacks are our choices: ``pairs``, ``exponent``, ``concentration`` and that other block.

    >>> import gensim_geo as geo
    >>> planted = geo.evaluation.synthetic_corpus(0.5, pairs=1000)
    >>> len(planted.corpus)
    2000
    """
    if not 0 <= effect <= 1:
        raise InputError(f"effect must be from 0 to 1, not {effect!r}.")
    check_whole("pairs", pairs, 1)
    check_whole("changed", changed, 0, WORDS)
    random, blocks = np.random.default_rng(seed), WORDS // BLOCK
    law = np.arange(1, WORDS + 1) ** -float(exponent)
    running = random.dirichlet(np.full(BLOCK, concentration), (2, WORDS)).cumsum(2)
    block = np.arange(WORDS) // BLOCK
    block = np.stack([block, (block + random.integers(1, blocks, WORDS)) % blocks])
    is_changed = random.permutation(WORDS) < changed

    region, first = np.repeat(np.arange(2, dtype=np.int32), pairs), random.choice(WORDS, 2 * pairs, p=law / law.sum())
    sense = ((region == 1) & is_changed[first] & (random.random(2 * pairs) < effect)).astype(int)
    second = BLOCK * block[sense, first] + (running[sense, first, :-1] < random.random((2 * pairs, 1))).sum(1)
    words, tokens = [f"w{word:02}" for word in range(WORDS)], np.column_stack([first, second]).astype(np.int32).ravel()
    contents = Contents(words, tokens, np.arange(0, len(tokens) + 1, 2), {"region": Column(region, ["A", "B"])})
    truth = {"kind": np.where(is_changed & (effect > 0), "gained", "unchanged"), "share": is_changed * effect}
    return Planted(Corpus(rank_words(contents)), pd.DataFrame(truth, pd.Index(words, name="word")))
