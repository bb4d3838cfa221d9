"""The line in the report that repeats a run, and the order in which compare does its work."""

import html
import os
import re
import shlex
import sys

import pandas as pd
import pytest
from corpora import topical_sentences, write_table
from test_cli import QUICK, call

from gensim_geo import GeoWord2Vec, Result, cosine_scores
from gensim_geo.cli import commands, comparison
from gensim_geo.cli.command_line import command_line


def line_for(*arguments):
    return command_line(commands.commands["compare"].make_context("compare", list(map(str, arguments))))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    sentences = topical_sentences({"US": 12, "UK": 12}, moves=lambda a: {"t0w0": 5} if a["region"] == "UK" else {})
    return write_table(sentences, tmp_path_factory.mktemp("input") / "texts.csv")


def test_private_values_become_placeholders(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("a,b")
    files = [part for flag in ("--words", "--variants", "--metadata", "--pos") for part in (flag, secret)]
    others = ["--where", "name!=secret", "--where", "id>=1987", "--sheet", "secret", "--checkpoint", "secret", "-q"]
    line = line_for(secret, "New York", "--out", secret, *files, *others, "--min-count", 7, "--no-examples")
    assert "secret" not in line
    assert line.startswith("gensim-geo compare CORPUS 'New York' --out OUT ")
    for part in ("--where 'name!=VALUE' --where 'id>=VALUE'", "--words WORDS", "--min-count 7", "--no-examples"):
        assert part in line


def test_the_line_in_the_report_gives_the_same_tables(table, tmp_path):
    options = ["--where", "author!=UK3", "--seed", 4, "--fdr", 0.1, "--keep-copies", "--workers", 1, *QUICK]
    assert call("compare", table, "UK", "--out", tmp_path / "first", *options) == 0
    page = (tmp_path / "first" / "report.html").read_text("utf-8")
    assert "UK3" not in page
    line = html.unescape(re.search(r'<pre id="command"[^>]*>(.*?)</pre>', page)[1])
    filled = {"CORPUS": table, "OUT": tmp_path / "again", "author!=VALUE": "author!=UK3"}
    assert call(*(filled.get(word, word) for word in shlex.split(line)[1:])) == 0
    for name in ("words.csv", "frequency.csv", "signals.csv"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / "first" / name).read_bytes()


def test_the_list_is_shown_before_the_other_tests_and_the_training(table, tmp_path, monkeypatch, capsys):
    def stop(*arguments, **options):
        raise OSError("stopped")

    monkeypatch.setattr(comparison, "compare_frequency", stop)
    assert call("compare", table, "--out", tmp_path) == "error: stopped"
    shown = capsys.readouterr()
    assert "t0w0" in shown.out
    assert "Training" not in shown.err


@pytest.mark.parametrize(("flags", "expected"), [([], (0, 5, 64, 5)), (["--paper-settings"], (1, 0, 200, 10))])
def test_one_flag_gives_the_papers_model(table, tmp_path, flags, expected):
    assert call("compare", table, "US", "UK", "--out", tmp_path, "--epochs", 1, *flags) == 0
    model = GeoWord2Vec.load(tmp_path / "model.npz")
    assert (model.hs, model.negative, model.vector_size, model.window) == expected
    scores = Result.load(tmp_path / "usage.npz").table["score"]
    pd.testing.assert_series_equal(scores, cosine_scores(model, "US", "UK")[scores.index], check_dtype=False, atol=1e-5)


def test_the_files_are_written_even_if_nobody_reads_the_list(table, tmp_path, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert call("compare", table, "--out", tmp_path, *QUICK) == 0
    assert (tmp_path / "report.html").is_file()


@pytest.mark.parametrize("flag", ["--author", "--phrases", "--where", "--seed"])
def test_a_flag_without_its_value_is_refused(table, capsys, tmp_path, flag):
    assert call("compare", table, "--out", tmp_path, flag) == 2
    assert f"'{flag}' requires an argument" in capsys.readouterr().err
