"""Choosing each source's columns, keeping the rows asked for, and encoding them."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..corpus import tokenizers
from ..corpus.corpus import Corpus
from ..corpus.encoding import RESERVED, Encoder, as_counts, check_region_count, text_batches
from ..corpus.times import TimeError, as_years
from ..corpus.tokenizers import Splitter, as_texts
from ..errors import EmptyCorpusError, InputError, UnknownKeyError, listing
from ..support.polygons import Locator
from ..support.runtime import in_threads, progress_bar
from .filters import Filter
from .frames import data_frame
from .sources import FORMATS, Source, list_sources
from .table import Batch, Request, Table, find_column

USUAL_NAMES = {
    "text": ("text",),
    "region": ("region",),
    "author": ("author",),
    "doc": ("doc",),
    "time": ("year", "time"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "lng", "long"),
}
_NOT_LABELS = ("text", "time", "count", "latitude", "longitude")


@dataclass
class Reader:
    named: dict[str, str]  # role -> the column that the user named for it
    file_options: dict[str, Any]
    filters: list[Filter]
    time_format: str | None
    locator: Locator | None
    sample: float | None
    random: np.random.Generator
    notes: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    columns_used: dict[str, str] = field(default_factory=dict)
    key: str | None = None
    metadata: pd.DataFrame = field(default_factory=pd.DataFrame)  # indexed by key
    time_unread: bool = False

    @contextmanager
    def _open(self, source: Source, header_cell: str, require: Callable[[list[str]], object]) -> Iterator[Table]:
        if isinstance(source.data, pd.DataFrame):
            yield data_frame(source.data)
            return
        with tempfile.TemporaryDirectory(prefix="gensim_geo-") as folder:
            request = Request(
                source.data, header_cell, require, workshop=Path(folder), notes=self.notes, **self.file_options
            )
            yield FORMATS[source.format](request)

    def join(self, metadata: Any, key: str | None) -> None:
        if metadata is None or key is None:
            raise InputError("metadata and on go together: the table of labels, and the column that joins it.")
        self.key, parts = key, []
        for source in list_sources(metadata, None, self.notes):
            with self._open(source, key, lambda columns: None) as table:
                found = _require(table.columns, key, "on", source.name)
                for batch in table.read(list(dict.fromkeys(table.columns))):
                    parts.append(pa.table(batch).to_pandas().rename(columns={found: key}))
        if not parts:
            raise InputError("the metadata table has no rows.")
        rows = pd.concat(parts).dropna(subset=key).drop_duplicates()
        self.metadata = rows.set_index(rows[key].str.strip()).drop(columns=key)
        if self.metadata.index.has_duplicates:
            twice = self.metadata.index[self.metadata.index.duplicated()][0]
            raise InputError(f"the metadata has different rows for {key} {twice!r}. Keep one row for each.")

    def _essential(self, source: Source) -> list[str]:
        if self.locator and "region" not in self.named:
            return ["text", "latitude", "longitude"]
        return ["text"] if source.region is not None and "region" not in self.named else ["text", "region"]

    def _choose(self, source: Source, columns: list[str], roles: Iterable[str]) -> dict[str, str]:
        """The column for each role that has one."""
        offered = columns + [name for name in self.metadata.columns if not find_column(columns, name)]
        chosen = {}
        for role in roles:
            names = [self.named[role]] if role in self.named else USUAL_NAMES.get(role, (role,))
            name = next((name for name in names if find_column(offered, name)), None)
            if name or role in self.named or role in self._essential(source):
                chosen[role] = _require(offered, name or names[0], role, source.name)
        return chosen

    def _batches(self, source: Source) -> Iterator[Batch]:
        """The rows to keep, with a column for each role."""
        essential = self._essential(source)
        roles = [*essential, "author", "doc", "time", *(["count"] if source.format == "ngrams" else []), *self.named]
        roles += ["decade", "century"]  # or they could not be told from those that a time implies
        roles += [] if "latitude" in essential else ["region"]
        with self._open(
            source, self.named.get("text", "text"), lambda names: self._choose(source, names, ["text"])
        ) as table:
            chosen = self._choose(source, table.columns, dict.fromkeys(roles))
            self.columns_used |= chosen
            if source.region is not None and "region" in chosen and "region" not in self.named:
                note = f"Regions come from the column {chosen['region']!r}, not from folder names or the mapping."
                if note not in self.notes:
                    self.notes.append(note)
            offered = [*table.columns, *self.metadata.columns]
            filters = [(rule, _require(offered, rule.column, "where", source.name)) for rule in self.filters]
            needed = dict.fromkeys([*chosen.values(), *(column for _, column in filters)])
            key = self.key and _require(table.columns, self.key, "on", source.name)
            for batch in table.read([name for name in dict.fromkeys([*needed, key]) if name in table.columns]):
                if key:
                    batch = self._joined(batch[key], [name for name in needed if name not in batch]) | batch
                cells = {role: batch[column] for role, column in chosen.items()}
                if self.locator and "latitude" in essential:
                    cells["region"] = as_texts(
                        self.locator.regions(*(cells[axis].to_pylist() for axis in essential[1:]))
                    )
                elif "region" not in cells:
                    cells["region"] = pa.repeat(as_texts([str(source.region)])[0], len(cells["text"]))
                tests = [
                    rule.passes(batch[name], name == chosen.get("time"), self.time_format) for rule, name in filters
                ]
                kept = pa.array(self._kept(cells, chosen, tests))
                yield {role: values.filter(kept) for role, values in cells.items()}

    def _joined(self, keys: pa.Array, names: list[str]) -> Batch:
        rows = self.metadata.index.get_indexer(pc.utf8_trim_whitespace(keys).to_pandas())
        found = {name: self.metadata[name].array.take(rows, allow_fill=True) for name in names}
        return {
            name: pa.array(np.asarray(values, object), pa.large_string(), from_pandas=True)
            for name, values in found.items()
        }

    def _kept(self, cells: Batch, chosen: dict[str, str], tests: list[np.ndarray]) -> np.ndarray:
        def equal(role: str, value: str) -> np.ndarray:
            return pc.equal(pc.utf8_trim_whitespace(cells[role]).fill_null(""), value).to_numpy(zero_copy_only=False)

        no_text, no_region = equal("text", ""), equal("region", "")
        why_no_region = (
            " (they lie in no polygon)" if self.locator else " (is their key in the metadata?)" if self.key else ""
        )
        reasons = {
            "are empty": no_text & no_region,
            "have no text": no_text,
            f"have no region{why_no_region}": no_region,
            "repeat the header": equal("region", chosen.get("region", "")) & equal("text", chosen["text"]),
            "fail the filter": ~np.logical_and.reduce([np.ones(len(no_text), bool), *tests]),
        }
        kept = np.ones(len(no_text), bool)
        for reason, hit in reasons.items():
            self.left_out[reason] += int((kept & hit).sum())
            kept &= ~hit
        if self.sample:
            unlucky = np.flatnonzero(kept)[self.random.random(kept.sum()) >= self.sample]
            self.left_out["are not in the sample"] += len(unlucky)
            kept[unlucky] = False
        return kept

    def _years(self, cells: pa.Array | None) -> np.ndarray | None:
        if cells is None or self.time_unread:
            return None
        coded = cells.dictionary_encode(null_encoding="encode")
        try:
            return as_years(coded.dictionary.to_pylist(), self.time_format)[coded.indices.to_numpy()]
        except TimeError as error:
            if "time" in self.named or self.time_format:
                raise
            # Nobody asked for this column, so it must not stop the job.
            self.time_unread = True
            self.notes.append(f"The column {self.columns_used['time']!r} is not used: {error}")
            return None

    def read(self, sources: list[Source], splitter: Splitter, workers: int) -> Corpus:
        encoder, regions = Encoder(splitter), set()

        def texts() -> Iterator[pa.Array]:
            for source in sources:
                for cells in self._batches(source):
                    regions.update(cells["region"].unique().to_pylist())
                    check_region_count(len(regions))
                    labels = {role: values for role, values in cells.items() if role not in _NOT_LABELS}
                    count = as_counts(cells["count"].to_pylist()) if "count" in cells else None
                    encoder.add_rows(len(cells["text"]), labels, self._years(cells.get("time")), count)
                    yield from text_batches(cells["text"])

        with progress_bar("Reading", None, "tokens") as bar:
            # Other tokenisers hold the GIL, and need not be safe on threads.
            for tokens in in_threads(splitter.split, texts(), workers if splitter is tokenizers.DEFAULT else 1):
                encoder.add_tokens(tokens)
                bar.update(len(tokens.form_ids))
        self.notes += [f"Left out {rows:,} row(s) that {reason}." for reason, rows in self.left_out.items() if rows]
        if not encoder.rows:
            raise EmptyCorpusError(" ".join([f"no rows to read in {listing(s.name for s in sources)}.", *self.notes]))
        contents = encoder.finish(self.notes)
        if self.time_unread:
            contents.time = None
            del self.columns_used["time"]
        contents.read_from = self.columns_used
        pa.default_memory_pool().release_unused()  # or Arrow keeps a gigabyte of a large job
        return Corpus(contents)


def _require(columns: list[str], name: str, role: str, source: str) -> str:
    found = find_column(columns, name)
    if found is None:
        option = role if role in (*RESERVED, "latitude", "longitude", "on", "where") else "facet"
        raise UnknownKeyError(
            f"{source} has no column {name!r}. Its columns are: {listing(columns, 40)}. "
            f"Name the right one with --{option} ({option.replace('facet', 'facets')}= in Python)."
        )
    if columns.count(found) > 1:
        raise InputError(f"{source} has two columns called {found!r}. Rename one of them.")
    return found
