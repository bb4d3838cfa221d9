"""The false-positive rate and the power of the usage test, on the user's own text."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..corpus.columns import Column, Label
from ..corpus.corpus import Corpus, as_corpus
from ..errors import InputError, check_whole
from ..significance.options import OptionKeywords, Options, shows_options
from ..significance.usage.score_test import compare_usage
from ..support.runtime import progress_bar, step_name
from .metrics import grade
from .planting import fake_regions, plant, spare_words

MOST_PLANTED = 0.1  # of the words that could be


@shows_options
def calibrate(
    corpus: Iterable[Any],
    a: Label | None = None,
    b: Label | None = None,
    *,
    deals: int = 3,
    **options: Unpack[OptionKeywords],
) -> pd.DataFrame:
    """Deal the authors into two fake regions, plant changes, run :func:`null_model` and grade it.

    The fake regions have the sizes of the real comparison; with many regions, of a middling one
    against the rest. Returns a column for each deal, and their mean.

    >>> import gensim_geo as geo
    >>> figures = geo.evaluation.calibrate(geo.evaluation.demo_corpus(), deals=1)["mean"]
    >>> figures.index[:4].tolist()
    ['tested', 'listed', 'false in list', 'unchanged at p <= 0.05']
    """
    corpus, settings = as_corpus(corpus), Options.of(options)
    check_whole("deals", deals, 1)
    design = settings.design(corpus, a, b)
    if not (design.row_unit >= 0).all():
        corpus = corpus.select(rows=design.row_unit >= 0)
    # The real units become the authors, so that dealing and testing agree on them whatever they are.
    authors = Column(design.row_unit[design.row_unit >= 0], list(range(len(design.unit_side))))
    corpus = Corpus(replace(corpus.contents, columns=corpus.contents.columns | {"author": authors}))
    units = design.side_units
    share = max(units[1] if len(units) == 2 else np.median(units), settings.min_units) / units.sum()
    planted_words = int(MOST_PLANTED * len(spare_words(fake_regions(corpus), "author", most=3000)))
    swapped, decoys = min(200, max(planted_words // 2, 8)), min(150, planted_words // 2)
    if planted_words < 4:
        raise InputError("this corpus is too small to calibrate: under 40 widely used words have 100 to 3,000 uses.")
    grades = {}
    with progress_bar("Calibrating", deals, "deals") as bar, step_name(None):
        for deal in range(deals):
            seed = settings.seed + deal
            fake = fake_regions(corpus, share=share, seed=seed)
            planted = plant(fake, swapped=swapped, decoys=decoys, seed=seed)
            dealt = replace(settings, seed=seed, unit="author", keep_copies=True)
            result = compare_usage(dealt.design(planted.corpus, None, None), dealt)
            grades[f"deal {deal + 1}"] = grade(result.table, planted.truth)
            bar.update()
    table = pd.DataFrame(grades)
    return table.assign(mean=table.mean(axis=1))
