import errno
import io
import json
import os
import signal
import subprocess
import sys
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess
from hypothesis import given
from hypothesis import strategies as st

from gensim_geo import Corpus, GeoWord2Vec, InputError, RegionSentence, Result, join_phrases, tokenize
from gensim_geo.annotation import collocations
from gensim_geo.support import storage

LABELS = st.none() | st.sampled_from(["NA", "06", "é", 7])
SENTENCES = st.builds(
    RegionSentence,
    words=st.lists(st.text(min_size=1, max_size=4), min_size=1, max_size=5),
    region=LABELS,
    author=LABELS,
    time=st.none() | st.integers(1500, 2030).map(float),
    count=st.integers(1, 10**12),
    facets=st.none() | st.fixed_dictionaries({"genre": st.sampled_from(["news", "null"])}),
    doc=LABELS,
)


@given(sentences=st.lists(SENTENCES, min_size=1, max_size=8), mmap=st.sampled_from([None, "r", "c"]))
def test_sentences_survive_encoding_and_saving(tmp_path_factory, sentences, mmap):
    path = tmp_path_factory.mktemp("corpus") / "corpus"
    Corpus(sentences).save(path)
    loaded = Corpus.load(path, mmap)
    assert list(loaded) == sentences
    assert loaded.n_tokens == sum(len(s.words) * s.count for s in sentences)
    assert loaded.text(-1) == " ".join(sentences[-1].words)


def test_a_corpus_on_disk_behaves_like_one_in_memory(shifted, monkeypatch):
    monkeypatch.setattr(storage, "SPILL_BYTES", 1000)
    monkeypatch.setattr("gensim_geo.corpus.encoding._BATCH_TOKENS", 5000)
    spilled = Corpus(iter(shifted)).select(["B"])
    assert not spilled.contents.tokens.flags.owndata
    assert list(spilled) == [sentence for sentence in shifted if sentence.region == "B"]


def test_select_and_merge_keep_the_text():
    corpus = Corpus([("One, two", "CA"), ("Three!", "NY"), ("Four é", "OR")], tokenizer=tokenize)
    west = corpus.merge_regions({"West": ["CA", "or"]}).select(["West"])
    assert (west.regions, west.words, west.text(1)) == (["West"], ["four", "one", "two", "é"], "Four é")


@pytest.mark.parametrize(
    "time",
    [
        2012.5,
        date(2012, 7, 2),
        "2012-07-02T00:00Z",
        1341187200,
        "1341187200000",
        "20120702",
        "Mon Jul 02 00:00:00 +0000 2012",
    ],
    ids=str,
)
def test_times_become_years(time):
    assert Corpus([RegionSentence(["a"], "US", time=time)])[0].time == pytest.approx(2012.5)


def test_phrases_join_longest_first_and_never_across_punctuation():
    corpus = Corpus([("A hot dog in New York City is hot. Dog days in St. Louis, New York", "US")], tokenizer=tokenize)
    joined = join_phrases(corpus, ["hot dog", "New York", "new york city", "St. Louis", "no such"])
    assert " ".join(joined[0].words) == "a hot_dog in new_york_city is hot dog days in st_louis new_york"
    assert joined.text(0)[slice(*joined.written.spans[3])] == "New York City"
    assert join_phrases(joined, ["a hot dog"])[0].words[0] == "a_hot_dog"


def test_found_phrases_are_those_that_gensim_finds(monkeypatch):
    monkeypatch.setattr(collocations, "BATCH_TOKENS", 5000)
    texts = [simple_preprocess(line) for line in Path(datapath("lee_background.cor")).read_text().splitlines()] * 4
    found = Phrases(texts, min_count=20, threshold=0.5, scoring="npmi", connector_words=ENGLISH_CONNECTOR_WORDS)
    ours = {"_".join(words) for words in collocations.find_phrases(Corpus(texts))}
    assert ours == set(found.export_phrases())
    assert any(phrase.count("_") > 1 for phrase in ours)
    counted = Corpus(RegionSentence(words, count=4) for words in texts[: len(texts) // 4])
    assert {"_".join(words) for words in collocations.find_phrases(counted)} == ours
    assert collocations.find_phrases(Corpus([["alone"]])) == []


def test_gensims_phrases_join_as_gensim_joins_them():
    texts = [[f"w{row % 13}", "hot", "dog", f"v{row % 17}"] for row in range(200)]
    phrases = Phrases(texts, min_count=20, threshold=0.3)
    assert [s.words for s in join_phrases(texts, phrases)] == list(phrases[texts])
    assert "hot_dog" in join_phrases(texts).words


def test_display_keeps_text_as_text():
    corpus = Corpus([(["a"], "<b>\x1b[2J")])
    assert "&lt;b&gt;" in corpus._repr_html_()
    assert "\x1b" not in repr(corpus)
    assert "1 tokens" in repr(corpus)


def test_a_result_survives_saving(states_result, tmp_path):
    states_result.save(tmp_path / "result")
    loaded = Result.load(tmp_path / "result", mmap="r")
    pd.testing.assert_frame_equal(loaded.table, states_result.table)
    pd.testing.assert_frame_equal(loaded.by_region, states_result.by_region)
    assert (loaded.null("t3w3") == states_result.null("t3w3")).all()
    assert repr(loaded) == repr(states_result)


def test_files_load_in_a_new_process(shifted, shifted_model, shifted_result, tmp_path):
    for name, item in (("c", shifted), ("m", shifted_model), ("r", shifted_result)):
        item.save(tmp_path / name)
    script = """
from gensim_geo import Corpus, GeoWord2Vec, Result
print(len(Corpus.load("c")), GeoWord2Vec.load("m").regions, Result.load("r").table.index[0])
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip()
        == "8000 ['A', 'B'] t0w0"
    )


def test_a_full_disk_leaves_the_old_file(shifted, shifted_model, tmp_path, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    shifted.save(tmp_path / "file")
    monkeypatch.setattr(np.lib.format, "write_array", full)
    with pytest.raises(OSError, match="No space"):
        shifted_model.save(tmp_path / "file")
    assert len(Corpus.load(tmp_path / "file")) == len(shifted)
    assert os.listdir(tmp_path) == ["file"]  # noqa: PTH208


def test_a_killed_save_leaves_the_old_file(shifted, tmp_path):
    shifted.save(tmp_path / "file")
    script = """
import os, numpy, gensim_geo
numpy.lib.format.write_array = lambda *arguments, **options: os.kill(os.getpid(), 9)
gensim_geo.Corpus([["a"]]).save("file")
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    assert len(Corpus.load(tmp_path / "file")) == len(shifted)


@pytest.mark.parametrize("mmap", [None, "r"])
def test_damaged_newer_and_mistaken_files_get_clear_errors(shifted, tmp_path, mmap):
    path, newer = tmp_path / "file", io.BytesIO()
    shifted.save(path)
    with pytest.raises(InputError, match="holds a corpus, not a model"):
        GeoWord2Vec.load(path)
    whole = path.read_bytes()
    with zipfile.ZipFile(newer, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format_version": 99}))
    flipped = whole[:50_000] + bytes([whole[50_000] ^ 1]) + whole[50_001:]
    for data, message in (
        (whole[:-99], "damaged"),
        (flipped, "damaged"),
        (b"", "damaged"),
        (newer.getvalue(), "version 99.*Upgrade"),
    ):
        path.write_bytes(data)
        with pytest.raises(InputError, match=message):
            Corpus.load(path, mmap)
