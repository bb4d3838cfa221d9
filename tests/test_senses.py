import numpy as np
import pandas as pd
import pytest
from corpora import topic_of, topical, topical_sentences
from scipy import stats

import gensim_geo as geo
from gensim_geo import Corpus, InputError, RegionSentence
from gensim_geo.analysis.senses.clustering import cluster
from gensim_geo.analysis.senses.shares import share_table
from gensim_geo.analysis.senses.uses import Division, Uses
from gensim_geo.significance.usage.word_vectors import unit_length


@pytest.fixture(scope="module")
def found(shifted):
    return geo.senses(shifted, ["t0w0", "t1w1"], "A", "B")


def topics_around(corpus, uses):
    """The topic of each use's text, by its other words."""
    return [
        np.bincount([topic_of(other) for other in corpus[row].words if other != word]).argmax()
        for word, row in zip(uses["word"], uses["row"], strict=True)
    ]


def test_a_word_with_two_topics_has_two_senses_and_any_other_has_one(shifted, found):
    assert found.table["n_senses"].to_dict() == {"t0w0": 2, "t1w1": 1}
    uses = found.uses[found.uses["word"] == "t0w0"]
    assert len(uses) == shifted.word_counts[shifted.word_id("t0w0")]
    assert len(set(zip(uses["sense"], topics_around(shifted, uses), strict=True))) == 2
    assert found.table["p"]["t0w0"] < 0.001
    assert found.table["p"]["t1w1"] == 1


def test_labels_and_examples_come_from_the_senses_own_topic(shifted, found):
    examples = found.examples("t0w0", 4)
    for sense, own in examples.groupby("sense"):
        (topic,), about = set(topics_around(shifted, own)), found.senses.loc["t0w0", sense]
        words = [*about["keywords"].split(", "), *about["substitutes"].split(", ")]
        assert len(words) == 10 and {topic_of(word) for word in words} == {topic}
        assert own["author"].nunique() == 4


def test_a_word_is_not_its_own_substitute_however_it_is_typed(shifted):
    assert "t1w1" not in geo.senses(shifted, "T1W1").senses["substitutes"].item().split(", ")


def test_senses_depend_on_neither_regions_nor_row_order_nor_seed(shifted, found):
    order = np.random.default_rng(0).permutation(len(shifted))
    sentences = [
        RegionSentence(s.words, "AB"[int(s.author[2:]) % 2], s.author) for s in map(shifted.__getitem__, order)
    ]
    uses = geo.senses(Corpus(sentences), ["t0w0", "t1w1"], "A", "B", seed=7).uses
    again = uses.assign(row=order[uses["row"]]).set_index(["row", "position"])["sense"]
    assert again.to_dict() == found.uses.set_index(["row", "position"])["sense"].to_dict()


def test_a_small_regions_sense_is_kept():
    sizes = {"A": 50, "B": 50, "C": 4}
    corpus = topical(sizes, moves=lambda author: {"t0w0": 5} if author["region"] == "C" else {})
    found = geo.senses(corpus, "t0w0")
    assert found.shares["share"]["t0w0", "2"].round(1).to_dict() == {"A": 0, "B": 0, "C": 1}
    assert found.table.loc["t0w0", ["region", "significant"]].tolist() == ["C", True]
    assert "C 100%" in found.answer("t0w0") and "elsewhere 0%" in found.answer("t0w0")


def test_one_authors_habit_is_no_sense():
    def is_odd(author):
        return (author["region"], author["number"]) == ("A", 0)

    corpus = topical(
        {"A": 15, "B": 15},
        moves=lambda author: {"t0w0": 5} if is_odd(author) else {},
        labels=lambda author: {"texts": 4000} if is_odd(author) else {},
    )
    assert geo.senses(corpus, "t0w0").table["n_senses"].tolist() == [1]


def test_a_use_that_could_be_either_sense_goes_with_its_authors_others():
    random = np.random.default_rng(0)
    units, doubtful = np.arange(800) // 20, np.arange(800) % 20 == 0
    sense = units % 2
    vectors = np.where(doubtful[:, None], [0.5] * 2 + [0] * 38, np.eye(40)[sense]) + random.normal(0, 0.25, (800, 40))
    labels = cluster(unit_length(vectors).astype(np.float32), units, np.arange(800), 2)
    right = (labels == labels[1]) == (sense == 0)
    assert right[~doubtful].mean() > 0.95
    assert right[doubtful].mean() > 0.7  # by their vectors alone, half would be


def test_a_name_and_a_fixed_phrase_are_rows_of_their_own():
    random, sentences, planted = np.random.default_rng(0), [], {"plain": 0, "t0w0 camp": 0, "Fort T0w0": 0}
    for sentence in topical_sentences({"A": 15, "B": 15}):
        words = list(sentence.words)
        for at in [at for at, word in enumerate(words) if word == "t0w0"]:
            form = random.choice(list(planted), p=[0.4, 0.4, 0.2]) if 0 < at < 7 else "plain"
            planted[form] += 1
            words[at] = "t0w0" if form == "plain" else form
        sentences.append(RegionSentence(" ".join(words), sentence.region, sentence.author))
    corpus = Corpus(sentences, tokenizer=geo.tokenize)
    rows = geo.senses(corpus, "t0w0").senses.loc["t0w0"]
    assert rows["kind"].to_dict() == {"1": "sense", "t0w0 camp": "phrase", "Fort T0w0": "name"}
    assert rows["uses"].tolist() == pytest.approx(list(planted.values()), abs=3)
    assert geo.senses(corpus, "t0w0", n_senses=2).senses["kind"].tolist() == ["sense", "sense"]


def test_strata_remove_a_difference_that_belongs_to_them():
    def is_late(author):
        return author["number"] < (16 if author["region"] == "A" else 4)

    corpus = topical(
        {"A": 20, "B": 20},
        texts=100,
        moves=lambda author: {"t0w0": 5} if is_late(author) else {},
        labels=lambda author: {"time": 1990 if is_late(author) else 1900},
    )
    plain, within = (geo.senses(corpus, "t0w0", strata=strata).table["p"].item() for strata in ((), "decade"))
    assert plain < 0.01 and within > 0.5


def shares_of(counts, side):
    """For a table of unit by sense."""
    units, codes = np.nonzero(counts)
    division = Division("w", Uses(units, units, units, counts[units, codes]), codes, ["x", "y"], ["sense"] * 2)
    return share_table(division, side, range(side.max() + 1), 0.95).query("sense == 'x'")


def test_with_one_use_from_each_author_the_interval_is_wilsons():
    first = np.arange(400) < 60
    row = shares_of(np.column_stack([first, ~first]).astype(int), np.zeros(400, int)).iloc[0]
    expected = stats.binomtest(60, 400).proportion_ci(method="wilson")
    assert [row.share, row.share_low, row.share_high] == pytest.approx([0.15, *expected], abs=5e-4)


@pytest.mark.parametrize(("authors", "share"), [(8, 0.5), (30, 0.1), (100, 0.3)])
def test_intervals_cover_the_true_share_when_authors_differ(authors, share):
    random, size = np.random.default_rng(0), 1000 * authors
    totals = np.ceil(random.lognormal(2, 1, size)).astype(int)
    first = random.binomial(totals, random.beta(3 * share, 3 * (1 - share), size))
    table = shares_of(np.column_stack([first, totals - first]), np.arange(size) // authors)
    assert 0.92 <= np.mean((table["share_low"] <= share) & (share <= table["share_high"])) <= 0.995


def test_senses_can_be_named_and_merged(found):
    named = found.rename("t0w0", {1: "first"})
    assert named.shares.loc["t0w0", "first"].equals(found.shares.loc["t0w0", "1"])
    assert "first: A " in named.answer("t0w0")
    merged = named.rename("t0w0", {"2": "first"})
    assert merged.shares["share"]["t0w0"].tolist() == [1, 1] and merged.table["p"]["t0w0"] == 1
    assert found.table["n_senses"]["t0w0"] == 2
    with pytest.raises(InputError, match=r"has no sense 3\. Its senses are: 1, 2"):
        found.rename("t0w0", {3: "third"})


def test_an_encoders_vectors_replace_the_contexts(shifted):
    asked = []

    def by_place(texts, spans):
        asked.extend(zip(texts, spans, strict=True))
        opening = np.array([[start < 20] for start, _ in spans])
        return 50 + opening * np.arange(40) % 3 + np.random.default_rng(len(asked)).normal(0, 0.3, (len(texts), 40))

    uses = geo.senses(shifted, "t1w1", encoder=by_place).uses
    assert set(zip(uses["sense"], uses["left"].str.len() < 20, strict=True)) in (
        {("1", True), ("2", False)},
        {("1", False), ("2", True)},
    )
    assert len(asked) == len(set(asked))
    for exact, expected in (lambda start: [start < 20, start >= 20], 2), (lambda start: [1, 1], 1):
        found = geo.senses(shifted, "t1w1", encoder=lambda _, spans, exact=exact: [exact(start) for start, _ in spans])
        assert found.table["n_senses"].item() == expected


def test_the_table_for_sharing_has_sentences_only_if_asked(found, tmp_path):
    found.to_csv(tmp_path / "senses.csv", examples=False)
    table = pd.read_csv(tmp_path / "senses.csv")
    assert len(table) == 6 and "example" not in table
    assert table.groupby(["word", "region"])["share"].sum().tolist() == pytest.approx([1] * 4)
    assert all(row.word in row.example.split() for row in found.summary().itertuples())


def test_no_label_shows_a_word_that_only_one_author_uses():
    sentences = topical_sentences({"A": 10, "B": 10})
    own = [
        RegionSentence(["t0w0", *(["zebedee"] * 3), *sentence.words], "A", "A-0")
        for sentence in sentences
        if topic_of(sentence.words[0]) == 0 and sentence.author == "A-0"
    ]
    table = geo.senses(Corpus(sentences + own), "t0w0").summary(examples=False)
    assert table["substitutes"].str.len().min() > 0 and "zebedee" not in table.to_csv()


def test_a_word_of_one_region_has_shares_but_no_p():
    sentences = topical_sentences({"A": 10, "B": 10})
    corpus = Corpus([s for s in sentences if s.region == "A" or "t0w0" not in s.words])
    for words in (["t0w0"], ["t0w0", "t1w1"]):
        found = geo.senses(corpus, words)
        assert np.isnan(found.table["p"]["t0w0"]) and "fewer than 3 authors" in found.skipped["t0w0"]
        assert set(found.shares.loc["t0w0"].index.get_level_values("region")) == {"A"}
        assert "t0w0" in repr(found)


def test_mistakes_are_named(shifted):
    rare = Corpus([*shifted, *(RegionSentence(["rare", f"t0w{n}"], "A", f"A-{n}") for n in range(5))])
    for arguments, message in [
        ({"words": ["t0w0", "t0w00"]}, "unknown word 't0w00'"),
        ({"words": "rare"}, "'rare' is too rare to cluster: it needs 20 uses from 3 authors, and has 5 from 5"),
        ({}, "name the words"),
        ({"words": "t0w0", "n_senses": 0}, "n_senses must be"),
        ({"words": "t0w0", "encoder": 3}, "encoder must be"),
        ({"coded": "lines.csv", "n_senses": 2}, "has its senses already"),
        ({"coded": "missing.csv"}, "there is no file missing.csv"),
    ]:
        with pytest.raises(InputError, match=message):
            geo.senses(rare, **arguments)


def test_the_figure_has_each_regions_share_and_interval(found):
    ax = geo.plot.sense_shares(found.rename("t0w0", {1: "$x_$"}), "t0w0")
    ax.figure.canvas.draw()
    for region, (points, _, (bars,)) in zip("AB", ax.containers, strict=True):
        shares = found.shares.loc["t0w0", :, region]
        assert list(points.get_xdata()) == shares["share"].tolist()
        np.testing.assert_allclose(
            np.array(bars.get_segments())[..., 0], shares[["share_low", "share_high"]], atol=1e-9
        )
