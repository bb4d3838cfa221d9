import csv

import pandas as pd
import pytest
from corpora import squares, topical

import gensim_geo as geo
from gensim_geo.support.csv_export import write_csv

SCRIPT, WORD = "</script><script>alert(1)</script>", "<img/src=x>"


@pytest.fixture(scope="module")
def run(shifted):
    def rewrite(sentence):
        words = [{"t0w0": WORD, "t1w0": "Paris"}.get(word, word) for word in sentence.words]
        return sentence._replace(
            words=[*words, "@secret_handle"],
            region=sentence.region.replace("B", SCRIPT),
            author=f"secret_{sentence.author}",
        )

    corpus = geo.Corpus(map(rewrite, shifted))
    model = geo.GeoWord2Vec(corpus, vector_size=16)
    return corpus, model, [geo.null_model(corpus, "A", model=model), geo.frequency_test(corpus, "A")]


@pytest.fixture
def open_page(browser, tmp_path):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("dialog", trouble.append)
    page.on("request", lambda request: request.url.endswith("report.html") or trouble.append(request.url))

    def visit(*arguments, **options):
        geo.write_report(tmp_path / "report.html", *arguments, **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield visit
    page.close()
    assert trouble == []


def words(page):
    return page.locator("tr.word button").all_text_contents()


def test_search_sort_and_filter(open_page, run):
    corpus, _, (usage, frequency) = run
    page = open_page(corpus, usage, frequency)
    assert words(page) == usage.significant.index.tolist()
    page.select_option("#signal", "all")
    page.get_by_role("button", name="Uses in A").click()
    assert words(page)[:2] == ["<user>", usage.table["count_A"].nlargest(2).index[1]]
    page.get_by_role("button", name="Uses in A").click()
    assert usage.table.loc[words(page)[0], "count_A"] == usage.table["count_A"].min()
    page.click("#more")
    assert len(words(page)) == 301
    page.fill("#search", "PARI")
    assert words(page) == ["Paris"]
    page.check("#hide-names")
    assert words(page) == []


def test_a_word_opens_by_mouse_and_keyboard_and_text_stays_text(open_page, run):
    corpus, model, results = run
    page = open_page(corpus, *results, model=model)
    assert SCRIPT in page.inner_text("h1")
    page.locator("tr.word td").nth(1).click()
    assert page.locator(".detail mark").all_text_contents() == [WORD] * 6
    assert page.locator(".detail svg.null").count() == 2
    assert "Most similar words\n\nt5w" in page.inner_text(".detail section.side-1")
    assert page.locator("img").count() == 0
    page.locator("thead button").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(".detail").count() == 0
    page.keyboard.press("Space")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator(".detail").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_many_regions_get_a_map(open_page, states, states_result, tmp_path):
    for options, shapes in (({}, 51), ({"polygons": squares(states.regions, tmp_path)}, 6)):
        page = open_page(states, states_result, **options)
        page.locator("tr.word").first.click()
        assert page.locator(".map path").count() == shapes
        assert page.locator(".map g:has([stroke='#d55e00']) title").text_content().startswith("NY:")


def test_tags_are_shown(open_page):
    rows = [(f"the_DT lift_{'NN' if author % 2 else 'VB'}", "AB"[author % 2], author) for author in range(16)]
    corpus = geo.read_corpus(pd.DataFrame(rows * 5, columns=["text", "region", "author"]), tagged="_")
    page = open_page(corpus, geo.pos_test(corpus))
    page.locator("tr.word").first.click()
    assert "NN, B 100%" in " ".join(page.inner_text(".detail").split())


def test_no_findings_are_explained(open_page):
    corpus = topical({"A": 4, "B": 4}, texts=400)
    page = open_page(corpus, geo.null_model(corpus))
    assert "does not show that the regions are alike" in page.inner_text(".no-findings")
    assert len(words(page)) == 100


def test_the_file_has_no_authors_or_handles_and_can_omit_sentences(run, tmp_path):
    corpus, model, results = run
    for examples in (True, False):
        geo.write_report(tmp_path / "report.html", corpus, *results, model=model, examples=examples)
        page = (tmp_path / "report.html").read_text()
        assert "secret" not in page
        assert (" t5w" in page) == examples
        assert "seed=1" in page


def test_formulas_stay_text_in_csv(tmp_path):
    write_csv(
        pd.DataFrame({"=a": [-1.5, 2], "region": ["+x", "ok"]}, pd.Index(["=1+1", "@sum"], name="word")),
        tmp_path / "a.csv",
    )
    with (tmp_path / "a.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["word", "'=a", "region"], ["'=1+1", "-1.5", "'+x"], ["'@sum", "2", "ok"]]
