"""What the page shows of the corpus: sentences, context words and neighbours, all masked. No author is named."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, product, zip_longest

import numpy as np

from ..analysis.examples import Line, line_at
from ..analysis.explanation import Explainer
from ..analysis.neighbours import nearest
from ..corpus.privacy import mask
from ..errors import InputError
from ..model.geoword2vec import WELL_ATTESTED, GeoWord2Vec
from ..significance.design.design import Design
from ..significance.result import Result
from ..significance.words.candidates import count_uses
from ..significance.words.occurrences import MAX_UNITS, sample_uses
from .signals import counts_every_text, featured, fully_mapped, significant_sides

MOST_CONTRASTS = 1000
MOST_NEIGHBOURHOODS = 1000
RELATED_WORDS = 8
PICKED_LINES = 3
MOST_RANDOM_LINES = 12_000  # past this, a word gets one line on each side, and only for its first region
ALL_REGIONS = -1


@dataclass
class Side:
    """What sets one side's use of a word apart."""

    contexts: list[str]
    picked: list[Line]


@dataclass
class Evidence:
    """For one word. The keys are sides."""

    contrasts: dict[int, list[Side]] = field(default_factory=dict)  # that side, and then the rest
    neighbours: dict[int, list[str]] = field(default_factory=dict)  # also for ALL_REGIONS
    random: list[tuple[int, Line]] = field(default_factory=list)
    amounts: dict[int, tuple[int, int]] = field(default_factory=dict)  # uses and units, where the sides are many


def gather_evidence(
    design: Design, results: Sequence[Result], model: GeoWord2Vec | None, examples: bool, seed: int
) -> dict[str, Evidence]:
    """Evidence for every listed word, in each region that the page names for it."""
    wanted = {result.setup.signal: _words_and_sides(result) for result in results}
    every = _interleaved(list(wanted.values()))
    members = _members(design, results, [word for word, _ in every])
    if 2 * sum(map(bool, members.values())) < len(members):
        raise InputError("most of these results' words are not in the corpus. Give the corpus that was tested.")
    every = [(word, side) for word, side in every if members[word]]
    found = {word: Evidence() for word, _ in every}
    ids = {word: group[0] for word, group in members.items() if len(group) == 1}

    about_use = _interleaved([wanted.get(name, []) for name in ("usage", "grammar")])
    _add_contrasts(found, design, ids, [pair for pair in about_use if pair[0] in ids][:MOST_CONTRASTS], examples, seed)
    if model is not None:
        known = [(word, side) for word, side in every if word in ids and word in model.wv.key_to_index]
        _add_neighbours(found, design, model, known[:MOST_NEIGHBOURHOODS])
    if examples:
        plain = [(word, side) for word, side in every if side not in found[word].contrasts]
        _add_random_lines(found, design, members, plain, seed)
    if len(design.sides) > 2:
        mapped = [word for result in results for word in fully_mapped(result)]
        pairs = chain(every, product(mapped, range(len(design.sides))))
        _add_amounts(found, design, ids, pairs, counts_every_text(results[0]))
    return found


def _words_and_sides(result: Result) -> list[tuple[str, int]]:
    """Each word with its first region, and after them the further regions in which the words differ."""
    words, standout, significant = featured(result), result.standout_sides().to_dict(), significant_sides(result)
    sides = {word: significant.get(word) or [standout[word]] for word in words}
    return [(word, sides[word][0]) for word in words] + [(word, side) for word in words for side in sides[word][1:]]


def _interleaved(lists: Sequence[list[tuple[str, int]]]) -> list[tuple[str, int]]:
    return [pair for pair in dict.fromkeys(chain(*zip_longest(*lists))) if pair is not None]


def _members(design: Design, results: Sequence[Result], words: list[str]) -> dict[str, list[int]]:
    """The corpus's ids for each word, or for each variant of a set."""
    spellings = {word: [word] for word in words}
    for result in results:
        if result.setup.signal == "variants":
            variants = result.shares.reset_index().groupby("word")["category"].unique()
            spellings |= {name: list(group) for name, group in variants.items() if name in spellings}
    look_up = design.corpus.look_up
    return {word: [index for index in map(look_up, group) if index >= 0] for word, group in spellings.items()}


def _add_contrasts(
    found: dict[str, Evidence],
    design: Design,
    ids: dict[str, int],
    pairs: list[tuple[str, int]],
    examples: bool,
    seed: int,
) -> None:
    explainer = Explainer(design, list(dict.fromkeys(ids[word] for word, _ in pairs)), seed)
    for word, side in pairs:
        found[word].contrasts[side] = [
            Side([mask(near) for near, _, _ in part.contexts], [line.masked() for line in part.examples])
            for part in explainer.evidence(ids[word], side, RELATED_WORDS, PICKED_LINES if examples else 0)
        ]


def _add_neighbours(
    found: dict[str, Evidence], design: Design, model: GeoWord2Vec, pairs: list[tuple[str, int]]
) -> None:
    rest = 1 if len(design.sides) == 2 and len(design.regions[1]) == 1 else ALL_REGIONS
    asked = defaultdict(list)
    for word, side in pairs:
        asked[side].append(word)
    asked[rest] = list(dict.fromkeys(word for word, _ in pairs))
    for side, words in asked.items():
        region = None if side == ALL_REGIONS else design.regions[side][0]
        counts = model.wv.expandos["count"] if region is None else model.region_counts(region)
        if used := [word for word in words if counts[model.word_row(word)]]:
            for word, near in zip(used, nearest(model, used, region, RELATED_WORDS, WELL_ATTESTED), strict=True):
                found[word].neighbours[side] = [mask(other) for other, _ in near]


def _add_random_lines(
    found: dict[str, Evidence], design: Design, members: dict[str, list[int]], pairs: list[tuple[str, int]], seed: int
) -> None:
    """Sentences from the named regions and from the rest. A word's are by different units."""
    sides_of: dict[str, list[int]] = defaultdict(list)
    for place, (word, side) in enumerate(pairs):
        if word not in sides_of or place < MOST_RANDOM_LINES // 2:
            sides_of[word].append(side)
    each = 2 if 2 * (len(pairs) + len(sides_of)) <= MOST_RANDOM_LINES else 1
    ids = np.unique(np.array([index for word in sides_of for index in members[word]], np.int64))
    sample = sample_uses(design, ids, 4 * MAX_UNITS, np.ones(len(ids), np.int64), seed)
    corpus, random = design.corpus, np.random.default_rng(seed)
    for word, named in sides_of.items():
        rows, places = random.permutation(sample.of(np.searchsorted(ids, members[word])).uses).T
        sides = design.unit_side[design.row_unit[rows]]
        groups = [sides == side for side in named] + [~np.isin(sides, named)]
        for use in chain(*(np.flatnonzero(group)[:each] for group in groups)):
            line = line_at(corpus, int(rows[use]), corpus.contents.offsets[rows[use]] + int(places[use]))
            found[word].random.append((int(sides[use]), line.masked()))


def _add_amounts(
    found: dict[str, Evidence], design: Design, ids: dict[str, int], pairs: Iterable[tuple[str, int]], every_text: bool
) -> None:
    counted = count_uses(design, {index: word for word, index in ids.items()}, {})
    counts = counted.counts if every_text else counted.counts - counted.set_aside
    row_of = {word: row for row, word in enumerate(counted.names)}
    for word, side in pairs:
        if (row := row_of.get(word)) is not None:
            found[word].amounts[side] = int(counts[row, side]), int(counted.units[row, side])
