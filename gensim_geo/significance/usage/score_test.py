"""``null_model``: which words are used differently."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Unpack

import numpy as np

from ...corpus.columns import Label
from ...corpus.corpus import as_corpus
from ...errors import InputError
from ...model.geoword2vec import GeoWord2Vec
from ...scores import cosine_against_rest
from ...support.storage import PathLike
from ..design.design import Design
from ..engine.effects import squared_distances
from ..engine.signal import Signal
from ..options import OptionKeywords, Options, shows_options
from ..result import Result
from ..verdict import run_test
from ..words.candidates import Candidates, find_candidates
from ..words.occurrences import sample_uses, unit_cap
from .contexts import AXES, ContextSpace, fit_space, uses_per_unit
from .replicates import Retraining
from .retrain import EFFECT_PERCENTILE, REPLICATES, retrain_test


@shows_options
def null_model(
    corpus: Iterable[Any],
    a: Label | None = None,
    b: Label | None = None,
    *,
    model: GeoWord2Vec | None = None,
    method: str = "score",
    effect_percentile: float = EFFECT_PERCENTILE,
    checkpoint: PathLike | None = None,
    scheduler: Any = None,
    **options: Unpack[OptionKeywords],
) -> Result:
    """Test each word for a difference of use, by shuffling the authors' regions.

    Name two regions to compare them, one to compare it with all others together, or none to ask
    whether a word varies anywhere. Further options are those of :class:`Options`.

    :param model: with ``method="score"``, adds the paper's cosine distance as the column ``score``,
        which is not what is tested. With ``"retrain"``, it supplies the options and the vocabulary.
    :param method: ``"score"`` compares the authors' contexts and needs no retraining. ``"retrain"``
        is the paper's Algorithm 1: it trains once per shuffle and tests the cosine distance.
    :param effect_percentile: for ``"retrain"``, the threshold of the column ``paper_rule``.
    :param checkpoint: for ``"retrain"``, a folder from which a killed run resumes.
    :param scheduler: for ``"retrain"``, the address of a Dask scheduler, or a client.
    """
    settings, retraining = check_method(options, method, checkpoint, scheduler)
    if model is not None and not isinstance(model, GeoWord2Vec):
        raise InputError(f"model must be a GeoWord2Vec, not a {type(model).__name__}.")
    design = settings.design(as_corpus(corpus), a, b)
    if retraining:
        return retrain_test(design, settings, model, retraining, effect_percentile)
    return compare_usage(design, settings, model)


def compare_usage(design: Design, options: Options, model: GeoWord2Vec | None = None) -> Result:
    words = find_candidates(design, options).shared(design, options.min_units)
    scores = None
    if model is not None:
        distances = cosine_against_rest(model, design.regions, model.corpus_rows(design.corpus)[words.ids])
        scores = partial(_at_standout, distances)
    space = fit_space(design, options.seed, options.workers)
    return run_test("usage", usage_signal(space, design, words, options), design, words, options, scores)


def _at_standout(distances: np.ndarray, standout: np.ndarray) -> np.ndarray:
    return distances[np.arange(len(standout)), standout]


def check_method(
    options: Mapping[str, Any], method: str = "score", checkpoint: PathLike | None = None, scheduler: Any = None
) -> tuple[Options, Retraining | None]:
    if method not in ("score", "retrain"):
        raise InputError(f"method must be 'score' or 'retrain', not {method!r}.")
    if method == "score" and (checkpoint or scheduler):
        raise InputError(
            "checkpoint and scheduler serve method='retrain' (--method retrain). The score test needs neither."
        )
    if method == "score":
        return Options.of(options), None
    if options.get("n_permutations") is None:
        options = {**options, "n_permutations": REPLICATES}
    return Options.of(options), Retraining(checkpoint, scheduler)


def usage_signal(space: ContextSpace, design: Design, words: Candidates, options: Options) -> Signal:
    """``design`` has the space's units, and all or some of its rows."""
    cap = unit_cap(design, options)
    sample = sample_uses(design, words.ids, cap, uses_per_unit(np.minimum(words.units.sum(1), cap)), options.seed)
    effects = partial(squared_distances, axes=AXES)
    return Signal(lambda batch: space.cells(sample.of(batch)), np.diff(sample.starts), True, effects)
