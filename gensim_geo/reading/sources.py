"""Which files a source names, and the format of each."""

import glob
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError, listing
from . import delimited, frames, lines
from .table import Request, Table

FORMATS: dict[str, Callable[[Request], Table]] = {
    "csv": delimited.delimited,
    "tsv": delimited.delimited,
    "jsonl": delimited.json_records,
    "json": delimited.json_records,
    "parquet": frames.parquet,
    "excel": frames.spreadsheet,
    "documents": lines.document,
    "lines": lines.text_lines,
    "ngrams": lines.ngrams,
    "geosglm": lines.geosglm,
    "conllu": lines.conllu,
}
_BY_ENDING = {name: name for name in ("csv", "tsv", "jsonl", "json", "parquet", "conllu")}
_BY_ENDING |= {"tab": "tsv", "ndjson": "jsonl", "pq": "parquet"} | dict.fromkeys(
    ("xlsx", "xlsm", "xls", "ods"), "excel"
)
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS")


class Source(NamedTuple):
    data: Path | pd.DataFrame
    format: str
    region: str | None  # where a folder or the caller names it

    @property
    def name(self) -> str:
        return str(self.data) if isinstance(self.data, Path) else "the DataFrame"


def list_sources(source: Any, format: str | None, notes: list[str], region: str | None = None) -> list[Source]:
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}. Choose from: {listing(FORMATS)}.")
    if isinstance(source, pd.DataFrame):
        return [Source(source, "frame", region)]
    if isinstance(source, Mapping):
        return [found for name, part in source.items() for found in list_sources(part, format, notes, str(name))]
    if isinstance(source, list | tuple):
        return [found for part in source for found in list_sources(part, format, notes, region)]
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"read_corpus takes a path, a pattern, a folder or a DataFrame, not a {type(source).__name__}."
        )
    path = Path(source).expanduser()
    if path.is_dir():
        return _folder(path, format, notes, region)
    if path.exists():
        return [_file(path, format, region)]
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    files = [_file(Path(match), format, region) for match in matches if Path(match).is_file()]
    if not files:
        raise InputError(f"there is no file {source}.")
    return files


def _folder(folder: Path, format: str | None, notes: list[str], region: str | None) -> list[Source]:
    files = [
        path
        for path in sorted(Path(root, name) for root, _, names in os.walk(folder, followlinks=True) for name in names)
        if not any(part.startswith((".", "~$")) or part in _CLUTTER for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"the folder {folder} has no files.")
    if region is not None:
        return [_file(path, format, region) for path in files]
    loose = [path for path in files if path.parent == folder]
    if len(loose) == len(files):
        return [_file(path, format, None) for path in files]
    if loose:
        notes.append(f"Left out files that are in no region's folder: {listing(path.name for path in loose)}.")
    nested = (path for path in files if path.parent != folder)
    return [_file(path, format, path.relative_to(folder).parts[0].removeprefix("region=")) for path in nested]


def _file(path: Path, format: str | None, region: str | None) -> Source:
    ending = Path(path.stem if path.suffix.lower() in _COMPRESSED else path.name).suffix[1:].lower()
    if format is None and ending == "txt":
        format = "tsv" if region is None else "documents"
    if format is None and ending not in _BY_ENDING:
        raise InputError(
            f"cannot tell the format of {path} from its name. Give format= (--format): {listing(FORMATS)}."
        )
    return Source(path, format or _BY_ENDING[ending], region)
