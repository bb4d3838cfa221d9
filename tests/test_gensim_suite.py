"""gensim's own tests of Word2Vec, from the installed gensim, run on GeoWord2Vec."""

import types

import numpy as np
import pytest
from gensim.test import test_word2vec as theirs
from gensim.utils import RepeatCorpus

from gensim_geo import Corpus, GeoWord2Vec

NEW_WORDS = "adds words under hierarchical softmax, which we refuse"
OLD_FILE = "loads a plain Word2Vec file, and we check the type"
EXCLUDED = {
    "test_build_vocab_from_freq": NEW_WORDS,
    "test_online_learning": NEW_WORDS,
    "test_online_learning_from_file": NEW_WORDS,
    "test_sg_hs_online": NEW_WORDS,
    "test_cbow_hs_online": NEW_WORDS,
    "test_prune_vocab": "expects the counts that pruning during the scan loses; ours are exact",
    "test_persistence_backwards_compatible": OLD_FILE,
    "test_load_old_model": OLD_FILE,
    "test_load_old_model_separates": OLD_FILE,
    "test_load_old_models_1_x": OLD_FILE,
    "test_load_old_models_2_x": OLD_FILE,
    "test_load_old_models_3_x": OLD_FILE,
    "test_build_vocab_warning": "expects a warning for a string as a sentence, which we refuse",
    "test_file_should_not_be_compressed": "expects TypeError for a malformed sentence; ours is a ValueError",
    "test_sentences_should_not_be_a_generator": "expects TypeError for a malformed sentence; ours is a ValueError",
    "test_persistence_word2vec_format_combination_with_standard_persistence": "expects AttributeError for another kind",
    "test_parallel": "one run on racing threads, which stock gensim fails now and then; see the median below",
    "test_method_in_bulk": "gensim itself skips it",
}


class WithStockDefaults(GeoWord2Vec):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **{"vector_size": 100, "window": 5, "sg": 0, "hs": 0, "negative": 5} | options)


@pytest.fixture(autouse=True)
def our_model(monkeypatch):
    monkeypatch.setattr(
        theirs, "word2vec", types.SimpleNamespace(**vars(theirs.word2vec) | {"Word2Vec": WithStockDefaults})
    )


TestWord2Vec = type("TestWord2Vec", (theirs.TestWord2VecModel,), dict.fromkeys(EXCLUDED))


def test_parallel_training_finds_the_neighbour_in_the_median_run():
    corpus, ranks = Corpus(RepeatCorpus(list(theirs.LeeCorpus()), 10000)), []
    for seed in range(15):
        wv = WithStockDefaults(corpus, vector_size=16, min_count=330, workers=4, seed=seed).wv
        ranks.append(wv.rank("israeli", "palestinian") - 1)
    assert np.median(ranks) < 6


def test_every_exclusion_names_a_real_test():
    assert [name for name in EXCLUDED if not hasattr(theirs.TestWord2VecModel, name)] == []
