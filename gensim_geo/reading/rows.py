"""Keeping the rows that were asked for, and encoding them as a corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.corpus import Corpus
from ..corpus.encoding import Encoder, as_counts, check_region_count, text_batches
from ..corpus.markup import Cleaner
from ..corpus.text.tokens import as_texts
from ..corpus.times import TimeError, as_years
from ..corpus.tokenizers import Splitter
from ..errors import EmptyCorpusError, listing
from ..support.notes import Note
from ..support.polygons import Locator
from ..support.runtime import in_threads, progress_bar
from .cells import as_labels, is_blank
from .filters import Filter, per_distinct
from .roles import COORDINATES, FILTERED, RoleCells, RoleFinder
from .sources import Source

_NOT_LABELS = ("text", "time", "count", *COORDINATES)
_ENOUGH_ROWS, _ENOUGH_BYTES = 1 << 16, 7 << 20
_ENOUGH_SPLIT_BYTES = 1 << 19  # other tokenisers make several Python objects of each token


@dataclass
class CorpusBuilder:
    finder: RoleFinder
    filters: list[Filter]
    time_format: str | None
    locator: Locator | None
    cleaner: Cleaner | None  # None where the texts are not prose
    sample: float | None
    random: np.random.Generator
    notes: list[str]
    left_out: Counter[str] = field(default_factory=Counter)  # rows, by reason
    missing_marks: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by role
    columns_used: dict[str, str] = field(default_factory=dict)
    empty_sources: list[Source] = field(default_factory=list)
    time_unread: bool = False

    def build(self, sources: list[Source], splitter: Splitter, workers: int) -> Corpus:
        encoder, regions = Encoder(splitter), set()
        enough_bytes = _ENOUGH_BYTES if splitter.threads else _ENOUGH_SPLIT_BYTES

        def texts() -> Iterator[pa.Array]:
            for cells in map(self._kept_cells, _gathered(self._rows_of(sources), enough_bytes)):
                regions.update(cells["region"].unique().to_pylist())
                check_region_count(len(regions))
                labels = {role: values for role, values in cells.items() if role not in _NOT_LABELS}
                count = as_counts(cells["count"].to_pylist()) if "count" in cells else None
                encoder.add_rows(len(cells["text"]), labels, self._years(cells.get("time")), count)
                yield from text_batches(cells["text"])

        with progress_bar("Reading", None, "tokens") as bar:
            for tokens in in_threads(splitter.split, texts(), workers if splitter.threads else 1):
                encoder.add_tokens(tokens)
                bar.update(len(tokens.form_ids))
        if len(self.empty_sources) == len(sources) and self.finder.first_refusal:
            raise self.finder.first_refusal
        notes = list(dict.fromkeys([*self.notes, *self._closing_notes()]))
        if not encoder.rows:
            raise EmptyCorpusError(" ".join([f"no rows to read in {listing(sources)}.", *notes]))
        contents = encoder.finish(notes)
        contents.notes += _similar_regions(contents.columns["region"].labels)
        if self.time_unread:
            contents.time = None
            del self.columns_used["time"]
        contents.read_from = {role: name for role, name in self.columns_used.items() if not role.startswith(FILTERED)}
        pa.default_memory_pool().release_unused()  # or Arrow keeps a gigabyte of a large job
        return Corpus(contents)

    def _rows_of(self, sources: list[Source]) -> Iterator[RoleCells]:
        for source in sources:
            rows = None
            for rows in self.finder.read(source):
                yield rows
            if rows is None:
                self.empty_sources.append(source)

    def _kept_cells(self, rows: RoleCells) -> dict[str, pa.Array]:
        self.columns_used |= rows.columns
        is_header = _repeats_header(rows)
        if self.locator and self.finder.locates:
            rows.cells["region"] = as_texts(self.locator.regions(*(rows.of(axis).to_pylist() for axis in COORDINATES)))
        cells = {"text": rows.of("text"), "region": rows.of("region")}
        cells |= {role: values for role, values in rows.cells.items() if not role.startswith(FILTERED)}
        for role in cells:
            if role not in _NOT_LABELS:
                cells[role] = as_labels(cells[role], self.missing_marks[role])
        no_text, no_region = is_blank(cells["text"]), cells["region"].is_null().to_numpy(zero_copy_only=False)
        kept = np.ones(rows.size, bool)

        def leave_out(unwanted: np.ndarray, reason: str) -> None:
            self.left_out[reason] += int((kept & unwanted).sum())
            kept[unwanted] = False

        leave_out(no_text & no_region, "are empty")
        leave_out(no_text, "have no text")
        leave_out(no_region, f"have no region{self._why_no_region()}")
        leave_out(is_header, "repeat the header")
        for rule in self.filters:
            failing = np.zeros(rows.size, bool)
            failing[kept] = ~rule.passes(rows.where(kept), self.time_format)
            leave_out(failing, "fail the filter")
        if self.sample:
            unlucky = np.zeros(rows.size, bool)
            unlucky[kept] = self.random.random(kept.sum()) >= self.sample
            leave_out(unlucky, "are not in the sample")
        rows = rows._replace(cells=cells).where(kept)
        if self.cleaner and (cleaned := self.cleaner.clean(rows.of("text"), str(rows.source))) is not rows.of("text"):
            rows.cells["text"], emptied = cleaned, is_blank(cleaned)
            self.left_out["were removed or hold only markup"] += int(emptied.sum())
            rows = rows.where(~emptied)
        return rows.cells

    def _why_no_region(self) -> str:
        if self.locator:
            return " (they lie in no polygon)"
        return " (is their key in the metadata?)" if self.finder.metadata else ""

    def _years(self, cells: pa.Array | None) -> np.ndarray | None:
        if cells is None or self.time_unread:
            return None
        try:
            return per_distinct(cells, partial(as_years, time_format=self.time_format))
        except TimeError as error:
            if "time" in self.finder.named or self.time_format:
                raise
            # Nobody asked for this column, so it must not stop the job.
            self.time_unread = True
            unused = f"The column {self.columns_used['time']!r} is not used"
            self.notes.append(Note(f"{unused}: {error}", shareable=f"{unused}, because one of its cells is no time."))
            return None

    def _closing_notes(self) -> Iterator[str]:
        if empty := self.empty_sources:
            shareable = f"{len(empty):,} file(s) have no texts."
            yield Note(
                f"{listing(empty)} {'is empty or has' if len(empty) == 1 else 'are empty or have'} no texts.", shareable
            )
        yield from (f"Left out {rows:,} row(s) that {reason}." for reason, rows in self.left_out.items() if rows)
        for role, marks in self.missing_marks.items():
            if marks:
                yield f"Read {marks.total():,} {role} cell(s) as missing: {listing(marks)}."
        if self.finder.metadata and (rows := self.finder.metadata.rows_unmatched):
            yield f"The metadata has no row for {rows:,} text(s)."
        yield from self.finder.finish()
        if self.cleaner:
            yield from self.cleaner.finish()


def _gathered(parts: Iterable[RoleCells], enough_bytes: int) -> Iterator[RoleCells]:
    """Small batches joined into large ones, so that many small files cost no more than one large one."""
    waiting: list[RoleCells] = []
    rows = size = 0

    def joined() -> RoleCells:
        cells = {role: pa.concat_arrays([part.cells[role] for part in waiting]) for role in waiting[0].cells}
        return waiting[0]._replace(size=rows, cells=cells)

    for part in parts:
        if waiting and (
            rows >= _ENOUGH_ROWS
            or size >= enough_bytes
            or (part.columns, part.source.region) != (waiting[0].columns, waiting[0].source.region)
        ):
            yield joined()
            waiting, rows, size = [], 0, 0
        waiting.append(part)
        rows, size = rows + part.size, size + part.of("text").nbytes
    if waiting:
        yield joined()


def _repeats_header(rows: RoleCells) -> np.ndarray:
    """Files that were joined end to end have their header among the rows."""

    def names_itself(role: str) -> np.ndarray:
        cells = pc.utf8_trim(rows.of(role), ' "\ufeff')
        return pc.equal(cells, rows.columns.get(role, "")).fill_null(False).to_numpy(zero_copy_only=False)

    other = next((role for role in rows.columns if role != "text"), None)
    if other is None or not (suspects := names_itself(other)).any():
        return np.zeros(rows.size, bool)
    return suspects & names_itself("text")


def _similar_regions(regions: Sequence[object]) -> list[str]:
    """Labels such as ``US`` and ``US?`` may or may not be one region, so the user is told."""
    alike = defaultdict(list)
    for region in regions:
        alike[re.sub(r"(?<!\d)[!-/:-@\[-`{-~ ]|[!-/:-@\[-`{-~ ](?!\d)", "", str(region)).casefold()].append(
            repr(region)
        )
    groups = [" and ".join(group) for group in alike.values() if len(group) > 1]
    if not groups:
        return []
    return [f"These regions differ only in punctuation, and were kept apart: {listing(groups)}. --merge joins regions."]
