import pytest

from gensim_geo import Corpus, RegionSentence, concordance, join_phrases, tokenize
from gensim_geo.analysis.examples import REACH


def corpus_of(*texts):
    return Corpus([(text, "A") for text in texts], tokenizer=tokenize)


@pytest.mark.parametrize(
    "left",
    ["I thank my hon. Friend for the ", "My rt. hon. Friend has a ", "Ask Prof. Jones and Messrs. Day about the "],
)
def test_an_abbreviation_cuts_no_context(left):
    corpus = corpus_of(f"It is no marathon. {left}scheme. Then he sat.")
    for version in (corpus, join_phrases(corpus, ["my hon"])):
        assert concordance(version, "scheme").loc[0, ["left", "right"]].tolist() == [left, "."]


def test_each_line_finds_its_use_again_and_names_nobody():
    rows = [("Lift the lift", "UK", "ann", 1995.5, "diary"), ("a lift", "US", "[deleted]", None, "memo")]
    rows += [("no, no lift", "UK", "ann", 2001, "memo"), ("lift", "US", "bob", 2001, None)]
    corpus = Corpus([RegionSentence(*row[:4], doc=row[4]) for row in rows], tokenizer=tokenize)
    lines = concordance(corpus, "lift").sort_values(["row", "position"])
    assert lines[["row", "position", "year", "doc", "author"]].fillna(0).to_numpy().tolist() == [
        [0, 0, 1995, 1, 1],
        [0, 2, 1995, 1, 1],
        [1, 1, 0, 2, 0],
        [2, 2, 2001, 2, 1],
        [3, 0, 2001, 0, 2],
    ]


def test_a_region_without_the_word_gives_an_empty_table():
    lines = concordance(Corpus([(["lift"], "UK"), (["elevator"], "US")]), "lift", ["US"])
    assert (len(lines), lines.columns[:4].tolist()) == (0, ["region", "left", "word", "right"])


@pytest.mark.parametrize("gap", [" ", "，"])
def test_a_long_sentence_is_cut_between_tokens(gap):
    handles = gap.join(["@ann_smith"] * 60)
    left, right = concordance(corpus_of(f"{handles}{gap}lift{gap}{handles}"), "lift").loc[0, ["left", "right"]]
    assert left == "… " + f"@ann_smith{gap}" * REACH
    assert right == f"{gap}@ann_smith" * REACH + " …"
