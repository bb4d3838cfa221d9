"""What the page says of two regions, in Chromium."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from corpora import topical
from reports import MARKUP, SCRIPT, copied, row_of, text_of, words

import gensim_geo as geo
from gensim_geo.report import signals, untested


def test_lists_sort_and_search(open_page, two_regions):
    page, usage = open_page(two_regions.path), two_regions.usage
    assert words(page)[0] == MARKUP
    page.click("[data-list=frequency]")
    assert words(page) == two_regions.frequency.significant.index.tolist()
    assert (row_of(page, "lorry")["More in"], row_of(page, "truck")["More in"]) == ("A", SCRIPT)
    page.select_option("#region", label=f"More in {SCRIPT}")
    assert "truck" in words(page) and "lorry" not in words(page)

    page.click("[data-list=all]")
    page.get_by_role("button", name="Uses in A").click()
    assert row_of(page, words(page)[0])["Uses in A"] == "400"
    page.get_by_role("button", name="Uses in A").click()
    assert row_of(page, words(page)[0])["Uses in A"] == "0"
    page.fill("#search", "T3W1")
    assert words(page)[0] == "t3w1"
    assert set(words(page)) == {word for word in usage.table.index if "t3w1" in word}


def test_a_word_opens_by_mouse_and_keyboard_and_text_stays_text(open_page, two_regions):
    page = open_page(two_regions.path)
    assert SCRIPT in page.inner_text("h1")
    page.locator("tr.word td").first.click()
    assert page.locator(".panels mark").all_text_contents() == [MARKUP] * 6
    assert re.search(r"Similar words:? ?t5w", text_of(page, ".panel.colour-second"))
    assert page.locator("img").count() == 0
    page.locator("#words > thead button").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(".detail").count() == 0
    page.keyboard.press("Space")
    assert page.locator(".detail").is_visible()


def test_a_search_gives_the_true_reason_for_a_missing_word(open_page, two_regions):
    page = open_page(two_regions.path, "#list=frequency&names=hide")
    assert "I've" in words(page) and "England" not in words(page)
    for word, reason in {
        "Faucet": "“Faucet” (7 uses) was not tested: it has fewer than 50 uses.",
        "kowalczyk": "(1 use) was not tested",
        "smartphone": "“smartphone” does not occur",
        "t9w24": "“t9w24” was tested, and no difference was shown.",
        "555-0100": "no record of rare numbers",
        "england": "“England” differs in frequency, but is hidden as a name.",
    }.items():
        page.fill("#search", word)
        assert reason in text_of(page, "#status")
    page.get_by_role("button", name="Show names").click()
    page.get_by_role("button", name="England").click()
    assert "Usage: not tested, as fewer than 3 authors use it on one side" in text_of(page, ".verdicts")


def test_a_search_is_truthful_where_the_page_has_no_room(open_page, two_regions, tmp_path, monkeypatch):
    corpus, chosen = two_regions.corpus, ["lorry", "I've", "@secret_handle", "England"]
    geo.write_report(tmp_path / "chosen.html", corpus, geo.frequency_test(corpus, "A", words=chosen))
    assert "not among the words chosen" in text_of(open_page(tmp_path / "chosen.html", "#word=truck"), "#status")
    monkeypatch.setattr(signals, "MOST_ROWS", 1)
    monkeypatch.setattr(untested, "MOST_WORDS", 100)
    monkeypatch.setattr(untested, "UNRECORDED", "@")
    geo.write_report(tmp_path / "cut.html", corpus, two_regions.frequency)
    unlisted = two_regions.frequency.table.query("not significant").filter(like="count_").sum(axis=1).nlargest(2)
    page = open_page(tmp_path / "cut.html", f"#search={unlisted.index[1]}")
    assert "was tested, and no difference was shown. Its figures are in the CSV" in text_of(page, "#status")
    page.fill("#search", "faucet")
    assert "if it occurs at all, it has at most" in text_of(page, "#status")


def test_every_frequency_finding_has_sentences(open_page, two_regions, tmp_path, monkeypatch):
    for limit in ("MOST_CONTRASTS", "MOST_NEIGHBOURHOODS", "MOST_RANDOM_LINES"):
        monkeypatch.setattr(f"gensim_geo.report.evidence.{limit}", 1)
    geo.write_report(tmp_path / "report.html", two_regions.corpus, two_regions.usage, two_regions.frequency)
    page = open_page(tmp_path / "report.html", "#list=frequency")
    for word in two_regions.frequency.significant.index:
        page.get_by_role("button", name=word, exact=True).click()
    marks = Counter(page.locator(".panels mark").all_text_contents())
    assert marks.keys() == set(two_regions.frequency.significant.index)


def test_variants_have_their_list_and_shares(open_page, two_regions):
    page = open_page(two_regions.path, "#word=lorry/truck")
    assert words(page) == ["lorry/truck", "t9w0/t9w1"]
    assert list(row_of(page, "lorry/truck").values())[1:4] == ["lorry", "100%", "0%"]
    assert f"lorry A 100%, {SCRIPT} 0%" in page.get_attribute(".shares svg", "aria-label")
    assert page.locator(".panels mark").all_text_contents() == ["lorry", "lorry", "truck", "truck"]


def test_tags_and_the_histogram_are_explained(open_page, tmp_path):
    rows = [(f"the_DT lift_{'NN' if author % 2 else 'VB'}", "AB"[author % 2], author) for author in range(16)]
    corpus = geo.read_corpus(pd.DataFrame(rows * 5, columns=["text", "region", "author"]), tagged="_")
    geo.write_report(tmp_path / "report.html", corpus, geo.pos_test(corpus, confidence=0.9))
    page = open_page(tmp_path / "report.html", "#word=lift")
    assert "NN (noun, singular or mass) A 0%, B 100%" in page.get_attribute(".shares svg", "aria-label")
    labels = page.locator(".null text").all_text_contents()
    assert {"middle 90% of shuffles", "number of shuffles", "regions further apart → (test statistic)"} <= set(labels)


def test_no_findings_are_explained(open_page, tmp_path):
    corpus = topical({"A": 4, "B": 4}, texts=400)
    geo.write_report(tmp_path / "report.html", corpus, geo.null_model(corpus))
    page = open_page(tmp_path / "report.html")
    assert "does not show that the regions are alike" in page.inner_text(".no-findings")
    page.locator("tr.word").first.click()
    assert "Usage: no difference shown" in text_of(page, ".verdicts")


def test_a_page_without_examples_neither_has_nor_mentions_them(open_page, two_regions, tmp_path):
    corpus, senses = two_regions.corpus, two_regions.senses
    geo.write_report(tmp_path / "report.html", corpus, *two_regions.results, senses=senses, examples=False)
    with_text, without = two_regions.path.read_text("utf-8"), (tmp_path / "report.html").read_text("utf-8")
    assert re.search(r"t5w\d+ t5w", with_text) and not re.search(r"w\d+ t\d", without)
    assert [word for word in ("secret", "faucet") if word in without] == [] and "secret" not in with_text
    page = open_page(tmp_path / "report.html", f"#list=any&word={MARKUP}&word=lorry")
    assert page.locator(".detail").count() == 2
    assert not re.search("example|sentence", page.inner_text("body"), re.IGNORECASE)
    for word, reason in (("faucet", "(7 uses)"), ("kowalczyk", "if it occurs at all, it has at most 4 uses")):
        page.fill("#search", word)
        assert reason in text_of(page, "#status")


def test_the_methods_have_this_runs_numbers(open_page, two_regions):
    page, (_, corpus, usage, frequency, *_) = open_page(two_regions.path), two_regions
    paragraph = copied(page, page.get_by_text("Copy the paragraph"))
    tokens = sum(len(sentence.words) for sentence in corpus if sentence.region == "A")
    assert paragraph.startswith(f"We compared A ({tokens:,} tokens, 20 authors) with {SCRIPT} (")
    assert "\n" not in paragraph and "at 5%" in paragraph and "at least 50 uses" in paragraph
    for result in (usage, frequency):
        assert f"{len(result.significant)} of {len(result.table)} words tested differed" in paragraph


def test_a_report_from_python_gives_calls_that_repeat_it(open_page, two_regions, tmp_path):
    corpus = two_regions.corpus
    first = geo.frequency_test(corpus, SCRIPT, "A", min_count=200, fdr=0.1, seed=3)
    sets = geo.frequency_test(corpus, SCRIPT, "A", variants=[["lorry", "truck"]])
    geo.write_report(tmp_path / "report.html", corpus, first, sets)
    page, names = open_page(tmp_path / "report.html"), {"corpus": corpus}
    exec(copied(page, page.get_by_text("Copy the code")), names)
    pd.testing.assert_frame_equal(names["frequency"].table, first.table)
    assert names["variants"].table.index.tolist() == ["lorry/truck"]


def test_a_result_in_format_1_has_a_page(open_page, tmp_path):
    saved = Path(__file__).parent / "saved"
    corpus, result = geo.Corpus.load(saved / "corpus-1.npz"), geo.Result.load(saved / "result-1.npz")
    geo.write_report(tmp_path / "report.html", corpus, result)
    page = open_page(tmp_path / "report.html", "#word=lift")
    assert page.locator(".map .region[role=img]").count() == 3


def test_results_that_do_not_belong_together_are_refused(two_regions, many_regions, tmp_path):
    corpus, usage = two_regions.corpus, two_regions.usage
    for results, cause in (
        ((), "one result"),
        ((usage, usage), "one result"),
        ((usage, many_regions.frequency), "same"),
    ):
        with pytest.raises(geo.InputError, match=cause):
            geo.write_report(tmp_path / "report.html", corpus, *results)
    with pytest.raises(geo.InputError, match="corpus that was tested"):
        geo.write_report(tmp_path / "report.html", geo.Corpus([(["a"], "A"), (["b"], SCRIPT)]), usage)


def test_retraining_has_a_page_in_its_own_terms(open_page, tmp_path):
    corpus = topical({"A": 4, "B": 4, "C": 4}, texts=100, words=5)
    model = geo.GeoWord2Vec(corpus, vector_size=8, epochs=1, workers=1)
    result = geo.null_model(corpus, model=model, method="retrain", n_permutations=3, confidence=0.5, workers=1)
    geo.write_report(tmp_path / "report.html", corpus, result, model=model)
    page = open_page(tmp_path / "report.html", f"#word={result.table['p'].idxmin()}")
    assert "3 regions further apart → (cosine distance)" in page.locator(".null text").all_text_contents()
    assert "in 3 models retrained" in page.inner_text("#methods-text")


def test_one_authors_many_uses_do_not_turn_a_finding_round(open_page, tmp_path):
    uses = {"A": [20] * 20, "B": [5000] + [1] * 19}
    rows = [(["will"] * n + ["so"] * 2000, side, f"{side}{i}") for side in uses for i, n in enumerate(uses[side])]
    corpus = geo.Corpus(geo.RegionSentence(*row) for row in rows)
    result = geo.frequency_test(corpus, keep_copies=True)
    assert result.table.loc["will", "score"] < 0 < result.table.loc["will", "log_ratio"]
    geo.write_report(tmp_path / "report.html", corpus, result)
    assert row_of(open_page(tmp_path / "report.html"), "will")["More in"] == "A"


def test_the_command_is_shown_and_copied_as_one_line(open_page, two_regions, tmp_path):
    line = "gensim-geo compare CORPUS 'A & <b>' --out OUT " + "--where 'name!=VALUE' " * 8 + "--min-count 7"
    geo.write_report(tmp_path / "report.html", two_regions.corpus, two_regions.variants, command=line)
    page = open_page(tmp_path / "report.html")
    assert copied(page, page.get_by_text("Copy the command")) == line
