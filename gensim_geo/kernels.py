"""The update kernels: arrays in, arrays changed. Nothing here checks its input.

All the context words of a window are scored against the same output rows (the centre word's
Huffman path, or the centre word and its negatives), so a window is a few register tiles.
A text is trained a piece at a time: each distinct word's main and differential rows are summed
once into a local copy, and what the copy learned is added to each of them afterwards.
"""

import numpy as np

from .support.runtime import inner_kernel, kernel
from .support.simd import ONE, add_scaled, address, prefetch
from .training.arrays import PIECE, Job, KernelSettings, Scratch, Tree, Weights
from .training.hot_rows import MERGE_EVERY, merge_hot, noise_row, rows_due, tree_row
from .training.register_tiles import COLUMNS, ROWS, score_tile, update_rows

NOISE_AT_ONCE = 8  # outputs that are scored before any of them is updated
CACHED_NODES = 128  # nodes that are too busy to need prefetching
LOOKAHEAD = 2  # centre words


@inner_kernel
def _fetch_piece(job: Job, weights: Weights, scratch: Scratch, start: int, stop: int) -> int:
    """Make a local copy of each distinct word's summed vector. Returns how many there are."""
    size, width = weights.main.shape[1], scratch.local.shape[1]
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
        scratch.token_gains[token - start] = rows * weights.locks[word % len(weights.locks)]
    return slots


@inner_kernel
def _write_back(job: Job, weights: Weights, scratch: Scratch, slots: int) -> None:
    size, width = weights.main.shape[1], scratch.local.shape[1]
    step = address(scratch.spare, 2)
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
def _prefetch(job: Job, weights: Weights, tree: Tree, scratch: Scratch, centre: int, token: int, hot: int) -> None:
    """Ask for the output rows of a coming centre word, and the input rows of a later token."""
    width = weights.differentials.shape[1]
    if len(weights.tree_output) and centre + 4 < len(job.words):  # the paths themselves are needed sooner still
        prefetch(address(tree.starts, job.words[centre + 4]), 1)
        prefetch(address(tree.nodes, tree.starts[job.words[centre + 2]]), 32)
        prefetch(address(tree.codes, tree.starts[job.words[centre + 2]]), 1)
    if centre < len(job.words):
        word = job.words[centre]
        if len(weights.tree_output):
            for at in range(tree.starts[word + 1] - 1, tree.starts[word] - 1, -1):
                if tree.nodes[at] >= len(weights.tree_output) - CACHED_NODES:
                    break
                prefetch(tree_row(weights, scratch, tree.nodes[at], 0, hot), width)
        if len(weights.noise_output):
            prefetch(noise_row(weights, scratch, word, 0, hot), width)
            for negative in range(job.negatives.shape[1]):
                prefetch(noise_row(weights, scratch, job.negatives[centre, negative], 0, hot), width)
    if token < len(job.words):
        prefetch(address(weights.main, job.words[token]), width)
        for facet in range(job.active.shape[1]):
            if job.active[token, facet] >= 0:
                prefetch(address(weights.differentials, job.active[token, facet]), width)


@inner_kernel
def _list_outputs(job: Job, weights: Weights, tree: Tree, scratch: Scratch, centre: int, pairs: int, hot: int) -> int:
    """List the rows that predict the centre word, with their targets. Returns how many there are."""
    word, count = job.words[centre], 0
    if len(weights.tree_output):
        first = tree.starts[word]
        count = tree.starts[word + 1] - first
        for i in range(count):
            scratch.outputs[i] = tree_row(weights, scratch, tree.nodes[np.uint64(first + i)], pairs, hot)
            scratch.targets[i] = 1 - tree.codes[np.uint64(first + i)]
    if len(weights.noise_output):
        for negative in range(-1, job.negatives.shape[1]):
            other = word if negative < 0 else job.negatives[centre, negative]
            row = noise_row(weights, scratch, other, pairs, hot)
            scratch.outputs[np.uint64(count)], scratch.targets[np.uint64(count)] = row, negative < 0
            count += negative < 0 or other != word
    return count


@inner_kernel
def _train_pairs(scratch: Scratch, inputs: int, outputs: int, rate: float, settings: KernelSettings) -> float:
    """One logistic step for each listed input with each listed output. Returns their loss."""
    width, loss = scratch.local.shape[1], 0.0
    # A negative can be drawn many times over, and too many steps on one stale score would diverge.
    at_once = NOISE_AT_ONCE if scratch.has_noise else outputs
    for i in range(0, inputs, ROWS):
        left, rows, first = address(scratch.inputs, i), min(ROWS, inputs - i), 0
        while first < outputs:
            last = min(first + at_once, outputs)
            for j in range(first, last, COLUMNS):
                tile = (left, rows, address(scratch.outputs, j), min(COLUMNS, last - j), width)
                scores, errors = address(scratch.scores, j * ROWS), address(scratch.errors, j * ROWS)
                score_tile(tile, address(scratch.targets, j), rate, scores, errors)
            strip = (left, rows, address(scratch.outputs, first), last - first, width)
            update_rows(strip, address(scratch.errors, first * ROWS), address(scratch.gains, i))
            first = last
        if settings.compute_loss:
            for j in range(outputs):
                for row in range(rows):
                    against = scratch.scores[j * ROWS + row] * (1.0 - 2.0 * scratch.targets[j])
                    loss += max(against, 0.0) + np.log1p(np.exp(-abs(against)))
    return loss


@inner_kernel
def _train_window(
    scratch: Scratch, settings: KernelSettings, window: tuple[int, int, int], outputs: int, rate: float
) -> float:
    """Train one centre word. ``window`` is its start, centre and stop within the piece."""
    start, centre, stop = window
    zeros, hidden, step = address(scratch.spare, 0), address(scratch.spare, 1), address(scratch.spare, 2)
    width, context = scratch.local.shape[1], stop - start - 1
    inverse = ONE / np.float32(context)
    if settings.skip_gram:
        for i in range(context):
            at = np.uint64(start + i + (start + i >= centre))
            scratch.inputs[i], scratch.gains[i] = scratch.token_rows[at], scratch.token_gains[at]
    else:
        for i in range(context):
            row = scratch.token_rows[start + i + (start + i >= centre)]
            add_scaled(step, step if i else zeros, row, inverse if settings.cbow_mean else ONE, width)
        add_scaled(hidden, zeros, step, ONE, width)
        scratch.inputs[0], scratch.gains[0] = hidden, ONE
    loss = _train_pairs(scratch, context if settings.skip_gram else 1, outputs, rate, settings)
    if not settings.skip_gram:
        add_scaled(step, hidden, step, -ONE, width)
        for i in range(context):
            token = start + i + (start + i >= centre)
            # As in gensim, the step is divided among the words when they were summed, not averaged.
            row, gain = scratch.token_rows[token], scratch.token_gains[token]
            add_scaled(row, row, step, gain if settings.cbow_mean else gain * inverse, width)
    return loss


def _train(
    job: Job, weights: Weights, tree: Tree, settings: KernelSettings, scratch: Scratch, rates: tuple[float, float]
) -> float:
    """Train on a job while the rate falls from ``rates[0]`` to ``rates[1]``. Returns the loss, if asked for."""
    hot = len(scratch.hot) // 2 if settings.threads > 1 else 0
    loss, unmerged, merges, rate = 0.0, MERGE_EVERY, 0, np.float32(rates[0])
    for text in range(len(job.bounds) - 1):
        begin, end = job.bounds[text], job.bounds[text + 1]
        for piece in range(begin, end if end - begin > 1 else begin, PIECE):
            rate = np.float32(rates[0] + (rates[1] - rates[0]) * piece / len(job.words))
            if hot and unmerged >= MERGE_EVERY:
                merge_hot(weights, scratch, rows_due(merges, hot), rate, settings.threads)
                unmerged, merges = 0, merges + 1
            piece_end = min(end, piece + PIECE)
            first, last = max(begin, piece - settings.window), min(end, piece_end + settings.window)
            slots = _fetch_piece(job, weights, scratch, first, last)
            for centre in range(piece, piece_end):
                _prefetch(job, weights, tree, scratch, centre + LOOKAHEAD, centre + PIECE + settings.window, hot)
                start, stop = max(first, centre - job.reach[centre]), min(last, centre + job.reach[centre] + 1)
                pairs = stop - start - 1 if settings.skip_gram else 1
                outputs = _list_outputs(job, weights, tree, scratch, centre, pairs, hot)
                loss += _train_window(scratch, settings, (start - first, centre - first, stop - first), outputs, rate)
            _write_back(job, weights, scratch, slots)
            unmerged += piece_end - piece
    if hot:
        merge_hot(weights, scratch, hot, rate, settings.threads)
    return loss


train_job = kernel(_train, _nrt=False)
