from itertools import combinations, permutations, product

import naive
import numpy as np
import pytest
from scipy import stats

from gensim_geo.analysis.history import joint_effects
from gensim_geo.significance.engine import stopping as engine
from gensim_geo.significance.engine.cells import Cells, Labels
from gensim_geo.significance.engine.effects import squared_distances
from gensim_geo.significance.engine.scheduling import Shuffler
from gensim_geo.significance.engine.signal import Signal
from gensim_geo.significance.options import Options
from gensim_geo.significance.usage.retrain import pooled_p


def cells_of(values, weights):
    """From arrays by word and unit."""
    words, units, axes = values.shape
    flat = (
        values.reshape(-1, axes).astype(np.float32),
        np.broadcast_to(weights, (words, units)).astype(np.float32).ravel(),
    )
    return Cells(np.arange(words + 1) * units, np.tile(np.arange(units, dtype=np.int32), words), *flat)


def labels_of(sides, strata=None):
    return Labels(np.int32(sides), np.int32(np.zeros(len(sides)) if strata is None else strata), max(sides) + 1, 3)


def run(values, weights, labels, by_residuals=True, **options):
    signal = Signal(lambda words: cells_of(values[words], weights), np.full(len(values), len(weights)), by_residuals)
    return engine.run(signal, labels, [str(word) for word in range(len(values))], Options(**options))


@pytest.mark.parametrize("by_residuals", [True, False])
@pytest.mark.parametrize(
    ("sides", "strata", "axes"),
    [
        ("00011111", "00000000", 70),
        ("01101001", "00000000", 1),
        ("001110011", "000001111", 3),
        ("012012012", "000111111", 2),
        ("00011122", "00000000", 2),
    ],
)
def test_random_shuffles_agree_with_exact_enumeration(sides, strata, axes, by_residuals):
    random, sides, strata = np.random.default_rng(0), np.array(list(sides), int), np.array(list(strata), int)
    values, weights = random.normal(size=(len(sides), axes)) + 0.5 * sides[:, None], random.uniform(1, 3, len(sides))
    deals = product(*(set(permutations(sides[strata == stratum])) for stratum in np.unique(strata)))
    exact = np.array([naive.statistic(values, weights, np.concatenate(deal), strata, by_residuals) for deal in deals])
    observed = naive.statistic(values, weights, sides, strata, by_residuals)
    outcome = run(np.tile(values, (400, 1, 1)), weights, labels_of(sides, strata), by_residuals)
    assert outcome.statistic == pytest.approx(observed, rel=1e-4)
    for level in (observed, *np.quantile(exact, [0.2, 0.8])):
        assert (outcome.null >= level * (1 - 1e-4)).mean() == pytest.approx(
            (exact >= level * (1 - 1e-4)).mean(), abs=0.006
        )
    assert stats.hmean(outcome.p) == pytest.approx((exact >= observed * (1 - 1e-4)).mean(), rel=0.05)


def test_p_is_uniform_under_the_null_and_one_true_word_among_thousands_is_listed():
    values, sides = np.random.default_rng(1).normal(size=(8000, 40, 2)), np.arange(40) % 2
    values[0] += 5 * sides[:, None]
    p = run(values, np.ones(40), labels_of(sides)).p
    assert [(p <= level).mean() for level in (0.01, 0.05, 0.25)] == pytest.approx([0.01, 0.05, 0.25], rel=0.3)
    assert 0 < p[0] <= 0.05 / 8000


def shared_signal(values, weights):
    sizes = np.full(len(values), len(weights))
    return Signal(lambda words: cells_of(values[words], weights), sizes, False, same_units=True)


@pytest.mark.parametrize(("sides", "strata"), [("000111111", "000000000"), ("012012012", "000111111")])
def test_words_that_share_shuffles_each_get_their_exact_statistic_and_p(sides, strata):
    random, sides, strata = np.random.default_rng(5), np.array(list(sides), int), np.array(list(strata), int)
    values, weights = random.normal(size=(21, 9, 1)) + sides[:, None], random.uniform(1, 3, 9)
    deals = list(product(*(set(permutations(sides[strata == stratum])) for stratum in np.unique(strata))))
    exact = np.array([[naive.statistic(v, weights, np.concatenate(d), strata, False) for d in deals] for v in values])
    observed = np.array([naive.statistic(v, weights, sides, strata, False) for v in values])
    signal, labels = shared_signal(values, weights), labels_of(sides, strata)
    runs = [engine.run(signal, labels, list("w" * 21), Options(seed=seed, workers=1)) for seed in range(100)]
    assert runs[0].statistic == pytest.approx(observed, rel=1e-3)
    reached = (exact >= observed[:, None] * (1 - 1e-4)).mean(1)
    assert stats.hmean([outcome.p for outcome in runs]) == pytest.approx(reached, rel=0.1)


def test_draws_shared_among_threads_are_tallied_as_if_made_in_turn():
    sides = np.arange(30) % 2
    values = np.random.default_rng(6).normal(size=(40, 30, 1)) + np.linspace(0.5, 2, 40)[:, None, None] * sides[:, None]
    signal, words = shared_signal(values, np.ones(30)), np.arange(40)
    shared, in_turn = (Shuffler(signal, labels_of(sides), list("w" * 40), Options(workers=3), False) for _ in range(2))
    for shuffler in (shared, in_turn):
        shuffler.advance(words, 199)
    list(shared.refine(words, 199, 16_199))
    for most in range(1199, 16_200, 1000):
        in_turn.advance(words, most)
    assert 5 < ((shared.tally.shuffles > 199) & (shared.tally.exceedances == 20)).sum() < 35
    assert all(map(np.array_equal, shared.tally, in_turn.tally))


def test_a_lone_word_among_many_regions_gets_the_same_p_from_any_number_of_threads():
    sides = np.arange(60) % 12
    values = np.random.default_rng(8).normal(size=(300, 60, 4))
    values[0, sides < 3] += 1.5
    one, several = (run(values, np.ones(60), labels_of(sides), workers=workers).p for workers in (1, 4))
    assert one[0] < 1 / 2000
    assert (one == several).all()


def test_each_sides_own_test_agrees_with_exact_enumeration():
    random, sides = np.random.default_rng(7), np.array([0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3])
    values, weights, strata = random.normal(size=(11, 3)) + (sides == 1)[:, None], random.uniform(1, 3, 11), 0 * sides
    signal = Signal(lambda words: cells_of(np.tile(values, (len(words), 1, 1)), weights), np.full(300, 11), True)
    outcome = engine.run(signal, labels_of(sides), list(map(str, range(300))), Options(), lambda *_: np.full(300, 9999))
    assert np.isnan(outcome.statistic[3::4]).all()
    for side in range(3):
        deals = (np.isin(np.arange(11), inside) for inside in combinations(range(11), (sides == side).sum()))
        observed, *exact = (naive.statistic(values, weights, deal, strata, True) for deal in (sides == side, *deals))
        assert outcome.statistic[side::4] == pytest.approx(observed, rel=1e-4)
        assert stats.hmean(outcome.p[side::4]) == pytest.approx(np.mean(exact >= observed * (1 - 1e-4)), rel=0.05)


def test_sides_of_one_size_have_their_own_nulls_if_their_strata_differ():
    random = np.random.default_rng(9)
    sides, strata = np.array([0, 1, 2, 2, 3, 3, 0, 0, 1, 1, 2, 3]), np.arange(12) // 6
    values, weights = random.normal(size=(12, 2)) * (1 + 5 * strata)[:, None], random.uniform(1, 3, 12)
    signal = Signal(lambda words: cells_of(np.tile(values, (len(words), 1, 1)), weights), np.full(300, 12), False)
    keys = list(map(str, range(300)))
    outcome = engine.run(signal, labels_of(sides, strata), keys, Options(), lambda *_: np.full(300, 9999))
    for side in range(4):
        deals = product(*(set(permutations(sides[strata == stratum] == side)) for stratum in range(2)))
        observed, *exact = (
            naive.statistic(values, weights, deal, strata, False)
            for deal in (sides == side, *map(np.concatenate, deals))
        )
        assert stats.hmean(outcome.p[side::4]) == pytest.approx(np.mean(exact >= observed * (1 - 1e-4)), rel=0.05)


def test_a_word_that_never_varies_has_p_one():
    assert run(np.full((1, 12, 3), 0.3), np.linspace(1, 3, 12), labels_of(np.arange(12) % 2)).p == [1]


def test_effect_is_unbiased_and_its_error_is_about_right():
    random, sides, strata = np.random.default_rng(2), np.arange(30) % 3 > 0, np.arange(30) < 8
    weights = random.uniform(1, 4, 30)
    values = random.normal(size=(4000, 30, 4)) / np.sqrt(weights)[:, None] + (0.5 * sides + 9 * strata)[:, None]
    effect, error = squared_distances(
        cells_of(values, weights), labels_of(sides.astype(int), strata), np.zeros((4000, 1), np.int64)
    )[:, 0].T
    assert effect.mean() == pytest.approx(4 * 0.5**2, abs=0.03)
    assert 1 <= np.sqrt((error**2).mean()) / effect.std() < 1.25


def test_one_shuffle_serves_all_words():
    values, sides = np.tile(np.random.default_rng(3).normal(size=(10, 2)), (3, 1, 1)), np.arange(10, dtype=np.int32) % 2
    signal = Signal(lambda words: cells_of(values[words], np.ones(10)), np.full(3, 10), True)
    effects = joint_effects(signal, labels_of(sides), np.sort(sides)[None], 2)
    halves = values[0, :5], values[0, 5:]
    expected = ((halves[0].mean(0) - halves[1].mean(0)) ** 2).sum() - sum(
        half.var(0, ddof=1).sum() / 5 for half in halves
    )
    assert effects[:, 1] == pytest.approx([expected] * 3, abs=1e-5)


def test_pooled_p_values_are_uniform_though_each_word_has_its_own_scale():
    random = np.random.default_rng(4)
    scores = random.gamma(4, size=(5000, 20)) * random.uniform(0.01, 1, (5000, 1))
    scores *= random.uniform(0.5, 2, 20)  # and each split moves all words together
    p = pooled_p(scores[:, 0], scores[:, 1:], random.integers(100, size=5000))
    assert [(p <= level).mean() for level in (0.01, 0.05, 0.5)] == pytest.approx([0.01, 0.05, 0.5], rel=0.3)


def test_a_word_close_to_the_threshold_is_shuffled_until_seeds_agree():
    sides = np.arange(16) % 2
    values = np.random.default_rng(3).normal(size=(1, 16, 1)) + 1.5 * sides[:, None]
    means = np.array([values[0, list(chosen), 0].mean() for chosen in combinations(range(16), 8)])
    exact = (np.abs(means - values.mean()) >= abs(values[0, sides == 0].mean() - values.mean()) * (1 - 1e-4)).mean()
    signal, labels = shared_signal(values, np.ones(16)), labels_of(sides)
    p = [engine.run(signal, labels, ["w"], Options(seed=seed, fdr=exact, workers=1)).p[0] for seed in range(60)]
    assert np.median(np.abs(np.log(p / exact))) < 0.1  # stopping at 20 exceedances gives 0.15
