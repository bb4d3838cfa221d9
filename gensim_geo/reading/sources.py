"""Which files a source names, and the format and labels of each."""

import glob
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError, listing
from ..support.notes import Note
from .batches import Batch
from .files import File, FileOptions, printable_path
from .formats import FORMATS, TextKind
from .formats.frames import read_data_frame
from .path_labels import NamePattern, is_partition, partition_labels, short_paths
from .recognition import BY_ENDING, ending_of, format_of

_CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS", "_metadata", "_common_metadata")


@dataclass(frozen=True)
class Source:
    data: File | pd.DataFrame
    format: str | None = None
    region: str | None = None  # where a folder or the caller names it
    name_labels: Mapping[str, str | None] = field(default_factory=dict)  # from the user's pattern
    path_labels: Mapping[str, str | None] = field(default_factory=dict)  # partitions, and the file's name

    def __str__(self) -> str:
        return str(self.data) if isinstance(self.data, File) else "the DataFrame"

    @property
    def kind(self) -> TextKind:
        return FORMATS[self.format].kind if self.format else TextKind.PROSE

    def batches(self) -> Iterator[Batch]:
        if not isinstance(self.data, File):
            return read_data_frame(self.data)
        return FORMATS[str(self.format)].read(self.data) if self.data.path.stat().st_size else iter(())


class _Found(NamedTuple):
    data: Path | pd.DataFrame
    region: str | None
    loose: bool = False  # beside the regions' folders, in none of them


def list_sources(
    source: Any,
    options: FileOptions,
    notes: list[str],
    format: str | None = None,
    pattern: NamePattern | None = None,
    markup: str | None = None,
    metadata_files: Collection[Path] | None = None,
) -> list[Source]:
    """``metadata_files`` are no part of the corpus, even where they lie in its folder."""
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}. Choose from: {listing(FORMATS, 20)}.")
    found = list(_find(source, None))
    paths = _chosen_paths(
        [item for item in found if isinstance(item.data, Path)], format, pattern, metadata_files or (), notes
    )
    short_path_of = dict(zip(paths, short_paths(paths), strict=True))
    sources = []
    for data, region, _ in found:
        if isinstance(data, pd.DataFrame):
            sources.append(Source(data, region=region))
        elif data in short_path_of:
            file = File(data, options, notes, short_path_of[data])
            labels = {"file": printable_path(data.name), "path": file.short_path} | partition_labels(data)
            may_be_prose = region is not None or pattern is not None or "region" in labels or metadata_files is not None
            file_format = format_of(file, format, may_be_prose, markup)
            sources.append(Source(file, file_format, region, (pattern and pattern.labels(data)) or {}, labels))
    return _without_unused_prose(sources)


def _without_unused_prose(sources: list[Source]) -> list[Source]:
    """Beside files of tagged words may lie some that are empty, or hold only a header or a list of speakers."""
    if all(source.kind is TextKind.PROSE for source in sources):
        return sources
    return [
        source
        for source in sources
        if source.kind is not TextKind.PROSE or any(batch.size for batch in source.batches())
    ]


def _chosen_paths(
    found: Sequence[_Found],
    format: str | None,
    pattern: NamePattern | None,
    excluded: Collection[Path],
    notes: list[str],
) -> list[Path]:
    paths = [item.data for item in found]

    def leave_out(unwanted: Collection[Path], why: str) -> None:
        if unwanted:
            names = listing(printable_path(path.name) for path in paths if path in unwanted)
            notes.append(
                Note(f"Left out files that {why}: {names}.", f"Left out {len(unwanted):,} file(s) that {why}.")
            )
            paths[:] = [path for path in paths if path not in unwanted]

    if excluded:
        paths[:] = [path for path in paths if path.resolve() not in excluded] or paths
    if pattern:
        unfit = {path for path in paths if pattern.labels(path) is None}
        if paths and unfit == set(paths):
            raise InputError(f"the name pattern fits no file. The first is called {printable_path(paths[0].name)}.")
        leave_out(unfit, "do not fit the name pattern")
    else:
        leave_out({item.data for item in found if item.loose} & set(paths), "are in no region's folder")
    if format in ("xml", "conllu", "vertical", "parquet"):  # a download often has several formats side by side
        others = {path for path in paths if BY_ENDING.get(ending_of(path)) != format}
        leave_out(others if others != set(paths) else (), f"are not {format} by their names")
    return paths


def _find(source: Any, region: str | None) -> Iterator[_Found]:
    if isinstance(source, pd.DataFrame):
        yield _Found(source, region)
    elif isinstance(source, Mapping):
        for name, part in source.items():
            yield from _find(part, str(name))
    elif isinstance(source, list | tuple):
        for part in source:
            yield from _find(part, region)
    elif not isinstance(source, str | os.PathLike):
        raise InputError(
            f"read_corpus takes a path, a pattern, a folder or a DataFrame, not a {type(source).__name__}."
        )
    elif (path := Path(source).expanduser()).is_dir():
        yield from _in_folder(path, region)
    elif path.is_file():
        yield _Found(path, region)
    elif path.exists():
        raise InputError(f"{source} is a pipe or a device. Save its text as a file first.")
    else:
        matches = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207 (it may be absolute)
        files = [_Found(match, region) for match in matches if match.is_file() and not _is_clutter(match.name)]
        if not files:
            raise InputError(f"there is no file {printable_path(path)}.")
        yield from files


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _CLUTTER


def _files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _is_clutter(path.name):
            continue
        if not path.is_dir():
            yield path
        elif not folder.resolve().is_relative_to(path.resolve()):  # a link back up would repeat the text
            yield from _files_under(path)


def _in_folder(folder: Path, region: str | None) -> Iterator[_Found]:
    files = list(_files_under(folder))
    if not files:
        raise InputError(f"the folder {printable_path(folder)} has no files.")
    has_folders = any(path.parent != folder for path in files)
    for path in files:
        if region is not None:
            yield _Found(path, region)
            continue
        named = (printable_path(name) for name in path.relative_to(folder).parts[:-1] if not is_partition(name))
        yield _Found(path, next(named, None), loose=has_folders and path.parent == folder)
