"""Known changes planted in a real corpus, to see what a test finds and what it makes up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..corpus.columns import MISSING, Column
from ..corpus.contents import rank_words, spell_out
from ..corpus.corpus import Corpus
from ..errors import InputError, check_share
from ..significance.design.design import make_design
from ..significance.design.units import assign_units
from ..significance.words.candidates import count_uses
from ..support.random_streams import Stream
from ..support.storage import scratch_array

SWAPPED_SHARES = (0.1, 0.2, 0.4, 0.8)
NEW_MEANINGS = ("swapped", "gained")
CHANGED_KINDS = (*NEW_MEANINGS, "name", "phrase")
FIRST_NAMES = 40  # so many that no one of them makes a fixed phrase with a planted name
_CHUNK = 1 << 22


@dataclass
class Planted:
    corpus: Corpus
    truth: pd.DataFrame  # by word: its kind, and the share of its uses in region B that was changed


def fake_regions(corpus: Corpus, *, share: float = 0.5, unit: str | None = None, seed: int = 1) -> Corpus:
    """Deal the units at random into regions A and B, with ``share`` of them in B. No word then differs by region.

    >>> import gensim_geo as geo
    >>> geo.evaluation.fake_regions(geo.evaluation.demo_corpus()).summary()["authors"].to_dict()
    {'A': 40, 'B': 40}
    """
    check_share("share", share)
    nowhere = np.zeros(len(corpus), np.int32)
    units = assign_units(corpus, unit, nowhere, nowhere).of_row
    names, codes = np.unique(units[units >= 0], return_inverse=True)
    in_b = Stream.FAKE_REGIONS.generator(seed).permutation(len(names)) < share * len(names)
    regions = np.full(len(corpus), MISSING, np.int32)
    regions[units >= 0] = in_b[codes]
    return corpus.with_regions(Column(regions, ["A", "B"]))


def spare_words(corpus: Corpus, unit: str | None, most: int = 8000) -> np.ndarray:
    """Words of middling frequency that 20 units use, or half of them if there are few."""
    design, counts = make_design(corpus, unit=unit), corpus.word_counts
    middling = np.flatnonzero((counts >= 100) & (counts <= most)).tolist()
    words = count_uses(design, {word: corpus.words[word] for word in middling}, {})
    return words.ids[words.units.sum(1) >= min(20, len(design.unit_side) / 2)]


def plant(
    corpus: Corpus,
    *,
    region: str = "B",
    swapped: int = 200,
    shares: Sequence[float] = SWAPPED_SHARES,
    decoys: int = 150,
    respelled: int = 0,
    gained: int = 0,
    names: int = 0,
    phrases: int = 0,
    unit: str | None = None,
    seed: int = 1,
) -> Planted:
    """Change some words in one region. Each number says how many.

    :param swapped: pairs of words trade each of ``shares`` of their uses: a change of use.
    :param gained: a word takes over half of a rarer word's uses: a new sense.
    :param names: the same, but those uses get a capital and a first name before them: no new sense.
    :param phrases: the same, but those uses all get one new word before them.
    :param decoys: 75% of a word's uses are respelled: only its frequency changes.
    :param respelled: the same for 90% of a frequent word's uses, as colour and color.

    >>> import gensim_geo as geo
    >>> fake = geo.evaluation.fake_regions(geo.evaluation.demo_corpus())
    >>> truth = geo.evaluation.plant(fake, swapped=4, decoys=2).truth
    >>> truth["kind"].value_counts()[["swapped", "decoy"]].tolist()
    [4, 2]
    """
    random, counts = Stream.PLANTED_WORDS.generator(seed), corpus.word_counts
    free = np.isin(np.arange(len(counts)), spare_words(corpus, unit))

    def choose(number: int, least: int, most: int) -> np.ndarray:
        pool = np.flatnonzero(free & (counts >= least) & (counts <= most))
        if len(pool) < number:
            raise InputError(
                f"the corpus has {len(pool):,} widely used words with {least:,} to {most:,} uses to spare, and "
                f"{number:,} are needed. Plant fewer changes, or give more text."
            )
        chosen = np.sort(random.choice(pool, number, replace=False))
        free[chosen] = False
        return chosen

    words, truth = list(corpus.words), dict[str, tuple[str, float]]()
    becomes, chance = np.arange(len(words), dtype=np.int32), np.zeros(len(words), np.float32)
    for index, pair in enumerate(choose(swapped // 2 * 2, 100, 3000).reshape(-1, 2)):
        becomes[pair], chance[pair] = pair[::-1], shares[index % len(shares)]
        truth |= {words[word]: ("swapped", shares[index % len(shares)]) for word in pair}
    respellings = ("decoy", 0.75, choose(decoys, 100, 3000)), ("respelled", 0.9, choose(respelled, 500, 8000))
    for kind, share, chosen in respellings:
        for word in chosen:
            becomes[word], chance[word] = len(words), share
            words.append(f"{words[word]} (variant)")
            truth |= {words[word]: (kind, share), words[-1]: ("variant", share)}
    partner = np.full(len(words), MISSING, np.int32)  # by donor: the first word that may go before its uses
    partners = np.ones(len(words), np.int32)
    for kind, number, choices in (("gained", gained, 0), ("phrase", phrases, 1), ("name", names, FIRST_NAMES)):
        for word, donor in choose(2 * number, 100, 1000).reshape(-1, 2):
            becomes[donor], chance[donor] = word, 0.5
            truth |= {words[word]: (kind, 0.5), words[donor]: ("donor", 0.5)}
            if choices:
                partner[donor], partners[donor] = len(words), choices
                words += [f"{words[donor]} ({kind} {choice + 1})" for choice in range(choices)]
                truth |= dict.fromkeys(words[-choices:], ("variant", 0.5))

    old, inside = corpus.contents, corpus.rows_in([region])
    tokens, moved = scratch_array(len(old.tokens), np.int32), []
    for start in range(0, len(tokens), _CHUNK):
        part = tokens[start : start + _CHUNK]
        part[:] = old.tokens[start : start + _CHUNK]
        at = np.flatnonzero(random.random(len(part), np.float32) < chance[part])
        at = at[inside[old.rows_of(start + at)]]
        moved.append(start + at[partner[part[at]] != MISSING])
        part[at] = becomes[part[at]]
    bound = np.concatenate(moved)
    opening = bound == old.offsets[old.rows_of(bound)]  # there is no room for a partner, so these stay as they were
    tokens[bound[opening]] = old.tokens[bound[opening]]
    bound, donors = bound[~opening], old.tokens[bound[~opening]]
    tokens[bound - 1] = partner[donors] + random.integers(partners[donors])
    contents = rank_words(replace(old, words=words, tokens=tokens, written=None, tags={}))
    if names:
        contents.written, named = spell_out(contents), bound[partners[donors] > 1]
        contents.written.capitals[named] = contents.written.capitals[named - 1] = True
    planted = Corpus(contents)
    kinds = [truth.get(word, ("unchanged", 0.0)) for word in planted.words]
    return Planted(planted, pd.DataFrame(kinds, pd.Index(planted.words, name="word"), ["kind", "share"]))
