import heapq
import os
import subprocess
import sys
from itertools import pairwise

import naive
import numpy as np
import pytest
from scipy import stats

from gensim_geo.kernels import train_job
from gensim_geo.model.differentials import Differentials
from gensim_geo.support.random_streams import alias_table
from gensim_geo.training.arrays import Job, KernelSettings, Weights, as_padded, new_scratch
from gensim_geo.training.huffman import huffman_tree
from gensim_geo.training.jobs import Sampling, Spans, sample_job


def problem(size, window, counts, negative, group=1, lengths=(1, 2, 9, 80)):
    random, words, tokens = np.random.default_rng(0), len(counts), sum(lengths)
    ids = random.integers(words, size=tokens, dtype=np.int32)
    active = np.column_stack([ids, ids + words]).astype(np.int32)
    active[: sum(lengths[:3]), 1] = -1
    reach, negatives = (
        random.integers(1, window + 1, tokens, np.int32),
        random.integers(
            words, size=(sum(-(-length // group) for length in lengths if length > 1), negative), dtype=np.int32
        ),
    )
    for begin, end in pairwise(np.cumsum([0, *lengths])):
        reach[begin:end] = np.repeat(reach[begin:end:group], group)[: end - begin]
    rows = {"main": words, "differentials": 2 * words, "tree": words - 1, "noise": words}
    tables = {
        name: random.normal(0, size**-0.25 / 2, (count, size)).astype(np.float32).astype(float)
        for name, count in rows.items()
    }
    return tables, Job(np.cumsum([0, *lengths]), ids, active, reach, negatives), huffman_tree(np.array(counts))


def run(tables, job, tree, settings, hs, negative, rate):
    size, single = tables["main"].shape[1], {name: table.astype(np.float32) for name, table in tables.items()}
    padded = (
        as_padded(single["differentials"]),
        as_padded(single["tree"])[: None if hs else 0],
        as_padded(single["noise"])[: None if negative else 0],
    )
    weights = Weights(single["main"], *padded, np.ones(1, np.float32))
    loss = train_job(job, weights, tree, settings, new_scratch(weights, settings, 80, negative), (rate, rate))
    assert not any(table[:, size:].any() for table in padded)
    return loss, {name: table[:, :size] for name, table in zip(tables, weights, strict=False) if len(table)}


ARCHITECTURES = {"skip-gram": (True, False), "cbow mean": (False, True), "cbow sum": (False, False)}
SHAPES = {
    "odd size": (21, 3, range(1, 13)),
    "one dimension": (1, 2, range(1, 6)),
    "whole registers": (32, 4, range(1, 300)),
    "wide window": (7, 23, range(1, 9)),
    "deep tree": (5, 2, [2**power for power in range(50)]),
}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize(("hs", "negative"), [(1, 0), (0, 5), (0, 15), (1, 2)])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("group", [1, 4])
def test_kernel_takes_the_twins_step(architecture, hs, negative, shape, group):
    (skip_gram, mean), (size, window, counts) = ARCHITECTURES[architecture], SHAPES[shape]
    tables, job, tree = problem(size, window, list(counts), negative, group)
    sharing = group, min(8, len(counts) - 1) if group > 1 and skip_gram and not negative else 0
    predictions = list(naive.examples(job, tree, skip_gram, hs, negative, group))
    steps = naive.descent(tables, job, predictions, mean, as_gensim=not skip_gram)
    loss, _ = run(tables, job, tree, KernelSettings(skip_gram, mean, window, True, 1, *sharing), hs, negative, 0.0)
    assert loss == pytest.approx(naive.loss(tables, job, predictions, mean), rel=1e-5)
    # The kernel steps as it goes and the twin all at once. A small step each way cancels the difference.
    rate = 1e-2 / max(np.abs(step).max() for step in steps.values())
    for threads in (1, 2):  # with two, the busiest rows are trained in a copy
        settings = KernelSettings(skip_gram, mean, window, False, threads, *sharing)
        down, up = (run(tables, job, tree, settings, hs, negative, sign * rate)[1] for sign in (1, -1))
        for name in down:
            assert np.linalg.norm((down[name] - up[name]) / (2 * rate) - steps[name]) < 0.02 * np.linalg.norm(
                steps[name]
            ), name


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_twin_follows_the_numerical_gradient(architecture):
    skip_gram, mean = ARCHITECTURES[architecture]
    tables, job, tree = problem(2, 2, [1, 2, 3, 4], 2, lengths=(1, 2, 3, 5))
    predictions = list(naive.examples(job, tree, skip_gram, 1, 2))
    steps, base = naive.descent(tables, job, predictions, mean), naive.loss(tables, job, predictions, mean)
    for name, table in tables.items():
        for at in np.ndindex(table.shape):
            table[at] += 1e-6
            assert (base - naive.loss(tables, job, predictions, mean)) / 1e-6 == pytest.approx(
                steps[name][at], abs=1e-4
            )
            table[at] -= 1e-6


@pytest.mark.parametrize("counts", [[5], [1, 1], [9, 1, 4, 4, 30, 2], list(range(200, 0, -1))])
def test_huffman_codes_are_optimal_and_free_of_prefixes(counts):
    heap, cost = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        cost += merged
        heapq.heappush(heap, merged)
    tree = huffman_tree(np.array(counts))
    codes = sorted("".join(map(str, tree.codes[a:b])) for a, b in pairwise(tree.starts))
    assert np.diff(tree.starts) @ counts == cost
    assert not any(longer.startswith(code) for code, longer in pairwise(codes))


def test_a_job_draws_at_the_stated_rates_and_finds_each_row():
    noise, tokens = np.array([8.0, 4, 2, 1, 1]), np.tile(np.arange(3, dtype=np.int32), 20_000)
    table = Differentials(4)
    table.labels = [("region", "a"), ("region", "b")]
    table.add({0: (np.array([4]), np.array([1])), 1: (np.array([0, 2]), np.array([1, 1]))}, True, lambda rows: None)
    sampling = Sampling(np.array([[2, 2**32], [3, 2**30], [-1, 0]]), alias_table(noise), 2, 4, True, 4)
    job = sample_job(
        tokens, Spans(np.array([0]), np.array([len(tokens)]), np.int32([[1]])), sampling, table.index(5), np.uint64(1)
    )
    assert np.bincount(job.words).tolist() == [0, 0, 20_000, pytest.approx(5000, abs=250)]
    assert (job.active[:, 0] == np.where(job.words == 2, 2, -1)).all()
    assert stats.chisquare(np.bincount(job.reach[::4])[1:]).pvalue > 1e-3
    assert (job.reach == np.repeat(job.reach[::4], 4)[: len(job.words)]).all()
    assert len(job.negatives) == len(job.reach[::4])
    assert stats.chisquare(np.bincount(job.negatives.ravel()), noise / noise.sum() * job.negatives.size).pvalue > 1e-3


def test_narrow_registers_take_the_same_step_and_open_our_models(shifted_model, tmp_path):
    shifted_model.save(tmp_path / "model")
    script = f"""
import numpy, test_kernels, gensim_geo.support.simd
assert gensim_geo.support.simd.LANES == 8
test_kernels.test_kernel_takes_the_twins_step("skip-gram", 1, 2, "odd size", 4)
model = gensim_geo.GeoWord2Vec.load({str(tmp_path / "model")!r})
numpy.save({str(tmp_path / "vector.npy")!r}, model.region_vector("t0w0", "B"))
assert model.train([(["t0w0", "t1w1"] * 20, "B")], total_examples=1, epochs=1)[0]
"""
    narrow = os.environ | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    subprocess.run([sys.executable, "-c", script], env=narrow, check=True)
    assert (np.load(tmp_path / "vector.npy") == shifted_model.region_vector("t0w0", "B")).all()
