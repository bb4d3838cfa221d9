"""Versioned, atomic saving.

Everything is saved as one uncompressed ``.npz`` archive: arrays, each aligned so that it can be
memory-mapped, and a JSON manifest. It replaces an older file only once it is whole.
"""

import json
import mmap
import os
import struct
import tempfile
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from ..errors import InputError

FORMAT_VERSION = 1
ALIGNMENT = 64
SPILL_BYTES = 32 << 20
_MANIFEST = "manifest.json"
_ZIP_HEADER, _ZIP64_FIELD, _PADDING_FIELD = 30, 20, 0xD935

PathLike = str | os.PathLike[str]
MapMode = Literal["r", "c"] | None


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of ``path`` if the block ends well, and vanishes if not."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}.")
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def save(target: PathLike | IO[bytes], kind: str, details: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    manifest = json.dumps({"kind": kind, "format_version": FORMAT_VERSION, "details": details})
    opened = replacing(target) if isinstance(target, str | os.PathLike) else nullcontext(target)
    with opened as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), manifest)
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            gap = -(file.tell() + _ZIP_HEADER + len(entry.filename) + _ZIP64_FIELD + 4) % ALIGNMENT
            entry.extra = struct.pack("<HH", _PADDING_FIELD, gap) + bytes(gap)
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, version=(1, 0), allow_pickle=False)


def load(path: PathLike, kind: str, mmap: MapMode = None) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The details and arrays of a saved file, after checking its kind, version and checksums."""
    if mmap not in (None, "r", "c"):
        raise InputError(f"mmap must be None, 'r' (read-only) or 'c' (copy on write), not {mmap!r}.")
    with Path(path).open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {manifest['format_version']}, and this gensim_geo reads up to "
                    f"version {FORMAT_VERSION}. Upgrade gensim_geo to open it."
                )
            if manifest["kind"] != kind:
                raise InputError(f"{path} holds a {manifest['kind']}, not a {kind}.")
            # Kernels check no bounds, so even a file that will be mapped is read through once.
            if mmap and archive.testzip():
                raise zipfile.BadZipFile("a checksum is wrong")
            entries = [entry for entry in archive.infolist() if entry.filename != _MANIFEST]
            return manifest["details"], {
                entry.filename.removesuffix(".npy"): _map(file, entry, mmap) if mmap else _read(archive, entry)
                for entry in entries
            }
        except InputError:
            raise
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError, NotImplementedError, OSError) as error:
            raise InputError(f"{path} is damaged, or is not a {kind} saved by gensim_geo ({error}).") from error


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(entry) as member:
        return np.lib.format.read_array(member, allow_pickle=False)


def _map(file: IO[bytes], entry: zipfile.ZipInfo, mode: Literal["r", "c"]) -> np.ndarray:
    file.seek(entry.header_offset + _ZIP_HEADER - 4)
    file.seek(sum(struct.unpack("<HH", file.read(4))), os.SEEK_CUR)
    np.lib.format.read_magic(file)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.hasobject:
        raise ValueError("it holds Python objects")
    if 0 in shape:
        return np.empty(shape, dtype)
    return np.asarray(np.memmap(file, dtype, mode, file.tell(), shape, "F" if fortran else "C"))


def scratch_array(length: int, dtype: DTypeLike) -> np.ndarray:
    """Zeros, which live in a temporary file when there are many."""
    size = length * np.dtype(dtype).itemsize
    if size <= SPILL_BYTES:
        return np.zeros(length, dtype)
    growing, block = GrowingArray(np.uint8), np.zeros(SPILL_BYTES, np.uint8)
    # Written out now, because a full disk under a sparse mapping kills the process instead of raising.
    for start in range(0, size, SPILL_BYTES):
        growing.extend(block[: size - start])
    return growing.finish().view(dtype)


class GrowingArray:
    """An array built by appending, which moves to a temporary file once it is large."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._file = tempfile.SpooledTemporaryFile(SPILL_BYTES)  # noqa: SIM115 (closed by finish)

    def __len__(self) -> int:
        return self._file.tell() // self._dtype.itemsize

    def __del__(self) -> None:
        self._file.close()

    def extend(self, values: Any) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).reshape(-1).view(np.uint8).data)

    def finish(self) -> np.ndarray:
        with self._file as file:
            if file.tell() > SPILL_BYTES:
                file.flush()
                return np.frombuffer(mmap.mmap(file.fileno(), 0), self._dtype)
            file.seek(0)
            return np.frombuffer(file.read(), self._dtype).copy()
