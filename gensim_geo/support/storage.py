"""Versioned, atomic saving.

Everything is saved as one ``.npz`` archive: a JSON manifest, and arrays, which are either compressed or aligned
so that they can be memory-mapped. It replaces an older file only once it is whole.
"""

import io
import json
import math
import mmap
import os
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..errors import InputError
from .codecs import compression
from .drafts import PathLike as PathLike
from .drafts import replacing

FORMAT_VERSION = 2
ALIGNMENT = 64
SPILL_BYTES = 32 << 20
BUSY_BYTES = 256 << 20  # for an array that is read or written at random, which a mapped file's small pages slow down
_MANIFEST = "manifest.json"
_ZIP_HEADER, _ZIP64_FIELD, _PADDING_FIELD = 30, 20, 0xD935

MapMode = Literal["r", "c"] | None


class _Compressed(NamedTuple):
    dtype: str
    shape: Sequence[int]
    sizes: list[int]  # of its blocks, in bytes
    as_steps: bool


def save(
    target: PathLike | IO[bytes],
    kind: str,
    details: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    compress: bool = False,
) -> None:
    opened = replacing(target) if isinstance(target, str | os.PathLike) else nullcontext(target)
    with opened as file, zipfile.ZipFile(file, "w") as archive:
        compressed = {}
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.zst" if compress else f"{name}.npy")
            gap = -(file.tell() + _ZIP_HEADER + len(entry.filename) + _ZIP64_FIELD + 4) % ALIGNMENT
            entry.extra = struct.pack("<HH", _PADDING_FIELD, gap) + bytes(gap)
            with archive.open(entry, "w", force_zip64=True) as member:
                if compress:
                    as_steps = compression.smaller_as_steps(array)
                    sizes = [member.write(block) for block in compression.compress(array, as_steps)]
                    compressed[name] = _Compressed(array.dtype.str, array.shape, sizes, as_steps)._asdict()
                else:
                    np.lib.format.write_array(member, array, version=(1, 0), allow_pickle=False)
        manifest = {"kind": kind, "format_version": FORMAT_VERSION, "details": details, "compressed": compressed}
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest))


@contextmanager
def reporting_damage(path: PathLike, kind: str) -> Iterator[None]:
    """A file can hold anything, so whatever goes wrong in taking it apart is reported as damage."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged, or is not a {kind} saved by gensim_geo ({cause}).") from error


def load(path: PathLike, kind: str, mmap: MapMode = None) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The details and arrays of a saved file, after checking its kind, version and checksums."""
    if mmap not in (None, "r", "c"):
        raise InputError(f"mmap must be None, 'r' (read-only) or 'c' (copy on write), not {mmap!r}.")
    with Path(path).open("rb") as file, reporting_damage(path, kind):
        archive = zipfile.ZipFile(file)
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {manifest['format_version']}, and this gensim_geo reads up to "
                f"version {FORMAT_VERSION}. Upgrade gensim_geo to open it."
            )
        if manifest["kind"] != kind:
            raise InputError(f"{path} holds a {manifest['kind']}, not a {kind}.")
        arrays = {}
        for entry in archive.infolist():
            name, _, suffix = entry.filename.rpartition(".")
            if suffix == "zst":
                arrays[name] = _unpack(_member(file, entry, "r"), _Compressed(**manifest["compressed"][name]))
            elif suffix == "npy":
                array = _array(_member(file, entry, mmap or "r"))
                arrays[name] = array if mmap else array.copy("K")
        return manifest["details"], arrays


def _member(file: IO[bytes], entry: zipfile.ZipInfo, mode: Literal["r", "c"]) -> np.ndarray:
    """The bytes of one member of the archive, mapped."""
    file.seek(entry.header_offset + _ZIP_HEADER - 4)
    start = sum(struct.unpack("<HH", file.read(4))) + file.tell()
    data = np.memmap(file, np.uint8, mode, start, entry.file_size)
    if zlib.crc32(data.data) != entry.CRC:
        raise ValueError(f"the checksum of {entry.filename} is wrong")
    return data


def _array(data: np.ndarray) -> np.ndarray:
    header = io.BytesIO(data[: 1 << 17].tobytes())
    np.lib.format.read_magic(header)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(header)
    return np.asarray(data[header.tell() :].view(dtype).reshape(shape, order="F" if fortran else "C"))


def _unpack(data: np.ndarray, layout: _Compressed) -> np.ndarray:
    dtype, length = np.dtype(layout.dtype), math.prod(layout.shape)
    if dtype.kind not in "biuf" or length * dtype.itemsize > len(layout.sizes) * compression.BLOCK_BYTES:
        raise ValueError("an array does not match its description")
    array = scratch_array(length, dtype, busy=True)
    compression.decompress(np.asarray(data), layout.sizes, bool(layout.as_steps), array)
    return array.reshape(layout.shape)


def check_array(
    name: str, array: np.ndarray, dtype: Any, shape: Sequence[int | None], below: int | None = None, least: int = 0
) -> None:
    """Kernels check no bounds, so loading does. None in ``shape`` is any length; ``below`` limits the values."""
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not fits or not np.issubdtype(array.dtype, dtype) or not array.dtype.isnative:
        raise ValueError(f"{name} have the wrong type or size")
    if below is not None and array.size and (array.min() < least or array.max() >= below):
        raise ValueError(f"{name} are out of range")


def check_bounds(name: str, bounds: np.ndarray, total: int, rows: int) -> None:
    """``bounds`` must cut ``total`` items into ``rows`` runs."""
    check_array(f"the bounds of {name}", bounds, np.int64, [rows + 1])
    if bounds[0] != 0 or bounds[-1] != total or (bounds[1:] < bounds[:-1]).any():
        raise ValueError(f"the bounds of {name} are out of range")


def scratch_array(length: int, dtype: DTypeLike, busy: bool = False) -> np.ndarray:
    """Zeros, which live in a temporary file when there are many. A ``busy`` array stays in memory for longer."""
    size = length * np.dtype(dtype).itemsize
    if size <= (BUSY_BYTES if busy else SPILL_BYTES):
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
