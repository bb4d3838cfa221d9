"""Taking things out of the page, and using it by link, keyboard, phone and printer."""

import re
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from reports import FORMULA, MARKUP, SCRIPT, copied, saved, saved_rows, text_of, words

SVG = "{http://www.w3.org/2000/svg}"
FOCUS_IS_IN_VIEW = """() => {
    const box = document.activeElement.getBoundingClientRect();
    return document.activeElement.contains(document.elementFromPoint(box.left + 4, box.top + 4)); }"""


def test_the_filtered_table_is_saved_whole_and_formulas_stay_text(open_page, two_regions):
    page, table = open_page(two_regions.path, "#list=frequency&region=A&names=hide"), two_regions.frequency.significant
    rows = {row["Word"]: row for row in saved_rows(page)}
    assert rows.keys() == set(table.query("score > 0").index) - {"England", FORMULA} | {f"'{FORMULA}"}
    assert int(rows["lorry"]["Uses in A"]) == 400
    assert float(rows["lorry"]["Effect, low"]) == pytest.approx(table.loc["lorry", "effect_low"], rel=1e-3)
    page.click("[data-list=all]")
    assert len(saved_rows(page)) > 300 > len(words(page))


def test_the_table_is_copied_for_word_and_latex(open_page, two_regions):
    page = open_page(two_regions.path, "#list=any")
    for_word = page.locator("#exports").get_by_text("Copy for Word")
    rich, plain = copied(page, for_word, "text/html"), copied(page, for_word)
    assert "&lt;img/src=x&gt;</td>" in rich and "<script" not in rich and f">\u2060{FORMULA}<" in rich
    assert [line.split("\t")[0] for line in plain.splitlines()[1:]] == [
        f"'{word}" if word == FORMULA else word for word in words(page)
    ]
    latex = copied(page, page.locator("#exports").get_by_text("Copy LaTeX")).splitlines()
    assert re.fullmatch(r"\\begin\{tabular\}\{llr+\}", latex[0]) and latex[-1] == r"\end{tabular}"
    assert latex[4].startswith(r"\textless{}img/src=x\textgreater{} & ")
    assert {line.count("&") for line in latex if line.endswith(r"\\")} == {plain.splitlines()[0].count("\t")}
    assert page.evaluate(r"latexText('50% of $x_1 & #2 \\{y}')") == r"50\% of \$x\_1 \& \#2 \textbackslash{}\{y\}"


@pytest.mark.parametrize(("run", "word", "figures"), [("two_regions", MARKUP, 4), ("many_regions", "pacific", 6)])
def test_every_figure_is_saved_as_a_light_picture_that_stands_alone(open_page, request, run, word, figures):
    page = open_page(request.getfixturevalue(run).path, f"#word={word}", color_scheme="dark")
    assert page.locator("svg").count() == page.get_by_text("Save SVG").count() >= figures
    for button in page.get_by_text("Save SVG").all():
        picture = ElementTree.fromstring(text := saved(page, button))
        assert picture.find(f"{SVG}rect").get("fill") == "rgb(255, 255, 255)"
        assert picture.find(f"{SVG}text").text.startswith(f"{word}: ")
        assert all(node.get("fill").startswith("rgb(") for node in picture.iter(f"{SVG}text"))
        assert "var(" not in text and SCRIPT not in text


def test_a_link_survives_reload_and_back(open_page, many_regions):
    page = open_page(many_regions.path)
    start = words(page)
    page.click("[data-list=frequency]")
    page.select_option("#region", index=6)
    page.get_by_role("button", name="howdy").click()
    assert page.url.endswith("region=TX&word=howdy")
    link = copied(page, page.get_by_text("Copy link"))
    page.reload()
    assert text_of(page, "#status").startswith("Frequency in TX") and page.locator(".detail").is_visible()
    page.locator("#search").press_sequentially("val")
    assert words(page) == ["valley"]
    for _ in range(2):
        page.go_back()
    page.locator("[aria-expanded=false]:text-is('howdy')").wait_for()
    for _ in range(2):
        page.go_back()
    page.locator(f"tr.word button:text-is('{start[0]}')").wait_for()
    assert words(page) == start
    assert link == f"{many_regions.path.as_uri()}#word=howdy"


@pytest.mark.parametrize("address", ["#word=T9W24", "#list=all&sort=Word&word=t9w24", "#list=frequency&word=t9w24"])
def test_a_link_reaches_a_word_that_is_unlisted_or_far_down(open_page, two_regions, address):
    page = open_page(two_regions.path, address)
    assert page.locator(":focus").inner_text() == "t9w24" and page.evaluate(FOCUS_IS_IN_VIEW)
    assert page.locator(".detail").count() == 1


def test_focus_follows_show_more_and_stays_clear_of_the_header(open_page, two_regions):
    page = open_page(two_regions.path, "#list=all", height=400)
    shown = len(words(page))
    page.press("#more", "Enter")
    assert page.locator(":focus").inner_text() == words(page)[shown]
    for _ in range(15):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(FOCUS_IS_IN_VIEW)


@pytest.mark.parametrize(("run", "word"), [("two_regions", MARKUP), ("many_regions", "pacific")])
def test_a_phone_has_the_search_at_once_and_never_scrolls_sideways(open_page, request, run, word):
    page = open_page(request.getfixturevalue(run).path, width=320, height=568)
    box = page.locator("#search").bounding_box()
    assert box["y"] + box["height"] < 568
    for button in page.locator("#lists button").all():
        button.click()
        if words(page):
            page.locator("tr.word").first.click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_theme_follows_the_system_until_one_is_picked(open_page, two_regions):
    page = open_page(two_regions.path, color_scheme="dark")

    def brightness():
        return sum(
            map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.documentElement).backgroundColor")))
        )

    assert brightness() < 100
    page.click("#theme")
    page.reload()
    assert brightness() == 3 * 255


def test_print_is_light_and_has_the_whole_list_without_controls(open_page, two_regions):
    page = open_page(two_regions.path, f"#list=all&word={MARKUP}", color_scheme="dark")
    shown = len(words(page))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert len(words(page)) > 300 and page.locator("svg").first.is_visible()
    assert page.locator("input:visible, select:visible, .tool:visible, #lists:visible").count() == 0
    assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(255, 255, 255)"
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert len(words(page)) == shown


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 375)])
@pytest.mark.parametrize(("run", "word"), [("two_regions", MARKUP), ("many_regions", "pacific")])
def test_axe_finds_no_barrier(open_page, request, run, word, theme, width):
    page = open_page(request.getfixturevalue(run).path, f"#word={word}", width=width, color_scheme=theme)
    for summary in page.locator(".values summary").all():
        summary.click()
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()
