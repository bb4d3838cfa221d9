import re
import subprocess
import sys

import pandas as pd
import pytest
from corpora import topical_sentences, write_table
from gensim.models import KeyedVectors

from gensim_geo import Corpus, GeoWord2Vec, explain
from gensim_geo.annotation import tagging
from gensim_geo.cli import comparison, main

QUICK = ["--vector-size", 16, "--epochs", 3, "--window", 3]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    moves = {f"t0w{word}": 5 for word in range(3)}
    sentences = topical_sentences(
        {"US": 20, "UK": 20},
        labels=lambda a: {"time": 1900 + a["number"] % 2 * 10},
        moves=lambda a: moves if a["region"] == "UK" else {},
    )
    return write_table(sentences, tmp_path_factory.mktemp("input") / "texts.csv")


@pytest.fixture(scope="module")
def run(table):
    assert call("compare", table, "US", "UK", "--out", table.parent / "out", "--facet", "decade", *QUICK) == 0
    return table.parent / "out"


def call(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_demo_finds_what_it_planted(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "gensim_geo", "demo"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "synthetic" in done.stdout
    assert done.stdout.count("missed: (none)") == 2
    assert "mistaken for a change of meaning: (none)" in done.stdout
    assert "Training: 100%" in done.stderr
    assert (tmp_path / "demo" / "report.html").is_file()
    assert {"boot", "jam"} <= set(pd.read_csv(tmp_path / "demo" / "senses.csv")["word"])
    assert re.search(r"^boot: .*UK \d+%", done.stdout, re.MULTILINE)


def test_importing_and_help_load_nothing_heavy():
    script = (
        "import sys, gensim_geo.cli; print([m for m in ('spacy', 'matplotlib', 'numba', 'pandas') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_compare_writes_the_tables_and_the_model(run):
    assert set(pd.read_csv(run / "words.csv")["word"][:3]) == {"t0w0", "t0w1", "t0w2"}
    assert len(pd.read_csv(run / "frequency.csv")) == 300
    assert pd.read_csv(run / "signals.csv")["differs"][0] == "usage"
    assert GeoWord2Vec.load(run / "model.npz").regions == ["UK", "US"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["neighbours", "T0w0", "UK", "--label", "decade=1900"], "t5w"),
        (["counterparts", "t0w0", "UK", "US"], "t5w"),
        (["explain", "t0w0"], "t0w0 in UK, near: t5w"),
        (["groups", "UK"], "t0w1"),
        (["inspect"], "64,000 tokens"),
        (["calibrate", "--deals", 1], "unchanged at p <= 0.05"),
    ],
)
def test_commands_on_a_saved_run(run, capsys, arguments, expected):
    assert call(arguments[0], run, *arguments[1:]) == 0
    assert expected in capsys.readouterr().out


def test_commands_that_write_files(run, tmp_path):
    assert call("concordance", run, "t0w0", "--lines", 3, "--out", tmp_path / "lines.csv") == 0
    assert pd.read_csv(tmp_path / "lines.csv")["word"].tolist() == ["t0w0"] * 6
    assert "exists already" in call("export", run, "UK", "--out", tmp_path / "lines.csv")
    assert call("export", run, "UK", "--out", tmp_path / "uk.txt") == 0
    nearest = KeyedVectors.load_word2vec_format(str(tmp_path / "uk.txt")).most_similar("t0w0")
    assert all(word.startswith("t5") or word in ("t0w1", "t0w2") for word, _ in nearest)  # those two moved with it
    assert call("distances", run, "--out", tmp_path) == call("timeline", run, "--period", 10, "--out", tmp_path) == 0
    assert pd.read_csv(tmp_path / "distances.csv")["significant"].all()
    assert pd.read_csv(tmp_path / "timeline.csv")["window"].tolist() == [1900, 1910]


def test_inspect_shows_columns_and_regions(table, capsys):
    assert call("inspect", table, "--where", "year>=1910") == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "author = author, time = year" in shown
    assert "UK 2000 16000 10" in shown


def test_words_variants_strata_and_retraining(table, tmp_path, capsys):
    (tmp_path / "words.txt").write_text("t0w0\r\nabsent\r\n", encoding="utf-8-sig")
    (tmp_path / "sets.txt").write_text("t1w0, t1w1\n")
    options = ["--words", tmp_path / "words.txt", "--variants", tmp_path / "sets.txt", "--strata", "decade"]
    assert call("compare", table, "--out", tmp_path, *options, "--method", "retrain", "--permutations", 39, *QUICK) == 0
    assert pd.read_csv(tmp_path / "words.csv")[["word", "significant"]].to_numpy().tolist() == [["t0w0", True]]
    assert pd.read_csv(tmp_path / "variants.csv")["word"].tolist() == ["t1w0/t1w1"]
    assert "Not tested: absent" in capsys.readouterr().out


def test_a_second_comparison_tags_nothing(nlp, tmp_path, monkeypatch):
    rows = [
        (f"They {'took the lift' if author % 2 else 'can lift it'} today.", "AB"[author % 2], author)
        for author in range(16)
    ]
    pd.DataFrame(rows * 5, columns=["text", "region", "author"]).to_csv(tmp_path / "a.csv")
    arguments = ["compare", tmp_path / "a.csv", "--out", tmp_path / "out", *QUICK]
    assert call(*arguments, "--pos", "en_core_web_sm") == 0
    assert pd.read_csv(tmp_path / "out" / "pos.csv")["word"][0] == "lift"
    assert call(*arguments) == 0
    assert not (tmp_path / "out" / "pos.csv").exists()
    monkeypatch.delattr(tagging, "_tag")
    assert call(*arguments, "--pos", "en_core_web_sm") == 0


def test_files_of_others_are_never_overwritten(table, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert call("compare", table, "--out", tmp_path, *QUICK) == call("compare", table, "--out", tmp_path, *QUICK) == 0
    (tmp_path / "words.csv").write_text("word,my comment\n")
    before = contents(tmp_path)
    assert "did not write, or that were changed since: words.csv" in call("compare", table, "--out", tmp_path)
    assert contents(tmp_path) == before


def test_a_failed_run_leaves_the_earlier_one_whole(table, run, monkeypatch):
    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    before = contents(run)
    monkeypatch.setattr(comparison, "write_report", full)
    assert "No space left" in call("compare", table, "--out", run, "--seed", 2, *QUICK)
    assert contents(run) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["US", "GB"], "unknown region 'GB'. This corpus has: UK, US"),
        (["US", "UK", "AU"], "at most two regions"),
        (["--region", "country"], "no column 'country'"),
        (["--strata", "genre"], "no column 'genre'"),
        (["--facet", "century", "--facet", "century"], "different columns"),
        (["--workers", 0], "workers=0"),
        (["--pos", "xx_no_such_model"], "python -m spacy download xx_no_such_model"),
        (["--words", "missing.txt"], "no file missing.txt"),
        (["--where", "year"], "cannot read the filter"),
        (["--method", "retrain", "--permutations", 5], "too few"),
    ],
)
def test_mistakes_end_in_one_line_before_training(table, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setattr(GeoWord2Vec, "train", None)
    said = call("compare", table, "--out", tmp_path / "out", *arguments)
    assert said.startswith("error: ")
    assert message in said
    assert not (tmp_path / "out").exists()


def test_explain_uses_the_design_of_the_run(table, tmp_path, capsys):
    texts = pd.read_csv(table)
    copies = texts[texts["region"] == "UK"].assign(region="US", author=lambda rows: rows["author"] + " again")
    pd.concat([texts, copies]).to_csv(table := tmp_path / "copied.csv")
    options = ["--seed", 7, "--strata", "decade", "--keep-copies"]
    assert call("compare", table, "US", "UK", "--out", tmp_path, *options, *QUICK) == 0
    corpus = Corpus.load(tmp_path / "corpus.npz")
    expected = repr(explain(corpus, "t0w0", "US", "UK", seed=7, strata="decade", keep_copies=True))
    assert expected != repr(explain(corpus, "t0w0", "US", "UK"))
    for regions in ([], ["UK", "US"], ["US"]):
        capsys.readouterr()
        assert call("explain", tmp_path, "t0w0", *regions) == 0
        assert capsys.readouterr().out == expected + "\n"
