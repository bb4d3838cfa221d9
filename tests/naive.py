"""Slow, obvious twins of the kernels, in float64."""

from itertools import pairwise

import numpy as np
from scipy.special import expit, log_expit


def examples(job, tree, skip_gram, hs, negative, group=1):
    """Each prediction: its context tokens, and its (table, row, target) outputs."""
    drawn = iter(job.negatives)
    for begin, end in pairwise(job.bounds):
        for centre in range(begin, end) if end - begin > 1 else []:
            if (centre - begin) % group == 0:
                negatives = next(drawn)
            word, reach = job.words[centre], job.reach[centre]
            context = [at for at in range(max(begin, centre - reach), min(end, centre + reach + 1)) if at != centre]
            outputs = []
            if hs:
                outputs += [
                    ("tree", tree.nodes[at], 1 - int(tree.codes[at]))
                    for at in range(tree.starts[word], tree.starts[word + 1])
                ]
            if negative:
                outputs += [("noise", word, 1)] + [("noise", other, 0) for other in negatives if other != word]
            for tokens in [[at] for at in context] if skip_gram else [context] * bool(context):
                yield tokens, outputs


def input_rows(job, token):
    return [("main", job.words[token])] + [("differentials", row) for row in job.active[token] if row >= 0]


def hidden(tables, job, tokens, mean):
    return sum(tables[name][row] for token in tokens for name, row in input_rows(job, token)) / (
        len(tokens) if mean else 1
    )


def loss(tables, job, predictions, mean):
    return -sum(
        log_expit((2 * target - 1) * hidden(tables, job, tokens, mean) @ tables[name][row])
        for tokens, outputs in predictions
        for name, row, target in outputs
    )


def descent(tables, job, predictions, mean, as_gensim=False):
    """Minus the gradient. gensim's CBOW divides the words' step by their number just when it should not."""
    steps = {name: np.zeros_like(table) for name, table in tables.items()}
    for tokens, outputs in predictions:
        vector = hidden(tables, job, tokens, mean)
        for name, row, target in outputs:
            error = target - expit(vector @ tables[name][row])
            steps[name][row] += error * vector
            for token in tokens:
                for table, at in input_rows(job, token):
                    steps[table][at] += error * tables[name][row] / (len(tokens) if mean != as_gensim else 1)
    return steps


def statistic(values, weights, sides, strata, by_residuals, min_units=3):
    """The permutation engine's statistic."""
    means = {s: np.average(values[strata == s], 0, weights[strata == s]) for s in set(strata)}
    rows = weights[:, None] * (values - np.array([means[s] for s in strata]))
    variances = (rows**2).sum(1) if by_residuals else weights * (rows**2).sum() / weights.sum()
    departures = []
    for side in set(sides):
        inside = sides == side
        if min_units <= inside.sum() <= len(sides) - min_units:
            share = np.array([weights[inside & (strata == s)].sum() / weights[strata == s].sum() for s in strata])
            departures.append((rows[inside].sum(0) ** 2).sum() / ((inside - share) ** 2 @ variances))
    return np.sqrt(np.mean(np.square(departures)))
