import inspect
import json
import pydoc
from pathlib import Path

import numpy as np
import pytest
from corpora import topical_sentences

import gensim_geo as geo
from gensim_geo.significance.design.design import Imbalance
from gensim_geo.significance.options import OptionKeywords


@pytest.mark.parametrize("test", [geo.null_model, geo.frequency_test, geo.pos_test])
def test_help_shows_every_option_with_its_default(test):
    shown = pydoc.render_doc(test)
    assert "fdr: float = 0.05" in shown
    assert all(f"{name}: " in shown for name in inspect.signature(geo.Options).parameters)


def test_editors_are_offered_the_same_options():
    assert inspect.get_annotations(OptionKeywords) == inspect.get_annotations(geo.Options)


def test_about_reads_as_it_was_saved():
    path = Path(__file__).parent / "saved" / "result-1.npz"
    assert geo.Result.load(path).about == json.loads(np.load(path)["manifest.json"])["details"]["about"]


def test_a_saved_result_gives_back_its_design(tmp_path):
    def later_in_uk(author):
        return {"time": 1900 + author["number"] % 5 + 50 * (author["region"] == "UK" and author["number"] % 5 > 0)}

    corpus, options = geo.Corpus(topical_sentences({"US": 20, "UK": 20}, labels=later_in_uk)), {"seed": 5}
    geo.frequency_test(corpus, "UK", **options).save(tmp_path / "result.npz")
    design = geo.Result.load(tmp_path / "result.npz").design(corpus)
    assert (design.sides, design.imbalances) == (["UK", "US"], [Imbalance("time", "decade", True)])
    assert np.array_equal(design.row_unit, geo.Options(**options).design(corpus, "UK", None).row_unit)
