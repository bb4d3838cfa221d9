"""``frequency_test``: which words, or which variants of a set, one region prefers."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from ..corpus.columns import Label
from ..corpus.corpus import as_corpus
from ..errors import InputError
from ..scores import log_ratios
from ..support.runtime import kernel
from .by_region import add_log_ratios
from .confounds import check_confounds
from .design.design import Design
from .engine.cells import Cells, Labels
from .engine.signal import Signal
from .options import OptionKeywords, Options, shows_options
from .result import Result
from .variants import Variants, compare_variants, named_sets
from .verdict import run_test
from .words.candidates import find_candidates
from .words.pooled_counts import PooledCounts, count_pooled


@shows_options
def frequency_test(
    corpus: Iterable[Any],
    a: Label | None = None,
    b: Label | None = None,
    *,
    variants: Variants | None = None,
    **options: Unpack[OptionKeywords],
) -> Result:
    """Test each word for a difference of frequency, by shuffling the authors' regions.

    Regions and options are as for :func:`null_model`. ``score`` is log2 of the ratio of the word's
    probabilities: positive where the first region, or the one that stands out, uses it more.

    :param variants: sets such as ``[["truck", "lorry"]]``, or a mapping from names to sets. Each
        set is then tested for how its uses divide; see ``result.shares``.

    >>> import gensim_geo as geo
    >>> corpus = geo.evaluation.demo_corpus()
    >>> result = geo.frequency_test(corpus, "US", "UK")
    >>> bool(result.significant.loc["truck", "score"] > 0 > result.significant.loc["lorry", "score"])
    True
    >>> geo.frequency_test(corpus, variants=[["truck", "lorry"]]).significant.index.tolist()
    ['truck/lorry']
    """
    settings = Options.of(options)
    if variants is not None and settings.words is not None:
        raise InputError("give either words or variants, and not both.")
    sets = None if variants is None else named_sets(variants)
    design = settings.design(as_corpus(corpus), a, b)
    return compare_frequency(design, settings) if sets is None else compare_variants(design, settings, sets)


def compare_frequency(design: Design, options: Options) -> Result:
    result = _test_rates(design, options)
    check_confounds(result, design, _test_rates)
    return result


def _test_rates(design: Design, options: Options) -> Result:
    words = find_candidates(design, options)
    reason = f"fewer than {options.min_units} {design.unit}s use it"
    words = words.keep(words.units.sum(1) >= options.min_units, reason).required()
    pools = count_pooled(design, words.ids, options)
    sizes = np.full(len(words.ids), len(pools.sizes))
    signal = Signal(lambda batch: _rates(pools, batch), sizes, False, _effects, pools.stands_for, same_units=True)

    def scores(standout: np.ndarray) -> np.ndarray:
        tokens, counts = design.side_tokens, words.counts - words.set_aside
        inside = counts[np.arange(len(standout)), standout]
        return log_ratios(inside, tokens[standout], counts.sum(1) - inside, tokens.sum() - tokens[standout])

    result = run_test("frequency", signal, design, words, options, scores)
    add_log_ratios(result, signal, design, words)
    return result


def _rates(pools: PooledCounts, words: np.ndarray) -> Cells:
    """Each unit's rate, weighted as under a negative binomial with the word's own burstiness."""
    counts, sizes = pools.counts[:, words].T.astype(float), pools.sizes
    tokens = np.stack([counts, np.maximum(sizes - counts, 0)], -1).reshape(-1, 2)
    # No unit's rate counts as more than the third highest, so one or two cannot make a finding.
    ceiling = np.partition(counts / sizes, -3, axis=1)[:, -3:-2]
    counts = np.minimum(counts, np.maximum(ceiling * sizes, 1))
    expected = counts.sum(1, keepdims=True) / sizes.sum() * sizes
    burstiness = np.maximum(((counts - expected) ** 2 - counts).sum(1) / (expected**2).sum(1), 0)
    weights = expected / (1 + burstiness[:, None] * expected)
    units = np.tile(np.arange(len(sizes), dtype=np.int32), len(words))
    values = np.ascontiguousarray((counts / expected).reshape(-1, 1), np.float32)
    starts = np.arange(len(words) + 1) * len(sizes)
    return Cells(starts, units, values, weights.astype(np.float32).ravel(), np.ascontiguousarray(tokens))


def _effects(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    return np.stack([_log_rate_ratios(cells, labels, sides.copy()) for sides in inside.T], 1)


@kernel
def _log_rate_ratios(cells: Cells, labels: Labels, inside: np.ndarray) -> np.ndarray:
    """The size of log2 of the Mantel-Haenszel rate ratio over strata, and its jackknife error."""
    out = np.zeros((len(inside), 2))
    for word in range(len(inside)):
        span = range(cells.starts[word], cells.starts[word + 1])
        uses, exposure = np.zeros((labels.stratum.max() + 1, 2)), np.zeros((labels.stratum.max() + 1, 2))
        for cell in span:
            stratum, side = labels.stratum[cells.units[cell]], int(labels.side[cells.units[cell]] != inside[word])
            uses[stratum, side] += cells.weights[cell] * cells.values[cell, 0]
            exposure[stratum, side] += cells.weights[cell]
        # The terms are about the smaller side's observed and expected uses. Half a use keeps their ratio finite.
        prior = 0.5 * max(exposure[:, 0].sum(), exposure[:, 1].sum()) / exposure.sum()
        terms = np.full(2, prior)
        for stratum in range(len(uses)):
            for side in range(2):
                terms[side] += uses[stratum, side] * exposure[stratum, 1 - side] / max(exposure[stratum].sum(), 1e-30)
        ratio, total, squares = np.log2(terms[0] / terms[1]), 0.0, 0.0
        for cell in span:
            stratum, side = labels.stratum[cells.units[cell]], int(labels.side[cells.units[cell]] != inside[word])
            own, other, weight = exposure[stratum, side], exposure[stratum, 1 - side], cells.weights[cell]
            whole, reduced = own + other, max(own + other - weight, 1e-30)
            left = uses[stratum, side] - weight * cells.values[cell, 0]
            near = terms[side] + other * (left / reduced - uses[stratum, side] / whole)
            far = terms[1 - side] + uses[stratum, 1 - side] * ((own - weight) / reduced - own / whole)
            change = np.log2(max(near, prior) / max(far, prior)) * (1 - 2 * side) - ratio
            total, squares = total + change, squares + change**2
        # A side with no uses has no spread for the jackknife to see, so counting error is the floor.
        counting = (1 / (uses[:, 0].sum() + 0.5) + 1 / (uses[:, 1].sum() + 0.5)) / np.log(2) ** 2
        out[word, 0], out[word, 1] = abs(ratio), np.sqrt(max(squares - total**2 / len(span), counting))
    return out
