"""``pos_test``: which words differ in their part of speech."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..annotation.tag_sample import USES, tagged_uses
from ..annotation.tagging import Tagger
from ..corpus.columns import Label
from ..corpus.corpus import as_corpus
from ..support.ragged import bounds_of
from .categories import Split, run_share_test, share_signal
from .confounds import check_confounds
from .design.design import Design, testable_sides
from .options import OptionKeywords, Options, shows_options
from .result import Result
from .words.candidates import Candidates, find_candidates
from .words.occurrences import unit_cap

CATEGORIES = 16  # a word's rarer tags are tested as one


@shows_options
def pos_test(
    corpus: Iterable[Any],
    a: Label | None = None,
    b: Label | None = None,
    *,
    nlp: Any = None,
    tags: str = "fine",
    uses_per_word: int | None = USES,
    **options: Unpack[OptionKeywords],
) -> Result:
    """Test each word for a difference in its part-of-speech tags, by shuffling the authors' regions.

    Regions and options are as for :func:`null_model`, and tagging as for :func:`pos_distributions`.
    ``score`` is the Jensen-Shannon divergence in bits, and ``result.shares`` holds the tags' shares.

    >>> import gensim_geo as geo
    >>> import pandas as pd
    >>> texts = pd.DataFrame({"text": ["the_DT lift_NN", "to_TO lift_VB"] * 8, "region": ["UK", "US"] * 8})
    >>> corpus = geo.read_corpus(texts.assign(author=range(16)), tagged="_")
    >>> geo.pos_test(corpus, words=["lift"]).shares.index.tolist()
    [('lift', 'UK', 'NN'), ('lift', 'US', 'VB')]
    """
    settings = Options.of(options)
    design = settings.design(as_corpus(corpus), a, b)
    return compare_grammar(design, settings, Tagger(design.corpus, nlp, tags), uses_per_word)


def compare_grammar(design: Design, options: Options, tagger: Tagger, uses_per_word: int | None = USES) -> Result:
    test = partial(_test_tags, tagger=tagger, uses_per_word=uses_per_word)
    result = test(design, options)
    check_confounds(result, design, test)  # the tags stay with the corpus, so little is tagged twice
    return result


def _test_tags(design: Design, options: Options, tagger: Tagger, uses_per_word: int | None) -> Result:
    shared = find_candidates(design, options).shared(design, options.min_units)
    uses, names = tagged_uses(tagger, design.row_unit, shared.ids, uses_per_word, options.seed, options.workers)
    words, uses = _with_tags(design, options, tagger, shared, uses)

    sided = uses.assign(side=design.unit_side[uses["group"]])
    tallies = sided.groupby(["word", "side", "tag"], as_index=False)["count"].sum()
    tallies["category"] = np.array(names, object)[tallies.pop("tag")]

    totals = uses.groupby(["word", "tag"])["count"].sum()
    ranks = totals.groupby("word").rank(method="first", ascending=False).astype(int) - 1
    uses["slot"] = np.minimum(ranks.reindex(pd.MultiIndex.from_frame(uses[["word", "tag"]])).to_numpy(), CATEGORIES - 1)
    uses["cell"] = uses.groupby(["word", "group"]).ngroup()
    uses = uses[uses["cell"] - uses.groupby("word")["cell"].transform("min") < unit_cap(design, options)]
    bounds = bounds_of(np.bincount(uses["word"], minlength=len(words.ids)))

    def split(batch: np.ndarray) -> Split:
        rows = uses.iloc[np.concatenate([np.arange(bounds[word], bounds[word + 1]) for word in batch])]
        _, first, cell = np.unique(rows["cell"], return_index=True, return_inverse=True)
        counts = np.zeros((len(first), CATEGORIES))
        np.add.at(counts, (cell, rows["slot"].to_numpy()), rows["count"].to_numpy())
        starts = np.searchsorted(rows["word"].to_numpy()[first], np.append(batch, batch[-1] + 1))
        return Split(starts, rows["group"].to_numpy(np.int32)[first], counts)

    result = run_share_test("grammar", share_signal(split, np.diff(bounds)), tallies, design, words, options)
    if untagged := len(shared.ids) - len(words.ids):
        result.notes.append(f"Words not tested for grammar, because too few of their uses have a tag: {untagged:,}.")
    result.setup.tagger, result.setup.tags, result.setup.uses_per_word = tagger.source, tagger.kind, uses_per_word
    return result


def _with_tags(
    design: Design, options: Options, tagger: Tagger, words: Candidates, uses: pd.DataFrame
) -> tuple[Candidates, pd.DataFrame]:
    """Skip the words that enough units use, but too few with a tag."""
    cells = uses.drop_duplicates(["word", "group"])
    units = np.zeros_like(words.units)
    np.add.at(units, (cells["word"].to_numpy(), design.unit_side[cells["group"].to_numpy()]), 1)
    kept = np.any(testable_sides(units, options.min_units), axis=1)
    reason = f"its {tagger.kind} tag is empty in too many of its uses"
    if tagger.nlp is not None:
        reason += ", or too few were sampled for tagging (uses_per_word)"
    words = words.keep(kept, reason).required()
    uses = uses[kept[uses["word"].to_numpy()]]
    return words, uses.assign(word=(np.cumsum(kept) - 1)[uses["word"].to_numpy()]).reset_index(drop=True)
