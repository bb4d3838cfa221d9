"""The page is built around meanings and their senses."""

import re
from dataclasses import replace

import pytest
from corpora import topic_of
from reports import MARKUP, SCRIPT, copied, row_of, saved_rows, text_of, words

import gensim_geo as geo


def test_a_meaning_shows_its_senses_with_shares_and_sentences(open_page, two_regions):
    page = open_page(two_regions.path, f"#word={MARKUP}")
    row = row_of(page, MARKUP)
    assert {topic_of(word) for word in row["Sense that differs most"].split(", ")} == {0}
    assert (row["Share in A"], row[f"Share in {SCRIPT}"]) == ("100%", "0%")
    assert re.search(r"makes up 100% \(\d+–100\) of the uses in A, and 0% \(0–\d+\)", text_of(page, ".answer"))
    regions = [set(sense.locator("cite").all_text_contents()) for sense in page.locator(".senses li").all()]
    assert sorted(regions, key=min) == [{SCRIPT}, {"A"}]

    page.get_by_text("Shares as a table").click()
    expected = two_regions.senses.shares.loc[MARKUP, "share_high"].tolist()
    assert [float(row["Share, high"]) for row in saved_rows(page, ".senses")] == pytest.approx(expected, rel=1e-3)
    assert r"100\% (" in copied(page, page.locator("#exports").get_by_text("Copy LaTeX"))


def test_among_many_regions_the_senses_are_those_of_the_named_one(open_page, many_regions):
    page = open_page(many_regions.path, "#word=t0w0")
    row = row_of(page, "t0w0")
    assert (row["Region"], row["Share there"], row["Share elsewhere"]) == ("NY", "100%", "0%")
    assert re.search(r"of the uses in NY, and 0% \(0–\d+\) elsewhere", text_of(page, ".answer"))


def test_senses_show_without_a_test_of_usage(open_page, two_regions, tmp_path):
    geo.write_report(tmp_path / "report.html", two_regions.corpus, two_regions.frequency, senses=two_regions.senses)
    assert "makes up 100%" in text_of(open_page(tmp_path / "report.html", f"#word={MARKUP}"), ".answer")


def test_each_kind_has_its_list_and_a_confound_its_column(open_page, two_regions, tmp_path):
    table = two_regions.usage.table.copy()
    first = table.index[:4]
    table["significant"], table["kind"], table["phrase"] = table.index.isin(first), None, None
    table.loc[first, "kind"], table.loc[first[1:3], "phrase"] = ["meaning", "phrase", "name", "context"], ["a b", "C D"]
    table["holds"], table["q_within"] = table.index == first[1], 0.5
    usage = replace(two_regions.usage, table=table, setup=replace(two_regions.usage.setup, within=["decade"]))
    geo.write_report(tmp_path / "report.html", two_regions.corpus, usage)

    page = open_page(tmp_path / "report.html")
    assert text_of(page, "#lists").startswith("Meanings 1 Phrases 1 Names 1 Context 1 All findings 4")
    assert row_of(page, first[0])["Holds by decade"] == "no"
    page.click("[data-list=phrase]")
    assert [row_of(page, first[1])[title] for title in ("Phrase", "Holds by decade")] == ["a b", "yes"]
    page.check("#hide-names")
    page.click("[data-list=any]")
    assert words(page) == first.delete(2).tolist()
    assert "differed (1 of them also within each decade)" in text_of(page, "#methods-text")
