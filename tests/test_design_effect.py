from dataclasses import replace

import numpy as np
import pytest
from corpora import topical_sentences
from scipy import stats

from gensim_geo import Corpus, InputError, RegionSentence, dialect_distances, distance_over_time, frequency_test
from gensim_geo.significance.design.design import Design, make_design
from gensim_geo.significance.design.hidden_authors import find_shared_sources
from gensim_geo.significance.engine import stopping
from gensim_geo.significance.engine.cells import Cells, Labels
from gensim_geo.significance.engine.signal import Signal
from gensim_geo.significance.frequency import compare_frequency
from gensim_geo.significance.options import Options
from gensim_geo.significance.usage.retrain import pooled_p


def debate(*, personal=0.0, regional=0.0, habits=0.0, regions=2, speakers=40, turns=1200):
    """Speeches on 25 topics, by speakers who have formulas of their own.

    ``personal`` and ``regional`` are the shares of rare words whose two uses have one speaker, or one region.
    ``habits`` is how far speakers differ in their rates of the common words.
    """
    random = np.random.default_rng(0)
    speaker, taste = random.permutation(turns) % speakers, np.exp(habits * random.normal(size=(speakers, 300)))
    formulas, texts = random.integers(500, size=(speakers, 4 * turns // speakers, 2)), []
    for who in speaker:
        topic = random.integers(25)
        words = [f"w{word}" for word in random.choice(300, 200, p=taste[who] / taste[who].sum())]
        words += [f"topic{topic}.{word}" for word in random.integers(100, size=50)]
        words += [f"f{first} f{second}" for first, second in random.choice(formulas[who], 25)]
        texts.append(" ".join(random.permutation(words)).split())
    for word, luck in enumerate(random.random(4000)):
        first = random.integers(turns)
        group = speaker if luck < personal else speaker % (regions if luck < personal + regional else 1)
        for turn in first, random.choice(np.flatnonzero(group == group[first])):
            texts[turn].insert(random.integers(100, 200), f"rare{word}")
    return [RegionSentence(text, f"R{who % regions}", str(who)) for text, who in zip(texts, speaker, strict=True)]


def pairs_of(sentences):
    return Corpus((sentence.words, sentence.region) for sentence in sentences)


def sources(corpus):
    return find_shared_sources(corpus, np.arange(len(corpus)), corpus.column("region").codes, None, 7000)


@pytest.mark.parametrize("regions", [2, 5])
def test_a_persons_rare_words_are_told_from_a_regions(regions):
    personal = sources(pairs_of(debate(personal=0.1, regions=regions)))
    regional = sources(pairs_of(debate(regional=0.3, regions=regions)))
    assert personal.one_side.value == pytest.approx(0.1, abs=0.05)
    assert regional.one_side.value == pytest.approx(0.3, abs=0.05)
    assert 0.05 < personal.one_source.value < 0.12  # not every pair of one speaker is among the most alike
    assert regional.one_source.value == pytest.approx(0, abs=0.03)


def test_the_habits_of_a_few_hidden_speakers_are_not_listed():
    sentences = debate(personal=0.2, habits=0.15, speakers=20)
    corpus, common = pairs_of(sentences), [f"w{word}" for word in range(300)]
    design = make_design(corpus)
    trusting = replace(design, stand_in=replace(design.stand_in, design_effect=1.0))
    result = frequency_test(corpus, words=common)
    assert len(compare_frequency(trusting, Options(words=common)).significant) > 5
    assert result.significant.empty
    assert f"allows for {design.design_effect:.2f} times" in result.notes[0]
    assert make_design(Corpus(sentences)).design_effect == make_design(corpus, unit="text").design_effect == 1


def test_many_regions_of_a_few_speakers_each_are_refused_but_not_for_words_of_their_own():
    corpus = pairs_of(debate(personal=0.2, regions=20))
    with pytest.raises(InputError, match="work of a few people"):
        frequency_test(corpus)
    assert frequency_test(corpus, unit="block", words=["w0"]).significant.empty
    assert frequency_test(pairs_of(debate(regional=0.2, regions=20, speakers=600)), words=["w0"]).significant.empty


def test_a_design_effect_divides_chi_squared_and_widens_the_error():
    values, sides = (
        np.random.default_rng(0).normal(size=(400, 1)).astype(np.float32),
        np.arange(400, dtype=np.int32) % 2,
    )
    values[1::2] += values[::2].mean() - values[1::2].mean() + 0.15

    def cells(words):
        units = np.tile(np.arange(400, dtype=np.int32), len(words))
        return Cells(400 * np.arange(len(words) + 1), units, values[units], np.ones(len(units), np.float32))

    signal, keys = Signal(cells, np.full(200, 400), False), [str(word) for word in range(200)]
    plain, doubled = (
        stopping.run(signal, Labels(sides, 0 * sides, 2, 3, times), keys, Options()) for times in (1.0, 2.0)
    )
    chi_squared = stats.ttest_ind(values[::2, 0], values[1::2, 0]).statistic ** 2
    assert stats.hmean(doubled.p) == pytest.approx(stats.chi2.sf(chi_squared / 2, 1), rel=0.06)
    assert doubled.null == pytest.approx(2 * plain.null)
    assert doubled.error == pytest.approx(np.sqrt(2) * plain.error)


def test_distances_allow_for_a_design_effect(monkeypatch):
    """Each author writes everything again under a second name, so the design effect is exactly 2."""
    once = topical_sentences({"A": 24, "B": 24}, labels=lambda author: {"time": 1900 + 10 * (author["number"] % 2)})
    twice = Corpus([*once, *(text._replace(author=f"{text.author} again") for text in once)])

    def distances_and_nulls():
        pair = dialect_distances(twice, keep_copies=True).pairs.iloc[0]
        windows = distance_over_time(twice, period=10, keep_copies=True).table
        return np.r_[pair["distance"], windows["all"]], np.r_[pair["null"], windows["all_null"]]

    distances, nulls = distances_and_nulls()
    assert (np.abs(nulls) < distances / 10).all()
    monkeypatch.setattr(Design, "design_effect", 2.0)
    assert distances_and_nulls()[1] == pytest.approx(distances, rel=0.2)


def test_retraining_allows_for_a_design_effect_too():
    random = np.random.default_rng(0)
    nulls, observed = random.chisquare(20, (150, 30)), 1.5 * random.chisquare(20, 150)
    assert (pooled_p(observed, nulls, np.ones(150)) <= 0.05).mean() > 0.25
    assert (pooled_p(observed, nulls, np.ones(150), design_effect=1.5) <= 0.05).mean() < 0.1
