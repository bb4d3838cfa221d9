"""Every use of chance has its own stream of the seed. In a kernel, a stream is one integer that is passed along."""

from enum import IntEnum, unique

import numpy as np

from .runtime import inner_kernel, kernel

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_LOW = np.uint64(0xFFFFFFFF)
FIXED_SEED = 0  # for choices that make the units, which should not move with the user's seed


@unique
class Stream(IntEnum):
    """Apart, so that a step that takes more numbers changes no other. The values are part of every seeded result."""

    FAKE_REGIONS = 2
    PLANTED_WORDS = 3
    REPLICATES = 4
    TAGGED_SENTENCES = 5
    POOL_ORDER = 6
    PAIR_SHUFFLES = 7
    WINDOW_SHUFFLES = 8

    def generator(self, seed: int, *parts: int) -> np.random.Generator:
        return np.random.default_rng([seed, self.value, *parts])


@inner_kernel
def scramble(value: np.uint64) -> np.uint64:
    """SplitMix64's output function: a bijection under which near inputs look unrelated."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inner_kernel
def draw(state: np.uint64) -> tuple[np.uint64, np.int64, np.int64]:
    """The next state, and two uniform 32-bit numbers."""
    state += _STRIDE
    bits = scramble(state)
    return state, np.int64(bits >> np.uint64(32)), np.int64(bits & _LOW)


@kernel
def alias_table(weights: np.ndarray) -> np.ndarray:
    """Walker's table: pick a row i at random, and take i if 32 random bits are below row[0], else row[1]."""
    size = len(weights)
    mass = weights * (size / weights.sum())
    table = np.empty((size, 2), np.uint32)
    pending = np.empty(size, np.int64)  # light rows stack up from the front, heavy ones from the back
    light, heavy = 0, size
    for row in range(size):
        table[row, 0], table[row, 1] = 0xFFFFFFFF, row
        if mass[row] < 1:
            pending[light] = row
            light += 1
        else:
            heavy -= 1
            pending[heavy] = row
    while light and heavy < size:
        light -= 1
        small, large = pending[light], pending[heavy]
        table[small, 0], table[small, 1] = int(mass[small] * 0xFFFFFFFF), large
        mass[large] -= 1 - mass[small]
        if mass[large] < 1:
            heavy += 1
            pending[light] = large
            light += 1
    return table
