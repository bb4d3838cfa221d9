import numpy as np
import pandas as pd
import pytest
from corpora import topical, topical_sentences
from scipy import stats

from gensim_geo import Corpus, InputError, RegionSentence, cosine_scores, frequency_test, null_model
from gensim_geo.significance.design.design import make_design


def in_b(moves):
    return lambda author: moves if author["region"] == "B" else {}


def false_rate(result):
    return (result.table["p"] <= 0.05).mean()


def users(corpus, word, regions):
    return len({sentence.author for sentence in corpus if word in sentence.words and sentence.region in regions})


def test_the_changed_word_leads_a_full_table(shifted, shifted_result, shifted_model):
    table, row = shifted_result.table, shifted_result.table.iloc[0]
    assert row.name == "t0w0"
    assert row["significant"]
    assert 0 < row["effect_low"] < row["effect"] < row["effect_high"]
    assert row["null_low"] < row["null_high"] < row["statistic"]
    assert (row["units_A"], row["units_B"]) == (users(shifted, "t0w0", "A"), users(shifted, "t0w0", "B"))
    assert row["score"] == pytest.approx(cosine_scores(shifted_model, "A", "B")["t0w0"])
    null = shifted_result.null("t0w0")
    assert (len(null), row["z"]) == (199, pytest.approx((row["statistic"] - null.mean()) / null.std(), rel=1e-3))
    assert table["q"].to_numpy() == pytest.approx(stats.false_discovery_control(table["p"]))
    assert table["significant"].equals(table["q"] <= 0.05)
    assert table["p"].min() > 0


def test_one_changed_word_among_thousands_is_listed():
    corpus = topical({"A": 20, "B": 20}, topics=60, words=40, texts=900, moves=in_b({"t0w0": 5}))
    result = null_model(corpus)
    assert len(result.table) > 2300
    assert result.significant.index[0] == "t0w0"
    assert 0.03 < false_rate(result) < 0.07


@pytest.mark.parametrize("seed", range(6))
def test_a_vocabulary_smaller_than_the_context_space_works(seed):
    corpus = topical({"A": 20, "B": 20}, topics=5, words=9, texts=80, moves=in_b({"t0w0": 3}), seed=seed)
    assert null_model(corpus).significant.index[0] == "t0w0"


def test_the_seed_alone_fixes_p_and_q(shifted, shifted_result):
    for workers in (1, 3):
        pd.testing.assert_frame_equal(
            null_model(shifted, workers=workers).table[["p", "q"]], shifted_result.table[["p", "q"]], check_exact=True
        )
    assert not null_model(shifted, seed=2).table["p"].equals(shifted_result.table["p"])


def test_authors_habits_look_regional_only_when_texts_are_shuffled():
    random = np.random.default_rng(0)
    habits = topical(
        {"A": 15, "B": 15},
        moves=lambda a: {f"t{random.integers(12)}w{word}": random.integers(12) for word in [*range(25)] * 2},
    )
    assert false_rate(null_model(habits)) < 0.08
    assert false_rate(null_model(habits, unit="text")) > 0.3


def test_a_word_that_is_only_far_rarer_is_no_change_of_use():
    random, rarer = np.random.default_rng(0), {f"t{topic}w{word}" for topic in range(12) for word in range(10)}
    sentences = topical_sentences({"A": 25, "B": 25}, texts=1500)
    thinned = [
        s._replace(words=[w + "x" if s.region == "B" and w in rarer and random.random() < 0.97 else w for w in s.words])
        for s in sentences
    ]
    assert (null_model(thinned).table["p"].reindex(list(rarer)) <= 0.05).mean() < 0.1


def test_many_regions_name_the_one_that_stands_out(states, states_result):
    assert states_result.significant["region"].iloc[:1].to_dict() == {"t0w0": "NY"}
    assert states_result.by_region.loc["t0w0"].query("significant").index.tolist() == ["NY"]
    one = null_model(states, "NY").significant.iloc[0]
    assert (one.name, one["units_NY"], one["units_rest"]) == (
        "t0w0",
        users(states, "t0w0", ["NY"]),
        users(states, "t0w0", ["CA", "OH", "TX", "VT", "WA"]),
    )
    assert "t0w0" not in null_model(states, "CA", "TX").significant.index


def test_the_table_by_region_corrects_for_the_choice_of_words(states_result):
    rows, share = states_result.by_region.loc["t0w0"], len(states_result.significant) / len(states_result.table)
    assert rows["q"].to_numpy() == pytest.approx(np.minimum(stats.false_discovery_control(rows["p"]) / share, 1))


def test_a_chosen_list_is_corrected_alone_and_accounted_for(shifted, shifted_result):
    result = null_model(shifted, words=["T0w0", "t1w1", "t1w1", "absent"])
    assert (sorted(result.table.index), result.skipped) == (["T0w0", "t1w1"], {"absent": "it is not in the corpus"})
    assert result.table["q"].min() == pytest.approx(2 * result.table["p"].min())
    assert result.table.loc["t1w1", "statistic"] == pytest.approx(shifted_result.table.loc["t1w1", "statistic"])
    with pytest.raises(KeyError, match="not in the corpus"):
        result.null("absent")


def test_min_effect_lists_only_what_exceeds_it(shifted, shifted_result):
    row = shifted_result.table.loc["t0w0"]
    assert null_model(shifted, min_effect=row["effect"] / 4).significant.index.tolist() == ["t0w0"]
    assert null_model(shifted, min_effect=row["effect"]).significant.empty


def test_strata_keep_a_period_from_passing_for_a_region():
    corpus = topical(
        {"A": 30, "B": 30},
        labels=lambda a: {"time": 1950 if (a["number"] < 24) == (a["region"] == "A") else 1850},
        moves=lambda a: {f"t{topic}w0": 11 - topic for topic in range(12)} if a["time"] > 1900 else {},
    )
    naive, careful = null_model(corpus), null_model(corpus, strata="decade")
    assert len(naive.significant) >= 10
    assert "unbalanced in time" in naive.notes[0]
    assert (len(careful.significant), careful.notes) == (0, [])


def test_a_cap_on_units_still_finds_the_word():
    corpus = topical({"A": 600, "B": 600}, texts=10, moves=in_b({"t0w0": 5}))
    row = null_model(corpus, max_units=60).significant.iloc[0]
    assert (row.name, row["units_A"] > 60) == ("t0w0", True)


def test_units_fall_back_from_authors_to_documents_to_blocks():
    sentences = topical_sentences({"A": 5, "B": 5}, texts=50)
    assert make_design(Corpus(s._replace(author=None, doc=s.author) for s in sentences)).unit == "doc"
    design = make_design(Corpus(s._replace(author="[deleted]") for s in sentences))
    assert (design.unit, design.side_units.tolist()) == ("block", [25, 25])
    assert "No author is known" in design.notes[0]


def test_placeholders_and_an_authors_smaller_region_are_set_aside():
    sentences = [
        RegionSentence(["a"] * size, region, author)
        for size, region, author in [(3, "A", "x"), (1, "B", "x"), (4, "B", "y"), (2, "B", "[deleted]")]
    ]
    design = make_design(Corpus(sentences))
    assert (design.row_unit >= 0).tolist() == [True, False, True, False]
    assert "20.0% of the tokens" in design.notes[0]
    assert "10.0% of the tokens" in design.notes[1]


def test_copies_count_once_but_thanks_are_no_copy():
    texts = {
        "rt @u{} wicked smart": 1,
        "i ran {} miles today http://x.org/a": 1,
        "the quick brown fox jumps over the dog": 1,
        "@u{} thank you so much": 8,
    }
    for text, kept in texts.items():
        corpus = Corpus(RegionSentence(text.format(number).split(), "AB"[number % 2], number) for number in range(8))
        assert (make_design(corpus).row_unit >= 0).sum() == kept


def test_a_viral_post_is_no_finding():
    viral = ["t0w0", *(f"t5w{word}" for word in range(7))]
    sentences = topical_sentences({"A": 15, "B": 15}) + [
        RegionSentence(viral, "B", f"B-{number % 15}") for number in range(150)
    ]
    assert "t0w0" not in null_model(sentences).significant.index
    assert "t0w0" in null_model(sentences, keep_copies=True).significant.index


def test_few_authors_are_named_as_the_cause():
    with pytest.raises(InputError, match=r"too few authors to test: A has 2, B has 9.*at least 3"):
        null_model(topical({"A": 2, "B": 9}, texts=20))
    with pytest.raises(InputError, match=r"any word ever to be significant.*below 0.1"):
        null_model(topical({"A": 3, "B": 3}, texts=20))
    result = frequency_test(topical({"A": 4, "B": 4}, texts=400))
    assert "no p-value can be below 0.029" in result.notes[0]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("A", "GB"), {}, "unknown region 'GB'. This corpus has: A, B"),
        (("A", "a"), {}, "with itself"),
        ((), {"strata": "genre"}, "unknown column 'genre'"),
        ((), {"method": "bootstrap"}, "'score' or 'retrain'"),
        ((), {"fdr": 5}, "between 0 and 1"),
        ((), {"min_count": 10**6}, "no word can be tested.*min_count"),
        ((), {"method": "retrain", "n_permutations": 20}, "too few for a 95.0% interval, which needs 39"),
    ],
)
def test_errors_name_the_cause(shifted, arguments, options, message):
    with pytest.raises(InputError, match=message):
        null_model(shifted, *arguments, **options)


def test_counted_rows_need_a_real_unit():
    sentences = [
        s._replace(author=None, time=int(s.author[2:]), count=3, words=s.words[:5])
        for s in topical_sentences({"A": 12, "B": 12}, moves=in_b({"t0w0": 5}))
    ]
    with pytest.raises(InputError, match="unit='year'"):
        null_model(sentences)
    result = null_model(sentences, unit="year")
    assert (result.about["units"], result.significant.index[0]) == ([12, 12], "t0w0")
