"""The training kernel's share of one core's measured multiply-add peak, and the cost of a facet."""

from functools import reduce

import numba
import numpy as np
from common import first_tokens, load, parser, show, stopwatch
from numba.core import cgutils
from numba.extending import intrinsic
from training import SETTINGS

from gensim_geo import GeoWord2Vec
from gensim_geo.support.simd import INT32, LANES, Emitter

CHAINS, STEPS = 12, 200_000_000


@intrinsic
def multiply_add(_, steps, factor):
    def emit(context, builder, signature, args):
        simd = Emitter(builder)
        factor = simd.broadcast(args[1])
        totals = [cgutils.alloca_once_value(builder, simd.constant(chain / CHAINS)) for chain in range(CHAINS)]
        with cgutils.for_range(builder, args[0]):
            for total in totals:
                builder.store(simd.fma(builder.load(total), factor, factor), total)
        every_lane = simd.lane_sums([reduce(builder.fadd, map(builder.load, totals))])
        return builder.extract_element(every_lane, INT32(0))

    return numba.float32(numba.int64, numba.float32), emit


def peak():
    """Multiply-adds a second, on registers alone."""
    burn, times = numba.njit(lambda steps, factor: multiply_add(steps, factor)), {}
    burn(1, np.float32(0.5))
    with stopwatch(times, "burn"):
        burn(STEPS, np.float32(0.5))
    return STEPS * CHAINS * LANES / times["burn"]


def main():
    corpus, rows = first_tokens(load(parser(__doc__).parse_args().corpus), 25_000), {}
    GeoWord2Vec([["a", "b"] * 9])  # compile
    most = max(peak() for _ in range(3))
    print(f"{LANES} lanes, {most / 1e9:.0f} billion multiply-adds a second")
    for name in ("paper", "negative"):
        options = SETTINGS[name] | {"epochs": 1, "workers": 1}
        seconds = [
            min(GeoWord2Vec(corpus, **options, facets=facets).total_train_time for _ in range(3))
            for facets in ([], ["decade"])
        ]
        # Untrained, every score costs log 2, so the loss counts the scores. Each takes three products of two vectors.
        # A score that several windows share is computed once but counted for each, as gensim would compute it.
        still = GeoWord2Vec(corpus, **options, alpha=1e-12, min_alpha=1e-12, compute_loss=True)
        work = 3 * options["vector_size"] * still.get_latest_training_loss() / np.log(2)
        rows[name] = {
            "seconds": seconds[0],
            "nominal share of peak": work / seconds[0] / most,
            "with a facet": seconds[1] / seconds[0],
        }
    show(rows)


if __name__ == "__main__":
    main()
