import numpy as np
import pandas as pd
import pytest
from corpora import topical, topical_sentences
from scipy.spatial.distance import jensenshannon

from gensim_geo import Corpus, RegionSentence, frequency_scores, frequency_test, null_model, signal_table
from gensim_geo.significance.engine.cells import Cells, Labels
from gensim_geo.significance.engine.rate_ratios import log_rate_ratios


@pytest.fixture(scope="module")
def corpus():
    """B says lorry for truck nine times in ten, and only A says zucchini. One author repeats a word."""
    random, sentences = np.random.default_rng(0), topical_sentences({"A": 20, "B": 20}, texts=800)

    def say(word, region):
        if word == "t0w0":
            return "lorry" if random.random() < (0.9 if region == "B" else 0.1) else "truck"
        return "zucchini" if (word, region) == ("t1w0", "A") else word

    sentences = [s._replace(words=[say(word, s.region) for word in s.words]) for s in sentences]
    return Corpus(
        [*sentences, RegionSentence(["t2w0"] * 1000, "A", "A-0"), RegionSentence(["mine"] * 1000, "B", "B-0")]
    )


def test_the_score_is_the_signed_log_ratio():
    scores = frequency_scores([(list("aaab"), "US"), (list("abbbbbbc"), "UK")], "US", "UK")
    assert scores.to_dict() == pytest.approx({"a": np.log2(6), "b": -np.log2(3), "c": -1})


def test_a_tiny_region_never_seems_to_prefer_a_word_that_it_lacks():
    assert frequency_scores([(["a"], "tiny"), (["a"] * 999 + ["b"], "big")], "tiny", "big")["b"] < 0


def test_absence_is_a_finding_and_one_authors_repetition_is_not(corpus):
    result = frequency_test(corpus, "A", "B")
    assert set(result.significant.index[:4]) == {"zucchini", "t1w0", "truck", "lorry"}
    assert 5 < result.table.loc["zucchini", "score"] < np.inf
    assert "t2w0" not in result.significant.index
    assert result.skipped["mine"] == "fewer than 3 authors use it"
    assert result.table["score"].to_numpy() == pytest.approx(
        frequency_scores(corpus, "A", "B")[result.table.index].to_numpy()
    )


def test_the_joined_table_tells_frequency_from_usage(corpus):
    table = signal_table(null_model(corpus), frequency_test(corpus))
    assert table.loc["truck", "differs"] == "frequency"
    assert table.loc["zucchini", "usage"] is pd.NA


@pytest.mark.parametrize("sizes", [(10, 400, 60, 15), (40, 20, 10, 300), (3000, 2, 300, 20)])
def test_authors_of_other_sizes_are_no_difference(sizes):
    authors_a, texts_a, authors_b, texts_b = sizes
    random, law = np.random.default_rng(0), 1 / np.arange(1, 1501)
    authors = [("A", texts_a)] * authors_a + [("B", texts_b)] * authors_b
    sentences = [
        RegionSentence(random.choice(1500, 30 * texts, p=law / law.sum()).astype(str), region, number)
        for number, (region, texts) in enumerate(authors)
    ]
    assert (frequency_test(sentences, min_count=5).table["p"] <= 0.05).mean() < 0.07


def test_bundles_of_many_authors_lose_no_uses():
    corpus = topical({"A": 300, "B": 300}, texts=10)
    rare = [RegionSentence(["rare"], "A", f"A-{number}") for number in range(60)]
    row = frequency_test([*corpus, *rare], max_units=40).significant.iloc[0]
    assert (row.name, row["count_A"], row["units_A"]) == ("rare", 60, 60)


def test_a_count_is_exactly_that_many_copies():
    counted = [s._replace(count=1 + row % 3) for row, s in enumerate(topical_sentences({"A": 6, "B": 6}))]
    copied = [s._replace(count=1) for s in counted for _ in range(s.count)]
    pd.testing.assert_series_equal(frequency_scores(counted), frequency_scores(copied), check_exact=True)
    pd.testing.assert_frame_equal(frequency_test(counted).table, frequency_test(copied).table, check_exact=True)


def test_variants_are_tested_by_their_shares(corpus):
    result = frequency_test(corpus, variants=[["truck", "lorry"], ["t3w0", "t3w1", "t3w2"], ["truck", "absent"]])
    assert (result.significant.index.tolist(), list(result.skipped)) == (["truck/lorry"], ["truck/absent"])
    shares = result.shares.loc["truck/lorry", "share"].unstack()
    assert shares["lorry"].tolist() == pytest.approx([0.1, 0.9], abs=0.07)
    assert result.table.loc["truck/lorry", "score"] == pytest.approx(jensenshannon(*shares.to_numpy(), base=2) ** 2)


def test_the_effect_is_the_rate_ratio_and_its_error_the_jackknifes():
    random, sides = np.random.default_rng(0), np.arange(60, dtype=np.int32) % 3 // 2
    rates, weights = random.gamma(2, size=60) * (1 + 3 * sides), random.uniform(500, 900, 60)

    def ratio(kept):
        return np.log2(
            np.divide(
                *(np.average(rates[kept & (sides == side)], weights=weights[kept & (sides == side)]) for side in (1, 0))
            )
        )

    cells = Cells(np.array([0, 60]), np.arange(60, dtype=np.int32), np.float32(rates[:, None]), np.float32(weights))
    effect, error = log_rate_ratios(cells, Labels(sides, np.zeros(60, np.int32), 2, 3), np.array([[0]]))[0, 0]
    assert effect == pytest.approx(ratio(sides >= 0), rel=1e-3)
    assert error == pytest.approx(np.sqrt(60 * np.var([ratio(np.arange(60) != unit) for unit in range(60)])), rel=1e-3)
