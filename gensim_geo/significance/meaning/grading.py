"""A meaning score for every tested word, beside what is usual for words like it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...annotation.names import names_in
from ..design.design import Design, testable_sides
from ..engine import stopping
from ..options import Options
from ..usage.contexts import reference_words
from ..usage.spaces import Space
from ..verdict import standardised
from ..words.candidates import Candidates, count_uses
from ..words.expressions import find_expressions
from ..words.occurrences import Grouped, Occurrences, group_by_unit, over_batches
from .drift import fit_drift
from .score import chance_of_difference, mean_products, missing_share, usual_scores


class Grades(NamedTuple):
    """Per word."""

    score: np.ndarray
    usual: np.ndarray  # the score of words that are about as common
    from_free_uses: np.ndarray  # if not, too few units have any, and all its uses were scored


def grade_meanings(
    space: Space,
    design: Design,
    options: Options,
    words: Candidates,
    sample: Occurrences,
    tested: tuple[np.ndarray, ...],
) -> Grades:
    """``tested`` is each word's z and the side that stands out. No word's grade depends on which others are tested."""
    z, sides = tested
    names_in(design.corpus)  # now, or each thread would work them out
    references = _references(design, space.references, words, options)
    reference_sample = space.sample_references(references)
    signal = space.signal(reference_sample)
    labels, drift = signal.labels(design, options), fit_drift(design, space.topics, reference_sample, options.workers)

    def products(sample: Occurrences, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        def of_batch(batch: np.ndarray, uses: Grouped) -> np.ndarray:
            contexts, free = space.topics(uses), find_expressions(design.corpus, uses).free
            free_uses = group_by_unit(design, sample.of(batch).where(free))
            found = mean_products(drift.cells(contexts[free], free_uses), labels, sides[batch])
            lacking = np.isnan(found[:, :1])
            if lacking.any():
                found = np.where(lacking, mean_products(drift.cells(contexts, uses), labels, sides[batch]), found)
            return np.hstack([found, lacking])

        found = np.concatenate(list(over_batches(design, sample, of_batch, options.workers)))
        return np.nan_to_num(found[:, :-1]), found[:, -1] == 0

    quick = replace(options, n_permutations=options.null_shuffles, min_effect=0)
    outcome = stopping.run(signal, labels, references.names, quick)
    reference_z = np.nan_to_num(standardised(outcome.statistic, outcome.null))
    null_z = standardised(outcome.null.T, outcome.null)
    reference_products = products(reference_sample, outcome.side)[0]

    def score(products: np.ndarray, z: np.ndarray) -> np.ndarray:
        share = missing_share(products, float(np.median(reference_products[:, 1])), len(design.sides))
        return share * chance_of_difference(z, reference_z, null_z)

    own_products, from_free_uses = products(sample, sides)
    usual = usual_scores(words.counts.sum(1), references.counts.sum(1), score(reference_products, reference_z))
    return Grades(score(own_products, z), usual, from_free_uses)


def _references(design: Design, most: int, tested: Candidates, options: Options) -> Candidates:
    ids = reference_words(design, most).tolist()
    references = count_uses(design, {word: design.corpus.words[word] for word in ids}, {})
    testable = np.any(testable_sides(references.units, options.min_units), axis=1)
    return references.keep(testable, "") if testable.any() else tested
