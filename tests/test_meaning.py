import numpy as np
import pandas as pd
import pytest
from corpora import topical, topical_sentences

import gensim_geo as geo
from gensim_geo import Corpus, InputError, RegionSentence, evaluation, frequency_test, null_model
from gensim_geo.annotation.names import names_in
from gensim_geo.significance.meaning.kinds import can_have_meaning

FIRST_NAMES = [f"name{number}" for number in range(60)]


def rewritten(sentences, edits, seed=0):
    """In region B, ``edits`` maps a word to the words that take its place."""
    random = np.random.default_rng(seed)

    def rewrite(words):
        return [new for word in words for new in (edits[word](random) if word in edits else [word])]

    return [s._replace(words=rewrite(s.words)) if s.region == "B" else s for s in sentences]


def as_text(sentences):
    rows = [{"text": " ".join(s.words), "region": s.region, "author": s.author} for s in sentences]
    return geo.read_corpus(pd.DataFrame(rows))


@pytest.fixture(scope="module")
def sentences():
    """In B, t0w0 has a new sense, and the uses of two words of topic 7 turn into a phrase and a name."""
    edits = {
        "t6w0": lambda random: ["t0w0"],
        "t7w0": lambda random: ["fixed", "t1w0"],
        "t7w1": lambda random: ["t7w2", random.choice(FIRST_NAMES).title(), "T2w0"],
        "t8w0": lambda random: ["1984"],
    }
    made = topical_sentences({"A": 20, "B": 20}, texts=400)
    return rewritten([s._replace(words=["1984" if w == "t3w0" else w for w in s.words]) for s in made], edits)


@pytest.fixture(scope="module")
def result(sentences):
    return null_model(as_text(sentences))


def test_a_sense_a_phrase_a_name_and_a_number_are_told_apart(result):
    rows = result.significant
    assert rows["kind"][["t0w0", "t1w0", "t2w0", "1984"]].tolist() == ["meaning", "phrase", "name", "context"]
    assert (rows["phrase"]["t1w0"], rows["phrase"]["t2w0"].split()[-1]) == ("fixed t1w0", "T2w0")
    assert rows["phrase"][["t0w0", "1984"]].isna().all()
    assert rows.index[0] == "t0w0"
    assert result.table["kind"].notna().equals(result.table["significant"])
    assert result.table["meaning_score"].between(0, 1).all()
    assert f"meaning {(rows['kind'] == 'meaning').sum()}, phrase" in result.describe()


def test_kinds_survive_saving(result, tmp_path):
    result.save(tmp_path / "result.npz")
    loaded = geo.Result.load(tmp_path / "result.npz")
    assert loaded.table[["kind", "phrase"]].fillna("").equals(result.table[["kind", "phrase"]].fillna(""))
    assert np.array_equal(loaded.null("t0w0"), result.null("t0w0"))


def test_a_chosen_list_gets_the_same_scores_and_kinds(sentences, result):
    words = ["t0w0", "t1w0", "t2w0", "t4w4"]
    chosen, whole = null_model(as_text(sentences), words=words).table.loc[words], result.table.loc[words]
    assert chosen["meaning_score"].to_numpy() == pytest.approx(whole["meaning_score"].to_numpy(), abs=1e-4)
    assert chosen["kind"].tolist()[:3] == whole["kind"].tolist()[:3]


def test_the_score_is_the_share_of_a_new_sense_whatever_the_frequency():
    shares = {"t0w0": 0.25, "t1w0": 0.5, "t2w0": 0.8}
    # A word keeps 1 - share of its uses in B, and takes the rest from a word of another topic.
    edits = {word: lambda r, w=word, s=share: [w if r.random() > s else "x"] for word, share in shares.items()}
    edits |= {
        f"t{8 + at}w0": lambda r, w=word, s=share: [w if r.random() < s else "y"]
        for at, (word, share) in enumerate(shares.items())
    }
    edits["t4w0"] = lambda random: ["t4w0" if random.random() < 0.03 else "z"]
    scores = null_model(rewritten(topical_sentences({"A": 30, "B": 30}, texts=500), edits)).table["meaning_score"]
    assert scores[list(shares)].to_numpy() == pytest.approx(list(shares.values()), abs=0.12)
    assert scores["t4w0"] < 0.05


def test_what_a_region_does_to_every_context_is_no_meaning():
    random = np.random.default_rng(0)
    sentences = [
        s._replace(words=s.words + [f"style{n}" for n in random.integers(10, size=3)]) if s.region == "B" else s
        for s in topical_sentences({"A": 20, "B": 20}, moves=lambda a: {"t0w0": 5} if a["region"] == "B" else {})
    ]
    scores = null_model(sentences, unit="text").table["meaning_score"]
    assert scores["t0w0"] > 0.8
    assert scores.drop("t0w0").max() < 0.25


def test_the_score_is_for_the_region_that_stands_out(states_result):
    row = states_result.table.iloc[0]
    assert (row.name, row["kind"], row["meaning_score"] > 0.7) == ("t0w0", "meaning", True)


def test_among_many_regions_eight_authors_do_not_outrank_fifty():
    def moves(author):
        return {"t0w0": 5} if author["region"] == "R0" else {"t1w0": 6} if 8 <= author["number"] < 58 else {}

    sizes = {"large": 58} | {f"R{number}": 8 for number in range(20)}
    listed = null_model(topical(sizes, moves=moves, texts=100)).significant
    assert list(listed["region"].head(2).items()) == [("t1w0", "large"), ("t0w0", "R0")]


def test_row_order_and_authors_names_change_nothing():
    sentences = topical_sentences({"A": 12, "B": 12}, topics=4, words=6, texts=600)  # so that uses are sampled
    sentences += [s._replace(region="B", author="B-3") for s in sentences[:200]]  # and copies set aside
    order = np.random.default_rng(1).permutation(len(sentences))
    disguised = [sentences[row]._replace(author=sentences[row].author[::-1]) for row in order]
    for test in (null_model, frequency_test):
        first = test(sentences).table
        pd.testing.assert_frame_equal(test(disguised).table, first, check_exact=True)
        fixed = ["effect", "effect_low", "statistic", "count_A", "count_B", "units_A"]
        pd.testing.assert_frame_equal(test(sentences, seed=2).table[fixed].sort_index(), first[fixed].sort_index())
        assert first["count_B"]["t0w0"] == sum(s.words.count("t0w0") for s in sentences if s.region == "B")


def test_words_that_a_period_explains_stay_listed_below_those_that_hold():
    corpus = topical(
        {"A": 30, "B": 30},
        labels=lambda a: {"time": 1950 if (a["number"] < 24) == (a["region"] == "A") else 1850},
        moves=lambda a: (
            ({f"t{topic}w0": 11 - topic for topic in range(6)} if a["time"] > 1900 else {})
            | ({"t0w1": 4} if a["region"] == "B" else {})
        ),
    )
    result, within = null_model(corpus), null_model(corpus, strata="decade")
    rows = result.significant
    assert rows.index[rows["holds"]].tolist() == ["t0w1"] == rows.index[:1].tolist()
    assert {f"t{topic}w0" for topic in range(6)} <= set(rows.index)
    assert result.table["q_within"].to_numpy() == pytest.approx(within.table["q"][result.table.index].to_numpy())
    assert "holds" not in within.table


def test_regions_that_share_no_period_are_not_advised_to_compare_within_one():
    corpus = topical({"A": 10, "B": 10}, labels=lambda a: {"time": 1990 + (a["region"] == "B")})
    (note,) = frequency_test(corpus).notes[:1]
    assert "hardly ever share a year" in note
    assert "--strata" not in note
    with pytest.raises(InputError, match="the regions share no year"):
        frequency_test(corpus, strata="year")


def test_a_word_that_is_always_a_whole_text_has_no_usage_to_test():
    lone = [RegionSentence(["howdy"], region, f"{region}-{n}") for region in "AB" for n in [*range(10)] * 5]
    assert "howdy" in null_model(topical_sentences({"A": 10, "B": 10}, texts=60) + lone).skipped


def test_an_encoder_takes_the_place_of_the_contexts(shifted):
    asked = []

    def topics_around(texts, spans):
        asked.extend(zip(texts, spans, strict=True))
        around = [(text[:start] + text[stop:]).split() for text, (start, stop) in zip(texts, spans, strict=True)]
        return [np.bincount([int(word[1:].split("w")[0]) for word in words], minlength=12) for words in around]

    table = null_model(shifted, words=["t0w0", "t1w1"], encoder=topics_around).table
    assert (table["kind"]["t0w0"], table["significant"].tolist()) == ("meaning", [True, False])
    assert len(asked) == len(set(asked))
    with pytest.raises(InputError, match="words="):
        null_model(shifted, encoder=topics_around)


def test_planted_names_and_phrases_are_called_so():
    fake = evaluation.fake_regions(topical({"A": 40}, texts=300))
    planted = evaluation.plant(fake, swapped=8, shares=[0.5], decoys=0, names=4, phrases=4)
    figures = evaluation.grade(null_model(planted.corpus).table, planted.truth)
    assert figures[["called meanings", "called names", "called phrases"]].tolist() == [1, 1, 1]


def names_found(texts):
    corpus = geo.read_corpus(pd.DataFrame({"text": texts, "region": "A"}))
    positions = np.arange(len(corpus.contents.tokens))
    in_name = names_in(corpus).find(corpus.contents.rows_of(positions), positions)[0]
    return {corpus.words[word] for word in corpus.contents.tokens[in_name]}


def test_a_capital_alone_is_no_name():
    english = [
        "Then the Minister said that he met Rose in New York, and I've seen it.",
        "It was the minister who rose, and we all went to Ohio and saw it. Then he rose.",
        "THIS IS WHAT WE ALL SAW",
        *["So the dog and the cat went to bed in the house, and met us."] * 4,
    ]
    assert names_found(english * 10) == {"rose", "new", "york", "ohio"}
    german = [
        "Wir haben den Antrag und die Frage in Berlin mit Angela Merkel besprochen.",
        "Das ist die Antwort, die der Kanzler in aller Ruhe gab, und mit ihr war in den Ländern alles gut.",
        "Sie war in dem Haus und ging in die Stadt.",
    ]
    assert names_found(german * 10) == {"berlin", "angela", "merkel"}
    assert names_found([text.lower() for text in english]) == set()


def test_numbers_and_initials_can_have_no_meaning():
    assert [word for word in ["1984", "3rd", "£5", "j", "u.s.", "h.r", "<url>", "é"] if can_have_meaning(word)] == []
    assert all(map(can_have_meaning, ["store", "h2o", "i've", "水", "straße", "plane_nn"]))


def test_counted_rows_are_scored():
    moved = topical_sentences({"A": 12, "B": 12}, moves=lambda a: {"t0w0": 5} if a["region"] == "B" else {})
    corpus = Corpus(s._replace(author=None, time=int(s.author[2:]), count=3, words=s.words[:5]) for s in moved)
    assert null_model(corpus, unit="year").table["meaning_score"].idxmax() == "t0w0"
