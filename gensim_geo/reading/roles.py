"""Finding the column that plays each role, such as text or author, in a file, its path or the metadata."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.corpus import PERIODS
from ..corpus.encoding import RESERVED
from ..errors import InputError, listing
from ..support.notes import Note
from .batches import Batch, find_field
from .cells import NestedCellError, is_blank
from .metadata import Metadata
from .refusals import cells_of, no_column
from .sources import Source

USUAL_NAMES = {
    "text": ("extended_tweet.full_text", "text"),  # Twitter cut its own "text" short
    "region": ("region",),
    "author": ("author",),
    "doc": ("doc",),
    "time": ("year", "time"),
    "decade": ("decade",),  # or these two could not be told from those that a time implies
    "century": ("century",),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "lng", "long"),
}
_USUAL_IN_FORMAT = {"ngrams": {"count": ("count",)}, "documents": {"doc": ("path",)}}
COORDINATES = ("latitude", "longitude")
FILTERED = "where:"  # before a column's name, the role of a column that a filter reads
# How many records may pass before a field that none of them has is taken for a mistake.
_PATIENCE, _PATIENCE_FOR_TEXT = 1_000_000, 10_000


class Role(NamedTuple):
    names: Sequence[str]
    required: bool
    combined: bool  # each row takes the first of these that it has; otherwise the first that is a column serves all


class RoleCells(NamedTuple):
    """Some rows of one source."""

    source: Source
    size: int
    cells: dict[str, pa.Array]  # by role
    columns: dict[str, str]  # the column that each role came from

    def of(self, role: str) -> pa.Array:
        """A role's cells, which are null where these records lack its field."""
        return self.cells[role] if role in self.cells else _repeated(None, self.size)

    def where(self, kept: np.ndarray) -> "RoleCells":
        if kept.all():
            return self
        mask = pa.array(kept)
        return self._replace(
            size=mask.true_count, cells={role: cells.filter(mask) for role, cells in self.cells.items()}
        )


@dataclass
class RoleFinder:
    named: Mapping[str, Sequence[str]]  # the columns that the user named, by role
    has_polygons: bool
    notes: list[str]
    metadata: Metadata | None = None
    names_found: set[str] = field(default_factory=set)
    first_refusal: InputError | None = None  # of a file with no rows, in case no other has any

    @property
    def locates(self) -> bool:
        """Whether regions come from coordinates."""
        return self.has_polygons and "region" not in self.named

    def all_names(self) -> list[str]:
        return [name for names in (USUAL_NAMES | dict(self.named)).values() for name in names]

    def _roles(self, source: Source) -> dict[str, Role]:
        usual = USUAL_NAMES | _USUAL_IN_FORMAT.get(str(source.format), {})
        unused = ("region",) if self.locates else COORDINATES
        required = {"text", *COORDINATES} if source.region is not None else {"text", "region", *COORDINATES}
        roles = {
            role: Role(names, role in required, role == "text") for role, names in usual.items() if role not in unused
        }
        return roles | {role: Role(names, True, True) for role, names in self.named.items()}

    def read(self, source: Source) -> Iterator[RoleCells]:
        roles, rows = self._roles(source), 0
        missing = {role: spec.names[-1] for role, spec in roles.items() if spec.required}
        if self.metadata:
            missing = {"on": self.metadata.text_key} | missing
        refusal = None
        for batch in source.batches():
            found = self._cells(source, batch, roles)
            rows += batch.size
            still_missing = {role: name for role, name in missing.items() if not _is_served(role, found.cells)}
            if len(still_missing) < len(missing) or refusal is None:
                refusal = self._refusal(source, batch, still_missing)
            missing = still_missing
            patience = _PATIENCE_FOR_TEXT if "text" in missing else _PATIENCE
            if refusal and rows > (patience if batch.names_may_grow else 0):
                raise refusal
            if batch.size:
                found.cells.pop("on", None)
                yield found
        if refusal and rows:
            raise refusal
        self.first_refusal = self.first_refusal or refusal

    def _refusal(self, source: Source, batch: Batch, missing: dict[str, str]) -> InputError | None:
        if not missing:
            return None
        role = "text" if "text" in missing else next(iter(missing))
        also = [*source.name_labels, *source.path_labels]
        if self.metadata and role != "on":
            also += self.metadata.names
        return no_column(source, batch, missing[role], _option(role), also)

    def _cells(self, source: Source, batch: Batch, roles: dict[str, Role]) -> RoleCells:
        places = [_constant(source.name_labels, batch.size), batch, _constant(source.path_labels, batch.size)]
        found = RoleCells(source, batch.size, {}, {})
        if self.metadata:
            self._fill(found, "on", Role([self.metadata.text_key], True, False), places)
            places.append(self.metadata.rows_for(found.of("on")))
            found.columns.pop("on", None)
        for role, spec in roles.items():
            try:
                self._fill(found, role, spec, places)
            except NestedCellError as error:
                if spec.required:
                    raise
                self._note_unused(role, error)
        if source.region is not None and not self.locates and "region" not in self.named:
            if "region" in found.cells:
                column = found.columns["region"]
                self.notes.append(f"Regions come from the column {column!r}, not from folder names or the mapping.")
            else:
                found.cells["region"] = _repeated(source.region, batch.size)
        return found

    def _note_unused(self, role: str, error: NestedCellError) -> None:
        if not any(f"No {role} was read" in note for note in self.notes):
            self.notes.append(Note(f"No {role} was read: {error}", f"No {role} was read: that field has fields."))

    def _fill(self, found: RoleCells, role: str, spec: Role, places: list[Batch]) -> None:
        for name in spec.names:
            place, column = next(((place, hit) for place in places if (hit := find_field(place, name))), (None, None))
            if place is None or column is None:
                continue
            cells = cells_of(column, found.source, place, _option(role))
            self.names_found.add(name)
            if role in found.cells:
                found.cells[role] = pc.if_else(is_blank(found.cells[role]), cells, found.cells[role])
                found.columns[role] += f",{column.name}"
            else:
                found.cells[role], found.columns[role] = cells, column.name
            if not spec.combined or "," in name:
                break

    def finish(self) -> list[str]:
        """A misspelt field in a list would otherwise pass unseen."""
        unseen = [
            name
            for names in self.named.values()
            if len(names) > 1 and not any("," in name and name in self.names_found for name in names)
            for name in names
            if name not in self.names_found and "," not in name
        ]
        return [f"No row has the field(s) {listing(unseen)}."] if unseen else []


def _option(role: str) -> str:
    if role.startswith(FILTERED):
        return "where"
    return role if role in (*RESERVED, *COORDINATES, "on") else "keep"


def _is_served(role: str, cells: Mapping[str, pa.Array]) -> bool:
    """A filter may name a role, or a period of the time, where no column has that name."""
    if role in cells or not role.startswith(FILTERED):
        return role in cells
    name = role.removeprefix(FILTERED).lower()
    return name == "region" or name in cells or (name in PERIODS and "time" in cells)


def _repeated(label: str | None, size: int) -> pa.Array:
    return pa.repeat(pa.scalar(label, pa.large_string()), size)


def _constant(labels: Mapping[str, str | None], size: int) -> Batch:
    return Batch(size, list(labels), lambda name: _repeated(labels[name], size))
