"""Arrays as blocks of Zstandard, which unpack on all cores about as fast as the plain bytes can be checked.

Integers of 32 bits are first split into planes of equally significant bytes, because the high planes
are nearly empty. Where they mostly rise, as the places of tokens do, their steps are stored instead.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ..runtime import in_threads, kernel, worker_count

BLOCK_BYTES = 1 << 19  # a block is unpacked within one core's cache
_CODEC = "zstd"


def _blocks(array: np.ndarray) -> list[np.ndarray]:
    flat, size = array.reshape(-1), BLOCK_BYTES // array.itemsize
    return [flat[start : start + size] for start in range(0, len(flat), size)]


def _compress_block(block: np.ndarray, as_steps: bool) -> bytes:
    if block.dtype == np.int32:
        values = np.diff(block, prepend=np.int32(0)) if as_steps else block
        block = values.view(np.uint8).reshape(-1, 4).T
    return pa.Codec(_CODEC, 1).compress(np.ascontiguousarray(block).view(np.uint8).reshape(-1), asbytes=True)


def smaller_as_steps(array: np.ndarray) -> bool:
    first = array.reshape(-1)[: BLOCK_BYTES // array.itemsize]
    return array.dtype == np.int32 and len(_compress_block(first, True)) < len(_compress_block(first, False))


def compress(array: np.ndarray, as_steps: bool) -> Iterator[bytes]:
    return in_threads(lambda block: _compress_block(block, as_steps), _blocks(array), worker_count(-1))


def decompress(data: np.ndarray, sizes: Sequence[int], as_steps: bool, out: np.ndarray) -> None:
    """Fill ``out`` from the blocks that lie end to end in ``data``."""
    pairs = list(zip(np.split(data, np.cumsum(sizes, dtype=np.int64))[:-1], _blocks(out), strict=True))

    def unpack(part: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        for packed, block in part:
            plain = np.frombuffer(pa.decompress(packed, block.nbytes, _CODEC), np.uint8)
            if block.dtype == np.int32:
                _join_planes(plain.reshape(4, len(block)), as_steps, block)
            else:
                block.view(np.uint8)[:] = plain

    together = 16  # blocks in one task, so that threads seldom wait for each other
    list(in_threads(unpack, (pairs[at : at + together] for at in range(0, len(pairs), together)), worker_count(-1)))


@kernel
def _join_planes(planes: np.ndarray, as_steps: bool, out: np.ndarray) -> None:
    lowest, low, high, highest = planes[0], planes[1], planes[2], planes[3]
    for at in range(len(out)):
        out[at] = np.int32(lowest[at]) | np.int32(low[at]) << 8 | np.int32(high[at]) << 16 | np.int32(highest[at]) << 24
    if as_steps:
        total = 0
        for at in range(len(out)):
            total += out[at]
            out[at] = total
