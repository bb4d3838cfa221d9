"""What :func:`senses` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...corpus.columns import Label, find_label
from ...errors import InputError, UnknownKeyError, check_whole, listing
from ...significance.design.design import Design
from ...significance.options import Options
from ...support.csv_export import write_csv
from ...support.display import Displayed
from ...support.drafts import PathLike
from ..examples import draw_uses, line_at, lines_table
from .contexts import Contexts
from .labels import Description, describe
from .shares import compare_shares, share_table
from .uses import Division

LABEL_WORDS = 3
_TEST_COLUMNS = ["effect", "effect_low", "effect_high", "p", "q", "significant"]


class Entry(NamedTuple):
    division: Division
    descriptions: list[Description]

    def labels(self) -> list[str]:
        """A numbered sense goes by its first keywords."""
        return [
            ", ".join(about.keywords[:LABEL_WORDS]) or f"sense {name}" if name.isdigit() else name
            for name, about in zip(self.division.names, self.descriptions, strict=True)
        ]


@dataclass(repr=False, eq=False)
class Senses(Displayed):
    """Some words' senses, each region's share of them, and a test of the shares.

    :ivar senses: by word and sense: ``kind`` (sense, phrase or name), ``label``, ``keywords``, ``substitutes``,
        ``uses`` and ``units``.
    :ivar shares: by word, sense and region: ``share``, ``share_low``, ``share_high``, ``uses`` and ``units``.
    :ivar table: by word: ``n_senses``, the ``effect`` with its interval, ``p``, ``q`` and ``significant``. Among many
        regions, ``region`` is the one that stands out.
    :ivar skipped: each word that could not be divided or tested, and why.
    :ivar notes: what was set aside or assumed.
    """

    design: Design
    options: Options
    contexts: Contexts
    entries: dict[str, Entry]
    skipped: dict[str, str]
    notes: list[str]

    def __post_init__(self) -> None:
        divisions, design = [entry.division for entry in self.entries.values()], self.design
        parts = [share_table(own, design.unit_side, design.sides, self.options.confidence) for own in divisions]
        self._shares_of = dict(zip(self.entries, parts, strict=True))
        shares = pd.concat(parts, ignore_index=True)
        self.shares = shares.set_index(["word", "sense", "region"]).sort_index()  # which pandas needs for look-ups
        self.senses = self._describe(shares)
        self.table = self._test(divisions, shares)

    def _describe(self, shares: pd.DataFrame) -> pd.DataFrame:
        rows = [
            (word, name, kind, label, ", ".join(about.keywords), ", ".join(about.substitutes))
            for word, entry in self.entries.items()
            for name, kind, label, about in zip(
                entry.division.names, entry.division.kinds, entry.labels(), entry.descriptions, strict=True
            )
        ]
        table = pd.DataFrame(rows, columns=["word", "sense", "kind", "label", "keywords", "substitutes"])
        return table.set_index(["word", "sense"]).join(shares.groupby(["word", "sense"])[["uses", "units"]].sum())

    def _test(self, divisions: Sequence[Division], shares: pd.DataFrame) -> pd.DataFrame:
        table = pd.DataFrame({"n_senses": [len(own.names) for own in divisions]}, pd.Index(self.words, name="word"))
        result = compare_shares(divisions, shares, self.design, self.options)
        tested = pd.DataFrame() if result is None else result.table
        reason = f"it has no p, since fewer than {self.options.min_units} {self.design.unit}s use it on one side"
        self.skipped = self.skipped | dict.fromkeys(table.index.difference(tested.index), reason)
        self.notes = list(dict.fromkeys([*self.notes, *(self.design if result is None else result).notes]))
        columns = ["region", *_TEST_COLUMNS] if len(self.sides) > 2 else _TEST_COLUMNS
        if "region" in tested:
            tested = tested.astype({"region": object})  # so that a gap turns no whole number into a float
        table = table.join(tested.reindex(table.index, columns=columns))
        return table.assign(significant=table["q"] <= self.options.fdr)

    @property
    def words(self) -> list[str]:
        return list(self.entries)

    @property
    def sides(self) -> list[Label]:
        return self.design.sides

    @cached_property
    def uses(self) -> pd.DataFrame:
        """A concordance of every use that was counted, with its ``sense``. ``word`` is the word that was asked for,
        and ``written`` its form in the text."""
        parts = []
        for word, (division, _) in self.entries.items():
            lines = lines_table(self.design.corpus, division.uses.tokens).rename(columns={"word": "written"})
            lines.insert(0, "sense", np.array(division.names, object)[division.codes])
            lines.insert(0, "word", word)
            parts.append(lines.sort_values(["row", "position"]))
        return pd.concat(parts, ignore_index=True)

    def entry(self, word: str) -> Entry:
        if word not in self.entries:
            raise UnknownKeyError(f"there are no senses for {word!r}. The words here are: {listing(self.words)}.")
        return self.entries[word]

    def examples(self, word: str, n: int = 3) -> pd.DataFrame:
        """Each sense's ``n`` most typical uses, by different authors and as they were written."""
        check_whole("n", n, 1)
        division, descriptions = self.entry(word)
        chosen = [about.typical[:n] for about in descriptions]
        tokens = np.concatenate(chosen)
        lines = lines_table(self.design.corpus, tokens)
        lines["region"] = [self.sides[side] for side in self.design.unit_side[self.design.row_unit[lines["row"]]]]
        lines.insert(0, "sense", np.repeat(division.names, [len(part) for part in chosen]))
        return lines

    def concordance(
        self, word: str, regions: Sequence[Label] | None = None, *, lines: int = 50, seed: int = 1
    ) -> pd.DataFrame:
        """As :func:`concordance`, with each line's ``sense`` to check or correct. Texts outside the test have none."""
        check_whole("lines", lines, 1)
        division, corpus = self.entry(word).division, self.design.corpus
        tokens = draw_uses(corpus, word, regions, len(corpus.contents.tokens), seed)
        rows, place = corpus.contents.rows_of(tokens), pd.Index(division.uses.tokens).get_indexer(tokens)
        sense = np.where(place < 0, "", np.array(division.names, object)[division.codes[place]])
        drawn = pd.DataFrame({"token": tokens, "sense": sense, "region": corpus.column("region").codes[rows]})
        drawn = drawn[(place >= 0) | (self.design.row_unit[rows] < 0)].groupby("region").head(lines)
        return lines_table(corpus, drawn["token"].to_numpy()).assign(sense=drawn["sense"].to_numpy())

    def shares_of(self, word: str) -> pd.DataFrame:
        """The word's rows of ``shares`` as a flat table, with the senses in their order."""
        self.entry(word)
        return self._shares_of[word].copy()

    def contrast(self, word: str, region: Label | None = None) -> pd.DataFrame:
        """The word's shares on two sides. Among many regions, one (by default the test's) is set against the rest."""
        division, side, sides = self.entry(word).division, self.design.unit_side, self.sides
        if len(sides) > 2:
            region = self.table["region"][word] if region is None else region
            if pd.isna(region):  # it could not be tested
                region = sides[np.bincount(side[division.uses.units]).argmax()]
            inside = find_label(sides, region, "region", "comparison")
            side, sides = (side != inside).astype(int), [sides[inside], "elsewhere"]
        return share_table(division, side, sides, self.options.confidence)

    def answer(self, word: str, region: Label | None = None) -> str:
        """One line on the senses whose shares differ most in the :meth:`contrast`. It quotes no sentence."""
        entry, shares = self.entry(word), self.contrast(word, region)
        label_of = dict(zip(entry.division.names, entry.labels(), strict=True))
        if len(label_of) == 1:
            return f"one sense ({', '.join(label_of.values())})"
        by_sense = shares.groupby("sense", sort=False)
        gaps = (by_sense["share"].first() - by_sense["share"].last()).sort_values(kind="stable")
        ends = sorted(gaps.index[[-1, 0]], key=lambda sense: -abs(gaps[sense]))
        cells = pd.Series([f"{row.region} {percent(row)}" for row in shares.itertuples()], shares["sense"])
        return "; ".join(f"{label_of[sense]}: {', '.join(cells[[sense]])}" for sense in ends)

    def rename(self, word: str, names: Mapping[Any, str]) -> "Senses":
        """A copy in which some of the word's senses have new names. Those that get the same name are merged."""
        division, new = self.entry(word).division, {str(old): str(name).strip() for old, name in names.items()}
        if unknown := new.keys() - set(division.names):
            raise UnknownKeyError(
                f"{word!r} has no sense {listing(sorted(unknown))}. Its senses are: {listing(division.names)}."
            )
        if not all(new.values()):
            raise InputError("a sense's name cannot be empty.")
        division, corpus = division.renamed([new.get(old, old) for old in division.names]), self.design.corpus
        entry = Entry(division, describe(division, corpus, self.contexts))
        return replace(self, entries=self.entries | {word: entry})

    def summary(self, examples: bool = True) -> pd.DataFrame:
        """One flat table, a row for each word, sense and region. Handles and addresses in the examples are masked."""
        shares = pd.concat(self._shares_of.values(), ignore_index=True)
        table = self.senses.drop(columns=["uses", "units"])
        if examples:
            corpus = self.design.corpus
            tokens = np.array([about.typical[0] for entry in self.entries.values() for about in entry.descriptions])
            places = zip(corpus.contents.rows_of(tokens).tolist(), tokens.tolist(), strict=True)
            table["example"] = ["".join(line_at(corpus, row, token).masked()) for row, token in places]
        return shares.join(table, on=["word", "sense"]).join(self.table[["p", "q"]], on="word")

    def to_csv(self, path: PathLike, examples: bool = True) -> None:
        write_csv(self.summary(examples), path)

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        table = self.senses[["keywords", "substitutes", "uses"]].copy()
        if len(self.sides) == 2:
            cells = pd.Series([percent(row) for row in self.shares.itertuples()], self.shares.index)
            table = table.join(cells.unstack("region", fill_value="").reindex(columns=self.sides, fill_value=""))
        differ = f"{self.table['significant'].sum():,} of {len(self.table):,} words differ at q <= {self.options.fdr}"
        skipped = [f"{word}: {reason}." for word, reason in self.skipped.items()]
        return f"Senses in {listing(self.sides, 5)}: the shares of {differ}.", table, self.notes + skipped


def percent(row: Any) -> str:
    """A row of ``shares`` in words."""
    return f"{row.share:.0%} ({100 * row.share_low:.0f} to {100 * row.share_high:.0f})"
