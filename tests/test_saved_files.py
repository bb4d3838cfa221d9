"""Files saved by each released format version must keep opening. Never regenerate them."""

from pathlib import Path

import pytest

from gensim_geo import Corpus, GeoWord2Vec, RegionSentence, Result, pos_distributions

SAVED = Path(__file__).parent / "saved"


def test_format_1():
    corpus = Corpus.load(SAVED / "corpus-1.npz")
    assert corpus[1] == RegionSentence(["the", "lift", "wörks"], "B", "a1", 1901, 2, {"genre": "news"})
    assert corpus.text(1) == "The Lift wörks"
    assert pos_distributions(corpus).loc[("lift", "A"), "NN"] == 1

    model = GeoWord2Vec.load(SAVED / "model-1.npz")
    assert model.region_vector("lift", "A", {"genre": "news"}) == pytest.approx(
        [0.684387, 1.441669, -0.614409], abs=1e-6
    )
    assert model.train(corpus, total_examples=15, epochs=1) == (66, 66)

    result = Result.load(SAVED / "result-1.npz")
    assert result.significant["region"].to_dict() == {"lift": "A"}
    assert result.shares.loc[("lift", "A", "NN"), "count"] == 7
    assert (len(result.by_region), len(result.null("lift"))) == (3, 199)
