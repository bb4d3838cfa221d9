"""With many regions, the row, the map and the table by region make one claim."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from corpora import squares
from reports import STATES, row_of, saved_rows, text_of, words
from scipy import stats

import gensim_geo as geo

LOOKS = """(regions) => Object.fromEntries(regions.map((region) => [
    region.ariaLabel.split(":")[0],
    {fill: getComputedStyle(region).fill, strength: Number(getComputedStyle(region).fillOpacity)}]))"""


def looks(page, signal):
    return page.locator(f".map.{signal} .region[role=img]:not(.untested)").evaluate_all(LOOKS)


def test_a_row_names_its_largest_significant_region_or_none(many_regions):
    assert many_regions.usage.table.loc[["t0w0", "t1w0"], "region"].tolist() == ["NY", "TX"]
    assert pd.isna(many_regions.frequency.significant.loc["gradual", "region"])
    uses = Counter((word, sentence.region) for sentence in many_regions.corpus for word in sentence.words)
    for result in (many_regions.usage, many_regions.frequency):
        assert set(result.by_region.index.unique("word")) == set(result.significant.index)
        assert all(uses[key] == count for key, count in result.by_region["count"].items())
        for word, row in result.significant.iterrows():
            differing = result.by_region.loc[word].query("significant")
            assert row["count_region"] == uses[word, row["standout"]]
            assert row["effect"] == pytest.approx(result.by_region.loc[(word, row["standout"]), "effect"], rel=1e-4)
            if len(differing):
                assert row["region"] == row["standout"] == differing["effect"].idxmax()
            else:
                assert pd.isna(row["region"])


def test_frequency_by_region_has_a_sign(many_regions):
    valley = many_regions.frequency.by_region.loc["valley"]
    assert valley.loc["CA", "log_ratio"] == pytest.approx(np.log2(0.9 / (0.15 * 6 / 7)), abs=0.3)
    assert valley.loc["FL", "log_ratio"] < -3


def test_the_top_of_the_list_is_corrected_for_its_own_length(many_regions):
    result = geo.frequency_test(many_regions.corpus, by_region=2)
    assert len(result.by_region.index.unique("word")) == 2 < len(result.significant)
    for _, rows in result.by_region.groupby("word"):
        expected = np.minimum(stats.false_discovery_control(rows["p"]) * len(result.table) / 2, 1)
        assert rows["q"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("label", [str, STATES.index])
def test_a_missing_region_survives_saving(many_regions, tmp_path, label):
    corpus = many_regions.corpus.with_regions(many_regions.corpus.column("region").renamed(label))
    result = geo.frequency_test(corpus, by_region=True)
    result.save(tmp_path / "result.npz")
    pd.testing.assert_frame_equal(geo.Result.load(tmp_path / "result.npz").table, result.table)
    assert result.table["region"].isna().any() and repr(result.table.loc["howdy", "region"]) == repr(label("TX"))


def test_more_and_less_have_their_own_colours_and_a_legend(open_page, many_regions):
    page = open_page(many_regions.path, "#list=frequency&word=valley")
    shades = looks(page, "frequency")
    assert shades["CA"]["fill"] != shades["FL"]["fill"] == shades["OH"]["fill"]
    assert "In CA: " in text_of(page, ".verdicts .frequency")
    assert {"← less than elsewhere", "more than elsewhere →"} <= set(page.locator(".legend text").all_text_contents())
    page.locator(".map.frequency").get_by_text("Values as a table").click()
    ratios = {row["Region"]: float(row["Log2 ratio"]) for row in saved_rows(page, ".map.frequency")}
    assert ratios == pytest.approx(many_regions.frequency.by_region.loc["valley", "log_ratio"].to_dict(), rel=1e-3)


def test_the_named_region_is_the_darkest_and_the_insignificant_are_muted(open_page, many_regions):
    for signal in ("usage", "frequency"):
        result = getattr(many_regions, signal)
        for word, row in result.significant.head(3).iterrows():
            page = open_page(many_regions.path, f"#list={signal}&word={word}")
            strengths = {region: look["strength"] for region, look in looks(page, signal).items()}
            strong = {region for region, strength in strengths.items() if strength > 0.2}
            assert strong == set(result.by_region.loc[word].query("significant").index)
            if strong:
                assert row_of(page, word)["Region"].split()[0] == max(strengths, key=strengths.get) == row["region"]
    page = open_page(many_regions.path, "#list=frequency&word=gradual")
    assert "No single region is significant on its own" in text_of(page, ".verdicts .frequency")
    assert [row_of(page, "gradual")[title] for title in ("Region", "Uses there")] == ["no single region", ""]


def test_a_word_opens_on_the_region_that_its_row_names(open_page, many_regions):
    uses = Counter(s.region for s in many_regions.corpus for word in s.words if word == "pacific")
    for address, region in (("#word=pacific", "CA"), ("#list=frequency&word=pacific", "HI")):
        page = open_page(many_regions.path, address)
        row = row_of(page, "pacific")
        assert (row["Region"].split()[0], row["Uses there"]) == (region, f"{uses[region]:,}")
        assert text_of(page, ".panel.colour-first h4").startswith(f"{region} {uses[region]:,} uses")
        assert page.locator(".panel.colour-first blockquote").count() > 0
        assert "In CA" in text_of(page, ".verdicts .usage") and "In HI" in text_of(page, ".verdicts .frequency")


def test_choosing_a_region_shows_its_words(open_page, many_regions):
    page = open_page(many_regions.path, "#list=any")
    page.select_option("#region", str(STATES.index("TX")))
    tables = pd.concat([result.by_region for result in many_regions.results])
    assert (
        {"t1w0", "howdy"} <= set(words(page)) == set(tables.query("significant and region == 'TX'").reset_index().word)
    )
    page.click("[data-list=frequency]")
    for word, region, direction in (("valley", "CA", "more"), ("truck", "FL", "less")):
        page.select_option("#region", str(STATES.index(region)))
        row = row_of(page, word)
        assert (row["Region"].split()[0], row["Rate there"].split()[1]) == (region, direction)


def test_map_values_come_by_touch_and_by_keys(open_page, many_regions):
    page = open_page(many_regions.path, "#list=frequency&word=valley", width=375)
    page.locator(".map.frequency [aria-label^='FL:']").tap()
    assert text_of(page, ".frequency .readout").startswith("FL: 0 uses")
    page.locator(".map.frequency figcaption button").focus()
    for key, region in (("Tab", "FL"), ("ArrowLeft", "TX"), ("ArrowLeft", "HI"), ("ArrowUp", "CA")):
        page.keyboard.press(key)
        assert text_of(page, ".frequency .readout").startswith(f"{region}: ")
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Values as a table"


def test_other_regions_keep_their_whole_names_or_get_polygons(open_page, many_regions, tmp_path):
    names = ["North East", "North West", "Northern Ireland", "Yorkshire and the Humber", *"WXYZ"]
    corpus = many_regions.corpus.merge_regions({name: [state] for name, state in zip(names, STATES, strict=True)})
    result = geo.frequency_test(corpus, by_region=True)
    geo.write_report(tmp_path / "names.html", corpus, result)
    page = open_page(tmp_path / "names.html", "#word=valley")
    assert " ".join(page.locator(".map .names text").all_text_contents()) == " ".join(result.sides)
    geo.write_report(tmp_path / "shapes.html", corpus, result, polygons=squares(names, tmp_path))
    page = open_page(tmp_path / "shapes.html", "#word=valley")
    lefts = [page.locator(f".map [aria-label^='{name}:']").bounding_box()["x"] for name in names]
    assert lefts == sorted(set(lefts))


def test_nothing_is_claimed_of_regions_that_were_not_tested(open_page, many_regions, tmp_path):
    geo.write_report(tmp_path / "report.html", many_regions.corpus, geo.frequency_test(many_regions.corpus))
    page = open_page(tmp_path / "report.html", "#word=howdy")
    assert row_of(page, "howdy")["Region"] == "furthest: TX"
    assert "The regions were not tested one by one" in text_of(page, ".verdicts")


def test_a_large_run_keeps_every_significant_region(open_page, many_regions, tmp_path, monkeypatch):
    monkeypatch.setattr("gensim_geo.report.signals.MOST_MAP_CELLS", 0)
    geo.write_report(tmp_path / "report.html", many_regions.corpus, many_regions.frequency)
    page = open_page(tmp_path / "report.html", "#region=TX&word=howdy")
    assert looks(page, "frequency")["TX"]["strength"] == 1
    assert "The CSV files have its figures" in page.get_attribute(".map [aria-label^='OH:']", "aria-label")
