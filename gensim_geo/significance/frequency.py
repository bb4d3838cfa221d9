"""``frequency_test``: which words, or which variants of a set, one region prefers."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from ..corpus.columns import Label
from ..corpus.corpus import as_corpus
from ..errors import InputError
from ..scores import log_ratios
from .by_region import add_log_ratios
from .confounds import check_confounds
from .design.design import Design
from .engine.cells import Cells
from .engine.rate_ratios import log_rate_ratios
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
    signal = Signal(
        lambda batch: _rates(pools, batch), sizes, False, log_rate_ratios, pools.stands_for, same_units=True
    )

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
