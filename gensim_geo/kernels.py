"""The update kernels: arrays in, arrays changed. Nothing here checks its input.

Each window's context words predict the centre word: its Huffman path, or the word itself against
some negatives. Neighbouring windows overlap, so outputs that they share are trained in one block:
the top of the tree for a whole piece of text, and the negatives for a group of centre words.
"""

from typing import NamedTuple

import numpy as np

from .support.runtime import inner_kernel, kernel
from .support.simd import LANES, ONE, add_scaled, address, clear, prefetch
from .training.arrays import PAIRED, PIECE, TRUE, Job, KernelSettings, Scratch, Tree, Weights
from .training.blocks import Block, train_block
from .training.hot_rows import MERGE_EVERY, merge_hot, noise_row, rows_due, tree_row
from .training.pieces import fetch_piece, prefetch_token, write_back
from .training.register_tiles import ROWS, update_inputs, update_outputs

NOISE_AT_ONCE = 8  # a negative can be drawn many times over, and too many steps on one stale score would diverge
CACHED_NODES = 128  # too busy to need prefetching
LOOKAHEAD = 2  # centre words, or groups of them


class Piece(NamedTuple):
    first: int  # the tokens that its windows reach
    last: int
    rate: np.float32
    hot: int  # rows of each output table that this thread has its own copy of


@inner_kernel
def _window(job: Job, piece: Piece, centre: int) -> tuple[int, int, int]:
    """Its start, centre and stop, counted from the piece's first token."""
    at, reach = centre - piece.first, job.reach[np.uint64(centre)]
    return max(at - reach, 0), at, min(at + reach + 1, piece.last - piece.first)


@inner_kernel
def _add_to_tally(scratch: Scratch, window: tuple[int, int, int], pattern: int, outputs: int) -> None:
    """Count one centre word's predictions for each word of its context."""
    start, centre, stop = window
    for i in range(stop - start - 1):
        row = address(scratch.tally, start + i + (start + i >= centre))
        add_scaled(row, row, pattern, ONE, 2 * outputs + LANES - 1 & -LANES)


@inner_kernel
def _train_tallied(
    scratch: Scratch, tokens: tuple[int, int], outputs: int, settings: KernelSettings, rate: np.float32
) -> float:
    """Train these tokens of the piece by their tally, and clear it."""
    start, stop = tokens
    rows, gains = address(scratch.token_rows, start), address(scratch.token_gains, start)
    block = Block(rows, gains, stop - start, outputs, settings.shared_nodes or NOISE_AT_ONCE + settings.group)
    loss = train_block(block, scratch.tally[start:], scratch, rate, settings.compute_loss)
    clear(address(scratch.tally, start), (stop - start) * scratch.tally.strides[0])
    return loss


@inner_kernel
def _prefetch_path(job: Job, weights: Weights, tree: Tree, scratch: Scratch, centre: int, hot: int) -> None:
    if centre + 4 < len(job.words):  # the paths themselves are needed sooner still
        prefetch(address(tree.starts, job.words[centre + 4]), 1)
        prefetch(address(tree.nodes, tree.starts[job.words[centre + 2]]), 32)
        prefetch(address(tree.codes, tree.starts[job.words[centre + 2]]), 1)
        for at in range(tree.starts[job.words[centre] + 1] - 1, tree.starts[job.words[centre]] - 1, -1):
            if tree.nodes[at] >= len(weights.tree_output) - CACHED_NODES:
                break
            prefetch(tree_row(weights, scratch, tree.nodes[at], 0, hot), scratch.width)


@inner_kernel
def _train_path(
    job: Job,
    weights: Weights,
    tree: Tree,
    settings: KernelSettings,
    scratch: Scratch,
    piece: Piece,
    centre: int,
    member: int,
) -> float:
    """Train a centre word's own nodes, and tally the shared ones for the end of the piece."""
    _prefetch_path(job, weights, tree, scratch, centre + LOOKAHEAD, piece.hot)
    start, at, stop = window = _window(job, piece, centre)
    word, height, outputs = job.words[centre], stop - start - 1 if settings.skip_gram else 1, 0
    own, shared = scratch.patterns[:1], scratch.patterns[1]
    clear(address(shared, 0), 8 * settings.shared_nodes)
    for step in range(np.uint64(tree.starts[word]), np.uint64(tree.starts[word + 1])):
        node, true = tree.nodes[step], 1 - tree.codes[step]
        row, rank = tree_row(weights, scratch, node, height, piece.hot), len(weights.tree_output) - 1 - np.int64(node)
        if rank < settings.shared_nodes:
            shared[rank, PAIRED], shared[rank, TRUE] = 1, true
        else:
            scratch.outputs[outputs], own[0, outputs, PAIRED], own[0, outputs, TRUE] = row, 1, true
            outputs += 1
    if settings.shared_nodes:
        _add_to_tally(scratch, window, address(shared, 0), settings.shared_nodes)
    for i in range(height):
        token = np.uint64(start + i + (start + i >= at))
        scratch.inputs[i] = scratch.token_rows[token] if settings.skip_gram else address(scratch.hidden, member)
        scratch.gains[i] = scratch.token_gains[token] if settings.skip_gram else ONE
    block = Block(address(scratch.inputs, 0), address(scratch.gains, 0), height, outputs, outputs)
    return train_block(block, own, scratch, piece.rate, settings.compute_loss)


@inner_kernel
def _train_shared_nodes(weights: Weights, settings: KernelSettings, scratch: Scratch, piece: Piece) -> float:
    for rank in range(settings.shared_nodes):
        scratch.outputs[rank] = tree_row(weights, scratch, len(weights.tree_output) - 1 - rank, 0, piece.hot)
    return _train_tallied(scratch, (0, piece.last - piece.first), settings.shared_nodes, settings, piece.rate)


@inner_kernel
def _train_negatives(
    job: Job, weights: Weights, settings: KernelSettings, scratch: Scratch, piece: Piece, group: tuple[int, int, int]
) -> float:
    """``group`` is its number in the job, its first centre word, and how many it has."""
    number, leader, members = group
    negatives, (start, _, stop) = job.negatives.shape[1], _window(job, piece, leader)
    pairs, outputs = stop - start - 1 if settings.skip_gram else 1, negatives + members
    coming = min(number + LOOKAHEAD, len(job.negatives) - 1)
    for j in range(negatives):
        prefetch(noise_row(weights, scratch, job.negatives[coming, j], 0, piece.hot), scratch.width)
        scratch.outputs[j] = noise_row(weights, scratch, job.negatives[number, j], members * pairs, piece.hot)
    patterns = scratch.noise_patterns
    for member in range(members):
        word, later = job.words[leader + member], min(leader + member + LOOKAHEAD * settings.group, len(job.words) - 1)
        prefetch(noise_row(weights, scratch, job.words[later], 0, piece.hot), scratch.width)
        scratch.outputs[negatives + member] = noise_row(weights, scratch, word, pairs, piece.hot)
        for j in range(negatives):
            patterns[member, j, PAIRED] = job.negatives[number, j] != word
    if not settings.skip_gram:
        for member in range(members):
            scratch.inputs[member], scratch.gains[member] = address(scratch.hidden, member), ONE
        block = Block(address(scratch.inputs, 0), address(scratch.gains, 0), members, outputs, NOISE_AT_ONCE + members)
        return train_block(block, patterns, scratch, piece.rate, settings.compute_loss)
    for member in range(members):
        window = _window(job, piece, leader + member)
        _add_to_tally(scratch, window, address(patterns, member), outputs)
        stop = window[2]
    return _train_tallied(scratch, (start, stop), outputs, settings, piece.rate)


@inner_kernel
def _link_hidden(
    job: Job, settings: KernelSettings, scratch: Scratch, piece: Piece, leader: int, members: int, forward: bool
) -> None:
    """CBOW: add each context's words into its hidden row, or else the row's step back into those words."""
    for top in range(0, members, ROWS):
        rows = min(ROWS, members - top)
        low, high = _window(job, piece, leader + top)[0], _window(job, piece, leader + top + rows - 1)[2]
        for row in range(rows):
            start, centre, stop = _window(job, piece, leader + top + row)
            # As in gensim, the step is divided among the words when they were summed, not averaged.
            share = ONE / np.float32(stop - start - 1) if settings.cbow_mean == forward else ONE
            for token in range(low, high):
                gain = ONE if forward else scratch.token_gains[np.uint64(token)]
                inside = (start <= token) & (token < stop) & (token != centre)
                scratch.errors[np.uint64((token - low) * ROWS + row)] = share * gain if inside else 0
            scratch.inputs[row], scratch.gains[row] = address(scratch.hidden, top + row), ONE
        strip = (address(scratch.inputs, 0), rows, address(scratch.token_rows, low), high - low, scratch.width)
        if forward:
            update_inputs(strip, address(scratch.errors, 0), address(scratch.gains, 0))
        else:
            update_outputs(strip, address(scratch.errors, 0), address(scratch.gains, 0))


@inner_kernel
def _train_group(
    job: Job,
    weights: Weights,
    tree: Tree,
    settings: KernelSettings,
    scratch: Scratch,
    piece: Piece,
    group: tuple[int, int, int],
) -> float:
    _, leader, members = group
    hidden, before = address(scratch.hidden, 0), address(scratch.hidden, settings.group)
    zeros, floats = address(scratch.hidden, 2 * settings.group), members * scratch.hidden.shape[1]
    for centre in range(leader, leader + members):
        prefetch_token(job, weights, scratch, centre + PIECE + settings.window)
    if not settings.skip_gram:
        clear(hidden, 4 * floats)
        _link_hidden(job, settings, scratch, piece, leader, members, True)
        add_scaled(before, zeros, hidden, ONE, floats)
    loss = 0.0
    if len(weights.tree_output):
        for member in range(members):
            loss += _train_path(job, weights, tree, settings, scratch, piece, leader + member, member)
    if len(weights.noise_output):
        loss += _train_negatives(job, weights, settings, scratch, piece, group)
    if not settings.skip_gram:
        add_scaled(hidden, hidden, before, -ONE, floats)
        _link_hidden(job, settings, scratch, piece, leader, members, False)
    return loss


def _train(
    job: Job, weights: Weights, tree: Tree, settings: KernelSettings, scratch: Scratch, rates: tuple[float, float]
) -> float:
    """Train on a job while the rate falls from ``rates[0]`` to ``rates[1]``. Returns the loss, if asked for."""
    hot = len(scratch.hot) // 2 if settings.threads > 1 else 0
    loss, unmerged, merges, groups, rate = 0.0, MERGE_EVERY, 0, 0, np.float32(rates[0])
    for text in range(len(job.bounds) - 1):
        begin, end = job.bounds[text], job.bounds[text + 1]
        for start in range(begin, end if end - begin > 1 else begin, PIECE):
            rate, stop = np.float32(rates[0] + (rates[1] - rates[0]) * start / len(job.words)), min(end, start + PIECE)
            if hot and unmerged >= MERGE_EVERY:
                merge_hot(weights, scratch, rows_due(merges, hot), rate, settings.threads)
                unmerged, merges = 0, merges + 1
            piece = Piece(max(begin, start - settings.window), min(end, stop + settings.window), rate, hot)
            slots = fetch_piece(job, weights, scratch, piece.first, piece.last)
            for leader in range(start, stop, settings.group):
                group = groups, leader, min(settings.group, stop - leader)
                loss += _train_group(job, weights, tree, settings, scratch, piece, group)
                groups += 1
            if settings.shared_nodes:
                loss += _train_shared_nodes(weights, settings, scratch, piece)
            write_back(job, weights, scratch, slots)
            unmerged += stop - start
    if hot:
        merge_hot(weights, scratch, hot, rate, settings.threads)
    return loss


train_job = kernel(_train, _nrt=False)
