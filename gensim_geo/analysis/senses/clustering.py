"""Groups of like vectors, and how many there are. It knows who wrote each use, but no region.

Each use is first replaced by the sum of its nearest uses by other authors. That averages away the chance words of one
sentence, and one author's uses cannot vouch for each other. Spherical k-means then splits the sums, and
the neighbours vote on each use's place.
"""

import numpy as np
from scipy import sparse

from ...significance.usage.word_vectors import unit_length
from ...support.random_streams import FIXED_SEED
from ...support.runtime import kernel, summing_kernel

AXES = 24
NEIGHBOURS = 20
TIED = 1e-4  # added to a neighbour's lead in cosine, so that equally near ones still count
MOST_SENSES = 6  # but for small ones
FINE_CLUSTERS = 12  # among which small senses are sought
FIRST_SPLIT, FURTHER_SPLIT, SMALL_SPLIT = 1.0, 0.7, 0.6  # the greatest overlap that allows one
ALIKE = 0.8  # a cosine above which two clusters are one sense, however few neighbours cross
SPARE_CLUSTERS = 2  # for habits
FEWEST_USES, FEWEST_UNITS = 8, 3  # of a sense
STARTS, ROUNDS = 5, 30  # of k-means
VOTE_ROUNDS, VOTE_POWER, STRAY_VOTES = 3, 2, 0.03  # the last is the share that any cluster is taken to get by chance
PRIOR_USES = 2  # that every unit is taken to have besides its own, divided as the whole word's are
_BATCH = 512


def cluster(vectors: np.ndarray, units: np.ndarray, sample: np.ndarray, n_senses: int | None) -> np.ndarray:
    """A cluster for each of the unit vectors. The clusters are fitted to the rows in ``sample``.

    ``units`` must be sorted.
    """
    fitted = vectors[sample]
    points = unit_length(vectors @ np.linalg.eigh(fitted.T @ fitted)[1][:, -AXES:])
    links = _links(points, units, sample)
    smooth = unit_length(links @ points[sample])
    if n_senses:
        labels = _shared_clusters(smooth[sample], units[sample], n_senses)
    else:
        overlap = _Overlap(fitted, units[sample], links[sample])
        labels = _part_small_senses(smooth[sample], _halve_while_apart(smooth[sample], overlap), overlap)
    labels = _renumbered(_nearest(smooth, _centres(smooth[sample], labels)))
    voted = _vote(labels, links, units, sample)
    return voted if all(is_shared(units[voted == label]) for label in range(labels.max() + 1)) else labels


def _vote(labels: np.ndarray, links: sparse.csr_array, units: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Each use's likeliest cluster, given its neighbours' clusters and those of its unit's other uses.

    People keep to their senses. Without that, doubtful uses would fall alike for all, and blur every difference.
    """
    chances = np.eye(labels.max() + 1)[labels]
    shares = np.maximum(chances[sample].mean(0), 1 / len(sample))
    _, firsts, unit = np.unique(units, return_index=True, return_inverse=True)
    for _ in range(VOTE_ROUNDS):
        votes = links @ chances[sample]
        votes /= np.maximum(votes.sum(1, keepdims=True), 1e-12)
        leanings = np.add.reduceat(chances, firsts)[unit] - chances + PRIOR_USES * shares
        chances = ((votes + STRAY_VOTES) / (shares + STRAY_VOTES)) ** VOTE_POWER * leanings
        chances /= chances.sum(1, keepdims=True)
    return chances.argmax(1)


def is_shared(units: np.ndarray) -> bool:
    """Whether uses by these units are enough for a sense, and more than one author's habit."""
    each = np.unique(units, return_counts=True)[1]
    return len(units) >= FEWEST_USES and len(each) >= FEWEST_UNITS and each.max() <= len(units) / 2


def _links(points: np.ndarray, units: np.ndarray, sample: np.ndarray) -> sparse.csr_array:
    """Use by sampled use: a weight for each of its nearest."""
    nearest = np.zeros((len(points), min(NEIGHBOURS, len(sample) // 6)), np.int32)
    weights, targets, target_units = np.zeros(nearest.shape, np.float32), points[sample].T.copy(), units[sample]
    for start in range(0, len(points), _BATCH):
        part = slice(start, start + _BATCH)
        _find_nearest(points[part] @ targets, units[part], target_units, nearest[part], weights[part])
    starts = np.arange(len(points) + 1) * nearest.shape[1]
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), (len(points), len(sample)))


@kernel
def _find_nearest(
    similar: np.ndarray, units: np.ndarray, target_units: np.ndarray, nearest: np.ndarray, weights: np.ndarray
) -> None:
    """Each row's largest columns among other units. Each weighs by its lead over the last, so a rare sense holds."""
    best = np.empty(nearest.shape[1], np.float32)
    for use in range(len(similar)):
        best[:] = -np.inf
        row, chosen, bar = similar[use], nearest[use], best[-1]
        for target in range(len(row)):
            if row[target] > bar and target_units[target] != units[use]:
                place = len(best) - 1
                while place and best[place - 1] < row[target]:
                    best[place], chosen[place] = best[place - 1], chosen[place - 1]
                    place -= 1
                best[place], chosen[place] = row[target], target
                bar = best[-1]
        for place in range(len(best)):
            if best[place] > -np.inf:
                weights[use, place] = np.sqrt(max(best[place] - max(bar, 0), 0) + TIED)


@summing_kernel
def _sums(points: np.ndarray, labels: np.ndarray, size: int) -> np.ndarray:
    sums = np.zeros((size, points.shape[1]), np.float32)
    for point in range(len(points)):
        total = sums[labels[point]]
        for axis in range(len(total)):
            total[axis] += points[point, axis]
    return sums


def _centres(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit_length(_sums(points, labels, labels.max() + 1))


class _Overlap:
    """How far two clusters are one thing: the cosine of their mean vectors, plus how freely neighbours cross over.

    Each term is about 0 for two unrelated words, and 1 for random halves of one.
    """

    def __init__(self, vectors: np.ndarray, units: np.ndarray, links: sparse.csr_array) -> None:
        self.vectors, self.units, self.links = vectors, units, links
        self._linking = np.repeat(np.arange(len(units)), np.diff(links.indptr))

    def between(self, labels: np.ndarray) -> np.ndarray:
        """Cluster by cluster. Uses that differ only in the next word form tight groups, but have one mean."""
        cosines = self._cosines(labels)
        return np.where(cosines > ALIKE, np.inf, cosines + self._crossing(labels))

    def _cosines(self, labels: np.ndarray) -> np.ndarray:
        """A mean's length is taken from pairs of different units, so that noise and habits add nothing to it."""
        sizes = np.bincount(labels)
        sums = _sums(self.vectors, labels, len(sizes))
        own_products, own_pairs = _within_units(self.vectors, self.units, labels, len(sizes))
        products = sums @ sums.T
        squares = np.maximum((products.diagonal() - own_products) / np.maximum(sizes**2 - own_pairs, 1), 1e-4)
        lengths = sizes * np.sqrt(squares)
        return products / np.outer(lengths, lengths)

    def _crossing(self, labels: np.ndarray) -> np.ndarray:
        """The links between two clusters, as a share of what chance would give."""
        size = labels.max() + 1
        pairs = labels[self._linking] * size + labels[self.links.indices]
        links = np.bincount(pairs, self.links.data, size * size).reshape(size, size)
        links = links + links.T
        ends = links + links.diagonal()
        return links * (ends + ends.T) / np.maximum(ends * ends.T, 1e-12)


@summing_kernel
def _within_units(vectors: np.ndarray, units: np.ndarray, labels: np.ndarray, size: int) -> np.ndarray:
    """For each cluster, the dot products of the pairs of uses that one unit wrote, and the number of those pairs."""
    totals, sums = np.zeros((2, size)), np.zeros((size, vectors.shape[1]), np.float32)
    seen, last_unit = np.zeros(size), np.full(size, -1)
    for use in range(len(vectors)):
        label, product = labels[use], np.float32(0)
        if last_unit[label] != units[use]:
            sums[label], seen[label], last_unit[label] = 0, 0, units[use]
        for axis in range(vectors.shape[1]):
            product += vectors[use, axis] * (2 * sums[label, axis] + vectors[use, axis])
            sums[label, axis] += vectors[use, axis]
        totals[0, label] += product
        totals[1, label] += 2 * seen[label] + 1
        seen[label] += 1
    return totals


def _halve_while_apart(points: np.ndarray, overlap: _Overlap) -> np.ndarray:
    labels, waiting = np.zeros(len(points), np.int64), [0]
    while waiting and labels.max() + 1 < MOST_SENSES:
        label, new = waiting.pop(0), labels.max() + 1
        inside, tried = labels == label, labels.copy()
        halves = _shared_clusters(points[inside], overlap.units[inside], 2)
        tried[inside] = np.where(halves, new, label)
        if halves.any() and overlap.between(tried)[label, new] < (FIRST_SPLIT if new == 1 else FURTHER_SPLIT):
            labels, waiting = tried, [*waiting, label, new]
    _settle(points, _centres(points, labels), labels)
    return _renumbered(labels)


def _part_small_senses(points: np.ndarray, labels: np.ndarray, overlap: _Overlap) -> np.ndarray:
    """Halving favours even parts, so it can miss the sense of a small region."""
    fine = _k_means(points, FINE_CLUSTERS)
    for part in range(fine.max() + 1):
        inside = fine == part
        home = labels == np.bincount(labels[inside]).argmax()
        if inside.sum() < home.sum() / 2 and is_shared(overlap.units[inside]):
            tried = _renumbered(np.where(inside, -1, labels))
            if overlap.between(tried)[0, 1:].max() < SMALL_SPLIT:
                labels = tried
    return labels


def _shared_clusters(points: np.ndarray, units: np.ndarray, wanted: int) -> np.ndarray:
    """So many clusters, or fewer if there is no way. Where habits take up some, more are sought in their place."""
    for size in range(wanted, wanted + SPARE_CLUSTERS + 1):
        labels = _k_means(points, size)
        shared = [label for label in range(labels.max() + 1) if is_shared(units[labels == label])]
        if len(shared) >= wanted:
            break
    largest = sorted(shared, key=lambda label: -np.sum(labels == label))[:wanted] or [0]
    return _renumbered(_nearest(points, _centres(points, labels)[largest]))


def _renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return (points @ centres.T).argmax(1)


def _k_means(points: np.ndarray, size: int) -> np.ndarray:
    """The best of several starts. There are fewer clusters than ``size`` only if the points are too much alike."""
    labels, random = np.zeros((STARTS, len(points)), np.int64), np.random.default_rng(FIXED_SEED)
    fits = [_settle(points, _spread_centres(points, random.random(size)), found) for found in labels]
    return _renumbered(labels[np.argmax(fits)])


@kernel
def _spread_centres(points: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """As in k-means++: a point far from the centres so far is the likeliest to be the next."""
    centres, weights = np.empty((len(chances), points.shape[1]), np.float32), np.full(len(points), 4.0)
    for centre in range(len(chances)):
        running = np.cumsum(weights)
        centres[centre] = points[np.searchsorted(running, chances[centre] * running[-1])]
        weights = np.minimum(weights, (1 - points @ centres[centre]) ** 2)
    return centres


@summing_kernel
def _settle(points: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> float:
    """Lloyd's rounds. Fills ``labels``, and returns the sum of the points' cosines with their centres."""
    fit = 0.0
    for _ in range(ROUNDS):
        similar, before, fit = points @ centres.T, fit, 0.0
        for point in range(len(points)):
            labels[point] = np.argmax(similar[point])
        centres = _sums(points, labels, len(centres))
        for centre in range(len(centres)):
            length = np.sqrt(centres[centre] @ centres[centre])
            centres[centre] /= max(length, 1e-12)
            fit += length
        if fit < before * (1 + 1e-4):
            break
    return fit
