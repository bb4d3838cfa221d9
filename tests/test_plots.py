import io
from itertools import combinations

import pandas as pd
import pytest
from corpora import squares, topical
from matplotlib import pyplot

import gensim_geo as geo
from gensim_geo import InputError, plot
from gensim_geo.plot.square_map import us_squares

FORMULA, REGION = r"$\nosuchcommand$", r"_$\frac$"  # drawing these as formulas would raise


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def corpus():
    sentences = topical(
        {"A": 16, REGION: 16},
        labels=lambda a: {"time": 1900 + a["number"] % 2 * 10},
        moves=lambda a: {} if a["region"] == "A" else {"t0w0": 5},
    )
    return geo.Corpus(s._replace(words=[FORMULA if word == "t0w0" else word for word in s.words]) for s in sentences)


def test_every_plot_takes_its_axes_and_keeps_text_as_text(corpus, tmp_path):
    result, model = geo.null_model(corpus), geo.GeoWord2Vec(corpus, vector_size=16)
    drawings = [
        (plot.neighbourhoods, model, FORMULA),
        (plot.null_histogram, result, FORMULA),
        (plot.frequency_bars, corpus, [FORMULA]),
        (plot.pos_bars, geo.frequency_test(corpus, variants={FORMULA: [FORMULA, "t0w1"]}), FORMULA),
        (plot.dialect_matrix, geo.dialect_distances(corpus)),
        (plot.distance_over_time, geo.distance_over_time(corpus, period=10), FORMULA),
        (plot.effect_by_frequency, result),
        (
            lambda ax: plot.region_map(
                pd.Series({REGION: 1.0}), title=FORMULA, polygons=squares([REGION], tmp_path), ax=ax
            ),
        ),
    ]
    for draw, *arguments in drawings:
        figure, ax = pyplot.subplots()
        assert draw(*arguments, ax=ax) is ax
        with pyplot.rc_context({"svg.fonttype": "none"}):
            figure.savefig(picture := io.StringIO(), format="svg")
        assert FORMULA in picture.getvalue() or REGION in picture.getvalue()


def test_labels_do_not_collide(shifted_model):
    ax = plot.neighbourhoods(shifted_model, "t0w0")
    ax.figure.canvas.draw()
    boxes = [pyplot.Text.get_window_extent(text) for text in ax.texts]
    assert len(boxes) == 18
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_bars_have_the_real_rates():
    ax = plot.frequency_bars([(list("aaab"), "US"), (list("ab"), "UK")], ["a"], ["US", "UK"])
    assert [bar.get_width() for bar in ax.patches] == [750_000, 500_000]


def test_the_significant_map_shades_one_state(states_result):
    ax = plot.word_map(states_result, "t0w0", significant_only=True)
    brightness = {
        text.get_text(): sum(square.get_facecolor()[:3]) for text, square in zip(ax.texts, ax.patches, strict=True)
    }
    assert len(brightness) == 51
    assert brightness["NY"] < brightness["CA"] == brightness["TX"] < brightness["FL"]


def test_states_are_known_by_code_name_or_fips():
    assert {square.name: square.region for square in us_squares(["new york", "06", "TX", "56"]) if square.region} == {
        "NY": "new york",
        "CA": "06",
        "TX": "TX",
        "WY": "56",
    }
    with pytest.raises(InputError, match="polygons="):
        plot.region_map(pd.Series({"UK": 1.0}))
