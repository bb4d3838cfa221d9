"""``senses``, and the senses of a result's words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ...corpus.columns import Label
from ...corpus.corpus import as_corpus, as_list
from ...errors import InputError, check_whole, listing
from ...significance.design.design import Design
from ...significance.options import OptionKeywords, Options, shows_options
from ...significance.result import Result
from ...significance.usage.encoders import Encoder, EncoderLike, as_encoder
from ...significance.words.candidates import count_uses
from ...support.drafts import PathLike
from ...support.runtime import in_threads, one_blas_thread, progress_bar
from .clustering import FEWEST_UNITS, FEWEST_USES
from .coded import read_coded
from .contexts import contexts_for
from .induction import FEWEST_TO_CLUSTER, MOST_USES, divide, encode_uses, fitted_uses, gather_uses
from .labels import describe
from .result import Entry, Senses
from .uses import Uses

MOST_ASKED = 20  # senses
LISTED_WORDS = 200


class TooRareError(InputError):
    """A word has too few uses, or too few users, to be clustered."""


@shows_options
def senses(  # type: ignore[misc]  # words is among the options too
    corpus: Iterable[Any],
    words: str | Sequence[str] | None = None,
    a: Label | None = None,
    b: Label | None = None,
    *,
    n_senses: int | None = None,
    coded: PathLike | pd.DataFrame | None = None,
    encoder: EncoderLike | None = None,
    **options: Unpack[OptionKeywords],
) -> Senses:
    """Divide each word's uses into senses, give each region's shares, and test them by shuffling the authors.

    Regions and options are as for :func:`null_model`. The division never sees a region, so p is valid for a word
    chosen in advance. For a word taken from a list of differences in the same corpus, it is no new evidence.

    :param n_senses: put every use into one of so many senses. By default the number is chosen, and names and fixed
        phrases get rows of their own.
    :param coded: a concordance with your own column ``sense``, as a file or a DataFrame. Its lines are counted in place
        of our clusters, and ``words`` may be left out.
    :param encoder: a Hugging Face model's name or folder, or a function from a list of texts and a list of
        ``(start, stop)`` spans to a vector for each. Its vectors are clustered in place of the corpus's own.

    >>> from gensim_geo import senses
    >>> from gensim_geo.evaluation import demo_corpus
    >>> found = senses(demo_corpus(), ["boot"], "US", "UK")
    >>> found.table["n_senses"].to_dict()
    {'boot': 2}
    >>> found.rename("boot", {1: "worn", 2: "of a car"}).shares["share"]["boot", "of a car"].round(1).to_dict()
    {'UK': 0.7, 'US': 0.0}
    """
    settings = Options.of({**options, "words": None if words is None else as_list(words) or None})
    if n_senses is not None:
        check_whole("n_senses", n_senses, 1, MOST_ASKED)
    if coded is not None and (n_senses or encoder is not None):
        raise InputError("a coded concordance has its senses already, so it takes no n_senses and no encoder.")
    if coded is None and settings.words is None:
        raise InputError("name the words whose senses you want, or give a coded concordance (coded=, --coded).")
    corpus = as_corpus(corpus)
    named = {corpus.word_id(word): word for word in settings.words or ()}
    design = settings.design(corpus, a, b)
    if coded is not None:
        return _coded_senses(design, settings, coded, named)
    uses, too_rare = _uses_to_divide(design, settings, named, n_senses, encoder is not None)
    for word, reason in too_rare.items():
        raise TooRareError(
            f"{word!r} is too rare to cluster: {reason}. Code its concordance yourself (coded=, --coded)."
        )
    return _found_senses(design, settings, uses, n_senses, None if encoder is None else as_encoder(encoder))


def listed_senses(design: Design, usage: Result, most: int = LISTED_WORDS) -> Senses | None:
    """The senses of a result's first meanings, or of its listed words if it has no kinds. None if there are none."""
    listed, options = usage.significant, usage.setup.options
    words = (listed[listed["kind"] == "meaning"] if "kind" in listed else listed).index[:most]
    if not len(words):
        return None
    options = share_options(options)
    uses, too_rare = _uses_to_divide(design, options, {design.corpus.word_id(word): word for word in words})
    if not uses:
        return None
    found = _found_senses(design, options, uses)
    found.skipped |= too_rare
    return found


def share_options(options: Options) -> Options:
    """Those of a test of usage that suit shares, whose effects are on another scale and which need no retraining."""
    return replace(options, words=None, min_effect=0, n_permutations=None, by_region=False)


def _uses_to_divide(
    design: Design, options: Options, named: dict[int, str], n_senses: int | None = None, encoding: bool = False
) -> tuple[dict[str, Uses], dict[str, str]]:
    """And the words that are too rare, with the reason."""
    size, words = fitted_uses(design), count_uses(design, named, {})
    least, kept, too_rare = max(FEWEST_TO_CLUSTER, FEWEST_USES * (n_senses or 0)), {}, {}
    for word, uses in zip(
        words.names, gather_uses(design, words, size if encoding else MOST_USES, options), strict=True
    ):
        count, users = len(uses.tokens), len(np.unique(uses.units))
        if count >= least and users >= FEWEST_UNITS:
            kept[word] = uses
        else:
            too_rare[word] = (
                f"it needs {least} uses from {FEWEST_UNITS} {design.unit}s, and has {count:,} from {users:,}"
            )
    return kept, too_rare


def _found_senses(
    design: Design, options: Options, uses: dict[str, Uses], n_senses: int | None = None, encoder: Encoder | None = None
) -> Senses:
    corpus, contexts = design.corpus, contexts_for(design, options.workers)
    encoded = dict(zip(uses, encode_uses(encoder, design, list(uses.values())), strict=True)) if encoder else {}

    def entry(word: str) -> Entry:
        division = divide(word, uses[word], encoded.get(word), design, contexts, n_senses)
        return Entry(division, describe(division, corpus, contexts))

    entries = {}
    with one_blas_thread(), progress_bar("Senses", len(uses), "words") as bar:
        for word, made in zip(uses, in_threads(entry, uses, options.workers), strict=True):
            entries[word] = made
            bar.update()
    notes = [f"The uses were clustered by their vectors in {encoder.name}."] if encoder else []
    if sampled := [word for word, own in uses.items() if own.counts.sum() < design.word_counts[corpus.word_id(word)]]:
        notes.append(f"The shares of {listing(sampled)} are from a sample, with an equal limit for each {design.unit}.")
    if fewer := [word for word, made in entries.items() if len(made.division.names) < (n_senses or 0)]:
        notes.append(f"Fewer than {n_senses} senses that several {design.unit}s share were found for {listing(fewer)}.")
    return Senses(design, options, contexts, entries, {}, notes)


def _coded_senses(design: Design, options: Options, coded: PathLike | pd.DataFrame, named: dict[int, str]) -> Senses:
    corpus, (divisions, notes) = design.corpus, read_coded(coded, design)
    if named:
        by_id = {corpus.word_id(division.word): division for division in divisions}
        if missing := [word for index, word in named.items() if index not in by_id]:
            found = listing(division.word for division in divisions)
            raise InputError(f"the concordance has no coded line for {listing(missing)}. Its words are: {found}.")
        divisions = [by_id[index]._replace(word=word) for index, word in named.items()]
    contexts = contexts_for(design, options.workers)
    entries = {division.word: Entry(division, describe(division, corpus, contexts)) for division in divisions}
    return Senses(design, options, contexts, entries, {}, notes)
