"""``null_model``: which words are used differently."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from ...corpus.columns import Label
from ...corpus.corpus import as_corpus
from ...errors import InputError
from ...model.geoword2vec import GeoWord2Vec
from ...scores import cosine_against_rest
from ...support.storage import PathLike
from ..confounds import check_confounds
from ..design.design import Design
from ..engine.signal import Signal
from ..meaning.columns import add_meanings
from ..options import OptionKeywords, Options, shows_options
from ..result import Result
from ..verdict import run_test
from ..words.candidates import Candidates, find_candidates
from ..words.occurrences import Occurrences, sample_words
from .contexts import AXES, ContextSpace
from .cosine import add_cosine_scores
from .encoders import Encoder, EncoderLike, as_encoder
from .replicates import Retraining
from .retrain import EFFECT_PERCENTILE, REPLICATES, retrain_test
from .spaces import Space, make_signal, make_space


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
    encoder: EncoderLike | None = None,
    **options: Unpack[OptionKeywords],
) -> Result:
    """Test each word for a difference of use by shuffling the authors' regions, and rank the meanings first.

    Name two regions to compare them, one to compare it with all others together, or none to ask
    whether a word varies anywhere. Further options are those of :class:`Options`.

    :param model: with ``method="score"``, adds the paper's cosine distance as the column ``score``,
        which is not what is tested. With ``"retrain"``, it supplies the options and the vocabulary.
    :param method: ``"score"`` compares the authors' contexts and needs no retraining. ``"retrain"``
        is the paper's Algorithm 1: it trains once per shuffle and tests the cosine distance.
    :param effect_percentile: for ``"retrain"``, the threshold of the column ``paper_rule``.
    :param checkpoint: for ``"retrain"``, a folder from which a killed run resumes.
    :param scheduler: for ``"retrain"``, the address of a Dask scheduler, or a client.
    :param encoder: with ``words``, a Hugging Face model's name or folder, or a function from texts and spans
        to vectors. The word's own token vectors then replace the corpus's contexts.

    >>> import gensim_geo as geo
    >>> result = geo.null_model(geo.evaluation.demo_corpus(), "US", "UK", words=["boot", "lorry"])
    >>> result.significant["kind"].to_dict()
    {'boot': 'meaning'}
    """
    settings, retraining = check_method(options, method, checkpoint, scheduler)
    if model is not None and not isinstance(model, GeoWord2Vec):
        raise InputError(f"model must be a GeoWord2Vec, not a {type(model).__name__}.")
    if encoder is not None and (retraining or settings.words is None):
        raise InputError("an encoder is slow, so it needs a short list (words=, --words), and method='score'.")
    loaded = None if encoder is None else as_encoder(encoder)
    design = settings.design(as_corpus(corpus), a, b)
    if retraining:
        return retrain_test(design, settings, model, retraining, effect_percentile)
    if model is not None:  # a model of other regions is refused before the long work
        cosine_against_rest(model, design.regions, model.corpus_rows(design.corpus)[:1])
    result = compare_usage(design, settings, loaded)
    if model is not None:
        add_cosine_scores(result, design, model)
    return result


def compare_usage(design: Design, options: Options, encoder: Encoder | None = None) -> Result:
    result, space, words, sample = _test_contexts(design, options, encoder)
    add_meanings(result, space, design, words, sample)
    result.setup.encoder = encoder.name if encoder else None
    check_confounds(result, design, lambda within, settings: _test_contexts(within, settings, encoder)[0])
    return result


def _test_contexts(
    design: Design, options: Options, encoder: Encoder | None = None
) -> tuple[Result, Space, Candidates, Occurrences]:
    words = find_candidates(design, options).shared(design, options.min_units)
    space = make_space(design, options, encoder)
    sample = space.sample(words)
    return run_test("usage", space.signal(sample), design, words, options), space, words, sample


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
    return make_signal(space.cells, AXES, sample_words(design, words, options))
