"""A second table of labels, joined to the texts by a key."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from .batches import Batch, find_field
from .cells import as_labels
from .files import File, FileOptions
from .refusals import cells_of, no_column
from .sources import list_sources


class Metadata:
    """``on`` is the key's name, or its name among the texts and its name in the table: ``doc=ID``."""

    def __init__(self, table: Any, on: str | Sequence[str] | None, options: FileOptions, notes: list[str]) -> None:
        if table is None or not on:
            raise InputError("metadata and on go together: the table of labels, and the column that joins it.")
        names = [name.strip() for name in (on.split("=") if isinstance(on, str) else on)]
        if len(names) > 2 or not all(names):
            raise InputError(f"cannot read --on {on}. Give a column, or the texts' and then the table's: doc=ID.")
        self.text_key, key = names[0], names[-1]
        wanted = [name for name in options.wanted if name != key]
        options = replace(options, text=[key], wanted=[key, *wanted], columns=(), records=None)
        sources, parts = list_sources(table, options, notes), []
        self.paths = {source.data.path.resolve() for source in sources if isinstance(source.data, File)}
        self.names: dict[str, None] = {}  # all its columns, for messages
        for source in sources:
            for batch in source.batches():
                self.names |= dict.fromkeys(batch.names)
                if not batch.size:
                    continue
                if (keys := find_field(batch, key)) is None:
                    raise no_column(source, batch, key, "on")
                fields = filter(None, (find_field(batch, name) for name in wanted))
                columns = {field.name: cells_of(field, source, batch, "keep").to_pandas() for field in fields}
                columns[""] = as_labels(cells_of(keys, source, batch, "on")).to_pandas()
                parts.append(pd.DataFrame(columns))
        if not parts:
            raise InputError("the metadata table has no rows.")
        rows = pd.concat(parts).dropna(subset="").drop_duplicates()
        self._keys = pd.Index(rows[""], dtype=object)
        if self._keys.has_duplicates:
            twice = self._keys[self._keys.duplicated()][0]
            raise InputError(f"the metadata has different rows for {key} {twice!r}. Keep one row for each.")
        self._columns = {
            name or key: pa.array(np.asarray(values, object), pa.large_string(), from_pandas=True)
            for name, values in rows.items()
        }
        self.rows_unmatched = 0

    def rows_for(self, keys: pa.Array) -> Batch:
        """The table's row for each key, or nulls."""
        rows = self._keys.get_indexer(pd.Index(as_labels(keys).to_pylist(), dtype=object))
        self.rows_unmatched += int((rows < 0).sum())
        indices = pa.array(rows, mask=rows < 0)
        return Batch(len(rows), list(self._columns), lambda name: self._columns[name].take(indices))
