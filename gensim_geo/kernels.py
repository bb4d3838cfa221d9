"""The update kernels: arrays in, arrays changed. Nothing here checks its input.

All the context words of a window are scored against the same output rows (the centre word's
Huffman path, or the centre word and its negatives), so a window is a few register tiles.
A text is trained a piece at a time: each distinct word's main and differential rows are summed
once into a local copy, and what the copy learned is added to each of them afterwards.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .runtime import inner_kernel, kernel
from .simd import LINE, add_scaled, address, prefetch
from .tiles import COLUMNS, ROWS, score_tile, update_rows

PIECE = 64  # centre words trained between two write-backs
HOT = 128  # the busiest rows of each output table, which each thread trains in a copy; a power of two
MERGE_EVERY = 1024  # centre words between two merges of those copies
LOOKAHEAD = 2  # centre words
ONE = np.float32(1)


class Plan(NamedTuple):
    """One job, with every random choice already made. Arrays have an entry per token."""

    bounds: np.ndarray  # where each text starts, and the last one ends
    words: np.ndarray
    active: np.ndarray  # the token's differential rows, one per facet; -1 for none
    reach: np.ndarray  # of the window, to each side
    negatives: np.ndarray


class Weights(NamedTuple):
    main: np.ndarray
    differentials: np.ndarray  # this and the two output tables have padded rows
    tree_output: np.ndarray  # no rows when unused
    noise_output: np.ndarray
    locks: np.ndarray  # a factor on each word's step; repeats if it is short


class Tree(NamedTuple):
    """Huffman paths, root first. The root is the last node."""

    starts: np.ndarray
    nodes: np.ndarray
    codes: np.ndarray


class Options(NamedTuple):
    skip_gram: bool
    cbow_mean: bool
    window: int
    compute_loss: bool
    threads: int


class Scratch(NamedTuple):
    """One thread's working memory."""

    slot_of: np.ndarray  # word -> its local copy, or -1
    slot_token: np.ndarray  # local copy -> a token of that word
    local: np.ndarray
    fetched: np.ndarray  # the local copies as they were read
    token_rows: np.ndarray  # per token of the piece, the address of its copy
    token_gains: np.ndarray  # and how many rows take its step, times its lock
    inputs: np.ndarray  # the current window
    gains: np.ndarray
    outputs: np.ndarray
    targets: np.ndarray
    scores: np.ndarray
    errors: np.ndarray
    spare: np.ndarray  # rows: zeros, CBOW's hidden layer, a step
    hot: np.ndarray
    hot_fetched: np.ndarray
    hot_pairs: np.ndarray  # pairs trained on each hot row since the last merge


def padded_zeros(rows: int, size: int) -> np.ndarray:
    """Rows that each start a cache line, whatever the CPU's register width."""
    floats = LINE // 4
    width = size + -size % floats
    flat = np.zeros(rows * width + floats, np.float32)
    start = -flat.ctypes.data % LINE // 4
    return flat[start : start + rows * width].reshape(rows, width)


def as_padded(table: np.ndarray) -> np.ndarray:
    """The padded rows that ``table`` is a view of, or else a padded copy."""
    rows, size = table.shape
    width = padded_zeros(0, size).shape[1]
    if table.dtype == np.float32 and table.strides == (4 * width, 4) and table.ctypes.data % LINE == 0:
        padded = np.lib.stride_tricks.as_strided(table, (rows, width)) if width > size else table
        owner = table.base if isinstance(table.base, np.ndarray) else table
        if byte_bounds(padded)[1] <= byte_bounds(owner)[1] and not padded[:, size:].any():
            return padded
    padded = padded_zeros(rows, size)
    padded[:, :size] = table
    return padded


def new_scratch(weights: Weights, window: int, most_outputs: int) -> Scratch:
    words, size = weights.main.shape
    tokens, outputs = PIECE + 2 * window, most_outputs + COLUMNS
    return Scratch(
        slot_of=np.full(words, -1, np.int32),
        slot_token=np.zeros(tokens, np.int64),
        local=padded_zeros(tokens, size),
        fetched=padded_zeros(tokens, size),
        token_rows=np.zeros(tokens, np.int64),
        token_gains=np.zeros(tokens, np.float32),
        inputs=np.zeros(tokens, np.int64),
        gains=np.zeros(tokens, np.float32),
        outputs=np.zeros(outputs, np.int64),
        targets=np.zeros(outputs, np.float32),
        scores=padded_zeros(1, outputs * ROWS)[0],
        errors=padded_zeros(1, outputs * ROWS)[0],
        spare=padded_zeros(3, size),
        hot=padded_zeros(2 * HOT, size),
        hot_fetched=padded_zeros(2 * HOT, size),
        hot_pairs=np.zeros(2 * HOT, np.int64),
    )


@inner_kernel
def _fetch_piece(plan: Plan, weights: Weights, scratch: Scratch, start: int, stop: int) -> int:
    """Make a local copy of each distinct word's summed vector. Returns how many there are."""
    size, width = weights.main.shape[1], scratch.local.shape[1]
    zeros, slots = address(scratch.spare, 0), 0
    for token in range(start, stop):
        word, rows = plan.words[token], 1
        for facet in range(plan.active.shape[1]):
            rows += plan.active[token, facet] >= 0
        if scratch.slot_of[word] < 0:
            scratch.slot_of[word], scratch.slot_token[slots] = slots, token
            copy, row = address(scratch.fetched, slots), address(weights.main, word)
            for facet in range(plan.active.shape[1]):
                if plan.active[token, facet] >= 0:
                    add_scaled(copy, row, address(weights.differentials, plan.active[token, facet]), ONE, size)
                    row = copy
            if row != copy:
                add_scaled(copy, zeros, row, ONE, size)
            add_scaled(address(scratch.local, slots), zeros, copy, ONE, width)
            slots += 1
        scratch.token_rows[token - start] = address(scratch.local, scratch.slot_of[word])
        scratch.token_gains[token - start] = rows * weights.locks[word % len(weights.locks)]
    return slots


@inner_kernel
def _write_back(plan: Plan, weights: Weights, scratch: Scratch, slots: int) -> None:
    size, width = weights.main.shape[1], scratch.local.shape[1]
    step = address(scratch.spare, 2)
    for slot in range(slots):
        token, rows = scratch.slot_token[slot], 1
        for facet in range(plan.active.shape[1]):
            rows += plan.active[token, facet] >= 0
        share, main = ONE / np.float32(rows), address(weights.main, plan.words[token])
        add_scaled(step, address(scratch.local, slot), address(scratch.fetched, slot), -ONE, width)
        add_scaled(main, main, step, share, size)
        for facet in range(plan.active.shape[1]):
            if plan.active[token, facet] >= 0:
                row = address(weights.differentials, plan.active[token, facet])
                add_scaled(row, row, step, share, width)
        scratch.slot_of[plan.words[token]] = -1


@inner_kernel
def _prefetch(plan: Plan, weights: Weights, tree: Tree, centre: int, token: int) -> None:
    """Ask for the output rows of a coming centre word, and the input rows of a later token."""
    width = weights.differentials.shape[1]
    if len(weights.tree_output) and centre + 4 < len(plan.words):  # the paths themselves are needed sooner still
        prefetch(address(tree.starts, plan.words[centre + 4]), 1)
        prefetch(address(tree.nodes, tree.starts[plan.words[centre + 2]]), 32)
        prefetch(address(tree.codes, tree.starts[plan.words[centre + 2]]), 1)
    if centre < len(plan.words):
        word = plan.words[centre]
        if len(weights.tree_output):
            for at in range(tree.starts[word + 1] - 1, tree.starts[word] - 1, -1):
                if tree.nodes[at] >= len(weights.tree_output) - HOT:
                    break
                prefetch(address(weights.tree_output, tree.nodes[at]), width)
        if len(weights.noise_output):
            prefetch(address(weights.noise_output, word), width)
            for draw in range(plan.negatives.shape[1]):
                prefetch(address(weights.noise_output, plan.negatives[centre, draw]), width)
    if token < len(plan.words):
        prefetch(address(weights.main, plan.words[token]), width)
        for facet in range(plan.active.shape[1]):
            if plan.active[token, facet] >= 0:
                prefetch(address(weights.differentials, plan.active[token, facet]), width)


@inner_kernel
def _output_row(scratch: Scratch, shared: int, rank: int, first_copy: int, pairs: int, hot: int) -> int:
    """The address to train: this thread's copy of a hot row, else the shared one. Branches here would often miss."""
    if not hot:
        return shared
    copy = first_copy + (rank & (HOT - 1))
    scratch.hot_pairs[np.uint64(copy)] += pairs * (rank < hot)
    return shared + (address(scratch.hot, copy) - shared & (rank - hot) >> 63)


@inner_kernel
def _list_outputs(plan: Plan, weights: Weights, tree: Tree, scratch: Scratch, centre: int, pairs: int, hot: int) -> int:
    """List the rows that predict the centre word, with their targets. Returns how many there are."""
    word, count = plan.words[centre], 0
    if len(weights.tree_output):
        first, root = tree.starts[word], len(weights.tree_output) - 1
        count = tree.starts[word + 1] - first
        for i in range(count):
            node = np.int64(tree.nodes[np.uint64(first + i)])
            scratch.outputs[i] = _output_row(scratch, address(weights.tree_output, node), root - node, 0, pairs, hot)
            scratch.targets[i] = 1 - tree.codes[np.uint64(first + i)]
    if len(weights.noise_output):
        for draw in range(-1, plan.negatives.shape[1]):
            other = word if draw < 0 else plan.negatives[centre, draw]
            row = _output_row(scratch, address(weights.noise_output, other), other, HOT, pairs, hot)
            scratch.outputs[np.uint64(count)], scratch.targets[np.uint64(count)] = row, draw < 0
            count += draw < 0 or other != word
    return count


@inner_kernel
def _train_pairs(scratch: Scratch, inputs: int, outputs: int, rate: float, compute_loss: bool) -> float:
    """One logistic step for each listed input with each listed output. Returns their loss."""
    width, loss = scratch.local.shape[1], 0.0
    for i in range(0, inputs, ROWS):
        left, rows = address(scratch.inputs, i), min(ROWS, inputs - i)
        for j in range(0, outputs, COLUMNS):
            tile = (left, rows, address(scratch.outputs, j), min(COLUMNS, outputs - j), width)
            scores, errors = address(scratch.scores, j * ROWS), address(scratch.errors, j * ROWS)
            score_tile(tile, address(scratch.targets, j), rate, scores, errors)
        strip = (left, rows, address(scratch.outputs, 0), outputs, width)
        update_rows(strip, address(scratch.errors, 0), address(scratch.gains, i))
        if compute_loss:
            for j in range(outputs):
                for row in range(rows):
                    against = scratch.scores[j * ROWS + row] * (1.0 - 2.0 * scratch.targets[j])
                    loss += max(against, 0.0) + np.log1p(np.exp(-abs(against)))
    return loss


@inner_kernel
def _train_window(scratch: Scratch, options: Options, window: tuple[int, int, int], outputs: int, rate: float) -> float:
    """Train one centre word. ``window`` is its start, centre and stop within the piece."""
    start, centre, stop = window
    zeros, hidden, step = address(scratch.spare, 0), address(scratch.spare, 1), address(scratch.spare, 2)
    width, context = scratch.local.shape[1], stop - start - 1
    inverse = ONE / np.float32(context)
    if options.skip_gram:
        for i in range(context):
            token = np.uint64(start + i + (start + i >= centre))
            scratch.inputs[i], scratch.gains[i] = scratch.token_rows[token], scratch.token_gains[token]
    else:
        for i in range(context):
            row = scratch.token_rows[start + i + (start + i >= centre)]
            add_scaled(step, step if i else zeros, row, inverse if options.cbow_mean else ONE, width)
        add_scaled(hidden, zeros, step, ONE, width)
        scratch.inputs[0], scratch.gains[0] = hidden, ONE
    loss = _train_pairs(scratch, context if options.skip_gram else 1, outputs, rate, options.compute_loss)
    if not options.skip_gram:
        add_scaled(step, hidden, step, -ONE, width)
        for i in range(context):
            token = start + i + (start + i >= centre)
            # As in gensim, the step is divided among the words when they were summed, not averaged.
            row, gain = scratch.token_rows[token], scratch.token_gains[token]
            add_scaled(row, row, step, gain if options.cbow_mean else gain * inverse, width)
    return loss


@kernel
def _merge_hot(weights: Weights, scratch: Scratch, rate: float, threads: int) -> None:
    """Add what this thread's hot rows learned to the shared rows, and take up the others' work."""
    width, nodes = scratch.hot.shape[1], len(weights.tree_output)
    zeros = address(scratch.spare, 0)
    for copy in range(2 * HOT):
        if copy < min(HOT, nodes):
            shared = address(weights.tree_output, nodes - 1 - copy)
        elif 0 <= copy - HOT < len(weights.noise_output):
            shared = address(weights.noise_output, copy - HOT)
        else:
            continue
        own, fetched = address(scratch.hot, copy), address(scratch.hot_fetched, copy)
        if scratch.hot_pairs[copy]:
            # Threads that each moved a row all the way to its optimum must average, or they overshoot.
            # Threads that barely moved it must add, or it learns too slowly.
            settled = min(1.0, 0.25 * rate * scratch.hot_pairs[copy])
            add_scaled(own, own, fetched, -ONE, width)
            add_scaled(shared, shared, own, np.float32(1 / (1 + (threads - 1) * settled)), width)
            scratch.hot_pairs[copy] = 0
        add_scaled(own, zeros, shared, ONE, width)
        add_scaled(fetched, zeros, own, ONE, width)


def _train(
    plan: Plan, weights: Weights, tree: Tree, options: Options, scratch: Scratch, rates: tuple[float, float]
) -> float:
    """Train on a plan while the rate falls from ``rates[0]`` to ``rates[1]``. Returns the loss, if asked for."""
    hot = HOT if options.threads > 1 else 0
    loss, unmerged, rate = 0.0, MERGE_EVERY, np.float32(rates[0])
    for text in range(len(plan.bounds) - 1):
        begin, end = plan.bounds[text], plan.bounds[text + 1]
        for piece in range(begin, end if end - begin > 1 else begin, PIECE):
            rate = np.float32(rates[0] + (rates[1] - rates[0]) * piece / len(plan.words))
            if hot and unmerged >= MERGE_EVERY:
                _merge_hot(weights, scratch, rate, options.threads)
                unmerged = 0
            piece_end = min(end, piece + PIECE)
            first, last = max(begin, piece - options.window), min(end, piece_end + options.window)
            slots = _fetch_piece(plan, weights, scratch, first, last)
            for centre in range(piece, piece_end):
                _prefetch(plan, weights, tree, centre + LOOKAHEAD, centre + PIECE + options.window)
                start, stop = max(first, centre - plan.reach[centre]), min(last, centre + plan.reach[centre] + 1)
                pairs = stop - start - 1 if options.skip_gram else 1
                outputs = _list_outputs(plan, weights, tree, scratch, centre, pairs, hot)
                loss += _train_window(scratch, options, (start - first, centre - first, stop - first), outputs, rate)
            _write_back(plan, weights, scratch, slots)
            unmerged += piece_end - piece
    if hot:
        _merge_hot(weights, scratch, rate, options.threads)
    return loss


train_plan = kernel(_train, _nrt=False)
