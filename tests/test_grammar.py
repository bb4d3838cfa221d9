import numpy as np
import pandas as pd
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from gensim_geo import (
    Corpus,
    InputError,
    RegionSentence,
    frequency_test,
    lemmatize,
    pos_distributions,
    pos_scores,
    pos_test,
    read_corpus,
    tokenize,
)
from gensim_geo.annotation import tagging
from gensim_geo.scores import jensen_shannon

CONLLU = """# newdoc id = one
# region = UK
# text = The lifts don't work.
1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_
2\tlifts\tlift\tNOUN\tNNS\tNumber=Plur\t5\tnsubj\t_\t_
3-4\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
3\tdo\tdo\tAUX\tVBP\t_\t5\taux\t_\t_
4\tn't\tnot\tPART\tRB\t_\t5\tadvmod\t_\t_
5\t.\t.\tPUNCT\t.\t_\t0\troot\t_\t_

1\tlifts\tlift\tNOUN\tNNS\tNumber=Plur\t0\troot\t_\t_

# newdoc id = two
# region = US
1\tlifts\tlift\tVERB\tVBZ\t_\t0\troot\t_\t_
"""


def lifts():
    random, sentences = np.random.default_rng(0), []
    for author in range(16):
        for _ in range(12):
            noun = random.random() < (0.9 if author % 2 else 0.1)
            text = (
                "Él took the lift upstairs. The door was open." if noun else "They can lift the box. The door was open."
            )
            sentences.append(RegionSentence(text, "UK" if author % 2 else "US", author))
    return Corpus(sentences, tokenizer=tokenize)


@pytest.fixture
def tagged_tokens(monkeypatch):
    counts, tag = [], tagging._tag
    monkeypatch.setattr(
        tagging, "_tag", lambda nlp, disabled, chunk: counts.append(len(chunk.spans)) or tag(nlp, disabled, chunk)
    )
    return counts


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), max_size=5), st.floats(0.01, 100))
def test_the_divergence_is_scipys_squared_and_never_nan(pairs, scale):
    first, second = (pd.Series(counts, ["word"] * len(counts), float) for counts in zip((1, 2), *pairs, strict=True))
    assert jensen_shannon(first, second)["word"] == pytest.approx(
        np.nan_to_num(jensenshannon(first, second, 2)) ** 2, abs=1e-12
    )
    assert jensen_shannon(first, first * scale)["word"] == pytest.approx(0, abs=1e-12)


def test_word_tag_text_needs_no_tagger():
    rows = [
        (f"The_DT lift_{'NN' if author % 2 else 'VB'} ._. snake_case_NN", "AB"[author % 2], author)
        for author in range(16)
    ]
    corpus = read_corpus(pd.DataFrame(rows * 5, columns=["text", "region", "author"]), tagged="_")
    assert corpus[0].words == ["the", "lift", "snake_case"]
    assert pos_scores(corpus).to_dict() == {"lift": 1, "the": 0, "snake_case": 0}
    result = pos_test(corpus)
    assert result.significant[["score", "effect"]].to_dict("index") == {
        "lift": pytest.approx({"score": 1, "effect": 1})
    }
    assert result.table.loc["the", "p"] == 1


def test_a_rare_tag_that_light_users_happen_to_lack_is_no_finding():
    random, rows = np.random.default_rng(0), []
    for author in range(40):
        for _ in range(1 if author % 2 else 100):
            rows.append(
                (
                    " ".join(f"w{word}_{'VB' if random.random() < 0.05 else 'NN'}" for word in range(200)),
                    "AB"[author % 2],
                    author,
                )
            )
    result = pos_test(
        read_corpus(pd.DataFrame(rows, columns=["text", "region", "author"]), tagged="_"), keep_copies=True
    )
    assert (result.table["p"] <= 0.05).mean() < 0.08
    assert result.significant.empty


def test_conllu_gives_each_kind_of_tag_and_lemmas(tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU)
    corpus = read_corpus(tmp_path / "a.conllu")
    assert [(s.region, s.doc) for s in corpus] == [("UK", "one"), ("UK", "one"), ("US", "two")]
    for tags, expected in (
        ("fine", ["NNS", "VBZ"]),
        ("coarse", ["NOUN", "VERB"]),
        ("morph", ["NOUN|Number=Plur", "VERB"]),
    ):
        assert pos_distributions(corpus, tags=tags).loc["lifts"].idxmax(axis=1).tolist() == expected
    assert lemmatize(corpus)[0].words == ["the", "lift", "do", "not"]


def test_tags_align_with_spacys_own_on_the_text_as_written(nlp):
    text = "  “Café owners don’t 😀 like Bill’s\nwell-known bill,” said https://x.org/a."
    tags = pos_distributions(Corpus([(text, "A")], tokenizer=tokenize), nlp=nlp).idxmax(axis=1).droplevel(1)
    theirs = {token.text: token.tag_ for token in nlp(text.strip().replace("\n", " "))}
    assert tags["don't"] == theirs["do"] + "+" + theirs["n’t"]
    assert tags["bill's"] == "NNP+POS"
    assert [tags[word] for word in ("owners", "like", "known", "bill", "said")] == [
        theirs[word] for word in ("owners", "like", "known", "bill", "said")
    ]


@pytest.mark.parametrize(("tags", "noun"), [("fine", "NN"), ("coarse", "NOUN"), ("morph", "NOUN|Number=Sing")])
def test_a_real_tagger_finds_the_noun(nlp, tags, noun):
    result = pos_test(lifts(), "UK", "US", nlp=nlp, tags=tags, keep_copies=True)
    assert result.significant.index.tolist() == ["lift"]
    assert result.shares.loc[("lift", "UK", noun), "share"] == pytest.approx(0.9, abs=0.1)


def test_tags_are_kept_and_only_needed_sentences_get_them(nlp, tagged_tokens, tmp_path):
    corpus = lifts()
    few = pos_distributions(corpus, nlp=nlp, words=["lift"], uses_per_word=60, normalize=False)
    assert (few.to_numpy().sum(), sum(tagged_tokens[1:])) == (60, 60 * 5)
    everything = pos_scores(corpus, nlp=nlp, uses_per_word=None)
    corpus.save(tmp_path / "corpus")
    tagged_tokens.clear()
    loaded = Corpus.load(tmp_path / "corpus")
    pd.testing.assert_series_equal(pos_scores(loaded, nlp="en_core_web_sm", uses_per_word=None), everything)
    pd.testing.assert_frame_equal(
        pos_distributions(loaded, nlp=nlp, words=["lift"], uses_per_word=60, normalize=False), few
    )
    assert tagged_tokens == []


def test_worker_processes_tag_as_one_does(nlp, monkeypatch, tmp_path):
    alone = pos_distributions(lifts(), nlp=nlp, workers=1)
    monkeypatch.setattr(tagging, "PROCESS_TOKENS", 0)
    monkeypatch.setattr(tagging, "CHUNK_TOKENS", 300)
    nlp.to_disk(tmp_path)
    pd.testing.assert_frame_equal(pos_distributions(lifts(), nlp=tmp_path, workers=2), alone)


def test_lemmas_keep_the_written_text(nlp):
    corpus = lemmatize(Corpus([("The mice were running, don't #stop", "A")], tokenizer=tokenize), nlp)
    assert (corpus[0].words, corpus.text(0)[:8]) == (["the", "mouse", "be", "run", "don't", "#stop"], "The mice")


def test_a_missing_or_blank_pipeline_gets_the_command():
    for nlp, name in (("xx_no_such_model", "xx_no_such_model"), (spacy.blank("en"), "en_core_web_sm")):
        with pytest.raises(InputError, match=f"python -m spacy download {name}"):
            pos_test(lifts(), nlp=nlp, keep_copies=True)


@pytest.mark.parametrize(("missing", "tags"), [("tok2vec", "fine"), ("attribute_ruler", "coarse")])
def test_a_pipeline_that_lacks_a_part_is_refused(nlp, missing, tags):
    with pytest.raises(InputError, match="whole trained pipeline"):
        pos_scores(lifts(), nlp=spacy.load("en_core_web_sm", exclude=[missing]), tags=tags)


def test_a_word_with_empty_tags_is_skipped_for_that_reason(tmp_path):
    def sentence(author):
        tokens = [("um", "_"), ("lift", "NN" if author % 2 else "VB"), ("it", "PRP")]
        lines = [f"{at}\t{word}\t_\t_\t{tag}\t_\t0\troot\t_\t_\n" for at, (word, tag) in enumerate(tokens, 1)]
        return f"# region = {'AB'[author % 2]}\n# author = {author}\n{''.join(lines)}\n"

    (tmp_path / "a.conllu").write_text("".join(map(sentence, range(16))))
    result = pos_test(read_corpus(tmp_path / "a.conllu"), min_count=1)
    assert result.skipped == {"um": "its fine tag is empty in too many of its uses"}
    assert result.table["effect"].round(1).to_dict() == {"lift": 1, "it": 0}
    assert result.shares.loc["lift"].index.tolist() == [("A", "VB"), ("B", "NN")]


def test_tags_and_variants_that_follow_the_period_do_not_hold_within_it():
    # Four fifths of region B write late, and a fifth of region A. Only "lift" and "cab" follow the region.
    def row(author):
        in_b = author % 2
        late = (author // 2 % 5 > 0) == in_b
        text = f"text_{'VB' if late else 'NN'} lift_{'NN' if in_b else 'VB'} "
        text += f"{'radio' if late else 'wireless'}_NN {'cab' if in_b else 'taxi'}_NN"
        return {"text": text, "region": "AB"[in_b], "author": author, "year": 1900 + 50 * late}

    corpus, options = read_corpus(pd.DataFrame(map(row, range(100))), tagged="_"), {"keep_copies": True}
    assert pos_test(corpus, **options).significant["holds"].to_dict() == {"lift": True, "text": False}
    variants = frequency_test(corpus, variants=[["cab", "taxi"], ["radio", "wireless"]], **options)
    assert variants.significant["holds"].to_dict() == {"cab/taxi": True, "radio/wireless": False}
