import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gensim_geo as geo
from gensim_geo import Corpus, InputError, RegionSentence
from gensim_geo.cli import commands

TEXTS = {
    "Währung": "- He paid a {word}; she said “déjà vu, no. {number}”.",
    "weight": 'Add one {word} of "sugar", and {number} eggs.',
}


def pounds(word="Pound", seed=0, texts=TEXTS):
    random, sentences = np.random.default_rng(seed), []
    for author in range(24):
        region, money = ("UK", 0.9) if author % 2 else ("US", 0.2)
        for sense in random.choice(list(texts), 5, p=[money, 1 - money]):
            text = texts[sense].format(word=word, number="x" * (len(sentences) + 1))
            sentences.append(RegionSentence(text, region, f"author {author}"))
    return Corpus(sentences, tokenizer=geo.tokenize)


@pytest.fixture(scope="module")
def corpus():
    return pounds()


@pytest.fixture
def lines(corpus):
    lines = geo.concordance(corpus, "pound", lines=40)
    return lines.assign(sense=np.where(lines["left"].str.contains("paid"), *TEXTS))


def counted(found):
    return found.shares["uses"].droplevel("word").to_dict()


@pytest.mark.parametrize(
    ("encoding", "separator"),
    [("utf-8", ","), ("utf-8-sig", ";"), ("cp1252", ";"), ("utf-16", "\t"), ("xlsx", None)],
)
def test_a_file_as_excel_saves_it_gives_the_users_shares(corpus, lines, tmp_path, encoding, separator):
    expected, saved = lines.groupby(["sense", "region"]).size().to_dict(), lines.sample(frac=1, random_state=0)
    saved.loc[saved.index[saved["sense"] == "weight"][-1], "sense"] = "Weight "
    saved.loc[saved.index[:3], "left"] = "#NAME?"
    saved = saved.rename(columns={"sense": "Sense"}).assign(remark="")
    if separator:
        text = saved.to_csv(sep=separator, index=False, lineterminator="\r\n") + separator * 10 + "\r\n"
        (path := tmp_path / "lines.csv").write_bytes(text.encode(encoding))
    else:
        saved.to_excel(path := tmp_path / "lines.xlsx", index=False)
    found = geo.senses(corpus, coded=path)
    assert counted(found) == expected
    assert found.shares["share"]["pound", "weight", "US"] == expected["weight", "US"] / 40
    assert found.table["p"]["pound"] < 0.01


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "ascii"])
def test_another_script_survives_any_code_page(tmp_path, encoding):
    corpus = pounds("фунт", texts={"a": "Он дал {word} {number}.", "b": "Взять {word} сахара {number}."})
    lines = geo.concordance(corpus, "фунт")
    lines["sense"] = np.where(lines["left"].str.contains("дал"), "a", "b")
    (tmp_path / "lines.csv").write_bytes(lines.to_csv(sep=";", index=False).encode(encoding, "replace"))
    assert (
        counted(geo.senses(corpus, coded=tmp_path / "lines.csv")) == lines.groupby(["sense", "region"]).size().to_dict()
    )


def test_a_concordance_of_the_first_release_has_no_positions(corpus, lines):
    old = lines[["region", "left", "word", "right", "row", "sense"]]
    assert geo.senses(corpus, coded=old).shares.equals(geo.senses(corpus, coded=lines).shares)


def test_our_own_senses_read_back_give_the_same_answer(corpus):
    found = geo.senses(corpus, "pound", n_senses=2)
    for lines in (found.uses, found.concordance("pound", lines=1000)):
        again = geo.senses(corpus, coded=lines)
        pd.testing.assert_frame_equal(again.shares.sort_index(), found.shares.sort_index())
        assert again.table["p"].item() == pytest.approx(found.table["p"].item(), abs=1e-3)


def test_blank_and_repeated_lines_are_not_counted(corpus, lines):
    lines.loc[:9, "sense"] = None
    found = geo.senses(corpus, coded=pd.concat([lines, lines.tail(5)]))
    assert found.senses["uses"].sum() == 70
    assert "Left out 10 lines that have no sense." in found.notes


def test_mistakes_in_a_coded_file_are_named(corpus, lines):
    for changed, message in [
        (lines.drop(columns="sense"), "needs one each of the columns row, word, sense"),
        (lines.assign(sense=""), "no line of the concordance has a sense"),
        (lines.assign(row="many"), "line 2 of the concordance has 'many' for its row"),
        (lines.assign(row=lines["row"] + 1000), "not from this corpus"),
        (pd.concat([lines, lines.head(1).assign(sense="other")]), "lines 2, 82 of the concordance give the same use"),
    ]:
        with pytest.raises(InputError, match=message):
            geo.senses(corpus, coded=changed)
    same_places = {"a": "They lent a {word} to {number}.", "b": "We lost {word} after pound {number}."}
    for other in (pounds(seed=1), pounds("ounce"), pounds(texts=same_places)):
        with pytest.raises(InputError, match="not from this corpus"):
            geo.senses(other, coded=lines)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("lines.csv", b"", "needs one each of the columns"),
        ("lines.csv", b"row,word,sense\n1\n9999,pound,money,extra\n", "not from this corpus"),
        ("lines.xlsx", b"row,word,sense", "cannot read .* as a workbook"),
    ],
)
def test_a_broken_file_is_refused(corpus, tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        geo.senses(corpus, coded=tmp_path / name)


def test_from_a_run_to_a_corrected_table(shifted, shifted_result, tmp_path):
    def run(*arguments):
        outcome = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
        assert outcome.exit_code == 0, outcome.output
        return outcome.output

    shifted.save(tmp_path / "corpus.npz")
    shifted_result.save(tmp_path / "usage.npz")
    shown = run("senses", tmp_path, "t0w0", "--rename", "1=home", "--out", tmp_path / "ours", "-q")
    assert "home: A " in shown and "[t0w0]" in shown
    assert {path.name for path in (tmp_path / "ours").glob("[!.]*")} == {"senses.csv", "uses.csv", "senses.png"}

    run("concordance", tmp_path, "t0w0", "--out", tmp_path / "lines.csv", "--lines", 20)
    lines = pd.read_csv(tmp_path / "lines.csv")
    assert lines.groupby("region")["sense"].nunique().tolist() == [1, 1] and lines["sense"].nunique() == 2
    lines.loc[:4, "sense"] = 3
    lines.to_csv(tmp_path / "lines.csv", index=False)
    shown = run(
        "senses", tmp_path, "--coded", tmp_path / "lines.csv", "--out", tmp_path / "ours", "--no-examples", "-q"
    )
    assert "3: A 25%" in shown and "[t0w0]" not in shown
    assert "example" not in pd.read_csv(tmp_path / "ours/senses.csv") and not (tmp_path / "ours/uses.csv").exists()
