import logging
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from corpora import topical

from gensim_geo import GeoWord2Vec, InputError, null_model
from gensim_geo.significance.usage import replicates

OPTIONS = {"method": "retrain", "n_permutations": 39}


@pytest.fixture(scope="module")
def result(shifted, shifted_model):
    return null_model(shifted, model=shifted_model, **OPTIONS)


def test_the_changed_word_passes_the_papers_rule(result):
    table, null = result.table, result.null("t0w0")
    assert table.index[0] == "t0w0"
    assert table.loc["t0w0", ["significant", "paper_rule"]].all()
    assert table.loc["t0w0", ["null_low", "null_high"]].tolist() == pytest.approx([null.min(), null.max()])
    assert table["paper_rule"].equals(
        (table["score"] > table["null_high"]) & (table["score"] > table["score"].quantile(0.95))
    )
    assert (table["p"] <= 0.05).mean() < 0.12


def test_workers_change_nothing_and_the_time_is_announced(result, shifted, shifted_model, caplog):
    with caplog.at_level(logging.INFO, "gensim_geo"):
        pd.testing.assert_frame_equal(
            null_model(shifted, model=shifted_model, workers=1, **OPTIONS).table, result.table
        )
    assert "40 models, 1 at a time, should take about" in caplog.text


def test_many_regions_and_the_papers_shuffle(states):
    model = GeoWord2Vec(vector_size=16, window=3, epochs=2)
    model.build_vocab(states)
    assert null_model(states, model=model, unit="text", **OPTIONS).significant["region"].iloc[:1].to_dict() == {
        "t0w0": "NY"
    }


def test_a_killed_run_resumes_and_other_runs_are_refused(result, shifted, shifted_model, tmp_path, monkeypatch):
    shifted.save(tmp_path / "corpus")
    shifted_model.save(tmp_path / "model")
    script = f"""
import os
from gensim_geo import *
from gensim_geo.significance.usage.replicates import Checkpoint
add = Checkpoint.add
Checkpoint.add = lambda self, number, scores: os.kill(os.getpid(), 9) if number == 7 else add(self, number, scores)
null_model(Corpus.load("corpus"), model=GeoWord2Vec.load("model"), checkpoint="saved", workers=1, **{OPTIONS})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    trained, replicate = [], replicates.replicate
    monkeypatch.setattr(replicates, "replicate", lambda job, number: trained.append(number) or replicate(job, number))
    options = OPTIONS | {"model": shifted_model, "checkpoint": tmp_path / "saved"}
    pd.testing.assert_frame_equal(null_model(shifted, **options).table, result.table)
    assert sorted(trained) == list(range(7, 40))
    for corpus, changes in ((shifted, {"seed": 2}), (shifted, {"model": None}), (topical({"A": 20, "B": 20}), {})):
        with pytest.raises(InputError, match="from other data or options"):
            null_model(corpus, **options | changes)


def test_a_checkpoint_is_refused_by_other_code_of_the_same_version(shifted, shifted_model, tmp_path, monkeypatch):
    options = {"method": "retrain", "n_permutations": 3, "confidence": 0.5}
    null_model(shifted, model=shifted_model, checkpoint=tmp_path / "saved", **options)
    package = shutil.copytree(Path(replicates.__file__).parents[2], tmp_path / "gensim_geo")
    with (package / "training" / "epochs.py").open("a") as source:
        source.write("ANOTHER_SEED = 2\n")
    monkeypatch.setattr(replicates, "__file__", package / "significance" / "usage" / "replicates.py")
    monkeypatch.setattr(replicates, "_code_digest", replicates._code_digest.__wrapped__)
    with pytest.raises(InputError, match=r"the checkpoint .* another version"):
        null_model(shifted, model=shifted_model, checkpoint=tmp_path / "saved", **options)


def test_a_dask_cluster_gives_the_same_table_and_gets_the_corpus_once(result, shifted, shifted_model):
    from distributed import Client, LocalCluster

    def count_arrivals():
        from gensim_geo.significance.usage.replicates import Job

        def arrive(job, state):
            Job.arrivals += 1
            job.__dict__.update(state)

        Job.arrivals, Job.__setstate__ = 0, arrive

    def arrivals():
        from gensim_geo.significance.usage.replicates import Job

        return Job.arrivals

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run(count_arrivals)
        table = null_model(shifted, model=shifted_model, scheduler=cluster.scheduler_address, **OPTIONS).table
        assert list(client.run(arrivals).values()) == [1, 1]
    pd.testing.assert_frame_equal(table, result.table)
