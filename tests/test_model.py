import numpy as np
import pytest
from corpora import topic_of, topical, topical_sentences
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.test_word2vec import LeeCorpus
from scipy.spatial.distance import cosine

from gensim_geo import Corpus, GeoWord2Vec, InputError, RegionSentence, cosine_scores

SMALL = {"vector_size": 20, "window": 4, "workers": 1}
PAIRS = [(["we", "won", "the", "test"], "IN"), (["we", "failed", "the", "test"], "US")] * 20


def main_topic(wv, word):
    return np.bincount([topic_of(other) for other, _ in wv.most_similar(word)]).argmax()


def purity(wv):
    return np.mean([topic_of(wv.most_similar(word, topn=1)[0][0]) == topic_of(word) for word in wv.index_to_key[::3]])


def test_defaults_are_the_papers():
    model = GeoWord2Vec()
    assert isinstance(model, Word2Vec)
    assert (model.sg, model.hs, model.negative, model.vector_size, model.window, model.alpha) == (
        1,
        1,
        0,
        200,
        10,
        0.025,
    )
    assert (GeoWord2Vec(negative=7).hs, GeoWord2Vec(hs=0).negative, GeoWord2Vec(hs=1).negative) == (0, 5, 0)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"negative": 5},
        {"sg": 0},
        {"sg": 0, "negative": 5},
        {"window": 20},
        {"workers": 16},
        {"workers": 16, "negative": 5},
    ],
    ids=str,
)
def test_each_region_learns_its_own_sense(shifted, options):
    model = GeoWord2Vec(shifted, **SMALL | {"epochs": 8} | options)
    assert isinstance(model.region_wv("A"), KeyedVectors)
    assert (main_topic(model.region_wv("A"), "t0w0"), main_topic(model.region_wv("B"), "t0w0")) == (0, 5)
    assert cosine_scores(model, "A", "B").index[0] == "t0w0"
    assert purity(model.wv) > 0.95


def test_cosine_scores_agree_with_scipy_and_omit_unshared_words():
    model = GeoWord2Vec(PAIRS, regions=["US", "IN"], sample=0, **SMALL)
    scores = cosine_scores(model, "US", "IN")
    assert model.regions == ["US", "IN"]
    assert set(scores.index) == {"we", "the", "test"}
    assert scores["test"] == pytest.approx(
        cosine(model.region_vector("test", "US"), model.region_vector("test", "IN")), abs=1e-5
    )
    assert len(model.differentials.vectors) == 8
    assert (model.region_vector("won", "US") == model.wv["won"]).all()


def test_one_worker_repeats_bit_for_bit(shifted):
    first, again, other = (
        GeoWord2Vec(shifted, epochs=1, seed=seed, **SMALL).region_wv("B").vectors for seed in (3, 3, 4)
    )
    assert (first == again).all()
    assert (first != other).any()


def test_a_hundred_words_train_well_on_many_threads():
    assert purity(GeoWord2Vec(topical({"A": 10, "B": 10}, topics=4), sample=0, workers=8).wv) > 0.95


def test_a_sentence_of_100000_tokens_trains_to_its_end():
    words = [word for sentence in topical_sentences({"A": 1}, texts=2500, length=40) for word in sentence.words]
    model = GeoWord2Vec([(words, "A")], sample=0, batch_words=10**6, **SMALL)
    assert model.train([(words, "A")], total_examples=1, epochs=1) == (100_000, 100_000)
    assert main_topic(model.wv, "t11w0") == 11


@pytest.mark.parametrize(
    "options",
    [{}, {"negative": 15}, {"negative": 50}, {"sg": 0}, {"window": 60}, {"window": 60, "negative": 5, "workers": 8}],
    ids=str,
)
@pytest.mark.parametrize("rare_share", [0, 0.02, 0.1, 0.5])
def test_repeating_one_word_does_not_diverge(options, rare_share):
    texts = np.where(np.random.default_rng(0).random((200, 200)) < rare_share, "oh", "ha").tolist()
    model = GeoWord2Vec([(text, "AB"[row % 2]) for row, text in enumerate(texts)], sample=0, **SMALL | options)
    assert np.abs(model.region_wv("A").vectors).max() < 20


def test_region_and_decade_each_get_their_own_sense():
    corpus = topical(
        {"A": 20, "B": 20},
        labels=lambda author: {"time": 1905 + 10 * (author["number"] % 2)},
        moves=lambda author: (
            ({"t0w0": 5} if author["region"] == "B" else {}) | ({"t1w0": 7} if author["time"] > 1910 else {})
        ),
    )
    model = GeoWord2Vec(corpus, facets=["decade"], **SMALL)
    for region, decade, topics in (("A", 1900, [0, 1]), ("B", 1900, [5, 1]), ("A", 1910, [0, 7]), ("B", 1910, [5, 7])):
        assert [main_topic(model.region_wv(region, {"decade": decade}), word) for word in ("t0w0", "t1w0")] == topics
    decades = [model.region_wv(None, {"decade": decade}).get_normed_vectors() for decade in (1900, 1910)]
    assert model.wv.index_to_key[np.argmin((decades[0] * decades[1]).sum(1))] == "t1w0"
    assert cosine_scores(model).index[0] == "t0w0"


def test_l2_decays_an_unused_weight_at_the_stated_rate():
    model = GeoWord2Vec([*PAIRS, (["alone"], "US")], min_count=1, l2=3.0, alpha=0.02, min_alpha=0.02, epochs=4, **SMALL)
    start = GeoWord2Vec(min_count=1, **SMALL)
    start.build_vocab([*PAIRS, (["alone"], "US")])
    assert model.wv["alone"] == pytest.approx(start.wv["alone"] * np.exp(-2 * 3.0 * 0.02 * 4), rel=1e-4)


def test_a_count_weighs_like_copies_without_their_steps():
    sentences = [
        *topical_sentences({"A": 4}),
        RegionSentence(["t0w0", *(f"t5w{word}" for word in range(7))], "A", count=60),
    ]
    counted = GeoWord2Vec(sentences, epochs=20, **SMALL)
    copied = GeoWord2Vec([s._replace(count=1) for s in sentences for _ in range(s.count)], epochs=20, **SMALL)
    assert (counted.wv.index_to_key, counted.corpus_total_words) == (copied.wv.index_to_key, copied.corpus_total_words)
    assert main_topic(counted.wv, "t0w0") == main_topic(copied.wv, "t0w0") == 5
    assert counted.wv.similarity("t0w0", "t5w1") == pytest.approx(copied.wv.similarity("t0w0", "t5w1"), abs=0.1)
    huge = [RegionSentence(["a", "b"], "A", count=10**12), RegionSentence(["c", "d"], "A", count=10**11)]
    model = GeoWord2Vec(**SMALL)
    model.build_vocab(huge)
    assert model.train(huge, total_examples=2, epochs=1)[1] == pytest.approx(2**20, rel=1e-3)


def test_a_cap_keeps_one_author_from_owning_a_region():
    corpus = topical(
        {"A": 12},
        labels=lambda a: {"texts": 200 if a["number"] else 20_000},
        moves=lambda a: {} if a["number"] else {"t0w0": 5},
    )
    assert main_topic(GeoWord2Vec(corpus, **SMALL).region_wv("A"), "t0w0") == 5
    assert main_topic(GeoWord2Vec(corpus, max_author_tokens=1600, **SMALL).region_wv("A"), "t0w0") == 0


def test_a_planted_counterpart_ranks_first():
    sentences = topical_sentences({"UK": 15, "US": 15}, topics=60, words=4, length=5)
    renamed = {"UK": {"t0w0": "lift", "t1w0": "raise"}, "US": {"t0w0": "elevator", "t1w0": "lift"}}
    marked = [([renamed[s.region].get(w, w) for w in s.words], s.region) for s in sentences]
    frames = [
        (["press", "button", name, "floor", "doors"], region) for region, name in (("UK", "lift"), ("US", "elevator"))
    ] * 200
    model = GeoWord2Vec(marked + frames, **SMALL)
    assert model.counterparts("lift", "UK", "US")[0][0] == "elevator"


def test_integer_regions_work():
    model = GeoWord2Vec([(words, np.int64(region == "US")) for words, region in PAIRS], regions=[1, 0], **SMALL)
    assert model.regions == [1, 0]
    assert len(cosine_scores(model, 0, 1)) == 3


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda model: model.region_vector("tset", "US"), "unknown word 'tset'.*min_count.*Did you mean: test"),
        (lambda model: model.region_wv("GB"), "unknown region 'GB'. This model has: IN, US"),
        (lambda model: model.region_wv("US", {"genre": "news"}), "unknown facet 'genre'"),
        (lambda model: model.train([(["we"], "AU")], total_examples=1, epochs=1), "no region 'AU'.*update=True"),
        (lambda model: GeoWord2Vec([("US", ["we", "won"])]), r"region first and the words second.*\(words, region\)"),
        (lambda model: GeoWord2Vec([]), "no words. Give it sentences"),
        (lambda model: GeoWord2Vec(PAIRS, min_count=99), "Lower min_count"),
        (lambda model: GeoWord2Vec(PAIRS, regions=["US"]), "not in regions=.*IN.*select"),
        (lambda model: GeoWord2Vec(PAIRS, regions=["US", "IN", "AU"]), "no text for region AU"),
        (lambda model: GeoWord2Vec(PAIRS, facets=["genre"]), "unknown column 'genre'"),
        (lambda model: GeoWord2Vec(vector_size=10**6), "vector_size .* to 10,000"),
        (lambda model: Corpus([(["a"], region) for region in range(10_001)]), "10,000 different regions"),
    ],
)
def test_errors_name_the_cause_and_the_fix(action, message):
    with pytest.raises(InputError, match=message):
        action(GeoWord2Vec(PAIRS, **SMALL))


def test_a_model_that_cannot_fit_is_refused(shifted, monkeypatch):
    monkeypatch.setattr("gensim_geo.support.memory.memory_limit", lambda: 10**7)
    with pytest.raises(InputError, match=r"needs .* GB.*Lower vector_size"):
        GeoWord2Vec(shifted, vector_size=5000)


def test_rarer_output_rows_learn_as_much_on_many_threads_as_on_one():
    corpus = Corpus(list(LeeCorpus()) * 20)
    one, many = (GeoWord2Vec(corpus, vector_size=100, epochs=1, workers=count).syn1[-1000:-129] for count in (1, 16))
    assert np.linalg.norm(many) == pytest.approx(np.linalg.norm(one), rel=0.2)


@pytest.mark.parametrize("options", [{"alpha": 0.1}, {"alpha": 0.15, "negative": 5, "window": 5}, {"window": 60}, {}])
def test_shared_steps_learn_as_well_as_single_ones_at_any_rate(options, monkeypatch):
    random = np.random.default_rng(0)
    ranks = np.arange(3, 2000)
    words = random.choice(ranks, (150, 200), p=1 / ranks / (1 / ranks).sum())
    texts = [([f"{word}-{row % 5 if word > 30 else ''}" for word in text], "A") for row, text in enumerate(words)]

    def loss():
        model = GeoWord2Vec(texts, vector_size=32, epochs=2, workers=1, **options)
        model.train(texts, total_examples=150, epochs=1, start_alpha=1e-9, end_alpha=1e-9, compute_loss=True)
        return model.get_latest_training_loss()

    shared = loss()
    monkeypatch.setattr("gensim_geo.training.blocks.LARGEST_STEP", 0)
    assert shared == pytest.approx(loss(), rel=0.02)
