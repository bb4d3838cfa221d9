"""Where stock Word2Vec hangs, loses data or misleads, GeoWord2Vec must not."""

import copy
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from corpora import topical_sentences
from gensim.models import KeyedVectors, Word2Vec, word2vec
from gensim.models.callbacks import CallbackAny2Vec
from joblib import cpu_count
from scipy.special import log_expit

from gensim_geo import GeoWord2Vec, InputError
from gensim_geo.training import epochs as training

SMALL = {"vector_size": 12, "window": 3, "workers": 1, "min_count": 1, "epochs": 2}
TEXTS = topical_sentences({"A": 2, "B": 2}, texts=60, topics=3, words=5)
PLAIN = [sentence.words for sentence in TEXTS]


def train(model, texts=TEXTS, **options):
    return model.train(texts, total_examples=len(texts), **{"epochs": 1} | options)


def test_corpus_file_reaches_our_kernels(tmp_path, monkeypatch):
    for name in ("train_epoch_sg", "train_batch_sg"):
        monkeypatch.delattr(word2vec, name)
    (tmp_path / "lines.txt").write_text("\n".join(map(" ".join, PLAIN)))
    assert (
        GeoWord2Vec(corpus_file=tmp_path / "lines.txt", **SMALL).wv.vectors == GeoWord2Vec(PLAIN, **SMALL).wv.vectors
    ).all()


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_error_in_a_worker_reaches_the_caller_and_stops_the_rest(monkeypatch, error):
    calls = []

    def fail(*arguments):
        calls.append(1)
        raise error

    monkeypatch.setattr(training, "train_job", fail)
    with pytest.raises(error):
        GeoWord2Vec(TEXTS, **SMALL | {"workers": 2})
    assert len(calls) <= 6


def test_arrays_iterators_and_reused_lists_train_like_lists():
    def refilled():
        words = []
        for sentence in PLAIN:
            words[:] = sentence
            yield words

    expected = GeoWord2Vec(PLAIN, **SMALL).wv.vectors
    for texts in (np.array(PLAIN), iter(PLAIN), refilled()):
        assert (GeoWord2Vec(texts, **SMALL).wv.vectors == expected).all()


@pytest.mark.parametrize("negative", [0, 5])
def test_a_vocabulary_of_one_word_works(negative):
    assert np.isfinite(GeoWord2Vec([["a"] * 9], negative=negative, **SMALL).wv["a"]).all()


def test_training_works_after_reset_from():
    other, model = GeoWord2Vec(TEXTS, **SMALL), GeoWord2Vec(**SMALL)
    model.reset_from(other)
    train(model, epochs=2)
    assert (model.region_wv("A").vectors == other.region_wv("A").vectors).all()


def test_a_string_is_not_a_sentence():
    for texts in (["we won the test"], [("we won the test", "IN")], "we won"):
        with pytest.raises(InputError, match=r"\(words, region\)"):
            GeoWord2Vec(texts)


@pytest.mark.parametrize(
    "options",
    [{"workers": 0}, {"window": 0}, {"hs": 0, "negative": 0}, {"epochs": 0}, {"alpha": float("nan")}],
    ids=str,
)
def test_options_are_checked_before_reading(options):
    def unread():
        raise AssertionError
        yield

    with pytest.raises(InputError, match=next(iter(options))):
        GeoWord2Vec(unread(), **options)


def test_minus_one_means_all_cores():
    assert GeoWord2Vec(workers=-1).workers == cpu_count()


def test_a_file_sorted_by_region_trains_both_alike():
    texts = [(words, region) for region in "AB" for words in PLAIN * 20]
    model = GeoWord2Vec(texts, **SMALL | {"epochs": 1, "sample": 0})
    first, last = (np.linalg.norm(model.region_wv(region).vectors - model.wv.vectors) for region in "AB")
    assert first / last == pytest.approx(1, abs=0.2)


def test_negative_sampling_takes_new_words_and_regions():
    model, new = (
        GeoWord2Vec(TEXTS, negative=5, sample=0, **SMALL),
        [(["t0w0", "new", "t0w1"], "C"), (["new", "t0w0"], "A")] * 30,
    )
    before = model.region_vector("t1w1", "B")
    model.build_vocab(new, update=True)
    assert (model.region_vector("t1w1", "B") == before).all()
    train(model, new)
    assert model.regions == ["A", "B", "C"]
    assert (model.region_vector("new", "C") != model.wv["new"]).any()


def test_the_tree_refuses_new_words_and_survives_new_counts():
    model = GeoWord2Vec(TEXTS, **SMALL)
    scores = model.score(PLAIN[:5])
    with pytest.raises(InputError, match=r"new.*hierarchical softmax.*negative=5"):
        model.build_vocab([["new"]], update=True)
    model.build_vocab([["t2w4"] * 999], update=True)
    assert (model.score(PLAIN[:5]) == scores).all()


def test_a_second_build_vocab_starts_afresh():
    model, other = GeoWord2Vec(TEXTS, **SMALL), [([word.upper() for word in words], "C") for words in PLAIN]
    model.build_vocab(other)
    train(model, other, epochs=2)
    assert model.regions == ["C"]
    assert (model.wv.vectors == GeoWord2Vec(other, **SMALL).wv.vectors).all()


def test_training_follows_build_vocab_from_freq():
    model = GeoWord2Vec(sample=0, **SMALL)
    model.build_vocab_from_freq({"t0w0": 5, "t0w1": 4})
    trained, _ = model.train(TEXTS, total_examples=model.corpus_count, epochs=1)
    assert trained == sum(word in ("t0w0", "t0w1") for words in PLAIN for word in words)


def test_norms_are_fresh_in_callbacks():
    class Check(CallbackAny2Vec):
        def on_epoch_end(self, model):
            assert (held.vectors[0] == model.region_vector(model.wv.index_to_key[0], "A")).all()
            lengths.extend(
                np.linalg.norm(wv.get_vector("t0w0", norm=True)) for wv in (model.wv, held, model.region_wv("B"))
            )

    model, lengths = GeoWord2Vec(TEXTS, sample=0, **SMALL), []
    held = model.region_wv("A")
    train(model, epochs=3, callbacks=[Check()])
    assert lengths == pytest.approx([1] * 9, abs=1e-5)


@pytest.mark.parametrize("workers", [1, 4])
def test_loss_sums_every_worker_in_double_precision(workers):
    model = GeoWord2Vec(alpha=1e-12, min_alpha=1e-12, compute_loss=True, sample=0, **SMALL | {"workers": workers})
    model.build_vocab([["a", "b"]])
    train(model, [["a", "b"]] * 5000)
    assert model.get_latest_training_loss() == pytest.approx(10_000 * np.log(2), rel=1e-9)


def test_a_lock_holds_main_and_regional_rows():
    model = GeoWord2Vec(TEXTS, sample=0, l2=1, **SMALL)
    before, model.wv.vectors_lockf = model.region_wv("A").vectors.copy(), np.arange(len(model.wv)) % 3 / 2.0
    train(model)
    assert ((model.region_wv("A").vectors == before).all(1) == (model.wv.vectors_lockf == 0)).all()
    model.wv.vectors_lockf = np.ones(2)
    with pytest.raises(InputError, match="vectors_lockf"):
        train(model)


@pytest.mark.parametrize("sg", [0, 1])
def test_score_is_the_log_probability_in_a_region(sg):
    model, words = GeoWord2Vec(TEXTS, sg=sg, sample=0, **SMALL), ["t0w0", "t0w1", "t2w2"]
    expected = 0
    for centre in words:
        context = np.array([model.region_vector(word, "B") for word in words if word != centre])
        signs, nodes = 1 - 2.0 * model.wv.get_vecattr(centre, "code"), model.syn1[model.wv.get_vecattr(centre, "point")]
        expected += log_expit(signs * ((context if sg else context.mean(0)) @ nodes.T)).sum()
    assert model.score([[*words, "unknown"]], region="B")[0] == pytest.approx(expected, rel=1e-4)
    assert model.score([(words, "A"), (words, "B")])[1] == pytest.approx(expected, rel=1e-4)


def test_prediction_takes_a_region(shifted):
    model = GeoWord2Vec(shifted, negative=5, **SMALL | {"epochs": 5})
    assert [model.predict_output_word(["t0w0"], 3, region=region)[2][0][:3] for region in "AB"] == ["t0w", "t5w"]


def test_memory_estimate_includes_the_regional_rows():
    report = GeoWord2Vec(TEXTS, **SMALL).estimate_memory()
    assert report["differentials"] == 2 * 15 * 16 * 4
    assert report["total"] == sum(report.values()) - report["total"]


@pytest.mark.parametrize("mmap", [None, "r", "c"])
def test_a_saved_model_is_whole(tmp_path, mmap):
    model = GeoWord2Vec(TEXTS, hs=1, negative=2, comment="mine", **SMALL)
    model.save(tmp_path / "model")
    loaded = GeoWord2Vec.load(tmp_path / "model", mmap=mmap)
    assert (type(loaded), loaded.comment, loaded.regions) == (GeoWord2Vec, "mine", ["A", "B"])
    assert isinstance(loaded.differentials.vectors.base, np.memmap) == bool(mmap)
    if mmap == "r":
        with pytest.raises(InputError, match="read-only"):
            train(loaded)
    else:
        for each in (model, loaded):
            train(each)
    assert (loaded.region_wv("B").vectors == model.region_wv("B").vectors).all()


def test_copies_are_independent():
    model = GeoWord2Vec(TEXTS, **SMALL)
    before = model.region_wv("A").vectors.copy(), model.syn1.copy()
    for other in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert (other.region_wv("A").vectors == before[0]).all()
        train(other)
    assert (model.syn1 == before[1]).all()


def test_loading_checks_the_type(tmp_path):
    Word2Vec(PLAIN, **SMALL).save(str(tmp_path / "plain"))
    with pytest.raises(InputError, match="not a model saved by gensim_geo"):
        GeoWord2Vec.load(tmp_path / "plain")


def test_export_round_trips_or_is_refused(tmp_path):
    vectors = GeoWord2Vec(TEXTS, **SMALL).region_wv("A")
    vectors.save_word2vec_format(tmp_path / "a.txt")
    assert KeyedVectors.load_word2vec_format(str(tmp_path / "a.txt"))["t0w0"] == pytest.approx(vectors["t0w0"])
    vectors.save(tmp_path / "a.kv")
    assert b"gensim_geo" not in (tmp_path / "a.kv").read_bytes().replace(bytes(tmp_path), b"")
    spaced = GeoWord2Vec([(["hot dog", "stand"], "A")], **SMALL)
    for wv in (spaced.wv, spaced.region_wv("A")):
        with pytest.raises(InputError, match="hot dog"):
            wv.save_word2vec_format(tmp_path / "b.txt")
    assert not (tmp_path / "b.txt").exists()


def test_several_threads_can_work_at_once(shifted):
    from gensim_geo import null_model

    def work(_):
        return GeoWord2Vec(TEXTS, **SMALL).wv.vectors, null_model(shifted, workers=2).table["p"].to_numpy()

    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(work, range(3))
    assert all((mine == theirs).all() for other in others for mine, theirs in zip(first, other, strict=True))


def test_it_works_where_nothing_can_be_cached():
    # Root can write anywhere, so Numba's own check of each cache folder is made to fail as it would.
    script = """
import numba.core.caching as caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import gensim_geo
assert gensim_geo.Corpus([(["a", "b", "a"], "US")]).word_counts.tolist() == [2, 1]
gensim_geo.null_model, gensim_geo.dialect_distances, gensim_geo.pos_test
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"HOME": os.devnull}, check=True)
