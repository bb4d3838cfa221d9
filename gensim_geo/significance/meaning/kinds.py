"""What kind of difference a listed word has: of meaning, of a name or a phrase that it is in, or of context."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from ...corpus.privacy import mask
from ...support.runtime import step_name
from ..design.design import Design
from ..engine import stopping
from ..engine.signal import Signal
from ..options import Options
from ..usage.spaces import Space
from ..words.expressions import FREE, Expressions, find_expressions, wording
from ..words.occurrences import Grouped, Occurrences, group_by_unit, over_batches

FEWEST_FREE = 0.25  # of a word's uses; any fewer are mostly variants of its names and phrases
ACCOUNTS = 0.5  # of the effect that must go with them, or of a side's uses that they must hold, to account for it
SHARED = 0.5  # an expression that both sides have can differ too, in what surrounds it, but counts so much less
FINE_ENOUGH = 5  # a p-value must be able to fall so many times below a threshold to be judged by it
_ANY_NAME = -1
# Not a word: it starts with no letter, or is one letter of an alphabet with capitals, or initials.
_NO_WORD = re.compile(r"[\W\d_]|[^\W\d_](\.[^\W\d_])*\.$|[^\W\d_](\.[^\W\d_])+$")


def can_have_meaning(word: str) -> bool:
    return not _NO_WORD.match(word) and not (len(word) == 1 and word.lower() != word.upper())


def find_kinds(
    space: Space, design: Design, options: Options, listed: pd.DataFrame, sample: Occurrences, tested: int
) -> pd.DataFrame:
    """The columns ``kind`` and ``phrase``, for the ``listed`` of so many ``tested`` words.

    ``listed`` has each one's ``p``, the ``side`` that stands out, and whether its score is ``large``.
    """
    found = over_batches(design, sample, lambda _, uses: find_expressions(design.corpus, uses), options.workers)
    expressions = Expressions(*map(np.concatenate, zip(*found, strict=True)))
    every_use, free_uses = space.signal(sample), space.signal(sample.where(expressions.free))
    labels, sides = every_use.labels(design, options), listed["side"].to_numpy()
    possible = listed["large"].to_numpy() & np.array([can_have_meaning(word) for word in listed.index])
    possible &= _free_uses_differ(every_use, free_uses, design, options, listed["p"], tested)

    def kind_of(word: int) -> tuple[str, str | None]:
        batch, span = np.array([word]), slice(*sample.starts[word : word + 2])
        uses, own = group_by_unit(design, sample.of(batch)), Expressions(*(part[span] for part in expressions))
        weights = uses.weights()
        if possible[word] and np.average(own.free, weights=weights) >= FEWEST_FREE:
            return "meaning", None
        if own.free.all():
            return "context", None
        inside = np.repeat(design.unit_side[uses.units] == sides[word], np.diff(uses.bounds))
        bound = max(np.average(~own.free[part], weights=weights[part]) for part in (inside, ~inside))
        if bound < ACCOUNTS:
            whole, left = (
                s.effects(s.cells(batch), labels, sides[batch, None])[0, 0, 0] for s in (every_use, free_uses)
            )
            if left > (1 - ACCOUNTS) * whole:
                return "context", None
        return _leading_expression(design, uses, own, inside)

    return pd.DataFrame(map(kind_of, range(len(listed))), listed.index, ["kind", "phrase"])


def _free_uses_differ(
    every_use: Signal, free_uses: Signal, design: Design, options: Options, p: pd.Series, tested: int
) -> np.ndarray:
    """Benjamini and Hochberg's rule on the larger of each word's two p-values, over all the tested words.

    A word that is not listed could not pass, and for one with only free uses the second test would be the first again.
    """
    labels, options = every_use.labels(design, options), replace(options, min_effect=0)
    first_p, all_free = p.to_numpy(), free_uses.sizes == every_use.sizes

    def larger_p(signal: Signal, chosen: np.ndarray, floor: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        larger, words = otherwise.copy(), np.flatnonzero(chosen)
        if len(words):
            keys = [f"{word}\tfree" for word in p.index[words]]
            family = stopping.Family(tested, floor[words], otherwise[~chosen])
            with step_name("Testing free uses"):
                outcome = stopping.run(signal.of(words), labels, keys, options, family=family)
            larger[words] = np.where(np.isnan(outcome.statistic), 1, outcome.p)
        return larger

    def passes(values: np.ndarray) -> np.ndarray:
        return (
            stats.false_discovery_control(np.pad(values, (0, tested - len(p)), constant_values=1))[: len(p)]
            <= options.fdr
        )

    free_p = larger_p(free_uses, ~all_free & (free_uses.sizes > 0), np.zeros(len(p)), np.where(all_free, first_p, 1))
    passing = passes(free_p)
    if p.min() * FINE_ENOUGH > options.fdr * passing.sum() / tested:  # the first test stopped too early for so few
        return passes(larger_p(every_use, passing | all_free, np.where(all_free, 0, free_p), np.ones(len(p))))
    return passes(np.maximum(first_p, free_p))


def _leading_expression(design: Design, uses: Grouped, own: Expressions, inside: np.ndarray) -> tuple[str, str]:
    """The name or phrase whose share differs most between the sides. Names are many, so they first count as one."""
    weights = uses.weights()

    def leader(keys: np.ndarray) -> int:
        found, codes = np.unique(keys, return_inverse=True)
        here, there = (np.bincount(codes, weights * part) / weights[part].sum() for part in (inside, ~inside))
        return found[np.argmax(np.where(found == FREE, -1, np.abs(here - there) + SHARED * np.minimum(here, there)))]

    key = leader(np.where(own.in_name, _ANY_NAME, own.keys))
    is_name = key == _ANY_NAME
    if is_name:
        key = leader(np.where(own.in_name, own.keys, FREE))
    members = np.flatnonzero((own.keys == key) & (own.in_name == is_name))
    return "name" if is_name else "phrase", mask(wording(design.corpus, uses, members, key, is_name))
