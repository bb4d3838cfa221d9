import numpy as np
import pytest
from corpora import topic_of, topical, topical_sentences

import gensim_geo as geo
from gensim_geo import Corpus, GeoWord2Vec, InputError, RegionSentence, evaluation
from gensim_geo.analysis.examples import Line
from gensim_geo.significance.usage.retrain import retrain_test


def test_neighbours_leave_out_words_that_a_region_barely_uses(shifted):
    model = GeoWord2Vec(
        [*shifted, *[(["t5w0", "rare", "t5w1"], "A")] * 200, (["rare", "t5w1"], "B")], vector_size=16, workers=1
    )
    table = geo.neighbours(model, "t0w0", topn=40)
    assert [topic_of(table[region, "word"][1]) for region in "AB"] == [0, 5]
    assert table["B", "similarity"][1] == pytest.approx(
        model.region_wv("B").similarity("t0w0", table["B", "word"][1]), abs=1e-5
    )
    assert "rare" not in table["B", "word"].tolist()


def test_explain_names_the_contexts_and_quotes_different_authors(shifted):
    found = geo.explain(shifted, "t0w0", examples=4)
    assert {(row.region, topic_of(row.context)) for row in found.contexts.itertuples()} == {("A", 0), ("B", 5)}
    author_of = {" ".join(sentence.words): sentence.author for sentence in shifted}
    assert len({author_of[row.left + row.word + row.right] for row in found.examples.itertuples()}) == 8
    assert "[t0w0]" in repr(found)


def test_a_concordance_is_a_seeded_sample_as_written():
    corpus = Corpus(
        [(f"Mr. No said hi. The LIFT, no. {row}, broke! So it goes.", "AB"[row % 2]) for row in range(60)],
        tokenizer=geo.tokenize,
    )
    first, again, other = (geo.concordance(corpus, "Lift", lines=5, seed=seed) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)
    assert first.iloc[0].tolist()[:4] == ["A", "The ", "LIFT", f", no. {first['row'][0]}, broke!"]
    assert first["region"].tolist() == ["A"] * 5 + ["B"] * 5


def test_masking_hides_a_handle_even_when_the_word_is_in_it():
    assert Line("mail a@b.org, u/bobby or @", "ann", "_b at www.x.org/ann").masked() == (
        "mail <email>, <user> or ",
        "<user>",
        " at <url>",
    )


def test_words_that_move_together_form_a_group():
    moves = {f"t0w{word}": 5 for word in range(4)} | {f"t1w{word}": 7 for word in range(4)}
    model = GeoWord2Vec(
        topical({"A": 15, "B": 15}, moves=lambda a: moves if a["region"] == "B" else {}), vector_size=24, workers=1
    )
    groups = geo.shifting_groups(model, "B", list(moves))
    assert sorted(map(sorted, groups["words"])) == [list(moves)[:4], list(moves)[4:]]
    # A shift that the region gives to every word must not join them all.
    table, common = model.differentials, np.random.default_rng(0).normal(size=24).astype(np.float32)
    table.vectors[:, :24] += 2 * table.vectors[:, :24].std() * common
    assert max(map(len, geo.shifting_groups(model, "B", model.wv.index_to_key)["words"])) < len(model.wv) / 2


def test_a_tree_of_dialects_is_recovered_though_sizes_differ_tenfold():
    def moves(author):
        family, member = "NS".index(author["region"][0]), "123".index(author["region"][1])
        shared = {f"t{topic}w{family}": (topic + 3) % 12 for topic in range(12)}
        return shared | {f"t{topic}w{2 + 2 * family + member // 2}": (topic + 5) % 12 for topic in range(6)}

    found = geo.dialect_distances(topical({"N1": 50, "N2": 5, "N3": 12, "S1": 5, "S2": 50, "S3": 5}, moves=moves))
    assert sorted(list(members) for members in found.clusters(4).groupby(found.clusters(4)).groups.values()) == [
        ["N1", "N2"],
        ["N3"],
        ["S1", "S2"],
        ["S3"],
    ]
    assert found.clusters(2)["N3"] == found.clusters(2)["N1"] != found.clusters(2)["S3"] == found.clusters(2)["S1"]
    assert abs(found.matrix.loc["N1", "N2"]) < 0.1 * found.matrix.loc["N1", "N3"]
    assert found.pairs.drop([("N1", "N2"), ("S1", "S2")])["significant"].all()


def test_pairs_that_do_not_differ_get_uniform_p_values():
    pairs = geo.dialect_distances(
        topical({f"r{number}": 4 + 8 * (number % 2) for number in range(40)}, texts=60), n_permutations=199
    ).pairs
    assert [(pairs["p"] <= level).mean() for level in (0.05, 0.5)] == [
        pytest.approx(0.05, abs=0.04),
        pytest.approx(0.5, abs=0.15),
    ]


def test_a_small_region_is_not_distant_for_being_small():
    found = geo.dialect_distances(topical({"big": 40, "large": 40} | {f"small{number}": 4 for number in range(8)}))
    assert not found.pairs["significant"].any()
    assert (
        abs(found.pairs["distance"].mean()) < 0.1 * found.pairs["null_high"].mean() + found.pairs["distance"].sem() * 3
    )


def test_the_papers_cosine_distance_stands_beside_its_null():
    moves = {f"t{topic}w0": (topic + 3) % 12 for topic in range(12)}
    corpus = topical(dict.fromkeys("ABC", 8), moves=lambda a: moves if a["region"] == "C" else {})
    model = GeoWord2Vec(corpus, vector_size=16, window=3, epochs=2)
    pairs = geo.dialect_distances(corpus, method="retrain", model=model, n_permutations=19, confidence=0.9).pairs
    assert (pairs["distance"] > pairs["null_high"]).tolist() == [False, True, True]


def over_time(share_moved, growth=1):
    """Three decades. In B, the given share of authors has ten words in other topics."""
    moved = {f"t{topic}w0": (topic + 3) % 12 for topic in range(10)}
    return topical(
        {"A": 48, "B": 48},
        labels=lambda a: {"time": 1900 + 10 * (a["number"] % 3), "texts": 150 * growth ** (a["number"] % 3)},
        moves=lambda a: moved if a["region"] == "B" and a["number"] // 3 < 16 * share_moved[a["number"] % 3] else {},
    )


@pytest.fixture(scope="module")
def converging():
    return over_time([1, 0.8, 0.6])


def test_a_planted_convergence_shows_in_sem(converging):
    history = geo.distance_over_time(converging, period=10, min_windows=2)
    table = history.table
    assert {f"t{topic}w0" for topic in range(10)} <= set(history.words)
    assert table["sem"].is_monotonic_decreasing
    assert table["sem"][1920] < table["sem"][1900] / 2
    assert (table["sem"] > table["null_high"]).all()
    assert history.path("t0w0")["distance"][1900] > history.path("t0w0")["distance"][1920]


def test_retraining_gives_the_papers_sem(converging):
    model = GeoWord2Vec(converging, vector_size=12, window=3, epochs=2)
    options = {"method": "retrain", "model": model, "n_permutations": 19, "confidence": 0.9}
    history = geo.distance_over_time(converging, period=10, min_windows=1, **options)
    assert history.words
    assert set(history.words) <= {f"t{topic}w0" for topic in range(10)}
    assert history.table["sem"][1900] > history.table["null_high"][1900]


def test_retraining_measures_each_word_against_its_own_null(converging, monkeypatch):
    results = []

    def recorded(*args):
        results.append(retrain_test(*args))
        return results[-1]

    monkeypatch.setattr("gensim_geo.analysis.history.retrain_test", recorded)
    model = GeoWord2Vec(converging, vector_size=12, window=3, epochs=1)
    options = {"method": "retrain", "model": model, "n_permutations": 9, "confidence": 0.8}
    first = geo.distance_over_time(converging, period=10, **options).paths.xs(1900, level="window")
    for word, score in results[0].table["score"].items():
        null = results[0].null(word)
        assert first["distance"][word] == pytest.approx((score - null.mean()) / null.std(), abs=1e-3)


def test_growth_alone_is_no_divergence():
    steady = geo.distance_over_time(over_time([1, 1, 1], growth=3), period=10).table
    assert steady["sem"][1920] == pytest.approx(steady["sem"][1900], rel=0.15)
    alike = geo.distance_over_time(over_time([0, 0, 0], growth=3), period=10, confidence=0.99)
    assert alike.table["all"].between(alike.table["all_null_low"], alike.table["all_null_high"]).all()
    assert (alike.words, alike.table["sem"].isna().all()) == ([], True)
    assert "No word is significant in every window" in alike.notes[-1]


def test_time_needs_times_and_windows(shifted, converging):
    with pytest.raises(InputError, match="no times"):
        geo.distance_over_time(shifted)
    with pytest.raises(InputError, match="fewer than two windows"):
        geo.distance_over_time(converging, period=100)


def test_the_synthetic_corpus_changes_just_the_stated_words():
    made = evaluation.synthetic_corpus(0.5, pairs=20_000)
    changed, leaves = set(made.truth.query("kind != 'unchanged'").index), []
    for (first, second), region, *_ in made.corpus:
        if first in changed and region == "B":
            leaves.append(first[1] != second[1])
        else:
            assert first[1] == second[1]
    assert (len(changed), np.mean(leaves)) == (10, pytest.approx(0.5, abs=0.06))


def test_the_aligned_baseline_sees_a_strong_change(shifted):
    assert evaluation.aligned_scores(shifted, "A", "B", vector_size=16, window=3, workers=1).index[0] == "t0w0"


def test_planting_changes_the_stated_share_in_one_region():
    fake = evaluation.fake_regions(topical({"X": 40}), share=0.25)
    assert fake.summary()["authors"].tolist() == [30, 10]
    planted = evaluation.plant(fake, swapped=20, shares=[0.4], decoys=20, gained=5)
    pairs = [
        (old.region, *words)
        for old, new in zip(fake, planted.corpus, strict=True)
        for words in zip(old.words, new.words, strict=True)
    ]
    assert all(old == new for region, old, new in pairs if region == "A")
    for kind, share in (("swapped", 0.4), ("decoy", 0.75), ("donor", 0.5), ("unchanged", 0)):
        words = set(planted.truth.index[planted.truth["kind"] == kind])
        assert np.mean([old != new for region, old, new in pairs if region == "B" and old in words]) == pytest.approx(
            share, abs=0.09
        )


def test_average_precision_of_a_known_ranking():
    import pandas as pd

    assert evaluation.average_precision(
        pd.Series([4, 3, 2, 1]), pd.Series([True, False, True, False])
    ) == pytest.approx((1 + 2 / 3) / 2)


def test_calibration_reports_the_error_rate_and_the_power(shifted):
    figures = evaluation.calibrate(shifted, deals=2)["mean"]
    assert figures["unchanged at p <= 0.05"] < 0.1
    assert figures["found, 80% swapped"] == 1


def test_the_joint_model_knows_each_states_city():
    sentences = topical_sentences({"IL": 8, "NY": 8, "MA": 8})
    cities = {"IL": ["chicago"], "NY": ["new", "york"], "MA": ["boston"]}
    for index, (state, name) in enumerate(cities.items()):
        for region in cities:
            sentences += [
                RegionSentence([f"t{index}w{row % 25}", *name, *["city"] * (region == state)], region)
                for row in range(150)
            ]
    found = evaluation.situated_similarity(sentences, vector_size=16, window=3, workers=1)
    assert found.coverage.loc["city"].tolist() == [3, 3]
    assert found.summary.loc[("city", "JOINT"), "cosine"] > found.summary.loc[("city", "-GEO"), "cosine"]
    assert evaluation.state_answers().groupby("category")["region"].nunique()[["city", "state"]].tolist() == [50, 50]


def test_the_papers_sem_is_standardised_across_words(converging):
    plain = geo.distance_over_time(converging, period=10, min_windows=2)
    paper = geo.distance_over_time(converging, period=10, min_windows=2, standardise="words")
    z = plain.paths["distance"].groupby("window").transform(lambda values: (values - values.mean()) / np.std(values))
    assert paper.table["sem"].tolist() == pytest.approx(z[paper.words].groupby("window").mean().tolist(), rel=1e-4)


def test_a_phrase_is_told_how_to_become_a_word(shifted):
    with pytest.raises(InputError, match='--phrases "t0w0 t0w1"'):
        geo.explain(shifted, "t0w0 t0w1")
    with pytest.raises(InputError, match="Did you mean: t0w0_t0w1"):
        geo.explain(geo.join_phrases(shifted, ["t0w0 t0w1"]), "t0w0 t0w1")
