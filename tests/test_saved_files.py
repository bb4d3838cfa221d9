"""Files saved by each released format version must keep opening. Never regenerate them."""

from collections import Counter
from pathlib import Path

import pytest

from gensim_geo import Corpus, GeoWord2Vec, RegionSentence, Result, pos_distributions
from gensim_geo.support.notes import shareable

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("name", ["corpus-1", "corpus-2", "corpus-2-compressed"])
def test_corpus(name):
    corpus = Corpus.load(SAVED / f"{name}.npz")
    assert corpus[1] == RegionSentence(["the", "lift", "wörks"], "B", "a1", 1901, 2, {"genre": "news"})
    assert corpus.text(1) == "The Lift wörks"
    assert pos_distributions(corpus).loc[("lift", "A"), "NN"] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["model-1", "model-2"])
def test_model(name):
    model = GeoWord2Vec.load(SAVED / f"{name}.npz")
    assert model.region_vector("lift", "A", {"genre": "news"}) == pytest.approx(
        [0.684387, 1.441669, -0.614409], abs=1e-6
    )
    assert model.train(Corpus.load(SAVED / "corpus-1.npz"), total_examples=15, epochs=1) == (66, 66)


@pytest.mark.parametrize("name", ["result-1", "result-2"])
def test_result(name):
    result = Result.load(SAVED / f"{name}.npz")
    assert result.significant["region"].to_dict() == {"lift": "A"}
    assert result.shares.loc[("lift", "A", "NN"), "count"] == 7
    assert (len(result.by_region), len(result.null("lift"))) == (3, 199)


def test_format_2_keeps_both_wordings_of_a_note_and_the_language():
    corpus = Corpus.load(SAVED / "corpus-2.npz")
    for notes in (corpus.notes, Result.load(SAVED / "result-2.npz").notes):
        assert (notes[-1], shareable(notes)[-1]) == ("Left out ann.txt.", "Left out 1 file.")
    assert (corpus.contents.language, Corpus.load(SAVED / "corpus-1.npz").contents.language) == ("en", None)


def test_a_format_1_model_keeps_all_but_its_owners_code_and_moves_to_format_2(tmp_path):
    with pytest.warns(UserWarning, match="only running code could restore: hashfxn, callback"):
        old = GeoWord2Vec.load(SAVED / "model-1-unusual.npz")
    old.save(tmp_path / "new")
    for model in (old, GeoWord2Vec.load(tmp_path / "new")):
        assert model.region_vector("lift", "A", {"decade": 1900}) == pytest.approx([1.762633, 0.697483, 0.557239])
        assert model.score(Corpus.load(SAVED / "corpus-1.npz"))[:2] == pytest.approx([-5.401999, -5.277723], rel=1e-5)
        assert (model.regions, model.facets, model.l2) == (["C", "B", "A"], ["genre", "decade"], 1e-3)
        assert (model.comment, model.tally, model.raw_vocab["lift"]) == ({"a": (1, 2), 3: {4}}, Counter("aab"), 22)
        assert (model.hashfxn, model.syn1neg.shape) == (hash, (3, 3))
        assert model.wv.get_vecattr("lift", "gloss") == "elevator"
        assert model.random.randint(10**6) == 117583
