"""Dividing each word's uses into names, fixed phrases and senses, without looking at regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...corpus.privacy import mask
from ...significance.design.design import Design
from ...significance.options import Options
from ...significance.usage.encoders import Encoder
from ...significance.words.candidates import Candidates
from ...significance.words.expressions import FREE, Expressions, find_expressions, wording
from ...significance.words.occurrences import group_by_unit, sample_uses
from .clustering import FEWEST_USES, cluster, is_shared
from .contexts import Contexts, like_contexts
from .uses import Division, Uses

MOST_USES = 10_000  # of a word, that get a sense
FITTED_USES, MOST_FITTED = 1200, 3000  # on which the clusters are fitted; more where a region is small
FOR_SMALL_SIDE = 50  # uses that a small region should be expected to have among those
FEWEST_TO_CLUSTER = 20
NAME_SHARE = 0.05  # of a word's uses that give a name a row of its own
PHRASE_SHARE = 1 / 3  # of a cluster that give a phrase one. Any fewer are just typical company of that sense.
OTHER_NAMES = "(names)"
_UNSORTED = -1


def fitted_uses(design: Design) -> int:
    """Sides' sizes are the same under every shuffle, so the sample may depend on them."""
    wanted = FOR_SMALL_SIDE * design.side_units.sum() / max(design.side_units.min(), 1)
    return int(np.clip(wanted, FITTED_USES, MOST_FITTED))


def gather_uses(design: Design, words: Candidates, most: int, options: Options) -> list[Uses]:
    """All of each word's uses, or about ``most`` if it has more, with an equal limit for every unit."""
    units = np.minimum(words.units.sum(1), options.max_units or most)
    quota = np.where(design.word_counts[words.ids] <= most, most, np.maximum(most // np.maximum(units, 1), 1))
    sample = sample_uses(design, words.ids, options.max_units or most, quota)
    tokens = group_by_unit(design, sample).tokens
    return [Uses.at(design, tokens[start:stop]) for start, stop in pairwise(sample.starts)]


def encode_uses(encoder: Encoder, design: Design, uses: Sequence[Uses]) -> list[np.ndarray]:
    """All words in one call, so that the progress bar gives the whole time."""
    vectors = encoder.vectors(design.corpus, np.concatenate([own.tokens for own in uses]))
    return np.split(vectors, np.cumsum([len(own.tokens) for own in uses])[:-1])


@dataclass
class _Row:
    members: np.ndarray  # a mask over the uses
    kind: str
    name: str = ""


def divide(
    word: str, uses: Uses, encoded: np.ndarray | None, design: Design, contexts: Contexts, n_senses: int | None
) -> Division:
    """With ``n_senses``, every use goes to one of so many senses, and no name or phrase is set apart."""
    size = fitted_uses(design)
    vectors = contexts.of(uses, uses.even_sample(size)) if encoded is None else like_contexts(encoded)

    def clusters_beside(taken: Sequence[_Row]) -> list[_Row]:
        rest, labels = np.flatnonzero(_codes(taken, uses) == _UNSORTED), np.full(len(vectors), _UNSORTED)
        sample = uses.take(rest).even_sample(size) if len(rest) else rest
        enough = len(sample) >= max(FEWEST_TO_CLUSTER, FEWEST_USES * (n_senses or 0))
        labels[rest] = cluster(vectors[rest], uses.units[rest], sample, n_senses) if enough else 0
        return [_Row(labels == label, "sense") for label in np.unique(labels[rest])]

    if n_senses:
        return _division(word, uses, clusters_beside([]))
    expressions = find_expressions(design.corpus, uses.grouped())
    names = _names(design, uses, expressions)
    clusters = clusters_beside(names)
    if phrases := _phrases(design, uses, expressions, clusters):
        clusters = clusters_beside(names + phrases)
    return _division(word, uses, clusters + phrases + names)


def _names(design: Design, uses: Uses, expressions: Expressions) -> list[_Row]:
    keys, sizes = np.unique(expressions.keys[expressions.in_name], return_counts=True)
    rows = []
    for key in keys[sizes >= NAME_SHARE * len(uses.tokens)]:
        if is_shared(uses.units[members := expressions.in_name & (expressions.keys == key)]):
            rows.append(_expression(design, uses, members, key, "name"))
    others = expressions.in_name & (_codes(rows, uses) == _UNSORTED)
    return [*rows, _Row(others, "name", OTHER_NAMES)] if others.sum() >= NAME_SHARE * len(others) else rows


def _phrases(design: Design, uses: Uses, expressions: Expressions, clusters: Sequence[_Row]) -> list[_Row]:
    keys, weights, rows = np.where(expressions.in_name, FREE, expressions.keys), uses.grouped().weights(), []
    for key in np.setdiff1d(keys, FREE):
        members = keys == key
        share = max((np.average(members[row.members], weights=weights[row.members]) for row in clusters), default=0)
        if share >= PHRASE_SHARE and is_shared(uses.units[members]):
            rows.append(_expression(design, uses, members, key, "phrase"))
    return rows


def _expression(design: Design, uses: Uses, members: np.ndarray, key: int, kind: str) -> _Row:
    words = wording(design.corpus, uses.grouped(), np.flatnonzero(members), key, is_name=kind == "name")
    return _Row(members, kind, mask(words))


def _codes(rows: Sequence[_Row], uses: Uses) -> np.ndarray:
    codes = np.full(len(uses.tokens), _UNSORTED)
    for code, row in enumerate(rows):
        codes[row.members] = code
    return codes


def _division(word: str, uses: Uses, rows: Sequence[_Row]) -> Division:
    """Senses come first, numbered from the commonest. Two rows with one wording become one."""
    rows = sorted(rows, key=lambda row: (row.kind != "sense", -uses.counts[row.members].sum()))
    names = [row.name or str(number) for number, row in enumerate(rows, 1)]
    return Division(word, uses, _codes(rows, uses), names, [row.kind for row in rows]).renamed(names)
