import numpy as np
import pandas as pd
import pytest
from corpora import topical_sentences

from gensim_geo import Corpus, InputError, RegionSentence, explain, frequency_test, null_model
from gensim_geo.evaluation import fake_regions
from gensim_geo.significance.design import regrouping
from gensim_geo.significance.design.design import make_design

SPEECH = 40  # texts


@pytest.fixture(scope="module")
def speeches():
    """Sixty speakers take turns. Each has habits, and rare words of their own. The regions do not differ."""
    random = np.random.default_rng(0)
    texts = topical_sentences({"A": 30, "B": 30}, texts=12 * SPEECH)
    texts = [s._replace(words=[*s.words, f"{s.author}.{random.integers(120)}"]) for s in texts]
    texts = sorted(texts, key=lambda s: (s.author, random.random()))  # a speech has all the topics
    turns = random.permutation(len(texts) // SPEECH)
    return [s._replace(doc=int(turn)) for turn in turns for s in texts[turn * SPEECH : (turn + 1) * SPEECH]]


def withheld(sentences, keep_docs=False):
    return Corpus(s._replace(author=None, doc=s.doc if keep_docs else None) for s in sentences)


def gathered(sentences, design):
    """The share of texts that are in their author's main unit."""
    return pd.crosstab(np.array([s.author for s in sentences]), design.row_unit).max(axis=1).sum() / len(sentences)


@pytest.mark.parametrize("keep_docs", [False, True])
def test_speakers_spread_over_a_file_are_gathered_and_their_habits_are_not_listed(speeches, keep_docs):
    corpus = withheld(speeches, keep_docs)
    design = make_design(corpus)
    assert design.unit == "block"
    assert gathered(speeches, design) > 0.75  # most passages straddle two speeches
    assert frequency_test(corpus).significant.empty
    assert len(frequency_test(withheld(speeches, True), unit="doc").significant) > 10


def test_passages_beyond_the_fitted_sample_join_their_authors(speeches, monkeypatch):
    monkeypatch.setattr(regrouping, "FITTED_TOKENS", 90_000)
    assert gathered(speeches, make_design(withheld(speeches))) > 0.6


def test_a_few_long_documents_stay_the_units_unless_they_share_authors(speeches):
    in_thirds = [s._replace(doc=f"{s.author}.{s.doc % 3}") for s in speeches]
    assert make_design(withheld(in_thirds, keep_docs=True)).unit == "block"
    assert make_design(withheld([s._replace(doc=s.author) for s in speeches], keep_docs=True)).unit == "doc"


def test_shuffled_texts_with_hidden_authors_are_refused_unless_blocks_are_asked_for(speeches):
    corpus = withheld(speeches[row] for row in np.random.default_rng(1).permutation(len(speeches)))
    for test in (null_model, frequency_test):
        with pytest.raises(InputError, match="random order"):
            test(corpus)
    assert frequency_test(corpus, unit="block").about["unit"] == "block"
    assert len(explain(corpus, "t0w0").examples)


def test_whole_speeches_in_random_order_are_gathered_and_not_refused(speeches):
    turns = [speeches[start : start + SPEECH] for start in range(0, len(speeches), SPEECH)]
    whole = [turn[0]._replace(words=[word for s in turn for word in s.words]) for turn in turns]
    assert gathered(whole, make_design(withheld(whole))) > 0.9
    assert frequency_test(withheld(whole)).significant.empty


def test_text_with_no_labels_at_all_can_be_dealt_into_fake_regions(speeches):
    assert fake_regions(Corpus(s.words for s in speeches)).regions == ["A", "B"]


def test_shuffled_texts_that_are_independent_are_tested_even_with_copies(speeches):
    random = np.random.default_rng(2)
    texts = [RegionSentence(s.words, "AB"[random.integers(2)]) for s in speeches[::3]] * 2
    corpus = Corpus(texts[row] for row in random.permutation(len(texts)))
    assert frequency_test(corpus).about["units"] == [25, 25]


@pytest.mark.parametrize("doc", [None, "d"])
def test_regions_with_no_words_are_named_in_the_error(doc):
    corpus = Corpus(RegionSentence(words, region, doc=doc) for words, region in [([], "A"), ([], "B"), (["a"], "C")])
    with pytest.raises(InputError, match="no words"):
        frequency_test(corpus, "A", "B")
