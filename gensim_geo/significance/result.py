"""What a test returns."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from .. import __version__
from ..corpus.columns import Label
from ..corpus.corpus import Corpus
from ..errors import InputError, UnknownKeyError, listing
from ..support import storage
from ..support.csv_export import write_csv
from ..support.display import Displayed
from ..support.notes import pack_notes, unpack_notes
from .design.design import Design
from .options import Options

KINDS = ("meaning", "phrase", "name", "context")
_REGION_COLUMNS = ["region", "standout"]


@dataclass
class Setup:
    """How a test was set up, and on how much text. The names of the fields are saved."""

    signal: str  # usage, frequency, grammar or variants
    method: str  # score or retrain
    sides: list[Label]
    named: list[Label | None]  # the arguments a and b that give these sides
    unit: str
    units: list[int]  # of each side
    tokens: list[int]
    options: Options
    version: str = __version__
    effect_percentile: float | None = None  # for retraining
    encoder: str | None = None
    within: list[str] | None = None  # the strata of the column holds
    tagger: str | None = None  # this and the rest are for grammar
    tags: str | None = None
    uses_per_word: int | None = None


@dataclass(repr=False, eq=False)
class Result(Displayed):
    """A table with a row for each word tested: the listed words first, in the order that :meth:`sort` gives.

    :ivar table: a DataFrame indexed by word.
    :ivar skipped: each word that could not be tested, and why.
    :ivar notes: what was set aside or assumed.
    :ivar setup: the ``signal``, ``method``, ``sides``, ``unit`` and ``options`` of the test.
    """

    table: pd.DataFrame
    skipped: dict[str, str]
    notes: list[str]
    setup: Setup
    nulls: np.ndarray  # a row for each row of the table as it was returned
    details: dict[str, pd.DataFrame] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._words = self.table.index.copy()  # users may sort the table in place

    @property
    def significant(self) -> pd.DataFrame:
        """The rows with a Benjamini-Hochberg q of at most ``fdr``."""
        return self.table[self.table["significant"]]

    @property
    def sides(self) -> list[Label]:
        return self.setup.sides

    @property
    def about(self) -> dict[str, Any]:
        """``setup`` as a plain dict, without the number of workers, which changes no result."""
        about = {name: value for name, value in asdict(self.setup).items() if value is not None}
        del about["options"]["workers"]
        return about

    def design(self, corpus: Corpus) -> Design:
        """The test's own design, made again from the corpus that it ran on."""
        return self.setup.options.design(corpus, *self.setup.named, check=False)

    def standout_sides(self) -> pd.Series:
        """By word, the place in ``sides`` of the side that its row describes."""
        if len(self.sides) == 2:
            return pd.Series(0, self.table.index)
        column = "standout" if "standout" in self.table else "region"
        return self.table[column].map({side: place for place, side in enumerate(self.sides)}).astype(int)

    @property
    def by_region(self) -> pd.DataFrame:
        """Each listed word tested in each region against the rest, indexed by word and region."""
        if "by_region" not in self.details:
            raise InputError("this result has no table by region. Test three or more regions, with by_region=True.")
        return self.details["by_region"]

    @property
    def shares(self) -> pd.DataFrame:
        """The count and share of each tag or variant, indexed by word, region and category."""
        if "shares" not in self.details:
            raise InputError("only pos_test, and frequency_test with variants=, have shares.")
        return self.details["shares"]

    def sort(self) -> None:
        """Put the listed words first: by ``kind``, then those that hold, then the largest assured ``effect``.

        Meanings, and the words that are not listed, go by ``meaning_score`` where there is one.
        """
        table = self.table
        size, keys = table["effect_low"], [~table["significant"]]
        if "kind" in table:
            size = table["meaning_score"].where(~table["kind"].isin(KINDS[1:]), size)
            keys.append(pd.Index(KINDS).get_indexer(table["kind"]))
        if "holds" in table:
            keys.append(~table["holds"])
        self.table = table.iloc[np.lexsort([-table["effect_low"], -size, *reversed(keys)])].copy()
        self.nulls, self._words = self.nulls[self._words.get_indexer(self.table.index)], self.table.index.copy()

    def row(self, word: str) -> pd.Series:
        if word not in self._words:
            why = self.skipped.get(word, "it is not among the words of this test")
            raise UnknownKeyError(f"{word!r} was not tested: {why}. The tested words are in result.table.")
        return self.table.loc[word]

    def null(self, word: str) -> np.ndarray:
        """The word's statistic under the first shuffles."""
        self.row(word)
        return np.array(self.nulls[self._words.get_loc(word)])

    def describe(self) -> str:
        setup, sides = self.setup, self.sides
        compared = f"{sides[0]} against {sides[1]}" if len(sides) == 2 else f"across {len(sides)} regions"
        within = f" within {listing(setup.options.strata)}" if setup.options.strata else ""
        found = f"{len(self.significant):,} of {len(self.table):,} words differ at q <= {setup.options.fdr}"
        shuffled = f"shuffling {sum(setup.units):,} {setup.unit}s{within}"
        summary = f"{setup.signal.capitalize()}, {compared}: {found}, {shuffled}."
        if "kind" not in self.table or self.significant.empty:
            return summary
        counts = self.table["kind"].value_counts()
        return f"{summary} By kind: {', '.join(f'{kind} {counts.get(kind, 0):,}' for kind in KINDS)}."

    def brief(self) -> pd.DataFrame:
        """The main columns of the significant rows."""
        main = ["region", "standout", "effect", "q", "holds"]
        main += ["kind", "meaning_score"] if "kind" in self.table else ["effect_low", "z"]
        columns = [name for name in self.table if name in main or name.startswith("count_")]
        if "phrase" in self.table and self.table["phrase"].notna().any():
            columns.append("phrase")
        return self.significant[["score", *columns] if self.table["score"].notna().any() else columns]

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        return self.describe(), self.brief(), self.notes

    def to_csv(self, path: storage.PathLike) -> None:
        write_csv(self.table, path)

    def save(self, path: storage.PathLike) -> None:
        tables = {f"table_{name}": _to_parquet(table) for name, table in (self.details | {"words": self.table}).items()}
        details = {"skipped": self.skipped, "notes": pack_notes(self.notes), "about": self.about}
        storage.save(path, "result", details, tables | {"nulls": self.nulls[self._words.get_indexer(self.table.index)]})

    @classmethod
    def load(cls, path: storage.PathLike, mmap: storage.MapMode = None) -> "Result":
        details, arrays = storage.load(path, "result", mmap)
        with storage.reporting_damage(path, "result"):
            nulls, about = arrays.pop("nulls"), details["about"]
            setup = Setup(**about | {"options": Options(**about["options"])})
            tables = {name.removeprefix("table_"): _from_parquet(data, setup.sides) for name, data in arrays.items()}
            storage.check_array("its nulls", nulls, np.floating, [len(tables["words"]), None])
            return cls(tables.pop("words"), details["skipped"], unpack_notes(details["notes"]), setup, nulls, tables)


def region_column(regions: Iterable[Label | None]) -> Any:
    """Regions as a column, in which numbers stay whole beside a missing one."""
    regions = list(regions)
    column = pd.Series(regions)
    return (pd.Series(regions, dtype=object) if column.dtype == float and regions else column).array


def _to_parquet(table: pd.DataFrame) -> np.ndarray:
    """Parquet, with regions as text because strings and integers can be mixed."""
    flat = table.reset_index()
    for name in flat.columns.intersection(_REGION_COLUMNS):
        flat[name] = flat[name].astype("string")
    return np.frombuffer(flat.set_index(table.index.names).to_parquet(), np.uint8)


def _from_parquet(data: np.ndarray, sides: list[Label]) -> pd.DataFrame:
    table = pq.read_table(pa.BufferReader(data.tobytes())).to_pandas()
    flat, side_of = table.reset_index(), {str(side): side for side in sides}
    for name in flat.columns.intersection(_REGION_COLUMNS):
        flat[name] = region_column(map(side_of.get, flat[name]))
    return flat.set_index(table.index.names)
