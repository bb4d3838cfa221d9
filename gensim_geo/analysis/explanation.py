"""What sets each region's use of a word apart: context words, and sentences that show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..corpus.columns import Label
from ..corpus.corpus import as_corpus
from ..errors import InputError, check_whole
from ..significance.design.design import Design, make_design
from ..significance.words.occurrences import MAX_UNITS, group_by_unit, sample_uses
from ..support.display import Displayed, printable
from .examples import Line, line_at

WINDOW = 4
USES_PER_UNIT = 20
_DISTANCES = np.array([distance for distance in range(-WINDOW, WINDOW + 1) if distance])


class Evidence(NamedTuple):
    """For one side."""

    contexts: list[tuple[str, float, int]]  # word, strength, units that have it near the word
    examples: list[Line]


@dataclass(repr=False)
class Explanation(Displayed):
    word: str
    contexts: pd.DataFrame  # region, context, strength, units
    examples: pd.DataFrame  # region, left, word, right

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        title = f"Words near {self.word!r} that set each region apart"
        return title, self.contexts.set_index(["region", "context"]), []

    def __repr__(self) -> str:
        lines = []
        for region in dict.fromkeys(self.examples["region"]):
            near = ", ".join(self.contexts.loc[self.contexts["region"] == region, "context"]) or "(none stand out)"
            rows = self.examples[self.examples["region"] == region]
            lines.append(f"{self.word} in {region}, near: {near}")
            lines += [f"  {row.left}[{row.word}]{row.right}" for row in rows.itertuples()]
        return printable("\n".join(lines))

    def _repr_html_(self) -> str:
        examples = self.examples.to_html(index=False)
        return super()._repr_html_() + f'<div class="tex2jax_ignore mathjax_ignore">{examples}</div>'


def _lopsidedness(seen: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """How surely, and how far, the first row's part of each column exceeds its part by chance."""
    share = np.clip(chance[0] / np.maximum(chance.sum(0), 1e-300), 0.001, 0.999)
    z = (seen[0] - share * seen.sum(0)) / np.sqrt(share * (1 - share) * seen.sum(0) + 0.5)
    # Of two words with the same evidence, the more lopsided says more than "the" does.
    return z * np.sqrt(np.abs(np.log((seen[0] + share) / (seen[1] + 1 - share) * (1 - share) / share)))


class Explainer:
    """Explains many words with one pass over the corpus."""

    def __init__(self, design: Design, ids: Sequence[int], seed: int) -> None:
        self.design, self._place = design, {word: place for place, word in enumerate(ids)}
        quota = np.full(len(ids), max(USES_PER_UNIT, 2000 // len(design.unit_side)))
        self._sample = sample_uses(design, np.array(ids, np.int64), 4 * MAX_UNITS, quota, seed)
        self._sides, self._counts = design.row_sides(), dict[int, np.ndarray]()
        self._all = design.word_counts

    def _side_counts(self, side: int) -> np.ndarray:
        if side not in self._counts:
            self._counts[side] = self.design.corpus.counts_in(self._sides == side)
        return self._counts[side]

    def evidence(self, word: int, side: int, topn: int, examples: int) -> tuple[Evidence, Evidence]:
        """For one side, and for all the others."""
        corpus, uses = self.design.corpus, group_by_unit(self.design, self._sample.of(np.array([self._place[word]])))
        offsets, cell = corpus.contents.offsets, np.repeat(np.arange(len(uses.units)), np.diff(uses.bounds))
        inside = self.design.unit_side[uses.units][cell] == side
        # A unit's uses share one weight that levels off, so a context word needs several units to stand out.
        weights = uses.weights()
        at = uses.tokens[:, None] + _DISTANCES
        use, column = np.nonzero((at >= offsets[uses.rows, None]) & (at < offsets[uses.rows + 1, None]))
        near, context = np.unique(corpus.contents.tokens[at[use, column]], return_inverse=True)
        own, flags = self._side_counts(side), (True, False)
        seen = np.array([np.bincount(context, (weights * (inside == flag))[use], len(near)) for flag in flags])
        exposure = np.array([[weights[inside == flag].sum()] for flag in flags])
        elsewhere = np.empty_like(seen)
        for row, (flag, counts) in enumerate(zip(flags, (own, self._all - own), strict=True)):
            sampled = uses.counts * (inside == flag)
            beside = np.bincount(context, sampled[use], len(near)) * counts[word] / max(sampled.sum(), 1)
            rate = np.maximum(counts[near] - beside, 0) / max(counts.sum(), 1)
            elsewhere[row] = rate + 0.1 * self._all[near] / self._all.sum()
        # A word that a region simply uses more, such as its spelling of colour, is expected near any word.
        plain, adjusted = _lopsidedness(seen, exposure), _lopsidedness(seen, exposure * elsewhere)
        z = np.where(plain * adjusted > 0, np.sign(plain) * np.minimum(np.abs(plain), np.abs(adjusted)), 0)

        def one_side(flag: bool) -> Evidence:
            mine = inside[use] == flag
            pairs = np.unique(context[mine] * len(uses.units) + cell[use[mine]])
            units = np.bincount(pairs // max(len(uses.units), 1), minlength=len(near))
            fewest = max(min(3, len(set(cell[inside == flag])) - 1), 1)
            pull = np.where((units >= fewest) & (near != word), z if flag else -z, 0)
            top = [index for index in np.argsort(-pull, kind="stable")[:topn] if pull[index] > 1]
            contexts = [(corpus.words[near[index]], float(pull[index]), int(units[index])) for index in top]
            # Short stretches have less to go on, and close words say most.
            pull, open_uses, lines = np.clip(pull, -1, None), inside == flag, list[Line]()
            while open_uses.any() and len(lines) < examples:
                votes = (pull[context] * np.abs(pull[context]) + 0.5) / np.abs(_DISTANCES[column]) ** 0.5
                scores = np.bincount(use, votes, len(cell))
                best = int(np.argmax(np.where(open_uses, scores, -np.inf)))
                lines.append(line_at(corpus, uses.rows[best], uses.tokens[best]))
                open_uses &= cell != cell[best]
                pull[context[use == best]] *= 0.6  # the next sentence should show something else
            return Evidence(contexts, lines)

        return one_side(True), one_side(False)


def explain(
    corpus: Iterable[Any],
    word: str,
    a: Label | None = None,
    b: Label | None = None,
    *,
    topn: int = 10,
    examples: int = 5,
    unit: str | None = None,
    strata: str | Sequence[str] = (),
    keep_copies: bool = False,
    seed: int = 1,
) -> Explanation:
    """The context words that set each region's use apart, and the sentences most typical of that.

    Each sentence is as written and from another author. They are picked to show the difference;
    :func:`concordance` draws at random. With no region named, each is set against the rest.
    ``unit``, ``strata``, ``keep_copies`` and ``seed`` are those of the test that is to be explained.

    >>> import gensim_geo as geo
    >>> found = geo.explain(geo.evaluation.demo_corpus(), "boot", topn=15, examples=2)
    >>> "garage" in found.contexts.query("region == 'UK'")["context"].tolist()
    True
    >>> found.examples["region"].tolist()
    ['UK', 'UK', 'US', 'US']
    """
    corpus = as_corpus(corpus)
    for name, value in (("topn", topn), ("examples", examples), ("seed", seed)):
        check_whole(name, value, int(name != "seed"))
    design = make_design(corpus, a, b, unit=unit, strata=strata, keep_copies=keep_copies)
    return explain_within(design, word, topn, examples, seed)


def explain_within(
    design: Design, word: str, topn: int, examples: int, seed: int, side: int | None = None
) -> Explanation:
    """With ``side``, just that one of many, and the rest."""
    index = design.corpus.word_id(word)
    explainer = Explainer(design, [index], seed)
    names = design.sides if side is None or len(design.sides) == 2 else [design.sides[side], "rest"]
    if len(names) == 2:
        found = list(explainer.evidence(index, design.sides.index(names[0]), topn, examples))
    else:
        found = [explainer.evidence(index, side, topn, examples)[0] for side in range(len(design.sides))]
    if not any(evidence.examples for evidence in found):
        raise InputError(f"these regions never use {word!r}.")
    contexts = [(side, *row) for side, evidence in zip(names, found, strict=True) for row in evidence.contexts]
    lines = [(side, *line) for side, evidence in zip(names, found, strict=True) for line in evidence.examples]
    context_table = pd.DataFrame(contexts, columns=["region", "context", "strength", "units"])
    return Explanation(word, context_table, pd.DataFrame(lines, columns=["region", *Line._fields]))
