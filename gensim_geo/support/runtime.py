"""How long jobs run: compiled without the GIL, on our own threads, with optional progress bars."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from logging import Logger
from threading import RLock
from typing import Any, TypeVar

import numba
from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from ..errors import InputError, check_whole

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MAX_WORKERS = 1024
_REORDERED = {"reassoc", "contract"}
_blas_lock = RLock()
_step_name = ContextVar[str | None]("step_name", default="")
_bars_shown = ContextVar("bars_shown", default=False)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, as a serial function that releases the GIL.

    Numba's own ``parallel=True`` is unsafe under threads and forks, so callers bring the threads.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # no writable folder: compile in each process
        return compiled
    return compiled


def inner_kernel(function: Callable[..., Any], inline: bool = True) -> Any:
    """A part of another kernel's loop. It allocates nothing, so it can go without reference counts."""
    options = {"_nrt": False, "forceinline": inline, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", fastmath=_REORDERED, **options)(function)


def called_kernel(function: Callable[..., Any]) -> Any:
    """An inner kernel that is too large to be compiled again into each of its callers."""
    return inner_kernel(function, inline=False)


def summing_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be reordered, so that they vectorise."""
    return kernel(function, fastmath=_REORDERED)


def worker_count(workers: int) -> int:
    if workers == 0:
        raise InputError("workers=0 would do no work. Give a number of threads, or -1 for all cores.")
    check_whole("workers", workers, -1, MAX_WORKERS)
    return cpu_count() if workers == -1 else int(workers)


def in_threads(work: Callable[[Item], Outcome], items: Iterable[Item], workers: int) -> Iterator[Outcome]:
    """``map`` on threads, in order. Few items are in flight, so an error or Ctrl-C stops it soon."""
    if workers == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def show_progress(shown: bool = True) -> Iterator[None]:
    """Show progress bars for the long steps that run inside this ``with`` block.

    >>> import gensim_geo as geo
    >>> with geo.show_progress():
    ...     result = geo.frequency_test(geo.evaluation.demo_corpus())
    """
    token = _bars_shown.set(shown)
    try:
        yield
    finally:
        _bars_shown.reset(token)


@contextmanager
def step_name(name: str | None) -> Iterator[None]:
    """Rename the progress bars inside this block, or with None hide them."""
    token = _step_name.set(name)
    try:
        yield
    finally:
        _step_name.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For products that we spread over threads ourselves. Callers take turns, because the limit is global."""
    with _blas_lock, threadpool_limits(1, "blas"):
        yield


def progress_bar(description: str, total: float | None, unit: str) -> Any:
    scaled = total is None or total >= 1000
    name, hidden = _step_name.get() or description, _step_name.get() is None or not _bars_shown.get()
    return tqdm(
        desc=name,
        total=total,
        unit=f" {unit}",
        unit_scale=scaled,
        disable=hidden,
        mininterval=0.1 if sys.stderr and sys.stderr.isatty() else 10,
    )


def announce(logger: Logger, message: str) -> None:
    """Log a message, and show it beside the progress bars if they are shown."""
    logger.info(message)
    if _bars_shown.get():
        tqdm.write(message, file=sys.stderr)
