"""A text is trained a piece at a time, in local copies of its words' vectors.

Each distinct word's main and differential rows are summed once into a copy, and what the copy
learned is added to each of them afterwards.
"""

import numpy as np

from ..support.runtime import inner_kernel
from ..support.simd import ONE, add_scaled, address, prefetch
from .arrays import Job, Scratch, Weights


@inner_kernel
def fetch_piece(job: Job, weights: Weights, scratch: Scratch, start: int, stop: int) -> int:
    """Make a local copy of each distinct word's summed vector. Returns how many there are."""
    size, width = weights.main.shape[1], scratch.width
    zeros, slots = address(scratch.spare, 0), 0
    for token in range(start, stop):
        word, rows = job.words[token], 1
        for facet in range(job.active.shape[1]):
            rows += job.active[token, facet] >= 0
        if scratch.slot_of[word] < 0:
            scratch.slot_of[word], scratch.slot_token[slots] = slots, token
            copy, row = address(scratch.fetched, slots), address(weights.main, word)
            for facet in range(job.active.shape[1]):
                if job.active[token, facet] >= 0:
                    add_scaled(copy, row, address(weights.differentials, job.active[token, facet]), ONE, size)
                    row = copy
            if row != copy:
                add_scaled(copy, zeros, row, ONE, size)
            add_scaled(address(scratch.local, slots), zeros, copy, ONE, width)
            slots += 1
        scratch.token_rows[token - start] = address(scratch.local, scratch.slot_of[word])
        scratch.token_gains[token - start] = rows * weights.locks[min(word, len(weights.locks) - 1)]
    return slots


@inner_kernel
def write_back(job: Job, weights: Weights, scratch: Scratch, slots: int) -> None:
    size, width = weights.main.shape[1], scratch.width
    step = address(scratch.spare, 1)
    for slot in range(slots):
        token, rows = scratch.slot_token[slot], 1
        for facet in range(job.active.shape[1]):
            rows += job.active[token, facet] >= 0
        share, main = ONE / np.float32(rows), address(weights.main, job.words[token])
        add_scaled(step, address(scratch.local, slot), address(scratch.fetched, slot), -ONE, width)
        add_scaled(main, main, step, share, size)
        for facet in range(job.active.shape[1]):
            if job.active[token, facet] >= 0:
                row = address(weights.differentials, job.active[token, facet])
                add_scaled(row, row, step, share, width)
        scratch.slot_of[job.words[token]] = -1


@inner_kernel
def prefetch_token(job: Job, weights: Weights, scratch: Scratch, token: int) -> None:
    if token < len(job.words):
        prefetch(address(weights.main, job.words[token]), scratch.width)
        for facet in range(job.active.shape[1]):
            if job.active[token, facet] >= 0:
                prefetch(address(weights.differentials, job.active[token, facet]), scratch.width)
