"""A run's folder under signals, and under Windows's rule that an open or mapped file cannot be moved."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pandas as pd
import psutil
import pytest
from corpora import topical_sentences, write_table
from test_cli import QUICK, call, contents

from gensim_geo import Corpus, InputError, read_corpus
from gensim_geo.cli import comparison, main
from gensim_geo.cli.run_folder import OutputFolder
from gensim_geo.support.csv_export import write_csv

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it sends signals and reads the memory map")

# A command that writes as compare does, and waits in the middle of a file.
WRITER = """
import signal
import sys
from pathlib import Path
from gensim_geo.cli import commands, main
from gensim_geo.cli.run_folder import OutputFolder
from gensim_geo.support.drafts import replacing

@commands.command()
def write():
    with OutputFolder(Path("."), ["corpus.npz"]).writing() as draft, replacing(draft / "corpus.npz") as file:
        with replacing("saved.npz") as other:
            for each in (file, other):
                each.write(b"the secret text")
                each.flush()
            print("waiting", flush=True)
            sys.stdin.read()

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
main(["write"])
"""


@pytest.fixture
def writer(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER], cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline().strip() == b"waiting"
        yield process


def copies(folder):
    return sum(path.is_file() and b"secret" in path.read_bytes() for path in folder.rglob("*"))


def rerun(folder):
    OutputFolder(folder, ["corpus.npz"])
    write_csv(pd.DataFrame({"a": [1]}), folder / "other.csv")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stopped_run_leaves_nothing(writer, tmp_path, name):
    number = getattr(signal, name)
    assert copies(tmp_path) == 2
    writer.send_signal(number)
    assert writer.wait(60) == 128 + number
    assert list(tmp_path.iterdir()) == []


def test_a_rerun_clears_what_a_killed_run_left(writer, tmp_path):
    writer.kill()
    writer.wait()
    assert copies(tmp_path) == 2
    rerun(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["other.csv"]


def test_a_live_run_keeps_its_files(writer, tmp_path):
    rerun(tmp_path)
    writer.stdin.close()
    assert writer.wait() == 0
    assert (tmp_path / "corpus.npz").read_text() == (tmp_path / "saved.npz").read_text() == "the secret text"


def test_drafts_of_the_first_version_go_and_the_users_folders_stay(tmp_path):
    for path in ("unfinished-a1b2_c3d/corpus.npz", "unfinished-chapters/one.txt", "unfinished-run/corpus.npz"):
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text("text")
    OutputFolder(tmp_path, ["corpus.npz"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["unfinished-chapters", "unfinished-run"]


@pytest.fixture
def open_elsewhere(monkeypatch):
    """Windows, emulated: these paths, and those that this process has mapped, can be neither moved nor replaced."""
    paths, replace = set(), os.replace

    def as_on_windows(source, target):
        held = paths | {Path(mapped.path) for mapped in psutil.Process().memory_maps()}
        if held & {Path(source).resolve(), Path(target).resolve()}:
            raise PermissionError(13, "The file is being used by another process")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    return paths


def write_run(folder, text, meanwhile=lambda: None):
    with OutputFolder(folder, ["a.csv", "words.csv", "z.csv"]).writing() as draft:
        for name in ("a.csv", "words.csv", "z.csv"):
            (draft / name).write_text(text)
        meanwhile()


def test_a_table_open_in_excel_stops_a_rerun_at_once(tmp_path, open_elsewhere):
    write_run(tmp_path, "old")
    open_elsewhere.add(tmp_path / "words.csv")
    with pytest.raises(InputError, match=r"words\.csv\. If another program, such as Excel, has it open"):
        write_run(tmp_path, "new", pytest.fail)


@pytest.mark.parametrize("too_late_to_notice", [False, True])
def test_a_table_opened_during_a_rerun_leaves_both_runs_whole(
    tmp_path, open_elsewhere, monkeypatch, too_late_to_notice
):
    write_run(tmp_path, "old")
    before = contents(tmp_path)
    if too_late_to_notice:
        monkeypatch.setattr(OutputFolder, "_check_replaceable", lambda self: None)
    with pytest.raises(InputError, match="This run's files are in"):
        write_run(tmp_path, "new", lambda: open_elsewhere.add(tmp_path / "words.csv"))
    (kept,) = tmp_path.glob("finished-*")
    assert contents(kept) == dict.fromkeys(["a.csv", "words.csv", "z.csv"], b"new")
    assert {name: (tmp_path / name).read_bytes() for name in before} == before
    open_elsewhere.clear()
    write_run(tmp_path, "newer")
    assert kept.is_dir()


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_table(topical_sentences({"US": 8, "UK": 8}), tmp_path_factory.mktemp("input") / "texts.csv")


@pytest.mark.parametrize("in_place", [True, False])
def test_a_run_can_replace_the_corpus_and_the_tags_that_it_read(table, tmp_path, open_elsewhere, in_place):
    corpus = read_corpus(table)
    corpus.contents.tags["a tagger"] = read_corpus(table, tagged="w").contents.tags["given"]
    with OutputFolder(tmp_path, comparison.FILES).writing() as draft:
        corpus.save(draft / "corpus.npz")  # not compressed, as in format 1, so it can be mapped
    assert call("compare", tmp_path if in_place else table, "--out", tmp_path, *QUICK) == 0
    assert list(Corpus.load(tmp_path / "corpus.npz").contents.tags) == ["a tagger"]


def test_a_quoted_pattern_stays_one_argument_on_windows(table, tmp_path, monkeypatch, capsys):
    for region, rows in pd.read_csv(table).groupby("region"):
        rows.to_csv(tmp_path / f"{region}.csv", index=False)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["gensim-geo", "inspect", str(tmp_path / "*.csv")])
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    assert "3,200 texts" in capsys.readouterr().out


def test_tables_tell_excel_their_encoding(tmp_path):
    write_csv(pd.DataFrame({"word": ["café"]}), tmp_path / "words.csv")
    assert (tmp_path / "words.csv").read_bytes() == b"\xef\xbb\xbfword\r\ncaf\xc3\xa9\r\n"
    assert pd.read_csv(tmp_path / "words.csv")["word"].tolist() == ["café"]
